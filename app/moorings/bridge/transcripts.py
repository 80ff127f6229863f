"""A session's messages and their content, read at a cost that does not grow with its length."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from moorings.base.errors import MooringsError, NotFoundError
from moorings.base.jsontypes import JsonObject, as_object, objects_in
from moorings.bridge.database import HermesDatabase, StoreView

T = TypeVar("T")

MOST_MESSAGES = 200
_LONGEST_TEXT = 2000
_SCAN_GAIN = 10  # rows that are read in order in the time of one that is found by the index
HAS_TEXT = "messages.role IN ('user', 'assistant') AND messages.content <> ''"

_JSON_MARK = "\0json:"
_MEDIA_TAG = re.compile(r"MEDIA:\s*(\S+)")


@dataclass(frozen=True)
class Tally:
    total: int = 0
    newest_ids: tuple[int, ...] = ()
    counted_to: int = 0  # the store's last message at the time, in any session
    fingerprint: tuple[object, ...] = ()  # changes when counted ones are taken back or rewritten


class Transcripts:
    def __init__(self, database: HermesDatabase) -> None:
        self._database = database
        self._tallies: dict[str, Tally] = {}

    def remember(self, tallies: Mapping[str, Tally]) -> None:
        """Take over an earlier bridge's counts. Like ours, each is checked when it is used."""
        for session_id, tally in tallies.items():
            self._tallies.setdefault(session_id, tally)

    def count(self, session_id: str) -> Tally:
        known = self._tallies.get(session_id)
        tally = self._tallies[session_id] = self._read(lambda r: _count(r, session_id, known))
        return tally

    def latest(self, session_id: str, limit: int) -> tuple[int, list[JsonObject]]:
        """Return how many messages the session has, and the last of them, oldest first."""

        def read(reading: StoreView) -> tuple[Tally, list[JsonObject]]:
            tally = _count(reading, session_id, self._tallies.get(session_id))
            return tally, _messages(reading, tally.newest_ids[-limit:])

        tally, messages = self._read(read)
        self._tallies[session_id] = tally
        return tally.total, messages

    def attachments(self, session_id: str, message_id: str) -> list[JsonObject]:
        def read(reading: StoreView) -> list[JsonObject]:
            row = reading.query(
                f"SELECT content FROM messages WHERE id = ? AND session_id = ? "
                f"AND {reading.active} = 1",
                (message_id, session_id),
            ).fetchone()
            if row is None:
                raise NotFoundError(f"Message not found: {message_id}")
            return attachments_of(row["content"])

        return self._read(read)

    def _read(self, work: Callable[[StoreView], T]) -> T:
        if (found := self._database.read(work)) is None:
            path = self._database.home.database
            raise MooringsError(f"Hermes keeps its messages in {path}, which is missing or empty.")
        return found


def _count(reading: StoreView, session_id: str, known: Tally | None) -> Tally:
    if not (known and _is_worth_keeping(reading, session_id, known)):
        known = Tally()
    # New rows are found by id; the index on the session would walk the old ones too. Content
    # that sorts before char(1) starts with the JSON mark, and may hold no text. The ids come
    # in one row, as Python would hand its lock to other threads and wait for it after each.
    plain, marked = reading.query(
        f"""
        SELECT json_group_array(id) FILTER (WHERE content >= char(1)),
            json_group_array(id) FILTER (WHERE content < char(1))
        FROM messages {"NOT INDEXED" if known.total else ""}
        WHERE {"id" if known.total else "+id"} > ? AND session_id = ?
            AND {reading.active} = 1 AND {HAS_TEXT}
        """,
        (known.counted_to, session_id),
    ).fetchone()
    rows = reading.query(
        "SELECT id, content FROM messages WHERE id IN (SELECT value FROM json_each(?))", (marked,)
    )
    added = sorted(json.loads(plain) + [id for id, parts in rows if text_of(parts)])
    newest_ids = (*known.newest_ids, *added[-MOST_MESSAGES:])[-MOST_MESSAGES:]
    tally = Tally(known.total + len(added), newest_ids, reading.last_message_id)
    return replace(tally, fingerprint=_fingerprint(reading, session_id, tally))


def _is_worth_keeping(reading: StoreView, session_id: str, tally: Tally) -> bool:
    """Whether it is still true, and quicker to go on from than to count again."""
    behind = reading.last_message_id - tally.counted_to
    near = tally.total > 0 and behind < tally.total * _SCAN_GAIN
    return near and tally.fingerprint == _fingerprint(reading, session_id, tally)


def _fingerprint(reading: StoreView, session_id: str, tally: Tally) -> tuple[object, ...]:
    """Return what changes when Hermes undoes, redoes, compacts or rewrites counted messages."""
    row = reading.query(
        f"""
        SELECT
            (SELECT timestamp FROM messages
             WHERE id = :last AND session_id = :session AND {reading.active} = 1),
            (SELECT MAX(timestamp) FROM messages
             WHERE {reading.active} = 0 AND session_id = :session),
            (SELECT MAX(id) FROM messages) >= :counted_to
        """,
        {
            "session": session_id,
            "last": max(tally.newest_ids, default=0),
            "counted_to": tally.counted_to,
        },
    ).fetchone()
    return tuple(row)


def _messages(reading: StoreView, ids: tuple[int, ...]) -> list[JsonObject]:
    rows = reading.query(
        f"SELECT id, role, content, timestamp FROM messages "
        f"WHERE id IN ({', '.join('?' * len(ids))}) ORDER BY id",
        ids,
    )
    return [
        {
            "id": str(row["id"]),
            "role": row["role"],
            "content": text_of(row["content"])[:_LONGEST_TEXT],
            "timestamp": row["timestamp"],
        }
        for row in rows
    ]


def text_of(stored: object) -> str:
    return _text(_decode(stored))


def attachments_of(stored: object) -> list[JsonObject]:
    content = _decode(stored)
    in_parts = filter(None, map(_attachment, objects_in(content)))
    tagged = ({"type": "media", "path": path} for path in _MEDIA_TAG.findall(_text(content)))
    return [*in_parts, *tagged]


def _decode(stored: object) -> Any:
    if isinstance(stored, str) and stored.startswith(_JSON_MARK):
        try:
            return json.loads(stored.removeprefix(_JSON_MARK))
        except (ValueError, RecursionError):
            return stored
    return stored


def _text(content: object) -> str:
    if not isinstance(content, list):
        return str(content or "")
    return "\n".join(
        str(p.get("text") or "") for p in objects_in(content) if p.get("type") == "text"
    )


def _attachment(part: JsonObject) -> JsonObject | None:
    match part.get("type", ""):
        case "text":
            return None
        case "image_url":
            url = as_object(part.get("image_url")).get("url")
        case "image":
            url = part.get("url") or as_object(part.get("source")).get("url")
        case other:
            return {"type": other, "data": part}
    return {"type": "image", "url": url} if url else None
