import asyncio
import json
import os
import sys

import pytest

from moorings.base.environment import load_environment
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import (
    SCRIPTED,
    eventually,
    is_running,
    scripted,
    text_of,
    write_settings,
)
from tests.support.systems import needs_sh, write_program


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def from_the_dock(monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)


@pytest.mark.usefixtures("from_the_dock")
@needs_sh
async def test_a_program_on_the_login_shells_path_is_found_and_gets_that_path(home, tmp_path):
    program(tmp_path / "nvm/launcher", f'exec {sys.executable} {SCRIPTED} "$@"')
    profile = f'echo "Welcome back"\nexport PATH="{tmp_path}/nvm:{tmp_path}/more:$PATH"\n'
    with open(os.path.expanduser("~/.profile"), "w") as file:
        file.write(profile)
    async with hosting(home, {"s": {"command": "launcher"}}) as hub:
        assert f"{tmp_path}/more" in (await process_of(hub, "s"))["env"]["PATH"].split(":")
        assert (await hub.settings.environment())["PATH"] == "login shell"


@pytest.mark.usefixtures("from_the_dock")
@needs_sh
async def test_a_login_shell_that_hangs_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELL", str(program(tmp_path / "shell", "sleep 600")))
    environment = await load_environment(shell_seconds=0.2)
    assert environment.values["PATH"] == "/usr/bin:/bin"


async def test_a_missing_program_is_named(home):
    async with hosting(home, {"s": {"command": "no-such-launcher"}}) as hub:
        connector = await reaches(hub, "s", "failing")
    assert connector.fault.cause == "command_not_found"
    assert "no-such-launcher" in connector.fault.message
    assert [(stage.stage, stage.ok) for stage in connector.stages] == [("reach", False)]


async def test_a_server_gets_only_the_baseline_and_its_own_variables(home, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-for-servers")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    monkeypatch.setenv("DISPLAY", ":77")
    async with hosting(home, {"s": scripted(env={"OWN": "yes"})}) as hub:
        facts = await process_of(hub, "s")
    env = facts["env"]
    assert (env["OWN"], env["HTTPS_PROXY"], env["DISPLAY"]) == ("yes", "http://127.0.0.1:9", ":77")
    assert not {"AWS_SECRET_ACCESS_KEY", "MOORINGS_HOME", "DBUS_SESSION_BUS_ADDRESS"} & env.keys()
    assert facts["cwd"] == os.environ["HOME"]


async def test_values_arrive_as_they_were_typed(home):
    entry = (
        f"    command: {sys.executable}\n"
        f"    args: [{SCRIPTED}, 8080, 1.10, My Vault, a&b]\n"
        "    env: {FLAG: 1, DEBUG: true}\n"
    )
    home.config_file.write_text(f"mcp_servers:\n  no:\n{entry}  123:\n{entry}")
    async with hosting(home) as hub:
        for name in ("no", "123"):
            facts = await process_of(hub, name)
            assert facts["words"] == ["8080", "1.10", "My Vault", "a&b"]
            assert (facts["env"]["FLAG"], facts["env"]["DEBUG"]) == ("1", "true")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["idle", "disable", "edit", "remove", "crash", "quit"])
async def test_the_whole_tree_ends(home, how):
    entry = scripted("--stubborn-child", idle_timeout_seconds=1 if how == "idle" else 0)
    async with hosting(home, {"s": entry}, first_retry=600) as hub:
        facts = await process_of(hub, "s")
        tree = [facts["pid"], *facts["children"]]
        assert len(tree) == 3
        if how == "disable":
            await hub.connectors.set_enabled("s", False)
        elif how == "edit":
            write_settings(home, {"s": scripted()})
        elif how == "remove":
            await hub.connectors.remove("s")
        elif how == "crash":
            await hub.tools.call("mcp_s_crash", {})
        if how != "quit":
            await eventually(lambda: not any(map(is_running, tree)))
    assert not any(map(is_running, tree))


@pytest.mark.slow
async def test_a_server_that_always_dies_after_its_handshake_is_parked(home, journal):
    async with hosting(home, {"s": scripted("--die-after-list", *journal.flags)}) as hub:
        await eventually(lambda: len(journal("start")) == 6)  # the first start and five retries
        await eventually(lambda: not is_running(journal("start")[-1]["pid"]))
        await asyncio.sleep(1.5)
        connector = hub.snapshot.connector("s")
    assert len(journal("start")) == 6
    assert (connector.status, connector.fault.cause) == ("failing", "exited")
    assert connector.tools


@pytest.mark.slow
async def test_a_stable_period_earns_the_retries_back(home, journal):
    servers = {"s": scripted("--die-after-list", *journal.flags)}
    async with hosting(home, servers, stable_after=0):
        assert await eventually(lambda: len(journal("start")) > 7)


@pytest.mark.slow
async def test_a_server_that_exits_is_quoted_without_its_secret(home):
    home.env_file.write_text("API_KEY=hunter2-hunter2\n")
    entry = scripted(
        "--say", "Error: cannot use $API_KEY", "--exit", 2, env={"API_KEY": "${API_KEY}"}
    )
    async with hosting(home, {"s": entry}) as hub:
        fault = (await reaches(hub, "s", "failing")).fault
    assert fault.message == "The server stopped with exit code 2: Error: cannot use [REDACTED]."
    log = (home.logs / "servers/s.log").read_text()
    assert "[stderr] Error: cannot use [REDACTED]" in log
    assert "hunter2" not in log


@pytest.mark.parametrize("manner", ["exit", "ignore"])
async def test_old_servers_are_never_sent_discover(home, journal, manner):
    async with hosting(home, {"s": scripted("--discover", manner, *journal.flags)}) as hub:
        await reaches(hub, "s", "connected")
    assert (len(journal("start")), journal("server/discover")) == (1, [])


@pytest.mark.slow
async def test_the_protocol_is_remembered(home, journal):
    for _ in range(2):
        async with hosting(home, {"s": scripted("--stateless", *journal.flags)}) as hub:
            await reaches(hub, "s", "connected")
    assert (len(journal("initialize")), len(journal("server/discover"))) == (1, 2)


@pytest.mark.slow
async def test_a_remembered_protocol_is_dropped_when_the_server_goes_back(home, tmp_path):
    for flags in ("--stateless", "--discover exit"):
        launcher = write_program(tmp_path / "server", sys.executable, SCRIPTED, *flags.split())
        async with hosting(home, {"s": {"command": str(launcher)}}) as hub:
            assert (await reaches(hub, "s", "connected")).tools


@pytest.mark.slow
async def test_discovery_is_parallel_but_bounded(home, journal):
    servers = {f"s{n}": scripted("--start-delay", 0.7, *journal.flags) for n in range(5)}
    async with hosting(home, servers, sections={"mcp": {"discovery_concurrency": 2}}) as hub:
        for name in servers:
            await reaches(hub, name, "connected")
    steps = [(e["time"], 1) for e in journal("start")] + [
        (e["time"], -1) for e in journal("listed")
    ]
    starting = [sum(step for _, step in sorted(steps)[:n]) for n in range(len(steps))]
    assert max(starting) == 2


@pytest.mark.slow
async def test_a_hung_start_does_not_hold_up_the_queue(home):
    servers = {"hung": scripted("--start-delay", 600, connect_timeout=600), "fine": scripted()}
    sections = {"mcp": {"discovery_concurrency": 1}}
    async with hosting(home, servers, sections=sections, discovery_turn=0.2) as hub:
        await reaches(hub, "fine", "connected")
        assert hub.snapshot.connector("hung").status == "connecting"


@pytest.mark.slow
async def test_a_lazy_server_is_listed_from_the_cache_and_woken_by_a_call(home, journal):
    servers = {"s": scripted(*journal.flags, lazy=True)}
    async with hosting(home, servers) as hub:
        await reaches(hub, "s", "connected")  # nothing is known of it yet
    async with hosting(home, servers) as hub:
        assert "echo" in [tool.tool for tool in (await reaches(hub, "s", "asleep")).tools]
        assert len(journal("start")) == 1
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "up"})) == "up"
        await reaches(hub, "s", "connected")


async def test_a_damaged_cache_counts_as_none(home):
    (home.cache / "servers").mkdir(parents=True)
    (home.cache / "servers/s.json").write_text(json.dumps({"version": 1})[:-3])
    async with hosting(home, {"s": scripted(lazy=True)}) as hub:
        assert (await reaches(hub, "s", "connected")).tools


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["idle_timeout_seconds", "max_lifetime_seconds"])
async def test_a_server_is_rested_but_never_during_a_call(home, limit):
    async with hosting(home, {"s": scripted(**{limit: 0.3})}) as hub:
        assert text_of(await hub.tools.call("mcp_s_write_note", {"seconds": 1.2})) == "done"
        assert (await reaches(hub, "s", "asleep")).tools
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "again"})) == "again"
