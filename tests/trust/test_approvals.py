import asyncio

import pytest

from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.connectors.guards import loosened
from moorings.history.model import EventFilter, EventKind, Period
from moorings.hub.hub import open_hub
from moorings.settings.parsing import parse_server
from moorings.settings.trust import trust_of
from moorings.tools.policies import Caller
from moorings.tools.router import Call
from moorings.tools.trust.approvals import Decision
from tests.support.core import hosting, reaches
from tests.support.database import spoil_database
from tests.support.servers import Journal, eventually, scripted, text_of, write_settings

NOTE = "mcp_s_write_note"


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")


@pytest.fixture
def servers(journal):
    return {"s": scripted(*journal.flags, trust="untrusted")}


async def waiting_call(hub, app="cursor", name=NOTE, **arguments):
    """Start a call, and return it with its request."""
    asked = []
    call = asyncio.create_task(hub.tools.call(name, arguments, app, on_waiting=asked.append))
    await eventually(lambda: asked or call.done())
    assert asked, call.result()
    return call, asked[0]


@pytest.mark.slow
async def test_a_call_runs_only_after_a_yes_and_once_means_once(home, servers, journal):
    async with hosting(home, servers) as hub:
        assert text_of(await hub.tools.call("mcp_s_echo", {"text": "hi"})) == "hi"
        call, request = await waiting_call(hub, text="a note")
        assert (request.app, request.server, request.tool) == ("cursor", "s", "write_note")
        assert request.arguments == {"text": "a note"}
        await eventually(lambda: hub.snapshot.approvals == (request,))
        assert journal.calls() == ["echo"]

        await hub.approvals.answer(request.id, Decision.ALLOW_ONCE)
        assert hub.snapshot.approvals == ()
        assert text_of(await call) == "done"
        with pytest.raises(NotFoundError, match="No call is waiting"):
            await hub.approvals.answer(request.id, Decision.ALLOW_ONCE)

        call, request = await waiting_call(hub)
        await hub.approvals.answer(request.id, Decision.DENY)
        assert "the user denied it" in text_of(await call)
        assert journal.calls() == ["echo", "write_note"]


@pytest.mark.slow
async def test_always_is_for_one_app_and_tool_lasts_and_can_be_taken_back(home, servers):
    async with hosting(home, servers) as hub:
        first, request = await waiting_call(hub)
        twin, _ = await waiting_call(hub)
        other_app, _ = await waiting_call(hub, "zed")
        other_tool, _ = await waiting_call(hub, name="mcp_s_reply")
        await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        assert [text_of(await first), text_of(await twin)] == ["done", "done"]
        assert len(hub.approvals.waiting()) == 2
    assert all(result["isError"] for result in await asyncio.gather(other_app, other_tool))

    async with hosting(home) as hub:
        assert text_of(await hub.tools.call(NOTE, {}, "cursor")) == "done"
        (grant,) = hub.snapshot.grants
        assert (grant.app, grant.server, grant.tool) == ("cursor", "s", "write_note")
        await hub.approvals.revoke(grant.id)
        assert hub.snapshot.grants == ()
        call, _ = await waiting_call(hub)
        call.cancel()


@pytest.mark.slow
async def test_always_does_not_pass_to_another_server_of_the_same_name(home, servers):
    async with hosting(home, servers) as hub:
        call, request = await waiting_call(hub)
        await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        await call
    async with hosting(home, {"s": scripted("another", trust="untrusted")}) as hub:
        call, _ = await waiting_call(hub)
        assert hub.snapshot.grants == ()
        call.cancel()


async def test_an_always_that_cannot_be_saved_leaves_the_call_waiting(home, servers, journal):
    async with hosting(home, servers) as hub:
        call, request = await waiting_call(hub)
        spoil_database(home)
        with pytest.raises(MooringsError, match="could not be saved"):
            await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        assert (hub.approvals.waiting(), journal.calls()) == ((request,), [])
        call.cancel()


async def test_a_cancelled_call_withdraws_its_request(home, servers, journal):
    async with hosting(home, servers) as hub:
        call, request = await waiting_call(hub)
        call.cancel()
        with pytest.raises(NotFoundError):
            await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        await eventually(lambda: not hub.snapshot.approvals)
        assert (journal.calls(), hub.snapshot.grants) == ([], ())


@pytest.mark.slow
async def test_no_answer_in_time_is_a_denial(home, journal):
    async with hosting(
        home, {"s": scripted(*journal.flags, trust="untrusted", timeout=0.2)}
    ) as hub:
        result = await hub.tools.call(NOTE, {})
        assert result["isError"]
        assert "no answer came in time" in text_of(result)
        assert (journal.calls(), hub.approvals.waiting()) == ([], ())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda hub: hub.tools.switch("s", ["write_note"], False), "is switched off"),
        (lambda hub: hub.connectors.set_enabled("s", False), "is turned off"),
        (lambda hub: hub.connectors.remove("s"), "no longer offered"),
        (
            lambda hub: hub.settings.set_preference("apps", {"zed": {"without": ["mcp-s"]}}),
            "no longer offered",
        ),
    ],
)
async def test_a_request_ends_with_what_it_rested_on(home, servers, journal, change, reason):
    async with hosting(home, servers) as hub:
        await reaches(hub, "s", "connected")
        call = asyncio.create_task(hub.serving.call(Call(NOTE, {}, Caller.of("zed"))))
        await eventually(hub.approvals.waiting)
        await change(hub)
        assert reason in text_of(await call)
        assert (journal.calls(), hub.approvals.waiting()) == ([], ())


@pytest.mark.slow
async def test_switches_are_checked_again_after_the_yes(home, servers, journal, monkeypatch):
    async with hosting(home, servers) as hub:
        call, request = await waiting_call(hub)
        monkeypatch.setattr("moorings.tools.trust.approvals.Approvals.recheck", lambda self: None)
        await hub.tools.switch("s", ["write_note"], False)
        await hub.approvals.answer(request.id, Decision.ALLOW_ONCE)
        assert "is switched off" in text_of(await call)
        assert journal.calls() == []


async def test_secrets_are_blanked_in_the_request_and_reach_the_server(home, journal):
    home.env_file.write_text("API_KEY=good-4f9a8b7c6d5e\n")
    entry = scripted(*journal.flags, trust="untrusted", env={"API_KEY": "${API_KEY}"})
    async with hosting(home, {"s": entry}) as hub:
        call, request = await waiting_call(hub, text="key good-4f9a8b7c6d5e")
        assert request.arguments == {"text": "key [REDACTED]"}
        await hub.approvals.answer(request.id, Decision.ALLOW_ONCE)
        await call
        assert journal("tools/call")[0]["params"]["arguments"]["text"] == "key good-4f9a8b7c6d5e"


async def test_an_app_in_a_loop_cannot_bury_the_others(home, servers):
    async with hosting(home, servers) as hub:
        await reaches(hub, "s", "connected")
        calls = [asyncio.create_task(hub.tools.call(NOTE, {}, "loop")) for _ in range(21)]
        assert "too many" in text_of(await calls[-1])
        other, _ = await waiting_call(hub, "zed")
    await asyncio.gather(other, *calls)


async def test_with_nobody_to_ask_the_call_is_refused_at_once(home, servers, journal):
    write_settings(home, servers)
    async with open_hub(home, hosting=False) as hub:
        result = await hub.tools.call(NOTE, {})
    assert result["isError"]
    assert "moorings approvals allow" in text_of(result)
    assert journal.calls() == []


@pytest.mark.slow
async def test_every_call_can_be_made_to_ask_and_no_always_skips_that(home, servers, journal):
    async with hosting(home, servers) as hub:
        call, request = await waiting_call(hub)
        await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
        await call
        earlier, _ = await waiting_call(hub, "zed")
        await hub.connectors.set_trust("s", "every_call")
        assert (await earlier)["isError"]
        assert await hub.tools.grants() == ()
        for name in ("mcp_s_echo", NOTE, "mcp_s_echo"):
            call, request = await waiting_call(hub, name=name, text="hi")
            with pytest.raises(UsageError, match="can only be allowed once"):
                await hub.approvals.answer(request.id, Decision.ALLOW_ALWAYS)
            await hub.approvals.answer(request.id, Decision.ALLOW_ONCE)
            assert not (await call).get("isError")
        await hub.connectors.rename("s", "t")

    async with hosting(home) as hub:
        call, request = await waiting_call(hub, name="mcp_t_echo")
        await hub.approvals.answer(request.id, Decision.DENY)
        await call
        assert journal.calls() == ["write_note", "echo", "write_note", "echo"]
        strict = hub.connectors.get("t").settings.entry
        assert (strict["trust"], strict["confirm_every_call"]) == ("untrusted", True)
        await hub.connectors.set_trust("t", "untrusted")
        assert text_of(await hub.tools.call("mcp_t_echo", {"text": "hi"})) == "hi"
        pair = ({"mcp_servers": {"t": e}} for e in (strict, hub.connectors.get("t").settings.entry))
        assert loosened(*pair) == ["t no longer asks before the tools that it marks read-only."]


@pytest.mark.parametrize(
    ("keys", "level", "warns"),
    [
        ({"confirm_every_call": True, "trust": "full"}, "every_call", False),
        ({"confirm_every_call": "alwys"}, "every_call", True),
        ({"confirm_every_call": False, "trust": "untrusted"}, "untrusted", False),
        ({"trust": "every_call"}, "untrusted", True),  # as in Hermes
        ({"confirm_evry_call": True}, "full", True),
    ],
)
def test_the_stricter_key_wins_and_a_slip_is_a_warning_about_a_guard(keys, level, warns):
    server = parse_server("s", {"command": "x", **keys})
    assert (trust_of(server), server.trusted) == (level, level == "full")
    assert [each.is_guard for each in server.warnings] == [True] * warns


async def test_a_denial_is_no_failure_and_the_history_speaks_to_the_user(home, servers):
    async with hosting(home, servers) as hub:
        call, request = await waiting_call(hub)
        await hub.approvals.answer(request.id, Decision.DENY)
        await call
        await hub.tools.switch("s", ["echo"], False)
        assert "The user can" in text_of(await hub.tools.call("mcp_s_echo", {}, "cursor"))

        async def calls(**wanted):
            rows = await hub.history.as_json(
                EventFilter(EventKind.CALL, **wanted), 9, private=False
            )
            return [(each["outcome"], each["cause"], each["message"]) for each in rows]

        off = ("refused", None, "The tool is switched off, for every app.")
        assert await calls() == [off, ("refused", "denied", "You denied it.")]
        assert await calls(failed=True) == [off]
        figures = (await hub.history.dashboard(Period.DAY)).figures["s"]
        assert (figures.calls, figures.errors) == (2, 1)
        errors = {each.name: each.errors for each in (await hub.history.usage("s")).tools}
        assert errors == {"echo": 1, "write_note": 0}
