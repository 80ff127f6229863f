"""`tool_search`, `tool_describe` and `tool_call`. A mistake is a result that a model can read."""

import asyncio
import json
from collections import Counter
from dataclasses import replace
from typing import Any

from moorings.base.errors import NotFoundError, UsageError
from moorings.base.jsontypes import JsonObject
from moorings.connections.state import ServerError
from moorings.gateway.serving import GatewayService
from moorings.search import argument_check, parameters
from moorings.search.deferring import CALL, DESCRIBE, SEARCH, SEARCH_TOOLS, shorten
from moorings.tools.model import Tool, labelled
from moorings.tools.names import toolset_name
from moorings.tools.policies import Caller
from moorings.tools.router import Call, error_result, text_result

_DESCRIPTION_LENGTH = 400


async def call_tool(serving: GatewayService, call: Call) -> JsonObject:
    """Answer any `tools/call`. The three work with search off too, for apps that list only once."""
    if call.name not in SEARCH_TOOLS or call.caller.only is not None:
        return await serving.call(call)
    call = replace(call, caller=replace(call.caller, shows_widgets=False))  # a model is calling
    try:
        return await {SEARCH: _search, DESCRIBE: _describe, CALL: _call}[call.name](serving, call)
    except UsageError as error:
        return error_result(str(error))


async def _search(serving: GatewayService, call: Call) -> JsonObject:
    queries = parameters.texts(call.arguments, "query", "queries")
    limit = parameters.limit(call.arguments, serving.search.options)
    await serving.wait_for_unseen(call.caller)
    found = await asyncio.gather(*(serving.search.find(q, limit, call.caller) for q in queries))
    counts = Counter(tool.server for tool in serving.tools(call.caller))
    advice = {
        "available_sources": [
            {"name": name, "tool_count": counts[name]} for name in sorted(counts)
        ],
        "hint": "No tool has these words. Try other words for the action, or a source's name.",
    }
    results = [
        {"query": query, "matches": [hit.tool.name for hit in hits], **({} if hits else advice)}
        for query, hits in zip(queries, found, strict=True)
    ]
    tools = {hit.tool.name: _summary(hit.tool) for hits in found for hit in hits}
    answer = {
        "queries": queries,
        "total_available": counts.total(),
        "results": results,
        "tools": tools,
    }
    return text_result(_json(answer))


def _summary(tool: Tool) -> JsonObject:
    return {
        "source": "mcp",
        "source_name": toolset_name(tool.server),
        "description": labelled(tool.label, shorten(tool.description, _DESCRIPTION_LENGTH)),
        "required": tool.sent["inputSchema"].get("required", []),
    }


async def _describe(serving: GatewayService, call: Call) -> JsonObject:
    names = parameters.texts(call.arguments, "name", "names")
    await serving.wait_for_unseen(call.caller)
    usable = {tool.name: tool for tool in serving.tools(call.caller)}
    tools = {
        tool.name: {
            "description": labelled(tool.label, tool.description),
            "parameters": tool.sent["inputSchema"],
        }
        for tool in filter(None, map(usable.get, names))
    }
    answer: JsonObject = {"tools": tools}
    if unknown := [name for name in names if name not in tools]:
        hints = [await _no_such_tool(serving, call.caller, name) for name in unknown]
        answer |= {"not_found": unknown, "hint": " ".join(hints)}
    return text_result(_json(answer)) if tools else error_result(_json(answer))


async def _call(serving: GatewayService, call: Call) -> JsonObject:
    calls = [
        replace(call, name=name, arguments=arguments)
        for name, arguments in parameters.calls(call.arguments)
    ]
    if len(calls) == 1:
        return await _run(serving, calls[0])
    content: list[Any] = []
    for number, each in enumerate(calls, 1):
        # Progress must only rise, and each call would start again from nothing.
        result = await _run(serving, replace(each, on_progress=None))
        verdict = "failed" if result.get("isError") else "succeeded"
        content += [_text(f"Call {number}, {each.name}, {verdict}:"), *_content(result)]
        if result.get("isError"):
            if number < len(calls):
                content.append(_text(f"The calls after call {number} were not run."))
            return {"content": content, "isError": True}
    return {"content": content}


async def _run(serving: GatewayService, call: Call) -> JsonObject:
    """Send a call down the one path, under the real tool's name."""
    if call.name in SEARCH_TOOLS:
        return error_result(f"Call {call.name} directly, not through {CALL}.")
    tool = serving.policies.allowed(call.caller, call.name)
    schema = tool.sent["inputSchema"] if tool else {}
    if wrong := argument_check.sure_mistakes(call.arguments, schema):
        call = replace(call, mistake=f"{call.name} was not run. {_correction(wrong, schema)}")
    try:
        result = await serving.call(call)
    except NotFoundError:
        return error_result(await _no_such_tool(serving, call.caller, call.name))
    except ServerError as error:
        result = error_result(f"{call.name} failed: {_json(error.error)}")
    if tool and result.get("isError") and not call.mistake:
        wrong = argument_check.likely_mistakes(call.arguments, schema)
        if wrong or argument_check.blames_arguments(_json(_content(result))):
            return result | {"content": [*_content(result), _text(_correction(wrong, schema))]}
    return result


async def _no_such_tool(serving: GatewayService, caller: Caller, name: str) -> str:
    if serving.registry.find(name):  # the nearest name would be the other account's
        return f"No tool named “{name}” is available."
    close = await asyncio.to_thread(argument_check.similar_names, name, serving.tools(caller))
    close = close or [hit.tool.name for hit in await serving.search.find(name, 3, caller)]
    advice = f"Did you mean {' or '.join(close)}?" if close else f"Find one with {SEARCH}."
    return f"No tool named “{shorten(name, 100)}” is available. {advice}"


def _correction(wrong: list[str], schema: JsonObject) -> str:
    return " ".join([*wrong, f"Its parameters are: {_json(schema)}"])


def _content(result: JsonObject) -> list[Any]:
    if isinstance(content := result.get("content"), list) and content:
        return content
    return [_text(_json(result["structuredContent"]))] if "structuredContent" in result else []


def _text(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
