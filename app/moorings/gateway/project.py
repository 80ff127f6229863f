"""The project that one client works on: its working folder and its roots."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as types
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError

from moorings.base.jsontypes import JsonObject
from moorings.connections.questions import ROOTS, CallingApp, ServerRequest
from moorings.connections.state import ServerError, Workspace
from moorings.gateway.serving import GatewayService
from moorings.system import system
from moorings.tools.scopes import could_be_a_project

log = logging.getLogger(__name__)

_ROOTS_SECONDS = 2
_MOST_ROOTS = 100


class WorkspaceTracker:
    """Only a client with a `folder`, which is one on stdio, gets copies of servers to itself."""

    def __init__(
        self, serving: GatewayService, folder: Path | None, on_change: Callable[[], None]
    ) -> None:
        self.folders = _real([folder] if folder else [])
        self._serving = serving
        self._folder = folder
        self._on_change = on_change
        self._roots: list[JsonObject] | None = None
        self._asked = False
        self._workspace: Workspace | None = None
        self._asking = asyncio.Lock()

    @property
    def matters(self) -> bool:
        has_copies = self._folder is not None and self._serving.has_per_client_servers()
        return has_copies or self._serving.has_project_rules()

    async def ask_once(self, session: ServerSession) -> None:
        """For a client of the handshake protocols."""
        async with self._asking:
            if not self._asked:
                await self._take(await _ask_for_roots(session))

    async def ask_again(self, session: ServerSession) -> None:
        async with self._asking:
            if self._asked:
                await self._take(await _ask_for_roots(session))

    async def ask_in_a_call(self, app: CallingApp) -> None:
        """A 2026 client can be asked only while it waits for a call."""
        if not self._asked and app.capabilities and app.capabilities.roots is not None:
            roots = None
            with contextlib.suppress(ServerError, ValueError):
                answer = await app.ask(ServerRequest(ROOTS, {}, "moorings-roots"))
                roots = _plain(types.ListRootsResult.model_validate(answer))
            await self._take(roots)

    def workspace(self, session: ServerSession) -> Workspace | None:
        if self._workspace is None and self._folder and self._serving.has_per_client_servers():
            roots, declared = self._roots, session.client_capabilities
            if not self._asked and declared and declared.roots is not None:
                # Its folder stands for its roots until its first call, when it can be asked.
                roots = [{"uri": self._folder.as_uri()}] if could_be_a_project(self._folder) else []
            self._workspace = Workspace(_project_folder(self._folder, roots or []), roots)
        return self._workspace

    def close(self) -> None:
        if self._workspace:
            self._serving.pool.release(self._workspace)

    async def _take(self, roots: list[JsonObject] | None) -> None:
        if roots is not None:
            own = [self._folder] if self._folder else []
            self.folders = await asyncio.to_thread(_real, [*own, *_folders_of(roots)])
            self._roots, workspace = roots, self._workspace
            self._on_change()
            if workspace and workspace.roots not in (None, roots):
                assert workspace.roots is not None
                workspace.roots[:] = roots
                for copy in self._serving.pool.copies(workspace):
                    await copy.announce_roots()
        self._asked = True


async def _ask_for_roots(session: ServerSession) -> list[JsonObject] | None:
    capabilities = session.client_capabilities
    if not (capabilities and capabilities.roots):
        return None
    try:
        answer = await session.send_request(
            types.ListRootsRequest(), types.ListRootsResult, _ROOTS_SECONDS
        )
    except (MCPError, ValueError):
        log.warning("An app did not name its roots, so only its working folder counts.")
        return None
    return _plain(answer)


def _plain(answer: types.ListRootsResult) -> list[JsonObject]:
    roots = answer.roots[:_MOST_ROOTS]
    return [root.model_dump(by_alias=True, mode="json", exclude_none=True) for root in roots]


def _folders_of(roots: list[JsonObject]) -> list[Path]:
    paths = (url2pathname(urlsplit(root["uri"]).path) for root in roots)
    return [Path(each) for each in paths if os.path.isabs(each) and "\0" not in each]


def _real(folders: list[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(map(system.real_path, folders)))


def _project_folder(started_in: Path, roots: list[JsonObject]) -> Path:
    """Some editors start servers in the home folder, and name the project only as a root."""
    folders = _folders_of(roots)
    if any(started_in.is_relative_to(folder) for folder in folders):
        return started_in
    return next((folder for folder in folders if folder.is_dir()), started_in)
