import pytest

from tests.search.samples import GARAGE, write_model
from tests.support.servers import scripted
from tests.support.systems import not_under_wine


def hits(app):
    return [row.spoken.split("\n")[0] for row in app.list("Matching tools").rows]


def choose_folder(app, folder):
    app.click("Use a model folder…")
    app.pick_file(folder)


def test_the_connectors_page_finds_tools_and_opens_them(launch):
    app = launch(garage=GARAGE | {"tools": {"exclude": ["feed_dog"]}}, notes=scripted())
    app.type("Search connectors and the catalog", "dinners")
    app.wait(lambda: hits(app) == ["feed_dog: garage · off"])
    assert app.page.list.rows == []
    app.click_row("mcp_garage_feed_dog", within="Matching tools")
    app.wait(lambda: app.tools() == {"feed_dog": False})
    app.click_tool("feed_dog")
    app.wait(lambda: hits(app) == ["feed_dog: garage"])
    app.type("Search connectors and the catalog", "zebra")
    app.sees("None of your connectors match")
    app.type("Search connectors and the catalog", "")
    app.wait(lambda: app.page.list.isVisible() and len(app.page.list.rows) == 2)
    assert "feed_dog: garage" not in app.text()


@pytest.mark.published
@not_under_wine("a function of the C library that NumPy calls")
def test_search_by_meaning_is_set_up_and_removed_on_the_settings_page(launch, tmp_path):
    model_folder = write_model(tmp_path / "my model")
    app = launch(garage=GARAGE)
    app.click("Settings")
    choose_folder(app, model_folder / "onnx")
    app.sees("has no tokenizer.json")
    choose_folder(app, model_folder)
    app.wait(lambda: f"by {model_folder}" in app.text(), ms=120_000)
    assert "has no tokenizer.json" not in app.text()
    app.click("Connectors")
    app.type("Search connectors and the catalog", "automobile")
    app.wait(lambda: hits(app) == ["wash_car: garage"])
    app.click("Settings")
    app.click("Turn off and remove")
    app.find("Set up Search by meaning")
