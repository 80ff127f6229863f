"""One live session with a server, from its handshake to its end."""

import asyncio
import contextlib
import logging
import math
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

import anyio
import httpx2
from mcp.client.subscriptions import SubscriptionLost, listen
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types import RootsListChangedNotification
from pydantic import ValidationError

from moorings.base.errors import describe
from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, FaultError, Stage
from moorings.connections.diagnosis.faults import (
    FORGOTTEN_SESSION,
    explain_error_reply,
    explain_timeout,
)
from moorings.connections.local.confined import open_confined
from moorings.connections.local.launch import plan_launch
from moorings.connections.local.stdio import open_stdio
from moorings.connections.log import ServerLog
from moorings.connections.oauth.accounts import Accounts
from moorings.connections.questions import LOG_LEVELS, CallingApp, OnProgress
from moorings.connections.remote.http import ForeignEndpointError, HttpFailure, open_http
from moorings.connections.request_router import ServerRequestRouter
from moorings.connections.session import OnNotification, ProtocolSession
from moorings.connections.state import NoAnswerError, ServerError, Workspace
from moorings.connections.time_limit import RequestTimer
from moorings.connections.transport import Transport
from moorings.sandbox.service import Sandboxes
from moorings.settings.model import ServerSettings

log = logging.getLogger(__name__)

_MAYBE_SSE = (400, 404, 405)
_DRAIN_STEP_SECONDS = 0.01
_CALLS = ("tools/call", "prompts/get", "resources/read", "completion/complete")
_SET_LEVEL_SECONDS = 5
_RELISTEN_SECONDS = 5
_STALE_SESSION = re.compile(
    r"session.{0,60}(expired|invalid|unknown|not found|not exist|terminated|closed|required)"
    r"|(expired|invalid|unknown|missing|no valid|no such|no active).{0,30}session"
    r"|not initiali[sz]ed",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SessionPlan:
    server: ServerSettings  # with its variables filled in
    environment: dict[str, str]
    workspace: Workspace | None
    was_stateless: bool
    log: ServerLog
    warn: Callable[[str], None]
    passed: Callable[[Stage], None]
    on_notification: OnNotification
    accounts: Accounts
    request_router: Callable[[], ServerRequestRouter]  # a new one for each session
    sandboxes: Sandboxes


class LiveSession:
    def __init__(self, transport: Transport, plan: SessionPlan) -> None:
        roots = plan.workspace.roots if plan.workspace else None
        self.ended = asyncio.Event()
        self._request_router = plan.request_router()
        self.session = ProtocolSession(
            transport, self._request_router, plan.on_notification, self.ended.set, roots
        )
        self._log = plan.log
        self._log_level: str | None = None
        self.answered_at = time.monotonic()
        self.pid = transport.pid
        self.sandbox = transport.sandbox
        self._transport = transport
        self._end_fault: Fault | None = None
        self._in_flight = 0
        self._has_worked = False

    def end(self, fault: Fault) -> None:
        self._end_fault = self._end_fault or fault
        self.ended.set()

    async def explain_end(self) -> Fault:
        return self._end_fault or await self._transport.explain_end()

    async def drain(self, seconds: float) -> None:
        """Wait for requests in flight to fail by themselves: a rejected one can be sent again."""
        for _ in range(int(seconds / _DRAIN_STEP_SECONDS)):
            if not self._in_flight:
                return
            await asyncio.sleep(_DRAIN_STEP_SECONDS)

    async def request(
        self,
        method: str,
        params: JsonObject,
        seconds: float,
        on_progress: OnProgress | None = None,
        app: CallingApp | None = None,
        *,
        waited: float = 0,
        with_progress: float = 0,
    ) -> JsonObject:
        """Return the result. Raise ServerError or NoAnswerError, and nothing else.

        `waited` is the part of `seconds` that has been spent. Each report of progress gives a call
        `seconds` anew, up to `with_progress` in all.
        """
        if app and app.log_level:
            await self._ask_for_logs(app.log_level)
        self._in_flight += 1
        limit = RequestTimer(seconds, waited, with_progress)
        try:
            async with limit.deadline:
                if method in _CALLS:
                    asking = self._call(method, params, on_progress, app, limit)
                else:
                    asking = self.session.run_request(method, params)
                result = await self._unless_forgotten(method, asking)
        except TimeoutError:
            raise limit.explain() from None
        except HttpFailure as failure:
            if failure.session_lost:
                self.end(failure.fault)
            raise NoAnswerError(
                failure.fault, may_have_run=failure.may_have_run, session_lost=failure.session_lost
            ) from None
        except ConnectionClosedError:
            self.ended.set()  # or the caller's next call could be sent on this dead session
            raise NoAnswerError(
                await self.explain_end(), may_have_run=True, session_lost=True
            ) from None
        except MCPError as error:
            self.answered_at = time.monotonic()
            raise ServerError(error.error.model_dump(exclude_none=True)) from None
        except ValidationError as error:
            fault = explain_error_reply("give a valid answer", describe(error))
            raise NoAnswerError(fault, may_have_run=True) from None
        finally:
            self._in_flight -= 1
        self.answered_at, self._has_worked = time.monotonic(), True
        return result

    async def try_request(self, method: str, params: JsonObject, seconds: float) -> None:
        """Send a request whose result nobody needs. A failure goes to the server's log."""
        try:
            await self.request(method, params, seconds)
        except (ServerError, NoAnswerError) as error:
            self._log.note(f"{method} failed: {error}")

    async def announce_roots(self) -> None:
        if not self.session.stateless:
            await self.session.send_notification(RootsListChangedNotification())
            await self.session.let_it_take_roots()

    async def keep_listening(self, on_asked: Callable[[bool], None], **wanted: Any) -> None:
        """Hold a subscription open, without which a 2026 server sends no notifications.

        `on_asked` hears whether each try was granted. Notifications take their usual route.
        """
        logged = False
        while True:
            granted = False
            try:
                async with listen(self.session, **wanted) as notifications:
                    on_asked(granted := True)
                    async for _ in notifications:
                        pass
            except (MCPError, SubscriptionLost, HttpFailure) as error:
                if not (logged or self.ended.is_set()):
                    self._log.note(f"subscriptions/listen failed: {describe(error)}")
                logged = True
            if not granted:
                on_asked(False)
            await asyncio.sleep(_RELISTEN_SECONDS)

    async def _unless_forgotten(self, method: str, asking: Awaitable[JsonObject]) -> JsonObject:
        try:
            return await asking
        except MCPError as error:
            if not await self._has_forgotten_us(method, error):
                raise
            fault = replace(FORGOTTEN_SESSION, detail=error.error.message)
            raise HttpFailure(fault, may_have_run=False, session_lost=True) from None

    async def _has_forgotten_us(self, method: str, error: MCPError) -> bool:
        """Some servers say so in an ordinary error. A tool may mean a session of its own."""
        has_session = self.pid is None and self._has_worked and not self.session.stateless
        if not (has_session and _STALE_SESSION.search(error.error.message)):
            return False
        if method not in _CALLS:
            return True
        try:
            await self.session.run_request("tools/list", {})
        except MCPError as second:
            return bool(_STALE_SESSION.search(second.error.message))
        except HttpFailure:  # it must not pass for the call's own failure, which may be repeated
            return False
        return False

    async def _call(
        self,
        method: str,
        params: JsonObject,
        on_progress: OnProgress | None,
        app: CallingApp | None,
        limit: RequestTimer,
    ) -> JsonObject:
        with self._request_router.in_flight.track(app, limit.deadline) as call:
            on_progress = limit.following(on_progress, call.extend)
            try:
                return await self.session.run_request(method, params, on_progress, app)
            except MCPError as error:
                await self._request_router.follow_up(error.error, app)
                raise

    async def _ask_for_logs(self, level: str) -> None:
        """Lower an older server's log level. All of its apps share it, so it never goes up."""
        declared = self.session.server_capabilities
        if self.session.stateless or declared is None or declared.logging is None:
            return
        lowest = min(level, self._log_level or "info", key=LOG_LEVELS.index)
        if lowest != self._log_level:
            self._log_level = lowest
            await self.try_request("logging/setLevel", {"level": lowest}, _SET_LEVEL_SECONDS)


@contextlib.asynccontextmanager
async def open_session(plan: SessionPlan) -> AsyncIterator[LiveSession]:
    """Reach the server and shake hands, or raise FaultError. Enter and leave in one task."""
    transport = plan.server.endpoint.transport
    try:
        live, stack = await _connect(plan, sse=transport == "sse")
    except HttpFailure as failure:
        if transport != "http" or failure.status not in _MAYBE_SSE:
            raise FaultError(failure.fault) from None
        try:
            live, stack = await _connect(plan, sse=True)
        except (HttpFailure, FaultError) as second:
            wants_user = second.fault.cause.needs_user or second.fault.cause is Cause.UNAUTHORIZED
            is_telling = wants_user or isinstance(second, ForeignEndpointError)
            raise FaultError(second.fault if is_telling else failure.fault) from None
        plan.log.note("It does not speak Streamable HTTP. Connected over SSE instead.")
    try:
        yield live
    finally:
        await _close(stack)  # not `async with`: the SDK would wrap our errors in groups


async def _close(stack: contextlib.AsyncExitStack) -> None:
    """A reply that comes during the close makes the SDK raise, even in place of a cancellation."""
    task = asyncio.current_task()
    assert task
    has_broken = anyio.current_effective_deadline() == -math.inf  # so the SDK itself cancelled us
    try:
        await stack.aclose()
    except Exception as error:
        if not (has_broken or _is_late_reply(error)):
            log.exception("Closing a session failed")
        if has_broken and not task.cancelling():
            raise
    if task.cancelling():
        raise asyncio.CancelledError


def _is_late_reply(error: Exception) -> bool:
    closed = (anyio.BrokenResourceError, anyio.ClosedResourceError)
    return isinstance(error, ExceptionGroup) and error.split(closed)[1] is None


async def _connect(
    plan: SessionPlan, *, sse: bool
) -> tuple[LiveSession, contextlib.AsyncExitStack]:
    server = plan.server
    stack = contextlib.AsyncExitStack()
    transport: Transport | None = None
    try:
        try:
            async with asyncio.timeout(server.connect_timeout or None):
                transport = await stack.enter_async_context(await _transport(plan, sse=sse))
                if server.endpoint.transport == "stdio":
                    plan.passed(Stage.REACH)
                live = LiveSession(transport, plan)
                await stack.enter_async_context(live.session)
                protocol = "legacy" if sse else server.endpoint.protocol
                await live.session.handshake(protocol, was_stateless=plan.was_stateless)
        except Exception as error:
            raise await _explain(error, plan, transport) from None
        plan.passed(Stage.REACH)
        plan.passed(Stage.HANDSHAKE)
        await transport.connected()
    except BaseException:
        await _close(stack)
        raise
    return live, stack


async def _transport(
    plan: SessionPlan, *, sse: bool
) -> contextlib.AbstractAsyncContextManager[Transport]:
    endpoint = plan.server.endpoint
    if endpoint.transport != "stdio":
        return open_http(plan.server, plan.accounts, plan.warn, sse=sse)
    folder = plan.workspace.folder if plan.workspace else None
    launch = await asyncio.to_thread(plan_launch, endpoint, plan.environment, folder)
    if plan.server.sandbox is not None:
        return open_confined(plan.sandboxes, plan.server, launch, plan.log, plan.warn)
    return open_stdio(launch, plan.log, plan.warn)


async def _explain(
    error: BaseException, plan: SessionPlan, transport: Transport | None
) -> Exception:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, MCPError) or (isinstance(error, HttpFailure) and error.status):
        plan.passed(Stage.REACH)
    if isinstance(error, FaultError | HttpFailure):
        return error
    if isinstance(error, TimeoutError):
        slow = explain_timeout("start", plan.server.connect_timeout, "connect_timeout")
        return FaultError((transport and transport.explain_silence()) or slow)
    if isinstance(error, ConnectionClosedError) and transport:
        return FaultError(await transport.explain_end())
    fault = explain_error_reply("complete the MCP handshake", describe(error))
    if isinstance(error, httpx2.InvalidURL | UnicodeError):
        message = "The address or a header holds characters that cannot be sent."
        fault = replace(fault, cause=Cause.INVALID_SETTINGS, message=message, fix="Correct it.")
    return FaultError(fault)
