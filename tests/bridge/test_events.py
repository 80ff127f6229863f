"""Each new message is one event, whatever happens to the bridge or to the store."""

import asyncio
import os
import sqlite3

import pytest

from moorings.bridge import intake
from moorings.bridge.database import HermesDatabase
from tests.support.hermes import Store, bridging


async def test_history_is_not_replayed_and_news_comes_in_pages(home, store):
    async with bridging(home, store.folder) as bridge:
        nothing, start = await bridge.news()
        assert nothing == []
        id = store.say("s1", "x" * 600, role="assistant", at=4e9)
        store.say("s1", "a result", role="tool")
        store.say("s1", "written later, with an earlier time")
        first = await bridge.events_poll(after_cursor=start, limit=1)
        assert first["events"] == [
            {
                "cursor": first["next_cursor"],
                "type": "message",
                "session_key": "ops",
                "role": "assistant",
                "content": "x" * 500,
                "timestamp": "4000000000.0",
                "message_id": str(id),
            }
        ]
        second, end = await bridge.news(first["next_cursor"])
        assert second == ["written later, with an earlier time"]
        assert await bridge.news(end) == ([], end)


async def test_a_cursor_outlives_the_bridge_and_the_session(home, store, monkeypatch):
    monkeypatch.setattr(intake, "_BATCH", 7)
    async with bridging(home, store.folder) as bridge:
        store.say("s1", "seen")
        _, cursor = await bridge.news()
    missed = [str(number) for number in range(30)]
    for text in missed:
        store.say("s1", text)
    store.run("UPDATE sessions SET ended_at = 1")
    async with bridging(home, store.folder) as bridge:
        assert (await bridge.news(cursor, limit=200))[0] == missed
        assert (await bridge.news(0))[0] == []


async def test_two_bridges_agree_on_every_cursor(home, store):
    async with bridging(home, store.folder) as one, bridging(home, store.folder) as other:
        store.say("s1", "hello")
        first, second = await asyncio.gather(one.events_poll(), other.events_poll())
    assert first == second
    assert len(first["events"]) == 1


@pytest.mark.parametrize("how", [{}, {"compacting": True}, {"into": "s2"}])
async def test_a_rewritten_transcript_is_neither_replayed_nor_lost(home, store, how):
    async with bridging(home, store.folder) as bridge:
        store.say("s1", "ok", at=4e9)
        store.say("s1", "ok", at=4e9)
        twice, cursor = await bridge.news()
        assert twice == ["ok", "ok"]
        store.say("s1", "unread", at=4e9 + 1)
        store.session("s2", "ops")
        store.rewrite("s1", **how)
        assert (await bridge.news(cursor))[0] == ["unread"]
        assert (await bridge.news())[0] == ["ok", "ok", "unread"]


@pytest.mark.parametrize(("at", "again"), [(4e9, "a long text"), (4e9 + 0.5, "a long…")])
async def test_a_message_that_hermes_trims_as_it_rewrites_is_not_news(home, store, at, again):
    async with bridging(home, store.folder) as bridge:
        id = store.say("s1", "a long text \n", at=at)
        _, cursor = await bridge.news()
        store.run("UPDATE messages SET content = ? WHERE id = ?", (again, id))
        store.rewrite("s1")
        assert (await bridge.news(cursor))[0] == []


async def test_a_message_waits_for_its_session_to_get_a_conversation(home, store):
    async with bridging(home, store.folder) as bridge:
        store.index({})
        (store.folder / "sessions/sessions.json").write_text("{a damaged mirror")
        store.session("s2")
        store.session("terminal", platform="cli")
        store.say("s2", "early")
        store.say("terminal", "not a chat")
        nothing, cursor = await bridge.news()
        assert nothing == []
        store.run("UPDATE sessions SET session_key = 'dev' WHERE id = 's2'")
        store.say("s2", "late")
        store.say("s1", "elsewhere")
        assert (await bridge.news(cursor, session_key="dev"))[0] == ["early", "late"]


@pytest.mark.parametrize("history", [0, 20])
async def test_a_cursor_outlives_the_store(home, store, tmp_path, history):
    async with bridging(home, store.folder) as bridge:
        for text in "abcde":
            store.say("s1", text)
        await bridge.messages_read(session_key="ops")
        _, cursor = await bridge.news()
        other = Store(tmp_path / "other")
        other.session("s1", "ops")
        for number in range(history):
            other.say("s1", "long ago", at=1000 + number)
        other.say("s1", "news")
        other.close()
        store.close()
        os.replace(other.folder / "state.db", store.folder / "state.db")
        assert (await bridge.news(cursor))[0] == ["news"]
        assert (await bridge.messages_read(session_key="ops"))["total_in_session"] == history + 1


async def test_a_wait_ends_with_its_own_event_and_holds_up_no_other_call(home, store):
    store.session("s2", "dev")
    async with bridging(home, store.folder) as bridge:
        assert await bridge.events_wait(timeout_ms=-1) == {"event": None, "reason": "timeout"}
        waiting = asyncio.create_task(bridge.events_wait(session_key="dev", after_cursor=10**12))
        await asyncio.sleep(0.3)
        store.say("s1", "for another")
        assert (await bridge.conversations_list())["count"] == 2
        store.say("s2", "for this one")
        assert (await waiting)["event"]["content"] == "for this one"


@pytest.mark.slow
async def test_a_wait_leaves_an_unchanged_store_alone(home, store, monkeypatch):
    store.close()
    os.utime(store.folder / "state.db", (1000, 1000))
    async with bridging(home, store.folder) as bridge:
        reads, read = [], HermesDatabase.read
        monkeypatch.setattr(HermesDatabase, "read", lambda *args: reads.append(1) or read(*args))
        assert (await bridge.events_wait(timeout_ms=700))["reason"] == "timeout"
    assert len(reads) <= 2  # one as it starts and one as it ends


async def test_the_journal_holds_no_text_and_a_newer_one_is_left_alone(home, store):
    async with bridging(home, store.folder) as bridge:
        store.say("s1", "a private word")
        await bridge.news()
        (journal,) = home.state.glob("bridge/*")
        assert b"private" not in journal.read_bytes()
        connection = sqlite3.connect(journal)
        connection.execute("PRAGMA user_version = 2")
        connection.close()
        assert "from a newer Moorings" in (await bridge.events_poll())["error"]
        assert (await bridge.messages_read(session_key="ops"))["count"] == 2
