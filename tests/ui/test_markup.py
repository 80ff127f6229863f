"""What a server or a file says is shown letter for letter, and never read as markup."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument, QTextLayout
from PySide6.QtWidgets import QLabel, QTextEdit, QWidget

from moorings.ui.widgets.row_view import RowView
from tests.support.changing import Changing, tool
from tests.support.other_apps import install_app

MARKUP = "<b>bold</b> <a href=x>link</a> &amp; **stars**"


def shown_by_qt(tooltip):
    document = QTextDocument()
    document.setHtml(tooltip)
    return document.toPlainText()


def assert_plain(app):
    app.sees(MARKUP)
    for label in app.visible(QLabel):
        assert label.textFormat() is Qt.TextFormat.PlainText, label.text()
    assert app.visible(QTextEdit) == []
    tips = [each.toolTip() for each in app.visible(QWidget)]
    for model in (view.model() for view in app.visible(RowView)):
        places = map(model.index, range(model.rowCount()))
        tips += [model.data(place, Qt.ItemDataRole.ToolTipRole) for place in places]
    for tip in (each for each in tips if "bold" in each):
        assert MARKUP in shown_by_qt(tip)


@pytest.mark.slow
def test_descriptions_answers_and_changes(launch, tmp_path, monkeypatch):
    answer = {"content": [{"type": "text", "text": MARKUP}], "isError": True}
    whoami = tool("whoami", f"{MARKUP} " * 9, answers=answer, title=MARKUP)
    server = Changing(tmp_path, whoami, tool("save", MARKUP, reads=False))
    app = launch(notes=server.entry(trust="untrusted"))
    app.status_becomes("notes", "Connected")
    app.click_row("notes")
    app.choose("Effect", "Read-only")
    assert list(app.tools()) == ["whoami"]
    assert_plain(app)
    drawn = []
    monkeypatch.setattr(
        "moorings.ui.widgets.labels.QTextLayout",
        lambda text, font: drawn.append(text) or QTextLayout(text, font),
    )
    app.list("Tools").grab()
    assert any(text.startswith(MARKUP) for text in drawn)

    app.click("Choose a check")
    app.click("Find a check")
    app.wait(lambda: server.calls() and "Calling" not in app.text())
    assert any(each.text() == MARKUP for each in app.visible(QLabel, app.dialog))
    assert_plain(app)
    app.confirm("Cancel")

    server.offer(whoami, tool("one", MARKUP), tool("two", MARKUP))
    app.click("Review")
    app.click("One at a time")
    app.sees("1 of 2")
    assert MARKUP in app.find("What changed").toPlainText()
    assert_plain(app)


def test_the_import_list(launch):
    def account(key):
        return {"command": "absent", "args": [MARKUP], "env": {"API_KEY": f"sk-{key * 24}"}}

    install_app("cursor", **{f"{MARKUP}{key}": account(key) for key in "abcd"})
    app = launch()
    app.click("Review and import")
    app.sees("4 accounts")
    assert_plain(app)
