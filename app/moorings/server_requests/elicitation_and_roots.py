"""Answers a server that asks the user something, or asks for an app's roots."""

import asyncio
from collections.abc import Callable

import httpx2
import mcp_types as types

from moorings.base.jsontypes import JsonObject
from moorings.connections.questions import CallingApp, ServerRequest, can_answer
from moorings.connections.state import refusal
from moorings.server_requests.model import PromptKind, UserPrompt
from moorings.server_requests.prompt_queue import PromptQueue
from moorings.server_requests.validation import checked
from moorings.settings.model import ServerSettings

_SHOWN_CHARACTERS = 4000
_MAX_FIELDS = 100
_ROOTS_SECONDS = 60


async def elicit(
    server: ServerSettings,
    question: ServerRequest,
    app: CallingApp | None,
    prompt_queue: PromptQueue,
    note: Callable[[str], None],
) -> JsonObject:
    rules = server.elicitation
    if not rules.enabled:
        note("Declined its question: elicitation.enabled is false.")
        return {"action": "decline"}
    try:
        async with asyncio.timeout(rules.timeout):
            if app and can_answer(app, question):
                _page(question.params)
                result = await app.ask(question)
                checked(types.ElicitResult, result, "The app's answer")
                return result
            prompt = _prompt(server.name, question.params, app.app if app else "")
            reply = await prompt_queue.ask(prompt)
    except TimeoutError:
        note(f"Nobody answered its question within {rules.timeout:g} s.")
        return {"action": "cancel"}
    if reply is None:
        note("Declined its question: no app could show it, and there is no screen.")
    return reply or {"action": "decline"}


def _prompt(server: str, params: JsonObject, app: str) -> UserPrompt:
    if url := _page(params):
        return UserPrompt(
            0, PromptKind.PAGE, server, params["message"][:_SHOWN_CHARACTERS], app, url=url
        )
    form = checked(types.ElicitRequestFormParams, params, "The question")
    schema = form.requested_schema
    if not isinstance(fields := schema.get("properties", {}), dict) or len(fields) > _MAX_FIELDS:
        raise refusal(f"A form has up to {_MAX_FIELDS} properties.", types.INVALID_PARAMS)
    return UserPrompt(0, PromptKind.FORM, server, form.message[:_SHOWN_CHARACTERS], app, schema)


def _page(params: JsonObject) -> str | None:
    """The address of a URL elicitation, in ASCII so that a look-alike host shows for what it is."""
    if params.get("mode") != "url":
        return None
    asked = checked(types.ElicitRequestURLParams, params, "The question")
    try:
        url = httpx2.URL(asked.url)
    except (httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.raw_host or url.userinfo:
        raise refusal("Only a plain http or https page can be opened.", types.INVALID_PARAMS)
    return str(url)


async def list_roots(
    server: ServerSettings, question: ServerRequest, app: CallingApp | None
) -> JsonObject:
    if server.share != "per_client":
        message = "A shared server is given no app's roots. Set “share: per_client” for that."
        raise refusal(message, types.METHOD_NOT_FOUND)
    if app is None or not can_answer(app, question):
        raise refusal("The calling app has no roots.", types.METHOD_NOT_FOUND)
    try:
        async with asyncio.timeout(_ROOTS_SECONDS):
            result = await app.ask(question)
    except TimeoutError:
        raise refusal("The calling app did not name its roots.") from None
    checked(types.ListRootsResult, result, "The app's answer")
    return result
