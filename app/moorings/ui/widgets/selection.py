"""Many rows at once: a list with a selection and a context menu, and the bar of their actions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.icons import paint_icon
from moorings.ui.widgets.buttons import Button, add_menu_item
from moorings.ui.widgets.labels import ElidedLabel, announce
from moorings.ui.widgets.layouts import row
from moorings.ui.widgets.painting import Look, Mark, paint_avatar, paint_box, paint_focus, placed
from moorings.ui.widgets.row_view import R, RowDelegate, RowState, RowView, paint_card

_CONTROL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@dataclass(frozen=True)
class MenuItem:
    text: str
    act: Callable[[], object] | None = None
    items: Sequence["MenuItem"] = ()  # of its submenu


def fill_menu(menu: QMenu, items: Sequence[MenuItem]) -> None:
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    for item in items:
        if item.act:
            add_menu_item(menu, item.text, item.act)
        elif item.items:
            fill_menu(menu.addMenu(item.text), item.items)


def paint_tick_box(
    painter: QPainter, within: QRect, is_ticked: bool, *, focused: bool = False
) -> None:
    c, side = colors(), px(18)
    box = placed(QSize(side, side), within, left=within.center().x() - side // 2)
    paint_box(
        painter, box, px(5), c.accent if is_ticked else c.surface, None if is_ticked else c.track
    )
    if is_ticked:
        paint_icon(painter, box.adjusted(2, 2, -2, -2), "mdi6.check-bold", c.on_accent)
    if focused:
        paint_focus(painter, box.adjusted(-4, -4, 4, 4), px(8))


class SelectableDelegate(RowDelegate[R]):
    view: "SelectableRows[R]"

    def tick_box(self, rect: QRect) -> QRect:
        """Where a click selects the row."""
        raise NotImplementedError

    def paint_card_and_mark(
        self,
        painter: QPainter,
        item: R,
        card: QRect,
        box: QRect,
        state: RowState,
        mark: Mark,
        *,
        is_open: bool,
        is_faint: bool = False,
    ) -> None:
        """The mark turns into a tick box under the pointer, and while there is a selection."""
        is_selected = item.key in self.view.selected
        fill = colors().info_wash if is_selected else ""
        paint_card(painter, card, state, is_open=is_open, fill=fill)
        if self.view.selected or self.view.is_pointer_in(box):
            paint_tick_box(painter, box, is_selected)
        else:
            painter.setOpacity(0.5 if is_faint else 1)
            paint_avatar(painter, box, mark)
            painter.setOpacity(1)


class SelectableRows(RowView[R]):
    """Ctrl and Shift select as usual, with the mouse, the arrows, Space and A."""

    selection_changed = Signal()

    def __init__(
        self,
        name: str,
        delegate: SelectableDelegate[R],
        actions: Callable[[list[R]], Sequence[MenuItem]],
    ) -> None:
        super().__init__(name, delegate)
        self.selected: frozenset[str] = frozenset()
        self.actions_for = actions
        self._tick_box = delegate.tick_box
        self._anchor = ""
        self._menu = QMenu(self)

    @property
    def selected_rows(self) -> list[R]:
        return [each for each in self.rows if each.key in self.selected]

    def select(self, keys: Collection[str]) -> None:
        if (chosen := frozenset(keys)) != self.selected:
            self.selected = chosen
            self.viewport().update()
            self.selection_changed.emit()
            announce(self, f"{len(chosen):,} selected")

    def select_all(self) -> None:
        self.select([each.key for each in self.rows])

    def set_rows(self, rows: Sequence[R]) -> None:
        """What is no longer shown is no longer selected, so no action reaches it unseen."""
        super().set_rows(rows)
        if self.selected:
            self.select(self.selected.intersection(each.key for each in rows))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(point := event.position().toPoint())
        in_box = index.isValid() and self._tick_box(self.visualRect(index)).contains(point)
        selects = in_box or bool(event.modifiers() & (_CONTROL | _SHIFT))
        if not (selects and self._pressed and index.isValid()):
            super().mouseReleaseEvent(event)
            return
        self._pressed = None
        self.setCurrentIndex(index)
        self._extend() if event.modifiers() & _SHIFT else self._toggle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = event.key(), event.modifiers()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif key == Qt.Key.Key_Escape and self.selected:
            self.select(())
        elif key == Qt.Key.Key_Space and modifiers & (_CONTROL | _SHIFT):
            self._toggle()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and modifiers & _SHIFT and self.current:
            self._anchor = self._anchor if self.selected else self.current.key
            super().keyPressEvent(event)
            self._extend()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() is QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        if index.isValid():
            self.setCurrentIndex(index)
            this = self.rows[index.row()]
            rows = self.selected_rows if this.key in self.selected else [this]
            fill_menu(self._menu, self.actions_for(rows))
            middle = self.viewport().mapToGlobal(self.visualRect(index).center())
            self._menu.popup(event.globalPos() if by_mouse else middle)

    def _toggle(self) -> None:
        if self.current:
            self._anchor = self.current.key
            self.select(self.selected ^ {self._anchor})

    def _extend(self) -> None:
        keys, here = [each.key for each in self.rows], self.currentIndex().row()
        first, last = sorted((keys.index(self._anchor) if self._anchor in keys else here, here))
        self._anchor = self._anchor if self._anchor in keys else keys[here]
        self.select(keys[first : last + 1])


class SelectionBar(QWidget):
    """Says what is listed, until something is selected. Its height stays, so no row moves."""

    def __init__(
        self, rows: SelectableRows[R], *others: QWidget, none: str = "Select none"
    ) -> None:
        """`others` give way to the actions. A narrow bar needs a shorter word for `none`."""
        super().__init__()
        self._rows, self._others, self._summary = rows, others, ""
        self._none = none
        self._words = ElidedLabel("", Type.SMALL, "muted")
        self._all = Button("Select all", self._all_or_none, Look.LINK, small=True)
        self._buttons = [Button("", partial(self._act, place), small=True) for place in range(2)]
        self._more = Button("More", self._open_menu, small=True)
        self._more.has_arrow = True
        self._menu = QMenu(self)
        parts = (self._all, self._words, *others, *self._buttons, self._more)
        self.setLayout(row(*parts, gap=8, grow=self._words))
        self.setFixedHeight(px(34))
        rows.selection_changed.connect(self._display)
        self._display()

    def say(self, summary: str) -> None:
        self._summary = summary
        self._display()

    def _items(self) -> Sequence[MenuItem]:
        chosen = self._rows.selected_rows
        return self._rows.actions_for(chosen) if chosen else ()

    def _display(self) -> None:
        count, items = len(self._rows.selected), self._items()
        self._words.setText(f"{count:,} selected" if count else self._summary)
        self._all.set_label(self._none if count else "Select all")
        for button, item in zip(self._buttons, items, strict=False):
            button.set_label(item.text)
        for place, widget in enumerate((*self._buttons, self._more)):
            widget.setVisible(place < len(items))
        for other in self._others:
            other.setVisible(not count)

    def _all_or_none(self) -> None:
        self._rows.select(()) if self._rows.selected else self._rows.select_all()

    def _act(self, place: int) -> None:
        if act := self._items()[place].act:
            act()

    def _open_menu(self) -> None:
        fill_menu(self._menu, self._items()[len(self._buttons) :])
        self._menu.popup(self._more.mapToGlobal(QPoint(0, self._more.height() + px(4))))
