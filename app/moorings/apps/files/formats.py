"""Reading JSON, TOML and YAML alike. An error names the line and never quotes it."""

import json
import re
import tomllib
from contextlib import suppress
from typing import Any, Literal

from moorings.apps.files import jsonc
from moorings.base.errors import UsageError
from moorings.base.json_limits import MAX_DEPTH
from moorings.base.text import TextError
from moorings.settings.yaml_edit.reading import KeyPath, read_yaml

Format = Literal["json", "toml", "yaml"]

_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
_SLIPS = {
    "```": "remove the ``` lines that were pasted with the settings",
    "\xa0": "it has a no-break space where a plain one belongs",
    "\r": "its lines end in a bare carriage return; save it with LF or CRLF",
}


class FormatError(UsageError):
    def __init__(self, form: Format, line: int | None, problem: str) -> None:
        place = f" at line {line}" if line else ""
        super().__init__(f"The {form.upper()} is not valid{place}: {problem.rstrip('.')}.")


def keeps_text(path: KeyPath, text: str) -> bool:
    """Where YAML's `1.10` and `no` mean what was typed."""
    lists = ("args", "env", "envs", "headers", "include", "exclude")
    return len(path) > 1 and path[-2] in lists and text not in ("", "~", "null")


def load(text: str, form: Format) -> Any:
    """Return None for a text with nothing in it."""
    try:
        if form == "toml":
            return _shallow(_load_toml(text), form)
        if form == "yaml":
            return read_yaml(text, keeps_text).value
        node = jsonc.parse(text)
        return _shallow(node.value, form) if node else None
    except json.JSONDecodeError as error:
        raise FormatError(form, error.lineno, error.msg) from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else text.count("\n") + 1
        problem = _slip(text, line) or str(error).rpartition(" (at ")[0].lower()
        raise FormatError(form, line, problem) from None
    except TextError as error:
        raise FormatError(form, error.line, str(error)) from None
    except RecursionError:
        raise FormatError(form, None, _TOO_DEEP) from None
    except ValueError:
        raise FormatError(form, None, "it has a number that is too long") from None


def _shallow(value: Any, form: Format) -> Any:
    """What parses may still be too deep to copy, compare or mask."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        if not holders:
            return value
        level = [v for each in holders for v in (each.values() if isinstance(each, dict) else each)]
    raise FormatError(form, None, _TOO_DEEP)


def _load_toml(text: str) -> Any:
    try:
        return tomllib.loads(text, parse_float=jsonc.Decimal)
    except tomllib.TOMLDecodeError:
        import tomlkit  # late, as it is large and few apps use TOML

        # Codex takes TOML 1.1, where an inline table may span lines.
        with suppress(tomlkit.exceptions.TOMLKitError):
            return tomlkit.parse(text).unwrap()
        raise


def _slip(text: str, line: int) -> str | None:
    """Name what pasting or saving did to a line, which a parser's own words would hide."""
    written = text.split("\n")[line - 1].rstrip("\r")
    return next((why for sign, why in _SLIPS.items() if sign in written), None)


def sniff(text: str) -> Format | None:
    """Tell the format from the first line that is not a comment."""
    lines = (line.strip() for line in text[jsonc.skip_gap(text, 0) :].splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    if re.match(
        r"""\[\[?\s*[\w"'][^,{]*\]\s*(#.*)?$|[\w."-]+ += |(command|url|args)=["'\[]""", first
    ):
        return "toml"
    if re.match(r'[{\[]|["“][^"]*["”]\s*:', first):
        return "json"
    if re.match(r"""---|%YAML|(- +)?['\w][\w .@/'-]*:(\s|$)""", first):
        return "yaml"
    return None
