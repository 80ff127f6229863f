"""The part of the Settings tab that says what a local server can reach."""

from functools import partial

from PySide6.QtWidgets import QWidget

from moorings.connectors.model import ConnectorView
from moorings.settings.model import UNCONFINED, SandboxRules
from moorings.sources.sandboxing import SandboxOffer
from moorings.ui.context import Context
from moorings.ui.dialogs.sandbox import Bullets, choose_sandbox
from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Caption, Divider, SettingRow
from moorings.ui.widgets.labels import ElidedLabel, Paragraph
from moorings.ui.widgets.layouts import clear, column, holder
from moorings.ui.wording import granted_place

_MOST_REFUSED = 5


class SandboxRows(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._connector: ConnectorView | None = None
        self._offer: SandboxOffer | None = None
        self._button = Button("", self._choose, small=True)
        self.state = SettingRow("", "", self._button)
        self._rows = column(gap=10)
        self.setLayout(column(Divider(), 4, Caption("Sandbox"), self.state, self._rows, gap=10))
        self.hide()

    def display(self, connector: ConnectorView) -> None:
        if self._connector is None or self._connector.name != connector.name:
            self.hide()
        if connector is not self._connector:
            self._connector = connector
            if connector.settings.entry.get("url"):
                self.hide()
            else:
                self._context.client.start(self._read(connector))

    async def _read(self, connector: ConnectorView) -> None:
        offer = await self._context.client.ask(
            lambda hub: hub.sandbox.offer_if_there(connector.name)
        )
        if offer and connector is self._connector:
            if offer != self._offer:
                self._offer = offer
                self._show(offer)
            self.show()

    def _show(self, offer: SandboxOffer) -> None:
        report = offer.report
        title, about, verb = "Off", UNCONFINED, "Set up…"
        if report.enforced:
            title, about, verb = "On", f"By {report.mechanism}", "Change"
        elif report.wanted:
            title, about, verb = "Wanted, so it does not start", report.unavailable, "Decide"
        elif report.unavailable:
            about, verb = f"{UNCONFINED} {report.unavailable}", ""
        elif offer.is_profile:
            about, verb = f"{UNCONFINED} {_in_words(offer.rules).summary}", "Turn on"
        self.state.title.setText(title)
        self.state.about.say(about)
        self._button.set_label(verb)
        self._button.setAccessibleName(f"{verb.removesuffix('…')} the sandbox")
        self._button.setVisible(bool(verb))
        clear(self._rows)
        if not report.enforced:
            return
        self._add_facts(_in_words(SandboxRules(report.read, report.write, report.hosts)))
        for host in report.refused[:_MOST_REFUSED]:
            allow = Button("Allow", partial(self._allow, report.name, host), small=True)
            allow.setAccessibleName(f"Allow {host}")
            self._rows.addWidget(SettingRow("Was refused", host, allow))
        gaps = column(ElidedLabel("What it does not stop"), Bullets(report.not_stopped), gap=2)
        self._rows.addWidget(holder(gaps))

    def _add_facts(self, rules: SandboxRules) -> None:
        self._add("Reads", "\n".join(["Its own install and the system’s files", *rules.read]))
        self._add("Changes", "\n".join(["Its private home", *rules.write]))
        self._add("Reaches", "\n".join(rules.hosts) or "No host")

    def _add(self, label: str, text: str) -> None:
        words = Paragraph(text, Type.SMALL, "muted")
        self._rows.addWidget(holder(column(ElidedLabel(label), words, gap=1)))

    def _choose(self) -> None:
        if self._offer:
            choose_sandbox(self._context, self._offer.report.name, at_once=self._offer.is_profile)

    def _allow(self, name: str, host: str) -> None:
        self._context.client.send(lambda hub: hub.sandbox.allow(name, host), f"Allowed {host}")


def _in_words(rules: SandboxRules) -> SandboxRules:
    read, write = (tuple(map(granted_place, each)) for each in (rules.read, rules.write))
    return SandboxRules(read, write, rules.hosts)
