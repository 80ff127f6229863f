"""What a sandboxed server can reach, and what is said when it is refused.

Every name here is looked up in a table that leads to a loopback server of the test's own.
"""

import json
import socket

import pytest

from moorings.base.status import Cause, Remedy
from moorings.gateway.endpoint import open_endpoint
from moorings.history.model import EventFilter, EventKind
from tests.support.core import hosting, reaches
from tests.support.sandbox import CANARY, confined, greeter, use
from tests.support.servers import eventually
from tests.support.systems import linux_only


@pytest.fixture(autouse=True)
def _names(monkeypatch):
    look_up = socket.getaddrinfo

    def only_ours(host, *rest, **options):
        if host not in ("localhost", "127.0.0.1", "db.example.test"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_ours)


@pytest.fixture
def site():
    with greeter() as server:
        server.place = f"127.0.0.1:{server.port}"
        yield server


@pytest.mark.slow
async def test_a_host_and_port_carries_the_web_and_plain_tcp(home, mechanism, site):
    async with hosting(home, {"box": confined({"hosts": [site.place]})}) as hub:
        assert await use(hub, "get", url=f"http://{site.place}/a?b") == CANARY
        assert site.heard[0].startswith(b"GET /a?b HTTP/1.1\r\n")
        assert CANARY in await use(hub, "greeting", address=["127.0.0.1", site.port])
        tunnel = f"CONNECT {site.place} HTTP/1.1\r\nHost: x\r\n\r\nhello"
        assert CANARY in await use(hub, "by_proxy", request=tunnel)
        assert site.heard[-1] == b"hello"


@pytest.mark.slow
@linux_only
async def test_under_bubblewrap_a_name_works_with_no_proxy_but_not_into_this_computer(home, site):
    name, address = f"db.example.test:{site.port}", ["db.example.test", site.port]
    async with hosting(home, {"box": confined({"hosts": [name]})}) as hub:
        assert CANARY not in await use(hub, "greeting", address=address)
        assert (await hub.sandbox.show("box")).refused == (site.place,)
        await hub.sandbox.allow("box", site.place)
        assert CANARY in await use(hub, "greeting", address=address)
        assert "gaierror" in await use(hub, "greeting", address=["other.example.test", site.port])
        assert (await hub.sandbox.show("box")).refused == ("other.example.test",)


@pytest.mark.slow
async def test_it_goes_through_the_users_own_proxy(home, mechanism, site, monkeypatch):
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, f"http://me:p%40ss@{site.place}")
    async with hosting(home, {"box": confined({"hosts": ["*.example.test"]})}) as hub:
        assert "p%40ss" not in await use(hub, "environment")
        two = (
            f"GET http://{e}/ HTTP/1.1\r\nHost: other.test\r\n\r\n"
            for e in ("a.example.test", "other.test")
        )
        assert CANARY in await use(hub, "by_proxy", request="".join(two))
        await use(hub, "get", url="https://b.example.test/")
        assert "403" in await use(hub, "get", url="https://notexample.test/")
        if mechanism == "bubblewrap":
            await use(hub, "get", url="https://c.example.test/", proxy=False)
            assert site.heard.pop().startswith(b"CONNECT c.example.test:443 ")
    plain, tunnel = site.heard
    assert plain.startswith(b"GET http://a.example.test/ ")
    assert b"other.test" not in plain
    assert tunnel.startswith(b"CONNECT b.example.test:443 ")
    assert all(b"Proxy-Authorization: Basic bWU6cEBzcw==" in each for each in site.heard)


@pytest.mark.slow
async def test_the_gateways_port_is_refused_even_if_it_is_listed(home):
    with (endpoint := open_endpoint(home, None)).listener:
        place = f"127.0.0.1:{endpoint.port}"
    with greeter(("127.0.0.1", endpoint.port)) as gateway:
        async with hosting(home, {"box": confined({"hosts": [place]})}) as hub:
            assert "403" in await use(hub, "get", url=f"http://{place}/")
            assert CANARY not in await use(hub, "greeting", address=gateway.server_address[:])
        assert not gateway.heard


@pytest.mark.slow
@pytest.mark.parametrize("failing", ["start", "check"])
async def test_a_refusal_is_the_cause_and_allow_mends_it(home, mechanism, site, failing):
    url, sandbox = f"http://{site.place}/", {"hosts": ["api.example.test"]}
    flags = ["--needs", url] if failing == "start" else []
    entry = confined(sandbox, *flags, health={"tool": "get", "arguments": {"url": url}})
    async with hosting(home, {"box": entry}) as hub:
        fault = (await reaches(hub, "box", "failing")).fault
        assert (fault.cause, fault.remedy) == (Cause.BLOCKED, Remedy.ALLOW_HOST)
        assert fault.message.startswith(f"It tried to reach {site.place}")
        await hub.sandbox.allow("box", fault.host)
        await reaches(hub, "box", "healthy")
        events = await hub.history.as_json(EventFilter(EventKind.NETWORK), 10, private=False)
    assert [(each["outcome"], each["message"]) for each in events] == [
        ("ok", f"Reached {site.place}."),
        ("refused", f"Its sandbox refused {site.place}."),
    ]


@pytest.mark.slow
async def test_a_database_that_the_kernel_refuses_is_named_too(home, mechanism, site):
    env = {"DB_HOST": "127.0.0.1", "DB_PORT": str(site.port)}
    check = {"tool": "greeting", "arguments": {"address": ["127.0.0.1", site.port]}}
    async with hosting(home, {"box": confined({}, env=env, health=check)}) as hub:
        fault = (await reaches(hub, "box", "failing")).fault
        assert (fault.cause, fault.host) == (Cause.BLOCKED, site.place)


@pytest.mark.slow
async def test_a_failed_call_says_why_but_the_callers_own_address_degrades_nothing(home):
    async with hosting(home, {"box": confined({})}) as hub:
        await reaches(hub, "box", "connected")
        for _ in range(3):
            result = await hub.tools.call("mcp_box_get", {"url": "https://api.example.test/"})
        assert "It tried to reach api.example.test" in result["content"][-1]["text"]
        (call, *_) = await hub.history.as_json(EventFilter(EventKind.CALL), 10, private=False)
        assert call["cause"] == "blocked"
        assert hub.connectors.get("box").status == "connected"
        assert "tried to reach" not in json.dumps(
            await hub.tools.call("mcp_box_read", {"path": "/no"})
        )
        for _ in range(3):  # a host that the server chose itself
            await hub.tools.call("mcp_box_get", {"url": "https://api%2Eexample.test/"})
        await eventually(lambda: hub.connectors.get("box").status == "degraded")
        assert hub.connectors.get("box").fault.host == "api.example.test"


@pytest.mark.slow
@linux_only
async def test_under_landlock_a_client_that_ignores_the_proxy_is_told_so(home, site, monkeypatch):
    monkeypatch.setenv("MOORINGS_SANDBOX", "landlock")
    check = {"tool": "get", "arguments": {"url": f"http://{site.place}/", "proxy": False}}
    async with hosting(
        home, {"box": confined({"hosts": ["api.example.test"]}, health=check)}
    ) as hub:
        assert (
            "did not use its sandbox’s proxy"
            in (await reaches(hub, "box", "failing")).fault.message
        )
