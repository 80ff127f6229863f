"""A sandboxed server's files, its private home, and its life beside the other features."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from moorings.base.errors import UsageError
from moorings.base.home import Home
from moorings.base.status import Cause, FaultError, Remedy
from moorings.sandbox.systems import find_mechanism
from moorings.settings.model import SandboxRules
from moorings.settings.undo import recording
from tests.plugins.samples import claude_plugin, connect, install
from tests.support.commands import MOORINGS, host_pid, moorings, moorings_json
from tests.support.core import hosting, reaches
from tests.support.sandbox import CANARY, confined, greeter, use
from tests.support.servers import SERVERS, is_running, wait_until, write_settings
from tests.support.systems import linux_only

USUAL = "seatbelt" if sys.platform == "darwin" else "bubblewrap"
READS_A_NOTE = {"tool": "read", "arguments": {"path": "~/Notes/note"}, "expect": "milk"}


def saved(home):
    return yaml.safe_load(home.config_file.read_text())["mcp_servers"]


@pytest.mark.slow
async def test_it_has_its_grants_a_home_that_lasts_and_a_tmp_that_does_not(home, mechanism, notes):
    entry = confined({"write": ["~/Notes"]}, env={"TOKEN": "kept-off-command-lines"})
    async with hosting(home, {"box": entry}) as hub:
        assert await use(hub, "read", path="~/Notes/note") == "milk"
        await use(hub, "write", path=notes / "new")
        await use(hub, "write", path="~/state")
        temporary = await use(hub, "write", path="$TMPDIR/scratch")
        seen = json.loads(await use(hub, "environment"))
        outer = psutil.Process(hub.connectors.pool.get("box").pid)
        assert "kept-off" not in str([e.cmdline() for e in (outer, *outer.children(True))])
        assert seen["TOKEN"] == "kept-off-command-lines"
        assert not [name for name in seen if name.startswith("XDG_")]
        hub.connectors.pool.restart("box")
        assert await use(hub, "read", path="~/state") == "written"
        assert "FileNotFoundError" in await use(hub, "read", path=temporary)
        private = Path((await hub.sandbox.show("box")).home)
    assert (notes / "new").read_text() == (private / "state").read_text() == "written"
    assert not (Path.home() / "state").exists()


@pytest.mark.slow
async def test_the_private_home_follows_a_rename_and_an_undo_and_goes_with_a_purge(home):
    async with hosting(home, {"box": confined({})}) as hub:
        await use(hub, "write", path="~/state")
        private = Path((await hub.sandbox.show("box")).home)
        await hub.connectors.duplicate("box", "twin")
        assert "FileNotFoundError" in await use(hub, "read", "twin", path="~/state")
        await hub.connectors.rename("box", "crate")
        await hub.connectors.restore(await hub.connectors.remove("crate"))
        assert await use(hub, "read", "crate", path="~/state") == "written"
        await hub.connectors.delete("crate")
    assert not private.exists()


@pytest.mark.slow
async def test_a_check_sees_that_a_granted_folder_was_renamed(home, mechanism, notes):
    async with hosting(home, {"box": confined({"read": ["~/Notes"]}, health=READS_A_NOTE)}) as hub:
        await reaches(hub, "box", "healthy")
        notes.rename(moved := notes.with_name("Old"))
        await hub.health.check("box")
        fault = (await reaches(hub, "box", "failing")).fault
        assert (fault.cause, fault.remedy) == (Cause.NOT_FOUND, Remedy.SANDBOX)
        assert str(notes) in fault.message
        shutil.copytree(moved, notes)
        await hub.health.check("box")
        await reaches(hub, "box", "healthy")


@pytest.mark.slow
async def test_a_link_that_the_server_leaves_widens_nothing_at_its_next_start(
    home, mechanism, notes
):
    (secrets := Path.home() / "Secrets").mkdir()
    (secrets / "key").write_text(CANARY)
    (notes / "inner").symlink_to(secrets)
    (deep := Path.home() / "Work/deep").mkdir(parents=True)
    sandbox = {"write": ["~/Notes"], "read": ["~/Notes/inner", str(deep)]}
    async with hosting(home, {"box": confined(sandbox, lazy=True)}) as hub:
        await use(hub, "environment")
        private = Path((await hub.sandbox.show("box")).home)
    shutil.rmtree(private / "Work")
    (private / "Work").symlink_to(secrets)
    async with hosting(home) as hub:
        assert (await use(hub, "read", path=notes / "inner/key")).startswith("!")
    assert os.listdir(secrets) == ["key"]


@pytest.mark.slow
@linux_only
async def test_granting_the_whole_home_still_keeps_moorings_and_an_agent_out(notes, monkeypatch):
    (home := Home(Path.home() / ".local/share/moorings")).create()
    monkeypatch.setenv("SSH_AUTH_SOCK", agent := str(Path.home() / "agent"))
    with greeter(agent, family=1):
        async with hosting(home, {"box": confined({"write": ["~"]})}) as hub:
            assert await use(hub, "read", path=notes / "note") == "milk"
            assert (await use(hub, "read", path=home.config_file)).startswith("!")
            assert (await use(hub, "greeting", address=agent, family=1)).startswith("!")
        monkeypatch.setenv("MOORINGS_SANDBOX", "landlock")
        async with hosting(home) as hub:
            assert "cannot leave that out" in (await reaches(hub, "box", "failing")).fault.message


@pytest.mark.parametrize("folder", ["${mooringsHome}", "${mooringsHome}/config.yaml", "/", "/proc"])
async def test_some_places_cannot_be_granted(home, folder):
    async with hosting(home, {"box": confined({"read": [folder]})}) as hub:
        assert "cannot be granted" in (await reaches(hub, "box", "failing")).fault.message


@pytest.mark.slow
async def test_turning_it_on_needs_a_pass_and_can_be_undone(home, notes):
    async with hosting(home, {"box": confined(None, health=READS_A_NOTE)}) as hub:
        await reaches(hub, "box", "healthy")
        with pytest.raises(FaultError, match="nothing has changed"):
            await hub.sandbox.turn_on("box", SandboxRules())
        assert "sandbox" not in saved(home)["box"]
        with recording() as undo:
            report = await hub.sandbox.turn_on("box", SandboxRules(read=("~/Notes",)))
        assert (report.enforced, report.by, report.read) == (True, USUAL, ("~/Notes",))
        assert "sandboxed" in (await reaches(hub, "box", "healthy")).origin
        await hub.settings.undo(undo)
        assert not (await hub.sandbox.show("box")).enforced


async def test_it_is_offered_what_its_settings_name_but_no_password(home, notes):
    env = {
        "DATABASE_URL": "postgres://me:${PASSWORD}@db.example.test/shop",
        "KEYS": str(notes / "note"),
    }
    home.env_file.write_text("PASSWORD=correct-horse-battery\n")
    servers = {
        "box": confined(None, f"--folder={notes}", env=env, enabled=False),
        "npx": {"command": "npx", "args": ["-y", "some-server"], "enabled": False},
    }
    async with hosting(home, servers) as hub:
        wanted = SandboxRules((env["KEYS"],), (str(notes),), ("db.example.test:5432",))
        assert (await hub.sandbox.offer("box")).rules == wanted
        (Path.home() / ".npmrc").write_text("registry=https://me:secret@npm.example.test/all\n")
        assert (await hub.sandbox.offer("npx")).rules.hosts == ("npm.example.test",)


@pytest.mark.slow
async def test_a_data_file_in_moorings_home_survives_on_and_off(home, mechanism):
    file, save = home.path / "memory.jsonl", {"path": "$MEMORY"}
    file.write_text("first")
    entry = confined(None, env={"MEMORY": "${mooringsHome}/memory.jsonl"})
    async with hosting(home, {"box": entry}) as hub:
        for text in ("second", "third"):
            before = file.read_text()
            await hub.sandbox.turn_on("box", SandboxRules(), check=False)
            inside = json.loads(await use(hub, "environment"))["MEMORY"]
            assert await use(hub, "read", path=inside) == before
            await use(hub, "write", **save, text=f"{text} inside")
            await hub.sandbox.turn_off("box")
            assert await use(hub, "read", path=file) == f"{text} inside"
            await use(hub, "write", **save, text=f"{text} outside")
    assert file.read_text() == "third outside"


@pytest.mark.slow
async def test_with_no_mechanism_it_waits_for_the_user_and_never_starts(home, monkeypatch):
    monkeypatch.setenv("MOORINGS_SANDBOX", "none")
    async with hosting(home, {"box": confined({})}) as hub:
        connector = await reaches(hub, "box", "needs_you")
        assert connector.remedy is Remedy.SANDBOX
        assert not any(stage.ok for stage in connector.stages)
        report = await hub.sandbox.show("box")
        assert (report.wanted, report.enforced, report.by) == (True, False, None)
        await hub.sandbox.turn_off("box")
        await reaches(hub, "box", "connected")
        with pytest.raises(UsageError, match="no sandbox here"):
            await hub.sandbox.turn_on("box", SandboxRules())


@pytest.mark.slow
@linux_only
def test_no_process_outlives_a_host_that_is_killed(home, mechanism):
    write_settings(home, {"box": confined({})})
    mark = f"{home.path}-daemon"
    with subprocess.Popen([*MOORINGS, "serve"], stdout=-3, stderr=-3) as host:
        try:
            host_pid()
            moorings("call", "mcp_box_daemon", json.dumps({"mark": mark}))
            daemons = [
                e for e in psutil.process_iter(["cmdline"]) if mark in (e.info["cmdline"] or ())
            ]
            started = [*daemons, *psutil.Process(host.pid).children(recursive=True)]
        finally:
            host.kill()
    assert daemons
    wait_until(lambda: not any(is_running(each.pid) for each in started))


@pytest.mark.slow
def test_the_commands(home, notes):
    write_settings(home, {"box": confined(None, health=READS_A_NOTE)})
    grants = ("--read", "Notes", "--host", "https://API.example.test/v1")
    said = moorings("sandbox", "on", "box", *grants, cwd=Path.home()).stdout
    assert f"by {find_mechanism().title}" in said
    shown = moorings_json("sandbox", "show", "box")
    assert {key: shown[key] for key in ("enforced", "by", "read", "write", "hosts")} == {
        "enforced": True,
        "by": USUAL,
        "read": [str(notes)],
        "write": [],
        "hosts": ["api.example.test"],
    }
    assert moorings_json("sandbox", "off", "box")["enforced"] is False


@pytest.mark.slow
async def test_a_runtime_and_a_project_under_the_home_folder_need_no_grant(home, mechanism):
    (prefix := Path.home() / ".nvm/v1").joinpath("lib/node_modules").mkdir(parents=True)
    (prefix / "bin").mkdir()
    (prefix / "bin/runtime").write_text(f'#!/bin/sh\nexec "{shutil.which("node")}" "$@"\n')
    (prefix / "bin/runtime").chmod(0o755)
    (project := Path.home() / "code/server").mkdir(parents=True)
    (project / "package.json").write_text("{}")
    (project / "part.js").write_text("console.error('both parts ran'); process.exit(3)")
    (project / "main.js").write_text("require('./part.js')")
    entry = {
        "command": str(prefix / "bin/runtime"),
        "args": [str(project / "main.js")],
        "sandbox": {},
    }
    async with hosting(home, {"box": entry}) as hub:
        assert "both parts ran" in (await reaches(hub, "box", "failing")).fault.detail


@pytest.mark.slow
async def test_a_server_gets_time_to_save_when_it_is_asked_to_end(home, notes):
    async with hosting(home, {"box": confined({"write": ["~/Notes"]})}) as hub:
        await use(hub, "tidy_on_term", path=notes / "saved")
    assert (notes / "saved").exists()


@pytest.mark.slow
async def test_a_folder_that_its_settings_name_and_it_cannot_see_is_a_warning(home, notes):
    async with hosting(home, {"box": confined({}, notes)}) as hub:
        (warning,) = (await reaches(hub, "box", "connected")).warnings
    assert str(notes) in warning


@pytest.mark.slow
async def test_a_plugin_gets_its_own_folders_and_none_by_its_variables(home, notes, tmp_path):
    env = {"SSL_CERT_FILE": str(notes / "note"), "DATA": "${CLAUDE_PLUGIN_DATA}"}
    server = {"command": sys.executable, "args": ["${CLAUDE_PLUGIN_ROOT}/box.py"], "env": env}
    claude_plugin(
        tmp_path / "kit", {"box": server}, {"box.py": (SERVERS / "confined.py").read_text()}
    )
    async with hosting(home, {}) as hub:
        await install(hub, tmp_path / "kit")
        assert (await hub.sandbox.turn_on("box", SandboxRules())).read == ()
        await connect(hub)
        assert (await use(hub, "read", path=notes / "note")).startswith("!")
        assert Path(await use(hub, "write", path="$DATA/state")).read_text() == "written"


@pytest.mark.slow
async def test_an_export_carries_it_and_an_import_says_what_becomes_of_it(
    home, notes, tmp_path, monkeypatch
):
    servers = {
        "box": confined({"write": [str(notes)]}, enabled=False),
        "shut": confined({}, enabled=False),
    }
    async with hosting(home, servers) as hub:
        text = (await hub.exports.draft()).text
        (file := tmp_path / "setup.yaml").write_text(text)
        assert not (await hub.setups.preview(file, None, {})).changes_anything
        await hub.sandbox.confine("box", SandboxRules(), check=False)
        await hub.connectors.delete("shut")
        monkeypatch.setenv("MOORINGS_SANDBOX", "none")
        preview = await hub.setups.preview(file, None, {})
    assert [e["sandbox"] for e in yaml.safe_load(text)["mcp_servers"].values()] == [
        {"write": ["~/Notes"]},
        {},
    ]
    assert preview.loosens == ("box may also write to ~/Notes.",)
    assert "It waits until you choose" in preview.entries[1].notes[-1]
