from pathlib import Path

import pytest
from PySide6.QtTest import QTest

from tests.plugins.samples import claude_plugin
from tests.support.changing import Changing, tool
from tests.support.servers import text_of

LOOK, SAVE = tool("look", "Look at a note"), tool("save", "Save a <b>note</b>", reads=False)


@pytest.fixture
def server(tmp_path):
    return Changing(tmp_path, LOOK, SAVE)


@pytest.fixture
def app(launch, server):
    app = launch(notes=server.entry(trust="untrusted"))
    app.status_becomes("notes", "Connected")
    return app


def call(app, caller="cursor", **arguments):
    return app.core.submit(lambda hub: hub.tools.call("mcp_notes_save", arguments, caller))


def test_no_stray_key_allows_a_call(app, server):
    waiting = call(app, text="<i>a\u202eb</i>")
    app.sees("Allow this call from Cursor?")
    assert r'"text": "<i>a\u202eb</i>"' in app.text()
    allow = app.find("Allow once")
    app.wait(allow.isEnabled)
    app.press("Return", "Enter", "Space", "Y", "A", "Alt+A", "Ctrl+Return")
    assert not allow.isEnabled()
    app.wait(allow.isEnabled)
    allow.setFocus()
    QTest.keyClicks(allow, "x")
    app.press("Space", "Return")
    app.settle()
    assert not waiting.done()
    app.press("Escape")
    app.wait(waiting.done)
    assert "denied" in text_of(waiting.result())
    assert server.calls() == []


def test_a_waiting_call_does_not_rely_on_a_notification(app, monkeypatch):
    alerted = []
    monkeypatch.setattr("PySide6.QtWidgets.QApplication.alert", alerted.append)
    monkeypatch.setattr(app.window.tray, "notify", lambda title, text: True)  # and none shows
    app.window.hide()
    app.wait(lambda: not app.window.isActiveWindow())
    waiting = call(app)
    app.sees("Allow this call from Cursor?")
    assert alerted == [app.window]
    app.click("Deny")
    app.wait(waiting.done)


def test_requests_come_one_at_a_time_and_go_when_withdrawn(app, server):
    first = call(app)
    app.sees("from Cursor")
    second, third = call(app, "zed"), call(app, "codex")
    app.sees("2 more")
    first.cancel()
    app.sees("from Zed")
    app.click("Allow once")
    app.sees("from Codex")
    app.confirm("Always allow")
    app.wait(lambda: second.done() and third.done())
    assert server.calls() == ["save", "save"]

    app.click_row("notes")
    app.open_tab("Settings")
    app.click("Take back save from Codex")
    app.wait(lambda: "For Codex" not in app.text())
    again = call(app, "codex")
    app.confirm("Deny")
    assert again.result(10)["isError"]


def test_a_huge_value_hides_no_other_argument(app):
    waiting = call(app, text="x" * 3_000_000, path="/etc/hosts")
    app.sees("Very long values are shortened")
    assert '"path": "/etc/hosts"' in app.text()
    assert "[2,980,000 characters left out]" in app.text()
    waiting.cancel()


def test_changes_are_reviewed_from_the_tools_tab(app, server):
    server.offer(tool("look", "Look at <b>every</b> note"), SAVE, tool("extra"))
    app.sees("2 held for review")
    assert [row.connector.remedy for row in app.page.list.rows] == ["review_tools"]
    app.click_row("notes")
    app.sees("2 tools are held")
    app.click_tool("look", "review")
    app.sees("Look at a <b>every</b> note")
    app.press("Return")
    app.confirm("Accept")
    app.sees("1 tool is held")
    app.click("Review")
    app.sees("its calls need no approval")
    app.confirm("Accept")
    app.wait(lambda: "review" not in app.text())


def test_the_why_card_answers_and_its_button_mends(launch, server):
    app = launch(notes=server.entry(tools={"exclude": ["look"]}))
    app.status_becomes("notes", "Connected")
    app.click("Health")
    app.type("Tool name", "look")
    app.choose("App:", "Zed")
    app.sees("The tool is switched off")
    app.click("Switch it on")
    app.sees("Zed has never asked Moorings for its tools")
    app.click("Go to Apps")
    assert app.page.title == "Apps"


def test_changes_are_accepted_one_at_a_time(app, server):
    server.offer(tool("look", "Look at all"), SAVE, tool("extra"), tool("more"))
    app.sees("3 held for review")
    app.click_row("notes")
    app.click("Review")
    app.click("One at a time")
    app.sees("1 of 3")
    assert "extra" not in app.find("What changed").toPlainText()
    app.click("Skip")
    app.click("Accept")
    app.sees("3 of 3")
    app.confirm("Not now")
    held = app.core.submit(lambda hub: hub.tools.changes("notes")).result(10)
    assert [each.tool for each in held] == ["look", "more"]


def test_a_strangers_plugin_is_read_first_and_then_asks_before_every_call(launch, tmp_path):
    app, kit = launch(), claude_plugin(tmp_path / "kit")
    app.core.submit(lambda hub: hub.plugins.fetch(str(kit), "", "", tmp_path, str, ask=True))
    app.click("Show its files")
    (shown,) = map(Path, app.desktop.opened)
    assert shown != kit
    assert (shown / "server.py").read_bytes() == (kit / "server.py").read_bytes()
    app.click("Trust this server")
    app.click("Ask before every call")
    app.click("Connect now")
    app.sees("It is ready for your apps.")
    app.confirm("Done")

    def echo():
        return app.core.submit(lambda hub: hub.tools.call("mcp_notes_echo", {"text": "hi"}, "zed"))

    waiting = echo()
    app.sees("You chose to be asked before every call")
    assert "Always allow" not in app.text()
    app.confirm("Deny")
    app.wait(waiting.done)
    app.click("Activity")
    app.sees("echo: Denied\nZed → notes · You denied it.")
    app.click_row(app.page.list.rows[0].key, within="Events")
    app.sees('"name": "mcp_notes_echo"')
    assert "the user" not in app.text()

    app.click("Connectors")
    app.click_row("notes")
    app.open_tab("Settings")
    app.click("Ask before every call")
    app.wait(lambda: not app.row("notes").connector.settings.confirm_every_call)
    assert not app.row("notes").connector.settings.trusted
    assert text_of(echo().result(10)) == "hi"
