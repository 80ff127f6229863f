"""Closing the window keeps serving. Only Quit stops, after naming who is cut off."""

from moorings.system import system
from moorings.ui.theme.palette import Tone
from tests.support.commands import RawApp
from tests.support.servers import scripted, text_of


def tray_item(app, text):
    return next(each for each in app.window.tray.menu.actions() if each.text() == text)


def test_closing_keeps_serving_and_is_explained_once(launch, monkeypatch):
    monkeypatch.setattr(system, "has_dock", False)  # a Dock needs no explaining
    app = launch(serving=True, notes=scripted())
    with RawApp("--app", "cursor") as cursor:
        process = text_of(cursor.call("mcp_notes_process"))
        app.window.close()
        app.sees("This desktop has no tray")
        app.click("Close window")
        app.wait(app.window.isHidden)
        assert text_of(cursor.call("mcp_notes_process")) == process
        tray_item(app, "Open Moorings").trigger()
        app.sees("Serving 1 app")
    assert not app.shell.asked_to_quit
    app.quit()

    app = launch()
    app.window.close()
    assert app.window.isHidden()
    assert not app.shell.asked_to_quit


def test_quit_names_the_apps_that_it_cuts_off(launch):
    app = launch(serving=True, notes=scripted("--many", 4))
    with RawApp("--app", "zed") as zed:
        zed.tools()
    with RawApp("--app", "cursor") as cursor, RawApp("--app", "codex"):
        cursor.tools()
        app.sees("Serving 2 apps")
        app.click("Quit Moorings")
        app.sees("Cursor\n4 tools · listed just now")
        assert "Codex" in app.text()
        assert "Zed" not in app.text()
        app.press("Return")  # the safe answer has the focus
        app.window.hide()
        tray_item(app, "Quit Moorings").trigger()
        assert not app.shell.asked_to_quit
        app.click("Quit")
        app.wait(lambda: app.shell.asked_to_quit)


def test_with_no_app_to_cut_off_quit_does_not_ask(launch):
    app = launch()
    app.press("Ctrl+Q")
    app.wait(lambda: app.shell.asked_to_quit)


def test_the_tray_shows_the_worst_status(launch):
    waiting = scripted(env={"API_KEY": "${UNSET_KEY}"})
    app = launch(fine=scripted(), waiting=waiting, broken=scripted("--exit", 1))
    tray, pictures = app.window.tray, []
    for tone, name in ((Tone.BAD, "broken"), (Tone.WARNING, "waiting"), (Tone.GOOD, "fine")):
        app.wait(lambda tone=tone: tray.tone is tone)
        picture = tray.icon.icon().pixmap(32, 32).toImage()
        assert picture not in pictures
        pictures.append(picture)
        app.click_row(name, "switch")
    app.wait(lambda: tray.icon.toolTip() == "Moorings: Nothing is on · No app is using it")


def test_with_no_tray_a_notification_shows_in_the_window(launch):
    app = launch()
    app.window.context.notify("GitHub", "<b>is failing</b>")
    app.sees("GitHub: <b>is failing</b>")
