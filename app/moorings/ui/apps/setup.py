"""The Setup tab: the app's file, its own servers, and the way in and out."""

from moorings.apps.model import AppState
from moorings.base.phrases import joined
from moorings.ui.apps.commands import Step, take_step
from moorings.ui.apps.importing import ImportDialog
from moorings.ui.apps.leaving import DisconnectDialog
from moorings.ui.apps.switch_rows import AppTab
from moorings.ui.apps.taking_over import TakeOverDialog
from moorings.ui.context import Context
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Divider, SettingRow
from moorings.ui.widgets.layouts import GUTTER, STRETCH, column, holder
from moorings.ui.widgets.painting import Look
from moorings.ui.wording import short_path


class SetupTab(AppTab):
    title = "Setup"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._open = Button("Open file", lambda: self._step(Step.OPEN_FILE), small=True)
        self._import = Button("Import…", self._import_own, small=True)
        self._client = Button("", self._link_or_unlink, small=True)
        self._file = SettingRow("Settings file", "…", self._open)
        self._own = SettingRow("Its own servers", "…", self._import)
        self._taken = SettingRow(
            "Folded into one entry", "…", Button("Unfold", self._unfold, small=True)
        )
        self._fold = Button(
            "Fold…", lambda: context.client.start(self._offer_folding()), small=True
        )
        self._in_place = SettingRow("In place", "…", self._fold)
        self._in_place_part = holder(column(Divider(), self._in_place, gap=12))
        self._entry = SettingRow("Moorings’ entry", "…", self._client)
        self._taken_part = holder(column(Divider(), self._taken, gap=12))
        parts = (
            self._file,
            Divider(),
            self._own,
            self._in_place_part,
            self._taken_part,
            Divider(),
            self._entry,
            STRETCH,
        )
        self.setLayout(column(*parts, gap=12, margins=(0, 0, GUTTER, 16)))

    def display(self) -> None:
        status = self.view.status
        unreadable = status.state is AppState.UNREADABLE
        self._file.about.say(short_path(status.file))
        self._open.setVisible(status.found)
        own = joined(status.servers) if status.servers else "Not known" if unreadable else "None"
        self._own.about.say(own)
        self._import.setVisible(bool(status.servers))
        self._taken_part.setVisible(bool(status.taken))
        if status.taken:
            self._taken.about.say(f"{joined(status.taken)}. Moorings keeps them, to put them back.")
        self._in_place_part.setVisible(bool(status.in_place))
        self._in_place.about.say(f"{joined(status.in_place)}. Each keeps its name and its rules.")
        self._fold.set_label("Fold…" if status.state is AppState.CONNECTED else "Connect…")
        self._entry.about.say(
            "Disconnecting takes it out, and can put the app’s servers back."
            if status.has_entry
            else "Connecting adds it, after showing you the change."
        )
        self._client.set_label("Disconnect…" if status.has_entry else "Connect…")
        self._client.look = Look.DANGER if status.has_entry else Look.PLAIN

    def _step(self, step: Step) -> None:
        take_step(self.context, self.view.status, step)

    async def _offer_folding(self) -> None:
        app = self.view.status.app
        if self.view.status.state is not AppState.CONNECTED:
            self._step(Step.CONNECT)
        elif offers := await self.context.client.ask(lambda hub: hub.apps.plan_fold(app.id)):
            TakeOverDialog(self.context, app, offers, folding=True)
        else:
            self.context.toasts.say("Moorings did not write these entries, so edit them yourself.")

    def _unfold(self) -> None:
        app = self.view.status.app

        async def unfold() -> None:
            done = await self.context.client.do(lambda hub: hub.apps.move(app.id, (), True))
            said = f"{app.title} has {joined(done.entries)} in place. Restart it."
            self.context.toasts.say(said if done.entries else "Their connectors are gone.")

        self.context.client.start(unfold())

    def _import_own(self) -> None:
        ImportDialog(self.context, [self.view.status.app.id])

    def _link_or_unlink(self) -> None:
        if self.view.status.has_entry:
            DisconnectDialog(self.context, self.view.status)
        else:
            self._step(Step.CONNECT)
