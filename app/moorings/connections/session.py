"""The protocol with one server: the handshake, requests, and rounds of input and tasks."""

import asyncio
import itertools
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import mcp_types as types
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from moorings.base.jsontypes import JsonObject, dig
from moorings.base.tasks import is_set_within
from moorings.connections.limits import MAX_INPUT_ROUNDS
from moorings.connections.questions import (
    ELICITATION,
    ROOTS,
    SAMPLING,
    CallingApp,
    OnProgress,
    ServerRequest,
)
from moorings.connections.remote.http import HttpFailure
from moorings.connections.request_router import ServerRequestRouter
from moorings.connections.server_tasks import (
    EXTENSION,
    RELATED_TASK,
    ServerTask,
    TaskProgress,
    created_task,
    demands_task,
    tools_needing_tasks,
    without_task,
)
from moorings.connections.state import ServerError
from moorings.connections.transport import Transport
from moorings.mcp_compat.client import JsonSession

OnNotification = Callable[[str, JsonObject], None]

_TOO_NEW = re.compile(r"Unrecognized (field|property)|Invalid message format")

_ABOUT_VERSION = re.compile(r"version", re.IGNORECASE)

_ROOTS_SECONDS = 0.1


class ProtocolSession(JsonSession):
    def __init__(
        self,
        transport: Transport,
        request_router: ServerRequestRouter,
        on_notification: OnNotification,
        on_end: Callable[[], None],
        roots: list[JsonObject] | None,
    ) -> None:
        super().__init__(transport.read, transport.write, on_end)
        self.has_tools_only_for_2026 = False
        self._request_router = request_router
        self._roots = roots
        self._was_given_roots = asyncio.Event()
        self._declares_details = True
        self._on_notification = on_notification
        self._progress: dict[object, TaskProgress] = {}
        self._progress_tokens = itertools.count(1)
        self._task_tools: set[str] = set()  # those that run only as tasks

    async def handshake(self, protocol: str, *, was_stateless: bool) -> None:
        """Try the protocol that worked last, else the older: old servers die on `discover`."""
        if protocol != "auto":
            self.is_probing = False  # `connect_timeout` applies instead
            await (self.discover() if protocol == "stateless" else self._initialize())
            return
        first, second = self._initialize, self.discover
        try:
            await (second() if was_stateless else first())
        except ConnectionClosedError:
            raise
        except (MCPError, RuntimeError, ValueError) as error:
            try:
                await (first() if was_stateless else second())
            except MCPError:
                raise error from None

    async def run_request(
        self,
        method: str,
        params: JsonObject,
        on_progress: OnProgress | None = None,
        app: CallingApp | None = None,
    ) -> JsonObject:
        """Send a request, answering the server's questions, until it gives its result."""
        token = next(self._progress_tokens)
        if on_progress:
            self._progress[token] = TaskProgress(on_progress)
            params = {**params, "_meta": {**params.get("_meta", {}), "progressToken": token}}
        try:
            answers: JsonObject = {}
            for _ in range(MAX_INPUT_ROUNDS):
                if method == "tools/call":
                    result = await self._call_tool(params | answers, app, token)
                else:
                    result = await self._send(method, params | answers, app)
                if not (self.stateless and result.get("resultType") == "input_required"):
                    return result
                answers = await self._answer_all(result)
        finally:
            self._progress.pop(token, None)
        raise MCPError(types.INTERNAL_ERROR, "The server kept asking for more input.")

    async def let_it_take_roots(self) -> None:
        """An app's first call comes long after the start. Ours may come before it has its roots."""
        if self._roots and not self.stateless:
            if await is_set_within(self._was_given_roots, _ROOTS_SECONDS):
                await asyncio.sleep(_ROOTS_SECONDS)
            self._was_given_roots.clear()

    def learn_tasks(self, tools: Iterable[Any]) -> None:
        declared = self.server_capabilities
        if self.stateless or declared is None:
            return
        if declared.tasks:
            self._task_tools = tools_needing_tasks(tools)
        elif EXTENSION in (declared.extensions or ()):  # only its other protocol version has tasks
            self.has_tools_only_for_2026 = bool(tools_needing_tasks(tools))

    async def _initialize(self) -> object:
        """A server should name its own version, but some only refuse ours. Offer older ones."""
        try:
            return await self._initialize_once()
        except (MCPError, HttpFailure) as refusal:
            for self.offered_version in _versions_to_try(refusal):
                try:
                    return await self._initialize_once()
                except (MCPError, HttpFailure) as again:
                    if not _versions_to_try(again):
                        raise
            raise refusal

    async def _initialize_once(self) -> object:
        """Initialize, and retry with bare capabilities for servers on older Java SDKs."""
        try:
            return await self.initialize()
        except (MCPError, HttpFailure) as error:
            if not _TOO_NEW.search(_words_of(error)):
                raise
        self._declares_details = False
        return await self.initialize()

    def declared_capabilities(self) -> JsonObject:
        declared = self._with_roots(self._request_router.capabilities())
        if self._declares_details:
            return declared
        return {k: v if k == "roots" else {} for k, v in declared.items() if k != "extensions"}

    def _with_roots(self, declared: JsonObject) -> JsonObject:
        return declared if self._roots is None else declared | {"roots": {"listChanged": True}}

    async def handle_request(self, method: str, params: JsonObject) -> JsonObject | None:
        if method not in (SAMPLING, ELICITATION, ROOTS):
            return None
        try:
            if method == ROOTS and self._roots is None:
                self._on_notification(ROOTS, {})
                # An older server keeps the roots that it is given, and others use it too.
                raise MCPError(types.METHOD_NOT_FOUND, "Moorings has no roots for this server.")
            asked, task = without_task(params)
            with self._request_router.in_flight.for_task(task):
                answer = await self._answer(ServerRequest(method, asked))
            return answer if task is None else answer | {"_meta": {RELATED_TASK: {"taskId": task}}}
        except ServerError as error:
            raise MCPError.from_error_data(types.ErrorData.model_validate(error.error)) from None

    async def _call_tool(
        self, params: JsonObject, app: CallingApp | None, token: int
    ) -> JsonObject:
        """Call a tool, as a task only where that is needed: a plain call answers sooner."""
        as_task = params["name"] in self._task_tools
        try:
            result = await self._send("tools/call", params, app, as_task=as_task)
        except MCPError as error:
            if as_task or not (self.stateless and demands_task(error.error)):
                raise
            self._task_tools.add(params["name"])
            return await self._call_tool(params, app, token)
        state = created_task(result, stateless=self.stateless, asked=as_task)
        if state is None:
            return result
        send = partial(self._send, app=app, as_task=self.stateless)
        task = ServerTask(state, send, self.has_ended, self._progress.get(token))
        self._request_router.in_flight.note_task(task.id)
        return await (task.poll(self._answer_each) if self.stateless else task.wait())

    async def _send(
        self, method: str, params: JsonObject, app: CallingApp | None, *, as_task: bool = False
    ) -> JsonObject:
        if not self.stateless:
            return await self.send_json(method, params | {"task": {}} if as_task else params)
        declared = self._with_roots(self._request_router.capabilities_for(app))
        if as_task:
            declared = declared | {"extensions": declared.get("extensions", {}) | {EXTENSION: {}}}
        meta = params.get("_meta", {}) | {types.CLIENT_CAPABILITIES_META_KEY: declared}
        if app and app.log_level:
            meta[types.LOG_LEVEL_META_KEY] = app.log_level
        return await self.send_json(method, params | {"_meta": meta})

    async def _answer(self, question: ServerRequest) -> JsonObject:
        if question.method == ROOTS and self._roots is not None:
            self._was_given_roots.set()
            return {"roots": self._roots}
        return await self._request_router.answer(question)

    async def _answer_each(self, requests: JsonObject) -> JsonObject:
        """Answer the requests all at once, so that a 2026 app gets them in one round too."""
        checked = types.InputRequiredResult.model_validate({"inputRequests": requests})
        answering = {
            key: asyncio.create_task(
                self._answer(ServerRequest(each.method, requests[key].get("params") or {}, key))
            )
            for key, each in (checked.input_requests or {}).items()
        }
        try:
            return dict(zip(answering, await asyncio.gather(*answering.values()), strict=True))
        finally:
            for task in answering.values():
                task.cancel()

    async def _answer_all(self, asked: JsonObject) -> JsonObject:
        types.InputRequiredResult.model_validate(asked)
        requests = asked.get("inputRequests")
        responses = await self._answer_each(requests) if requests else None
        if not responses:
            await asyncio.sleep(0.25)  # it only asked us to come back
        answers = {"inputResponses": responses, "requestState": asked.get("requestState")}
        return {key: value for key, value in answers.items() if value is not None}

    def handle_stray_error(self, text: str) -> None:
        self._on_notification("notifications/message", {"data": f"Error: {text}"})

    def handle_notification(self, method: str, params: JsonObject) -> None:
        params, task = without_task(params)
        if method != "notifications/progress":
            with self._request_router.in_flight.for_task(task):
                self._request_router.notice(method, params)
            self._on_notification(method, params)
        elif progress := self._progress.get(params.pop("progressToken", None)):
            progress.from_server(params)


def _words_of(error: MCPError | HttpFailure) -> str:
    return error.fault.detail if isinstance(error, HttpFailure) else str(error.error)


def _versions_to_try(refusal: MCPError | HttpFailure) -> list[str]:
    """The older versions, newest first, if a refusal may be of the one that we offered."""
    older = list(reversed(HANDSHAKE_PROTOCOL_VERSIONS[:-1]))
    if isinstance(refusal, HttpFailure):
        return older if refusal.status == 400 else []
    if isinstance(supported := dig(refusal.error.data, "supported"), list):
        return [each for each in older if each in supported]
    return older if _ABOUT_VERSION.search(_words_of(refusal)) else []
