import pytest
import yaml

from moorings.settings.draft import Draft
from moorings.settings.summary import summarize
from moorings.settings.undo import ChangedSinceError, recording
from moorings.sources.plugins.model import Consent
from moorings.tools.model import Preset
from moorings.tools.trust.grants import Grant
from tests.plugins.samples import claude_plugin
from tests.support.core import hosting, reaches
from tests.support.servers import scripted

FILE = """# mine
mcp_servers:
  a:  # the first
    command: x
    enabled: false
  b:
    command: y
    enabled: false
    tools: {exclude: [one]}
"""


async def undoable(work):
    with recording() as undo:
        await work
    return undo


def entries(home):
    return yaml.safe_load(home.config_file.read_text())["mcp_servers"]


async def test_many_edits_have_one_undo_that_gives_the_very_text_back(home):
    home.config_file.write_text(FILE)
    async with hosting(home) as hub:
        with recording() as undo:
            for name in "ab":
                await hub.connectors.set_option(name, "timeout", 5)
            await hub.settings.set_preference("theme", "dark")
        assert undo.summary == "Changed the time limit of a and b; changed the theme"
        await undo.revert()
        assert hub.snapshot.preferences.theme == "system"
    assert home.config_file.read_text() == FILE


async def test_what_changes_nothing_has_no_undo(home):
    home.config_file.write_text(FILE)
    async with hosting(home) as hub:
        assert not await undoable(hub.connectors.set_enabled("a", False))
        assert not await undoable(hub.settings.reload())
        assert not await undoable(hub.connectors.delete("a"))


async def test_later_changes_stay_even_in_the_same_list(home):
    home.config_file.write_text(FILE)
    async with hosting(home) as hub:
        undo = await undoable(hub.connectors.set_option("b", "tools", {"exclude": ["two"]}))
        text = home.config_file.read_text()
        home.config_file.write_text(text.replace("two", "two, three").replace("x\n", "z\n"))
        await undo.revert()
    assert entries(home)["a"]["command"] == "z"
    assert entries(home)["b"]["tools"] == {"exclude": ["three", "one"]}


@pytest.mark.parametrize("later", [{"timeout": 7}, None])
async def test_a_setting_that_has_changed_again_or_gone_is_left_alone(home, later):
    home.config_file.write_text(FILE.replace("command: x", "command: x\n    timeout: 4"))
    async with hosting(home) as hub:
        undo = await undoable(hub.connectors.set_option("a", "timeout", 5 if later else None))
        if later:
            await hub.connectors.set_option("a", "timeout", 7)
        else:
            await hub.connectors.delete("a")
        text = home.config_file.read_text()
        with pytest.raises(ChangedSinceError):
            await undo.revert()
    assert home.config_file.read_text() == text


async def test_a_preset_gives_hand_picked_switches_back(home):
    async with hosting(home, {"s": scripted(tools={"include": ["echo", "whoami"]})}) as hub:
        await reaches(hub, "s", "connected")
        undo = await undoable(hub.tools.apply_preset("s", Preset.EVERYTHING))
        assert all(tool.enabled for tool in hub.connectors.get("s").own_tools)
        await undo.revert()
    assert entries(home)["s"]["tools"] == {"include": ["echo", "whoami"]}


@pytest.mark.slow
async def test_an_edit_comes_back_with_its_name_its_address_and_its_old_secret(home, keyring):
    def draft(name, port, token):
        entry = {"url": f"http://127.0.0.1:{port}", "headers": {"X-Key": "${KEY}"}}
        return Draft(name, entry | {"enabled": False}, {"KEY": token})

    async with hosting(home, {}) as hub:
        await hub.connectors.add(draft("old", 1, "first-value-1"))
        text, id = home.config_file.read_text(), hub.connectors.ids.get("old")
        undo = await undoable(hub.connectors.edit("old", draft("new", 2, "second-value-2")))
        assert keyring.values() == ["second-value-2"]
        await hub.settings.undo(undo)
        assert (home.config_file.read_text(), hub.connectors.ids.get("old")) == (text, id)
        assert (hub.snapshot.secrets, keyring.values()) == (("KEY",), ["first-value-1"])


@pytest.mark.slow
async def test_a_replaced_secret_comes_back(home, keyring):
    async with hosting(home, {}) as hub:
        assert not await undoable(hub.secrets.set("KEY", "first-value-1"))
        undo = await undoable(hub.secrets.set("KEY", "second-value-2"))
        assert undo.summary == "Replaced KEY"
        await hub.settings.undo(undo)
        assert keyring.values() == ["first-value-1"]


async def test_an_always_and_the_offer_of_a_check_come_back(home):
    home.config_file.write_text(FILE)
    async with hosting(home) as hub:
        await hub.approvals.grants.add(grant := Grant("zed", "a", "save", "seal"))
        with recording() as undo:
            await hub.approvals.revoke(grant.id)
            await hub.health.choose({"a": None})
        known = hub.connectors.monitor.proof("a").known
        assert (hub.approvals.grants.all(), known.wants_no_check) == ((), True)
        await undo.revert()
        assert (hub.approvals.grants.all(), known.wants_no_check) == ((grant,), False)


@pytest.mark.slow
async def test_an_addition_goes_with_its_secret(home, keyring):
    entry = {"command": "x", "env": {"KEY": "${KEY}"}, "enabled": False}
    async with hosting(home, {}) as hub:
        undo = await undoable(hub.connectors.add(Draft("s", entry, {"KEY": "first-value-1"})))
        assert undo.summary == "Added s"
        await undo.revert()
        assert (hub.snapshot.connectors, hub.connectors.ids.rows(), keyring.values()) == (
            (),
            (),
            [],
        )


@pytest.mark.slow
async def test_several_removals_come_back_together_or_go_together(home):
    home.config_file.write_text(FILE)

    async def remove_both():
        async with hub.connectors.settings.changing():
            for name in "ab":
                await hub.connectors.remove(name)

    async with hosting(home) as hub:
        ids = hub.connectors.ids.rows()
        undo = await undoable(remove_both())
        assert (undo.summary, undo.holds_something) == ("Removed a and b", True)
        await undo.revert()
        assert (home.config_file.read_text(), hub.connectors.ids.rows()) == (FILE, ids)
        await (await undoable(remove_both())).release()
        assert hub.connectors.ids.rows() == ()


@pytest.mark.slow
async def test_a_plugins_connector_has_undo_too(home, tmp_path):
    async with hosting(home, {}) as hub:
        source = await hub.plugins.locate(str(claude_plugin(tmp_path / "kit")))
        plugin = (await hub.plugins.install(source)).plugin
        await hub.plugins.agree("kit", Consent(plugin.revision), {})
        undo = await undoable(hub.connectors.set_enabled("notes", False))
        assert undo.summary == "Turned off notes"
        await undo.revert()
        assert hub.connectors.get("notes").settings.enabled


X = {"command": "x"}


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        ({}, dict.fromkeys("abcdef", X), "Added a, b, c and 3 more"),
        ({"a": X}, {"b": X}, "Renamed a to b"),
        ({"a": X}, {"b": {"url": "u"}}, "Removed a; added b"),
        ({"a": X}, {"a": X | {"tools": {"exclude": ["t"]}}}, "Switched off t in a"),
        (
            {"a": X | {"tools": {"include": []}}},
            {"a": X | {"tools": {"include": ["t", "u"]}}},
            "Switched on 2 tools in a",
        ),
        ({"a": X}, {"a": X | {"tools": {"include": ["t"]}}}, "Changed the tools of a"),
        ({"a": X}, {"a": X | {"env": {"K": "private"}}}, "Changed the variables of a"),
        ({"a": X}, {"a": X | {"trust": "Untrusted"}}, "Stopped trusting a"),
        ({"a": X}, {"a": X | {"trust": "never"}}, "Stopped trusting a"),
        ({"a": X | {"trust": "untrusted"}}, {"a": X | {"trust": "Full"}}, "Trusted a"),
        ({"a": X}, {"a": X | {"enabled": "flase"}}, "Turned off a"),
        ({}, {"ghp_" + "a1B2" * 9: None}, "Added an entry"),
        ({"a": X}, {"a": X}, "Changed comments or layout"),
    ],
)
def test_the_sentence_on_a_change(old, new, sentence):
    assert summarize({"mcp_servers": old}, {"mcp_servers": new}) == sentence
