"""The words, shapes and colours in which the window shows the core's states."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from moorings.apps.known import app_title
from moorings.base.phrases import counted as counted
from moorings.base.status import Remedy, Status
from moorings.connectors.model import ConnectorView
from moorings.hub.snapshot import Snapshot
from moorings.server_requests.model import SamplingTotals
from moorings.tools.model import Effect, Tool
from moorings.tools.scopes import ScopeName
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.painting import Badge

STATUSES = {
    Status.HEALTHY: Badge("Healthy", Tone.GOOD, "mdi6.check-bold"),
    Status.CONNECTED: Badge("Connected", Tone.INFO, "mdi6.record-circle-outline"),
    Status.CONNECTING: Badge("Connecting", Tone.INFO, "mdi6.sync"),
    Status.ASLEEP: Badge("Asleep", Tone.NEUTRAL, "mdi6.moon-waning-crescent"),
    Status.OFF: Badge("Off", Tone.NEUTRAL, "mdi6.power"),
    Status.DEGRADED: Badge("Degraded", Tone.WARNING, "mdi6.alert"),
    Status.NEEDS_YOU: Badge("Needs you", Tone.WARNING, "mdi6.exclamation-thick"),
    Status.FAILING: Badge("Failing", Tone.BAD, "mdi6.close-thick"),
}

WORST_FIRST = (
    Status.FAILING,
    Status.NEEDS_YOU,
    Status.DEGRADED,
    Status.CONNECTING,
    Status.CONNECTED,
    Status.HEALTHY,
    Status.ASLEEP,
    Status.OFF,
)
ANY_STATUS = "Any status"
STATUS_FILTERS: dict[str, Callable[[Status], bool]] = {
    ANY_STATUS: lambda status: True,
    "Need attention": lambda status: status.is_problem,
    "Healthy": lambda status: status is Status.HEALTHY,
    "Not proven": lambda status: status in (Status.CONNECTED, Status.ASLEEP),
    "Off": lambda status: status is Status.OFF,
}

REMEDIES = {
    Remedy.RETRY: "Try again",
    Remedy.EDIT: "Edit",
    Remedy.EDIT_FILE: "Open file",
    Remedy.SET_SECRET: "Add secret",
    Remedy.REPLACE_SECRET: "Replace secret",
    Remedy.UNLOCK_KEYRING: "Unlock keyring",
    Remedy.SHOW_LOG: "Show log",
    Remedy.GET_NODE: "Get Node.js",
    Remedy.CHOOSE_CHECK: "Choose a check",
    Remedy.CANCEL_INSTALL: "Cancel",
    Remedy.SIGN_IN: "Sign in",
    Remedy.SHOW_ADVISORIES: "Review",
    Remedy.UPDATE: "Update",
    Remedy.CONNECT_PLUGIN: "Connect now",
    Remedy.REPAIR: "Repair",
    Remedy.ALLOW_HOST: "Allow",
    Remedy.SANDBOX: "Sandbox…",
    Remedy.REVIEW_TOOLS: "Review",
}
EFFECTS = {
    Effect.CHANGES: Badge("May change things", Tone.WARNING),
    Effect.DESTRUCTIVE: Badge("Destructive", Tone.BAD),
}
EFFECT_NAMES = {
    Effect.READS: "Read-only",
    Effect.CHANGES: "Changes things",
    Effect.DESTRUCTIVE: "Destructive",
}
NOT_MARKED = Badge("Not marked")
_MARKED = {
    effect: Badge(EFFECT_NAMES[effect], tone)
    for effect, tone in zip(EFFECT_NAMES, (Tone.GOOD, Tone.WARNING, Tone.BAD), strict=True)
}
EFFECT_GROUPS = tuple(each.text for each in (*_MARKED.values(), NOT_MARKED))
EFFECT_FILTERS = (("", "Any effect"), *((each, each) for each in EFFECT_GROUPS))
DENIED = Badge("Denied", Tone.NEUTRAL, "mdi6.hand-back-left")
CHANGED = Badge("Changed: review", Tone.WARNING)
NEW = Badge("New: review", Tone.WARNING)


def effect_of(tool: Tool) -> Badge:
    return _MARKED[tool.effect] if tool.is_marked else NOT_MARKED


def spent(spending: SamplingTotals) -> str:
    counts = (
        (spending.requests, "request"),
        (spending.errors, "error"),
        (spending.tokens, "token"),
    )
    return " · ".join(counted(*each) for each in counts)


def roughly(number: int) -> str:
    """Two significant digits, which is all that an estimate has."""
    return f"{round(number, 2 - len(str(number))):,}"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    if seconds < 60:
        return "just now"
    if seconds < 3600:
        return f"{seconds // 60:.0f} min ago"
    if seconds < 86400:
        return f"{counted(int(seconds // 3600), 'hour')} ago"
    return f"{counted(int(seconds // 86400), 'day')} ago"


def duration(seconds: float) -> str:
    for length, unit in ((3600, "hour"), (60, "minute")):
        if seconds % length == 0:
            return counted(int(seconds // length), unit)
    return f"{seconds:g} seconds"


def latency(ms: float) -> str:
    return f"{max(1, round(ms))} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


def short_path(path: Path) -> str:
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


def without_home(text: str) -> str:
    """Shorten the paths in a sentence from the core."""
    return text.replace(f"{Path.home()}{os.sep}", f"~{os.sep}")


def sentence(connector: ConnectorView) -> str:
    """The one line under a connector's name."""
    if connector.status is Status.OFF:
        return "Turned off"
    if connector.status is Status.CONNECTING:
        return connector.activity or "Starting…"
    if connector.fault:
        return without_home(connector.fault.message)
    if connector.checking:
        state = "checking…"
    elif changed := [tool for tool in connector.tools if tool.change]:
        state = f"{len(changed):,} {'held for review' if changed[0].held else 'changed'}"
    elif connector.status is Status.ASLEEP:
        state = "starts on first use"
    elif connector.answered_at:
        state = f"answered a real call {ago(connector.answered_at)}"
    else:
        state = "listed, not proven by a call yet"
    tools = connector.own_tools
    on = sum(tool.enabled for tool in tools)
    share = "" if on == len(tools) else f"{on:,} of "
    return f"{share}{counted(len(tools), 'tool')} · {state}"


def scope_title(scope: ScopeName) -> str:
    return app_title(scope.name) if scope.kind == "apps" else scope.name


def scopes_in(snapshot: Snapshot) -> list[ScopeName]:
    """The apps that are here or have a scope, and then the projects."""
    here = (e.app.id for e in snapshot.app_statuses if e.found or e.has_entry)
    used = ("http" for use in snapshot.apps if use.app.startswith("http"))
    apps = dict.fromkeys([*here, *snapshot.preferences.apps, *used])
    return [*(ScopeName("apps", e) for e in apps), *(e.scope() for e in snapshot.projects)]


def worst_status(snapshot: Snapshot) -> Badge:
    statuses = [each.status for each in snapshot.connectors if each.status is not Status.OFF]
    ready, on = snapshot.ready
    text = f"{ready} of {on} ready"
    if snapshot.settings_error:
        return Badge("Error in settings", Tone.BAD, "mdi6.close-circle-outline")
    if missing := snapshot.missing:
        tone = Tone.BAD if missing.all_are_gone else Tone.WARNING
        return Badge(f"{len(missing.names):,} missing", tone, "mdi6.alert-circle-outline")
    if not statuses:
        return Badge("Nothing is on", Tone.NEUTRAL, "mdi6.circle-outline")
    if Status.FAILING in statuses:
        return Badge(text, Tone.BAD, "mdi6.close-circle-outline")
    if any(each.is_problem for each in statuses):
        return Badge(text, Tone.WARNING, "mdi6.alert-circle-outline")
    if ready < on:
        return Badge(text, Tone.INFO, "mdi6.sync")
    return Badge(text, Tone.GOOD, "mdi6.check-circle-outline")


def serving(snapshot: Snapshot) -> Badge:
    if apps := snapshot.served:
        return Badge(f"Serving {counted(len(apps), 'app')}", Tone.GOOD, "mdi6.access-point")
    return Badge("No app is using it", Tone.NEUTRAL, "mdi6.access-point")


def granted_place(written: str) -> str:
    """A folder or file of a sandbox's."""
    if written.startswith("${mooringsHome}"):
        return f"its own {written.rpartition('/')[2]}"
    return without_home(written).replace("${workspaceFolder}", "The app’s project")
