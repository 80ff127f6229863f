"""The store by itself: what it keeps, for how long, and what it does with a bad file."""

import csv
import json
import os
import sqlite3
import statistics
import sys
import time
from functools import partial

import pytest

from moorings.base.errors import MooringsError
from moorings.base.status import Status
from moorings.history.capping import MAX_CHARACTERS, capped_json
from moorings.history.model import (
    BarStatus,
    CallPayload,
    Event,
    EventFilter,
    EventKind,
    EventOutcome,
    HistoryOptions,
    NewEvent,
    Period,
    StatusSpan,
    read_history_options,
)
from moorings.history.store import History, history_path
from moorings.secrets.redaction import Redactor
from moorings.settings.parsing import parse_settings, read_config

DAY = 86_400
SECRET = "dummy-key-4f9a8b7c6d5e"


@pytest.fixture
def redactor():
    return Redactor()


@pytest.fixture
async def history(home, redactor):
    store = History(home, redactor)
    yield store
    await store.close()


def call(history, ago=0, result=None, server="s", **fields):
    fields = {"app": "cursor", "tool": "read", "ms": 5.0} | fields
    event = Event(time.time() - ago, EventKind.CALL, server, **fields)
    history.add(partial(NewEvent, event, CallPayload({"q": 1}, result) if result else None))


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.state.glob("history*"))


async def test_each_of_a_long_batch_keeps_its_own_result(history):
    for n in range(200):
        call(history, tool=str(n), result={"n": n} if n % 3 else None)
    events = await history.events(EventFilter(), 999)
    assert [event.tool for event in events] == [str(n) for n in reversed(range(200))]
    for event in events[::7]:
        n, exchange = int(event.tool), await history.exchange(event.id)
        assert (exchange and exchange.result) == ({"n": n} if n % 3 else None)


async def test_filters_combine_and_pages_follow_on(history):
    call(history, tool="first")
    call(history, tool="second", app="zed", ending=EventOutcome.ERROR, said="50%_off", result="x")
    call(history, tool="third", server="other")
    history.add(partial(NewEvent, Event(time.time(), EventKind.CHECK, "s", tool="probe")))

    async def tools(limit=9, before=None, **wanted):
        return [event.tool for event in await history.events(EventFilter(**wanted), limit, before)]

    assert await tools() == ["probe", "third", "second", "first"]
    assert await tools(kind=EventKind.CALL, server="s") == ["second", "first"]
    assert await tools(kind=EventKind.CHECK, server="s") == ["probe"]
    assert await tools(failed=True, app="zed") == await tools(words="ZED %_") == ["second"]
    assert await tools(words="' OR 1=1 --") == []
    assert await tools(limit=1, before=3) == ["second"]
    assert await history.names("app") == ["cursor", "zed"]


async def test_requests_and_results_expire_after_a_day_and_leave_the_disk(history, home):
    call(history, ago=DAY + 5, result="old diary", ending=EventOutcome.ERROR, said="old diary")
    call(history, ago=DAY - 500, result="new diary")
    new, old = await history.events(EventFilter(), 9)
    assert (await history.exchange(old.id), old.said) == (None, "")
    assert (await history.exchange(new.id)).result == "new diary"

    next_run = History(home, Redactor())
    await next_run.condition()
    await next_run.close()
    assert b"new diary" in on_disk(home)
    assert b"old diary" not in on_disk(home)


async def test_events_past_the_age_limit_go(history):
    for days in (9, 8, 2):
        call(history, ago=days * DAY, tool=f"{days} days")
    await history.condition()
    history.follow(HistoryOptions(days=7))
    assert [event.tool for event in await history.events(EventFilter(), 9)] == ["2 days"]


@pytest.mark.slow
async def test_it_stays_within_its_size_and_drops_results_before_events(history):
    history.follow(HistoryOptions(megabytes=1))
    for _ in range(150):
        call(history, result="x" * 20_000)
    events = await history.events(EventFilter(), 999)
    assert (await history.condition()).size < 1_000_000
    assert len(events) == 150
    assert await history.exchange(events[0].id)
    assert await history.exchange(events[-1].id) is None

    for number in range(6000):
        call(history, tool=f"{number:0150}")
    assert (await history.condition()).size < 1_000_000
    assert (await history.events(EventFilter(), 1))[0].tool.endswith("5999")


@pytest.mark.skipif(sys.platform == "win32", reason="there the user's own folder decides")
async def test_only_the_user_can_read_it_or_an_export(history, home, tmp_path):
    call(history)
    await history.export(EventFilter(), tmp_path / "out.json", private=False)
    for file in (history_path(home), tmp_path / "out.json"):
        assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 500,
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b"CREATE TABLE events", b"CREATE T\xffBLE events"),
        lambda data: data.replace(b"tool TEXT", b"toil TEXT"),
    ],
)
async def test_a_damaged_file_is_started_afresh(history, home, damage):
    call(history, tool="before")
    await history.condition()
    history_path(home).write_bytes(damaged := damage(history_path(home).read_bytes()))
    call(history, tool="after")
    assert [event.tool for event in await history.events(EventFilter(), 9)] == ["after"]
    assert (await history.condition()).damaged_at
    assert len((home.state / "history.damaged.sqlite").read_bytes()) == len(damaged)


@pytest.mark.parametrize("reason", ["a day passes", "recording is turned off", "it is cleared"])
async def test_a_damaged_file_is_set_aside_only_until(history, home, reason):
    home.state.mkdir()
    history_path(home).write_text("not a database" * 500)
    call(history)
    await history.condition()
    aside = home.state / "history.damaged.sqlite"
    history.follow(HistoryOptions(days=29))
    await history.condition()
    assert aside.read_text() == "not a database" * 500
    if reason == "a day passes":
        os.utime(aside, (time.time() - 86_401,) * 2)
        history.follow(HistoryOptions())  # new options make it look at once
    elif reason == "recording is turned off":
        history.follow(HistoryOptions(unrecorded=frozenset("s")))
    else:
        await history.clear()
    await history.condition()
    assert not aside.exists()


async def test_a_garbled_row_is_damage_too(history, home):
    history.add(partial(NewEvent, Event(time.time(), EventKind.STATE, "s", status=Status.HEALTHY)))
    await history.condition()
    history_path(home).write_bytes(history_path(home).read_bytes().replace(b"healthy", b"wealthy"))
    assert await history.last_statuses() == {}
    assert (await history.condition()).damaged_at


async def test_a_newer_file_is_left_alone_until_it_is_cleared(history, home):
    home.state.mkdir()
    connection = sqlite3.connect(history_path(home))
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = on_disk(home)
    call(history)
    assert "newer Moorings" in (await history.condition()).trouble
    assert on_disk(home) == before
    await history.clear()
    call(history)
    assert len(await history.events(EventFilter(), 9)) == 1


async def test_a_full_disk_is_named_and_recording_resumes(history, monkeypatch):
    call(history)
    await history.condition()
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then reports a full disk
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_no_room)
        call(history, result="x" * 20_000)
        assert "disk is full" in (await history.condition()).trouble
    call(history)
    assert (await history.condition()).trouble is None
    assert len(await history.events(EventFilter(), 9)) == 2


async def test_figures_count_only_the_time_that_was_seen(history):
    starts = Period.DAY.starts(time.time())
    for status, bar in ((Status.HEALTHY, 10), (Status.HEALTHY, 11), (Status.CONNECTED, 12)):
        history.add(partial(StatusSpan, "s", status, starts[bar], starts[bar + 1], bar))
    history.add(partial(StatusSpan, "s", Status.FAILING, starts[20] - 900, starts[20] + 900))
    history.add(partial(StatusSpan, "s", Status.ASLEEP, starts[30], starts[40]))
    figures = (await history.figures(Period.DAY))["s"]
    seen = {bar.start: bar.seen for bar in figures.bars if bar.seen is not BarStatus.NOTHING}
    expected = {10: "working", 11: "working", 12: "listed", 19: "failing", 20: "failing"}
    assert seen == {starts[bar]: word for bar, word in expected.items()}
    assert (figures.uptime, figures.peak_memory) == (0.75, 12)


async def test_the_median_is_within_six_percent_across_batches(history):
    times = [1.07**power for power in range(151)]
    for ms in times:
        call(
            history, ago=ms / 20, ms=ms, ending=EventOutcome.ERROR if ms > 1000 else EventOutcome.OK
        )
        if ms < 2:
            await history.condition()
    call(history, ms=300_000, ending=EventOutcome.NO_ANSWER, cause="timeout")
    for period in Period:
        figures = (await history.figures(period))["s"]
        assert figures.median_ms == pytest.approx(statistics.median(times), rel=0.06)
        assert (figures.calls, figures.errors) == (152, 1 + sum(ms > 1000 for ms in times))


async def test_an_export_has_no_request_result_or_error_text_unless_asked(history, tmp_path):
    call(
        history,
        result="my diary",
        ending=EventOutcome.ERROR,
        said="=my diary",
        message="It failed.",
    )
    for name in ("out.json", "out.csv"):
        assert await history.export(EventFilter(), tmp_path / name, private=False) == 1
        assert "diary" not in (tmp_path / name).read_text()
        await history.export(EventFilter(), tmp_path / name, private=True)
    exported = json.loads((tmp_path / "out.json").read_text())
    assert (exported["version"], exported["events"][0]["result"]) == (1, "my diary")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["error"], row["request"]) == ("'=my diary", '{"q": 1}')
    with pytest.raises(MooringsError, match="could not be written"):
        await history.export(EventFilter(), tmp_path / "missing/out.json", private=False)


async def test_a_value_that_became_a_secret_later_is_blanked_on_the_way_out(history, redactor):
    call(history, result=SECRET, ending=EventOutcome.ERROR, said=SECRET)
    await history.condition()
    redactor.learn(SECRET)
    (event,) = await history.events(EventFilter(), 9)
    assert event.said == (await history.exchange(event.id)).result == "[REDACTED]"


@pytest.mark.parametrize(
    "value",
    [
        {"content": [{"text": SECRET * 100_000}], "isError": True},
        [SECRET] * 100_000,
        {f"{SECRET}{number}": number for number in range(20_000)},
        json.loads("[" * 400 + "]" * 400),
        {"half": "\ud83d", "nan": float("nan"), "password": "dummy-never-told"},
        *("x" * (MAX_CHARACTERS * 3 // 4 - cut) + SECRET for cut in (10, 15, 20)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_whatever_is_kept_is_small_valid_json_with_no_piece_of_a_secret(value, redactor):
    redactor.learn(SECRET)
    kept = capped_json(value, redactor)
    assert len(kept.encode()) < MAX_CHARACTERS * 1.1
    assert "dummy" not in kept
    assert type(json.loads(kept, parse_constant=pytest.fail)) is type(value)
    assert ("isError" in kept) == ("isError" in value)


def test_bad_settings_are_named_and_a_bad_record_value_keeps_nothing():
    text = """
mcp_servers: {a: {command: x, record: nope}, b: {command: x, record: true}, c: {command: x}}
moorings: {notifications: off, history: {days: 0, megabytes: 40, day: 3}}
"""
    settings = parse_settings(read_config(text))
    options = read_history_options(settings)
    assert (options.days, options.megabytes, options.notifications) == (30, 40, False)
    assert options.unrecorded == {"a"}
    assert "“moorings.history.days” should be a number" in settings.warnings[0].message
    assert "Did you mean “days”" in settings.warnings[1].message
