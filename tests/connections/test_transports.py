import asyncio
import contextlib
import json
import socket
import sys

import anyio
import httpx2
import pytest

from moorings.base.errors import describe
from moorings.base.json_limits import MAX_MESSAGE_BYTES
from moorings.connections.state import Phase, ServerError
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import (
    ON_THE_SDK,
    SCRIPTED,
    eventually,
    listening,
    scripted,
    text_of,
)
from tests.support.web import Site, mcp_reply


@contextlib.contextmanager
def reached_by(route, *flags):
    if route == "stdio":
        yield scripted(*flags)
        return
    with listening(SCRIPTED, "--http", 0, *flags, *(["--json"] if route == "json" else [])) as base:
        yield (
            {"url": f"{base}/sse", "transport": "sse"} if route == "sse" else {"url": f"{base}/mcp"}
        )


def own_names(hub):
    return [tool.tool for tool in hub.snapshot.connector("s").own_tools]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("transport", "protocol", "version"),
    [
        ("stdio", "auto", "2025-11-25"),
        ("stdio", "stateless", "2026-07-28"),
        ("streamable-http", "legacy", "2025-11-25"),
        ("streamable-http", "stateless", "2026-07-28"),
        ("sse", "auto", "2025-11-25"),
    ],
)
async def test_each_transport_and_era_calls_and_follows_changes(home, transport, protocol, version):
    with contextlib.ExitStack() as stack:
        entry = {"command": sys.executable, "args": [ON_THE_SDK, "stdio"]}
        if transport != "stdio":
            base = stack.enter_context(listening(ON_THE_SDK, transport))
            entry = {"url": f"{base}/sse" if transport == "sse" else f"{base}/mcp"}
        async with hosting(home, {"s": entry | {"protocol": protocol}}) as hub:
            assert text_of(await hub.tools.call("mcp_s_era", {})) == version
            await hub.tools.call("mcp_s_grow", {})
            await eventually(lambda: "grown" in own_names(hub))


@pytest.mark.parametrize("status", [200, 400])
async def test_a_server_that_refuses_newer_capabilities_is_offered_the_plain_ones(home, status):
    offered = []

    def strict(request):
        if b'"initialize"' in request.body:
            message = json.loads(request.body)
            offered.append(message["params"]["capabilities"])
            if any(offered[-1].values()):
                error = {"code": -32603, "message": 'Unrecognized field "form" (class Elicitation)'}
                reply = {"jsonrpc": "2.0", "id": message["id"], "error": error}
                return status, {}, reply if status == 200 else error
        return mcp_reply(request, {"hello": "hello"})

    with Site(strict) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            assert text_of(await hub.tools.call("mcp_s_hello", {})) == "hello"
    assert offered[1:] == [{"sampling": {}, "elicitation": {}}]


async def test_stray_output_is_skipped_and_logged_with_a_warning(home):
    async with hosting(home, {"s": scripted("--noise")}) as hub:
        connector = await reaches(hub, "s", "connected")
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "hi"})) == "hi"
    assert "not MCP" in connector.warnings[0]
    log = (home.logs / "servers/s.log").read_text()
    assert all(f"[stdout] {line}" in log for line in ("Welcome to scripted!", "42", "\ufffd"))


@pytest.mark.slow
async def test_a_program_that_only_prints_text_is_not_mcp(home):
    entry = {"command": sys.executable, "args": ["-uc", "print('usage'); input(); input()"]}
    async with hosting(home, {"s": entry | {"connect_timeout": 2}}) as hub:
        assert (await reaches(hub, "s", "failing")).fault.cause == "not_mcp"


@pytest.mark.slow
@pytest.mark.parametrize("route", ["stdio", "events", "json", "sse"])
async def test_a_large_result_arrives_whole(home, route):
    with reached_by(route) as entry:
        async with hosting(home, {"s": entry}) as hub:
            result = await hub.tools.call("mcp_s_big", {"characters": 2_000_000})
    assert text_of(result) == "é€" * 1_000_000  # 5 MB


@pytest.mark.slow
@pytest.mark.parametrize("route", ["stdio", "events", "json", "sse"])
async def test_past_the_limit_only_that_call_fails(home, route, journal):
    with reached_by(route, *journal.flags) as entry:
        async with hosting(home, {"s": entry}) as hub:
            await reaches(hub, "s", "connected")
            other = asyncio.create_task(hub.tools.call("mcp_s_write_note", {"seconds": 2}))
            with pytest.raises(ServerError, match="limit of 32 MiB"):
                await hub.tools.call("mcp_s_big", {"characters": MAX_MESSAGE_BYTES // 2})
            assert text_of(await other) == "done"
    assert len(journal("initialize")) == 1


@pytest.mark.slow
async def test_half_of_a_character_pair_does_not_lose_the_answer(home):
    async with hosting(home, {"s": scripted()}) as hub:
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "cut \ud83d"})) == "cut \ud83d"


async def test_every_page_of_tools_is_found(home):
    async with hosting(home, {"s": scripted("--many", 70, "--page", 30)}) as hub:
        await reaches(hub, "s", "connected")
        assert own_names(hub) == [f"tool_{n}" for n in range(70)]


@pytest.mark.slow
async def test_a_burst_of_changes_is_refreshed_without_overlap(home, journal):
    async with hosting(home, {"s": scripted("--list-delay", 0.2, *journal.flags)}) as hub:
        await hub.tools.call("mcp_s_add_tool", {"name": "first", "announce": 50})
        await hub.tools.call("mcp_s_add_tool", {"name": "second", "announce": 50})
        await eventually(lambda: "second" in own_names(hub))
    asked, answered = journal("tools/list"), journal("listed")
    assert len(asked) < 10
    assert all(
        then["time"] >= done["time"] for done, then in zip(answered, asked[1:], strict=False)
    )


@pytest.mark.slow
@pytest.mark.parametrize("status", [404, 400])
async def test_a_forgotten_session_is_replaced_and_nothing_runs_twice(home, journal, status):
    flags = ("--forgotten", status, *journal.flags)
    with contextlib.ExitStack() as first:
        base = first.enter_context(listening(SCRIPTED, "--http", 0, *flags))
        async with hosting(home, {"s": {"url": f"{base}/mcp"}}) as hub:
            await reaches(hub, "s", "connected")
            first.close()
            with listening(SCRIPTED, "--http", base.rpartition(":")[2], *flags):
                calls = [hub.tools.call("mcp_s_write_note", {}) for _ in range(3)]
                assert [text_of(result) for result in await asyncio.gather(*calls)] == ["done"] * 3
    assert journal.calls() == ["write_note"] * 3
    assert len(journal("initialize")) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "sent"), [("write_note", 1), ("sleep", 2)])
async def test_a_call_cut_off_is_sent_again_only_if_it_is_read_only(home, journal, tool, sent):
    async with hosting(home, {"s": scripted(*journal.flags)}) as hub:
        calling = asyncio.create_task(
            hub.tools.call(f"mcp_s_{tool}", {"until": str(home.path / "go")})
        )
        await eventually(journal.calls)
        await hub.tools.call("mcp_s_crash", {})
        (home.path / "go").touch()
        result = await calling
    assert ("may have run" if sent == 1 else "done") in text_of(result)
    assert journal.calls().count(tool) == sent


@pytest.fixture
def _frequent_pings(monkeypatch):
    monkeypatch.setattr("moorings.settings.parsing.MIN_KEEPALIVE_SECONDS", 0.1)


@pytest.mark.slow
@pytest.mark.usefixtures("_frequent_pings")
@pytest.mark.parametrize(("manner", "proof"), [("ignore", "tools/list"), ("error", "ping")])
async def test_a_server_that_will_not_be_pinged_is_not_restarted(home, journal, manner, proof):
    entry = scripted("--ping", manner, *journal.flags, keepalive_interval=0.1)
    async with hosting(home, {"s": entry}, ping_reply=1) as hub:
        await eventually(lambda: len(journal(proof)) > 3)
        assert hub.snapshot.connector("s").status == "connected"
    assert len(journal("start")) == 1


@pytest.mark.slow
@pytest.mark.usefixtures("_frequent_pings")
async def test_no_ping_is_sent_during_a_long_call(home, journal):
    async with hosting(home, {"s": scripted(*journal.flags, keepalive_interval=0.1)}) as hub:
        await hub.tools.call("mcp_s_sleep", {"seconds": 1.5})
    began = journal("tools/call")[0]["time"]
    assert not [
        ping
        for ping in journal("ping")
        if ping["id"] > journal("tools/call")[0]["id"] and ping["time"] < began + 1.5
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("_frequent_pings")
async def test_a_server_that_is_truly_silent_is_restarted(home, journal):
    entry = scripted(*journal.flags, keepalive_interval=0.1)
    async with hosting(home, {"s": entry}, ping_reply=0.5) as hub:
        before = await process_of(hub, "s")
        await hub.tools.call("mcp_s_freeze", {})
        await eventually(lambda: len(journal("start")) == 2)
        assert (await process_of(hub, "s"))["pid"] != before["pid"]


@pytest.mark.slow
async def test_a_time_out_says_so_and_cancels_the_call(home, journal):
    async with hosting(home, {"s": scripted(*journal.flags, timeout=0.2)}) as hub:
        result = await hub.tools.call("mcp_s_sleep", {"seconds": 60})
        await eventually(lambda: journal("notifications/cancelled"))
    assert result["isError"]
    assert "did not answer within 0.2 s" in text_of(result)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["stdio", "json", "stream", "sse"])
async def test_a_server_is_stopped_while_its_replies_arrive(home, route):
    with reached_by(route) as entry:
        async with hosting(home, {"s": entry}) as hub:
            connection = hub.connectors.pool.get("s")
            for _ in range(4):
                connection.restart()
                await connection.connect()
                calls = [asyncio.create_task(hub.tools.call("mcp_s_echo", {})) for _ in range(5)]
                await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
                closing = asyncio.create_task(connection.close())
                await eventually(closing.done)
                await asyncio.gather(*calls)
                assert (connection.state.phase, connection.state.fault) == (Phase.STOPPED, None)


async def test_a_transport_that_breaks_by_itself_is_made_again(home, monkeypatch):
    async def break_once(_):
        monkeypatch.undo()
        raise anyio.BrokenResourceError

    with Site() as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await hub.connectors.pool.get("s").connect()
            monkeypatch.setattr(httpx2.Response, "aread", break_once)
            assert (await hub.tools.call("mcp_s_hello", {}))["isError"]
            await eventually(lambda: hub.connectors.pool.get("s").state.session == 2)
            assert text_of(await hub.tools.call("mcp_s_hello", {})) == "hello"


@pytest.mark.parametrize("error", [TimeoutError(), OSError(), ExceptionGroup("", [EOFError()])])
def test_no_error_text_is_empty(error):
    assert describe(error) in ("timed out", "OSError", "EOFError")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "cause", "reached"),
    [
        ("/page", "not_mcp", True),
        ("/nothing", "not_mcp", True),
        ("/status/401", "unauthorized", True),
        ("/status/429", "rate_limited", True),
        ("/status/503", "unreachable", True),
        ("https", "tls", False),
        ("closed", "unreachable", False),
    ],
)
async def test_a_bad_address_gets_its_cause(home, path, cause, reached):
    with listening(SCRIPTED, "--http", 0) as base, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = {
            "https": base.replace("http", "https"),
            "closed": f"http://127.0.0.1:{closed.getsockname()[1]}",
        }.get(path, base + path)
        async with hosting(home, {"s": {"url": url}}) as hub:
            connector = await reaches(hub, "s", "failing")
    assert (connector.fault.cause, connector.stages[0].ok) == (cause, reached)
    assert not connector.stages[-1].ok
