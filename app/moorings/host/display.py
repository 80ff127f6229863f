"""Whether a window can be opened. Qt aborts the whole process on a bad display."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Mapping

from moorings.base.environment import DESKTOP_VARIABLES
from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.ipc.client import own_command
from moorings.system import system

_TRIAL_SECONDS = 60
_SCREEN_VARIABLES = DESKTOP_VARIABLES | {"QT_QPA_PLATFORM", "QT_SCALE_FACTOR"}
_WITHOUT_A_SCREEN = (
    "To run Moorings without one, use `moorings serve`; `moorings --help` lists the rest."
)


def desktop_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in _SCREEN_VARIABLES if name in os.environ}


def require_a_screen(environment: Mapping[str, str]) -> None:
    named = any(environment.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if system.names_its_screen and not named:
        raise MooringsError(f"There is no screen to open a window on. {_WITHOUT_A_SCREEN}")


@contextlib.contextmanager
def trying_display(home: Home, desktop: Mapping[str, str]) -> Iterator[None]:
    """Try a display in a child process while the block runs, and only then make it our own."""
    environment = {**os.environ, **desktop}
    require_a_screen(environment)
    command = [*own_command(home), "host", "--try-display"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, env=environment, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE
    ) as trial:
        try:
            yield
        except ImportError as error:  # such as a system library that Qt needs
            trial.kill()
            raise no_window(str(error)) from None
        try:
            _, errors = trial.communicate(timeout=_TRIAL_SECONDS)
        except subprocess.TimeoutExpired:
            trial.kill()
            raise MooringsError(f"The screen did not answer. {_WITHOUT_A_SCREEN}") from None
    if trial.returncode:
        raise no_window(errors.decode(errors="replace").strip().partition("\n")[0])
    os.environ.update(desktop)


def no_window(reason: str) -> MooringsError:
    return MooringsError(f"A window could not be opened ({reason}). {_WITHOUT_A_SCREEN}")
