"""A few options side by side, one of them chosen: tabs and chips."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.layouts import Flow, clear
from moorings.ui.widgets.painting import CENTER, paint_box, paint_focus, paint_text
from moorings.ui.widgets.tabbing import shows_focus

_TAB_GAP = 20
_STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Down: 1,
}


class OneOf(QObject):
    """Makes buttons act as radio buttons: Tab stops at the chosen one, and the arrows choose."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._buttons: Sequence[Button] = ()

    def set_buttons(self, buttons: Sequence[Button]) -> None:
        self._buttons = buttons
        for button in buttons:
            button.setCheckable(True)
            button.installEventFilter(self)

    def choose(self, chosen: Button | None) -> None:
        stop = chosen or next(iter(self._buttons), None)
        for each in self._buttons:
            each.setChecked(each is chosen)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus if each is stop else Qt.FocusPolicy.NoFocus)
            if stop and each.hasFocus():
                stop.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if step := _STEPS.get(event.key()):
                place = self._buttons.index(watched) + step
                self._buttons[place % len(self._buttons)].click()
            return bool(step)
        return False


class Tabs(QTabBar):
    def __init__(self, name: str, *titles: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setExpanding(False)
        self.setUsesScrollButtons(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        for title in titles:
            self.addTab(title)

    def setTabText(self, index: int, text: str) -> None:
        if text != self.tabText(index):  # Qt would lay the page out again all the same
            super().setTabText(index, text)

    def tabSizeHint(self, index: int) -> QSize:
        return QSize(text_width(self.tabText(index), Type.STRONG) + px(_TAB_GAP), px(36))

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colors()
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(c.border))
            for index in range(self.count()):
                rect = self.tabRect(index).adjusted(0, 0, -px(_TAB_GAP), -2)
                is_current = index == self.currentIndex()
                if is_current:
                    line = QRect(rect.left(), self.height() - 2, rect.width(), 2)
                    painter.fillRect(line, QColor(c.accent))
                role, ink = (Type.STRONG, c.text) if is_current else (Type.MEDIUM, c.muted)
                if is_current and shows_focus(self):
                    paint_box(painter, rect.adjusted(0, px(4), 0, -px(2)), px(4), c.info_wash)
                    painter.fillRect(line.adjusted(0, -2, 0, 0), QColor(c.accent))
                    ink = c.info
                paint_text(painter, rect, self.tabText(index), role, ink, CENTER)


class Chip(Button):
    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.setCheckable(True)

    def sizeHint(self) -> QSize:
        return QSize(text_width(self.label, Type.TAG) + px(24), px(26))

    def paint(self, painter: QPainter) -> None:
        c = colors()
        radius = self.height() / 2
        if self.isChecked():
            fill, ink = c.accent, c.on_accent
        else:
            fill, ink = c.neutral_wash, c.text if self.underMouse() else c.neutral
        paint_box(painter, self.rect(), radius, fill)
        paint_text(painter, self.rect(), self.label, Type.TAG, ink, CENTER)
        if shows_focus(self):
            paint_focus(painter, self.rect(), radius)
            paint_box(painter, self.rect().adjusted(2, 2, -2, -2), radius - 2, None, c.surface)


class Chips(QWidget):
    chosen = Signal(str)

    def __init__(self, name: str, options: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.value = ""
        self._chips: dict[str, Chip] = {}
        self._group = OneOf(self)
        self._flow = Flow()
        self.setLayout(self._flow)
        self.set_options(options)

    def set_options(self, options: Sequence[tuple[str, str]]) -> None:
        clear(self._flow)
        self._chips = {value: Chip(label) for value, label in options}
        for value, chip in self._chips.items():
            chip.clicked.connect(partial(self._pick, value))
            chip.setAccessibleDescription(self.accessibleName())
            self._flow.addWidget(chip)
        self._group.set_buttons(list(self._chips.values()))
        self.select(next(iter(self._chips), ""))

    def select(self, value: str) -> None:
        self.value = value
        self._group.choose(self._chips.get(value))

    def keep_to_one_line(self) -> None:
        width = sum(chip.sizeHint().width() + px(6) for chip in self._chips.values()) - px(6)
        self.setFixedSize(width, self._flow.heightForWidth(width))

    def _pick(self, value: str, _checked: bool = False) -> None:
        self.select(value)
        self.chosen.emit(value)
