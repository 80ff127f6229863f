import time
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from moorings.base.status import Status
from moorings.health import notifier
from moorings.history.database import HistoryDatabase
from moorings.history.model import BarStatus, StatusSpan
from moorings.history.store import history_path
from moorings.history.writer import HistoryWriter
from moorings.secrets.redaction import Redactor
from moorings.ui.health.wording import clock, share
from moorings.ui.widgets.layouts import Scroller
from tests.support.changing import Changing, tool
from tests.support.servers import Journal, scripted
from tests.support.window import LEFT

WHOAMI = {"tool": "whoami"}


def test_a_problem_shows_its_line_and_its_button_fixes_it(launch, keyring, home, monkeypatch):
    monkeypatch.setattr(notifier, "INTERVALS", notifier.Intervals(settle=0.2))
    home.env_file.write_text("KEY=revoked-0123456789\n")
    keyed = scripted("--needs-key", "isError", env={"API_KEY": "${KEY}"}, health=WHOAMI)
    app = launch(fine=scripted(health=WHOAMI), notes=keyed)
    app.wait(lambda: any("notes is failing" in t.text for t in app.window.context.toasts.showing))
    assert app.find("Health").attention == 1
    app.click("Health")
    app.sees("1 of 2")
    app.wait(lambda: [row.key for row in app.page.table.rows] == ["notes", "fine"])
    app.click("Show the log line: notes")
    app.sees("status code 401 for key [REDACTED]")

    app.click("Replace secret: notes")
    app.type("KEY", "good-0123456789")
    app.confirm("Save")
    app.sees("2 of 2")
    assert "Replace secret" not in app.text()
    assert "no check" not in app.text()
    app.choose("Period", "7 days")
    app.sees("No calls in 7 days")
    assert "Memory" in app.page.table.rows[0].spoken
    app.click_row("fine", within="Health of each connector")
    assert app.page.title == "Connectors"
    assert app.page.panel.isVisible()


def test_edit_opens_at_a_row_for_the_key_that_the_server_asked_for(launch, keyring):
    asking = scripted("--say", "Error: SEARCH_API_KEY is required", "--exit", 1)
    app = launch(size=(900, 600), search=asking)
    app.click("Health")
    app.click("Edit environment: search")
    app.wait(lambda: app.dialog)
    field = QApplication.focusWidget()
    assert field.accessibleName() == "Variable value"
    app.wait(lambda: not field.visibleRegion().isEmpty())
    app.paste("dummy-0123456789")
    app.confirm("Save")
    assert app.servers["search"]["env"] == {"SEARCH_API_KEY": "${SEARCH_API_KEY}"}
    assert app.window.client.snapshot.secrets == ("SEARCH_API_KEY",)


def test_an_unused_connector_is_offered_sleep_once(launch, home):
    recorder = HistoryWriter(HistoryDatabase(history_path(home)), Redactor())
    recorder.add(partial(StatusSpan, "idle", Status.CONNECTED, time.time() - 40_000, time.time()))
    recorder.close()
    app = launch(idle=scripted())
    app.click("Health")
    app.sees("idle is running, but nothing uses it")
    app.sees("idle has no check")
    app.click("Choose a check: idle")
    app.wait(lambda: app.dialog)
    app.dialog.reject()
    app.click("Let it sleep")
    app.wait(lambda: "nothing uses it" not in app.text())
    assert (app.servers["idle"]["lazy"], app.servers["idle"]["idle_timeout_seconds"]) == (True, 900)


def test_many_problems_fold_and_a_broken_history_hides_none(launch, home):
    history_path(home).mkdir(parents=True)
    app = launch(**{f"s{number}": {"command": "no-such-program"} for number in range(7)})
    app.click("Health")
    app.sees("nothing is being recorded")
    app.click("Show all 7 problems")
    app.wait(lambda: app.text().count("Edit command") == 7)


def test_the_wheel_scrolls_the_page_from_over_the_table(launch):
    app = launch(
        size=(900, 600), **{f"s{n}": {"command": "x", "enabled": False} for n in range(20)}
    )
    app.click("Health")
    table, bar = app.page.table, app.visible(Scroller, app.page)[0].verticalScrollBar()
    app.wait(lambda: table.rows and bar.maximum())
    app.settle()

    def point_at_first_row():  # again and again, since the table moves while the page loads
        for x in (49, 50):  # Qt drops a move to where the pointer already is
            QTest.mouseMove(app.window.windowHandle(), table.mapTo(app.window, QPoint(x, 20)))
        return table.state_of(table.model().index(0)).hovered

    app.wait(point_at_first_row)
    over_a_row = table.mapTo(app.window, QPoint(50, 20))
    QTest.wheelEvent(app.window.windowHandle(), over_a_row, QPoint(0, -120))
    app.wait(bar.value)
    now_under = table.indexAt(table.mapFrom(app.window, over_a_row))
    assert now_under.row() > 0
    app.wait(lambda: table.state_of(now_under).hovered)
    app.click("Apps")
    app.click("Health")
    assert bar.value() == 0


def used(app, name, tool, times=1, **arguments):
    for _ in range(times):
        call = app.core.submit(lambda hub: hub.tools.call(f"mcp_{name}_{tool}", arguments, "zed"))
        app.wait(call.done)


def test_the_table_sorts_and_filters_and_its_header_stays(launch):
    off = {f"off-{n:02}": {"command": "x", "enabled": False} for n in range(20)}
    app = launch(size=(900, 600), quiet=scripted(), busy=scripted(health=WHOAMI), **off)
    app.status_becomes("busy", "Healthy")
    used(app, "busy", "echo", 3, text="hi")
    app.click("Health")
    page, names = app.page, lambda: [row.key for row in app.page.table.rows]
    app.find("Calls over time: 3 in all, 0 failed")
    app.sees("0 of 3 in 1 hour")  # which holds all there is
    assert app.text().count("2 of 2") >= 2  # here and in the sidebar
    app.click("Sort by calls")
    app.wait(lambda: names()[:2] == ["busy", "quiet"])
    app.click("Sort by connector")
    app.click("Sort by connector")
    app.wait(lambda: names()[:2] == ["quiet", "off-19"])

    body = app.visible(Scroller, page)[0]
    body.verticalScrollBar().setValue(page.table.mapTo(body.content, QPoint()).y() + 500)
    assert page.headings.mapTo(body, QPoint()).y() == 0
    for name in ("off-03", "off-02"):
        place = page.table.place_of(name).center()
        QTest.mouseClick(page.table.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, place)
    asking = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, page.table.mapToGlobal(place))
    QApplication.sendEvent(page.table.viewport(), asking)
    app.pick("Remove")
    app.wait(lambda: off.keys() - app.servers.keys() == {"off-02", "off-03"})
    app.choose("Status", "Healthy")
    app.wait(lambda: names() == ["busy"])
    app.type("Filter the connectors", "quiet")
    app.sees("No connector matches.")


def test_usage_names_the_callers_the_failures_and_what_nobody_calls(launch):
    app = launch(notes=scripted())
    app.status_becomes("notes", "Connected")
    used(app, "notes", "echo", 2, text="hi")
    used(app, "notes", "crash")
    app.status_becomes("notes", "Connected")
    app.click("Health")
    app.sees("1 crash in")
    app.click_row("notes", within="Health of each connector")
    for words in ("3 calls", "1 crash.", "Zed", "1 of 1 · 100%", "Switching off saves about"):
        app.sees(words)
    app.click("Switch off 9 tools")
    app.wait(lambda: len(app.servers["notes"].get("tools", {}).get("exclude", ())) == 9)
    app.sees("Switched off 9 tools")
    assert [e.text for e in app.window.context.toasts.showing if e.can_undo] == [
        "Switched off 9 tools"
    ]
    app.click("Undo")
    app.wait(lambda: not app.servers["notes"].get("tools", {}).get("exclude"))
    app.click("Activity")
    app.sees("notes crashed")


def test_many_checks_are_tried_used_or_skipped_in_one_dialog(launch, tmp_path):
    me = {"content": [{"type": "text", "text": '{"login": "work-bot"}'}]}
    known = Changing(tmp_path, tool("whoami", answers=me))
    app = launch(
        first=known.entry(), second=scripted(), third=scripted("--tools", '[{"name": "a"}]')
    )
    app.click("Health")
    app.sees("first and 2 others have no check")
    app.click("Choose checks")
    app.wait(lambda: app.dialog)
    assert known.calls() == []
    app.click("Try it: first")
    app.sees("It answered as work-bot.")
    app.click("Skip the rest")
    app.confirm("Use 1 check")
    app.sees("1 proven by a real call")
    assert "no check" not in app.text()
    assert [each.get("health") for each in app.servers.values()] == [WHOAMI, None, None]
    app.click_row("first", within="Health of each connector")
    app.sees("Local · work-bot")


def failing(text):
    return {"content": [{"type": "text", "text": text}], "isError": True}


def test_a_check_is_found_in_two_clicks_and_never_hides_a_rejected_key(launch, tmp_path):
    def server(name, *tools):
        (tmp_path / name).mkdir()
        return Changing(tmp_path / name, tool("ping"), tool("wipe", reads=False), *tools)

    shop = server(
        "shop", tool("whoami", answers=failing("No.")), tool("list_orders"), tool("stock")
    )
    dead = server("dead", tool("whoami", answers=failing("401 Unauthorized")), tool("list_plans"))
    bare = server("bare")
    app = launch(shop=shop.entry(), dead=dead.entry(), bare=bare.entry())
    for name in ("shop", "dead", "bare"):
        app.status_becomes(name, "Connected")

    app.click_row("shop", "remedy")
    app.sees("It calls whoami, list_orders and stock in turn")
    assert shop.calls() == []
    app.confirm("Find a check")
    app.status_becomes("shop", "Healthy")
    assert app.servers["shop"]["health"] == {"tool": "list_orders"}
    assert set(shop.calls()) == {"whoami", "list_orders"}
    app.click("Undo")
    app.status_becomes("shop", "Connected")

    app.click_row("dead", "remedy")
    app.click("Find a check")
    app.sees("401 Unauthorized")
    app.confirm("Cancel")
    app.click_row("bare", "remedy")
    app.sees("Health check for bare")
    assert "Find a check" not in app.text()  # a ping proves nothing
    app.confirm("Cancel")

    app.click("Health")
    app.click("Choose checks")
    app.click("Try them all")
    app.wait(lambda: len(dead.calls()) == 2 and app.find("Try them all").isEnabled())
    app.confirm("Use 1 check")
    assert [e.get("health") for e in app.servers.values()] == [{"tool": "list_orders"}, None, None]
    assert (set(dead.calls()), bare.calls()) == ({"whoami"}, [])


def test_cancel_stops_trying_them_all(launch, tmp_path):
    journal = Journal(tmp_path / "journal")
    second = Changing(tmp_path, tool("whoami"))
    app = launch(first=scripted(*journal.flags), second=second.entry())
    for name in ("first", "second"):
        app.status_becomes(name, "Connected")
    app.click("Health")
    app.click("Choose checks")
    app.find("Try them all")
    app.meanwhile(app.core.submit(lambda hub: hub.tools.call("mcp_first_freeze", {}, "zed")).result)
    app.click("Try them all")
    app.sees("Trying 1 of 2")
    app.wait(lambda: len(journal("tools/call")) == 2)
    app.confirm("Cancel")
    app.wait(lambda: journal("notifications/cancelled"))
    app.click("Choose checks")
    app.wait(app.find("Try them all").isEnabled)
    assert (len(journal("tools/call")), second.calls()) == (2, [])
    assert not any("health" in each for each in app.servers.values())


def test_the_bars_begin_with_the_first_record(launch, home):
    recorder = HistoryWriter(HistoryDatabase(history_path(home)), Redactor())
    recorder.add(
        partial(StatusSpan, "notes", Status.HEALTHY, time.time() - 7200, time.time() + 3600)
    )
    recorder.close()
    app = launch(notes={"command": "x", "enabled": False})
    app.click("Health")
    app.wait(lambda: app.page.table.rows)
    bars = app.page.table.rows[0].figures.bars
    assert {bar.seen for bar in bars} == {BarStatus.WORKING}
    assert app.page.headings.span == f"Since {clock(bars[0].start)}"


def test_a_degraded_connector_says_why_and_can_be_dismissed(launch, tmp_path):
    refusal = {
        "content": [{"type": "text", "text": "permission denied for table a"}],
        "isError": True,
    }
    app = launch(shop=Changing(tmp_path, tool("query", answers=refusal)).entry())
    app.status_becomes("shop", "Connected")
    used(app, "shop", "query", 3)
    app.status_becomes("shop", "Degraded")
    app.sees("0 of 1 ready")
    app.click("Health")
    app.sees("It said: “permission denied for table a”")
    app.click("Dismiss: shop")
    app.sees("1 of 1 ready")


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [share(part) for part in (0, 0.00001, 0.99999, 1)] == ["0%", "0.1%", "99.9%", "100%"]
