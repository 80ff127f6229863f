import pytest

from moorings.settings.draft import Draft
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import eventually, is_running, scripted, text_of, write_settings


@pytest.mark.slow
async def test_a_hand_edit_reconnects_only_what_it_changed(home):
    async with hosting(
        home, {name: scripted() for name in ("same", "tuned", "changed", "gone")}
    ) as hub:
        before = {c.name: (await process_of(hub, c.name))["pid"] for c in hub.snapshot.connectors}
        write_settings(
            home,
            {"same": scripted(), "tuned": scripted(timeout=9), "changed": scripted(env={"A": "b"})},
        )
        await eventually(
            lambda: not is_running(before["gone"]) and not is_running(before["changed"])
        )
        after = {c.name: (await process_of(hub, c.name))["pid"] for c in hub.snapshot.connectors}
    assert {name: pid == before[name] for name, pid in after.items()} == {
        "same": True,
        "tuned": True,
        "changed": False,
    }


@pytest.mark.slow
async def test_a_file_that_does_not_parse_leaves_the_last_good_settings_running(home):
    async with hosting(home, {"s": scripted()}) as hub:
        before = await process_of(hub, "s")
        home.config_file.write_text("mcp_servers:\n  s:\n    args: [unclosed\n    command: x\n")
        assert (await eventually(lambda: hub.snapshot.settings_error)).line in (3, 4)
        assert (await process_of(hub, "s"))["pid"] == before["pid"]


async def test_a_bad_entry_fails_alone(home):
    async with hosting(home, {"bad": {"comand": "x"}, "good": scripted()}) as hub:
        fault = (await reaches(hub, "bad", "failing")).fault
        assert text_of(await hub.tools.call("mcp_good_echo", {"text": "hi"})) == "hi"
    assert fault.cause == "invalid_settings"
    assert "Line " in fault.message
    assert "“command”" in fault.message


@pytest.mark.slow
async def test_a_secret_goes_only_when_undo_has_passed_and_nothing_uses_it(home, keyring):
    shared = {"env": {"API_KEY": "${SHARED_KEY}"}, "enabled": False}
    async with hosting(home, {"other": scripted(**shared)}) as hub:
        entry = scripted(env={"A_KEY": "${OWN_KEY}", "B_KEY": "${SHARED_KEY}"})
        await hub.connectors.add(
            Draft("s", entry, {"OWN_KEY": "own-value-1", "SHARED_KEY": "shared-value-1"}, ())
        )
        await hub.connectors.restore(await hub.connectors.remove("s"))
        assert (await process_of(hub, "s"))["env"]["A_KEY"] == "own-value-1"
        removed = await hub.connectors.remove("s")
        assert hub.snapshot.secrets == ("OWN_KEY", "SHARED_KEY")
        await hub.connectors.purge(removed)
        assert hub.snapshot.secrets == ("SHARED_KEY",)


async def test_reload_reads_the_catalog_folders_too(home):
    by_hand = {"mcp": {"auto_reload_on_config_change": False}}
    async with hosting(home, {}, sections=by_hand) as hub:
        write_settings(home, {}, moorings={"catalog_folders": ["absent"]}, **by_hand)
        await hub.settings.reload()
        assert await hub.catalog.problems() == (
            f"{home.path / 'absent'}: There is no such folder.",
        )


async def test_a_preference_can_be_set_over_a_section_that_is_not_a_map(home):
    async with hosting(home, {}, sections={"moorings": "dark"}) as hub:
        await hub.settings.set_preference("theme", "dark")
        assert hub.snapshot.preferences.theme == "dark"
