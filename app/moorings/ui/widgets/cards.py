"""Surfaces that group things: cards, setting rows and empty states."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.labels import ElidedLabel, Label, NameLabel, Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Item, Scroller, column, row
from moorings.ui.widgets.marks import Avatar, Glyph
from moorings.ui.widgets.painting import Mark
from moorings.ui.widgets.switch import Switch


class Card(QFrame):
    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setLayout(layout)


class Quote(QFrame):
    """A server's own words. With no box around them, they cannot be taken for a field."""

    def __init__(self, words: QWidget) -> None:
        super().__init__()
        self.setObjectName("quote")
        self.setLayout(column(words, margins=(12, 3, 0, 3)))


class Divider(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rule")
        self.setFixedHeight(1)


class Caption(Label):
    """The small heading over a group."""

    def __init__(self, text: str) -> None:
        super().__init__(text.upper(), Type.TAG, "muted")
        self.setAccessibleName(text)


class SettingRow(QWidget):
    """A name and a line about it on the left, its controls on the right."""

    def __init__(self, title: str, about: str, *controls: Item, role: Type = Type.MEDIUM) -> None:
        super().__init__()
        self.title = Paragraph(title, role)
        self.about = Paragraph("", Type.SMALL, "muted")
        words = column(STRETCH, self.title, self.about, STRETCH, gap=2)
        self.setLayout(row(words, *controls, gap=10, grow=words))
        self.about.say(about)


class EmptyState(Scroller):
    """What stands in for a list with nothing in it."""

    def __init__(self, icon: str, *actions: QWidget) -> None:
        self._title = Paragraph("", Type.NAME)
        self._about = Paragraph("", Type.BODY, "muted")
        for words in (self._title, self._about):
            words.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        picture = row(STRETCH, Glyph(icon, side=32), STRETCH)
        buttons = row(STRETCH, *actions, STRETCH)
        items = (STRETCH, picture, self._title, self._about, 6, buttons)
        parts = column(*items, gap=6, margins=(GUTTER, 12, 0, 12))
        parts.addStretch(2)
        super().__init__(parts)

    def say(self, title: str, about: str = "") -> None:
        self._title.setText(title)
        self._about.say(about)


class PickCard(Card):
    def __init__(
        self,
        name: str,
        about: str,
        on: bool,
        on_flip: Callable[[], object],
        *,
        compact: bool = False,
    ) -> None:
        """A `compact` one, for a long list, has all its lines between the mark and the switch."""
        self.switch = Switch(name, lambda _: on_flip())
        self.switch.setChecked(on)
        title = NameLabel(name, Type.STRONG if compact else Type.NAME)
        detail = ElidedLabel(about, Type.SMALL, "muted")
        if compact:  # the name gives way first, since it keeps both its ends
            detail.setMinimumWidth(min(detail.sizeHint().width(), px(250)))
        self._title = row(title, STRETCH, detail) if compact else row(title, STRETCH)
        words = column(self._title, gap=0) if compact else column(self._title, detail, gap=1)
        mark = Avatar(Mark(name), 28 if compact else 34)
        self._head = row(mark, words, self.switch, gap=8 if compact else 12, grow=words)
        whole = column(self._head, gap=7, margins=(10, 2, 10, 2) if compact else (14, 12, 12, 12))
        self._lines = words if compact else whole
        super().__init__(whole)

    def add(self, line: QWidget) -> None:
        self._lines.addWidget(line)

    def add_to_title(self, tag: QWidget) -> None:
        self._title.insertWidget(1, tag)

    def add_to_head(self, control: QWidget) -> None:
        self._head.insertWidget(2, control)

    def note(self, icon: str, text: str, tone: Tone = Tone.NEUTRAL) -> None:
        words = Paragraph(text, Type.SMALL, "muted" if tone is Tone.NEUTRAL else "text")
        words.setMinimumHeight(px(15))
        sign = column(Glyph(icon, tone, 15), STRETCH, gap=0)
        self._lines.addLayout(row(sign, words, gap=7, grow=words))
