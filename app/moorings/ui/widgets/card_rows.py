"""Rows with a mark, a sentence, a status and at most one button: apps, projects and plugins."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets import painting
from moorings.ui.widgets.buttons import Dropdown
from moorings.ui.widgets.layouts import GUTTER, column
from moorings.ui.widgets.painting import Badge, Mark, placed
from moorings.ui.widgets.row_view import RowDelegate, RowState, paint_card
from moorings.ui.widgets.selection import MenuItem, SelectableDelegate, SelectableRows, SelectionBar

STEP = "step"
_HEIGHT = 64
_GAP = 8


@dataclass(frozen=True)
class CardRow:
    key: str
    mark: Mark
    sentence: str
    badge: Badge
    step: str | None = None  # what its button says
    is_open: bool = False

    @property
    def spoken(self) -> str:
        return f"{self.mark.title}: {self.badge.text}\n{self.sentence}"


class CardDelegate(RowDelegate[CardRow]):
    def row_size(self, row: CardRow) -> QSize:
        return QSize(0, px(_HEIGHT) + px(_GAP))

    def controls(self, row: CardRow, rect: QRect) -> dict[str, QRect]:
        card, pill = _places(row, rect)
        if row.step is None:
            return {}
        size = painting.button_size(row.step, small=True)
        return {STEP: placed(size, card, right=pill.left() - px(10))}

    def control_name(self, row: CardRow, control: str) -> str:
        return f"{row.step}, {row.mark.title}, button"

    def paint_row(self, painter: QPainter, row: CardRow, rect: QRect, state: RowState) -> None:
        c = colors()
        card, pill = _places(row, rect)
        avatar = _avatar(rect)
        self.paint_surface(painter, row, card, avatar, state)
        painting.paint_pill(painter, pill, row.badge)
        edge = self.controls(row, rect).get(STEP, pill)
        if row.step:
            hovered, focused = state.hovered == STEP, state.focused == STEP
            painting.paint_button(
                painter, edge, row.step, small=True, hovered=hovered, focused=focused
            )
        left = avatar.right() + px(13)
        line = QRect(left, avatar.top() - px(1), edge.left() - left - px(12), px(20))
        painting.paint_name(painter, line, row.mark.title, Type.NAME, c.text)
        line.translate(0, px(19))
        painting.paint_text(painter, line, row.sentence, Type.SMALL, c.muted)

    def paint_surface(
        self, painter: QPainter, row: CardRow, card: QRect, avatar: QRect, state: RowState
    ) -> None:
        paint_card(painter, card, state, is_open=row.is_open)
        painting.paint_avatar(painter, avatar, row.mark)


class _SelectableCards(CardDelegate, SelectableDelegate[CardRow]):
    view: SelectableRows[CardRow]

    def tick_box(self, rect: QRect) -> QRect:
        return _avatar(rect)

    def paint_surface(
        self, painter: QPainter, row: CardRow, card: QRect, avatar: QRect, state: RowState
    ) -> None:
        self.paint_card_and_mark(painter, row, card, avatar, state, row.mark, is_open=row.is_open)


class CardList(QWidget):
    """Cards that can be selected, under a bar with their order and their actions."""

    def __init__(
        self,
        name: str,
        orders: Iterable[str],
        actions: Callable[[list[str]], Sequence[MenuItem]],
        redraw: Callable[[], None],
    ) -> None:
        """`actions` is given the keys of the rows."""
        super().__init__()
        self.list = SelectableRows(
            name, _SelectableCards(), lambda rows: actions([e.key for e in rows])
        )
        self.order = Dropdown("Sort", [(each, each) for each in orders])
        self._bar = SelectionBar(self.list, self.order)
        self._bar.setContentsMargins(0, 0, px(GUTTER), 0)
        self.setLayout(column(self._bar, self.list, gap=10, grow=self.list))
        self.order.chosen.connect(lambda: redraw())

    def display(self, rows: Sequence[CardRow], total: int) -> None:
        self.list.set_rows(self.list.unmoved(rows))
        self._bar.say("" if len(rows) == total else f"{len(rows):,} of {total:,}")


def _avatar(rect: QRect) -> QRect:
    card = rect.adjusted(0, 0, 0, -px(_GAP))
    return placed(QSize(px(36), px(36)), card, left=card.left() + px(16))


def _places(row: CardRow, rect: QRect) -> tuple[QRect, QRect]:
    card = rect.adjusted(0, 0, 0, -px(_GAP))
    return card, placed(painting.pill_size(row.badge), card, right=card.right() - px(15))
