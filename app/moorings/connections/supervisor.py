"""The task that owns one server: it starts it, watches it, rests it and restarts it."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from moorings.base.errors import describe
from moorings.base.jsontypes import JsonObject
from moorings.base.loading import loading_sdk
from moorings.base.status import Cause, Fault, FaultError, Remedy, Stage
from moorings.base.tasks import Tasks, is_set_within
from moorings.connections.diagnosis.faults import explain_by_log
from moorings.connections.local.launch import as_run_by
from moorings.connections.log import ServerLog
from moorings.connections.retry import Backoff
from moorings.connections.server_listing import ServerListing
from moorings.connections.services import ServerCrashed, ServerLogged, Services
from moorings.connections.state import (
    ConnectionState,
    NoAnswerError,
    Phase,
    ServerError,
    StageClock,
    Workspace,
)
from moorings.connections.subscriptions import ResourceSubscriptions
from moorings.settings.model import ServerSettings

if TYPE_CHECKING:
    from moorings.connections.lister import Lister
    from moorings.connections.live_session import LiveSession, SessionPlan


log = logging.getLogger(__name__)

_WANTS_A_PROJECT = (
    "It asked which project it is in, and a shared copy has none. "
    "In its settings, let it run in each app’s project."
)

_DRAIN_SECONDS = 2
_FROZEN_SECONDS = 1  # a ping takes no longer, unless the whole server stood still
_REVIEW_SECONDS = 30
_SILENT = Fault(
    Cause.TIMEOUT,
    "The server stopped answering.",
    "Moorings restarts it. See its log.",
    Remedy.SHOW_LOG,
)
_FOLDER_MOVED = Fault(
    Cause.NOT_FOUND,
    "A folder that its sandbox grants was moved or replaced.",
    "Moorings restarts it.",
    Remedy.SANDBOX,
)


class Supervisor:
    def __init__(
        self,
        settings: ServerSettings,
        services: Services,
        server_log: ServerLog,
        workspace: Workspace | None,
        on_change: Callable[[], None],
    ) -> None:
        self.settings = settings
        self.resolved: ServerSettings | None = None
        self.state = ConnectionState()
        self.listing: ServerListing | None = None
        self.live: LiveSession | None = None
        self.lister: Lister | None = None
        self.failures = 0
        self.on_revived: Callable[[], None] = lambda: None  # it was frozen, and answers again
        self.watches = ResourceSubscriptions()
        self._services = services
        self._log = server_log
        self._workspace = workspace
        self._on_change = on_change
        self._wanted = asyncio.Event()
        self._go = asyncio.Event()
        self._in_doubt = asyncio.Event()
        self._one_run = asyncio.Lock()
        self._in_flight = 0
        self._used_at = 0.0

    def wake(self, *, urgent: bool) -> None:
        """Start now if asleep or backing off. An urgent start does not queue behind others."""
        self._wanted.set()
        if urgent:
            self._go.set()

    @contextlib.contextmanager
    def in_use(self, *, resets_idle: bool) -> Iterator[None]:
        """While this is held, the server is neither rested nor pinged."""
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            if resets_idle:
                self._used_at = time.monotonic()

    def unanswered(self, since: float, *, is_proof: bool) -> None:
        """A request timed out. If it says nothing to anyone, ping it now, or with proof end it."""
        if self.live and self.live.answered_at < since:
            if is_proof and self._in_flight <= 1:
                self.live.end(_SILENT)
            self._in_doubt.set()

    async def review_folders(self) -> None:
        """Start afresh if a folder that its sandbox grants has been moved or replaced."""
        if (live := self.live) and live.sandbox and await live.sandbox.has_moved():
            live.end(_FOLDER_MOVED)

    def publish(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        self._on_change()

    def learn(self, listing: ServerListing) -> None:
        if listing != self.listing:
            self.listing = listing
            self._on_change()

    async def resolve(self) -> ServerSettings:
        if self.settings.held:
            raise FaultError(self.settings.held)
        if error := self.settings.error:
            fix = "Correct the entry."
            raise FaultError(Fault(Cause.INVALID_SETTINGS, str(error), fix, Remedy.EDIT_FILE))
        await self._services.environment.complete.wait()
        if hold := self._services.hold_on(self.settings):
            raise FaultError(hold)
        folder = self._workspace.folder if self._workspace else None
        return await self._services.variables.resolve(self.settings, folder)

    async def run(self, *, asleep: bool) -> None:
        """Run until cancelled. A new run waits until the last has ended its server."""
        backoff = Backoff(self._services.timing)
        async with self._one_run:
            delay: float | None = None if asleep else 0
            if asleep:
                await self._check_settings()
            while True:
                if delay != 0:
                    await is_set_within(self._wanted, delay)
                delay = await self._attempt(backoff)

    async def _check_settings(self) -> None:
        """A sleeping server still says what it lacks."""
        try:
            self.resolved = await self.resolve()
        except FaultError as error:
            self._fail(error.fault, StageClock())
        else:
            self.publish(phase=Phase.STARTING if self._wanted.is_set() else Phase.STOPPED)

    async def _attempt(self, backoff: Backoff) -> float | None:
        """Connect and serve. Return how long to wait before the next attempt."""
        self.publish(phase=Phase.STARTING, warnings=())
        clock, began = StageClock(), time.monotonic()
        try:
            async with contextlib.AsyncExitStack() as stack:
                server = self.resolved = await self.resolve()
                await self._install(server)
                with loading_sdk():  # no sooner: the SDK takes most of a second to import
                    from moorings.connections.lister import Lister
                    from moorings.connections.live_session import open_session

                async with self._services.gate.turn(self._go):
                    clock = StageClock()
                    lister = Lister(self.listing, server.connect_timeout, self.learn, self._warn)
                    plan = self._plan(server, clock, lister)
                    live = await stack.enter_async_context(open_session(plan))
                    await lister.begin(live)
                    if live.session.has_tools_only_for_2026 and _may_change_protocol(plan):
                        self._log.note("Some of its tools need the 2026 protocol. Reconnecting.")
                        await stack.aclose()
                        plan = replace(plan, was_stateless=True)
                        live = await stack.enter_async_context(open_session(plan))
                        await lister.begin(live)
                    clock.passed(Stage.LIST)
                    await live.session.let_it_take_roots()
                return await self._serve(live, lister, clock, backoff)
        except FaultError as error:
            fault = explain_by_log(error.fault, self._log.since(began))
            if self.resolved and not self.state.install_failed:
                fault = self._services.sandboxes.explain(self.resolved, fault, began)
        except Exception as error:
            log.exception("The connection to %s broke", self.settings.name)
            message = "The connection broke unexpectedly."
            fault = Fault(Cause.UNREACHABLE, message, "Try again.", detail=describe(error))
        self._fail(fault, clock)
        return backoff.next_delay(fault)

    async def _install(self, server: ServerSettings) -> None:
        try:
            await self._services.prepare(server, lambda line: self.publish(installing=line))
        except FaultError:
            self.state = replace(self.state, install_failed=True)
            raise
        fault = None if self.state.install_failed else self.state.fault
        self.publish(installing=None, install_failed=False, fault=fault)

    def _plan(self, server: ServerSettings, clock: StageClock, lister: Lister) -> SessionPlan:
        from moorings.connections.live_session import SessionPlan
        from moorings.connections.request_router import ServerRequestRouter

        def on_notification(method: str, params: JsonObject) -> None:
            lister.notice(method)
            self.watches.notice(method, params)
            if method == "roots/list" and server.share == "all":
                self._warn(_WANTS_A_PROJECT)
            if method == "notifications/message":
                said = params.get("data")
                self._log.write("server", said if isinstance(said, str) else json.dumps(said))

        # A remembered protocol version is tried once: the server may be an older one now.
        was_stateless = bool(self.listing and self.listing.stateless and not self.state.fault)
        environment = dict(self._services.environment)
        return SessionPlan(
            replace(server, endpoint=as_run_by(self._services.home, server.endpoint)),
            environment,
            self._workspace,
            was_stateless,
            self._log,
            self._warn,
            clock.passed,
            on_notification,
            self._services.accounts,
            lambda: ServerRequestRouter(
                self._services.answerer, lambda: self.settings, self._spread_log, self._log.note
            ),
            self._services.sandboxes,
        )

    def _spread_log(self, message: JsonObject) -> None:
        if self._workspace is None:  # one app's own copy is nobody else's business
            self._services.events.publish(ServerLogged(self.settings.name, message))

    async def _serve(
        self, live: LiveSession, lister: Lister, clock: StageClock, backoff: Backoff
    ) -> float | None:
        tasks = Tasks()
        began = self._used_at = time.monotonic()
        self._log.note(f"Connected, on protocol {live.session.protocol_version}.")
        tasks.spawn(lister.follow(live), "refresh lists")
        tasks.spawn(lister.subscribe(live), "listen for changes")
        tasks.spawn(self._keep_alive(live), "keep alive")
        self.live, self.lister = live, lister
        self._satisfy_waiters()
        self.publish(
            phase=Phase.READY, fault=None, stages=clock.results, session=self.state.session + 1
        )
        try:
            with self.watches.kept_on(live, tasks):
                reason = await self._wait_until_due(live, began)
        finally:
            if self.live is live:
                self.live = None
            await tasks.close()
        if reason:
            self._log.note(f"Stopped: {reason}. The next call starts it again.")
            self.publish(phase=Phase.STOPPED)
            return None
        fault = self._services.present(await live.explain_end(), self.settings)
        self._log.note(fault.message)
        if fault == _FOLDER_MOVED:
            self.publish(phase=Phase.STARTING)
            return 0
        if self.settings.endpoint.transport == "stdio":
            self._services.events.publish(ServerCrashed(self.settings.name, fault))
        # A remote server that forgot our session is still there, so we go straight back.
        stable = backoff.dropped(after_seconds=time.monotonic() - began)
        if stable or (self._in_flight and fault.cause is Cause.NOT_MCP):
            self.publish(phase=Phase.STARTING)
            return 0
        self.publish(phase=Phase.FAILED, fault=fault)
        return backoff.next_delay(fault)

    async def _wait_until_due(self, live: LiveSession, began: float) -> str | None:
        """Return why it is time to rest the server, or None if the link ended first."""
        while not live.ended.is_set():
            idle, lifetime = self.settings.idle_timeout_seconds, self.settings.max_lifetime_seconds
            idle = 0 if self.watches else idle  # asleep, it could not tell of a change
            limits = [(idle, self._used_at, "it was idle"), (lifetime, began, "its time was up")]
            wait: float = _REVIEW_SECONDS
            for seconds, since, reason in limits:
                if seconds and self.settings.endpoint.transport == "stdio":
                    left = since + seconds - time.monotonic()
                    if left <= 0 and not self._in_flight:
                        return reason
                    wait = min(wait, max(left, 0.1))
            await is_set_within(live.ended, wait)
            await self.review_folders()
        self.live = None
        await live.drain(_DRAIN_SECONDS)
        return None

    async def _keep_alive(self, live: LiveSession) -> None:
        # The 2026 protocol has no ping. Silence counts only when the list goes unanswered too.
        probes = ["server/discover" if live.session.stateless else "ping", "tools/list"]
        while True:
            quiet_since = live.answered_at
            # It is due early if a request has gone unanswered.
            in_doubt = await is_set_within(self._in_doubt, self.settings.keepalive_interval)
            self._in_doubt.clear()
            quiet_since = live.answered_at if in_doubt else quiet_since
            for probe in list(probes):
                if self._in_flight or live.answered_at != quiet_since:
                    break
                asked_at, late_results = time.monotonic(), live.session.late_results
                try:
                    with contextlib.suppress(ServerError):  # any reply proves life
                        await live.request(probe, {}, self._services.timing.ping_reply)
                except NoAnswerError as error:
                    if error.fault.cause is Cause.RATE_LIMITED:
                        break
                    if error.fault.cause is not Cause.TIMEOUT:
                        live.end(error.fault)
                        return
                else:
                    probes = probes[probes.index(probe) :]  # stop sending what it ignores
                    was_frozen = time.monotonic() - asked_at > _FROZEN_SECONDS
                    if was_frozen or live.session.late_results > late_results:
                        self.on_revived()
                    break
            else:
                if not self._in_flight and live.answered_at == quiet_since:
                    live.end(_SILENT)
                    return

    def _fail(self, fault: Fault, clock: StageClock) -> None:
        fault = self._services.present(fault, self.settings)
        if fault != self.state.fault:
            self._log.note(f"{fault.message} ({fault.cause})")
        clock.failed()
        self.failures += 1
        self._satisfy_waiters()
        self.publish(phase=Phase.FAILED, fault=fault, installing=None, stages=clock.results)

    def _satisfy_waiters(self) -> None:
        self._wanted.clear()
        self._go.clear()

    def _warn(self, warning: str) -> None:
        if (warning := self._log.clean(warning)) not in self.state.warnings:
            self._log.note(warning)
            self.publish(warnings=(*self.state.warnings[-9:], warning))


def _may_change_protocol(plan: SessionPlan) -> bool:
    endpoint = plan.server.endpoint
    return endpoint.protocol == "auto" and endpoint.transport != "sse" and not plan.was_stateless
