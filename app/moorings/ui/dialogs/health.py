"""Choose the harmless call that proves a connector works."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from textwrap import shorten

from moorings.base.errors import UsageError
from moorings.base.phrases import joined
from moorings.base.status import Fault
from moorings.base.visible_text import one_line
from moorings.connectors.model import ConnectorView
from moorings.settings.model import HealthCall
from moorings.tools.manual_calls import ManualCall, ManualCallKind
from moorings.tools.model import Effect
from moorings.ui.context import Context
from moorings.ui.hub_client import HubClient
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.arguments import Arguments
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextField, labelled
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import row, swap
from moorings.ui.widgets.painting import Look
from moorings.ui.wording import duration

_INTERVALS = (300, 900, 3600)
_LONGEST_DESCRIPTION = 240


class TrialResult(Banner):
    """Makes calls as a check would, until one passes, and shows the answer."""

    def __init__(self, client: HubClient, name: str) -> None:
        super().__init__()
        self._client = client
        self._name = name
        self._running: asyncio.Task[object] | None = None

    async def run(self, *calls: HealthCall) -> HealthCall | None:
        """Return the one that passed."""
        self.cancel()
        self._running = asyncio.current_task()
        self.say(Tone.NEUTRAL, f"Calling {calls[0].tool}…")
        tried = await self._client.ask(lambda hub: hub.health.try_in_turn(self._name, calls))
        self._running = None
        if fault := tried.fault:
            self.say(Tone.BAD, fault.message, fault.said, detail=fault.detail)
            return None
        account = f" as {tried.account}" if tried.account else ""
        opening = one_line(tried.answer, _LONGEST_DESCRIPTION)
        more = tried.answer if opening != tried.answer else ""
        self.say(Tone.GOOD, f"It answered{account}.", opening, detail=more)
        return tried.call

    def cancel(self) -> None:
        if self._running:
            self._running.cancel()
        self._running = None
        self.hide()


class HealthDialog(Dialog):
    def __init__(
        self,
        context: Context,
        connector: ConnectorView,
        suggestions: Sequence[HealthCall],
        calls: Sequence[ManualCall],
        worth_trying: Sequence[HealthCall] = (),
    ) -> None:
        about = (
            "Moorings makes this call to prove that the connector works. "
            "Pick one that is free, changes nothing, and would fail with a wrong key."
        )
        super().__init__(context.window, f"Health check for {connector.title}", about, "Save")
        self._client = context.client
        self._name = connector.name
        self._tools = {each.target: each for each in calls if each.kind is ManualCallKind.TOOL}
        current = [connector.health] if connector.health else []
        self._calls = {call.tool: call for call in (*suggestions, *current)}
        suggested = {call.tool for call in suggestions}
        names = dict.fromkeys([*self._calls, *self._tools])
        options = [(name, f"{name} (suggested)" if name in suggested else name) for name in names]
        self._tool = Dropdown("Tool", options)
        self._about_tool = Paragraph("", Type.SMALL, "muted")
        self._caution = Banner()
        self._arguments = Arguments({})
        self._expect = TextField("Text the answer must contain", "Optional")
        intervals = [(each, f"Every {duration(each)}") for each in _INTERVALS]
        self._interval = Dropdown("How often", [*intervals, (0, "Only when I ask")])
        self._tool.chosen.connect(self._show_call)

        expect = labelled("The answer must contain", self._expect)
        self._trial = TrialResult(context.client, connector.name)
        self.finished.connect(self._trial.cancel)
        self.body.addWidget(offer := Banner())
        if worth_trying and not connector.health:
            find = ("Find a check", lambda: self._client.start(self._find(worth_trying)))
            offer.say(
                Tone.INFO, "Let Moorings find one.", _what_is_tried(worth_trying), action=find
            )
        self.body.addWidget(self._trial)
        self.body.addWidget(labelled("Tool", self._tool, row(self._about_tool)))
        self.body.addWidget(self._caution)
        self.footer.insertWidget(1, Button("Try it", lambda: self._with_call(self._try)))
        self.body.addLayout(row(expect, labelled("How often", self._interval), gap=12, grow=expect))
        self.body.addWidget(self._arguments)  # last, as a tool may have a great many
        if connector.settings.health:
            remove = Button("Remove check", self._remove, Look.DANGER)
            self.footer.insertWidget(0, remove)
        first = next(iter([*current, *suggestions]), HealthCall(""))
        self._tool.select(first.tool, "Choose a tool")
        self._interval.select(first.interval_seconds, f"Every {duration(first.interval_seconds)}")
        self._show_call(first.tool)
        self.present(self._tool)

    def show_failure(self, fault: Fault, edit: Callable[[], None]) -> None:
        """A wrong address or folder fails a good check, and no other check would fix that."""

        def leave() -> None:
            self.reject()
            edit()

        advice = "If the check is a good one, the connector’s settings may be wrong."
        action = ("Edit the connector", leave)
        self.error.say(Tone.WARNING, fault.message, advice, action=action, detail=fault.detail)

    def submit(self) -> None:
        self._with_call(lambda call: self._client.start(self.attempt(self._save(call))))

    def _try(self, call: HealthCall) -> None:
        self._client.start(self._trial.run(call))

    async def _find(self, calls: Sequence[HealthCall]) -> None:
        if call := await self._trial.run(*calls):
            said = f"{call.tool} passed, and is now the health check"
            await self.attempt(
                self._client.do(lambda hub: hub.connectors.set_health(self._name, call), said)
            )

    def _with_call(self, use: Callable[[HealthCall], object]) -> None:
        if not self._tool.value:
            self.fail(UsageError("Choose a tool first."))
        elif (arguments := self._arguments.values()) is not None:
            expect = self._expect.text() or None
            use(HealthCall(self._tool.value, arguments, expect, self._interval.value))

    async def _save(self, call: HealthCall) -> None:
        if tool := self._tools.get(call.tool):  # a secret that was typed goes to the keyring
            safe = await self._client.ask(
                lambda hub: hub.calls.as_health_call(tool, call.arguments)
            )
            call = replace(call, arguments=safe.arguments)
        await self._client.do(lambda hub: hub.connectors.set_health(self._name, call))

    def _remove(self) -> None:
        removing = self._client.do(lambda hub: hub.connectors.set_health(self._name, None))
        self._client.start(self.attempt(removing))

    def _show_call(self, name: str) -> None:
        call, tool = self._calls.get(name, HealthCall(name)), self._tools.get(name)
        old, self._arguments = self._arguments, Arguments(tool.schema if tool else {})
        self._trial.cancel()
        swap(self.body, old, self._arguments)
        self._arguments.setVisible(bool(name))
        if name in self._calls:
            self._arguments.fill(call.arguments)
        self._expect.fill(call.expect or "")
        self._about_tool.say(
            shorten(tool.description if tool else "", _LONGEST_DESCRIPTION, placeholder="…")
        )
        if tool and tool.effect is not Effect.READS:
            advice = "The server does not mark it read-only, and a check calls it again and again."
            self._caution.say(Tone.WARNING, "This tool may change things.", advice)
        else:
            self._caution.hide()


def _what_is_tried(calls: Sequence[HealthCall]) -> str:
    names = joined(each.tool for each in calls)
    if calls[1:]:
        return f"It calls {names} in turn, and keeps the first that passes."
    return f"It calls {names}, and keeps it if it passes."
