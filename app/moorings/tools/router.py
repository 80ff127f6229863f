"""The one path that every call takes: registry, policies, trust, breaker, connection."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from moorings.base.bridge_protocol import vouched_meta
from moorings.base.errors import NotFoundError
from moorings.base.events import EventBus
from moorings.base.jsontypes import JsonObject, as_list, objects_in
from moorings.base.large_values import aside
from moorings.base.status import Cause, Fault
from moorings.connections.pool import Pool
from moorings.connections.questions import OnProgress
from moorings.connections.state import NoAnswerError, ServerError
from moorings.secrets.redaction import Redactor
from moorings.settings.model import ServerSettings
from moorings.tools.model import Tool
from moorings.tools.names import may_belong_to
from moorings.tools.policies import Caller, Policies
from moorings.tools.registry import Registry
from moorings.tools.trust import checks
from moorings.tools.trust.approvals import ApprovalOutcome, ApprovalRequest, Approvals
from moorings.tools.trust.grants import Grant
from moorings.tools.wrappers import WRAPPERS

SEARCHED_CHARACTERS = 20_000  # of an answer, for what went wrong


@dataclass(frozen=True)
class Call:
    name: str
    arguments: JsonObject
    caller: Caller
    meta: JsonObject = field(default_factory=dict)
    on_progress: OnProgress | None = None
    on_waiting: Callable[[ApprovalRequest], None] | None = None  # told if the user must approve it
    mistake: str | None = None  # what is known to be wrong with its arguments
    app_seconds: float = 0  # how long its app would have waited for the server itself


@dataclass(frozen=True)
class CallOutcome:
    """What came of a call: a result, the server's JSON-RPC error, or a fault."""

    result: JsonObject | None = None
    error: JsonObject | None = None
    fault: Fault | None = None
    refused: checks.Refusal | None = None  # by us: the server never saw the call
    cancelled: bool = False
    blocked: Fault | None = None  # it failed because its sandbox refused a host

    @property
    def failed(self) -> bool:
        return self.result is None or bool(self.result.get("isError"))

    def text(self) -> str:
        return "".join(self._pieces())

    def start_of_text(self) -> str:
        """As much as is ever searched. A large result costs no more than a small one."""
        text = ""
        for piece in self._pieces():
            text += piece[: SEARCHED_CHARACTERS - len(text)]
            if len(text) == SEARCHED_CHARACTERS:
                break
        return text

    def _pieces(self) -> Iterator[str]:
        if self.error is not None:
            yield str(self.error.get("message", ""))
            if data := self.error.get("data"):
                yield " "
                yield from json.JSONEncoder().iterencode(data)
            return
        result, gap = self.result or {}, ""
        for part in objects_in(result.get("content")):
            if "text" in part:
                yield from (gap, str(part["text"]))
                gap = "\n"
        if "structuredContent" in result:
            yield gap
            yield from json.JSONEncoder(ensure_ascii=False).iterencode(result["structuredContent"])


@dataclass(frozen=True)
class CallRecord:
    call: Call
    tool: Tool
    outcome: CallOutcome
    ms: float


@dataclass(frozen=True)
class CallMissed:
    """A call named no tool that its caller is offered."""

    call: Call


def text_result(text: str) -> JsonObject:
    return {"content": [{"type": "text", "text": text}]}


def error_result(text: str) -> JsonObject:
    return text_result(text) | {"isError": True}


class OwnTools(Protocol):
    """Tools that Moorings answers itself. With no server, they have no switch, trust or health."""

    def has_tool(self, name: str) -> bool: ...

    async def call(self, arguments: JsonObject) -> JsonObject: ...


class _RefusedError(Exception):
    def __init__(self, refusal: checks.Refusal) -> None:
        self.refusal = refusal


class Router:
    def __init__(
        self,
        pool: Pool,
        registry: Registry,
        redactor: Redactor,
        approvals: Approvals,
        policies: Policies,
        events: EventBus,
        own_tools: Callable[[Caller], OwnTools],
    ) -> None:
        self._pool = pool
        self._registry = registry
        self._redactor = redactor
        self._approvals = approvals
        self._policies = policies
        self._events = events
        self._own_tools = own_tools

    async def call(self, call: Call) -> JsonObject:
        """Return a result that a model can act on. Raise NotFoundError or ServerError."""
        if (own := self._own_tools(call.caller)).has_tool(call.name):
            return await own.call(call.arguments)
        tool = self._registry.find(call.name)
        if tool is None or any(each.hides for each in self._policies.denials(call.caller, tool)):
            self._events.publish(CallMissed(call))
            # The nearest name to a withheld account's tool is the other account's.
            raise NotFoundError.among("tool", call.name, [] if tool else self._might_mean(call))
        began, admitted = time.monotonic(), False
        try:
            tool, grant = await self._admit(tool, call)
            began, admitted = time.monotonic(), True  # the user's time is not the server's
            outcome = CallOutcome(result=await self._send(tool, call, grant))
            result = outcome.result
        except _RefusedError as error:
            result = error_result(error.refusal.for_model)
            outcome, began = CallOutcome(result, refused=error.refusal), time.monotonic()
        except asyncio.CancelledError:
            ms = (time.monotonic() - began) * 1000 if admitted else 0
            self._events.publish(CallRecord(call, tool, CallOutcome(cancelled=True), ms))
            raise
        except ServerError as error:
            outcome, result = CallOutcome(error=error.error), None
        except NoAnswerError as error:
            outcome, result = CallOutcome(fault=error.fault), error_result(_explain(tool, error))
        if admitted and (blocked := self._blocked(tool, call, outcome, began)):
            outcome = replace(outcome, blocked=blocked)
            if result is not None:  # its own words often blame something else
                note = f"Moorings: {blocked.message} Only the user can allow that, in Moorings."
                content = [*as_list(result.get("content")), *error_result(note)["content"]]
                result = result | {"content": content}
        self._events.publish(CallRecord(call, tool, outcome, (time.monotonic() - began) * 1000))
        # Results pass unchanged, but errors like to quote the key that caused them.
        if result is None:
            raise ServerError(await aside(self._redactor.json, outcome.error))
        return await aside(self._redactor.json, result) if outcome.failed else result

    def grants_in_force(self) -> tuple[Grant, ...]:
        """Leave out those whose tool has since changed, as they allow nothing."""

        def has_lapsed(grant: Grant) -> bool:
            connection = self._pool.find(grant.server)
            return connection is None or any(
                checks.grant_for(grant.app, connection.settings, tool, self._redactor) != grant
                for tool in self._registry.of(grant.server).tools
                if tool.tool == grant.tool and not tool.wraps
            )

        return tuple(each for each in self._approvals.grants.all() if not has_lapsed(each))

    def _blocked(self, tool: Tool, call: Call, outcome: CallOutcome, began: float) -> Fault | None:
        connection = self._pool.find(tool.server)
        if connection is None or connection.settings.sandbox is None or outcome.refused:
            return None
        if fault := outcome.fault:
            is_known = fault.cause is Cause.BLOCKED
            return None if is_known else connection.blocked(fault.detail, began, fault.cause)
        return connection.blocked(outcome.start_of_text(), began) if outcome.failed else None

    def _might_mean(self, call: Call) -> list[str]:
        """A model follows a hint, so a name that says whose it is never leads to another server."""
        names = [each.settings.name for each in self._pool]
        servers = {name for name in names if may_belong_to(call.name, name)} or names
        return [tool.name for tool in self._policies.tools(call.caller) if tool.server in servers]

    async def _admit(self, tool: Tool, call: Call) -> tuple[Tool, Grant | None]:
        """Return the tool as it is now, and what the user allowed if that was needed."""
        server, tool = self._check(tool, call)
        if server.trusted:
            return tool, None
        await self._wake(tool, call)
        server, tool = self._check(tool, call)
        if not checks.needs_approval(server, tool):
            return tool, None
        grant = checks.grant_for(call.caller.app, server, tool, self._redactor)
        if self._approvals.grants.cover(grant):
            return tool, grant
        ending = await self._approvals.ask(
            checks.request_for(call.caller.app, server, tool, self._redactor.json(call.arguments)),
            grant,
            lambda: self._still_applies(grant, tool, call),
            call.on_waiting,
        )
        if ending is ApprovalOutcome.ALLOWED:
            return tool, grant
        if ending is ApprovalOutcome.WITHDRAWN:
            self._check(tool, call)  # it has the more exact reason, if any
        raise _RefusedError(checks.why_not_run(tool, ending))

    def _check(self, known: Tool, call: Call) -> tuple[ServerSettings, Tool]:
        """Judge a call by the settings and tools of this moment."""
        connection, tool = self._pool.find(known.server), self._registry.find(call.name)
        if connection is None or tool is None or tool.server != known.server:
            raise _RefusedError(checks.not_offered(known))
        for denial in self._policies.denials(call.caller, tool):
            raise _RefusedError(checks.not_offered(tool, denial))
        if refusal := checks.refusal(connection.settings, tool, call.arguments, call.mistake):
            raise _RefusedError(refusal)
        return connection.settings, tool

    def _still_applies(self, grant: Grant, known: Tool, call: Call) -> bool:
        try:
            server, tool = self._check(known, call)
        except _RefusedError:
            return False
        return checks.grant_for(call.caller.app, server, tool, self._redactor) == grant

    async def _wake(self, tool: Tool, call: Call) -> None:
        """A server that was not running may come back with other tools than we have saved."""
        await self._pool.for_workspace(tool.server, call.caller.workspace).ready_for_call()

    async def _send(self, tool: Tool, call: Call, grant: Grant | None) -> JsonObject:
        def guard() -> None:
            """The call may wait for its turn or for a start, and anything can change meanwhile."""
            server, now = self._check(tool, call)
            if checks.needs_approval(server, now) and not (
                grant and self._still_applies(grant, tool, call)
            ):
                raise _RefusedError(checks.why_not_run(tool, ApprovalOutcome.WITHDRAWN))

        guard()
        connection = self._pool.for_workspace(tool.server, call.caller.workspace)
        if tool.wraps:
            wrapper = WRAPPERS[tool.tool]
            params = wrapper.params(call.arguments)
            answer = await connection.request(
                wrapper.method, params, repeatable=True, app=call.caller.calling_app, guard=guard
            )
            return {"content": wrapper.content(answer)}
        meta = vouched_meta(call.meta, tool.definition, call.caller.app)
        arguments = call.arguments
        if tool.renamed:
            arguments = {tool.renamed.get(key, key): each for key, each in arguments.items()}
        return await connection.request(
            "tools/call",
            {"name": tool.tool, "arguments": arguments, "_meta": meta},
            repeatable=tool.is_surely_harmless,
            on_progress=call.on_progress,
            least_seconds=0 if _has_a_chosen_timeout(connection.settings) else call.app_seconds,
            app=call.caller.calling_app,
            guard=guard,
        )


def _has_a_chosen_timeout(server: ServerSettings) -> bool:
    return "timeout" in server.entry or server.timeout != ServerSettings.timeout


def _explain(tool: Tool, error: NoAnswerError) -> str:
    fault = error.fault
    text = f"The connector “{tool.server}” gave no answer ({fault.cause}). {fault.message}"
    if error.may_have_run and not tool.is_surely_harmless:
        text += " The call may have run, so check its effect before you repeat it."
    return f"{text} To fix it in Moorings: {fault.fix}"
