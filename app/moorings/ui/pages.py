"""The pages, as the sidebar lists them. Each one's code loads when it is first opened."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from moorings.base.status import Remedy
from moorings.hub.snapshot import Snapshot
from moorings.ui.context import Page


@dataclass(frozen=True)
class PageLink:
    title: str  # its class is named after it, as `ui.health.page.HealthPage` is
    icon: str
    attention: Callable[[Snapshot], int] = lambda snapshot: 0  # the number beside its name

    def load(self) -> type[Page]:
        module = import_module(f"moorings.ui.{self.title.lower()}.page")
        kind: type[Page] = getattr(module, f"{self.title}Page")
        return kind


def _connectors_to_review(snapshot: Snapshot) -> int:
    return sum(each.remedy is Remedy.REVIEW_TOOLS for each in snapshot.connectors)


def _plugins_waiting(snapshot: Snapshot) -> int:
    waiting = sum(each.needs_you or bool(each.damage) for each in snapshot.plugins)
    return waiting + bool(snapshot.plugins_error)


def _apps_in_trouble(snapshot: Snapshot) -> int:
    ours = (snapshot.tool_view(status) for status in snapshot.app_statuses if status.has_entry)
    return sum(each.status.needs_repair or each.is_over_limit for each in ours)


def _connectors_in_trouble(snapshot: Snapshot) -> int:
    return sum(connector.status.is_problem for connector in snapshot.connectors)


PAGES = {
    each.title: each
    for each in (
        PageLink("Connectors", "mdi6.power-plug-outline", _connectors_to_review),
        PageLink("Plugins", "mdi6.puzzle-outline", _plugins_waiting),
        PageLink("Tools", "mdi6.tools"),
        PageLink("Apps", "mdi6.apps", _apps_in_trouble),
        PageLink("Health", "mdi6.heart-pulse", _connectors_in_trouble),
        PageLink("Activity", "mdi6.history"),
        PageLink("Settings", "mdi6.cog-outline"),
        PageLink("Help", "mdi6.help-circle-outline"),
    )
}
