import socket
import sys

import pytest
from PySide6.QtWidgets import QLineEdit

from moorings.sources.catalog.library import load_catalog
from moorings.ui.theme.icons import has_icon, icon
from tests.catalog.sites import write_entry
from tests.support.servers import SCRIPTED


@pytest.fixture
def silent_index(monkeypatch):
    """A package index that accepts connections and never answers, so an install stays busy."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "npm_config_registry"):
            monkeypatch.setenv(variable, address)
        monkeypatch.setenv("UV_NO_CACHE", "1")
        yield


def test_every_entry_has_an_icon_that_can_be_drawn(qapp):
    assert [e.id for e in load_catalog().entries if e.icon and not has_icon(e.icon)] == []


def test_chips_filter_by_category(launch):
    app = launch()
    app.click("Browse the catalog")
    app.click("Web")
    featured_first = sorted(load_catalog().entries, key=lambda entry: not entry.featured)
    wanted = [entry.id for entry in featured_first if "Web" in entry.categories]
    assert [card.key for card in app.list("Catalog").rows] == wanted


def test_a_card_shows_what_would_be_installed_before_anything_is(launch):
    app = launch()
    app.click_row("time", within="Connectors to start with")
    app.sees("Installs mcp-server-time")
    app.click("View its source")
    assert app.desktop.opened == [load_catalog().get("time").source]
    app.click("Cancel")
    assert app.servers == {}


def test_a_folder_that_is_not_there_is_named_and_kept(launch, tmp_path):
    app = launch()
    app.click_row("filesystem", "connect", within="Connectors to start with")
    app.click("Connect")
    app.sees("“Folder” needs a value.")
    assert app.find("Folder").hasFocus()
    app.type("Folder", str(tmp_path / "gone"))
    app.press("Return")
    app.wait(lambda: "gone" in app.dialog.error.message.text())
    assert app.find("Folder").text() == str(tmp_path / "gone")


def test_an_install_shows_on_its_row_and_can_be_cancelled(silent_index, launch):
    app = launch()
    app.click_row("time", "connect", within="Connectors to start with")
    app.status_becomes("time", "Connecting")
    app.wait(lambda: app.row("time").connector.remedy)
    app.click_row("time", "remedy")
    app.sees("Welcome to Moorings")
    assert app.servers == {}


def test_an_added_card_opens_its_connector_or_adds_another(silent_index, launch):
    app = launch(time={"command": "uvx", "args": ["mcp-server-time"], "enabled": False})
    app.sees("One step left: connect an AI app.")  # on any start, until one is connected
    app.open_tab("Catalog")
    app.click_row("time", "open", within="Catalog")
    assert app.row("time").is_open
    app.open_tab("Catalog")
    app.click_row("time", within="Catalog")
    app.confirm("Add another")
    assert list(app.servers) == ["time", "time-2"]
    app.wait(lambda: app.row("time-2") and app.row("time-2").spoken.startswith("Time 2:"))


def test_a_folder_and_a_key_are_changed_in_the_form_that_asked_for_them(
    keyring, launch, home, tmp_path
):
    transport = {
        "type": "stdio",
        "command": sys.executable,
        "args": ["-S", str(SCRIPTED), "--needs-key", "isError", "${input:folder}"],
        "env": {"API_KEY": "${input:key}"},
    }
    inputs = [
        {"key": "folder", "label": "Folder", "kind": "folder"},
        {"key": "key", "label": "Token", "kind": "secret"},
    ]
    keys = {"transport": transport, "inputs": inputs, "health": {"tool": "whoami"}}
    write_entry(home.path / "catalog", "mine", **keys)
    app = launch()
    app.open_tab("Catalog")
    app.click_row("mine", "connect", within="Catalog")
    app.type("Folder", str(home.path))
    app.type("Token", "revoked-0123456789")
    app.confirm("Connect")
    app.status_becomes("mine", "Failing")

    app.click("Replace secret")
    assert app.find("Token").hasFocus()
    assert app.find("Folder").text() == str(home.path)
    app.type("Token", "good-0123456789")
    app.confirm("Save")
    app.status_becomes("mine", "Healthy")

    app.open_tab("Settings")
    app.click("Edit")
    app.type("Folder", str(tmp_path))
    app.confirm("Save")
    assert app.servers["mine"]["args"][-1] == str(tmp_path)
    assert keyring.values() == ["good-0123456789"]
    app.click("Edit")
    app.click("All settings")
    assert app.find("Command").text() == sys.executable


def test_a_card_says_who_makes_it_and_one_that_cannot_sign_in_offers_what_does(launch):
    app = launch()
    app.click("Browse the catalog")
    app.type("Search connectors and the catalog", "figam")
    app.wait(lambda: [card.key for card in app.list("Catalog").rows] == ["figma", "figma-hosted"])
    works, hosted = (card.spoken for card in app.list("Catalog").rows)
    assert "Community, by Framelink\nOn this computer\nNeeds a key\nPartly tested\n2 tools" in works
    assert "By Figma\nOnline\nMay refuse Moorings\nNot tested\nTools" in hosted
    app.click_row("figma-hosted", "about", within="Catalog")
    app.sees("lets only the apps on its list sign in")
    app.click("Show what works")
    app.find("Personal access token")
    app.confirm("Cancel")
    assert app.servers == {}

    app.type("Search connectors and the catalog", "minecraft")
    app.click("Search plugins")
    assert app.page.title == "Plugins"
    assert "minecraft" in [each.text() for each in app.page.findChildren(QLineEdit)]


def test_a_brands_mark_is_drawn_in_the_ink_that_is_asked_for(qapp):
    image = icon("si.vercel", "#ff0000").pixmap(64).toImage()  # a triangle
    assert image.pixelColor(32, 40).name() == "#ff0000"
    assert image.pixelColor(2, 2).alpha() == 0


def test_a_card_says_when_no_text_of_the_maker_confirms_it(launch):
    app = launch()
    app.click("Browse the catalog")
    app.wait(lambda: app.list("Catalog").rows)
    said = {card.key: card.spoken for card in app.list("Catalog").rows}
    assert "\nAddress not confirmed\n" in said["square"]
    assert "\nNot tested\n" in said["github"]
