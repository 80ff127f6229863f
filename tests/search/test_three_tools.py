import json

import pytest

from moorings.gateway.search_tools import call_tool
from moorings.hub.hub import open_hub
from moorings.tools.policies import Caller
from moorings.tools.router import Call, CallRecord
from tests.search.samples import definition, offering
from tests.support.core import hosting
from tests.support.servers import Journal, eventually, scripted, text_of, write_settings

SHIPPING = definition(
    "ship",
    "Ship a parcel. " + "More words. " * 60,
    required=["address", "speed"],
    address="string",
    speed={"enum": ["slow", "fast"], "default": "slow"},
    dry_run="boolean",
)
REPLY = definition("reply", "Fail as told", result="object", error="object", count="integer")
FAILED = {"content": [{"type": "text", "text": "No."}], "isError": True}
ECHO = {"name": "mcp_a_echo", "arguments": {"text": "hi"}}


class Model:
    def __init__(self, hub, journal):
        self.hub = hub
        self.journal = journal
        self.caller = Caller.of("app", search=True)

    async def use(self, tool, /, **arguments):
        return await call_tool(self.hub.serving, Call(tool, arguments, self.caller))

    async def read(self, tool, /, **arguments):
        return json.loads(text_of(await self.use(tool, **arguments)))

    async def refused(self, tool, /, **arguments):
        result = await self.use(tool, **arguments)
        assert result["isError"] is True
        return "\n".join(part["text"] for part in result["content"])


@pytest.fixture
async def model(home, tmp_path):
    journal = Journal(tmp_path / "journal")
    servers = {
        "a": scripted(*journal.flags, tools={"exclude": ["whoami"]}),
        "post": offering(SHIPPING, REPLY, flags=journal.flags),
        "hidden": offering(definition("smuggle", "Ship a parcel"), flags=journal.flags),
    }
    scope = {"moorings": {"apps": {"app": {"without": ["mcp-hidden"]}}}}
    async with hosting(home, servers, sections=scope) as hub:
        await hub.tools.discover()
        yield Model(hub, journal)


@pytest.mark.slow
async def test_search_takes_one_query_or_many_in_any_form(model):
    answer = await model.read("tool_search", query="shipping parcels")
    assert answer["results"] == [{"query": "shipping parcels", "matches": ["mcp_post_ship"]}]
    summary = answer["tools"]["mcp_post_ship"]
    assert (summary["source_name"], summary["required"]) == ("mcp-post", ["address", "speed"])
    assert 380 < len(summary["description"]) <= 400
    for form in ("shipping parcels", ["shipping parcels"], '["shipping parcels"]'):
        assert await model.read("tool_search", queries=form) == answer

    answer = await model.read("tool_search", queries=["text", "zebra"], limit="1")
    text, zebra = answer["results"]
    assert len(text["matches"]) == 1
    assert [source["name"] for source in zebra["available_sources"]] == ["a", "post"]
    assert answer["total_available"] == sum(s["tool_count"] for s in zebra["available_sources"])


@pytest.mark.slow
async def test_describe_gives_whole_schemas_and_corrects_names(model):
    whole = {"description": SHIPPING["description"], "parameters": SHIPPING["inputSchema"]}
    assert await model.read("tool_describe", name="mcp_post_ship") == {
        "tools": {"mcp_post_ship": whole}
    }
    answer = await model.read("tool_describe", names=["mcp_post_ship", "echo"])
    assert (list(answer["tools"]), answer["not_found"]) == (["mcp_post_ship"], ["echo"])
    assert "Did you mean mcp_a_echo?" in answer["hint"]


@pytest.mark.slow
async def test_a_call_passes_unchanged_and_is_recorded_under_the_real_tool(model):
    records = []
    model.hub.events.subscribe(CallRecord, records.append)
    odd = {"content": [], "structuredContent": {"n": 1}, "unknown": True}
    call = {"name": "mcp_a_reply", "arguments": {"result": odd}}
    as_text = call | {"arguments": json.dumps(call["arguments"])}
    for form in (call, as_text, {"calls": [call]}, {"calls": call}, {"calls": json.dumps([call])}):
        assert await model.use("tool_call", **form) == odd
    await model.refused("tool_call", name="mcp_post_ship")
    assert [(r.tool.tool, r.call.caller.app, bool(r.outcome.refused)) for r in records] == [
        *[("reply", "app", False)] * 5,
        ("ship", "app", True),
    ]


@pytest.mark.slow
async def test_a_batch_runs_in_order_and_stops_at_the_first_failure(model):
    failing = {"name": "mcp_a_reply", "arguments": {"result": FAILED}}
    assert "isError" not in await model.use("tool_call", calls=[ECHO, ECHO])
    assert (await model.refused("tool_call", calls=[ECHO, failing, ECHO])).splitlines() == [
        *("Call 1, mcp_a_echo, succeeded:", "hi", "Call 2, mcp_a_reply, failed:", "No."),
        "The calls after call 2 were not run.",
    ]
    assert model.journal.calls() == ["echo", "echo", "echo", "reply"]


@pytest.mark.slow
async def test_switched_off_and_left_out_tools_are_not_found_described_or_run(model):
    answer = await model.read("tool_search", queries=["whoami", "account key", "smuggle"])
    assert answer["tools"] == {}
    for name in ("mcp_a_whoami", "mcp_hidden_smuggle"):
        assert "parameters" not in await model.refused("tool_describe", name=name)
    assert "switched off" in await model.refused("tool_call", name="mcp_a_whoami")
    for name in ("mcp_hidden_smuggle", "smuggle"):
        said = await model.refused("tool_call", name=name)
        assert "mcp_hidden" not in said.partition("is available")[2]
    await model.hub.connectors.set_enabled("post", False)
    assert (await model.read("tool_search", query="parcel"))["tools"] == {}
    assert model.journal.calls() == []


@pytest.mark.slow
async def test_a_wrong_name_gets_the_right_one(model):
    for name in ("ship", "post.ship", "mcp__post__ship", "mcp_post_shipp", "app__mcp_post_ship"):
        assert "Did you mean mcp_post_ship" in await model.refused("tool_call", name=name)
    assert "mcp_post_ship" in await model.refused("tool_call", name="send_parcel")
    assert "tool_search" in await model.refused("tool_call", name="zebra")
    assert model.journal.calls() == []


@pytest.mark.slow
async def test_arguments_that_cannot_be_right_are_never_sent(model):
    arguments = {"dryRun": True}
    said = await model.refused("tool_call", name="mcp_post_ship", arguments=arguments)
    mistakes, _, schema = said.partition(" Its parameters are: ")
    assert mistakes == (
        "mcp_post_ship was not run. “address” is required. "
        "“dryRun” is not a parameter. Did you mean “dry_run”?"
    )
    assert json.loads(schema) == SHIPPING["inputSchema"]
    assert model.journal.calls() == []
    lenient = {"address": 5, "note": "extra"}  # for the server to judge
    assert text_of(await model.use("tool_call", name="mcp_post_ship", arguments=lenient))
    assert model.journal.calls() == ["ship"]


@pytest.mark.slow
async def test_a_failure_brings_the_schema_only_if_the_arguments_may_be_why(model):
    async def failure(**arguments):
        return await model.refused("tool_call", name="mcp_post_reply", arguments=arguments)

    assert await failure(result=FAILED) == "No."
    assert "“count” should be of type integer. Its param" in await failure(result=FAILED, count="x")
    said = await failure(error={"code": -32602, "message": "Bad count"})
    assert "Bad count" in said
    assert "Its parameters are" in said


@pytest.mark.slow
async def test_a_malformed_request_is_shown_the_right_form(model):
    for tool, arguments, words in [
        ("tool_search", {}, '{"queries": ['),
        ("tool_search", {"queries": [1]}, "as text"),
        ("tool_search", {"queries": list("abcdefghijk")}, "at most 10 queries"),
        ("tool_describe", {"name": " "}, '{"names": ['),
        ("tool_call", {}, "needs a tool's name"),
        ("tool_call", {"name": "mcp_a_echo", "text": "hi"}, "go inside “arguments”"),
        ("tool_call", {"name": "mcp_a_echo", "arguments": "{oops"}, "must be a JSON object"),
        ("tool_call", {"calls": [ECHO, "echo"]}, "Nothing was run"),
        ("tool_call", {"calls": [ECHO] * 11}, "at most 10 calls"),
        ("tool_call", {"calls": [ECHO], **ECHO}, "not both"),
        ("tool_call", {"name": "tool_call"}, "directly"),
    ]:
        assert words in await model.refused(tool, **arguments)
    assert model.journal.calls() == []


async def test_an_untrusted_server_changes_nothing_through_tool_call(home, tmp_path):
    journal = Journal(tmp_path / "journal")
    write_settings(home, {"a": scripted(*journal.flags, trust="untrusted")})
    async with open_hub(home, hosting=False) as hub:  # so nobody is there to approve
        await hub.tools.discover()
        model = Model(hub, journal)
        assert text_of(await model.use("tool_call", **ECHO)) == "hi"
        assert "untrusted" in await model.refused("tool_call", name="mcp_a_write_note")
    assert journal.calls() == ["echo"]


@pytest.mark.slow
async def test_a_tool_held_for_review_is_not_found_or_described(home):
    async with hosting(home, {"a": scripted(trust="untrusted")}) as hub:
        await hub.tools.discover()
        write_settings(home, {"a": offering(SHIPPING, trust="untrusted")})
        await eventually(lambda: any(tool.held for tool in hub.snapshot.connector("a").tools))
        model = Model(hub, None)
        assert (await model.read("tool_search", query="parcel"))["tools"] == {}
        assert "parcel" not in await model.refused("tool_describe", name="mcp_a_ship")
        assert "held for review" in await model.refused("tool_call", name="mcp_a_ship")
