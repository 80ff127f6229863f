"""A package to install, and where its install keeps the program to start."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from moorings.settings.model import ServerSettings
from moorings.system import system

# An install's folder is named `<id>@<version>`.
INSTALL_NAME = re.compile(r"[A-Za-z0-9_-]+@\d[A-Za-z0-9.+-]*")


Runtime = Literal["node", "python"]


@dataclass(frozen=True)
class Package:
    """What to install, and what to start once it is there."""

    runtime: Runtime
    name: str
    version: str
    executable: str  # the command that the package provides
    script: str = ""  # Node: the file behind that command
    node: str = ""  # Node: the oldest version that runs it
    run_scripts: bool = False  # Node: it needs its install scripts
    before: str = ""  # Node, with no lock: only dependencies published before this day are taken
    lock: Path | None = None  # Node: npm's lock file, with the checksum of all that it depends on
    module: str = ""  # Python: what `python -m` would name
    pins: Path | None = None  # Python: the versions of all that it depends on

    @property
    def registry(self) -> str:
        return "npm" if self.runtime == "node" else "PyPI"


def entry_point(package: Package) -> str:
    """Return the script or executable, relative to the install's folder."""
    if package.runtime == "node":
        return f"node_modules/{package.name}/{package.script}"
    return "venv/" + system.venv_program.format(package.executable)


def command_line(package: Package, install_name: str) -> list[str]:
    """Return the words that start an install, wherever the home is."""
    path = f"${{mooringsHome}}/installs/{install_name}/{entry_point(package)}"
    return ["node", path] if package.runtime == "node" else [path]


def starts_from(server: ServerSettings, install_name: str) -> bool:
    """Say whether the entry still starts this install, and not something of the user's."""
    return mentions("\n".join([server.endpoint.command, *server.endpoint.args]), install_name)


def mentions(text: str, install_name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(install_name)}(?![\w.+-])", text))
