import asyncio
import json
import re

import psutil
import pytest

from moorings.connections.state import ServerError
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import PATIENCE, eventually, scripted, scripted_after, text_of

FAILED = {"result": {"content": [{"type": "text", "text": "no such file"}], "isError": True}}


@pytest.mark.slow
async def test_a_tools_own_errors_never_open_the_breaker(home):
    async with hosting(home, {"s": scripted()}) as hub:
        for _ in range(3):
            assert (await hub.tools.call("mcp_s_reply", FAILED))["isError"]
            with pytest.raises(ServerError):
                await hub.tools.call("mcp_s_reply", {"error": {"code": -32602, "message": "bad"}})
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "good"})) == "good"


@pytest.mark.slow
async def test_three_silences_open_the_breaker_which_says_when_to_retry(home, journal):
    async with hosting(home, {"s": scripted(*journal.flags, timeout=1)}, breaker_cooldown=2) as hub:
        await asyncio.gather(*(hub.tools.call("mcp_s_sleep", {"seconds": 600}) for _ in range(3)))
        refused = text_of(await hub.tools.call("mcp_s_echo", {}))
        wait = int(re.search(r"Do not retry yet: retry in (\d+) seconds", refused)[1])
        assert "echo" not in journal.calls()
        await asyncio.sleep(wait)
        for _ in range(2):
            assert text_of(await hub.tools.call("mcp_s_echo", {"text": "back"})) == "back"


@pytest.mark.slow
@pytest.mark.parametrize("parallel", [True, False])
async def test_calls_overlap_unless_the_entry_forbids_it(home, journal, tmp_path, parallel):
    async with hosting(
        home, {"s": scripted(*journal.flags, supports_parallel_tool_calls=parallel)}
    ) as hub:
        both = asyncio.gather(
            *(hub.tools.call("mcp_s_sleep", {"until": str(tmp_path / "go")}) for _ in "ab")
        )
        await eventually(lambda: len(journal.calls()) == 1 + parallel)
        await asyncio.sleep(0.3)
        assert len(journal.calls()) == 1 + parallel
        (tmp_path / "go").touch()
        assert list(map(text_of, await both)) == ["done", "done"]


@pytest.mark.slow
async def test_a_switched_off_tool_or_server_is_never_called(home, journal):
    async with hosting(
        home, {"s": scripted(*journal.flags, tools={"exclude": ["write_*"]})}
    ) as hub:
        assert "switched off" in text_of(await hub.tools.call("mcp_s_write_note", {}))
        await hub.connectors.set_enabled("s", False)
        assert "turned off" in text_of(await hub.tools.call("mcp_s_echo", {}))
    assert journal.calls() == []


@pytest.mark.slow
async def test_the_wrappers_reach_resources_and_prompts(home):
    async with hosting(home, {"s": scripted("--offers", "resources,prompts")}) as hub:
        assert (
            text_of(await hub.tools.call("mcp_s_read_resource", {"uri": "note://one"}))
            == "note://one of []"
        )
        assert "“uri”" in text_of(await hub.tools.call("mcp_s_read_resource", {}))
        assert (
            json.loads(text_of(await hub.tools.call("mcp_s_list_prompts", {})))["prompts"][0][
                "name"
            ]
            == "greet"
        )
        filled = await hub.tools.call(
            "mcp_s_get_prompt", {"name": "greet", "arguments": {"who": "you"}}
        )
        assert "Hello, you" in text_of(filled)


async def test_each_odd_tool_is_repaired_or_withheld_alone(home):
    by_id = {
        "properties": {"id": {"type": "integer"}, "kind": {"type": "string"}},
        "required": ["id", "kind"],
    }
    by_name = {
        "properties": {"name": {"type": "string"}, "kind": {"type": "string"}},
        "required": ["kind", "name"],
    }
    tools = [
        {"name": "bare"},
        {
            "name": "either",
            "inputSchema": {"anyOf": [by_id, {"$ref": "#/$defs/n"}], "$defs": {"n": by_name}},
        },
        {"name": "nested", "inputSchema": {"allOf": [{"oneOf": [by_id, by_name]}]}},
        {"name": "list", "inputSchema": {"type": "array"}},
        {"description": "nameless"},
        "not even an object",
        {"name": "fine", "inputSchema": {"type": "object"}},
    ]
    async with hosting(home, {"s": scripted("--tools", json.dumps(tools))}) as hub:
        connector = await reaches(hub, "s", "connected")
        assert text_of(await hub.tools.call("mcp_s_bare", {})) == "ran bare"
    schemas = {tool.tool: tool.definition["inputSchema"] for tool in connector.tools}
    assert list(schemas) == ["bare", "either", "nested", "fine"]
    assert schemas["nested"] | {"$defs": {"n": by_name}} == schemas["either"]
    assert schemas["bare"] == {"type": "object", "properties": {}}
    either = schemas["either"]
    assert (set(either["properties"]), either["required"], "anyOf" in either) == (
        {"id", "kind", "name"},
        ["kind"],
        False,
    )
    said = " ".join(connector.warnings)
    assert all(
        part in said
        for part in ("“bare” was repaired", "“either” was repaired", "“list” is withheld")
    )


async def test_one_crash_under_many_calls_does_not_open_the_breaker(home, journal):
    async with hosting(home, {"s": scripted(*journal.flags)}) as hub:
        cut_off = asyncio.gather(
            *(hub.tools.call("mcp_s_write_note", {"seconds": 600}) for _ in range(4))
        )
        await eventually(lambda: len(journal.calls()) == 4)
        await hub.tools.call("mcp_s_crash", {})
        await cut_off
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "back"})) == "back"


@pytest.mark.slow
async def test_calls_that_keep_killing_a_server_open_the_breaker(home):
    async with hosting(home, {"s": scripted()}) as hub:
        for _ in range(3):
            await hub.tools.call("mcp_s_crash", {})
        await reaches(hub, "s", "degraded")
        assert "Do not retry yet" in text_of(await hub.tools.call("mcp_s_crash", {}))


@pytest.mark.slow
async def test_a_server_that_comes_back_closes_the_breaker(home, tmp_path):
    prelude = tmp_path / "prelude"
    async with hosting(home, {"s": scripted_after(prelude)}, parked_retry=0.2) as hub:
        await reaches(hub, "s", "connected")
        prelude.write_text("raise SystemExit(1)")
        await hub.tools.call("mcp_s_crash", {})
        refusals = [text_of(await hub.tools.call("mcp_s_echo", {})) for _ in range(3)]
        assert "Do not retry yet" in refusals[-1]
        await reaches(hub, "s", "failing")
        prelude.write_text("")
        await reaches(hub, "s", "degraded")  # it runs again, and no call has worked yet
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "back"})) == "back"
        await reaches(hub, "s", "connected")


@pytest.mark.slow
async def test_calls_behind_a_hung_one_end_with_the_timeout_and_are_never_sent(home, journal):
    entry = scripted(*journal.flags, timeout=0.5, supports_parallel_tool_calls=False)
    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", "connected")
        hung = [hub.tools.call("mcp_s_write_note", {"seconds": 600}) for _ in range(7)]
        first, *others = map(text_of, await asyncio.gather(*hung))
        assert "may have run" in first
        assert all("was not sent" in each and "may have run" not in each for each in others)
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "open"})) == "open"
    assert journal.calls() == ["write_note", "echo"]


@pytest.mark.slow
async def test_a_call_that_waits_for_its_turn_is_refused_once_the_breaker_opens(home, journal):
    entry = scripted(*journal.flags, supports_parallel_tool_calls=False)
    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", "connected")
        results = await asyncio.gather(*(hub.tools.call("mcp_s_crash", {}) for _ in range(6)))
    assert ["Do not retry yet" in text_of(each) for each in results] == [False] * 3 + [True] * 3
    assert journal.calls() == ["crash"] * 3


@pytest.mark.slow
async def test_a_server_that_stood_still_gets_calls_again_once_it_moves(home):
    async with hosting(
        home, {"s": scripted("--in-turn", timeout=0.3)}, breaker_cooldown=600
    ) as hub:
        await reaches(hub, "s", "connected")
        server = psutil.Process((await process_of(hub, "s"))["pid"])
        server.suspend()
        await asyncio.gather(*(hub.tools.call("mcp_s_echo", {}) for _ in range(3)))
        assert "Do not retry yet" in text_of(await hub.tools.call("mcp_s_echo", {}))
        await asyncio.sleep(0.1)
        server.resume()
        async with asyncio.timeout(PATIENCE):
            while (await hub.tools.call("mcp_s_echo", {})).get("isError"):
                await asyncio.sleep(0.02)


@pytest.mark.slow
async def test_progress_extends_a_timeout_only_as_far_as_the_entry_says(home):
    limits = {"plain": 0, "patient": 600, "bounded": 1.5}
    servers = {k: scripted(timeout=1, timeout_with_progress=v) for k, v in limits.items()}
    async with hosting(home, servers) as hub:
        working = [hub.tools.call(f"mcp_{k}_sleep", {"seconds": 2.5, "steps": 25}) for k in limits]
        silent = hub.tools.call("mcp_patient_sleep", {"seconds": 600})
        plain, patient, bounded, silent = map(text_of, await asyncio.gather(*working, silent))
    assert patient == "done"
    assert "did not answer within 1 s" in plain
    assert "did not answer within 1 s" in silent
    assert "did not finish within 1.5 s" in bounded
    assert "raise timeout_with_progress" in bounded
