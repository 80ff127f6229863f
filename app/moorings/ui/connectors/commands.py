"""What can be done to a connector, wherever its button sits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from moorings.base.errors import ChangedError
from moorings.base.status import FaultError, Remedy
from moorings.connectors.model import ConnectorView
from moorings.setup.inputs import Answers
from moorings.setup.plan import Plan
from moorings.sources.catalog.answers import answers_of, variable_in
from moorings.sources.catalog.model import CatalogEntry
from moorings.ui.connectors.cards import entry_mark
from moorings.ui.context import Context
from moorings.ui.dialogs.catalog import AnswersDialog, InstallDialog, NodeDialog, offer_update
from moorings.ui.dialogs.health import HealthDialog
from moorings.ui.dialogs.sandbox import choose_sandbox
from moorings.ui.dialogs.secret import SecretDialog
from moorings.ui.dialogs.sign_in import SignInDialog
from moorings.ui.theme.palette import Tone
from moorings.ui.trust.malware import show_advisories
from moorings.ui.widgets.painting import Mark


class ConnectorActions(QObject):
    added = Signal(str)
    catalog_read = Signal()
    renamed = Signal(str, str)
    inspect = Signal(str, str)  # a connector's name, and a tab of the side panel or ""

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.context = context
        self._client = context.client
        self.entries: dict[str, CatalogEntry] = {}  # the catalog, as last read
        self._installing: set[str] = set()
        self.read_catalog()

    def read_catalog(self) -> None:
        self._client.start(self._read_catalog())

    def mark(self, connector: ConnectorView) -> Mark:
        entry = self.entries.get(connector.catalog_id or "")
        return entry_mark(entry) if entry else Mark(connector.title)

    def add(self) -> None:
        # Imported on use: the snippet parsers behind it would delay the first paint.
        from moorings.ui.dialogs.server import AddDialog

        AddDialog(self.context, self.added.emit)

    def answered(self, connector: ConnectorView) -> tuple[CatalogEntry, dict[str, str]] | None:
        """Its catalog entry and the answers to that, while they still describe it."""
        entry = self.entries.get(connector.catalog_id or "")
        stored = self._client.snapshot.answers.get(connector.name)
        answers = answers_of(entry, connector.settings, stored) if entry else None
        return (entry, answers) if entry and answers is not None else None

    def edit(self, connector: ConnectorView) -> None:
        from moorings.ui.dialogs.server import EditDialog

        on_saved = partial(self.renamed.emit, connector.name)
        full_form = partial(EditDialog, self.context, connector, on_saved)
        is_about_program = connector.fault and connector.fault.setting in ("command", "cwd")
        if connector.settings.plugin:
            from moorings.ui.plugins.connect import review

            review(self.context, connector.settings.plugin)
        elif not is_about_program and self.answered(connector):
            self._client.start(self._edit_answers(connector, full_form))
        else:
            full_form()

    def install(self, entry: CatalogEntry) -> None:
        """Ask only if there is something to ask."""
        if entry.id not in self._installing:
            self._installing.add(entry.id)
            self._client.start(self._install(entry))

    def describe(self, entry: CatalogEntry, *, added: bool = False) -> None:
        self._client.start(self._describe(entry, again=added))

    def check(self, connector: ConnectorView) -> None:
        self._client.send(lambda hub: hub.health.check(connector.name))

    def choose_check(self, connector: ConnectorView) -> None:
        self._client.start(self._choose_check(connector))

    def remove(self, connector: ConnectorView) -> None:
        if plugin := connector.settings.plugin:
            self._client.send(lambda hub: hub.plugins.remove(plugin))
        else:
            said = f"Removed {connector.title}"
            self._client.send(lambda hub: hub.connectors.remove(connector.name), said)

    def remedy(self, connector: ConnectorView) -> None:
        name, send = connector.name, self._client.send
        host = connector.fault.host if connector.fault else ""
        actions: dict[Remedy | None, Callable[[], object]] = {
            Remedy.RETRY: partial(self.check, connector),
            Remedy.EDIT: partial(self.edit, connector),
            Remedy.CONNECT_PLUGIN: partial(self.edit, connector),
            Remedy.EDIT_FILE: self.context.open_settings_file,
            Remedy.SET_SECRET: partial(self._ask_for_secrets, connector),
            Remedy.REPLACE_SECRET: partial(self._ask_for_secrets, connector),
            Remedy.UNLOCK_KEYRING: lambda: send(lambda hub: hub.secrets.unlock()),
            Remedy.SIGN_IN: lambda: SignInDialog(self.context, connector, self.mark(connector)),
            Remedy.SHOW_LOG: lambda: self.inspect.emit(name, "Log"),
            Remedy.REVIEW_TOOLS: lambda: self.inspect.emit(name, "Tools"),
            Remedy.GET_NODE: lambda: NodeDialog(self.context),
            Remedy.SHOW_ADVISORIES: lambda: show_advisories(self.context, connector),
            Remedy.UPDATE: lambda: offer_update(self.context, connector),
            Remedy.CHOOSE_CHECK: partial(self.choose_check, connector),
            Remedy.REPAIR: lambda: send(lambda hub: hub.health.repair(name)),
            Remedy.ALLOW_HOST: lambda: send(
                lambda hub: hub.sandbox.allow(name, host), f"Allowed {host}"
            ),
            Remedy.SANDBOX: lambda: choose_sandbox(self.context, name),
            Remedy.CANCEL_INSTALL: lambda: send(lambda hub: hub.connectors.cancel_install(name)),
        }
        if action := actions.get(connector.remedy):
            action()

    def dismiss(self, connector: ConnectorView) -> None:
        self._client.send(lambda hub: hub.health.dismiss(connector.name))

    def _ask_for_secrets(self, connector: ConnectorView) -> None:
        wanted = connector.fault.variables if connector.fault else ()
        answered = self.answered(connector)
        # The entry's own form has a name for its key, and a link to where one is made.
        if set(wanted).difference(map(variable_in, answered[1].values() if answered else ())):
            replacing = connector.remedy is Remedy.REPLACE_SECRET
            SecretDialog(self.context, wanted, replacing=replacing)
        else:
            self.edit(connector)

    async def _read_catalog(self) -> None:
        entries = await self._client.ask(lambda hub: hub.catalog.entries())
        self.entries = {entry.id: entry for entry in entries}
        self.catalog_read.emit()

    async def _edit_answers(
        self, connector: ConnectorView, full_form: Callable[[], object]
    ) -> None:
        plan = await self._client.ask(lambda hub: hub.catalog.plan_edit(connector.name))
        entry = self.entries.get(connector.catalog_id or "")
        client = entry.client if entry else None
        AnswersDialog(self.context, connector, self.mark(connector), plan, full_form, client)

    async def _install(self, entry: CatalogEntry) -> None:
        try:
            plan = await self._client.ask(lambda hub: hub.catalog.offer(entry))
            if plan.inputs or plan.needs_consent or plan.name != entry.short_name:
                self._ask(entry, plan)
            else:
                await self._add(entry, plan, {}, plan.name)
        finally:
            self._installing.discard(entry.id)

    async def _describe(self, entry: CatalogEntry, again: bool = False) -> InstallDialog:
        return self._ask(entry, await self._client.ask(lambda h: h.catalog.offer(entry)), again)

    def _ask(self, entry: CatalogEntry, plan: Plan[str], again: bool = False) -> InstallDialog:
        other = self.entries.get(entry.restriction.instead) if entry.restriction else None
        instead = partial(self.describe, other) if other else None
        save = partial(self._add, entry, plan)
        return InstallDialog(self.context, entry, plan, save, again, instead)

    async def _add(
        self, entry: CatalogEntry, plan: Plan[str], answers: Answers, name: str, label: str = ""
    ) -> None:
        plan = replace(plan, name=name)
        try:
            await self._client.do(
                lambda h: h.catalog.add(entry.id, answers, plan.digest, name, label=label),
                f"Added {entry.title}",
            )
        except ChangedError as error:
            fresh = await self._client.ask(lambda hub: hub.catalog.entry(entry.id))
            (await self._describe(fresh)).error.report(error)
        else:
            self.added.emit(plan.name)
            self._client.start(self._follow_install(entry, plan, answers))

    async def _follow_install(self, entry: CatalogEntry, plan: Plan[str], answers: Answers) -> None:
        """The core takes out what cannot be installed, so its form comes back as it was sent."""
        try:
            await self._client.ask(lambda hub: hub.catalog.finish_install(plan.name))
        except FaultError as error:
            filled = (replace(each, given=tuple(answers.get(each.key, ()))) for each in plan.inputs)
            dialog = self._ask(entry, replace(plan, inputs=tuple(filled)))
            dialog.fail(error)
            dialog.cancel.setFocus()  # a key that was meant for something else must do no harm
            if error.fault.remedy is Remedy.GET_NODE:
                get = (
                    "Get Node.js",
                    lambda: NodeDialog(self.context).accepted.connect(dialog.submit),
                )
                dialog.error.say(Tone.BAD, error.fault.message, action=get)

    async def _choose_check(self, connector: ConnectorView) -> None:
        suggestions = await self._client.ask(lambda hub: hub.health.suggestions(connector.name))
        calls = await self._client.ask(lambda hub: hub.calls.offered_by(connector.name))
        to_try = await self._client.ask(lambda hub: hub.health.worth_trying(connector.name))
        dialog = HealthDialog(self.context, connector, suggestions, calls, to_try)
        if connector.fault and connector.remedy is Remedy.CHOOSE_CHECK:
            dialog.show_failure(connector.fault, partial(self.edit, connector))
