"""Show how tools have changed, and accept them."""

import asyncio
from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QFrame

from moorings.base.visible_text import visible_name
from moorings.connectors.model import ConnectorView
from moorings.tools.model import Tool
from moorings.tools.trust.changes import Change
from moorings.tools.trust.differences import DiffMark, DiffPart, parts_of, warning_for
from moorings.ui.context import Context
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, font, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import ElidedLabel
from moorings.ui.widgets.layouts import row
from moorings.ui.widgets.marks import Glyph
from moorings.ui.wording import counted

_SIGNS = {DiffMark.REMOVED: "\N{MINUS SIGN} ", DiffMark.ADDED: "+ "}
_TONES = {DiffMark.REMOVED: Tone.BAD, DiffMark.ADDED: Tone.GOOD}
_MOST_LINES = 19


def review(context: Context, connector: ConnectorView, tool: str | None = None) -> None:
    """Open the changes of one tool, or of all."""
    changes = [t.change for t in connector.tools if t.change and tool in (None, t.tool)]

    async def compare() -> None:
        parts = await asyncio.to_thread(lambda: [parts_of(change) for change in changes])
        ReviewDialog(context, connector, list(zip(changes, parts, strict=True)))

    if changes:
        context.client.start(compare())


class ChangesNotice(QFrame):
    """One line, since it stands over a list that needs the room."""

    def __init__(self, on_review: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setProperty("tone", Tone.WARNING.value)
        self._message = ElidedLabel("", Type.STRONG)
        glyph, button = (
            Glyph("mdi6.alert-outline", Tone.WARNING),
            Button("Review", on_review, small=True),
        )
        self.setLayout(
            row(glyph, self._message, button, gap=9, margins=(12, 7, 8, 7), grow=self._message)
        )

    def show_for(self, changed: Sequence[Tool]) -> None:
        self.setVisible(bool(changed))
        is_one = len(changed) == 1
        if any(tool.held for tool in changed):
            state = f"{'is' if is_one else 'are'} held for review"
        else:
            state = f"{'has' if is_one else 'have'} changed"
        self._message.setText(f"{counted(len(changed), 'tool')} {state}")


class ReviewDialog(Dialog):
    enter_confirms = False  # the Enter that opened it must not also accept

    def __init__(
        self,
        context: Context,
        connector: ConnectorView,
        changes: Sequence[tuple[Change, list[DiffPart]]],
    ) -> None:
        if connector.settings.trusted:
            about = "Apps already get the new version, since you trust this connector."
        else:
            about = "No app gets a new or changed tool of this connector until you accept it."
        verb = "Accept" if len(changes) == 1 else f"Accept all {len(changes):,}"
        title = f"{counted(len(changes), 'change')} in {connector.title}"
        super().__init__(context.window, title, about, verb, width=660)
        self._client = context.client
        self._server = connector.settings
        self._changes = changes
        self._place: int | None = None  # of the one that is shown, once they come one at a time
        self.cancel.set_label("Not now")
        self._one_by_one = Button("One at a time", self._go_on)
        self._count = ElidedLabel("", Type.SMALL, "muted")
        self._skip = Button("Skip", self._go_on)
        self.footer.insertWidget(0, self._one_by_one)
        self.footer.insertWidget(1, self._count)
        self.footer.insertWidget(self.footer.count() - 1, self._skip)
        self._one_by_one.setVisible(len(changes) > 1)
        self._skip.hide()
        self._page = TextBox("What changed")
        self._page.make_read_only()
        self._page.setCursorWidth(0)
        self._page.document().setDocumentMargin(px(8))
        self._write_page()
        lines = sum(1 + len(line) // 80 for line in self._page.toPlainText().split("\n"))
        self._page.show_lines(min(lines + 2, _MOST_LINES))
        self.body.addWidget(self._page)
        self.present(self._page)

    def submit(self) -> None:
        self._client.start(self._accept([change.id for change, _ in self._shown]))

    @property
    def _shown(self) -> Sequence[tuple[Change, list[DiffPart]]]:
        return self._changes if self._place is None else [self._changes[self._place]]

    async def _accept(self, ids: list[str]) -> None:
        is_one_of_many = self._place is not None
        self._skip.setEnabled(False)
        await self.attempt(self._client.do(lambda hub: hub.tools.accept(ids)), stay=is_one_of_many)
        if is_one_of_many:
            self._skip.setEnabled(True)
            if self.error.isHidden():
                self._go_on()

    def _go_on(self) -> None:
        self._place = 0 if self._place is None else self._place + 1
        if self._place == len(self._changes):
            self.accept()
            return
        self._write_page()
        self._page.setFocus()
        self._count.setText(f"{self._place + 1:,} of {len(self._changes):,}")
        self.error.hide()
        self._one_by_one.hide()
        self._skip.show()
        self.confirm.set_label("Accept")
        self.confirm.setEnabled(False)  # or a double click would accept this one unread
        wait = QApplication.doubleClickInterval()
        QTimer.singleShot(wait, self, lambda: self.confirm.setEnabled(True))

    def _write_page(self) -> None:
        self._page.clear()
        self._cursor = QTextCursor(self._page.document())
        self._cursor.beginEditBlock()
        for change, parts in self._shown:
            self._write_change(change, parts)
        self._cursor.deletePreviousChar()
        self._cursor.endEditBlock()
        self._page.moveCursor(QTextCursor.MoveOperation.Start)

    def _write_change(self, change: Change, parts: list[DiffPart]) -> None:
        c = colors()
        if self._cursor.position():
            self._leave_space(20)
        self._write(visible_name(change.tool), Type.CODE_NAME, c.text)
        self._write("  is new\n" if change.is_new else "  has changed\n", Type.SMALL, c.muted)
        if warning := warning_for(change, self._server):
            self._leave_space(4)
            self._write(f"{warning}\n", Type.STRONG, c.warning)
        for part in parts:
            self._leave_space(10)
            self._write(f"{part.title}\n", Type.TAG, c.muted)
            for mark, text in part.pieces:
                shown = f"{_SIGNS[mark]}{text}" if part.is_json and not change.is_new else text
                words = shown.rstrip(" ")
                self._write_piece(words or shown, mark, is_json=part.is_json, is_new=change.is_new)
                if not part.is_json and (words != shown or mark is DiffMark.REMOVED):
                    self._write(" ", Type.BODY, c.text)
            if not part.is_json:
                self._write("\n", Type.BODY, c.text)

    def _leave_space(self, height: int) -> None:
        """An empty line in a small font, since this kind of text box ignores margins."""
        small = QFont(font(Type.BODY))
        small.setPixelSize(px(height * 0.8))
        look = QTextCharFormat()
        look.setFont(small)
        self._cursor.insertText(" \n", look)

    def _write_piece(self, text: str, mark: DiffMark, *, is_json: bool, is_new: bool) -> None:
        c, tone = colors(), None if is_new else _TONES.get(mark)
        look = _look(Type.CODE if is_json else Type.BODY, c.ink(tone) if tone else c.text)
        if tone:
            look.setBackground(QColor(c.wash(tone)))
        if tone and not is_json:  # colour alone would not tell them apart for everyone
            look.setFontStrikeOut(mark is DiffMark.REMOVED)
            look.setFontUnderline(mark is DiffMark.ADDED)
        self._cursor.insertText(text, look)

    def _write(self, text: str, role: Type, ink: str) -> None:
        self._cursor.insertText(text, _look(role, ink))


def _look(role: Type, ink: str) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setFont(font(role))
    look.setForeground(QColor(ink))
    return look
