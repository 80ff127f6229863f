"""A look at everything that Moorings depends on. It starts no server."""

import asyncio
import os
import platform
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from moorings import __version__
from moorings.apps.model import AppState, AppStatus
from moorings.apps.service import Apps
from moorings.base.commands import command_without_settings
from moorings.base.environment import HostEnvironment
from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.base.launch import Launch
from moorings.base.status import FaultError
from moorings.base.updates import update_source
from moorings.connections.local.launch import plan_launch
from moorings.connections.local.process import ChildProcess
from moorings.connections.services import SLOW_SHELL
from moorings.connectors.secrets import SecretManager
from moorings.connectors.views import ConnectorViews
from moorings.gateway.endpoint import ENDPOINT
from moorings.health.activity import ActivityService
from moorings.history.database import STARTED_AFRESH
from moorings.history.store import HistoryStatus
from moorings.hub.migration import unmigrated_files
from moorings.hub.snapshot import Publisher, Snapshot
from moorings.search.semantic.installation import CHOICE
from moorings.secrets.index import INDEX
from moorings.secrets.redaction import Redactor
from moorings.secrets.state import KeyringState
from moorings.settings.model import Endpoint
from moorings.sources.malware.model import Outcome
from moorings.state.database import Database
from moorings.state.files import Format, StoredFileError

Level = Literal["ok", "note", "problem"]

_OLDEST_USUAL_NODE = 20
_PRIVATE = (
    (re.compile(r"(?<=://)[^/\s]*@"), ""),
    (re.compile(r"(://[^/\s?]+)[/?]\S*"), r"\1/…"),  # a path or a query may hold a token
    (re.compile(r"\b[\w.+-]+@[A-Za-z][\w-]*(\.[\w-]+)+"), "[e-mail]"),
)
FORMATS: tuple[Format[Any], ...] = (INDEX, ENDPOINT, CHOICE)
RUNTIMES = ("node", "npx", "uvx", "git", "docker")
_ANSWER_SECONDS = 10


@dataclass(frozen=True)
class Runtime:
    name: str
    path: str | None = None
    version: str | None = None  # None if it does not run


@dataclass(frozen=True)
class DoctorFinding:
    area: str
    level: Level
    message: str
    fix: str | None = None


@dataclass(frozen=True)
class Doctor:
    home: Home
    database: Database
    hosting: bool
    environment: HostEnvironment
    redactor: Redactor
    secrets: SecretManager
    views: ConnectorViews
    activity: ActivityService
    apps: Apps
    publisher: Publisher

    @command_without_settings
    async def examine(self) -> list[DoctorFinding]:
        """Every text is safe to paste: no secret, argument, result or name of the user."""
        await self.secrets.refresh()
        await self.views.settled()  # looking up the variables teaches the redactor their values
        runtimes = await asyncio.gather(*(find_runtime(n, self.environment) for n in RUNTIMES))
        unreadable = await self.unreadable_files()
        snapshot = self.publisher.snapshot
        findings = [
            *await self._host(),
            *(_runtime(each, snapshot) for each in runtimes),
            _keyring(snapshot.keyring, len(snapshot.secrets)),
            *_settings(snapshot, self.home.config_file),
            *(DoctorFinding("storage", "problem", each) for each in unreadable),
            *_history(await self.activity.condition()),
            *self._connectors(snapshot),
            *_malware(snapshot),
            *await self._apps(),
        ]
        safe = [
            replace(each, message=self._safe(each.message), fix=self._safe(each.fix) or None)
            for each in findings
        ]
        source = await asyncio.to_thread(update_source)
        advice = source.advice if source.page else self._safe(source.advice)  # the page is public
        return [safe[0], DoctorFinding("host", "ok", advice), *safe[1:]]

    async def unreadable_files(self) -> tuple[str, ...]:
        return await asyncio.to_thread(unreadable_files, self.database)

    async def _host(self) -> list[DoctorFinding]:
        system = f"{platform.system()} {platform.release()} {platform.machine()}"
        about = f"Moorings {__version__}, Python {platform.python_version()}, {system}."
        running = f"Running as process {os.getpid()}, with the profile “{self.home.profile}”."
        idle = "Not running. An app or the window starts it when needed."
        findings = [
            DoctorFinding("host", "ok", about),
            DoctorFinding("host", "ok", running if self.hosting else idle),
        ]
        if self.environment.shell_was_slow:
            fix = "See what your shell’s profile waits for. `moorings reload` asks it again."
            findings.append(DoctorFinding("host", "note", SLOW_SHELL, fix))
        if await self.activity.monitor.network.look():
            findings.append(DoctorFinding("host", "note", "This computer is offline."))
        return findings

    def _connectors(self, snapshot: Snapshot) -> Iterator[DoctorFinding]:
        for each in snapshot.connectors:
            name = f"{each.name} ({each.settings.endpoint.transport})"
            last = self.activity.notifier.recorder.last_statuses.get(each.name)
            if fault := each.fault:
                text = f"{name}: {each.status}, {fault.cause}. {fault.message}"
                yield DoctorFinding("connectors", "problem", text, fault.fix)
            elif self.hosting or not each.settings.enabled:
                yield DoctorFinding("connectors", "ok", f"{name}: {each.status}.")
            elif last and last.cause:
                text = f"{name}: {last.status} when last seen, {last.cause}. {last.message}"
                yield DoctorFinding("connectors", "note", text, "`moorings health` checks it now.")
            else:
                yield DoctorFinding("connectors", "ok", f"{name}: not started by this report.")
            for warning in each.warnings:
                yield DoctorFinding("connectors", "note", f"{each.name}: {warning}")

    async def _apps(self) -> list[DoctorFinding]:
        try:
            found = [each for each in await self.apps.detect() if each.found]
        except MooringsError as error:
            return [DoctorFinding("apps", "problem", str(error))]
        snapshot = self.publisher.snapshot
        findings = [_app(each, snapshot) for each in found]
        return findings or [DoctorFinding("apps", "ok", "No AI app was found.")]

    def _safe(self, text: str | None) -> str:
        text = self.redactor.text(text or "")
        for pattern, replacement in _PRIVATE:
            text = pattern.sub(replacement, text)
        home = Path.home()
        return text.replace(str(home), "~") if home.name else text


def _runtime(runtime: Runtime, snapshot: Snapshot) -> DoctorFinding:
    name, version = runtime.name, runtime.version
    commands = {"node", "npm", "npx"} if name == "node" else {name}
    users = ", ".join(
        each.name
        for each in snapshot.connectors
        if each.settings.enabled and each.settings.endpoint.command in commands
    )
    fix = f"Install {'the current Node.js from nodejs.org' if name in ('node', 'npx') else name}."
    if version is None:
        what = f"{name} at {runtime.path} does not run" if runtime.path else f"{name} was not found"
        if users:
            return DoctorFinding("runtimes", "problem", f"{what}. It is needed by: {users}.", fix)
        return DoctorFinding("runtimes", "ok", f"{what}. No connector names it as its command.")
    if name == "node" and int(version.partition(".")[0]) < _OLDEST_USUAL_NODE:
        text = f"node {version} at {runtime.path} is too old for many servers."
        return DoctorFinding("runtimes", "note", text, fix)
    return DoctorFinding("runtimes", "ok", f"{name} {version} at {runtime.path}")


def _keyring(state: KeyringState, secrets: int) -> DoctorFinding:
    if state is KeyringState.READY:
        return DoctorFinding("keyring", "ok", f"Ready. Secrets stored: {secrets}.")
    level: Level = "problem" if secrets else "note"
    if state is KeyringState.LOCKED:
        return DoctorFinding("keyring", level, f"Locked. Secrets stored: {secrets}.", "Unlock it.")
    fix = "Start a keyring, or put secrets in the profile’s .env file, which is plain text."
    return DoctorFinding(
        "keyring", level, "No keyring was found, so secrets cannot be stored.", fix
    )


def _settings(snapshot: Snapshot, file: Path) -> Iterator[DoctorFinding]:
    if trouble := snapshot.versions_trouble:
        yield DoctorFinding("settings", "problem", trouble)
    if error := snapshot.settings_error:
        fix = f"Correct {file}, or go back to a version from `moorings settings history`."
        yield DoctorFinding("settings", "problem", str(error), fix)
    elif missing := snapshot.missing:
        level: Level = "problem" if missing.all_are_gone else "note"
        yield DoctorFinding("settings", level, missing.message, missing.fix)
    else:
        state = "can be read" if snapshot.weak_guards else "is in order"
        yield DoctorFinding(
            "settings", "ok", f"{file} {state}. Connectors: {len(snapshot.connectors)}."
        )
    for warning in (*snapshot.settings_warnings, *snapshot.idle_rules):
        yield DoctorFinding("settings", "note", str(warning))


def _malware(snapshot: Snapshot) -> Iterator[DoctorFinding]:
    if snapshot.malware and not snapshot.preferences.malware_check:
        yield DoctorFinding("malware", "ok", "Not checked, since the check is off.")
    for name, report in snapshot.malware.items():
        if report.outcome is not Outcome.HELD and (report.trouble or report.advisories):
            fix = f"`moorings malware show {name}` has the details."
            yield DoctorFinding("malware", "note", f"{name}: {report.message}", fix)


def _history(condition: HistoryStatus) -> Iterator[DoctorFinding]:
    size = f"{condition.size / 1e6:.1f} of {condition.options.megabytes:g} MB used."
    if condition.trouble:
        yield DoctorFinding("history", "problem", condition.trouble)
    elif condition.damaged_at:
        yield DoctorFinding("history", "note", STARTED_AFRESH)
    else:
        yield DoctorFinding("history", "ok", size)


def _app(status: AppStatus, snapshot: Snapshot) -> DoctorFinding:
    title = status.app.title
    if status.state is AppState.CONNECTED and (warning := snapshot.tool_view(status).limit_warning):
        fix = "Switch on search for it, or switch some tools off."
        return DoctorFinding("apps", "note", f"{title}: {warning}.", fix)
    if status.state in (AppState.NONE, AppState.CONNECTED):
        return DoctorFinding("apps", "ok", f"{title}: {status.state.replace('_', ' ')}.")
    if status.state in (AppState.MISSING, AppState.STALE):
        fix = f"Run `moorings apps connect {status.app.id}`."
        return DoctorFinding("apps", "problem", f"{title}: {status.detail}", fix)
    return DoctorFinding("apps", "note", f"{title}: {status.detail}")


def unreadable_files(database: Database) -> tuple[str, ...]:
    """What is wrong with each, and what to do. It uses the disk."""
    troubles = [*database.troubles(), *unmigrated_files(database.home)]
    for form in FORMATS:
        try:
            form.read(form.path(database.home))
        except StoredFileError as error:
            troubles.append(str(error))
    return tuple(troubles)


async def find_runtime(name: str, environment: Mapping[str, str]) -> Runtime:
    """Look for it exactly as starting a server would."""
    asking = Endpoint(command=name, args=("--version",))
    try:
        launch = await asyncio.to_thread(plan_launch, asking, environment, None)
    except FaultError:
        return Runtime(name)
    return Runtime(name, launch.argv[0], await _version(launch))


async def _version(launch: Launch) -> str | None:
    try:
        child = await ChildProcess.start(launch.argv, env=launch.env, cwd=launch.cwd)
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                output = await child.stdout.readline()
        finally:
            await child.stop()
    except (OSError, ValueError):
        return None
    found = re.search(r"\d+\.\d+(\.\d+)?", output.decode(errors="replace"))
    return found[0] if found else None
