"""The `System` of Linux."""

from __future__ import annotations

import os
import sys
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from ctypes import CDLL

assert sys.platform == "linux"

import _socket  # noqa: E402

from moorings.system.interface import SECRET_SERVICE  # noqa: E402
from moorings.system.posix.desktop import Posix  # noqa: E402

_TRIM_FROM, _MAP_FROM = -1, -3  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
_MOST_HEAPS = -8  # M_ARENA_MAX
_KEPT_BYTES = 2 * 1024 * 1024


class Linux(Posix):
    name = "linux"
    keyring_backend = SECRET_SERVICE
    peer_option = (_socket.SOL_SOCKET, _socket.SO_PEERCRED)
    names_its_screen = True
    has_markup_in_notifications = True
    preferred_font = "Inter"
    certificate_bundles = (
        "/etc/ssl/certs/ca-certificates.crt",  # Debian, Arch and Alpine
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora
        "/etc/ssl/ca-bundle.pem",  # SUSE
    )

    def data_folder(self) -> Path:
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "moorings"

    def session_variables(
        self, names: Collection[str], known: Mapping[str, str], starter_pid: str
    ) -> dict[str, str]:
        found = {name: v for name, v in _from_starter(starter_pid).items() if name in names}
        runtime = Path({**found, **known}.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}"))
        if (runtime / "bus").is_socket():
            found.setdefault("XDG_RUNTIME_DIR", str(runtime))
            found.setdefault("DBUS_SESSION_BUS_ADDRESS", f"unix:path={runtime}/bus")
        return found

    def is_stopped(self, pid: int) -> bool:
        try:
            with open(f"/proc/{pid}/stat", "rb") as facts:
                return facts.read().rpartition(b")")[2].split()[0] == b"T"
        except OSError:
            return False

    def share_one_heap(self) -> None:
        if libc := _glibc():
            libc.mallopt(_MOST_HEAPS, 1)

    def release_memory(self) -> None:
        if libc := _glibc():
            # It raises both limits to the largest block that it has seen, and so keeps 64 MiB.
            libc.mallopt(_MAP_FROM, _KEPT_BYTES)
            libc.mallopt(_TRIM_FROM, _KEPT_BYTES)
            libc.malloc_trim(0)

    def _leave_parent(self, argv: list[str]) -> None:
        if os.fork():
            os._exit(0)


def _glibc() -> CDLL | None:
    import ctypes

    return libc if hasattr(libc := ctypes.CDLL(None), "malloc_trim") else None


def _from_starter(pid: str) -> Mapping[str, str]:
    """An app strips its children's environment, but its own still names the desktop session."""
    if not pid.isdigit():
        return {}
    import contextlib

    import psutil

    with contextlib.suppress(psutil.Error):
        starter = psutil.Process(int(pid))
        for process in (starter, *starter.parents()):
            if "DBUS_SESSION_BUS_ADDRESS" in (theirs := process.environ()):
                return theirs
    return {}
