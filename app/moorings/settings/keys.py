"""How a setting is declared, and what follows from that: reading, known keys and warnings."""

import dataclasses
import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from moorings.secrets.spotting import looks_secret
from moorings.settings.fields import Fields, Reader, choice, flag, text, text_map, texts

T = TypeVar("T")
Place = Literal["local", "remote"]
AsTyped = Literal["text", "items", "json"]

SERVERS = "mcp_servers"
SCOPES = ("apps", "projects")  # under `moorings`
_READERS: dict[Any, Reader] = {
    bool: flag,
    str: text,
    tuple[str, ...]: texts,
    Mapping[str, str]: text_map,
}
# What other apps call our keys. Spelling alone would not find these.
_SYNONYMS = {
    "cmd": "command",
    "arguments": "args",
    "args": "arguments",
    "environment": "env",
    "envs": "env",
    "type": "transport",
    "uri": "url",
    "serverurl": "url",
    "httpurl": "url",
    "disabled": "enabled",
    "disabledtools": "tools",
    "excludetools": "tools",
    "includetools": "tools",
    "interval": "interval_seconds",
    "servers": SERVERS,
}


@dataclass(frozen=True)
class Setting:
    """What `setting` takes beside the default."""

    read: Reader | None = None  # where the field's type does not say how
    key: str | None = None  # if not the field's name; may have dots; "" puts a section's keys here
    also: str | None = None  # a second spelling, which the first wins over
    reconnects: bool = False  # a change to it, or to anything beneath it
    only: Place | None = None  # it has no effect on the other kind of server
    # `1.10`, `no` and `0755` stay text: in its value, in its items too, or unless JSON has a type
    as_typed: AsTyped | None = None
    title: str = ""  # in the sentence that says it has changed, if not its key with spaces
    shown: str | None = None  # the default in the manual, if not the field's own
    no_effect: str | None = None  # why not; of a section, why not when it is no map
    section: type | None = None  # the dataclass beneath it, found from the field's type
    named: bool = False  # there is one such section under each of the user's names
    inner: dict[str, "Setting"] = field(default_factory=dict)  # the keys beneath it


def setting(default: T, read: Reader | None = None, **options: Any) -> T:
    """Declare a dataclass field as a key of config.yaml. The string below it is its help."""
    metadata = {Setting: Setting(read, **options)}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)  # type: ignore[return-value]
    return field(default=default, metadata=metadata)


@cache
def declared(section: type) -> dict[str, Setting]:
    """The settings of a dataclass, by field, with what their names and types imply filled in."""
    found = {}
    for each in dataclasses.fields(section):
        if given := each.metadata.get(Setting):
            kind, parts = each.type, get_args(each.type)
            if type(None) in parts:
                kind, parts = parts[0], get_args(parts[0])
            if get_origin(kind) is Literal:
                given = replace(given, read=given.read or choice(*parts))
            elif is_dataclass(parts[-1] if parts else kind):
                inner: Any = parts[-1] if parts else kind
                given = replace(given, section=inner, named=bool(parts), inner=keys_of(inner))
            elif not given.read:
                given = replace(given, read=_READERS[kind])
            found[each.name] = replace(given, key=each.name) if given.key is None else given
    return found


@cache
def keys_of(section: type) -> dict[str, Setting]:
    """The keys of a dataclass, nested as they are in the file."""
    keys: dict[str, Setting] = {}
    inert = getattr(section, "NO_EFFECT", {}).items()
    for each in (*declared(section).values(), *(Setting(key=k, no_effect=why) for k, why in inert)):
        if not each.key:
            keys |= each.inner
        for dotted in filter(None, (each.key, each.also)):
            *parents, name = dotted.split(".")
            level = keys
            for parent in parents:
                level = level.setdefault(parent, Setting(only=each.only)).inner
            level[name] = each
    return keys


def titles_of(section: type) -> dict[str, str]:
    """What people call each key that has an effect."""
    known = keys_of(section).items()
    return {key: each.title or key.replace("_", " ") for key, each in known if not each.no_effect}


def read_section(section: type[T], fields: Fields, skip: Place | None = None, **given: Any) -> T:
    """Read each setting that is written, but for those of a `skip` server, on top of `given`."""
    for name, each in declared(cast(type, section)).items():
        if skip and each.only == skip:
            continue
        for dotted in (each.also, each.key):
            if dotted and (value := _read(each, fields, dotted)) is not None:
                given[name] = value
    return section(**given)


def _read(each: Setting, fields: Fields, dotted: str) -> Any:
    key, _, rest = dotted.partition(".")
    if fields.values.get(key) is None:
        return None
    if rest:
        return _read(each, fields.section(key), rest)
    if each.read:
        return each.read(fields, key)
    assert each.section
    inner = fields.section(key)
    if each.named:
        return {name: read_section(each.section, inner.section(name)) for name in inner.values}
    return read_section(each.section, inner)


def reconnecting_values(section: object) -> Iterator[Any]:
    """The value of each setting that is declared to reconnect, at any depth."""
    for name, each in declared(cast(type, type(section))).items():
        if each.reconnects:
            yield getattr(section, name)
        elif each.section and not each.named:
            yield from reconnecting_values(getattr(section, name) or each.section())


def check_keys(fields: Fields, known: Mapping[str, Setting], *, shared: bool = False) -> None:
    """Warn of keys that have no effect. Other programs have keys in a `shared` section too."""
    for name, value in fields.values.items():
        if name not in known:
            if not shared:
                meant = suggestion(str(name), known)
                in_scope = len(fields.path) > 2 and fields.path[0] == "moorings"
                is_guard = fields.path in (("tools",), ("sandbox",))
                about = "apps" if in_scope else str(fields.path[0]) if is_guard else meant
                fields.warn(unknown(name, meant), name, meant=about)
            continue
        each = known[name]
        inner_shared = shared and not each.section
        if each.inner and isinstance(value, dict) and each.named:
            check_keys(fields.section(name), dict.fromkeys(value, Setting(inner=each.inner)))
        elif each.inner and isinstance(value, dict):
            check_keys(fields.section(name), each.inner, shared=inner_shared)
        elif value is not None and each.no_effect:
            fields.warn(f"{fields.label(name)} is kept but has no effect: {each.no_effect}.", name)
        elif value is not None and each.inner and not inner_shared:
            example = "" if each.named else f" with keys such as “{next(iter(each.inner))}”"
            fields.ignore(name, f"a map{example}")


def suggestion(key: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    choices = list(known)
    plain = key.strip().lower()
    if _SYNONYMS.get(plain) in choices:
        return _SYNONYMS[plain]
    swapped = [each for each in choices if sorted(each) == sorted(plain)]
    return next(iter(swapped or difflib.get_close_matches(plain, choices, 1, cutoff)), None)


def quoted(key: str | int) -> str:
    """A key for a message. A slip of the colon can turn a secret into a key."""
    safe = re.fullmatch(r"[\w .-]{1,40}", str(key)) and not looks_secret("", str(key))
    return f"“{key}”" if safe else "A key"


def unknown(key: str, meant: str | None) -> str:
    hint = f" Did you mean “{meant}”?" if meant else ""
    return f"{quoted(key)} is not a setting, so it has no effect.{hint}"
