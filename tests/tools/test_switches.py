import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from moorings.settings.model import ToolFilter
from moorings.tools.model import Preset
from moorings.tools.switches import is_on, with_switches
from tests.support.core import hosting, reaches
from tests.support.servers import eventually, scripted

TOOLS = ["get_a", "get_b", "delete_a", "delete_b", "odd[1]", "odd1"]


def on_under(rules):
    return {tool for tool in TOOLS if is_on(tool, rules)}


def test_include_wins_and_an_empty_one_means_no_tools():
    assert on_under(ToolFilter(include=("get_*",), exclude=("get_a",))) == {"get_a", "get_b"}
    assert on_under(ToolFilter(include=())) == set()
    assert on_under(ToolFilter(exclude=("*_?", "ODD*"))) == {"odd[1]", "odd1"}


@pytest.mark.parametrize(
    ("before", "flip", "after"),
    [
        (ToolFilter(exclude=("delete_*", "later_*")), "get_a", ("delete_*", "later_*", "get_a")),
        (ToolFilter(exclude=("delete_*", "later_*")), "delete_a", ("later_*", "delete_b")),
        (ToolFilter(include=("get_*", "delete_*")), "delete_a", ("get_*", "delete_b")),
        (ToolFilter(include=("get_*",)), "odd[1]", ("get_*", "odd[[]1]")),
    ],
)
def test_a_switch_keeps_every_glob_that_still_fits(before, flip, after):
    rules = with_switches(
        before, TOOLS, on_under(before) ^ {flip}, new_tools_on=before.include is None
    )
    assert (rules.exclude if before.include is None else rules.include) == after


patterns = st.lists(st.sampled_from([*TOOLS, "*", "get_*", "*_a", "odd?"])).map(tuple)


@settings(derandomize=True, deadline=None, database=None)
@given(st.none() | patterns, patterns, st.sets(st.sampled_from(TOOLS)), st.booleans())
def test_the_rules_always_give_what_was_asked(include, exclude, wanted, new_tools_on):
    rules = with_switches(ToolFilter(include, exclude), TOOLS, wanted, new_tools_on=new_tools_on)
    assert on_under(rules) == wanted
    assert (rules.include is None) == new_tools_on


@pytest.mark.slow
async def test_presets_and_new_tools_apply_without_a_restart(home, journal):
    def off():
        return {tool.tool for tool in hub.snapshot.connector("s").tools if not tool.enabled}

    async def add_tool(name):
        await hub.tools.call("mcp_s_add_tool", {"name": name})
        await eventually(lambda: name in [tool.tool for tool in hub.snapshot.connector("s").tools])

    async with hosting(home, {"s": scripted(*journal.flags)}) as hub:
        await hub.tools.apply_preset("s", Preset.NOTHING_DESTRUCTIVE)
        await add_tool("starts_on")
        await hub.tools.set_new_tools("s", False)
        await add_tool("starts_off")
        assert off() == {"crash", "starts_off", "write_note"}
        await hub.tools.apply_preset("s", Preset.READ_ONLY)
        assert hub.snapshot.connector("s").preset is Preset.READ_ONLY
        assert {"write_note", "crash"} <= off()
        assert "echo" not in off()
        await hub.tools.apply_preset("s", Preset.EVERYTHING)
        await hub.tools.set_new_tools("s", True)
    assert "tools" not in yaml.safe_load(home.config_file.read_text())["mcp_servers"]["s"]
    assert len(journal("start")) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("offers", "rules", "expected"),
    [
        ("", {}, []),
        ("prompts", {"include": []}, ["list_prompts", "get_prompt"]),
        ("resources,prompts", {"prompts": False}, ["list_resources", "read_resource"]),
    ],
)
async def test_wrappers_need_the_capability_and_the_setting(home, offers, rules, expected):
    async with hosting(home, {"s": scripted("--offers", offers, tools=rules)}) as hub:
        tools = (await reaches(hub, "s", "connected")).tools
    assert [tool.tool for tool in tools if tool.wraps and tool.enabled] == expected
