"""The window follows the commands' rules. tests/setup holds those for adding a server."""

import json
import os
from pathlib import Path

import pytest

from tests.catalog.sites import NodeDownloads, Npm, pin_tiny, write_entry
from tests.support.commands import moorings
from tests.support.other_apps import install_app, servers_in
from tests.support.servers import scripted
from tests.support.systems import write_script

TOKEN = "good-4f9a1c77e2b04d15"


def connect(app, id):
    app.open_tab("Catalog")
    app.click_row(id, "connect", within="Catalog")


def test_an_import_shows_the_variables_and_asks_again_after_a_change(keyring, launch):
    install_app("cursor", notes=scripted(env={"MODE": "first", "NOTES_TOKEN": TOKEN}))
    app = launch()
    app.click("Review and import")
    app.sees("with MODE=first\nwith NOTES_TOKEN=${NOTES_TOKEN}")
    install_app("cursor", notes=scripted(env={"MODE": "second", "NOTES_TOKEN": TOKEN}))
    app.click("Import 1 server")
    app.sees("“notes” has changed since it was shown")
    app.sees("with MODE=second")
    app.wait(app.dialog.cancel.hasFocus)
    assert (app.servers, keyring.values(), TOKEN in app.text()) == ({}, [], False)
    app.confirm("Import 1 server")
    assert app.servers["notes"]["env"]["MODE"] == "second"


def test_an_unreviewed_entry_that_has_changed_is_shown_again(launch, home):
    write_entry(home.path / "catalog", "mine")
    app = launch()
    connect(app, "mine")
    app.sees("Not reviewed by Moorings")
    write_entry(home.path / "catalog", "mine", transport={"type": "stdio", **scripted("--many", 2)})
    app.click("Connect")
    app.sees("“mine” has changed since it was shown")
    assert ("--many 2" in app.text(), app.servers) == (True, {})
    app.confirm("Connect")
    app.status_becomes("mine", "Connected")


def test_an_unreviewed_update_that_has_changed_is_shown_again(launch, home):
    pin_tiny(home, "2.0.0", programs=["no-such-program"])
    script = "${mooringsHome}/installs/tiny@1.0.0/node_modules/tiny/index.js"
    app = launch(tiny={"command": "node", "args": [script], "catalog": "tiny@1.0.0"})
    app.open_tab("Catalog")
    app.click_row("tiny", "update", within="Catalog")
    app.sees("Not reviewed by Moorings")
    pin_tiny(home, "3.0.0", programs=["no-such-program"])
    app.click("Update")
    app.sees("“tiny” has changed since it was shown")
    assert "Installs tiny 3.0.0" in app.text()


def test_a_failed_install_is_taken_out_and_its_form_comes_back(keyring, launch, home):
    transport = {"type": "stdio", "env": {"API_KEY": "${input:key}"}}
    inputs = [{"key": "key", "label": "Token", "kind": "secret"}]
    pin_tiny(home, "1.0.0", programs=["no-such-program"], transport=transport, inputs=inputs)
    app = launch()
    connect(app, "tiny")
    app.type("Token", TOKEN)
    app.click("Connect")
    app.sees("needs the program “no-such-program”")
    app.wait(lambda: app.dialog and app.dialog.error.isVisible())
    assert (app.servers, keyring.values(), app.find("Token").text()) == ({}, [], TOKEN)
    assert TOKEN not in app.text()


def test_the_form_of_a_failed_install_gets_node_and_goes_on(launch, home, monkeypatch, tmp_path):
    with Npm(monkeypatch, tmp_path / "npm").serving() as npm, NodeDownloads().serving() as nodes:
        npm.publish("1.0.0")
        pin_tiny(home, "1.0.0")
        nodes.release_the_real_one()
        write_script(tmp_path / "node", "print('v10.0.0')")
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.setenv("MOORINGS_NODE_MIRROR", nodes.url)
        app = launch()
        connect(app, "tiny")
        app.click("Connect")
        app.wait(lambda: app.dialog and app.dialog.error.isVisible())
        assert app.servers == {}
        app.click("Get Node.js")
        app.status_becomes("tiny", "Healthy", ms=60_000)


def test_a_taken_name_is_never_changed_without_saying_so(launch):
    app = launch(time=scripted(enabled=False))
    connect(app, "time")
    app.find("Add another")
    assert app.find("Name").text() == "time-2"
    assert list(app.servers) == ["time"]


def test_a_pasted_relative_program_is_seen_from_the_home_folder(launch):
    (Path.home() / "bin").mkdir()
    (Path.home() / "bin/serve").touch()
    app = launch()
    app.click("Add a connector")
    app.paste("bin/serve")
    app.confirm("Add")
    assert app.servers["serve"]["command"] == str(Path.home() / "bin/serve")


def test_take_over_checks_before_it_offers(launch, journal):
    install_app("cursor", notes=scripted(*journal.flags))
    app = launch(notes=scripted(*journal.flags, health={"tool": "whoami", "interval_seconds": 0}))
    app.status_becomes("notes", "Connected")
    app.click("Apps")
    app.click_app("cursor", "Connect")
    app.find("The change")
    app.click("Connect")
    app.confirm("Not now")
    assert "tools/call" not in journal.path.read_text()
    app.click_app("cursor", "Take over")
    app.find("Take over 1 server")
    assert "tools/call" in journal.path.read_text()


@pytest.mark.slow
def test_both_name_the_same_servers_as_staying_outside(launch, tmp_path):
    notes, folder = scripted("--many", 1), str(tmp_path / "site")
    own = {"mcpServers": {"notes": notes, "mine": {"command": "mine"}}}
    install_app("claude-code").write_text(json.dumps({"projects": {folder: own}}))
    app = launch(serving=True, notes=notes)
    app.status_becomes("notes", "Connected")
    app.click("Apps")
    app.click_app("claude-code", "Connect")
    app.find("The change")
    app.click("Connect")
    app.sees("1 server stays outside Moorings: mine (in site).")
    app.confirm("Not now")
    said = app.meanwhile(lambda: moorings("apps", "take-over", "claude-code").stdout)
    assert "so left as is: mine (in site)." in said
    said = app.meanwhile(lambda: moorings("apps", "connect", "claude-code").stdout)
    assert "its rules do not apply: notes (in site), mine (in site)." in said


@pytest.mark.slow
def test_both_warn_an_app_that_has_only_entries_in_place_and_both_fold_them(launch):
    servers = {"notes": scripted("--many", 101), "more": scripted("--many", 1)}
    install_app("windsurf", **servers)
    app = launch(serving=True, **servers)

    def command(*words, exits=0):
        done = app.meanwhile(lambda: moorings("apps", *words, exits=exits))
        return done.stdout + done.stderr

    command("take-over", "windsurf", "--in-place", "--yes")
    app.click("Apps")
    warning = "Offered 102 tools, and it takes only 100"
    app.sees(warning)
    assert warning in command("list")

    # What cannot be folded is refused before the question, not after it.
    assert "Connect Windsurf first" in command("fold", "windsurf", exits=1)
    command("connect", "windsurf")
    assert "no entry “nodes”" in command("fold", "windsurf", "nodes", exits=3)
    command("fold", "windsurf", "notes", "--yes")
    app.click_app("windsurf")
    app.open_tab("Setup")
    app.click("Fold…")
    app.confirm("Fold 1 server")
    assert list(servers_in("windsurf")) == ["moorings"]
    assert "no entry that Moorings has put in place" in command("fold", "windsurf")
