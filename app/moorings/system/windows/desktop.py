"""The `System` of Windows."""

from __future__ import annotations

import errno
import io
import os
import sys
from pathlib import Path

from moorings.system.interface import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from moorings.system.protocols import Channel, Listener, ProcessTree

assert sys.platform == "win32"

_DENIED, _SHARING_VIOLATION, _LOCK_VIOLATION = 5, 32, 33
_SHARE_ALL = 7
_ERROR_ICON = 0x10


class Windows(System):
    name = "win32"
    keyring_backend = "keyring.backends.Windows.WinVaultKeyring"
    venv_program = "Scripts/{}.exe"
    node_program = "node.exe"
    npm_cache = "~/AppData/Local/npm-cache"
    port_option = "SO_EXCLUSIVEADDRUSE"

    def data_folder(self) -> Path:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / "Moorings"

    def make_private_folder(self, folder: Path) -> None:
        """Files have no mode here. They take their rights from the folder."""
        from moorings.system.windows.security import restrict_folder

        folder.mkdir(parents=True, exist_ok=True)
        restrict_folder(str(folder))

    def is_in_use(self, error: OSError) -> bool:
        """Replacing an open file is “denied”, but so is replacing one that we may not write."""
        if error.winerror is None:  # `open` drops Windows' own reason, so ask again
            return isinstance(error, PermissionError) and _is_held(error.filename)
        if error.winerror != _DENIED:
            return error.winerror in (_SHARING_VIOLATION, _LOCK_VIOLATION)
        target = error.filename2 or error.filename
        return not os.path.isfile(target) or os.access(target, os.W_OK)

    def is_plain_name(self, name: str) -> bool:
        """A colon names a drive or a stream, and dots and spaces at the end are dropped."""
        return ":" not in name and bool(name.strip(". "))

    def program_endings(self, env: Mapping[str, str]) -> list[str]:
        return env.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")

    def variable_name(self, name: str) -> str:
        return name.upper()

    def host_address(self, folder: str) -> str:
        return rf"\\.\pipe\{self._short_name(os.path.join(folder, 'host.sock'))}"

    def connect(self, address: str, folder: Path) -> Channel:
        from moorings.system.windows.pipe import connect

        return connect(address, folder)

    def listen(self, address: str, folder: Path) -> Listener:
        from moorings.system.windows.pipe_server import PipeServer

        return PipeServer(address, folder)

    def take_turn_to_start(self, folder: Path) -> bool:
        from moorings.system.windows.pipe import take_turn_to_start

        return take_turn_to_start(folder)

    async def spawn(
        self,
        protocol: Callable[[], asyncio.SubprocessProtocol],
        argv: Sequence[str],
        **options: Any,
    ) -> asyncio.SubprocessTransport:
        from moorings.system.windows.jobs import spawn

        return await spawn(protocol, argv, **options)

    def track(self, pid: int) -> ProcessTree:
        from moorings.system.windows.jobs import Job

        return Job(pid)

    def start_detaching(self, argv: list[str], env: Mapping[str, str]) -> None:
        import _winapi
        import subprocess

        process, thread, _, _ = _winapi.CreateProcess(
            *(None, subprocess.list2cmdline(argv), None, None, False),
            subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
            *(dict(env), None, subprocess.STARTUPINFO()),
        )
        _winapi.CloseHandle(thread)
        _winapi.CloseHandle(process)

    def detach(self, argv: list[str]) -> None:
        from moorings.system.windows.detaching import start_apart

        start_apart(argv)
        os._exit(0)

    def prepare_process(self) -> None:
        # Libraries call `platform.system()`, which would ask WMI. On a busy computer that query
        # times out, and its abandoned thread can hang or crash the process (CPython's gh-130727).
        sys.modules["_wmi"] = None  # type: ignore[assignment]
        # Python would use the ANSI code page for a pipe or a file.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not os.environ.get("PYTHONIOENCODING"):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)

    def is_terminal(self, descriptor: int) -> bool:
        """`isatty` is true of any character device, NUL among them."""
        if not os.isatty(descriptor):
            return False
        import msvcrt
        from ctypes import WinDLL, byref, c_ulong, c_void_p

        handle = c_void_p(msvcrt.get_osfhandle(descriptor))
        return bool(WinDLL("kernel32").GetConsoleMode(handle, byref(c_ulong())))

    def is_closed_pipe(self, error: OSError) -> bool:
        return error.errno in (errno.EPIPE, errno.EINVAL) and error.filename is None

    def show_failure(self, text: str) -> None:
        if sys.stderr is None:  # as under pythonw.exe
            from ctypes import WinDLL

            WinDLL("user32").MessageBoxW(None, text, "Moorings", _ERROR_ICON)

    def proxies(self) -> dict[str, str]:
        from urllib import request

        return dict(vars(request)["getproxies_registry"]())

    def bypasses_proxy(self, host: str) -> bool:
        from urllib import request

        return bool(vars(request)["proxy_bypass_registry"](host))


def _is_held(path: str) -> bool:
    import _winapi

    try:
        reading = (_winapi.GENERIC_READ, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, 0, 0)
        _winapi.CloseHandle(_winapi.CreateFile(path, *reading))
    except OSError as error:
        return error.winerror == _SHARING_VIOLATION
    return True  # it was, a moment ago
