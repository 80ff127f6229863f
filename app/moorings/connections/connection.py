"""One server, as its callers see it: always there, however often the link beneath is remade."""

from __future__ import annotations

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, FaultError
from moorings.base.tasks import Tasks, is_set_within
from moorings.connections.log import ServerLog
from moorings.connections.questions import CallingApp, OnProgress, Unattended
from moorings.connections.retry import Breaker
from moorings.connections.server_listing import ServerListing, fingerprint
from moorings.connections.services import Services
from moorings.connections.state import ConnectionState, NoAnswerError, Phase, ServerError, Workspace
from moorings.connections.subscriptions import OnUpdate
from moorings.connections.supervisor import Supervisor
from moorings.settings.model import Endpoint, ServerSettings
from moorings.settings.references import needs_project

if TYPE_CHECKING:
    from moorings.connections.live_session import LiveSession

_TURNED_OFF = Fault(
    Cause.UNREACHABLE,
    "The connector is turned off.",
    "Turn it on in Moorings, or with `moorings enable`.",
)
_SHARE_FOR_WAITING = 0.9
_NO_TURN = Fault(
    Cause.TIMEOUT,
    "It takes one call at a time, and was busy for all of its timeout. This call was not sent.",
    "Try again. If it is only slow, raise timeout in its settings.",
)
_RESTARTED = Fault(Cause.EXITED, "The connector was stopped or restarted.", "Try again.")


class Connection:
    def __init__(
        self,
        settings: ServerSettings,
        services: Services,
        log: ServerLog,
        on_change: Callable[[Connection], None],
        listing: ServerListing | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        self.log = log
        self.generation = 0  # counts restarts; what was proved before one no longer holds
        self.started_at = 0.0
        self._services = services
        self._on_change = on_change
        self._supervisor = Supervisor(settings, services, log, workspace, self._changed)
        self._supervisor.listing = listing
        self._breaker = Breaker(services.timing.breaker_cooldown)
        self._session = 0
        self._one_at_a_time = asyncio.Lock()
        self._supervisor.on_revived = self._breaker.reset
        self._state_changed = asyncio.Event()
        self._owner: asyncio.Task[None] | None = None
        self._eager = False
        self._told_to_wait: Fault | None = None
        self._tasks = Tasks()

    @property
    def settings(self) -> ServerSettings:
        return self._supervisor.settings

    @property
    def resolved(self) -> ServerSettings | None:
        """The settings with their variables filled in. They hold secrets."""
        return self._supervisor.resolved

    @property
    def endpoint(self) -> Endpoint:
        """With its variables filled in, once they have been."""
        return (self.resolved or self.settings).endpoint

    @property
    def state(self) -> ConnectionState:
        return self._supervisor.state

    @property
    def listing(self) -> ServerListing | None:
        """What it was last known to offer, even while it sleeps or fails."""
        return self._supervisor.listing

    @property
    def pid(self) -> int | None:
        return self._supervisor.live.pid if self._supervisor.live else None

    @property
    def stays_awake(self) -> bool:
        """Whether a host starts it without waiting for a call."""
        settings = self.settings
        if settings.share == "per_client" and needs_project(settings.entry):
            return False  # there is no folder to start it in until an app brings one
        return self.listing is None or not (settings.lazy or settings.share == "per_client")

    def learn(self, listing: ServerListing) -> None:
        self._supervisor.learn(listing)

    def start(self, *, eager: bool) -> None:
        """Begin afresh. Unless `eager`, the server waits for its first call."""
        self._eager = eager
        self._stop()
        self.generation += 1
        self.started_at = time.monotonic()
        self._breaker.reset()
        self._told_to_wait = None
        self._supervisor.resolved = None
        if self.settings.enabled:
            running = self._supervisor.run(asleep=not (eager and self.stays_awake))
            self._owner = self._tasks.spawn(running, f"own {self.settings.name}")
        phase = Phase.STARTING if self._owner else Phase.STOPPED
        self._supervisor.publish(phase=phase, fault=None, installing=None, stages=(), warnings=())

    async def update(self, settings: ServerSettings) -> None:
        """Take new settings or variables, and reconnect only if they call for it."""
        old, self._supervisor.settings = self.settings, settings
        if fingerprint(old) != fingerprint(settings) and not settings.error:
            self._supervisor.listing = None
        if settings.reconnects_from(old) or await self._variables_changed():
            self.start(eager=self._eager)
        elif old != settings:
            if old.lazy and self._eager and self.stays_awake and self.state.phase is Phase.STOPPED:
                self._supervisor.wake(urgent=False)
            self._changed()

    def restart(self) -> None:
        self.start(eager=self._eager)

    async def resolve(self) -> ServerSettings:
        """Fill in its variables afresh. Raises FaultError."""
        return await self._supervisor.resolve()

    async def close(self) -> None:
        """Return once the server has gone."""
        self._stop()
        self._supervisor.publish(phase=Phase.STOPPED)
        await self._tasks.wait()

    async def settle(self) -> None:
        """Wait for the outcome of a start that is under way."""
        while self.state.phase is Phase.STARTING:
            await self._state_changed.wait()

    async def connect(self) -> None:
        """Wake the server or try it again now. Raise NoAnswerError if that fails."""
        await self._ready_session(urgent=False)

    async def ready_for_call(self) -> None:
        """Do what a call does before it is sent, so that `listing` is what it offers now."""
        self._breaker.admit(as_trial=False)
        try:
            await self._session_for_call()
        except NoAnswerError as error:
            fault = self.present(error.fault)
            self._breaker.failed(fault)
            raise NoAnswerError(fault, may_have_run=False) from None

    async def relist(self) -> None:
        """List its tools again, or raise FaultError."""
        await self._supervisor.review_folders()
        with self._supervisor.in_use(resets_idle=False):
            for last_try in (False, True):
                live = await self._ready_session()
                assert self._supervisor.lister
                began = time.monotonic()
                try:
                    await self._supervisor.lister.refresh(live)
                    break
                except FaultError as error:
                    if error.fault.cause is Cause.TIMEOUT:
                        self._supervisor.unanswered(began, is_proof=True)
                    if last_try or not (isinstance(error, NoAnswerError) and error.session_lost):
                        raise FaultError(self.present(error.fault)) from None

    async def request(
        self,
        method: str,
        params: JsonObject,
        *,
        repeatable: bool,
        on_progress: OnProgress | None = None,
        check_seconds: float | None = None,
        least_seconds: float = 0,
        app: CallingApp | None = None,
        guard: Callable[[], object] = lambda: None,
    ) -> JsonObject:
        """Return the result, or raise ServerError or NoAnswerError.

        A request that may have run is sent again only if `repeatable`. A health check gives
        `check_seconds`: it passes an open breaker, and does not keep an idle server awake.
        `guard` runs after every wait, just before the request leaves, and raises to stop it.
        """
        settings, is_call = self.settings, check_seconds is None
        is_trial = is_call and self._breaker.admit()
        app = app if is_call else Unattended()
        seconds, waited = check_seconds or max(settings.timeout, least_seconds), 0.0
        longest = settings.timeout_with_progress if is_call else 0
        if not is_call:
            await self._supervisor.review_folders()

        def send(live: LiveSession) -> Awaitable[JsonObject]:
            guard()
            return live.request(
                method, params, seconds, on_progress, app, waited=waited, with_progress=longest
            )

        await self._wait_as_told()
        began = time.monotonic()
        try:
            with self._supervisor.in_use(resets_idle=check_seconds is None):
                if settings.parallel_calls:
                    result = await self._send(send, repeatable)
                else:
                    async with self._turn(seconds if is_call else 0) as waited:
                        if is_call and not is_trial:
                            self._breaker.admit(as_trial=False)
                        result = await self._send(send, repeatable)
        except ServerError:
            self._breaker.reset()
            raise
        except NoAnswerError as error:
            fault = self.present(error.fault)
            if error.counts:
                died_in = self.state.session if error.session_lost else None
                self._breaker.failed(fault, died_in=died_in)
            if fault.cause is Cause.TIMEOUT:
                self._supervisor.unanswered(began, is_proof=False)
            self._told_to_wait = fault if fault.retry_at else self._told_to_wait
            if fault.cause is Cause.SIGN_IN_REQUIRED and self.state.phase is Phase.READY:
                self._supervisor.publish(fault=fault)  # its other tools may still work
            raise NoAnswerError(fault, may_have_run=error.may_have_run) from None
        self._breaker.reset()
        return result

    async def watch(self, uri: str, on_update: OnUpdate) -> Callable[[], None]:
        """Subscribe to a resource, now or once the server runs. Return what ends that."""
        with contextlib.suppress(NoAnswerError):
            await self._session_for_call()
        watches = self._supervisor.watches
        asked, stop = watches.add(uri, on_update), partial(watches.remove, uri, on_update)
        try:
            await is_set_within(asked, self._services.timing.failing_wait)
        except asyncio.CancelledError:
            stop()
            raise
        return stop

    async def announce_roots(self) -> None:
        if live := self._supervisor.live:
            await live.announce_roots()

    def present(self, fault: Fault) -> Fault:
        return self._services.present(fault, self.settings)

    def blocked(self, text: str, began: float, cause: Cause | None = None) -> Fault | None:
        """The fault, if what began then and failed with this text was refused a host."""
        fault = self._services.sandboxes.blame(self.resolved or self.settings, text, began, cause)
        return fault and self.present(fault)

    @contextlib.asynccontextmanager
    async def _turn(self, seconds: float) -> AsyncIterator[float]:
        """Wait for the calls before this one, and give the part of `seconds` that it took.

        A call is not sent with next to no time left, as nobody would learn whether it ran.
        """
        await self._session_for_call()  # a start has its own limit
        began, patience = time.monotonic(), seconds * _SHARE_FOR_WAITING
        try:
            async with asyncio.timeout(patience or None):
                await self._one_at_a_time.acquire()
        except TimeoutError:
            raise NoAnswerError(_NO_TURN, may_have_run=False, counts=False) from None
        try:
            yield min(time.monotonic() - began, patience)
        finally:
            self._one_at_a_time.release()

    async def _send(
        self, send: Callable[[LiveSession], Awaitable[JsonObject]], repeatable: bool
    ) -> JsonObject:
        live = await self._session_for_call()
        try:
            return await send(live)
        except NoAnswerError as error:
            if not (error.session_lost or error.fault.retry_at) or (
                error.may_have_run and not repeatable
            ):
                raise
            if error.fault.retry_at:
                self._told_to_wait = self.present(error.fault)
                await self._wait_as_told()
        return await send(await self._ready_session())

    async def _wait_as_told(self) -> None:
        """Honour Retry-After. A long wait fails at once, so that the caller can do other work."""
        for fault in (self._told_to_wait, self.state.fault):
            if fault and (wait := fault.retry_at - time.monotonic()) > 0:
                if wait > self._services.timing.retry_after:
                    fix = f"It has asked us to wait. Try again in {math.ceil(wait)} s."
                    raise NoAnswerError(replace(fault, fix=fix), may_have_run=False)
                await asyncio.sleep(wait)

    async def _session_for_call(self) -> LiveSession:
        """A server that could not start last time gets another try, but not a long wait."""
        state = self.state
        if state.fault is None or all(stage.ok for stage in state.stages):
            return await self._ready_session()
        try:
            async with asyncio.timeout(self._services.timing.failing_wait):
                return await self._ready_session()
        except TimeoutError:
            raise NoAnswerError(state.fault, may_have_run=False) from None

    async def _ready_session(self, *, urgent: bool = True) -> LiveSession:
        supervisor = self._supervisor
        failures, session = supervisor.failures, self.state.session
        while supervisor.live is None or supervisor.live.ended.is_set():
            if self._owner is None:
                raise NoAnswerError(_TURNED_OFF, may_have_run=False)
            tried = supervisor.failures != failures or self.state.session != session
            if tried and self.state.fault and self.state.phase is Phase.FAILED:
                raise NoAnswerError(self.state.fault, may_have_run=False)
            supervisor.wake(urgent=urgent)
            await self._state_changed.wait()
        return supervisor.live

    async def _variables_changed(self) -> bool:
        if self._owner is None:
            return False
        before, fault = self.resolved, self.state.fault
        try:
            now = await self._supervisor.resolve()
        except FaultError as error:
            # A keyring that locks later is no reason to stop a server that has its secret.
            locked = error.fault.cause is Cause.KEYRING_UNAVAILABLE
            return not locked and self.present(error.fault) != fault
        before = before or self.resolved  # a start may have got that far meanwhile
        if before is None:
            return self.state.phase is not Phase.STARTING or fault is not None
        self._supervisor.resolved = now
        if fault and fault.cause.needs_user and fault.cause is not Cause.SIGN_IN_REQUIRED:
            return True  # it may have been fixed
        return (now.endpoint, now.sandbox) != (before.endpoint, before.sandbox)

    def _stop(self) -> None:
        if live := self._supervisor.live:
            live.end(_RESTARTED)
        self._supervisor.live = None
        if self._owner:
            self._owner.cancel()
        self._owner = None

    def _changed(self) -> None:
        if self._session != self.state.session:
            self._session = self.state.session
            self._breaker.reconnected()
        self._state_changed.set()
        self._state_changed = asyncio.Event()
        self._on_change(self)
