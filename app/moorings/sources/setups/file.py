"""The file that a set-up travels in. It has the keys of config.yaml, and a few of its own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from moorings.apps.entries.naming import free_name
from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject, as_object, dig
from moorings.base.text import TextError, read_text
from moorings.connectors.scope_merging import scopes_in
from moorings.secrets.spotting import extract_secrets
from moorings.settings.fields import as_flag
from moorings.settings.keys import SCOPES, SERVERS, quoted
from moorings.settings.model import OPTIONS
from moorings.settings.parsing import keeps_text, parse_server, parse_settings, read_config
from moorings.settings.references import referenced, rename
from moorings.settings.store import MAX_BYTES, check_name
from moorings.settings.summary import servers_in, shown
from moorings.settings.variables import BUILT_IN, read_env_file
from moorings.settings.yaml_edit.reading import YamlDocument, read_yaml

FORMAT = 1
START, END = "moorings_export", "end_of_export"  # without the second, it was cut short

_KEYS = (START, "secrets", "paths", SERVERS, "plugins", "moorings", END)
_HEADER = """\
# A Moorings set-up. It names secrets, and holds none.
# Import it on the Settings page, or with `moorings import`.
"""


@dataclass(frozen=True)
class PluginEntry:
    source: str
    subfolder: str = ""
    commit: str = ""
    answers: Mapping[str, list[str]] = field(default_factory=dict)
    servers: Mapping[str, JsonObject] = field(
        default_factory=dict
    )  # each has a `name`, and OPTIONS
    skills: bool = True
    skills_off: tuple[str, ...] = ()
    listing: JsonObject = field(default_factory=dict)  # what its marketplace said of it


@dataclass(frozen=True)
class Setup:
    document: JsonObject  # as config.yaml would have it
    plugins: Mapping[str, PluginEntry] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)  # each is a `folder` or a `file`
    values: Mapping[str, str] = field(default_factory=dict, repr=False)  # secrets that it had
    warnings: tuple[str, ...] = ()


def variables_in(value: Any) -> list[str]:
    return sorted(referenced({"": value}).difference(BUILT_IN))


def as_text(content: JsonObject) -> str:
    """Each section that has anything in it, with a blank line between."""
    whole = {START: FORMAT, **{k: content[k] for k in _KEYS if content.get(k)}, END: True}
    sections = (
        yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)
        for key, value in whole.items()
    )
    return _HEADER + "\n".join(sections)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def is_setup(path: Path) -> bool:
    """An export, even a damaged one, or the config.yaml of a Moorings that has scopes."""
    try:
        with _file(path).open("rb") as file:
            start = file.read(MAX_BYTES).replace(b"\0", b"")  # so that UTF-16 reads alike
        if any(key.encode() in start for key in (START, END, _HEADER[:20])):
            return True
        document = read_config(read_text(_file(path), MAX_BYTES).content).value
    except (OSError, TextError):
        return False
    return any(dig(document, "moorings", section) for section in SCOPES)


def read_setup(path: Path) -> Setup:
    """Raises UsageError with the reason. Nothing is taken from a file that is partly damaged."""
    path = _file(path)
    try:
        text = read_text(path, MAX_BYTES).content
        document = read_yaml(text, keeps_text)
        is_export = START in text or END in text or text.startswith(_HEADER[:20])
        if is_export:
            _check_export(document)
        return _setup(read_config(text), path, is_export)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except TextError as error:
        where = f"Line {error.line} of {path.name}" if error.line else path.name
        raise UsageError(f"{where}: {error} Nothing was imported.") from None
    except UsageError as error:
        raise UsageError(f"{path.name}: {error} Nothing was imported.") from None


def _file(path: Path) -> Path:
    return path / "config.yaml" if path.is_dir() else path


def _check_export(document: YamlDocument) -> None:
    content = as_object(document.value)
    version = str(content.get(START))  # a formatter may have put quotes around it
    if version.isdecimal() and int(version[:9]) > FORMAT:
        raise TextError("It is from a newer Moorings. Update to import it.")
    if version != str(FORMAT):
        raise TextError(f"It is damaged: the line “{START}: {FORMAT}” is missing from its start.")
    if not as_flag(content.get(END)):
        raise TextError(f"It is cut short: its last line, “{END}: true”, is missing.")
    for twice in document.duplicates:
        raise TextError(f"{quoted(twice.path[-1])} is written twice.", twice.line)
    for key, value in content.items():
        if key not in _KEYS:
            message = f"{quoted(key)} does not belong here. Check its spelling and indentation."
            raise TextError(message, document.line((key,)))
        if key in ("paths", "plugins", "moorings") and not isinstance(value, dict | None):
            raise TextError(f"“{key}” should be a map.", document.line((key,)))


def _setup(document: YamlDocument, path: Path, is_export: bool) -> Setup:
    content, settings = as_object(document.value), parse_settings(document)
    warnings = [f"Line {each.line} of {path.name}: {each.message}" for each in settings.warnings]
    entries: JsonObject = {}
    values: dict[str, str] = {}
    for name, server in settings.servers.items():
        check_name(name)
        if server.error and is_export:
            raise TextError(
                f"“{shown(name)}” is damaged. {server.error.message}", server.error.line
            )
        if server.error:
            warnings.append(f"{shown(name)}: Not imported. {server.error.message}")
            continue
        warnings += [f"{name}: {each.message}" for each in server.warnings]
        entries[name] = _without_secrets(name, own_entry(content, name), values, content)
    scopes: JsonObject = {}
    for section, key, scope in scopes_in(content):
        scopes.setdefault(section, {})[key] = scope
    if not is_export:
        beside = read_env_file(path.with_name(".env")).values
        values |= {name: beside[name] for name in variables_in(entries) if beside.get(name)}
    plugins = as_object(content.get("plugins")) if is_export else {}
    return Setup(
        {SERVERS: entries, "moorings": scopes},
        {name: _plugin(name, each, document) for name, each in plugins.items()},
        {key: str(kind) for key, kind in as_object(is_export and content.get("paths")).items()},
        values,
        tuple(warnings),
    )


def own_entry(document: JsonObject, name: str) -> JsonObject:
    """With the time limit that it has from the file as a whole."""
    entry: JsonObject = servers_in(document)[name]
    timeout = dig(document, "timeouts", "mcp", "tool_call")
    return entry | {"timeout": timeout} if timeout and "timeout" not in entry else entry


def _without_secrets(
    name: str, entry: JsonObject, values: dict[str, str], whole: JsonObject
) -> JsonObject:
    """`values` gains them, under names that nothing else in the file has."""
    entry, found = extract_secrets(name, entry)
    names = {}
    for variable, value in found.items():
        taken = {*referenced(whole), *(key for key, held in values.items() if held != value)}
        names[variable] = free_name(variable, taken, "_")
        values[names[variable]] = value
    renamed: JsonObject = rename(entry, names)
    return renamed


def _plugin(name: str, written: Any, document: YamlDocument) -> PluginEntry:
    def part(key: str, kind: type, holder: Any = written) -> Any:
        value = dig(holder, key)
        if not isinstance(value, kind | None):
            raise damaged(f"“{key}” has the wrong form")
        return kind() if value is None else value

    def damaged(how: str) -> TextError:
        message = f"The plugin “{shown(name)}” is damaged: {how}."
        return TextError(message, document.line(("plugins", name)))

    if not part("source", str):
        raise damaged("it has no “source”")
    for key in written.keys() - PluginEntry.__dataclass_fields__.keys():
        raise damaged(f"{quoted(key)} does not belong in it")
    answers, servers = part("answers", dict), part("servers", dict)
    for key in servers:
        options = {k: v for k, v in part(key, dict, servers).items() if k != "name"}
        server = parse_server(key, {"command": "-", **options})
        if options.keys() - OPTIONS or variables_in(options) or server.error:
            raise damaged(f"{quoted(key)} has settings that only the plugin itself may have")
    return PluginEntry(
        written["source"],
        part("subfolder", str),
        part("commit", str),
        {key: list(map(str, part(key, list, answers))) for key in answers},
        {key: as_object(each) for key, each in servers.items()},
        written.get("skills") is None or part("skills", bool),
        tuple(map(str, part("skills_off", list))),
        part("listing", dict),
    )
