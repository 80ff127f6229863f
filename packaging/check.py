"""Set up, the first time, and run every check: python3 packaging/check.py [PYTEST ARGUMENTS]

Pytest's `--quick` leaves out the slow tests.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

import bootstrap
from requirements import CHECKS, ROOT
from system import TESTS, WINDOW, say

WANTED_NODE = 20


def checks(pytest_arguments: list[str]) -> dict[str, list[str]]:
    types = {
        f"types on {name}": ["mypy", "--platform", name, "--cache-dir", f".mypy_cache/{name}"]
        for name in ("linux", "win32", "darwin")
    }
    return {
        "format": ["ruff", "format", "--check"],
        "lint": ["ruff", "check"],
        **types,
        "layers": ["lint-imports"],
        "tests": ["pytest", "-n", "3", *pytest_arguments],
    }


def warn_about_node() -> None:
    """A distribution's own Node may be old. The tests that need a newer one then say so."""
    node = shutil.which("node")
    found = subprocess.run([node, "--version"], capture_output=True, text=True) if node else None
    version = found.stdout.strip().lstrip("v") if found else ""
    if int(version.partition(".")[0] or 0) < WANTED_NODE:
        say(
            f"Some catalog servers need Node.js {WANTED_NODE} or later, and this system has "
            f"{version or 'none'}. Get it from nodejs.org."
        )


def main(pytest_arguments: list[str]) -> int:
    bootstrap.require_python()
    if not bootstrap.provide_system([*WINDOW, *TESTS]):
        return 1
    warn_about_node()
    bootstrap.set_up(CHECKS)
    if pytest_arguments == ["--set-up-only"]:
        return 0
    path = os.pathsep.join([str(bootstrap.PROGRAMS), os.environ.get("PATH", os.defpath)])
    env = {**os.environ, "PATH": path, "PYTHONUTF8": "1"}
    failed = []
    for title, (name, *arguments) in checks(pytest_arguments).items():
        print(f"\n== {title}", flush=True)
        command = [bootstrap.program(name), *arguments]
        if subprocess.run(command, cwd=ROOT, env=env).returncode:
            failed.append(title)
    print(f"\nFailed: {', '.join(failed)}." if failed else "\nAll checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
