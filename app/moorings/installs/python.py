"""Python servers: an environment of their own, filled by uv from the entry's pins."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path

import uv

from moorings.base.commands import Say
from moorings.installs.environment import uv_environment
from moorings.installs.package import Package
from moorings.installs.steps import run_step
from moorings.sandbox.runtimes import own_python

PINS_FILE = "pins.txt"


async def install_with_uv(
    package: Package, folder: Path, host_env: Mapping[str, str], progress: Say
) -> None:
    """Install what the folder's pins file lists."""
    env = await asyncio.to_thread(uv_environment, host_env)
    program = [await asyncio.to_thread(uv.find_uv_bin), "--color=never", "--no-python-downloads"]

    def report(line: str) -> None:
        if found := re.match(r"Resolved (\d+) packages", line):
            progress(f"Downloading {found[1]} packages")
        elif re.match(r"Downloading \S+ \(", line):
            progress(line.replace("Downloading", "Downloading packages:", 1))
        elif line.startswith("Installed "):
            progress("Compiling, so that it starts quickly")

    create = ["venv", "--relocatable", "--no-project", "--python", str(own_python()), "venv"]
    await run_step(package, [*program, *create], env, folder)
    # Copies, so that clearing uv's cache cannot break the install.
    fill = ["pip", "install", "--python", "venv", "--link-mode=copy", "--compile-bytecode"]
    wanted = ["--requirements", PINS_FILE, f"{package.name}=={package.version}"]
    await run_step(package, [*program, *fill, *wanted], env, folder, report)
