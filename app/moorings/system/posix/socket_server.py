"""The host's end of its socket."""

import asyncio
import socket
import sys
from collections.abc import Callable
from pathlib import Path

assert sys.platform != "win32"

_BACKLOG = 256


class SocketServer:
    def __init__(self, address: str) -> None:
        self._path = Path(address)
        self._path.parent.chmod(0o700)
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(address)
        self._path.chmod(0o600)
        self._socket.listen(_BACKLOG)
        self._server: asyncio.Server | None = None

    async def serve(self, protocol: Callable[[], asyncio.BaseProtocol]) -> None:
        loop = asyncio.get_running_loop()
        self._server = await loop.create_unix_server(protocol, sock=self._socket, backlog=_BACKLOG)

    def is_reachable(self) -> bool:
        return self._path.is_socket()

    def close(self) -> None:
        (self._server or self._socket).close()
