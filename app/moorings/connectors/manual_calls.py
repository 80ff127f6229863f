"""Tries a tool, a resource or a prompt by hand, down the same path as an app's call."""

import asyncio
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from moorings.base.errors import UsageError
from moorings.base.events import EventBus
from moorings.base.jsontypes import JsonObject, objects_in
from moorings.connections.pool import Pool
from moorings.connections.questions import OnProgress
from moorings.connections.server_listing import ServerListing
from moorings.connections.state import ServerError
from moorings.connectors.views import ConnectorViews
from moorings.secrets.redaction import Redactor
from moorings.secrets.spotting import extract_secrets
from moorings.settings.model import HealthCall
from moorings.settings.variables import Variables
from moorings.tools import resources
from moorings.tools.manual_calls import APP, ManualCall, ManualCallKind, ManualResult, read_answer
from moorings.tools.policies import Caller
from moorings.tools.router import Call, CallRecord, Router, error_result
from moorings.tools.trust.approvals import ApprovalRequest


@dataclass(frozen=True)
class ManualCalls:
    pool: Pool
    views: ConnectorViews
    router: Router
    variables: Variables
    redactor: Redactor
    events: EventBus

    async def offered_by(self, server: str) -> list[ManualCall]:
        listing = self.pool.get(server).listing or ServerListing()
        tools = self.views.get(server).tools
        wrappers = {tool.tool: tool.name for tool in tools if tool.wraps}
        calls = [
            ManualCall(
                server,
                ManualCallKind.TOOL,
                tool.tool,
                tool.tool,
                tool.description,
                tool.definition["inputSchema"],
                tool.name,
                tool.effect,
            )
            for tool in tools
            if not tool.wraps
        ]
        for kind, items, key, wrapper in (
            (ManualCallKind.RESOURCE, listing.resources, "uri", "read_resource"),
            (ManualCallKind.TEMPLATE, listing.templates, "uriTemplate", "read_resource"),
            (ManualCallKind.PROMPT, listing.prompts, "name", "get_prompt"),
        ):
            for item in _having(key, items) if wrapper in wrappers else ():
                target, about = item[key], str(item.get("description") or "")
                about = about or ("" if key == "name" else str(item.get("name") or ""))
                if schema := _schema(kind, item):
                    calls.append(
                        ManualCall(server, kind, target, target, about, schema, wrappers[wrapper])
                    )
        distinct = list({manual.key: manual for manual in calls}.values())
        return await asyncio.to_thread(lambda: [self._blanked(manual) for manual in distinct])

    async def run(
        self,
        manual: ManualCall,
        values: JsonObject,
        on_progress: OnProgress,
        on_waiting: Callable[[ApprovalRequest], None],
    ) -> ManualResult:
        # The user tries a connector that is kept to some projects as if in the first.
        projects = self.pool.get(manual.server).settings.projects or ()
        call = Call(
            manual.through,
            _arguments(manual, values),
            Caller.at(APP, next(iter(projects), None)),
            on_progress=lambda report: on_progress(self.redactor.json(report)),
            on_waiting=on_waiting,
        )
        ms, refusal = 0.0, None

        def note(record: CallRecord) -> None:  # its time leaves out the wait for an approval
            nonlocal ms, refusal
            if record.call is call:
                ms, refusal = record.ms, record.outcome.refused

        unsubscribe = self.events.subscribe(CallRecord, note)
        try:
            result = await self.router.call(call)
        except ServerError as error:
            result = error_result(str(error)) | {"error": error.error}
        finally:
            unsubscribe()
        answer = await asyncio.to_thread(read_answer, manual.kind, result, ms, self.redactor)
        if refusal:  # the result has only the words that are meant for a model
            return replace(answer, text=refusal.for_user, json="", denied=refusal.by_user)
        return answer

    async def as_health_call(self, manual: ManualCall, arguments: JsonObject) -> HealthCall:
        """The call as config.yaml may hold it: any secret in it has moved to the keyring."""
        entry, spotted = extract_secrets(manual.server, {"health": {"arguments": arguments}})
        if self.redactor.json(entry) != entry:
            raise UsageError(
                "The arguments hold one of your secrets, which must not go into config.yaml. "
                "Put its ${VARIABLE} in its place under Settings, Health check."
            )
        entry = await self.variables.adopt(entry, spotted)
        before = self.views.get(manual.server).health or HealthCall(manual.target)
        return HealthCall(
            manual.target, entry["health"]["arguments"], None, before.interval_seconds
        )

    def _blanked(self, manual: ManualCall) -> ManualCall:
        redactor = self.redactor
        return replace(
            manual,
            title=redactor.text(manual.title),
            description=redactor.text(manual.description),
            schema=redactor.json(manual.schema),
        )


def _having(key: str, items: Any) -> Iterator[JsonObject]:
    return (item for item in objects_in(items) if isinstance(item.get(key), str))


def _schema(kind: ManualCallKind, item: JsonObject) -> JsonObject | None:
    if kind is ManualCallKind.TEMPLATE:
        if (blanks := resources.blanks(item["uriTemplate"])) is None:
            return None
        wanted = [{"name": name, "required": required} for name, required in blanks.items()]
    else:
        wanted = list(_having("name", item.get("arguments")))
    return {
        "properties": {each["name"]: {**each, "type": "string"} for each in wanted},
        "required": [each["name"] for each in wanted if each.get("required")],
    }


def _arguments(manual: ManualCall, values: JsonObject) -> JsonObject:
    if manual.kind is ManualCallKind.TOOL:
        return values
    texts = {key: v if isinstance(v, str) else json.dumps(v) for key, v in values.items()}
    if manual.kind is ManualCallKind.PROMPT:
        return {"name": manual.target, "arguments": texts}
    is_template = manual.kind is ManualCallKind.TEMPLATE
    return {"uri": resources.fill(manual.target, texts) if is_template else manual.target}
