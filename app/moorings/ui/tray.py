"""The icon in the desktop's tray, which is there whether or not the window is."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, QRect
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from moorings.hub.snapshot import Snapshot
from moorings.system import system
from moorings.ui.theme.icons import app_icon, paint_icon
from moorings.ui.theme.palette import LIGHT, Tone
from moorings.ui.widgets.buttons import add_menu_item
from moorings.ui.widgets.painting import paint_box
from moorings.ui.wording import serving, worst_status

_SIDE = 64
_SIGNS = {
    Tone.BAD: "mdi6.close-thick",
    Tone.WARNING: "mdi6.exclamation-thick",
    Tone.INFO: "mdi6.sync",
}


class Tray(QObject):
    def __init__(
        self,
        parent: QObject,
        title: str,
        on_open: Callable[[], object],
        on_quit: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        self.tone = Tone.NEUTRAL
        self._title = title
        self._on_open = on_open
        self.menu = QMenu()
        self._status = self.menu.addAction("Starting…")
        self._status.setEnabled(False)
        self.menu.addSeparator()
        add_menu_item(self.menu, f"Open {title}", on_open)
        add_menu_item(self.menu, f"Quit {title}", on_quit)
        self.icon = QSystemTrayIcon(_picture(self.tone), self)
        self.icon.setToolTip(title)
        self.icon.setContextMenu(self.menu)
        self.icon.activated.connect(self._activated)
        self.icon.messageClicked.connect(lambda: on_open())
        self.icon.show()  # with no tray yet, as early in a login, Qt waits for one

    @property
    def exists(self) -> bool:
        return QSystemTrayIcon.isSystemTrayAvailable()

    def display(self, snapshot: Snapshot) -> None:
        worst = worst_status(snapshot)
        if worst.tone is not self.tone:
            self.tone = worst.tone
            self.icon.setIcon(_picture(worst.tone))
        if (line := f"{worst.text} · {serving(snapshot).text}") != self._status.text():
            self._status.setText(line)
            self.icon.setToolTip(f"{self._title}: {line}")

    def notify(self, title: str, text: str) -> bool:
        """Return whether the desktop was able to take it."""
        if not (self.exists and QSystemTrayIcon.supportsMessages() and system.can_notify()):
            return False
        body = html.escape(text, quote=False) if system.has_markup_in_notifications else text
        self.icon.showMessage(title, body, app_icon())
        return True

    def remove(self) -> None:
        self.icon.hide()
        self.menu.deleteLater()

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS a click opens the menu.
        if reason is QSystemTrayIcon.ActivationReason.Trigger and not system.has_dock:
            self._on_open()


def _picture(tone: Tone) -> QIcon:
    """The logo, with a sign in its corner unless all is well."""
    pixmap = app_icon().pixmap(_SIDE, _SIDE)
    pixmap.setDevicePixelRatio(1)
    if tone in _SIGNS:
        side = pixmap.width() * 5 // 8
        spot = QRect(pixmap.width() - side, pixmap.height() - side, side, side)
        inset = side // 5
        with QPainter(pixmap) as painter:
            paint_box(painter, spot, side / 2, LIGHT.ink(tone), LIGHT.surface, side / 12)
            sign = spot.adjusted(inset, inset, -inset, -inset)
            paint_icon(painter, sign, _SIGNS[tone], LIGHT.surface)
    return QIcon(pixmap)
