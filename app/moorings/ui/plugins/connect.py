"""Connect now: shows all that a plugin will do, asks to confirm, and shows how it went."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from moorings.apps.known import app_title
from moorings.base.errors import MooringsError
from moorings.base.phrases import joined
from moorings.base.status import Remedy, Status
from moorings.connectors.model import ConnectorView
from moorings.hub.snapshot import Snapshot
from moorings.sources.plugins.marketplaces.model import NOT_REVIEWED
from moorings.sources.plugins.model import (
    ConnectPrompt,
    Consent,
    OfferedServer,
    Plugin,
    contents_of,
)
from moorings.ui.context import Context
from moorings.ui.dialogs.input_form import InputForm
from moorings.ui.dialogs.keyring_notice import KeyringNotice
from moorings.ui.dialogs.sandbox import choose_sandbox
from moorings.ui.plugins.skills import InstalledSkills, SkillList
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.trust.level import TrustRows
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Card, SettingRow
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import labelled
from moorings.ui.widgets.labels import ElidedLabel, NameLabel, Paragraph, announce
from moorings.ui.widgets.layouts import STRETCH, column, holder, row
from moorings.ui.widgets.marks import Avatar, Glyph, Pill
from moorings.ui.widgets.painting import Badge, Mark
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import REMEDIES, STATUSES, counted, sentence, without_home

_READY = Badge("Ready", Tone.GOOD, "mdi6.check-bold")
_IN_THE_FORM = (Remedy.EDIT, Remedy.EDIT_FILE, Remedy.CONNECT_PLUGIN)
_SKILL_ICON = "mdi6.book-open-variant"
_MOST_NOTES = 5


def review(context: Context, name: str, *, unasked: bool = False) -> None:
    async def open_dialog() -> None:
        prompt = await context.client.ask(lambda hub: hub.plugins.prompt(name))
        if all(each.isHidden() for each in context.window.findChildren(ConnectPluginDialog)):
            ConnectPluginDialog(context, prompt, unasked=unasked)

    context.client.start(open_dialog())


class ConnectPluginDialog(Dialog):
    def __init__(self, context: Context, prompt: ConnectPrompt, *, unasked: bool) -> None:
        self._plugin = plugin = prompt.plugin
        title, self._intro = _heading(prompt)
        super().__init__(context.window, title, self._intro, "Connect now", width=580)
        self._context = context
        self._client = context.client
        self._agreed = self._was_asked_here = False
        inputs = prompt.plan.inputs
        uses = Counter(key for server in prompt.servers for key in server.inputs)
        own = [
            InputForm(e for e in inputs if uses[e.key] == 1 and e.key in s.inputs)
            for s in prompt.servers
        ]
        self._servers = [
            ServerConsentCard(server, [form] if form.fields else [], self._remedy, self._confine)
            for server, form in zip(prompt.servers, own, strict=True)
        ]
        shared = InputForm(each for each in inputs if uses[each.key] > 1)
        self._forms = [form for form in (*own, shared) if form.fields]
        self._digest = prompt.plan.digest
        if any(each.secret and not each.granted for each in inputs):
            self.body.addWidget(KeyringNotice(self._client))
        self._skills = SkillsConsentCard(context, plugin) if plugin.skills else None
        self._offers: list[ConsentCard] = [*self._servers, *filter(None, [self._skills])]
        self._fill(shared, prompt.folder)
        self._show_form()
        self._client.changed.connect(self._display)
        gap = self._first_gap()
        # Keys that were meant for something else must never confirm it.
        self.present(gap if gap and not unasked else self.cancel)

    def submit(self) -> None:
        if self._agreed:
            self.accept()
        else:
            self._client.start(self._agree())

    def reject(self) -> None:
        if self.cancel.isEnabled() and not self._agreed and not self._plugin.postponed:
            name = self._plugin.name
            self._client.send(lambda hub: hub.plugins.postpone(name))
        super().reject()

    def _first_gap(self) -> QWidget | None:
        gaps = (each.first_gap for each in self._forms if each.isVisibleTo(self))
        return next(filter(None, gaps), None)

    def _fill(self, shared: InputForm, folder: Path) -> None:
        source = ElidedLabel(f"From {without_home(self._plugin.source)}", Type.SMALL, "muted")
        files = Button("Show its files", lambda: self._context.open_file(folder), small=True)
        self._form_only: list[QWidget] = [holder(row(source, files, gap=12, grow=source))]
        self.body.addWidget(self._form_only[0])
        cards: list[QWidget] = list(self._offers)
        if shared.fields:
            self._form_only.append(Card(column(shared, margins=(16, 14, 16, 14))))
            cards.insert(len(self._servers), self._form_only[-1])
        self.body.addWidget(holder(column(*cards)))
        plugin = self._plugin
        unused = (*plugin.unused, *([NOT_REVIEWED] if plugin.marketplace else []))
        if plugin.problems or unused:
            self._form_only.append(Notes(plugin.problems, unused))
            self.body.addWidget(self._form_only[-1])
        self._reach = ElidedLabel("", Type.SMALL, "muted")
        self._back = Button("Back", self._show_form)
        self.footer.insertWidget(0, self._reach)
        self.footer.insertWidget(2, self._back)

    def _show_form(self) -> None:
        self._agreed = False
        self.about.setText(self._intro)
        self.confirm.set_label("Connect now" if self._plugin.needs_you else "Save")
        self.cancel.set_label("Later" if self._plugin.needs_you else "Cancel")
        self._reach.setText(_reach(self._client.snapshot))
        for each in (self.cancel, *self._form_only):
            each.show()
        self.cancel.setFocus()
        self._back.hide()
        for offer in self._offers:
            offer.show_form()

    def _consent(self) -> Consent:
        return Consent(
            self._digest,
            frozenset(each.server.key for each in self._servers if not each.switch.isChecked()),
            frozenset(each.server.key for each in self._servers if each.override.isChecked()),
            self._skills is None or self._skills.switch.isChecked(),
            {e.server.key: e.trust.level for e in self._servers if e.trust.level != e.server.trust},
        )

    async def _agree(self) -> None:
        name, consent = self._plugin.name, self._consent()
        answers = {key: each for form in self._forms for key, each in form.answers().items()}
        self._was_asked_here = True
        focused = self.focusWidget()
        self._set_busy(True)
        try:
            await self._client.do(lambda hub: hub.plugins.agree(name, consent, answers))
        except MooringsError as error:
            self.fail(error)
            (self._first_gap() or focused or self).setFocus()
            return
        finally:
            self._set_busy(False)
        self._agreed = True
        self.confirm.set_label("Done")
        self.confirm.setFocus()
        self._reach.setText("")
        for each in (self.error, self.cancel, *self._form_only):
            each.hide()
        self._display()
        self._client.send(lambda hub: hub.plugins.start(name))

    def _display(self) -> None:
        snapshot = self._client.snapshot
        now = next((each for each in snapshot.plugins if each.name == self._plugin.name), None)
        if self.isHidden():
            return
        if now is None or now.revision != self._plugin.revision:
            self.accept()  # it was removed or updated, by command
        elif self._agreed:
            self._show_results(snapshot, now)
        elif self._plugin.needs_you and not now.needs_you and not self._was_asked_here:
            self.accept()  # it was confirmed by a command

    def _show_results(self, snapshot: Snapshot, plugin: Plugin) -> None:
        found = [snapshot.connector(name) for name in plugin.connectors]
        for offer, connector in zip(self._servers, found, strict=True):
            if connector:
                offer.display(connector)
        if self._skills:
            self._skills.display(plugin)
        statuses = [each.status for each in found if each]
        self._back.setVisible(any(each.is_problem for each in statuses))
        if (summary := _summary(statuses, plugin)) != self.about.text():
            self.about.setText(summary)
            announce(self, summary)

    def _confine(self, card: "ServerConsentCard") -> None:
        async def show_reach() -> None:
            prompt = await self._client.ask(lambda hub: hub.plugins.prompt(name))
            for server in prompt.servers:
                if server.key == card.server.key and isValid(card):
                    card.reach.setText(server.reach)

        name = self._plugin.name
        choose_sandbox(self._context, card.server.name, lambda: self._client.start(show_reach()))

    def _remedy(self, connector: ConnectorView) -> None:
        if connector.remedy is Remedy.RETRY:
            self._client.send(lambda hub: hub.health.check(connector.name))
        else:
            self.accept()
            self._context.go_to_connectors().remedy(connector)


def _heading(prompt: ConnectPrompt) -> tuple[str, str]:
    plugin = prompt.plugin
    if not plugin.needs_you:
        return plugin.title, f"It brings {_contents(plugin)}. Changes apply when you save."
    if any(each.before for each in prompt.servers):
        return f"{plugin.title} has changed", "What has changed waits until you connect again."
    waits = "Nothing runs" if plugin.connectors else "No app sees anything"
    if len(plugin.waiting) < sum(each.on for each in prompt.servers):
        waits = "Nothing new runs"
    return (
        f"{plugin.title} is installed",
        f"It brings {_contents(plugin)}. {waits} until you connect.",
    )


def _reach(snapshot: Snapshot) -> str:
    names = [app_title(use.app) for use in snapshot.apps if use.connections]
    if len(names) > 2:
        return f"Goes live in your {len(names)} running apps."
    return f"Goes live in {joined(names)}." if names else ""


def _summary(statuses: list[Status], plugin: Plugin) -> str:
    on = [each for each in statuses if each is not Status.OFF]
    if Status.CONNECTING in on:
        return "Connecting. You can close this, and it carries on."
    if problems := sum(each.is_problem for each in on):
        return f"{len(on) - problems} of {len(on)} ready." if on[1:] else "It did not connect."
    return "It is ready for your apps." if on or plugin.skills_on else "All of it is turned off."


class ConsentCard(Card):
    """A heading with a switch, over details that give way to a result."""

    def __init__(
        self, mark: Mark, about: str, switch_name: str, details: Sequence[QWidget], *, on: bool
    ) -> None:
        parts = column(gap=10, margins=(16, 12, 16, 14))
        super().__init__(parts)
        self._about_at_first = about
        self._title = NameLabel(mark.title, Type.NAME)
        self._about = Paragraph(about, Type.SMALL, "muted")
        self._details = holder(column(*details, gap=12))
        self._pill = Pill(_READY)
        self.switch = Switch(switch_name, self._details.setVisible)
        self.switch.setChecked(on)
        words = column(self._title, self._about, gap=2)
        picture = column(Avatar(mark), STRETCH)
        self._head = row(picture, words, self._pill, self.switch, gap=12, grow=words)
        parts.addLayout(self._head)
        parts.addWidget(self._details)
        self.show_form()

    def show_form(self) -> None:
        self._about.setText(self._about_at_first)
        self._pill.hide()
        self.switch.show()
        self._details.setVisible(self.switch.isChecked())

    def _show_result(self, badge: Badge, about: str) -> None:
        self._about.setText(about)
        self._pill.set_badge(badge)
        self._pill.show()
        self.switch.hide()
        self._details.hide()


class ServerConsentCard(ConsentCard):
    def __init__(
        self,
        server: OfferedServer,
        fields: Sequence[QWidget],
        on_remedy: Callable[[ConnectorView], object],
        on_confine: Callable[["ServerConsentCard"], object],
    ) -> None:
        self.server = server
        self.override = Switch(f"Replace {server.clash}")
        self.override.setChecked(server.overrides)
        self._connector: ConnectorView | None = None
        self._remedy = Button(
            "", lambda: self._connector and on_remedy(self._connector), small=True
        )
        details: list[QWidget] = [CodeBlock(server.preview)]
        if server.before:
            details = [labelled("Now", details[0]), labelled("Before", CodeBlock(server.before))]
        if server.reach:
            self.reach = Paragraph(server.reach, Type.SMALL, "muted")
            confine = Button(REMEDIES[Remedy.SANDBOX], lambda: on_confine(self), small=True)
            confine.setAccessibleName(f"Sandbox for {server.name}")
            details.append(holder(row(self.reach, confine, gap=12, grow=self.reach)))
        self.trust = TrustRows()
        self.trust.display(server.trust)
        details.append(self.trust)
        if server.caution:
            details.append(note(server.caution, Tone.WARNING))
        if server.clash:
            about = "This one takes its name. Yours is kept, and returns when you turn this off."
            title = f"Replace your connector “{server.clash}”"
            details.append(SettingRow(title, about, self.override, role=Type.TAG))
        name = f"Connect {server.name}"
        super().__init__(Mark(server.name), server.where, name, [*details, *fields], on=server.on)
        self._head.insertWidget(2, self._remedy)
        if not server.clash:
            self.override.setParent(self)
            self.override.hide()

    def show_form(self) -> None:
        super().show_form()
        self._remedy.hide()

    def display(self, connector: ConnectorView) -> None:
        self._connector = connector
        fault = connector.fault if connector.status.is_problem else None
        about = f"{fault.message} {fault.fix_in_window}" if fault else sentence(connector)
        self._title.setText(connector.title)
        self._show_result(STATUSES[connector.status], about)
        remedy = connector.remedy if fault and connector.remedy not in _IN_THE_FORM else None
        self._remedy.set_label(REMEDIES[remedy] if remedy else "")
        self._remedy.setVisible(remedy is not None)


class SkillsConsentCard(ConsentCard):
    def __init__(self, context: Context, plugin: Plugin) -> None:
        mark = Mark(contents_of(0, plugin.skills), icon=_SKILL_ICON)
        about = "Instructions that your AI apps can read and follow"
        skills = [SkillList(context, InstalledSkills(context, plugin, switches=False))]
        super().__init__(mark, about, "Use its skills", skills, on=plugin.skills_on is not False)

    def display(self, plugin: Plugin) -> None:
        if plugin.skills_on:
            self._show_result(_READY, "Your AI apps can read them, and list them as prompts.")
        else:
            self._show_result(STATUSES[Status.OFF], "Turned off")


def _contents(plugin: Plugin) -> str:
    return contents_of(len(plugin.connectors), plugin.skills)


class Notes(QWidget):
    """What is wrong with a plugin, and which of its parts are not used."""

    def __init__(self, problems: Sequence[str], unused: Sequence[str]) -> None:
        super().__init__()
        first, rest = problems[:_MOST_NOTES], problems[_MOST_NOTES:]
        parts = column(*(note(text, Tone.WARNING) for text in first), gap=6)
        self.setLayout(parts)
        if rest:
            more = Banner()
            parts.addWidget(more)
            more.say(Tone.WARNING, counted(len(rest), "more problem"), detail="\n".join(rest))
        for text in unused:
            parts.addWidget(note(text, Tone.NEUTRAL))


def note(text: str, tone: Tone) -> QWidget:
    icon = "mdi6.alert-outline" if tone is Tone.WARNING else "mdi6.information-outline"
    words = Paragraph(text, Type.SMALL, "muted")
    return holder(row(column(Glyph(icon, tone, 15), STRETCH), words, gap=7, grow=words))
