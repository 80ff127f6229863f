"""The frame of every dialog: a sheet over the dimmed window, which never blocks the loop."""

from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider, QDialog, QFrame, QWidget
from shiboken6 import isValid

from moorings.base.errors import MooringsError
from moorings.base.visible_text import one_line
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import ENTER_KEYS, Button
from moorings.ui.widgets.labels import Paragraph, announce
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Scroller, column, is_short, row
from moorings.ui.widgets.marks import Avatar
from moorings.ui.widgets.painting import Look, Mark
from moorings.ui.widgets.progress import ProgressLine
from moorings.ui.widgets.tabbing import Bookmark, move_focus

_LONGEST_TITLE = 110
_SCROLLING: dict[int, QAbstractSlider.SliderAction] = {
    Qt.Key.Key_PageUp: QAbstractSlider.SliderAction.SliderPageStepSub,
    Qt.Key.Key_PageDown: QAbstractSlider.SliderAction.SliderPageStepAdd,
    Qt.Key.Key_Up: QAbstractSlider.SliderAction.SliderSingleStepSub,
    Qt.Key.Key_Down: QAbstractSlider.SliderAction.SliderSingleStepAdd,
}


class Dialog(QDialog):
    """Fill `body`, define `submit`, and call `present`. A failure leaves the form as it was."""

    enter_confirms = True  # unless a stray Enter could agree to something

    def __init__(
        self,
        window: QWidget,
        title: str,
        about: str,
        verb: str,
        *,
        mark: Mark | None = None,
        width: int = 520,
    ) -> None:
        # As a sub-window it is drawn inside the window, and Tab cannot leave it.
        super().__init__(window, Qt.WindowType.SubWindow)
        self.setWindowFlags(Qt.WindowType.SubWindow)
        self.setAccessibleName(title)
        self.setAccessibleDescription(about)
        self._window = window
        self._is_busy = False
        self._width = px(width)
        self._return_to = Bookmark(window.focusWidget() or window)
        self.about = Paragraph(about, Type.BODY, "muted")
        self.error = Banner()
        self.progress = ProgressLine()
        self.body = column(gap=14)
        self.confirm = Button(verb, self.submit, Look.PRIMARY)
        self.cancel = Button("Cancel", self.reject)
        self.footer = row(STRETCH, self.cancel, self.confirm, margins=(0, 0, GUTTER, 0))

        # It wraps, or a long name would push out the question. An app gives its own name.
        heading = one_line(title, _LONGEST_TITLE)
        words = column(Paragraph(heading, Type.HEADING), self.about, gap=4)
        picture = [column(Avatar(mark, 40), STRETCH)] if mark else []
        self._head = row(*picture, words, gap=12, margins=(0, 0, GUTTER, 0), grow=words)
        self._content = column(self.error, self.body, STRETCH, gap=14)
        self._scroller = Scroller(self._content)
        self._scroller.setMinimumHeight(1)  # or it would squeeze the words above a short body
        self.progress.setContentsMargins(0, 0, px(GUTTER), 0)
        self._foot = column(self.progress, self.footer, gap=14)
        self._sheet = QFrame(self)
        self._sheet.setObjectName("sheet")
        self._parts = column(self._head, self._scroller, self._foot, grow=self._scroller)
        self._sheet.setLayout(self._parts)
        for watched in (window, self._sheet, self._scroller.content):
            watched.installEventFilter(self)

    def submit(self) -> None:
        raise NotImplementedError

    def present(self, focus: QWidget | None = None) -> None:
        self.show()
        self.raise_()
        self._fit()
        (focus or self.confirm).setFocus()
        if focus:  # once the layout has settled
            QTimer.singleShot(0, focus, lambda: self._scroller.ensureWidgetVisible(focus))

    async def attempt(
        self, work: Coroutine[Any, Any, object], doing: str = "", *, stay: bool = False
    ) -> None:
        """Close if the work succeeds, unless told to `stay`; otherwise say why it did not."""
        focused = self.focusWidget()
        self._set_busy(True)
        self.progress.say(doing)
        try:
            await work
        except MooringsError as error:
            self.fail(error)
        else:
            self.error.hide()
            if not stay:
                self.accept()
        finally:
            self.progress.say("")
            self._set_busy(False)
        if self.isVisible() and focused and isValid(focused):
            focused.setFocus()

    def fail(self, error: MooringsError) -> None:
        self.error.report(error)
        announce(self, self.error.message.text())
        self._scroller.verticalScrollBar().setValue(0)

    def reject(self) -> None:
        if self.cancel.isEnabled():
            super().reject()

    def done(self, result: int) -> None:
        dialogs = [
            each for each in self._window.findChildren(Dialog) if each.isVisibleTo(self._window)
        ]
        super().done(result)
        if self in dialogs[:-1]:  # one has opened over this, and keeps the focus
            dialogs[dialogs.index(self) + 1]._return_to = self._return_to
        elif self in dialogs:
            self._return_to.restore()
        self.deleteLater()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return not self.isHidden() and move_focus(self, forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _SCROLLING:
            self._scroller.verticalScrollBar().triggerAction(_SCROLLING[event.key()])
        elif event.isAutoRepeat():
            return  # a held key was meant for what came before
        elif event.key() in ENTER_KEYS and self.enter_confirms:
            self.confirm.click()
        elif event.key() == Qt.Key.Key_Escape:
            self.reject()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()  # a stray click on the dimmed window must not lose what was typed

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors().scrim))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        resized = watched is self._window and event.type() == QEvent.Type.Resize
        if resized or event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return False

    def _set_busy(self, busy: bool) -> None:
        self._is_busy = busy
        if busy:
            self.setFocus()  # or disabling a focused button would hand focus to the page behind
        self.confirm.setEnabled(not busy)
        self.cancel.setEnabled(not busy)

    def _fit(self) -> None:
        self.setGeometry(self._window.rect())
        around, edge, gap = (12, px(14), px(10)) if is_short(self) else (24, px(24), px(18))
        if gap != self._parts.spacing():  # or setting it would ask for this again
            self._parts.setSpacing(gap)
        self._parts.setContentsMargins(px(24), edge, px(24 - GUTTER), edge - px(2))
        width = min(self._width, self.width() - 2 * around)
        edges = self._parts.contentsMargins()
        inner = width - edges.left() - edges.right() - 2
        content = self._content
        least = max(content.minimumSize().height(), self._scroller.minimumHeight())
        wanted = (
            self._head.totalHeightForWidth(inner)
            + max(content.totalHeightForWidth(inner - px(GUTTER)), least)
            + self._foot.sizeHint().height()
            + 2 * self._parts.spacing()
            + (edges.top() + edges.bottom() + 2)
        )
        height = min(wanted, self.height() - 2 * around)
        top = max(around, (self.height() - height) * 2 // 5)
        if self._is_busy:  # the line of progress must not move what is being watched
            top = min(self._sheet.y(), self.height() // 2)
            height = min(max(wanted, self._sheet.height()), self.height() - top - around)
        self._sheet.setGeometry(QRect((self.width() - width) // 2, top, width, height))
