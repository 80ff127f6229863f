"""The part of `System` that Linux and macOS share."""

from __future__ import annotations

import os
import sys
from abc import abstractmethod
from pathlib import Path

from moorings.system.interface import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    import threading
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, BinaryIO

    from moorings.system.protocols import Channel, Listener, ProcessTree

assert sys.platform != "win32"

_LONGEST_SOCKET_PATH = 100  # Linux allows 107 bytes, macOS 103


class Posix(System):
    has_login_shell = True
    peer_option: tuple[int, int]  # of a socket. Its value starts with the other end's process id

    def lock_folder(self, path: os.PathLike[str], *, shared: bool = False) -> int | None:
        import fcntl

        folder = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(folder, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except OSError as error:
            os.close(folder)
            if isinstance(error, BlockingIOError):
                raise
            return None
        return folder

    def raise_open_file_limit(self, wanted: int) -> None:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))

    def open_file_limit(self) -> tuple[int, int] | None:
        import resource

        import psutil

        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        return (psutil.Process().num_fds(), soft) if soft >= 0 else None

    def ask_login_shell(
        self, known: Mapping[str, str], seconds: float, unwanted: threading.Event
    ) -> dict[str, str] | None:
        from moorings.system.posix.login_shell import ask

        return ask(known, seconds, unwanted)

    def host_address(self, folder: str) -> str:
        path = os.path.join(folder, "host.sock")
        if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
            return path
        # Not TMPDIR, which apps strip: every process must arrive at the same place.
        folder = f"/tmp/moorings-{os.getuid()}"
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.lstat(folder)
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise ValueError(f"{folder} is not private to you. Remove it, then try again.")
        return f"{folder}/{self._short_name(path)}.sock"

    def connect(self, address: str, folder: Path) -> Channel:
        from moorings.system.posix.unix_socket import UnixSocket

        return UnixSocket(address, self.peer_option)

    def listen(self, address: str, folder: Path) -> Listener:
        from moorings.system.posix.socket_server import SocketServer

        return SocketServer(address)

    async def spawn(
        self,
        protocol: Callable[[], asyncio.SubprocessProtocol],
        argv: Sequence[str],
        **options: Any,
    ) -> asyncio.SubprocessTransport:
        import asyncio

        loop = asyncio.get_running_loop()
        return (await loop.subprocess_exec(protocol, *argv, start_new_session=True, **options))[0]

    def track(self, pid: int) -> ProcessTree:
        from moorings.system.posix.groups import ProcessGroups

        return ProcessGroups(pid)

    def on_hangup(self, handle: Callable[[], None]) -> None:
        import signal

        signal.signal(signal.SIGHUP, lambda *_: handle())

    def start_detaching(self, argv: list[str], env: Mapping[str, str]) -> None:
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
        os.waitpid(os.posix_spawn(argv[0], argv, env, file_actions=quiet), 0)

    def detach(self, argv: list[str]) -> None:
        """Apps end a server by its process group or by walking its children. Be in neither."""
        os.setsid()
        os.closerange(3, 1024)  # an app waits until the pipes that it leaked to us are closed
        os.chdir(os.path.expanduser("~") if os.path.isdir(os.path.expanduser("~")) else os.sep)
        self._leave_parent(argv)

    @abstractmethod
    def _leave_parent(self, argv: list[str]) -> None: ...

    def has_no_reader(self, output: BinaryIO) -> bool:
        import select

        watching = select.poll()
        watching.register(output, select.POLLOUT)
        return any(events & (select.POLLERR | select.POLLHUP) for _, events in watching.poll(0))
