"""The installed plugins: what the user has agreed to, which holds no secret, and their folders.

Changing a plugin's row is what installs, updates or removes it. Folders that no row names
are orphans, so a kill at any point leaves the old state or the new.
"""

import asyncio
import contextlib
import json
import os
import re
import secrets
import shutil
import stat
import threading
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from moorings.base.errors import MooringsError, NotFoundError
from moorings.base.files import file_stem
from moorings.base.jsontypes import JsonObject
from moorings.base.tasks import to_the_end
from moorings.installs.folder import try_lock, wait_for_lock
from moorings.sources.plugins.locations import Source
from moorings.sources.plugins.manifests import named, read_manifest
from moorings.sources.plugins.model import Listing, Manifest, PluginError, PluginFormat
from moorings.state.database import Database, Table, Transaction, from_json
from moorings.state.files import require_migrated

_DATA = "data"
_LOCK = ".lock"
_EVER_WRITTEN = "SELECT 1 FROM sqlite_sequence WHERE name = 'plugins'"
PLUGINS = Table(
    "plugins",
    (
        """CREATE TABLE plugins (
            position INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
            record TEXT NOT NULL
        )""",
    ),
)


@dataclass
class ServerRecord:
    name: str  # as a connector
    overrides: bool = False  # it may take its own name from the connector that has it
    agreed: str = ""  # the digest of what the user confirmed
    shown: str = ""  # and how that was put to them
    options: JsonObject = field(default_factory=dict)  # its switches, health call and so on


@dataclass
class PluginRecord:
    source: Source
    folder: str
    digest: str
    commit: str = ""
    servers: dict[str, ServerRecord] = field(default_factory=dict)
    answers: dict[str, list[str]] = field(default_factory=dict)  # as text of a settings entry
    secrets: list[str] = field(default_factory=list)  # the names of those that go with it
    skills: bool | None = None  # None until the user has been asked
    skills_off: list[str] = field(default_factory=list)
    postponed: bool = False
    listing: Listing | None = None  # if it came from a marketplace
    removed: bool = False  # it stays, unused, for as long as Undo does

    @property
    def was_confirmed(self) -> bool:
        return self.skills is not None or any(each.agreed for each in self.servers.values())


Records = dict[str, PluginRecord]


def save_records(transaction: Transaction, records: Records) -> None:
    """Make the table hold these, in this order, which decides who has a contested name."""
    rows = [(name, json.dumps(asdict(record))) for name, record in records.items()]
    if rows != transaction.run("SELECT name, record FROM plugins ORDER BY position"):
        transaction.run("DELETE FROM plugins")
        for row in rows:
            transaction.run("INSERT INTO plugins (name, record) VALUES (?, ?)", *row)


def parse_plugin_record(fields: JsonObject) -> PluginRecord:
    if not re.fullmatch(r"[0-9a-f]+", fields["folder"]):
        raise ValueError
    servers = {key: ServerRecord(**each) for key, each in fields["servers"].items()}
    fields.update(source=Source(**fields["source"]), servers=servers)
    if fields.get("listing"):
        fields["listing"] = Listing(**fields["listing"])
    return PluginRecord(**fields)


@dataclass(frozen=True)
class InstalledPlugin:
    name: str
    record: PluginRecord
    root: Path
    manifest: Manifest
    damage: str = ""  # why its folder can no longer be read; the manifest is empty then

    @property
    def data(self) -> Path:
        return self.root.parent / _DATA


class PluginStore:
    def __init__(self, database: Database) -> None:
        database.declare(PLUGINS)
        self.records: Records = {}
        self.installed: dict[str, InstalledPlugin] = {}
        self.error: str | None = None  # while it is set, the last good state stays
        self._database = database
        self._folder = database.home.path / "plugins"
        self._turn = threading.Lock()  # so that an older reading never replaces a newer one

    def place(self, name: str, folder: str) -> Path:
        return self._folder / file_stem(name) / folder

    async def load(self) -> None:
        await asyncio.to_thread(self._load)

    async def change(self, change: Callable[[Records], None]) -> None:
        """`change` runs on a thread, on the records as freshly read under their lock."""

        def edit(transaction: Transaction) -> None:
            change(records := self._read(transaction))
            save_records(transaction, records)

        def write() -> None:
            try:
                self._database.change(edit)
            finally:
                self._load()

        await to_the_end(write)

    async def change_one(self, name: str, change: Callable[[PluginRecord], None]) -> None:
        def find(records: Records) -> None:
            if name not in records or records[name].removed:
                raise NotFoundError.among("plugin", name, self.installed)
            change(records[name])

        await self.change(find)

    @contextlib.asynccontextmanager
    async def workspace(self, on_wait: Callable[[], None]) -> AsyncIterator[Path]:
        """A scratch folder beside the plugins, for one install at a time in all processes."""
        lock, work = self._lock(), self._folder / f".incoming-{secrets.token_hex(4)}"

        def end() -> None:
            delete_folder(work)
            lock.release()

        try:
            await wait_for_lock(lock, on_wait)
            await to_the_end(lambda: work.mkdir(mode=0o700))
            yield work
        finally:
            await to_the_end(end)

    async def delete_files(self, name: str) -> None:
        await to_the_end(lambda: delete_folder(self._folder / file_stem(name)))

    async def sweep(self) -> None:
        """Delete what the record does not name, unless an install is under way."""
        await to_the_end(self._sweep)

    def _sweep(self) -> None:
        lock = self._lock()
        with contextlib.suppress(MooringsError, OSError):
            if not (self._folder.is_dir() and try_lock(lock)):
                return
            try:
                records = self._database.read(self._read)
                # With the records lost, the plugins' data is still worth keeping.
                recorded = self._database.read(lambda transaction: transaction.run(_EVER_WRITTEN))
                kept = {file_stem(name): {each.folder, _DATA} for name, each in records.items()}
                for path in self._folder.iterdir():
                    if path.name in kept or not (recorded or path.name.startswith(".")):
                        spared = kept.get(path.name, {_DATA})
                        for old in [each for each in path.iterdir() if each.name not in spared]:
                            delete_folder(old)
                    elif path.name != _LOCK:
                        delete_folder(path)
            finally:
                lock.release()

    def _lock(self) -> FileLock:
        return FileLock(self._folder / _LOCK, thread_local=False)

    def _read(self, transaction: Transaction) -> Records:
        require_migrated(self._database.home, "plugins.json")
        rows = transaction.run("SELECT name, record FROM plugins ORDER BY position")
        return {name: from_json(record, parse_plugin_record) for name, record in rows}

    def _load(self) -> None:
        with self._turn:
            try:
                records = self._database.read(self._read)
            except MooringsError as error:
                self.error = str(error)
                return
            present = {name: each for name, each in records.items() if not each.removed}
            self.installed = {name: self._open(name, each) for name, each in present.items()}
            self.records, self.error = records, None

    def _open(self, name: str, record: PluginRecord) -> InstalledPlugin:
        root = Path(os.path.realpath(self.place(name, record.folder)))
        known = self.installed.get(name)
        if known and known.root == root and not known.damage and root.exists():
            return InstalledPlugin(name, record, root, known.manifest)
        try:
            manifest = named(read_manifest(root, name, record.listing), name)
        except PluginError as error:
            damage = str(error) if root.exists() else "Its files have been deleted."
            return InstalledPlugin(
                name, record, root, Manifest(name, PluginFormat.UNKNOWN, name), damage
            )
        with contextlib.suppress(OSError):  # a server that needs it will say so
            (root.parent / _DATA).mkdir(mode=0o700, exist_ok=True)
        return InstalledPlugin(name, record, root, manifest)


def delete_folder(path: Path) -> None:
    """Whatever is still in use on Windows goes in a later sweep."""
    shutil.rmtree(path, ignore_errors=True)
    for folder, folders, files in os.walk(path):  # git and Go leave read-only files
        for each in (Path(folder, name) for name in (*folders, *files)):
            with contextlib.suppress(OSError):
                if not each.is_symlink():
                    each.chmod(stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)
