"""Places to type."""

from functools import partial

from PySide6.QtCore import QMimeData, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QTextOption
from PySide6.QtWidgets import QLayout, QLineEdit, QListView, QPlainTextEdit, QWidget

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, font, metrics, px
from moorings.ui.theme.icons import paint_icon
from moorings.ui.widgets.buttons import Button, IconButton
from moorings.ui.widgets.labels import Label, Paragraph
from moorings.ui.widgets.layouts import STRETCH, column, holder, row
from moorings.ui.widgets.painting import paint_focus
from moorings.ui.widgets.pickers import pick_file, pick_folder
from moorings.ui.widgets.tabbing import stops_after


class TextField(QLineEdit):
    def __init__(self, name: str, placeholder: str = "", role: Type = Type.BODY) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setFont(font(role))
        self.setFixedHeight(px(34))
        self.setMaxLength(2**20)  # Qt would silently cut a long key at 32,767 characters

    def fill(self, text: str) -> None:
        """Set the text, showing its start."""
        self.setText(text)
        self.setCursorPosition(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus():
            with QPainter(self) as painter:
                paint_focus(painter, self.rect(), px(8))


class SearchField(TextField):
    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__(name, placeholder)
        self.setTextMargins(px(20), 0, px(18), 0)
        erase = IconButton("mdi6.close-circle", "Clear", self.clear)
        erase.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Escape does the same
        erase.setFixedSize(px(24), px(24))
        self.setLayout(row(STRETCH, erase, margins=(0, 0, 5, 0)))
        erase.hide()
        self.textChanged.connect(lambda text: erase.setVisible(bool(text)))

    def take_focus(self) -> None:
        self.setFocus()
        self.selectAll()

    def matches(self, *texts: str) -> bool:
        """Whether every word typed is somewhere in the texts."""
        words = self.text().casefold().split()
        haystack = " ".join(texts).casefold() if words else ""
        return all(word in haystack for word in words)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        elif event.key() == Qt.Key.Key_Down and (results := self._list_below()):
            results.setFocus()
        else:
            super().keyPressEvent(event)

    def _list_below(self) -> QWidget | None:
        for stop in stops_after(self, self.window()):
            top = self.mapFromGlobal(stop.mapToGlobal(QPoint())).y()
            if isinstance(stop, QListView) and top > 0:
                return stop
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            place = QRect(px(10), px(9), px(16), px(16))
            paint_icon(painter, place, "mdi6.magnify", colors().muted)


class SecretField(TextField):
    """Masked, with a button to look at what was typed."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(name, placeholder)
        self._eye = IconButton("mdi6.eye-outline", f"Show {name}", self._toggle)
        self._eye.setFixedSize(px(26), px(26))
        self.setLayout(row(STRETCH, self._eye, margins=(0, 0, 4, 0)))
        self._is_secret = False
        self.set_secret(True)

    def set_secret(self, is_secret: bool) -> None:
        if is_secret != self._is_secret:
            self._is_secret = is_secret
            self._eye.setVisible(is_secret)
            self.setTextMargins(0, 0, px(24) if is_secret else 0, 0)
            self._mask(is_secret)

    def _toggle(self) -> None:
        self._mask(self.echoMode() == QLineEdit.EchoMode.Normal)

    def _mask(self, masked: bool) -> None:
        self.setEchoMode(QLineEdit.EchoMode.Password if masked else QLineEdit.EchoMode.Normal)
        self._eye.glyph = "mdi6.eye-outline" if masked else "mdi6.eye-off-outline"
        self._eye.describe(f"{'Show' if masked else 'Hide'} {self.accessibleName()}")


class PathField(QWidget):
    """A folder or a file, typed or picked."""

    def __init__(self, name: str, *, folder: bool) -> None:
        super().__init__()
        self._folder = folder
        self.field = TextField(name, "Type a path, or choose one")
        self.setLayout(row(self.field, Button("Choose…", self._browse)))

    def _browse(self) -> None:
        pick = pick_folder if self._folder else partial(pick_file, must_exist=False)
        pick(self, self.field.accessibleName(), self.field.setText, start=self.field.text())


class TextBox(QPlainTextEdit):
    """Several lines of code or raw output."""

    pasted = Signal()

    def __init__(self, name: str, placeholder: str = "", *, lines: int | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setFont(font(Type.CODE))
        self.setTabChangesFocus(True)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        if lines:
            self.show_lines(lines)

    def show_lines(self, lines: int) -> None:
        self.setFixedHeight((metrics(Type.CODE).lineSpacing() + 1) * lines + px(8) + 12)

    def make_read_only(self) -> None:
        flag = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)

    def insertFromMimeData(self, source: QMimeData) -> None:
        super().insertFromMimeData(source)
        self.pasted.emit()


def labelled(label: str, field: QWidget, hint: str | QLayout = "") -> QWidget:
    """A field under its label, with an optional line of help below."""
    if isinstance(hint, str) and hint:
        field.setAccessibleDescription(hint)
    below = [Paragraph(hint, Type.SMALL, "muted") if isinstance(hint, str) else hint]
    return holder(column(Label(label, Type.TAG), field, *(below if hint else []), gap=6))
