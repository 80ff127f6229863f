"""A command or an address. It may be what the user agrees to, so no part of it is ever cut."""

from PySide6.QtGui import QColor, QContextMenuEvent, QSyntaxHighlighter
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.buttons import add_menu_item
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import clear, column

_LONGEST_UNSCROLLED = 1500


class CodeBlock(QWidget):
    def __init__(self, text: str = "", *, boxed: bool = True) -> None:
        super().__init__()
        self._text: str | None = None
        self._boxed = boxed
        self._parts = column(gap=4)
        self.setLayout(self._parts)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        if text == self._text:
            return
        self._text = text
        clear(self._parts)
        if len(text) <= _LONGEST_UNSCROLLED:
            words = Paragraph(text, Type.CODE, "text" if self._boxed else "muted")
            words.setObjectName("code" if self._boxed else "")
            self._parts.addWidget(words)
            return
        box = TextBox("The whole text", lines=10)
        box.make_read_only()
        box.setPlainText(text)
        self._parts.addWidget(box)
        length = f"It is {len(text):,} characters long. Scroll to read them all."
        self._parts.addWidget(Paragraph(length, Type.SMALL, "muted"))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        add_menu_item(menu, "Copy", lambda: QApplication.clipboard().setText(self._text or ""))
        menu.popup(event.globalPos())


class DiffColors(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        ink = {"+": colors().good, "-": colors().bad}.get(text[:1], colors().muted)
        self.setFormat(0, len(text), QColor(ink))
