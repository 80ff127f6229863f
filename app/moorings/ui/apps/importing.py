"""Preview the servers that other apps or a file have, and import those that are picked."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QTimer
from shiboken6 import isValid

from moorings.apps.known import APPS, app_title
from moorings.base.errors import ChangedError, MooringsError
from moorings.base.phrases import joined
from moorings.setup.plan import whole_preview
from moorings.sources.imports.candidates import ImportCandidate
from moorings.sources.imports.importer import ImportPreview
from moorings.ui.context import Context
from moorings.ui.dialogs.keyring_notice import KeyringNotice
from moorings.ui.dialogs.naming import NameFields
from moorings.ui.hub_client import Command
from moorings.ui.settings.importing import SetupDialog
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, IconButton
from moorings.ui.widgets.cards import PickCard
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import STRETCH, clear, column, row
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge, Look
from moorings.ui.widgets.pickers import pick_file, pick_folder
from moorings.ui.wording import counted, short_path, without_home

_FEW = 3


class ImportDialog(Dialog):
    def __init__(self, context: Context, app_ids: Collection[str] = APPS) -> None:
        about = (
            "Nothing runs until you import it, and the files that it came from stay as they are."
        )
        super().__init__(context.window, "Import servers", about, "Import", width=860)
        self._context = context
        self._preview = ImportPreview((), (), ())
        self._source: Command[ImportPreview] | None = None
        self._cards: dict[str, PickCard] = {}
        self._names: dict[str, NameFields] = {}
        self._keyring = KeyringNotice(context.client, needed=False)
        self._warnings = Banner()
        self._nothing = Banner()
        self._list = column(gap=3)
        self._summary = Paragraph("", Type.SMALL, "muted")
        choose = Button("From a file…", self._choose, small=True)
        choose.setToolTip("Any app’s settings file, or the config.yaml of a Hermes home")
        project = Button("From a project…", self._choose_project, small=True)
        project.setToolTip("A folder with a file such as .mcp.json or .cursor/mcp.json")
        self._all = Button("", self._pick_all_or_none, Look.QUIET)
        self._all.hide()
        summary = column(STRETCH, self._summary, STRETCH, gap=0)
        self.body.setSpacing(px(8))
        self.body.addLayout(row(summary, project, choose, grow=summary))
        for notice in (self._keyring, self._warnings, self._nothing):
            self.body.addWidget(notice)
        self.body.addLayout(self._list)
        self.footer.insertWidget(0, self._all)
        self._read(lambda hub: hub.imports.preview(app_ids), "Looking through your apps…")
        self.present(self.cancel)

    def submit(self) -> None:
        self._context.client.start(self.attempt(self._import(), "Importing…"))

    def _choose(self) -> None:
        if not self.cancel.isEnabled():
            return
        title = "Choose a settings file, or the config.yaml of a Hermes home"
        pick_file(self, title, self._read_file, hidden_too=True)  # most are in a dot folder

    def _choose_project(self) -> None:
        def read(path: str) -> None:
            folder = Path(path)
            self._read(lambda hub: hub.imports.preview(project=folder), f"Reading {folder.name}…")

        if self.cancel.isEnabled():
            pick_folder(self, "Choose a project’s folder", read)

    def _read_file(self, path: str) -> None:
        self._context.client.start(self._open(Path(path)))

    async def _open(self, file: Path) -> None:
        is_setup = await self._context.client.ask(lambda hub: hub.setups.recognises(file))
        if isValid(self) and is_setup:
            SetupDialog(self._context, file)
            self.reject()
        elif isValid(self):
            self._read(lambda hub: hub.imports.preview(file=file), f"Reading {file.name}…")

    def _read(self, source: Command[ImportPreview], doing: str) -> None:
        self._source = source
        self.error.hide()
        self.confirm.setEnabled(False)
        self.progress.say(doing)
        self._context.client.start(self._load(source))

    async def _load(self, source: Command[ImportPreview]) -> None:
        try:
            outcome: ImportPreview | MooringsError = await self._context.client.ask(source)
        except MooringsError as error:
            outcome = error
        if not isValid(self) or source is not self._source:
            return
        self.progress.say("")
        if isinstance(outcome, MooringsError):
            self.fail(MooringsError(without_home(str(outcome))))
            self._count()
        else:
            self._show(outcome)
            (self.confirm if self._picked else self.cancel).setFocus()

    def _show(self, preview: ImportPreview) -> None:
        self._preview = preview
        clear(self._list)
        self._names.clear()
        new = sorted((c for c in preview.candidates if c.is_news), key=lambda c: not c.picked)
        self._cards = {each.name: self._card(each, len(new) > _FEW) for each in new}
        for card in self._cards.values():
            self._list.addWidget(card)
        had = [each.existing for each in preview.candidates if each.existing and not each.is_news]
        facts = [f"Already in Moorings: {joined(had)}."] if had else []
        self._nothing.hide()
        if not new:
            advice = (
                facts.pop()
                if had
                else "You can choose a project, a settings file, or a Hermes home’s config.yaml."
            )
            self._nothing.say(Tone.NEUTRAL, "There are no new servers here.", advice)
        elif preview.seen_by:
            facts.insert(0, f"{joined(map(app_title, preview.seen_by))} will see what you import.")
        else:
            facts.insert(0, "No app is set up yet. Each app that you connect will see them.")
        self._summary.say(" ".join(facts))
        self._warnings.hide()
        if warnings := [without_home(warning) for warning in preview.warnings]:
            more = "\n".join(warnings) if warnings[2:] else ""
            self._warnings.say(Tone.WARNING, "", "\n".join(warnings[:2]), detail=more)
        self._count()

    def _card(self, candidate: ImportCandidate, compact: bool) -> PickCard:
        draft = candidate.draft
        places = (app_title(o.app) if o.app else short_path(o.file) for o in candidate.origins)
        origin = f"From {joined(places)}"
        card = PickCard(candidate.name, origin, candidate.picked, self._count, compact=compact)
        card.add(CodeBlock(whole_preview(draft.entry), boxed=False))
        if candidate.projects:
            card.note("mdi6.folder-outline", candidate.note_on_projects)
        if candidate.existing:
            return card
        if candidate.other_accounts:
            accounts = counted(len(candidate.other_accounts) + 1, "account")
            card.add_to_title(Pill(Badge(accounts, Tone.INFO, "mdi6.account-multiple")))
            card.note("mdi6.account-multiple-outline", candidate.note_on_accounts, Tone.INFO)
        if draft.secrets:
            card.note(
                "mdi6.key-outline", f"Goes to your keyring: {joined(draft.secrets)}", Tone.GOOD
            )
        if candidate.asks:
            card.note("mdi6.form-textbox", f"Will ask you for {joined(candidate.asks)}.", Tone.INFO)
        if draft.entry.get("enabled") is False:
            card.note("mdi6.power", "It is off there, and will be off here.")
        for why in candidate.stays:
            card.note("mdi6.folder-outline", without_home(why))
        if blind := self._will_not_see(candidate.name):
            card.note("mdi6.eye-off-outline", f"It is left out for {joined(blind)}.")
        for warning in (each for each in draft.warnings if each not in candidate.stays):
            card.note("mdi6.alert-outline", without_home(warning), Tone.WARNING)
        name = (
            IconButton("mdi6.pencil-outline", "Name and label…")
            if compact
            else Button("Name and label…", look=Look.LINK, small=True)
        )
        name.setAccessibleName(f"Name and label of {candidate.name}")
        name.clicked.connect(lambda: self._ask_for_a_name(candidate, name))
        card.add_to_head(name)
        return card

    def _ask_for_a_name(self, candidate: ImportCandidate, button: Button) -> None:
        label = str(candidate.draft.entry.get("label", ""))
        fields = self._names[candidate.name] = NameFields(self._context, "", candidate.name, label)
        self._cards[candidate.name].add(fields)
        fields.show()
        fields.label.setFocus()
        button.hide()

    def _will_not_see(self, name: str) -> list[str]:
        snapshot = self._context.client.snapshot
        connected = (each for each in snapshot.app_statuses if each.app.id in self._preview.seen_by)
        return [each.app.title for each in connected if not snapshot.tool_view(each).sees(name)]

    @property
    def _picked(self) -> list[str]:
        return [name for name, card in self._cards.items() if card.switch.isChecked()]

    def _pick_all_or_none(self) -> None:
        on = not self._picked
        for card in self._cards.values():
            card.switch.setChecked(on)
        self._count()

    def _count(self) -> None:
        picked = self._picked
        self._all.set_label("Pick none" if picked else "Pick all")
        self._all.setVisible(len(self._cards) > _FEW)
        self.confirm.set_label(f"Import {counted(len(picked), 'server')}" if picked else "Import")
        self.confirm.setEnabled(bool(picked))
        candidates = self._preview.candidates
        self._keyring.set_needed(any(c.draft.secrets for c in candidates if c.name in picked))

    async def _import(self) -> None:
        client, preview, picked = self._context.client, self._preview, self._picked
        naming = {name: fields.chosen() for name, fields in self._names.items()}
        try:
            result = await client.do(lambda hub: hub.imports.apply(preview, picked, naming=naming))
        except ChangedError:
            self._show(
                await client.ask(
                    lambda h: h.imports.preview(
                        preview.app_ids, preview.file, None, preview.project
                    )
                )
            )
            for name, card in self._cards.items():
                card.switch.setChecked(name in picked)
            self._count()
            # A second Enter must not confirm.
            QTimer.singleShot(0, self.cancel, self.cancel.setFocus)
            raise
        if result.failed:
            for name in result.servers:
                self._cards.pop(name).hide()
            self._count()
            raise MooringsError(without_home("\n".join(result.failures)))
