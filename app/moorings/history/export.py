"""Events as a file: CSV for a spreadsheet, or JSON."""

import csv
import json
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from moorings.base.errors import MooringsError
from moorings.base.files import move
from moorings.base.jsontypes import JsonObject
from moorings.history import events
from moorings.history.model import Event, EventFilter, EventKind
from moorings.secrets.redaction import Redactor
from moorings.state.files import reason

FORMAT_VERSION = 1
_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def with_payload(connection: sqlite3.Connection, event: Event) -> JsonObject:
    payload = events.payload_of(connection, event.id)
    return event.as_json() | (vars(payload) if payload else {"request": None, "result": None})


def export(
    connection: sqlite3.Connection,
    wanted: EventFilter,
    path: Path,
    redactor: Redactor,
    *,
    private: bool,
) -> int:
    """Write a file that only the user can read, and return the number of events in it."""
    count = 0

    def rows() -> Iterator[JsonObject]:
        nonlocal count
        for event in events.find(connection, wanted):
            count += 1
            row = with_payload(connection, event) if private else replace(event, said="").as_json()
            yield redactor.json(row)  # again, for secrets that we have learnt of since

    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".moorings-") as folder:
            draft = Path(folder) / "export"
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                if path.suffix.lower() == ".csv":
                    _write_csv(file, rows(), private)
                else:
                    _write_json(file, rows())
            move(draft, path)
    except OSError as error:
        raise MooringsError(f"{path} could not be written: {reason(error)}.") from None
    return count


def _write_json(file: TextIO, rows: Iterable[JsonObject]) -> None:
    file.write(f'{{"version": {FORMAT_VERSION}, "events": [')
    for number, row in enumerate(rows):
        file.write(f"{',' if number else ''}\n{json.dumps(row, ensure_ascii=False)}")
    file.write("\n]}\n")


def _write_csv(file: TextIO, rows: Iterable[JsonObject], private: bool) -> None:
    bodies = ["request", "result"] if private else []
    writer = csv.DictWriter(file, [*Event(86_400, EventKind.CALL, "").as_json(), *bodies])
    file.write("\ufeff")  # without the mark, Excel does not read UTF-8
    writer.writeheader()
    for row in rows:
        row |= {key: json.dumps(row[key], ensure_ascii=False) for key in bodies if row[key]}
        writer.writerow({key: _as_text(value) for key, value in row.items()})


def _as_text(value: object) -> object:
    """Escape a cell that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_OPENINGS) else value
