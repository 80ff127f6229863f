import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from filelock import FileLock
from mcp import Client, StdioServerParameters

import moorings as package
from moorings.base.home import bundled
from moorings.shim import relay
from tests.support.commands import MOORINGS, RawApp, end_host, host_pid, moorings, on_host
from tests.support.servers import is_running, scripted, text_of, wait_until, write_settings
from tests.support.systems import WINDOWS, needs_dbus, needs_signals, starter_of, write_program

both_eras = pytest.mark.parametrize("stateless", [False, True], ids=["2025", "2026"])


def server_pid(app):
    return json.loads(text_of(app.call("mcp_s_process")))["pid"]


@contextlib.contextmanager
def host_held_back(home):
    home.run.mkdir(exist_ok=True)
    with FileLock(home.run / "host.lock"):
        yield


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_the_python_sdk_lists_while_the_host_is_starting_and_then_calls(home, mode, version):
    write_settings(home, {"s": scripted()})
    moorings("tools")
    command = StdioServerParameters(
        command=MOORINGS[0], args=[*MOORINGS[1:], "stdio"], env=dict(os.environ)
    )
    async with contextlib.AsyncExitStack() as stack:
        with host_held_back(home):
            client = await stack.enter_async_context(Client(command, mode=mode))
            assert len((await client.list_tools()).tools) == 11
        assert client.session.protocol_version == version
        assert (await client.call_tool("mcp_s_echo", {"text": "hi"})).content[0].text == "hi"


@both_eras
def test_the_saved_answers_are_the_hosts_own(home, stateless):
    write_settings(home, {"a": scripted(), "b": scripted()})
    moorings("exclude", "a", "echo")
    moorings("tools")
    with contextlib.ExitStack() as stack:
        with host_held_back(home):
            early = stack.enter_context(RawApp("--toolsets", "mcp-a", stateless=stateless))
            saved = early.ask("tools/list")
        early.call("mcp_a_whoami")
        late = stack.enter_context(RawApp("--toolsets", "mcp-a", stateless=stateless))
        late.call("mcp_a_whoami")
        assert (early.greeting, saved) == (late.greeting, late.ask("tools/list"))
        assert len(saved["tools"]) == 10
        assert not early.notified("tools/list_changed")


@pytest.mark.quick
def test_a_hand_edit_made_with_no_host_is_not_hidden_by_the_saved_list(home):
    write_settings(home, {"old": scripted("--many", 1)})
    moorings("tools")
    write_settings(home, {"old": scripted("--many", 1, enabled=False)})
    with RawApp() as app:
        assert app.tools() == []


def test_twenty_apps_at_once_make_one_host_and_one_copy(home, journal):
    write_settings(home, {"s": scripted(*journal.flags)})
    apps = [RawApp() for _ in range(20)]
    with contextlib.ExitStack() as stack:
        pids = {server_pid(stack.enter_context(app)) for app in apps}
        assert len(pids) == len(journal("start")) == 1
        assert starter_of(pids.pop()) == host_pid()
        wait_until(lambda: hosts_of(home) == [host_pid()])


def hosts_of(home):
    found = {}
    for process in psutil.process_iter(["cmdline"]):
        with contextlib.suppress(psutil.Error):
            is_host = {"moorings", "host"} <= set(process.info["cmdline"] or ())
            if is_host and process.environ().get("MOORINGS_HOME") == str(home.root):
                found[process.pid] = process.ppid()
    return [pid for pid in found if pid not in found.values()]  # not the stub of Windows


@needs_signals
def test_the_host_outlives_the_app_that_started_it_and_has_not_loaded_qt(home):
    write_settings(home, {"s": scripted()})
    with RawApp(start_new_session=True) as app:
        before = server_pid(app)
        assert psutil.Process(app.process.pid).children(recursive=True) == []
        os.killpg(app.process.pid, signal.SIGKILL)
    with RawApp() as app:
        assert server_pid(app) == before
    if sys.platform == "linux":  # macOS does not list what a process has loaded
        assert not any("Qt" in each.path for each in psutil.Process(host_pid()).memory_maps())


@both_eras
def test_an_app_carries_on_through_a_killed_host(home, journal, stateless):
    write_settings(home, {"s": scripted("--stubborn-child", *journal.flags)})
    with RawApp(stateless=stateless) as app:
        app.listen()
        facts = json.loads(text_of(app.call("mcp_s_process")))
        app.call("mcp_s_add_tool", name="gone_after_a_restart")
        wait_until(lambda: "mcp_s_gone_after_a_restart" in app.tools())
        told = len(wait_until(lambda: app.notified("tools/list_changed")))
        in_flight = app.begin("tools/call", name="mcp_s_write_note", arguments={"seconds": 600})
        wait_until(lambda: "write_note" in journal.calls())
        psutil.Process(host_pid()).kill()

        assert "may have run" in text_of(app.finish(in_flight))
        assert server_pid(app) != facts["pid"]
        wait_until(lambda: not any(map(is_running, [facts["pid"], *facts["children"]])))
        wait_until(lambda: len(app.notified("tools/list_changed")) > told)
        assert "mcp_s_gone_after_a_restart" not in app.tools()
    assert journal.calls().count("write_note") == 1
    answered = [message["id"] for message in app.received if "id" in message]
    assert len(answered) == len(set(answered))
    assert len(app.notified("subscriptions/acknowledged")) == stateless


def test_quit_names_the_apps_and_stays_quit_until_an_app_starts_afresh(home):
    write_settings(home, {"s": scripted()})
    with RawApp("--app", "cursor") as app:
        server, host = server_pid(app), host_pid()
        assert "That cut off: cursor." in moorings("quit").stdout
        assert not is_running(host)
        assert not is_running(server)
        assert "has been quit" in text_of(app.call("mcp_s_echo"))
        assert "mcp_s_echo" in app.tools()
        time.sleep(1)
        assert hosts_of(home) == []
        with RawApp() as fresh:
            server_pid(fresh)
        wait_until(lambda: text_of(app.call("mcp_s_echo", text="back")) == "back")


@needs_dbus
def test_it_finds_the_keyring_from_a_stripped_environment(home, keyring):
    moorings("secret", "set", "API_KEY", stdin="good-value-1234\n")
    write_settings(home, {"s": scripted("--needs-key", "isError", env={"API_KEY": "${API_KEY}"})})
    kept = [f"{name}={os.environ[name]}" for name in ("HOME", "PATH", "SHELL", "MOORINGS_HOME")]
    an_app = ["sh", "-c", '"$@"; exit', "app", "env", "-i", *kept, *MOORINGS]
    with RawApp(command=an_app) as app:
        assert text_of(app.call("mcp_s_whoami")) == "signed in as tester"
        assert (
            on_host(lambda hub: hub.settings.environment())["DBUS_SESSION_BUS_ADDRESS"] == "desktop"
        )
        app.process.stdin.close()
        app.process.stdin = None


def installation(folder, version):
    shutil.copytree(Path(package.__file__).parent, folder / "moorings")
    shutil.copytree(bundled("catalog"), folder / "moorings/_data/catalog")  # as in a wheel
    (folder / "moorings/__init__.py").write_text(f'__version__ = "{version}"\n')
    python = write_program(folder / "python", sys.executable, PYTHONPATH=folder)
    start = f"import sys; sys.executable = {str(python)!r}; import moorings.__main__ as m; m.main()"
    return [str(python), "-c", start]


def test_only_a_newer_version_replaces_the_host_and_only_after_its_calls(home, tmp_path, journal):
    write_settings(home, {"s": scripted(*journal.flags)})
    older, newer = installation(tmp_path / "old", "0.0.1"), installation(tmp_path / "new", "99.0.0")
    with RawApp() as app:
        app.tools()
        first = host_pid()
        with RawApp(command=older) as old_app:
            server_pid(old_app)
            time.sleep(1)
        assert host_pid() == first
        in_flight = app.begin(
            "tools/call", name="mcp_s_write_note", arguments={"until": str(tmp_path / "go")}
        )
        wait_until(lambda: "write_note" in journal.calls())
        with RawApp(command=newer) as new_app:
            server_pid(new_app)
            time.sleep(1)
            assert host_pid() == first
            (tmp_path / "go").touch()
            assert text_of(app.finish(in_flight)) == "done"
            wait_until(lambda: not is_running(first))
            assert server_pid(app) == server_pid(new_app)
        assert psutil.Process(host_pid()).environ()["PYTHONPATH"] == str(tmp_path / "new")
        end_host()


def test_it_imports_nothing_heavy(home):
    script = "import sys, moorings.__main__, moorings.shim.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert not {"asyncio", "mcp", "typer", "yaml", "subprocess", "dataclasses", "typing"} & set(
        loaded
    )


def test_a_line_that_is_no_message_gets_an_error_and_piped_requests_get_answers(home):
    hello = {
        "protocolVersion": "2024-11-05",
        "capabilities": {},
        "clientInfo": {"name": "s", "version": "1"},
    }
    lines = [
        "not json",
        "[]",
        json.dumps({"jsonrpc": "2.0", "id": "a", "method": "initialize", "params": hello}),
    ]
    replies = list(map(json.loads, moorings("stdio", stdin="\n".join(lines)).stdout.splitlines()))
    assert [reply["error"]["code"] for reply in replies[:2]] == [-32700, -32600]
    assert replies[2]["result"]["protocolVersion"] == "2024-11-05"
    assert "mcp-time" in moorings("stdio", "--toolsets", "time", exits=2).stderr


def test_a_batch_gets_one_array_and_piped_calls_are_waited_for_while_anyone_reads(
    home, journal, tmp_path
):
    def message(**fields):
        return {"jsonrpc": "2.0", **fields}

    def call(number, tool, **arguments):
        params = {"name": f"mcp_s_{tool}", "arguments": arguments}
        return message(id=number, method="tools/call", params=params)

    def piped(version, *lines):
        hello = {"protocolVersion": version, "capabilities": {}}
        hello["clientInfo"] = {"name": "script", "version": "1"}
        shim = subprocess.Popen([*MOORINGS, "stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with shim.stdin:
            for line in (message(id=0, method="initialize", params=hello), *lines):
                shim.stdin.write(json.dumps(line).encode() + b"\n")
        return shim

    write_settings(home, {"s": scripted(*journal.flags)})
    cancel = message(method="notifications/cancelled", params={"requestId": 3})
    slow = call(2, "sleep", until=str(tmp_path / "go"))
    batch = [call(1, "echo", text="one"), slow, call(3, "write_note", seconds=600), 7]
    with piped("2025-03-26", batch, [cancel]) as shim:
        wait_until(lambda: "sleep" in journal.calls())
        (tmp_path / "go").touch()
        (replies,) = (json.loads(line) for line in shim.stdout if line.startswith(b"["))
    said = {e["id"]: text_of(e["result"]) if e["id"] else e["error"]["code"] for e in replies}
    assert said == {1: "one", 2: "done", None: -32600}

    if WINDOWS:
        return  # it tells that nobody reads only when the answer is written
    endless = call(2, "write_note", text="endless", seconds=600)
    with piped("2025-06-18", [message(id=1, method="ping")], endless) as shim:
        assert any(b"-32600" in line for line in shim.stdout), "later versions forbid batches"
        (sent,) = wait_until(lambda: [e for e in journal("tools/call") if "endless" in str(e)])
    wait_until(lambda: sent["id"] in [e["params"]["requestId"] for e in journal(cancel["method"])])


@pytest.mark.skipif(sys.platform == "win32", reason="there each of them starts one")
def test_of_an_apps_many_entries_only_one_starts_the_host(home, monkeypatch):
    clock, spawned = itertools.count(), []  # each reading is a second later
    monkeypatch.setattr(relay, "time", SimpleNamespace(monotonic=clock.__next__, sleep=float))
    monkeypatch.setattr(relay, "spawn_host", spawned.append)

    def waits_a_moment():
        answers = [None, None, SimpleNamespace(ask=lambda *_: None)]
        monkeypatch.setattr(relay, "connect_to_host", lambda _: answers.pop(0))
        relay.Relay(home, relay.StdioOptions(), None)._wait_for_host(b"")
        return len(spawned)

    home.run.mkdir(exist_ok=True)
    anothers_turn = relay.system.lock_folder(home.run)
    assert waits_a_moment() == 0
    os.close(anothers_turn)
    assert [waits_a_moment(), waits_a_moment()] == [1, 2]
