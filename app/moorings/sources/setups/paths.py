"""Takes this computer's home folder out of a set-up, and moves its paths to another computer's."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from moorings.base.files import read_record, write_record
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject, as_object
from moorings.settings.references import strings
from moorings.system import system

_USER = "${userHome}"
_WITHOUT_VARIABLES = ("label", "projects")  # `${userHome}` is not filled in there
_START, _END = r"(?<![\w.~-])", r"(?![\w.@-])"
_PATH = re.compile(r"(?:--?[\w-]+=)?((?:~|\$\{userHome\}|[A-Za-z]:)?[/\\][^\n]+)")
_IN_AN_INSTALL = re.compile(
    r"(\$\{mooringsHome\}/installs/[^/]+/venv/)(?:bin/([^/]+)|Scripts/([^/]+)\.exe)"
)
_ANSWERS = "imported-paths.json"


def portable_entry(entry: JsonObject, home: Home) -> JsonObject:
    return {
        key: portable(value, home, "~" if key in _WITHOUT_VARIABLES else _USER)
        for key, value in entry.items()
    } | {key: _with_tilde(entry[key], home) for key in entry.keys() & {"sandbox"}}


def _with_tilde(grants: Any, home: Home) -> Any:
    """As people write them, so that an import does not take the same folder for one more."""
    return _with_keys(portable(grants, home, _USER), lambda text: text.replace(_USER, "~"))


def portable(value: Any, home: Home, user: str = "~") -> Any:
    """A copy with `user` in place of the home folder, in keys too."""
    places = [(home.path, "${mooringsHome}")] if user == _USER else []
    spellings = {
        spelling: name
        for folder, name in (*places, (Path.home(), user))
        for path in (folder, folder.resolve())
        for spelling in (str(path), path.as_posix(), path.as_uri().removeprefix("file://"))
        if path.name
    }
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(f"{_START}(?:{longest_first}){_END}")

    def change(text: str) -> str:
        new = pattern.sub(lambda found: spellings[found[0]], text)
        is_path = new != text and _PATH.fullmatch(_as_plain_path(new))
        return new.replace(os.sep, "/") if is_path else new

    return _with_keys(value, change)


def _as_plain_path(text: str) -> str:
    return re.sub(r"^[\w+]+:///", "", text).replace("${mooringsHome}", "~")


def paths_in(value: Any) -> dict[str, str]:
    """The folders and files of this computer that a portable value names, each with its kind."""
    found = {}
    for match in filter(None, map(_PATH.fullmatch, strings(value))):
        path = match[1].replace(_USER, "~", 1).rstrip("/\\")
        if (
            "${" not in path
            and path.strip("~")
            and os.path.exists(real := os.path.expanduser(path))
        ):
            found[path] = "folder" if os.path.isdir(real) else "file"
    return found


def relocated(value: Any, places: Mapping[str, str]) -> Any:
    """A copy in which each of the file's paths is the one that was chosen here, in keys too."""
    spellings = {
        spelling: new
        for old, new in places.items()
        if os.path.normpath(os.path.expanduser(old)) != os.path.normpath(new)
        for spelling in (old, re.sub(r"^~", _USER, old))
    }
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?:^|(?<==))(?:{longest_first})(?=$|[/\\])")

    def change(text: str) -> str:
        if install := _IN_AN_INSTALL.fullmatch(text):
            return install[1] + system.venv_program.format(install[2] or install[3])
        return pattern.sub(lambda found: spellings[found[0]], text, count=1)

    return _with_keys(value, change)


def named_by(value: Any, paths: Iterable[str]) -> list[str]:
    """Those of the file's paths that a part of it has."""
    unmoved = relocated(value, {})
    return [path for path in paths if relocated(value, {path: "\0"}) != unmoved]


def earlier_answers(home: Home) -> dict[str, str]:
    """So that a second import of a file asks nothing, and finds what the first one added."""
    record = read_record(home.cache / _ANSWERS, 1) or {}
    return {old: str(new) for old, new in as_object(record.get("paths")).items()}


def keep_answers(home: Home, places: Mapping[str, str]) -> None:
    """Raises OSError."""
    before = earlier_answers(home)
    if not places.items() <= before.items():
        write_record(home.cache / _ANSWERS, 1, {"paths": before | dict(places)})


def _with_keys(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {change(key): _with_keys(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_keys(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
