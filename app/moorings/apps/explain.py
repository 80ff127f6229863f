"""Why an app cannot see a tool: every reason that holds, the most basic first."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from moorings.apps.known import APPS, app_title
from moorings.apps.usage import AppUse
from moorings.connectors.model import ConnectorView
from moorings.search.deferring import SEARCH, SEARCH_TOOLS
from moorings.tools.model import Tool
from moorings.tools.names import legal, may_belong_to, toolset_name
from moorings.tools.policies import CONNECTOR_OFF, Caller, Denial
from moorings.tools.scopes import ScopeName


class Reason(StrEnum):
    """The reasons that are no policy's."""

    UNKNOWN = "unknown"
    WITHHELD = "withheld"
    FAILING = "server_failing"
    BEHIND_SEARCH = "behind_search"
    OVER_LIMIT = "over_limit"
    NOT_CONNECTED = "not_connected"
    NOT_LISTED = "not_listed"
    VISIBLE = "visible"


@dataclass(frozen=True)
class Explanation:
    reason: str  # a Reason, or a policy's
    message: str
    fix: str
    server: str | None = None
    name: str | None = None  # mcp_<server>_<tool>
    tool: str | None = None  # the server's own name for it
    scope: ScopeName | None = None  # that withholds it


@dataclass(frozen=True)
class AppFacts:
    """One app, and what it has been given."""

    caller: Caller
    use: AppUse
    due: Collection[str]  # the names that a list would give it now
    is_set_up: bool  # its own settings start Moorings
    is_only_in_place: bool = False  # but not through the `moorings` entry

    @property
    def title(self) -> str:
        return app_title(self.caller.app)


def meant_by(name: str, tools: Collection[Tool]) -> list[Tool]:
    """By the mcp_… name, by that behind an app's own prefix, or by the server's name for it."""
    typed = legal(name).casefold()
    return (
        [tool for tool in tools if tool.name == name]
        or [tool for tool in tools if typed.endswith(tool.name.casefold())]
        or [
            tool
            for tool in tools
            if typed
            in (legal(tool.tool).casefold(), legal(f"{tool.server}_{tool.tool}").casefold())
        ]
    )


def explain(
    tool: Tool, connector: ConnectorView, denied: Iterable[Denial], facts: AppFacts
) -> list[Explanation]:
    words = {"connector": connector.title, "app": facts.title, "toolset": toolset_name(tool.server)}
    names = (connector.name, tool.name, tool.tool)
    refused = []
    for each in denied:
        is_project = each.scope and each.scope.kind == "projects"
        words["scope"] = (
            f"the project {each.scope.name}" if each.scope and is_project else facts.title
        )
        texts = (text.format(**words) for text in (each.message, each.fix))
        refused.append(Explanation(each.reason, next(texts), next(texts), *names, each.scope))
    reasons: list[tuple[str, str, str]] = []
    is_offered = not refused
    if is_offered and tool.is_idle:
        message = f"{connector.title} has no {tool.wraps} for it to reach, so it is not listed."
        fix = f"To list it anyway, set tools.{tool.wraps}: true on the connector."
        return [Explanation(Reason.WITHHELD, message, fix, *names)]
    if connector.fault and connector.settings.enabled:
        fault = connector.fault
        message = f"{connector.title} is not working, so calls to it fail. {fault.message}"
        reasons.append((Reason.FAILING, message, fault.fix))
    if is_offered:
        reasons += _the_apps(tool, facts)
    if is_offered and not reasons:
        message = f"{facts.title} was sent this tool when it last listed."
        fix = "Check that it is switched on in the app's own tool list, and start a new chat."
        reasons.append((Reason.VISIBLE, message, fix))
    return refused + [Explanation(*reason, *names) for reason in reasons]


def explain_absence(
    name: str, connectors: Collection[ConnectorView], close: list[str]
) -> list[Explanation]:
    """For a name that no connector is known to offer."""
    for connector in connectors:
        for own, note in connector.withheld.items():
            if name in (own, f"mcp_{connector.name}_{own}"):
                fix = "Apps would reject it. Tell the server's author."
                return [Explanation(Reason.WITHHELD, note, fix, connector.name)]
    unknown = [each for each in connectors if not each.tools]
    named = [each for each in unknown if each.name.casefold() in name.casefold()]
    if not named and any(may_belong_to(name, each.name) for each in connectors):
        unknown = []  # the name says whose it is, so the others' troubles are beside the point
    findings = [_unlisted(each) for each in named or unknown]
    if named:
        return findings
    fix = f"Did you mean {' or '.join(close)}?" if close else "Check its spelling."
    return [
        Explanation(Reason.UNKNOWN, f"No connector has listed a tool named “{name}”.", fix),
        *findings,
    ]


def _unlisted(connector: ConnectorView) -> Explanation:
    opening = f"The tools of {connector.title} are not known"
    if not connector.settings.enabled:
        message = f"{opening}, since it is turned off."
        return Explanation(CONNECTOR_OFF, message, "Turn it on.", connector.name)
    if fault := connector.fault:
        message = f"{opening}, since it is not working. {fault.message}"
        return Explanation(Reason.FAILING, message, fault.fix, connector.name)
    return Explanation(Reason.UNKNOWN, f"{opening} yet.", "Ask again once it has connected.")


def _the_apps(tool: Tool, facts: AppFacts) -> Iterator[tuple[Reason, str, str]]:
    app, use, title = APPS.get(facts.caller.app), facts.use, facts.title
    if facts.is_only_in_place and not (use.connections and use.first_listed is not None):
        message = f"{title} needs the “moorings” entry to get this tool, and does not have it."
        fix = f"Connect it, then restart it: moorings apps connect {facts.caller.app}"
        yield Reason.NOT_CONNECTED, message, fix
        return
    ignores_changes = app is not None and app.takes_list_changes is False
    has = use.first_listed if ignores_changes and use.first_listed is not None else use.listed
    behind_search = tool.name not in facts.due
    if behind_search:
        message = f"It is behind search: {title} is sent {SEARCH}, and finds the tool with that."
        yield Reason.BEHIND_SEARCH, message, "To have it listed anyway, pin it."
    elif app and app.tool_limit and len(facts.due) > app.tool_limit:
        message = (
            f"{title} takes at most {app.tool_limit:,} tools and is offered {len(facts.due):,}, "
            "so it may have dropped this one."
        )
        yield Reason.OVER_LIMIT, message, "Switch on search for it, or switch some tools off."
    if use.listed_at is None and not facts.is_set_up:
        message = f"{title} has never asked Moorings for its tools."
        yield Reason.NOT_CONNECTED, message, "Connect it to Moorings, and restart it."
    elif use.listed_at is None:
        message = f"{title} is set up, but has not asked Moorings for its tools yet."
        yield Reason.NOT_LISTED, message, f"Restart {title}."
    elif not (has.issuperset(SEARCH_TOOLS) if behind_search else tool.name in has):
        since = "search was switched on" if behind_search else "the tool appeared"
        message = f"{title} has not listed since {since}."
        if tool.name in use.listed:
            message = f"{title} keeps the list that it got when it started, before {since}."
        yield Reason.NOT_LISTED, message, f"Restart {title}."
