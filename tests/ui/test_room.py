"""With many long names, a large font or a small window, what matters stays in sight."""

import json

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFrame

from moorings.ui.dialogs.server import FoundServer
from moorings.ui.widgets.cards import PickCard
from moorings.ui.widgets.labels import ElidedLabel
from tests.support.changing import Changing, tool
from tests.support.other_apps import install_app
from tests.support.servers import scripted, write_settings
from tests.ui.test_reach import WIDE, clipped, system_font  # noqa: F401

SIXTEEN_POINTS = 21  # in pixels
NAMES = [
    f"acme-postgres-analytics-{place}-{stage}"
    for place in ("eu-west", "us-east", "eu-east", "us-west")
    for stage in ("production", "staging", "development", "test")
]


def area(app, widget):
    return QRect(widget.mapTo(app.window, QPoint()), widget.size())


def is_covered(app, widget):
    toasts = app.window.context.toasts.showing
    return any(area(app, toast).intersects(area(app, widget)) for toast in toasts)


def test_a_toast_covers_no_control(system_font, launch):  # noqa: F811
    system_font(WIDE, 18)
    app = launch((900, 600), **{name: {"command": "x", "enabled": False} for name in NAMES})
    toasts, whole = app.window.context.toasts, app.page.height()
    app.click_row(NAMES[0], "switch")
    app.find("Undo")
    app.wait(lambda: not is_covered(app, app.page))
    assert not is_covered(app, app.find("Quit Moorings").parentWidget())
    assert list(clipped(app)) == []
    toasts.dismiss_all()
    app.wait(lambda: app.page.height() == whole)

    app.click("Apps")
    app.click("Another app")
    app.click("Copy entry")
    app.sees("Copied the entry")
    assert not any(is_covered(app, each) for each in app.visible(QAbstractButton, app.dialog))
    app.confirm("Done")
    app.wait(lambda: not is_covered(app, app.page))


@pytest.mark.parametrize("page", ["Connectors", "Health"])
def test_similar_names_are_painted_whole(launch, monkeypatch, page):
    app = launch((900, 600), **{name: {"command": "x", "enabled": False} for name in NAMES})
    app.click(page)
    view = app.list({"Connectors": "Your connectors", "Health": "Health of each connector"}[page])
    app.wait(lambda: view.rows)
    painted, draw = [], QPainter.drawText
    monkeypatch.setattr(QPainter, "drawText", lambda *a: painted.append(a[-1]) or draw(*a))
    view.grab()
    names = {text for text in painted if text.startswith("acme")}
    assert len(names) >= 8
    assert names <= set(NAMES)


def test_activity_tells_cut_names_apart(system_font, launch, monkeypatch):  # noqa: F811
    system_font(WIDE, SIXTEEN_POINTS)
    names = [
        f"acme-postgres-analytics-reporting-read-replica-eu-west-{e}" for e in ("live", "test")
    ]
    app = launch((900, 600), **{name: scripted() for name in names})
    app.click("Activity")
    for name in names:
        app.sees(f"{name} connected")
    painted, draw = [], QPainter.drawText
    monkeypatch.setattr(QPainter, "drawText", lambda *a: painted.append(a[-1]) or draw(*a))
    app.page.list.grab()
    cut = [text for text in painted if text.startswith("acme") and "…" in text]
    assert {text[-9:] for text in cut} == {"west-live", "west-test"}


def test_toolsets_count_as_connectors_do_and_show_many_rows(system_font, launch):  # noqa: F811
    system_font(WIDE, SIXTEEN_POINTS)
    install_app("cursor")
    notes = scripted("--many", 1, "--offers", "resources,prompts")
    app = launch(notes=notes, **{name: scripted(env={"A": "${UNSET}"}) for name in NAMES})
    app.status_becomes("notes", "Connected")
    assert app.row("notes").words.startswith("1 tool · ")
    app.click("Apps")
    app.click_app("cursor")
    app.sees("Offered 1 tool · ")
    app.sees("Moorings adds 4 tools to reach resources and prompts")
    toolsets = app.list("Toolsets")
    assert toolsets.rows[0].about.startswith("1 tool · ")

    def in_sight():
        shown = toolsets.viewport().visibleRegion().boundingRect()
        return sum(shown.contains(toolsets.place_of(row.key)) for row in toolsets.rows)

    app.wait(lambda: in_sight() >= 5)


def test_the_wheel_brings_a_panels_list_into_view_before_it_scrolls_it(system_font, launch):  # noqa: F811
    system_font(WIDE, 18)
    failing = scripted("--many", 30, "--needs-key", "isError", health={"tool": "tool_0"})
    app = launch((900, 600), notes=failing)  # its banner pushes the list down
    app.status_becomes("notes", "Failing")
    app.click_row("notes")
    tools = app.list("Tools")
    app.settle()  # or a layout that is still on its way could pass for the cramped one
    app.wait(lambda: 0 < tools.visibleRegion().boundingRect().height() < tools.height())
    while not tools.verticalScrollBar().value():
        over_it = tools.mapTo(app.window, tools.visibleRegion().boundingRect().center())
        QTest.wheelEvent(app.window.windowHandle(), over_it, QPoint(0, -120))
    assert tools.visibleRegion().boundingRect().height() == tools.height()


def test_many_projects_can_be_filtered(launch, home, tmp_path):
    projects = {str(tmp_path / name): {"read_only": True} for name in NAMES}
    write_settings(home, {}, moorings={"projects": projects})
    app = launch()
    app.click("Apps")
    app.open_tab("Projects")
    app.type("Filter projects", "us-west staging")
    assert [row.mark.title for row in app.list("Your projects").rows] == [NAMES[13]]
    app.type("Filter projects", "no such folder")
    app.sees("No project matches")


def is_whole(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


@pytest.mark.parametrize(("pixels", "least"), [(13, 12), (SIXTEEN_POINTS, 8)])
def test_an_import_shows_many_servers_and_where_each_is_from(system_font, launch, pixels, least):  # noqa: F811
    system_font(WIDE, pixels)
    install_app(
        "claude-desktop", **{e: {"command": "npx", "args": [f"@x/{e}"]} for e in NAMES[:12]}
    )
    app = launch()
    app.click("Review and import")
    app.find("Import 12 servers")
    app.wait(lambda: sum(map(is_whole, app.visible(PickCard))) >= least)
    origins = [each for each in app.visible(ElidedLabel) if each.text() == "From Claude Desktop"]
    assert [each.width() >= each.sizeHint().width() for each in origins] == [True] * 12
    app.click(f"Name and label of {NAMES[0]}")
    app.find("Label")


def test_a_toast_leaves_the_lowest_switch_under_the_pointer(launch):
    app = launch((900, 600), **{name: scripted(enabled=False) for name in NAMES})
    rows = app.list("Your connectors")
    app.sees("One step left")
    app.settle()
    view = rows.viewport()
    name = NAMES[12]
    rows.scrollTo(rows.model().find(name), rows.ScrollHint.PositionAtBottom)
    switch = rows.place_of(name, "switch").center()
    spot = view.mapTo(app.window, switch)
    assert spot.y() > app.window.height() - 30

    def is_in_place():
        now = view.mapTo(app.window, rows.place_of(name, "switch").center())
        return now == spot and app.window.childAt(spot) is view

    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=switch)
    app.find("Undo")
    app.settle()
    assert is_in_place()
    assert not is_covered(app, app.page)
    app.click("Dismiss")
    app.settle()
    assert is_in_place()


@pytest.mark.slow
def test_sixteen_points_fit_the_smallest_window(system_font, launch, tmp_path):  # noqa: F811
    system_font(WIDE, SIXTEEN_POINTS)
    notes = Changing(tmp_path, *(tool(f"get_{number}") for number in range(9)))
    app = launch((1050, 700), notes=notes.entry(), **{NAMES[0]: scripted(env={"A": "${UNSET}"})})
    app.status_becomes("notes", "Connected")
    app.click_row("notes")
    tools = app.list("Tools")

    def in_sight():
        shown = tools.viewport().visibleRegion().boundingRect()
        return sum(shown.contains(tools.place_of(row.key, "switch")) for row in tools.rows)

    app.wait(lambda: in_sight() >= 3)
    app.click("Choose a check")
    app.confirm("Cancel")
    app.click("Close details")

    app.window.setMinimumSize(900, 600)  # as on a screen that has no more
    app.window.resize(900, 600)
    app.click_row(NAMES[0], "remedy")
    app.confirm("Cancel")
    for page in ("Plugins", "Tools", "Apps", "Health", "Activity", "Settings", "Connectors"):
        app.click(page)
        app.settle()
        assert (page, list(clipped(app))) == (page, [])


@pytest.mark.slow
@pytest.mark.parametrize("count", [4, 20])
def test_cards_stay_in_place_while_they_are_added(launch, count):
    app = launch()
    app.click("Add")
    app.paste(json.dumps({f"s{n}": {"command": f"x{n}", "disabled": True} for n in range(count)}))
    app.find(f"Add {count} connectors")
    app.settle()
    cards, seen = app.visible(FoundServer), []
    sheet = app.dialog.findChild(QFrame, "sheet")
    before, height = [area(app, each) for each in cards], sheet.height()

    def look():
        if app.dialog:
            places = [area(app, each) for each in cards if each.isVisible()]
            seen.append((places == before, sheet.height() >= height))

    app.window.client.changed.connect(look)
    app.confirm(f"Add {count} connectors")
    assert len(app.servers) == count
    assert set(seen) == {(True, True)}
    app.sees(f"Added {count} connectors")
    app.click("Undo")
    app.wait(lambda: not app.servers)
