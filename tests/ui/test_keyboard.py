"""Where the focus goes, for someone with no mouse."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from moorings.ui.dialogs.profile import NewProfileDialog
from moorings.ui.settings.history import ask_to_clear
from moorings.ui.widgets.row_view import WHOLE_ROW
from tests.support.servers import scripted


def focus_lands_on(app, name):
    control = app.find(name)
    app.wait(control.hasFocus)
    assert not control.visibleRegion().isEmpty()
    return control


def hold_down(key):
    again = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, autorep=True)
    QApplication.sendEvent(QApplication.focusWidget(), again)


def test_a_group_is_one_stop_and_the_arrows_choose_in_it(launch):
    app = launch((900, 600))
    app.press("Tab", "Down")
    assert app.page.title == "Plugins"
    focus_lands_on(app, "Plugins")
    app.press("Tab")
    focus_lands_on(app, "Profile: Default profile")

    app.press("Ctrl+7")
    focus_lands_on(app, "System")
    app.press("Right")
    app.wait(lambda: app.window.appearance.theme == "light")
    app.press("Tab", "Tab")
    switch = focus_lands_on(app, "Tell me when a connector breaks")
    app.wait(switch.isChecked)
    app.press("Return")
    app.wait(lambda: "notifications: false" in app.home.config_file.read_text())
    app.find("Keep for: 30 days")
    app.press("Tab", "Down")
    menu = QApplication.activePopupWidget()
    assert menu.activeAction().text() == "30 days"
    menu.close()
    app.settle()
    app.window.activateWindow()  # with no screen, Qt leaves the closed menu active
    app.wait(app.window.isActiveWindow)

    toasts = app.window.context.toasts
    app.wait(lambda: "Changed notifications" in [each.text for each in toasts.showing])
    app.click("Dismiss")  # the offer of Undo, which is the last stop while it shows
    app.find("Settings").setFocus()
    app.press("Shift+Backtab")
    focus_lands_on(app, "Stop using…")  # which the page has scrolled to


def test_the_focus_stays_near_when_its_control_goes_away(launch):
    app = launch(first=scripted(enabled=False), second=scripted(enabled=False))
    app.status_becomes("second", "Off")
    app.press("Ctrl+F", "Down")
    rows = focus_lands_on(app, "Your connectors")
    app.press("Return")
    app.open_tab("Settings")
    app.find("Remove").setFocus()
    app.press("Return")
    app.sees("Removed first")
    focus_lands_on(app, "Your connectors")
    assert rows.current.key == "second"
    assert rows.state_of(rows.currentIndex()).focused == WHOLE_ROW

    app.press("Tab")
    focus_lands_on(app, "Undo")
    hold_down(Qt.Key.Key_Return)
    app.press("Escape")
    focus_lands_on(app, "Your connectors")
    assert list(app.servers) == ["second"]


def test_a_dialog_that_closes_beneath_another_leaves_it_the_focus(launch):
    app = launch()
    app.press("Ctrl+F")
    beneath = ask_to_clear(app.window.context)
    NewProfileDialog(app.window.context)
    beneath.accept()
    app.settle()
    focus_lands_on(app, "Profile name")
    app.press("Escape")
    focus_lands_on(app, "Search connectors and the catalog")


def test_toasts_stay_small_and_do_not_push_out_an_undo(launch):
    app = launch((900, 600))
    toasts, undone = app.window.context.toasts, []
    toasts.say("Removed notes", ("Undo", lambda: undone.append("notes")))
    for number in range(3):
        toasts.report(f"Error {number}\n" * 500)
    assert min(toast.y() for toast in toasts.showing) > app.window.height() / 3
    app.press("Ctrl+Z")
    assert undone == ["notes"]
