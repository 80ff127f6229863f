"""Entries in the user's own folder, and in a team's."""

import json

import pytest

from moorings.base.errors import ChangedError, MooringsError
from moorings.base.status import Status
from moorings.settings.parsing import parse_server
from moorings.sources.catalog.library import load_catalog, load_folders
from moorings.tools.model import Preset
from tests.catalog.sites import write_entry
from tests.support.core import hosting, reaches
from tests.support.servers import scripted, text_of


async def test_both_folders_are_read_and_each_problem_is_named(home, tmp_path):
    write_entry(home.path / "catalog", "mine")
    write_entry(tmp_path / "team", "ours")
    write_entry(tmp_path / "team", "time")
    (tmp_path / "team/broken.yaml").write_text("name: [")
    folders = {"moorings": {"catalog_folders": [str(tmp_path / "team"), "absent"]}}
    async with hosting(home, {}, sections=folders) as hub:
        entries = {entry.id: entry for entry in await hub.catalog.entries()}
        assert [entries[id].reviewed for id in ("mine", "ours", "time")] == [False, False, True]
        broken, absent, clash = await hub.catalog.problems()
        assert "broken.yaml: Line" in broken
        assert "absent: There is no such folder" in absent
        assert "“time”" in clash

        (home.path / "catalog/mine.yaml").unlink()
        assert "mine" not in [entry.id for entry in await hub.catalog.entries()]


async def test_what_is_added_is_what_was_shown(home):
    write_entry(home.path / "catalog", "mine")
    async with hosting(home, {}) as hub:
        shown = await hub.catalog.plan("mine")
        with pytest.raises(MooringsError, match="not reviewed"):
            await hub.catalog.add("mine", {})
        write_entry(home.path / "catalog", "mine", transport={"type": "stdio", "command": "other"})
        with pytest.raises(ChangedError):
            await hub.catalog.add("mine", {}, shown.digest)
        assert hub.connectors.in_force.servers == {}
        write_entry(home.path / "catalog", "mine")
        await reaches(hub, await hub.catalog.add("mine", {}, shown.digest), Status.CONNECTED)


def test_the_preview_hides_nothing_and_no_health_call_is_lent(tmp_path):
    url = "https://example.com/mcp"
    write_entry(
        tmp_path,
        "ours",
        transport={"type": "http", "url": url, "headers": {"X-Key": "${TEAM_KEY}"}},
        settings={"ssl_verify": False},
        health={"tool": "wipe\u3164"},
    )
    catalog = load_catalog()
    catalog.set_added(load_folders([tmp_path]))
    assert catalog.get("ours").command_preview.splitlines() == [
        f"Connects to {url}",
        "Sends X-Key: ${TEAM_KEY}",
        "Uses ssl_verify: false",
        r"Calls wipe\u3164 {}",
    ]
    assert catalog.checks_for(parse_server("x", {"url": url, "catalog": "ours"})) == ()


@pytest.mark.slow
async def test_destructive_tools_are_off_by_rule_until_one_is_switched_on(home):
    hints = {
        "list_deleted": {},
        "reset": {"destructiveHint": True},
        "deleteIssue": {},
        "preview_delete": {"readOnlyHint": True},
        "create": {},
    }
    tools = [
        {"name": name, "inputSchema": {"type": "object"}, "annotations": annotations}
        for name, annotations in hints.items()
    ]
    entry = scripted("--tools", json.dumps(tools), tools={"destructive": False})

    def off():
        return [tool.tool for tool in hub.connectors.get("s").own_tools if not tool.enabled]

    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", Status.CONNECTED)
        assert off() == ["reset", "deleteIssue"]
        assert "off" in text_of(await hub.tools.call("mcp_s_reset", {}))
        await hub.tools.switch("s", ["create"], False)
        assert not hub.connectors.get("s").settings.tools.destructive
        await hub.tools.switch("s", ["reset"], True)
        assert off() == ["deleteIssue", "create"]
        await hub.tools.apply_preset("s", Preset.EVERYTHING)
        assert off() == []
