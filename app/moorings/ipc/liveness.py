"""What can be learnt of a host that does not answer. Standard library only."""

from __future__ import annotations

import os

from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.system import system


class HostStuckError(MooringsError):
    """The host's process is there, but it does not answer."""

    def __init__(self, pid: int | None = None, *, is_stopped: bool = False) -> None:
        which = f"Moorings (process {pid})" if pid else "Moorings"
        super().__init__(
            f"{which} has been paused, as Ctrl+Z does. Resume it, or end it with `moorings quit`."
            if is_stopped
            else f"{which} is running but does not answer. End it with `moorings quit`."
        )
        self.pid = pid


def has_host(home: Home) -> bool:
    """Whether a host holds this home, even one that cannot be reached just now."""
    try:
        if (folder := system.lock_folder(home.path, shared=True)) is not None:
            os.close(folder)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
