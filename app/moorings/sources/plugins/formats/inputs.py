"""The options that a plugin declares. Claude plugins and MCPB bundles share the shape."""

import math
import re

from moorings.base.jsontypes import JsonObject
from moorings.base.visible_text import one_line
from moorings.secrets.spotting import looks_secret
from moorings.settings.fields import as_text
from moorings.setup.inputs import Input, InputKind
from moorings.sources.plugins.formats.files import section
from moorings.sources.plugins.model import (
    Placeholder,
    Resolver,
    Template,
    UnusablePartError,
    parse,
)

_KINDS: dict[str, InputKind] = {
    "number": "number",
    "boolean": "switch",
    "directory": "folder",
    "file": "file",
}
_OPTION = "user_config."


def read_options(declared: JsonObject) -> dict[str, Input]:
    return {key: _option(key, section(declared, key)) for key in declared}


def read_defaults(declared: JsonObject, resolve: Resolver) -> dict[str, tuple[Template, ...]]:
    texts = {key: map(as_text, _listed(section(declared, key).get("default"))) for key in declared}
    return {
        key: tuple(parse(text, resolve) for text in each if text) for key, each in texts.items()
    }


def option_slot(name: str, options: dict[str, Input]) -> Template | None:
    """What `${user_config.KEY}` stands for."""
    if not name.startswith(_OPTION):
        return None
    key = name.removeprefix(_OPTION)
    if key not in options:
        raise UnusablePartError(f"it uses the option “{one_line(key)}”, which is not declared")
    return (Placeholder("input", key),)


def has_secret_name(name: str) -> bool:
    return looks_secret(name, "any-value-1")


def _option(key: str, fields: JsonObject) -> Input:
    choices = tuple(filter(None, map(one_line, _listed(fields.get("options")))))
    kind = _KINDS.get(str(fields.get("type")), "choice" if choices else "text")
    about = one_line(fields.get("description"))
    link = re.search(r"https://[^\s<>()]*[^\s<>().,;]", about)
    secret = kind == "text" and (fields.get("sensitive") is True or has_secret_name(key))
    return Input(
        key=key,
        label=one_line(fields.get("title"), 80) or one_line(key, 80),
        kind=kind,
        help=about,
        link=link[0] if link and secret else "",
        required=fields.get("required") is True,
        secret=secret,
        multiple=fields.get("multiple") is True and kind in ("text", "folder", "file"),
        choices=choices,
        minimum=_number(fields.get("min")),
        maximum=_number(fields.get("max")),
    )


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and -math.inf < value < math.inf else None
