"""Fetching Node.js, from a loopback server laid out like the official downloads."""

import asyncio
import os

import pytest

from moorings.base.errors import MooringsError
from moorings.base.status import FaultError, Remedy, Status
from moorings.installs.node_download import NodeDownload, build_for
from tests.catalog.sites import NodeDownloads
from tests.support.core import hosting, reaches
from tests.support.servers import eventually
from tests.support.systems import WINDOWS, write_script


@pytest.fixture
def downloads(monkeypatch):
    with NodeDownloads().serving() as site:
        monkeypatch.setenv("MOORINGS_NODE_MIRROR", site.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield site


def kept(home):
    return [p for p in (home.path / "runtimes").rglob("*") if p.is_file() and p.suffix != ".lock"]


@pytest.mark.slow
async def test_it_replaces_an_old_node_for_a_hand_written_entry_and_after_a_restart(
    downloads, home, tmp_path, monkeypatch
):
    write_script(tmp_path / "npx", "sys.exit('Error [ERR_UNKNOWN_BUILTIN_MODULE]')")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    steps = []
    async with hosting(home, {"mine": {"command": "npx", "args": ["anything"]}}) as hub:
        assert (await reaches(hub, "mine", Status.FAILING)).remedy is Remedy.GET_NODE
        assert await hub.catalog.get_node(steps.append) == downloads.version
        await reaches(hub, "mine", Status.CONNECTED)
        await hub.catalog.get_node(steps.append)
    assert downloads.asked.count(downloads.archive) == 1
    assert any(step.startswith(f"Downloading Node.js {downloads.version}") for step in steps)
    async with hosting(home) as hub:
        await reaches(hub, "mine", Status.CONNECTED)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda site: site.files.update({site.archive: b"cut off"}), "checksum"),
        (lambda site: site.files.pop(site.sums), "cannot use"),
        (lambda site: site.files.update({"/index.json": b"<html>"}), "cannot use"),
        (lambda site: site.release(node="not a program"), "does not run"),
        pytest.param(
            lambda site: site.release(extra={"../../../outside": ""}),
            "could not be unpacked",
            marks=pytest.mark.skipif(WINDOWS, reason="Node.js for Windows is no tar archive"),
        ),
    ],
)
async def test_a_bad_download_is_refused_and_leaves_nothing(downloads, home, spoil, said):
    spoil(downloads)
    environment = dict(os.environ)
    with pytest.raises(FaultError, match=said):
        await NodeDownload(home, environment).install(print)
    assert (kept(home), environment["PATH"]) == ([], os.environ["PATH"])


async def test_cancelling_leaves_nothing(downloads, home):
    downloads.open.clear()
    installing = asyncio.create_task(NodeDownload(home, dict(os.environ)).install(print))
    await eventually(lambda: downloads.archive in downloads.asked)
    installing.cancel()
    await asyncio.wait([installing])
    assert kept(home) == []


def test_each_system_gets_the_official_name():
    assert build_for("win32", "AMD64") == ("win-x64", ".zip")
    assert build_for("darwin", "arm64") == ("darwin-arm64", ".tar.gz")
    assert build_for("linux", "aarch64") == ("linux-arm64", ".tar.gz")
    with pytest.raises(MooringsError, match="package manager"):
        build_for("freebsd14", "amd64")
