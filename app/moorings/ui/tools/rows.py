"""One tool or skill a row, in columns."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter

from moorings.tools.model import Tool
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets import painting
from moorings.ui.widgets.painting import RIGHT, Badge, paint_text, placed
from moorings.ui.widgets.row_view import WHOLE_ROW, RowState, paint_rule
from moorings.ui.widgets.selection import SelectableDelegate, paint_tick_box
from moorings.ui.wording import effect_of

SWITCH = "switch"
FIGURES = ("Tokens", "Calls", "On")
COLUMNS = ("Tool", "Connector", "Effect", *FIGURES)
_WIDTHS = {
    "Tick": 34,
    "Tool": 0,
    "Connector": 130,
    "Effect": 126,
    "Tokens": 66,
    "Calls": 60,
    "On": 62,
}
# In turn: a column, the width that it shrinks to, and the room for the tool below which it does.
_WITH_LESS_ROOM = (
    ("Connector", 190, 300),
    ("Calls", 0, 260),
    ("Connector", 130, 210),
    ("Tokens", 0, 210),
    ("Effect", 0, 150),
)


@dataclass(frozen=True)
class ToolItem:
    key: str  # a tool's mcp_… name, or a skill's id
    name: str
    description: str
    source: str  # the title of its connector or plugin
    tokens: int
    calls: int | None
    on: bool
    withheld: str  # why its switch does not decide
    tool: Tool | None  # None for a skill

    @property
    def effect(self) -> Badge:
        return effect_of(self.tool) if self.tool else Badge("Skill")

    @property
    def spoken(self) -> str:
        state = self.withheld or ("on" if self.on else "off")
        facts = f"{self.source}, {self.effect.text}, about {self.tokens:,} tokens"
        return f"{self.name}: {state}\n{facts}\n{self.description}"

    def rank(self, column: str) -> str | int:
        """Names sort from A, and figures from the largest."""
        ranks: dict[str, str | int] = {
            "Tool": self.name.casefold(),
            "Connector": self.source.casefold(),
            "Effect": self.effect.text,
            "Tokens": -self.tokens,
            "Calls": -(self.calls or 0),
            "On": not self.on or bool(self.withheld),
        }
        return ranks[column]


def _places(rect: QRect, source_width: int) -> dict[str, QRect]:
    widths = _WIDTHS | {"Connector": source_width}
    for spare, width, room_for_tool in _WITH_LESS_ROOM:
        if rect.width() - px(sum(widths.values())) < px(room_for_tool):
            widths[spare] = min(widths[spare], width)
    rest = rect.width() - sum(map(px, widths.values()))
    places, left = {}, rect.left()
    for name, width in widths.items():
        if width or name == "Tool":
            places[name] = QRect(left, rect.top(), px(width) or rest, rect.height())
            left += places[name].width()
    places["On"].adjust(0, 0, -px(6), 0)
    return places


class ToolItemDelegate(SelectableDelegate[ToolItem]):
    _source_width = _WIDTHS["Connector"]

    def fit_to(self, sources: Iterable[str]) -> None:
        longest = text_width(max(sources, key=len, default=""), Type.BODY) * 100 // px(100)
        self._source_width = min(max(_WIDTHS["Connector"], longest + 20), 360)

    def places(self, rect: QRect) -> dict[str, QRect]:
        return _places(rect, self._source_width)

    def row_size(self, row: ToolItem) -> QSize:
        return QSize(0, px(50))

    def tick_box(self, rect: QRect) -> QRect:
        return self.places(rect)["Tick"]

    def controls(self, row: ToolItem, rect: QRect) -> dict[str, QRect]:
        return {SWITCH: placed(painting.switch_size(), rect, right=rect.right())}

    def control_name(self, row: ToolItem, control: str) -> str:
        return f"{row.name}, switch, {row.withheld or ('on' if row.on else 'off')}"

    def paint_row(self, painter: QPainter, row: ToolItem, rect: QRect, state: RowState) -> None:
        c, places, is_selected = colors(), self.places(rect), row.key in self.view.selected
        if is_selected or state.hovered:
            painter.fillRect(rect, QColor(c.info_wash if is_selected else c.hover))
        paint_rule(painter, rect)
        if state.focused == WHOLE_ROW:
            painting.paint_focus(painter, rect, px(6))
        paint_tick_box(painter, places["Tick"], is_selected)
        is_offered = row.on and not row.withheld
        words = places["Tool"].adjusted(0, px(5), -px(16), 0)
        words.setHeight(px(20))
        painting.paint_name(
            painter, words, row.name, Type.CODE_NAME, c.text if is_offered else c.muted
        )
        about = " · ".join(filter(None, (row.withheld, row.description)))
        paint_text(painter, words.translated(0, px(19)), about, Type.SMALL, c.muted)
        source = places["Connector"].adjusted(0, 0, -px(10), 0)
        painting.paint_name(painter, source, row.source, Type.BODY, c.text)
        if place := places.get("Effect"):
            pill = placed(painting.pill_size(row.effect), place, left=place.left())
            painting.paint_pill(painter, pill, row.effect)
        for column, figure in (("Tokens", row.tokens), ("Calls", row.calls)):
            if column in places and figure is not None:
                ink = c.text if figure else c.muted
                paint_text(painter, places[column], f"{figure:,}", Type.BODY, ink, RIGHT)
        painter.setOpacity(0.45 if row.withheld else 1)
        switch = self.controls(row, rect)[SWITCH]
        painting.paint_switch(painter, switch, is_offered, focused=state.focused == SWITCH)
