"""The list of the user's connectors: one card a row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QEvent, QRect, QSize, QTimer
from PySide6.QtGui import QPainter

from moorings.base.status import Status
from moorings.connectors.model import ConnectorView
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets import painting
from moorings.ui.widgets.painting import Badge, Mark, placed
from moorings.ui.widgets.row_view import RowState
from moorings.ui.widgets.selection import (
    MenuItem,
    SelectableDelegate,
    SelectableRows,
)
from moorings.ui.wording import REMEDIES, STATUSES, WORST_FIRST, sentence, without_home

REMEDY = "remedy"
SWITCH = "switch"
_HEIGHT = 64
_GAP = 8
_COMPACT_HEIGHT = 38
_COMPACT_GAP = 4
_ROOM_FOR_WORDS = 170
_LEAST_FOR_WORDS = 96  # a shorter start of a sentence says nothing
ORDERS: dict[str, Callable[[ConnectorView], Any] | None] = {
    "Problems first": None,
    "By name": lambda each: each.title.casefold(),
    "By status": lambda each: WORST_FIRST.index(each.status),
    "Most tokens": lambda each: -sum(tool.tokens for tool in each.tools if tool.offered),
    "Last answered": lambda each: -(each.answered_at or 0),
}


@dataclass(frozen=True)
class ConnectorItem:
    connector: ConnectorView
    mark: Mark
    on: bool  # ahead of the settings while a flip is being saved
    is_open: bool  # in the side panel

    @property
    def key(self) -> str:
        return self.connector.name

    @property
    def spoken(self) -> str:
        connector = self.connector
        return f"{connector.title}: {STATUSES[connector.status].text}\n{self.words}"

    @property
    def words(self) -> str:
        """What sets it apart from others of its kind, and how it is doing."""
        connector = self.connector
        apart = connector.account or without_home(connector.place)
        return " · ".join(filter(None, ["" if connector.fault else apart, sentence(connector)]))


class ConnectorDelegate(SelectableDelegate[ConnectorItem]):
    is_compact = False
    longest_name = 0  # in pixels

    def row_size(self, row: ConnectorItem) -> QSize:
        return QSize(0, px(_COMPACT_HEIGHT if self.is_compact else _HEIGHT) + self._gap)

    def tick_box(self, rect: QRect) -> QRect:
        card, side = rect.adjusted(0, 0, 0, -self._gap), px(26 if self.is_compact else 36)
        return placed(QSize(side, side), card, left=card.left() + px(16))

    @property
    def _gap(self) -> int:
        return px(_COMPACT_GAP if self.is_compact else _GAP)

    def controls(self, row: ConnectorItem, rect: QRect) -> dict[str, QRect]:
        card, pill, switch = self._places(row, rect)
        if row.connector.remedy is None:
            return {SWITCH: switch}
        size = painting.button_size(REMEDIES[row.connector.remedy], small=True)
        button = placed(size, card, right=pill.left() - px(10))
        return {REMEDY: button, SWITCH: switch}

    def control_name(self, row: ConnectorItem, control: str) -> str:
        if control == REMEDY and row.connector.remedy:
            return f"{REMEDIES[row.connector.remedy]}, button"
        return f"{row.connector.title}, switch, {'on' if row.on else 'off'}"

    def paint_row(
        self, painter: QPainter, row: ConnectorItem, rect: QRect, state: RowState
    ) -> None:
        c, connector = colors(), row.connector
        card, pill, switch = self._places(row, rect)
        avatar = self.tick_box(rect)
        self.paint_card_and_mark(
            painter, row, card, avatar, state, row.mark, is_open=row.is_open, is_faint=not row.on
        )
        painting.paint_pill(painter, pill, self._badge(row, card))
        painting.paint_switch(painter, switch, row.on, focused=state.focused == SWITCH)
        edge = pill.left()
        if connector.remedy and (button := self.controls(row, rect).get(REMEDY)):
            edge = button.left()
            painting.paint_button(
                painter,
                button,
                REMEDIES[connector.remedy],
                small=True,
                hovered=state.hovered == REMEDY,
                focused=state.focused == REMEDY,
            )
        left = avatar.right() + px(13)
        line = QRect(left, avatar.top() - px(1), edge - left - px(12), px(20))
        below = line.translated(0, px(19))
        if self.is_compact:
            line = placed(line.size(), card, left=left)
            width = self._name_width(row, card, line.width())
            below = line.adjusted(width + px(10), 0, 0, 0)
            line.setWidth(width)
        role = Type.STRONG if self.is_compact else Type.NAME
        painting.paint_name(painter, line, connector.title, role, c.text)
        if below.width() >= min(px(_LEAST_FOR_WORDS) - 1, text_width(row.words, Type.SMALL)):
            painting.paint_text(painter, below, row.words, Type.SMALL, c.muted)
        if connector.status is Status.CONNECTING and not self.is_compact:
            bar = QRect(left, card.bottom() - px(8), min(line.width(), px(220)), px(3))
            painting.paint_progress(painter, bar)

    def _name_width(self, row: ConnectorItem, card: QRect, room: int) -> int:
        """Names share a column while the words fit. A whole name comes before all but a fault."""
        own = text_width(row.connector.title, Type.STRONG)
        width = max(own, min(max(self.longest_name, px(170)), card.width() * 2 // 5))
        if width + px(10) + text_width(row.words, Type.SMALL) <= room:
            return width
        beside_words = room - px(10 + _LEAST_FOR_WORDS)
        is_shared = row.connector.status.is_problem and beside_words >= px(170)
        return min(own, beside_words if is_shared else room)

    def _places(self, row: ConnectorItem, rect: QRect) -> tuple[QRect, QRect, QRect]:
        card = rect.adjusted(0, 0, 0, -self._gap)
        switch = placed(painting.switch_size(), card, right=card.right() - px(11))
        badge = self._badge(row, card)
        size = painting.pill_size(badge)
        size.setWidth(size.width() if badge.text else px(27))
        return card, placed(size, card, right=switch.left() - px(8)), switch

    def _badge(self, row: ConnectorItem, card: QRect) -> Badge:
        """Where the name and the button need its room, the status keeps only its shape."""
        connector, badge = row.connector, STATUSES[row.connector.status]
        if connector.remedy is None:
            return badge
        button = painting.button_size(REMEDIES[connector.remedy], small=True)
        parts = (button, painting.pill_size(badge), painting.switch_size())
        room = card.width() - sum(each.width() for each in parts) - px(29)
        name = min(text_width(connector.title, Type.STRONG), px(170))
        return badge if room >= max(px(_ROOM_FOR_WORDS), name + px(68)) else replace(badge, text="")


class ConnectorList(SelectableRows[ConnectorItem]):
    """Broken connectors come first, but nothing is reordered while the pointer is over it."""

    def __init__(self, actions: Callable[[list[ConnectorItem]], Sequence[MenuItem]]) -> None:
        self._painter = ConnectorDelegate()
        super().__init__("Your connectors", self._painter, actions)
        self.order = next(iter(ORDERS))
        self._latest: Sequence[ConnectorItem] = ()
        self._broken: set[str] = set()
        self._animation = QTimer(self, interval=40)
        self._animation.timeout.connect(self._animate)

    def arrange(self, rows: Sequence[ConnectorItem]) -> None:
        self._latest = rows
        titles = sorted((row.connector.title for row in rows), key=len)[-3:]
        self._painter.longest_name = max((text_width(e, Type.STRONG) for e in titles), default=0)
        busy = {row.key for row in rows if row.connector.status is Status.CONNECTING}
        # One that is trying again keeps its place until we know how that went.
        problems = {row.key for row in rows if row.connector.status.is_problem}
        self._broken = problems | (self._broken & busy)
        rank = ORDERS[self.order] or (lambda each: each.name not in self._broken)
        self.set_rows(self.unmoved(sorted(rows, key=lambda row: rank(row.connector))))
        if not busy:
            self._animation.stop()
        elif not self._animation.isActive():
            self._animation.start()

    @property
    def is_compact(self) -> bool:
        return self._painter.is_compact

    def set_compact(self, is_compact: bool) -> None:
        if is_compact != self._painter.is_compact:
            self._painter.is_compact = is_compact
            self.doItemsLayout()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.arrange(self._latest)

    def _animate(self) -> None:
        for place, row in enumerate(self.rows):
            if row.connector.status is Status.CONNECTING:
                self.update(self.model().index(place, 0))
