"""What Moorings asks of an operating system. `moorings stdio` loads this, so it imports little."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    import threading
    from collections.abc import Callable, Collection, Mapping, Sequence
    from typing import Any, BinaryIO

    from moorings.system.protocols import Channel, Listener, ProcessTree

SECRET_SERVICE = "keyring.backends.SecretService.Keyring"
KEYCHAIN = "keyring.backends.macOS.Keyring"


class System(ABC):
    """A method that has a body does what is right where a system has nothing of the kind."""

    name: str  # as Python, Node.js and plugins' manifests spell it
    keyring_backend: str

    # Files

    @abstractmethod
    def data_folder(self) -> Path:
        """The usual place of Moorings' home."""

    def make_private_folder(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def real_path(self, path: str | Path) -> Path:
        """With links followed and names as the disk spells them, so that two can be compared."""
        return Path(os.path.realpath(path))

    def is_in_use(self, error: OSError) -> bool:
        """Say whether a file was refused only because another program has it open."""
        return False

    def lock_folder(self, path: os.PathLike[str], *, shared: bool = False) -> int | None:
        """Lock a folder itself, which outlasts anything that is deleted inside it.

        Return the descriptor that holds the lock, or raise BlockingIOError. Windows needs none,
        since it deletes no open file, and a network drive may give none.
        """
        return None

    def is_plain_name(self, name: str) -> bool:
        """Say whether one part of a path names a file in its folder, and nothing else."""
        return True

    def raise_open_file_limit(self, wanted: int) -> None:
        """Raises OSError or ValueError."""
        return

    def open_file_limit(self) -> tuple[int, int] | None:
        """How many files this process has open, and how many it may."""
        return None

    # Programs

    venv_program = "bin/{}"  # inside a Python environment
    node_program = "bin/node"  # inside a download of Node.js
    npm_cache = "~/.npm"
    has_login_shell = False

    def program_endings(self, env: Mapping[str, str]) -> list[str]:
        """The endings that make a file a program. With none, its mode does."""
        return []

    def variable_name(self, name: str) -> str:
        """The one spelling for all that the system takes for the same variable."""
        return name

    def ask_login_shell(
        self, known: Mapping[str, str], seconds: float, unwanted: threading.Event
    ) -> dict[str, str] | None:
        """Ask the user's shell for its variables. A broken one gives none, and a slow one None."""
        return {}

    def session_variables(
        self, names: Collection[str], known: Mapping[str, str], starter_pid: str
    ) -> dict[str, str]:
        """Those of the desktop session, which the app that started us may have stripped."""
        return {}

    # The connection to the host

    @abstractmethod
    def host_address(self, folder: str) -> str:
        """For the host that keeps its files in a private folder. Raises ValueError if unsafe."""

    @abstractmethod
    def connect(self, address: str, folder: Path) -> Channel:
        """Raises OSError if no host of this user's is listening."""

    @abstractmethod
    def listen(self, address: str, folder: Path) -> Listener:
        """Call this with the host's lock held."""

    def _short_name(self, path: str) -> str:
        import hashlib

        return "moorings-" + hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:24]

    def take_turn_to_start(self, folder: Path) -> bool:
        """Say whether to start a host, or to wait for one that somebody else is starting."""
        return True

    # Processes

    def prepare_process(self) -> None:
        """Call this first, before any library is loaded."""
        return

    @abstractmethod
    async def spawn(
        self,
        protocol: Callable[[], asyncio.SubprocessProtocol],
        argv: Sequence[str],
        **options: Any,
    ) -> asyncio.SubprocessTransport:
        """Start a server with three pipes. Call `track` next, or it may never run."""

    @abstractmethod
    def track(self, pid: int) -> ProcessTree:
        """Raises OSError."""

    def is_stopped(self, pid: int) -> bool:
        """Say whether a signal has stopped the process."""
        return False

    def on_hangup(self, handle: Callable[[], None]) -> None:
        """Call `handle` when our terminal closes."""
        return

    @abstractmethod
    def start_detaching(self, argv: list[str], env: Mapping[str, str]) -> None:
        """Start a process of ours whose first act is `detach`."""

    @abstractmethod
    def detach(self, argv: list[str]) -> None:
        """Get out of reach of the app that started us, however that app ends its children.

        Where a process cannot do so itself, this starts `argv` in its place and exits.
        """

    def app_executable(self) -> str | None:
        """The program to run in place of `python -m moorings`, if that would lose our identity."""
        return None

    def runs_from_installer(self) -> bool:
        """Say whether this copy was opened without being installed, so that its path won't last."""
        return False

    def is_placeholder(self, program: str) -> bool:
        """Say whether a program only offers to install the real one."""
        return False

    def share_one_heap(self) -> None:
        """Call this before starting threads. They take turns, and a heap each costs memory."""
        return

    def release_memory(self) -> None:
        """Give freed memory back, where the allocator would keep it."""
        return

    # Standard streams

    def is_terminal(self, descriptor: int) -> bool:
        return os.isatty(descriptor)

    def is_closed_pipe(self, error: OSError) -> bool:
        return isinstance(error, BrokenPipeError)

    def has_no_reader(self, output: BinaryIO) -> bool:
        """Windows tells only when we write."""
        return False

    def show_failure(self, text: str) -> None:
        """Say why the window did not open, if we were started where nobody sees standard error."""
        return

    # The desktop

    has_dock = False
    names_its_screen = False  # in a variable, and may have none
    has_markup_in_notifications = False
    preferred_font = ""  # in place of the system's own, if it is installed

    def is_logging_out(self) -> bool:
        """Call this while handling a request to quit. Only a Dock sends one for another reason."""
        return True

    def keep_in_background(self) -> None:
        """Call this between making Qt's application and running it, so that it takes no focus."""
        return

    def can_notify(self) -> bool:
        """Qt says that it can, even where the system drops every notification."""
        return True

    # The network

    certificate_bundles: tuple[str, ...] = ()  # where the system's authorities may be, as a file
    port_option = "SO_REUSEADDR"  # lets us listen again at once, and nobody beside us

    def proxies(self) -> dict[str, str]:
        """By scheme, from the system's own settings and not from variables."""
        return {}

    def bypasses_proxy(self, host: str) -> bool:
        return False
