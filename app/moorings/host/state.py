"""How this host was started, and how it is to end."""

from collections.abc import Callable
from dataclasses import dataclass

from moorings.base.home import Home
from moorings.host.lock import HostLock
from moorings.host.main_thread import MainThread
from moorings.system.protocols import Listener


@dataclass
class HostState:
    home: Home
    lock: HostLock
    listener: Listener
    screen: MainThread
    port: int | None
    on_serving: Callable[[str], None]
    foreground: bool  # `serve`: it is never replaced, and opens no window unasked
    successor: list[str] | None = None  # the command that starts a newer version
    successor_window: bool = False
    was_quit: bool = False  # on purpose, so apps must not start another
    failure: BaseException | None = None

    @property
    def may_use_screen(self) -> bool:
        return self.screen.in_use or not self.foreground

    def quit(self) -> None:
        self.was_quit = True
        self.screen.close()

    def fail(self, failure: BaseException) -> None:
        self.failure = failure
        self.screen.close()
