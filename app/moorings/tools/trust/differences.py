"""A change to a tool, laid out for a person to read."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from moorings.base.jsontypes import JsonObject
from moorings.base.visible_text import visible
from moorings.settings.model import ServerSettings
from moorings.tools.definitions import effect_of
from moorings.tools.model import Effect
from moorings.tools.trust.changes import WATCHED, Change

_MOST_WORDS = 3000  # matching takes quadratic time, so longer texts are shown one after another


class DiffMark(StrEnum):
    SAME = "same"
    REMOVED = "removed"
    ADDED = "added"


@dataclass(frozen=True)
class DiffPart:
    """The pieces are runs of words, or for JSON a line for each value that differs."""

    title: str
    is_json: bool
    pieces: tuple[tuple[DiffMark, str], ...]


def parts_of(change: Change) -> list[DiffPart]:
    parts = []
    for key, title in WATCHED.items():
        before, after = (change.before or {}).get(key), change.after.get(key)
        if before != after:
            is_json = key not in ("title", "description")
            pieces = (_compare_values if is_json else _compare_words)(before, after)
            parts.append(DiffPart(title, is_json, tuple(piece for piece in pieces if piece[1])))
    return parts


def warning_for(change: Change, server: ServerSettings) -> str:
    """The one change that widens what a server can do unasked."""
    was_reading = change.before is not None and _reads(change.before)
    if _reads(change.after) and not was_reading:
        claim = "says" if change.is_new else "now says"
        effect = "" if server.confirm_every_call else ", so its calls need no approval"
        return f"It {claim} that it is read-only{effect}."
    return "It no longer says that it is read-only." if was_reading > _reads(change.after) else ""


def _reads(definition: JsonObject) -> bool:
    usable = isinstance(definition.get("annotations"), dict)
    return usable and effect_of(definition) is Effect.READS


def _compare_words(before: Any, after: Any) -> list[tuple[DiffMark, str]]:
    old, new = (re.findall(r"\S+\s*|\s+", visible(str(text or ""))) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS:
        return [(DiffMark.REMOVED, "".join(old)), (DiffMark.ADDED, "".join(new))]
    bare = [[word.rstrip(" ") for word in side] for side in (old, new)]
    matcher = difflib.SequenceMatcher(None, bare[0], bare[1], autojunk=len(new) > 500)
    pieces = []
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        gone, come = "".join(old[start:end]), "".join(new[new_start:new_end])
        pieces += (
            [(DiffMark.SAME, come)]
            if kind == "equal"
            else [(DiffMark.REMOVED, gone), (DiffMark.ADDED, come)]
        )
    return pieces


def _compare_values(before: Any, after: Any) -> list[tuple[DiffMark, str]]:
    old, new = (dict(_leaves(side, "")) if side else {} for side in (before, after))
    return [
        (mark, visible(f"{path}: {side[path]}\n"))
        for path in old | new
        if old.get(path) != new.get(path)
        for mark, side in ((DiffMark.REMOVED, old), (DiffMark.ADDED, new))
        if path in side
    ]


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if value and isinstance(value, dict):
        for key, item in value.items():
            step = key if re.fullmatch(r"[\w$-]+", key) else json.dumps(key, ensure_ascii=False)
            yield from _leaves(item, f"{path}.{step}" if path else step)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for place, item in enumerate(value):
            yield from _leaves(item, f"{path}[{place}]")
    else:
        yield path, json.dumps(value, ensure_ascii=False)
