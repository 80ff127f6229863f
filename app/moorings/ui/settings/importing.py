"""Importing a set-up: what would run, the questions, and then how each check went."""

from __future__ import annotations

from collections.abc import Coroutine
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from moorings.base.errors import ChangedError, MooringsError
from moorings.base.phrases import counted, some_of
from moorings.base.status import Status
from moorings.connectors.model import ConnectorView
from moorings.ui.context import Context
from moorings.ui.dialogs.input_form import InputForm
from moorings.ui.dialogs.keyring_notice import KeyringNotice
from moorings.ui.settings.cautions import Cautions
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Caption, PickCard, SettingRow
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import clear, column
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.pickers import pick_file
from moorings.ui.wording import STATUSES, sentence, without_home

if TYPE_CHECKING:
    from moorings.sources.setups.importer import SetupItem, SetupPreview, SetupResult

_STATES = {"new": "New {}", "changed": "A {} that you have, with other settings"}


def choose_setup(context: Context) -> None:
    def open_dialog(path: str) -> None:
        SetupDialog(context, Path(path))

    pick_file(
        context.window, "Choose an exported set-up", open_dialog, kind="Set-ups (*.yaml *.yml)"
    )


class SetupDialog(Dialog):
    enter_confirms = False

    def __init__(self, context: Context, file: Path) -> None:
        about = "Nothing runs until you import it. What you have stays."
        super().__init__(context.window, f"Import {file.name}", about, "Import", width=720)
        self._context = context
        self._file = file
        self._preview: SetupPreview | None = None
        self._cards: dict[str, PickCard] = {}
        self._drawn: tuple[SetupItem, ...] = ()
        self._fields: dict[str, InputForm] = {}
        self._fetched: dict[str, str] = {}  # each plugin that was tried, and why it failed
        self._looks = 0
        self._keyring = KeyringNotice(context.client, needed=False)
        self._news, self._warnings, self._cautions = Banner(), Banner(), Cautions()
        self._asks, self._runs = Caption("It asks for"), Caption("It would run")
        self._form, self._list = column(gap=14), column()
        self._summary = Paragraph("", Type.SMALL, "muted")
        for part in (self._news, self._cautions, self._warnings, self._keyring, self._asks):
            self.body.addWidget(part)
        self.body.addLayout(self._form)
        self.body.addWidget(self._runs)
        self.body.addWidget(self._summary)
        self.body.addLayout(self._list)
        self._all = Button("Pick none", self._pick_all_or_none, Look.QUIET)
        self.footer.insertWidget(0, self._all)
        for later in (self._asks, self._runs, self._all):
            later.hide()
        self.progress.say(f"Reading {file.name}…")
        self._look()
        self.present(self.cancel)

    def submit(self) -> None:
        if self._to_fetch:
            self._attempt(self._fetch(), "Fetching the plugins…", stay=True)
        else:
            self._attempt(self._import(), "Importing…")

    def reject(self) -> None:
        if self.cancel.isEnabled() and (fetched := self._fetched):
            self._context.client.send(lambda hub: hub.setups.discard(fetched))
        super().reject()

    def _attempt(self, work: Coroutine[Any, Any, None], doing: str, stay: bool = False) -> None:
        self._context.client.start(self.attempt(work, doing, stay=stay))

    @property
    def _picked(self) -> list[str] | None:
        """What is here already counts as picked, so that it gets the file's scopes."""
        items = self._preview.entries if self._preview else ()
        left_out = {key for key, card in self._cards.items() if not card.switch.isChecked()}
        return [each.key for each in items if each.key not in left_out] if left_out else None

    @property
    def _answers(self) -> dict[str, list[str]]:
        return {key: e for form in self._fields.values() for key, e in form.answers().items()}

    @property
    def _to_fetch(self) -> list[str]:
        wanted = self._preview.to_fetch if self._preview else ()
        return [name for name in wanted if name not in self._fetched]

    def _pick_all_or_none(self) -> None:
        on = not any(card.switch.isChecked() for card in self._cards.values())
        for card in self._cards.values():
            card.switch.setChecked(on)
        self._look()

    def _look(self) -> None:
        self.confirm.setEnabled(False)
        self._context.client.start(self._look_and_report())

    async def _look_and_report(self) -> None:
        try:
            await self._load()
        except MooringsError as error:
            if isValid(self):
                self.fail(MooringsError(without_home(str(error))))
                self.confirm.setEnabled(self._preview is not None)
        if isValid(self):
            self.progress.say("")

    async def _load(self) -> None:
        self._looks = look = self._looks + 1
        file, picked, answers = self._file, self._picked, self._answers
        preview = await self._context.client.ask(lambda h: h.setups.preview(file, picked, answers))
        if isValid(self) and look == self._looks:
            self._show(preview)

    def _show(self, preview: SetupPreview) -> None:
        self._preview = preview
        self._show_items(preview)
        self._show_inputs(preview)
        self._cautions.say(preview.loosens, preview.sends)
        warnings = [*filter(None, self._fetched.values()), *preview.warnings]
        self._warnings.say(Tone.WARNING, "", without_home("\n".join(warnings)))
        self._warnings.setVisible(bool(warnings))
        had = [each.name for each in preview.entries if each.state == "same"]
        facts = [f"Here already: {some_of(had, 6)}."] if had and self._cards else []
        self._summary.say(" ".join([*facts, preview.scopes]).strip())
        count = sum(card.switch.isChecked() for card in self._cards.values())
        if not (preview.changes_anything or self._cards):
            self._news.say(Tone.GOOD, "All of it is here already.")
            self.cancel.set_label("Close")
        self._all.set_label("Pick none" if count else "Pick all")
        self._all.setVisible(len(self._cards) > 1)
        self.confirm.set_label(
            "Fetch plugins" if self._to_fetch else f"Import {count or ''}".strip()
        )
        self.confirm.setEnabled(preview.changes_anything and (count > 0 or not self._cards))

    def _show_items(self, preview: SetupPreview) -> None:
        """Plugins come first, since they are what the second look is for."""
        items = sorted(preview.entries, key=lambda each: not each.is_plugin)
        if (wanted := tuple(each for each in items if each.state != "same")) == self._drawn:
            return
        left_out = {key for key, card in self._cards.items() if not card.switch.isChecked()}
        clear(self._list)
        self._drawn, self._cards = wanted, {}
        for item in wanted:
            kind = "plugin" if item.is_plugin else "connector"
            about = _STATES[item.state].format(kind)
            card = PickCard(item.name, about, item.key not in left_out, self._look)
            card.add(CodeBlock(item.preview, boxed=False))
            for note in item.notes:
                card.note("mdi6.information-outline", note)
            self._cards[item.key] = card
            self._list.addWidget(card)
        self._runs.setVisible(bool(wanted))

    def _show_inputs(self, preview: SetupPreview) -> None:
        """A field stays as it was typed, even while what it is for is left out."""
        for wanted in preview.inputs:
            if wanted.key not in self._fields:
                is_plugins = wanted.key != wanted.variable and bool(wanted.variable)
                shown = replace(wanted, required=wanted.required or not is_plugins)
                self._fields[wanted.key] = InputForm([shown])
                self._form.addWidget(self._fields[wanted.key])
        needed = {each.key for each in preview.inputs}
        for key, form in self._fields.items():
            form.setVisible(key in needed)
        self._asks.setVisible(bool(needed))
        self._keyring.set_needed(any(each.secret for each in preview.inputs))

    async def _fetch(self) -> None:
        file, picked, answers = self._file, self._picked, self._answers
        client = self._context.client
        self._fetched |= await client.do(lambda hub: hub.setups.fetch(file, picked, answers))
        await self._load()
        if not all(self._fetched.values()):
            advice = "Read what they would run, under “It would run”, and then import."
            self._news.say(Tone.INFO, "The plugins are here, and nothing of them has run.", advice)

    async def _import(self) -> None:
        assert self._preview
        file, picked, answers, fetched = self._file, self._picked, self._answers, self._fetched
        digest = self._preview.digest
        try:
            result = await self._context.client.do(
                lambda hub: hub.setups.run(file, picked, answers, digest, fetched=fetched),
                f"Imported {file.name}",
            )
        except ChangedError:
            await self._load()
            raise
        ResultsDialog(self._context, result)


class ResultsDialog(Dialog):
    """Closing it stops nothing: the connectors go on installing."""

    def __init__(self, context: Context, result: SetupResult) -> None:
        super().__init__(context.window, "Imported", "", "Done", width=640)
        self._context = context
        self._names = list(result.to_check)
        self._is_checking = True
        self._shown: object = None
        warnings = Banner()
        self._list = column(gap=14)
        self.body.addWidget(warnings)
        self.body.addLayout(self._list)
        if result.warnings:
            warnings.say(Tone.WARNING, "", without_home("\n".join(result.warnings)))
        self.cancel.hide()
        self._display()
        context.client.changed.connect(self._display)
        context.client.start(self._check())
        self.present()

    def submit(self) -> None:
        self.accept()

    async def _check(self) -> None:
        names = self._names
        await self._context.client.do_for_good(lambda hub: hub.setups.check(names))
        if isValid(self):
            self._is_checking = False
            self._display()

    def _display(self) -> None:
        found = map(self._context.client.snapshot.connector, self._names)
        connectors = [each for each in found if each and each.status is not Status.OFF]
        waiting = sum(each.status is Status.CONNECTING or each.checking for each in connectors)
        troubled = sorted(
            (e for e in connectors if e.status.is_problem), key=lambda each: each.title.lower()
        )
        works = len(connectors) - len(troubled)
        if self._is_checking:
            done = len(connectors) - waiting
            self.progress.say(f"Installing and checking: {done} of {len(connectors)} done…")
        else:
            self.progress.say("")
            off = len(self._names) - len(connectors)
            rest = f" {off:,} {'is' if off == 1 else 'are'} off." if off else ""
            self.about.say(f"{works:,} of {counted(len(connectors), 'connector')} ready.{rest}")
        # Rows move only once, when all is known.
        first = [] if self._is_checking else troubled
        ordered = [*first, *(each for each in connectors if each not in first)]
        if (lines := [(e.name, e.status, sentence(e)) for e in ordered]) != self._shown:
            self._shown = lines
            clear(self._list)
            for connector in ordered:
                self._list.addWidget(self._line(connector))

    def _line(self, connector: ConnectorView) -> QWidget:
        parts: list[QWidget] = [Pill(STATUSES[connector.status])]
        if connector.status.is_problem:
            parts.insert(0, button := Button("Show", partial(self._go_to, connector), small=True))
            button.setAccessibleName(f"Show {connector.title}")
        return SettingRow(connector.title, sentence(connector), *parts)

    def _go_to(self, connector: ConnectorView) -> None:
        self.accept()
        self._context.go_to_connectors().inspect(connector.name)
