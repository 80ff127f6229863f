"""What one app is offered: toolsets, notes, search, and the advice to restart it."""

import pytest
import yaml

from tests.support.commands import RawApp
from tests.support.other_apps import install_app, servers_in, start_app
from tests.support.servers import scripted

SEARCH_TOOLS = ["tool_search", "tool_describe", "tool_call"]


@pytest.fixture
def connected(launch):
    def open_window(*others, **servers):
        app = launch(serving=True, **servers)
        app.wait(lambda: all(row.connector.tools for row in app.page.list.rows if row.on))
        for other in others:
            install_app(other)
            app.core.submit(lambda hub, other=other: hub.apps.connect(other)).result()
        return app

    return open_window


def profiles(app):
    return yaml.safe_load(app.home.config_file.read_text()).get("moorings", {}).get("apps", {})


def test_narrowing_takes_one_toolset_from_one_app_and_says_what_went(connected):
    app = connected("vscode", "cursor", git=scripted("--many", 2), web=scripted("--many", 3))
    app.click("Apps")
    app.click_app("vscode")
    app.sees("Offered 5 tools")
    with start_app("vscode") as code, start_app("cursor") as cursor:
        assert len(code.tools()) == 5
        app.click_row("git", "switch", within="Toolsets")
        app.sees("Left out: 2 tools · about")
        app.sees("Takes away tool_0, tool_1")
        app.wait(lambda: code.notified("tools/list_changed"))
        assert code.tools() == [f"mcp_web_tool_{n}" for n in range(3)]
        assert len(cursor.tools()) == 5
        code.call("mcp_git_tool_0")
        app.click("Activity")
        app.sees("VS Code · There is no such tool")
        refused = next(row for row in app.page.list.rows if row.event.tool == "mcp_git_tool_0")
        app.click_row(refused.key, within="Events")
        app.click("Find out why")
        app.sees("git is left out of the toolsets of VS Code.")
        app.click("Apps")
    assert profiles(app) == {"vscode": {"without": ["mcp-git"]}}

    app.click_row("web", "note", within="Toolsets")
    app.type("Note", "Only for <b>work</b>")
    app.confirm("Save")
    with start_app("vscode") as code:
        assert "- web: Only for <b>work</b>" in code.greeting["instructions"]
    app.click_row("web", "note", within="Toolsets")
    app.type("Note", "")
    app.confirm("Save")
    app.click_row("git", "switch", within="Toolsets")
    app.wait(lambda: profiles(app) == {})


def test_a_toolset_says_how_many_tools_it_has_or_why_none(launch):
    install_app("cursor")
    app = launch(
        docs=scripted("--many", 2, "--offers", "resources,prompts"), gone={"command": "nope"}
    )
    app.click("Apps")
    app.click_app("cursor")
    app.sees("Cursor: Not set up")
    app.sees("docs: on\n2 tools")
    app.sees("Failing · tools not known")
    app.click("Missing a tool?")
    app.wait(lambda: app.find("Tool name").hasFocus())
    assert app.find("App: Cursor")


def test_search_is_suggested_over_the_limit_and_pinned_tools_stay_listed(connected):
    app = connected("windsurf", "vscode", big=scripted("--many", 110))
    app.click("Apps")
    app.sees("Offered 110 tools, and it takes only 100")
    assert app.row("vscode").step is None
    app.click_app("windsurf")
    app.sees("Windsurf takes 100 tools and is offered 110.")
    app.open_tab("Search")
    app.sees("Without: 110 tools")
    app.sees("With search: 3 tools")
    app.click("Use search")
    app.type("Filter tools to pin", "tool_77")
    app.click_row("mcp_big_tool_77", "switch", within="Pinned tools")
    app.sees("With search: 4 tools")
    with start_app("windsurf") as windsurf:
        assert windsurf.tools() == [*SEARCH_TOOLS, "mcp_big_tool_77"]
        app.status_becomes("windsurf", "In use")
        app.click("Tool search")
        app.status_becomes("windsurf", "Over its limit")
        assert len(windsurf.tools()) == 110


def test_only_apps_that_missed_a_change_are_asked_to_restart(connected):
    servers = {"git": scripted("--many", 2), "web": scripted("--many", 4, enabled=False)}
    app = connected("claude-desktop", "vscode", "cursor", **servers)
    with (
        start_app("claude-desktop") as claude,
        start_app("vscode") as code,
        start_app("cursor") as cursor,
    ):
        for each in (claude, code, cursor):
            each.tools()
        app.click_row("web", "switch")
        app.status_becomes("web", "Connected")
        claude.tools()  # it is known to keep its first list even so
        code.tools()
        app.sees("Restart Claude Desktop to see 4 new tools")
        app.click("Apps")
        app.status_becomes("cursor", "Restart it")
        app.status_becomes("vscode", "In use")
        cursor.tools()
        app.status_becomes("cursor", "In use")
        app.status_becomes("claude-desktop", "Restart it")
    app.status_becomes("claude-desktop", "Set up")
    with start_app("claude-desktop") as claude:
        claude.tools()
        app.status_becomes("claude-desktop", "In use")


def test_options_added_to_the_entry_by_hand_are_shown_as_they_act(connected):
    app = connected("cursor", git=scripted("--many", 2), web=scripted("--many", 3))
    entry = servers_in("cursor")["moorings"]
    entry["args"] += ["--search", "--toolsets", "mcp-web"]
    install_app("cursor", moorings=entry)
    app.click("Apps")
    app.click_app("cursor")
    app.sees("Reaches 3 tools by search")
    app.sees("Left out by --toolsets")
    with start_app("cursor") as cursor, RawApp() as unknown:
        assert cursor.tools() == SEARCH_TOOLS
        unknown.tools()
        app.sees("raw (over stdio): In use\n5 tools")
        snapshot = app.window.client.snapshot
        assert not any(snapshot.tool_view(each).restart_advice for each in snapshot.app_statuses)
