import os
import subprocess

from tests.plugins.samples import agent_plugin, bundle_folder, claude_plugin, skill, stdio, stored
from tests.support.commands import MOORINGS, moorings, moorings_json, serving
from tests.support.systems import needs_terminal


def test_with_no_host_a_plugin_is_installed_and_waits(home, folder, journal):
    agent_plugin(folder, {"notes": stdio(*journal.flags)}, skill("notes"), version="1.0")
    said = moorings("plugin", "install", "kit", cwd=folder.parent).stdout
    assert f"run --journal {journal.path}" in said
    assert "moorings plugin connect kit" in said
    assert not journal.path.exists()
    assert "notes: connected" in moorings("plugin", "connect", "kit").stdout


def test_the_five_commands_in_a_running_host(home, folder):
    options = {"dirs": {"type": "directory", "multiple": True, "required": True}}
    bundle_folder(folder, ["${user_config.dirs}"], user_config=options)
    with serving():
        assert "needs a value" in moorings("plugin", "install", folder, "--connect", exits=2).stderr
        moorings("plugin", "connect", "kit", "--set", "dirs=.", "--set", "dirs=..", cwd=folder)
        assert folder.name in moorings("call", "mcp_kit_process").stdout
        bundle_folder(folder, ["${user_config.dirs}", "new"], user_config=options, version="2.0")
        said = moorings("plugin", "update", "kit", "--connect").stdout
        assert "from 1.0.0 to 2.0" in said
        assert "You last confirmed" in said
        (listed,) = moorings_json("plugin", "list")
        expected = {"name": "kit", "version": "2.0", "servers": ["kit"], "skills": []}
        assert listed == listed | expected | {"status": "ready"}
        moorings("plugin", "remove", "kit")
        moorings("plugin", "remove", "kit", exits=3)
        assert "no plugin in it" in moorings("plugin", "install", home.state, exits=1).stderr
    assert stored(home) == []


@needs_terminal
def test_a_terminal_is_asked_and_for_what_is_missing_too(folder):
    claude_plugin(folder, {"notes": {"command": "./run", "args": ["${TEAM}"]}})
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\nblue\n")
    try:
        command = [*MOORINGS, "plugin", "install", folder]
        done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert "Connect now?" in done.stdout
    assert (done.returncode, "notes: connected" in done.stdout) == (0, True)
