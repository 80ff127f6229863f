"""The main window: the sidebar, the open page, and the shortcuts."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast, get_args

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QPaintEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame

from moorings.base.errors import MooringsError
from moorings.base.files import read_record, write_record
from moorings.base.home import DEFAULT_PROFILE, Home
from moorings.settings.model import Theme
from moorings.system import system
from moorings.ui.apps.restarts import Restarts
from moorings.ui.connectors.page import ConnectorsPage
from moorings.ui.context import Context, Page, Shell
from moorings.ui.dialogs.quitting import KeepsRunningDialog, QuitDialog
from moorings.ui.hub_client import HubClient
from moorings.ui.pages import PAGES
from moorings.ui.sidebar import Sidebar
from moorings.ui.theme.appearance import Appearance
from moorings.ui.theme.fonts import px
from moorings.ui.tray import Tray
from moorings.ui.undo_offers import UndoOffers
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.layouts import Stack, column, row
from moorings.ui.widgets.tabbing import InputWatcher, focus_first, move_focus
from moorings.ui.widgets.toast import Toasts

if TYPE_CHECKING:
    from moorings.hub.thread import CoreThread


log = logging.getLogger(__name__)

_FILE = "window.json"
_VERSION = 1
P = TypeVar("P", bound=Page)

_FRAME = QSize(16, 48)  # what the desktop adds around a window, which is unknown until it shows


@dataclass(frozen=True)
class Placement:
    geometry: str = ""  # Qt's own record, in hex
    theme: Theme = "system"
    closing_explained: bool = False

    @staticmethod
    def load(home: Home) -> "Placement":
        record = read_record(home.state / _FILE, _VERSION) or {}
        if isinstance(record.get("geometry"), str) and record.get("theme") in get_args(Theme):
            explained = record.get("closing_explained") is True
            return Placement(record["geometry"], record["theme"], explained)
        return Placement()

    def save(self, home: Home) -> None:
        try:
            write_record(home.state / _FILE, _VERSION, asdict(self))
        except OSError as error:
            log.warning("The window's size could not be saved: %s", error)


class MainWindow(QFrame):
    painted = Signal()

    def __init__(self, app: QApplication, core: "CoreThread", shell: Shell) -> None:
        super().__init__()
        placement = Placement.load(core.home)
        self.appearance = Appearance(app, placement.theme, self)
        self.client = HubClient(core, self)
        profile = core.home.profile
        self.setWindowTitle("Moorings" if profile == DEFAULT_PROFILE else f"Moorings – {profile}")
        self.tray = Tray(self, self.windowTitle(), self.bring_forward, self.ask_to_quit)
        restarts = Restarts(self.client, self)
        self.context = Context(
            self.client, shell, self, Toasts(self), self.tray, restarts, self._open_by_title
        )
        self._app = app
        self._closing_explained = placement.closing_explained
        self._pages: dict[type[Page], Page] = {}
        self._stack = Stack()
        self._sidebar = Sidebar(self.context, self.ask_to_quit)
        toasts = self.context.toasts
        main = column(toasts.above, self._stack, toasts.below, gap=0, grow=self._stack)
        self.setLayout(row(self._sidebar, main, gap=0, grow=main))

        self.setObjectName("window")
        room = self.screen().availableSize() - _FRAME
        for_the_font = QSize(px(650), px(433)).boundedTo(room)
        self.setMinimumSize(for_the_font.expandedTo(QSize(900, 600)))
        if not self.restoreGeometry(QByteArray.fromHex(placement.geometry.encode(errors="ignore"))):
            self.resize(QSize(px(1280), px(800)).boundedTo(room))
        self._input = InputWatcher(self)
        self._add_shortcuts()
        self.client.changed.connect(self._display)
        self.client.failed.connect(self.context.toasts.report)
        self.client.changed.connect(self._start_asking, Qt.ConnectionType.SingleShotConnection)
        restarts.arose.connect(self._advise_restart)
        clock = QTimer(self, interval=60_000)  # an HTTP client stops counting with time alone
        clock.timeout.connect(self._display)
        clock.start()
        UndoOffers(self.client, self.context.toasts)
        self.client.open()
        self.client.start(relay_notices(self.context))
        self.client.start(self._report_unreadable_files())
        self._look_at_apps()
        self.open_page(ConnectorsPage)
        self.setFocus()

    @property
    def page(self) -> Page:
        return cast(Page, self._stack.currentWidget())

    @property
    def dialog(self) -> Dialog | None:
        """The one on top."""
        return next((each for each in self.findChildren(Dialog)[::-1] if each.isVisible()), None)

    def open_page(self, kind: type[P]) -> P:
        if kind not in self._pages:
            self._pages[kind] = kind(self.context)
            self._stack.addWidget(self._pages[kind])
        self._stack.setCurrentWidget(self._pages[kind])
        self._sidebar.select(kind.title)
        self._display()
        return cast(P, self.page)

    def bring_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def reopen(self, state: Qt.ApplicationState) -> None:
        """All that Qt tells of a click on the Dock's icon is that the application is active."""
        if state is Qt.ApplicationState.ApplicationActive and self.isHidden():
            self.bring_forward()

    def ask_to_quit(self) -> None:
        """Quit at once, unless that would cut an app off."""
        if not self.client.snapshot.served:
            self._begin_quitting()
            return
        self.bring_forward()
        if not isinstance(self.dialog, QuitDialog):
            QuitDialog(self.context, self._begin_quitting)

    async def shut_down(self) -> None:
        self.hide()
        self.tray.remove()
        geometry = bytes(self.saveGeometry().data()).hex()
        Placement(geometry, self.appearance.theme, self._closing_explained).save(self.client.home)
        await self.client.close()

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self._input)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Closing only hides the window. The first time, say so, unless a Dock shows it."""
        if not (self._closing_explained or system.has_dock or self._app.isSavingSession()):
            self._closing_explained = True
            text = "Your apps keep their tools. Open or quit it from its icon in the tray."
            if not self.tray.notify("Moorings keeps running", text):
                event.ignore()
                KeepsRunningDialog(self.context, self.close, self.ask_to_quit)
                return
        if isinstance(self.dialog, KeepsRunningDialog | QuitDialog):
            self.dialog.reject()
        self.context.toasts.dismiss_all()  # there is no Undo after this

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._look_at_apps()  # one may have rewritten its file while the user was in it

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self.dialog or self, forward)

    def _start_asking(self) -> None:
        """Only an open core has questions for the user, so their dialogs load after the rows."""
        from moorings.ui.plugins.install import IncomingPlugins
        from moorings.ui.server_requests.prompts import Prompter
        from moorings.ui.trust.approval import Approver

        IncomingPlugins(self.context, partial(self._open_by_title, "Plugins"))
        Approver(self.context)
        Prompter(self.context)
        QTimer.singleShot(0, self.client, self.client.changed.emit)  # they have missed this one

    def _enter_page(self, title: str) -> None:
        focus_first(self._open_by_title(title))

    def _open_by_title(self, title: str) -> Page:
        return self.open_page(PAGES[title].load())

    def _look_at_apps(self) -> None:
        self.client.start(self.client.ask(lambda hub: hub.apps.detect()))

    async def _report_unreadable_files(self) -> None:
        if troubles := await self.client.ask(lambda hub: hub.doctor.unreadable_files()):
            others = " The command “moorings doctor” lists more such files." * (len(troubles) > 1)
            self.context.toasts.report(troubles[0] + others)

    def _advise_restart(self, advice: str) -> None:
        if self.isVisible() and self.page.title != "Apps":
            self.context.toasts.say(advice)

    def _begin_quitting(self) -> None:
        self.context.toasts.dismiss_all()  # there is no Undo after this
        self.client.start(self._quit())  # queued behind the commands that those toasts have sent

    async def _quit(self) -> None:
        await self.client.let_changes_finish(seconds=2)
        self.context.shell.quit()

    def _display(self) -> None:
        if not self.client.is_ready:
            return
        snapshot = self.client.snapshot
        if snapshot.preferences.theme != self.appearance.theme:
            self.appearance.choose(snapshot.preferences.theme)
        self._sidebar.display(snapshot)
        self.tray.display(snapshot)
        self.page.display(snapshot)

    def _add_shortcuts(self) -> None:
        keys = QKeySequence.StandardKey
        self._bind(lambda: self.page.find_shortcut(), keys.Find)
        self._bind(lambda: self.open_page(ConnectorsPage).commands.add(), keys.New)
        self._bind(lambda: self.page.refresh_shortcut(), keys.Refresh, "Ctrl+R")
        self._bind(self.context.toasts.undo, keys.Undo)
        self._bind(partial(self._enter_page, "Settings"), keys.Preferences, "Ctrl+,")
        self._bind(partial(self._enter_page, "Help"), keys.HelpContents, "F1")
        self._bind(self.close, keys.Close)
        self._bind(self.ask_to_quit, keys.Quit, "Ctrl+Q")
        for number, title in enumerate(PAGES, start=1):
            self._bind(partial(self._enter_page, title), f"Ctrl+{number}")

    def _bind(self, act: Callable[[], object], *keys: QKeySequence.StandardKey | str) -> None:
        sequences = {
            sequence.toString(): sequence
            for key in keys
            for sequence in (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
        }
        shortcut = QShortcut(self)
        shortcut.setKeys(list(sequences.values()))
        shortcut.activated.connect(lambda: self.dialog or act())


async def relay_notices(context: Context) -> None:
    """Runs for as long as the window exists, shown or not."""
    while True:
        try:
            notice = await context.client.ask(lambda hub: hub.history.next_notice())
        except MooringsError:  # the core could not start, which the window says already
            return
        context.notify(notice.title, notice.text)
