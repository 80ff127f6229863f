"""`run_window` needs a process of its own, since it makes the QApplication."""

import subprocess
import sys

import pytest

from moorings.ui.window import Placement

HOST = """
import sys, threading
from moorings.base.home import Home
from moorings.hub.thread import CoreThread
from moorings.ui.application import run_window

class Shell:
    def attach(self, show, close):
        print("SDK loaded:", "mcp" in sys.modules)
        core.start()
        self.close = close
        threading.Thread(target=lambda: (core.ready.result(), show(), close())).start()

core, shell = CoreThread(Home()), Shell()
code = run_window(core, shell)
shell.close()  # too late to matter, and harmless
core.stop()
sys.exit(code)
"""

DOCK = """
import asyncio
from PySide6.QtCore import Qt
from moorings.base.home import Home
from moorings.system import system
from moorings.hub.thread import CoreThread
from moorings.ui.application import Application, run_window
from moorings.ui.window import MainWindow

async def connect_an_app(hub):
    core.connection = hub.serving.usage.connected("cursor")
    core.connection.__enter__()

class Shell:
    def attach(self, show, close):
        core.start()
        self.close, self.task = close, asyncio.ensure_future(self.quit_from_the_dock())

    async def quit_from_the_dock(self):
        (window,) = (each for each in Application.topLevelWidgets() if isinstance(each, MainWindow))
        await window.client.ask(connect_an_app)
        while not (window.client.is_ready and window.client.snapshot.apps):
            await asyncio.sleep(0.01)
        window.close()
        print(window.isVisible())
        Application.instance().applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
        print(window.isVisible())
        Application.quit()  # Qt sends itself the event that macOS does
        print(type(window.dialog).__name__)
        system.is_logging_out = lambda: True
        Application.quit()

    def quit(self):
        print("quit")
        self.close()

system.has_dock, system.is_logging_out = True, lambda: False
core = CoreThread(Home())
run_window(core, Shell())
core.stop()
"""


@pytest.mark.slow
def test_the_dock_brings_the_window_back_and_asks_before_quitting_except_to_log_out(home):
    ran = subprocess.run([sys.executable, "-c", DOCK], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stdout.split()) == (0, ["False", "True", "QuitDialog", "quit"]), (
        ran.stderr
    )


def test_a_stored_file_that_cannot_be_read_is_named(launch, home):
    home.state.mkdir()
    (home.state / "allowed-calls.json").write_text('{"version": 99}')
    launch().sees("allowed-calls.json is from a newer Moorings")


@pytest.mark.slow
def test_the_host_can_raise_and_close_the_window_from_another_thread(home):
    ran = subprocess.run([sys.executable, "-c", HOST], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stdout.strip()) == (0, "SDK loaded: False"), ran.stderr
    assert "Traceback" not in ran.stderr
    assert Placement.load(home).geometry


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        '{"version": 1, "geometry": 7, "theme": "dark"}',
        '{"version": 1, "geometry": "zz\\ud800", "theme": "light"}',
        '{"version": 1, "geometry": "", "theme": ["pink"]}',
    ],
)
def test_a_damaged_record_of_the_last_window_is_ignored(launch, home, content):
    home.state.mkdir()
    (home.state / "window.json").write_text(content)
    launch().sees("Welcome to Moorings")


def test_a_switch_flipped_just_before_closing_is_saved(launch):
    app = launch(notes={"command": "no-such-program"})
    app.click_row("notes", "switch")
    app.quit()
    assert app.servers["notes"]["enabled"] is False


@pytest.mark.slow
def test_qt_does_not_watch_later_imports():
    code = (
        "import moorings.ui.application, linecache, wave; print(wave.__file__ in linecache.cache)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
