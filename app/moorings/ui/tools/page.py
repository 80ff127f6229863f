"""The Tools page: every tool of every connector, with its switch for all apps or in one scope."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent

from moorings.apps.scope_view import scoped_tools
from moorings.hub.snapshot import Snapshot
from moorings.tools.definitions import tokens_in
from moorings.tools.model import Effect
from moorings.tools.scopes import ScopeName
from moorings.tools.switches import is_on
from moorings.ui.context import Context, Page
from moorings.ui.dialogs.marks import MarksDialog
from moorings.ui.hub_client import Command
from moorings.ui.pages import PAGES
from moorings.ui.pending_toggles import PendingToggles
from moorings.ui.theme.fonts import Type, px
from moorings.ui.tools.rows import COLUMNS, FIGURES, SWITCH, ToolItem, ToolItemDelegate
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.headings import SortHeadings
from moorings.ui.widgets.labels import Label
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Pair, Stack, column, holder, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.selection import MenuItem, SelectableRows, SelectionBar
from moorings.ui.wording import (
    EFFECT_FILTERS,
    EFFECT_NAMES,
    counted,
    roughly,
    scope_title,
    scopes_in,
)

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

_SEARCHES = ((False, "In names"), (True, "In descriptions too"))


class ToolsPage(Page):
    title = "Tools"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._toggles = PendingToggles(context.client, self._show_rows)
        self._calls: dict[tuple[str, str], int] = {}
        self._items: list[ToolItem] = []
        self._made_from: tuple[object, ...] = ()
        self._search = SearchField("Search tools", "Search tools")
        self._depth = Dropdown("Search", _SEARCHES)
        self._effect = Dropdown("Effect", EFFECT_FILTERS)
        self._connector = Dropdown("Connector", [(None, "All connectors")])
        self._connector.setMaximumWidth(px(220))
        self._scope = Dropdown("Switches for", [(None, "For all apps")])
        self._painter = ToolItemDelegate()
        self.list = SelectableRows("All tools", self._painter, self._actions)
        self._bar = SelectionBar(self.list)
        self._headings = SortHeadings(self._painter.places, COLUMNS, FIGURES)
        self._empty = EmptyState(
            PAGES[self.title].icon,
            Button("Go to Connectors", context.go_to_connectors, Look.PRIMARY),
        )
        self._empty.say("No tools yet", "They show here once a connector has connected.")
        self._no_match = EmptyState("mdi6.magnify")
        self._no_match.say("No tool matches")
        self._results = Stack(self.list, self._no_match)

        edge = (0, 0, GUTTER, 0)
        search = row(self._search, self._depth, grow=self._search)
        filters = Pair(search, row(self._effect, self._connector, STRETCH), least=250, gap=8)
        top = column(filters, 8, self._bar, self._headings, gap=0, margins=edge)
        self._table = holder(column(top, self._results, gap=0, grow=self._results))
        self._views = Stack(self._empty, self._table)
        title = Label(self.title, Type.TITLE)
        title.setFixedHeight(px(34))
        heading = row(title, STRETCH, self._scope, margins=edge)
        margins = (24, 24, 24 - GUTTER, 0)
        self.setLayout(column(heading, self._views, gap=14, margins=margins, grow=self._views))
        self.list.used.connect(self._use)
        self._search.textChanged.connect(self._show_rows)
        self._headings.sorted.connect(self._show_rows)
        for dropdown in (self._depth, self._effect, self._connector):
            dropdown.chosen.connect(self._show_rows)
        self._scope.chosen.connect(lambda: self.display(context.client.snapshot))

    def show_for(self, scope: ScopeName | None, connector: str | None = None) -> None:
        self._search.clear()
        self._effect.select("")
        self._scope.select(scope)
        self._connector.select(connector)
        self._made_from = ()
        self.display(self.context.client.snapshot)

    def display(self, snapshot: Snapshot) -> None:
        scopes = ((each, f"For {scope_title(each)}") for each in scopes_in(snapshot))
        self._scope.set_options([(None, "For all apps"), *scopes])
        titles = sorted((e.title.casefold(), e.name, e.title) for e in snapshot.connectors)
        self._connector.set_options([(None, "All connectors"), *(each[1:] for each in titles)])
        connectors = [(e.title, e.settings, e.tools) for e in snapshot.connectors]
        made_from = (self._scope.value, snapshot.preferences, snapshot.skills, connectors)
        if made_from != self._made_from:  # thousands of rows are not rebuilt for other news
            self._made_from, self._items = made_from, list(self._all_items(snapshot))
            self._painter.fit_to({each.source for each in self._items})
            self._headings.arrange()
            self._show_rows()

    def find_shortcut(self) -> None:
        self._search.take_focus()

    def showEvent(self, event: QShowEvent) -> None:
        self.context.client.start(self._count_calls())

    async def _count_calls(self) -> None:
        self._calls = await self.context.client.ask(lambda hub: hub.history.calls_by_tool())
        self._made_from = ()
        self.display(self.context.client.snapshot)

    def _all_items(self, snapshot: Snapshot) -> Iterator[ToolItem]:
        scope: ScopeName | None = self._scope.value
        for each in scoped_tools(scope, snapshot.connectors, snapshot.preferences):
            tool, calls = each.tool, self._calls.get((each.tool.server, each.tool.tool), 0)
            words = (tool.name, tool.tool, tool.description, each.connector.title)
            yield ToolItem(*words, tool.tokens, calls, each.is_on, each.withheld, tool)
        for skill in snapshot.skills if scope else ():  # for all apps, the Plugins page has them
            on = scope is None or is_on(skill.id, scope.within(snapshot.preferences).skills)
            words = (skill.id, skill.name, skill.description, skill.plugin)
            yield ToolItem(*words, tokens_in(skill.id + skill.description), None, on, "", None)

    def _show_rows(self) -> None:
        rows = [self._as_shown(each) for each in self._items if self._matches(each)]
        if name := self._headings.column:
            rows.sort(key=lambda each: each.rank(name), reverse=self._headings.is_reversed)
        is_reordered_by_a_flip = name == "On" and len(rows) == len(self.list.rows)
        self.list.set_rows(self.list.unmoved(rows) if is_reordered_by_a_flip else rows)
        on = [each for each in rows if each.on and not each.withheld]
        tokens = roughly(sum(each.tokens for each in on))
        self._bar.say(f"{len(on):,} of {len(rows):,} on · about {tokens} tokens")
        self._scope.setVisible(bool(self._items or self._scope.value))
        self._views.setCurrentWidget(self._table if self._items else self._empty)
        self._results.setCurrentWidget(self.list if rows else self._no_match)

    def _as_shown(self, item: ToolItem) -> ToolItem:
        on = self._toggles.position((self._scope.value, item.key), item.on)
        return item if on == item.on else replace(item, on=on)

    def _matches(self, item: ToolItem) -> bool:
        if self._connector.value not in (None, item.tool and item.tool.server):
            return False
        if self._effect.value not in ("", item.effect.text):
            return False
        return self._search.matches(item.name, *[item.source, item.description] * self._depth.value)

    def _use(self, item: ToolItem, control: str) -> None:
        if control != SWITCH:
            self.list.select(self.list.selected ^ {item.key})
        elif item.withheld:
            self.context.toasts.say(f"{item.name} is withheld here: {item.withheld.lower()}.")
        else:
            key = (self._scope.value, item.key)
            self._toggles.flip(key, not item.on, self._switching([item], not item.on))

    def _actions(self, items: list[ToolItem]) -> list[MenuItem]:
        tools = [each.tool for each in items if each.tool and not each.tool.wraps]
        effects: list[tuple[Effect | None, str]] = [
            *EFFECT_NAMES.items(),
            (None, "What the server says"),
        ]
        marks = [MenuItem(text, partial(self._mark, items, effect)) for effect, text in effects]
        unmarked = [tool for tool in tools if not tool.is_marked]
        propose = partial(MarksDialog, self.context, unmarked) if unmarked else None
        return [
            MenuItem("Switch on", partial(self._switch, items, True)),
            MenuItem("Switch off", partial(self._switch, items, False)),
            MenuItem("Mark as", items=marks if tools else ()),
            MenuItem("Propose marks from names…", propose),
        ]

    def _switch(self, items: Sequence[ToolItem], on: bool) -> None:
        scope = self._scope.value
        noun = "tool" if any(each.tool for each in items) else "skill"
        said = f"Switched {'on' if on else 'off'} {counted(len(items), noun)}"
        where = f"for {scope_title(scope) if scope else 'all apps'}"
        self.context.client.send(self._switching(items, on), f"{said} {where}")

    def _switching(self, items: Sequence[ToolItem], on: bool) -> Command[None]:
        scope, tools = self._scope.value, _by_connector(items)
        skills = [each.key for each in items if each.tool is None]

        async def switch(hub: "Hub") -> None:
            if scope is None:
                await hub.tools.switch_all(tools, on)
            elif tools:
                await hub.profiles.switch_tools(scope, tools, on)
            if scope and skills:
                await hub.profiles.switch_skills(scope, skills, on)

        return switch

    def _mark(self, items: Sequence[ToolItem], effect: Effect | None) -> None:
        own = _by_connector([each for each in items if each.tool and not each.tool.wraps])
        marks = {server: dict.fromkeys(names, effect) for server, names in own.items()}
        said = f"Marked {counted(sum(map(len, own.values())), 'tool')}"
        self.context.client.send(lambda hub: hub.tools.mark(marks), said)


def _by_connector(items: Sequence[ToolItem]) -> dict[str, list[str]]:
    tools: dict[str, list[str]] = {}
    for tool in filter(None, (each.tool for each in items)):
        tools.setdefault(tool.server, []).append(tool.tool)
    return tools
