"""Sends a sampling request to the user's model, as an OpenAI chat completion."""

import asyncio
import json
import re
from typing import Any

import httpx2
import mcp_types as types

from moorings.base.errors import MooringsError
from moorings.base.jsontypes import JsonObject
from moorings.connections.diagnosis.http import explain_network_error
from moorings.connections.remote.http_client import new_client
from moorings.connections.remote.tls import explain_certificate, ssl_context
from moorings.connections.state import refusal
from moorings.settings.model import Endpoint, SamplingModel, ServerSettings
from moorings.settings.variables import Variables

_STOP_REASONS = {"stop": "endTurn", "length": "maxTokens", "tool_calls": "toolUse"}
_QUOTED_CHARACTERS = 300
# What the protocol lets a client ignore, and how a refusal names it.
_HINTS = {"temperature": re.compile(r"(?i)temperature"), "stop": re.compile(r"(?i)\bstop")}


def blocks_of(message: JsonObject) -> list[JsonObject]:
    content = message["content"]
    return content if isinstance(content, list) else [content]


def uses_tools(message: JsonObject) -> bool:
    return any(block.get("type") == "tool_use" for block in blocks_of(message))


def text_of(message: JsonObject) -> str:
    return "\n".join(block["text"] for block in blocks_of(message) if block.get("type") == "text")


def to_chat(params: JsonObject, model: str) -> JsonObject:
    system = params.get("systemPrompt")
    messages = [{"role": "system", "content": system}] if system else []
    for message in params["messages"]:
        messages += _messages(message)
    tools = [
        {
            "type": "function",
            "function": {
                "name": tool["name"],
                "description": tool.get("description") or "",
                "parameters": tool["inputSchema"],
            },
        }
        for tool in params.get("tools") or ()
    ]
    body = {
        "model": model,
        "messages": messages,
        "max_tokens": params["maxTokens"],
        "temperature": params.get("temperature"),
        "stop": params.get("stopSequences") or None,
        "tools": tools or None,
        "tool_choice": (params.get("toolChoice") or {}).get("mode") if tools else None,
    }
    return {key: value for key, value in body.items() if value is not None}


def from_chat(completion: Any, model: str) -> tuple[JsonObject, int]:
    """Return the result and the tokens that it took."""
    try:
        choice = completion["choices"][0]
        said = choice["message"]
        text = {"type": "text", "text": _text(said.get("content")) or said.get("refusal") or ""}
        calls = [_tool_use(call) for call in said.get("tool_calls") or ()]
        reason = "tool_calls" if calls else str(choice.get("finish_reason") or "stop")
        tokens = int((completion.get("usage") or {}).get("total_tokens") or 0)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise refusal("The model's answer is not a chat completion.") from None
    result = {
        "role": "assistant",
        "content": [*([text] if text["text"] else []), *calls] if calls else text,
        "model": str(completion.get("model") or model),
        "stopReason": _STOP_REASONS.get(reason, reason),
    }
    return result, tokens


def _messages(message: JsonObject) -> list[JsonObject]:
    """Each tool result is a message of its own there."""
    results: list[JsonObject] = []
    calls, parts = [], []
    for block in blocks_of(message):
        if block.get("type") == "tool_result":
            text = text_of({"content": block.get("content") or []})
            text = text or json.dumps(block.get("structuredContent") or "")
            results.append({"role": "tool", "tool_call_id": block["toolUseId"], "content": text})
        elif block.get("type") == "tool_use":
            function = {"name": block["name"], "arguments": json.dumps(block["input"])}
            calls.append({"id": block["id"], "type": "function", "function": function})
        else:
            parts.append(_part(block))
    if results and not (parts or calls):
        return results
    # Many local servers take only a string.
    content = _text(parts) if all(part["type"] == "text" for part in parts) else parts
    own = {"role": message["role"], "content": content}
    return [*results, own | {"tool_calls": calls} if calls else own]


def _part(block: JsonObject) -> JsonObject:
    match block:
        case {"type": "text", "text": text}:
            return {"type": "text", "text": text}
        case {"type": "image", "mimeType": kind, "data": data}:
            return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}
        case {"type": "audio", "mimeType": kind, "data": data}:
            form = "mp3" if kind == "audio/mpeg" else kind.rpartition("/")[2].removeprefix("x-")
            return {"type": "input_audio", "input_audio": {"data": data, "format": form}}
    raise refusal("A message holds content of an unknown type.", types.INVALID_PARAMS)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "")


def _tool_use(call: JsonObject) -> JsonObject:
    function = call["function"]
    arguments = function.get("arguments") or {}
    try:
        given = dict(json.loads(arguments) if isinstance(arguments, str) else arguments)
    except (ValueError, TypeError):
        raise refusal("The model called a tool with arguments that are not JSON.") from None
    return {"type": "tool_use", "id": str(call["id"]), "name": function["name"], "input": given}


async def complete(
    model: SamplingModel, body: JsonObject, seconds: float, variables: Variables
) -> Any:
    """Return the reply's JSON, or raise MooringsError. Its text may quote a secret."""
    headers = {"Authorization": f"Bearer {model.key}"} if model.key else {}
    written = Endpoint(transport="http", url=model.url, headers=headers)
    entry = {"url": model.url, "headers": headers}
    endpoint = (await variables.resolve(ServerSettings("model", written, entry=entry))).endpoint
    url = httpx2.URL(endpoint.url)
    path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    url = url.copy_with(path=f"{path}/chat/completions")
    context = await asyncio.to_thread(ssl_context, endpoint)
    try:
        async with (
            asyncio.timeout(seconds),
            new_client(httpx2.AsyncClient, endpoint.url, context) as client,
        ):
            response = await client.post(url, json=body, headers=endpoint.headers)
            while plainer := _without_refused(body, response):
                body = plainer
                response = await client.post(url, json=body, headers=endpoint.headers)
    except TimeoutError:
        raise MooringsError(f"The model did not answer within {seconds:g} s.") from None
    except UnicodeError:
        raise MooringsError("The model's key holds characters that cannot be sent.") from None
    except httpx2.RequestError as error:
        fault = explain_certificate(error, url.host) or explain_network_error(error, url)
        raise MooringsError(f"The model cannot be reached. {fault.message}") from None
    return _reply(response)


def _without_refused(body: JsonObject, response: httpx2.Response) -> JsonObject | None:
    """The body to try next, if the model names a parameter that it does not take."""
    if response.status_code not in (400, 422):
        return None
    plainer = {
        k: v for k, v in body.items() if not (k in _HINTS and _HINTS[k].search(response.text))
    }
    if "max_tokens" in body and "max_completion_tokens" in response.text:  # OpenAI's newer models
        plainer["max_completion_tokens"] = plainer.pop("max_tokens")
    return plainer if plainer != body else None


def _reply(response: httpx2.Response) -> Any:
    status, host = response.status_code, response.request.url.host
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if response.is_success and reply is not None:
        return reply
    if status in (401, 403):  # not quoted: such replies like to show a part of the key
        raise MooringsError(f"{host} rejected the model's key ({status}).")
    match reply:
        case {"error": {"message": str(said)}} | {"error": str(said)} if (
            len(said) <= _QUOTED_CHARACTERS
        ):
            raise MooringsError(f"The model at {host} answered {status}: {said}")
    hint = " Check the address: it usually ends in /v1." if status < 429 else ""
    raise MooringsError(f"{host} gave no chat completion ({status}).{hint}")
