"""What reaches the history from a running core, and from the commands."""

import asyncio
import contextlib
import json

import pytest

from moorings.base.errors import MooringsError
from moorings.history.model import EventFilter, EventKind, Period
from moorings.history.store import history_path
from tests.support.commands import RawApp, moorings, moorings_json, serving
from tests.support.core import hosting, reaches
from tests.support.files import files_holding
from tests.support.servers import PATIENCE, eventually, scripted, text_of, write_settings

SECRET = "dummy-key-4f9a8b7c6d5e"
CALLS = EventFilter(EventKind.CALL)


@pytest.mark.slow
async def test_every_ending_of_a_call_is_recorded(home, journal):
    entry = scripted(*journal.flags, tools={"exclude": ["big"]})
    async with hosting(home, {"s": entry}) as hub:
        await reaches(hub, "s", "connected")
        await hub.tools.call("mcp_s_echo", {"text": "hello"}, "cursor")
        failure = {"content": [{"type": "text", "text": "No such page"}], "isError": True}
        await hub.tools.call("mcp_s_reply", {"result": failure})
        with contextlib.suppress(MooringsError):
            await hub.tools.call("mcp_s_reply", {"error": {"code": -1, "message": "Broke"}})
        await hub.tools.call("mcp_s_big", {})
        with contextlib.suppress(MooringsError):
            await hub.tools.call("mcp_s_invented", {})
        sleeping = asyncio.create_task(hub.tools.call("mcp_s_sleep", {"seconds": 30}))
        await eventually(lambda: "sleep" in journal.calls())
        sleeping.cancel()
        await asyncio.wait([sleeping])
        await hub.tools.call("mcp_s_crash", {})
        events = (await hub.history.events(CALLS, 99))[::-1]
        exchange = await hub.history.exchange(events[0].id)
        figures = (await hub.history.dashboard(Period.HOUR)).figures["s"]
    assert [(event.tool, event.ending, event.said) for event in events] == [
        ("echo", "ok", ""),
        ("reply", "error", "No such page"),
        ("reply", "error", "Broke"),
        ("big", "refused", ""),
        ("mcp_s_invented", "refused", ""),
        ("sleep", "cancelled", ""),
        ("crash", "no_answer", ""),
    ]
    assert (events[0].app, events[-1].cause) == ("cursor", "exited")
    assert exchange.request == {"name": "mcp_s_echo", "arguments": {"text": "hello"}}
    assert text_of(exchange.result) == "hello"
    assert (figures.calls, figures.errors) == (6, 4)


async def test_a_rejected_key_in_an_ordinary_result_is_a_failed_call(home):
    async with hosting(home, {"s": scripted("--needs-key", "text")}) as hub:
        await reaches(hub, "s", "connected")
        await hub.tools.call("mcp_s_whoami", {})
        (event,) = await hub.history.events(CALLS, 9)
    assert (event.ok, event.cause) == (False, "unauthorized")


@pytest.mark.slow
async def test_checks_and_changes_are_recorded_and_a_restart_repeats_no_change(home):
    servers = {"s": scripted(health={"tool": "whoami", "expect": "nobody"})}
    since = []
    for starts in (1, 2):
        async with hosting(home, servers) as hub:
            await reaches(hub, "s", "failing")  # which is remembered, before any new check
            checks = EventFilter(EventKind.CHECK, server="s")
            async with asyncio.timeout(PATIENCE):
                while len(await hub.history.events(checks, 9)) < starts:
                    await asyncio.sleep(0.05)
            since.append((await hub.history.dashboard(Period.DAY)).last_statuses["s"].since)
            events = await hub.history.events(EventFilter(server="s"), 9)
    assert [(event.kind, event.status, event.cause) for event in events] == [
        ("check", "", "probe_failed"),
        ("state", "failing", "probe_failed"),
        ("check", "", "probe_failed"),
    ]
    assert since[0] == since[1]


async def test_record_false_keeps_no_request_or_result_and_drops_the_earlier_ones(home):
    async with hosting(home, {"s": scripted()}) as hub:
        await reaches(hub, "s", "connected")
        await hub.tools.call("mcp_s_echo", {"text": "dear diary"})
        await hub.history.condition()
        assert files_holding("dear diary", home.path) == ["history.sqlite"]
        await hub.connectors.set_option("s", "record", False)
        failure = {"content": [{"type": "text", "text": "dear diary"}], "isError": True}
        await hub.tools.call("mcp_s_reply", {"result": failure})
        events = await hub.history.events(CALLS, 9)
    assert [event.ok for event in events] == [False, True]
    assert files_holding("dear diary", home.path) == []


async def test_a_call_cut_off_by_removing_an_unrecorded_connector_stays_private(home, journal):
    async with hosting(home, {"s": scripted(*journal.flags, record=False)}) as hub:
        await reaches(hub, "s", "connected")
        note = {"text": "dear diary", "seconds": 30}
        calling = asyncio.create_task(hub.tools.call("mcp_s_write_note", note))
        await eventually(journal.calls)
        await hub.connectors.remove("s")
        await calling
        assert len(await hub.history.events(CALLS, 9)) == 1
    assert files_holding("dear diary", home.path) == []


async def test_a_history_that_cannot_be_opened_stops_no_call(home):
    history_path(home).mkdir(parents=True)
    async with hosting(home, {"s": scripted()}) as hub:
        await reaches(hub, "s", "connected")
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "hi"})) == "hi"
        dashboard = await hub.history.dashboard(Period.DAY)
    assert "nothing is being recorded" in dashboard.history.trouble
    assert dashboard.memory["s"] > 1_000_000


@pytest.mark.slow
@pytest.mark.parametrize("source", ["variable", "literal"])
async def test_an_echoed_secret_is_in_no_log_database_export_or_report(home, tmp_path, source):
    home.env_file.write_text(f"KEY={SECRET}\n" if source == "variable" else "")
    env = {"API_KEY": "${KEY}" if source == "variable" else SECRET}
    saying = ("--say", "Error: cannot use $API_KEY")
    servers = {
        "result": scripted(*saying, env=env),
        "error": scripted("--needs-key", "isError", env=env, health={"tool": "whoami"}),
        "rpc": scripted("--needs-key", "rpc", env=env, health={"tool": "whoami"}),
        "stderr": scripted(*saying, "--exit", 1, env=env),
    }
    async with hosting(home, servers) as hub:
        await hub.health.check_all()
        assert SECRET in text_of(await hub.tools.call("mcp_result_process", {}))
        await hub.tools.call("mcp_result_echo", {"text": SECRET})
        await hub.tools.call("mcp_error_whoami", {})
        for name in ("mcp_rpc_whoami", f"mcp_result_{SECRET}"):
            with contextlib.suppress(MooringsError):
                await hub.tools.call(name, {})
        for name in ("all.json", "all.csv"):
            await hub.history.export(EventFilter(), tmp_path / name, private=True)
        (tmp_path / "doctor").write_text(str(await hub.doctor.examine()))
    own_file = ".env" if source == "variable" else "config.yaml"
    assert files_holding(SECRET, home.path, tmp_path) == [own_file]
    blanked = {"history.sqlite", "all.json", "all.csv", "doctor", "result.log", "stderr.log"}
    assert blanked <= set(files_holding("[REDACTED]", home.path, tmp_path))


def test_activity_lists_calls_from_every_route_with_or_without_a_host(home, tmp_path):
    write_settings(home, {"s": scripted(health={"tool": "whoami"})})
    moorings("call", "mcp_s_echo", '{"text": "alone"}')
    with serving():
        with RawApp("--app", "cursor") as app:
            app.call("mcp_s_reply", error={"code": -1, "message": "Broke"})
        newest, oldest = moorings_json("activity", "--server", "s")
        assert "check whoami" in moorings("activity", "--all").stdout
        assert "alone" in moorings("activity", "--private").stdout
        moorings("activity", "--export", "out.json", "--failed", cwd=tmp_path)
        assert "Did you mean" in moorings("activity", "--server", "ss", exits=3).stderr
        moorings("activity", "--clear", "--server", "s", exits=2)
        moorings("activity", "--clear")
        assert moorings_json("activity") == []
    contract = ("app", "server", "tool", "ok", "error")
    assert [newest[key] for key in contract] == ["cursor", "s", "reply", False, "Broke"]
    assert [oldest[key] for key in contract] == ["command line", "s", "echo", True, None]
    assert newest["time"] > oldest["time"]
    assert oldest["ms"] > 0
    assert "request" not in oldest
    assert len(json.loads((tmp_path / "out.json").read_text())["events"]) == 1
