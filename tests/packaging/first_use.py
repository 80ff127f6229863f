"""Open the window of whichever installation runs this file, and connect Time with a click.

Arguments: where to save a picture of the window, and other catalog entries to connect.
Prints what it saw as JSON. It uses nothing that a bundle lacks, such as pytest or QtTest.
"""

import json
import sys
import time
from importlib.metadata import entry_points

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import moorings
from moorings.sources.catalog.library import load_catalog
from moorings.ui.theme.icons import icon
from moorings.ui.window import MainWindow

SECONDS = 240
PICTURE, *OTHERS = sys.argv[1:] or [None]
seen = {"package": moorings.__file__}


def is_drawn(picture):
    image = picture.pixmap(32).toImage()
    return any(image.pixelColor(x, x).alpha() for x in range(image.width()))


def click(widget, spot):
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    place = QPointF(spot), QPointF(widget.mapToGlobal(spot))
    for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
        QApplication.sendEvent(widget, QMouseEvent(kind, *place, left, left, plain))


def steps(window):
    """Yields whenever it has to wait."""
    while not (window.client.is_ready and window.page.first_run.grid.rows):
        yield
    yield  # for the layout
    entries = load_catalog().entries
    seen["catalog"] = sorted(entry.id for entry in entries)
    pictures = {entry.icon: icon(entry.icon, "black") for entry in entries if entry.icon}
    pictures["window"] = window.windowIcon()
    seen["blank icons"] = [name for name, picture in pictures.items() if not is_drawn(picture)]
    grid = window.page.first_run.grid
    for entry in ("time", *OTHERS):
        grid.scrollTo(grid.model().find(entry))
        click(grid.viewport(), grid.place_of(entry, "connect").center())
    while seen.get("row", "").count(": Healthy\n") <= len(OTHERS) or window.dialog:
        yield
        seen["row"] = "".join(row.spoken for row in window.page.list.rows)
    yield from [None] * 5  # for the picture: the side panel may only just have opened


def show_and_follow(window, show=MainWindow.show):
    show(window)
    walk, deadline, timer = steps(window), time.monotonic() + SECONDS, QTimer(window)

    def advance():
        if next(walk, "done") or time.monotonic() > deadline:
            timer.stop()
            if PICTURE:
                window.grab().save(PICTURE)
            print(json.dumps(seen), flush=True)
            window.ask_to_quit()

    timer.timeout.connect(advance)
    timer.start(100)


if __name__ == "__main__":
    MainWindow.show = show_and_follow
    (command,) = entry_points(group="gui_scripts", name="mooringsw")
    sys.argv = ["mooringsw"]
    command.load()()
