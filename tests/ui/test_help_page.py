import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtTest import QTest

from moorings.ui.help.manual import FOLDER, read_page
from moorings.ui.help.view import ManualView


def shows(app, words):
    app.wait(lambda: words in app.page.view.toPlainText())


def follow(app, words):
    shows(app, words)
    view = app.page.view
    cursor = view.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 2)
    view.setTextCursor(cursor)
    spot = view.cursorRect(cursor).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def top_line(app):
    return app.page.view.cursorForPosition(QPoint(20, 8)).block().text()


def test_the_manual_is_read_and_searched_with_no_browser(launch):
    app = launch((900, 600))
    app.click("Help")
    follow(app, "Quick start")
    shows(app, "1. Open Moorings")
    assert [each for each in app.page.view.page.pictures.values() if each.isNull()] == []
    follow(app, "bring them over")
    app.wait(lambda: top_line(app) == "Bring your servers over")
    app.click("Back")
    shows(app, "1. Open Moorings")
    assert app.page.view.verticalScrollBar().value() > 0

    app.type("Search the manual", "wrap lines")
    shows(app, "Log · The window")
    app.type("Search the manual", "**[no](such) thing")
    shows(app, "Nothing in the manual matches")
    app.type("Search the manual", "")
    shows(app, "1. Open Moorings")
    assert app.desktop.opened == []

    for link in ("file:///etc/passwd", "../../no-such-page.md", "https://example.com/"):
        app.page.view.anchorClicked.emit(QUrl(link))
    app.sees("only in Moorings’ source repository")
    assert app.desktop.opened == ["https://example.com/"]
    app.click("Connectors")
    app.press("F1")
    assert app.page.title == "Help"
    app.click("Contents")
    shows(app, "For contributors")
    app.page.view.setFocus()
    app.press("Right", "Right", "Return")
    shows(app, "Use two accounts of one service")


@pytest.mark.slow
def test_every_page_is_shown_to_its_end(qtbot):
    qtbot.addWidget(view := ManualView())
    for file in FOLDER.rglob("*.md"):
        view.show_page(page := read_page(file, 10))
        prose = re.sub(r"\]\(.*?\)|(?m:^```.*)|!\[[^]]*|<!--.*?-->|<br/>", " ", page.markdown)
        lost = set(re.findall(r"[a-z]{4,}", prose)) - set(
            re.findall("[a-z]{4,}", view.toPlainText())
        )
        assert lost == set(), file
