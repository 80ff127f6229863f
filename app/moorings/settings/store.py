"""The profile's settings as they last parsed, and every way to change them."""

import asyncio
import contextlib
import copy
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from moorings.base.errors import ChangedError, MooringsError, NotFoundError, UsageError
from moorings.base.files import delete_abandoned_drafts, write_atomically
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject, as_object, dig
from moorings.base.text import Text, TextError, read_text
from moorings.settings.keys import SERVERS
from moorings.settings.masking import Gap
from moorings.settings.model import Problem, Settings
from moorings.settings.parsing import keeps_text, parse_server, parse_settings, read_config
from moorings.settings.undo import Reading, note_edit, rule_out, take_back
from moorings.settings.versions import Saved, Version, VersionStore
from moorings.settings.yaml_edit.reading import KeyPath
from moorings.settings.yaml_edit.splice import SpliceError, source_of, splice

MAX_NAME_LENGTH = 64
MAX_BYTES = 1024 * 1024
_SECONDS_FOR_LOCK = 30
_ATTEMPTS = 5

Mutation = Callable[[JsonObject], None]


@dataclass(frozen=True)
class RemovedServer:
    name: str
    entry: JsonObject = field(repr=False)
    followers: tuple[str, ...] = ()  # the servers that came after it
    text_before: str = field(default="", repr=False)
    text_after: str | None = field(default=None, repr=False)


class SettingsStore:
    """A mutation runs on a worker thread, and runs again if a hand edit lands meanwhile."""

    def __init__(self, home: Home, versions: VersionStore | None = None) -> None:
        self.versions = versions
        self.fallback: Version | None = None  # what runs, if the file has never parsed
        self.current = Settings()
        self.text = ""  # that `current` was read from
        self.error: Problem | None = None  # while it is set, `current` is the last good settings
        self.stamp: list[int] = []  # of the file as it was last read
        self.after_change: Callable[[], Awaitable[None]] | None = None  # puts changes into force
        self._batching: dict[object, bool] = {}  # whether each task inside `changing` has written
        self._home = home
        self._unkept: list[Saved] = []
        self._noted: str | None = None  # the last text that parsed
        self._turn = threading.Lock()  # so that an older reading never replaces a newer one

    async def load(self) -> Settings:
        await asyncio.to_thread(self._load)
        return self.current

    @contextlib.asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """Put into force, once and even after a failure, whatever the block has changed."""
        task = asyncio.current_task()
        if task in self._batching:
            yield
            return
        self._batching[task] = False
        try:
            yield
        finally:
            # A block that wrote nothing must not cut another task's change into two versions.
            if (self._batching.pop(task) or not self._batching) and self._unkept:
                await asyncio.to_thread(self._keep_in_turn)
            if self.after_change:
                await self.after_change()

    async def update(self, mutate: Mutation, label: str = "") -> None:
        """`label` starts the sentence of the version that this makes."""
        await self._rewrite(lambda text: edited(text, mutate), label)

    async def set_value(self, path: Sequence[str], value: object) -> None:
        """Set the key at a path such as `("moorings", "theme")`, or with None delete it.

        A section that this empties stays, since `{}` need not mean what its absence does.
        """
        *parents, key = path

        def change(section: JsonObject) -> None:
            if value is None:
                as_object(dig(section, *parents)).pop(key, None)
                return
            for parent in parents:
                section[parent] = as_object(section.get(parent))
                section = section[parent]
            section[key] = value

        await self.update(change)

    async def add_server(self, name: str, entry: JsonObject) -> None:
        check_name(name)
        check_entry(name, entry)

        def add(document: JsonObject) -> None:
            _check_free(name, _servers(document))
            _servers(document)[name] = entry

        await self.update(add)

    async def update_server(self, name: str, mutate: Mutation) -> None:
        await self.update_servers({name: mutate})

    async def update_servers(self, changes: Mapping[str, Mutation]) -> None:
        """Refuses to break an entry that works. A broken one can be changed, or switched off."""

        def change(document: JsonObject) -> None:
            for name, mutate in changes.items():
                entry = _entry(name, _servers(document)) or {}
                if not isinstance(entry, dict):
                    raise MooringsError(
                        f"“{name}” has no settings. Fix it in config.yaml or remove it."
                    )
                worked = parse_server(name, entry).error is None
                mutate(entry)
                if worked:
                    check_entry(name, entry)
                document[SERVERS][name] = entry

        if changes:
            await self.update(change)

    async def rename_server(self, old: str, new: str, also: Mutation | None = None) -> None:
        """`also` changes whatever else names the server, in the same write."""

        def rename(document: JsonObject) -> None:
            servers = _servers(document)
            _entry(old, servers)
            if new != old:
                check_name(new)
                _check_free(new, servers)
            document[SERVERS] = {new if key == old else key: each for key, each in servers.items()}
            if also:
                also(document)

        await self.update(rename)

    async def remove_server(self, name: str) -> RemovedServer:
        attempts: list[RemovedServer] = []

        def remove(text: str) -> str:
            old = read_config(text).value or {}
            servers = old.get(SERVERS) or {}
            entry, names = _entry(name, servers), list(servers)
            rest = {key: each for key, each in servers.items() if key != name}
            after = splice(text, old, {**old, SERVERS: rest}, keeps_text)
            followers = tuple(names[names.index(name) + 1 :])
            kept = entry if isinstance(entry, dict) else {}
            attempts.append(RemovedServer(name, kept, followers, text, after))
            return after

        await self._rewrite(remove)
        return attempts[-1]

    async def restore_server(self, removed: RemovedServer) -> None:
        def put_back(document: JsonObject) -> None:
            _check_free(removed.name, _servers(document))
            servers = list(document[SERVERS].items())
            places = (i for i, (name, _) in enumerate(servers) if name in removed.followers)
            servers.insert(next(places, len(servers)), (removed.name, removed.entry))
            document[SERVERS] = dict(servers)

        def restore(text: str) -> str:
            if text == removed.text_after:
                return removed.text_before
            path = (SERVERS, removed.name)
            if source := source_of(removed.text_before, path):
                with contextlib.suppress(SpliceError):  # it may use an anchor that has gone
                    return edited(text, put_back, {path: source})
            return edited(text, put_back)

        await self._rewrite(restore)

    async def put_back(self, shown: str, text: str, label: str) -> None:
        """Replace the file, which may be one that does not parse, if it still reads as `shown`."""

        def replace(now: str) -> str:
            if now != shown:
                raise ChangedError.of("config.yaml")
            if not self._keep():
                trouble = self.versions and self.versions.trouble
                raise MooringsError(f"Nothing was restored. {trouble}")
            return text

        await self._rewrite(replace, label, restoring=True)

    async def fill_fallback(self, values: Mapping[Gap, str]) -> None:
        """Give the last good settings the secrets that had to wait for the keyring."""

        def fill() -> None:
            with self._turn:
                self._fall_back(values)

        async with self.changing():
            await asyncio.to_thread(fill)

    def _load(self) -> None:
        with self._turn:
            delete_abandoned_drafts(self._home.config_file)
            self.stamp = self._home.settings_stamp()
            try:
                self._accept(read_file(self._home).content)
                self._note(by_hand=True)
            except TextError as error:
                self.error = Problem(str(error), error.line)
                if self.versions and self._noted is None and self.fallback is None:
                    self.fallback = self.versions.last_good()
                    self._fall_back({})
            if not self._batching:  # or the edits of one change would be several versions
                self._keep()

    def _fall_back(self, values: Mapping[Gap, str]) -> None:
        if self.fallback is None:
            return
        masked, broken = self.fallback.text, ""
        with contextlib.suppress(TextError):
            broken = read_anyhow(self._home).content
        for attempt in (masked.values_in(broken) | dict(values), values, {}):
            with contextlib.suppress(TextError):  # the slip may be in a secret's own line
                text = masked.filled(attempt)
                self.current, self.text = parse_settings(read_config(text)), text
                return

    def _note(self, *, by_hand: bool, label: str = "") -> bool:
        """Queue the text that has just been accepted, if it is news."""
        if self.versions is None or self.text == self._noted:
            return False
        if self._unkept and self._unkept[-1].by_hand == by_hand:
            self._unkept.pop()
        self._noted, stamp = self.text, tuple(self.stamp)
        self._unkept.append(Saved(self.text, self.current.document, stamp, by_hand, label))
        return True

    def _keep(self) -> bool:
        """What cannot be kept now, as on a full disk, is tried again with the next reading."""
        while self.versions and self._unkept and self.versions.keep(self._unkept[0]):
            del self._unkept[0]
        return not self._unkept

    def _keep_in_turn(self) -> None:
        with self._turn:
            self._keep()

    def _accept(self, text: str) -> None:
        if text != self.text:
            self.current = parse_settings(read_config(text))
            self.text = text
        self.error = self.fallback = None

    async def _rewrite(
        self, change: Callable[[str], str], label: str = "", *, restoring: bool = False
    ) -> None:
        before, read = Reading("", {}), read_anyhow if restoring else read_file

        def read_and_change(text: str) -> str:
            nonlocal before
            self.stamp = self._home.settings_stamp()
            try:
                self._accept(text)
                before = Reading(text, self.current.document)
                if self._note(by_hand=True):
                    self._keep()
            except TextError:
                if not restoring:
                    raise
                rule_out()
                broken = Saved(text, None, tuple(self.stamp), by_hand=True)
                self._unkept += [broken] if self.versions and broken not in self._unkept else []
            return change(text)

        def rewrite() -> Reading:
            with self._turn:
                try:
                    self._accept(rewrite_file(self._home, read_and_change, read))
                    self.stamp = self._home.settings_stamp()
                    self._note(by_hand=False, label=label)
                    return Reading(self.text, self.current.document)
                except TextError as error:
                    self.error = Problem(str(error), error.line)
                    raise MooringsError(f"Fix config.yaml first. {self.error}") from None

        async with self.changing():  # even a refused edit has read the file afresh
            self._batching[asyncio.current_task()] = True
            after = await asyncio.to_thread(rewrite)
            note_edit(before, after, self._take_back)

    async def _take_back(self, before: Reading, after: Reading) -> None:
        """The very text comes back, unless the file has other changes by now, which stay."""
        undo = partial(take_back, before.document, after.document)
        await self._rewrite(lambda text: before.text if text == after.text else edited(text, undo))


def edited(text: str, mutate: Mutation, sources: dict[KeyPath, str] | None = None) -> str:
    old = read_config(text).value
    new = copy.deepcopy(old or {})
    mutate(new)
    if not isinstance(new.get(SERVERS) or {}, dict):
        raise UsageError(f"“{SERVERS}” must be a map of names to entries.")
    return splice(text, old, new, keeps_text, sources) if new or old else text


def _servers(document: JsonObject) -> JsonObject:
    servers: JsonObject = document.get(SERVERS) or {}
    document[SERVERS] = servers
    return servers


def _entry(name: str, servers: JsonObject) -> Any:
    if name not in servers:
        raise NotFoundError.among("connector", name, servers)
    return servers[name]


def check_name(name: str) -> None:
    if not (name and name == name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
        raise UsageError(
            f"A connector’s name is 1 to {MAX_NAME_LENGTH} characters on one line, "
            "with no space at either end."
        )


def _check_free(name: str, servers: JsonObject) -> None:
    if name in servers:
        raise UsageError(f"There is already a connector named “{name}”.")


def check_entry(name: str, entry: JsonObject) -> None:
    if error := parse_server(name, entry).error:
        raise UsageError(f"“{name}” cannot be saved. {error.message}")


def read_file(home: Home) -> Text:
    """A missing file is an empty one. Raises TextError for any other trouble."""
    try:
        return read_text(home.config_file, MAX_BYTES)
    except FileNotFoundError:
        if home.config_file.is_symlink():
            raise TextError("config.yaml is a link to a file that is missing.") from None
        return Text()
    except OSError as error:
        raise TextError(f"config.yaml cannot be read: {error.strerror}.") from None


def read_anyhow(home: Home) -> Text:
    """For a file that is about to be replaced, even if it is not in an encoding that we take."""
    try:
        return read_file(home)
    except TextError as error:
        if error.line is None:  # too large, or not to be opened
            raise
        return Text(home.config_file.read_bytes().decode(errors="replace"))


def rewrite_file(
    home: Home, change: Callable[[str], str], read: Callable[[Home], Text] = read_file
) -> str:
    """Replace the text with `change(text)`, and return it. `change` may be called again.

    The result is the old file or the new one, and loses no other change.
    """
    from filelock import FileLock, Timeout

    try:
        home.create()
        home.state.mkdir(mode=0o700, exist_ok=True)
        with FileLock(home.state / "config.lock", timeout=_SECONDS_FOR_LOCK):
            for _ in range(_ATTEMPTS):
                before = read(home)
                after = change(before.content)
                if after == before.content or _replace(home, before, before.encode(after), read):
                    return after
    except Timeout:
        raise MooringsError("Another Moorings is still saving config.yaml. Try again.") from None
    except OSError as error:
        raise MooringsError(f"config.yaml could not be saved: {error.strerror}.") from None
    raise MooringsError("Another program keeps changing config.yaml. Try again.")


def _replace(home: Home, before: Text, content: bytes, read: Callable[[Home], Text]) -> bool:
    if len(content) > MAX_BYTES:
        raise MooringsError(f"config.yaml would be over its limit of {MAX_BYTES // 1024:,} KB.")
    target = home.config_file.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise MooringsError("config.yaml is read-only, so it was not changed.")
    return write_atomically(target, content, only_if=lambda: read(home) == before)
