"""The Activity page: every call, check and change of state, as it happens."""

from collections.abc import Awaitable, Callable, Iterable
from datetime import date
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from moorings.base.errors import MooringsError
from moorings.history.model import EventFilter
from moorings.hub.snapshot import Snapshot
from moorings.ui.activity.details import Details
from moorings.ui.activity.filters import PAGE, Feed, Filters
from moorings.ui.activity.rows import EventDelegate, EventRow, caller_title, connector_title
from moorings.ui.context import Context, Page
from moorings.ui.pages import PAGES
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Card, EmptyState, SettingRow
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.labels import Label
from moorings.ui.widgets.layouts import STRETCH, Stack, column, holder, row
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge, Look
from moorings.ui.widgets.pickers import pick_place_to_save
from moorings.ui.widgets.row_view import RowView
from moorings.ui.widgets.split import Split
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import counted, short_path

_LOOK_EVERY_MS = 1000
_LIVE = Badge("Live", Tone.GOOD, "mdi6.circle-medium")
_SEARCHING = Badge("Searching", Tone.INFO, "mdi6.sync")


class ActivityPage(Page):
    title = "Activity"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._feed = Feed(context.client, EventFilter())
        self._build()
        self._poll = QTimer(self, interval=_LOOK_EVERY_MS)
        self._poll.timeout.connect(self._look)
        self._filters.changed.connect(self._start_over)
        self.list.used.connect(self._open)
        self.list.verticalScrollBar().valueChanged.connect(self._fill)
        self.details.closed.connect(self._close)
        self._split.escaped.connect(self._close)

    def display(self, snapshot: Snapshot) -> None:
        """The events come from the history, and not with a snapshot."""

    def find_shortcut(self) -> None:
        if self._split.covers_list:
            self._close()
        self._filters.search.setFocus()
        self._filters.search.selectAll()

    def refresh_shortcut(self) -> None:
        self._start_over()

    def showEvent(self, event: QShowEvent) -> None:
        self._start_over()
        self._poll.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()
        if not event.spontaneous():  # so nothing is shown later that has expired or been cleared
            self.details.shown = None
            self._split.set_open(False)

    def _build(self) -> None:
        self._filters = Filters()
        self._trouble = Banner()
        self.list = RowView("Events", EventDelegate())
        self.details = Details(self.context)
        self._events = Card(column(self.list, margins=(6, 4, 0, 4)))
        self._nothing = EmptyState(PAGES[self.title].icon)
        self._nothing.say("Nothing has happened yet", "Calls from your apps show here as they end.")
        self._no_match = EmptyState("mdi6.magnify", Button("Clear filters", self._filters.reset))
        self._no_match.say("Nothing matches")
        self._views = Stack(QWidget(), self._events, self._nothing, self._no_match)
        self._live = Pill(_LIVE)
        self._newer = Button("", self._show_newer, Look.PRIMARY, icon="mdi6.arrow-up", small=True)
        export = Button("Export", lambda: ExportDialog(self.context, self._filters.wanted))
        title, search = Label(self.title, Type.TITLE), self._filters.search
        heading = row(title, self._live, self._newer, STRETCH, search, export, gap=12)
        heading.setStretchFactor(search, 4)
        parts = (heading, self._filters, self._trouble, self._views)
        main = holder(column(*parts, gap=14, margins=24, grow=self._views))
        self._split = Split(main, self.details)
        self.setLayout(row(self._split))
        self._newer.hide()

    def _start_over(self) -> None:
        self._feed = Feed(self.context.client, self._filters.wanted)
        self._live.set_badge(_SEARCHING if self._feed.wanted.words else _LIVE)
        self.list.scrollToTop()
        self._look()

    def _look(self) -> None:
        self._fetch(self._feed.fetch_newer)

    def _fill(self) -> None:
        bar = self.list.verticalScrollBar()
        near_the_end = bar.value() > max(0, bar.maximum() - self.list.height())
        if near_the_end and self._feed.has_older and self._feed.events:
            self._fetch(self._feed.fetch_older)

    def _fetch(self, fetch: Callable[[], Awaitable[None]]) -> None:
        if not self._feed.busy:
            self._feed.busy = True
            self.context.client.start(self._fetching(self._feed, fetch))

    async def _fetching(self, feed: Feed, fetch: Callable[[], Awaitable[None]]) -> None:
        ask, is_first = self.context.client.ask, not feed.loaded
        try:
            await fetch()
            has_news = is_first or bool(feed.waiting)
            if feed is self._feed:
                self._live.set_badge(_LIVE)
                self._redraw(hold=bool(feed.events) and self._is_being_read)
            if has_news:
                servers = await ask(lambda hub: hub.history.servers())
                apps = await ask(lambda hub: hub.history.apps())
                self._filters.servers.offer(self._titles(servers))
                self._filters.apps.offer({app: caller_title(app) for app in apps})
            trouble = await ask(lambda hub: hub.history.trouble())
        except MooringsError as error:
            trouble = str(error)
        finally:
            feed.busy = False
        if trouble:
            self._trouble.say(Tone.WARNING, trouble, "Calls go on as usual.")
        else:
            self._trouble.hide()
            self._fill()  # in case the user reached the end while we were busy
        self._live.setVisible(not (trouble or self._feed.waiting))

    @property
    def _is_being_read(self) -> bool:
        """Rows never move under the pointer, nor while the user is further down."""
        return self.list.is_under_pointer or self.list.verticalScrollBar().value() > 0

    def _redraw(self, *, hold: bool) -> None:
        feed, shown = self._feed, self.details.shown
        if not hold:
            feed.catch_up()
        titles = self._titles({event.server for event in feed.events})
        self.list.set_rows(
            [EventRow(e, titles[e.server], bool(shown and shown.id == e.id)) for e in feed.events]
        )
        count = len(feed.waiting)
        self._newer.set_label(f"{count}{'+' if count == PAGE else ''} new")
        self._newer.setVisible(bool(count))
        if count:
            self._live.hide()
        empty = self._nothing if feed.wanted == EventFilter() else self._no_match
        self._views.setCurrentWidget(self._events if feed.events else empty)

    def _titles(self, servers: Iterable[str]) -> dict[str, str]:
        return {name: connector_title(name, self.context.client.snapshot) for name in servers}

    def _show_newer(self) -> None:
        self._redraw(hold=False)
        self._live.show()
        self.list.scrollToTop()

    def _open(self, used: EventRow) -> None:
        self.details.display(used.event, used.connector)
        self._split.set_open(True)
        self._redraw(hold=True)
        if self._split.covers_list:
            self.details.close_button.setFocus()

    def _close(self) -> None:
        self.details.shown = None
        self._split.set_open(False)
        self._redraw(hold=True)
        self.list.setFocus()


class ExportDialog(Dialog):
    def __init__(self, context: Context, wanted: EventFilter) -> None:
        which = "Every event" if wanted == EventFilter() else "The events that match your filters"
        about = f"{which}, with known secrets blanked."
        super().__init__(context.window, "Export activity", about, "Save as…", width=480)
        self._context = context
        self._wanted = wanted
        self._format = Chips("Format", [("json", "JSON"), ("csv", "CSV")])
        self._format.keep_to_one_line()
        name = "Include requests and results"
        self._private = Switch(name)
        caution = "The last day’s. They can hold your files and messages, so look before sharing."
        self.body.addWidget(SettingRow("Format", "CSV opens in a spreadsheet.", self._format))
        self.body.addWidget(SettingRow(name, caution, self._private))
        self.present()

    def submit(self) -> None:
        ending = self._format.value
        proposed = Path.home() / f"moorings-activity-{date.today()}.{ending}"
        pick_place_to_save(self, "Export activity", self._chosen, proposed)

    def _chosen(self, file: str) -> None:
        self._context.client.start(self.attempt(self._save(Path(file))))

    async def _save(self, path: Path) -> None:
        wanted, private = self._wanted, self._private.isChecked()
        self.confirm.set_label("Saving…")
        try:
            count = await self._context.client.ask(
                lambda hub: hub.history.export(wanted, path, private=private)
            )
        finally:
            self.confirm.set_label("Save as…")
        self._context.toasts.say(f"Saved {counted(count, 'event')} to {short_path(path)}")
