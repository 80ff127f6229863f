"""The limit on open files. Each server takes three, and macOS allows a program 256 at first."""

import errno
import os

from moorings.base.errors import LogFailure, describe
from moorings.base.status import Cause, Fault
from moorings.system import system

_WANTED = 10_240  # the most that every macOS grants. Servers inherit it, and a huge one slows some
_SPARE = 48  # for apps, commands, the history and the window
_SHORTAGES = {
    errno.EMFILE: "Moorings has as many files open as the system allows it",
    errno.ENFILE: "This computer has too many files open",
    errno.EAGAIN: "This computer has too many programs running",
    errno.ENOMEM: "This computer is out of memory",
}


def raise_open_file_limit() -> None:
    with LogFailure("raise the limit on open files", OSError, ValueError):
        system.raise_open_file_limit(_WANTED)


def require_spare_files() -> None:
    """Raise OSError sooner than the system would, so that the host can still be reached."""
    if found := system.open_file_limit():
        used, limit = found
        if limit < used + _SPARE:
            raise OSError(errno.EMFILE, f"{os.strerror(errno.EMFILE)}. The limit is {limit}")


def explain_shortage(error: Exception) -> Fault | None:
    if not isinstance(error, OSError) or error.errno not in _SHORTAGES:
        return None
    message = f"{_SHORTAGES[error.errno]}, so the server could not be started."
    fix = "Turn off some connectors, or let them start on first use."
    return Fault(Cause.EXITED, message, fix, detail=describe(error))
