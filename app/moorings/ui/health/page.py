"""The Health page: problems first, each with its fix, then how each connector has been doing."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QModelIndex, QObject, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent

from moorings.base.status import Status
from moorings.connectors.model import ConnectorView
from moorings.history.model import Period
from moorings.hub.snapshot import Snapshot
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.connectors.selection import SelectionActions
from moorings.ui.context import Context, Page
from moorings.ui.health.cards import ProblemCard, SleepOffer, Tiles, UnprovenCard
from moorings.ui.health.charts import CallsChart, calls_legend, legend
from moorings.ui.health.table import Headings, HealthRow, HealthTable
from moorings.ui.health.wording import NONE, PERIODS, clock, share, size, span_of
from moorings.ui.pages import PAGES
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.trust.why import WhyCard
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import Caption, Card, EmptyState
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import Ink, Label, Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Scroller, Stack, column, holder, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.selection import MenuItem
from moorings.ui.wording import STATUS_FILTERS, counted

if TYPE_CHECKING:
    from moorings.health.dashboard import Dashboard

_REFRESH_MS = 5000
_SOON_MS = 400
_PROBLEMS_AT_FIRST = 5
_ROOM_FOR_SHORTCUT = 600
_MANY = 8  # connectors, from which the table gets its filters


class HealthPage(Page):
    title = "Health"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.dashboard: Dashboard | None = None
        self._commands = ConnectorActions(context, self)
        self._commands.inspect.connect(self._inspect)
        self._cards: dict[str, ProblemCard] = {}
        self._all_problems = False
        self._loading = False
        self._fits_period = True  # to the data, until the user chooses one
        self._refresh = QTimer(self, singleShot=True)
        self._refresh.timeout.connect(self._reload)
        self._build()
        self._commands.catalog_read.connect(self._redraw)

    def display(self, snapshot: Snapshot) -> None:
        self._redraw()
        if self._refresh.remainingTime() > _SOON_MS:
            self._refresh.start(_SOON_MS)

    def ask_why(self, tool: str, app: str) -> None:
        self._why.ask(tool, app)

    def find_shortcut(self) -> None:
        self._why.take_focus()

    def refresh_shortcut(self) -> None:
        self._check_all.click()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def hideEvent(self, event: QHideEvent) -> None:
        self._refresh.stop()
        if not event.spontaneous():  # the problems are at the top, and come first next time too
            self._body.verticalScrollBar().setValue(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_heading()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self._place_headings()
        return False

    def _place_headings(self) -> None:
        card, headings = self._figures, self.headings
        scrolled_past = self._body.verticalScrollBar().value() - card.y()
        top = min(max(px(2), scrolled_past), max(px(2), card.height() - 2 * headings.height()))
        headings.setGeometry(px(6) + 1, top, card.width() - 2 * px(6) - 2, headings.height())
        headings.arrange()
        headings.raise_()

    def _period_chosen(self) -> None:
        self._fits_period = False
        self._reload()

    def _fit_heading(self) -> None:
        has_room = self.width() >= px(_ROOM_FOR_SHORTCUT)
        self._missing.setVisible(has_room and not self._check_all.isHidden())

    def _build(self) -> None:
        self._period = Dropdown("Period", list(PERIODS.items()))
        self._period.select(Period.DAY)
        self._period.chosen.connect(self._period_chosen)
        self._check_all = Button("Check all", lambda: self.context.client.start(self._check()))
        self._tiles = Tiles()
        self._file_trouble, self._offline, self._history_trouble = Banner(), Banner(), Banner()
        self._problems = column(gap=8)
        self._more = Button("", self._show_all_problems, Look.LINK)
        self._problem_list = holder(column(self._problems, self._more))
        self._sleep = SleepOffer(self._let_sleep)
        self._unproven = UnprovenCard(self._commands)
        self._actions = SelectionActions(self._commands, self)
        self.table = HealthTable(self._actions_for)
        self.table.used.connect(lambda used: self._inspect(used.key, "Usage"))
        self.table.selectionModel().currentChanged.connect(self._keep_in_view)
        self._no_match = Paragraph("No connector matches.", Type.BODY, "muted")
        self._no_match.setContentsMargins(px(10), px(12), 0, px(12))
        self._figures = Card(column(42, self.table, self._no_match, gap=0, margins=(6, 2, 6, 4)))
        self._figures.installEventFilter(self)
        self.headings = Headings(self.table, self._figures)
        self.headings.sorted.connect(self._redraw)
        self._search = SearchField("Filter the connectors", "Filter")
        self._search.setMaximumWidth(px(240))
        self._search.textChanged.connect(self._redraw)
        self._status = Dropdown("Status", [(name, name) for name in STATUS_FILTERS])
        self._status.chosen.connect(self._redraw)
        self._filters = holder(row(self._search, self._status, STRETCH))
        self._chart = CallsChart()
        caption = row(Caption("Calls"), STRETCH, calls_legend())
        self._calls = Card(column(caption, self._chart, gap=6, margins=(16, 12, 16, 8)))
        key = column(legend(), margins=(16, 0, 0, 0))
        notes = (self._offline, self._history_trouble)
        self._why = WhyCard(self._commands)
        offers = (self._unproven, self._sleep)
        parts = (
            self._tiles,
            *notes,
            self._problem_list,
            *offers,
            self._calls,
            self._filters,
            self._figures,
            key,
            4,
            self._why,
        )
        self._body = Scroller(column(*parts, STRETCH, gap=12, margins=(0, 0, 0, 24)))
        self._body.verticalScrollBar().valueChanged.connect(self._place_headings)
        add = Button("Go to Connectors", self.context.go_to_connectors, Look.PRIMARY)
        self._empty = EmptyState(PAGES[self.title].icon, add)
        self._empty.say("Nothing to watch yet", "Add a connector, and its health shows here.")
        self._views = Stack(self._body, self._empty)
        title = Label(self.title, Type.TITLE)
        title.setFixedHeight(px(34))
        self._missing = Button("Missing a tool?", self.find_shortcut, Look.QUIET)
        heading = row(title, STRETCH, self._missing, self._period, self._check_all, gap=12)
        top = column(heading, self._file_trouble, gap=14, margins=(0, 0, GUTTER, 0))
        margins = (24, 24, 24 - GUTTER, 0)
        self.setLayout(
            column(
                top, self._views, self._actions.progress, gap=16, margins=margins, grow=self._views
            )
        )
        for hidden_at_first in (self._problem_list, self._figures, self._calls, self._filters):
            hidden_at_first.hide()

    def _reload(self) -> None:
        if not self._loading:
            self._loading = True
            self.context.client.start(self._load(self._period.value))

    async def _load(self, period: Period) -> None:
        try:
            self.dashboard = await self.context.client.ask(
                lambda hub: hub.history.dashboard(period)
            )
            if self._fits_period:
                self._fits_period = False
                self._period.select(self.dashboard.fitting_period)
        finally:
            self._loading = False
            if self.isVisible():
                self._refresh.start(_REFRESH_MS if period is self._period.value else 0)
        self._redraw()

    async def _check(self) -> None:
        self._check_all.setEnabled(False)
        self._check_all.set_label("Checking…")
        try:
            await self.context.client.do(lambda hub: hub.health.check_all())
        finally:
            self._check_all.setEnabled(True)
            self._check_all.set_label("Check all")

    def _redraw(self) -> None:
        client = self.context.client
        connectors = client.snapshot.connectors
        is_empty = client.is_ready and not connectors
        self._views.setCurrentWidget(self._empty if is_empty else self._body)
        for control in (self._period, self._check_all):
            control.setVisible(not is_empty)
        self._fit_heading()
        if error := client.snapshot.settings_error:
            action = ("Open file", self.context.open_settings_file)
            advice = "The last settings that worked stay in use."
            self._file_trouble.say(Tone.BAD, str(error), advice, action=action)
        else:
            self._file_trouble.hide()
        self._show_totals(connectors)
        self._show_problems([each for each in connectors if each.status.is_problem])
        self._unproven.display(connectors)
        if self.dashboard:
            self._show_notes(self.dashboard)
            self._show_figures(self.dashboard, connectors)

    def _show_totals(self, connectors: tuple[ConnectorView, ...]) -> None:
        dashboard, (ready, on) = self.dashboard, self.context.client.snapshot.ready
        statuses = [each.status for each in connectors]
        figures = dashboard.figures.values() if dashboard else ()
        calls, errors = sum(each.calls for each in figures), sum(each.errors for each in figures)
        period = PERIODS[dashboard.period if dashboard else self._period.value]
        problems, memory = (
            sum(e.is_problem for e in statuses),
            dashboard.memory if dashboard else {},
        )
        crashes = sum(dashboard.crashes.values()) if dashboard else 0
        failed = errors / calls if calls else 0
        first, second, third, fourth = self._tiles.tiles
        proven = f"{statuses.count(Status.HEALTHY):,} proven by a real call"
        first.say("Ready", f"{ready} of {on}", proven)
        crashed = f"{crashes:,} {'crash' if crashes == 1 else 'crashes'} in {period}"
        second.say("Need attention", str(problems), crashed, "bad" if problems else "text")
        ink: Ink = "bad" if failed >= 0.2 else "warning" if failed >= 0.05 else "text"
        of_all = f"{errors:,} of {calls:,} in {period}" if calls else f"No calls in {period}"
        third.say("Failed calls", share(failed) if calls else NONE, of_all, ink)
        running = f"{counted(len(memory), 'local server')} running"
        fourth.say("Memory", size(sum(memory.values())) if memory else NONE, running)

    def _show_problems(self, problems: list[ConnectorView]) -> None:
        """A new one goes last, so that no button moves under the pointer."""
        problems.sort(key=lambda each: each.name not in self._cards)
        shown = problems if self._all_problems else problems[:_PROBLEMS_AT_FIRST]
        for name in self._cards.keys() - {each.name for each in shown}:
            gone = self._cards.pop(name)
            gone.hide()
            gone.deleteLater()
        last_statuses = self.dashboard.last_statuses if self.dashboard else {}
        for connector in shown:
            if connector.name not in self._cards:
                self._cards[connector.name] = ProblemCard(self._commands, connector)
                self._problems.addWidget(self._cards[connector.name])
            last = last_statuses.get(connector.name)
            since = last.since if last and last.status is connector.status else None
            self._cards[connector.name].display(connector, since)
        self._more.set_label(f"Show all {len(problems)} problems")
        self._more.setVisible(len(shown) < len(problems))
        self._problem_list.setVisible(bool(problems))

    def _show_notes(self, dashboard: "Dashboard") -> None:
        if dashboard.offline:
            advice = "Checks that need the network are paused, and that time counts as unknown."
            self._offline.say(Tone.INFO, "This computer is offline.", advice)
        else:
            self._offline.hide()
        history = dashboard.history
        if history.trouble:
            self._history_trouble.say(Tone.WARNING, history.trouble, "Calls go on as usual.")
        elif history.damaged_at:
            message = (
                f"The history was damaged, so it starts again from {clock(history.damaged_at)}."
            )
            self._history_trouble.say(Tone.NEUTRAL, message)
        else:
            self._history_trouble.hide()
        largest = max(dashboard.unused, key=lambda name: dashboard.memory[name], default="")
        if unused := self.context.client.snapshot.connector(largest):
            self._sleep.offer(unused, dashboard.memory[largest])
        else:
            self._sleep.hide()

    def _show_figures(self, dashboard: "Dashboard", connectors: tuple[ConnectorView, ...]) -> None:
        period, memory, totals = dashboard.period, dashboard.memory, dashboard.totals
        known = max(1, len(totals))  # so that the bars of a first hour or day fill the chart
        ordered = sorted(
            connectors, key=lambda c: (not c.status.is_problem, c.status is Status.OFF)
        )
        is_wanted = STATUS_FILTERS[self._status.value]
        rows = [
            HealthRow(
                e.name,
                e.title,
                e.status,
                period,
                replace(own, bars=own.bars[-known:]),
                memory.get(e.name),
                dashboard.crashes.get(e.name, 0),
            )
            for e in ordered
            if (own := dashboard.figures.get(e.name))
            and is_wanted(e.status)
            and self._search.matches(e.name, e.title)
        ]
        if column := self.headings.column:
            rows.sort(key=lambda each: each.rank(column), reverse=self.headings.is_reversed)
        self.table.show_rows(rows)
        self._no_match.setVisible(not rows)
        is_narrowed = len(rows) < len(dashboard.figures)
        self._filters.setVisible(len(connectors) >= _MANY or is_narrowed)
        self._chart.show_bars(totals, period)
        self._calls.setVisible(any(each.calls for each in totals))
        self.headings.span = span_of(totals, period)
        self._figures.show()
        self._place_headings()

    def _actions_for(self, rows: list[HealthRow]) -> list[MenuItem]:
        found = (self.context.client.snapshot.connector(each.key) for each in rows)
        return self._actions(chosen) if (chosen := list(filter(None, found))) else []

    def _show_all_problems(self) -> None:
        self._all_problems = True
        self._redraw()

    def _let_sleep(self, name: str, allowed: bool) -> None:
        self.context.client.send(lambda hub: hub.connectors.let_sleep([name], allowed))

    def _keep_in_view(self, index: QModelIndex) -> None:
        if index.isValid() and self.table.hasFocus() and not self.table.is_under_pointer:
            rect = self.table.visualRect(index)
            middle = self.table.viewport().mapTo(self._body.content, rect.center())
            self._body.ensureVisible(0, middle.y(), 0, rect.height() + self.headings.height())

    def _inspect(self, name: str, tab: str = "") -> None:
        self.context.go_to_connectors().inspect(name, tab)


def ask_why(context: Context, app: str, tool: str = "") -> None:
    """Go to “Why can't my agent see this tool?” from another page."""
    context.go_to(HealthPage).ask_why(tool, app)
