"""The AI apps on this computer: connect them, take their servers over, and leave them again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from moorings.apps.connecting import AppSettingsEditor
from moorings.apps.entries.layouts import find_servers
from moorings.apps.files.documents import AppFile
from moorings.apps.known import APPS, App, find_app
from moorings.apps.launcher import Launcher
from moorings.apps.login import LoginItem
from moorings.apps.machine import AppPaths
from moorings.apps.model import (
    AppChange,
    AppState,
    AppStatus,
    ConnectPlan,
    StopUsingPlan,
    StopUsingResult,
    TakeoverCandidate,
    TakeoverWay,
)
from moorings.apps.own_entry import NAME, OwnEntry
from moorings.apps.records import AppRecords
from moorings.apps.takeover import Takeover, is_among
from moorings.base.commands import command
from moorings.base.environment import until_complete
from moorings.base.errors import MooringsError, NotFoundError, describe
from moorings.base.events import Changed, EventBus
from moorings.base.files import delete_abandoned_drafts
from moorings.base.jsontypes import JsonObject
from moorings.connectors.in_place import InPlaceNames
from moorings.connectors.secrets import SecretManager, SecretUse, SecretUseKind
from moorings.settings import undo
from moorings.settings.references import strings
from moorings.settings.store import SettingsStore
from moorings.settings.variables import Variables
from moorings.state.database import Database

_SLOW_BYTES = 100_000  # a larger file is read again only once it has changed


class Proofs(Protocol):
    """Says which of the named connectors work, and how that is known."""

    async def __call__(self, names: Iterable[str], *, check: bool) -> Mapping[str, str]: ...


class Apps:
    def __init__(
        self,
        database: Database,
        settings: SettingsStore,
        variables: Variables,
        secrets: SecretManager,
        events: EventBus,
        proofs: Proofs,
        sign_out: Callable[[], Awaitable[None]],
        in_place: InPlaceNames,
        tool_names: Callable[[str], Mapping[str, str]] = lambda server: {},
    ) -> None:
        """`sign_out` signs out of every connector."""
        self.statuses: tuple[AppStatus, ...] = ()  # as `detect` last found them
        self.paths = AppPaths(variables.environment)
        self.records = records = AppRecords(database)
        self._home = home = database.home
        self._settings = settings
        self._environment = variables.environment  # CODEX_HOME and its like say where files are
        self._secrets = secrets
        self._events = events
        self._proofs = proofs
        self._sign_out = sign_out
        self._in_place = in_place
        self._launcher = Launcher(home, self.paths)
        self._slow: dict[str, tuple[object, AppStatus]] = {}
        self._detecting = asyncio.Lock()
        self._editor = AppSettingsEditor(self.paths, OwnEntry(home, self._launcher), records)
        self._takeover = Takeover(
            settings, variables, secrets, records, self._editor, in_place, tool_names
        )
        self._lock = asyncio.Lock()
        secrets.finders.append(self._taken_secrets)

    async def detect(self) -> tuple[AppStatus, ...]:
        """Look at the settings of every app that we know, found or not."""
        await until_complete(self._environment)
        async with self._detecting:
            before = self.statuses
            self.statuses = await asyncio.to_thread(lambda: tuple(map(self._status, APPS.values())))
        await self._note_in_place(self.statuses)
        if self.statuses != before:
            self._events.publish(Changed())
        return self.statuses

    async def look_at(self, app_id: str) -> None:
        """Learn which connectors an app has in place now, since it may have rewritten its file."""
        await until_complete(self._environment)
        async with self._detecting:
            status = await asyncio.to_thread(self._status, find_app(app_id))
        await self._note_in_place([status])

    async def _note_in_place(self, statuses: Iterable[AppStatus]) -> None:
        for status in statuses:
            app, names = status.app.id, set(status.in_place.values())
            if status.state is not AppState.UNREADABLE and self._in_place.differs(app, names):
                async with self._settings.changing():
                    await self._in_place.set_entries(app, names)

    async def starts_at_login(self) -> bool:
        await until_complete(self._environment)
        return await asyncio.to_thread(self._login_item().is_on)

    async def start_at_login(self, on: bool) -> None:
        async with self.changing():
            await asyncio.to_thread(self._login_item().switch, on)
        phrase = f"Turned {'on' if on else 'off'} start at login"
        undo.remember(lambda: self.start_at_login(not on), phrase)

    async def refresh_launcher(self) -> None:
        """Call at start, so that connected apps follow an upgrade. It creates no launcher."""
        async with self.changing():
            await asyncio.to_thread(self._delete_abandoned_drafts)
            if await asyncio.to_thread(self._launcher.path.exists):
                await asyncio.to_thread(self._launcher.refresh)

    async def plan_connect(self, app_id: str) -> ConnectPlan:
        await until_complete(self._environment)
        return await asyncio.to_thread(self._editor.plan, find_app(app_id))

    @command
    async def connect(self, app_id: str) -> AppChange:
        """Write our entry, or repair a missing or stale one."""
        async with self.changing():
            return await asyncio.to_thread(self._editor.connect, find_app(app_id))

    async def candidates(
        self, app_id: str, *, check: bool = False
    ) -> tuple[TakeoverCandidate, ...]:
        """The app's entries for servers that work in Moorings, as far as is known."""
        await until_complete(self._environment)
        twins = await self._takeover.candidates(find_app(app_id))
        proofs = await self._proofs({each.server for each in twins}, check=check)
        return tuple(replace(e, proof=proofs[e.server]) for e in twins if e.server in proofs)

    @command
    async def plan_take_over(
        self, app_id: str, names: Sequence[str] = (), in_place: bool = False
    ) -> list[TakeoverCandidate]:
        """Check each candidate. Return those that pass, or the named ones."""
        app = find_app(app_id)
        await until_complete(self._environment)
        status = await asyncio.to_thread(self._status, app)
        if status.state is not AppState.CONNECTED and not in_place:
            raise MooringsError(f"Connect {app.title} first: moorings apps connect {app_id}")
        found = {each.origin.name: each for each in await self.candidates(app_id, check=True)}
        if missing := [name for name in names if name not in found]:
            raise NotFoundError(
                f"{app.title} has no entry “{missing[0]}” that also works in Moorings."
            )
        return [found[name] for name in names or found]

    @command
    async def take_over(
        self, app_id: str, candidates: Sequence[TakeoverCandidate], way: TakeoverWay | None = None
    ) -> AppChange:
        """Each connector is checked first, since one that sleeps may have broken meanwhile."""
        proofs = await self._proofs({each.server for each in candidates}, check=True)
        if broken := [each.server for each in candidates if each.server not in proofs]:
            raise MooringsError(
                f"“{broken[0]}” has stopped working in Moorings, so nothing was taken. "
                "Leave it out, or repair it first."
            )
        undo.rule_out()  # `disconnect` is the way back
        async with self.changing():
            return await self._takeover.take(find_app(app_id), candidates, way or TakeoverWay())

    @command
    async def outside(self, app_id: str, after: Sequence[TakeoverCandidate] = ()) -> list[str]:
        """The app's entries that do not go through Moorings, or would not `after` a take-over."""
        await until_complete(self._environment)
        return list((await asyncio.to_thread(self._status, find_app(app_id))).outside_after(after))

    @command
    async def plan_fold(self, app_id: str, names: Sequence[str] = ()) -> list[TakeoverCandidate]:
        """These entries that are in place, or all. Raises whatever `move` would refuse them for."""
        await until_complete(self._environment)
        held = await self._takeover.to_move(find_app(app_id), names, in_place=False)
        return [candidate for candidate, *_ in held]

    @command
    async def move(self, app_id: str, names: Sequence[str], in_place: bool) -> AppChange:
        """Fold these entries, or all, into the one entry. With `in_place`, unfold them."""
        undo.rule_out()  # moving them back is the way back
        async with self.changing():
            return await self._takeover.move(find_app(app_id), names, in_place=in_place)

    async def snippet(self) -> JsonObject:
        """The entry for an app that we do not know, in the form that most take."""
        async with self.changing():
            await asyncio.to_thread(self._launcher.refresh)
        return {"mcpServers": {NAME: self._editor.own.launch(None, [], {})}}

    @command
    async def disconnect(self, app_id: str, *, put_back: bool) -> AppChange:
        """Entries that are not put back now can be put back by a later call."""
        app = find_app(app_id)
        undo.rule_out()
        async with self.changing():
            back = await self._takeover.put_back(app) if put_back else AppChange(app)
            gone = await asyncio.to_thread(self._editor.disconnect, app)
        return replace(
            back,
            changed=back.changed or gone.changed,
            backups=back.backups + gone.backups,
            warnings=back.warnings + gone.warnings,
        )

    async def disconnect_all(self, *, put_back: bool) -> tuple[AppChange, ...]:
        outcomes = []
        for app in APPS.values():
            try:
                outcomes.append(await self.disconnect(app.id, put_back=put_back))
            except MooringsError as error:
                outcomes.append(AppChange(app, error=str(error)))
        return tuple(each for each in outcomes if each != AppChange(each.app))

    async def plan_stop_using(self) -> StopUsingPlan:
        await until_complete(self._environment)
        names, get = await self._secrets.users_own(), self._secrets.store.get
        kept = await asyncio.to_thread(self._texts_in_entries)
        try:
            kept += [await get(use.secret) or "" for use in await self._taken_secrets()]
            values = {name: await get(name) for name in names}
        except MooringsError:
            return StopUsingPlan(names, names, is_sure=False)
        lost = (name for name, value in values.items() if value and not is_among(value, kept))
        return StopUsingPlan(names, tuple(lost))

    async def stop_using(self) -> StopUsingResult:
        """Leave every app as we found it. Our secrets go last, and only if all else went well."""
        outcomes = await self.disconnect_all(put_back=True)
        problems = [f"{each.app.title}: {each.error}" for each in outcomes if each.error]
        failed = {each.app for each in outcomes if each.error}
        problems += [
            f"{status.app.title}: “{name}” could not be put back, as its name is in use again."
            for status in await self.detect()
            if status.app not in failed
            for name in status.taken
        ]
        if not problems:
            await self._sign_out()  # revoking a token needs the key that is about to go
        names, removed = await self._secrets.names(), 0
        try:
            async with self._settings.changing():
                for name in () if problems else names:
                    await self._secrets.store.remove(name)
                    removed += 1
        except MooringsError as error:
            problems.append(f"The secrets could not be deleted. {error}")
        try:
            await self.start_at_login(False)
        except MooringsError as error:
            problems.append(f"Start at login is still on. {error}")
        return StopUsingResult(outcomes, tuple(problems), removed, len(names) - removed)

    def _texts_in_entries(self) -> list[str]:
        texts: list[str] = []
        for app in APPS.values():
            for file in self.paths.files_of(app):
                with suppress(MooringsError):  # a key in a file that cannot be read counts as lost
                    entries = find_servers(AppFile.read(file, app.format).data, app)
                    texts += strings([each.raw for each in entries])
        return texts

    def _delete_abandoned_drafts(self) -> None:
        for app in APPS.values():
            delete_abandoned_drafts(self.paths.file_of(app))

    def _login_item(self) -> LoginItem:
        return LoginItem(self._home, self.paths, self._launcher)

    def _status(self, app: App) -> AppStatus:
        file = _stamp(self.paths.file_of(app))
        if file[0] < _SLOW_BYTES:
            return self._editor.status(app)
        try:
            stamps = (file, _stamp(self._launcher.path), self.records.read(app))
        except MooringsError:  # the status says why
            return self._editor.status(app)
        if app.id not in self._slow or self._slow[app.id][0] != stamps:
            self._slow[app.id] = stamps, self._editor.status(app)
        return self._slow[app.id][1]

    async def _taken_secrets(self) -> list[SecretUse]:
        """Without these, an entry could not be put back."""
        records = await asyncio.to_thread(lambda: [self.records.read(e) for e in APPS.values()])
        return [
            SecretUse(secret, SecretUseKind.APP, app.title)
            for app, record in zip(APPS.values(), records, strict=True)
            for taken in record.taken
            for secret in taken.secrets
        ]

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """Take turns at changing apps' files, and show the outcome even of a failed change."""
        await until_complete(self._environment)
        try:
            async with self._settings.changing(), self._lock:
                yield
        except OSError as error:
            raise MooringsError(f"A file could not be written: {describe(error)}") from None
        finally:
            await self.detect()


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError:
        return (0,)
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
