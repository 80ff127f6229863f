"""Try, accept or skip a suggested check for each connector that has none, in one dialog."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from shiboken6 import isValid

from moorings.connectors.model import ConnectorView
from moorings.settings.model import HealthCall
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.dialogs.health import TrialResult
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import Card
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.labels import NameLabel, Paragraph
from moorings.ui.widgets.layouts import STRETCH, column, row
from moorings.ui.widgets.painting import Look
from moorings.ui.wording import counted

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

_LATER, _USE, _SKIP = "later", "use", "skip"


class _Choice(Card):
    def __init__(
        self,
        commands: ConnectorActions,
        connector: ConnectorView,
        calls: Sequence[HealthCall],
        on_change: Callable[[], None],
    ) -> None:
        title, self._calls = connector.title, {call.tool: call for call in calls}
        answers = [(_LATER, "Later"), *([(_USE, "Use")] if calls else []), (_SKIP, "Skip")]
        client = commands.context.client
        self.result = TrialResult(client, connector.name)
        self.answer = Chips(f"Check of {title}", answers)
        self.answer.keep_to_one_line()
        self.answer.chosen.connect(on_change)
        name = NameLabel(title, Type.NAME)
        parts = column(row(name, self.answer, grow=name), gap=8, margins=(14, 12, 12, 12))
        if calls:
            self._tool = Dropdown(f"Tool of {title}", [(tool, tool) for tool in self._calls])
            self._tool.setMaximumWidth(px(340))
            trial = Button("Try it", lambda: client.start(self.run(self._calls[self._tool.value])))
            trial.setAccessibleName(f"Try it: {title}")
            self._tool.chosen.connect(self.result.cancel)
            parts.addLayout(row(self._tool, trial, STRETCH))
        else:
            about = Paragraph(
                "It marks no tool as read-only that needs no arguments.", Type.SMALL, "muted"
            )
            by_hand = Button("Choose…", partial(commands.choose_check, connector), small=True)
            by_hand.setAccessibleName(f"Choose a check: {title}")
            parts.addLayout(row(about, by_hand, grow=about))
        parts.addWidget(self.result)
        super().__init__(parts)

    async def run(self, *calls: HealthCall) -> None:
        if call := await self.result.run(*calls):
            self._tool.select(call.tool)
            self.answer.select(_USE)
            self.answer.chosen.emit(_USE)

    @property
    def call(self) -> HealthCall | None:
        return self._calls[self._tool.value] if self.answer.value == _USE else None


class ChecksDialog(Dialog):
    def __init__(
        self, commands: ConnectorActions, suggestions: Mapping[str, Sequence[HealthCall]]
    ) -> None:
        about = (
            "A good check is free, changes nothing, and would fail with a wrong key. "
            "Nothing is called until you try it or use it. "
            "“Try them all” calls up to three read-only tools of each, until one passes."
        )
        super().__init__(commands.context.window, "Choose checks", about, "Save", width=620)
        self._client = client = commands.context.client
        self._choices = {
            name: _Choice(commands, connector, calls, self._count)
            for name, calls in suggestions.items()
            if (connector := client.snapshot.connector(name))
        }
        self.body.addLayout(column(*self._choices.values()))
        self._try_all = Button("Try them all", lambda: client.start(self._try_the_rest()))
        self._try_all.setEnabled(any(suggestions.values()))
        self.footer.insertWidget(0, self._try_all)
        self.footer.insertWidget(1, Button("Skip the rest", self._skip_the_rest, Look.QUIET))
        self._trying: asyncio.Task[object] | None = None
        self._count()
        self.present(self.cancel)

    def submit(self) -> None:
        decided = {name: each.call for name, each in self._decided().items()}
        self._client.start(self.attempt(self._client.do(lambda hub: hub.health.choose(decided))))

    def done(self, result: int) -> None:
        if self._trying:
            self._trying.cancel()
        for each in self._choices.values():
            each.result.cancel()
        super().done(result)

    async def _try_the_rest(self) -> None:
        names = [name for name in self._choices if name not in self._decided()]
        self.cancel.setFocus()
        self._try_all.setEnabled(False)
        self._trying = asyncio.current_task()
        try:
            for number, name in enumerate(names, 1):
                self.progress.say(f"Trying {number} of {len(names)}…")
                await self._try(name)
        finally:
            self._trying = None
            if isValid(self):
                self.progress.say("")
                self._try_all.setEnabled(True)

    async def _try(self, name: str) -> None:
        if calls := await self._client.ask(lambda hub: hub.health.worth_trying(name)):
            await self._choices[name].run(*calls)

    def _decided(self) -> dict[str, _Choice]:
        return {name: e for name, e in self._choices.items() if e.answer.value != _LATER}

    def _skip_the_rest(self) -> None:
        for each in self._choices.values():
            if each.answer.value == _LATER:
                each.answer.select(_SKIP)
        self._count()

    def _count(self) -> None:
        used = sum(each.call is not None for each in self._choices.values())
        self.confirm.set_label(f"Use {counted(used, 'check')}" if used else "Save")
        self.confirm.setEnabled(bool(self._decided()))


async def choose_checks(commands: ConnectorActions, names: Sequence[str]) -> None:
    async def suggestions(hub: "Hub") -> dict[str, list[HealthCall]]:
        return {name: await hub.health.suggestions(name) for name in names}

    ChecksDialog(commands, await commands.context.client.ask(suggestions))
