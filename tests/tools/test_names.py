import itertools
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorings.base.errors import NotFoundError
from moorings.tools.names import ToolNames
from tests.support.core import hosting, reaches
from tests.support.servers import scripted, text_of, write_settings

LONG = "a_very_long_tool_name_that_goes_on_and_on_and_ends_in_"


def named(servers, order=None):
    book = ToolNames()
    book.set_servers(list(servers), forget_others=True)
    for server in order or servers:
        book.name_tools(server, servers[server])
    return {server: book.name_tools(server, ()) for server in order or servers}


def offering(*names, flags=()):
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
    return scripted("--tools", json.dumps(tools), *flags)


def test_an_ordinary_name_is_plain():
    assert named({"my-files": ["read.file"]}) == {
        "my-files": {"read.file": "mcp_my_files_read_file"}
    }


def test_names_do_not_depend_on_which_server_starts_first():
    servers = {"foo-bar": ["x"], "foo_bar": ["x"], "foo": ["bar_x", "y"]}
    outcomes = [named(servers, order) for order in itertools.permutations(servers)]
    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert (outcomes[0]["foo_bar"]["x"], outcomes[0]["foo"]["y"]) == ("mcp_foo_bar_x", "mcp_foo_y")


words = st.text("ab_-é ", min_size=1, max_size=4) | st.text("ab", min_size=40, max_size=70)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(words, st.lists(words, unique=True, max_size=6), max_size=5))
def test_every_name_is_legal_distinct_and_the_same_in_any_order(servers):
    book = named(servers)
    names = [name for tools in book.values() for name in tools.values()]
    assert len(set(names)) == sum(map(len, servers.values()))
    assert all(re.fullmatch(r"mcp_[A-Za-z0-9_]{1,44}", name) for name in names)
    assert (
        named({name: tools[::-1] for name, tools in servers.items()}, list(servers)[::-1]) == book
    )


@pytest.mark.slow
async def test_clashing_tools_are_all_reached(home):
    own = ["read-file", "read_file", LONG + "one", LONG + "two"]
    async with hosting(home, {"foo-bar": offering(*own), "foo_bar": offering(*own)}) as hub:
        tools = [
            t
            for name in ("foo-bar", "foo_bar")
            for t in (await reaches(hub, name, "connected")).tools
        ]
        assert len({tool.name for tool in tools}) == 8
        assert [text_of(await hub.tools.call(t.name, {})) for t in tools] == [
            f"ran {n}" for n in own
        ] * 2


@pytest.mark.slow
async def test_a_tool_keeps_its_name_when_a_later_one_clashes(home):
    async with hosting(home, {"foo-bar": offering("read-file")}) as hub:
        await reaches(hub, "foo-bar", "connected")
    write_settings(
        home, {"foo_bar": offering("read_file"), "foo-bar": offering("read_file", "read-file")}
    )
    async with hosting(home) as hub:
        tools = [
            t
            for name in ("foo-bar", "foo_bar")
            for t in (await reaches(hub, name, "connected")).tools
        ]
    keeper = [(tool.server, tool.tool) for tool in tools if tool.name == "mcp_foo_bar_read_file"]
    assert keeper == [("foo-bar", "read-file")]


async def test_a_servers_own_tool_beats_a_wrapper_and_both_work(home):
    async with hosting(
        home, {"s": offering("list_resources", flags=("--offers", "resources"))}
    ) as hub:
        own, wrapper, _ = (await reaches(hub, "s", "connected")).tools
        assert own.name == "mcp_s_list_resources"
        assert text_of(await hub.tools.call(own.name, {})) == "ran list_resources"
        assert "note://one" in text_of(await hub.tools.call(wrapper.name, {}))


async def test_a_hint_never_leads_from_one_server_to_another(home):
    servers = {"slack": offering("post"), "sentry": scripted(enabled=False)}
    async with hosting(home, servers) as hub:
        await reaches(hub, "slack", "connected")
        with pytest.raises(NotFoundError, match=r"“mcp_sentry_post”\.$"):
            await hub.tools.call("mcp_sentry_post", {})
        for slip in ("mcp_slack_psot", "mcp_slak_post"):
            with pytest.raises(NotFoundError, match="Did you mean “mcp_slack_post”"):
                await hub.tools.call(slip, {})
