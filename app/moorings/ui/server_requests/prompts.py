"""Show each question that a server has for the user, one at a time."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from moorings.apps.known import app_title
from moorings.base.errors import UsageError
from moorings.base.visible_text import visible, visible_line, visible_name
from moorings.server_requests.model import PromptKind, UserPrompt
from moorings.ui.context import Context
from moorings.ui.dialogs.waiting import QUIET_MS, QuestionDialog, QuestionQueue
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, open_link
from moorings.ui.widgets.cards import Quote
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.excerpt import Excerpt
from moorings.ui.widgets.fields import labelled
from moorings.ui.widgets.labels import Paragraph, announce
from moorings.ui.widgets.painting import Look, Mark
from moorings.ui.widgets.schema_form import SchemaForm

_WORDS = {
    PromptKind.FORM: ("{} has a question", "Send", "Decline"),
    PromptKind.PAGE: ("{} asks you to open a page", "Open page", "Decline"),
    PromptKind.SPEND: ("Let {} use your model?", "Allow", "Don’t allow"),
}


class PromptDialog(QuestionDialog):
    def __init__(self, context: Context, prompt: UserPrompt) -> None:
        connector = context.client.snapshot.connector(prompt.server)
        server = connector.title if connector else prompt.server
        title, yes, no = _WORDS[prompt.purpose]
        self.heading = title.format(server)
        super().__init__(
            context.window, self.heading, _about(prompt, server), yes, mark=Mark(server), width=540
        )
        self.prompt = prompt
        self._client = context.client
        self._form = SchemaForm(prompt.schema)
        self._form.submitted.connect(self.confirm.click)
        self.cancel.set_label("Not now")
        self.cancel.look = Look.QUIET
        decline = Button(no, lambda: self.answer(lambda hub: hub.prompts.decline(prompt.id)))
        self.footer.insertWidget(self.footer.count() - 1, decline)
        for part in self._parts_of(prompt):
            self.body.addWidget(part)
        self.confirm.setEnabled(False)
        QTimer.singleShot(QUIET_MS, self, lambda: self.confirm.setEnabled(True))
        self.present(self._form.first_field or self)
        announce(self, f"{self.heading} {visible(prompt.message)}")

    def submit(self) -> None:
        try:
            prompt, values = self.prompt, self._form.values()
        except UsageError:
            return  # the form has marked the field
        if prompt.purpose is PromptKind.PAGE:
            open_link(prompt.url)
        self.answer(lambda hub: hub.prompts.accept(prompt.id, values))

    def reject(self) -> None:
        prompt = self.prompt
        self.answer(lambda hub: hub.prompts.dismiss(prompt.id))

    def _parts_of(self, prompt: UserPrompt) -> list[QWidget]:
        message = visible(prompt.message)
        if prompt.purpose is PromptKind.SPEND:
            quoted = Quote(Excerpt(message, 240, Type.BODY, "text"))
            later = (
                "Moorings asks once. You can change your answer on the connector’s Settings tab."
            )
            shown = [labelled("What it would send first", quoted)] if message else []
            return [*shown, Paragraph(later, Type.SMALL, "muted")]
        parts: list[QWidget] = [Quote(Paragraph(message, Type.MEDIUM))] if message.strip() else []
        if prompt.purpose is PromptKind.FORM:
            return [*parts, self._form] if self._form.first_field else parts
        url = urlsplit(prompt.url)
        parts.append(
            labelled(f"The page is at {url.hostname}", CodeBlock(visible_line(prompt.url)))
        )
        if "xn--" in url.netloc:
            parts.append(warning := Banner())
            warning.setParent(self)  # or `say` would show it as a window, which takes the focus
            advice = "It uses letters that can look like others, so it may pose as a site you know."
            warning.say(Tone.WARNING, "Check this address.", advice)
        return parts


class Prompter(QuestionQueue[UserPrompt]):
    def waiting(self) -> Sequence[UserPrompt]:
        return self.context.client.snapshot.prompts

    def ask(self, question: UserPrompt) -> QuestionDialog:
        dialog = PromptDialog(self.context, question)
        self.context.call_for_attention(dialog.heading, "It is waiting in Moorings.")
        return dialog


def _about(prompt: UserPrompt, server: str) -> str:
    app = visible_name(app_title(prompt.app)) if prompt.app else ""
    during = f"It came up during a call from {app}. " if app else ""
    if prompt.purpose is PromptKind.SPEND:
        host = urlsplit(prompt.url).hostname or "your model’s service"
        return f"{during}Its requests would go to {host} with your key, which may cost money."
    if prompt.purpose is PromptKind.PAGE:
        return f"{during}Moorings does not see what you do there."
    return f"{during}Your answer goes to {server}. Never enter a password or a key here."
