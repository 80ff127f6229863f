"""Plugins, toolsets and projects can be sorted, filtered, selected and given a context menu."""

import pytest
import yaml
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.plugins.samples import claude_plugin, skill
from tests.support.other_apps import install_app
from tests.support.servers import write_settings
from tests.ui.test_fifty_connectors import fifty


def select(app, view, *keys):
    app.settle()
    for key in keys:
        control, place = Qt.KeyboardModifier.ControlModifier, view.place_of(key).center()
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, control, place)


def from_menu(app, view, key, option):
    place = view.place_of(key).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, view.mapToGlobal(place))
    QApplication.sendEvent(view.viewport(), event)
    app.pick(option)


def keys(view):
    return [row.key for row in view.rows]


def ours(home):
    return yaml.safe_load(home.config_file.read_text()).get("moorings", {})


def test_projects(launch, home, tmp_path):
    shop, blog, docs = (str(tmp_path / name) for name in ("shop", "blog", "docs"))
    rules = {each: {"only": []} for each in (shop, blog, docs)}
    write_settings(home, {}, moorings={"projects": rules})
    app = launch()
    app.click("Apps")
    app.open_tab("Projects")
    projects = app.list("Your projects")
    app.choose("Sort", "By name")
    assert keys(projects) == [blog, docs, shop]
    select(app, projects, blog, shop)
    app.click("Read-only")
    app.sees("Made 2 projects read-only")
    assert {name for name, each in ours(home)["projects"].items() if "read_only" in each} == {
        blog,
        shop,
    }
    app.click("Undo")
    app.wait(lambda: ours(home)["projects"] == rules)
    from_menu(app, projects, docs, "Clear rules")
    app.wait(lambda: keys(projects) == [blog, shop])


@pytest.mark.slow
def test_toolsets(launch, home, tmp_path):
    for each in ("cursor", "zed"):
        install_app(each)
    app = launch(**dict(list(fifty(home, tmp_path).items())[:9]))
    app.click("Apps")
    app.click_app("cursor")
    toolsets = app.list("Toolsets")
    app.choose("Sort", "By name")
    assert keys(toolsets)[-2:] == ["tickets-home", "tickets-work"]
    app.type("Filter connectors", "tickets")
    before = toolsets.pos()
    for name in keys(toolsets):
        app.click_row(name, within="Toolsets")  # at its left end, on the tick box
    app.click("Leave out")
    assert toolsets.pos() == before
    app.find("Undo")
    assert ours(home)["apps"] == {"cursor": {"without": ["mcp-tickets-home", "mcp-tickets-work"]}}
    from_menu(app, toolsets, "tickets-home", "Give only these")
    app.wait(lambda: "only" in ours(home)["apps"]["cursor"])
    app.click_app("zed")
    assert not toolsets.selected


@pytest.mark.slow
def test_plugins(launch, tmp_path):
    app = launch()
    for name in "baced":
        kit = str(claude_plugin(tmp_path / name, {}, skill(f"notes-{name}"), name=name))
        fetch = app.core.submit(
            lambda h, kit=kit: h.plugins.fetch(kit, "", "", tmp_path, str, ask=False)
        )
        app.meanwhile(fetch.result)
    app.click("Plugins")
    plugins = app.list("Your plugins")
    assert keys(plugins) == list("decab")
    app.choose("Sort", "By name")
    assert keys(plugins) == list("abcde")
    app.click_row("a", "step", within="Your plugins")
    app.click("Connect now")
    app.confirm("Done")
    select(app, plugins, "a", "b")
    for button, on in (("Skills off", False), ("Skills on", True)):
        app.click(button)
        app.sees(f"Turned {button.split()[1]} the skills of a")
        skills = {each.name: each.skills_on for each in app.window.client.snapshot.plugins}
        assert (skills["a"], skills["b"]) == (on, None)  # nobody has agreed to the second's

    from_menu(app, plugins, "b", "Remove")
    app.sees("Removed 2 plugins")
    app.find("Remove: c")  # the few that are left are cards again
    app.click("Undo")
    app.wait(lambda: len(plugins.rows) == 5)
    app.type("Search plugins", "notes-d")
    assert keys(plugins) == ["d"]
    app.click_row("d", within="Your plugins")
    app.find("Remove: d")
    app.click("All plugins")
    assert app.window.focusWidget() is plugins
