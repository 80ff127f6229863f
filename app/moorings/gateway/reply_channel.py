"""The way back to the app that made one request: for progress, log messages and questions."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from pydantic import BaseModel, ValidationError

from moorings.base.jsontypes import JsonObject
from moorings.connections.questions import ServerRequest, reaches_level
from moorings.connections.state import ServerError, refusal
from moorings.gateway.outbox import Outbox
from moorings.gateway.protocol_versions import question_for_client

Context = ServerRequestContext[Any, Any]
Redact = Callable[[JsonObject], JsonObject]


class _AsSent(BaseModel, extra="allow"):
    pass


class ReplyChannel:
    """The channel to an app of the older protocol, which can be asked while it waits."""

    stateless = False

    def __init__(
        self, ctx: Context, client: object, app: str, log_level: str | None, redact: Redact
    ) -> None:
        self.client = client
        self.app = app
        self.capabilities = ctx.session.client_capabilities
        self.log_level = log_level
        self._redact = redact
        self._session = ctx.session
        self._ctx: Context | None = ctx  # None while no request of the app's is open
        self._outbox: Outbox | None = None  # it refers back to us, so only while it is needed

    @property
    def _request_id(self) -> types.RequestId | None:
        return self._ctx.request_id if self._ctx else None

    async def ask(self, question: ServerRequest) -> JsonObject:
        params = question_for_client(question, stateless=False)
        request: Any = types.Request[JsonObject, str](method=question.method, params=params)
        related = ServerMessageMetadata(related_request_id=self._request_id)
        try:
            answer = await self._session.send_request(request, _AsSent, metadata=related)
        except MCPError as error:
            gone = error.code == types.CONNECTION_CLOSED  # which is not the server's connection
            said = error.error.model_dump(exclude_none=True)
            raise ServerError(said | {"code": types.INTERNAL_ERROR} if gone else said) from None
        except ValidationError:
            raise refusal("The app's answer is not valid.", types.INVALID_PARAMS) from None
        return answer.model_dump()

    def tell(self, method: str, params: JsonObject) -> None:
        if method == "notifications/message":
            if self._ctx is None or not reaches_level(params, self.log_level or "debug"):
                return
            params = self._redact(params)
        self._queue(method, params)

    def report_progress(self, report: JsonObject) -> None:
        params = self._ctx.params if self._ctx else None
        meta = (params or {}).get("_meta") or {}
        if (token := meta.get("progressToken")) is not None:
            self._queue("notifications/progress", {**report, "progressToken": token})

    async def flush(self) -> None:
        """What the server said while it worked comes before its result."""
        if self._outbox:
            await self._outbox.flush()

    def hang_up(self) -> None:
        self._ctx = None
        if self._outbox:
            self._outbox.clear()
        self._outbox = None

    def _queue(self, method: str, params: JsonObject) -> None:
        self._outbox = self._outbox or Outbox(self._send)
        self._outbox.put(method, params)

    async def _send(self, notification: Any) -> None:
        await self._session.send_notification(notification, self._request_id)


class StatelessReplyChannel(ReplyChannel):
    """The channel to a 2026 app, which is asked by `input_required` and calls again to answer."""

    stateless = True

    def __init__(
        self, ctx: Context, client: object, app: str, log_level: str | None, redact: Redact
    ) -> None:
        super().__init__(ctx, client, app, log_level, redact)
        self.changed = asyncio.Event()  # there is a question, or the result
        self._asked: dict[str, tuple[JsonObject, asyncio.Future[JsonObject]]] = {}
        self._given_ahead: JsonObject = {}

    @property
    def can_be_asked(self) -> bool:
        declared = self.capabilities
        return bool(declared and (declared.sampling or declared.elicitation or declared.roots))

    @property
    def questions(self) -> JsonObject:
        return {key: request for key, (request, answer) in self._asked.items() if not answer.done()}

    def give_ahead(self, responses: JsonObject) -> None:
        """Answers that came with no state of ours, for when the server asks by the same names."""
        self._given_ahead = dict(responses)

    def resume(self, ctx: Context, responses: JsonObject) -> None:
        self._ctx, self._session = ctx, ctx.session
        for key in self.questions.keys() & responses.keys():
            self._asked[key][1].set_result(responses[key])

    async def ask(self, question: ServerRequest) -> JsonObject:
        if question.key in self._given_ahead:
            return dict(self._given_ahead.pop(question.key))
        key = question.key or secrets.token_hex(4)
        params = question_for_client(question, stateless=True)
        answer = asyncio.get_running_loop().create_future()
        self._asked[key] = ({"method": question.method, "params": params}, answer)
        self.changed.set()
        try:
            return dict(await answer)
        finally:
            del self._asked[key]

    def tell(self, method: str, params: JsonObject) -> None:
        if method == "notifications/message" and self.log_level:
            super().tell(method, params)

    def fail_questions(self) -> None:
        """The call is over, so a question that it was carrying can no longer be answered."""
        for _, answer in self._asked.values():
            with contextlib.suppress(asyncio.InvalidStateError):
                answer.set_exception(refusal("The app has stopped listening."))
