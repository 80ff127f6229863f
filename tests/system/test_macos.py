"""macOS' logic, with stand-ins for Apple's libraries. What Apple's own do is not shown here."""

import ctypes
import json
import os
import plistlib
import shutil
import subprocess
import sys
import sysconfig
import types
from pathlib import Path

import psutil
import pytest

if sys.platform == "win32":
    pytest.skip("is about macOS", allow_module_level=True)

from moorings.__main__ import main
from moorings.apps.launcher import Launcher
from moorings.apps.login import LoginItem
from moorings.apps.machine import AppPaths
from moorings.base.programs import moorings_command
from moorings.base.status import FaultError
from moorings.connections.local.launch import find_program, plan_launch
from moorings.settings.model import Endpoint
from moorings.system import macos, system
from moorings.tools.scopes import is_in
from tests.support.servers import wait_until
from tests.support.systems import write_program

ROOT = Path(__file__).parents[2]
IN_THE_APP = "Moorings.app/Contents/Resources/python/bin/python3.13"


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(system, "__class__", macos.MacOS)
    return system


def test_in_the_app_every_process_of_ours_is_the_apps_own_executable(mac, monkeypatch):
    assert (moorings_command()[0], mac.can_notify()) == (sys.executable, False)
    monkeypatch.setattr(sys, "executable", f"/Applications/{IN_THE_APP}")
    assert moorings_command() == ["/Applications/Moorings.app/Contents/MacOS/moorings"]
    assert mac.can_notify()


@pytest.mark.parametrize(
    ("folder", "flags", "refused"),
    [
        ("/Volumes/Moorings", os.ST_RDONLY, True),
        ("/private/var/folders/x/T/AppTranslocation/1/d", os.ST_RDONLY, True),
        ("/Volumes/Second disk/Applications", 0, False),
        ("/nix/store/x/Applications", os.ST_RDONLY, False),
    ],
)
def test_it_does_not_run_from_the_disk_image(mac, monkeypatch, folder, flags, refused):
    monkeypatch.setattr(sys, "executable", f"{folder}/{IN_THE_APP}")
    monkeypatch.setattr(os, "statvfs", lambda path: types.SimpleNamespace(f_flag=flags))
    assert mac.runs_from_installer() is refused


def test_a_start_from_the_finder_that_fails_says_why_in_an_alert(mac, monkeypatch, home):
    ran = []
    monkeypatch.setattr(macos, "_output", lambda *argv: ran.append(argv))
    monkeypatch.setattr(macos.MacOS, "runs_from_installer", lambda self: True)
    monkeypatch.setattr(os, "getppid", lambda: 1)
    monkeypatch.setattr(sys, "argv", ["moorings"])
    with pytest.raises(SystemExit, match="1"):
        main()
    ((program, *_, text),) = ran
    assert (program, "Drag Moorings to the Applications" in text) == ("/usr/bin/osascript", True)
    assert list(home.path.iterdir()) == []


def test_git_counts_as_missing_until_the_developer_tools_are_there(mac, monkeypatch, tmp_path):
    git = write_program(tmp_path / "usr/bin/git", "false")
    env, tools = {"PATH": str(git.parent)}, tmp_path / "CommandLineTools"
    monkeypatch.setattr(macos, "_PLACEHOLDERS", (str(git),))
    monkeypatch.setattr(macos, "_output", lambda *argv: f"{tools}\n")
    assert find_program("git", env) is None
    with pytest.raises(FaultError, match="developer tools"):
        plan_launch(Endpoint(command="git"), env, None)
    tools.mkdir()
    assert find_program("git", env) == str(git)


def test_a_projects_scope_holds_however_its_folder_was_typed(mac, monkeypatch, tmp_path):
    (folder := tmp_path / "Code/Shop").mkdir(parents=True)
    (tmp_path / "link").symlink_to(folder)
    assert mac.real_path(tmp_path / "link") == folder
    assert mac.real_path(tmp_path / "link/not yet") == folder / "not yet"
    typed = tmp_path / "code/shop"
    if not typed.exists():  # this disk minds the case, so stand in for a Mac's

        def realpath(path, _):
            return bytes(folder) if path.lower() == bytes(folder).lower() else None

        monkeypatch.setattr(ctypes, "CDLL", lambda _: types.SimpleNamespace(realpath=realpath))
    assert is_in(str(typed), (folder / "src",))


DETACHING = """
import os, sys
from moorings.system import macos

os.fork = None
_, sys.executable, macos._OPEN, *argv = sys.argv
macos.MacOS().detach(argv)
"""
REPORT = """
import json, os, pathlib, sys
seen = {"words": sys.argv[2:], "folder": os.getcwd(), "session": os.getsid(0)}
pathlib.Path(sys.argv[1]).write_text(json.dumps(seen))
"""


def detach(folder, python, *words, opens):
    """Give the words of the program that was started, be that `open` or the app's executable."""
    seen = folder / "seen é"
    report = [sys.executable, "-c", REPORT, seen]
    program = write_program(folder / "Moorings.app/Contents/MacOS/moorings", *report, "directly")
    if opens is not None:
        write_program(folder / "open", *([*report, "open"] if opens else ["false"]))
    command = [sys.executable, "-c", DETACHING, python, folder / "open", program, *words]
    with subprocess.Popen(command) as first:
        assert first.wait() == 0
    reported = json.loads(wait_until(lambda: seen.exists() and seen.read_text()))
    assert (reported["folder"], reported["session"]) == (str(Path.home()), first.pid)
    return reported["words"]


@pytest.mark.parametrize(
    ("flags", "rest"),
    [([], ["-g", "--args", "host", "--tray"]), (["--window"], ["--args", "host", "--window"])],
)
def test_macos_itself_opens_the_app_so_that_it_answers_for_itself(tmp_path, flags, rest):
    words = detach(tmp_path, tmp_path / IN_THE_APP, "host", *flags, opens=True)
    assert words == ["open", "-n", "-a", str(tmp_path / "Moorings.app"), *rest]


@pytest.mark.parametrize(
    ("python", "opens"), [(IN_THE_APP, False), (IN_THE_APP, None), ("bin/python3", True)]
)
def test_a_host_that_macos_cannot_open_is_a_new_process_all_the_same(tmp_path, python, opens):
    assert detach(tmp_path, tmp_path / python, "host", opens=opens) == ["directly", "host"]


def test_at_login_the_apps_own_executable_starts_and_not_a_script(mac, monkeypatch, home):
    monkeypatch.setattr(sys, "executable", f"/Applications/{IN_THE_APP}")
    paths = AppPaths(os.environ, "darwin")
    item = LoginItem(home, paths, Launcher(home, paths))
    item.switch(True)
    agent = plistlib.loads(item.file.read_bytes())
    assert agent["ProgramArguments"] == [mac.app_executable(), "host", "--tray"]
    assert agent["AssociatedBundleIdentifiers"] == "app.moorings.Moorings"


OBJC = """
#include <string.h>
const char *holder; /* the message that finds a reason in the current event, if there is an event */
const char *objc_getClass(const char *name) { return strdup(name); }
const char *sel_registerName(const char *name) { return strdup(name); }
const char *objc_msgSend(const char *to, const char *message, unsigned code) {
    if (!to) return 0;
    if (!strcmp(to, "NSAppleEventManager") && !strcmp(message, "sharedAppleEventManager"))
        return "manager";
    if (!strcmp(to, "manager") && !strcmp(message, "currentAppleEvent"))
        return holder ? "event" : 0;
    return !strcmp(to, "event") && !strcmp(message, holder) && code == 0x7768793F ? "rlgo" : 0;
}
"""
needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@needs_compiler
def test_a_request_to_quit_is_a_log_out_only_if_it_has_a_reason(mac, monkeypatch, tmp_path):
    library = str(tmp_path / "libobjc.so")
    compiler = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"]
    subprocess.run(compiler, input=OBJC.encode(), check=True)
    monkeypatch.setattr(macos, "_OBJC", library)
    holder = ctypes.c_char_p.in_dll(ctypes.CDLL(library), "holder")
    found = []
    for holder.value in (
        None,
        b"",
        b"attributeDescriptorForKeyword:",
        b"paramDescriptorForKeyword:",
    ):
        found.append(mac.is_logging_out())
    assert found == [False, False, True, True]


@pytest.mark.slow
@needs_compiler
@pytest.mark.skipif(not sysconfig.get_config_var("Py_ENABLE_SHARED"), reason="needs libpython")
def test_the_apps_executable_stays_the_process(tmp_path, monkeypatch):
    """The app's real launcher, built for this system around this Python's library."""
    monkeypatch.syspath_prepend(ROOT / "packaging")
    from bundling.macos import RUNTIME, compile_launcher

    contents, version = tmp_path / "My Moorings.app/Contents", sysconfig.get_python_version()
    runtime, base = contents / RUNTIME, Path(sysconfig.get_config_var("prefix"))
    library = runtime / f"lib/python{version}"
    (library / "site-packages").mkdir(parents=True)
    (library / "site-packages/ours.pth").write_text(f"{ROOT / 'app'}\n")
    for part in (base / "include", *base.glob("lib/libpython*"), *base.glob("lib/python3*/*")):
        if part.name != "site-packages" and (runtime / part.relative_to(base)).parent.exists():
            (runtime / part.relative_to(base)).symlink_to(part)
    program = compile_launcher(contents, version, f"-Wl,-rpath,{runtime}/lib")
    (link := tmp_path / "a-link").symlink_to(program)
    report = "import sys; print(sys.executable, sys.flags.isolated, file=sys.stderr, flush=True)"
    (library / "site-packages/report.pth").write_text(report)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    (library / "site-packages/wait.pth").write_text("import sys; sys.stdin.readline()")
    with subprocess.Popen([link, "stdio", "-c"], **pipes) as running:
        assert running.stderr.readline() == f"{runtime}/bin/python{version} 1\n"
        assert psutil.Process(running.pid).exe() == str(program)
        assert psutil.Process(running.pid).name() == "moorings"  # not the link's name
        assert "stdio has no option -c" in running.communicate("\n")[1]
    assert running.returncode == 2
