"""Import, connect, take over and leave, by clicks, with `moorings stdio` as the app."""

import json
import os
from pathlib import Path

import yaml

from moorings.apps.launcher import Launcher
from moorings.apps.login import LoginItem
from moorings.apps.machine import AppPaths
from moorings.base.home import Home
from moorings.ui.apps.connecting import ConnectAppDialog
from moorings.ui.sidebar import SidebarButton
from tests.plugins.samples import write
from tests.support.commands import moorings
from tests.support.other_apps import app_file, install_app, servers_in, start_app
from tests.support.servers import scripted, text_of

TOKEN = "good-7c1e0b94d2a85f36e4b1"


def with_token():
    return scripted("--needs-key", "isError", env={"API_KEY": TOKEN})


def connect(app, other, then=None):
    app.click("Apps")
    app.click_app(other, "Connect")
    app.find("The change")
    app.click("Connect")
    app.status_becomes(other, "Set up")
    # The row can change a moment before the dialog goes, and a dialog swallows shortcuts.
    app.wait(lambda: not isinstance(app.dialog, ConnectAppDialog))
    if then:
        app.confirm(then)


def import_all(app, count):
    app.click("Review and import")
    app.confirm(f"Import {count}")
    app.sees(" ready")
    app.wait(lambda: all(row.connector.tools for row in app.page.list.rows if row.on))


def test_the_first_run_imports_connects_and_takes_over_and_the_way_out_undoes_it(keyring, launch):
    file = install_app("cursor", notes=with_token(), mine={"command": "./run.sh"})
    original = file.read_bytes()
    app = launch(serving=True)
    app.sees("You already have servers in Cursor.")
    app.click("Review and import")
    app.sees("Goes to your keyring: ")
    assert TOKEN not in app.text()
    app.sees("It works on whichever project is open")
    app.click("mine")
    app.confirm("Import 1 server")
    app.status_becomes("notes", "Connected")
    assert list(app.servers) == ["notes"]

    app.click("Connect Cursor")
    app.sees('+    "moorings": {')
    assert file.read_bytes() == original
    app.click("Connect")
    app.sees("Its plain-text secret leaves the file.")
    app.sees("1 server stays outside Moorings: mine.")
    app.confirm("Take over 1 server")
    assert set(servers_in("cursor")) == {"moorings", "notes", "mine"}
    assert TOKEN not in file.read_text()
    assert "One step left" not in app.text()
    with start_app("cursor", "notes") as cursor:
        assert not cursor.call("whoami").get("isError")
        app.click("Apps")
        app.sees("Cursor: In use")
        app.sees("called just now")

    app.click("Settings")
    app.sees("Kept so that a server can be put back into Cursor")
    app.click("Start at login")
    paths = AppPaths(os.environ)
    at_login = LoginItem(Home(), paths, Launcher(Home(), paths))
    app.wait(at_login.is_on)
    app.meanwhile(lambda: moorings("secret", "set", "SPARE", stdin="only-kept-here"))
    app.click("Stop using…")
    app.sees("1 key will be lost: SPARE.")
    app.sees("You have 2 secrets there.")
    app.click("Stop using Moorings")
    app.sees("No app depends on Moorings now.")
    assert file.read_bytes() == original
    assert not keyring.values()
    assert not at_login.is_on()
    assert not at_login.file.is_file()
    app.click("Quit Moorings")
    assert app.shell.asked_to_quit


def test_secrets_are_kept_while_an_entry_cannot_be_put_back(keyring, launch):
    install_app("cursor", notes=with_token())
    app = launch()
    import_all(app, "1 server")
    connect(app, "cursor", then="Take over 1 server")
    install_app("cursor", **servers_in("cursor") | {"notes": {"command": "another"}})
    app.click("Settings")
    app.click("Stop using…")
    app.click("Stop using Moorings")
    app.sees("“notes” could not be put back")
    app.sees("Your secrets are kept")
    assert len(keyring.values()) == 2
    install_app("cursor")
    app.click("Try again")
    app.sees("No app depends on Moorings now.")
    assert servers_in("cursor") == {"notes": with_token()}
    assert not keyring.values()


def test_take_over_shows_the_rules_and_keeps_what_the_app_forbade(launch):
    servers = {"notes": scripted(), "secret": scripted("--many", 2)}
    install_app("claude-code", **servers)
    rules = {"allow": ["mcp__notes__echo"], "deny": ["mcp__notes__crash", "mcp__secret"]}
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/settings.json").write_text(json.dumps({"permissions": rules}))
    app = launch(serving=True, **servers)
    for name in servers:
        app.status_becomes(name, "Connected")
    connect(app, "claude-code")
    app.sees("its hooks, rules and time limits go on applying")
    app.choose("How", "Fold into the one Moorings entry")
    app.sees("allow  mcp__notes__echo")
    app.sees("so it will be left out for Claude Code")
    app.confirm("Not now")
    app.sees("Claude Code is set up. If it is open, restart it")
    assert set(servers_in("claude-code")) == {"moorings", *servers}
    app.click_app("claude-code", "Take over")
    app.choose("How", "Fold into the one Moorings entry")
    app.confirm("Take over 2 servers")
    with start_app("claude-code") as claude:
        tools = claude.tools()
        assert text_of(claude.call("mcp_notes_echo", text="hi")) == "hi"
    assert [name for name in tools if "secret" in name or "crash" in name] == []

    app.click_app("claude-code")
    app.open_tab("Setup")
    app.click("Disconnect…")
    app.click("Put its servers back")
    app.confirm("Disconnect")
    assert servers_in("claude-code") == {}
    app.click_app("claude-code", "Put back")
    app.confirm("Put back")
    assert servers_in("claude-code") == servers


def test_a_missing_or_stale_entry_is_noticed_and_repaired(launch):
    install_app("cursor")
    app = launch()
    connect(app, "cursor")
    right = servers_in("cursor")
    stale = {"moorings": right["moorings"] | {"command": "/old/moorings"}}
    for damage, word in (({}, "Entry missing"), (stale, "Out of date")):
        install_app("cursor", **damage)
        app.press("F5")
        app.status_becomes("cursor", word)
        assert app.find("Apps", SidebarButton).attention == 1
        app.click_app("cursor", "Repair")
        app.find("The change")
        app.confirm("Repair")
        assert servers_in("cursor") == right
        assert app.find("Apps", SidebarButton).attention == 0


def test_a_file_that_breaks_is_named_and_left_alone(launch):
    file = install_app("cursor")
    app = launch()
    app.click("Apps")
    app.click_app("cursor", "Connect")
    app.find("The change")
    file.write_text('{"mcpServers": ')
    app.click("Connect")
    app.wait(app.dialog.error.isVisible)
    app.click("Cancel")
    app.status_becomes("cursor", "Unreadable")
    app.click_app("cursor", "Open file")
    assert app.desktop.opened == [file.as_posix()]
    assert file.read_text() == '{"mcpServers": '


def test_with_no_app_found_any_known_one_can_still_be_connected(launch):
    app = launch()
    app.click("Apps")
    app.click("See the apps it knows")
    app.click_app("windsurf", "Connect")
    app.sees("Windsurf was not found on this computer.")
    app.confirm("Connect")
    assert app_file("windsurf").exists()


def test_a_hermes_home_is_imported_with_its_env_file_and_stays_as_it_is(keyring, launch, tmp_path):
    entry = scripted("--needs-key", "isError", env={"API_KEY": "${NOTES_KEY}"})
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"mcp_servers": {"notes": entry}}))
    (tmp_path / ".env").write_text(f"NOTES_KEY={TOKEN}\nOTHER=not-for-us\n")
    (tmp_path / "broken.json").write_text("{")
    install_app("cursor")
    app = launch()
    connect(app, "cursor")
    app.click("Import servers")
    app.sees("There are no new servers here.")
    app.click("From a file…")
    app.pick_file(tmp_path / "broken.json")
    app.sees("broken.json cannot be read")
    app.click("From a file…")
    app.pick_file(tmp_path / "config.yaml")
    app.sees("Cursor will see what you import.")
    app.confirm("Import 1 server")
    assert app.servers == {"notes": entry}
    assert [TOKEN in value for value in keyring.values()] == [True]
    assert TOKEN in (tmp_path / ".env").read_text()


def test_with_no_keyring_the_rest_is_imported_and_the_dialog_keeps_what_failed(launch):
    install_app("cursor", plain=scripted(), locked=with_token())
    app = launch()
    app.click("Review and import")
    app.sees("This computer has no keyring")
    app.click("Import 2 servers")
    app.sees("locked: Not imported.")
    app.find("Import 1 server")
    assert list(app.servers) == ["plain"]


def test_a_projects_servers_and_a_second_account_are_imported(launch):
    def account(key):
        return {"command": "absent", "env": {"API_KEY": key}, "disabled": True}

    install_app("cursor", work=account(TOKEN), home=account(TOKEN[::-1]))
    notes = {"mcpServers": {"notes": scripted()}}
    shop, blog = (write(Path.home() / name, {".mcp.json": notes}) for name in ("shop", "blog"))
    app = launch()
    app.click("Apps")
    app.click("Import")
    app.sees("It is the same server as “work”, with other keys.")
    assert app.text().count("2 accounts") == 2
    app.click("Cancel")
    for folder, said in ((shop, "It is kept to ~/shop"), (blog, "adds ~/blog to its projects")):
        app.click("Import")
        app.click("From a project…")
        app.pick_file(folder)
        app.sees(said)
        app.confirm("Import 1 server")
    assert app.servers == {"notes": scripted(projects=["~/shop", "~/blog"])}
