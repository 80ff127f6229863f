"""Confirm what tools do, where their server does not say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter

from moorings.base.phrases import some_of
from moorings.tools.marks import guess
from moorings.tools.model import Effect, Preset, Tool
from moorings.ui.context import Context
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets import painting
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.painting import Look, placed
from moorings.ui.widgets.row_view import WHOLE_ROW, RowDelegate, RowState, RowView
from moorings.ui.wording import EFFECT_NAMES, counted

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

_HEIGHT = 52


@dataclass(frozen=True)
class MarkRow:
    tool: Tool
    effect: Effect
    connector: str  # its title, where the tools are of several

    @property
    def key(self) -> str:
        return self.tool.name

    @property
    def spoken(self) -> str:
        return f"{self.tool.tool}: {EFFECT_NAMES[self.effect]}\n{self.tool.description}"


class _Delegate(RowDelegate[MarkRow]):
    def row_size(self, row: MarkRow) -> QSize:
        return QSize(0, px(_HEIGHT))

    def controls(self, row: MarkRow, rect: QRect) -> dict[str, QRect]:
        places, right = {}, rect.right() - 2
        for effect, word in reversed(EFFECT_NAMES.items()):
            places[str(effect)] = placed(painting.button_size(word, small=True), rect, right=right)
            right = places[effect].left() - px(4)
        return dict(reversed(places.items()))

    def control_name(self, row: MarkRow, control: str) -> str:
        chosen = ", chosen" * (row.effect == control)
        return f"{row.tool.tool}, {EFFECT_NAMES[Effect(control)]}{chosen}"

    def paint_row(self, painter: QPainter, row: MarkRow, rect: QRect, state: RowState) -> None:
        c, controls = colors(), self.controls(row, rect)
        for name, place in controls.items():
            look = Look.PRIMARY if row.effect == name else Look.QUIET
            hovered, focused = state.hovered == name, state.focused == name
            word = EFFECT_NAMES[Effect(name)]
            painting.paint_button(
                painter, place, word, look, small=True, hovered=hovered, focused=focused
            )
        if state.focused == WHOLE_ROW:
            painting.paint_focus(painter, rect, px(8))
        left = rect.left() + px(8) * (state.focused == WHOLE_ROW)
        line = QRect(left, rect.top() + px(6), controls[Effect.READS].left() - left - px(8), px(20))
        painting.paint_text(painter, line, row.tool.tool, Type.CODE_NAME, c.text)
        about = " · ".join(filter(None, (row.connector, row.tool.description)))
        painting.paint_text(painter, line.translated(0, px(19)), about, Type.SMALL, c.muted)


class MarksDialog(Dialog):
    def __init__(
        self, context: Context, tools: Sequence[Tool], preset: Preset | None = None
    ) -> None:
        """With a `preset`, the tools are of one connector, which then gets that."""
        titles = {each.name: each.title for each in context.client.snapshot.connectors}
        servers = {tool.server: titles[tool.server] for tool in tools}
        about = (
            f"{some_of(servers.values())} {'do' if len(servers) > 1 else 'does'} not say what "
            f"{counted(len(tools), 'tool')} can do. These are guesses from their names, so check "
            "each. Your marks decide presets and read-only scopes, and never skip an approval."
        )
        super().__init__(context.window, "What do these tools do?", about, "Confirm", width=680)
        self._client, self._preset = context.client, preset
        self._list: RowView[MarkRow] = RowView("Tools to mark", _Delegate())
        self._list.set_rows(
            [MarkRow(e, guess(e.tool), servers[e.server] * (len(servers) > 1)) for e in tools]
        )
        self._list.setMinimumHeight(px(_HEIGHT) * min(len(tools), 5))
        self._list.used.connect(self._choose)
        self.body.addWidget(self._list)
        self.present()

    def submit(self) -> None:
        marks: dict[str, dict[str, Effect | None]] = {}
        for each in self._list.rows:
            marks.setdefault(each.tool.server, {})[each.tool.tool] = each.effect
        preset = self._preset

        async def save(hub: "Hub") -> None:
            await hub.tools.mark(marks)
            for server in marks if preset else ():
                assert preset
                await hub.tools.apply_preset(server, preset)

        self._client.start(self.attempt(self._client.do(save)))

    def _choose(self, used: MarkRow, control: str) -> None:
        if control != WHOLE_ROW:
            chosen = replace(used, effect=Effect(control))
            self._list.set_rows([chosen if e.key == used.key else e for e in self._list.rows])
