"""The lock that makes one process the host. The system lets go of it however that one ends."""

import contextlib
import os
import time
from pathlib import Path

from filelock import FileLock, Timeout

from moorings.base.errors import MooringsError, describe
from moorings.base.home import Home
from moorings.ipc.client import HostConnection, connect_to_host
from moorings.system import system

_PATIENCE_SECONDS = 30


class HostLock:
    """The file is what older versions lock. The folder's lock holds if that file is deleted."""

    def __init__(self, home: Home) -> None:
        """Raises Timeout or BlockingIOError while another process is the host."""
        home.create()
        self._home = home
        self._folder = system.lock_folder(home.path)
        self._identity = _identity(home.path)
        try:
            self._lock_file()
        except BaseException:
            self._release_folder()
            raise

    def is_home_gone(self) -> bool:
        """Deleted, moved away, or replaced by another folder."""
        return _identity(self._home.path) != self._identity

    def is_whole(self) -> bool:
        return _identity(self._home.host_lock) == self._file_identity

    def renew(self) -> None:
        """Lock the file again after it was deleted. Raises OSError, which Timeout is."""
        self._file.release()
        self._lock_file()

    def release(self) -> None:
        with contextlib.suppress(OSError):
            if self.is_home_gone():  # then our last writes may have made it again
                self._home.path.chmod(0o700)
        self._file.release()
        self._release_folder()

    def _lock_file(self) -> None:
        self._home.run.mkdir(mode=0o700, exist_ok=True)
        self._file = FileLock(self._home.host_lock, thread_local=False)
        self._file.acquire(blocking=False)
        self._file_identity = _identity(self._home.host_lock)

    def _release_folder(self) -> None:
        if self._folder is not None:
            os.close(self._folder)
        self._folder = None


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_dev, status.st_ino


def claim(home: Home, *, as_successor: bool = False) -> HostLock | HostConnection:
    """Become the host, or return a line to the one that is."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            return HostLock(home)
        except (Timeout, BlockingIOError):  # it may be about to listen, or about to go
            if not as_successor and (line := connect_to_host(home)):
                return line
            time.sleep(0.05)
        except OSError as error:
            raise MooringsError(f"{home.path} cannot be used: {describe(error)}.") from None
    raise MooringsError("Another Moorings holds this profile but does not answer.")
