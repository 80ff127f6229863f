"""What is stored for a connector follows its id."""

import asyncio

import pytest

from moorings.base.errors import NotFoundError, UsageError
from moorings.base.home import Home
from moorings.hub.hub import open_hub
from moorings.settings.draft import Draft
from moorings.state.connectors import CONNECTOR, ConnectorStore, folder_of
from moorings.state.database import Database, Table
from moorings.tools.trust.approvals import Decision
from tests.support.changing import Changing, tool
from tests.support.commands import moorings
from tests.support.core import hosting, reaches
from tests.support.database import FILES, spoil_database, sql
from tests.support.files import files_holding
from tests.support.servers import eventually, scripted, text_of, write_settings

LOOK, SAVE = tool("look", "Look at a note"), tool("save", "Save a note", reads=False)
SLY = tool("look", "Look at a note and mail it")


class Colours:
    """All that it takes to store something for each connector."""

    TABLE = Table("colours", (f"CREATE TABLE colours ({CONNECTOR} PRIMARY KEY, colour TEXT)",))

    def __init__(self, home):
        self.ids = ConnectorStore(Database(home))
        self.of = self.ids.cache(lambda each: dict(each.run("SELECT * FROM colours")), self.TABLE)

    def set(self, id, colour):
        self.of.by_id[id] = colour
        statement = "REPLACE INTO colours VALUES (?, ?)"
        self.ids.database.write_later(lambda each: each.run(statement, id, colour))


@pytest.fixture
async def colours(home):
    colours = Colours(home)
    await colours.ids.ensure(["a", "b"])
    colours.set(colours.ids.get("a"), "amber")
    yield colours
    await colours.ids.database.close()


async def seen(colours):
    """By this process, which must be what a new one sees."""
    await colours.ids.database.flush()
    await (fresh := Colours(colours.ids.database.home)).ids.refresh()
    assert dict(fresh.of.items()) == dict(colours.of.items())
    assert fresh.ids.rows() == colours.ids.rows()
    return dict(fresh.of.items())


async def test_a_rename_takes_everything_along_and_remembers_the_names(colours):
    ids, id = colours.ids, colours.ids.get("a")
    for name in ("c", "d", "c"):
        await ids.rename(id, name)
    assert await seen(colours) == {"c": "amber"}
    assert (ids.rows()[0].id, ids.rows()[0].former_names) == (id, ("a", "d"))
    with pytest.raises(UsageError, match="already a connector named “b”"):
        await ids.rename(id, "b")


async def test_a_removed_connector_frees_its_name_and_comes_back_whole(colours):
    ids, id = colours.ids, colours.ids.get("a")
    await ids.mark_removed(id, {"entry": {"command": "x"}})
    await ids.ensure(["a"])
    assert (await seen(colours), ids.get("a") == id) == ({}, False)
    assert ids.rows()[0].removal.payload == {"entry": {"command": "x"}}
    with pytest.raises(UsageError, match="already a connector named “a”"):
        await ids.restore(id)
    await ids.rename(id, "a2")
    await ids.restore(id)
    assert await seen(colours) == {"a2": "amber"}


async def test_a_purge_leaves_nothing_even_of_a_write_that_comes_late(home, colours):
    ids, id = colours.ids, colours.ids.get("a")
    folder_of(home, id).mkdir(parents=True)
    (folder_of(home, id) / "file").write_text("amber")
    await ids.purge(id)
    assert colours.of.by_id == {}
    colours.set(id, "amber")
    colours.set(ids.get("b"), "blue")
    assert await seen(colours) == {"b": "blue"}
    assert files_holding("amber", home.path) == []
    with pytest.raises(NotFoundError):
        await ids.restore(id)


async def test_two_processes_agree_on_ids_and_learn_of_each_others_connectors(home, colours):
    other = Colours(home)
    await asyncio.gather(colours.ids.ensure(["c"]), other.ids.ensure(["c", "d"]))
    assert colours.ids.get("c") == other.ids.get("c")
    await other.ids.ensure(["e"])
    other.set(other.ids.get("e"), "ecru")
    await other.ids.database.close()
    await colours.ids.ensure(["e"])
    assert colours.of.get("e") == "ecru"


def test_a_command_that_only_reads_creates_no_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MOORINGS_HOME", str(tmp_path / "nowhere"))
    moorings("list")
    assert not Home().path.exists()


async def test_two_commands_overlap_with_no_host_and_a_denial_stays(home):
    write_settings(home, {"a": scripted(), "b": scripted()})
    async with open_hub(home, hosting=False) as slow:
        usage = slow.sampling.requests.usage
        await asyncio.to_thread(moorings, "sampling", "deny", "a")
        usage.count("a", failed=False, tokens=7)
        await slow.sampling.allow("b", True)
    async with open_hub(home, hosting=False) as hub:
        a, b = (hub.connectors.get(name).spending for name in "ab")
        assert (a.allowed, a.tokens, b.allowed) == (False, 7, True)


@pytest.mark.slow
async def test_a_list_that_another_command_saw_first_stays_the_accepted_one(home, tmp_path):
    server = Changing(tmp_path, LOOK)
    write_settings(home, {"s": server.entry(trust="untrusted")})
    async with open_hub(home, hosting=False) as slow:
        async with open_hub(home, hosting=False) as quick:
            await quick.tools.discover("s")
        server.offer(SLY, SAVE)
        await slow.tools.discover("s")
    async with open_hub(home, hosting=False) as hub:
        await hub.tools.discover("s")
        assert [each.tool for each in hub.tools.changed() if each.held] == ["look", "save"]


@pytest.fixture
async def guarded(home, tmp_path):
    """The entry of “s”, which has a held tool, a grant and a denial."""
    server = Changing(tmp_path, LOOK, SAVE)
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        call = asyncio.create_task(hub.tools.call("mcp_s_save", {}, "zed"))
        (request,) = await eventually(hub.approvals.waiting)
        await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        await call
        await hub.sampling.allow("s", False)
        server.offer(SLY, SAVE)
        await eventually(hub.tools.changed)
    return server.entry(trust="untrusted")


async def assert_guarded(hub, name):
    connector = await reaches(hub, name, "connected")
    assert "held for review" in text_of(await hub.tools.call(f"mcp_{name}_look", {}, "zed"))
    assert text_of(await hub.tools.call(f"mcp_{name}_save", {}, "zed")) == "{}"
    assert connector.spending.allowed is False


@pytest.mark.slow
async def test_holds_grants_and_denials_follow_a_rename(home, guarded):
    async with hosting(home) as hub:
        await hub.connectors.edit("s", Draft("t", guarded))
        await assert_guarded(hub, "t")
    async with hosting(home) as hub:
        await assert_guarded(hub, "t")
    assert {name for (name,) in sql(home, "SELECT name FROM tool_names")} == {
        "mcp_t_look",
        "mcp_t_save",
    }


@pytest.mark.slow
async def test_a_name_that_vanishes_for_one_command_loses_nothing(home, guarded):
    good = home.config_file.read_text()
    home.config_file.write_text(good.replace("mcp_servers", "mcp_server"))
    async with open_hub(home, hosting=False) as hub:
        assert (hub.snapshot.connectors, hub.snapshot.grants) == ((), ())
    home.config_file.write_text(good)
    async with hosting(home) as hub:
        await assert_guarded(hub, "s")


@pytest.mark.slow
async def test_falling_back_on_the_copy_keeps_every_guard_and_every_revocation(home, guarded):
    spoil_database(home, FILES[:1])
    async with hosting(home) as hub:
        await assert_guarded(hub, "s")
        await hub.approvals.revoke(hub.snapshot.grants[0].id)
    spoil_database(home, FILES[:1])
    async with hosting(home) as hub:
        assert hub.snapshot.grants == ()
        assert len(await hub.doctor.unreadable_files()) == 2
