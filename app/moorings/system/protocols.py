"""What a `System` hands out."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any, Protocol


class Channel(Protocol):
    """The caller's end of a connection to the host. One thread may read while another writes."""

    def sendall(self, data: bytes) -> None: ...

    def recv(self, size: int, seconds: float) -> bytes | None:
        """Return None if nothing comes in time, and no bytes once the host has gone."""

    def server_pid(self) -> int | None:
        """The system knows who listens, even if that process has not taken the connection yet."""

    def interrupt(self) -> None:
        """End the conversation, and with it a read or a write on another thread."""

    def close(self) -> None: ...


class Listener(Protocol):
    """The host's end. Callers can connect once it is made, and are answered after `serve`."""

    async def serve(self, protocol: Callable[[], asyncio.BaseProtocol]) -> None: ...

    def is_reachable(self) -> bool: ...

    def close(self) -> None: ...


class ProcessTree(Protocol):
    """A server's process and all that it starts. They end if the host dies."""

    def survey(self) -> None:
        """Look for new descendants. It blocks."""

    def add_container(self, container: Mapping[str, Any]) -> None:
        """Where the system allows it, end this container too if the host dies."""

    def ask_to_end(self) -> bool:
        """Return whether anything was left to ask."""

    def kill(self) -> bool:
        """Return whether anything was left to kill."""

    def release(self) -> None: ...
