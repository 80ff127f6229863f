"""Read Hermes' SQLite store without changing or creating a file beside it.

`mode=ro` is not enough: it creates the -wal and -shm files when Hermes is not running, and
writes to the latter. Each read opens the file anew, so that we never keep Hermes from closing
or replacing its store, and always see the file that is there now.
"""

import contextlib
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from moorings.base.errors import MooringsError
from moorings.bridge.hermes_home import HermesHome, Stamp, stamp_of

T = TypeVar("T")

SETTLING_SECONDS = 2.0  # file times are coarse, and a commit shows a moment after its write
_PAUSES = (0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4)
_REQUIRED = {
    "sessions": {"id", "source", "started_at"},
    "messages": {"id", "session_id", "role", "content", "timestamp"},
}


class StoreFiles(NamedTuple):
    main: Stamp
    log: Stamp
    rollback_journal: Stamp
    sessions_index: Stamp

    @property
    def settled(self) -> bool:
        """Whether any further change is sure to show in the stamps."""
        latest = max((stamp[2] for stamp in self if stamp), default=0)
        return abs(time.time() - latest / 1e9) > SETTLING_SECONDS


class StoreView:
    """One consistent view of the store."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.query = connection.execute
        self.columns = {
            table: {row["name"] for row in self.query(f"PRAGMA table_info({table})")}
            for table in _REQUIRED
        }

    def column(self, table: str, name: str, otherwise: str = "NULL") -> str:
        """Return SQL for a column that older stores lack."""
        return f"{table}.{name}" if name in self.columns[table] else otherwise

    @property
    def active(self) -> str:
        return self.column("messages", "active", "1")

    @property
    def last_message_id(self) -> int:
        return self.query("SELECT MAX(id) FROM messages").fetchone()[0] or 0


class HermesDatabase:
    def __init__(self, home: HermesHome) -> None:
        self.home = home

    def files(self) -> StoreFiles:
        path = self.home.database.resolve()  # SQLite keeps its other files beside a link's target
        others = (f"{path}-wal", f"{path}-journal", str(self.home.sessions_index))
        return StoreFiles(stamp_of(path), *map(stamp_of, others))

    def read(self, work: Callable[[StoreView], T]) -> T | None:
        """Return None if there is no store yet. `work` runs again if Hermes got in its way."""
        reason = ""
        for pause in _PAUSES:
            if pause:
                time.sleep(pause)
            before = self.files()
            if before.main is None:
                self.home.require_contents()
                return None
            path = self.home.database.resolve()
            if before.log and before.log[1] and not stamp_of(f"{path}-shm"):
                # On Windows, SQLite would make that file in Hermes' folder.
                name = path.name
                reason = f"{name}-wal has no {name}-shm beside it. Start Hermes once to fix that."
                continue
            shared = _is_in_use(path, before)
            try:
                result = _read(path, shared, work)
            except sqlite3.Error as error:
                reason = f"{error}."
                continue
            if shared or self.files()[:3] == before[:3]:
                return result
            reason = "it kept changing. Try again."
        raise MooringsError(f"Hermes' store {self.home.database} cannot be read: {reason}")


def _is_in_use(path: Path, files: StoreFiles) -> bool:
    """Whether the main file alone is not the whole truth, so that SQLite must lock it."""
    if files.log:
        return files.log[1] > 0 or stamp_of(f"{path}-shm") is not None
    return files.rollback_journal is not None


def _read(path: Path, shared: bool, work: Callable[[StoreView], T]) -> T | None:
    options = "readonly_shm=1" if shared else "immutable=1"
    # The four slashes of a network share's address keep SQLite from reading it as a host.
    address = path.as_uri()
    if not address.startswith("file:///"):
        address = address.replace("file://", "file:////", 1)
    with contextlib.closing(
        sqlite3.connect(f"{address}?mode=ro&{options}", uri=True, timeout=1)
    ) as connection:
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        connection.execute("BEGIN")
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            return None  # Hermes is only just creating it
        reading = StoreView(connection)
        _check_schema(reading)
        return work(reading)


def _check_schema(reading: StoreView) -> None:
    for table, required in _REQUIRED.items():
        if missing := required - reading.columns[table]:
            lacks = f"column {table}.{min(missing)}" if reading.columns[table] else f"table {table}"
            raise sqlite3.DatabaseError(
                f"its schema is unknown, with no {lacks}. A newer Moorings may read it"
            )
    time_type = reading.query("SELECT typeof(timestamp) FROM messages LIMIT 1").fetchone()
    if time_type and time_type[0] not in ("real", "integer"):
        raise sqlite3.DatabaseError("its schema is unknown, with times that are not numbers")
