"""The Connectors page: what do I have, and does it work?"""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from moorings.connectors.model import ConnectorView
from moorings.hub.snapshot import Snapshot
from moorings.hub.startup_preview import startup_preview
from moorings.ui.apps.first_steps import FirstSteps
from moorings.ui.connectors.cards import EntryCard
from moorings.ui.connectors.catalog import CatalogTab, FirstRun
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.connectors.rows import ORDERS, REMEDY, SWITCH, ConnectorItem, ConnectorList
from moorings.ui.connectors.selection import SelectionActions
from moorings.ui.connectors.tool_hits import WithToolHits
from moorings.ui.context import Context, Page
from moorings.ui.pending_toggles import PendingToggles
from moorings.ui.settings.notice import SettingsNotice
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.trust.malware import MalwareQuestion
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, Dropdown, IconButton
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import Label
from moorings.ui.widgets.layouts import STRETCH, Stack, column, holder, is_short, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.selection import SelectionBar
from moorings.ui.widgets.split import Split
from moorings.ui.wording import ANY_STATUS, STATUS_FILTERS, STATUSES

if TYPE_CHECKING:
    from moorings.ui.connectors.panel.panel import SidePanel

_YOURS, _CATALOG = range(2)
_MANY = 8  # connectors, from which the list gets its filters
_COMPACT_FROM = 16


class ConnectorsPage(Page):
    title = "Connectors"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.commands = ConnectorActions(context, self)
        self._open: str | None = None
        self._toggles = PendingToggles(context.client, self._redraw)
        self._build()
        self.commands.added.connect(self._welcome)
        self.commands.renamed.connect(self._follow_rename)
        self.commands.inspect.connect(self.inspect)
        self.list.used.connect(self._use_row)
        self._yours.found.connect(self._redraw)
        self._yours.opened.connect(self._inspect_tool)
        self._split.escaped.connect(self._close_panel)
        self._tabs.currentChanged.connect(self._redraw)
        self.catalog.opened.connect(self.commands.read_catalog)
        self.commands.catalog_read.connect(self._show_catalog)
        self._search.textChanged.connect(self._searched)
        context.client.broke.connect(self._show_breakdown)
        clock = QTimer(self, interval=20_000)  # keeps "2 min ago" true
        clock.timeout.connect(self.list.refresh)
        clock.start()
        if not context.client.is_ready:
            self._show_preview()

    @cached_property
    def panel(self) -> "SidePanel":
        """Built when it is first opened: its tabs would delay the first paint."""
        from moorings.ui.connectors.panel.panel import SidePanel

        panel = SidePanel(self.commands)
        panel.closed.connect(self._close_panel)
        self._beside.addWidget(panel)
        panel.show()
        return panel

    def display(self, snapshot: Snapshot) -> None:
        self._notice.display(snapshot)
        if self._tabs.currentIndex() == _CATALOG and is_short(self):
            self._notice.hide()  # or no card would fit
        self._first_steps.display(snapshot)
        if self._tabs.currentIndex() == _CATALOG or not self._notice.isHidden():
            self._first_steps.hide()
        has_room = self._notice.isHidden() and self._first_steps.isHidden()
        is_due = bool(snapshot.malware) and self._tabs.currentIndex() == _YOURS
        self._question.display(snapshot, has_room and is_due and bool(snapshot.app_statuses))
        searching = bool(self._search.text().strip())
        rows = [self._row(each) for each in snapshot.connectors if self._matches(each)]
        added = {each.catalog_id: each.name for each in reversed(snapshot.connectors)}
        found = self.catalog.matching(self.commands.entries, self._search.text())
        cards = [EntryCard(entry, added.get(entry.id)) for entry in found]
        self._arrange(rows, snapshot)
        self._yours.display(snapshot, self._search.text())
        self.catalog.offer(cards)
        self.first_run.offer(cards)
        self._tabs.setTabText(_YOURS, f"Yours · {len(rows)}" if rows or searching else "Yours")
        self._tabs.setTabText(_CATALOG, f"Catalog · {len(cards)}" if searching else "Catalog")

        if self._tabs.currentIndex() == _CATALOG:
            self._views.setCurrentWidget(self.catalog if self.commands.entries else self._waiting)
        elif not self._yours.is_empty:
            self._views.setCurrentWidget(self._yours)
        elif searching or snapshot.connectors:
            self._views.setCurrentWidget(self._no_match)
        elif snapshot.settings_error:
            self._waiting.say("Your connectors will be back once the file is fixed")
            self._views.setCurrentWidget(self._waiting)
        elif snapshot.missing:
            self._waiting.say("Your connectors will be back once you restore them")
            self._views.setCurrentWidget(self._waiting)
        else:
            self._views.setCurrentWidget(self.first_run)

        if connector := snapshot.connector(self._open) if self._open else None:
            self.panel.display(connector, self.commands.mark(connector))
        self._split.set_open(connector is not None and self._tabs.currentIndex() == _YOURS)

    def find_shortcut(self) -> None:
        if self._split.covers_list:
            self._close_panel()
        self._search.take_focus()

    def refresh_shortcut(self) -> None:
        super().refresh_shortcut()
        self.context.client.send(lambda hub: hub.health.check_all())

    def _build(self) -> None:
        self._search = SearchField("Search connectors and the catalog", "Search")
        self._search.setMaximumWidth(px(240))
        self._tabs = Tabs("Connectors", "Yours", "Catalog")
        self._banner = Banner()
        self._notice = SettingsNotice(self.context)
        self._first_steps = FirstSteps(self.context)
        self._question = MalwareQuestion(self.context)
        actions = SelectionActions(self.commands, self)
        self.list = ConnectorList(lambda rows: actions([each.connector for each in rows]))
        self._status = Dropdown("Show", [(name, name) for name in STATUS_FILTERS])
        self._order = Dropdown("Sort", [(name, name) for name in ORDERS])
        self._density = IconButton("mdi6.view-headline", "Compact rows", self._flip_density)
        self._bar = SelectionBar(self.list, self._status, self._order, self._density)
        for dropdown in (self._status, self._order):
            dropdown.chosen.connect(self._redraw)
        self.list.selection_changed.connect(self._redraw)
        self.catalog = CatalogTab(self.commands)
        self.first_run = FirstRun(self.commands, self.browse)
        self._beside = column()
        self._yours = WithToolHits(self.list, self.context.client)
        self._waiting = EmptyState("mdi6.anchor")
        self._waiting.say("Starting…")
        self._no_match = EmptyState("mdi6.magnify", Button("Look in the catalog", self.browse))
        self._no_match.say("None of your connectors match")
        self._views = Stack(
            self._waiting, self._yours, self._no_match, self.first_run, self.catalog
        )

        add = Button("Add", self.commands.add, Look.PRIMARY, icon="mdi6.plus")
        add.setAccessibleName("Add a connector")
        heading = row(Label(self.title, Type.TITLE), STRETCH, self._search, add, gap=12)
        heading.setStretchFactor(self._search, 4)
        top = column(
            heading,
            self._tabs,
            self._banner,
            self._notice,
            self._first_steps,
            self._question,
            gap=14,
            margins=(0, 0, 24, 0),
        )
        top.addWidget(self._bar)
        top.addWidget(actions.progress)
        self._bar.hide()
        parts = column(top, self._views, gap=14, margins=(24, 24, 0, 0), grow=self._views)
        self._split = Split(holder(parts), holder(self._beside))
        self.setLayout(row(self._split))

    def _arrange(self, rows: list[ConnectorItem], snapshot: Snapshot) -> None:
        total, chosen = len(snapshot.connectors), snapshot.preferences.compact_rows
        is_compact = self._is_crowded(total) if chosen is None else chosen
        self._density.glyph = "mdi6.view-agenda-outline" if is_compact else "mdi6.view-headline"
        self._density.describe("Roomy rows" if is_compact else "Compact rows")
        self._density.update()
        self.list.set_compact(is_compact)
        self.list.order = self._order.value
        self.list.arrange(rows)
        self._bar.say("" if len(rows) == total else f"{len(rows):,} of {total:,}")
        is_needed = total >= _MANY or self._status.value != ANY_STATUS or bool(self.list.selected)
        self._bar.setVisible(is_needed and self._tabs.currentIndex() == _YOURS)

    def _is_crowded(self, total: int) -> bool:
        return total >= (_MANY if is_short(self.context.window) else _COMPACT_FROM)

    def _flip_density(self) -> None:
        on = not self.list.is_compact
        self.context.client.start(
            self.context.client.do_for_good(lambda h: h.settings.set_preference("compact_rows", on))
        )

    def _show_preview(self) -> None:
        if seen := startup_preview(self.context.client.home):
            self.commands.entries = {entry.id: entry for _, entry in seen if entry}
            self.list.set_compact(self._is_crowded(len(seen)))
            self.list.arrange([self._row(connector) for connector, _ in seen])
            self._views.setCurrentWidget(self._yours)

    def _show_catalog(self) -> None:
        self.catalog.set_categories(list(self.commands.entries.values()))
        self._redraw()

    def _redraw(self) -> None:
        if self.context.client.is_ready:
            self.display(self.context.client.snapshot)
        else:  # a switch of the first look moves at once too
            self.list.set_rows([self._row(each.connector) for each in self.list.rows])

    def _searched(self) -> None:
        self.catalog.set_search(self._search.text())
        self._redraw()

    def _matches(self, connector: ConnectorView) -> bool:
        status = STATUSES[connector.status].text
        words = (connector.name, connector.title, connector.place, connector.account, status)
        return STATUS_FILTERS[self._status.value](connector.status) and self._search.matches(*words)

    def _row(self, connector: ConnectorView) -> ConnectorItem:
        on = self._toggles.position(connector.name, connector.settings.enabled)
        return ConnectorItem(
            connector, self.commands.mark(connector), on, connector.name == self._open
        )

    def _show_breakdown(self, reason: str) -> None:
        self._banner.say(Tone.BAD, "Moorings could not start.", reason, detail=reason)
        self._waiting.say("Nothing is running")
        self._views.setCurrentWidget(self._waiting)

    def _use_row(self, used: ConnectorItem, control: str) -> None:
        name, on = used.key, not used.on
        if control == SWITCH:
            self._toggles.flip(name, on, lambda hub: hub.connectors.set_enabled(name, on))
        elif control == REMEDY:
            self.commands.remedy(used.connector)
        else:
            self.inspect(name)

    def browse(self) -> None:
        self._tabs.setCurrentIndex(_CATALOG)

    def _welcome(self, name: str) -> None:
        if self._split.has_room_for_both:  # so that its stages and tools can be watched arriving
            self._open = name
        self._reveal(name)

    def _reveal(self, name: str) -> None:
        self._search.clear()
        self._status.select(ANY_STATUS)
        self._tabs.setCurrentIndex(_YOURS)
        self._redraw()
        self.list.reveal(name)

    def inspect(self, name: str, tab: str = "") -> None:
        self._open = name
        if tab:
            self.panel.open_tab(tab)
        if self._tabs.currentIndex() != _YOURS:
            self._reveal(name)
        self._redraw()
        if self._split.covers_list:
            self.panel.take_focus()

    def remedy(self, connector: ConnectorView) -> None:
        self.commands.remedy(connector)

    def _inspect_tool(self, name: str, tool: str) -> None:
        self.inspect(name, "Tools")
        self.panel.show_tool(tool)

    def _follow_rename(self, old: str, new: str) -> None:
        if self._open == old:
            self._open = new
            self._redraw()

    def _close_panel(self) -> None:
        self._open = None
        self._redraw()
        self.list.setFocus()
