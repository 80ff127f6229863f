"""Checks connectors on demand."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from moorings.base.commands import Say, command, quietly
from moorings.base.errors import UsageError
from moorings.base.status import Cause, Fault, Remedy, Status
from moorings.base.visible_text import shortened
from moorings.connections.pool import Pool
from moorings.connections.state import Phase
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.model import ConnectorView, HealthReport
from moorings.connectors.views import ConnectorViews
from moorings.health.checks import account_in, suggest_checks, try_check, worth_trying
from moorings.health.monitor import Monitor
from moorings.health.repairs import repair_for
from moorings.settings import undo
from moorings.settings.model import HealthCall
from moorings.settings.sharing import sharing_of

_SHOWN_CHARACTERS = 1500


@dataclass(frozen=True)
class TriedCheck:
    """What a call answered that might serve as a check."""

    call: HealthCall
    answer: str
    account: str
    fault: Fault | None


@dataclass(frozen=True)
class HealthChecks:
    pool: Pool
    monitor: Monitor
    views: ConnectorViews
    connectors: ConnectorManager

    async def check(self, name: str) -> ConnectorView:
        await self.monitor.check(self.pool.get(name))
        return self.views.get(name)

    async def check_some(self, names: Iterable[str]) -> list[ConnectorView]:
        return await asyncio.gather(*map(self.check, names))

    async def check_all(self) -> tuple[ConnectorView, ...]:
        """Check those that are meant to be running. The others are left asleep."""
        await self.views.settled()
        awake = [
            each
            for each in self.pool
            if each.state.phase is not Phase.STOPPED or (each.stays_awake and not self.pool.eager)
        ]
        await asyncio.gather(*map(self.monitor.check, awake))
        return self.views.all()

    @command
    async def report(self, name: str | None, warn: Say = quietly) -> list[HealthReport]:
        """Check one connector, or all."""
        await self.views.settled(warn)
        checked = await self.check_all() if name is None else [await self.check(name)]
        return [each.health_report() for each in checked]

    @command
    async def test(self, name: str) -> HealthReport:
        """Connect and list, and no more. Raises FaultError."""
        connection = self.pool.get(name)
        ready = connection.state.phase is Phase.READY
        await (connection.relist() if ready else connection.connect())
        return self.views.get(name).health_report()

    async def proofs(self, names: Iterable[str], *, check: bool) -> dict[str, str]:
        """Those of `names` that work, and how we know. With `check`, each is checked first."""
        await self.views.settled()
        known = [name for name in names if self.pool.find(name)]
        if check:
            await asyncio.gather(*map(self.check, known))
        views = [each for each in self.views.all() if each.name in known]
        proofs = {each.name: each.proof for each in views if each.works}
        for view in filter(self._lacks_only_a_project, views):
            proofs[view.name] = "Not proven yet, since it can be checked only in a project"
            if view.fault:
                self.pool.get(view.name).restart()  # so that it sleeps, and is not shown as failing
        return proofs

    def _lacks_only_a_project(self, view: ConnectorView) -> bool:
        """It has been tried only in the home folder, where such a server may well fail."""
        if view.works or sharing_of(view.settings) != "in_project":
            return False
        if view.fault is None:
            return view.status is Status.ASLEEP
        is_about_the_folder = view.fault.cause in (
            Cause.NOT_FOUND,
            Cause.EXITED,
            Cause.PROBE_FAILED,
        )
        return is_about_the_folder and not self.monitor.checks_a_copy(view.name)

    async def suggestions(self, name: str) -> list[HealthCall]:
        """A recipe's call comes first. None is made until the user asks."""
        connector = self.views.get(name)
        return [*filter(None, [connector.proposed_check]), *suggest_checks(connector.tools)]

    async def try_out(self, name: str, call: HealthCall) -> TriedCheck:
        """Make a call once, as a check would. Only for the user's own click."""
        connection = self.pool.get(name)
        outcome, fault = await try_check(connection, call)
        text = self.connectors.services.redactor.text(outcome.text())
        answer = shortened(text, _SHOWN_CHARACTERS)
        return TriedCheck(call, answer, account_in(call.tool, text), fault)

    async def worth_trying(self, name: str) -> list[HealthCall]:
        return worth_trying(await self.suggestions(name))

    async def try_in_turn(self, name: str, calls: Sequence[HealthCall]) -> TriedCheck:
        """Go on only while the call is to blame: one that passes must not hide a rejected key."""
        for call in calls[:-1]:
            tried = await self.try_out(name, call)
            if tried.fault is None or tried.fault.cause is not Cause.PROBE_FAILED:
                return tried
        return await self.try_out(name, calls[-1])

    async def choose(self, choices: Mapping[str, HealthCall | None]) -> None:
        """Take a check for each of these connectors, or with None stop offering one."""
        async with self.connectors.settings.changing():
            for name, call in choices.items():
                self.pool.get(name)
                if call:
                    await self.connectors.set_health(name, call)
                else:
                    self.monitor.skip_check(name)
                    undo.remember(partial(self._offer_check, name), "Skipped the suggested check")

    async def _offer_check(self, name: str) -> None:
        self.pool.get(name)
        self.monitor.skip_check(name, skipped=False)

    @command
    async def dismiss(self, name: str) -> None:
        """End `degraded`, until three more calls have failed."""
        self.pool.get(name)
        self.monitor.dismiss(name)

    @command
    async def repair(self, name: str) -> HealthReport:
        """Make the change that the connector's fault offers, and check it again."""
        await self.views.settled()
        connector = self.views.get(name)
        if connector.fault is None:  # with no host, nothing has been tried yet
            connector = await self.check(name)
        fault = connector.fault
        repair = fault and fault.remedy is Remedy.REPAIR and repair_for(connector.settings, fault)
        if not repair:
            raise UsageError(f"Moorings knows no repair for “{name}”.")
        await self.connectors.change_entry(name, lambda entry: entry.update(repair.changes))
        return (await self.check(name)).health_report()
