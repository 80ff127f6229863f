"""Lists, switches and calls a connector's tools, and accepts changes to them."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from moorings.base.commands import Say, command, quietly
from moorings.base.errors import NotFoundError
from moorings.base.jsontypes import JsonObject
from moorings.base.status import FaultError
from moorings.connections.connection import Connection
from moorings.connections.pool import Pool
from moorings.connections.questions import OnProgress
from moorings.connections.state import NoAnswerError, ServerError
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.model import ConnectorView
from moorings.connectors.views import ConnectorViews
from moorings.settings.model import ServerSettings, ToolFilter
from moorings.settings.parsing import parse_server
from moorings.tools.marks import MARK_OF, guess
from moorings.tools.model import Effect, Preset, Tool
from moorings.tools.names import may_belong_to, toolset_name
from moorings.tools.policies import Access, Caller, Denial, caller_in, scope_denials
from moorings.tools.registry import Registry
from moorings.tools.router import Call, Router, error_result
from moorings.tools.scopes import ScopeName
from moorings.tools.switches import (
    allowing,
    chosen_by,
    is_held_back,
    is_on,
    with_switches,
    write_rules,
)
from moorings.tools.trust.approvals import ApprovalRequest
from moorings.tools.trust.changes import Change
from moorings.tools.trust.differences import DiffPart, parts_of, warning_for
from moorings.tools.trust.grants import Grant

_FRESH_LIST_SECONDS = 4
_RulesChange = Callable[[ToolFilter], ToolFilter]


@dataclass(frozen=True)
class ToolReport:
    """A row of `moorings tools`."""

    name: str
    server: str
    tool: str
    enabled: bool
    description: str
    tokens: int
    effect: Effect
    changed: bool
    held: bool
    wraps: str | None
    toolset: str
    marked: bool  # the server or the user has said what it does
    guess: Effect | None  # from its name, if not
    withheld_by: str | None  # the app or the project whose scope does that


@dataclass(frozen=True)
class ToolsReport:
    tools: list[ToolReport]
    failed: bool  # one connector was asked for, and a fault hides its tools


@dataclass(frozen=True)
class ChangeReport:
    """A row of `moorings changes`."""

    id: str
    name: str
    server: str
    tool: str
    new: bool
    held: bool
    before: JsonObject | None
    after: JsonObject
    warning: str
    parts: list[DiffPart]


@dataclass(frozen=True)
class ConnectorTools:
    connectors: ConnectorManager
    views: ConnectorViews
    pool: Pool
    registry: Registry
    router: Router

    @command
    async def report(
        self, server: str | None, warn: Say = quietly, scopes: Sequence[ScopeName] = ()
    ) -> ToolsReport:
        """The tools of one connector or of all, switched-off ones too, within these scopes."""
        await self.discover(server)
        connectors = await self.views.settled(warn)
        connectors = connectors if server is None else (self.views.get(server),)
        faults = [f"{c.name}: {c.fault.message} {c.fault.fix}" for c in connectors if c.fault]
        for fault in faults:
            warn(fault)
        preferences = self.connectors.in_force.preferences
        caller = caller_in(scopes)
        tools = [
            _report(tool, each, scope_denials(Access(caller, preferences, each.settings, tool)))
            for each in connectors
            for tool in each.tools
        ]
        return ToolsReport(tools, server is not None and not tools and bool(faults))

    async def discover(self, server: str | None = None) -> None:
        """Learn the tools of servers that have never been seen."""
        await asyncio.gather(*map(self._discover, [self.pool.get(server)] if server else self.pool))

    async def call(
        self,
        name: str,
        arguments: JsonObject,
        app: str = "moorings",
        on_progress: OnProgress | None = None,
        on_waiting: Callable[[ApprovalRequest], None] | None = None,
        folder: str | None = None,
    ) -> JsonObject:
        if self.registry.find(name) is None:
            likely = [each for each in self.pool if may_belong_to(name, each.settings.name)]
            await asyncio.gather(*map(self._discover, likely))
            for connection in likely if self.registry.find(name) is None else ():
                if connection.listing is None and connection.state.fault:
                    raise FaultError(connection.state.fault)
        call = Call(
            name, arguments, Caller.at(app, folder), on_progress=on_progress, on_waiting=on_waiting
        )
        return await self.router.call(call)

    @command
    async def run(
        self,
        name: str,
        arguments: JsonObject,
        on_waiting: Callable[[ApprovalRequest], None],
        folder: str | None = None,
    ) -> JsonObject:
        """Call a tool for the command line. A server's error is a result too."""
        waiting = on_waiting if self.pool.eager else None  # else the terminal itself asks
        try:
            return await self.call(name, arguments, "command line", None, waiting, folder)
        except ServerError as error:
            return error_result(str(error)) | {"error": error.error}

    async def named(self, server: str, names: Sequence[str]) -> dict[str, Tool]:
        """All of a server's tools by its own names. Raises unless `names` are among them."""
        await self._own_tools(server)
        known = {tool.tool: tool for tool in reversed(self.registry.of(server).tools)}
        if unknown := [name for name in names if name not in known]:
            for tool in (each for each in known.values() if each.name in unknown):
                raise NotFoundError(
                    f"Use the server's own name for “{tool.name}”, which is “{tool.tool}”."
                )
            raise NotFoundError.among(f"tool of “{server}”", unknown[0], known)
        return dict(reversed(known.items()))

    @command
    async def switch(self, server: str, tools: Sequence[str], on: bool) -> None:
        await self.switch_all({server: tools}, on)

    async def switch_all(self, tools: Mapping[str, Sequence[str]], on: bool) -> None:
        """The tools are given by connector, under their own names."""

        def change(known: dict[str, Tool], names: Sequence[str], rules: ToolFilter) -> ToolFilter:
            own = [tool for tool in known.values() if not tool.wraps]
            now_on = _switched_on(own, rules)
            wanted = now_on | set(names) if on else now_on - set(names)
            for kind in filter(None, (known[name].wraps for name in names)):
                rules = _with_wrappers(rules, kind, on)
            return _switched(rules, own, wanted, new_tools_on=rules.include is None)

        await self._change_rules(
            {s: partial(change, await self.named(s, names), names) for s, names in tools.items()}
        )

    @command
    async def mark(self, marks: Mapping[str, Mapping[str, Effect | None]]) -> None:
        """Say what tools do, by connector and their own names. None leaves it to the server."""

        def change(chosen: Mapping[str, Effect | None], rules: ToolFilter) -> ToolFilter:
            kept = {tool: mark for tool, mark in rules.marks.items() if tool not in chosen}
            return replace(rules, marks=kept | {t: MARK_OF[e] for t, e in chosen.items() if e})

        for server, chosen in marks.items():
            await self.named(server, list(chosen))
        await self._change_rules({name: partial(change, each) for name, each in marks.items()})

    @command
    async def apply_preset(self, server: str, preset: Preset) -> list[str]:
        """Return the tools that nobody has marked, about which the preset may be wrong."""
        own = await self._own_tools(server)

        def change(rules: ToolFilter) -> ToolFilter:
            # “Read-only” must not let in a tool that writes, just because it came later.
            new_tools_on = rules.include is None and preset is not Preset.READ_ONLY
            return _switched(rules, own, chosen_by(preset, own), new_tools_on=new_tools_on)

        await self._change_rules({server: change})
        return [e.tool for e in own if not e.is_marked and preset is not Preset.EVERYTHING]

    async def set_new_tools(self, server: str, on: bool) -> None:
        own = await self._own_tools(server)

        def change(rules: ToolFilter) -> ToolFilter:
            return _switched(rules, own, _switched_on(own, rules), new_tools_on=on)

        await self._change_rules({server: change})

    async def set_wrappers(self, server: str, kind: str, on: bool) -> None:
        await self._change_rules({server: lambda rules: _with_wrappers(rules, kind, on)})

    def changed(self, server: str | None = None) -> list[Tool]:
        connectors = [self.views.get(server)] if server else self.views.all()
        return [tool for each in connectors for tool in each.tools if tool.change]

    @command
    async def changes(self, server: str | None) -> list[ChangeReport]:
        await self.discover(server)
        changed = [(t, self.pool.get(t.server).settings) for t in self.changed(server)]
        return await asyncio.to_thread(
            lambda: [_describe(t, t.change, owner) for t, owner in changed if t.change]
        )

    @command
    async def grants(self) -> tuple[Grant, ...]:
        return self.router.grants_in_force()

    @command
    async def accept(self, ids: Collection[str]) -> list[str]:
        """Accept all these changes, or none if one is out of date. Return the tools' names."""
        changed = {tool.change.id: tool for tool in self.changed() if tool.change}
        if unknown := [id for id in ids if id not in changed]:
            raise NotFoundError(
                f"There is no change “{unknown[0]}”. It was already accepted, or the tool has "
                "changed again and needs another look."
            )
        tools = [changed[id] for id in dict.fromkeys(ids)]
        async with self.connectors.settings.changing():
            for server in {tool.server for tool in tools}:
                changes = [tool.change for tool in tools if tool.change and tool.server == server]
                await self.registry.accept(server, changes)
        return [tool.name for tool in tools]

    async def _own_tools(self, server: str) -> list[Tool]:
        connection = self.pool.get(server)
        if connection.listing is None:
            await connection.connect()
        return [tool for tool in self.registry.of(server).tools if not tool.wraps]

    async def _change_rules(self, changes: Mapping[str, _RulesChange]) -> None:
        def mutate(server: str, entry: JsonObject) -> None:
            before = parse_server(server, entry).tools
            write_rules(entry, before, changes[server](before))

        await self.connectors.change_entries({name: partial(mutate, name) for name in changes})

    async def _discover(self, connection: Connection) -> None:
        known = connection.listing is not None
        if not connection.settings.enabled or (known and not connection.stays_awake):
            return
        if self.pool.eager and (known or connection.state.fault):
            return
        # With no host the saved list may be old, so a quick server gets to renew it.
        with contextlib.suppress(NoAnswerError, TimeoutError):
            async with asyncio.timeout(_FRESH_LIST_SECONDS if known else None):
                await connection.connect()


def _report(tool: Tool, connector: ConnectorView, denied: list[Denial]) -> ToolReport:
    scope = next((each.scope.name if each.scope else "projects" for each in denied), None)
    return ToolReport(
        name=tool.name,
        server=tool.server,
        tool=tool.tool,
        enabled=tool.enabled and connector.settings.enabled and not denied,
        description=tool.description,
        tokens=tool.tokens,
        effect=tool.effect,
        changed=tool.change is not None,
        held=tool.held,
        wraps=tool.wraps,
        toolset=toolset_name(tool.server),
        marked=tool.is_marked,
        guess=None if tool.is_marked else guess(tool.tool),
        withheld_by=scope,
    )


def _describe(tool: Tool, change: Change, server: ServerSettings) -> ChangeReport:
    return ChangeReport(
        id=change.id,
        name=tool.name,
        server=tool.server,
        tool=tool.tool,
        new=change.is_new,
        held=tool.held,
        before=change.before,
        after=change.after,
        warning=warning_for(change, server),
        parts=parts_of(change),
    )


def _switched(
    rules: ToolFilter, tools: list[Tool], on: set[str], *, new_tools_on: bool
) -> ToolFilter:
    names = [tool.tool for tool in tools]
    return with_switches(allowing(rules, tools, on), names, on, new_tools_on=new_tools_on)


def _switched_on(tools: Iterable[Tool], rules: ToolFilter) -> set[str]:
    return {t.tool for t in tools if is_on(t.tool, rules) and not is_held_back(t, rules)}


def _with_wrappers(rules: ToolFilter, kind: str, on: bool) -> ToolFilter:
    return replace(rules, resources=on) if kind == "resources" else replace(rules, prompts=on)
