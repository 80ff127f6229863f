"""The Settings tab: what a connector runs, what it is given, and how it behaves."""

from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from moorings.apps.known import app_title
from moorings.base.status import Remedy
from moorings.connectors.model import ConnectorView, Variable
from moorings.secrets.spotting import extract_secrets
from moorings.settings.sharing import Sharing, sharing_of
from moorings.settings.trust import TrustLevel, trust_of
from moorings.setup.plan import preview_of
from moorings.tools.trust.grants import Grant
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.connectors.panel.sandbox import SandboxRows
from moorings.ui.connectors.panel.tab import PanelTab
from moorings.ui.context import Context
from moorings.ui.dialogs.naming import DuplicateDialog, RenameDialog
from moorings.ui.dialogs.secret import SecretDialog
from moorings.ui.dialogs.sign_in import SignInDialog
from moorings.ui.theme.fonts import Type
from moorings.ui.trust.level import TrustRows
from moorings.ui.trust.malware import MalwareRows
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import Caption, Divider, SettingRow
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.labels import ElidedLabel
from moorings.ui.widgets.layouts import GUTTER, STRETCH, clear, column, holder, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import counted, duration, spent, without_home

_SOURCES = {
    "keyring": "In your keyring",
    ".env": "From the profile’s .env file",
    "environment": "From your environment",
    "default": "Not set, so its default is used",
    None: "Not set",
}
_PAST_THE_LIMIT = "Past the time limit, while they report progress."
_SHARING: dict[Sharing, str] = {
    "shared": "Once, for all",
    "per_app": "Once for each app",
    "in_project": "In each app’s project",
}
_LONG_CALLS = (1800, 3600, 14_400)
_IDLE_LIMITS = (300, 900, 3600)


class AccessRows(QWidget):
    """Each part shows only for a connector that has had a use for it."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._connector: ConnectorView
        self._button = Button("", self._sign_in_or_out, small=True)
        self._account = SettingRow("", "", self._button)
        self._allow = Switch("May use your model", self._decide)
        self._sampling = SettingRow("", "", self._allow)
        self._account_group = holder(
            column(Divider(), 4, Caption("Account"), self._account, gap=10)
        )
        self._model_group = holder(
            column(Divider(), 4, Caption("Sampling"), self._sampling, gap=10)
        )
        self.setLayout(column(self._account_group, self._model_group, gap=16))

    def display(self, connector: ConnectorView) -> None:
        self._connector = connector
        signed_in, spending = connector.signed_in, connector.spending
        samples = bool(spending.requests) or spending.allowed is not None
        self.setVisible(signed_in is not None or samples)
        self._account_group.setVisible(signed_in is not None)
        self._account.title.setText("Signed in" if signed_in else "Not signed in")
        fault = connector.fault if connector.remedy is Remedy.SIGN_IN else None
        about = fault.message if fault else "Moorings renews the sign-in by itself."
        self._account.about.say(about if signed_in else "")
        self._button.set_label("Sign out" if signed_in else "Sign in")
        model = self._context.client.snapshot.model
        self._model_group.setVisible(samples)
        self._sampling.title.setText("May use your model" if model else "Asks the calling app")
        self._sampling.about.say(spent(spending))
        self._allow.setVisible(model is not None)
        free = model is not None and not model.key
        self._allow.setChecked(free if spending.allowed is None else spending.allowed)

    def _decide(self, allowed: bool) -> None:
        name = self._connector.name
        self._context.client.send(lambda hub: hub.sampling.allow(name, allowed))

    def _sign_in_or_out(self) -> None:
        if self._connector.signed_in:
            self._context.client.start(self._sign_out(self._connector))
        else:
            SignInDialog(self._context, self._connector)

    async def _sign_out(self, connector: ConnectorView) -> None:
        await self._context.client.do(lambda hub: hub.accounts.sign_out(connector.name))
        self._context.toasts.say(f"Signed out of {connector.title}")


class SettingsTab(PanelTab):
    title = "Settings"

    def __init__(self, commands: ConnectorActions) -> None:
        super().__init__(commands)
        self._variables: tuple[Variable, ...] = ()
        self._answers: list[tuple[str, str]] = []
        self._answer_rows = column(gap=10)
        self._answer_group = holder(self._answer_rows)
        self._kind = Caption("")
        self._target = CodeBlock()
        self._access = AccessRows(commands.context)
        self._malware = MalwareRows(commands.context)
        self.sandbox = SandboxRows(commands.context)
        self._variable_rows = column(gap=10)
        self._variable_group = _group("Variables", self._variable_rows)
        self._grants: tuple[Grant, ...] = ()
        self._grant_rows = column(gap=10)
        self._grant_group = _group("Always allowed", self._grant_rows)
        self._choose = Button("", lambda: commands.choose_check(self.connector), small=True)
        self._health = SettingRow("", "", self._choose)
        self._lazy = Switch("Start on first use", lambda on: self._set("lazy", on or None))
        self._trust = TrustRows(self._set_trust)
        recording = "Record requests and results"
        self._record = Switch(recording, lambda on: self._set("record", None if on else False))
        limits = [(0, "Never"), *((each, duration(each)) for each in _IDLE_LIMITS)]
        self._idle = Dropdown("Stop when idle", limits)
        self._idle.chosen.connect(lambda limit: self._set("idle_timeout_seconds", limit or None))
        self._idle_row = SettingRow("Stop when idle", "The next call wakes it.", self._idle)
        lengths = [(0, "No"), *((e, f"Up to {duration(e)}") for e in _LONG_CALLS)]
        self._long_calls = Dropdown("Let long calls go on", lengths)
        self._long_calls.chosen.connect(lambda e: self._set("timeout_with_progress", e or None))
        behaviour = column(
            SettingRow("Start on first use", "Its tools stay listed while it sleeps.", self._lazy),
            self._idle_row,
            SettingRow("Let long calls go on", _PAST_THE_LIMIT, self._long_calls),
            self._trust,
            SettingRow(recording, "Activity shows them for a day.", self._record),
            gap=12,
        )
        edit = Button("Edit", lambda: commands.edit(self.connector), small=True)
        self._remove = remove = Button(
            "Remove", lambda: commands.remove(self.connector), Look.DANGER, small=True
        )
        self._duplicate = Button("Duplicate…", self._ask_for_a_copy, small=True)
        buttons = row(edit, self._duplicate, STRETCH, remove)
        self._label = SettingRow("Label", "", Button("Rename…", self._ask_for_a_label, small=True))
        self._projects = Dropdown("Offered in")
        self._projects.chosen.connect(self._keep_to)
        self._sharing = Dropdown("Runs", list(_SHARING.items()))
        self._sharing.chosen.connect(self._share)
        self._sharing_row = SettingRow(
            "Runs", "A browser or a project needs a copy for each app.", self._sharing
        )
        behaviour.insertWidget(0, self._label)
        behaviour.insertWidget(1, SettingRow("Offered in", "", self._projects))
        behaviour.insertWidget(2, self._sharing_row)
        runs = column(self._kind, self._answer_group, self._target, buttons, gap=10)
        health = _group("Health check", column(self._health))
        groups = (
            runs,
            self._access,
            self.sandbox,
            self._variable_group,
            health,
            _group("Behaviour", behaviour),
        )
        self.setLayout(
            column(
                *groups,
                self._malware,
                self._grant_group,
                STRETCH,
                gap=16,
                margins=(0, 4, GUTTER, 20),
            )
        )

    def display(self) -> None:
        settings, health = self.connector.settings, self.connector.health
        is_local = not settings.entry.get("url")
        self._kind.setText("RUNS ON THIS COMPUTER" if is_local else "SENDS REQUESTS TO")
        # A secret that was written into the file by hand is not shown either.
        shown = preview_of(extract_secrets(settings.name, settings.entry)[0])
        self._target.set_text(shown.partition("\n")[0])
        self._remove.set_label("Remove its plugin" if settings.plugin else "Remove")
        self._duplicate.setVisible(not settings.plugin)
        self._label.setVisible(not settings.plugin)
        self._label.about.say(settings.label or "Tells accounts apart, such as Work.")
        folders = (((each.folder,), each.folder) for each in self.client.snapshot.projects)
        self._projects.set_options([(None, "Any project"), *folders])
        self._projects.select(settings.projects, counted(len(settings.projects or ()), "project"))
        self._sharing.select(sharing_of(settings))
        self._sharing_row.setVisible(is_local and not settings.plugin)
        self._show_answers()
        self._show_variables(self.connector.variables)
        self._access.display(self.connector)
        self._malware.display(self.connector)
        self.sandbox.display(self.connector)
        self._choose.set_label("Change" if health else "Choose a check")
        self._choose.setVisible(bool(health or self.connector.own_tools))
        self._health.title.setText(health.tool if health else "None yet")
        if health is None:
            self._health.about.say("A real call is what proves that it works.")
        elif health.interval_seconds:
            self._health.about.say(f"Called every {duration(health.interval_seconds)}")
        else:
            self._health.about.say("Called only when you ask")
        self._lazy.setChecked(settings.lazy)
        self._trust.display(trust_of(settings))
        self._record.setChecked(settings.record)
        self._idle.select(settings.idle_timeout_seconds, duration(settings.idle_timeout_seconds))
        longest = settings.timeout_with_progress
        self._long_calls.select(longest, f"Up to {duration(longest)}")
        self._idle_row.setVisible(is_local)
        self._show_grants(
            tuple(g for g in self.client.snapshot.grants if g.server == settings.name)
        )

    def _ask_for_a_copy(self) -> None:
        DuplicateDialog(self.commands.context, self.connector, self.commands.added.emit)

    def _ask_for_a_label(self) -> None:
        renamed = partial(self.commands.renamed.emit, self.connector.name)
        RenameDialog(self.commands.context, self.connector, renamed)

    def _keep_to(self, folders: tuple[str] | None) -> None:
        names = [self.connector.name]
        self.client.send(lambda hub: hub.profiles.keep_to_projects(names, folders))

    def _share(self, sharing: Sharing) -> None:
        name = self.connector.name
        self.client.send(lambda hub: hub.connectors.set_sharing(name, sharing))

    def _set_trust(self, level: TrustLevel) -> None:
        name = self.connector.name
        self.client.send(lambda hub: hub.connectors.set_trust(name, level))

    def _show_answers(self) -> None:
        answers = []
        if answered := self.commands.answered(self.connector):
            entry, given = answered
            shown = (each for each in entry.inputs if not each.secret)
            answers = [(i.label, without_home(given.get(i.key, "Not set"))) for i in shown]
        self._answer_group.setVisible(bool(answers))
        if answers != self._answers:
            self._answers = answers
            clear(self._answer_rows)
            for label, answer in answers:
                value = ElidedLabel(answer, Type.SMALL, "muted")
                self._answer_rows.addWidget(holder(column(ElidedLabel(label), value, gap=1)))

    def _show_grants(self, grants: tuple[Grant, ...]) -> None:
        self._grant_group.setVisible(bool(grants))
        if grants == self._grants:
            return
        self._grants = grants
        clear(self._grant_rows)
        for grant in grants:
            app = app_title(grant.app)
            button = Button("Take back", partial(self._revoke, grant), small=True)
            button.setAccessibleName(f"Take back {grant.tool} from {app}")
            line = SettingRow(grant.tool, f"For {app}", button, role=Type.CODE_NAME)
            self._grant_rows.addWidget(line)

    def _revoke(self, grant: Grant) -> None:
        self.client.send(lambda hub: hub.approvals.revoke(grant.id))

    def _show_variables(self, variables: tuple[Variable, ...]) -> None:
        variables = tuple(each for each in variables if each.source != "built in")
        self._variable_group.setVisible(bool(variables))
        if variables == self._variables:
            return
        self._variables = variables
        clear(self._variable_rows)
        for variable in variables:
            replacing = variable.source == "keyring"
            verb = "Replace" if replacing else "Set"
            ask = partial(SecretDialog, self.commands.context, [variable.name], replacing=replacing)
            button = Button(verb, ask, small=True)
            button.setAccessibleName(f"{verb} {variable.name}")
            source = _SOURCES.get(variable.source, f"From {variable.source}")
            line = SettingRow(variable.name, source, button, role=Type.CODE_NAME)
            self._variable_rows.addWidget(line)

    def _set(self, key: str, value: object) -> None:
        name = self.connector.name
        self.client.send(lambda hub: hub.connectors.set_option(name, key, value))


def _group(title: str, content: QLayout) -> QWidget:
    return holder(column(Divider(), 4, Caption(title), content, gap=10))
