"""The host under faults of its own: deleted files, a stop signal, few open files, a bad window."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.ipc import client
from moorings.ipc.commands import run
from moorings.ipc.listener import bind
from moorings.ipc.liveness import HostStuckError
from tests.support.commands import (
    MOORINGS,
    RawApp,
    ask_host,
    end_host,
    host_pid,
    moorings,
    statuses,
)
from tests.support.servers import (
    CHAOS_TARGET,
    is_running,
    scripted,
    text_of,
    wait_until,
    write_settings,
)
from tests.support.systems import needs_signals

pytestmark = needs_signals


def server_pid(app):
    return json.loads(text_of(app.call("mcp_s_process")))["pid"]


@contextlib.contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def hosts_of(home):
    return [
        each.pid
        for each in psutil.process_iter(["cmdline", "environ"])
        if "host" in (each.info["cmdline"] or ())
        and (each.info["environ"] or {}).get("MOORINGS_HOME") == str(home.root)
    ]


def test_whatever_is_deleted_there_is_one_host_and_it_can_be_reached(
    tmp_path, journal, monkeypatch
):
    monkeypatch.setenv("MOORINGS_HOME", str(tmp_path / ("long" * 25)))  # its socket lies elsewhere
    home = Home()
    home.create()
    write_settings(home, {"s": scripted(*journal.flags)})
    with RawApp() as app:
        server, host = server_pid(app), host_pid()
        os.unlink(client.address_of(home))
        shutil.rmtree(home.run)
        with RawApp() as newcomer:
            assert run(home, lambda hub: hub.settings.verify()) is True, "a host took the command"
            assert server_pid(newcomer) == server
        assert (host_pid(), len(journal("start")), home.host_lock.exists()) == (host, 1, True)

        wait_until(lambda: hosts_of(home) == [host])  # the one that the newcomer started gives up
        home.path.rename(tmp_path / "trash")
        wait_until(lambda: not is_running(host) and not is_running(server))
        assert "has been quit" in text_of(app.call("mcp_s_echo"))
    assert not home.path.exists() or home.path.stat().st_mode & 0o777 == 0o700
    assert not home.config_file.exists()


def test_a_stopped_host_is_named_to_apps_and_commands_and_quit_ends_it(home, journal):
    write_settings(home, {"s": scripted(*journal.flags)})
    with RawApp() as app:
        server, host = server_pid(app), host_pid()
        wait_until(lambda: home.saved_list.exists() and "echo" in home.saved_list.read_text())
        with stopped(host), RawApp() as newcomer:
            calls = [(e, e.begin("tools/call", name="mcp_s_echo")) for e in (app, newcomer)]
            with pytest.raises(HostStuckError, match=rf"process {host}\) has been paused"):
                run(home, lambda hub: hub.connectors.rename("s", "renamed"))
            said = [text_of(each.finish(call)) for each, call in calls]
        assert all("has been paused" in each for each in said)
        assert ["may have run" in each for each in said] == [True, False]

        wait_until(lambda: text_of(app.call("mcp_s_echo", text="back")) == "back")
        answered = [message["id"] for message in app.received if "id" in message]
        assert len(answered) == len(set(answered))
        with stopped(host):
            assert "has been ended" in moorings("quit").stdout
            assert not is_running(host)
            assert not is_running(server)
        assert "has been quit" in text_of(app.call("mcp_s_echo"))
    assert "renamed" not in home.config_file.read_text(), "a command that failed never runs later"


@pytest.mark.slow
def test_a_slow_answer_is_waited_for_but_a_host_that_hangs_is_not(home, monkeypatch):
    monkeypatch.setattr(client, "_LOOK_SECONDS", 0.02)
    home.run.mkdir()
    with contextlib.closing(bind(home)) as server:
        listener = server._socket

        def answer_after_probes():
            with listener.accept()[0] as command:
                for _ in range(3):
                    listener.accept()[0].close()
                command.recv(65536)
                command.sendall(b'{"result": "late"}\n')

        slow = threading.Thread(target=answer_after_probes)
        slow.start()
        assert ask_host("endpoint") == "late"
        slow.join()
        with pytest.raises(HostStuckError, match="running but does not answer"):
            ask_host("endpoint")


@pytest.mark.parametrize(("limit", "is_hard"), [("-Sn 40", False), ("-n 80", True)])
def test_a_low_limit_on_open_files_is_raised_or_named(home, limit, is_hard):
    write_settings(home, {f"s{n}": scripted("--many", 1) for n in range(10)})
    with RawApp(command=["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", *MOORINGS]):
        host = host_pid()
        wait_until(lambda: all(each["status"] != "connecting" for each in statuses()))
        failing = [each["message"] for each in statuses() if each["status"] == "failing"]
        assert bool(failing) == is_hard
        assert all("as many files open as the system allows" in each for each in failing)
        assert host_pid() == host


WINDOW_THAT_FAILS_ONCE = """
from moorings.__main__ import main
from moorings.ui import application

def fail(*_):
    application.MainWindow = real
    raise OSError("no font")

real, application.MainWindow = application.MainWindow, fail
main()
"""


def test_a_window_that_fails_leaves_the_host_running_and_can_be_opened_again(home):
    write_settings(home, {"s": scripted()})
    command = [sys.executable, "-c", WINDOW_THAT_FAILS_ONCE, "host"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as host:
        try:
            assert host_pid() == host.pid
            with pytest.raises(MooringsError, match=r"could not be opened \(no font\)"):
                ask_host("show", desktop={})
            with RawApp() as app:
                assert text_of(app.call("mcp_s_echo", text="still here")) == "still here"
            ask_host("show", desktop={})
            assert host_pid() == host.pid
        finally:
            end_host()
    assert host.returncode == 0


def test_an_app_that_stops_reading_is_kept_only_the_newest_log_messages(home):
    def logged():
        return [each["params"]["data"].split()[0] for each in stalled.notified("message")]

    write_settings(home, {"s": {"command": sys.executable, "args": ["-S", CHAOS_TARGET]}})
    with RawApp() as stalled, RawApp() as other:
        stalled.ask("logging/setLevel", level="info")
        with stopped(stalled.process.pid):
            other.call("mcp_s_chatter", lines=120, size=100_000, then=str(home.path / "said"))
            wait_until((home.path / "said").exists)
            assert text_of(other.call("mcp_s_echo", text="unharmed")) == "unharmed"
        wait_until(lambda: "100" in logged())
    assert len(logged()) < 60
