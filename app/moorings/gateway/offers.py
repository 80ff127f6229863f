"""Tells the user what each app is offered, and why an app cannot see a tool."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from moorings.apps.explain import AppFacts, Explanation, explain, explain_absence, meant_by
from moorings.apps.known import APPS
from moorings.apps.model import AppState
from moorings.apps.projects import Project, projects_of
from moorings.apps.service import Apps
from moorings.apps.tool_view import AppToolView, tool_view
from moorings.apps.usage import AppUsage, AppUse
from moorings.base.commands import Say, command, command_without_settings, quietly
from moorings.base.errors import UsageError
from moorings.base.home import Home
from moorings.connectors.tools import ConnectorTools
from moorings.connectors.views import ConnectorViews
from moorings.gateway.endpoint import ENDPOINT, address_at
from moorings.gateway.serving import GatewayService
from moorings.search.argument_check import similar_names
from moorings.settings.model import Scope
from moorings.tools.model import Tool
from moorings.tools.policies import Caller, Denial, caller_in, through_own_entry
from moorings.tools.scopes import ScopeName, has_connector, real_folder

_MOST_TOOLS = 5  # a server's own name for a tool, such as `search`, can fit many


@dataclass(frozen=True)
class AppListRow:
    """A row of `moorings apps list`."""

    id: str
    title: str
    found: bool
    connected: bool
    status: AppState
    detail: str
    file: Path
    servers: tuple[str, ...]
    taken: tuple[str, ...]
    tools: int | None
    over_limit: bool
    advice: str
    in_place: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ScopeReport(Scope):
    """What `moorings scope` shows."""

    name: str
    connectors: list[str]  # that it has now
    unmarked: list[str]  # tools that `read_only` withholds only because nobody has marked them
    search: bool
    pinned: tuple[str, ...]


@dataclass(frozen=True)
class AppAccess:
    home: Home
    serving: GatewayService
    apps: Apps
    tools: ConnectorTools
    views: ConnectorViews

    @command_without_settings
    async def report(self) -> list[AppListRow]:
        return [_report(view) for view in await self._tool_views()]

    @command
    async def restart_advice(self) -> list[str]:
        """For the running apps that will never list again, and so miss a change."""
        if not any(use.is_live for use in self.serving.usage.all()):
            return []
        views = await self._tool_views()
        deaf = (view for view in views if view.status.app.takes_list_changes is False)
        return [view.restart_advice for view in deaf if view.restart_advice]

    @command
    async def discover_and_explain(
        self, name: str, app: str, warn: Say = quietly, project: str | None = None
    ) -> list[Explanation]:
        await self.tools.discover()
        await self.views.settled(warn)
        return await self.explain(name, app, project)

    async def explain(self, name: str, app: str, project: str | None = None) -> list[Explanation]:
        """`name` is the mcp_… name, the server's own, or either with an app's prefix."""
        if not (name := name.strip()):
            raise UsageError("Type a tool's name.")
        facts = await self._facts(app, project)
        connectors = {each.name: each for each in self.views.all()}
        tools = [tool for each in connectors.values() for tool in each.tools]
        if not (meant := meant_by(name, tools)):
            close = await asyncio.to_thread(similar_names, name, tools)
            return explain_absence(name, connectors.values(), close)
        return [
            each
            for tool in meant[:_MOST_TOOLS]
            for each in explain(tool, connectors[tool.server], self._denials(facts, tool), facts)
        ]

    async def http_address(self) -> tuple[str, str] | None:
        """The gateway's address and token, once a host has served."""
        saved = await asyncio.to_thread(ENDPOINT.read, ENDPOINT.path(self.home))
        return saved and (address_at(saved[0]), saved[1])

    @command
    async def projects(self) -> list[Project]:
        uses = (await self._usage()).all()
        statuses = await self.apps.detect()
        return projects_of(self.serving.policies.preferences, self.views.all(), uses, statuses)

    @command
    async def scope(self, name: ScopeName) -> ScopeReport:
        await self.tools.discover()
        policies, caller = self.serving.policies, caller_in([name])
        scope, connectors = name.within(policies.preferences), self.views.all()
        profile = policies.profile(caller)
        given = [each for each in connectors if has_connector(scope, each.name)]
        unmarked = (
            t.name for each in given for t in each.own_tools if t.enabled and not t.is_marked
        )
        return ScopeReport(
            **{key: getattr(scope, key) for key in vars(Scope())},
            name=name.name,
            connectors=[each.name for each in given],
            unmarked=list(unmarked) if scope.read_only else [],
            search=profile.search,
            pinned=profile.pinned,
        )

    def _denials(self, facts: AppFacts, tool: Tool) -> list[Denial]:
        """If the app has the connector in place, it is that entry which counts."""
        policies, caller = self.serving.policies, facts.caller
        if tool.server in policies.profile(caller).in_place and not tool.wraps:
            own = through_own_entry(caller, policies.preferences, tool.server)
            return policies.denials(own, tool) or policies.denials(caller, tool)
        return policies.denials(caller, tool)

    async def _usage(self) -> AppUsage:
        usage = self.serving.usage
        if not self.serving.pool.eager:  # what the last host saw
            usage = AppUsage(usage.database, lambda: None)
            await usage.load()
        return usage

    async def _tool_views(self) -> list[AppToolView]:
        statuses, connectors = await self.apps.detect(), await self.views.settled()
        preferences, uses = self.serving.policies.preferences, self.serving.usage.all()
        skills = [each.id for each in self.serving.plugins.servers.skills.owners if each.for_models]
        return [tool_view(status, connectors, preferences, uses, skills) for status in statuses]

    async def _facts(self, app: str, project: str | None) -> AppFacts:
        uses = {use.app: use for use in (await self._usage()).all()}
        known = dict.fromkeys([*APPS, *uses, *self.serving.policies.preferences.apps])
        if app not in known:
            raise UsageError(f"Moorings knows no app “{app}”. It knows {', '.join(known)}.")
        status = next((each for each in await self.apps.detect() if each.app.id == app), None)
        use = uses.get(app) or AppUse(app)
        # What a running app asked for counts for more than what its file says now.
        caller = self.serving.latest.get(app) if use.is_live else None
        caller = caller or (status.caller if status else Caller.of(app))
        if project:
            caller = replace(caller, folders=(real_folder(project),))
        elif use.projects and not caller.folders:  # where it last worked
            caller = replace(
                caller, folders=(Path(max(use.projects, key=use.projects.__getitem__)),)
            )
        due = {e["name"] for e in self.serving.definitions(replace(caller, shows_widgets=False))}
        is_set_up = status is not None and status.state is AppState.CONNECTED
        return AppFacts(caller, use, due, is_set_up, status is not None and status.is_only_in_place)


def _report(view: AppToolView) -> AppListRow:
    status = view.status
    return AppListRow(
        id=status.app.id,
        title=status.app.title,
        found=status.found,
        connected=status.state is AppState.CONNECTED,
        status=status.state,
        detail=status.detail,
        file=status.file,
        servers=status.servers,
        taken=status.taken,
        in_place=tuple(status.in_place),
        tools=view.count if status.is_served else None,
        over_limit=status.is_served and view.is_over_limit,
        advice=(view.limit_warning or view.restart_advice) if status.is_served else "",
    )
