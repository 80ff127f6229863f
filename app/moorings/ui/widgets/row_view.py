"""A list whose rows are painted, and still have buttons and switches for mouse and keyboard.

Up and Down pick a row, Left and Right pick one of its controls, Enter or Space presses it.
With no control picked, Enter opens the row and Space presses its last control.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QAccessible,
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QFrame,
    QListView,
    QScrollArea,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import px
from moorings.ui.widgets.buttons import ENTER_KEYS
from moorings.ui.widgets.labels import announce, plain_tooltip
from moorings.ui.widgets.layouts import keep_gutter
from moorings.ui.widgets.painting import paint_box, paint_focus
from moorings.ui.widgets.repainting import Repainter
from moorings.ui.widgets.tabbing import ancestors, shows_focus

Index = QModelIndex | QPersistentModelIndex
WHOLE_ROW = "row"


class Row(Protocol):
    @property
    def key(self) -> str:
        """What stays the same when the row's content changes."""

    @property
    def spoken(self) -> str:
        """The row in words, for screen readers and the tooltip."""


R = TypeVar("R", bound=Row)


class RowModel(QStringListModel, Generic[R]):
    """Qt holds the keys, so that it can count and lay out rows without waiting for Python."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[R] = []

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.rows[index.row()].spoken
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(self.rows[index.row()].spoken)
        return None

    def find(self, key: str) -> QModelIndex:
        place = next((place for place, row in enumerate(self.rows) if row.key == key), None)
        return QModelIndex() if place is None else self.index(place)

    def set_rows(self, rows: Sequence[R]) -> None:
        if list(rows) == self.rows:
            return
        if [row.key for row in rows] == [row.key for row in self.rows]:
            before, self.rows = self.rows, list(rows)
            changed = [place for place, row in enumerate(rows) if row != before[place]]
            self.dataChanged.emit(self.index(changed[0]), self.index(changed[-1]))
            return
        self.rows = list(rows)
        self.setStringList([row.key for row in rows])


@dataclass(frozen=True)
class RowState:
    hovered: str | None  # a control's name, WHOLE_ROW or None
    focused: str | None


def paint_card(
    painter: QPainter, card: QRect, state: RowState, *, is_open: bool = False, fill: str = ""
) -> None:
    """The surface of a row that stands apart from its neighbours."""
    c = colors()
    border = c.accent if is_open else c.track if state.hovered else c.border
    paint_box(painter, card, px(12), fill or c.surface, border)
    if state.focused == WHOLE_ROW:
        paint_focus(painter, card, px(12))


def paint_rule(painter: QPainter, row: QRect) -> None:
    """The line under a row of a plain list."""
    painter.fillRect(row.left(), row.bottom(), row.width(), 1, QColor(colors().border))


class RowDelegate(QStyledItemDelegate, Generic[R]):
    """Says how big a row is, where its controls are, and how it looks."""

    view: "RowView[R]"
    follows_width = False  # a row's height depends on it

    def row_size(self, row: R) -> QSize:
        raise NotImplementedError

    def controls(self, row: R, rect: QRect) -> dict[str, QRect]:
        """The row's controls by name, from left to right."""
        return {}

    def control_name(self, row: R, control: str) -> str:
        """What a screen reader says when the keyboard reaches the control."""
        raise NotImplementedError

    def paint_row(self, painter: QPainter, row: R, rect: QRect, state: RowState) -> None:
        raise NotImplementedError

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.row_size(self.view.rows[index.row()])

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        row = self.view.rows[index.row()]
        self.paint_row(painter, row, option.rect, self.view.state_of(index))
        painter.restore()


class RowView(QListView, Generic[R]):
    used = Signal(object, str)  # a row, and the name of its control or WHOLE_ROW

    def __init__(self, name: str, delegate: RowDelegate[R]) -> None:
        super().__init__()
        self._model: RowModel[R] = RowModel(self)
        self._delegate = delegate
        self._pointer: QPoint | None = None
        self._pressed: tuple[str, str] | None = None
        self._focused = WHOLE_ROW
        self._repainter = Repainter(self.viewport())
        delegate.view = self
        delegate.setParent(self)
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(delegate)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setAutoScroll(False)  # a click on a half-hidden row must not move it
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(px(24))
        keep_gutter(self)

    @property
    def rows(self) -> list[R]:
        return self._model.rows

    @property
    def current(self) -> R | None:
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    @property
    def is_under_pointer(self) -> bool:
        return self._pointer is not None and self.isVisible()

    def is_pointer_in(self, rect: QRect) -> bool:
        return self._pointer is not None and rect.contains(self._pointer)

    def unmoved(self, rows: Sequence[R]) -> Sequence[R]:
        """While the pointer is over the list, rows keep their order, and new ones go last."""
        if not self.is_under_pointer:
            return rows
        places = {row.key: place for place, row in enumerate(self.rows)}
        return sorted(rows, key=lambda row: places.get(row.key, len(places)))

    def set_rows(self, rows: Sequence[R]) -> None:
        """Show these rows, keeping the current one and the scroll position."""
        current, scrolled = self.current, self.verticalScrollBar().value()
        place = self.currentIndex().row()
        self._model.set_rows(rows)
        if not self.currentIndex().isValid():
            self.executeDelayedItemsLayout()
            if current:
                self.setCurrentIndex(self._model.find(current.key))
            if self.hasFocus():
                self._pick_if_none(place)
            self.verticalScrollBar().setValue(scrolled)

    def reveal(self, key: str) -> None:
        self.setCurrentIndex(self._model.find(key))
        self.scrollTo(self.currentIndex())

    def refresh(self) -> None:
        """Paint the rows again, for what they say about the time."""
        if self.rows:
            ends = (self._model.index(place) for place in (0, len(self.rows) - 1))
            self._repainter.add(*map(self.visualRect, ends))

    def place_of(self, key: str, control: str = WHOLE_ROW) -> QRect:
        index = self._model.find(key)
        return self.visualRect(index) if control == WHOLE_ROW else self._controls(index)[control]

    def place_in_window(self) -> QRect:
        """The part of the current row that is in sight."""
        viewport = self.viewport()
        seen = self.visualRect(self.currentIndex()) & viewport.visibleRegion().boundingRect()
        return (
            QRect() if seen.isEmpty() else seen.translated(viewport.mapTo(self.window(), QPoint()))
        )

    def current_top(self) -> int:
        corner = self.visualRect(self.currentIndex()).topLeft()
        return self.viewport().mapTo(self.window(), corner).y()

    def scroll_current_to(self, top: int) -> None:
        """Bring the current row back to that height in the window, with the panel's help."""
        for area in (*(each for each in ancestors(self) if isinstance(each, QScrollArea)), self):
            bar = area.verticalScrollBar()
            bar.setValue(bar.value() + self.current_top() - top)

    def state_of(self, index: Index) -> RowState:
        pointer = self._pointer
        under_pointer = pointer is not None and self.visualRect(index).contains(pointer)
        has_focus = shows_focus(self) and index == self.currentIndex()
        return RowState(
            hovered=self._control_at(index, pointer) if pointer and under_pointer else None,
            focused=self._focused_control() if has_focus else None,
        )

    def dataChanged(self, first: Index, last: Index, roles: Sequence[int] = ()) -> None:
        if QAccessible.isActive() or not self.uniformItemSizes():
            super().dataChanged(first, last, roles)  # it tells screen readers, and measures again
        else:
            self._repainter.add(self.visualRect(first), self.visualRect(last))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._delegate.follows_width and event.size().width() != event.oldSize().width():
            self.doItemsLayout()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """In a panel that scrolls too, the rest of the list comes into view first."""
        outer = next((each for each in ancestors(self) if isinstance(each, QScrollArea)), None)
        if outer and event.angleDelta().y() < 0:
            bar, foot = outer.verticalScrollBar(), self.mapTo(outer, self.rect().bottomLeft())
            if foot.y() >= outer.height() and bar.value() < bar.maximum():
                event.ignore()
                return
        super().wheelEvent(event)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._repainter.finish()
        super().scrollContentsBy(dx, dy)
        if self._pointer is not None:  # another row is under it now
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(pointer := event.position().toPoint())
        target = self._target(pointer)
        on_control = target is not None and target[1] != WHOLE_ROW
        shape = Qt.CursorShape.PointingHandCursor if on_control else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = self._target(event.position().toPoint()) if is_left else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = None  # the first click may have put something else under the pointer

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and pressed == self._target(event.position().toPoint()):
            index = self._model.find(pressed[0])
            self.setCurrentIndex(index)
            self.used.emit(self.rows[index.row()], pressed[1])

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._pick_if_none(0)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.current, event.key()
        if event.isAutoRepeat() and key in (*ENTER_KEYS, Qt.Key.Key_Space):
            return
        stops = [WHOLE_ROW, *self._controls(self.currentIndex())]
        focused = self._focused_control()
        if row and key in ENTER_KEYS:
            self.used.emit(row, focused)
        elif row and key == Qt.Key.Key_Space:
            self.used.emit(row, stops[-1] if focused == WHOLE_ROW else focused)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and not self.isWrapping():
            step = 1 if key == Qt.Key.Key_Right else -1
            self._focused = stops[(stops.index(focused) + step) % len(stops)]
            if row and self._focused != WHOLE_ROW:
                announce(self, self._delegate.control_name(row, self._focused))
        else:
            super().keyPressEvent(event)
            if self.current is not row:
                self.scrollTo(self.currentIndex())
        self.viewport().update()

    def _point_at(self, pointer: QPoint | None) -> None:
        for point in (self._pointer, pointer):
            if point is not None:
                self.update(self.indexAt(point))
        self._pointer = pointer

    def _pick_if_none(self, place: int) -> None:
        """With no current row, the focus would show nowhere."""
        if self.rows and self.current is None:
            self._focused = WHOLE_ROW
            self.setCurrentIndex(self._model.index(min(max(place, 0), len(self.rows) - 1)))

    def _focused_control(self) -> str:
        return self._focused if self._focused in self._controls(self.currentIndex()) else WHOLE_ROW

    def _controls(self, index: Index) -> dict[str, QRect]:
        if not index.isValid():
            return {}
        return self._delegate.controls(self.rows[index.row()], self.visualRect(index))

    def _control_at(self, index: Index, point: QPoint) -> str:
        controls = self._controls(index).items()
        return next((name for name, rect in controls if rect.contains(point)), WHOLE_ROW)

    def _target(self, point: QPoint) -> tuple[str, str] | None:
        index = self.indexAt(point)
        if not index.isValid():
            return None
        return self.rows[index.row()].key, self._control_at(index, point)
