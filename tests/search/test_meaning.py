"""Search by meaning on the real runtime, with a tiny model."""

import asyncio
import contextlib
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from moorings.base.errors import MooringsError, UsageError
from moorings.base.status import FaultError
from moorings.connectors import search as tool_search
from moorings.search.semantic import installation, runner
from moorings.search.semantic.status import SemanticState, SemanticStatus
from tests.search.samples import GARAGE, definition, offering, write_model
from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting
from tests.support.servers import PATIENCE, eventually, text_of, write_settings
from tests.support.systems import not_under_wine

pytestmark = [pytest.mark.published, not_under_wine("a function of the C library that NumPy calls")]

SERVERS = {"garage": GARAGE}


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(tool_search, "PATIENCE_SECONDS", PATIENCE)


@pytest.fixture
def model_folder(tmp_path):
    return write_model(tmp_path / "my model")


def workers():
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            found += [child] if any(w.endswith("worker.py") for w in child.cmdline()) else []
    return found


def kept(home):
    files = (home.path / "search").rglob("*")
    return [each.name for each in files if each.is_file() and each.suffix != ".lock"]


async def found(hub, query):
    return [hit.tool.tool for hit in await hub.search.find(query, 5)]


@pytest.fixture
def mirror(model_folder, monkeypatch):
    """Serves the tiny model at the real one's addresses. `mode` makes it misbehave."""
    files = {each.path: (model_folder / each.path).read_bytes() for each in installation.DOWNLOADS}
    pins = [
        installation.Download(path, len(content), hashlib.sha256(content).hexdigest())
        for path, content in files.items()
    ]
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = files[self.path.split("/", 5)[5]]
            self.send_response(404 if server.mode == "missing" else 200)
            self.end_headers()
            self.wfile.write(content[::-1] if server.mode == "altered" else content)
            if server.mode == "stalled":
                over.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.mode = "good"
        monkeypatch.setattr(installation, "DOWNLOADS", pins)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        over.set()
        server.shutdown()


async def test_it_is_downloaded_used_kept_repaired_and_removed(home, mirror, monkeypatch):
    async with hosting(home, SERVERS) as hub:
        await hub.tools.discover()
        assert await found(hub, "automobile") == []
        assert await hub.search.set_up_semantic()
        assert hub.snapshot.semantic == SemanticStatus(SemanticState.READY, installation.MODEL_NAME)
        await eventually((home.path / "search/vectors.npz").exists)  # with nobody searching
        assert await found(hub, "automobile") == ["wash_car"]
        assert await found(hub, "dinner") == ["feed_dog"]
        write_settings(home, SERVERS | {"port": offering(definition("moor", "Tie up a boat"))})
        await eventually(lambda: (port := hub.snapshot.connector("port")) and port.tools)
        assert await found(hub, "ship") == ["moor"]
    assert workers() == []

    mirror.mode = "missing"
    monkeypatch.setattr(runner, "IDLE_SECONDS", 0.1)
    async with hosting(home) as hub:
        for _ in range(2):
            assert await found(hub, "puppy") == ["feed_dog"]
            await eventually(lambda: not workers())
        (home.path / "search/model/model_quantized.onnx").write_text("damaged")
        assert await found(hub, "puppy") == []
        assert hub.snapshot.semantic.fault.fix.startswith("Set it up again")
        mirror.mode = "good"
        await hub.search.set_up_semantic()
        assert await found(hub, "puppy") == ["feed_dog"]
        await hub.semantic.remove()
        assert (await found(hub, "puppy"), hub.snapshot.semantic) == ([], SemanticStatus())
    assert kept(home) == []


async def test_a_model_that_hangs_or_dies_leaves_search_by_words(home, model_folder, monkeypatch):
    monkeypatch.setattr(runner, "REST_SECONDS", 0)
    async with hosting(home, SERVERS) as hub:
        await hub.tools.discover()
        await hub.search.set_up_semantic(model_folder)
        assert await found(hub, "automobile") == ["wash_car"]
        (worker,) = workers()
        worker.suspend()
        waiting = asyncio.create_task(found(hub, "puppy or clean"))
        assert text_of(await hub.tools.call("mcp_garage_wash_car", {})) == "ran wash_car"
        with monkeypatch.context() as patch:
            patch.setattr(tool_search, "PATIENCE_SECONDS", 0.05)
            assert await found(hub, "automobile or dinner") == ["feed_dog"]
        assert not waiting.done()
        worker.kill()
        assert await waiting == ["wash_car"]
        assert hub.snapshot.semantic.state is SemanticState.FAILING
        assert await found(hub, "puppy") == ["feed_dog"]
        assert hub.snapshot.semantic.state is SemanticState.READY


async def test_a_failed_or_cancelled_set_up_leaves_nothing(home, mirror):
    async with hosting(home, SERVERS) as hub:
        for mirror.mode, words in [("altered", "checksum"), ("missing", "not be downloaded")]:
            with pytest.raises(FaultError, match=words):
                await hub.search.set_up_semantic()
            assert (kept(home), hub.snapshot.semantic) == ([], SemanticStatus())
        mirror.mode = "stalled"
        setting_up = asyncio.create_task(hub.search.set_up_semantic())
        await eventually(lambda: "Downloading the model:" in str(hub.snapshot.semantic.activity))
        with pytest.raises(MooringsError, match="already"):
            await hub.search.set_up_semantic()
        await hub.semantic.cancel()
        assert await setting_up is False
        assert (kept(home), hub.snapshot.semantic) == ([], SemanticStatus())


async def test_a_bad_folder_is_refused_and_the_model_in_use_stays(home, model_folder, tmp_path):
    bad = tmp_path / "bad"
    async with hosting(home, SERVERS) as hub:
        await hub.tools.discover()
        await hub.search.set_up_semantic(model_folder)
        with pytest.raises(UsageError, match="is not a folder"):
            await hub.search.set_up_semantic(bad)
        bad.mkdir()
        for lacks, file in [(r"no \.onnx file", "a.onnx"), ("no tokenizer", "tokenizer.json")]:
            with pytest.raises(UsageError, match=lacks):
                await hub.search.set_up_semantic(bad)
            (bad / file).write_text("junk")
        with pytest.raises(FaultError, match="could not be run") as caught:
            await hub.search.set_up_semantic(bad)
        assert "a.onnx" in caught.value.fault.detail
        assert await found(hub, "automobile") == ["wash_car"]


def test_the_commands(home, model_folder):
    write_settings(home, SERVERS)
    on = ("search-by-meaning", "on", "--folder", model_folder.name)
    status = moorings_json(*on, cwd=model_folder.parent)
    assert (status["state"], status["model"]) == ("ready", str(model_folder))
    (home.path / "search/vectors.npz").write_text("damaged")
    assert [hit["tool"] for hit in moorings_json("search", "automobile")] == ["wash_car"]
    moved = model_folder.rename(model_folder.with_name("moved"))
    done = moorings("search", "dog")
    assert "feed_dog" in done.stdout
    assert "is not a folder" in done.stderr
    assert "failing" in moorings("search-by-meaning", "status", exits=1).stdout
    moved.rename(model_folder)
    moorings("search-by-meaning", "off")
    assert kept(home) == []
    assert (model_folder / "tokenizer.json").exists()
