"""The real window and the real host, with an app on the MCP SDK that stays connected."""

import contextlib
import os
import subprocess

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp_types import PromptListChangedNotification, ToolListChangedNotification

from moorings.host.host import Host
from moorings.host.lock import claim
from moorings.ui.plugins.connect import Notes
from moorings.ui.widgets.labels import Paragraph
from tests.plugins.samples import (
    agent_plugin,
    bundle_folder,
    claude_plugin,
    claude_server,
    commit,
    git_site,
    marketplace,
    skill,
    stdio,
    with_server,
    write,
    zipped,
)
from tests.support import window
from tests.support.commands import MOORINGS, RawApp
from tests.support.servers import scripted, text_of


@pytest.fixture
def app(launch, home, monkeypatch):
    host = Host(home, claim(home), port=0, foreground=True)
    monkeypatch.setattr(window, "CoreThread", lambda home: host._core)
    yield launch()
    host.state.lock.release()


@contextlib.contextmanager
def connected_app():
    heard = []

    async def on_message(message):
        heard.append(type(message))

    words = [*MOORINGS[1:], "stdio", "--app", "cursor"]
    server = StdioServerParameters(command=MOORINGS[0], args=words, env=dict(os.environ))
    client = Client(server, mode="legacy", message_handler=on_message)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield portal.call, client, heard


def test_a_plugin_of_each_format_goes_live_in_an_app_that_is_connected(app, tmp_path):
    def from_git(folder):
        agent_plugin(folder / "sub", {"agent": stdio()}, skill("a"), name="agent")
        commit(folder)
        return f"{folder.as_uri()}#sub"

    def from_a_folder(folder):
        return claude_plugin(folder, {"claude": claude_server()}, skill("a"), name="claude")

    def from_an_archive(folder):
        return zipped(write(bundle_folder(folder, name="mcpb"), skill("a")))

    def beside_python(folder):
        files = {"plugin.yaml": "name: hermes", ".mcp.json": {"hermes": claude_server()}}
        return write(with_server(folder), files | skill("a"))

    makers = {"agent": from_git, "claude": from_a_folder, "mcpb": from_an_archive}
    with connected_app() as (run, client, heard):
        assert run(client.list_tools).tools == []
        app.click("Plugins")
        for name, make in (makers | {"hermes": beside_python}).items():
            app.click("Install")
            app.type("Folder, file or git address", str(make(tmp_path / name)))
            app.click("Install")
            app.sees(f"{name} is installed")
            app.sees("Goes live in Cursor.")
            assert name not in str(run(client.list_tools).tools)
            heard.clear()
            app.click("Connect now")
            app.sees("It is ready for your apps.")
            app.confirm("Done")

            app.wait(
                lambda: {ToolListChangedNotification, PromptListChangedNotification} <= {*heard}
            )
            tools = {tool.name: tool for tool in run(client.list_tools).tools}
            assert f"mcp_{name}_echo" in tools
            assert f"{name}:a" in tools["read_skill"].description
            assert run(client.call_tool, f"mcp_{name}_echo", {"text": "hi"}).content[0].text == "hi"
            read = run(client.call_tool, "read_skill", {"name": f"{name}:a"})
            prompt = run(client.get_prompt, f"{name}:a")
            assert read.content[0].text == prompt.messages[0].content.text == "List what changed."


def test_from_an_empty_page_through_a_marketplace_to_a_call_by_a_connected_app(app, tmp_path):
    shop, far = tmp_path / "shop", tmp_path / "far"
    claude_plugin(shop / "plugins/other", name="other")
    pinned = commit(claude_plugin(far, {"diary": claude_server()}, name="diary"))
    commit(claude_plugin(far, {"diary": {"command": "not-the-pinned-commit"}}, name="diary"))
    with git_site(tmp_path) as site, connected_app() as (run, client, heard):
        source = {"source": "url", "url": f"{site.origin}/far.git", "sha": pinned}
        entry = {"name": "diary", "description": "Keeps a journal", "source": source}
        commit(marketplace(shop, "other", entry))
        assert run(client.list_tools).tools == []
        app.click("Plugins")
        app.sees("No plugins yet")
        app.click("Add your own")
        app.type("Git address, web address or folder", f"{site.origin}/shop.git")
        app.confirm("Add")
        found = app.list("Plugins to install")
        app.wait(lambda: len(found.rows) == 2)
        app.type("Search plugins", "journal")
        app.wait(lambda: [row.key for row in found.rows] == ["diary@team"])
        app.click_row("diary@team", "action", within="Plugins to install")
        app.sees("diary is installed")
        assert "does not review" in app.dialog.findChild(Notes).findChild(Paragraph).text()
        assert run(client.list_tools).tools == []
        heard.clear()
        app.click("Connect now")
        app.sees("It is ready for your apps.")
        app.confirm("Done")
        app.wait(lambda: ToolListChangedNotification in heard)
        assert run(client.call_tool, "mcp_diary_echo", {"text": "hi"}).content[0].text == "hi"
        app.wait(lambda: "diary: Installed" in found.rows[0].spoken)


def test_an_install_by_command_brings_up_connect_now_unless_it_says_yes(app, tmp_path):
    def command(*words):
        with subprocess.Popen([*MOORINGS, "plugin", *words], stdin=subprocess.DEVNULL) as process:
            app.wait(lambda: process.poll() is not None)
        assert process.returncode == 0

    command("install", agent_plugin(tmp_path / "a", name="agreed"), "--connect")
    app.status_becomes("notes", "Connected")
    assert app.dialog is None
    command("install", agent_plugin(tmp_path / "b", name="asking"))
    app.sees("asking is installed")
    command("connect", "asking")
    app.wait(lambda: app.dialog is None)
    app.status_becomes("asking-notes", "Connected")


def test_an_app_is_served_while_the_windows_thread_is_blocked(launch):
    app = launch(serving=True, notes=scripted())
    app.status_becomes("notes", "Connected")
    app.click("Activity")
    with RawApp("--app", "cursor") as cursor:  # this is the window's thread, and it only waits
        for number in map(str, range(50)):
            assert text_of(cursor.call("mcp_notes_echo", text=number)) == number
        assert "echo" not in app.text()
    app.sees("echo: Answered")
