"""Start at login, and what stays right when a host is started in other ways."""

import contextlib
import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from moorings.apps.launcher import Launcher
from moorings.apps.login import LoginItem
from moorings.apps.machine import AppPaths
from moorings.base.errors import MooringsError
from moorings.base.home import Home
from tests.support.commands import MOORINGS, end_host, host_pid
from tests.support.servers import wait_until

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"


class Registry(dict):
    """Stands in for `winreg`, on Windows too: that has one registry for each user."""

    HKEY_CURRENT_USER, REG_SZ, KEY_SET_VALUE = "user", "text", "write"

    def CreateKey(self, root, place):
        return contextlib.nullcontext(self.setdefault(place, {}))

    def OpenKey(self, root, place, *access):
        return contextlib.nullcontext(self.QueryValueEx(self, place)[0])

    def SetValueEx(self, key, name, reserved, kind, value):
        key[name] = value

    def QueryValueEx(self, key, name):
        if name not in key:
            raise FileNotFoundError
        return key[name], None

    def DeleteValue(self, key, name):
        self.QueryValueEx(key, name)
        del key[name]


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    kept = Registry()
    monkeypatch.setattr("moorings.system.login.import_module", {"winreg": kept}.get)
    return kept


def login_item(platform, root, profile="default"):
    machine = AppPaths({"HOME": str(Path.home()), "USERPROFILE": str(Path.home())}, platform)
    home = Home(root, profile)
    launcher = Launcher(home, machine)
    return LoginItem(home, machine, launcher), launcher


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gio"), reason="needs GLib's gio")
@pytest.mark.parametrize("folder", ["plain", "a b'c\"d $HOME `e` 100% \\ é", "x=y"])
def test_a_desktop_starts_the_launcher_with_the_profile_and_the_home(tmp_path, folder):
    item, launcher = login_item("linux", tmp_path / folder, "work")
    item.switch(True)
    seen = tmp_path / "seen"
    report = "import json,os,sys; print(json.dumps([os.environ['MOORINGS_HOME'], *sys.argv[1:]]))"
    launcher.path.write_text(f'#!/bin/sh\n{sys.executable} -c "{report}" "$@" > {seen}\n')
    subprocess.run(["gio", "launch", item.file], check=True)
    words = json.loads(wait_until(lambda: seen.exists() and seen.read_text()))
    assert words == [str(tmp_path / folder), "--profile", "work", "host", "--tray"]


def test_macos_gets_a_launch_agent(tmp_path):
    item, launcher = login_item("darwin", tmp_path)
    item.switch(True)
    agent = plistlib.loads(item.file.read_bytes())
    assert item.file == Path.home() / f"Library/LaunchAgents/{agent['Label']}.plist"
    assert agent["ProgramArguments"] == [str(launcher.path), "host", "--tray"]
    assert agent["EnvironmentVariables"] == {"MOORINGS_HOME": str(tmp_path)}
    assert agent["RunAtLoad"] is True


@pytest.mark.parametrize("has_stub", [True, False])
def test_windows_runs_a_program_that_has_no_console(tmp_path, registry, monkeypatch, has_stub):
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    if has_stub:
        (tmp_path / "mooringsw.exe").write_text("a program")
    root = Path.home().with_name("a b")  # twice tmp_path can pass the limit on a command
    item, launcher = login_item("win32", root, "work")
    item.switch(True)
    ((name, command),) = registry[RUN].items()
    assert name.startswith("moorings-work.")  # the uninstaller goes by this
    assert command.endswith(f' --profile work host --tray --home "{root}"')
    if has_stub:
        assert command.startswith(f'"{launcher.path.with_name("moorings.exe")}" ')
    else:
        assert "pythonw.exe" in command.partition(" -P ")[0]
    assert not item.file.exists()


def test_windows_own_switch_counts_and_its_limit_is_named(tmp_path, registry):
    item, _ = login_item("win32", tmp_path)
    item.switch(True)
    registry[APPROVED] = dict.fromkeys(registry[RUN], b"\x03" + bytes(11))
    assert not item.is_on()
    item.switch(True)
    assert item.is_on()
    with pytest.raises(MooringsError, match="260 characters"):
        login_item("win32", tmp_path / ("long" * 50))[0].switch(True)


def test_a_host_takes_its_home_from_the_run_keys_command(home):
    moved = Home(home.root / "moved")
    with subprocess.Popen([*MOORINGS, "host", "--home", moved.root]) as host:
        try:
            host_pid(moved)
            end_host(moved)
        finally:
            host.terminate()
    assert [each.name for each in home.root.iterdir()] == ["moved"]


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_each_profile_and_home_has_its_own_switch(tmp_path, platform):
    homes = ((tmp_path / "a", "default"), (tmp_path / "a", "work"), (tmp_path / "b", "default"))
    items = [login_item(platform, *home)[0] for home in homes]
    for item in items:
        item.switch(True)
    items[0].switch(False)
    items[0].switch(False)
    assert [item.is_on() for item in items] == [False, True, True]


def test_an_entry_that_the_desktop_switched_off_counts_as_off(tmp_path):
    item, _ = login_item("linux", tmp_path)
    item.switch(True)
    item.file.write_text(item.file.read_text() + "X-GNOME-Autostart-enabled=false\n")
    assert not item.is_on()
    item.switch(True)
    assert item.is_on()


@pytest.mark.parametrize(
    ("platform", "usual"),
    [
        ("linux", ".local/share/moorings"),
        ("darwin", "Library/Application Support/Moorings"),
        ("win32", "AppData/Local/Moorings"),
    ],
)
def test_the_usual_home_is_not_named_even_by_a_host_that_was_told_it(
    monkeypatch, registry, platform, usual
):
    """A host that an app starts is always given MOORINGS_HOME."""
    monkeypatch.setitem(os.environ, "MOORINGS_HOME", str(Path.home() / usual))
    item, launcher = login_item(platform, Path.home() / usual)
    item.switch(True)
    assert not launcher.needs_home
    if platform == "win32":
        assert registry[RUN]["moorings"].endswith(" host --tray")
    else:
        assert b"MOORINGS_HOME" not in item.file.read_bytes()
