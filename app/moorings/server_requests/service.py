"""Answers servers' questions for all connections, each by its entry's rules.

The modules that answer need the SDK, so they load with the first question.
"""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from moorings.base.events import Changed, EventBus
from moorings.base.jsontypes import JsonObject
from moorings.base.mcp_apps import DECLARED
from moorings.connections.questions import ELICITATION, SAMPLING, CallingApp, ServerRequest
from moorings.secrets.redaction import Redactor
from moorings.server_requests.prompt_queue import PromptQueue
from moorings.server_requests.sampling_usage import SamplingUsage
from moorings.settings.model import SamplingModel, ServerSettings
from moorings.settings.store import SettingsStore
from moorings.settings.variables import Variables
from moorings.state.connectors import ConnectorStore

if TYPE_CHECKING:
    from moorings.server_requests.sampling import Sampler


class ServerRequests:
    def __init__(
        self,
        connectors: ConnectorStore,
        settings: SettingsStore,
        variables: Variables,
        redactor: Redactor,
        open_window: Callable[[], Awaitable[bool]],
        events: EventBus,
    ) -> None:
        self.usage = SamplingUsage(connectors, lambda name: events.publish(Changed(name)))
        self.prompt_queue = PromptQueue(open_window, events)
        self._settings = settings
        self._variables = variables
        self._redactor = redactor

    @property
    def model(self) -> SamplingModel | None:
        return self._settings.current.preferences.model

    def capabilities(self, server: ServerSettings) -> JsonObject:
        declared: JsonObject = {"extensions": DECLARED}  # the copy is shared by apps of both kinds
        if server.sampling.enabled:
            declared["sampling"] = {"tools": {}}
        if server.elicitation.enabled:
            declared["elicitation"] = {"form": {}, "url": {}}
        return declared

    def capabilities_for(self, server: ServerSettings, app: CallingApp | None) -> JsonObject:
        declared = self.capabilities(server)
        own = app.capabilities if app else None
        if "sampling" in declared and self.model is None:
            if own is None or own.sampling is None:
                del declared["sampling"]
            elif own.sampling.tools is None:
                declared["sampling"] = {}
        if server.share == "per_client" and own and own.roots is not None:
            declared["roots"] = {}
        return declared

    async def answer(
        self,
        server: ServerSettings,
        question: ServerRequest,
        app: CallingApp | None,
        note: Callable[[str], None],
    ) -> JsonObject:
        from moorings.server_requests.elicitation_and_roots import elicit, list_roots

        if question.method == SAMPLING:
            return await self._sampler.sample(server, self.model, question, app, note)
        if question.method == ELICITATION:
            return await elicit(server, question, app, self.prompt_queue, note)
        return await list_roots(server, question, app)

    @cached_property
    def _sampler(self) -> "Sampler":
        from moorings.server_requests.sampling import Sampler

        return Sampler(self.usage, self.prompt_queue, self._variables, self._redactor)
