"""Add servers by pasting or by form, and edit one."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QAbstractButton, QWidget
from shiboken6 import isValid

from moorings.base.errors import MooringsError, UsageError
from moorings.base.status import Fault, FaultError
from moorings.connectors.model import ConnectorView
from moorings.secrets.spotting import extract_secrets
from moorings.settings.draft import Draft
from moorings.setup.plan import preview_of
from moorings.ui.context import Context
from moorings.ui.dialogs.keyring_notice import KeyringNotice
from moorings.ui.dialogs.server_form import ServerForm
from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Card
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import NameLabel, Paragraph
from moorings.ui.widgets.layouts import clear, column, holder, row
from moorings.ui.widgets.marks import Avatar
from moorings.ui.widgets.painting import Look, Mark
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import counted

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

_WIDTH = 600
_PASTE, _FORM = range(2)
_EXAMPLES = (
    "Paste here. Any of these will do:\n\n"
    '{"mcpServers": {"notes": {"command": "npx", "args": […]}}}\n'
    "uvx mcp-server-time\n"
    "https://example.com/mcp"
)


class FoundServer(Card):
    """One of several servers in a paste: what it runs, whether to add it, and its form."""

    def __init__(self, draft: Draft, form: ServerForm, on_flip: Callable[[], None]) -> None:
        self.form = form
        self.switch = Switch(f"Add {draft.name}", lambda _: on_flip())
        self.switch.setChecked(True)
        self._toggle = Button("", lambda: self.unfold(form.isHidden()), Look.LINK, small=True)
        self._runs = CodeBlock(preview_of(draft.entry), boxed=False)
        words = column(NameLabel(draft.name, Type.STRONG), self._runs, gap=1)
        head = row(Avatar(Mark(draft.name), 28), 2, words, self._toggle, self.switch, grow=words)
        super().__init__(column(head, form, gap=10, margins=(12, 7, 12, 7)))

    def unfold(self, unfolded: bool) -> None:
        self.form.setVisible(unfolded)
        self._runs.setHidden(unfolded)
        self._toggle.set_label("Hide details" if unfolded else "Details")

    def mark_added(self) -> None:
        self._toggle.set_label("Added")
        self.setEnabled(False)


class AddDialog(Dialog):
    def __init__(self, context: Context, on_added: Callable[[str], object]) -> None:
        about = "Paste what the server’s README gives you, or fill in the form."
        super().__init__(context.window, "Add a connector", about, "", width=_WIDTH)
        self._client = context.client
        self._on_added = on_added
        self.forms: list[ServerForm] = []
        self._cards: dict[ServerForm, FoundServer] = {}
        self._queried: set[str] = set()
        self._tabs = Tabs("How to add", "Paste", "Form")
        self._notice = KeyringNotice(context.client, needed=False)
        self.snippet = TextBox("Snippet, command or address", _EXAMPLES, lines=9)
        hint = (
            "JSON, YAML, TOML, a command line, an address, or an install link for Cursor or "
            "VS Code. Nothing runs until you add it."
        )
        self._paste = holder(column(self.snippet, Paragraph(hint, Type.SMALL, "muted")))
        self._list = column(gap=5)
        self._filled = holder(self._list)
        for part in (self._tabs, self._notice, self._paste, self._filled):
            self.body.addWidget(part)

        def browse() -> None:
            self.reject()
            context.go_to_connectors().browse()

        self.footer.insertWidget(0, Button("Pick from the catalog instead", browse, Look.LINK))
        self._tabs.currentChanged.connect(self._display)
        self.snippet.pasted.connect(self._read_snippet)
        self._fill([(Draft("", {}), [])])
        self.present(self.snippet)

    def submit(self) -> None:
        if self._tabs.currentIndex() == _PASTE:
            self._read_snippet()
        else:
            self._client.start(self.attempt(self._add_all()))

    @property
    def _wanted(self) -> list[ServerForm]:
        cards = self._cards
        return [form for form in self.forms if form not in cards or cards[form].switch.isChecked()]

    def _read_snippet(self) -> None:
        self._client.start(self._take(self.snippet.toPlainText()))

    async def _take(self, text: str) -> None:
        try:
            found = await self._client.ask(lambda hub: hub.snippets.read(text))
        except UsageError as error:
            if isValid(self):
                self.fail(error)
            return
        if not isValid(self):  # cancelled meanwhile
            return
        self.error.hide()
        self.snippet.clear()  # it may show a secret, and the form masks them
        self._fill(found)
        self._tabs.setCurrentIndex(_FORM)
        blanks = [field for form in self.forms for field in form.blanks]
        (blanks[0] if blanks else self.confirm).setFocus()

    def _fill(self, drafts: list[tuple[Draft, list[str]]]) -> None:
        clear(self._list)
        self.forms, self._cards = [], {}
        for draft, variables in drafts:
            unset = set(variables) - set(draft.secrets)
            form = ServerForm(draft, unset)
            form.changed.connect(self._display)
            self.forms.append(form)
            shown: QWidget = form
            if len(drafts) > 1:
                shown = self._cards[form] = FoundServer(draft, form, self._display)
                self._cards[form].unfold(bool(unset or draft.warnings))
            self._list.addWidget(shown)
        self._display()

    def _display(self) -> None:
        pasting, wanted = self._tabs.currentIndex() == _PASTE, self._wanted
        self._paste.setVisible(pasting)
        self._filled.setHidden(pasting)
        self._notice.set_needed(not pasting and any(form.holds_secrets for form in wanted))
        several = f"Add {counted(len(wanted), 'connector')}"
        self.confirm.set_label("Continue" if pasting else several if self._cards else "Add")

    async def _add_all(self) -> None:
        """Each card stays in its place once added, and trying again adds only the rest."""
        if not (wanted := self._wanted):
            raise UsageError("Switch on at least one server.")
        self._query_examples()
        drafts, added = [self._read(form) for form in wanted], list[str]()
        loop = asyncio.get_running_loop()

        async def add(hub: "Hub") -> None:  # one command, so that there is one Undo
            for draft in drafts:
                loop.call_soon_threadsafe(self._show_progress, wanted, len(added))
                added.append((await hub.snippets.add(draft)).name)

        try:
            await self._client.do(add, f"Added {len(drafts):,} connectors" if drafts[1:] else "")
        except MooringsError:
            self._unfold(wanted[len(added)])
            self.forms = [form for form in self.forms if form not in wanted[: len(added)]]
            self._display()
            raise
        finally:
            if added:
                self._on_added(added[-1])

    def _read(self, form: ServerForm) -> Draft:
        try:
            return form.read()
        except MooringsError:
            self._unfold(form)
            raise

    def _unfold(self, form: ServerForm) -> None:
        if card := self._cards.get(form):
            card.unfold(True)

    def _show_progress(self, wanted: list[ServerForm], done: int) -> None:
        if isValid(self) and len(wanted) > 1:
            self.progress.say(f"Adding {done + 1} of {len(wanted)}…")
            if done:
                self._cards[wanted[done - 1]].mark_added()

    def _query_examples(self) -> None:
        """Only once, because a real path can look like an example."""
        paths = [path for form in self._wanted for path in form.example_paths]
        if new := [path for path in paths if path not in self._queried]:
            self._queried.update(new)
            raise UsageError(
                f"{new[0]} looks like an example. Replace it, or add again to keep it."
            )


class EditDialog(Dialog):
    def __init__(
        self, context: Context, connector: ConnectorView, on_saved: Callable[[str], object]
    ) -> None:
        about = "Settings that the form does not show stay as they are."
        super().__init__(context.window, f"Edit {connector.title}", about, "Save", width=_WIDTH)
        self._client = context.client
        self._name = connector.name
        self._on_saved = on_saved
        entry, secrets = extract_secrets(connector.name, connector.settings.entry)
        self.form = _form_for(Draft(connector.name, entry, secrets), connector.fault)
        self._notice = KeyringNotice(context.client, needed=self.form.holds_secrets)
        self.form.changed.connect(lambda: self._notice.set_needed(self.form.holds_secrets))
        self.body.addWidget(self._notice)
        self.body.addWidget(self.form)
        if connector.fault and connector.fault.setting:
            self.error.report(FaultError(connector.fault))
        self.present(_field_to_fix(self.form, connector.fault))

    def submit(self) -> None:
        self._client.start(self.attempt(self._save()))

    async def _save(self) -> None:
        now = self._client.snapshot.connector(self._name)  # the file may have changed meanwhile
        draft = self.form.read(now.settings.entry if now else None)
        await self._client.do(lambda hub: hub.connectors.edit(self._name, draft))
        self._on_saved(draft.name)


def _form_for(draft: Draft, fault: Fault | None) -> ServerForm:
    """With an empty row for each variable that the server asked for."""
    env = draft.entry.get("env") or {}
    if not (fault and fault.setting == "env" and fault.variables and isinstance(env, dict)):
        return ServerForm(draft)
    rows = {name: f"${{{name}}}" for name in fault.variables if not env.get(name)}
    return ServerForm(replace(draft, entry={**draft.entry, "env": env | rows}), rows)


def _field_to_fix(form: ServerForm, fault: Fault | None) -> QWidget:
    setting = fault.setting if fault else ""
    if pairs := {"env": form.variables, "headers": form.headers}.get(setting):
        return next(iter(form.blanks), None) or pairs.findChild(QAbstractButton) or form.name
    fields: dict[str, QWidget] = {
        "command": form.command,
        "args": form.arguments,
        "cwd": form.folder,
        "url": form.address,
    }
    return fields.get(setting, form.name)
