"""Reads typed values out of one section of the settings, and notes what is wrong with them.

A reader is given a key that has a value. It returns None to leave the setting at its default.
No message quotes a value, because any value may be a secret.
"""

import json
import math
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from moorings.base.jsontypes import as_object
from moorings.settings.yaml_edit.reading import KeyPath

_TRUE = ("true", "1", "yes", "on")
_FALSE = ("false", "0", "no", "off")
_GUARDS = {
    *("enabled", "trust", "tools", "include", "exclude", "destructive", "marks", "record"),
    *("moorings", "apps", "projects", "only", "without", "read_only", "skills", "sandbox"),
    "confirm_every_call",
}


@dataclass(frozen=True)
class Problem:
    message: str
    line: int | None = None
    is_guard: bool = field(default=False, compare=False)  # about what keeps tools or data back

    def __str__(self) -> str:
        return f"Line {self.line} of config.yaml: {self.message}" if self.line else self.message


@dataclass
class Fields:
    """One section as it was written, and the problems found so far in the whole."""

    values: Mapping[str, Any]
    line_of: Callable[[KeyPath], int | None]
    path: KeyPath = ()
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    strict: bool = False  # a value that makes no sense is an error, and not passed over

    def get(self, key: str) -> Any:
        return self.values.get(key)

    def label(self, key: str) -> str:
        return "“" + ".".join(map(str, (*self.path, key))) + "”"

    def fail(self, message: str, *place: str | int) -> None:
        self.errors.append(Problem(message, self.line_of((*self.path, *place))))

    def warn(self, message: str, *place: str | int, meant: str | None = None) -> None:
        """`meant` is the key that a misspelt one probably stands for."""
        keys = {*(*self.path, *place)[-1:], *(meant or "").split(".")[-1:]}
        is_guard = not keys.isdisjoint(_GUARDS)
        self.warnings.append(Problem(message, self.line_of((*self.path, *place)), is_guard))

    def ignore(self, key: str, wanted: str) -> None:
        if self.strict:
            self.fail(f"{self.label(key)} should be {wanted}.", key)
        else:
            note = " Variables are not filled in here." if "${" in str(self.get(key)) else ""
            self.warn(f"{self.label(key)} should be {wanted}, so it is ignored.{note}", key)

    def section(self, key: str) -> "Fields":
        values, path = as_object(self.get(key)), (*self.path, key)
        return Fields(values, self.line_of, path, self.errors, self.warnings, self.strict)

    def without(self, *keys: str) -> "Fields":
        return replace(self, values={k: v for k, v in self.values.items() if k not in keys})


Reader = Callable[[Fields, str], Any]


def as_text(value: Any) -> str | None:
    """A scalar as text, for entries that came as JSON. None for a list or a map."""
    if isinstance(value, dict | list | tuple):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def as_word(value: Any) -> str:
    return str(value).strip().lower()


def as_flag(value: Any) -> bool | None:
    word = as_word(value)
    return word in _TRUE if word in _TRUE + _FALSE else None


def as_number(value: Any) -> float | None:
    try:
        number = float(as_text(value) or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def text(fields: Fields, key: str) -> str | None:
    found = as_text(fields.get(key))
    if found is None:
        fields.fail(f"{fields.label(key)} must be text, not a list or a map.", key)
    return found if found and found.strip() else None


def trimmed(fields: Fields, key: str) -> str:
    return (text(fields, key) or "").strip()


def texts(fields: Fields, key: str) -> tuple[str, ...]:
    given = fields.get(key)
    items = [as_text(item) for item in (given if isinstance(given, list | tuple) else [given])]
    if None in items:
        message = f"Each item of {fields.label(key)} must be text. Put this one in quotes."
        fields.fail(message, key, items.index(None))
    return tuple(item for item in items if item is not None)


def texts_or_text(fields: Fields, key: str) -> tuple[str, ...]:
    """Like `texts`, but blank text is no item."""
    if isinstance(fields.get(key), list):
        return texts(fields, key)
    return tuple(filter(None, [text(fields, key)]))


def text_map(fields: Fields, key: str) -> dict[str, str]:
    if fields.get(key) and not isinstance(fields.get(key), dict):
        fields.fail(f"{fields.label(key)} must have a “NAME: value” on each line.", key)
    found = {}
    for name, value in as_object(fields.get(key)).items():
        if (written := as_text(value)) is None:
            message = f"Each value of {fields.label(key)} must be text. Put this one in quotes."
            fields.fail(message, key, name)
        else:
            found[str(name)] = written
    return found


def tool_names(fields: Fields, key: str) -> tuple[str, ...] | None:
    if isinstance(fields.get(key), list | tuple | str):
        return texts(fields, key)
    fields.ignore(key, "a list of tool names")
    return None


def command_words(fields: Fields, key: str) -> tuple[str, ...]:
    """A list, or one string that is a JSON list or a command line."""
    if isinstance(fields.get(key), list | tuple):
        return texts(fields, key)
    if isinstance(fields.get(key), dict):
        fields.fail(f"{fields.label(key)} must be a list.", key)
        return ()
    line = trimmed(fields, key)
    try:
        if line.startswith("["):
            items = json.loads(line, parse_int=str, parse_float=str)
            return texts(replace(fields, values={key: items}), key)
        words = shlex.shlex(line, posix=True)
        words.whitespace_split, words.commenters = True, ""
        if re.search(r"[A-Za-z]:\\|\\\\?\w", line):  # a Windows path, not an escape
            words.escape = ""
        return tuple(words)
    except (ValueError, RecursionError):
        advice = "has a quote or bracket that does not close. Write it as a list."
        fields.fail(f"{fields.label(key)} {advice}", key)
        return ()


def flag(fields: Fields, key: str) -> bool | None:
    if (found := as_flag(fields.get(key))) is None:
        fields.ignore(key, "true or false")
    return found


def flag_or_off(fields: Fields, key: str) -> bool:
    """For a switch that guards something: a value that cannot be read counts as `false`."""
    if (found := as_flag(fields.get(key))) is None:
        fields.warn(f"{fields.label(key)} should be true or false. It counts as false.", key)
    return bool(found)


def choice(*choices: str) -> Reader:
    def read(fields: Fields, key: str) -> str | None:
        if (word := as_word(fields.get(key))) in choices:
            return word
        if fields.get(key) != "":
            fields.ignore(key, " or ".join(f"“{each}”" for each in choices))
        return None

    return read


def number(
    wanted: str, fits: Callable[[float], bool], kind: Callable[[float], Any] = float
) -> Reader:
    def read(fields: Fields, key: str) -> Any:
        if (found := as_number(fields.get(key))) is not None and fits(found):
            return kind(found)
        fields.ignore(key, wanted)
        return None

    return read


def count(least: int, wanted: str = "", most: float = math.inf) -> Reader:
    wanted = wanted or f"a whole number from {least} up"
    return number(wanted, lambda found: found.is_integer() and least <= found <= most, int)


def clamped(least: int, most: int, kind: type = int) -> Reader:
    any_number = number(f"a number from {least} to {most:,}", math.isfinite)

    def read(fields: Fields, key: str) -> Any:
        if (found := any_number(fields, key)) is None:
            return None
        if (nearest := min(max(found, least), most)) != found:
            message = f"{fields.label(key)} goes from {least} to {most:,}, so {nearest:,} is used."
            fields.warn(message, key)
        return kind(nearest)

    return read


seconds = number("a number of seconds above 0", lambda found: found > 0)
seconds_or_zero = number("a number of seconds, or 0", lambda found: found >= 0)
one_or_more = number("a number, 1 or more", lambda found: found >= 1)
