"""A page's list and its side panel."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.buttons import IconButton
from moorings.ui.widgets.labels import ElidedLabel, NameLabel
from moorings.ui.widgets.layouts import Scroller, column, row
from moorings.ui.widgets.marks import Avatar
from moorings.ui.widgets.painting import Mark

_PANEL_WIDTH = 420
_NARROWEST_LIST = 520


class Panel(QFrame):
    """What every side panel has: a mark, a title with a line under it, and a way to close it."""

    closed = Signal()

    def __init__(self, name: str, *actions: QWidget) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setAccessibleName(name)
        self._avatar = Avatar(Mark(""), 40)
        self._title = NameLabel("", Type.HEADING)
        self._subtitle = ElidedLabel("", Type.SMALL, "muted")
        self._close = IconButton("mdi6.close", "Close details", self.closed.emit)
        words = column(self._title, self._subtitle, gap=2)
        head = row(
            self._avatar, 6, words, *actions, self._close, gap=6, margins=(0, 0, 16, 0), grow=words
        )
        self.parts = column(head, gap=12, margins=(24, 22, 0, 0))
        self.setLayout(self.parts)

    def set_body(self, content: QLayout) -> None:
        self.parts.addWidget(Scroller(content), 1)

    def set_head(self, mark: Mark, title: str, subtitle: str) -> None:
        self._avatar.set_mark(mark)
        self._title.setText(title)
        self._subtitle.setText(subtitle)

    def take_focus(self) -> None:
        self._close.setFocus()


class Split(QWidget):
    """The panel goes beside the list where there is room for both, and else in its place."""

    escaped = Signal()  # the user pressed Escape with the panel open

    def __init__(self, main: QWidget, panel: QWidget) -> None:
        super().__init__()
        self._main = main
        self._panel = panel
        self._is_open = False
        self.setLayout(row(main, panel, gap=0))
        panel.hide()

    @property
    def has_room_for_both(self) -> bool:
        return self.width() >= px(_PANEL_WIDTH + _NARROWEST_LIST)

    @property
    def covers_list(self) -> bool:
        return self._is_open and not self.has_room_for_both

    def set_open(self, is_open: bool) -> None:
        self._is_open = is_open
        beside = self.has_room_for_both
        self._panel.setMinimumWidth(px(_PANEL_WIDTH) if beside else 0)
        self._panel.setMaximumWidth(px(_PANEL_WIDTH) if beside else self.maximumWidth())
        self._panel.setVisible(is_open)
        self._main.setVisible(not self.covers_list)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_open(self._is_open)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._is_open:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)
