"""Chooses the model that answers sampling, and the connectors that may use it."""

from dataclasses import dataclass

from moorings.base.commands import command
from moorings.base.errors import MooringsError, UsageError
from moorings.base.jsontypes import JsonObject
from moorings.connectors.secrets import SecretManager
from moorings.connectors.views import ConnectorViews
from moorings.secrets.redaction import Redactor
from moorings.server_requests.model import MODEL_KEY, SamplingTotals
from moorings.server_requests.service import ServerRequests
from moorings.settings import undo
from moorings.settings.references import referenced
from moorings.settings.store import SettingsStore
from moorings.settings.variables import Variables

_TEST_SECONDS = 60  # a local model may have to be loaded first


@dataclass(frozen=True)
class Sampling:
    requests: ServerRequests
    settings: SettingsStore
    secrets: SecretManager
    variables: Variables
    redactor: Redactor
    views: ConnectorViews

    @command
    async def totals(self) -> dict[str, SamplingTotals]:
        return {each.name: each.spending for each in self.views.all()}

    @command
    async def allow(self, name: str, allowed: bool) -> None:
        connector = self.views.get(name)
        await self.requests.usage.decide(connector.settings, allowed)
        if connector.spending.allowed != allowed:
            phrase = f"{name} may {'now' if allowed else 'no longer'} use your model"
            undo.remember(lambda: self.allow(name, bool(connector.spending.allowed)), phrase)

    async def set_model(self, url: str, name: str, key: str = "") -> None:
        """With no `key`, the one there is stays, unless it would now go to another service."""
        url, name, key = url.strip(), name.strip(), key.strip()
        if not _origin(url):
            raise UsageError("The address should look like https://example.com/v1.")
        if not name:
            raise UsageError("Name the model, as its service spells it.")
        old = self.requests.model
        if key and not referenced({"key": key}):
            await self.secrets.replace(MODEL_KEY, key.removeprefix("Bearer "))
            key = f"${{{MODEL_KEY}}}"
        elif not key and old and _origin(old.url) == _origin(url):
            key = old.key
        await self._write_model({"url": url, "name": name} | ({"key": key} if key else {}))

    async def remove_model(self) -> None:
        await self._write_model(None)

    @command
    async def test_model(self) -> str:
        """Ask for a few tokens. Return the name of the model that answered."""
        from moorings.server_requests.model_client import complete, from_chat  # needs the SDK

        if (model := self.requests.model) is None:
            raise UsageError("No model has been chosen.")
        messages = [{"role": "user", "content": "Say OK."}]
        body = {"model": model.name, "messages": messages, "max_tokens": 16}
        try:
            reply = await complete(model, body, _TEST_SECONDS, self.variables)
        except MooringsError as error:
            raise MooringsError(self.redactor.text(str(error))) from None
        return str(from_chat(reply, model.name)[0]["model"])

    async def _write_model(self, model: JsonObject | None) -> None:
        async with self.settings.changing():
            await self.settings.set_value(("moorings", "model"), model)
            await self.secrets.release([MODEL_KEY])


def _origin(address: str) -> tuple[str, bytes] | None:
    import httpx2

    try:
        url = httpx2.URL(address)
    except (httpx2.InvalidURL, UnicodeError):
        return None
    usable = url.scheme in ("http", "https") and url.raw_host and not url.userinfo
    return (url.scheme, url.netloc) if usable and " " not in address else None
