"""A host's life: start the core, lend the main thread to the window, and end everything."""

import contextlib
import gc
import signal
import sys
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING

from moorings.base.home import Home
from moorings.base.loading import loading_sdk
from moorings.host.lock import HostLock
from moorings.host.main_thread import MainThread
from moorings.host.state import HostState
from moorings.hub.thread import CoreThread
from moorings.ipc.client import spawn_host
from moorings.ipc.listener import bind
from moorings.system import system

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

# With Python 3.11's (700, 10, 10), calls in flight live through collections and so bring on full
# ones, which stop every thread for tens of milliseconds.
_COLLECT_AFTER = (5000, 1, 100)
# A call, or a paint, takes the interpreter many times. Python lets a busy thread keep it for 5 ms.
_SWITCH_SECONDS = 0.0005


class Host:
    def __init__(
        self,
        home: Home,
        lock: HostLock,
        *,
        port: int | None = None,
        on_serving: Callable[[str], None] = lambda url: None,
        foreground: bool = False,
    ) -> None:
        self._core = CoreThread(home, self._serve)
        self.screen = MainThread(self._core, self.quit)
        self.state = HostState(home, lock, bind(home), self.screen, port, on_serving, foreground)

    def run(self, *, screen: str | None = None, needs_screen: bool = False) -> int:
        """`screen` is "window" or "tray". Return once the host and its servers have gone."""
        system.share_one_heap()
        gc.set_threshold(*_COLLECT_AFTER)
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._handle_signals(survive_hangup=screen is not None)
        self._core.ready.add_done_callback(self._stop_if_failed)
        if screen != "window":  # else the window paints first: loading the SDK would slow it
            self._core.start()
        if screen:
            shown = self.screen.ask_for({}, window=screen == "window")
            if needs_screen:
                shown.add_done_callback(self._stop_if_failed)
        state = self.state
        try:
            self.screen.run()
        finally:
            self._core.stop()
            state.lock.release()
        if state.failure:
            raise state.failure
        if state.successor and not state.was_quit:
            flag = "--window" if state.successor_window else "--tray" if self.screen.in_use else ""
            spawn_host(state.home, "--successor", flag, command=state.successor)
        return 0

    def quit(self) -> None:
        self.state.quit()

    def _stop_if_failed(self, outcome: "Future[Hub] | Future[None]") -> None:
        if failure := outcome.exception():
            self.state.fail(failure)

    def _handle_signals(self, *, survive_hangup: bool) -> None:
        signal.signal(signal.SIGINT, lambda *_: self.quit())
        signal.signal(signal.SIGTERM, lambda *_: self.quit())
        # A handler, since our servers would inherit “ignore”.
        system.on_hangup(lambda: None if survive_hangup else self.quit())

    @contextlib.asynccontextmanager
    async def _serve(self, hub: "Hub") -> AsyncIterator[None]:
        with loading_sdk():  # on the core's thread, like the SDK itself
            from moorings.host.control_server import open_control_server

        async with open_control_server(self.state, hub):
            yield
