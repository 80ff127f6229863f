"""The host's end of the connections from commands and shims."""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from moorings.base.errors import ChangedError, MooringsError, describe
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.base.tasks import Tasks
from moorings.ipc.client import OlderHostError, address_of
from moorings.system import system
from moorings.system.protocols import Listener

log = logging.getLogger(__name__)

_MAX_REQUEST_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True)
class HostRequest:
    operation: str
    params: JsonObject
    version: str
    command: list[str]  # starts the caller's installation, which may be newer than ours
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def send(self, **reply: Any) -> None:
        if not self.writer.is_closing():
            self.writer.write(json.dumps(reply).encode() + b"\n")


Handler = Callable[[HostRequest], Awaitable[None]]


def bind(home: Home) -> Listener:
    """Call this with the host's lock held. Callers queue from now on, until the core is up."""
    return system.listen(address_of(home), home.run)


class Acceptor:
    """Accepts connections. Those that it has accepted outlive its socket's file."""

    def __init__(
        self, home: Home, listener: Listener, handle: Handler, redact: Callable[[str], str]
    ) -> None:
        self._home = home
        self._listener = listener
        self._handle = handle
        self._redact = redact
        self._is_accepting = True
        self._tasks = Tasks()

    async def open(self) -> None:
        await self._listener.serve(self._protocol)

    def is_reachable(self) -> bool:
        return self._listener.is_reachable()

    async def reopen(self) -> None:
        self._listener.close()
        self._listener = bind(self._home)
        await self.open()

    def stop_accepting(self) -> None:
        self._is_accepting = False
        self._listener.close()

    async def close(self) -> None:
        self.stop_accepting()
        await self._tasks.close()

    def _protocol(self) -> asyncio.StreamReaderProtocol:
        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            if not self._is_accepting:  # it was on its way in, and would keep the host from ending
                writer.close()
                return
            conversing = _converse(reader, writer, self._handle, self._redact)
            self._tasks.spawn(conversing, "answer a command")

        return asyncio.StreamReaderProtocol(asyncio.StreamReader(_MAX_REQUEST_BYTES), accept)


@contextlib.asynccontextmanager
async def listening(
    home: Home, listener: Listener, handle: Handler, redact: Callable[[str], str]
) -> AsyncIterator[Acceptor]:
    acceptor = Acceptor(home, listener, handle, redact)
    await acceptor.open()
    try:
        yield acceptor
    finally:
        await acceptor.close()


async def _converse(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    handle: Handler,
    redact: Callable[[str], str],
) -> None:
    with contextlib.closing(writer):
        try:
            sent = json.loads(await reader.readline())
            request = HostRequest(
                sent["operation"], sent["params"], sent["version"], sent["command"], reader, writer
            )
        except (ValueError, LookupError, TypeError, OSError):
            return
        try:
            await handle(request)
        except MooringsError as error:
            older, changed = isinstance(error, OlderHostError), isinstance(error, ChangedError)
            request.send(
                error=redact(str(error)), exit_code=error.exit_code, older=older, changed=changed
            )
        except Exception as error:
            log.exception("The command %s failed", request.operation)
            text = f"Something went wrong: {describe(error)}"
            request.send(error=redact(text), exit_code=1, older=False)
