"""The real npm and uv, against a registry of our own on loopback."""

import asyncio
import io
import json
import os
import shutil
import socket
import sys
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from moorings.base.status import Cause, FaultError, Remedy
from moorings.installs.package import Package
from moorings.settings.parsing import parse_server
from moorings.sources.catalog.installer import Installer
from moorings.sources.catalog.library import Catalog, load_catalog
from moorings.sources.catalog.model import CatalogEntry
from tests.catalog.sites import Npm, drafted
from tests.support.systems import write_program, write_script

PACKAGE = Package("node", "tiny", "1.0.0", "tiny", script="index.js", node="18")
TINY = CatalogEntry("tiny", "Tiny", "", version="1.0.0", package=PACKAGE)
TIME = load_catalog().get("time")
PACKAGE_JSON = {"name": "tiny", "version": "1.0.0", "scripts": {"postinstall": "node index.js"}}
RECORD_ENVIRONMENT = "require('fs').writeFileSync('ran.json', JSON.stringify(process.env))"


class Registry(ThreadingHTTPServer):
    """Serves one npm package. While `open` is clear, downloads hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.open, self.asked = threading.Event(), threading.Event()
        self.open.set()
        self.downloads = 0
        self.refusal = None

    async def until_asked(self):
        assert await asyncio.to_thread(self.asked.wait, 90)

    def handle_error(self, request, client_address):
        """A cancelled download hangs up."""


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        registry = self.server
        if registry.refusal:
            return self.send_error(registry.refusal)
        if self.path == "/tiny":
            version = PACKAGE_JSON | {"dist": {"tarball": f"{registry.url}/tiny/-/tiny-1.0.0.tgz"}}
            body = json.dumps({"name": "tiny", "versions": {"1.0.0": version}}).encode()
        else:
            registry.downloads += 1
            registry.asked.set()
            registry.open.wait()
            body = tarball()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


def tarball():
    files = {"package.json": json.dumps(PACKAGE_JSON), "index.js": RECORD_ENVIRONMENT}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.fixture
def registry(monkeypatch, tmp_path):
    with Registry() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        use_registry(monkeypatch, tmp_path, server.url)
        yield server
        server.open.set()
        server.shutdown()
        thread.join()


def use_registry(monkeypatch, cache, url):
    for name in list(os.environ):
        if name.upper().startswith(("UV_", "PIP_", "NPM_CONFIG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("npm_config_registry", url)
    monkeypatch.setenv("npm_config_cache", str(cache / "npm"))
    monkeypatch.setenv("PIP_INDEX_URL", f"{url}/simple")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")


def server_for(entry):
    return parse_server(entry.id, drafted(entry, {}).entry)


async def prepare(home, entry=TINY, progress=print, **environment):
    installer = Installer(home, Catalog([entry]), os.environ | environment)
    await installer.prepare(server_for(entry), progress)


async def fault_of(preparing):
    with pytest.raises(FaultError) as raised:
        await preparing
    return raised.value.fault


def installed(home):
    """The installs, and any unfinished work."""
    found = [*home.installs.glob("[!.]*"), *home.installs.glob(".unfinished/*")]
    return sorted(path.relative_to(home.installs).as_posix() for path in found)


def node_that_says(folder, line):
    write_script(folder / "node", f"print({line!r})")
    return str(folder)


async def test_two_installs_at_once_download_once_and_run_no_scripts(home, registry):
    lines = []
    await asyncio.gather(*(prepare(home, progress=lines.append) for _ in range(2)))
    assert registry.downloads == 1
    assert installed(home) == ["tiny@1.0.0"]
    assert "Waiting for another install to finish" in lines
    assert "Downloading packages (1 so far)" in lines
    assert not any(home.installs.rglob("ran.json"))


@pytest.mark.slow
@pytest.mark.parametrize(("npmrc", "taken"), [("", "1.1.0"), ("before=2020-01-15", "1.0.0")])
async def test_dependencies_are_held_at_the_entrys_day_unless_the_user_has_a_rule(
    home, monkeypatch, tmp_path, npmrc, taken
):
    (Path.home() / ".npmrc").write_text(npmrc)
    days = {"1.0.0": "2020-01-01", "1.1.0": "2020-02-01", "1.2.0": "2020-03-01"}
    with Npm(monkeypatch, tmp_path / "npm").serving() as npm:
        npm.publish("1.0.0", needs={"leaf": "^1.0.0"})
        npm.publish_library("leaf", days)
        await prepare(home, replace(TINY, package=replace(PACKAGE, before="2020-03-01")))
    leaf = home.installs / "tiny@1.0.0/node_modules/leaf/package.json"
    assert json.loads(leaf.read_text())["version"] == taken


@pytest.mark.slow
async def test_declared_scripts_run_and_see_no_secret_but_the_registrys(home, registry):
    (Path.home() / ".npmrc").write_text("//private.test/:_authToken=${NPM_TOKEN}\n")
    entry = replace(TINY, package=replace(PACKAGE, run_scripts=True))
    await prepare(home, entry, NPM_TOKEN="for npm", BANK_TOKEN="mine", UV_PUBLISH_TOKEN="mine")
    (record,) = home.installs.rglob("ran.json")
    seen = json.loads(record.read_text())
    assert seen["NPM_TOKEN"] == "for npm"
    assert "mine" not in seen.values()


@pytest.mark.slow
@pytest.mark.parametrize("entry", [TINY, TIME], ids=["npm", "uv"])
async def test_cancelling_leaves_nothing(home, registry, entry):
    registry.open.clear()
    installing = asyncio.create_task(prepare(home, entry))
    await registry.until_asked()
    installing.cancel()
    with pytest.raises(asyncio.CancelledError):
        await installing
    assert installed(home) == []


@pytest.mark.slow
async def test_a_killed_install_does_not_look_installed_and_the_next_one_works(home, registry):
    registry.open.clear()
    script = (
        "import asyncio; from moorings.base.home import Home; "
        "from tests.catalog.test_installing import prepare; asyncio.run(prepare(Home()))"
    )
    root = Path(__file__).parents[2]
    other = await asyncio.create_subprocess_exec(sys.executable, "-c", script, cwd=root)
    try:
        await registry.until_asked()
        await Installer(home, Catalog([]), {}).prune([])  # must leave the other's work alone
    finally:
        other.kill()
        await other.wait()
    assert installed(home) == [".unfinished/tiny@1.0.0"]
    registry.open.set()
    await prepare(home)
    assert installed(home) == ["tiny@1.0.0"]


@pytest.mark.slow
async def test_an_install_that_lost_its_script_is_made_again(home, registry):
    await prepare(home)
    script = home.installs / "tiny@1.0.0/node_modules/tiny/index.js"
    script.unlink()
    await prepare(home)
    assert script.is_file()


async def test_a_package_without_its_script_is_not_installed(home, registry):
    fault = await fault_of(prepare(home, replace(TINY, package=replace(PACKAGE, script="no.js"))))
    assert "has no node_modules/tiny/no.js" in fault.message
    assert installed(home) == []


@pytest.mark.slow
@pytest.mark.parametrize("entry", [TINY, TIME], ids=["npm", "uv"])
async def test_being_offline_is_named_without_the_registrys_password(
    home, entry, monkeypatch, tmp_path
):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_registry(monkeypatch, tmp_path, f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}")
        fault = await fault_of(prepare(home, entry))
    assert fault.cause is Cause.UNREACHABLE
    assert "offline" in fault.message
    assert "127.0.0.1" in fault.detail
    assert "hunter2" not in fault.detail
    assert installed(home) == []


@pytest.mark.slow
@pytest.mark.parametrize("entry", [TINY, TIME], ids=["npm", "uv"])
@pytest.mark.parametrize(("status", "words"), [(403, "refused"), (404, "does not offer")])
async def test_a_registrys_refusal_is_not_called_offline(home, registry, entry, status, words):
    registry.refusal = status
    fault = await fault_of(prepare(home, entry))
    assert words in fault.message, fault.detail


async def test_no_node(home, tmp_path, monkeypatch):
    monkeypatch.setattr("moorings.connections.local.launch._USUAL_FOLDERS", ())
    fault = await fault_of(prepare(home, PATH=str(tmp_path)))
    assert (fault.cause, fault.remedy) == (Cause.COMMAND_NOT_FOUND, Remedy.GET_NODE)
    assert fault.message == "Tiny needs Node.js 18 or later, and Node.js was not found."


@pytest.mark.slow
async def test_an_old_node_is_named_even_once_installed(home, registry, tmp_path):
    await prepare(home)
    fault = await fault_of(prepare(home, PATH=node_that_says(tmp_path, "v8.17.0")))
    assert (fault.cause, fault.remedy) == (Cause.RUNTIME_TOO_OLD, Remedy.GET_NODE)
    assert fault.message == "Tiny needs Node.js 18 or later, and this computer has 8.17.0."


async def test_a_node_that_does_not_run(home, tmp_path):
    fault = await fault_of(prepare(home, PATH=node_that_says(tmp_path, "no version is set")))
    assert (fault.remedy, fault.detail) == (Remedy.GET_NODE, "no version is set")


async def test_node_without_npm(home, tmp_path, monkeypatch):
    monkeypatch.setattr("moorings.connections.local.launch._USUAL_FOLDERS", ())
    write_program(tmp_path / "node", shutil.which("node"))
    fault = await fault_of(prepare(home, PATH=str(tmp_path)))
    assert "but not npm" in fault.message


async def test_another_missing_program_is_named(home):
    fault = await fault_of(prepare(home, replace(TINY, programs=("no-such-program",))))
    assert fault.cause is Cause.COMMAND_NOT_FOUND
    assert "“no-such-program”" in fault.message


async def test_a_folder_that_cannot_be_written_is_named(home):
    home.installs.write_text("in the way")
    assert str(home.installs) in (await fault_of(prepare(home))).fix


async def test_an_old_pin_is_not_updated_unasked(home):
    old = server_for(replace(TIME, version="0.1"))
    fault = await fault_of(Installer(home, Catalog([TIME]), {}).prepare(old, print))
    assert f"0.1 is not installed, and the catalog now has {TIME.version}" in fault.message


@pytest.mark.parametrize("key", [{}, {"catalog": "tiny@1.0.0"}, {"catalog": "tiny@../../up"}])
async def test_an_entry_that_starts_something_else_installs_nothing(home, key):
    server = parse_server("mine", {"command": "other", **key})
    await Installer(home, Catalog([TINY]), {}).prepare(server, pytest.fail)
    assert not home.installs.exists()


async def test_pruning_keeps_what_any_entry_mentions(home):
    kept = ["by-path@2.0", "invalid@1.0", "my-own-folder", "tiny@1.0.0"]
    for name in [*kept, "tiny@1.0", "path@2.0", ".unfinished/gone@1.0"]:
        (home.installs / name / "inner").mkdir(parents=True)
    servers = [
        replace(server_for(TINY), enabled=False),
        parse_server("a", {"command": "${mooringsHome}/installs/by-path@2.0/run"}),
        parse_server("b", {"catalog": "invalid@1.0"}),
    ]
    await Installer(home, Catalog([]), {}).prune(servers)
    assert installed(home) == kept
