"""With many long names, a large font or a small window, what matters stays in sight."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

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
    app = launch((900, 600), notes=scripted("--many", 30))
    app.status_becomes("notes", "Connected")
    app.click_row("notes")
    tools = app.list("Tools")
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
    assert [row.mark.title for row in app.page.list.rows] == [NAMES[13]]
    app.type("Filter projects", "no such folder")
    app.sees("No project matches")
