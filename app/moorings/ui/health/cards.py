"""The cards above the table: totals, each problem with its fix, and the offer of sleep."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QLayout, QSizePolicy, QWidget
from shiboken6 import isValid

from moorings.base.status import Remedy, Status
from moorings.connectors.model import ConnectorView
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.health.choosing import choose_checks
from moorings.ui.health.wording import clock, size
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Card
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.labels import ElidedLabel, Ink, Paragraph
from moorings.ui.widgets.layouts import STRETCH, Pair, column, holder, row, set_across
from moorings.ui.widgets.marks import Avatar, Glyph
from moorings.ui.widgets.painting import Look, Mark
from moorings.ui.wording import REMEDIES, counted, without_home

_ROOM_FOR_WORDS = 320
_EDITS = {
    "command": "Edit command",
    "args": "Edit arguments",
    "env": "Edit environment",
    "cwd": "Edit folder",
    "url": "Edit address",
    "headers": "Edit headers",
}
_FIXED_OUTSIDE = (Remedy.GET_NODE, Remedy.SHOW_LOG, Remedy.EDIT_FILE)


def _words_and_buttons(picture: QWidget, words: QLayout, *buttons: Button) -> QWidget:
    left = row(picture, words, gap=12, grow=words)
    return Pair(left, row(STRETCH, *buttons), least=_ROOM_FOR_WORDS)


class Tile(Card):
    def __init__(self) -> None:
        self._name = ElidedLabel("", Type.SMALL, "muted")
        self._figure = ElidedLabel("", Type.TITLE)
        self._remark = Paragraph("", Type.SMALL, "muted")
        lines = (self._name, self._figure, self._remark)
        super().__init__(column(*lines, STRETCH, gap=2, margins=(14, 12, 6, 10)))

    @property
    def least_width(self) -> int:
        return max(each.sizeHint().width() for each in (self._name, self._figure)) + px(20) + 2

    def say(self, name: str, figure: str, remark: str, ink: Ink = "text") -> None:
        self._name.setText(name)
        self._figure.setText(figure)
        self._figure.set_ink(ink)
        self._remark.setText(remark)
        self.setAccessibleName(f"{name}: {figure}. {remark}")


class Tiles(QWidget):
    """Four in a row, or two by two where a figure would be cut."""

    def __init__(self) -> None:
        super().__init__()
        self.tiles = [Tile() for _ in range(4)]
        self._pairs = row(row(*self.tiles[:2], gap=10), row(*self.tiles[2:], gap=10), gap=10)
        for tile in self.tiles:
            tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(self._pairs)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            widest = max(each.least_width for each in self.tiles)
            set_across(self._pairs, self.width() >= 4 * widest + 3 * px(10))
        return super().event(event)


class ProblemCard(Card):
    def __init__(self, commands: ConnectorActions, connector: ConnectorView) -> None:
        self._commands = commands
        self._connector = connector
        self._avatar = Avatar(Mark(connector.title))
        self._title = Paragraph("", Type.NAME)
        self._about = Paragraph("", Type.SMALL, "muted")
        self._line = CodeBlock()
        self._reveal = Button("Show the log line", self._toggle, small=True)
        self._again = Button("", lambda: commands.check(self._connector), small=True)
        self._fix = Button("", lambda: commands.remedy(self._connector), Look.PRIMARY, small=True)
        self._dismiss = Button("Dismiss", lambda: commands.dismiss(self._connector), small=True)
        log = Button("Open the whole log", self._open_log, Look.LINK, small=True)
        copy = Button("Copy the error", self._copy, Look.LINK, small=True)
        self._evidence = holder(column(self._line, row(log, copy, STRETCH, gap=12), gap=6))
        words = column(self._title, self._about, gap=2)
        buttons = (self._reveal, self._dismiss, self._again, self._fix)
        top = _words_and_buttons(self._avatar, words, *buttons)
        super().__init__(column(top, self._evidence, gap=10, margins=(16, 12, 16, 12)))
        self._evidence.hide()

    def display(self, connector: ConnectorView, since: float | None) -> None:
        before = self._connector.fault
        self._connector, fault, title = connector, connector.fault, connector.title
        assert fault
        is_another_fault = before is None or before.message != fault.message
        self._avatar.set_mark(self._commands.mark(connector))
        self._title.setText(f"{title} {connector.status.as_predicate}")
        began = f"Since {clock(since)}. " if since else ""
        self._about.setText(without_home(f"{began}{fault.text} {fault.fix_in_window}"))
        retry = "Checking…" if connector.checking else REMEDIES[Remedy.RETRY]
        self._again.set_label(retry)
        labels = {Remedy.RETRY: retry, Remedy.EDIT: _EDITS.get(fault.setting)}
        self._fix.set_label(labels.get(fault.remedy) or REMEDIES[fault.remedy])
        is_degraded = connector.status is Status.DEGRADED  # no check can tell that it is over
        may_be_outside = fault.remedy in _FIXED_OUTSIDE or (
            fault.remedy is Remedy.EDIT and fault.said
        )
        self._again.setVisible(bool(may_be_outside) and not is_degraded)
        self._fix.setVisible(not (is_degraded and fault.remedy is Remedy.RETRY))
        self._dismiss.setVisible(is_degraded)
        self._open(not self._evidence.isHidden() and not is_another_fault)

    def _toggle(self) -> None:
        if self._evidence.isHidden():
            self._commands.context.client.start(self._show_line(self._connector.name))
        else:
            self._open(False)

    async def _show_line(self, name: str) -> None:
        line = await self._commands.context.client.ask(lambda hub: hub.history.telling_line(name))
        if isValid(self):  # it goes when the connector recovers
            self._line.set_text(line)
            self._open(True)

    def _open(self, opened: bool) -> None:
        self._evidence.setVisible(opened)
        self._reveal.set_label(f"{'Hide' if opened else 'Show'} the log line")
        for button in (self._reveal, self._dismiss, self._again, self._fix):
            button.setAccessibleName(f"{button.label}: {self._connector.title}")

    def _open_log(self) -> None:
        self._commands.inspect.emit(self._connector.name, "Log")

    def _copy(self) -> None:
        if fault := self._connector.fault:
            QApplication.clipboard().setText(f"{fault.message}\n{fault.detail}")
            self._commands.context.toasts.say("Copied the error")


class UnprovenCard(Card):
    """Connectors with no health call, which a dead key would not show in."""

    def __init__(self, commands: ConnectorActions) -> None:
        self._commands = commands
        self._unproven: list[ConnectorView] = []
        self._title = Paragraph("", Type.NAME)
        self._about = Paragraph("", Type.SMALL, "muted")
        self._choose = Button(REMEDIES[Remedy.CHOOSE_CHECK], self._open, small=True)
        sign = holder(row(Glyph("mdi6.help-circle-outline", side=20), margins=8))
        content = _words_and_buttons(sign, column(self._title, self._about, gap=2), self._choose)
        super().__init__(column(content, margins=(16, 12, 16, 12)))
        self.hide()

    def display(self, connectors: Sequence[ConnectorView]) -> None:
        self._unproven = unproven = [
            each
            for each in connectors
            if each.remedy is Remedy.CHOOSE_CHECK and not each.status.is_problem
        ]
        self.setVisible(bool(unproven))
        if unproven:
            title, others = unproven[0].title, len(unproven) - 1
            self._choose.set_label("Choose checks" if others else REMEDIES[Remedy.CHOOSE_CHECK])
            who = f"{title} and {counted(others, 'other')} have" if others else f"{title} has"
            self._title.setText(f"{who} no check")
            self._about.setText("Without one, a dead key shows only when an app’s call fails.")
            self._choose.setAccessibleName("" if others else f"{self._choose.label}: {title}")

    def _open(self) -> None:
        if self._unproven[1:]:
            names = [each.name for each in self._unproven]
            self._commands.context.client.start(choose_checks(self._commands, names))
        elif self._unproven:
            self._commands.remedy(self._unproven[0])


class SleepOffer(Card):
    """One connector at a time, the largest first."""

    def __init__(self, answer: Callable[[str, bool], object]) -> None:
        self._name = ""
        self._title = Paragraph("", Type.NAME)
        self._about = Paragraph("", Type.SMALL, "muted")
        words = column(self._title, self._about, gap=2)
        keep = Button("Keep it awake", lambda: answer(self._name, False), small=True)
        sleep = Button("Let it sleep", lambda: answer(self._name, True), small=True)
        moon = holder(row(Glyph("mdi6.moon-waning-crescent", side=20), margins=8))
        content = _words_and_buttons(moon, words, keep, sleep)
        super().__init__(column(content, margins=(16, 12, 16, 12)))
        self.hide()

    def offer(self, connector: ConnectorView, memory: int) -> None:
        self._name = connector.name
        self._title.setText(f"{connector.title} is running, but nothing uses it")
        self._about.setText(
            f"No call was recorded in the last 7 days. Asleep it frees {size(memory)}, "
            "its tools stay listed, and the first call wakes it."
        )
        self.show()
