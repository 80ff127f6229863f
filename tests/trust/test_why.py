import contextlib

import pytest

from moorings.apps.scope_view import scoped_tools
from moorings.base.errors import NotFoundError, UsageError
from moorings.tools import policies
from moorings.tools.policies import Caller
from moorings.tools.scopes import ScopeName
from tests.support.changing import Changing, tool
from tests.support.commands import RawApp, moorings, moorings_json, on_host, serving
from tests.support.core import hosting, reaches
from tests.support.servers import eventually, scripted, text_of, write_settings


async def reasons(hub, name, app="zed"):
    return [finding.reason for finding in await hub.offers.explain(name, app)]


def lists(hub, app="zed"):
    caller = Caller.of(app)
    hub.serving.note_listed(caller, hub.serving.definitions(caller))


async def test_each_reason_holds_until_it_is_mended(home, tmp_path):
    server = Changing(tmp_path, tool("read-file"))
    async with hosting(home, {"s": server.entry(trust="untrusted")}) as hub:
        await reaches(hub, "s", "connected")
        assert await reasons(hub, "read-file") == ["not_connected"]
        lists(hub)
        for name in ("mcp_s_read_file", " READ_FILE", "s.read-file", "mcp__x__mcp_s_read_file"):
            assert await reasons(hub, name) == ["visible"]

        server.offer(tool("read-file"), tool("extra"))
        (new,) = await eventually(hub.tools.changed)
        await hub.tools.switch("s", ["extra"], False)
        await hub.profiles.set_connectors(ScopeName("apps", "zed"), ["s"], False)
        assert await reasons(hub, "extra") == ["switched_off", "held", "outside_toolsets"]
        await hub.tools.switch("s", ["extra"], True)
        await hub.tools.accept([new.change.id])
        await hub.profiles.set_connectors(ScopeName("apps", "zed"), ["s"], True)
        assert await reasons(hub, "extra") == ["not_listed"]

        await hub.profiles.set_search("zed", True)
        assert await reasons(hub, "extra") == ["behind_search", "not_listed"]
        await hub.profiles.pin("zed", "mcp_s_extra", True)
        lists(hub)
        assert await reasons(hub, "read-file") == ["behind_search"]
        assert await reasons(hub, "extra") == ["visible"]
        await hub.connectors.set_enabled("s", False)
        assert await reasons(hub, "extra") == ["connector_off"]


@pytest.mark.parametrize("refusal", [None, "Not on Sundays."], ids=["hiding", "refusing"])
async def test_one_more_policy_holds_for_lists_search_calls_and_why(
    home, journal, monkeypatch, refusal
):
    def no_echo(access):
        denial = policies.Denial("sunday", "{app} rests today.", "Wait.", refusal, brief="Rests")
        return denial if access.tool and access.tool.tool == "echo" else None

    monkeypatch.setattr(policies, "POLICIES", [*policies.POLICIES, no_echo])
    async with hosting(home, {"s": scripted(*journal.flags)}) as hub:
        await reaches(hub, "s", "connected")
        caller = Caller.of("zed")
        listed = [each["name"] for each in hub.serving.definitions(caller)]
        found = [hit.tool.name for hit in await hub.search.find("echo whoami", 9, caller)]
        for names in (listed, found):
            assert ("mcp_s_echo" in names, "mcp_s_whoami" in names) == (False, True)
        (why,) = await hub.offers.explain("echo", "zed")
        assert (why.reason, why.message) == ("sunday", "Zed rests today.")
        rows = scoped_tools(None, hub.snapshot.connectors, hub.snapshot.preferences)
        assert {each.tool.tool: each.withheld for each in rows if each.withheld} == {
            "echo": "Rests"
        }
        with contextlib.nullcontext() if refusal else pytest.raises(NotFoundError):
            assert text_of(await hub.tools.call("mcp_s_echo", {}, "zed")) == refusal
    assert journal.calls() == []


async def test_limits_and_apps_that_keep_their_first_list(home):
    async with hosting(home, {"s": scripted("--many", 101)}) as hub:
        await reaches(hub, "s", "connected")
        lists(hub, "windsurf"), lists(hub, "vscode")
        assert await reasons(hub, "tool_7", "windsurf") == ["over_limit"]
        assert await reasons(hub, "tool_7", "vscode") == ["visible"]
        await hub.tools.switch("s", ["tool_0"], False)
        assert await reasons(hub, "tool_7", "windsurf") == ["visible"]

        with hub.serving.usage.connected("codex"):
            lists(hub, "codex")
            await hub.tools.switch("s", ["tool_0"], True)
            lists(hub, "codex")
            (finding,) = await hub.offers.explain("tool_0", "codex")
            assert "keeps the list that it got when it started" in finding.message


async def test_tools_that_nobody_has_listed(home, tmp_path):
    server = Changing(tmp_path, tool("look"), tool("odd", inputSchema={"type": "array"}))
    async with hosting(home, {"s": server.entry(), "broken": scripted("--exit", 3)}) as hub:
        await reaches(hub, "s", "connected"), await reaches(hub, "broken", "failing")
        assert await reasons(hub, "odd") == ["withheld"]
        assert await reasons(hub, "mcp_broken_echo") == ["server_failing"]
        [unknown] = await hub.offers.explain("mcp_s_lok", "zed")
        assert unknown.fix == "Did you mean mcp_s_look?"
        unknown, maybe = await hub.offers.explain("create_issue", "zed")
        assert (unknown.reason, maybe.server) == ("unknown", "broken")
        with pytest.raises(UsageError, match="knows no app"):
            await hub.offers.explain("look", "zedd")


async def test_a_failing_servers_listed_tool(home):
    entry = scripted("--needs-key", "isError", health={"tool": "whoami"})
    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", "failing")
        lists(hub)
        assert await reasons(hub, "echo") == ["server_failing"]


def test_the_command_knows_a_running_apps_flags_and_works_with_no_host(home):
    write_settings(home, {"a": scripted(), "b": scripted()})
    with serving("--port", "0"), RawApp("--app", "zed", "--toolsets", "mcp-a") as app:
        on_host(lambda hub: hub.tools.report(None))
        assert "mcp_a_echo" in app.tools()
        findings = moorings_json("why", "echo", "--app", "zed", exits=1)
        assert [(each["name"], each["reason"]) for each in findings] == [
            ("mcp_a_echo", "visible"),
            ("mcp_b_echo", "outside_command_toolsets"),
        ]
        on_host(lambda hub: hub.tools.switch("a", ["big"], False))
        assert "moorings include a big" in moorings("why", "a_big", "--app", "zed", exits=1).stdout
        moorings("why", "nothing_like_it", "--app", "zed", exits=3)
    assert "Zed was sent this tool" in moorings("why", "mcp_a_echo", "--app", "zed").stdout
