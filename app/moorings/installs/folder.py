"""The installs folder. An install is built aside and appears whole, by one rename."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from filelock import FileLock, Timeout

from moorings.base.errors import LogFailure
from moorings.base.files import move, read_record, write_record
from moorings.base.tasks import to_the_end
from moorings.installs.package import INSTALL_NAME

_RECORD = "install.json"
_RECORD_VERSION = 1
_LOCK_POLL_SECONDS = 0.2


class Install:
    """One `<id>@<version>`. All but `is_whole` wants the lock held, and blocks."""

    def __init__(self, root: Path, name: str) -> None:
        self.name = name
        self.path = root / name
        self._scratch = root / ".unfinished" / name
        self._lock = FileLock(root / ".locks" / f"{name}.lock", thread_local=False)

    def is_whole(self) -> bool:
        """Its files are there, and so is the Python that it was built on."""
        record = read_record(self.path / _RECORD, _RECORD_VERSION) or {}
        needs = record.get("needs")
        return isinstance(needs, list) and all(os.path.exists(self.path / str(n)) for n in needs)

    @contextlib.asynccontextmanager
    async def locked(self, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        try:
            await wait_for_lock(self._lock, on_wait)
            yield
        finally:
            await to_the_end(self.unlock)

    def try_lock(self) -> bool:
        return try_lock(self._lock)

    def unlock(self) -> None:
        """Drop unfinished work, ours or a killed process's, and let go."""
        if self._lock.is_locked:
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._lock.release()

    def new_workspace(self) -> Path:
        self._scratch.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def publish(self, workspace: Path, needs: list[str]) -> None:
        write_record(workspace / _RECORD, _RECORD_VERSION, {"needs": needs})
        self.withdraw()
        move(workspace, self.path)

    def withdraw(self) -> None:
        """Move it aside, to be deleted on unlocking, so that it is never seen half deleted."""
        if os.path.lexists(self.path):
            move(self.path, self.new_workspace() / "old")


def try_lock(lock: FileLock) -> bool:
    Path(lock.lock_file).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


async def wait_for_lock(lock: FileLock, on_wait: Callable[[], None]) -> None:
    """A cancelled wait may have taken it, so the caller releases it in any case."""
    if not await to_the_end(lambda: try_lock(lock)):
        on_wait()
        while not await to_the_end(lambda: try_lock(lock)):  # noqa: ASYNC110 (no event to await)
            await asyncio.sleep(_LOCK_POLL_SECONDS)


def remove_unused(root: Path, is_used: Callable[[str], bool]) -> None:
    """Delete unused installs and abandoned work, leaving alone what is being installed."""
    names = {path.name for path in (*root.glob("*"), *root.glob(".unfinished/*"))}
    for install in (Install(root, name) for name in names if INSTALL_NAME.fullmatch(name)):
        # Windows will not move files that are in use. They go the next time.
        with LogFailure(f"remove the unused install {install.name}", OSError):
            if install.try_lock():
                try:
                    if not is_used(install.name):
                        install.withdraw()
                finally:
                    install.unlock()
