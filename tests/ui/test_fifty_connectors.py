"""The jobs of someone with 50 connectors and 1,500 tools, by clicks, which are counted."""

import os

import pytest
import yaml
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from moorings.connections.server_listing import ListingCache, ServerListing
from moorings.secrets.redaction import Redactor
from moorings.settings.parsing import parse_server
from moorings.tools.policies import Caller
from tests.support.changing import Changing, tool
from tests.support.commands import RawApp
from tests.support.other_apps import install_app

NOUNS = ("issue", "page", "comment", "user", "label", "file")
TOOLS = [
    tool(
        f"{verb}_{noun}",
        f"{verb.title()} a {noun}, and never delete it",
        reads=verb in ("get", "list"),
    )
    for verb in ("get", "list", "create", "update", "delete")
    for noun in NOUNS
]
NAMES = ["tickets-work", "tickets-home", *(f"service-{number:02}" for number in range(48))]


def fifty(home, folder):
    """They are asleep, with their lists saved, so that fifty processes need not start."""
    servers = {name: Changing(folder, *TOOLS).entry(lazy=True) for name in NAMES}
    servers["tickets-work"]["label"], servers["tickets-home"]["label"] = "Work", "Home"
    for name, entry in servers.items():
        ListingCache(home, Redactor()).write(parse_server(name, entry), ServerListing(TOOLS))
    return servers


class Clicks(QObject):
    def __init__(self):
        super().__init__()
        self._seen = set()

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.MouseButtonPress and isinstance(watched, QWidget):
            self._seen.add(event.timestamp())  # a press may be passed on to a parent
        return False

    def taken(self):
        count, self._seen = len(self._seen), set()
        return count


@pytest.fixture
def clicks(qapp):
    qapp.installEventFilter(counter := Clicks())
    yield counter
    qapp.removeEventFilter(counter)


def offered(app, caller):
    async def ask(hub):
        return [each["name"] for each in hub.serving.definitions(caller)]

    return app.core.submit(ask).result()


def test_the_four_jobs(launch, home, tmp_path, clicks):
    (shop := tmp_path / "shop").mkdir()
    for each in ("cursor", "zed"):
        install_app(each)
    app = launch(serving=True, **fifty(home, tmp_path))
    assert len(offered(app, Caller("anyone"))) == 1500

    app.click("Apps")
    app.click_app("cursor")
    app.click("Read-only")
    app.wait(lambda: len(offered(app, Caller.of("cursor"))) == 50 * 12)
    app.sees("Changed what is offered to Cursor")
    assert 0 < clicks.taken() <= 4

    app.click("Apps")
    app.click_app("zed")
    app.click("Give it no connectors")
    app.sees("Offered no tools")
    for name in NAMES[2:5]:
        app.click_row(name, "switch", within="Toolsets")
    app.wait(lambda: len(offered(app, Caller.of("zed"))) == 90)
    assert clicks.taken() <= 8
    ours = yaml.safe_load(home.config_file.read_text())["moorings"]
    assert ours["apps"]["zed"] == {"only": [f"mcp-{name}" for name in NAMES[2:5]]}

    app.click("Tools")
    QTest.mouseClick(app.find("Search tools"), Qt.MouseButton.LeftButton)
    app.type("Search tools", "delete")
    app.click("Select all")
    app.click("Switch off")
    app.sees("Switched off 300 tools for all apps")
    assert clicks.taken() <= 4
    left = offered(app, Caller("anyone"))
    assert (len(left), any("delete" in name for name in left)) == (1200, False)
    app.click("Undo")
    app.wait(lambda: len(offered(app, Caller("anyone"))) == 1500)
    app.type("Search tools", "")
    app.choose("Effect", "Read-only")
    assert {row.name.split("_")[0] for row in app.page.list.rows} == {"get", "list"}
    app.choose("Effect", "Not marked")
    assert len(app.page.list.rows) == 50 * 18
    clicks.taken()

    with RawApp("--app", "cursor", cwd=shop) as cursor, RawApp(cwd=os.environ["HOME"]) as desktop:
        assert "mcp_tickets_home_get_issue" in app.meanwhile(cursor.tools)
        app.meanwhile(desktop.tools)
        app.click("Apps")
        app.open_tab("Projects")
        app.click_row(str(shop), within="Your projects")
        app.click_row("tickets-home", "switch", within="Toolsets")
        app.wait(lambda: cursor.notified("tools/list_changed"))
        assert clicks.taken() <= 8
        assert {e.split("_")[2] for e in app.meanwhile(cursor.tools) if "tickets" in e} == {"work"}
        app.sees("raw (over stdio) has not told Moorings of any project")


def test_a_selection_changes_as_one_and_has_one_undo(launch, home, tmp_path):
    app = launch(**fifty(home, tmp_path))
    before, rows = home.config_file.read_text(), app.list("Your connectors")
    app.settle()
    for name, key in ((NAMES[1], "ControlModifier"), (NAMES[4], "ShiftModifier")):
        place, modifier = rows.place_of(name).center(), Qt.KeyboardModifier[key]
        QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, modifier, place)
    app.click("Turn off")
    app.sees("Turned off 4 connectors")
    assert [name for name, each in app.servers.items() if "enabled" in each] == NAMES[1:5]
    app.click("Undo")
    app.wait(lambda: home.config_file.read_text() == before)

    place = rows.place_of(NAMES[2]).center()
    QApplication.sendEvent(
        rows.viewport(),
        QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, rows.mapToGlobal(place)),
    )
    app.pick("Remove")
    app.sees("Removed 4 connectors")
    assert len(app.servers) == 46
    app.click("Undo")
    app.wait(lambda: home.config_file.read_text() == before)
    app.wait(lambda: len(rows.rows) == 50)
    app.choose("Sort", "By name")
    app.wait(lambda: rows.rows[-1].key == "tickets-work" or rows.is_under_pointer)
    app.choose("Show", "Off")
    app.sees("None of your connectors match")


def test_a_second_account_gets_a_label_and_a_name_that_tools_can_have(launch, tmp_path):
    app = launch(github=Changing(tmp_path, tool("get_me"), tool("drop", reads=False)).entry())
    app.click_row("github")
    app.open_tab("Settings")
    app.click("Duplicate…")
    app.find("Name").setText("工单")
    app.confirm("Duplicate")
    app.wait(lambda: "mcp_github_2_get_me" in offered(app, Caller("anyone")))
    assert app.servers["github-2"]["label"] == "工单"
    app.sees("github-2 · 工单")

    app.open_tab("Tools")
    app.choose("Preset", "Nothing destructive")
    app.sees("does not say what 1 tool can do")
    app.confirm("Confirm")
    assert app.servers["github-2"]["tools"] == {
        "marks": {"drop": "destructive"},
        "exclude": ["drop"],
    }
