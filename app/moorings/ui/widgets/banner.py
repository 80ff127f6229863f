"""A message that stays until its cause is gone: what happened, what to do, and the raw text."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame

from moorings.base.errors import MooringsError
from moorings.base.status import FaultError
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import STRETCH, Flow, column, holder, row, set_across
from moorings.ui.widgets.marks import Glyph

Action = tuple[str, Callable[[], object]]

_AROUND_WORDS = 51  # the margins and the icon
_LEAST_FOR_WORDS = 220
_ICONS = {
    Tone.NEUTRAL: "mdi6.information-outline",
    Tone.INFO: "mdi6.information-outline",
    Tone.GOOD: "mdi6.check-circle-outline",
    Tone.WARNING: "mdi6.alert-outline",
    Tone.BAD: "mdi6.alert-circle-outline",
}


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._action: Action | None = None
        self._glyph = Glyph(_ICONS[Tone.INFO])
        self.message = Paragraph("", Type.STRONG)
        self.advice = Paragraph("", Type.SMALL)
        self._act = Button("", lambda: self._action and self._action[1](), small=True)
        self._other_action: Action | None = None
        self._other = Button("", lambda: self._other_action and self._other_action[1](), small=True)
        self._reveal = Button("Details", lambda: self._open(self._raw.isHidden()), small=True)
        self._copy = Button("Copy", self._copy_raw, icon="mdi6.content-copy", small=True)
        self._raw = TextBox("Raw error text", lines=6)
        self._raw.make_read_only()
        self._flow = Flow(self._act, self._other, self._reveal, self._copy)
        self._buttons = holder(self._flow)
        said = column(self.message, self.advice, gap=4)
        self._top = row(said, column(STRETCH, self._buttons, STRETCH, gap=0), gap=9, grow=said)
        words = column(self._top, self._raw, gap=4)
        self.setLayout(row(column(self._glyph, STRETCH), words, gap=9, margins=12, grow=words))
        self._open(False)
        self.hide()

    def say(
        self,
        tone: Tone,
        message: str,
        advice: str = "",
        *,
        action: Action | None = None,
        other: Action | None = None,
        detail: str = "",
    ) -> None:
        if self.property("tone") != tone.value:
            self.setProperty("tone", tone.value)
            self.style().polish(self)
        self._glyph.set_icon(_ICONS[tone], tone)
        if message != self.message.text() or not detail:
            self._open(False)
        self.message.say(message)
        self.advice.say(advice)
        self._action = action
        self._act.set_label(action[0] if action else "")
        self._act.setVisible(action is not None)
        self._other_action = other
        self._other.set_label(other[0] if other else "")
        self._other.setVisible(other is not None)
        self._reveal.setVisible(bool(detail))
        self._buttons.setVisible(bool(action or detail))
        if detail != self._raw.toPlainText():
            self._raw.setPlainText(detail)
        self._arrange()
        self.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Buttons go beside the words if that saves height, unless Details would move them."""
        width, room = self._flow.one_line_width(), self.width() - px(_AROUND_WORDS)
        left = room - width - px(9)
        beside = (
            self._reveal.isHidden()
            and left >= px(_LEAST_FOR_WORDS)
            and self._height_of_words(left) < self._height_of_words(room) + px(36)
        )
        set_across(self._top, beside)
        self._buttons.setMinimumWidth(width if beside else 0)

    def report(self, error: MooringsError) -> None:
        if isinstance(error, FaultError):
            fault = error.fault
            self.say(Tone.BAD, fault.message, fault.fix_in_window, detail=fault.detail)
        else:
            self.say(Tone.BAD, str(error))

    def _height_of_words(self, width: int) -> int:
        return sum(each.heightForWidth(width) for each in (self.message, self.advice))

    def _open(self, opened: bool) -> None:
        self._raw.setVisible(opened)
        self._copy.setVisible(opened)
        self._reveal.set_label("Hide details" if opened else "Details")

    def _copy_raw(self) -> None:
        QApplication.clipboard().setText(self._raw.toPlainText())
