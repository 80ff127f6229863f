import asyncio
import json
import stat
import sys
import time

import pytest
import yaml

from moorings.base.errors import ChangedError, NotFoundError, UsageError
from moorings.history.model import EventFilter
from moorings.hub.hub import open_hub
from moorings.settings import versions
from moorings.settings.held_secrets import ITEM
from moorings.settings.undo import recording
from moorings.state.connectors import ConnectorStore
from moorings.tools.scopes import ScopeName
from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting, process_of, reaches
from tests.support.files import contents
from tests.support.servers import eventually, scripted, write_settings

TOKEN, OTHER = "ghp_" + "a1B2" * 9, "ghp_" + "z9Y8" * 9
OFF = {"command": "x", "enabled": False}
FILE = """# mine\r
mcp_servers:\r
  # about a\r
  a:\r
    command: x  # local\r
    enabled: false\r
  b: {command: y, enabled: false}\r
moorings:\r
  apps:\r
    cursor: {without: [mcp-a]}\r
"""
WITH_SECRETS = f"""mcp_servers:
  a:
    command: x
    enabled: false
    env:
      GITHUB_TOKEN: {TOKEN}
      # GITHUB_TOKEN: {OTHER}
  b: {{command: y, enabled: false}}
hermes:
  api_key: foreign-value-1
"""


def text(home):
    return home.config_file.read_bytes().decode()


async def by_hand(hub, content):
    hub.home.config_file.write_bytes(content.encode())
    await hub.settings.reload()


async def summaries(hub):
    return [each.summary for each in await hub.versions.history()]


def holders(home, *secrets):
    found = contents(home.path).items()
    return {path.name for path, content in found if any(e.encode() in content for e in secrets)}


async def test_every_good_version_is_kept_whoever_wrote_it_and_activity_says_so(home):
    home.config_file.write_bytes(FILE.encode())
    async with hosting(home) as hub:
        async with hub.connectors.settings.changing():
            for name in "ab":
                await hub.connectors.set_option(name, "timeout", 5)
                # The keyring may answer at any moment.
                await asyncio.create_task(hub.connectors.settings.fill_fallback({}))
        await by_hand(hub, "oops: [")
        await by_hand(hub, FILE + "# more\n")
        await hub.settings.reload()
        history = await hub.versions.history()
        assert [(each.summary, each.by_hand) for each in history] == [
            ("Changed the time limit of a and b", True),
            ("Changed the time limit of a and b", False),
            ("The first version that is kept, with 2 connectors", True),
        ]
        assert (await hub.versions.show("2")).changed.splitlines()[:5] == [
            "  mcp_servers:",
            "    a:",
            "      command: x  # local",
            "      enabled: false",
            "-   b: {command: y, enabled: false}",
        ]
        events = await hub.history.events(EventFilter(words="limit"), 9)
        assert [each.message for each in events] == ["Changed the time limit of a and b."] * 2
    if sys.platform != "win32":
        assert stat.S_IMODE((home.state / "versions/1.json").stat().st_mode) == 0o600


@pytest.mark.slow
@pytest.mark.parametrize("running", [True, False])
@pytest.mark.parametrize(
    ("accident", "said"),
    [
        (lambda file: file.write_text(""), "2 connectors are gone from config.yaml: a and b."),
        (lambda file: file.unlink(), "config.yaml is gone, and with it 2 connectors: a and b."),
        (
            lambda file: file.write_text(FILE.replace("mcp_servers", "mcp_srvers")),
            "2 connectors are gone from config.yaml: a and b.",
        ),
    ],
)
async def test_a_loss_is_said_and_restored_only_when_asked(home, accident, said, running):
    home.config_file.write_bytes(FILE.encode())
    async with hosting(home) as hub:
        ids = [row.id for row in hub.connectors.ids.rows()]
        if running:
            accident(home.config_file)
            await hub.settings.reload()
    if not running:
        accident(home.config_file)
    left = home.config_file.exists() and text(home)
    async with hosting(home) as hub:
        assert hub.snapshot.missing.message == said
        assert left == (home.config_file.exists() and text(home))
        plan = await hub.versions.restore("missing")
        assert (text(home), hub.snapshot.missing, plan.loosens) == (FILE, None, ())
        assert [hub.connectors.ids.get(name) for name in "ab"] == ids


@pytest.mark.slow
async def test_what_was_added_since_a_loss_stays_and_the_lost_keep_their_scopes(home):
    home.config_file.write_bytes(FILE.encode())
    async with hosting(home) as hub:
        await by_hand(hub, "")
        await hub.connectors.settings.add_server("new", OFF)
        await hub.versions.restore("missing")
    document = yaml.safe_load(text(home))
    assert list(document["mcp_servers"]) == ["new", "a", "b"]
    assert document["moorings"] == {"apps": {"cursor": {"without": ["mcp-a"]}}}
    assert "# about a" in text(home)


@pytest.mark.slow
async def test_a_removal_or_a_new_name_is_no_loss_and_a_loss_can_be_dismissed(home):
    async with hosting(home, {"a": OFF, "b": OFF | {"command": "y"}, "c": OFF}) as hub:
        await hub.connectors.delete("c")
        await by_hand(hub, text(home).replace("  b:", "  renamed:"))
        assert hub.snapshot.missing is None
        write_settings(home, {"a": OFF})
        await hub.settings.reload()
        assert hub.snapshot.missing.names == ("renamed",)
        await hub.versions.dismiss()
    async with hosting(home) as hub:
        assert hub.snapshot.missing is None
        with pytest.raises(NotFoundError, match="Nothing is missing"):
            await hub.versions.restore("missing")


@pytest.mark.slow
async def test_the_last_good_settings_run_after_a_restart_with_no_keyring(home):
    async with hosting(
        home, {"s": scripted(env={"API_KEY": TOKEN}, tools={"exclude": ["whoami"]})}
    ):
        good = text(home)
    home.config_file.write_text(broken := good + "  oops: [\n")
    async with hosting(home) as hub:
        assert (await process_of(hub, "s"))["env"]["API_KEY"] == TOKEN
        assert [t.tool for t in hub.connectors.get("s").own_tools if not t.enabled] == ["whoami"]
        assert (hub.snapshot.settings_error is not None, text(home)) == (True, broken)
        await hub.versions.restore("1")
        assert (hub.snapshot.settings_error, text(home)) == (None, good)
        assert "oops" in (await hub.versions.show("2")).changed  # what was written over
        with pytest.raises(UsageError, match="does not parse"):
            await hub.versions.restore("2")
    assert holders(home, TOKEN) == {"config.yaml"}


@pytest.mark.slow
async def test_the_keyring_gives_the_last_good_settings_what_the_broken_file_lacks(home, keyring):
    async with hosting(home, {"s": scripted(env={"API_KEY": TOKEN})}):
        pass
    home.config_file.write_bytes(b"caf\xe9: [")
    async with hosting(home) as hub:
        await reaches(hub, "s", "connected")
        assert (await process_of(hub, "s"))["env"]["API_KEY"] == TOKEN
        await hub.versions.restore("1")
        assert hub.snapshot.settings_error is None


@pytest.mark.slow
async def test_secrets_wait_in_the_keyring_but_only_while_their_connector_does(home, keyring):
    home.config_file.write_text(WITH_SECRETS)
    async with open_hub(home, hosting=False):
        pass
    home.config_file.unlink()
    async with hosting(home) as hub:
        assert holders(home, TOKEN, OTHER, "foreign-value-1") == set()
        await hub.versions.restore("missing")
        assert text(home) == WITH_SECRETS
        removed = await hub.connectors.remove("a")
        assert TOKEN in str(keyring.values())  # for as long as Undo is offered
        await hub.connectors.purge(removed)
        assert not any(each in str(keyring.values()) for each in (TOKEN, OTHER))
        plan = await hub.versions.restore("1", "a")
        assert plan.asks == ("MCP_A_GITHUB_TOKEN",)
        assert "# GITHUB_TOKEN: REDACTED\n" in text(home)
        assert len(hub.versions.keeper.versions.latest.text.gaps) == 1  # a blank is no secret
        await by_hand(hub, "mcp_servers: {}\n")
        await hub.versions.clear()
        assert (len(await summaries(hub)), keyring.values()) == (1, [])


@pytest.mark.slow
async def test_a_slow_database_does_not_cost_missing_connectors_their_secrets(
    home, keyring, monkeypatch
):
    """Until it has been read, nothing says that they can still come back."""

    async def refresh_late(self, names=()):
        await asyncio.sleep(0.3)
        await refresh(self, names)

    home.config_file.write_text(WITH_SECRETS)
    async with open_hub(home, hosting=False):
        pass
    home.config_file.unlink()
    refresh = ConnectorStore.refresh
    with monkeypatch.context() as patch:
        patch.setattr(ConnectorStore, "refresh", refresh_late)
        async with hosting(home):
            pass
    assert TOKEN in str(keyring.values())


@pytest.mark.slow
async def test_each_version_gets_the_secret_that_it_had(home, keyring):
    home.config_file.write_text(WITH_SECRETS)
    async with hosting(home) as hub:
        await by_hand(hub, rotated := WITH_SECRETS.replace(TOKEN, TOKEN[:-4] + "Q7q7"))
    async with hosting(home) as hub:
        for id, expected in (("1", WITH_SECRETS), ("2", rotated)):
            await hub.versions.restore(id)
            assert text(home) == expected
        assert ITEM in await hub.secrets.names()


@pytest.mark.slow
async def test_with_no_keyring_a_secret_comes_from_the_file_or_is_asked_for_again(home):
    home.config_file.write_text(WITH_SECRETS)
    async with hosting(home) as hub:
        await hub.connectors.set_option("a", "timeout", 5)
    async with hosting(home) as hub:
        await hub.versions.restore("1")
        assert text(home) == WITH_SECRETS
        await by_hand(hub, WITH_SECRETS.replace("command: x", "command: other"))
    async with hosting(home) as hub:
        with pytest.raises(UsageError, match=r"GITHUB_TOKEN .* another address or program"):
            await hub.versions.restore("1")
    home.config_file.write_text("")
    async with hosting(home) as hub:
        assert (await hub.versions.restore("1")).asks == ("MCP_A_GITHUB_TOKEN",)


async def test_a_value_that_is_later_stored_as_a_secret_leaves_the_versions(home, keyring):
    async with hosting(home, {"a": OFF | {"args": ["an-unspotted-value"]}}) as hub:
        await hub.connectors.set_option("a", "args", ["${KEY}"])
        assert holders(home, "an-unspotted-value") == {"1.json"}
        await hub.secrets.set("KEY", "an-unspotted-value")
        await eventually(lambda: not holders(home, "an-unspotted-value"))


async def test_a_reference_in_a_version_keeps_no_secret_alive(home, keyring):
    async with hosting(home, {"a": OFF | {"env": {"K": "${KEY}"}}}) as hub:
        await hub.secrets.set("KEY", "stored-value-1")
        await hub.connectors.purge(await hub.connectors.remove("a"))
        assert keyring.values() == []


async def test_a_secret_goes_to_another_address_only_after_a_yes(home, keyring):
    def at(host):
        return {"a": {"url": f"https://{host}", "headers": {"K": "${KEY}"}, "enabled": False}}

    async with hosting(home, at("old.test")) as hub:
        await hub.secrets.set("KEY", "stored-value-1")
        await hub.connectors.set_option("a", "url", "https://new.test")
        for emptied in (False, True):
            if emptied:
                await by_hand(hub, "")
            with pytest.raises(UsageError, match="KEY goes to another address"):
                await hub.versions.restore("1")
        assert (await hub.versions.plan("2")).sends == ()
        plan = await hub.versions.plan("1")
        await by_hand(hub, "# changed meanwhile\n")
        with pytest.raises(ChangedError):
            await hub.versions.restore("1", None, plan.digest)
        await hub.versions.restore("1", None, (await hub.versions.plan("1")).digest)
    assert yaml.safe_load(text(home))["mcp_servers"] == at("old.test")


async def test_one_connector_is_restored_alone_and_that_can_be_undone(home):
    home.config_file.write_bytes(FILE.encode())
    async with hosting(home) as hub:
        id = hub.connectors.ids.get("a")
        await hub.connectors.set_option("b", "timeout", 5)
        await hub.profiles.set_connectors(ScopeName("apps", "cursor"), ["a"], True)
        await hub.connectors.remove("a")
        before = text(home)
        assert (await hub.versions.show("1")).connectors == ("b", "a")
        with recording() as undo:
            await hub.versions.restore("1", "a")
        assert list(hub.connectors.in_force.servers) == ["a", "b"]
        assert hub.connectors.get("b").settings.timeout == 5
        assert hub.snapshot.preferences.apps["cursor"].without == ("mcp-a",)
        await hub.connectors.purge(id)  # as when the removal's own offer of Undo runs out
        assert hub.connectors.ids.get("a") == id
        await hub.settings.undo(undo)
        assert text(home) == before


@pytest.mark.slow
async def test_versions_are_bounded_but_a_loss_keeps_its_own(home, monkeypatch):
    monkeypatch.setattr(versions, "MOST", 3)
    async with hosting(home, {"a": OFF, "b": OFF | {"command": "y"}}) as hub:
        write_settings(home, {"a": OFF})
        for seconds in range(1, 6):
            await hub.connectors.set_option("a", "timeout", seconds)
        assert [each.id for each in await hub.versions.history()] == ["7", "6", "5", "1"]
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 91 * 86_400)
    async with hosting(home) as hub:
        assert ([e.id for e in await hub.versions.history()], hub.snapshot.missing) == (["7"], None)
        await hub.connectors.set_option("a", "timeout", 9)  # its age counts from now
        assert [each.id for each in await hub.versions.history()] == ["8", "7"]


@pytest.mark.parametrize("content", ["{", json.dumps({"version": 2}), json.dumps({"version": 1})])
async def test_a_version_that_cannot_be_read_is_passed_over_and_left(home, content):
    async with hosting(home, {"a": OFF}) as hub:
        await hub.connectors.set_option("a", "timeout", 5)
    (damaged := home.state / "versions/2.json").write_text(content)
    async with hosting(home) as hub:
        assert [each.id for each in await hub.versions.history()] == ["3", "1"]
    assert damaged.read_text() == content


@pytest.mark.slow
def test_the_commands(home):
    write_settings(home, {"a": OFF | {"tools": {"exclude": ["drop"]}, "trust": "untrusted"}})
    before = text(home)
    moorings("reload")
    home.config_file.write_text("")
    assert "1 connector is gone from config.yaml: a." in moorings("list").stderr
    emptied, first = moorings_json("settings", "history")
    assert (emptied["summary"], first["id"]) == ("The file was emptied: removed a", "1")
    assert moorings("settings", "restore", "1").stdout == "Restored. Added a.\n"
    assert text(home) == before
    assert "no version “9”" in moorings("settings", "restore", "9", exits=3).stderr
