"""Runs the health checks: when a server connects, on its schedule, and on demand."""

import asyncio
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from moorings.base.events import Changed, EventBus
from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, Stage, StageResult, Status
from moorings.base.tasks import Tasks
from moorings.connections.connection import Connection
from moorings.connections.diagnosis.errors import find_in_log
from moorings.connections.pool import ConnectionChanged, CopyChanged
from moorings.connections.state import Phase
from moorings.health.checks import check_fully, check_on_schedule
from moorings.health.network import Network, NetworkChanged
from moorings.health.probe import probe
from moorings.health.proof import DEGRADED_SECONDS, Known, Proof, ProofStore, setup_of
from moorings.health.recipes import choose_check
from moorings.health.report import NETWORK_CAUSES, Report, report_on
from moorings.health.verdict import (
    error_in,
    find_slowness,
    is_callers,
    is_callers_mistake,
    judge_call,
    misses_something,
    unexplained,
)
from moorings.settings.model import HealthCall, ServerSettings
from moorings.settings.references import strings
from moorings.tools.model import Effect
from moorings.tools.router import CallOutcome, CallRecord

# Between checks that apps' calls bring. It doubles while they go on failing.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 5.0, 300.0
_REMEMBERED_CALLS = 200
_ANSWER_NEWS_SECONDS = 20  # a busy server's “last answered” need not repaint on every call


@dataclass(frozen=True)
class CheckRecord:
    server: str
    check: HealthCall | None
    outcome: CallOutcome | None  # None if the check did not get as far as a call
    fault: Fault | None
    ms: float


@dataclass(frozen=True)
class StatusChanged:
    server: str
    report: Report


@dataclass
class _Monitored:
    shared: Connection
    proof: Proof
    copy: Connection | None = None  # an app's own, which is checked in place of the shared one
    made_from: tuple[object, ...] = ()  # what the check was chosen by
    generation: int = 0
    entry: JsonObject = field(default_factory=dict)
    session: tuple[Connection, int] | None = None
    running: asyncio.Task[None] | None = None
    judged: asyncio.Task[None] | None = None  # the last check that got as far as its verdict
    probing: asyncio.Task[None] | None = None  # once, for as long as its fault stays vague
    next_check: asyncio.TimerHandle | None = None
    recovery: asyncio.TimerHandle | None = None
    prompted_at: float = float("-inf")  # when an app's call last brought a check
    pause: float = _FIRST_PAUSE_SECONDS
    worked: dict[int, None] = field(default_factory=dict)  # hashes of read-only calls
    told_at: float = 0
    reported: tuple[object, ...] = ()

    @property
    def connection(self) -> Connection:
        return self.copy or self.shared

    def stop(self) -> None:
        for pending in (self.running, self.next_check):
            if pending:
                pending.cancel()
        self.running = self.next_check = None


class Monitor:
    def __init__(
        self,
        catalog_checks: Callable[[ServerSettings], tuple[HealthCall, ...]],
        events: EventBus,
        *,
        scheduled: bool,
        store: ProofStore | None = None,
    ) -> None:
        self._store = store
        self.network = Network(events)
        self._catalog_checks = catalog_checks
        self._events = events
        self._scheduled = scheduled
        self._watches: dict[str, _Monitored] = {}
        self._tasks = Tasks()
        events.subscribe(ConnectionChanged, lambda event: self.follow(event.connection))
        events.subscribe(CopyChanged, self._copy_changed)
        events.subscribe(CallRecord, self._called)
        events.subscribe(NetworkChanged, self._network_changed)

    def report(self, name: str) -> Report:
        watch = self._watches[name]
        offline = self.network.offline
        return report_on(watch.connection, watch.proof, scheduled=self._scheduled, offline=offline)

    def reports(self) -> dict[str, Report]:
        return {name: self.report(name) for name in self._watches}

    def proof(self, name: str) -> Proof:
        return self._watches[name].proof

    def is_checking(self, name: str) -> bool:
        return self._watches[name].running is not None

    def checks_a_copy(self, name: str) -> bool:
        return self._watches[name].copy is not None

    def keep_only(self, names: list[str]) -> None:
        for name in self._watches.keys() - set(names):
            (watch := self._watches.pop(name)).stop()
            if watch.recovery:
                watch.recovery.cancel()
            self._events.publish(StatusChanged(name, Report(Status.OFF)))

    async def close(self) -> None:
        for watch in self._watches.values():
            self._save(watch)
        self.keep_only([])
        await self._tasks.close()

    def follow(self, connection: Connection) -> None:
        """Call this whenever a connection has changed."""
        settings, listing = connection.settings, connection.listing
        watch = self._watches.get(settings.name)
        is_new = watch is None or watch.shared is not connection
        if watch is None or is_new:
            watch = self._watches[settings.name] = _Monitored(connection, Proof())
        check = watch.proof.check
        if is_new or any(
            a is not b for a, b in zip(watch.made_from, (settings, listing), strict=True)
        ):
            check = choose_check(settings, listing, *self._catalog_checks(settings))
        if is_new:
            known = self._store.load(settings, check) if self._store else Known(setup_of(settings))
            watch.proof = Proof(check, known)
            self._expire_later(watch)
        elif (watch.generation, watch.proof.check.call) != (connection.generation, check.call):
            watch.stop()
            watch.proof = Proof(check, watch.proof.known.afresh(setup_of(settings)))
            watch.session = watch.probing = None
            watch.worked.clear()
        elif watch.entry != settings.entry:
            watch.proof.known.forget_failures()
        watch.proof.check, watch.made_from = check, (settings, listing)
        watch.generation, watch.entry = connection.generation, settings.entry
        self._check_if_new_session(watch)

    def dismiss(self, name: str) -> None:
        """Forget that apps' calls have been failing."""
        self.proof(name).known.forget_failures()
        self._changed(self._watches[name])

    def skip_check(self, name: str, skipped: bool = True) -> None:
        """Stop offering to choose a check for it."""
        self.proof(name).known.wants_no_check = skipped
        self._changed(self._watches[name])

    def _copy_changed(self, event: CopyChanged) -> None:
        if (watch := self._watches.get(event.copy.settings.name)) is None:
            return
        if event.is_released and watch.copy is event.copy:
            watch.stop()
            watch.copy = None
        elif event.copy.state.phase is Phase.READY and watch.copy is None:
            if watch.shared.state.fault or watch.proof.known.fault:
                watch.shared.restart()  # what failed in no project says nothing of this one
            watch.stop()
            watch.copy = event.copy
        self._check_if_new_session(watch)
        self._events.publish(Changed(event.copy.settings.name))

    def _check_if_new_session(self, watch: _Monitored) -> None:
        connection, proof = watch.connection, watch.proof
        session = (connection, connection.state.session)
        if connection.state.phase is Phase.READY and watch.session != session:
            watch.session = session
            has_tools = connection.listing is not None and not connection.listing.is_empty
            if not self._check_if_awake(watch) and has_tools and self._scheduled:
                proof.known.has_ever_worked = True
        self._report(watch)

    async def catch_up(self) -> None:
        """After sleep or an outage, check all that is awake, and retry what was out of reach."""
        due = []
        for name, watch in self._watches.items():
            if self.report(name).cause in NETWORK_CAUSES and watch.connection.state.fault:
                due.append(self._start(watch))
            elif running := self._check_if_awake(watch):
                due.append(running)
        if due:
            await asyncio.wait(due)

    async def check_unless_on_demand(self, connection: Connection) -> None:
        """A check with no interval may cost money, so only the user asks for it."""
        call = self.proof(connection.settings.name).check.call
        if call and call.interval_seconds:
            await self.check(connection)

    async def check(self, connection: Connection) -> None:
        """Check now, waking the server or trying it again if need be."""
        name = connection.settings.name
        while connection.settings.enabled and (watch := self._watches.get(name)):
            running = self._start(watch)
            is_stale = running is watch.judged  # the user may have acted on that verdict already
            await asyncio.wait([running])
            # Cancelled, its settings changed meanwhile. Paused, it was a scheduled check.
            if not (is_stale or running.cancelled() or watch.proof.paused):
                if self.report(name).needs_probe:
                    await self._probe(watch)
                return

    def _called(self, record: CallRecord) -> None:
        """Learn from an app's call."""
        watch = self._watches.get(record.tool.server)
        if watch is None or record.outcome.refused or record.outcome.cancelled:
            return
        proof, known, outcome = watch.proof, watch.proof.known, record.outcome
        before = (known.fault, known.is_degraded)
        text = "" if outcome.fault else error_in(record.call.arguments, outcome)
        if text is None:
            self._call_worked(watch, record)
        elif fault := self._fault_of(watch, record, text):
            fault = watch.connection.present(fault)
            known.failures, known.failure, known.failed_at = known.failures + 1, fault, time.time()
            self._expire_later(watch)
            if fault.cause is Cause.UNAUTHORIZED:  # no check could say more
                known.fault, known.refused_tool = fault, record.tool.tool
                proof.stages = (StageResult(Stage.CALL, False, round(record.ms, 1)),)
            elif not known.fault:
                self._check_soon(watch)
        elif not known.fault and (
            not is_callers_mistake(outcome, text) or (proof.folders and misses_something(text))
        ):
            self._check_soon(watch)
        if outcome.fault is None:
            known.answered_at = time.time()
        now = time.monotonic()
        if before != (known.fault, known.is_degraded) or now - watch.told_at > _ANSWER_NEWS_SECONDS:
            watch.told_at = now
            self._changed(watch)

    def _call_worked(self, watch: _Monitored, record: CallRecord) -> None:
        known = watch.proof.known
        known.has_worked = known.has_ever_worked = True
        known.forget_failures()
        watch.worked[_digest(record)] = None
        if len(watch.worked) > _REMEMBERED_CALLS:
            del watch.worked[next(iter(watch.worked))]
        if known.refused_tool == record.tool.tool:
            known.fault, known.refused_tool, watch.proof.stages = None, None, ()
        elif known.fault and not known.refused_tool:
            self._check_soon(watch)

    def _fault_of(self, watch: _Monitored, record: CallRecord, text: str) -> Fault | None:
        """The fault that a failed call shows, unless that is, or may be, the caller's doing."""
        connection, tool, arguments = watch.connection, record.tool, record.call.arguments
        endpoint = connection.endpoint
        # An error in an ordinary result is known only here.
        began = time.monotonic() - record.ms / 1000
        if blocked := record.outcome.blocked or (text and connection.blocked(text, began)):
            host = blocked.host.rpartition(":")[0] or blocked.host
            return None if any(host in each.lower() for each in strings(arguments)) else blocked
        fault = judge_call(arguments, record.outcome, tool, endpoint)
        if not fault and _digest(record) in watch.worked and (found := find_slowness(text)):
            return found.fault(text)  # the very call that has worked is no slower by its own doing
        if (fault and fault.cause is not Cause.TIMEOUT) or is_callers_mistake(record.outcome, text):
            return fault
        logged = find_in_log(connection.log.since(began))
        if logged and not is_callers(logged, arguments, tool, endpoint):
            return logged.fault(text)
        # With no arguments, or the very ones that have worked, the caller has made no mistake.
        if (
            not fault
            and tool.effect is Effect.READS
            and (not arguments or _digest(record) in watch.worked)
        ):
            return unexplained(f"{tool.tool} answers with an error.", text)
        return fault

    def _check_soon(self, watch: _Monitored) -> None:
        """At once, unless an app's call brought one a moment ago. It wakes and spends nothing."""
        loop, call = asyncio.get_running_loop(), watch.proof.check.call
        if watch.running or not (call and call.interval_seconds) or watch.prompted_at > loop.time():
            return
        is_calm = loop.time() - watch.prompted_at > 2 * watch.pause
        watch.pause = (
            _FIRST_PAUSE_SECONDS if is_calm else min(2 * watch.pause, _LONGEST_PAUSE_SECONDS)
        )
        watch.prompted_at = max(loop.time(), watch.prompted_at + watch.pause / 2)
        watch.stop()
        watch.next_check = loop.call_at(watch.prompted_at, self._check_if_awake, watch)

    def _expire_later(self, watch: _Monitored) -> None:
        if watch.recovery:
            watch.recovery.cancel()
        if watch.proof.known.is_degraded:
            left = watch.proof.known.failed_at + DEGRADED_SECONDS - time.time()
            watch.recovery = asyncio.get_running_loop().call_later(left + 0.1, self._changed, watch)

    def _save(self, watch: _Monitored) -> None:
        if self._store:
            self._store.save(watch.shared.settings.name, watch.proof.known)

    def _changed(self, watch: _Monitored) -> None:
        self._report(watch)
        self._events.publish(Changed(watch.connection.settings.name))

    def _report(self, watch: _Monitored) -> None:
        name = watch.connection.settings.name
        report = self.report(name)
        self._save(watch)
        if not report.needs_probe and report.status is not Status.CONNECTING:
            watch.probing = watch.proof.probed = None
        elif report.needs_probe and self._scheduled and not watch.probing:
            watch.probing = self._tasks.spawn(self._probe(watch), f"probe the service of {name}")
        if (gist := (report.status, report.cause, report.offline)) != watch.reported:
            watch.reported = gist
            self._events.publish(StatusChanged(name, report))

    async def _probe(self, watch: _Monitored) -> None:
        proof, filled = watch.proof, watch.connection.resolved
        if filled and (found := await probe(filled.endpoint, os.environ)) != proof.probed:
            proof.probed = found
            if self._watches.get(filled.name) is watch:
                self._changed(watch)

    def _network_changed(self, event: NetworkChanged) -> None:
        for watch in self._watches.values():
            self._changed(watch)

    def _check_if_awake(self, watch: _Monitored) -> asyncio.Task[None] | None:
        check = watch.proof.check.call
        awake = watch.connection.state.phase is Phase.READY
        if self._scheduled and awake and check and check.interval_seconds > 0:
            return self._start(watch, relist=False)
        return None

    def _start(self, watch: _Monitored, *, relist: bool = True) -> asyncio.Task[None]:
        if watch.running is None:
            watch.stop()
            name = watch.connection.settings.name
            watch.running = self._tasks.spawn(self._run(watch, relist), f"check {name}")
            self._events.publish(Changed(name))
        return watch.running

    async def _run(self, watch: _Monitored, relist: bool) -> None:
        connection, proof = watch.connection, watch.proof
        began = time.monotonic()
        try:
            if relist:
                outcome = await check_fully(connection, proof)
            else:
                outcome = await check_on_schedule(connection, proof, self.network)
            watch.judged = asyncio.current_task()
            if not proof.paused:
                await self._record(watch, outcome, began)
        finally:
            if watch.running is asyncio.current_task():
                watch.running = None
                if (call := proof.check.call) and call.interval_seconds > 0:
                    watch.next_check = asyncio.get_running_loop().call_later(
                        call.interval_seconds, self._check_if_awake, watch
                    )
                self._changed(watch)

    async def _record(self, watch: _Monitored, outcome: CallOutcome | None, began: float) -> None:
        name, proof = watch.connection.settings.name, watch.proof
        ms = proof.stages[-1].ms if outcome else round((time.monotonic() - began) * 1000, 1)
        if self.report(name).cause in NETWORK_CAUSES:
            await self.network.look()
        self._events.publish(
            CheckRecord(name, proof.check.call, outcome, self.report(name).fault, ms)
        )


def _digest(record: CallRecord) -> int:
    """Equal for calls with the same plain arguments. Lists and objects could be slow to hash."""
    small = (
        v if isinstance(v, str | int | float) else object() for v in record.call.arguments.values()
    )
    return hash((record.tool.tool, *record.call.arguments, *small))
