"""The caller's end of the host's named pipe."""

from __future__ import annotations

import _winapi
import contextlib
import ctypes
import sys
import time
from pathlib import Path

from moorings.system.windows import security

assert sys.platform == "win32"

_BUSY_SECONDS = 20
_START_SECONDS = 20
_IDENTIFY_ONLY = 0x00110000  # whoever is at the other end cannot act in our name


def name_file(folder: Path) -> Path:
    """Names the pipe, when the host has found its usual name taken."""
    return folder / "pipe-name"


def starting_file(folder: Path) -> Path:
    """It is there from when somebody starts a host until that host has its pipe."""
    return folder / "starting"


def take_turn_to_start(folder: Path) -> bool:
    """Processes are slow to start here. If every app started a host, all would be slower still."""
    mark = starting_file(folder)
    with contextlib.suppress(OSError):
        if abs(time.time() - mark.stat().st_mtime) > _START_SECONDS:  # that start has failed
            mark.unlink()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        mark.touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def connect(usual: str, folder: Path) -> Pipe:
    """Pipes' names are shared by all users, so one that is not ours counts as no host."""
    with contextlib.suppress(OSError, ValueError):
        return Pipe(name_file(folder).read_text("ascii"))
    return Pipe(usual)


class Pipe:
    def __init__(self, name: str) -> None:
        self._handle = _open(name)
        try:
            if not security.is_ours(self._handle):
                raise ConnectionRefusedError(f"{name} belongs to another user")
        except OSError:
            self.close()
            raise

    def sendall(self, data: bytes) -> None:
        self._finish(_winapi.WriteFile(self._handle, data, overlapped=True)[0])

    def recv(self, size: int, seconds: float) -> bytes | None:
        try:
            reading = _winapi.ReadFile(self._handle, size, overlapped=True)[0]
            self._finish(reading, seconds)
        except BrokenPipeError:
            return b""
        except TimeoutError:
            return None
        return reading.getbuffer() or b""

    def server_pid(self) -> int | None:
        pid = ctypes.c_ulong()
        ask = ctypes.WinDLL("kernel32").GetNamedPipeServerProcessId
        return pid.value if ask(ctypes.c_void_p(self._handle), ctypes.byref(pid)) else None

    def interrupt(self) -> None:
        self.close()

    def close(self) -> None:
        handle, self._handle = self._handle, _winapi.NULL
        if handle:
            _winapi.CloseHandle(handle)

    def _finish(self, operation: _winapi.Overlapped, seconds: float | None = None) -> None:
        wait = _winapi.INFINITE if seconds is None else round(seconds * 1000)
        try:  # unlike the other waits, this one wakes for Ctrl+C
            _winapi.WaitForMultipleObjects([operation.event], False, wait)
        finally:
            operation.cancel()  # which does nothing once it is done
            _, code = operation.GetOverlappedResult(True)
        if code == _winapi.ERROR_OPERATION_ABORTED:
            raise TimeoutError


def _open(name: str) -> int:
    deadline = time.monotonic() + _BUSY_SECONDS
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY
    while True:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(0.02)
