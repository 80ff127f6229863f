"""Every screen works by keyboard, has names for screen readers, and fits a small window."""

import sys
from functools import partial

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QFont, QFontDatabase, QFontInfo
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QApplication, QWidget

from moorings.ui.theme.fonts import Type, font
from moorings.ui.widgets.labels import Label, Paragraph
from tests.support.other_apps import install_app
from tests.support.servers import scripted

LONG = "a-connector-with-a-name-far-too-long-to-fit-" * 2
WIDE, TALL = "DejaVu Sans", "Open Sans"  # the second has the line height of Noto Sans


def screens(app):
    """Visit every screen and dialog."""
    app.status_becomes(LONG, "Needs you")
    app.status_becomes("notes", "Connected")
    yield "yours"
    app.type("Search connectors and the catalog", "no such thing")
    app.sees("None of your connectors match")
    yield "no match"
    app.type("Search connectors and the catalog", "")
    for name in (LONG, "notes"):
        app.click_row(name)
        for tab in ("Tools", "Log", "Settings"):
            app.open_tab(tab)
            yield f"{tab} of {name}"
        for button in ("Edit", "Set UNSET_KEY" if name == LONG else "Choose a check"):
            app.click(button)
            app.wait(lambda: app.dialog)
            yield button
            app.click("Cancel")
        app.click("Close details")
    app.open_tab("Catalog")
    yield "catalog"
    app.click_row("filesystem", "connect", within="Catalog")
    yield "install"
    app.click("Cancel")
    app.click("Add")
    yield "paste"
    app.paste('{"a": {"command": "one", "env": {"KEY": "${A}"}}, "b": {"command": "two"}}')
    app.find("Add 2 connectors")
    yield "several"
    app.click("Cancel")
    app.click("Settings")
    with app.home.config_file.open("a") as file:
        file.write("# a second version, so that the versions can be cleared\n")
    app.wait(app.find("Clear the versions").isEnabled)
    yield "settings"
    app.click("Choose a model…")
    yield "model"
    app.click("Cancel")
    app.click("Stop using…")
    yield "stop using"
    app.click("Cancel")
    app.window.close()
    yield "closing"
    app.click("Cancel")
    for page in ("Plugins", "Tools", "Health", "Activity", "Help"):
        app.click(page)
        yield page
    yield from app_screens(app)


def app_screens(app):
    app.click("Apps")
    app.click("Import servers")
    app.find("Import 1 server")
    yield "import"
    app.click("Cancel")
    app.click_app("cursor", "Connect")
    app.find("The change")
    yield "connect"
    app.click("Connect")
    app.find("Not now")
    yield "take over"
    app.confirm("Take over 1 server")
    app.window.context.toasts.dismiss_all()
    yield "apps"
    app.click_app("cursor")
    yield "toolsets"
    app.click_row("spare", "switch", within="Toolsets")
    app.find("Undo")
    app.window.context.toasts.dismiss_all()
    app.open_tab("Search")
    app.click("Tool search")
    app.sees("With search: ")
    yield "search"
    app.open_tab("Setup")
    yield "setup"
    app.click("Disconnect…")
    yield "disconnect"
    app.click("Cancel")


@pytest.fixture
def open_busy_window(launch, monkeypatch):
    monkeypatch.setattr("moorings.ui.widgets.toast._SECONDS", 600)  # none goes in mid-walk
    servers = {LONG: scripted(env={"API_KEY": "${UNSET_KEY}"}, colour="x"), "notes": scripted()}
    servers["spare"] = scripted("--many", 2)  # it stays in the app's `moorings` entry
    install_app("cursor", notes=scripted(), **{LONG[:60]: {"command": LONG}})
    return lambda size: launch(size, **servers)


@pytest.fixture
def system_font(qapp):
    usual = qapp.font()

    def choose(family, pixels):
        if sys.platform != "linux" and not QFontDatabase.hasFamily(family):
            pytest.skip(f"{family} is not installed")
        chosen = QFont(family)
        chosen.setPixelSize(pixels)
        assert QFontInfo(chosen).family() == family, "packaging/check.py installs this font"
        qapp.setFont(chosen)

    yield choose
    qapp.setFont(usual)


def controls(app):
    found = app.visible(QWidget, app.dialog)
    return [each for each in found if each.focusPolicy() & Qt.FocusPolicy.TabFocus]


def spoken_name(widget):
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def clipped(app):
    """Controls and text that are squeezed, or cut off anywhere but where scrolling reaches."""
    for widget in app.visible(QAbstractButton, app.dialog) + app.visible(Label, app.dialog):
        if isinstance(widget, Paragraph):
            squeezed = widget.height() < widget.heightForWidth(widget.width())
        else:
            needed = widget.minimumSizeHint().boundedTo(widget.maximumSize())
            squeezed = widget.width() < needed.width() or widget.height() < needed.height()
        outer, scrolls = widget.parentWidget(), False
        while outer and not squeezed:
            place = QRect(widget.mapTo(outer, QPoint()), widget.size())
            scrolls = scrolls or isinstance(outer.parentWidget(), QAbstractScrollArea)
            if scrolls:
                place = QRect(place.left(), 0, place.width(), 1)
            squeezed = not outer.rect().contains(place)
            outer = outer.parentWidget()
        if squeezed:
            yield spoken_name(widget)


def test_tab_reaches_every_control_and_each_has_a_name_and_shows_its_focus(open_busy_window):
    app = open_busy_window((1280, 800))
    for screen in screens(app):
        app.settle()
        wanted, reached, before = controls(app), set(), QApplication.focusWidget()
        for _ in wanted:
            app.press("Tab")
            reached.add(QApplication.focusWidget())
        assert [spoken_name(each) for each in wanted if each not in reached] == [], screen
        assert reached <= set(wanted), screen
        assert [each for each in wanted if not spoken_name(each)] == [], screen
        for control in wanted:
            control.setFocus(Qt.FocusReason.TabFocusReason)
            place = QRect(control.mapTo(app.window, QPoint()), control.size())
            is_on_toast = control.parentWidget().objectName() == "toast"  # it needs that behind it
            look = partial(app.window.grab, place) if is_on_toast else control.grab
            focused = look().toImage()
            control.clearFocus()
            assert look().toImage() != focused, (screen, spoken_name(control))
        before.setFocus()


@pytest.mark.parametrize(("family", "pixels"), [(WIDE, 13), (WIDE, 18), (TALL, 18)])
def test_nothing_is_clipped_in_the_smallest_window(system_font, open_busy_window, family, pixels):
    system_font(family, pixels)
    app = open_busy_window((900, 600))
    for screen in screens(app):
        app.settle()
        for _ in range(3):  # what has just arrived from the core is laid out from the inside out
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        assert (app.window.width(), app.window.height()) == (900, 600)
        assert list(clipped(app)) == [], screen


@pytest.mark.parametrize("family", [WIDE, TALL])
def test_the_first_screen_fits_with_a_large_font(system_font, launch, family):
    system_font(family, 18)
    app = launch((900, 600))
    app.sees("Welcome to Moorings")
    app.wait(lambda: not list(clipped(app)))


@pytest.mark.parametrize("family", [WIDE, TALL])
def test_what_is_below_banners_gives_way_to_them(system_font, open_busy_window, home, family):
    system_font(family, 18)
    app = open_busy_window((900, 600))
    app.sees("One step left")
    home.config_file.write_text("mcp_servers: [")
    app.find("Open file")
    app.wait(lambda: not list(clipped(app)))
    app.type("Search connectors and the catalog", "no such thing")
    app.sees("None of your connectors match")
    app.wait(lambda: not list(clipped(app)))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems come with their fonts")
def test_the_machines_own_fonts_are_out_of_sight(qapp):
    assert not QFontDatabase.hasFamily("DejaVu Serif")  # it comes with the wide font
    assert QFontInfo(QFont("Sans Serif")).family() == WIDE
    assert QFontInfo(font(Type.CODE)).family() == "DejaVu Sans Mono"


@pytest.mark.quick
def test_no_widget_flashes_up_as_a_window_of_its_own(qapp, open_busy_window):
    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                shown.append(type(watched).__name__)
            return False

    shown, watcher = [], Watcher()
    qapp.installEventFilter(watcher)
    try:
        list(screens(open_busy_window((1280, 800))))
    finally:
        qapp.removeEventFilter(watcher)
    assert shown == ["MainWindow"]


def test_a_row_and_its_controls_work_from_the_keyboard(launch):
    app = launch(first=scripted(enabled=False), notes=scripted())
    app.status_becomes("notes", "Connected")
    app.page.list.setFocus(Qt.FocusReason.TabFocusReason)
    app.press("Down", "Return")
    assert app.row("notes").is_open
    app.press("Escape", "Right", "Return")
    app.sees("Health check for notes")
    app.press("Ctrl+N")  # a dialog is open, so shortcuts wait
    app.press("Escape")
    assert app.dialog is None
    app.press("Right", "Space")
    app.status_becomes("notes", "Off")
