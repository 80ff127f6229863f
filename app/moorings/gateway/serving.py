"""What an app is offered, and the way from each of its requests to a server."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from moorings import __version__
from moorings.apps.known import APPS
from moorings.apps.usage import AppUsage
from moorings.base.errors import NotFoundError, UsageError
from moorings.base.events import EventBus
from moorings.base.jsontypes import JsonObject, KeptList, dig
from moorings.base.large_values import aside
from moorings.base.mcp_apps import is_for, readdressed, widget_of
from moorings.base.tasks import Tasks
from moorings.connections.connection import Connection
from moorings.connections.pool import Pool
from moorings.connections.state import NoAnswerError, Phase, ServerError
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.search import ToolSearch
from moorings.gateway.instructions import Instructions, own_instructions
from moorings.gateway.widget_tools import meant_by_widget, widget_definitions
from moorings.search.deferring import deferred_list
from moorings.secrets.redaction import Redactor
from moorings.sources.plugins.installed import InstalledPlugins
from moorings.sources.plugins.skills import Skills
from moorings.tools import resources
from moorings.tools.model import Tool
from moorings.tools.names import READ_INSTRUCTIONS, may_belong_to
from moorings.tools.policies import Caller, Policies
from moorings.tools.registry import Registry
from moorings.tools.router import Call, CallMissed, Router

FIRST_LIST_SECONDS = 4

IDENTITY = {"name": "moorings", "title": "Moorings", "version": __version__}
CAPABILITIES = {
    "tools": {"listChanged": True},
    "resources": {"listChanged": True, "subscribe": True},
    "prompts": {"listChanged": True},
    "completions": {},
    "logging": {},
}


@dataclass
class GatewayService:
    connectors: ConnectorManager
    pool: Pool
    registry: Registry
    policies: Policies
    router: Router
    search: ToolSearch
    plugins: InstalledPlugins
    usage: AppUsage
    redactor: Redactor
    events: EventBus
    tasks: Tasks
    latest: dict[str, Caller] = field(default_factory=dict)  # each app as it last listed
    _kept: dict[Caller, KeptList] = field(default_factory=dict)
    _kept_basis: object = None  # all that those lists were made from

    @property
    def revision(self) -> object:
        """Compares equal for as long as every app's lists stay the same."""
        skills = self.plugins.servers.skills
        return (self.registry.revision, skills.tools, skills.prompts, self.connectors.in_force)

    def searches(self, caller: Caller) -> bool:
        return caller.search or self.policies.profile(caller).search

    def tools(self, caller: Caller) -> list[Tool]:
        return list(self.policies.tools(caller))

    def skills(self, caller: Caller) -> Skills:
        return self.plugins.servers.skills.among(partial(self.policies.has_skill, caller))

    def definitions(self, caller: Caller) -> list[JsonObject]:
        """What `tools/list` gives this caller."""
        servers = [each.settings for each in self.pool]
        basis = (self.revision, self.policies.preferences, self.search.options, servers)
        if self._kept_basis != basis:
            self._kept_basis, self._kept = basis, {}
        if caller.folders and self.has_project_rules():  # a link among them may have changed
            return self._definitions(caller)
        alike = replace(caller, app="", folders=(), workspace=None, calling_app=None, opened=set())
        if alike not in self._kept:
            self._kept[alike] = KeptList(self._definitions(caller))
        return self._kept[alike]

    def _definitions(self, caller: Caller) -> list[JsonObject]:
        tools = self.tools(caller)
        if caller.only is not None:
            return [tool.sent | {"name": tool.tool} for tool in tools if not tool.wraps]
        for_model = [self._addressed(caller, e) for e in tools if is_for("model", e.definition)]
        if self.searches(caller):
            profile, options = self.policies.profile(caller), self.search.options
            # An app shows a widget only for a tool that it was given and that the model calls.
            shown = (e.name for e in for_model if caller.shows_widgets and widget_of(e.definition))
            pinned, limit = {*profile.pinned, *shown}, _text_limit(caller)
            listed = deferred_list(for_model, options, pinned, profile.context_window, limit)
        else:
            listed = [tool.sent for tool in for_model]
        listed += [*self.skills(caller).tools, *self._instructions(caller).tools]
        if caller.shows_widgets:
            listed += widget_definitions(tools, {each["name"] for each in listed})
        return listed

    def input_schema(self, name: str) -> JsonObject | None:
        tool = self.registry.find(name)
        return tool.sent["inputSchema"] if tool else None

    def may_use(self, caller: Caller, server: str) -> bool:
        return self.pool.find(server) in self.policies.connections(caller)

    def in_place(self, caller: Caller) -> Connection | None:
        """The connector that the caller's `--only` names."""
        return self.pool.find(self.policies.preferences.served_as.get(caller.only or "", ""))

    def greeting(self, caller: Caller) -> JsonObject:
        """Who the caller is talking to: Moorings, or with `--only` the server as it is."""
        if caller.only is None:
            text = self.redactor.text(self._instructions(caller).text)
            return {"serverInfo": IDENTITY, "capabilities": CAPABILITIES, "instructions": text}
        connection = self.in_place(caller)
        listing = connection.listing if connection else None
        info = listing.server_info if listing else {}
        declared = {"tools", *(listing.capabilities if listing else CAPABILITIES)}
        greeting = {
            "serverInfo": {"name": caller.only, "version": ""} | info,
            "capabilities": {key: each for key, each in CAPABILITIES.items() if key in declared},
        }
        text = self.redactor.text("".join(map(own_instructions, self.policies.connections(caller))))
        return dict(self.redactor.definition(greeting)) | ({"instructions": text} if text else {})

    async def meet_in_place(self, caller: Caller) -> None:
        """Wait for the first listing of a server that an app would have waited for directly."""
        if (connection := self.in_place(caller)) is None:
            hint = ""
            if self.pool.find(caller.only or ""):
                name = await self.connectors.in_place.name_for(caller.only or "")
                await self.connectors.apply()
                hint = f" A later connector has that name. To reach it, use --only {name}."
            raise NotFoundError(f"Moorings has no connector for --only {caller.only}.{hint}")
        if connection.listing is None and connection in self.policies.connections(caller):
            await self._meet(connection.settings.name, caller)

    def unseen(self) -> list[Connection]:
        """Servers whose tools we do not know yet, and that a list is still worth holding for."""
        now = time.monotonic()
        return [
            each
            for each in self.pool
            if each.listing is None
            and each.state.phase is Phase.STARTING
            and each.state.fault is None
            and now < each.started_at + FIRST_LIST_SECONDS
        ]

    async def wait_for_unseen(self, caller: Caller) -> None:
        """Hold a list briefly for servers that have never been seen. Known ones never hold it."""
        if caller.only is not None:
            await self.meet_in_place(caller)
            return
        allowed = self.policies.connections(caller)
        waits = [each.settle() for each in self.unseen() if each in allowed]
        if caller.workspace:
            waits += [self._meet(e.settings.name, caller) for e in allowed if _needs_a_project(e)]
        if not waits:
            return
        started = [each.started_at for each in self.unseen()]
        began = time.monotonic() if len(waits) > len(started) else max(started)
        tasks = [self.tasks.spawn(wait, "wait for a first list") for wait in waits]
        await asyncio.wait(tasks, timeout=began + FIRST_LIST_SECONDS - time.monotonic())

    async def call(self, call: Call) -> JsonObject:
        caller = call.caller
        if caller.only is not None:
            return await self._call_in_place(call)
        if call.name == READ_INSTRUCTIONS:
            return dict(self.redactor.json(self._instructions(caller).read(call.arguments)))
        if (tool := self.registry.find(call.name)) is None and caller.shows_widgets:
            tool = meant_by_widget(call.name, self.tools(caller), caller.opened)
            call = replace(call, name=tool.name) if tool else call
        if tool is None:  # its server may be starting for the first time
            for each in self.pool:
                if each.listing is None and may_belong_to(call.name, each.settings.name):
                    await each.settle()
        result = await self.router.call(call)
        if tool := self.registry.find(call.name):
            if widget_of(tool.definition):
                caller.opened.add(tool.server)
            return resources.relinked(
                result, lambda: self.policies.connections(caller), tool.server
            )
        return result

    def prompts(self, caller: Caller) -> list[JsonObject]:
        allowed, own_names = self.policies.connections(caller), caller.only is not None
        listed = resources.list_prompts(allowed, own_names=own_names)
        return listed.items + self.skills(caller).prompts

    def resources(self, caller: Caller, *, templates: bool = False) -> list[JsonObject]:
        return resources.list_resources(
            self.policies.connections(caller), templates=templates
        ).items

    async def get_prompt(self, caller: Caller, name: str, arguments: JsonObject) -> JsonObject:
        if (skills := self.skills(caller)).has_prompt(name):
            return await skills.get_prompt(name, arguments)
        server, own = self._route_prompt(caller, name)
        return await self._ask(caller, server, "prompts/get", {"name": own, "arguments": arguments})

    async def read_resource(self, caller: Caller, uri: str) -> JsonObject:
        server, own = resources.route_resource(self.policies.connections(caller), uri)
        result = await self._ask(caller, server, "resources/read", {"uri": own})
        if own == uri or not isinstance(result.get("contents"), list):
            return result
        parts = [e | {"uri": uri} if dig(e, "uri") == own else e for e in result["contents"]]
        return result | {"contents": parts}

    async def complete(self, caller: Caller, params: JsonObject) -> JsonObject:
        pool, allowed = self.pool, self.policies.connections(caller)
        ref: Any = params.get("ref")
        match ref:
            case {"type": "ref/prompt", "name": str(name)}:
                key, (server, own) = "name", self._route_prompt(caller, name)
            case {"type": "ref/resource", "uri": str(uri)}:
                key, (server, own) = "uri", resources.route_resource(allowed, uri)
            case _:
                raise UsageError("“ref” must name a prompt or a resource.")
        listing = pool.get(server).listing
        if listing is None or "completions" not in listing.capabilities:
            return {"completion": {"values": []}}
        asked: JsonObject = {
            part: params[part] for part in ("argument", "context") if part in params
        }
        asked["ref"] = {**ref, key: own}
        return await self._ask(caller, server, "completion/complete", asked)

    async def watch(
        self, caller: Caller, uri: str, on_update: Callable[[str], None]
    ) -> Callable[[], None]:
        """Return the function that ends the watch."""
        pool, allowed = self.pool, self.policies.connections(caller)
        server, own = resources.route_resource(allowed, uri)
        listing = pool.get(server).listing
        if listing is None or not listing.capabilities["resources"].get("subscribe"):
            return lambda: None
        prefix = uri.removesuffix(own)
        connection = pool.for_workspace(server, caller.workspace)
        return await connection.watch(own, lambda changed: on_update(prefix + changed))

    def has_per_client_servers(self) -> bool:
        return any(each.settings.share == "per_client" for each in self.pool)

    def has_project_rules(self) -> bool:
        kept = any(each.settings.projects is not None for each in self.pool)
        return kept or bool(self.policies.preferences.projects)

    def note_listed(self, caller: Caller, definitions: list[JsonObject]) -> None:
        if caller.shows_widgets:  # what it gets only for them is not among the tools that it is due
            definitions = self.definitions(replace(caller, shows_widgets=False))
        if connection := self.in_place(caller):
            names = (each["name"] for each in definitions)
            self.usage.listed_in_place(caller.app, connection.settings.name, names)
            return
        self.latest[caller.app] = replace(caller, workspace=None, calling_app=None)
        listed = {each["name"] for each in definitions} - {READ_INSTRUCTIONS}
        self.usage.listed(caller.app, listed, caller.folders)

    def _instructions(self, caller: Caller) -> Instructions:
        notes = self.policies.profile(caller).notes
        servers = {tool.server for tool in self.policies.tools(caller)} if notes else set()
        notes = {server: note for server, note in notes.items() if server in servers}
        return Instructions.of(self.policies.connections(caller), notes, _text_limit(caller))

    def _addressed(self, caller: Caller, tool: Tool) -> Tool:
        """With the address by which this caller reaches the tool's widget."""
        if widget_of(tool.definition) is None:
            return tool
        address = resources.addresses_for(self.policies.connections(caller), tool.server)
        return replace(tool, for_apps=readdressed(tool.sent, address))

    def _route_prompt(self, caller: Caller, name: str) -> tuple[str, str]:
        allowed = self.policies.connections(caller)
        return resources.route_prompt(allowed, name, own_names=caller.only is not None)

    async def _call_in_place(self, call: Call) -> JsonObject:
        await self.meet_in_place(call.caller)
        connection = self.in_place(call.caller)
        tools = self.registry.of(connection.settings.name if connection else "").tools
        for tool in tools:
            if tool.tool == call.name and not tool.wraps:
                with contextlib.suppress(NotFoundError):  # a policy hides it
                    return await self.router.call(replace(call, name=tool.name))
                raise NotFoundError.among("tool", call.name, [])
        self.events.publish(CallMissed(call))
        offered = (tool.tool for tool in self.tools(call.caller) if not tool.wraps)
        raise NotFoundError.among("tool", call.name, offered)

    async def _ask(
        self, caller: Caller, server: str, method: str, params: JsonObject
    ) -> JsonObject:
        def guard() -> None:
            if not self.may_use(caller, server):
                raise NotFoundError(f"“{server}” is no longer offered.")

        try:
            return await self.pool.for_workspace(server, caller.workspace).request(
                method, params, repeatable=True, app=caller.calling_app, guard=guard
            )
        except ServerError as error:  # as `Router` does for a tool's
            raise ServerError(await aside(self.redactor.json, error.error)) from None

    async def _meet(self, name: str, caller: Caller) -> None:
        """A server that needs a project can be listed only by starting it in one."""
        copy = self.pool.for_workspace(name, caller.workspace)
        if copy.state.fault is None:
            with contextlib.suppress(NoAnswerError):
                await copy.connect()


def _text_limit(caller: Caller) -> int | None:
    return APPS[caller.profile].text_limit if caller.profile in APPS else None


def _needs_a_project(connection: Connection) -> bool:
    is_per_client = connection.settings.share == "per_client"
    return is_per_client and connection.listing is None and not connection.stays_awake
