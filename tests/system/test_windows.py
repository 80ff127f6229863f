"""What only Windows does. These run there, and under Wine."""

import asyncio
import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from moorings.base.files import move
from moorings.base.text import read_text
from moorings.connections.local.process import ChildProcess
from moorings.host.lock import claim
from moorings.ipc.client import address_of, connect_to_host
from moorings.ipc.listener import bind
from tests.support.commands import MOORINGS, RawApp, host_pid, moorings
from tests.support.servers import is_running, scripted, text_of, wait_until, write_settings
from tests.support.systems import not_under_wine, windows_only, write_program

pytestmark = windows_only
if sys.platform == "win32":
    import _winapi

    import pywintypes
    import win32api
    import win32con
    import win32gui
    import win32job
    import win32security

    from moorings.system.windows import pipe, security


def test_the_host_survives_a_tree_kill_of_the_app_and_leaves_its_folder_free(home, tmp_path):
    write_settings(home, {"s": scripted()})
    (project := tmp_path / "project").mkdir()
    with RawApp(cwd=project) as first:
        server = text_of(first.call("mcp_s_process"))
        host = host_pid()
        kill = ["taskkill", "/T", "/F", "/PID", str(first.process.pid)]
        subprocess.run(kill, check=True, capture_output=True)
        first.process.wait()
    wait_until(lambda: _is_free(project))
    with RawApp() as second:
        assert text_of(second.call("mcp_s_process")) == server
    assert host_pid() == host


def _is_free(folder):
    with contextlib.suppress(PermissionError):
        folder.rmdir()
    return not folder.exists()


@pytest.mark.parametrize("may_leave", [False, True])
def test_the_host_survives_the_end_of_the_apps_job(home, may_leave):
    """The MCP SDK for Python puts each server in a job that forbids leaving."""
    write_settings(home, {"s": scripted()})
    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = (
        win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK * may_leave
    )
    win32job.SetInformationJobObject(job, kind, limits)
    app = RawApp(creationflags=4)  # suspended
    win32job.AssignProcessToJobObject(job, int(app.process._handle))
    psutil.Process(app.process.pid).resume()
    with app:
        server, host = text_of(app.call("mcp_s_process")), host_pid()
        assert os.getpid() not in [each.pid for each in psutil.Process(host).parents()]
        job.Close()
        app.process.wait()
    with RawApp() as second:
        assert text_of(second.call("mcp_s_process")) == server
    assert host_pid() == host


@contextlib.contextmanager
def _holding_the_profile(home):
    lock = claim(home)
    with contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        stack.callback(bind(home).close)
        yield


def test_callers_queue_while_the_host_starts_so_that_none_starts_another(home):
    with _holding_the_profile(home):
        callers = [connect_to_host(home) for _ in range(5)]
        assert all(callers)
        for caller in callers:
            caller.close()
    assert connect_to_host(home) is None


def test_the_user_owns_the_pipe_and_is_the_only_one_with_a_right_to_it(home):
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user = win32security.GetTokenInformation(token, win32security.TokenUser)[0]
    wanted = win32security.OWNER_SECURITY_INFORMATION | win32security.DACL_SECURITY_INFORMATION
    with _holding_the_profile(home), contextlib.closing(pipe.Pipe(address_of(home))) as caller:
        found = win32security.GetSecurityInfo(
            caller._handle, win32security.SE_KERNEL_OBJECT, wanted
        )
    rights = found.GetSecurityDescriptorDacl()
    assert found.GetSecurityDescriptorOwner() == user
    assert [rights.GetAce(n)[2] for n in range(rights.GetAceCount())] == [user]


def test_nothing_is_sent_to_a_pipe_that_another_user_owns(home, monkeypatch):
    """It takes two accounts to make one, so here the caller is the one who is somebody else."""
    with _holding_the_profile(home):
        monkeypatch.setattr(security, "_own_sid", lambda kind: "S-1-5-21-1-2-3-1001")
        assert connect_to_host(home) is None


def test_a_host_whose_pipes_name_is_taken_uses_another(home):
    write_settings(home, {"s": scripted()})
    taken = _winapi.CreateNamedPipe(address_of(home), 3, 0, 1, 1024, 1024, 0, 0)
    try:
        with subprocess.Popen([*MOORINGS, "host"]):
            wait_until(pipe.name_file(home.run).exists)
            assert "s" in moorings("list").stdout
            moorings("quit")
    finally:
        _winapi.CloseHandle(taken)


def test_a_host_that_does_not_answer_can_be_given_up_on_and_named(home):
    with _holding_the_profile(home), contextlib.closing(pipe.Pipe(address_of(home))) as caller:
        assert caller.recv(1, 0.05) is None
        assert caller.server_pid() == os.getpid()


@not_under_wine("a folder's own access rights")
def test_a_home_does_not_inherit_rights(home):
    found = win32security.GetNamedSecurityInfo(
        str(home.root), win32security.SE_FILE_OBJECT, win32security.DACL_SECURITY_INFORMATION
    )
    rights = found.GetSecurityDescriptorDacl()
    named = {str(rights.GetAce(n)[2]).partition(":")[2] for n in range(rights.GetAceCount())}
    assert found.GetSecurityDescriptorControl()[0] & win32security.SE_DACL_PROTECTED
    assert named <= {security.user(), "S-1-5-18", "S-1-5-32-544"}  # the system, administrators


def test_nul_is_not_a_terminal(keyring):
    command = [*MOORINGS, "secret", "set", "KEY"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr.strip()) == (2, b"moorings: The value of KEY is empty.")


def test_a_start_from_the_start_menu_that_fails_says_why(home, monkeypatch):
    home.env_file.touch()
    monkeypatch.setenv("MOORINGS_HOME", str(home.env_file))  # which is no folder
    os.startfile(Path(sys.executable).with_name("mooringsw.exe"))
    box = wait_until(lambda: win32gui.FindWindow("#32770", "Moorings"))  # a message box
    text = wait_until(lambda: win32gui.IsWindowVisible(box) and _words_in(box))
    win32gui.PostMessage(box, win32con.WM_CLOSE, 0, 0)
    assert "Moorings could not start" in text
    assert "cannot be used" in text


def _words_in(window):
    parts = []
    win32gui.EnumChildWindows(window, lambda part, _: parts.append(part) or True, None)
    return " ".join(map(win32gui.GetWindowText, parts))


def test_piped_output_is_utf_8(home, monkeypatch):
    for name in ("PYTHONUTF8", "PYTHONIOENCODING"):
        monkeypatch.delenv(name, raising=False)
    write_settings(home, {"筆記": scripted(enabled=False)})
    assert "筆記" in subprocess.check_output([*MOORINGS, "list"]).decode()


def test_the_system_is_named_without_asking_wmi():
    script = "import moorings.__main__ as m, atexit; "
    script += "atexit.register(lambda: print(vars(__import__('platform')).get('_wmi'))); m.main()"
    said = subprocess.run([sys.executable, "-c", script, "doctor"], capture_output=True).stdout
    assert b"Windows " in said
    assert said.split()[-1] == b"None"


def test_a_closed_pipe_ends_a_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*MOORINGS, "catalog", "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


def test_settings_that_another_program_holds_are_said_to_be_held(home):
    write_settings(home, {"s": scripted()})
    before = home.config_file.read_bytes()
    with home.config_file.open():
        assert "Another program has it open" in moorings("disable", "s", exits=1).stderr
    assert home.config_file.read_bytes() == before


def test_a_file_that_another_program_lets_nobody_read_is_said_to_be_held(tmp_path, monkeypatch):
    monkeypatch.setattr("moorings.base.files._SECONDS_WHILE_IN_USE", 0)
    (file := tmp_path / "mcp.json").touch()
    alone = _winapi.CreateFile(str(file), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    with pytest.raises(PermissionError, match="Another program has it open"):
        read_text(file)
    _winapi.CloseHandle(alone)
    with pytest.raises(PermissionError, match="Permission denied"):
        read_text(tmp_path)


@pytest.mark.parametrize("held", ["new", "old"])
def test_a_move_waits_for_a_scanner(tmp_path, held):
    for name in ("new", "old"):
        (tmp_path / name).write_text(name)
    scanner = threading.Timer(0.2, (tmp_path / held).open().close)
    scanner.start()
    move(tmp_path / "new", tmp_path / "old")
    assert (tmp_path / "old").read_text() == "new"


async def test_a_batch_file_runs_without_the_users_autorun_and_gets_its_arguments(tmp_path):
    (script := tmp_path / "echo.py").write_text("import sys; print(sys.argv[1:]); input()")
    program = write_program(tmp_path / "My Tools/tool", sys.executable, script)
    child = await ChildProcess.start([str(program), "a b", "c&d", "e!f!"], env=os.environ)
    try:
        assert (await child.stdout.readline()).strip() == b"['a b', 'c&d', 'e!f!']"
        assert psutil.Process(child.pid).cmdline()[1] == "/d"
    finally:
        await child.stop()


async def test_a_child_that_cannot_join_its_job_is_not_left_suspended(monkeypatch):
    refused = []

    def refuse(rights, inherit, pid):
        refused.append(pid)
        raise pywintypes.error(5, "OpenProcess", "Access is denied.")

    monkeypatch.setattr(win32api, "OpenProcess", refuse)
    with pytest.raises(OSError, match="would not put it in a job"):
        await ChildProcess.start([sys.executable, "-c", "input()"], env=os.environ)
    await asyncio.to_thread(wait_until, lambda: refused and not any(map(is_running, refused)))
