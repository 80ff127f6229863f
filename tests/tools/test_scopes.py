"""Scopes only narrow, by list, search and call."""

import asyncio
import contextlib
import json
from dataclasses import replace
from fnmatch import fnmatchcase

import pytest
import yaml
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from moorings.base.errors import NotFoundError, UsageError
from moorings.gateway.search_tools import call_tool
from moorings.hub.hub import open_hub
from moorings.settings.parsing import parse_settings, read_config
from moorings.tools.marks import guess
from moorings.tools.model import Effect, Preset
from moorings.tools.policies import Caller
from moorings.tools.router import Call
from moorings.tools.scopes import ScopeName
from tests.support.changing import Changing, tool
from tests.support.core import hosting, reaches
from tests.support.servers import text_of, write_settings
from tests.support.systems import needs_links

SERVERS, TOOLS = ("a", "b"), ("get_x", "get_y", "delete_x")
FOLDERS = ("work", "work/shop", "workshop", "home")
ZED = ScopeName("apps", "zed")


def some(items):
    return st.lists(st.sampled_from(items), unique=True)


switches = st.fixed_dictionaries(
    {}, optional=dict.fromkeys(("include", "exclude"), some([*TOOLS, "get_*", "*_x"]))
)
scopes = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(("only", "without"), some([f"mcp-{each}" for each in SERVERS])),
        "read_only": st.booleans(),
        "tools": st.dictionaries(st.sampled_from(SERVERS), switches),
    },
)


def is_on(name, lists):
    matches = any(fnmatchcase(name, e) for e in lists.get("include", lists.get("exclude", [])))
    return matches == ("include" in lists)


def allows(scope, server, name):
    toolset = f"mcp-{server}"
    return (
        toolset in scope.get("only", [toolset])
        and toolset not in scope.get("without", [])
        and (name.startswith("get") or not scope.get("read_only"))
        and is_on(name, scope.get("tools", {}).get(server, {}))
    )


@pytest.mark.slow
@needs_links
async def test_no_combination_of_scopes_offers_what_one_of_them_withholds(home, tmp_path):
    server = Changing(tmp_path, *(tool(each, reads=each.startswith("get")) for each in TOOLS))
    (tmp_path / "work/shop").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "work")

    def written(folder):  # the settings reach it through a link, and the app does not
        return str(tmp_path / folder).replace("/work/", "/link/")

    async def check(app, projects, kept, own, places):
        def is_in(folder):
            return any(f"{each}/".startswith(f"{folder}/") for each in places)

        keys = {"projects": list(map(written, kept))} if kept is not None else {}
        ours = {"apps": {"zed": app}, "projects": {written(f): s for f, s in projects.items()}}
        write_settings(
            home, {"a": server.entry(tools=own, **keys), "b": server.entry()}, moorings=ours
        )
        await hub.settings.reload()
        holding = [app, *(scope for folder, scope in projects.items() if is_in(folder))]
        wanted = {
            f"mcp_{name}_{each}"
            for name in SERVERS
            for each in TOOLS
            if all(allows(scope, name, each) for scope in holding)
            and (name == "b" or (is_on(each, own) and (kept is None or any(map(is_in, kept)))))
        }
        caller = Caller("zed", "zed", folders=tuple(tmp_path.resolve() / each for each in places))
        assert {each["name"] for each in hub.serving.definitions(caller)} == wanted
        asked = Call("tool_search", {"query": "does a thing", "limit": 20}, caller)
        assert json.loads(text_of(await call_tool(hub.serving, asked)))["tools"].keys() == wanted
        for name in SERVERS:
            in_place = replace(caller, only=name)
            listed = {f"mcp_{name}_{each['name']}" for each in hub.serving.definitions(in_place)}
            assert listed == {each for each in wanted if each.startswith(f"mcp_{name}")}
            for each in TOOLS:
                full = f"mcp_{name}_{each}"
                through_search = Call("tool_call", {"name": full}, caller)
                for call in (Call(full, {}, caller), Call(each, {}, in_place), through_search):
                    assert await runs(call) == (full in wanted)

    async def runs(call):
        before = len(server.calls())
        with contextlib.suppress(NotFoundError):
            await call_tool(hub.serving, call)
        return len(server.calls()) > before

    @seed(1)
    @settings(max_examples=120, deadline=None, database=None, suppress_health_check=HealthCheck)
    @given(
        scopes,
        st.dictionaries(st.sampled_from(FOLDERS), scopes),
        st.none() | some(FOLDERS),
        switches,
        some([*FOLDERS, "work/shop/src"]),
    )
    def holds(app, projects, kept, own, places):
        asyncio.run_coroutine_threadsafe(check(app, projects, kept, own, places), loop).result()

    loop = asyncio.get_running_loop()
    async with hosting(home, {name: server.entry() for name in SERVERS}) as hub:
        for name in SERVERS:
            await reaches(hub, name, "connected")
        await asyncio.to_thread(holds)


@pytest.mark.parametrize(
    ("scope", "key", "value"),
    [
        ("{read_only: flase}", "read_only", True),
        ("{only: {a: b}}", "only", ()),
        ("{only: notes}", "only", ("mcp-notes",)),
        ("{without: [notes, mcp-git]}", "without", ("mcp-notes", "mcp-git")),
    ],
)
def test_a_slip_never_widens_a_scope(scope, key, value):
    found = parse_settings(read_config(f"moorings:\n  apps:\n    zed: {scope}\n"))
    assert getattr(found.preferences.apps["zed"], key) == value


def scope_in(home):
    return yaml.safe_load(home.config_file.read_text())["moorings"]["apps"]["zed"]


def names(hub, caller=None):
    return [each["name"] for each in hub.serving.definitions(caller or Caller.of("zed"))]


@pytest.mark.slow
async def test_a_scope_follows_a_rename_and_a_newcomer_inherits_no_place(home, tmp_path):
    server = Changing(tmp_path, tool("get"), tool("put"))
    write_settings(home, {"a": server.entry(), "b": server.entry(env={"B": "1"})})
    async with open_hub(home, hosting=False) as hub:
        await hub.tools.discover()
        await hub.profiles.set_only(ZED, ["a"])
        await hub.profiles.switch_tools(ZED, {"a": ["put"]}, False)
        await hub.connectors.rename("a", "c")
        assert scope_in(home) == {"only": ["mcp-c"], "tools": {"c": {"exclude": ["put"]}}}
        await hub.tools.discover()
        assert names(hub) == ["mcp_c_get"]
        await hub.connectors.delete("c")
        await hub.connectors.duplicate("b", "c")
        await hub.tools.discover()
        assert (scope_in(home)["only"], names(hub)) == ([], [])
        await hub.profiles.set_new_connectors(ZED, True)
        assert scope_in(home)["without"] == ["mcp-b", "mcp-c"]
        with pytest.raises(UsageError, match="no folder"):
            await hub.profiles.keep_to_projects(["b"], [str(tmp_path / "nowhere")])


@pytest.mark.slow
async def test_a_withheld_account_is_not_answered_with_the_other_one(home, tmp_path):
    entry = Changing(tmp_path, tool("get")).entry()
    ours = {"apps": {"zed": {"without": ["mcp-tickets-account-home"]}}}
    servers = {"tickets-account-home": entry, "tickets-account-work": entry | {"label": "Work"}}
    write_settings(home, servers, moorings=ours)
    async with open_hub(home, hosting=False) as hub:
        await hub.tools.discover()
        caller, name = Caller.of("zed"), "mcp_tickets_account_home_get"
        with pytest.raises(NotFoundError) as refusal:
            await hub.serving.call(Call(name, {}, caller))
        by_search = await call_tool(hub.serving, Call("tool_call", {"name": name}, caller))
        assert "work" not in str(refusal.value) + text_of(by_search)
        assert hub.serving.definitions(caller)[0]["description"] == "[Work] Does a thing"


SQLITE = {
    "read_query": Effect.READS,
    "write_query": Effect.DESTRUCTIVE,
    "create_table": Effect.CHANGES,
    "list_tables": Effect.READS,
    "describe_table": Effect.READS,
    "append_insight": Effect.CHANGES,
}


async def test_presets_on_a_server_that_marks_nothing(home, tmp_path):
    def on():
        return {each.tool for each in hub.connectors.get("s").tools if each.enabled}

    server = Changing(tmp_path, *(tool(each, reads=False) for each in SQLITE))
    write_settings(home, {"s": server.entry(trust="untrusted")})
    async with open_hub(home, hosting=False) as hub:
        assert await hub.tools.apply_preset("s", Preset.NOTHING_DESTRUCTIVE) == list(SQLITE)
        assert on() == SQLITE.keys() - {"write_query"}
        await hub.tools.apply_preset("s", Preset.READ_ONLY)
        assert on() == set()
        assert {name: guess(name) for name in SQLITE} == SQLITE
        await hub.tools.mark({"s": SQLITE})
        assert await hub.tools.apply_preset("s", Preset.READ_ONLY) == []
        assert on() == {"read_query", "list_tables", "describe_table"}
        assert "approval" in text_of(await hub.tools.call("mcp_s_read_query", {}))
        assert server.calls() == []
