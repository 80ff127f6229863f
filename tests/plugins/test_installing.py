import asyncio
import contextlib
import http.server
import io
import os
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from functools import partial
from pathlib import Path

import pytest

from moorings.base.errors import MooringsError
from moorings.sources.plugins.model import NameTakenError, PluginError
from moorings.sources.plugins.unpacking import Limits
from tests.plugins.samples import (
    agent_plugin,
    commit,
    connect,
    git,
    install,
    skill,
    stored,
    write,
    zipped,
)
from tests.support.core import hosting
from tests.support.database import spoil_database
from tests.support.servers import eventually

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="few Windows users can make links")


async def refused(hub, source, reason, **options):
    with pytest.raises(PluginError, match=reason):
        await install(hub, source, **options)
    assert (hub.snapshot.plugins, hub.snapshot.connectors, stored(hub.home)) == ((), (), [])


def tarred(folder, ending=".tar.gz", *members):
    archive = folder.with_suffix(ending)
    with tarfile.open(archive, "w:gz" if ending.endswith("gz") else "w") as tar:
        tar.add(folder, "kit-main")
        for fields in members:
            member = tarfile.TarInfo()
            for key, value in fields.items():
                setattr(member, key, value)
            tar.addfile(member, io.BytesIO())
    return archive


class Files(http.server.SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        output.write(source.read(200 if "half" in self.path else -1))
        if "stall" in self.path:
            self.rfile.read(1)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path))
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.mark.slow
@pytest.mark.parametrize("pack", [lambda folder: folder, zipped, tarred])
async def test_a_plugin_is_copied_so_its_source_can_go(hub, folder, pack):
    await install(hub, pack(agent_plugin(folder, files=skill("notes"))))
    shutil.rmtree(folder)
    assert (await connect(hub))["notes"].status == "connected"
    assert not hub.home.config_file.exists()


@pytest.mark.slow
@pytest.mark.parametrize("pack", [zipped, tarred, partial(tarred, ending=".tar")])
async def test_an_archive_that_is_cut_off_is_refused(hub, folder, pack):
    archive = pack(agent_plugin(folder))
    whole = archive.read_bytes()
    end_of_members = -(-len(whole.rstrip(b"\0")) // 512) * 512
    for length in (len(whole) // 2, end_of_members if archive.suffix == ".tar" else len(whole) - 5):
        archive.write_bytes(whole[:length])
        await refused(hub, archive, "not downloaded to its end")


@pytest.mark.slow
async def test_what_is_no_plugin_is_refused(hub, folder):
    write(folder, {"page.zip": "<html>Sign in</html>"})
    await refused(hub, folder / "page.zip", "not a zip, tar or MCPB")
    await refused(hub, folder, "no plugin in it")
    await refused(hub, agent_plugin(folder), "no folder “absent”", subfolder="absent")


@pytest.mark.slow
async def test_paths_that_leave_the_folder_are_refused(hub, folder, tmp_path):
    agent_plugin(folder)
    for name in ("../out.txt", "a/../../out.txt", "..\\out.txt", str(tmp_path / "out.txt"), "C:/o"):
        with zipfile.ZipFile(archive := zipped(folder), "a") as file:
            file.writestr(name, "x")
        await refused(hub, archive, "leaves the plugin’s folder")
        await refused(hub, tarred(folder, ".tar", {"name": name}), "leaves the plugin’s folder")
    assert list(tmp_path.rglob("out.txt")) == list(hub.home.path.rglob("out.txt")) == []


@pytest.mark.slow
@needs_links
async def test_links_may_not_leave_the_folder_and_nothing_is_written_through_one(hub, folder):
    outside = write(folder.parent / "outside", {"private.txt": "mine"})
    agent_plugin(folder)
    link = {"name": "kit-main/door", "type": tarfile.SYMTYPE, "linkname": str(outside)}
    await refused(hub, tarred(folder, ".tar", link), "link “door” leaves")
    await refused(hub, tarred(folder, ".tar", link, {"name": "kit-main/door/new"}), "twice")
    hard = link | {"type": tarfile.LNKTYPE, "linkname": str(outside / "private.txt")}
    await refused(hub, tarred(folder, ".tar", hard), "link “door” leaves")
    pipe = {"name": "kit-main/pipe", "type": tarfile.FIFOTYPE}
    await refused(hub, tarred(folder, ".tar", pipe), "not a file, a folder or a link")
    for target in ("../outside", "../kit/run"):
        (folder / "door").symlink_to(target)
        await refused(hub, folder, "link “door” leaves")
        (folder / "door").unlink()
    assert os.listdir(outside) == ["private.txt"]
    (folder / "door").symlink_to("run")
    assert (await install(hub, folder)).name == "kit"


@pytest.mark.slow
async def test_an_oversized_plugin_is_refused_from_every_source(hub, folder, site):
    limit = hub.plugins.installed.installer
    commit(agent_plugin(folder, files={"big": "0" * 1_100_000}))
    limit.limits = Limits(megabytes=1)
    archives = (zipped(folder), tarred(folder), f"{site}/{tarred(folder, '.tar').name}")
    for source in (folder, folder.as_uri(), *archives):
        await refused(hub, source, "limit of 1 MB")
    limit.limits = Limits(files=3)
    await refused(hub, folder, "limit of 3 files")


@pytest.mark.slow
async def test_an_archive_is_downloaded_whole_or_not_at_all(hub, folder, site):
    zipped(agent_plugin(folder))
    await refused(hub, f"{site}/absent.zip", "status 404")
    await refused(hub, f"{site}/kit.mcpb?half", "stopped before its end")
    assert (await install(hub, f"{site}/kit.mcpb")).connectors == ("notes",)


async def test_a_cancelled_install_leaves_nothing(hub, folder, site):
    zipped(agent_plugin(folder))
    said = []
    installing = asyncio.create_task(
        install(hub, f"{site}/kit.mcpb?half-stall", progress=said.append)
    )
    await eventually(lambda: said and list(hub.home.path.glob("plugins/.incoming*/archive")))
    installing.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await installing
    assert (hub.snapshot.plugins, stored(hub.home)) == ((), [])


async def test_a_download_that_is_cancelled_as_its_file_opens_closes_it(
    hub, folder, site, monkeypatch
):
    zipped(agent_plugin(folder))
    opened, cancelled, really_open = [], threading.Event(), Path.open

    def open_slowly(path, mode="r", *arguments, **options):
        file = really_open(path, mode, *arguments, **options)
        if (path.name, mode) == ("archive", "wb"):
            opened.append(file)
            cancelled.wait()
        return file

    monkeypatch.setattr(Path, "open", open_slowly)
    installing = asyncio.create_task(install(hub, f"{site}/kit.mcpb"))
    await eventually(lambda: opened)
    installing.cancel()
    cancelled.set()
    with pytest.raises(asyncio.CancelledError):
        await installing
    assert (opened[0].closed, stored(hub.home)) == (True, [])


@pytest.mark.slow
async def test_an_install_that_waits_for_another_says_so_once(hub, folder):
    said = []
    async with hub.plugins.installed.installer.staging(said.append):
        installing = asyncio.create_task(install(hub, agent_plugin(folder), progress=said.append))
        await eventually(lambda: said)
        await asyncio.sleep(0.5)  # it tries again meanwhile
    await installing
    assert said.count("Waiting for another install…") == 1


@pytest.mark.slow
async def test_git_gives_a_sub_folder_at_a_branch_a_tag_or_a_commit(hub, folder):
    agent_plugin(folder / "plugins" / "a", version="1")
    first = commit(folder)
    git(folder, "tag", "--annotate", "--message=one", "v1")
    agent_plugin(folder / "plugins" / "a", version="2")
    second = commit(folder)
    agent_plugin(folder / "plugins" / "a", version="not committed")
    address = f"{folder.as_uri()}#plugins/a"
    await refused(hub, address, "no branch, tag or commit “v9”", ref="v9")
    await refused(hub, folder.as_uri(), "no folder “b”", subfolder="b")
    for ref, version, at in [("v1", "1", first), ("", "2", second), (first[:8], "1", first)]:
        plugin = await install(hub, address, ref=ref)
        assert (plugin.version, plugin.commit) == (version, at)
    assert (await hub.plugins.update("kit", ref="main")).plugin.version == "2"


@pytest.mark.slow
@needs_links
async def test_git_runs_no_hook_filter_or_submodule(hub, folder, tmp_path, site):
    ran = tmp_path / "ran"
    library = write(tmp_path / "library", {"file": "x"})
    modules = f'[submodule "library"]\npath = library\nurl = {library}\n'
    files = {".gitattributes": "* filter=mark export-ignore\n", ".gitmodules": modules}
    commit(agent_plugin(folder, files=files))
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{commit(library)},library")
    git(folder, "commit", "--message=submodule")
    git(folder, "update-server-info")
    hooks = tmp_path / "hooks"
    for name in ("post-checkout", "reference-transaction"):
        (write(hooks, {name: f"#!/bin/sh\ntouch {ran}\n"}) / name).chmod(0o755)
    for key, value in [("core.hooksPath", hooks), ("filter.mark.smudge", f"touch {ran}; cat")]:
        git(folder, "config", "--global", key, str(value))
    await install(hub, f"{site}/kit/.git")
    (root,) = hub.home.path.glob("plugins/kit/*/plugin.json")
    assert not ran.exists()
    assert list(root.parent.glob("library/*")) == []
    assert not (root.parent / ".git").exists()


@pytest.mark.slow
async def test_without_git_a_forge_is_asked_for_an_archive(
    hub, folder, tmp_path, site, monkeypatch
):
    monkeypatch.setattr("moorings.sources.plugins.staging.find_program", lambda name, env: None)
    agent_plugin(folder / "a")
    await refused(hub, f"{site}/acme/kits", "Install git")
    (archives := tmp_path / "acme" / "kits" / "archive").mkdir(parents=True)
    tarred(folder).rename(archives / "v1.tar.gz")
    assert (await install(hub, f"{site}/acme/kits/tree/v1/a")).connectors == ("notes",)


@pytest.mark.slow
async def test_a_plugin_from_elsewhere_never_replaces_one_of_the_same_name_unasked(hub, tmp_path):
    await install(hub, agent_plugin(tmp_path / "mine", version="1"))
    await connect(hub)
    other = agent_plugin(tmp_path / "other", version="2")
    with pytest.raises(NameTakenError):
        await install(hub, other)
    assert hub.snapshot.plugins[0].version == "1"
    assert (await install(hub, other, replacing="kit")).waiting == ("notes",)


KILLED_INSTALL = """
import asyncio, os, sys
from moorings.base.home import Home
from moorings.sources.plugins import installing, locations, staging, store
from moorings.state.database import Database
database = Database(Home())
database.before_commit = lambda transaction: os._exit(9)
installer = installing.PluginInstaller(store.PluginStore(database), {})
source = locations.Source("folder", sys.argv[1])
asyncio.run(installer.install(staging.Wanted(source), [], print, replacing=None, postponed=False))
"""


@pytest.mark.slow
async def test_a_kill_at_the_last_moment_leaves_the_old_plugin_and_its_litter_goes(home, folder):
    async with hosting(home) as hub:
        await install(hub, agent_plugin(folder, version="1"))
        await connect(hub)
    before = sorted(home.path.glob("plugins/*/*"))
    agent_plugin(folder, version="2")
    assert subprocess.run([sys.executable, "-c", KILLED_INSTALL, folder]).returncode == 9
    assert sorted(home.path.glob("plugins/*/*")) != before
    async with hosting(home) as hub:
        assert hub.snapshot.plugins[0].version == "1"
        assert (await hub.plugins.start("kit"))[0].status == "connected"
        await eventually(lambda: stored(home) == ["kit"])
        await eventually(lambda: sorted(home.path.glob("plugins/*/*")) == before)


async def test_a_damaged_record_is_never_treated_as_empty(hub, folder):
    await install(hub, agent_plugin(folder))
    spoilt = spoil_database(hub.home)
    with pytest.raises(MooringsError, match="is damaged"):
        await install(hub, agent_plugin(folder, name="other"))
    assert "is damaged" in hub.snapshot.plugins_error
    assert ({path: path.read_bytes() for path in spoilt}, stored(hub.home)) == (spoilt, ["kit"])


async def test_a_plugin_whose_files_are_gone_says_so_and_an_update_repairs_it(hub, folder):
    await install(hub, agent_plugin(folder))
    await connect(hub, off=["notes"])
    shutil.rmtree(hub.home.path / "plugins" / "kit")
    await hub.settings.reload()
    assert hub.snapshot.plugins[0].damage == "Its files have been deleted."
    assert (await hub.plugins.update("kit")).plugin.connectors == ("notes",)
