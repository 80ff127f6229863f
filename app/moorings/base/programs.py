"""Program names, and the command that runs this installation. Standard library only."""

import os
import re
import sys

from moorings.system import system

CONTAINER_CLIENTS = ("docker", "podman", "nerdctl", "finch")
NODE_LAUNCHERS = ("npx", "npm", "pnpx", "pnpm", "yarn", "bunx", "bun")  # they fetch packages


def moorings_command() -> list[str]:
    """Apps start us inside a project, whose files must stay off our import path.

    -P keeps its folder off, and -E its PYTHON* variables, unless this very process was found
    through them.
    """
    if app := system.app_executable():
        return [app]
    relies_on_them = os.environ.get("PYTHONPATH") and not sys.flags.ignore_environment
    return [sys.executable, *(["-P"] if relies_on_them else ["-E", "-P"]), "-m", "moorings"]


def program_name(command: str) -> str:
    """`C:\\Tools\\npx.cmd` and `/usr/bin/npx` are both `npx`."""
    return re.sub(r"\.(exe|cmd|bat)$", "", re.split(r"[\\/]", command)[-1].lower())


def is_container_client(command: str) -> bool:
    """Then the server's paths and addresses are not this computer's."""
    return program_name(command) in CONTAINER_CLIENTS


def without_cmd(words: list[str]) -> list[str]:
    """On Windows, `cmd /c npx …` is the usual way to write `npx …`."""
    is_wrapped = len(words) > 2 and (program_name(words[0]), words[1].lower()) == ("cmd", "/c")
    return words[2:] if is_wrapped else words
