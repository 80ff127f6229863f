"""Routes one session's server requests and log messages to the app whose call caused them."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

import mcp_types as types

from moorings.base.jsontypes import JsonObject, objects_in
from moorings.connections.questions import (
    ELICITATION,
    NO_MODEL,
    CallingApp,
    ServerRequest,
    ServerRequestHandler,
    can_answer,
)
from moorings.connections.state import refusal
from moorings.settings.model import ServerSettings

_LINGER_SECONDS = 60  # a server may work on, and ask, after its call was given up

# Streamable HTTP carries a question on the stream of its call, and the SDK keeps that context.
_current: ContextVar["InFlightCall | None"] = ContextVar("call", default=None)

_MAX_QUESTIONS_AT_ONCE = 32
_MAX_URLS_TRACKED = 64
_MAX_URLS_AT_ONCE = 4


class InFlightCall:
    def __init__(self, app: CallingApp | None, deadline: asyncio.Timeout) -> None:
        self.app = app
        self.is_open = True
        self.task: str | None = None  # its id on the server, if the call runs as a task
        self.questions: set[asyncio.Timeout] = set()  # ended if the call is given up
        self._deadline = deadline
        self._pauses = 0
        self._seconds_left: float | None = None

    @property
    def client(self) -> object:
        return self.app and self.app.client

    def extend(self, seconds: float) -> None:
        """Give the call this long from now."""
        if self._pauses:
            self._seconds_left = seconds
        elif self.is_open and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + seconds)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the call's clock: its `timeout` measures the server, not a person who answers."""
        loop, deadline = asyncio.get_running_loop(), self._deadline
        if not self._pauses and not deadline.expired() and (due := deadline.when()) is not None:
            self._seconds_left = due - loop.time()
            deadline.reschedule(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if self.is_open and not self._pauses and self._seconds_left is not None:
                deadline.reschedule(loop.time() + self._seconds_left)


class InFlightCalls:
    def __init__(self) -> None:
        self._open: list[InFlightCall] = []
        self._cancelled_at: dict[object, float] = {}

    def __bool__(self) -> bool:
        return bool(self._open)

    @contextlib.contextmanager
    def track(self, app: CallingApp | None, deadline: asyncio.Timeout) -> Iterator[InFlightCall]:
        call = InFlightCall(app, deadline)
        self._open.append(call)
        token = _current.set(call)
        try:
            yield call
        except asyncio.CancelledError:
            self._cancelled_at = {**self._lingering(), call.client: time.monotonic()}
            for question in call.questions:
                if not question.expired():
                    question.reschedule(0)
            raise
        finally:
            _current.reset(token)
            call.is_open = False
            self._open.remove(call)

    def note_task(self, task: str) -> None:
        if call := _current.get():
            call.task = task

    @contextlib.contextmanager
    def for_task(self, task: str | None) -> Iterator[None]:
        """Attribute a message that names a task to that task's call, even one that is over."""
        if task is None:
            yield
            return
        call = next((each for each in self._open if each.task == task), _current.get())
        if call is None:
            call = InFlightCall(None, asyncio.timeout(None))
            call.is_open = False
        token = _current.set(call)
        try:
            yield
        finally:
            _current.reset(token)

    def candidates(self) -> list[InFlightCall]:
        """The calls that may have caused what the server has just sent."""
        if call := _current.get():
            return [call] if call.is_open else []
        return list(self._open)

    def app(self) -> CallingApp | None:
        """The app that caused it, unless there is any doubt."""
        candidates = self.candidates()
        clients = {each.client for each in candidates}
        if _current.get() is None:
            clients.update(self._lingering())
        return candidates[-1].app if candidates and len(clients) == 1 else None

    def _lingering(self) -> dict[object, float]:
        since = time.monotonic() - _LINGER_SECONDS
        return {client: at for client, at in self._cancelled_at.items() if at > since}


class ServerRequestRouter:
    def __init__(
        self,
        handler: ServerRequestHandler,
        settings: Callable[[], ServerSettings],  # they can change while the session lasts
        on_unprompted_log: Callable[[JsonObject], None],
        note: Callable[[str], None],
    ) -> None:
        self.in_flight = InFlightCalls()
        self._handler = handler
        self._settings = settings
        self._on_unprompted_log = on_unprompted_log
        self._note = note
        self._questions = 0
        self._url_elicitations: dict[str, CallingApp] = {}  # whose end an app waits for

    def capabilities(self) -> JsonObject:
        return self._handler.capabilities(self._settings())

    def capabilities_for(self, app: CallingApp | None) -> JsonObject:
        return self._handler.capabilities_for(self._settings(), app)

    async def answer(self, question: ServerRequest) -> JsonObject:
        """Pause the calls that may have caused a request, and answer it. Raises ServerError."""
        if self._questions >= _MAX_QUESTIONS_AT_ONCE:
            raise refusal("Too many questions are waiting for an answer.")
        candidates, app = self.in_flight.candidates(), self.in_flight.app()
        if question.method == ELICITATION and app:
            self._track_url_elicitation(question.params, app)
        self._questions += 1
        try:
            async with asyncio.timeout(None) as deadline:
                with contextlib.ExitStack() as stack:
                    for call in candidates:
                        stack.enter_context(call.paused())
                    if len(candidates) == 1:
                        candidates[0].questions.add(deadline)
                        stack.callback(candidates[0].questions.discard, deadline)
                    return await self._handler.answer(self._settings(), question, app, self._note)
        except TimeoutError:
            raise refusal("The call that this was for has been cancelled.") from None
        finally:
            self._questions -= 1

    async def follow_up(self, error: types.ErrorData, app: CallingApp | None) -> None:
        """Handle the two errors that ask for input. The call is never sent again for them."""
        match error.code, error.data:
            case types.MISSING_REQUIRED_CLIENT_CAPABILITY, {
                "requiredCapabilities": {"sampling": _}
            }:
                if "sampling" in self.capabilities():
                    error.message = f"{error.message.rstrip('.')}. {NO_MODEL}"
            case types.URL_ELICITATION_REQUIRED, {"elicitations": list(pages)}:
                for params in objects_in(pages)[:_MAX_URLS_AT_ONCE]:
                    question = ServerRequest(ELICITATION, params)
                    if app and not app.stateless and can_answer(app, question):
                        self._track_url_elicitation(params, app)  # it reads the error itself
                    elif (await self.answer(question))["action"] != "accept":
                        return

    def notice(self, method: str, params: JsonObject) -> None:
        if method == "notifications/message":
            if not self.in_flight:
                self._on_unprompted_log(params)
            elif app := self.in_flight.app():
                app.tell(method, params)
        elif method == "notifications/elicitation/complete" and (
            app := self._url_elicitations.pop(str(params.get("elicitationId")), None)
        ):
            app.tell(method, params)

    def _track_url_elicitation(self, params: JsonObject, app: CallingApp) -> None:
        if isinstance(page := params.get("elicitationId"), str):
            self._url_elicitations[page] = app
            if len(self._url_elicitations) > _MAX_URLS_TRACKED:
                del self._url_elicitations[next(iter(self._url_elicitations))]
