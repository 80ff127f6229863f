"""Gathers what each layer knows of a connector into a `ConnectorView`."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from moorings.base.commands import Say, quietly
from moorings.base.events import Changed, EventBus
from moorings.base.status import Cause, Fault, Remedy, Status
from moorings.connections.connection import Connection
from moorings.connections.oauth.accounts import Accounts
from moorings.connections.pool import ConnectionChanged, Pool
from moorings.connections.services import credential_variables
from moorings.connectors.model import CatalogMatch, ConnectorView, Variable, place_of, title_of
from moorings.connectors.secrets import SecretManager
from moorings.health.monitor import Monitor
from moorings.server_requests.service import ServerRequests
from moorings.settings.draft import makes_tool_names
from moorings.settings.model import ServerSettings
from moorings.settings.store import SettingsStore
from moorings.tools.registry import Registry
from moorings.tools.switches import preset_of

_NAME_IS_LOST = (
    "Tools’ names have only Latin letters, so its name is lost in them. "
    "Rename it, and keep this name as its label."
)


@dataclass
class ConnectorViews:
    """A view is kept until its connector changes, so the window can tell changes by identity."""

    settings: SettingsStore
    pool: Pool
    registry: Registry
    monitor: Monitor
    accounts: Accounts
    requests: ServerRequests
    secrets: SecretManager
    catalog_match: Callable[[ServerSettings], CatalogMatch]
    events: EventBus
    notices: list[Callable[[], list[str]]] = field(default_factory=list)  # for `settled`
    _kept: dict[str | None, ConnectorView] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.events.subscribe(Changed, lambda event: self._kept.pop(event.connector, None))
        self.events.subscribe(
            ConnectionChanged, lambda e: self.events.publish(Changed(e.connection.settings.name))
        )

    def get(self, name: str) -> ConnectorView:
        connection = self.pool.get(name)
        if name not in self._kept:
            self._kept[name] = self._view(connection)
        return self._kept[name]

    def all(self) -> tuple[ConnectorView, ...]:
        """In the order of config.yaml."""
        return tuple(self.get(each.settings.name) for each in self.pool)

    def renew(self) -> None:
        """Say that any connector may look different now."""
        self._kept.clear()
        self.events.publish(Changed())

    async def settled(self, warn: Say = quietly) -> tuple[ConnectorView, ...]:
        """All of them, once their variables have been looked up. It starts no server."""
        if not self.pool.eager:
            await asyncio.gather(*(each.settle() for each in self.pool))
        # A file that does not parse must never pass for an empty one.
        for problem in filter(None, (self.settings.error, *self.settings.current.warnings)):
            warn(str(problem))
        for notice in (line for lines in self.notices for line in lines()):
            warn(notice)
        return self.all()

    def _view(self, connection: Connection) -> ConnectorView:
        server, state = connection.settings, connection.state
        report, proof = self.monitor.report(server.name), self.monitor.proof(server.name)
        listed, match = self.registry.of(server.name), self.catalog_match(server)
        sources = self.secrets.sources.get(server.name, {})
        needs_check = (proof.check.call is None or bool(proof.note)) and not proof.check.metered
        remedy = report.fault.remedy if report.fault else None
        if state.installing:
            remedy = Remedy.CANCEL_INSTALL
        elif remedy is None and any(each.held for each in listed.tools):
            remedy = Remedy.REVIEW_TOOLS
        elif remedy is None and match.has_update:
            remedy = Remedy.UPDATE
        elif report.status is Status.CONNECTED and needs_check and not proof.known.wants_no_check:
            remedy = Remedy.CHOOSE_CHECK
        is_connecting = report.status is Status.CONNECTING
        return ConnectorView(
            settings=server,
            title=title_of(server, match.title),
            place=connection.log.clean(place_of(server)),
            status=report.status,
            origin=" · ".join(
                filter(None, (_origin(server, sources, match.version, report.fault), proof.account))
            ),
            fault=report.fault,
            remedy=remedy,
            activity=(state.installing or "Connecting…") if is_connecting else None,
            stages=report.stages,
            checking=self.monitor.is_checking(server.name),
            health=proof.check.call,
            proposed_check=proof.check.proposed,
            metered=proof.check.metered,
            account=proof.account,
            answered_at=proof.known.answered_at,
            tools=listed.tools,
            preset=preset_of([tool for tool in listed.tools if not tool.wraps]),
            warnings=(
                *map(str, server.warnings),
                *([] if makes_tool_names(server.name) else [_NAME_IS_LOST]),
                *state.warnings,
                *listed.notes,
                *filter(None, [proof.note]),
            ),
            withheld=listed.withheld,
            variables=tuple(Variable(name, source) for name, source in sources.items()),
            catalog_id=match.id,
            signed_in=self.accounts.sign_in_state(server),
            spending=self.requests.usage.spending(server),
        )


def _origin(
    server: ServerSettings, sources: dict[str, str | None], version: str, fault: Fault | None
) -> str:
    parts = ["Local" if server.endpoint.transport == "stdio" else "Remote"]
    if "keyring" in (sources.get(name) for name in credential_variables(server)):
        parts.append("secret in your keyring")
    elif version:
        parts.append(f"version {version}")
    if server.plugin:
        parts.insert(1, f"from the plugin {server.plugin}")
    if server.sandbox is not None:
        is_unmet = fault and (fault.cause, fault.remedy) == (Cause.CONSENT_REQUIRED, Remedy.SANDBOX)
        parts.append("asks for a sandbox" if is_unmet else "sandboxed")
    if not server.trusted:
        parts.append("asks before every call" if server.confirm_every_call else "untrusted")
    return " · ".join(parts)
