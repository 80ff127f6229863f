import base64
import json

import pytest
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from tests.support.changing import Changing, tool
from tests.support.servers import Journal, scripted

SEARCH = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "description": "Words to look for"},
        "limit": {"type": "integer", "default": 10, "maximum": 50},
        "order": {"enum": ["newest", "oldest"]},
        "archived": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "kinds": {"type": "array", "items": {"enum": ["note", "task"]}},
        "filter": {"type": "object"},
    },
    "required": ["query"],
}


@pytest.fixture
def trying(launch):
    def open_tab(entry, key):
        app = launch(notes=entry)
        app.status_becomes("notes", "Connected")
        app.click_row("notes")
        app.open_tab("Try")
        pick(app, key)
        return app

    return open_tab


def pick(app, key):
    app.click_row(key, within="Things to try")


def result(app):
    return app.find("Result", QPlainTextEdit).toPlainText()


def png():
    image, data = QImage(40, 30, QImage.Format.Format_RGB32), QBuffer()
    image.fill("teal")
    image.save(data, "PNG")
    return base64.b64encode(data.data().data()).decode()


def test_the_form_and_raw_json_make_the_same_call(trying, tmp_path):
    server = Changing(tmp_path, tool("search", inputSchema=SEARCH))
    app = trying(server.entry(), "tool:search")
    app.type("limit", "99")
    app.click("Run")
    app.sees("This is required.")
    app.sees("It must be at most 50.")
    assert server.calls() == []

    for name, text in {"query": "007", "limit": "0", "tags": "a\nb", "filter": '{"x": 1}'}.items():
        app.type(name, text)
    app.choose("archived", "No")
    app.click("task")
    app.click("Run")
    sent = {"query": "007", "limit": 0, "archived": False, "tags": ["a", "b"]}
    sent |= {"kinds": ["task"], "filter": {"x": 1}}
    assert json.loads(result(app)) == sent

    app.click("Raw JSON")
    assert json.loads(app.find("Arguments as JSON").toPlainText()) == sent
    app.type("Arguments as JSON", '{"query": 7}')
    app.click("Form")
    app.sees("cannot hold these exact arguments")
    app.click("Run")
    assert result(app) == '{"query": 7}'
    app.click("Use as health check")
    app.status_becomes("notes", "Healthy")
    assert app.servers["notes"]["health"] == {"tool": "search", "arguments": {"query": 7}}
    assert "Try" in [use.app for use in app.window.client.snapshot.apps]


def test_images_json_and_secrets_in_a_result(trying, home, tmp_path):
    home.env_file.write_text("KEY=good-4f9a8b7c6d5e\n")
    content = [
        {"type": "image", "mimeType": "image/png", "data": png()},
        {"type": "image", "mimeType": "image/png", "data": "bm90IGFuIGltYWdl"},
        {"type": "text", "text": "<b>key</b> good-4f9a8b7c6d5e"},
        {"type": "resource", "resource": {"uri": "a:b", "mimeType": "text/csv", "blob": "MSwy"}},
    ]
    server = Changing(tmp_path, tool("shot", answers={"content": content}))
    app = trying(server.entry(env={"KEY": "${KEY}"}), "tool:shot")
    app.click("Run")
    app.find("An image of 40 by 30 pixels")
    app.sees("1 image cannot be shown")
    app.click("Text")
    assert result(app) == "<b>key</b> [REDACTED]\n\n1,2"
    app.click("JSON")
    app.click("Copy")
    assert json.loads(QApplication.clipboard().text())["content"][2]["text"].endswith("[REDACTED]")

    app.click("Raw JSON")
    app.type("Arguments as JSON", '{"q": "good-4f9a8b7c6d5e"}')
    app.click("Run")
    app.click("Use as health check")
    app.sees("must not go into config.yaml")
    assert "health" not in app.servers["notes"]


def test_progress_shows_and_cancel_reaches_the_server(trying, tmp_path):
    journal = Journal(tmp_path / "journal")
    app = trying(scripted(*journal.flags), "tool:sleep")
    app.type("seconds", "60")
    app.type("steps", "600")
    app.press("Return")
    app.sees("% · step")
    app.click("Back to the list")
    pick(app, "tool:sleep")
    app.confirm("Cancel")
    app.sees("Cancelled")
    app.wait(lambda: journal("notifications/cancelled"))


def test_resources_and_prompts(trying):
    app = trying(scripted("--offers", "resources,prompts"), "tool:echo")
    app.click("Back to the list")
    app.click("Resources")
    pick(app, "template:note://{id}")
    app.type("id", "a b")
    app.click("Read")
    assert result(app) == "note://a%20b of []"
    app.click("Back to the list")
    app.click("Prompts")
    pick(app, "prompt:greet")
    app.type("who", "you")
    app.click("Get prompt")
    assert result(app) == "user:\nHello, you"


def test_it_obeys_switches_and_trust_as_an_app_does(trying):
    app = trying(scripted(trust="untrusted", tools={"exclude": ["write_note"]}), "tool:write_note")
    assert not app.find("Run").isEnabled()
    app.click("Back to the list")
    assert [row.key for row in app.list("Things to try").rows if not row.on] == ["tool:write_note"]
    app.click_row("tool:write_note", within="Things to try")
    app.click("Switch it on")
    app.click("Run")
    app.sees("Allow this call from Try?")
    app.confirm("Deny")
    assert result(app) == "You denied it."
    assert {"Denied", "Failed", "JSON"} & set(app.text().splitlines()) == {"Denied"}
    app.click("Run")
    app.confirm("Allow once")
    assert result(app) == "done"
    app.click("Use as health check")
    app.sees("This tool may change things.")
