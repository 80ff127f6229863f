"""The side panel: how far a connector got, what is wrong, and its tabs."""

from dataclasses import replace

from PySide6.QtGui import QResizeEvent

from moorings.base.status import Remedy, Stage, StageResult, Status
from moorings.connectors.model import ConnectorView
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.connectors.panel.log import LogTab
from moorings.ui.connectors.panel.settings import SettingsTab
from moorings.ui.connectors.panel.tab import PanelTab
from moorings.ui.connectors.panel.tools import ToolsTab
from moorings.ui.connectors.panel.trying.tab import TryTab
from moorings.ui.connectors.panel.usage import UsageTab
from moorings.ui.theme.fonts import px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.labels import plain_tooltip
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Flow, column, holder, is_short, row
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge, Look, Mark
from moorings.ui.widgets.split import Panel
from moorings.ui.wording import REMEDIES, STATUSES, counted, latency, sentence, without_home

TABS: tuple[type[PanelTab], ...] = (ToolsTab, TryTab, UsageTab, LogTab, SettingsTab)

_STAGES = {
    Stage.REACH: "The program starts, or the address answers",
    Stage.HANDSHAKE: "It speaks MCP",
    Stage.LIST: "It lists its tools",
    Stage.CALL: "It answers a real call",
}


class SidePanel(Panel):
    def __init__(self, commands: ConnectorActions) -> None:
        check = Button("Check now", self._check_now, small=True)
        super().__init__("Connector details", check)
        self._check = check
        self._is_short = False
        self._commands = commands
        self._connector: ConnectorView | None = None
        self.stages = {stage: Pill(Badge("")) for stage in Stage}
        self.fault = Banner()
        self._warnings = Banner()
        dismiss = Button("Dismiss", self._forget_failures, small=True)
        self._dismiss = holder(row(dismiss, STRETCH))
        self._bar = Tabs("Details", *(tab.title for tab in TABS))
        self.tabs = [tab(commands) for tab in TABS]
        self._bar.currentChanged.connect(self._display_tab)

        self._choose = Button(REMEDIES[Remedy.CHOOSE_CHECK], self._remedy, Look.LINK, small=True)
        stages = Flow(*self.stages.values(), self._choose)
        top = column(stages, self.fault, self._dismiss, self._warnings, self._bar, gap=12)
        top.setContentsMargins(0, 0, px(GUTTER), 0)
        parts = column(top, gap=14)
        for tab in self.tabs:  # not stacked, or each would be as tall as the tallest
            parts.addWidget(tab, 1)
        self.set_body(parts)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._connector and is_short(self) != self._is_short:
            self._show_state(self._connector)

    def take_focus(self) -> None:
        self._bar.setFocus()

    def open_tab(self, title: str) -> None:
        self._bar.setCurrentIndex([tab.title for tab in TABS].index(title))

    def show_tool(self, name: str) -> None:
        next(tab for tab in self.tabs if isinstance(tab, ToolsTab)).show_tool(name)

    def display(self, connector: ConnectorView, mark: Mark) -> None:
        if self._connector and self._connector.name != connector.name:
            for tab in self.tabs:
                tab.reset()
        self._connector = connector
        self.set_head(mark, connector.title, connector.origin)
        self._check.set_label("Checking…" if connector.checking else "Check now")
        self._check.setVisible(connector.status is not Status.OFF)
        results = {result.stage: result for result in connector.stages}
        for stage, pill in self.stages.items():
            _show_stage(pill, stage, results.get(stage), connector.status)
        self._show_state(connector)
        self._show_warnings(connector.warnings)
        self._display_tab()

    def _display_tab(self) -> None:
        tab = self.tabs[self._bar.currentIndex()]
        if self._connector:
            tab.connector = self._connector
            tab.display()
        for each in self.tabs:
            each.setVisible(each is tab)

    def _forget_failures(self) -> None:
        if self._connector:
            self._commands.dismiss(self._connector)

    def _remedy(self) -> None:
        if self._connector:
            self._commands.remedy(self._connector)

    def _check_now(self) -> None:
        if self._connector and not self._connector.checking:
            self._commands.check(self._connector)

    def _show_state(self, connector: ConnectorView) -> None:
        self._dismiss.setVisible(connector.status is Status.DEGRADED)
        action, is_brief, self._is_short = None, False, is_short(self)
        if connector.remedy:
            action = (REMEDIES[connector.remedy], lambda: self._commands.remedy(connector))
        if connector.status is Status.CONNECTING:
            self.fault.say(Tone.INFO, sentence(connector), action=action)
        elif fault := connector.fault:
            tone = STATUSES[connector.status].tone
            message = without_home(fault.message)
            advice = f"“{without_home(fault.said)}”\n" if fault.said else ""
            advice += fault.fix_in_window
            self.fault.say(tone, message, advice, action=action, detail=fault.detail)
        elif is_brief := connector.remedy is Remedy.CHOOSE_CHECK and self._is_short:
            self.fault.hide()  # the tools need the room
        elif connector.remedy is Remedy.CHOOSE_CHECK:
            advice = "A harmless call would prove that it works."
            self.fault.say(Tone.INFO, "It has no health check yet.", advice, action=action)
        elif connector.metered:
            advice = "Apps’ calls show whether it works."
            self.fault.say(Tone.NEUTRAL, "It has no check, since every call costs money.", advice)
        else:
            self.fault.hide()
        self._choose.setVisible(is_brief)

    def _show_warnings(self, warnings: tuple[str, ...]) -> None:
        if len(warnings) > 2:
            title = counted(len(warnings), "warning")
            self._warnings.say(Tone.WARNING, title, warnings[0], detail="\n".join(warnings))
        elif warnings:
            self._warnings.say(Tone.WARNING, "", "\n".join(warnings))
        else:
            self._warnings.hide()


def _show_stage(pill: Pill, stage: Stage, result: StageResult | None, status: Status) -> None:
    name = stage.capitalize()
    if result is None:
        badge, outcome = Badge(name, Tone.NEUTRAL, "mdi6.minus"), "not tried"
    elif result.ok:
        text = f"{name} {latency(result.ms)}" if stage is Stage.CALL else name
        badge = Badge(text, Tone.GOOD, "mdi6.check-bold")
        outcome = f"passed in {latency(result.ms)}"
    elif status is Status.NEEDS_YOU:
        badge, outcome = replace(STATUSES[status], text=name), "waits for you"
    else:
        badge, outcome = Badge(name, Tone.BAD, "mdi6.close-thick"), "failed"
    pill.set_badge(badge)
    pill.setAccessibleName(f"{name}: {outcome}")
    pill.setToolTip(plain_tooltip(f"{_STAGES[stage]}: {outcome}"))
