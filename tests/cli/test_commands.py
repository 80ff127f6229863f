import contextlib
import json
import os
import sys

import pytest
import yaml

from moorings.system import system
from tests.plugins.samples import claude_plugin, claude_server
from tests.support.commands import host_pid, moorings, moorings_json, serving, wait_for_status
from tests.support.files import files_holding
from tests.support.servers import SCRIPTED, is_running, scripted, text_of, write_settings
from tests.support.systems import WINDOWS

SERVER = ("--command", sys.executable, "--args", SCRIPTED)
SECRET = "good-Zq83hs0Pw71mLk"

with_or_without_a_host = pytest.mark.parametrize(
    "host", [contextlib.nullcontext, serving], ids=["alone", "hosted"]
)


@with_or_without_a_host
def test_a_servers_whole_life(home, host):
    home.config_file.write_text("# mine\nmodel: x\n")
    with host():
        moorings("add", "s", "--env", "A=1", *SERVER, "--", "--json", "--profile", "x")
        facts = json.loads(text_of(json.loads(moorings("call", "mcp_s_process").stdout)))
        assert (facts["words"], facts["env"]["A"]) == (["--json", "--profile", "x"], "1")
        assert is_running(facts["pid"]) == (host is serving)

        moorings("exclude", "s", "echo", "crash")
        moorings("include", "s", "crash")
        tools = {tool["tool"]: tool for tool in moorings_json("tools", "s")}
        assert [name for name in tools if not tools[name]["enabled"]] == ["echo"]
        assert tools["echo"].keys() >= {
            "name",
            "server",
            "tool",
            "enabled",
            "description",
            "tokens",
        }
        assert "switched off" in moorings("call", "mcp_s_echo", "{}", exits=1).stdout
        assert "Started" in moorings("logs", "s").stdout

        moorings("disable", "s")
        (listed,) = moorings_json("list")
        assert (
            listed.items()
            >= {"name": "s", "transport": "stdio", "enabled": False, "status": "off"}.items()
        )
        moorings("enable", "s")
        moorings("remove", "s")
        assert moorings_json("list") == []
    assert home.config_file.read_text().startswith("# mine\nmodel: x\n")


@with_or_without_a_host
def test_a_rejected_key_passes_test_and_fails_health(home, keyring, host):
    entry = scripted(
        "--needs-key", "isError", "--say", "using $API_KEY", env={"API_KEY": "${API_KEY}"}
    )
    write_settings(home, {"s": entry | {"health": {"tool": "whoami"}}})
    with host():
        moorings("secret", "set", "API_KEY", stdin="wrong-Xk39dl2Qp0\n")
        assert "only a smoke test" in moorings("test", "s").stdout
        (report,) = moorings_json("health", exits=1)
        assert (report["status"], report["cause"]) == ("failing", "unauthorized")
        assert [(s["stage"], s["ok"]) for s in report["stages"]] == [
            ("reach", True),
            ("handshake", True),
            ("list", True),
            ("call", False),
        ]
        assert (
            "wrong-X" not in json.dumps(report) + moorings("call", "mcp_s_whoami", exits=1).stdout
        )
        moorings("secret", "set", "API_KEY", stdin=SECRET)
        (report,) = moorings_json("health", "s")
        assert (report["status"], report["cause"]) == ("healthy", None)
    assert files_holding(SECRET, home.root) == files_holding("wrong-X", home.root) == []


def test_a_literal_secret_moves_to_the_keyring_with_a_warning(home, keyring):
    added = moorings(
        "add", "r", "--url", "http://127.0.0.1:9/mcp", "--header", f"Authorization: Bearer {SECRET}"
    )
    assert "Warning" in added.stderr
    entry = yaml.safe_load(home.config_file.read_text())["mcp_servers"]["r"]
    assert entry["headers"] == {"Authorization": "Bearer ${MCP_R_API_KEY}"}
    assert "secret remove MCP_R_API_KEY" in moorings("remove", "r").stdout
    assert moorings("secret", "list").stdout == "MCP_R_API_KEY\n"
    moorings("secret", "remove", "MCP_R_API_KEY")
    assert files_holding(SECRET, home.root) == []


def test_a_plugins_literal_secret_gets_the_same_warning(home, keyring, tmp_path):
    claude_plugin(tmp_path / "kit", {"notes": claude_server() | {"env": {"K": "${API_KEY}"}}})
    line = ("plugin", "install", tmp_path / "kit", "--connect", "--set", f"API_KEY={SECRET}")
    assert "to the keyring, as PLUGIN_KIT_API_KEY" in moorings(*line).stderr
    assert files_holding(SECRET, home.root) == []


def test_deleting_a_secret_names_the_connectors_that_use_it(home, keyring):
    write_settings(home, {"needy": scripted(env={"K": "${API_KEY}"}), "other": scripted()})
    moorings("secret", "set", "API_KEY", stdin=SECRET)
    warned = moorings("secret", "remove", "API_KEY").stderr
    assert "Warning: ${API_KEY} is still used by needy." in warned


def test_with_no_keyring_a_secret_is_refused_and_env_is_named(home):
    refused = moorings("add", "s", "--env", f"API_KEY={SECRET}", *SERVER, exits=1)
    assert ".env" in refused.stderr
    assert SECRET not in refused.stderr
    assert files_holding(SECRET, home.root) == []


@pytest.mark.quick
def test_list_starts_nothing_and_still_says_what_is_wrong(home, journal):
    needy = scripted(env={"K": "${NOT_SET_ANYWHERE}"})
    write_settings(
        home,
        {"s": scripted(*journal.flags), "needy": needy, "bad": {"command": "x", "url": "http://x"}},
    )
    assert [each["status"] for each in moorings_json("list")] == ["asleep", "needs_you", "failing"]
    assert journal("start") == []


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("add s", 2, "either --command or --url"),
        ("add time --command x", 2, "already"),
        ("add s --command x --env novalue", 2, "KEY=VALUE"),
        ("secret set KEY value", 2, "Do not put the value"),
        ("call mcp_time_echo {", 2, "not JSON"),
        ('call mcp_time_echo {"text":NaN}', 2, "not JSON"),
        ("--profile No/pe list", 2, "profile"),
        ("health tme", 3, "Did you mean “time”?"),
        ("exclude time ecko", 3, "Did you mean “echo”?"),
        ("exclude time mcp_time_echo", 3, "which is “echo”"),
        ("call mcp_time_nothing", 3, "no tool"),
        ("catalog install nothing", 3, "no entry"),
    ],
)
def test_a_mistake_gets_its_exit_code_and_a_reason(home, line, code, said):
    write_settings(home, {"time": scripted()})
    before = home.config_file.read_bytes()
    assert said in moorings(*line.split(), exits=code).stderr
    assert home.config_file.read_bytes() == before


def test_a_broken_file_is_not_an_empty_one(home):
    home.config_file.write_text("mcp_servers:\n  s: [\n")
    assert "of config.yaml" in moorings("list", "--json", exits=1).stderr
    assert "of config.yaml" in moorings("reload", exits=1).stderr


def test_a_relative_script_still_works_from_the_home_folder():
    folder, script = os.path.split(SCRIPTED)
    moorings("add", "s", "--command", sys.executable, "--args", script, cwd=folder)
    assert "listed 11 tools" in moorings("test", "s").stdout


def test_a_profile_is_a_home_of_its_own(home):
    moorings("--profile", "work", "add", "s", *SERVER)
    assert "s:" in (home.root / "profiles/work/config.yaml").read_text()
    assert moorings_json("list") == []


@pytest.mark.quick
def test_the_channel_is_private_and_quit_leaves_nothing(home):
    write_settings(home, {"s": scripted()})
    with serving():
        wait_for_status("s", "connected")
        server = json.loads(text_of(json.loads(moorings("call", "mcp_s_process").stdout)))["pid"]
        assert WINDOWS or home.run.stat().st_mode & 0o777 == 0o700
        host = host_pid()
        moorings("quit")
        assert not is_running(server)
        assert not is_running(host)
    assert "not running" in moorings("quit").stdout


def test_a_home_with_a_very_long_path_still_has_a_channel(tmp_path, monkeypatch):
    monkeypatch.setenv("MOORINGS_HOME", str(tmp_path / ("long" * 30)))
    with serving() as endpoint:
        assert moorings_json("endpoint") == endpoint


@pytest.mark.skipif(not system.names_its_screen, reason="this system always has a screen")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":9999"}], ids=["none", "broken"])
def test_with_no_screen_the_error_names_the_command_to_use(display):
    env = {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    assert "moorings serve" in moorings(exits=1, env=env | display).stderr


@pytest.mark.published
def test_a_catalog_server_installs_and_is_healthy():
    assert "time: healthy" in moorings("catalog", "install", "time").stdout
    entry = next(each for each in moorings_json("catalog", "list") if each["id"] == "time")
    assert entry.items() >= {"title": "Time", "transport": "stdio", "verified": "called"}.items()
