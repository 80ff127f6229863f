"""A file that is damaged or from a newer release is named, and stays exactly as it is."""

import json
from pathlib import Path

import pytest

from moorings.base.errors import MooringsError
from moorings.gateway.endpoint import open_endpoint
from moorings.hub.doctor import FORMATS
from moorings.hub.hub import open_hub
from moorings.hub.migration import OLD_FORMATS
from tests.plugins.samples import agent_plugin, install
from tests.support.database import FILES, spoil_database, sql
from tests.support.servers import text_of

SPOILT = {
    "newer": (lambda text: json.dumps(json.loads(text) | {"version": 99}), "a newer Moorings"),
    "cut short": (lambda text: text[: len(text) // 2], "is damaged"),
}


def spoil_files(home, formats, how):
    for path in (paths := [path for form in formats for path in form.paths(home)]):
        path.write_text(SPOILT[how][0](path.read_text()))
    return paths


@pytest.mark.slow
@pytest.mark.parametrize("how", SPOILT)
async def test_each_is_named_and_never_written_over(home, beside, tmp_path, how):
    async with open_hub(home, hosting=False) as hub:
        assert len(hub.snapshot.grants) == 1
    why, named = SPOILT[how][1], [*spoil_files(home, FORMATS, how), home.state / FILES[0]]
    sql(home, "PRAGMA user_version = 99") if how == "newer" else spoil_database(home)
    files = {path: path.read_bytes() for path in (*named, home.state / FILES[1])}
    async with open_hub(home, hosting=False) as hub:
        said = await hub.doctor.unreadable_files()
        assert sorted(each.partition(" is ")[0] for each in said) == sorted(map(str, named))
        assert hub.connectors.get("notes").spending.allowed is False
        assert [each.name for each in hub.snapshot.plugins] == []
        assert all(why in each for each in said)
        assert why in hub.snapshot.semantic.fault.message
        await hub.tools.discover("diary")
        held = [tool.change.id for tool in hub.tools.changed("diary")]
        assert (len(held), hub.snapshot.grants) == (2, ())
        for change in (
            lambda: hub.secrets.set("NEW", "a-new-value"),
            lambda: hub.accounts.sign_in("remote", print),
            lambda: install(hub, agent_plugin(tmp_path / "other", name="other")),
            lambda: hub.apps.disconnect("cursor", put_back=True),
            lambda: hub.tools.accept(held),
            lambda: hub.sampling.allow("notes", False),
            lambda: hub.search.set_up_semantic(Path.home() / "model"),
        ):
            with pytest.raises(MooringsError, match=why):
                await change()
        await hub.connectors.remove("mine")  # which would change its names and accepted tools
        assert text_of(await hub.tools.call("mcp_tiny_echo", {"text": "still"})) == "still"
        open_endpoint(home, None).listener.close()
    assert {path: path.read_bytes() for path in files} == files
    assert (home.path / "plugins/kit/data/its-own.txt").is_file()


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.1.0"])
@pytest.mark.parametrize("how", SPOILT)
async def test_an_old_file_that_cannot_be_migrated_allows_nothing_and_waits(
    home, beside, tmp_path, how
):
    whole = {path: path.read_bytes() for form in OLD_FORMATS for path in form.paths(home)}
    files = {path: path.read_bytes() for path in spoil_files(home, OLD_FORMATS, how)}
    why = SPOILT[how][1]
    for _ in range(2):  # the migration, and a later start
        async with open_hub(home, hosting=False) as hub:
            said = await hub.doctor.unreadable_files()
            assert sorted(each.partition(" is ")[0] for each in said) == sorted(map(str, files))
            assert all(why in each for each in said)
            await hub.tools.discover("diary")
            assert (len(hub.tools.changed("diary")), hub.snapshot.grants) == (2, ())
            assert hub.connectors.get("notes").spending.allowed is False
            assert not hub.connectors.get("remote").signed_in
            for change in (
                lambda hub: install(hub, agent_plugin(tmp_path / "other", name="other")),
                lambda hub: hub.apps.disconnect("cursor", put_back=True),
                lambda hub: hub.sampling.allow("notes", True),
            ):
                with pytest.raises(MooringsError, match=why):
                    await change(hub)
            await hub.plugins.finish_tidying()
        assert {path: path.read_bytes() for path in files} == files
    for path, content in whole.items():
        path.write_bytes(content)
    async with open_hub(home, hosting=False) as hub:
        assert await hub.doctor.unreadable_files() == ()
        await hub.tools.discover("diary")
        assert (len(hub.tools.changed("diary")), len(hub.snapshot.grants)) == (1, 1)
        assert hub.connectors.get("notes").spending.allowed is True
        assert hub.connectors.get("remote").signed_in
        assert [(each.name, each.damage) for each in hub.snapshot.plugins] == [("kit", "")]


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"version": "1"}', '{"version": 1}'])
def test_json_of_another_shape_is_damage_too(tmp_path, content):
    (file := tmp_path / "record.json").write_text(content)
    for form in (*FORMATS, *OLD_FORMATS):
        with pytest.raises(MooringsError, match="is damaged"):
            form.write(file, {})


@pytest.mark.slow
@pytest.mark.parametrize("remedy", ["restored", "deleted"])
async def test_a_database_that_is_restored_or_deleted_meanwhile_lifts_no_hold(home, beside, remedy):
    async with open_hub(home, hosting=False):
        pass
    whole = (home.state / FILES[0]).read_bytes()
    spoilt = spoil_database(home)
    async with open_hub(home, hosting=False) as hub:
        await hub.tools.discover("diary")
        for path in spoilt:
            path.write_bytes(whole) if remedy == "restored" else path.unlink()
        await hub.settings.reload()
        held = [tool.change.id for tool in hub.tools.changed("diary")]
        assert len(held) == 2
        assert len(hub.snapshot.grants) == (remedy == "restored")
        assert len(await hub.tools.accept(held)) == 2
    async with open_hub(home, hosting=False) as hub:
        await hub.tools.discover("diary")
        assert hub.tools.changed("diary") == []


@pytest.mark.slow
async def test_damaged_tokens_are_named_and_signing_out_clears_them(home, beside):
    async with open_hub(home, hosting=False) as hub:
        (tokens,) = home.state.rglob("oauth.sqlite3")
        tokens.write_text("not a database" * 99)
        await hub.connectors.set_enabled("remote", True)
        with pytest.raises(MooringsError, match=f"{tokens} is damaged"):
            await hub.health.test("remote")
        assert tokens.read_text() == "not a database" * 99
        await hub.accounts.sign_out("remote")
        assert not tokens.exists()
