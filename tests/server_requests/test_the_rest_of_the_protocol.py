"""Subscriptions, completions, log messages, instructions and lists, through the gateway."""

import asyncio

import mcp_types as types
import psutil
import pytest
from mcp.shared.exceptions import MCPError

from moorings.tools.policies import Caller
from tests.support.asking import ERAS, Inbox, gateway, questioner, state_of, subscribed
from tests.support.servers import eventually

pytestmark = pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
all_pairings = pytest.mark.parametrize(
    ("server_era", "app_era"), [(server, app) for server in ERAS for app in ERAS]
)
NOTE = "note://today"


async def watched_becomes(hub, uris):
    async with asyncio.timeout(40):
        while (await state_of(hub)).get("watched") != uris:
            await asyncio.sleep(0.02)


def lists_are_in(hub):
    return eventually(
        lambda: (
            hub.serving.resources(Caller(""), templates=True) and hub.serving.prompts(Caller(""))
        )
    )


@pytest.mark.slow
@all_pairings
async def test_a_subscription_is_shared_and_outlasts_a_restart(home, server_era, app_era):
    inbox, others = Inbox(), Inbox()
    async with (
        gateway(home, {"s": questioner(server_era)}) as (hub, app),
        app(app_era, message_handler=inbox) as one,
        app(app_era, message_handler=others) as two,
    ):
        await lists_are_in(hub)
        async with subscribed(one, NOTE):
            async with subscribed(two, NOTE):
                pass
            before = hub.snapshot.connector("s")
            psutil.Process((await state_of(hub))["pid"]).kill()
            await eventually(lambda: hub.snapshot.connector("s").stages != before.stages)
            await watched_becomes(hub, [NOTE])
            await hub.tools.call("mcp_s_touch", {})
            await hub.tools.call("mcp_s_grow", {})
            await eventually(lambda: inbox.of("resources/updated"))
            async with asyncio.timeout(40):
                while len((await one.list_prompts()).prompts) < 2:
                    await asyncio.sleep(0.05)
            await eventually(lambda: inbox.of("prompts/list_changed"))
            await eventually(lambda: inbox.of("resources/list_changed"))
        await watched_becomes(hub, [])
    assert [each.uri for each in inbox.of("resources/updated")] == [NOTE]
    assert others.of("resources/updated") == []


@pytest.mark.slow
@all_pairings
async def test_a_calls_log_messages_go_to_its_app_alone_at_its_level(home, server_era, app_era):
    inbox, others = Inbox(), Inbox()
    level = {"log_level": "warning"} if app_era == "stateless" else {}
    async with (
        gateway(home, {"s": questioner(server_era)}) as (_, app),
        app(app_era, message_handler=inbox, **level) as one,
        app(message_handler=others) as two,
    ):
        await two.session.set_logging_level("debug")
        if not level:
            await one.session.set_logging_level("warning")
        await one.call_tool("mcp_s_chatter", {})
        await eventually(lambda: inbox.of("message"))
    assert [each.data for each in inbox.of("message")] == ["a line at error"]
    assert others.of("message") == []
    assert "a line at debug" in (home.logs / "servers/s.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("era", ERAS)
async def test_completions_templates_and_instructions_find_their_server(home, era):
    servers = {"s": questioner(), "t": questioner("stateless", trust="untrusted")}
    async with gateway(home, servers) as (hub, app), app(era) as one:
        await eventually(lambda: len(hub.serving.resources(Caller(""), templates=True)) == 2)
        await eventually(lambda: len(hub.serving.prompts(Caller(""))) == 2)
        _, second = (await one.list_resource_templates()).resource_templates
        references = {
            "greet": types.PromptReference(type="ref/prompt", name="t_greet"),
            "note://day/{day}": types.ResourceTemplateReference(
                type="ref/resource", uri=second.uri_template
            ),
        }
        for own_name, reference in references.items():
            completed = await one.complete(reference, {"name": "x", "value": ""})
            assert own_name in completed.completion.values
        assert (await one.read_resource("note://day/1")).contents[0].text == "A note."
        assert one.instructions.count("Ask before you guess.") == 1
        assert "“s”" in one.instructions


@pytest.mark.slow
async def test_one_connector_can_go_without_a_prefix(home):
    servers = {name: questioner(tools={"prefix": False}) for name in "st"}
    async with gateway(home, servers) as (hub, app), app() as one:
        names = {tool.name for tool in (await one.list_tools()).tools}
        assert {"state", "mcp_t_state"} <= names
        assert "Only one connector" in hub.snapshot.connector("t").warnings[0]
        await hub.connectors.set_option("s", "tools", None)
        names = {tool.name for tool in (await one.list_tools()).tools}
        assert {"mcp_s_state", "state"} <= names
        assert not (await one.call_tool("state", {})).is_error
        assert not (await one.call_tool("mcp_s_state", {})).is_error


@pytest.mark.slow
async def test_a_2026_server_has_all_of_connect_timeout_to_start(home, monkeypatch):
    monkeypatch.setattr("mcp.client.session.DISCOVER_TIMEOUT_SECONDS", 0.001)
    async with gateway(home, {"s": questioner("stateless")}) as (hub, _):
        assert hub.snapshot.connector("s").fault is None


@pytest.mark.slow
async def test_a_secret_in_the_error_for_a_tool_or_a_prompt_is_blanked(home):
    secret = "not-for-any-app-7"
    async with gateway(home, {"s": questioner()}) as (hub, app), app() as client:
        await lists_are_in(hub)
        hub.redactor.learn(secret)
        with pytest.raises(MCPError, match=r"Bad \[REDACTED\]"):
            await client.call_tool("mcp_s_refuse", {"code": -32000, "message": f"Bad {secret}"})
        with pytest.raises(MCPError, match=r"no \[REDACTED\] here"):
            await client.get_prompt("s_greet", {"who": secret})
