"""The real window on the real core, driven as a person would: by what is written on things."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QUrl, Slot
from PySide6.QtGui import QCursor, QDesktopServices, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)
from qasync import QEventLoop

from moorings.base.files import when_not_in_use
from moorings.host.host import Host
from moorings.host.lock import claim
from moorings.hub.thread import CoreThread
from moorings.ui.dialogs.quitting import QuitDialog
from moorings.ui.widgets.row_view import WHOLE_ROW, RowView
from moorings.ui.widgets.tabbing import scroll_to
from moorings.ui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 20_000


class RecordingShell:
    def __init__(self):
        self.opened = []
        self.asked_to_quit = False

    def open_profile(self, name):
        self.opened.append(name)

    def quit(self):
        self.asked_to_quit = True


class Desktop(QObject):
    """Stands in for the browser and the editor."""

    def __init__(self):
        super().__init__()
        self.opened = []

    @Slot(QUrl)
    def open(self, url):
        self.opened.append(url.toLocalFile() or url.toString())


class Driver:
    def __init__(self, qtbot, home, size, *, start_core=True, serving=False):
        """`serving` makes this the profile's host, so that `moorings stdio` reaches it."""
        self.qtbot = qtbot
        self.home = home
        self.shell = RecordingShell()
        self.desktop = Desktop()
        for scheme in ("file", "http", "https"):
            QDesktopServices.setUrlHandler(scheme, self.desktop, "open")
        self.host = Host(home, claim(home)) if serving else None
        self.core = self.host._core if serving else CoreThread(home)
        self.window = MainWindow(QApplication.instance(), self.core, self.shell)
        # A menu that opens under the pointer, wherever the last test left it, ignores a click.
        QCursor.setPos(-100, -100)
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        if start_core:
            self.start_core()

    def start_core(self):
        self.core.start()
        self.wait(lambda: self.window.client.is_ready and self.page.first_run.grid.rows)

    def quit(self):
        if self.window is None:
            return
        self.window.ask_to_quit()
        if isinstance(self.dialog, QuitDialog):
            self.click("Quit")
        self.wait(lambda: self.shell.asked_to_quit)
        closing = asyncio.ensure_future(self.window.shut_down())
        self.wait(closing.done)
        if self.host:
            self.host.quit()
        self.core.stop()
        if self.host:
            self.host.state.lock.release()
        for scheme in ("file", "http", "https"):
            QDesktopServices.unsetUrlHandler(scheme)
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.window = None
        closing.result()

    # Looking

    @property
    def page(self):
        return self.window.page

    @property
    def dialog(self):
        return self.window.dialog

    @property
    def servers(self):
        """What config.yaml says now."""
        file = self.home.config_file
        return (yaml.safe_load(when_not_in_use(file.read_text)) if file.exists() else {}).get(
            "mcp_servers"
        ) or {}

    def wait(self, condition, ms=PATIENCE_MS):
        try:
            self.qtbot.waitUntil(lambda: bool(when_not_in_use(condition)), timeout=ms)
        except self.qtbot.TimeoutError:
            pytest.fail(f"Gave up waiting. The window says:\n{self.text()}")

    def meanwhile(self, blocking):
        """Run something that blocks, while the window goes on."""
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(blocking)
            self.wait(outcome.done)
            return outcome.result()

    def settle(self):
        self.qtbot.wait(30)
        for _ in range(20):  # new layouts take one turn for each level, however slow the machine
            QApplication.processEvents()

    def visible(self, kind, within=None):
        found = (within or self.window).findChildren(kind)
        return [widget for widget in found if widget.isVisible()]

    def text(self):
        """All that can be read in the window."""
        parts = [each.text() for each in self.visible(QLabel) + self.visible(QAbstractButton)]
        parts += [each.displayText() for each in self.visible(QLineEdit)]
        parts += [each.toPlainText() for each in self.visible(QPlainTextEdit)]
        parts += [row.spoken for view in self.visible(RowView) for row in view.rows]
        return "\n".join(filter(None, parts))

    def sees(self, words):
        self.wait(lambda: words in self.text())

    def row(self, name):
        return next((row for row in self.page.list.rows if row.key == name), None)

    def status_becomes(self, name, word, ms=PATIENCE_MS):
        self.wait(lambda: self.row(name) and f": {word}\n" in self.row(name).spoken, ms)

    def tools(self):
        """The switches on the Tools tab."""
        return {row.name: row.on for row in self.list("Tools").rows if not row.is_wrapper}

    def list(self, name):
        return self.find(name, RowView)

    def find(self, name, kind=QWidget, nth=-1):
        """Wait for a control with this label or accessible name. A dialog hides the rest."""
        self.wait(lambda: self._named(name, kind))
        return self._named(name, kind)[nth]

    def _named(self, name, kind):
        return [
            widget
            for widget in self.visible(kind, self.dialog)
            if name in (widget.accessibleName(), getattr(widget, "label", None))
        ]

    # Doing

    def click(self, name, nth=-1):
        def ready():  # found afresh, since a list may be built again before it is laid out
            found = self._named(name, QAbstractButton)
            return found and found[nth].isEnabled() and not found[nth].rect().isEmpty()

        self.wait(ready)
        QTest.mouseClick(self._named(name, QAbstractButton)[nth], LEFT)

    def confirm(self, name):
        """Press a dialog's button, and wait for the dialog to go."""
        self.click(name)
        self.wait(lambda: self.dialog is None)

    def click_row(self, name, control=WHOLE_ROW, within="Your connectors"):
        view = self.list(within)
        self.wait(lambda: any(row.key == name for row in view.rows))
        self.settle()
        view.scrollTo(view.model().find(name))
        place = view.place_of(name, control)
        spot = QPoint(place.left() + 12, place.center().y())
        QTest.mouseClick(view.viewport(), LEFT, pos=spot)

    def click_app(self, app, control=WHOLE_ROW):
        if control != WHOLE_ROW:
            self.wait(lambda: self.row(app) and self.row(app).step == control)
        self.click_row(app, WHOLE_ROW if control == WHOLE_ROW else "step", within="Your apps")

    def pick_file(self, path):
        self.wait(lambda: self.visible(QFileDialog))
        picker = self.visible(QFileDialog)[0]
        picker.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        picker.accept()

    def click_tool(self, name, control="switch"):
        self.click_row(f"tool:{name}", control, within="Tools")

    def open_tab(self, title):
        for bar in self.visible(QTabBar, self.dialog):
            for index in range(bar.count()):
                if bar.tabText(index).startswith(title):
                    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
                    return self.settle()
        return pytest.fail(f"No tab is called {title}")

    def type(self, name, text, nth=-1):
        field = self.find(name, nth=nth)
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        for number, line in enumerate(text.split("\n")):
            if number:
                QTest.keyClick(field, Qt.Key.Key_Return)
            QTest.keyClicks(field, line)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press(QKeySequence.StandardKey.Paste)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    def choose(self, button, option):
        """Pick from the menu of the button whose accessible name starts with `button`."""

        def matching():
            buttons = self.visible(QAbstractButton, self.dialog)
            return [each for each in buttons if each.accessibleName().startswith(button)]

        self.wait(matching)
        self.settle()
        scroll_to(matching()[0])  # Qt cuts short a menu that opens below the screen
        QTest.mouseClick(matching()[0], LEFT)
        self.pick(option)

    def pick(self, option):
        self.wait(QApplication.activePopupWidget)
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text() == option)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        assert QApplication.activePopupWidget() is not menu, f"The click missed {option}"


@contextlib.contextmanager
def loop_on_qt(app):
    """An asyncio loop that runs whenever a test lets Qt handle events."""
    loop = QEventLoop(app, already_running=True)
    try:
        yield loop
    finally:
        asyncio.events._set_running_loop(None)
        loop._after_run_forever()  # on Windows, this ends the thread that polls
        loop._QEventLoop__is_running = False  # `stop` would also end every later Qt loop
        loop.close()
