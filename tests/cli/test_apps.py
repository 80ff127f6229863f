"""Moving in from two apps and out again, with commands alone."""

from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting, reaches
from tests.support.other_apps import app_file, install_app, servers_in
from tests.support.servers import scripted


def test_import_connect_take_over_and_disconnect(home):
    notes, slow = scripted("--many", 60), scripted("--many", 50, "--start-delay", 0.3)
    install_app("cursor", notes=notes)
    broken = {"command": "no-such-program"}
    before = install_app("windsurf", notes=notes, slow=slow, broken=broken).read_bytes()

    imported = moorings_json("import", "--yes")
    assert imported["apps"] == {
        "notes": ["cursor", "windsurf"],
        "slow": ["windsurf"],
        "broken": ["windsurf"],
    }
    assert "apps take-over windsurf" in moorings("apps", "connect", "windsurf").stdout
    assert "Nothing was changed" in moorings("apps", "take-over", "windsurf").stdout
    assert len(servers_in("windsurf")) == 4
    said = moorings("apps", "take-over", "windsurf", "--yes").stdout
    assert "notes: Lists its tools in Moorings, not proven by a call yet" in said
    assert set(servers_in("windsurf")) == {"moorings", "broken"}
    assert said.count("Backup") == 1
    listed = moorings("apps", "list").stdout
    assert "windsurf: Offered 110 tools, and it takes only 100" in listed
    assert "windsurf  set up" in listed

    assert "Put back: notes, slow" in moorings("apps", "disconnect", "windsurf").stdout
    assert app_file("windsurf").read_bytes() == before
    assert len(list((home.path / "backups/windsurf").iterdir())) == 4


async def test_a_switch_names_the_running_apps_that_will_not_notice(home):
    async with hosting(home, {"s": scripted("--many", 2)}) as hub:
        await reaches(hub, "s", "connected")
        usage = hub.serving.usage
        with usage.connected("claude-desktop"), usage.connected("vscode"):
            for app in ("claude-desktop", "vscode"):
                usage.listed(app, ["mcp_s_tool_0", "mcp_s_tool_1"])
            await hub.tools.switch("s", ["tool_0"], False)
            assert await hub.offers.restart_advice() == ["Restart Claude Desktop to drop 1 tool"]
