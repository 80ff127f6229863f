"""The Try tab: pick a tool, a resource or a prompt, and call it as an app would."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter

from moorings.base.errors import NotFoundError
from moorings.base.status import Status
from moorings.tools.manual_calls import ManualCall, ManualCallKind
from moorings.tools.model import Tool
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.connectors.panel.tab import PanelTab
from moorings.ui.connectors.panel.trying.call_form import CallForm
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.icons import paint_icon
from moorings.ui.widgets import painting
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.layouts import GUTTER, column, holder
from moorings.ui.widgets.row_view import RowDelegate, RowState, RowView, paint_rule
from moorings.ui.wording import STATUSES

_GROUPS = {
    ManualCallKind.TOOL: "Tools",
    ManualCallKind.RESOURCE: "Resources",
    ManualCallKind.TEMPLATE: "Resources",
    ManualCallKind.PROMPT: "Prompts",
}
_MOST_BENCHES = 8


@dataclass(frozen=True)
class ManualCallRow:
    call: ManualCall
    on: bool

    @property
    def key(self) -> str:
        return self.call.key

    @property
    def spoken(self) -> str:
        return f"{self.call.title}{'' if self.on else ': Off'}\n{self.call.description}"


class ManualCallDelegate(RowDelegate[ManualCallRow]):
    def row_size(self, row: ManualCallRow) -> QSize:
        return QSize(0, px(54))

    def paint_row(
        self, painter: QPainter, row: ManualCallRow, rect: QRect, state: RowState
    ) -> None:
        c, call = colors(), row.call
        paint_rule(painter, rect)
        arrow = painting.placed(QSize(px(18), px(18)), rect, right=rect.right() - px(4))
        paint_icon(painter, arrow, "mdi6.chevron-right", c.accent if state.hovered else c.muted)
        left = rect.left()
        if state.focused:
            painting.paint_focus(painter, rect, px(8))
            left += px(8)
        top = rect.top() + px(8 if call.description else 17)
        edge = arrow.left()
        if not row.on:
            off = STATUSES[Status.OFF]
            pill = painting.placed(painting.pill_size(off), rect, right=edge - px(6))
            painting.paint_pill(painter, pill, off)
            edge = pill.left()
        words = QRect(left, top, edge - left - px(8), px(20))
        ink = c.accent if state.hovered else c.text if row.on else c.muted
        painting.paint_text(painter, words, call.title, Type.CODE_NAME, ink)
        words.translate(0, px(19))
        painting.paint_text(painter, words, call.description, Type.SMALL, c.muted)


class TryTab(PanelTab):
    title = "Try"

    def __init__(self, commands: ConnectorActions) -> None:
        super().__init__(commands)
        self._listed: tuple[Tool, ...] | None = None
        self._calls: list[ManualCall] = []
        self._group_names: list[str] = []
        # Looking at something else neither ends a call nor loses what was typed.
        self._forms: dict[tuple[str, str], CallForm] = {}
        self._open: CallForm | None = None
        self._filter = SearchField("Find something to try", "Find something to try")
        self._groups = Chips("What to try")
        self._list: RowView[ManualCallRow] = RowView("Things to try", ManualCallDelegate())
        self._list.setMinimumHeight(px(170))
        self._nothing = EmptyState("mdi6.flask-outline")
        self._filter.textChanged.connect(self._show_list)
        self._groups.chosen.connect(self._show_list)
        self._list.used.connect(lambda row, _: self._pick(row.call))

        self._controls = holder(column(self._filter, self._groups, margins=(0, 0, GUTTER, 4)))
        choices = column(self._controls, self._list, gap=0, grow=self._list)
        choices.addWidget(self._nothing, 1)
        self._picker = holder(choices)
        self._parts = column(self._picker, gap=0, grow=self._picker)
        self.setLayout(self._parts)

    def reset(self) -> None:
        self._listed, self._calls = None, []
        self._filter.clear()
        self._show_list()
        self._switch_to(None)

    def display(self) -> None:
        if self.connector.tools is not self._listed or not self._calls:
            self._listed = self.connector.tools
            self.client.start(self._load(self.connector.name))
        if self._open:
            self._open.display(self.connector)

    async def _load(self, server: str) -> None:
        try:
            calls = await self.client.ask(lambda hub: hub.calls.offered_by(server))
        except NotFoundError:  # removed meanwhile, and the panel closes with it
            return
        if server != self.connector.name:
            return
        self._calls = calls
        names = list(dict.fromkeys(_GROUPS[call.kind] for call in calls))
        if names != self._group_names:
            self._group_names = names
            self._groups.set_options([(name, name) for name in names])
        self._show_list()
        if self._open:
            now = next((each for each in calls if each.key == self._open.call.key), None)
            self._open.follow(now or self._open.call)

    def _show_list(self) -> None:
        typed, group = self._filter.text().strip(), self._groups.value
        off = {tool.name for tool in self._listed or () if not tool.enabled}
        self._list.set_rows(
            [
                ManualCallRow(call, call.through not in off)
                for call in self._calls
                if (typed or _GROUPS[call.kind] == group)
                and self._filter.matches(call.title, call.description)
            ]
        )
        self._controls.setVisible(bool(self._calls))
        self._groups.setVisible(len(self._group_names) > 1 and not typed)
        self._list.setVisible(bool(self._list.rows))
        self._nothing.setHidden(bool(self._list.rows))
        if self._calls:
            self._nothing.say("Nothing matches")
        else:
            self._nothing.say("Nothing to try yet", "Its tools show here once it has connected.")

    def _pick(self, call: ManualCall) -> None:
        key = (call.server, call.key)
        form = self._forms.pop(key, None)
        if form is None:
            form = CallForm(self.commands, call, self._go_back)
            self._parts.addWidget(form, 1)
        idle = [old for old, each in self._forms.items() if not each.is_running]
        for old in idle[: -_MOST_BENCHES + 1]:
            self._forms.pop(old).deleteLater()
        self._forms[key] = form
        form.follow(call)
        form.display(self.connector)
        self._switch_to(form)
        form.take_focus()

    def _go_back(self) -> None:
        self._switch_to(None)
        self._list.setFocus()

    def _switch_to(self, form: CallForm | None) -> None:
        self._open = form
        for each in (self._picker, *self._forms.values()):
            each.setVisible(each is (form or self._picker))
