import socket

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from moorings.ui.widgets.code import CodeBlock
from tests.plugins.samples import (
    agent_plugin,
    all_text,
    bundle_folder,
    claude_plugin,
    claude_server,
    skill,
    stdio,
    stored,
    write,
    zipped,
)
from tests.support.servers import scripted

SOURCE = "Folder, file or git address"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "kit"


def install(app, source):
    app.click("Plugins")
    app.click("Install")
    app.type(SOURCE, str(source))
    app.click("Install")


def connected(app, source):
    install(app, source)
    app.sees("is installed")
    app.click("Connect now")
    app.sees("It is ready for your apps.")
    app.confirm("Done")


def drop(app, url):
    """Return whether the window took it."""
    data = QMimeData()
    data.setUrls([url])
    how = (Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, data, Qt.MouseButton.LeftButton)
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(500, 300), *how, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(app.window, event)
        if not event.isAccepted():
            return False
    return event.dropAction() == Qt.DropAction.CopyAction


def test_later_leaves_a_row_that_needs_you_and_runs_nothing(launch, folder, journal):
    app = launch()
    files = {**skill("release-notes"), "hooks/hooks.json": {}}
    install(app, claude_plugin(folder, {"notes": claude_server(*journal.flags)}, files))
    app.sees("It brings 1 connector and 1 skill. Nothing runs until you connect.")
    assert f"server.py --journal {journal.path}" in app.text()
    assert "Its hooks work only in Claude Code" in app.text()
    app.press("Return")  # a stray key is not a yes
    app.wait(lambda: app.dialog is None)
    app.click("Connectors")
    app.status_becomes("notes", "Needs you")
    assert not journal.path.exists()
    app.click_row("notes", "remedy")
    app.sees("is installed")
    app.click("Connect now")
    app.sees("listed, not proven by a call yet")
    app.confirm("Done")
    app.status_becomes("notes", "Connected")


def test_connect_now_shows_the_end_of_a_very_long_command(launch, folder):
    app = launch()
    install(app, claude_plugin(folder, {"notes": claude_server("x" * 20_000, "--the-end")}))
    app.sees("characters long. Scroll to read them all.")
    assert app.find("The whole text").toPlainText().endswith("x --the-end")


def test_a_right_click_copies_the_command(launch, folder):
    app = launch()
    install(app, claude_plugin(folder, {"notes": claude_server("--the-end")}))
    app.sees("--the-end")
    (block,) = app.visible(CodeBlock)
    spot = block.rect().center()
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(block, QContextMenuEvent(reason, spot, block.mapToGlobal(spot)))
    app.pick("Copy")
    assert QApplication.clipboard().text().endswith("server.py --the-end")


def test_a_dropped_bundle_asks_for_its_options_and_keeps_its_secret(keyring, launch, folder, home):
    options = {
        "key": {"title": "Access token", "sensitive": True, "required": True},
        "dirs": {"type": "directory", "title": "Folders", "multiple": True, "default": ["${HOME}"]},
        "debug": {"type": "boolean", "title": "Debug"},
    }
    args, env = ["${user_config.dirs}", "${user_config.debug}"], {"API_KEY": "${user_config.key}"}
    bundle = zipped(bundle_folder(folder, args, env, user_config=options))
    app = launch()
    assert not drop(app, QUrl("mailto:nobody@example.invalid"))
    assert drop(app, QUrl.fromLocalFile(bundle))
    app.click("Add another to Folders")
    app.paste(str(folder))
    app.click("Debug")
    app.click("Connect now")
    app.sees("“Access token” (key) needs a value.")
    assert app.find("Access token").hasFocus()
    app.type("Access token", "good-0123456789")
    assert "good-0123456789" not in app.text()
    app.click("Connect now")
    app.sees("It is ready for your apps.")
    endpoint = app.window.client.snapshot.connector("kit").settings.endpoint
    assert endpoint.args[2:] == ("${userHome}", str(folder), "true")
    assert keyring.values() == ["good-0123456789"]
    assert "good-0123456789" not in all_text(home)


def test_each_server_shows_its_own_result_and_a_variable_can_be_withheld(launch, folder, home):
    home.env_file.write_text("REGION=private\n")
    servers = {
        "notes": claude_server("${REGION:-none}"),
        "broken": {"command": "no-such-program-here"},
        "spare": claude_server(),
    }
    app = launch(notes=scripted())
    install(app, claude_plugin(folder, servers))
    app.sees("Replace your connector “notes”")
    app.click("Let it read REGION")
    app.click("Connect spare")
    app.click("Connect now")
    app.sees("1 of 2 ready.")
    assert "The program “no-such-program-here” was not found." in app.text()
    assert app.window.client.snapshot.connector("kit-notes").settings.endpoint.args[-1] == "none"
    app.click("Back")
    app.click("Connect broken")
    app.click("Connect now")
    app.sees("It is ready for your apps.")


def test_a_refusal_gives_its_reason_and_keeps_what_was_typed(launch, folder, home):
    app = launch()
    install(app, write(agent_plugin(folder), {"plugin.json": '{"name": "ki'}))
    app.sees("plugin.json is cut off")
    assert (app.find(SOURCE).text(), stored(home)) == (str(folder), [])
    agent_plugin(folder, {}, skill("notes"))
    app.click("Install")
    app.sees("It brings 1 skill. No app sees anything until you connect.")


def test_cancel_ends_a_download_and_leaves_nothing(launch, home):
    app = launch()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        install(app, f"http://127.0.0.1:{silent.getsockname()[1]}/kit.zip")
        app.sees("Downloading from 127.0.0.1…")
        with app.meanwhile(silent.accept)[0] as download, download.makefile("rb") as request:
            assert app.meanwhile(request.readline).startswith(b"GET /kit.zip")
            app.confirm("Cancel")
            download.settimeout(10)
            assert app.meanwhile(request.read).endswith(b"\r\n\r\n")  # and then it hung up
    app.wait(lambda: stored(home) == [])


def test_updating_replacing_and_removing_with_undo(launch, folder, home):
    app = launch()
    connected(app, agent_plugin(folder, version="1"))
    agent_plugin(folder, version="2")
    app.click("Update: kit")
    app.sees("Updated kit to 2")
    agent_plugin(folder, {"notes": stdio("--noise")}, version="3")
    app.click("Update: kit")
    app.sees("kit has changed")
    assert "run --noise" in app.text()
    app.confirm("Later")

    install(app, agent_plugin(folder.with_name("other"), version="9"))
    app.click("Replace it")
    app.confirm("Later")
    app.sees("9 · Agent Plugins")

    app.click("Remove: kit")
    app.sees("No plugins yet")
    app.click("Undo")
    app.click("Remove: kit")
    app.sees("Removed kit")
    app.window.context.toasts.dismiss_all()
    app.wait(lambda: stored(home) == [])


def test_a_collection_offers_its_plugins(launch, folder):
    for name in ("one", "two"):
        agent_plugin(folder / "plugins" / name, name=name)
    app = launch()
    install(app, folder)
    app.sees("It holds 2 plugins.")
    app.click("Choose one")
    app.wait(QApplication.activePopupWidget)
    menu = QApplication.activePopupWidget()
    place = menu.actionGeometry(menu.actions()[1]).center()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=place)
    app.sees("two is installed")
