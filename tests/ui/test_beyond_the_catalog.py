"""The Registry, the user's folders, updates and Node.js, by clicks."""

import os

from moorings.installs.folder import Install
from tests.catalog.sites import McpRegistry, NodeDownloads, Npm, pin_tiny, write_entry
from tests.support.servers import SCRIPTED, listening
from tests.support.systems import write_script


def keys(app):
    return [card.key for card in app.list("Catalog").rows]


def search(app, words):
    app.open_tab("Catalog")
    app.type("Search connectors and the catalog", words)


def test_a_registry_server_is_marked_and_shown_before_it_is_added(launch, monkeypatch):
    with McpRegistry().serving() as registry, listening(SCRIPTED, "--http", 0) as address:
        monkeypatch.setenv("MOORINGS_REGISTRY", registry.url)
        remote = {"type": "streamable-http", "url": f"{address}/mcp"}
        registry.publish("com.example/tides", title="<b>Tides</b>", remotes=[remote])
        app = launch()
        search(app, "tides")
        assert registry.asked == []
        app.click("Search the MCP Registry")
        app.sees("<b>Tides</b> (not reviewed)")
        app.click_row("com.example/tides", "connect", within="Catalog")
        app.sees("Not reviewed by Moorings")
        assert f"Connects to {address}/mcp" in app.text()
        assert app.servers == {}
        app.confirm("Connect")
        app.status_becomes("tides", "Connected")


def test_offline_the_page_says_so_and_the_catalog_still_works(launch, monkeypatch):
    with McpRegistry().serving() as gone:
        monkeypatch.setenv("MOORINGS_REGISTRY", gone.url)
    app = launch()
    search(app, "filesystem")
    app.click("Search the MCP Registry")
    app.sees("You seem to be offline")
    assert keys(app) == ["filesystem"]


def test_a_file_put_in_the_folder_shows_when_the_tab_is_opened(launch, home):
    app = launch()
    write_entry(home.path / "catalog", "mine")
    (home.path / "catalog/broken.yaml").write_text("name: [")
    app.open_tab("Catalog")
    app.sees("broken.yaml: Line")
    app.click("Your folders")
    assert keys(app) == ["mine"]
    app.click_row("mine", "connect", within="Catalog")
    app.sees("one of your catalog folders")
    assert app.servers == {}


def test_an_update_is_offered_on_the_row(launch, home, monkeypatch, tmp_path):
    with Npm(monkeypatch, tmp_path / "npm").serving() as npm:
        npm.publish("1.0.0")
        npm.publish("2.0.0")
        pin_tiny(home, "2.0.0")
        script = "${mooringsHome}/installs/tiny@1.0.0/node_modules/tiny/index.js"
        app = launch(tiny={"command": "node", "args": [script], "catalog": "tiny@1.0.0"})
        app.status_becomes("tiny", "Connected", ms=90_000)
        app.click_row("tiny", "remedy")
        app.sees("Installs tiny 2.0.0 from npm")
        app.click("Update")
        app.wait(lambda: app.dialog is None, ms=90_000)
        assert app.servers["tiny"]["catalog"] == "tiny@2.0.0"


def test_one_click_gets_node_and_it_can_be_cancelled(launch, home, monkeypatch, tmp_path):
    write_script(tmp_path / "npx", "sys.exit('ERR_UNKNOWN_BUILTIN_MODULE')")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with NodeDownloads().serving() as downloads:
        monkeypatch.setenv("MOORINGS_NODE_MIRROR", downloads.url)
        app = launch(mine={"command": "npx", "args": ["anything"]})
        app.status_becomes("mine", "Failing")
        downloads.open.clear()
        app.click_row("mine", "remedy")
        app.wait(lambda: downloads.archive in downloads.asked)
        app.confirm("Cancel")
        install = Install(home.path / "runtimes", "node")
        app.wait(install.try_lock)  # the download has let go
        install.unlock()
        downloads.open.set()
        app.click_row("mine", "remedy")
        app.status_becomes("mine", "Connected")
        assert downloads.asked.count(downloads.archive) == 2
