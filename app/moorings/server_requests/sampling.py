"""A server's request for a model's answer: the entry's limits, then the model or the app."""

import asyncio
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import mcp_types as types

from moorings.base.errors import MooringsError
from moorings.base.jsontypes import JsonObject
from moorings.connections.questions import NO_MODEL, CallingApp, ServerRequest, can_answer
from moorings.connections.state import ServerError, refusal
from moorings.secrets.redaction import Redactor
from moorings.server_requests.model import PromptKind, UserPrompt
from moorings.server_requests.model_client import complete, from_chat, text_of, to_chat, uses_tools
from moorings.server_requests.prompt_queue import PromptQueue
from moorings.server_requests.sampling_usage import SamplingUsage
from moorings.server_requests.validation import checked
from moorings.settings.model import SamplingLogLevel, SamplingModel, SamplingRules, ServerSettings
from moorings.settings.variables import Variables

REJECTED = -1  # the protocol's code for sampling that the user does not allow
WINDOW_SECONDS = 60
_PERSON_SECONDS = 300
_SHOWN_CHARACTERS = 600
_LOG_LEVELS = get_args(SamplingLogLevel)


class Sampler:
    def __init__(
        self,
        usage: SamplingUsage,
        prompt_queue: PromptQueue,
        variables: Variables,
        redactor: Redactor,
    ) -> None:
        self._usage = usage
        self._prompt_queue = prompt_queue
        self._variables = variables
        self._redactor = redactor
        self._recent: dict[str, deque[float]] = defaultdict(deque)
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def sample(
        self,
        server: ServerSettings,
        model: SamplingModel | None,
        question: ServerRequest,
        app: CallingApp | None,
        write: Callable[[str], None],
    ) -> JsonObject:
        def note(level: str, text: str) -> None:
            if _LOG_LEVELS.index(level) >= _LOG_LEVELS.index(server.sampling.log_level):
                write(text)

        rules, tokens, failed = server.sampling, 0, True
        try:
            params = self._admit(server.name, rules, question.params)
            note("debug", f"Sampling asked: {_last_message(params)}")
            if model:
                name = _choose_model(rules, params, model)
                await self._have_consent(server, model, params, app)
                body = to_chat(params, name)
                reply = await complete(model, body, rules.timeout, self._variables)
                result, tokens = from_chat(reply, name)
            else:
                result = await _ask_app(app, replace(question, params=params), rules)
            if uses_tools(result) and _tool_rounds(params) >= rules.max_tool_rounds:
                raise _too_many_rounds(rules)
            failed = False
        except MooringsError as error:
            code = error.error["code"] if isinstance(error, ServerError) else types.INTERNAL_ERROR
            message = self._redactor.text(str(error))
            note("warning", f"Sampling failed. {message}")
            raise refusal(message, code) from None
        finally:
            self._usage.count(server.name, failed=failed, tokens=tokens)
        by = f"{tokens:,} tokens" if model else f"through {app and app.app}"
        note("info", f"Sampling was answered by {result['model']} ({by}).")
        note("debug", f"Sampling answered: {text_of(result)}")
        return result

    def _admit(self, server: str, rules: SamplingRules, params: JsonObject) -> JsonObject:
        """Return the request as it may go on."""
        if not rules.enabled:
            raise refusal("Sampling is turned off for this connector in Moorings.", REJECTED)
        asked = checked(types.CreateMessageRequestParams, params, "The sampling request")
        now, recent = time.monotonic(), self._recent[server]
        while recent and recent[0] <= now - WINDOW_SECONDS:
            recent.popleft()
        if len(recent) >= rules.max_rpm:
            wait = recent[-rules.max_rpm] + WINDOW_SECONDS - now
            limit = f"{rules.max_rpm} sampling requests a minute (sampling.max_rpm)"
            raise refusal(f"The limit is {limit}. Try again in {math.ceil(wait)} s.", REJECTED)
        recent.append(now)
        # An app's conversation, and other servers' context, are never a shared server's to see.
        params = {key: value for key, value in params.items() if key != "includeContext"}
        params["maxTokens"] = max(1, min(asked.max_tokens, rules.max_tokens_cap))
        rounds = _tool_rounds(params)
        if rounds > rules.max_tool_rounds or (asked.tools and not rules.max_tool_rounds):
            raise _too_many_rounds(rules)
        if asked.tools and rounds == rules.max_tool_rounds:
            params["toolChoice"] = {"mode": "none"}
        return params

    async def _have_consent(
        self,
        server: ServerSettings,
        model: SamplingModel,
        params: JsonObject,
        app: CallingApp | None,
    ) -> None:
        async with self._asking[server.name]:  # requests that come together share one question
            if model.key and self._usage.spending(server).allowed is None:
                words = self._redactor.text(_last_message(params))[:_SHOWN_CHARACTERS]
                caller = app.app if app else ""
                prompt = UserPrompt(0, PromptKind.SPEND, server.name, words, caller, url=model.url)
                try:
                    async with asyncio.timeout(_PERSON_SECONDS):
                        reply = await self._prompt_queue.ask(prompt)
                except TimeoutError:
                    reply = None
                if reply and reply["action"] != "cancel":
                    await self._usage.decide(server, reply["action"] == "accept")
        allowed = self._usage.spending(server).allowed
        if allowed is False or (model.key and not allowed):
            message = (
                f"The user has not allowed “{server.name}” to use their model. They can allow it "
                f"in Moorings, or run: moorings sampling allow {server.name}"
            )
            raise refusal(message, REJECTED)


async def _ask_app(
    app: CallingApp | None, question: ServerRequest, rules: SamplingRules
) -> JsonObject:
    if app is None or not can_answer(app, question):
        raise refusal(NO_MODEL)
    if names := [rules.model] if rules.model else rules.allowed_models:
        preferences = question.params.get("modelPreferences") or {}
        question.params["modelPreferences"] = {**preferences, "hints": [{"name": n} for n in names]}
    seconds = rules.timeout + _PERSON_SECONDS  # an app asks its user first
    try:
        async with asyncio.timeout(seconds):
            result = await app.ask(question)
    except TimeoutError:
        raise refusal(f"The app did not answer within {seconds:g} s.") from None
    checked(types.CreateMessageResultWithTools, result, "The app's answer")
    return result


def _choose_model(rules: SamplingRules, params: JsonObject, model: SamplingModel) -> str:
    """A server's hint picks only among `allowed_models`, so it cannot pick a dear one."""
    hints = (params.get("modelPreferences") or {}).get("hints") or ()
    wished = (
        name
        for hint in hints
        for name in rules.allowed_models
        if hint.get("name") and hint["name"].lower() in name.lower()
    )
    name = rules.model or next(wished, model.name)
    if rules.allowed_models and name not in rules.allowed_models:
        raise refusal(f"The model “{name}” is not in sampling.allowed_models.", REJECTED)
    return name


def _tool_rounds(params: JsonObject) -> int:
    return sum(map(uses_tools, params["messages"]))


def _too_many_rounds(rules: SamplingRules) -> ServerError:
    limit = f"{rules.max_tool_rounds} rounds of tool use (sampling.max_tool_rounds)"
    return refusal(f"The limit is {limit}.", REJECTED)


def _last_message(params: JsonObject) -> str:
    return text_of(params["messages"][-1]) if params["messages"] else ""
