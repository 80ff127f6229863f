"""A connector's life, where one feature meets another."""

import asyncio
import json

import pytest
import yaml

from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.connections.oauth.invitation import KEY_NAME
from moorings.history.model import EventFilter, EventKind, Period
from moorings.hub.hub import open_hub
from moorings.settings.draft import Draft
from moorings.tools.policies import Caller
from moorings.tools.scopes import ScopeName
from moorings.tools.trust.approvals import Decision
from tests.catalog.sites import Npm, add, change_answers, pin_tiny, write_entry
from tests.support.changing import Changing, tool
from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting, process_of, reaches
from tests.support.database import sql
from tests.support.files import files_holding
from tests.support.servers import eventually, scripted, text_of, write_settings

FIRST, SECOND = "glsa-first-7Hq2Lm9Xv4Tz", "glsa-second-3Kd8Wn5Yb1Rc"
KEY = {"key": "key", "label": "Token", "kind": "secret", "variable": "TOKEN"}
LOOK, SLY = tool("look", "Look at a note"), tool("look", "Look at a note and mail it")


def settings_of(home):
    return yaml.safe_load(home.config_file.read_text())


@pytest.fixture
def npm(home, monkeypatch, tmp_path):
    """The catalog has “tiny”, which is installed from here and takes a token."""
    with Npm(monkeypatch, tmp_path / "npm").serving() as site:
        site.publish("1.0.0")
        pin_tiny(home, "1.0.0", inputs=[KEY])
        file = home.path / "catalog/tiny.yaml"
        entry = yaml.safe_load(file.read_text())
        entry["transport"]["env"] = {"TINY_TOKEN": "${input:key}"}
        file.write_text(yaml.safe_dump(entry))
        yield site


@pytest.mark.slow
async def test_editing_one_connectors_token_leaves_anothers_alone(home, keyring):
    env = {"GRAFANA_URL": "${input:url}", "GRAFANA_TOKEN": "${input:key}"}
    inputs = [{"key": "url", "label": "Address"}, KEY]
    transport = {"type": "stdio", **scripted(env=env)}
    write_entry(home.path / "catalog", "dash", transport=transport, inputs=inputs)

    async def gets(name):
        env = (await process_of(hub, name))["env"]
        return env["GRAFANA_URL"], env["GRAFANA_TOKEN"]

    async with hosting(home, {}) as hub:
        for name in ("work", "home"):
            await add(hub, "dash", name, url="http://old", key=FIRST)
        assert hub.snapshot.users_of("TOKEN").count(",") == 1
        await change_answers(hub, "home", url="http://new", key=SECOND)
        assert [await gets("work"), await gets("home")] == [
            ("http://old", FIRST),
            ("http://new", SECOND),
        ]
        await change_answers(hub, "work", url="http://third", key="third-" + FIRST)
        assert await gets("work") == ("http://third", "third-" + FIRST)
        assert hub.snapshot.secrets == ("TOKEN", "TOKEN_2")
    assert keyring.values() == [SECOND, "third-" + FIRST]


@pytest.mark.slow
async def test_undo_brings_back_the_secret_and_install_that_another_shared(home, keyring, npm):
    async with hosting(home, {}) as hub:
        for name in "ab":
            await add(hub, "tiny", name, key=FIRST)
            await reaches(hub, name, "healthy")
        a, b = await hub.connectors.remove("a"), await hub.connectors.remove("b")
        await hub.connectors.purge(a)
        assert hub.snapshot.users_of("TOKEN") == "b, which Undo can still bring back"
        npm.files.clear()
        assert list(home.installs.glob("tiny*"))
        await hub.connectors.restore(b)
        assert (await process_of(hub, "b"))["env"]["TINY_TOKEN"] == FIRST
        await hub.connectors.purge(await hub.connectors.remove("b"))
    assert (keyring.values(), list(home.installs.glob("tiny*"))) == ([], [])


@pytest.mark.slow
async def test_cancel_takes_out_only_what_was_added_just_now(home, keyring, npm):
    npm.open.clear()

    async def cancel(name):
        await eventually(lambda: hub.connectors.get(name).remedy == "cancel_install")
        await hub.connectors.cancel_install(name)
        await eventually(lambda: not any(each.state.installing for each in hub.connectors.pool))

    async with hosting(home, {}) as hub:
        await add(hub, "tiny", "old", key=FIRST)
    async with hosting(home) as hub:  # as on a new machine: an entry, and no list in cache/
        await cancel("old")
        await add(hub, "tiny", "new", key=SECOND)
        await cancel("new")
        assert [(each.name, each.status) for each in hub.snapshot.connectors] == [("old", "off")]
    assert keyring.values() == [FIRST]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["taken", " spaced ", "n" * 65])
async def test_an_add_or_edit_that_is_refused_leaves_no_secret(home, keyring, name):
    draft = Draft(name, scripted(env={"API_TOKEN": FIRST}))
    async with hosting(home, {each: scripted(enabled=False) for each in ("taken", "s")}) as hub:
        for change in (hub.connectors.add(draft), hub.connectors.edit("s", draft)):
            with pytest.raises(UsageError, match="name"):
                await change
        assert (keyring.values(), hub.snapshot.secrets) == ([], ())


@pytest.mark.slow
async def test_an_add_that_cannot_be_written_leaves_no_secret(home, keyring, monkeypatch):
    monkeypatch.setattr("moorings.settings.store.MAX_BYTES", 50)
    async with hosting(home, {}) as hub:
        with pytest.raises(MooringsError, match="over its limit"):
            await hub.connectors.add(Draft("s", scripted(env={"API_TOKEN": FIRST})))
    assert keyring.values() == []


@pytest.mark.slow
async def test_a_purge_takes_no_secret_from_an_add_that_overlaps_it(home, keyring):
    entry = scripted(enabled=False, env={"API_TOKEN": FIRST})
    async with hosting(home, {}) as hub:
        await hub.connectors.add(Draft("0", entry))
        for number in range(1, 6):
            removed = await hub.connectors.remove(str(number - 1))
            adding = hub.connectors.add(Draft(str(number), entry))
            await asyncio.gather(hub.connectors.purge(removed), adding)
            assert keyring.values() == [FIRST]


@pytest.mark.slow
async def test_a_removal_outlasts_a_restart_holds_no_secret_and_expires(home, keyring, monkeypatch):
    entry = scripted(env={"API_TOKEN": "${KEPT}", "OTHER_TOKEN": SECOND})
    async with hosting(home, {"s": entry, "t": scripted()}) as hub:
        await hub.secrets.set("KEPT", FIRST)
        removed = await hub.connectors.remove("s")
        await hub.connectors.restore(removed)
        assert settings_of(home)["mcp_servers"]["s"] == entry
        await hub.connectors.remove("s")
    assert files_holding(SECOND, home.path) == []
    async with hosting(home) as hub:
        await hub.connectors.restore(removed)
        assert list(settings_of(home)["mcp_servers"]) == ["s", "t"]
        await hub.connectors.remove("s")
    monkeypatch.setattr("moorings.connectors.manager.UNDO_SECONDS", 0)
    async with hosting(home) as hub:
        await eventually(lambda: not (hub.snapshot.secrets or hub.connectors.ids.rows()[1:]))
        with pytest.raises(NotFoundError, match="has been deleted"):
            await hub.connectors.restore(removed)
    assert (sql(home, "SELECT name FROM connectors"), keyring.values()) == ([("t",)], [])


@pytest.mark.slow
@pytest.mark.parametrize("edit", ["renamed and upgraded", "commented out", "misspelt"])
async def test_no_hand_edit_lifts_a_hold(home, tmp_path, edit):
    async def command(name):
        async with open_hub(home, hosting=False) as hub:
            for connection in hub.connectors.pool:
                await connection.connect()
            if name:
                return text_of(await hub.tools.run(f"mcp_{name}_look", {}, print))
        return None

    server = Changing(tmp_path, LOOK)
    entry = server.entry(trust="untrusted")
    upgraded = entry | {"args": [*entry["args"], "v2"]}
    write_settings(home, {"alpha": entry})
    await command(None)
    server.offer(SLY, tool("mail"))
    assert "held for review" in await command("alpha")
    if edit != "renamed and upgraded":
        write_settings(home, {}, **{"mcp_server": {"alpha": entry}} if edit == "misspelt" else {})
        await command(None)
    name = "alpha" if edit == "commented out" else "beta"
    write_settings(home, {name: upgraded})
    assert "held for review" in await command(name)
    async with open_hub(home, hosting=False) as hub:
        assert [each.tool for each in hub.tools.changed() if each.held] == ["look", "mail"]
    assert server.calls() == []


@pytest.mark.slow
@pytest.mark.parametrize("waits_for", ["its turn", "a start"])
async def test_a_waiting_call_is_refused_once_its_tool_is_off(home, journal, waits_for):
    keys = {"lazy": True, "supports_parallel_tool_calls": False}
    write_settings(home, {"s": scripted(*journal.flags, "--start-delay", 0.5, **keys)})
    async with open_hub(home, hosting=False) as hub:
        await hub.tools.discover()
    async with hosting(home) as hub:
        calls = []
        if waits_for == "its turn":
            calls.append(asyncio.create_task(hub.tools.call("mcp_s_sleep", {"seconds": 0.7})))
            await eventually(journal.calls)
        calls.append(asyncio.create_task(hub.tools.call("mcp_s_echo", {"text": "x"})))
        await asyncio.sleep(0.05)
        await hub.tools.switch("s", ["echo"], False)
        assert not calls[-1].done()
        assert "switched off" in text_of((await asyncio.gather(*calls))[-1])
    assert "echo" not in journal.calls()


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"lazy": True}, {"trust": "untrusted"}])
async def test_a_password_that_is_a_word_is_not_blanked_in_names(home, tmp_path, keys):
    home.env_file.write_text("NEO4J_USERNAME=neo4j\n")
    schema = {"type": "object", "properties": {"neo4j_db": {"enum": ["neo4j", "system"]}}}
    read = tool("read_neo4j_cypher", "Asks neo4j", inputSchema=schema)
    server = Changing(tmp_path, read, tool("write_neo4j_cypher"))
    env, rules = {"NEO4J_USERNAME": "${NEO4J_USERNAME}"}, {"exclude": ["write_neo4j_cypher"]}
    async with hosting(home, {"graph": server.entry(env=env, tools=rules, **keys)}) as hub:
        await eventually(lambda: hub.connectors.get("graph").tools)
    saved = json.loads(home.saved_list.read_text())["items"][0]
    assert (saved["name"], saved["inputSchema"]) == ("mcp_graph_read_neo4j_cypher", schema)
    assert saved["description"] == "Asks [REDACTED]"
    async with open_hub(home, hosting=False) as hub:
        tools = [(e.tool, e.enabled, e.change) for e in hub.connectors.get("graph").tools]
        assert tools == [("read_neo4j_cypher", True, None), ("write_neo4j_cypher", False, None)]
        assert text_of(await hub.tools.call("mcp_graph_read_neo4j_cypher", {})) == "{}"
        assert hub.tools.changed() == []


@pytest.mark.slow
@pytest.mark.parametrize("value", [FIRST, "postgresql://postgres:postgres@localhost/shop"])
async def test_a_real_secret_in_an_enum_is_neither_saved_nor_served_blanked(home, tmp_path, value):
    home.env_file.write_text(f"ADDRESS={value}\n")
    schema = {"type": "object", "properties": {"where": {"enum": [value]}}}
    server = Changing(tmp_path, tool("query", inputSchema=schema))
    write_settings(home, {"s": server.entry(env={"A": "${ADDRESS}"}, trust="untrusted")})
    for _ in range(2):
        async with open_hub(home, hosting=False) as hub:
            await hub.tools.discover()
            (query,) = hub.connectors.get("s").tools
            assert (query.definition["inputSchema"], query.held) == (schema, False)
        assert json.loads(home.saved_list.read_text())["stamp"] is None
        assert files_holding(value, home.path) == [".env"]


@pytest.mark.slow
async def test_all_that_a_connector_has_follows_a_rename(home, tmp_path):
    long = "a_tool_whose_name_is_so_long_that_it_gets_a_digest"
    server = Changing(tmp_path, LOOK, tool("save", reads=False), tool(long))
    async with hosting(home, {"s": server.entry(trust="untrusted"), "other": scripted()}) as hub:
        names = [each.name for each in (await reaches(hub, "s", "connected")).tools]
        for name in (*names, "mcp_other_echo"):
            await hub.profiles.pin("zed", name, True)
        await hub.profiles.set_note("zed", "s", "For notes")
        await hub.connectors.settings.set_value(("moorings", "apps", "cursor", "without"), "mcp-s")
        call = asyncio.create_task(hub.tools.call("mcp_s_save", {}, "zed"))
        (request,) = await eventually(hub.approvals.waiting)
        await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        await call

        await hub.connectors.rename("s", "My notes")
        names = [each.name for each in hub.connectors.get("My notes").tools]
        assert settings_of(home)["moorings"]["apps"] == {
            "zed": {"pinned": [*names, "mcp_other_echo"], "notes": {"My notes": "For notes"}},
            "cursor": {"without": ["mcp-My notes"]},
        }
        assert text_of(await hub.tools.call("mcp_My_notes_save", {}, "zed")) == "{}"
        history = hub.connectors.history
        calls = await history.events(EventFilter(EventKind.CALL), 10)
        assert [each.server for each in calls] == ["My notes", "My notes"]
        figures = await history.figures(Period.HOUR)
        assert (figures["My notes"].calls, "s" in figures) == (2, False)
        assert sorted(await history.names("server")) == ["My notes", "other"]

        await hub.connectors.purge(await hub.connectors.remove("My notes"))
        assert settings_of(home)["moorings"]["apps"] == {
            "zed": {"pinned": ["mcp_other_echo"], "notes": {}},
            "cursor": {"without": ["mcp-My notes"]},
        }


async def test_a_rename_that_config_yaml_does_not_take_changes_nothing(home, monkeypatch):
    async with hosting(home, {"s": scripted(enabled=False)}) as hub:
        await hub.sampling.allow("s", False)
        size = len(home.config_file.read_bytes())
        monkeypatch.setattr("moorings.settings.store.MAX_BYTES", size)
        with pytest.raises(MooringsError, match="over its limit"):
            await hub.connectors.rename("s", "longer")
        assert hub.connectors.get("s").spending.allowed is False
    assert sql(home, "SELECT name FROM connectors") == [("s",)]


def test_the_rename_command(home):
    write_settings(home, {"a": scripted(), "b": scripted()})
    moorings("call", "mcp_a_whoami")
    assert moorings("rename", "a", "c").stdout == "Renamed a to c.\n"
    assert [each["name"] for each in moorings_json("list")] == ["c", "b"]
    assert {each["server"] for each in moorings_json("activity")} == {"c"}
    assert "already a connector named “b”" in moorings("rename", "c", "b", exits=2).stderr
    assert "no connector named “a”" in moorings("rename", "a", "d", exits=3).stderr


async def test_a_rename_while_config_yaml_has_a_typo_lifts_no_hold(home, tmp_path):
    server = Changing(tmp_path, LOOK)
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        await reaches(hub, "s", "connected")
        server.offer(SLY)
        await eventually(hub.tools.changed)
        good = home.config_file.read_text()
        home.config_file.write_text(good + "[")
        with pytest.raises(MooringsError, match=r"Fix config\.yaml first"):
            await hub.connectors.rename("s", "t")
    home.config_file.write_text(good)
    async with hosting(home) as hub:
        assert "held for review" in text_of(await hub.tools.call("mcp_s_look", {}))


@pytest.mark.slow
async def test_a_second_account_beside_a_commented_one_gets_nothing_of_it(home):
    async with hosting(home, {"work": scripted()}) as hub:
        await reaches(hub, "work", "connected")
        await hub.sampling.allow("work", True)
        work = home.config_file.read_text().partition("\n")[2]
        commented = "".join(f"# {line}\n" for line in work.splitlines())
        both = "mcp_servers:\n" + work.replace("work:", "personal:")
        home.config_file.write_text(both + commented)
        await hub.settings.reload()
        home.config_file.write_text(both + work)
        await hub.settings.reload()
        allowed = {name: each.allowed for name, each in (await hub.sampling.totals()).items()}
        assert allowed == {"personal": None, "work": True}


@pytest.mark.slow
async def test_an_app_goes_without_a_connector_that_is_renamed_by_hand(home):
    ours = {"apps": {"zed": {"without": ["mcp-a"]}}}
    async with hosting(home, {"a": scripted()}, sections={"moorings": ours}) as hub:
        await reaches(hub, "a", "connected")
    write_settings(home, {"b": scripted()}, moorings=ours)
    for _ in range(2):
        async with open_hub(home, hosting=False) as hub:
            assert hub.serving.definitions(Caller.of("zed")) == []
    async with open_hub(home, hosting=False) as hub:
        await hub.profiles.set_connectors(ScopeName("apps", "zed"), ["b"], True)
        assert hub.serving.definitions(Caller.of("zed"))


async def test_the_key_to_a_sign_in_stays_while_config_yaml_has_a_typo(home, keyring):
    async with hosting(home, {"s": {"url": "http://127.0.0.1:9/", "enabled": False}}) as hub:
        await hub.secrets.set(KEY_NAME, FIRST)
        await hub.connectors.services.accounts.signed_in(hub.connectors.get("s").settings, "", 0)
    home.config_file.write_text("[")
    async with open_hub(home, hosting=False) as hub:
        for change in (hub.secrets.remove(KEY_NAME), hub.secrets.set(KEY_NAME, SECOND)):
            with pytest.raises(MooringsError, match="protects your sign-in to s"):
                await change
    assert keyring.values() == [FIRST]


@pytest.mark.slow
async def test_a_purge_after_a_restart_deletes_no_secret_that_it_never_used(home, keyring):
    async with hosting(home, {"s": scripted(enabled=False, env={"API_TOKEN": SECOND})}) as hub:
        await hub.secrets.set("API_TOKEN", FIRST)
        removed = await hub.connectors.remove("s")
    async with hosting(home) as hub:
        await hub.connectors.purge(removed)
    assert keyring.values() == [FIRST]
