"""Servers that depart from the protocol in ways that real ones do."""

import asyncio
import json

import pytest

from moorings.connections import lister
from moorings.connections.state import ServerError
from moorings.mcp_compat.null_ids import NullIdErrors
from tests.support.core import hosting, reaches
from tests.support.servers import eventually, scripted, text_of
from tests.support.web import Site, mcp_reply


def refusal(request, status, text, **more):
    error = {"code": -32602, "message": text, **more}
    return status, {}, {"jsonrpc": "2.0", "id": json.loads(request.body)["id"], "error": error}


def posted(site, method):
    messages = [json.loads(each.body) for each in site.requests if each.body]
    return [each for each in messages if each.get("method") == method]


class Forgetful(Site):
    """It refuses an unknown session with HTTP 200. One tool has a session of its own."""

    def __init__(self):
        super().__init__()
        self.sessions, self.ran = set(), []

    def answer(self, request):
        message = json.loads(request.body or "{}")
        status, headers, body = mcp_reply(request, {"write": "written", "browse": ""})
        if message.get("method") == "initialize":
            self.sessions.add(session := str(len(self.requests)))
            return status, {"Mcp-Session-Id": session}, body
        if "id" in message and request.headers["Mcp-Session-Id"] not in self.sessions:
            return refusal(request, 200, "Invalid or expired session")
        if message.get("method") == "tools/call":
            self.ran.append(message["params"]["name"])
            if self.ran[-1] == "browse":
                return refusal(request, 200, "The browser session has expired")
        return status, headers, body


@pytest.mark.slow
async def test_a_session_that_expires_in_an_ordinary_error_is_made_again(home):
    with Forgetful() as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await reaches(hub, "s", "connected")
            site.sessions.clear()
            results = await asyncio.gather(*(hub.tools.call("mcp_s_write", {}) for _ in range(4)))
            assert list(map(text_of, results)) == ["written"] * 4
            with pytest.raises(ServerError, match="browser session"):
                await hub.tools.call("mcp_s_browse", {})
    assert site.ran == [*["write"] * 4, "browse"]
    assert len(posted(site, "initialize")) == 2


@pytest.mark.parametrize(
    ("manner", "offers"),
    [
        (lambda request: refusal(request, 400, "Unsupported protocol version"), 3),
        (lambda request: refusal(request, 200, "No", data={"supported": ["2025-03-26"]}), 2),
        (lambda request: (400, {}, "Bad Request"), 3),
    ],
    ids=["in words", "with a list", "bare"],
)
async def test_a_server_that_refuses_newer_versions_is_offered_older_ones(home, manner, offers):
    def strict(request):
        status, headers, body = mcp_reply(request, {"hello": "hello"})
        if b'"initialize"' in request.body:
            if b"2025-03-26" not in request.body:
                return manner(request)
            body["result"]["protocolVersion"] = "2025-03-26"
        return status, headers, body

    with Site(strict) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            assert text_of(await hub.tools.call("mcp_s_hello", {})) == "hello"
    assert len(posted(site, "initialize")) == offers
    assert site.requests[-1].headers["MCP-Protocol-Version"] == "2025-03-26"


async def test_an_error_with_a_null_id_reaches_its_own_call_and_no_other(home, journal, tmp_path):
    def failing_call():
        return hub.tools.call("mcp_s_reply", {"error": {"code": -32602, "message": "no city"}})

    entry = scripted("--null-ids", "--list-delay", 0.1, *journal.flags)
    async with hosting(home, {"s": entry}) as hub:
        assert (await reaches(hub, "s", "connected")).tools, "it also refuses `initialized` so"
        with pytest.raises(ServerError, match="no city"):
            await failing_call()
        slow = asyncio.ensure_future(hub.tools.call("mcp_s_sleep", {"until": f"{tmp_path}/go"}))
        await eventually(lambda: "sleep" in journal.calls())
        failing = asyncio.ensure_future(failing_call())
        log = home.logs / "servers/s.log"
        await eventually(lambda: log.exists() and log.read_text().count("no city") == 2)
        (tmp_path / "go").touch()
        assert text_of(await slow) == "done"
        with pytest.raises(ServerError, match="no city"):
            await failing


def test_errors_with_null_ids_are_never_handed_out_by_guessing():
    errors = NullIdErrors()
    for text in ("one", "another"):
        errors.add(text, text, {1, 2})
    assert errors.claims({1, 2}) == []
    assert errors.claims({2}) == [], "the first was given up, and either may have been its own"
    assert errors.claims(set()) == []
    for _ in range(2):
        errors.add("same", "same", {3, 4})
    assert errors.claims({3, 4}) == [(3, "same"), (4, "same")]


@pytest.mark.slow
async def test_a_change_announced_after_every_list_is_followed_ever_more_slowly(
    home, journal, monkeypatch
):
    monkeypatch.setattr(lister, "_PAUSE_SECONDS", 0.01)
    async with hosting(home, {"s": scripted("--announces-lists", *journal.flags)}) as hub:
        await eventually(lambda: len(journal("listed")) >= 9)
        await hub.tools.call("mcp_s_add_tool", {"name": "real_news"})
        await eventually(lambda: "real_news" in str(hub.snapshot.connector("s").tools))
    times = [each["time"] for each in journal("listed")]
    assert times[8] - times[7] >= 0.01 * 2**6


@pytest.mark.parametrize("transport", ["sse", "http"])
async def test_an_sse_endpoint_elsewhere_is_refused_by_name(home, transport):
    def proxied(request):
        events = f": hello\n\nevent: endpoint\ndata: {inner.origin}/messages?key=private\n\n"
        kind = {"Content-Type": "text/event-stream"}
        return (200, kind, events) if request.method == "GET" else (405, {}, "")

    with Site() as inner, Site(proxied) as site:
        entry = {"url": site.url, "transport": transport, "connect_timeout": 600}
        async with hosting(home, {"s": entry}) as hub:
            fault = (await reaches(hub, "s", "failing")).fault
    assert f"wants its messages at {inner.origin}," in fault.message
    assert inner.requests == []


async def test_a_servers_batches_are_read(home):
    async with hosting(home, {"s": scripted("--batches")}) as hub:
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "second"})) == "second"
    assert "[server] first" in (home.logs / "servers/s.log").read_text()
