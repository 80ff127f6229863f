"""The host's end of the named pipe. asyncio's own server takes no access rights."""

import _winapi
import asyncio
import contextlib
import ctypes
import secrets
import sys
from asyncio import windows_utils
from collections.abc import Callable
from pathlib import Path
from typing import Any

from moorings.system.windows import security

assert sys.platform == "win32"

from moorings.system.windows.pipe import name_file, starting_file  # noqa: E402

_BACKLOG = 16
_BUFFER_BYTES = 64 * 1024
_REJECT_REMOTE_CLIENTS = 8

_create = ctypes.WinDLL("kernel32", use_last_error=True).CreateNamedPipeW
_create.restype = ctypes.c_ssize_t


class PipeServer:
    def __init__(self, usual: str, folder: Path) -> None:
        self._name = usual
        self._accepting: list[asyncio.Task[None]] = []
        try:
            first = self._new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
            name_file(folder).unlink(missing_ok=True)
        except OSError:  # we hold the lock, so it is not a host that has the name
            self._name += f"-{secrets.token_hex(16)}"
            first = self._new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
            name_file(folder).write_text(self._name, "ascii")
        self._waiting = [first, *(self._new_instance() for _ in range(_BACKLOG - 1))]
        with contextlib.suppress(OSError):
            starting_file(folder).unlink()

    async def serve(self, protocol: Callable[[], asyncio.BaseProtocol]) -> None:
        self._accepting = [
            asyncio.create_task(self._accept(place, protocol), name="accept callers")
            for place in range(_BACKLOG)
        ]

    def is_reachable(self) -> bool:
        return True

    def close(self) -> None:
        for task in self._accepting:
            task.cancel()
        for pipe in self._waiting:
            pipe.close()

    async def _accept(self, place: int, protocol: Callable[[], asyncio.BaseProtocol]) -> None:
        loop: Any = asyncio.get_running_loop()
        while True:
            pipe = self._waiting[place]
            try:
                await loop._proactor.accept_pipe(pipe)
            except OSError:  # the caller has gone already
                pipe.close()
            else:
                loop._make_duplex_pipe_transport(pipe, protocol())
            self._waiting[place] = self._new_instance()

    def _new_instance(self, flags: int = 0) -> windows_utils.PipeHandle:
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        mode = _winapi.PIPE_TYPE_MESSAGE | _REJECT_REMOTE_CLIENTS  # version 0.1 asks for messages
        sizes = (_winapi.PIPE_UNLIMITED_INSTANCES, _BUFFER_BYTES, _BUFFER_BYTES)
        with security.attributes(security.pipe_rights()) as rights:
            handle = _create(self._name, flags, mode, *sizes, 0, ctypes.byref(rights))
            if handle == -1:
                raise ctypes.WinError(ctypes.get_last_error())
        return windows_utils.PipeHandle(handle)
