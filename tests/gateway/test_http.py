import asyncio
import json
import socket
import stat
from functools import partial

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ToolListChangedNotification

from moorings.base.commands import COMMANDS
from moorings.gateway.endpoint import open_endpoint
from moorings.gateway.gateway import Gateway
from tests.support.commands import (
    moorings,
    moorings_json,
    on_host,
    serving,
    wait_for_status,
)
from tests.support.core import hosting, reaches
from tests.support.servers import eventually, scripted, text_of, write_settings
from tests.support.systems import WINDOWS

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    },
}


@pytest.mark.quick
def test_a_request_needs_the_token_and_our_own_host_and_origin(home):
    with serving("--port", "0") as endpoint:
        url, token = endpoint["url"], endpoint["headers"]

        def status(headers, method="POST"):
            accept = {"Accept": "application/json, text/event-stream"}
            return httpx2.request(
                method, url, json=HELLO, headers=accept | headers, trust_env=False
            ).status_code

        assert url.startswith("http://127.0.0.1:")
        assert status(token) == status(token | {"Origin": url.removesuffix("/mcp")}) == 200
        assert [status({}, method) for method in ("POST", "GET", "DELETE")] == [401] * 3
        assert (
            status({"Authorization": "Bearer wrong"}) == status({"Authorization": "Bearer"}) == 401
        )
        for origin in ("https://example.test", "null", "http://localhost:1"):
            assert status(token | {"Origin": origin}) == 403
        assert status(token | {"Host": "example.test"}) == 403
    assert WINDOWS or stat.S_IMODE((home.state / "endpoint.json").stat().st_mode) == 0o600


def test_the_address_and_token_outlast_a_restart():
    moorings("endpoint", "--json", exits=1)
    with serving() as first:
        assert moorings_json("endpoint") == first
        assert "already running" in moorings("serve", exits=1).stderr
    with serving() as second:
        assert (second["url"], second["headers"]) == (first["url"], first["headers"])


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in moorings("serve", "--port", port, exits=1).stderr


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_the_python_sdk_lists_calls_cancels_and_is_told_of_changes(
    home, journal, mode, version
):
    write_settings(home, {"s": scripted(*journal.flags)})
    changes, progress = [], []

    async def on_message(message):
        changes.extend([message] if isinstance(message, ToolListChangedNotification) else [])

    async def on_progress(done, total, message):
        progress.append(done)

    async def switch_off_and_be_told():
        await asyncio.to_thread(on_host, lambda hub: hub.tools.switch("s", ["echo"], False))
        await eventually(lambda: changes)

    with serving() as endpoint:
        wait_for_status("s", "connected")
        async with (
            httpx2.AsyncClient(headers=endpoint["headers"], timeout=None, trust_env=False) as http,
            Client(
                streamable_http_client(endpoint["url"], http_client=http),
                mode=mode,
                message_handler=on_message,
            ) as client,
        ):
            assert client.session.protocol_version == version
            assert (await client.call_tool("mcp_s_echo", {"text": "hi"})).content[0].text == "hi"
            await client.call_tool(
                "mcp_s_sleep", {"steps": 3, "seconds": 0.1}, progress_callback=on_progress
            )
            assert progress == [1, 2, 3]
            endless = asyncio.create_task(client.call_tool("mcp_s_sleep", {"seconds": 600}))
            await eventually(lambda: len(journal.calls()) == 3)
            endless.cancel()
            await eventually(lambda: journal("notifications/cancelled"))
            if mode == "legacy":
                await switch_off_and_be_told()
            else:
                async with client.listen(tools_list_changed=True):
                    await switch_off_and_be_told()
            assert "mcp_s_echo" not in [tool.name for tool in (await client.list_tools()).tools]


def test_a_batch_is_answered_as_one_array_or_as_a_stream_where_its_protocol_has_batches(home):
    def call(number, tool, meta=None, **arguments):
        params = {"name": f"mcp_s_{tool}", "arguments": arguments, "_meta": meta or {}}
        return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}

    write_settings(home, {"s": scripted()})
    accept = {"Accept": "application/json, text/event-stream"}
    with (
        serving() as endpoint,
        httpx2.Client(headers=endpoint["headers"] | accept, trust_env=False, timeout=40) as client,
    ):
        post = partial(client.post, endpoint["url"])
        hello = HELLO | {"params": HELLO["params"] | {"protocolVersion": "2025-03-26"}}
        client.headers["Mcp-Session-Id"] = post(json=hello).headers["Mcp-Session-Id"]
        ready = [{"jsonrpc": "2.0", "method": "notifications/initialized"}]
        assert post(json=ready).status_code == 202

        replies = post(json=[*(call(n, "echo", text=str(n)) for n in range(40)), 7]).json()
        said = {each["id"]: text_of(each["result"]) for each in replies if "result" in each}
        assert (said, len(replies)) == ({n: str(n) for n in range(40)}, 41)

        stream = post(json=[call(50, "echo"), call(51, "sleep", {"progressToken": "p"})]).text
        events = [json.loads(line[5:]) for line in stream.splitlines() if line.startswith("data:")]
        assert {e.get("id", e.get("method")) for e in events} == {50, 51, "notifications/progress"}

        batch = [call(60, "echo")]
        assert post(json=batch, headers={"MCP-Protocol-Version": "2025-06-18"}).status_code == 400
        assert post(json=batch, headers={"Mcp-Session-Id": "forgotten"}).status_code == 404


async def test_the_token_reaches_no_command_setting_or_secret(home, keyring):
    secret = "good-5d1f7a90c3e24b68a7f1"
    async with hosting(home, {"s": scripted(env={"API_KEY": "${KEY}"})}) as hub:
        await hub.secrets.set("KEY", secret)
        await reaches(hub, "s", "connected")
        commands = [
            f"{service}.{each.__name__}"
            for service, owner in vars(hub).items()
            for each in COMMANDS
            if getattr(type(owner), each.__name__, None) is each
        ]
        assert {"connectors.rename", "connectors.set_trust", "approvals.answer"} <= set(commands)
        before, endpoint, said = home.config_file.read_bytes(), open_endpoint(home, 0), []
        headers = endpoint.headers | {"Accept": "application/json, text/event-stream"}
        async with (
            Gateway(hub.serving).running(endpoint),
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        ):
            hello = await http.post(endpoint.url, json=HELLO)
            http.headers["Mcp-Session-Id"] = hello.headers["Mcp-Session-Id"]

            async def works(method, **params):
                message = {
                    "jsonrpc": "2.0",
                    "id": len(said) + 2,
                    "method": method,
                    "params": params,
                }
                said.append((await http.post(endpoint.url, json=message)).text)
                return "error" not in json.loads(said[-1][said[-1].index("{") :])

            assert await works("tools/call", name="mcp_s_echo", arguments={"text": "hi"})
            for method in ("tools/list", "resources/list", "prompts/list"):
                assert await works(method)
            for name in commands:
                assert not await works(name, name="s"), name
            for name in ("connectors.rename", "command"):
                assert not await works("tools/call", name=name, arguments={"name": "s"})
            assert not await works("command", name="connectors.rename", args=["s"], kwargs={})
            assert not await works("resources/read", uri=home.config_file.as_uri())
        assert secret not in "".join(said)
        assert home.config_file.read_bytes() == before
