"""“May this app use this tool?” Listing, search, calls and `why` all ask this one list."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from moorings.base.mcp_apps import is_for
from moorings.settings.model import AppProfile, Preferences, Scope, ServerSettings
from moorings.tools.model import Effect, Tool
from moorings.tools.names import toolset_name
from moorings.tools.scopes import ScopeName, has_connector, is_in, project_scopes, real_folder
from moorings.tools.switches import is_on

if TYPE_CHECKING:  # the window loads this module before its first paint
    from moorings.connections.connection import Connection
    from moorings.connections.pool import Pool
    from moorings.connections.questions import CallingApp
    from moorings.connections.state import Workspace
    from moorings.tools.registry import Registry


@dataclass(frozen=True)
class Caller:
    """An app or a command that lists or calls tools."""

    app: str  # as the history and approvals name it
    profile: str = ""  # its key in `moorings.apps`
    toolsets: frozenset[str] | None = None  # from its `--toolsets`; None is all of them
    search: bool = False  # from its `--search`
    folders: tuple[Path, ...] = ()  # its working folder and roots, resolved; none if unknown
    only: str | None = None  # from its `--only`
    shows_widgets: bool = False  # it has the MCP Apps extension
    opened: set[str] = field(default_factory=set, compare=False)  # whose widgets it has loaded
    workspace: Workspace | None = None
    calling_app: CallingApp | None = field(default=None, compare=False)  # for servers' questions

    @classmethod
    def of(cls, app: str, toolsets: frozenset[str] | None = None, search: bool = False) -> Caller:
        """An app with the profile that goes with its name. All HTTP clients share one."""
        return cls(app, "http" if app.startswith("http:") else app, toolsets, search)

    @classmethod
    def at(cls, name: str, folder: str | None) -> Caller:
        """A command, or the window, which has no profile and may be in a project."""
        return cls(name, folders=(real_folder(folder),) if folder else ())


def caller_in(scopes: Iterable[ScopeName]) -> Caller:
    """Someone to whom these scopes apply."""
    app = next((each.name for each in scopes if each.kind == "apps"), "")
    folders = tuple(real_folder(each.name) for each in scopes if each.kind == "projects")
    return Caller(app, app, folders=folders)


class Access(NamedTuple):
    """What a policy judges. With no tool, it is about the server as a whole."""

    caller: Caller
    preferences: Preferences
    server: ServerSettings
    tool: Tool | None = None

    @property
    def profile(self) -> AppProfile:
        return profile_of(self.caller, self.preferences)


@dataclass(frozen=True)
class Denial:
    """A policy's no. `why` fills in `{connector}`, `{app}` and `{toolset}` in its two texts."""

    reason: str  # `why --json` gives this
    message: str
    fix: str
    refusal: str | None = None  # for the model that called; None says that there is no such tool
    scope: ScopeName | None = None  # that says no. `{scope}` in a text is its app or folder
    brief: str = ""  # beside the tool's switch in the window. With none, it is not shown there

    @property
    def hides(self) -> bool:
        return self.refusal is None


Policy = Callable[[Access], Denial | None]

CONNECTOR_OFF, SWITCHED_OFF, HELD = "connector_off", "switched_off", "held"
OUTSIDE_PROFILE, OUTSIDE_COMMAND = "outside_toolsets", "outside_command_toolsets"
NOT_READ_ONLY, OFF_IN_SCOPE, OTHER_PROJECT = "not_read_only", "off_in_scope", "other_project"
IN_PLACE, FOR_WIDGETS = "in_place", "for_widgets"


def _connector_is_on(access: Access) -> Denial | None:
    if access.server.enabled:
        return None
    return Denial(
        CONNECTOR_OFF,
        "{connector} is turned off.",
        "Turn it on.",
        f"The connector “{access.server.name}” is turned off. The user can turn it on in Moorings.",
        brief="Its connector is off",
    )


def _tool_is_on(access: Access) -> Denial | None:
    if access.tool is None or access.tool.enabled:
        return None
    return Denial(
        SWITCHED_OFF,
        "The tool is switched off, for every app.",
        "Switch it on.",
        f"{access.tool.name} is switched off. The user can switch it on in Moorings.",
        brief="Off for all apps",
    )


def _tool_is_not_held(access: Access) -> Denial | None:
    if (tool := access.tool) is None or not tool.held:
        return None
    state = "is new" if tool.change and tool.change.is_new else "has changed"
    return Denial(
        HELD,
        f"It is held for review: it {state}, and {{connector}} is untrusted.",
        "Review the change and accept it.",
        f"{tool.name} is held for review: it is new or has changed, and “{tool.server}” is "
        "untrusted. The user can review it in Moorings, or with `moorings changes`.",
        brief="Held for review",
    )


def _in_its_projects(access: Access) -> Denial | None:
    projects, folders = access.server.projects, access.caller.folders
    if projects is None or any(is_in(each, folders) for each in projects):
        return None
    where = "works in another" if folders else "has not told Moorings its project"
    message = f"{{connector}} is kept to some projects, and {{app}} {where}."
    fix = "Work in one of them, or let it be used in any."
    return Denial(OTHER_PROJECT, message, fix, brief="Kept to other projects")


def _in_app_scope(access: Access) -> Denial | None:
    if (scope := access.preferences.apps.get(access.caller.profile)) is None:
        return None
    denial = scope_denial(scope, access.server.name, access.tool)
    return denial and replace(denial, scope=ScopeName("apps", access.caller.profile))


def _in_project_scopes(access: Access) -> Denial | None:
    if access.caller.folders:
        for name, scope in project_scopes(access.preferences, access.caller.folders):
            if denial := scope_denial(scope, access.server.name, access.tool):
                return replace(denial, scope=ScopeName("projects", name))
    return None


_LEFT_OUT = Denial(
    OUTSIDE_PROFILE,
    "{connector} is left out of the toolsets of {scope}.",
    "Give it to {scope}.",
    brief="Its connector is left out",
)
_WRITES = Denial(
    NOT_READ_ONLY,
    "Only tools that are known to be read-only are offered to {scope}, and this is not one.",
    "If it only reads, mark it so. Otherwise let {scope} change things.",
    brief="Not known to be read-only",
)
_OFF_HERE = Denial(
    OFF_IN_SCOPE,
    "The tool is switched off for {scope}.",
    "Switch it on there.",
    brief="Off in a folder above",
)


def scope_denial(scope: Scope, server: str, tool: Tool | None) -> Denial | None:
    if not has_connector(scope, server):
        return _LEFT_OUT
    if tool and scope.read_only and tool.effect is not Effect.READS:
        return _WRITES
    switches = scope.tools.get(server)
    return _OFF_HERE if tool and switches and not is_on(tool.tool, switches) else None


def _through_one_entry(access: Access) -> Denial | None:
    """An app reaches a connector through its own entry or through ours, never both."""
    name, only = access.server.name, access.caller.only
    if only is None and name not in access.profile.in_place:
        return None
    if only is not None and access.preferences.served_as.get(only) == name:
        return None
    message = "{app} has {connector} under an entry of its own, with the server's own tool names."
    return Denial(IN_PLACE, message, "Look for it there, and check that the entry is on.")


def through_own_entry(caller: Caller, preferences: Preferences, server: str) -> Caller:
    """An app as it calls a connector that it has in place."""
    names = {name: only for only, name in preferences.served_as.items()}
    return replace(caller, only=names[server], toolsets=None)


def _for_the_model(access: Access) -> Denial | None:
    tool = access.tool
    if tool is None or access.caller.shows_widgets or is_for("model", tool.definition):
        return None
    message = "It is only for the server's widgets to call, and never for a model."
    return Denial(FOR_WIDGETS, message, "Use the widget, in an app that can show it.")


def _in_toolsets(access: Access) -> Denial | None:
    toolsets = access.caller.toolsets
    if toolsets is None or toolset_name(access.server.name) in toolsets:
        return None
    message = "{app} starts Moorings with --toolsets, and {toolset} is not among them."
    return Denial(OUTSIDE_COMMAND, message, "Add it in the settings of {app}, and restart that.")


POLICIES: list[Policy] = [
    _connector_is_on,
    _tool_is_on,
    _tool_is_not_held,
    _in_its_projects,
    _in_app_scope,
    _in_project_scopes,
    _in_toolsets,
    _through_one_entry,
    _for_the_model,
]

_NO_PROFILE = AppProfile()


def profile_of(caller: Caller, preferences: Preferences) -> AppProfile:
    return preferences.apps.get(caller.profile, _NO_PROFILE)


def scope_denials(access: Access) -> list[Denial]:
    """What the scopes add to a connector's own switches. Its projects count only in a project."""
    reasons = (OTHER_PROJECT,) if access.caller.folders else ()
    return [each for each in denials(access) if each.scope or each.reason in reasons]


def has_skill(caller: Caller, preferences: Preferences, skill: str) -> bool:
    projects = (scope for _, scope in project_scopes(preferences, caller.folders))
    scopes = (profile_of(caller, preferences), *projects)
    return caller.only is None and all(is_on(skill, each.skills) for each in scopes)


def denials(access: Access) -> list[Denial]:
    """Every reason that holds, the most basic first."""
    return [denial for policy in POLICIES if (denial := policy(access))]


class Policies:
    """Asks the policies about the settings and tools of this moment."""

    def __init__(self, pool: Pool, registry: Registry) -> None:
        self.preferences = Preferences()  # those in force, which change together with the pool
        self._pool = pool
        self._registry = registry

    def profile(self, caller: Caller) -> AppProfile:
        return profile_of(caller, self.preferences)

    def has_skill(self, caller: Caller, skill: str) -> bool:
        return has_skill(caller, self.preferences, skill)

    def denials(self, caller: Caller, tool: Tool) -> list[Denial]:
        server = self._pool.get(tool.server).settings
        return denials(Access(caller, self.preferences, server, tool))

    def allowed(self, caller: Caller, name: str) -> Tool | None:
        """The tool of that name, if the caller may use it."""
        tool = self._registry.find(name)
        return tool if tool and not self.denials(caller, tool) else None

    def connections(self, caller: Caller) -> list[Connection]:
        """The servers that the caller may use, in the order of the settings."""
        preferences = self.preferences
        return [e for e in self._pool if not denials(Access(caller, preferences, e.settings))]

    def tools(self, caller: Caller) -> Iterator[Tool]:
        """Those that the caller may use and that are worth listing."""
        preferences = self.preferences
        for server in (each.settings for each in self.connections(caller)):
            for tool in self._registry.of(server.name).tools:
                if not (tool.is_idle or denials(Access(caller, preferences, server, tool))):
                    yield tool
