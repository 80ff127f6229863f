import json
import sys

import pytest

from tests.support.servers import SCRIPTED, listening, scripted, write_settings

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def snippet(**servers):
    return json.dumps({"mcpServers": servers})


@pytest.mark.quick
def test_a_paste_fills_the_form_and_its_secret_goes_to_the_keyring(keyring, launch, home):
    app = launch()
    app.press("Ctrl+N")
    app.paste(snippet(notes=scripted(env={"GITHUB_TOKEN": TOKEN, "MODE": "fast"})))
    app.find("Variable name")
    assert TOKEN not in app.text()
    app.confirm("Add")
    app.status_becomes("notes", "Connected")
    assert app.servers["notes"]["env"] == {"GITHUB_TOKEN": "${GITHUB_TOKEN}", "MODE": "fast"}
    assert any(TOKEN in value for value in keyring.values())


def test_a_blank_in_a_readme_is_asked_for(keyring, launch):
    entry = scripted("--needs-key", "rpc", env={"API_KEY": "<YOUR_API_KEY>"})
    app = launch()
    app.click("Add")
    app.paste(snippet(notes=entry))
    assert app.find("Variable value").hasFocus()
    app.paste("good-0123456789")
    app.confirm("Add")
    app.status_becomes("notes", "Connected")
    assert any("good-0123456789" in value for value in keyring.values())


def test_an_example_path_is_queried_once_before_it_is_added(launch):
    app = launch()
    app.click("Add")
    app.paste(snippet(notes=scripted("/path/to/notes", enabled=False)))
    app.sees("Replace the example path")
    app.press("Return")
    app.sees("/path/to/notes looks like an example")
    assert not app.window.client.snapshot.connectors
    app.confirm("Add")
    assert app.servers["notes"]["args"][-1] == "/path/to/notes"


def test_several_servers_in_one_paste_and_only_the_failed_one_is_tried_again(launch):
    app = launch(taken=scripted(enabled=False))
    app.click("Add")
    app.paste(snippet(one=scripted("1"), two=scripted("2"), three=scripted("3")))
    app.click("Add two")
    app.click("Details")
    app.type("Name", "taken")
    app.click("Add 2 connectors")
    app.sees("There is already a connector named “taken”")
    assert list(app.servers) == ["taken", "one"]
    assert not app.find("Added").isEnabled()
    app.type("Name", "third")
    app.confirm("Add 1 connector")
    assert list(app.servers) == ["taken", "one", "third"]


def test_text_that_is_no_server_is_kept_and_explained(launch):
    app = launch()
    app.click("Add")
    app.paste('{"colour": "blue"}')
    app.sees("has no server in it")
    assert '{"colour": "blue"}' in app.text()
    app.press("Escape")
    assert app.dialog is None


def test_with_no_keyring_it_says_so_names_the_env_file_and_writes_nothing(launch, home):
    app = launch()
    app.click("Add")
    app.paste(snippet(notes=scripted(env={"GITHUB_TOKEN": TOKEN})))
    app.sees("This computer has no keyring")
    assert ".env" in app.text()
    app.click("Add")
    app.wait(app.dialog.error.isVisible)
    assert app.find("Variable value").text() == TOKEN
    assert app.servers == {}
    app.type("Variable value", "${GITHUB_TOKEN}")
    app.confirm("Add")
    app.status_becomes("notes", "Needs you")


def test_a_remote_server_with_a_token_by_form(keyring, launch, home):
    with listening(SCRIPTED, "--http", 0, "--token") as address:
        app = launch()
        app.click("Add")
        app.open_tab("Form")
        app.choose("Runs", "At an address")
        app.click("Add")
        app.sees("Give the server’s address.")
        app.type("Address", f"{address}/mcp")
        app.type("Header name", "Authorization")
        app.type("Header value", "Bearer good-0123456789")
        app.confirm("Add")
        app.status_becomes("local", "Connected")
        app.quit()
    assert "good-0123456789" not in home.config_file.read_text()


def test_any_value_can_be_locked_into_the_keyring(keyring, launch):
    app = launch()
    app.click("Add")
    app.open_tab("Form")
    app.type("Name", "bank")
    app.type("Command", "no-such-program --read-only")
    app.type("Variable name", "BRANCH")
    app.type("Variable value", "riverside")
    app.click("Keep in the keyring")
    assert "riverside" not in app.text()
    app.confirm("Add")
    assert app.servers["bank"] == {
        "command": "no-such-program",
        "args": ["--read-only"],
        "env": {"BRANCH": "${BANK_BRANCH}"},
    }


def test_editing_changes_only_what_was_changed(launch, home):
    home.config_file.write_text(
        "mcp_servers:\n"
        "  # my notes\n"
        "  notes:\n"
        f"    command: {json.dumps(sys.executable)}\n"
        f"    args: [{json.dumps(SCRIPTED)}, 8080, '', 1.10]\n"
        "    env: {DEBUG: true, MODE: slow}\n"
        "    colour: blue  # not ours\n"
    )
    before = home.config_file.read_text()
    app = launch()
    app.click_row("notes")
    app.open_tab("Settings")
    app.click("Edit")
    app.type("Name", "journal")
    app.type("Variable value", "fast")
    app.confirm("Save")
    after = before.replace("  notes:", "  journal:").replace("slow", "fast")
    assert home.config_file.read_text() == after
    assert app.row("journal").is_open


def test_an_edit_keeps_what_the_file_gained_while_the_form_was_open(launch, home):
    app = launch(notes=scripted(enabled=False))
    app.click_row("notes")
    app.open_tab("Settings")
    app.click("Edit")
    write_settings(home, {"notes": scripted(enabled=False, timeout=7)})
    app.wait(lambda: app.row("notes").connector.settings.timeout == 7)
    app.type("Working folder", "/")
    app.confirm("Save")
    assert app.servers["notes"] == scripted(enabled=False, timeout=7, cwd="/")


def test_a_secret_written_into_the_file_by_hand_is_not_shown(launch):
    app = launch(notes=scripted("--token", TOKEN, enabled=False))
    app.click_row("notes")
    app.open_tab("Settings")
    assert TOKEN not in app.text()
    app.click("Edit")
    app.sees("Edit notes")
    assert TOKEN not in app.text()


def test_a_pasted_command_hides_nothing_behind_invisible_characters(launch):
    app = launch()
    app.click("Add")
    app.paste(snippet(one=scripted("safe\u202e\u3164"), two=scripted("2")))
    app.sees(r"scripted.py 'safe\u202e\u3164'")
