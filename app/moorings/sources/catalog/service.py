"""Adds connectors from the catalog or the MCP Registry, updates them, and fetches Node.js."""

import asyncio
import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from moorings.apps.entries.naming import free_name
from moorings.base.commands import Say, command, command_without_settings, quietly
from moorings.base.environment import HostEnvironment, until_complete
from moorings.base.errors import ChangedError, LogFailure, MooringsError
from moorings.base.events import Changed, EventBus
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.base.status import Fault, FaultError, Remedy
from moorings.base.tasks import Tasks
from moorings.connections.connection import Connection
from moorings.connections.log import ServerLog
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.model import HealthReport
from moorings.health.monitor import Monitor
from moorings.installs.node_download import NodeDownload
from moorings.sandbox.systems import find_mechanism, why_none
from moorings.settings.draft import labelled_draft
from moorings.settings.model import ServerSettings
from moorings.settings.parsing import parse_server
from moorings.setup.inputs import Answers, Input
from moorings.setup.plan import Plan, apply, digest_of
from moorings.sources.catalog.answers import StoredAnswers, answers_of, revised, variable_in
from moorings.sources.catalog.clients import clients_in, completed, offering
from moorings.sources.catalog.drafting import (
    draft_for,
    first_of,
    grants_for,
    has_update,
    installed_version,
    move_to_pin,
)
from moorings.sources.catalog.finding import find
from moorings.sources.catalog.installer import Installer
from moorings.sources.catalog.library import Catalog, read_folders
from moorings.sources.catalog.mcp_registry import RegistryResults, registry_entry, search_registry
from moorings.sources.catalog.model import CatalogEntry, DocsReview, OwnClient, Restriction
from moorings.system import system


@dataclass(frozen=True)
class InputReport:
    key: str
    kind: str
    required: bool
    help: str
    link: str


@dataclass(frozen=True)
class EntryReport:
    """A row of `moorings catalog list`."""

    id: str
    title: str
    transport: str
    verified: str
    verified_note: str
    health_tool: str | None
    no_health: str | None
    health_note: str
    provenance: str  # `from` in the JSON
    version: str
    description: str
    categories: tuple[str, ...]
    source: str
    note: str
    preview: str
    unsupported: str
    inputs: list[InputReport]
    maker: str
    maker_note: str
    community: bool
    health: str  # automatic, on_demand or none
    aliases: tuple[str, ...]
    tools: tuple[str, ...]
    tools_note: str
    client: OwnClient | None
    checked: DocsReview | None
    listed_apps_only: Restriction | None
    restriction_note: str


@dataclass(frozen=True)
class UpdateReport:
    name: str
    installed: str
    available: str
    preview: str
    reviewed: bool


@dataclass(frozen=True)
class CatalogService:
    home: Home
    catalog: Catalog
    installer: Installer
    connectors: ConnectorManager
    environment: HostEnvironment
    tasks: Tasks
    answers: StoredAnswers
    _first_starts: dict[str, asyncio.Task[MooringsError | None]] = field(default_factory=dict)

    async def entries(self) -> tuple[CatalogEntry, ...]:
        """Reads the user's folders afresh."""
        before = self.catalog.entries
        folders = self.connectors.settings.current.preferences.catalog_folders
        await read_folders(self.catalog, self.home, folders)
        if self.catalog.entries != before:
            self.connectors.views.renew()
        return self.catalog.entries

    async def problems(self) -> tuple[str, ...]:
        return self.catalog.problems

    async def entry(self, id: str) -> CatalogEntry:
        """An id with a slash in it is a name in the MCP Registry."""
        if "/" in id:
            await until_complete(self.environment)
            return await registry_entry(id, self.environment)
        await self.entries()
        return self.catalog.get(id)

    async def search_registry(self, words: str) -> RegistryResults:
        await until_complete(self.environment)
        return await search_registry(words, self.environment)

    @command_without_settings
    async def report(self, warn: Say = quietly, words: str = "") -> list[EntryReport]:
        entries = await self.entries()
        for problem in self.catalog.problems:
            warn(f"Left out: {problem}")
        return [_report(entry) for entry in (find(entries, words) if words else entries)]

    @command
    async def show(self, id: str) -> EntryReport:
        return _report(await self.entry(id))

    @command
    async def search(self, words: str, warn: Say = quietly) -> list[EntryReport]:
        found = await self.search_registry(words)
        if found.more:
            warn("The Registry has more matches. Try a longer name.")
        return [_report(entry) for entry in found.entries]

    @command
    async def update_reports(self) -> list[UpdateReport]:
        servers = self.connectors.settings.current.servers
        return [
            UpdateReport(
                name, installed_version(servers[name]), e.version, e.install_preview, e.reviewed
            )
            for name, e in (await self.updates()).items()
        ]

    @command
    async def plan(
        self, id: str, name: str = "", on_stored: Say = quietly, label: str = ""
    ) -> Plan[str]:
        entry = await self.entry(id)
        if entry.unsupported:
            raise MooringsError(f"{entry.title} cannot be added here. {entry.unsupported}")
        return await self._plan(entry, name or entry.short_name, on_stored, label)

    async def offer(self, entry: CatalogEntry) -> Plan[str]:
        """The plan for an entry that has been read already, under a name that is free."""
        return await self._plan(
            entry, free_name(entry.short_name, self.connectors.in_force.servers)
        )

    async def add(
        self,
        id: str,
        answers: Answers,
        agreed_digest: str | None = None,
        name: str = "",
        cwd: str | None = None,
        on_stored: Say = quietly,
        label: str = "",
    ) -> str:
        """Write the entry, and return its name. If its install then fails, it is taken out."""
        name = await apply(await self.plan(id, name, on_stored, label), answers, agreed_digest, cwd)
        self._first_starts[name] = self.tasks.spawn(self._first_start(name), f"install {name}")
        return name

    async def finish_install(self, name: str) -> None:
        """Wait for a new connector's first check. Raises FaultError if it has been taken out."""
        if error := await asyncio.shield(self._first_starts.pop(name)):
            raise error

    @command
    async def install(
        self,
        id: str,
        answers: Answers,
        agreed_digest: str,
        name: str,
        cwd: str,
        progress: Say,
        on_stored: Say,
        label: str = "",
    ) -> HealthReport:
        """`add`, and then `finish_install`."""
        name = await self.add(id, answers, agreed_digest, name, cwd, on_stored, label)

        def report(event: Changed) -> None:
            connection = self.connectors.pool.find(name)
            if connection and connection.state.installing:
                progress(connection.state.installing)

        unsubscribe = self.connectors.services.events.subscribe(Changed, report)
        try:
            await self.finish_install(name)
        except asyncio.CancelledError:  # Ctrl+C
            await asyncio.shield(self.connectors.cancel_install(name))
            raise
        finally:
            unsubscribe()
        connector = self.connectors.get(name)
        if connector.settings.sandbox:
            progress(connector.settings.sandbox.summary)
        elif (entry := self.catalog.origin(connector.settings)) and _starts_confined(entry):
            progress(f"No sandbox. {why_none()}")
        return connector.health_report()

    async def plan_edit(self, name: str) -> Plan[None]:
        """The plan that gives a connector new answers. Its inputs have the present ones."""
        server = self.connectors.pool.get(name).settings
        entry = self.catalog.origin(server)
        if not entry or (before := answers_of(entry, server, self.answers.of.get(name))) is None:
            raise MooringsError(f"{name} was changed meanwhile. Open it again.")
        unset = {each.name for each in self.connectors.get(name).variables if each.source is None}

        def answered(item: Input) -> Input:
            if item.key not in before:
                return item
            if not item.secret:
                return replace(item, given=(before[item.key],))
            variable = variable_in(before[item.key]) or ""
            return replace(item, variable=variable, has_secret=variable not in unset)

        async def write(answers: Answers) -> None:
            await self.connectors.edit(name, revised(entry, server, before, answers))
            now = {key: [text] for key, text in before.items()} | dict(answers)
            self.answers.keep(entry, self.connectors.get(name).settings, now)

        inputs = tuple(map(answered, entry.inputs))
        digest = digest_of((entry.launch, sorted(before.items())))
        return Plan(name, entry.command_preview, digest, write, inputs)

    async def change_answers(self, name: str, answers: Answers, agreed_digest: str) -> None:
        async with self.connectors.settings.changing():
            await self.connectors.settings.load()  # so that a hand edit of a moment ago counts
        await apply(await self.plan_edit(name), answers, agreed_digest)

    async def updates(self) -> dict[str, CatalogEntry]:
        """The connectors that the catalog has a newer pin for, by name."""
        await self.entries()
        servers = self.connectors.settings.current.servers
        origins = {name: self.catalog.origin(server) for name, server in servers.items()}
        return {name: e for name, e in origins.items() if e and has_update(e, servers[name])}

    @command
    async def plan_update(self, name: str, progress: Say = quietly) -> Plan[str] | None:
        """None if there is no update."""
        self.connectors.get(name)
        if (entry := (await self.updates()).get(name)) is None:
            return None

        async def write(answers: Answers) -> str:
            await self._move_to_pin(name, entry, progress)
            return entry.version

        return Plan(name, entry.install_preview, digest_of(entry), write, (), not entry.reviewed)

    @command
    async def update(self, name: str, agreed_digest: str | None, progress: Say) -> str:
        """Return the new version."""
        if (plan := await self.plan_update(name, progress)) is None:
            raise ChangedError.of(name)
        return await apply(plan, {}, agreed_digest)

    async def update_all(self, names: Sequence[str]) -> dict[str, str]:
        """Update those that need no consent. Return why each of the others stays as it is."""
        left = {}
        for name in names:
            try:
                if (plan := await self.plan_update(name)) and plan.needs_consent:
                    left[name] = "It is not reviewed, so update it by itself."
                elif plan:
                    await apply(plan, {}, plan.digest)
            except MooringsError as error:
                left[name] = str(error)
        return left

    async def _move_to_pin(self, name: str, entry: CatalogEntry, progress: Say) -> None:
        """Change config.yaml only once a copy of the new version has passed the check."""
        live = self.connectors.pool.get(name)
        old = live.settings
        old_tools = [tool.tool for tool in self.connectors.get(name).tools]

        def move(config: JsonObject) -> None:
            if config.get("catalog") != old.catalog:
                raise MooringsError(f"{name} was changed while it was being updated.")
            move_to_pin(config, entry, old_tools)

        moved = copy.deepcopy(old.entry) | {"enabled": True}
        move(moved)
        trial = parse_server(name, moved)
        try:
            with self.connectors.keeping_install(trial):
                step = "Checking the new version"
                if fault := await self.try_out(trial, live.log, progress, step):
                    kept = f"Version {installed_version(old)} stays in use."
                    message = f"{entry.title} {entry.version} did not pass. {fault.message}"
                    raise FaultError(replace(fault, message=message, fix=kept))
                self.connectors.keep_install_for_undo(old)
                await self.connectors.change_entry(name, move)
        finally:
            await asyncio.shield(
                self.tasks.spawn(self.connectors.prune_installs(), "delete unused installs")
            )

    @command
    async def get_node(self, progress: Say) -> str:
        """Fetch Node.js, start the connectors that waited for it, and return its version."""
        await until_complete(self.environment)
        version = await NodeDownload(self.home, self.environment).install(progress)
        for connection in self.connectors.pool:
            if (fault := connection.state.fault) and fault.remedy is Remedy.GET_NODE:
                connection.restart()
        return version

    async def _plan(
        self, entry: CatalogEntry, name: str, on_stored: Say = quietly, label: str = ""
    ) -> Plan[str]:
        known = self._clients_for(entry)
        is_proven = _starts_confined(entry)
        is_confined = is_proven and await asyncio.to_thread(find_mechanism) is not None

        async def write(answers: Answers) -> str:
            answers = completed(entry, known, answers)
            draft = labelled_draft(draft_for(entry, answers, name), label)
            if is_confined:
                draft.entry["sandbox"] = grants_for(entry, first_of(answers)).as_json()
            await self.connectors.add(draft, on_stored)
            self.answers.keep(entry, self.connectors.get(name).settings, answers)
            return name

        preview, inputs = entry.command_preview, offering(entry, known)
        if is_proven:
            preview += f"\n{entry.sandbox_preview if is_confined else f'No sandbox. {why_none()}'}"
        return Plan(name, preview, digest_of(entry), write, inputs, not entry.reviewed)

    def _clients_for(self, entry: CatalogEntry) -> dict[str, str]:
        """Those that the user has at its service. No entry of a folder gets another's secret."""

        def shares(other: CatalogEntry | None) -> bool:
            if not (other and other.client and entry.client):
                return False
            is_trusted = (entry.reviewed and other.reviewed) or other.id == entry.id
            return is_trusted and other.client.service == entry.client.service

        servers = self.connectors.settings.current.servers.values()
        return clients_in([each for each in servers if shares(self.catalog.origin(each))])

    async def _first_start(self, name: str) -> MooringsError | None:
        """Start and check a new connector. Return the error, if it had to be taken out."""
        if (connection := self.connectors.pool.find(name)) is None:
            return None
        try:
            await connection.connect()
        except FaultError as error:
            if connection.state.install_failed and self.connectors.pool.find(name):
                with LogFailure(f"take out “{name}”", MooringsError):
                    await self.connectors.cancel_install(name)
                return error
        else:
            await self.connectors.monitor.check_unless_on_demand(connection)
        return None

    async def try_out(
        self, server: ServerSettings, log: ServerLog, progress: Say, checking: str
    ) -> Fault | None:
        """Install, start and check a copy beside the one that runs. Return its fault, if any."""
        monitor = Monitor(self.catalog.checks_for, EventBus(), scheduled=False)

        def changed(connection: Connection) -> None:
            monitor.follow(connection)
            if line := connection.state.installing:
                progress(line)
            elif connection.state.stages and not connection.state.fault:
                progress(checking)

        candidate = Connection(server, self.connectors.services, log, changed)
        try:
            candidate.start(eager=False)
            await monitor.check(candidate)
            return monitor.report(server.name).fault
        finally:
            await candidate.close()
            await monitor.close()


def _starts_confined(entry: CatalogEntry) -> bool:
    """Only on the system where its profile was proven."""
    return entry.reviewed and entry.sandbox_proven and system.name == "linux"


def _report(entry: CatalogEntry) -> EntryReport:
    return EntryReport(
        id=entry.id,
        title=entry.title,
        transport=entry.transport,
        verified=entry.verified if entry.reviewed else "not reviewed",
        verified_note=entry.verified_note,
        health_tool=entry.health.tool if entry.health else None,
        no_health=entry.no_health,
        health_note=entry.health_note,
        provenance=entry.provenance,
        version=entry.version,
        description=entry.description,
        categories=entry.categories,
        source=entry.source,
        note=entry.note,
        preview=entry.command_preview,
        unsupported=entry.unsupported,
        inputs=[
            InputReport(e.key, "secret" if e.secret else e.kind, e.required, e.help, e.link)
            for e in entry.inputs
        ],
        maker=entry.maker,
        maker_note=entry.maker_note,
        community=entry.community,
        health=entry.checking,
        aliases=entry.aliases,
        tools=entry.tools,
        tools_note=entry.tools_note,
        client=entry.client,
        checked=entry.reading,
        listed_apps_only=entry.restriction,
        restriction_note=entry.restriction_note,
    )
