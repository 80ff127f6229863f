import asyncio

import pytest

from moorings.health.verdict import judge_call, judge_check
from moorings.settings.model import HealthCall
from moorings.tools.router import CallOutcome
from tests.support.core import hosting, reaches
from tests.support.servers import SCRIPTED, eventually, listening, scripted, text_of

WHOAMI = {"tool": "whoami", "expect": "signed in"}


def saying(text, **more):
    return CallOutcome({"content": [{"type": "text", "text": text}], **more})


@pytest.mark.slow
async def test_a_real_call_makes_it_healthy_even_through_a_switched_off_tool(home):
    entry = scripted(health=WHOAMI, tools={"include": []}, trust="untrusted")
    async with hosting(home, {"s": entry}) as hub:
        connector = await reaches(hub, "s", "healthy")
    assert [(s.stage, s.ok) for s in connector.stages] == [
        (stage, True) for stage in ("reach", "handshake", "list", "call")
    ]
    assert connector.fault is None


async def test_no_health_call_is_ever_guessed(home, journal):
    async with hosting(home, {"s": scripted(*journal.flags)}) as hub:
        assert (await hub.health.check("s")).status == "connected"
        assert (await hub.health.suggestions("s"))[0].tool == "whoami"
    assert journal.calls() == []


@pytest.mark.slow
@pytest.mark.parametrize("manner", ["isError", "rpc", "text"])
@pytest.mark.parametrize("check", [WHOAMI, {"tool": "whoami"}], ids=["expecting", "plain"])
async def test_a_wrong_key_is_unauthorized_however_it_is_reported(home, manner, check):
    home.env_file.write_text("API_KEY=wrong-key-value\n")
    entry = scripted("--needs-key", manner, env={"API_KEY": "${API_KEY}"}, health=check)
    async with hosting(home, {"s": entry}) as hub:
        connector = await reaches(hub, "s", "failing")
        assert (connector.fault.cause, connector.fault.variables) == ("unauthorized", ("API_KEY",))
        assert "wrong-key-value" not in repr(connector.fault)
        assert connector.tools
        home.env_file.write_text("API_KEY=good-key-value\n")
        await reaches(hub, "s", "healthy")


async def test_a_later_refusal_ends_healthy_until_the_next_check_passes(home):
    tools = '[{"name": "whoami"}, {"name": "admin_only"}]'
    async with hosting(home, {"s": scripted("--tools", tools, health=WHOAMI)}) as hub:
        await reaches(hub, "s", "healthy")
        await hub.tools.call("mcp_s_admin_only", {})
        assert (await reaches(hub, "s", "failing")).fault.cause == "unauthorized"
        assert (await hub.health.check("s")).status == "healthy"


@pytest.mark.parametrize(
    ("arguments", "outcome"),
    [
        ({"url": "http://127.0.0.1/private"}, saying("status code 401", isError=True)),
        ({"text": "401 Unauthorized"}, saying("401 Unauthorized")),
        ({}, saying('{"title": "Fix the 401 Unauthorized on login", "status": "open"}')),
        ({}, saying("Row 401 was not found", isError=True)),
    ],
)
def test_content_about_a_401_is_not_a_refusal(arguments, outcome):
    assert judge_call(arguments, outcome) is None


def test_a_number_in_a_good_answer_is_not_a_refusal():
    assert judge_check(HealthCall("now"), saying('{"time": "12:00:00.401", "count": 401}')) is None


@pytest.mark.parametrize(
    "check", [{"tool": "whoami", "expect": "someone else"}, {"tool": "absent"}]
)
async def test_a_check_that_does_not_pass_is_probe_failed(home, check):
    async with hosting(home, {"s": scripted(health=check)}) as hub:
        connector = await reaches(hub, "s", "failing")
    assert (connector.fault.cause, connector.stages[-1].ok) == ("probe_failed", False)


@pytest.mark.slow
async def test_no_tools_means_nothing_offered_at_all(home):
    servers = {
        "empty": scripted("--many", 0),
        "filtered": scripted(tools={"include": []}),
        "prompts": scripted("--many", 0, "--offers", "prompts"),
    }
    async with hosting(home, servers) as hub:
        assert (await reaches(hub, "empty", "failing")).fault.cause == "no_tools"
        await reaches(hub, "filtered", "connected")
        await reaches(hub, "prompts", "connected")


@pytest.mark.slow
@pytest.mark.parametrize(
    "pasted", ["Bearer good-token-1", "good-token-1\n", "Bearer good-token-1\r\n"]
)
async def test_a_carelessly_pasted_token_works_for_checks_and_calls(home, keyring, pasted):
    with listening(SCRIPTED, "--http", 0, "--token") as base:
        entry = {
            "url": f"{base}/mcp",
            "headers": {"Authorization": "Bearer ${TOKEN}"},
            "health": WHOAMI,
        }
        async with hosting(home, {"s": entry}) as hub:
            assert (await reaches(hub, "s", "needs_you")).fault.variables == ("TOKEN",)
            await hub.secrets.set("TOKEN", pasted)
            await reaches(hub, "s", "healthy")
            assert text_of(await hub.tools.call("mcp_s_whoami", {})) == "signed in as tester"


@pytest.mark.slow
async def test_a_locked_keyring_needs_you_and_recovers_by_itself(home, keyring):
    servers = {"s": scripted("--needs-key", "text", env={"API_KEY": "${API_KEY}"}, health=WHOAMI)}
    async with hosting(home, servers) as hub:
        await hub.secrets.set("API_KEY", "good-key-value")
        await reaches(hub, "s", "healthy")
    keyring.lock()
    async with hosting(home) as hub:
        assert (await reaches(hub, "s", "needs_you")).fault.cause == "keyring_unavailable"
        keyring.unlock()
        await reaches(hub, "s", "healthy")


@pytest.mark.slow
async def test_scheduled_checks_neither_keep_a_server_awake_nor_wake_it(home, journal):
    entry = scripted(
        *journal.flags, idle_timeout_seconds=2, health=WHOAMI | {"interval_seconds": 0.2}
    )
    async with hosting(home, {"s": entry}) as hub:
        await eventually(lambda: len(journal.calls()) > 1)
        await reaches(hub, "s", "asleep")
        await asyncio.sleep(0.6)
        assert [each.status for each in await hub.health.check_all()] == ["asleep"]
        assert len(journal("start")) == 1
        assert (await hub.health.check("s")).status == "healthy"


async def test_an_interval_of_zero_means_on_demand_only(home, journal):
    async with hosting(
        home, {"s": scripted(*journal.flags, health=WHOAMI | {"interval_seconds": 0})}
    ) as hub:
        await reaches(hub, "s", "connected")
        assert journal.calls() == []
        assert (await hub.health.check("s")).status == "healthy"
