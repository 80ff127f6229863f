"""Questions that wait in the core for the user's answer, shown one at a time."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QObject

from moorings.base.errors import MooringsError, NotFoundError
from moorings.ui.context import Context
from moorings.ui.hub_client import Command, HubClient
from moorings.ui.widgets.dialog import Dialog

QUIET_MS = 800  # a click or a key that was meant for something else must not confirm
Q = TypeVar("Q")


class QuestionDialog(Dialog):
    """It can appear while the user is typing or clicking elsewhere, so it has no default button."""

    enter_confirms = False
    is_answering = False
    too_late = ""  # what to say of an answer that nothing waits for, if not the core's words
    _client: HubClient

    def count_behind(self, others: int) -> None:
        """Told how many more questions wait."""

    def answer(self, command: Command[object]) -> None:
        if not self.is_answering:
            self.is_answering = True
            self._client.start(self._send(command))

    async def _send(self, command: Command[object]) -> None:
        try:
            await self._client.do(command)
        except NotFoundError as error:
            self._client.failed.emit(self.too_late or str(error))
        except MooringsError as error:
            self.fail(error)
        self.is_answering = False
        self._client.changed.emit()


class QuestionQueue(QObject, Generic[Q]):
    """Keeps a dialog open for the oldest question, for exactly as long as that waits."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self.context = context
        self._dialog: QuestionDialog | None = None
        self._asked: Q | None = None
        context.client.changed.connect(self._follow)

    def waiting(self) -> Sequence[Q]:
        raise NotImplementedError

    def ask(self, question: Q) -> QuestionDialog:
        raise NotImplementedError

    def _follow(self) -> None:
        waiting, dialog = self.waiting(), self._dialog
        if dialog and not dialog.is_answering and self._asked not in waiting:
            dialog.accept()
            self._dialog = None
        if waiting and self._dialog is None:
            self._asked = waiting[0]
            self._dialog = self.ask(waiting[0])
        if self._dialog:
            self._dialog.count_behind(max(0, len(waiting) - 1))
