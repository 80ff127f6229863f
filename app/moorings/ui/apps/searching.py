"""The Search tab: three tools in place of all, what that saves, and which tools stay listed."""

from PySide6.QtGui import QHideEvent

from moorings.ui.apps.switch_rows import SWITCH, AppTab, SwitchDelegate, SwitchRow
from moorings.ui.context import Context
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.cards import Caption, Card, SettingRow
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import ElidedLabel, Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, column, holder, row
from moorings.ui.widgets.row_view import RowView
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import counted, roughly


class _Figure(Card):
    def __init__(self, title: str) -> None:
        self._tokens = Paragraph("…", Type.STRONG)
        self._tools = ElidedLabel(title, Type.SMALL, "muted")
        self._title = title
        super().__init__(column(self._tools, self._tokens, gap=2, margins=(12, 9, 8, 9)))

    def say(self, tools: int, tokens: int) -> None:
        self._tools.setText(f"{self._title}: {counted(tools, 'tool')}")
        self._tokens.setText(f"about {roughly(tokens)} tokens" if tokens else "no tokens")


class SearchTab(AppTab):
    title = "Search"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._measured: object = None
        self._on_top: dict[str, tuple[str, ...]] = {}  # as found, so that rows keep their place
        self._switch = Switch("Tool search", self._flip)
        self._setting = SettingRow("Tool search", "…", self._switch)
        self._without, self._with = _Figure("Without"), _Figure("With search")
        self._filter = SearchField("Filter tools to pin", "Filter tools")
        self._filter.textChanged.connect(lambda: self.display())
        self._list = RowView("Pinned tools", SwitchDelegate())
        self._list.setMinimumHeight(px(108))
        self._list.used.connect(self._pin)
        edge = (0, 0, GUTTER, 0)
        figures = row()
        for figure in (self._without, self._with):
            figures.addWidget(figure, 1)
        head = column(Caption("Pinned tools stay listed"), self._filter, margins=edge)
        self._pins = holder(column(head, self._list, gap=4, grow=self._list))
        parts = column(column(self._setting, figures, gap=12, margins=edge), gap=16)
        parts.addWidget(self._pins, 1000)
        parts.addLayout(column(STRETCH), 1)
        self.setLayout(parts)

    def display(self) -> None:
        view, app = self.view, self.view.status.app
        on = self.toggles.position(app.id, view.searches)
        self._switch.setChecked(on)
        self._switch.setVisible(not view.status.search)
        about = f"{app.title} gets three tools with which it finds and calls all the others."
        if view.status.search:
            about += " It is on, by --search in the app’s own entry."
        elif app.own_search:
            about += " It has a search of its own, so you may not need this."
        self._setting.about.say(about)
        self._pins.setVisible(on and bool(view.tools))
        if on:
            self._list.set_rows(self._rows())
        if (subject := (app.id, view.profile, view.tools)) != self._measured:
            self._measured = subject
            self.context.client.start(self._measure(subject))

    def hideEvent(self, event: QHideEvent) -> None:
        self._on_top.clear()

    def _rows(self) -> list[SwitchRow]:
        app, pinned = self.view.status.app.id, self.view.profile.pinned
        on_top = self._on_top.setdefault(app, pinned)
        return [
            SwitchRow(
                tool.name,
                tool.name,
                f"{tool.tokens:,} tokens · {tool.description}",
                self.toggles.position((app, tool.name), tool.name in pinned),
                is_code=True,
            )
            for tool in sorted(self.view.tools, key=lambda tool: tool.name not in on_top)
            if self._filter.matches(tool.name, tool.description)
        ]

    async def _measure(self, subject: object) -> None:
        status = self.view.status
        saving = await self.context.client.ask(
            lambda hub: hub.profiles.saving(hub.snapshot.tool_view(status))
        )
        if subject is self._measured:
            self._without.say(saving.tools_without, saving.tokens_without)
            self._with.say(saving.tools_with, saving.tokens_with)

    def _flip(self, on: bool) -> None:
        app = self.view.status.app.id
        self.toggles.flip(app, on, lambda hub: hub.profiles.set_search(app, on))

    def _pin(self, used: SwitchRow, control: str) -> None:
        app, on = self.view.status.app.id, not used.on
        if control == SWITCH:
            self.toggles.flip((app, used.key), on, lambda hub: hub.profiles.pin(app, used.key, on))
