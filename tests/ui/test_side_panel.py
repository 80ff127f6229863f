import pytest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.labels import wrapped_height
from tests.support.changing import Changing, tool
from tests.support.servers import Journal, scripted


@pytest.fixture
def opened(launch):
    def open_panel(entry, status="Connected"):
        app = launch(notes=entry)
        app.status_becomes("notes", status)
        app.click_row("notes")
        return app

    return open_panel


def stages(app):
    return [pill.accessibleName().split(" in ")[0] for pill in app.page.panel.stages.values()]


def switched_off(app):
    return {name for name, on in app.tools().items() if not on}


def test_tools_are_grouped_filtered_and_switched(opened):
    app = opened(scripted("--offers", "resources,prompts"))
    rows = app.list("Tools").rows
    assert [row.heading for row in rows if row.heading] == [
        "Read-only",
        "Destructive",
        "Not marked",
        "Also offers",
    ]
    assert [row.name for row in rows if row.destructive] == ["crash"]
    app.click_tool("echo")
    app.click_row("wrapper:prompts", "switch", within="Tools")
    app.wait(lambda: app.servers["notes"].get("tools") == {"exclude": ["echo"], "prompts": False})
    app.sees("10 of 11 on")
    app.choose("Effect", "Destructive")
    assert list(app.tools()) == ["crash"]
    app.choose("Effect", "Any effect")
    app.type("Filter tools", "save a")
    assert list(app.tools()) == ["write_note"]


def test_presets_and_the_choice_about_new_tools(opened):
    app = opened(scripted())
    app.choose("Preset", "Nothing destructive")
    app.sees("does not say what 4 tools can do")
    app.confirm("Confirm")
    app.wait(lambda: switched_off(app) == {"crash", "write_note"})
    app.click("New tools start on")
    app.wait(lambda: "include" in app.servers["notes"]["tools"])
    app.choose("Preset", "Read-only")
    app.sees("6 of 11 on")
    app.click_tool("echo")
    app.find("Preset: Custom")


def test_a_row_has_three_lines_of_its_description_and_opens_for_the_rest(opened, tmp_path):
    words = "Reads a note by its title. "
    sizes = {"short": 1, "medium": 5, "long": 30, "longer": 60}
    app = opened(Changing(tmp_path, *(tool(n, words * size) for n, size in sizes.items())).entry())

    def height(name):
        return app.list("Tools").place_of(f"tool:{name}").height()

    app.wait(lambda: height("medium") == height("long") == height("longer"))
    three_lines = height("long")
    assert three_lines >= 20 + wrapped_height("1\n2\n3", Type.SMALL, 300)
    app.click_tool("long", "row")
    assert height("long") >= 20 + wrapped_height(words * 30, Type.SMALL, 384)
    app.click_tool("long", "row")
    assert height("long") == three_lines
    assert not switched_off(app)


def test_thousands_of_tools_keep_their_place_when_one_is_switched(opened):
    app = opened(scripted("--many", 3000))
    app.settle()
    app.click_tool("tool_2500")
    place = app.list("Tools").place_in_window()
    app.sees("2,999 of 3,000 on")
    app.find("Undo")
    app.settle()
    assert not place.isEmpty()
    assert app.list("Tools").place_in_window() == place


def test_a_fault_has_its_stage_its_fix_and_raw_text_to_copy(opened):
    app = opened(scripted("--needs-key", "isError", health={"tool": "whoami"}), "Failing")
    assert stages(app) == ["Reach: passed", "Handshake: passed", "List: passed", "Call: failed"]
    app.sees(app.row("notes").connector.fault.fix)
    app.click("Details")
    app.click("Copy")
    assert "status code 401" in QApplication.clipboard().text()


def test_check_now_and_refresh_make_the_real_call(opened, tmp_path):
    journal = Journal(tmp_path / "journal")
    app = opened(scripted(*journal.flags, health={"tool": "whoami"}), "Healthy")
    first = app.row("notes").connector.answered_at
    app.click("Check now")
    app.wait(lambda: app.row("notes").connector.answered_at != first)
    assert journal.calls() == ["whoami"] * 2
    app.find("Check now")
    app.press("F5")
    app.wait(lambda: journal.calls() == ["whoami"] * 3)


def test_the_log_follows_the_server(opened):
    app = opened(scripted("--say", "hello there"))
    app.open_tab("Log")
    app.sees("hello there")
    seen = app.text().count("hello there")
    app.click_row("notes", "switch")
    app.status_becomes("notes", "Off")
    app.click_row("notes", "switch")
    app.wait(lambda: app.text().count("hello there") > seen)


def test_a_traceback_keeps_its_shape_in_the_log_and_a_copy_has_every_time(opened):
    app = opened(scripted("--say", "    return pool.acquire()"))
    app.open_tab("Log")
    app.sees("[stderr]\n    return pool.acquire()")
    log = app.find("Log", QPlainTextEdit)
    assert log.lineWrapMode() is QPlainTextEdit.LineWrapMode.NoWrap
    app.click("Wrap lines")
    assert log.lineWrapMode() is QPlainTextEdit.LineWrapMode.WidgetWidth
    app.click("Copy")
    assert "[stderr]     return pool.acquire()" in QApplication.clipboard().text()


def test_behaviour_applies_at_once(opened):
    app = opened(scripted())
    app.open_tab("Settings")
    app.click("Start on first use")
    app.click("Trust this server")
    app.choose("Stop when idle", "15 minutes")
    app.choose("Let long calls go on", "Up to 30 minutes")
    wanted = {"lazy": True, "trust": "untrusted", "idle_timeout_seconds": 900}
    wanted["timeout_with_progress"] = 1800
    app.wait(lambda: app.servers["notes"] == scripted(**wanted))


def test_a_health_check_has_a_form_and_keeps_what_was_typed(opened):
    app = opened(scripted())
    app.click("Choose a check")
    app.find("Tool: whoami (suggested)")
    app.choose("Tool", "write_note")
    app.sees("This tool may change things.")
    app.choose("Tool", "echo (suggested)")
    app.click("Raw JSON")
    app.type("Arguments as JSON", '{"text": ahoy}')
    app.type("Text the answer must contain", "ahoy")
    app.click("Save")
    app.sees("not JSON")
    app.type("Arguments as JSON", "{}")
    app.click("Form")
    app.type("text", "ahoy")
    app.confirm("Save")
    app.status_becomes("notes", "Healthy")
    check = {"tool": "echo", "arguments": {"text": "ahoy"}, "expect": "ahoy"}
    assert app.servers["notes"]["health"] == check
    app.open_tab("Settings")
    app.click("Change")
    assert app.find("text").text() == "ahoy"


def test_a_failed_check_leads_on_to_the_connectors_settings(opened):
    app = opened(scripted(health={"tool": "whoami", "expect": "nobody"}), "Failing")
    app.click("Choose a check")
    app.click("Edit the connector")
    assert app.find("Command").text() == app.servers["notes"]["command"]


def test_remove_can_be_undone_and_only_then_takes_the_secret(keyring, opened, home):
    app = opened(scripted(env={"API_KEY": "${NOTES_KEY}"}), "Needs you")
    app.sees("What you enter is kept in your keyring.")
    assert "moorings secret" not in app.text()
    assert stages(app)[0] == "Reach: waits for you"
    app.open_tab("Settings")
    app.click("Set NOTES_KEY")
    app.type("NOTES_KEY", "good-0123456789")
    app.confirm("Save")
    app.sees("In your keyring")
    before = home.config_file.read_text()
    app.click("Remove")
    app.sees("Welcome to Moorings")
    app.click("Undo")
    app.status_becomes("notes", "Connected")
    assert home.config_file.read_text() == before
    app.click("Remove")
    app.click("Dismiss")
    app.wait(lambda: not app.window.client.snapshot.secrets)
    assert not keyring.values()
