"""Writing and finding events. Only a search for words ever reads more rows than it returns."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from moorings.base.status import Status
from moorings.history.capping import capped_json, short_line, storable
from moorings.history.model import (
    PRIVATE_SECONDS,
    CallPayload,
    Event,
    EventFilter,
    EventKind,
    EventOutcome,
    LastStatus,
    NewEvent,
)
from moorings.secrets.redaction import Redactor

_Row = tuple[Any, ...]

_ROWS_AT_ONCE = 64
_NAME_CHARACTERS = 200
_SENTENCE_CHARACTERS = 400
_COLUMNS = "time, kind, server, ending, app, tool, ms, status, cause, message"
_SEARCHED = "(e.tool || ' ' || e.server || ' ' || e.app || ' ' || e.status || ' ' || e.message)"


def add(connection: sqlite3.Connection, entries: Sequence[NewEvent], redactor: Redactor) -> None:
    """Insert events, many to a statement: after each, this thread waits for the interpreter."""
    for start in range(0, len(entries), _ROWS_AT_ONCE):
        some = entries[start : start + _ROWS_AT_ONCE]
        rows = [_row(entry.event, redactor) for entry in some]
        last = _insert(connection, f"INSERT INTO events ({_COLUMNS})", rows)
        exchanges, last_statuses = [], []
        for id, (entry, row) in enumerate(zip(some, rows, strict=True), last - len(some) + 1):
            moment, _, server, *_, status, cause, message = row
            time.sleep(0)  # lets a call have the interpreter now, and not after a whole turn
            if exchange := entry.exchange:
                said = short_line(entry.event.said, redactor, _SENTENCE_CHARACTERS)
                bodies = (
                    capped_json(each, redactor) for each in (exchange.request, exchange.result)
                )
                exchanges.append((id, moment, server, said, *bodies))
            if status and status != Status.CONNECTING:
                last_statuses.append((server, status, cause, moment, message))
        _insert(connection, "INSERT INTO exchanges", exchanges)
        _insert(connection, "INSERT OR REPLACE INTO standings", last_statuses)


def _row(event: Event, redactor: Redactor) -> _Row:
    app, tool = (short_line(name, redactor, _NAME_CHARACTERS) for name in (event.app, event.tool))
    message = short_line(event.message, redactor, _SENTENCE_CHARACTERS)
    what = (event.time, event.kind.value, storable(event.server), event.ending.value, app, tool)
    return (*what, event.ms, str(event.status), str(event.cause), message)


def _insert(connection: sqlite3.Connection, into: str, rows: Sequence[_Row]) -> int:
    """Return the last row's id."""
    if not rows:
        return 0
    places = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(rows))
    values = [value for row in rows for value in row]
    return connection.execute(f"{into} VALUES {places}", values).lastrowid or 0


def find(
    connection: sqlite3.Connection, wanted: EventFilter, limit: int = -1, before: int | None = None
) -> Iterator[Event]:
    """Newest first. `before` is the id of the last event of the previous page."""
    tests, values = _conditions(wanted)
    if before is not None:
        tests.append("e.id < ?")
        values.append(before)
    columns = ", ".join(f"e.{column}" for column in _COLUMNS.split(", "))
    rows = connection.execute(
        f"SELECT {columns}, coalesce(x.said, ''), e.id FROM events e {_best_index(wanted)}"
        " LEFT JOIN exchanges x ON e.ending != 'ok' AND x.event = e.id AND x.time > ?"
        f" WHERE {' AND '.join(tests) or 'true'} ORDER BY e.id DESC LIMIT ?",
        (time.time() - PRIVATE_SECONDS, *values, limit),
    )
    for moment, kind, server, ending, *rest in rows:
        yield Event(moment, EventKind(kind), server, EventOutcome(ending), *rest)


def payload_of(connection: sqlite3.Connection, event: int) -> CallPayload | None:
    row = connection.execute(
        "SELECT request, result FROM exchanges WHERE event = ? AND time > ?",
        (event, time.time() - PRIVATE_SECONDS),
    ).fetchone()
    return CallPayload(*map(json.loads, row)) if row else None


def names(connection: sqlite3.Connection, column: Literal["app", "server"]) -> list[str]:
    """List the distinct names by hopping along the index. DISTINCT would read all of it."""
    found = [""]
    query = f"SELECT min({column}) FROM events WHERE {column} > ?"
    while name := connection.execute(query, found[-1:]).fetchone()[0]:
        found.append(name)
    return found[1:]


def last_statuses(connection: sqlite3.Connection) -> dict[str, LastStatus]:
    rows = connection.execute("SELECT server, status, cause, since, message FROM standings")
    return {server: LastStatus(Status(status), *rest) for server, status, *rest in rows}


def _conditions(wanted: EventFilter) -> tuple[list[str], list[Any]]:
    equal = {"kind": wanted.kind, "server": wanted.server, "app": wanted.app}
    given = {column: storable(value) for column, value in equal.items() if value is not None}
    tests = [f"e.{column} = ?" for column in given]
    values: list[Any] = list(given.values())
    if wanted.kind not in (None, EventKind.CALL):
        tests.append("e.kind != 'call'")
    if wanted.after:
        tests.append("e.id > ?")
        values.append(wanted.after)
    if wanted.failed:
        tests.append("e.ending != 'ok' AND e.ending != 'denied'")
    for word in storable(wanted.words).split()[:20]:
        tests.append(f"instr(lower({_SEARCHED} || ' ' || coalesce(x.said, '')), lower(?))")
        values.append(word)
    return tests, values


def _best_index(wanted: EventFilter) -> str:
    """Choose an index. SQLite cannot know that most events are calls that went well."""
    if wanted.kind not in (None, EventKind.CALL):
        return "INDEXED BY events_besides_calls"
    return "INDEXED BY events_that_failed" if wanted.failed else ""
