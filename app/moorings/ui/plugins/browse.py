"""The Browse tab: search the marketplaces, and install one plugin or several."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from moorings.hub.snapshot import Snapshot
from moorings.sources.plugins.marketplaces.model import NOT_REVIEWED, ListedPlugin, Marketplace
from moorings.ui.context import Context
from moorings.ui.plugins.install import InstallListedDialog, InstallSeveralDialog
from moorings.ui.plugins.listed_rows import ACTION, TICK, ListedDelegate, ListedRow, action_for
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.choices import Chip
from moorings.ui.widgets.labels import ElidedLabel
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Stack, column, holder, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.row_view import RowView

_MOST_CATEGORIES = 20  # the rest are found by typing them


class BrowseTab(QWidget):
    changed = Signal()  # its rows, or which of them is open

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._words = ""
        self._open: ListedPlugin | None = None
        self._ticked: dict[str, ListedPlugin] = {}
        self._found: Sequence[ListedPlugin] = ()
        self._marketplaces: Sequence[Marketplace] = ()
        self._titles: dict[str, str] = {}
        self._asked: object = None  # what the latest search depended on
        self._answered: object = None
        self._scrolled_for: object = None
        self._is_searching = False

        self._marketplace = Dropdown("Marketplace", [("", "All marketplaces")])
        self._category = Dropdown("Category", [("", "All categories")])
        self._updates = Chip("Updates")
        self.list: RowView[ListedRow] = RowView("Plugins to install", ListedDelegate())
        self._wider = Button("Look everywhere", lambda: self.show_only(""))
        self._none = EmptyState("mdi6.magnify", self._wider)
        self._views = Stack(self.list, self._none)
        self._install = Button("", self._install_ticked, Look.PRIMARY, small=True)
        self._untick = Button("Clear", self._clear_ticks, small=True)
        self._untick.setAccessibleName("Clear the ticks")
        caution = ElidedLabel(NOT_REVIEWED, Type.SMALL, "muted")
        filters = row(self._marketplace, self._category, self._updates, STRETCH)
        foot = holder(row(caution, self._untick, self._install, grow=caution))
        foot.setMinimumHeight(self._untick.sizeHint().height())
        for each in (filters, foot):
            each.setContentsMargins(0, 0, px(GUTTER), 0)
        self.setLayout(
            column(filters, self._views, foot, gap=10, margins=(0, 0, 0, 10), grow=self._views)
        )
        self._marketplace.chosen.connect(self._offer_categories)
        for signal in (self._marketplace.chosen, self._category.chosen, self._updates.toggled):
            signal.connect(self._search)
        self.list.used.connect(self._use)
        self._show_rows()

    @property
    def open_row(self) -> ListedRow | None:
        return self._row(self._open) if self._open else None

    def display(self, snapshot: Snapshot, words: str) -> None:
        self._words = words
        if snapshot.marketplaces != self._marketplaces:
            self._marketplaces = snapshot.marketplaces
            self._titles = {each.name: each.title for each in snapshot.marketplaces}
            self._marketplace.set_options([("", "All marketplaces"), *self._titles.items()])
            self._ticked = {k: v for k, v in self._ticked.items() if v.marketplace in self._titles}
            self._offer_categories()
        count = sum(each.has_update for each in snapshot.plugins)
        self._updates.set_label(f"Updates · {count}")
        self._updates.setVisible(bool(count))
        self._updates.setChecked(self._updates.isChecked() and bool(count))
        self._search()

    def show_only(self, marketplace: str) -> None:
        self._marketplace.select(marketplace)
        self._category.select("")
        self._updates.setChecked(False)
        self._offer_categories()
        self._search()

    def close_row(self) -> None:
        self._open = None
        self._show_rows()

    def install(self, plugin: ListedPlugin) -> None:
        InstallListedDialog(self._context, plugin)

    def _offer_categories(self) -> None:
        shown = (e for e in self._marketplaces if self._marketplace.value in ("", e.name))
        counts = Counter(category for each in shown for category in each.categories)
        common = sorted(category for category, _ in counts.most_common(_MOST_CATEGORIES))
        self._category.set_options([("", "All categories"), *((each, each) for each in common)])
        self._category.setVisible(bool(common))

    def _search(self) -> None:
        """One search at a time. Keys that are typed meanwhile are answered together."""
        mine = [(e.name, e.revision, e.has_update) for e in self._context.client.snapshot.plugins]
        self._asked = (self._query(), mine, [each.revision for each in self._marketplaces])
        if self._asked != self._answered and not self._is_searching:
            self._is_searching = True
            self._context.client.start(self._catch_up())

    def _query(self) -> tuple[str, str, str, bool]:
        return self._words, self._marketplace.value, self._category.value, self._updates.isChecked()

    async def _catch_up(self) -> None:
        try:
            while self._answered != self._asked:
                self._answered = self._asked
                await self._answer(*self._query())
        finally:
            self._is_searching = False

    async def _answer(self, words: str, marketplace: str, category: str, updates: bool) -> None:
        self._found = await self._context.client.ask(
            lambda hub: hub.marketplaces.search(words, marketplace, category, updates=updates)
        )
        if self._open or self._ticked:
            latest = {each.id: each for each in self._found}
            self._open = self._open and latest.get(self._open.id)
            ticked = (latest.get(key, each) for key, each in self._ticked.items())
            self._ticked = {each.id: each for each in ticked if action_for(each)}
        is_narrowed = bool(marketplace or category or updates)
        self._wider.setVisible(is_narrowed)
        problems = [e.problems[0] for e in self._marketplaces if e.problems and not e.plugins]
        self._none.say("No plugin matches", " ".join(dict.fromkeys(problems)))
        self._views.setCurrentWidget(self.list if self._found else self._none)
        self._show_rows()
        if (query := (words, marketplace, category, updates)) != self._scrolled_for:
            self._scrolled_for = query
            self.list.scrollToTop()

    def _row(self, plugin: ListedPlugin) -> ListedRow:
        is_ticked = bool(self._ticked) and plugin.id in self._ticked
        return ListedRow(
            plugin, self._titles.get(plugin.marketplace, ""), is_ticked, plugin is self._open
        )

    def _show_rows(self) -> None:
        self.list.set_rows([self._row(each) for each in self._found])
        verbs = sorted({action_for(each) for each in self._ticked.values()})
        self._install.set_label(f"{' and '.join(verbs).capitalize()} {len(self._ticked)}")
        for each in (self._install, self._untick):
            each.setVisible(bool(self._ticked))
        self.changed.emit()

    def _use(self, used: ListedRow, control: str) -> None:
        if control == ACTION:
            self.install(used.plugin)
            return
        if control != TICK:
            self._open = used.plugin
        elif self._ticked.pop(used.key, None) is None:
            self._ticked[used.key] = used.plugin
        self._show_rows()

    def _clear_ticks(self) -> None:
        self._ticked = {}
        self.list.setFocus()
        self._show_rows()

    def _install_ticked(self) -> None:
        plugins = list(self._ticked.values())
        self._clear_ticks()
        InstallSeveralDialog(self._context, plugins)
