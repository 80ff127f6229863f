"""One tool a row: its name, what it does, what it costs, and its switch."""

from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter

from moorings.tools.model import Effect
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets import painting
from moorings.ui.widgets.labels import (
    count_lines,
    line_height,
    paint_excerpt,
    paint_wrapped,
    wrapped_height,
)
from moorings.ui.widgets.painting import Badge, placed
from moorings.ui.widgets.row_view import WHOLE_ROW, RowDelegate, RowState, paint_rule
from moorings.ui.wording import EFFECTS, counted

SWITCH = "switch"
REVIEW = "review"
_HEIGHT = 54
_HEADING = 30
_ABOVE_DESCRIPTION = 29
_WIDE = 520  # from which two lines hold as much of a description as three do otherwise


@dataclass(frozen=True)
class ToolRow:
    name: str  # the server's own name for a tool, or "resources" or "prompts"
    description: str
    tokens: int
    on: bool
    destructive: bool = False
    review: Badge | None = None  # it is new or has changed
    is_wrapper: bool = False
    heading: str = ""  # the first row of a group carries it
    expanded: bool = False

    @property
    def key(self) -> str:
        return f"{'wrapper' if self.is_wrapper else 'tool'}:{self.name}"

    @property
    def spoken(self) -> str:
        facts = [
            "on" if self.on else "off",
            f"takes about {self.tokens:,} tokens of each conversation",
        ]
        facts += ["destructive"] if self.destructive else []
        facts += [self.review.text] if self.review else []
        return f"{self.name}: {', '.join(facts)}\n{self.description}"


class ToolDelegate(RowDelegate[ToolRow]):
    follows_width = True

    def __init__(self) -> None:
        super().__init__()
        self._count_lines = lru_cache(4096)(count_lines)  # Qt measures every row at each change

    def row_size(self, row: ToolRow) -> QSize:
        width, most = self._room_for_description()
        if row.expanded:
            text = wrapped_height(row.description, Type.SMALL, width)
        else:
            lines = self._count_lines(row.description, Type.SMALL, width, most)
            text = lines * line_height(Type.SMALL) - px(2)
        height = max(px(_HEIGHT), px(_ABOVE_DESCRIPTION + 10) + text)
        return QSize(0, height + (px(_HEADING) if row.heading else 0))

    def _room_for_description(self) -> tuple[int, int]:
        """Its width, and how many lines of it show until the row is opened."""
        width = self.view.viewport().width()
        return width - painting.switch_size().width() - px(12), 2 if width >= px(_WIDE) else 3

    def controls(self, row: ToolRow, rect: QRect) -> dict[str, QRect]:
        line = _line(row, rect)
        switch = placed(painting.switch_size(), line, right=rect.right() + 1)
        if row.review is None:
            return {SWITCH: switch}
        # It takes the place of the cost, which leaves the name its room.
        first = QRect(line.left(), line.top() + px(6), line.width(), px(22))
        pill = placed(painting.pill_size(row.review), first, right=switch.left() - px(8))
        return {REVIEW: pill, SWITCH: switch}

    def control_name(self, row: ToolRow, control: str) -> str:
        if control == REVIEW:
            return f"Review {row.name}, button"
        return f"{row.name}, switch, {'on' if row.on else 'off'}"

    def paint_row(self, painter: QPainter, row: ToolRow, rect: QRect, state: RowState) -> None:
        c, line = colors(), _line(row, rect)
        controls = self.controls(row, rect)
        switch = controls[SWITCH]
        if row.heading:
            heading = QRect(rect.left(), rect.top() + px(12), rect.width(), px(18))
            painting.paint_text(painter, heading, row.heading.upper(), Type.TAG, c.muted)
            heading.setRight(switch.left() - px(9))
            painting.paint_text(
                painter, heading, "Cost per conversation", Type.SMALL, c.muted, painting.RIGHT
            )
        paint_rule(painter, rect)
        painting.paint_switch(painter, switch, row.on, focused=state.focused == SWITCH)
        tokens = counted(row.tokens, "token")
        width = text_width(tokens, Type.SMALL)
        cost = QRect(switch.left() - px(8) - width, line.top() + px(8), width, px(20))
        edge = switch.left() - px(8)
        if row.review:
            painting.paint_pill(painter, controls[REVIEW], row.review)
            if REVIEW in (state.focused, state.hovered):
                painting.paint_focus(painter, controls[REVIEW], controls[REVIEW].height() / 2)
            edge = controls[REVIEW].left() - px(8)
        else:
            painting.paint_text(painter, cost, tokens, Type.SMALL, c.muted, painting.RIGHT)

        left = line.left()
        if state.focused == WHOLE_ROW:
            painting.paint_focus(painter, QRect(line.topLeft(), rect.bottomRight()), px(8))
            left += px(8)
        words = QRect(left, line.top() + px(8), edge - left, px(20))
        self._paint_name(painter, row, words.adjusted(0, 0, 0 if row.review else -width - px(8), 0))
        width, most = self._room_for_description()
        below = QRect(left, line.top() + px(_ABOVE_DESCRIPTION), width, 0)
        if row.expanded:
            paint_wrapped(painter, below, row.description, Type.SMALL, c.muted)
        else:
            paint_excerpt(painter, below, row.description, Type.SMALL, most, "More")

    def _paint_name(self, painter: QPainter, row: ToolRow, room: QRect) -> None:
        name, role = row.name, Type.CODE_NAME
        if row.is_wrapper:
            name, role = name.capitalize(), Type.STRONG
        if row.destructive and not row.review:
            badge = EFFECTS[Effect.DESTRUCTIVE]
            size = QSize(painting.pill_size(badge).width(), room.height())
            room.setWidth(min(text_width(name, role), room.width() - size.width() - px(6)))
            tag = placed(size, room, left=room.right() + px(6))
            painting.paint_pill(painter, tag, badge)
        painting.paint_name(painter, room, name, role, colors().text if row.on else colors().muted)


def _line(row: ToolRow, rect: QRect) -> QRect:
    top = rect.top() + (px(_HEADING) if row.heading else 0)
    return QRect(rect.left(), top, rect.width(), px(_HEIGHT))
