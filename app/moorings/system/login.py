"""The three systems' entries that start a program at login. Any system can load this."""

import contextlib
import plistlib
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

BUNDLE_ID = "app.moorings.Moorings"  # by which macOS knows the app

_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"

# Where Task Manager switches an entry off, with an odd first byte.
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"

_LONGEST_COMMAND = 260

# How desktops switch an entry off without deleting it.
SWITCHED_OFF = re.compile(rb"^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", re.M)


class RunKey:
    """One of this user's values. The uninstaller deletes them by their names."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._winreg = import_module("winreg")

    def is_on(self) -> bool:
        mark = self._read(_APPROVED)
        switched_off = isinstance(mark, bytes) and any(byte & 1 for byte in mark[:1])
        return self._read(_RUN) is not None and not switched_off

    def set(self, command: str) -> None:
        if len(command) > _LONGEST_COMMAND:
            raise ValueError(
                f"Windows takes {_LONGEST_COMMAND} characters for a command at login, and this "
                f"one has {len(command)}. Move Moorings’ home to a shorter path."
            )
        winreg = self._winreg
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, command)
        self._delete(_APPROVED)

    def remove(self) -> None:
        self._delete(_RUN)
        self._delete(_APPROVED)

    def _read(self, place: str) -> Any:
        winreg = self._winreg
        with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, place) as key:
            return winreg.QueryValueEx(key, self._name)[0]
        return None

    def _delete(self, place: str) -> None:
        winreg = self._winreg
        with (
            contextlib.suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, place, 0, winreg.KEY_SET_VALUE) as key,
        ):
            winreg.DeleteValue(key, self._name)


def launch_agent(name: str, command: Sequence[str], home: str | None) -> bytes:
    agent = {
        "Label": name,
        "ProgramArguments": command,
        "RunAtLoad": True,
        "ProcessType": "Interactive",  # or launchd would throttle every server
        "LimitLoadToSessionType": "Aqua",
        "AssociatedBundleIdentifiers": BUNDLE_ID,
    }
    if home:
        agent["EnvironmentVariables"] = {"MOORINGS_HOME": home}
    return plistlib.dumps(agent)


def desktop_entry(command: Sequence[str], home: str | None) -> bytes:
    words = ["env", f"MOORINGS_HOME={home}"] if home else []
    if home and "=" in command[0]:  # env would take the path for a variable
        words += ["sh", "-c", 'exec "$0" "$@"']
    lines = (
        "[Desktop Entry]",
        "Type=Application",
        "Name=Moorings",
        "Comment=Keep MCP connectors ready for AI apps",
        "Icon=moorings",
        f"Exec={' '.join(map(_desktop_word, [*words, *command]))}",
    )
    return "\n".join((*lines, "")).encode(errors="surrogateescape")


def _desktop_word(word: str) -> str:
    """Quoted for the Exec key, then escaped as any text in a desktop entry is."""
    if re.search(r"[^\w/.=:@+,-]", word):
        word = '"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"'
    return word.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
