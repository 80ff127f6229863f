"""Start at login: one entry for each profile, in the place where the system looks."""

import hashlib
import subprocess
from pathlib import Path

from moorings.apps.launcher import Launcher
from moorings.apps.machine import AppPaths
from moorings.base.errors import MooringsError
from moorings.base.files import write_atomically
from moorings.base.home import DEFAULT_PROFILE, Home
from moorings.system import system
from moorings.system.login import SWITCHED_OFF, RunKey, desktop_entry, launch_agent

_PLACES = {"darwin": "{home}/Library/LaunchAgents/%s.plist"}


class LoginItem:
    def __init__(self, home: Home, machine: AppPaths, launcher: Launcher) -> None:
        self._launcher = launcher
        self._platform = machine.platform
        named = home.profile != DEFAULT_PROFILE
        self._arguments = [*(["--profile", home.profile] * named), "host", "--tray"]
        self._command = [str(launcher.path), *self._arguments]
        self._root = str(home.root) if launcher.needs_home else None
        self._name = f"moorings-{home.profile}" if named else "moorings"
        if self._root:
            self._name += f".{hashlib.sha256(bytes(home.root)).hexdigest()[:8]}"
        place = _PLACES.get(machine.platform, "{xdg}/autostart/%s.desktop")
        self.file = machine.path(place % self._name) or Path()

    def is_on(self) -> bool:
        if self._platform == "win32":
            return RunKey(self._name).is_on()
        try:
            return not SWITCHED_OFF.search(self.file.read_bytes())
        except OSError:
            return False

    def switch(self, on: bool) -> None:
        if on:
            self._launcher.refresh()
        if self._platform == "win32":
            self._switch_run_key(on)
        elif on and self._platform == "darwin":
            # Behind the launcher, which is a script, the app would not be known as Moorings.
            command = [system.app_executable() or self._command[0], *self._arguments]
            write_atomically(self.file, launch_agent(self._name, command, self._root))
        elif on:
            write_atomically(self.file, desktop_entry(self._command, self._root))
        else:
            self.file.unlink(missing_ok=True)

    def _switch_run_key(self, on: bool) -> None:
        if not on:
            RunKey(self._name).remove()
            return
        home = ["--home", self._root] if self._root else []  # only a shell could set a variable
        words = [*self._launcher.windowless_command(), *self._arguments, *home]
        try:
            RunKey(self._name).set(subprocess.list2cmdline(words))
        except ValueError as error:
            raise MooringsError(str(error)) from None
