import asyncio
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from moorings.settings.parsing import parse_server
from moorings.settings.trust import trust_of
from moorings.sources.plugins.store import PluginStore
from moorings.state.database import Database
from tests.plugins.samples import claude_plugin
from tests.support.commands import MOORINGS, RawApp, ask_host, moorings, moorings_json, serving
from tests.support.servers import Journal, scripted, text_of, wait_until, write_settings
from tests.support.systems import needs_terminal


@pytest.fixture
def journal(home, tmp_path):
    journal = Journal(tmp_path / "journal")
    write_settings(home, {"s": scripted(*journal.flags, trust="untrusted")})
    return journal


def test_an_apps_call_is_answered_from_the_command_line(journal):
    def begin(app):
        call = app.begin("tools/call", name="mcp_s_write_note", arguments={"text": "a\u202eb"})
        return call, wait_until(lambda: ask_host("approvals.list"))[0]["id"]

    with serving("--port", "0"), RawApp("--app", "cursor") as app:
        call, id = begin(app)
        (listed,) = moorings_json("approvals", "list")
        expected = {"id": id, "app": "cursor", "server": "s", "tool": "write_note"}
        assert listed.items() >= (expected | {"arguments": {"text": "a\u202eb"}}).items()
        assert r'"a\u202eb"' in moorings("approvals").stdout
        moorings("approvals", "deny", id)
        assert app.finish(call)["isError"]
        moorings("approvals", "allow", id, exits=3)

        call, _ = begin(app)
        app.send(method="notifications/cancelled", params={"requestId": call})
        wait_until(lambda: not ask_host("approvals.list"))
        with RawApp("--app", "zed") as leaving:
            begin(leaving)
        wait_until(lambda: not ask_host("approvals.list"))
        assert journal.calls() == []

        call, id = begin(app)
        moorings("approvals", "allow", id, "--always")
        assert text_of(app.finish(call)) == text_of(app.call("mcp_s_write_note")) == "done"
        (grant,) = moorings_json("approvals", "always")
        moorings("approvals", "revoke", grant["id"])
        begin(app)


def test_with_no_host_and_no_terminal_a_call_says_how_to_approve(journal):
    done = moorings("call", "mcp_s_write_note", stdin="yes\n", exits=1)
    assert "moorings approvals allow" in text_of(json.loads(done.stdout))
    assert journal.calls() == []


@needs_terminal
@pytest.mark.parametrize(("typed", "calls"), [(b"yes\n", ["write_note"]), (b"\n", [])])
def test_with_no_host_the_terminal_is_asked(journal, typed, calls):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    command = [*MOORINGS, "call", "mcp_s_write_note", '{"text": "hello"}']
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert '"text": "hello"' in done.stderr
    assert (journal.calls(), done.returncode) == (calls, 0 if calls else 1)


def test_a_plugin_is_connected_as_far_as_it_is_trusted(home, tmp_path):
    def trust_now():
        asyncio.run((store := PluginStore(Database(home))).load())
        options = store.records["kit"].servers["notes"].options
        return trust_of(parse_server("notes", options))

    kit = claude_plugin(tmp_path / "kit")
    said = moorings("plugin", "install", kit, "--connect", "--trust", "every_call").stdout
    assert "every call waits for you" in said
    assert Path(re.search("Its files are in (.*)", said)[1], "server.py").is_file()
    assert trust_now() == "every_call"
    moorings("trust", "notes", "untrusted")
    assert trust_now() == "untrusted"
