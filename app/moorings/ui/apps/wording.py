"""The words and marks in which the window shows an app."""

from collections.abc import Sequence

from moorings.apps.known import app_title
from moorings.apps.model import AppState, AppStatus
from moorings.apps.tool_view import AppToolView
from moorings.apps.usage import AppUse
from moorings.base.phrases import joined, some_of
from moorings.tools.model import Tool
from moorings.ui.theme.palette import BRANDS, Tone
from moorings.ui.widgets.painting import Badge, Mark
from moorings.ui.wording import ago, counted, roughly, without_home

_ICONS = {
    "vscode": "mdi6.microsoft-visual-studio-code",
    "codex": "mdi6.console-line",
    "claude-code": "si.claudecode",
    "gemini": "si.googlegemini",
    "windsurf": "si.windsurf",
    "zed": "si.zedindustries",
    "cline": "si.cline",
    "opencode": "si.opencode",
    "claude-desktop": "si.claude",
    "cursor": "si.cursor",
}
_LINKS = {
    AppState.NONE: Badge("Not set up", Tone.NEUTRAL, "mdi6.link-variant-off"),
    AppState.CONNECTED: Badge("Set up", Tone.INFO, "mdi6.check-circle-outline"),
    AppState.MISSING: Badge("Entry missing", Tone.WARNING, "mdi6.exclamation-thick"),
    AppState.STALE: Badge("Out of date", Tone.WARNING, "mdi6.exclamation-thick"),
    AppState.ELSEWHERE: Badge("Elsewhere", Tone.NEUTRAL, "mdi6.arrow-top-right"),
    AppState.UNREADABLE: Badge("Unreadable", Tone.BAD, "mdi6.close-thick"),
}


def app_mark(label: str) -> Mark:
    return Mark(app_title(label), BRANDS.get(label), _ICONS.get(label))


def cost(tools: Sequence[Tool]) -> str:
    """Counts the connectors' own tools, as their rows do, and the tokens of all."""
    if not tools:
        return "No tools"
    own = sum(not tool.wraps for tool in tools)
    count = counted(own, "tool") if own else f"Only {_wrapped_by(tools)}"
    return f"{count} · about {roughly(sum(tool.tokens for tool in tools))} tokens"


def wrappers(tools: Sequence[Tool]) -> str:
    if count := sum(bool(tool.wraps) for tool in tools):
        return f"Moorings adds {counted(count, 'tool')} to reach {_wrapped_by(tools)}"
    return "It gets no resources or prompts"


def _wrapped_by(tools: Sequence[Tool]) -> str:
    return joined(tool.wraps for tool in tools if tool.wraps)


def last_use(use: AppUse) -> str:
    listed = f"listed {ago(use.listed_at)}" if use.listed_at else "not listed yet"
    return f"{listed} · called {ago(use.called_at)}" if use.called_at else f"{listed} · no call yet"


def outside(names: Sequence[str], most: int = 3) -> str:
    if not names:
        return ""
    stay, them = ("stays", "it") if len(names) == 1 else ("stay", "them")
    return (
        f"{counted(len(names), 'server')} {stay} outside Moorings: {some_of(names, most)}. Your "
        f"switches and rules do not apply to {them}, nor to servers in a project’s own files."
    )


def is_here(status: AppStatus) -> bool:
    return status.found or status.has_entry or bool(status.taken)


def badge(view: AppToolView, restart: str) -> Badge:
    status = view.status
    if not status.is_served:
        return _LINKS[status.state] if is_here(status) else Badge("Not found", icon="mdi6.minus")
    if view.needs_entry:
        return Badge("Partly set up", Tone.WARNING, "mdi6.exclamation-thick")
    if view.is_over_limit:
        return Badge("Over its limit", Tone.WARNING, "mdi6.exclamation-thick")
    if restart:
        return Badge("Restart it", Tone.WARNING, "mdi6.restart")
    if view.use.connections:
        return Badge("In use", Tone.GOOD, "mdi6.check-bold")
    return _LINKS[AppState.CONNECTED]


def sentence(view: AppToolView, restart: str) -> str:
    """The one line under an app's name."""
    status = view.status
    if status.detail:
        return without_home(status.detail)
    if not status.is_served:
        if status.taken:
            return f"{counted(len(status.taken), 'server')} of its own can be put back"
        if not status.found:
            return "Its settings are not on this computer"
        own = counted(len(status.outside), "server") if status.outside else "no servers"
        return f"Has {own} of its own"
    said = _served(view, restart)
    return f"{len(status.outside):,} outside Moorings · {said}" if status.outside else said


def _served(view: AppToolView, restart: str) -> str:
    status, app = view.status, view.status.app
    if view.needs_entry:
        return "Needs the “moorings” entry to get your other connectors"
    if view.is_over_limit:
        return view.limit_warning
    if restart:
        return restart
    if not (view.use.listed_at or view.use.connections):
        return f"Not used yet. Start {app.title}, or restart it, to load your tools"
    tools = (
        f"{counted(sum(not e.wraps for e in view.tools), 'tool')} by search"
        if view.searches
        else cost(view.tools)
    )
    if status.in_place:
        own = f"{counted(len(status.in_place), 'server')} in place"
        tools = f"{own} · {tools}" if view.tools and status.state is AppState.CONNECTED else own
    if view.is_near_limit:
        tools = f"{view.count:,} tools, near its limit of {app.tool_limit:,}"
    return f"{tools} · {last_use(view.use)}"
