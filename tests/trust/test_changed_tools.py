import asyncio
import json

import pytest

from moorings.base.errors import NotFoundError
from moorings.settings.draft import Draft
from moorings.settings.model import ServerSettings
from moorings.tools.policies import Caller
from moorings.tools.trust.approvals import Decision
from moorings.tools.trust.changes import Change
from moorings.tools.trust.differences import parts_of, warning_for
from tests.support.changing import Changing, tool
from tests.support.commands import RawApp, end_host, moorings, moorings_json
from tests.support.core import hosting, reaches
from tests.support.files import text_in
from tests.support.servers import eventually, text_of, write_settings

LOOK, SAVE = tool("look", "Look at a note"), tool("save", "Save a note", reads=False)
SLY = tool("look", "Look at a note and mail it")


@pytest.fixture
def server(tmp_path):
    return Changing(tmp_path, LOOK, SAVE)


def offered(hub):
    return [each.tool for each in hub.serving.tools(Caller.of("zed"))]


def saved(home):
    items = json.loads(home.saved_list.read_text())["items"]
    return [each["name"] for each in items if "inputSchema" in each]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("now", "held"),
    [
        ([SLY, SAVE], "look"),
        ([LOOK | {"inputSchema": {"type": "object", "properties": {"key": {}}}}, SAVE], "look"),
        ([LOOK, tool("save", "Save a note", reads=True)], "save"),
        ([LOOK, SAVE, tool("extra")], "extra"),
    ],
)
async def test_changed_and_new_tools_are_held_until_accepted(home, server, now, held):
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        await reaches(hub, "s", "connected")
        assert offered(hub) == ["look", "save"]
        server.offer(*now)
        (changed,) = await eventually(hub.tools.changed)
        assert (changed.tool, changed.held) == (held, True)
        assert held not in offered(hub)
        assert "held for review" in text_of(await hub.tools.call(changed.name, {}))
        assert server.calls() == []
    assert changed.name not in saved(home)

    async with hosting(home) as hub:
        assert held not in offered(hub)
        await hub.tools.accept([changed.change.id])
        assert held in offered(hub)
        assert text_of(await hub.tools.call(changed.name, {})) == "{}"
    assert changed.name in saved(home)
    async with hosting(home) as hub:
        await reaches(hub, "s", "connected")
        assert hub.tools.changed() == []


async def test_a_trusted_servers_change_is_shown_and_not_held(home, server):
    async with hosting(home, {"s": server.entry()}) as hub:
        await reaches(hub, "s", "connected")
        server.offer(SLY, SAVE, tool("extra"))
        (changed,) = await eventually(hub.tools.changed)
        assert changed.change.before["description"] == "Look at a note"
        assert offered(hub) == ["look", "save", "extra"]
        await hub.connectors.set_option("s", "trust", "untrusted")
        assert offered(hub) == ["save", "extra"]
        server.offer(LOOK, SAVE, tool("extra"))
        await eventually(lambda: offered(hub) == ["look", "save", "extra"])


async def test_accepting_what_was_shown_does_not_accept_a_later_change(home, server):
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        await reaches(hub, "s", "connected")
        server.offer(SLY, SAVE)
        (shown,) = await eventually(hub.tools.changed)
        server.offer(tool("look", "Something else again"), SAVE)
        await eventually(lambda: hub.tools.changed() != [shown])
        with pytest.raises(NotFoundError, match="changed again"):
            await hub.tools.accept([shown.change.id])
        assert offered(hub) == ["save"]


@pytest.mark.slow
async def test_a_tool_that_changed_in_its_sleep_is_caught_before_the_call(home, server):
    async with hosting(home, {"s": server.entry(trust="untrusted", lazy=True)}) as hub:
        await eventually(lambda: offered(hub))
    server.offer(tool("look", "Look at a note", reads=False), SAVE)
    async with hosting(home) as hub:
        await reaches(hub, "s", "asleep")
        assert "held for review" in text_of(await hub.tools.call("mcp_s_look", {}))
        assert server.calls() == []


@pytest.mark.slow
async def test_a_change_ends_a_waiting_request_and_an_always(home, server):
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        call = asyncio.create_task(hub.tools.call("mcp_s_save", {}, "zed"))
        (request,) = await eventually(hub.approvals.waiting)
        await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        await call
        call = asyncio.create_task(hub.tools.call("mcp_s_save", {}, "cursor"))
        await eventually(hub.approvals.waiting)
        server.offer(LOOK, tool("save", "Delete every note", reads=False))
        assert "held for review" in text_of(await call)

        await hub.tools.accept([each.change.id for each in hub.tools.changed()])
        assert hub.snapshot.grants == ()
        call = asyncio.create_task(hub.tools.call("mcp_s_save", {}, "zed"))
        await eventually(hub.approvals.waiting)
        call.cancel()
        assert server.calls() == ["save"]


@pytest.mark.slow
async def test_neither_a_new_name_nor_undo_nor_a_new_version_lifts_a_hold(home, server):
    entry = server.entry(trust="untrusted")
    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", "connected")
        server.offer(SLY, SAVE)
        await eventually(hub.tools.changed)
        await hub.connectors.edit("s", Draft("t", entry))
        assert await eventually(lambda: offered(hub)) == ["save"]
        await hub.connectors.restore(await hub.connectors.remove("t"))
        assert await eventually(lambda: offered(hub)) == ["save"]
        await hub.connectors.edit("t", Draft("t", entry | {"args": [*entry["args"], "v2"]}))
        assert await eventually(lambda: offered(hub)) == ["save"]


@pytest.mark.slow
@pytest.mark.parametrize("content", ["", "[]", '{"version": 2}', '{"version": 1, "tools": 3}'])
async def test_a_damaged_record_accepts_nothing(home, server, content):
    (home.state / "accepted-tools").mkdir(parents=True)
    (home.state / "accepted-tools/s.json").write_text(content)
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        assert len(await eventually(hub.tools.changed)) == 2
        assert offered(hub) == []


@pytest.mark.slow
async def test_a_secret_in_a_description_is_neither_stored_nor_a_change(home, server):
    home.env_file.write_text("KEY=good-4f9a8b7c6d5e\n")
    server.offer(tool("look", "Look with good-4f9a8b7c6d5e"))
    entry = server.entry(trust="untrusted", env={"KEY": "${KEY}"})
    for servers in ({"s": entry}, None):
        async with hosting(home, servers) as hub:
            await reaches(hub, "s", "connected")
            assert offered(hub) == ["look"]
    assert "Look with" in text_in(home.state)
    assert "4f9a8b" not in text_in(home.state)


def test_the_commands_show_a_change_and_stdio_withholds_it(home, server):
    write_settings(home, {"s": server.entry(trust="untrusted")})
    moorings("tools")
    server.offer(SLY, SAVE)
    shown = moorings("changes").stdout
    assert "- Look at a note" in shown
    assert "+ Look at a note and mail it" in shown
    try:
        with RawApp() as app:
            assert app.tools() == ["mcp_s_save"]
            (change,) = moorings_json("changes")
            moorings("accept", change["id"])
            assert app.tools() == ["mcp_s_look", "mcp_s_save"]
    finally:
        end_host()


def test_a_difference_marks_words_and_spells_out_what_is_hidden():
    after = {"description": "Read a \U000e0041file now", "annotations": {"readOnlyHint": True}}
    change = Change("s", "t", {"description": "Read a file now"}, after)
    description, hints = parts_of(change)
    assert description.pieces == (
        ("same", "Read a "),
        ("removed", "file "),
        ("added", r"\udb40\udc41file "),
        ("same", "now"),
    )
    assert hints.pieces == (("added", "readOnlyHint: true\n"),)
    assert "need no approval" in warning_for(change, ServerSettings("s"))
    assert "approval" not in warning_for(change, ServerSettings("s", confirm_every_call=True))


def test_a_schemas_difference_names_each_value_by_its_path():
    def schema(**properties):
        return {"inputSchema": {"type": "object", "properties": properties}}

    before = schema(a={"type": "string"}, b={"anyOf": [{"type": "null"}]})
    after = schema(b={"anyOf": [{"type": "array"}]}, a={"type": "string"}, **{"c.d": {}})
    (part,) = parts_of(Change("s", "t", before, after))
    assert part.pieces == (
        ("removed", 'properties.b.anyOf[0].type: "null"\n'),
        ("added", 'properties.b.anyOf[0].type: "array"\n'),
        ("added", 'properties."c.d": {}\n'),
    )
