"""The two commands, run on a tiny project of our own whose one library is a local wheel."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
PROJECT = """\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "moorings"
version = "1"
dependencies = []
[dependency-groups]
dev = []
"""
BACKEND = """\
import shutil
def build_editable(folder, config_settings=None, metadata_directory=None):
    shutil.copy("moorings-1-py3-none-any.whl", folder)
    return "moorings-1-py3-none-any.whl"
"""
ECHO = """\
import sys
def main():
    print(sys.argv[1:], sys.stdin.read())
    return 3
"""
TOOLS = """\
import pathlib, sys
def main():
    name = pathlib.Path(sys.argv[0]).stem
    print(name, *sys.argv[1:])
    return "win32" in sys.argv
"""


def wheel(folder, name, code, commands):
    scripts = "".join(f"{command} = {name}:main\n" for command in commands)
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", code)
        for file, text in files.items():
            archive.writestr(f"{name}-1.dist-info/{file}", text)


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    shutil.copytree(PACKAGING, root / "packaging")
    with (root / "packaging/system.py").open("a") as system:
        system.write("\nWINDOW = TESTS = ()\n")  # a test installs no system package
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "backend.py").write_text(BACKEND)
    (root / "packaging/requirements.txt").write_text("")
    (root / "packaging/requirements-checks.txt").write_text("tools==1\n")
    wheel(root, "moorings", ECHO, ["moorings"])
    wheel(root, "tools", TOOLS, ["ruff", "mypy", "lint-imports", "pytest"])
    return root


def run(root, script, *arguments):
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": root.as_uri()}
    return subprocess.run(
        [sys.executable, root / "packaging" / script, *arguments],
        input="typed",
        capture_output=True,
        text=True,
        env=os.environ | offline,
    )


@pytest.mark.slow
def test_start_sets_up_once_and_again_after_a_move(checkout):
    first = run(checkout, "start.py", "call", "a b")
    assert (first.returncode, first.stdout) == (3, "['call', 'a b'] typed\n"), first.stderr
    assert "Setting up" in first.stderr
    assert "no longer matches pyproject.toml" in first.stderr

    second = run(checkout, "start.py")
    assert (second.stdout, second.stderr) == ("[] typed\n", "")

    moved = run(checkout.rename(checkout.with_name("elsewhere")), "start.py")
    assert moved.stdout == "[] typed\n", moved.stderr


@pytest.mark.slow
def test_check_recovers_from_a_failed_set_up_and_runs_every_step(checkout):
    pins = checkout / "packaging/requirements-checks.txt"
    pins.write_text("tools==2\n")
    failed = run(checkout, "check.py")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Installing the libraries failed" in failed.stderr

    pins.write_text("tools==1\n")
    prepared = run(checkout, "check.py", "--set-up-only")
    assert (prepared.returncode, prepared.stdout) == (0, ""), prepared.stderr
    checked = run(checkout, "check.py", "-k", "clock")
    lines = checked.stdout.splitlines()
    assert {"ruff format --check", "ruff check", "lint-imports"} <= set(lines), checked.stderr
    assert "pytest -n 3 -k clock" in lines
    assert (checked.returncode, lines[-1]) == (1, "Failed: types on win32.")
    assert run(checkout, "start.py").stderr == ""
