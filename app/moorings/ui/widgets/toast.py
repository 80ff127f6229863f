"""Short messages in a bar at the edge of the page, which go away by themselves."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QWidget

from moorings.base.visible_text import one_line
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets.banner import Action
from moorings.ui.widgets.buttons import Button, IconButton
from moorings.ui.widgets.labels import Label, Paragraph, announce, key_name, plain_tooltip
from moorings.ui.widgets.layouts import STRETCH, column, holder, row
from moorings.ui.widgets.row_view import RowView

UNDO = "Undo"
_SECONDS = 10
_MOST_AT_ONCE = 3
_LONGEST = 280


class Toast(QFrame):
    ended = Signal(bool)  # whether its action was taken

    def __init__(self, parent: QWidget, text: str, action: Action | None) -> None:
        super().__init__(parent)
        self.setObjectName("toast")
        self.text = text
        self.action = action
        self.can_undo = bool(action and action[0] == UNDO)
        shown = one_line(text, _LONGEST)  # or a long error would fill the window
        if shown != text:
            self.setToolTip(plain_tooltip(text))
        words = holder(column(STRETCH, Paragraph(shown, Type.MEDIUM), STRETCH, gap=0))
        # The buttons follow the words. At the right edge, a switch was there a moment ago.
        words.setMaximumWidth(text_width(shown, Type.MEDIUM) + px(8))
        buttons: list[QWidget] = [Button(action[0], self.act, small=True)] if action else []
        if self.can_undo:
            buttons.append(Label(key_name("Ctrl+Z"), Type.SMALL, "muted"))
        close = IconButton("mdi6.close", "Dismiss", self.dismiss)
        self._parts = row(words, *buttons, close, STRETCH, margins=(24, 5, 8, 5))
        self._parts.setStretchFactor(words, 1000)
        self.setLayout(self._parts)
        self._timer = QTimer(self, interval=_SECONDS * 1000)
        self._timer.timeout.connect(self._expire)
        self._timer.start()

    def fit(self, width: int) -> None:
        self.resize(width, self._parts.totalHeightForWidth(width))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    def dismiss(self) -> None:
        self._end(acted=False)

    def _expire(self) -> None:
        focused = QApplication.focusWidget()
        if not self.underMouse() and not (focused and self.isAncestorOf(focused)):
            self.dismiss()

    def act(self) -> None:
        self._end(acted=True)
        if self.action:
            self.action[1]()

    def _end(self, *, acted: bool) -> None:
        self._timer.stop()
        self.hide()
        self.ended.emit(acted)
        self.deleteLater()


class Toasts(QObject):
    """The page gives up the room that they take, so that they cover none of its controls.

    That is its foot, unless the row in use is there. Then it is its head, and the row stays put.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.above, self.below = QWidget(), QWidget()  # the window puts the page between them
        for room in (self.above, self.below):
            room.setFixedHeight(0)
        self._window = window
        self.showing: list[Toast] = []
        window.installEventFilter(self)

    def say(
        self,
        text: str,
        action: Action | None = None,
        *,
        otherwise: Callable[[], object] | None = None,
    ) -> Toast:
        """Show a message. `otherwise` runs if it goes without its action being taken."""
        toast = Toast(self._window, text, action)

        def ended(acted: bool) -> None:
            self.showing.remove(toast)
            self._place()
            if otherwise and not acted:
                otherwise()

        toast.ended.connect(ended)
        self.showing.append(toast)
        if len(self.showing) > _MOST_AT_ONCE:
            min(self.showing[:-1], key=lambda each: each.can_undo).dismiss()  # an Undo goes last
        toast.show()
        self._place()
        announce(toast, text)
        return toast

    def report(self, error: str) -> None:
        if all(toast.text != error for toast in self.showing):
            self.say(error, ("Copy", lambda: QApplication.clipboard().setText(error)))

    def undo(self) -> None:
        for toast in reversed(self.showing):
            if toast.can_undo:
                toast.act()
                return

    def dismiss_all(self) -> None:
        for toast in list(self.showing):
            toast.dismiss()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        """A dialog has its buttons at the foot and none in its head, so they go on top of one."""
        dialogs = (each for each in self._window.findChildren(QDialog) if not each.isWindow())
        if dialog := next((each for each in dialogs if each.isVisible()), None):
            dialog.finished.connect(self._place, Qt.ConnectionType.SingleShotConnection)
        if layout := self._window.layout():
            layout.activate()  # the sidebar's width follows the window's
        left = 0 if dialog else self.below.x()
        for toast in self.showing:
            toast.fit(self._window.width() - left)
        self._make_room(0 if dialog else sum(each.height() for each in self.showing))
        top = 0 if dialog or self.above.height() else self._window.height() - self.below.height()
        for toast in self.showing:
            toast.move(left, top)
            toast.raise_()
            top += toast.height()

    def _make_room(self, height: int) -> None:
        if height == self.above.height() + self.below.height():
            return
        rows = focused if isinstance(focused := self._window.focusWidget(), RowView) else None
        before = rows.place_in_window() if rows else QRect()
        is_above = self.above.height() > 0 or before.bottom() >= self._window.height() - height
        self.above.setFixedHeight(height if is_above else 0)
        self.below.setFixedHeight(0 if is_above else height)
        if rows and is_above and not before.isEmpty() and (layout := self._window.layout()):
            was = rows.current_top()
            layout.activate()
            rows.scroll_current_to(was)
