"""Ask about each call that waits for the user, one at a time."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from moorings.apps.known import app_title
from moorings.base.visible_text import shortened, visible, visible_json, visible_name
from moorings.tools.trust.approvals import ApprovalRequest, Decision
from moorings.ui.context import Context
from moorings.ui.dialogs.waiting import QUIET_MS, QuestionDialog, QuestionQueue
from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.buttons import ENTER_KEYS, Button
from moorings.ui.widgets.cards import Card
from moorings.ui.widgets.excerpt import Excerpt
from moorings.ui.widgets.fields import TextBox, labelled
from moorings.ui.widgets.labels import ElidedLabel, Paragraph, announce
from moorings.ui.widgets.layouts import STRETCH, column, row
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge
from moorings.ui.wording import EFFECTS

_MOST_LINES = 9
_COLUMNS = 60
_LONGEST_VALUE = 20_000  # Qt lays out a long line all at once
_PRESSING = (Qt.Key.Key_Space, *ENTER_KEYS)


class ApprovalDialog(QuestionDialog):
    too_late = "That call was no longer waiting, so your answer did nothing."

    def __init__(self, context: Context, approval: ApprovalRequest) -> None:
        connector = context.client.snapshot.connector(approval.server)
        app, server = (
            visible_name(app_title(approval.app)),
            connector.title if connector else approval.server,
        )
        about = f"The connector “{server}” is untrusted, so the call waits for you."
        if approval.every_call:
            about = f"You chose to be asked before every call to “{server}”."
        super().__init__(context.window, f"Allow this call from {app}?", about, "Allow once")
        self.approval = approval
        self._client = context.client
        self._behind = 0
        shown = shortened(approval.arguments, _LONGEST_VALUE)
        text = visible_json(shown) if shown else "None"
        lines = sum(1 + len(line) // _COLUMNS for line in text.split("\n"))
        self._arguments = TextBox("Arguments", lines=min(lines, _MOST_LINES))
        self._arguments.make_read_only()
        self._arguments.setCursorWidth(0)
        self._arguments.setPlainText(text)
        self._left = ElidedLabel("", Type.SMALL, "muted")
        self._always = Button("Always allow", lambda: self._answer(Decision.ALLOW_ALWAYS))
        self.cancel.set_label("Deny")

        name = ElidedLabel(visible_name(approval.tool), Type.CODE_NAME)
        heading = row(name, Pill(EFFECTS.get(approval.effect, Badge("Marked read-only"))), STRETCH)
        described = Excerpt(visible(approval.description), 140)
        self.body.addWidget(Card(column(heading, described, gap=4, margins=(14, 12, 14, 12))))
        label = "Arguments (scroll to see them all)" if lines > _MOST_LINES else "Arguments"
        cut = "Very long values are shortened here. The command “moorings approvals” shows all."
        self.body.addWidget(
            labelled(label, self._arguments, "" if shown == approval.arguments else cut)
        )
        self.footer.insertWidget(0, self._left)
        self.footer.insertWidget(self.footer.count() - 1, self._always)
        if approval.every_call:
            self._always.hide()
        else:
            scope = f"“Always allow” covers only this tool, called from {app}, with any arguments."
            self.body.addWidget(Paragraph(scope, Type.SMALL, "muted"))

        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(lambda: self._arm(True))
        clock = QTimer(self, interval=1000)
        clock.timeout.connect(self._show_time)
        clock.start()
        for each in (self._arguments, self.cancel, self._always, self.confirm):
            each.installEventFilter(self)
        self._disarm()
        self.present(self._arguments)
        announce(self, f"{app} wants to call {approval.tool} of {server}")

    def count_behind(self, others: int) -> None:
        self._behind = others
        self._show_time()

    def submit(self) -> None:
        self._answer(Decision.ALLOW_ONCE)

    def reject(self) -> None:
        self._answer(Decision.DENY)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._disarm()  # the click that raised the window was not aimed at a button
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            presses = isinstance(watched, Button) and event.key() in _PRESSING
            if presses and event.isAutoRepeat():
                return True
            if not presses and event.text() and event.text().isprintable():
                self._disarm()
        return super().eventFilter(watched, event)

    def _disarm(self) -> None:
        if QApplication.focusWidget() in (self._always, self.confirm):
            self._arguments.setFocus()
        self._arm(False)
        self._quiet.start()

    def _arm(self, armed: bool) -> None:
        self._always.setEnabled(armed)
        self.confirm.setEnabled(armed)

    def _show_time(self) -> None:
        minutes, seconds = divmod(max(0, round(self.approval.expires_at - time.time())), 60)
        behind = f" · {self._behind} more" if self._behind else ""
        self._left.setText(f"Refused in {minutes}:{seconds:02}{behind}")

    def _answer(self, decision: Decision) -> None:
        id = self.approval.id
        self.answer(lambda hub: hub.approvals.answer(id, decision))


class Approver(QuestionQueue[ApprovalRequest]):
    def waiting(self) -> Sequence[ApprovalRequest]:
        return self.context.client.snapshot.approvals

    def ask(self, question: ApprovalRequest) -> QuestionDialog:
        dialog = ApprovalDialog(self.context, question)
        call = visible_name(f"{app_title(question.app)}: {question.tool}")
        self.context.call_for_attention("A call waits for you", call)
        return dialog
