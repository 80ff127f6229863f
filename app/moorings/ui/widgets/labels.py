"""Text that stays text: nothing here reads markup, whoever wrote the words."""

import html
from typing import Literal

from PySide6.QtCore import QEvent, QPointF, QRect, QSize, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QHelpEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip, QWidget

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, font, metrics, px, text_width
from moorings.ui.widgets.painting import LEFT, RIGHT, paint_name, paint_text

Ink = Literal["text", "muted", "accent", "warning", "bad"]
_LONGEST_TOOLTIP = 900
_LONGEST = 6000
_LONGEST_EXCERPT = 600


def plain_tooltip(text: str) -> str:
    """Escape text for a tooltip, which would otherwise guess whether it is HTML."""
    shown = text if len(text) <= _LONGEST_TOOLTIP else f"{text[:_LONGEST_TOOLTIP]}…"
    wrap = "pre-wrap" if any(len(line) > 80 for line in shown.splitlines()) else "pre"
    return f'<p style="white-space:{wrap}">{html.escape(shown)}</p>' if shown else ""


def key_name(keys: str) -> str:
    """A shortcut as this system writes it."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def announce(source: QWidget, text: str) -> None:
    """Have screen readers say something that no change of focus would tell them."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, text))


class Label(QLabel):
    def __init__(self, text: str = "", role: Type = Type.BODY, ink: Ink = "text") -> None:
        super().__init__()
        self._role = role
        self._ink = ink
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(font(role))
        self.setProperty("ink", ink)
        self.setText(text)

    def set_ink(self, ink: Ink) -> None:
        if ink != self._ink:
            self._ink = ink
            self.setProperty("ink", ink)
            self.update()

    def say(self, text: str) -> None:
        """Set the text, and take no room when there is none."""
        self.setText(text)
        if self.parentWidget() or not text:  # with no parent yet, it would open as a window
            self.setHidden(not text)


class ElidedLabel(Label):
    """One line that gives way when it has to, with the whole text in a tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(text_width(self.text(), self._role), self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_text(painter, self.rect(), self.text(), self._role, getattr(colors(), self._ink))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.sizeHint().width() > self.width():
            QToolTip.showText(event.globalPos(), plain_tooltip(self.text()), self)
            return True
        return super().event(event)


class NameLabel(ElidedLabel):
    """Gives way in the middle, since similar names differ at the end."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_name(painter, self.rect(), self.text(), self._role, getattr(colors(), self._ink))


class Paragraph(Label):
    """Text that wraps, in the middle of a word if need be, as paths and addresses demand."""

    def __init__(self, text: str = "", role: Type = Type.BODY, ink: Ink = "text") -> None:
        super().__init__(text, role, ink)
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        edges = self.contentsMargins()
        room = width - edges.left() - edges.right()
        return wrapped_height(self.text(), self._role, room) + edges.top() + edges.bottom()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = getattr(colors(), self._ink)
        with QPainter(self) as painter:
            paint_wrapped(
                painter, self.contentsRect(), self.text(), self._role, ink, self.alignment()
            )


def wrapped_height(text: str, role: Type, width: int) -> int:
    lines = _lay_out(text, role, width, Qt.AlignmentFlag.AlignLeft).lineCount()
    # Code keeps the gap under its last line, where some sizes draw the underscore.
    return lines * line_height(role) - (0 if role is Type.CODE else px(2))


def paint_wrapped(
    painter: QPainter,
    rect: QRect,
    text: str,
    role: Type,
    color: str,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> None:
    painter.setPen(QColor(color))
    _lay_out(text, role, rect.width(), align).draw(painter, QPointF(rect.topLeft()))


def count_lines(text: str, role: Type, width: int, most: int) -> int:
    """How many lines `paint_excerpt` needs."""
    start = _start_of(text)
    at_least = 0.8 * len(start) * metrics(role).averageCharWidth()
    if at_least > (most - 1) * width:  # laying out thousands of these would take a second
        return most
    return min(most, _lay_out(start, role, width, LEFT).lineCount()) if start else 0


def paint_excerpt(
    painter: QPainter, rect: QRect, text: str, role: Type, most: int, more: str = ""
) -> None:
    """Draw the start of a description. If it is cut, its last line ends with the word `more`."""
    c, start = colors(), _start_of(text)
    layout = _lay_out(start, role, rect.width(), LEFT)
    is_cut = layout.lineCount() > most
    painter.setPen(QColor(c.muted))
    for number in range(most - 1 if is_cut else layout.lineCount()):
        layout.lineAt(number).draw(painter, QPointF(rect.topLeft()))
    if is_cut:
        top = rect.top() + (most - 1) * line_height(role)
        line = QRect(rect.left(), top, rect.width(), metrics(role).height())
        paint_text(painter, line, more, Type.TAG, c.accent, RIGHT)
        line.setWidth(line.width() - (text_width(more, Type.TAG) + px(4) if more else 0))
        drawn = 2 * layout.lineAt(most - 1).textStart()  # Qt counts in UTF-16
        rest = start.encode("utf-16-le", "replace")[drawn:].decode("utf-16-le", "replace")
        paint_text(painter, line, rest, role, c.muted)


def _start_of(text: str) -> str:
    return " ".join(text[:_LONGEST_EXCERPT].split())


def line_height(role: Type) -> int:
    return metrics(role).height() + px(2)


def _lay_out(text: str, role: Type, width: int, align: Qt.AlignmentFlag) -> QTextLayout:
    shown = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    layout = QTextLayout("\N{LINE SEPARATOR}".join(shown.splitlines()), font(role))
    option = QTextOption(align)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(max(1, width))
        line.setPosition(QPointF(0, line.lineNumber() * line_height(role)))
    layout.endLayout()
    return layout
