"""Each way to install gives a window with its catalog and icons, and a Healthy server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import uv

from moorings.sources.catalog.library import load_catalog
from tests.support.commands import RawApp, host_pid
from tests.support.systems import needs_git

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUNDLED_PYTHON = os.environ.get("MOORINGS_BUNDLED_PYTHON")

pytestmark = [pytest.mark.published, pytest.mark.timeout(600)]


@pytest.fixture(autouse=True)
def _outside_the_checkout(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("UV_SYSTEM_CERTS", "true")
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, folder):
    """Gives the installation's Python."""
    pins = (ROOT / "packaging/requirements.txt").as_uri()  # uv splits a path at its spaces
    run(uv.find_uv_bin(), "tool", "install", "--constraints", pins, source)
    assert "catalog" in run(folder / "bin/moorings", "--help")
    return folder / "tools/moorings" / ("Scripts" if os.name == "nt" else "bin") / "python"


def check_first_use(python):
    seen = json.loads(run(python, "-I", HERE / "first_use.py"))
    assert not Path(seen["package"]).is_relative_to(ROOT)
    assert seen["catalog"] == sorted(entry.id for entry in load_catalog().entries)
    assert seen["blank icons"] == []
    assert ": Healthy\n" in seen["row"]


def test_a_wheel(tmp_path):
    run(uv.find_uv_bin(), "build", "--out-dir", tmp_path, ROOT)  # by way of the source archive
    (wheel,) = tmp_path.glob("*.whl")
    check_first_use(install(wheel, tmp_path))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a clone")
@needs_git
def test_a_git_url(tmp_path):
    """This installs the last commit, so it notices a file that was never added."""
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    check_first_use(install(f"git+{ROOT.as_uri()}@{commit}", tmp_path))


@pytest.mark.skipif(not BUNDLED_PYTHON, reason="MOORINGS_BUNDLED_PYTHON names no installed bundle")
def test_an_installed_bundle():
    check_first_use(BUNDLED_PYTHON)


@pytest.mark.skipif(".app/" not in (BUNDLED_PYTHON or ""), reason="needs an installed Moorings.app")
def test_macos_opens_the_bundle_for_an_ai_app():
    program = str(Path(BUNDLED_PYTHON).parents[3] / "MacOS/moorings")
    with RawApp(command=[program]):
        host = psutil.Process(host_pid())
        assert (host.exe(), host.cmdline()[-1]) == (program, "--tray")  # as only `open` starts it
