"""Exporting a set-up: the card on the Settings page, and the dialog that shows the whole file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLayout
from shiboken6 import isValid

from moorings.base.errors import ChangedError, MooringsError
from moorings.base.phrases import counted, joined
from moorings.hub.snapshot import Snapshot
from moorings.sources.plugins.model import PLUGIN
from moorings.ui.context import Context
from moorings.ui.settings.importing import choose_setup
from moorings.ui.settings.sections import Section
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Divider, SettingRow
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Scroller, column, holder, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.pickers import pick_place_to_save
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import short_path

if TYPE_CHECKING:
    from moorings.sources.setups.exporter import ExportDraft


class ExportSection(Section):
    title = "Export and import"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._export = Button("Export…", lambda: ExportSetupDialog(context), small=True)
        take = Button("Import…", lambda: choose_setup(context), small=True)
        about = "One file for another computer, profile or colleague. It has no secret’s value."
        self.rows.addWidget(SettingRow("Take your set-up with you", about, self._export, take))

    def display(self, snapshot: Snapshot) -> None:
        self._export.setEnabled(bool(snapshot.connectors or snapshot.plugins))


class ExportSetupDialog(Dialog):
    enter_confirms = False

    def __init__(self, context: Context) -> None:
        about = (
            "This is the whole file. Moorings has taken out each secret that it can spot, but it "
            "cannot spot them all, so read it before you pass it on."
        )
        super().__init__(context.window, "Export your set-up", about, "Save…", width=960)
        self._context = context
        self._draft: ExportDraft | None = None
        snapshot = context.client.snapshot
        titles = {e.name: e.name for e in snapshot.connectors if not e.settings.plugin}
        titles |= {PLUGIN + e.name: f"{e.title} (plugin)" for e in snapshot.plugins}
        self._switches = {key: self._switch(title) for key, title in titles.items()}
        self._scopes = self._switch("What apps and projects get")
        lines = [_line(each) for each in self._switches.values()]
        picks = column(_line(self._scopes), Divider(), *lines, STRETCH, margins=(0, 0, GUTTER, 0))
        self._text = TextBox("The whole file")
        self._text.make_read_only()
        self._warnings = Banner()
        self._summary = Paragraph("", Type.SMALL, "muted")
        right = column(self._text, self._summary, grow=self._text)
        left = Scroller(picks)
        left.setMinimumHeight(1)
        self._text.setMinimumHeight(1)
        both = row(left, right, gap=6)
        both.setStretch(0, 2)
        both.setStretch(1, 3)
        self.body.addWidget(self._warnings)
        self.body.addWidget(panes := holder(both))
        # They scroll, so the dialog around them need not.
        panes.setFixedHeight(max(px(160), context.window.height() - px(270)))
        self._all = Button("Pick none", self._pick_all_or_none, Look.QUIET)
        self.footer.insertWidget(0, self._all)
        self._look()
        self.present(self.cancel)

    def submit(self) -> None:
        proposed = Path.home() / "moorings-setup.yaml"
        pick_place_to_save(self, "Export your set-up", self._save_to, proposed)

    @property
    def _choice(self) -> tuple[list[str], bool]:
        picked = [key for key, switch in self._switches.items() if switch.isChecked()]
        return picked, self._scopes.isChecked()

    def _switch(self, title: str) -> Switch:
        switch = Switch(title, lambda _: self._look())
        switch.setChecked(True)
        return switch

    def _pick_all_or_none(self) -> None:
        on = not self._choice[0]
        for switch in self._switches.values():
            switch.setChecked(on)
        self._look()

    def _look(self) -> None:
        self._all.set_label("Pick none" if self._choice[0] else "Pick all")
        self.confirm.setEnabled(False)
        self._context.client.start(self._load(self._choice))

    async def _load(self, choice: tuple[list[str], bool]) -> None:
        try:
            draft = await self._context.client.ask(lambda hub: hub.exports.draft(*choice))
        except MooringsError as error:
            if isValid(self):
                self.fail(error)
            return
        if isValid(self) and choice == self._choice:
            self._draft = draft
            scrolled = self._text.verticalScrollBar().value()
            self._text.setPlainText(draft.text)
            self._text.verticalScrollBar().setValue(scrolled)
            self._warnings.say(Tone.WARNING, "", "\n".join(draft.warnings))
            self._warnings.setVisible(bool(draft.warnings))
            asks = f" Importing asks for {counted(len(draft.secrets), 'secret')}."
            self._summary.say(f"{_contents(draft)}.{asks if draft.secrets else ''}")
            self.confirm.setEnabled(bool(draft.connectors or draft.plugins))

    def _save_to(self, path: str) -> None:
        if self._draft:
            self._context.client.start(self.attempt(self._save(Path(path), self._draft)))

    async def _save(self, file: Path, draft: ExportDraft) -> None:
        picked, scopes = self._choice
        try:
            await self._context.client.do(
                lambda h: h.exports.save(file, picked, scopes, draft.digest)
            )
        except ChangedError:
            self._look()
            raise
        self._context.toasts.say(f"Saved {_contents(draft)} to {short_path(file)}")


def _line(switch: Switch) -> QLayout:
    name = column(STRETCH, Paragraph(switch.accessibleName()), STRETCH, gap=0)
    return row(switch, name, gap=10, grow=name)


def _contents(draft: ExportDraft) -> str:
    counts = ((len(draft.connectors), "connector"), (len(draft.plugins), "plugin"))
    return joined(counted(*each) for each in counts if each[0]) or "Nothing is picked"
