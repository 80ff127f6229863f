"""Apps' calls count towards a connector's status."""

import asyncio
import sys
import threading
import time

import psutil
import pytest

from moorings.base.status import Status
from moorings.connections.state import Workspace
from moorings.health.notifier import Notices
from moorings.health.report import Report
from moorings.history.model import EventFilter, EventKind, Period
from moorings.hub.hub import open_hub
from moorings.settings.draft import Draft
from moorings.tools.policies import Caller
from moorings.tools.router import Call
from tests.support.changing import Changing, tool
from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting, process_of, reaches
from tests.support.files import files_holding
from tests.support.servers import (
    PATIENCE,
    SCRIPTED,
    eventually,
    listening,
    scripted,
    write_settings,
)

HELLO = {"tool": "hello"}
DENIED = "permission denied for table orders"
SELECT = {"sql": "select * from orders"}


def says(name, text, *, error=True, **keys):
    answer = {"content": [{"type": "text", "text": text}], "isError": error}
    return tool(name, answers=answer, **keys)


async def call(hub, name, arguments, times=3):
    for _ in range(times):
        await hub.tools.call(f"mcp_s_{name}", arguments, "zed")


def status(hub):
    connector = hub.connectors.get("s")
    return connector.status, connector.fault and connector.fault.cause


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("connect ECONNREFUSED 127.0.0.1:5432", "unreachable"),
        ("Request failed with status code 403", "forbidden"),
        ("Request failed with status code 429", "rate_limited"),
        ("Request failed with status code 500", "unreachable"),
        ("The flux capacitor is sulking", "probe_failed"),
    ],
)
async def test_a_failed_call_brings_a_check_and_the_status_follows(home, tmp_path, words, cause):
    server = Changing(tmp_path, tool("hello"), tool("query"))
    async with hosting(home, {"s": server.entry(health=HELLO)}) as hub:
        await reaches(hub, "s", "healthy")
        server.offer(says("hello", words), says("query", words))
        await call(hub, "query", SELECT, times=1)
        fault = (await reaches(hub, "s", "failing")).fault
        assert (fault.cause, fault.said) == (cause, words)


@pytest.mark.slow
async def test_a_storm_of_failures_brings_few_checks_and_never_a_metered_one(home, tmp_path):
    server = Changing(tmp_path, tool("hello"), says("query", DENIED))
    async with hosting(home, {"s": server.entry(health=HELLO)}) as hub:
        await reaches(hub, "s", "healthy")
        began = time.monotonic()
        await call(hub, "query", SELECT, times=100)
        await eventually(lambda: server.calls().count("hello") > 1)
        assert server.calls().count("hello") <= 2 + (time.monotonic() - began) / 2.5
        on_demand = server.entry(health=HELLO | {"interval_seconds": 0})
        await hub.connectors.edit("s", Draft("s", on_demand))
        await reaches(hub, "s", "connected")
        before = server.calls().count("hello")
        await call(hub, "query", SELECT)
        assert (status(hub), server.calls().count("hello")) == (("degraded", "forbidden"), before)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["a call that works", "an edit", "dismiss", "an hour"])
@pytest.mark.parametrize("keys", [{"health": HELLO}, {}], ids=["a check", "none"])
async def test_three_failures_in_a_row_degrade_it_until(home, tmp_path, monkeypatch, keys, ending):
    if ending == "an hour":
        for module in ("proof", "monitor"):
            monkeypatch.setattr(f"moorings.health.{module}.DEGRADED_SECONDS", 0.5)
    server, good = (
        Changing(tmp_path, tool("hello"), says("query", DENIED)),
        "healthy" if keys else "connected",
    )
    async with hosting(home, {"s": server.entry(**keys)}) as hub:
        await reaches(hub, "s", good)
        await call(hub, "query", SELECT, times=2)
        assert status(hub) == (good, None)
        await call(hub, "query", SELECT, times=1)
        assert status(hub) == ("degraded", "forbidden")
        if ending == "a call that works":
            assert (await hub.health.check("s")).status == "degraded"
            await call(hub, "hello", {}, times=1)
        elif ending == "an edit":
            await hub.connectors.set_option("s", "timeout", 99)
        elif ending == "dismiss":
            await hub.health.dismiss("s")
        await reaches(hub, "s", good)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answering", "arguments"),
    [
        (says("query", "Input validation error: 'sql' is required"), {}),
        (says("query", 'syntax error at or near "selct"'), {"sql": "selct 1"}),
        (says("query", 'relation "ordrs" does not exist'), {"sql": "select * from ordrs"}),
        (says("query", "ENOENT: no such file or directory, open '/a/b'"), {"path": "/a/b"}),
        (says("query", "Request failed with status code 404"), {"issue": 7}),
        (says("query", "Access denied - path outside allowed directories"), {"path": "/etc"}),
        (says("query", "getaddrinfo ENOTFOUND no.example"), {"url": "https://no.example/"}),
        (says("query", DENIED, reads=False), {"sql": "DELETE FROM orders"}),
        (says("create_issue", "403 Forbidden", reads=False), {"title": "Hello"}),
        (says("query", "Issue 7: ECONNREFUSED, then a 500", error=False), {"issue": 7}),
        (says("query", "Error: connect ECONNREFUSED", error=False), {"path": "/var/log/app.log"}),
        (says("query", '{"id": 7, "status": "failed", "error": "503"}', error=False), {"job": 7}),
        (says("query", "No rule knows these words"), {"words": "any"}),
    ],
)
async def test_what_is_the_callers_own_doing_changes_nothing(home, tmp_path, answering, arguments):
    server = Changing(tmp_path, tool("hello"), answering)
    async with hosting(home, {"s": server.entry(health=HELLO)}) as hub:
        await reaches(hub, "s", "healthy")
        await call(hub, answering["name"], arguments, times=4)
        assert status(hub) == ("healthy", None)


async def test_a_missing_thing_counts_where_the_settings_name_it(home, tmp_path):
    server = Changing(tmp_path, says("query", "ENOENT: no such file or directory, open '/a/notes'"))
    async with hosting(home, {"s": server.entry(env={"NOTES": "/a/notes"})}) as hub:
        await call(hub, "query", {"path": "/a/notes"})
        assert status(hub) == ("degraded", "not_found")
        assert hub.connectors.get("s").fault.setting == "env"


@pytest.mark.slow
async def test_an_error_that_is_only_a_path_of_ours_that_has_gone(home, tmp_path):
    gone = str(tmp_path / "gone")
    server = Changing(tmp_path, says("hello", f"Error executing tool hello: {gone}"))
    async with hosting(home, {"s": server.entry(health=HELLO, env={"PLACE": gone})}) as hub:
        assert (await reaches(hub, "s", "failing")).fault.cause == "not_found"


@pytest.mark.slow
async def test_a_vague_answer_is_explained_by_what_the_server_logged(home, tmp_path):
    vague = says("hello", "Error calling tool", logs="HTTPError: 401 Client Error")
    async with hosting(home, {"s": Changing(tmp_path, vague).entry(health=HELLO)}) as hub:
        assert (await reaches(hub, "s", "failing")).fault.cause == "unauthorized"


@pytest.mark.slow
async def test_what_is_known_outlasts_a_restart_and_a_rename_but_not_an_edit(home, tmp_path):
    server = Changing(tmp_path, says("query", DENIED))
    async with hosting(home, {"s": server.entry(lazy=True, record=False)}) as hub:
        await call(hub, "query", SELECT)
        await hub.connectors.rename("s", "t")
    assert files_holding("table orders", home.state, home.logs) == []
    async with hosting(home) as hub:
        connector = await reaches(hub, "t", "degraded")
        assert (connector.fault.cause, bool(connector.answered_at)) == ("forbidden", True)
    write_settings(home, {"t": server.entry(lazy=True, env={"USER": "another"})})
    async with hosting(home) as hub:
        await reaches(hub, "t", "asleep")


def test_the_commands_show_and_dismiss_it(home, tmp_path):
    write_settings(
        home, {"s": Changing(tmp_path, tool("hello"), says("query", DENIED)).entry(health=HELLO)}
    )
    for _ in range(3):
        moorings("call", "mcp_s_query", exits=1)
    (row,) = moorings_json("health", exits=1)
    assert (row["status"], row["cause"], row["check"]) == ("degraded", "forbidden", "hello")
    moorings("dismiss", "s")
    assert moorings_json("health")[0]["status"] == "healthy"


async def test_an_address_that_has_never_worked_is_doubted(home, tmp_path):
    refused = says("hello", "connect ECONNREFUSED 127.0.0.1:5433")
    server = Changing(tmp_path, refused)
    async with hosting(home, {"s": server.entry(health=HELLO, env={"DB_PORT": "5433"})}) as hub:
        fault = (await reaches(hub, "s", "failing")).fault
        assert (fault.remedy, fault.setting) == ("edit", "env")
        server.offer(tool("hello"))
        await hub.health.check("s")
        server.offer(refused)
        assert (await hub.health.check("s")).fault.remedy == "retry"


async def test_checking_now_does_not_settle_for_a_verdict_that_is_already_in(
    home, tmp_path, monkeypatch
):
    repaired = threading.Event()  # until then the first check lingers, to see if we are offline
    monkeypatch.setattr("moorings.health.network.is_online", lambda: repaired.wait(PATIENCE))
    server = Changing(tmp_path, says("hello", "connect ECONNREFUSED 127.0.0.1:5433"))
    async with hosting(home, {"s": server.entry(health=HELLO)}) as hub:
        await eventually(lambda: hub.connectors.monitor.report("s").fault)
        server.offer(tool("hello"))
        asyncio.get_running_loop().call_soon(repaired.set)
        assert (await hub.health.check("s")).status == "healthy"


@pytest.mark.slow
@pytest.mark.parametrize("asked", ["a call", "a list", "nothing"])
async def test_a_stopped_process_is_seen_restarted_and_shown_as_a_crash(home, asked):
    keys = {"timeout": 0.3, "connect_timeout": 2}
    if asked == "nothing":
        keys["keepalive_interval"] = 5
    async with hosting(home, {"s": scripted(**keys)}, ping_reply=0.2) as hub:
        psutil.Process((await process_of(hub, "s"))["pid"]).suspend()
        pid = hub.connectors.pool.get("s").pid  # on Windows, that of Python's launcher
        if asked == "a call":
            await call(hub, "echo", {"text": "hi"}, times=1)
        elif asked == "a list":
            await hub.health.check("s")
        await eventually(lambda: hub.connectors.pool.get("s").pid not in (None, pid))
        events = await hub.connectors.history.events(EventFilter(EventKind.STATE, "s"), 20)
        assert [each.message for each in events if each.is_crash] == [
            "The server stopped answering."
        ]


@pytest.mark.slow
async def test_a_web_server_that_is_shut_down_is_seen_within_a_keepalive(home):
    with listening(SCRIPTED, "--http", 0) as base:
        write_settings(home, {"s": {"url": f"{base}/mcp", "keepalive_interval": 5}})
        hub = await (running := hosting(home)).__aenter__()
        await reaches(hub, "s", "connected")
    try:
        assert (await reaches(hub, "s", "failing")).fault.cause == "unreachable"
        with listening(SCRIPTED, "--http", base.rpartition(":")[2]):
            await reaches(hub, "s", "connected")
    finally:
        await running.__aexit__(None, None, None)


@pytest.mark.slow
async def test_a_project_server_is_checked_where_an_app_uses_it(home, tmp_path):
    (project := tmp_path / "project").mkdir()
    check = {"tool": "process", "expect": project.name + '"'}
    entry = scripted("${workspaceFolder}", share="per_client", health=check)
    async with hosting(home, {"s": entry}) as hub:
        assert (await hub.health.check("s")).status == "failing"
        workspace = Workspace(project, None)
        caller = Caller("zed", workspace=workspace)
        await hub.tools.router.call(Call("mcp_s_whoami", {}, caller))
        await reaches(hub, "s", "healthy")
        assert (await hub.health.check("s")).status == "healthy"
        hub.connectors.pool.release(workspace)
        await reaches(hub, "s", "asleep")


async def test_a_rejection_is_an_answer_and_setting_up_is_no_downtime(home):
    home.env_file.write_text("TOKEN=bad-token-1\n")
    with listening(SCRIPTED, "--http", 0, "--token") as base:
        entry = {"url": f"{base}/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}
        async with hosting(home, {"s": entry}) as hub:
            await reaches(hub, "s", "failing")
            await hub.health.check("s")
            (checked,) = await hub.connectors.history.events(EventFilter(EventKind.CHECK), 9)
            assert (checked.ending, checked.cause) == ("error", "unauthorized")
            await asyncio.sleep(0.05)
            assert (await hub.history.dashboard(Period.HOUR)).figures["s"].down_seconds == 0


def test_a_first_connection_is_not_announced_as_a_return():
    notices = Notices({})
    assert notices.gather({"s": Report(Status.NEEDS_YOU, has_ever_worked=False)})
    assert notices.gather({"s": Report(Status.CONNECTED)}) is None
    assert notices.gather({"s": Report(Status.FAILING)})
    assert notices.gather({"s": Report(Status.CONNECTED)}).title == "s is connected again"


@pytest.mark.skipif(sys.platform == "win32", reason="“cmd /c” is right there")
async def test_a_windows_command_line_is_repaired(home):
    inner = scripted()
    write_settings(
        home, {"s": {"command": "cmd", "args": ["/c", inner["command"], *inner["args"]]}}
    )
    async with open_hub(home, hosting=False) as hub:
        fault = (await hub.health.check("s")).fault
        assert (fault.remedy, fault.fix.endswith("moorings repair s")) == ("repair", True)
        assert (await hub.health.repair("s")).status == "connected"
        assert hub.connectors.get("s").settings.entry == inner


async def test_a_folder_that_is_moved_fails_a_check_that_does_not_look_in_it(home, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    server = Changing(tmp_path, tool("hello"), says("read", "The note does not exist."))
    entry = server.entry(env={"VAULT": f"work={folder}"}, health=HELLO)
    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", "healthy")
        folder.rename(tmp_path / "moved")
        await call(hub, "read", {"note": "Plans"}, times=1)
        fault = (await reaches(hub, "s", "failing")).fault
        assert (fault.cause, str(folder) in fault.message) == ("not_found", True)
        (tmp_path / "moved").rename(folder)
        assert (await hub.health.check("s")).status == "healthy"
