"""All the connections, kept in step with the settings."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from moorings.base.errors import NotFoundError
from moorings.base.tasks import Tasks
from moorings.connections.connection import Connection
from moorings.connections.log import ServerLog, log_path
from moorings.connections.server_listing import ServerListing
from moorings.connections.services import Services
from moorings.connections.state import Workspace
from moorings.settings.model import ServerSettings, Settings


@dataclass(frozen=True)
class ConnectionChanged:
    """A connection has another state, listing or settings."""

    connection: Connection


@dataclass(frozen=True)
class CopyChanged:
    """The same, for the copy of a server that one app has to itself."""

    copy: Connection
    is_released: bool = False


class Pool:
    def __init__(self, services: Services, *, eager: bool) -> None:
        """Unless `eager`, no server starts before something asks for it."""
        self.eager = eager
        self._services = services
        self._connections: dict[str, Connection] = {}
        self._copies: dict[tuple[str, Workspace], Connection] = {}
        self._saved: dict[str, ServerListing | None] = {}
        self._saving = asyncio.Lock()
        self._tasks = Tasks()

    def __iter__(self) -> Iterator[Connection]:
        return iter(list(self._connections.values()))

    def find(self, name: str) -> Connection | None:
        return self._connections.get(name)

    def get(self, name: str) -> Connection:
        if name not in self._connections:
            raise NotFoundError.among("connector", name, self._connections)
        return self._connections[name]

    def for_workspace(self, name: str, workspace: Workspace | None) -> Connection:
        """The shared connection, or this workspace's own where the entry asks for that."""
        shared = self.get(name)
        if workspace is None or shared.settings.share != "per_client":
            return shared
        if (name, workspace) not in self._copies:

            def share_listing(copy: Connection) -> None:
                if copy.listing is not None:
                    shared.learn(copy.listing)
                is_released = self._copies.get((name, workspace)) is not copy
                self._services.events.publish(CopyChanged(copy, is_released))

            copy = Connection(
                shared.settings, self._services, shared.log, share_listing, None, workspace
            )
            self._copies[name, workspace] = copy
            copy.start(eager=False)
        return self._copies[name, workspace]

    def copies(self, workspace: Workspace) -> list[Connection]:
        return [copy for (_, owner), copy in self._copies.items() if owner is workspace]

    def processes(self) -> dict[str, list[int]]:
        """The ids of each local server that runs, its copies included."""
        found: dict[str, list[int]] = {}
        for each in self._with_copies():
            if each.pid:
                found.setdefault(each.settings.name, []).append(each.pid)
        return found

    def restart(self, name: str) -> None:
        for each in self._with_copies():
            if each.settings.name == name:
                each.restart()

    def restart_failing(self) -> None:
        for each in self._with_copies():
            if each.state.fault:
                each.restart()

    def release(self, workspace: Workspace) -> None:
        for key in [key for key in self._copies if key[1] is workspace]:
            self._close(self._copies.pop(key))

    async def apply(self, settings: Settings, on_members: Callable[[], None]) -> None:
        """Also call this when variables may have changed. Only what differs reconnects.

        `on_members` is called once the pool has its new members, and before any of them starts.
        """
        services, servers = self._services, settings.servers
        services.gate.limit = settings.discovery_concurrency
        added = [server for name, server in servers.items() if name not in self._connections]
        listings = await asyncio.to_thread(lambda: [services.cache.read(each) for each in added])
        self._drop_unwanted(servers)
        kept = self._with_copies()
        for server, listing in zip(added, listings, strict=True):
            log = ServerLog(log_path(services.home, server.name), services.redactor)
            self._saved[server.name] = listing
            self._connections[server.name] = Connection(
                server, services, log, self._changed, listing
            )
        self._connections = {name: self._connections[name] for name in servers}
        on_members()
        for server in added:
            self._connections[server.name].start(eager=self.eager)
        await asyncio.gather(*(each.update(servers[each.settings.name]) for each in kept))

    async def wait_for_stops(self) -> None:
        await self._tasks.wait()

    async def close(self) -> None:
        self._drop_unwanted({})
        await self._tasks.wait()

    def _with_copies(self) -> list[Connection]:
        return [*self._connections.values(), *self._copies.values()]

    def _drop_unwanted(self, servers: Mapping[str, ServerSettings]) -> None:
        for name in self._connections.keys() - servers.keys():
            self._close(self._connections.pop(name))
            del self._saved[name]
        for name, workspace in list(self._copies):
            if name not in servers or servers[name].share != "per_client":
                self._close(self._copies.pop((name, workspace)))

    def _close(self, connection: Connection) -> None:
        async def close() -> None:
            await connection.close()
            await connection.log.flush()

        self._tasks.spawn(close(), f"close {connection.settings.name}")

    def _changed(self, connection: Connection) -> None:
        name, listing = connection.settings.name, connection.listing
        if self._connections.get(name) is not connection:
            return
        if listing is not None and listing is not self._saved[name]:
            self._saved[name] = listing
            self._tasks.spawn(self._save(connection.settings, listing), f"save {name}")
        self._services.events.publish(ConnectionChanged(connection))

    async def _save(self, server: ServerSettings, listing: ServerListing) -> None:
        async with self._saving:
            await asyncio.to_thread(self._services.cache.write, server, listing)
