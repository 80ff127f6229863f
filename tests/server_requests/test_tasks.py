"""A tool that runs only as a task is an ordinary tool to every app."""

import asyncio
import json
import sys

import pytest
from mcp.shared.exceptions import MCPError

from tests.servers.both_eras import form, said
from tests.support.asking import ERAS, Person, called, gateway
from tests.support.core import hosting, reaches
from tests.support.servers import PATIENCE, SERVERS, text_of
from tests.support.web import Site, mcp_reply

NAME = form("Your name?", ["name"], name={"type": "string"})
both_eras = pytest.mark.parametrize("era", ERAS)


def tasker(era, *flags, **keys):
    arguments = ["-S", str(SERVERS / "tasker.py"), *flags]
    return {"command": sys.executable, "args": arguments, "protocol": era, **keys}


async def jobs_become(hub, *statuses):
    async with asyncio.timeout(PATIENCE):
        while json.loads(text_of(await hub.tools.call("mcp_s_statuses", {}))) != list(statuses):
            await asyncio.sleep(0.02)


@pytest.mark.slow
@both_eras
async def test_two_apps_tasks_run_at_once_and_each_asks_its_own_app_once(home, era):
    people = [Person("Ada"), Person("Grace")]
    async with (
        gateway(home, {"s": tasker(era)}) as (hub, app),
        app("legacy", **people[0].callbacks) as older,
        app("stateless", **people[1].callbacks) as newer,
    ):
        assert [tool.execution for tool in (await older.list_tools()).tools[:2]] == [None, None]
        answers = await asyncio.gather(
            *(called(one, "job", question=NAME, together=2) for one in (older, newer))
        )
        await jobs_become(hub, "completed", "completed")
        assert "_meta" not in await hub.tools.call("mcp_s_job", {})
        for end, words in (("failed", "The spade broke"), ("cancelled", "cancelled")):
            with pytest.raises(MCPError, match=words):
                await called(older, "job", end=end)
    assert [answer["content"]["name"] for answer in answers] == ["Ada", "Grace"]
    assert [[asked.meta for asked in person.asked] for person in people] == [[None], [None]]


@pytest.mark.slow
@both_eras
async def test_status_is_progress_and_giving_up_cancels_the_task(home, era):
    reports, twice = [], asyncio.Event()

    async def on_progress(*report):
        reports.append(report)
        if len(reports) == 2:
            twice.set()

    servers = {"s": tasker(era), "hasty": tasker(era, timeout=0.5)}
    async with gateway(home, servers) as (hub, app), app(era) as one:
        endless = one.call_tool("mcp_s_job", {"end": "never"}, progress_callback=on_progress)
        calling = asyncio.create_task(endless)
        await asyncio.wait_for(twice.wait(), PATIENCE)
        calling.cancel()
        await jobs_become(hub, "cancelled")
        assert reports[:2] == [(0.001, None, "Digging."), (0.002, None, "Digging.")]
        await one.call_tool("mcp_s_job", {}, progress_callback=on_progress)
        assert (5, 10, None) in reports
        assert "may have run" in text_of(await hub.tools.call("mcp_hasty_job", {"end": "never"}))
        assert text_of(await hub.tools.call("mcp_hasty_statuses", {})) == '["cancelled"]'


@pytest.mark.slow
async def test_a_server_with_tasks_only_in_the_newer_protocol_is_spoken_to_in_that(home):
    async with hosting(home, {"s": tasker("auto", "--only-2026")}) as hub:
        assert text_of(await hub.tools.call("mcp_s_job", {})) == "Dug."
        stages = [each.stage for each in (await reaches(hub, "s", "connected")).stages]
    assert len(stages) == len(set(stages))


class RemoteTasker(Site):
    """Meets the first requests for a task's result with `mishaps`."""

    def __init__(self, era, *mishaps):
        super().__init__()
        self.mishaps, self.begun, self.names = list(mishaps), 0, set()
        self.entry = {"url": self.url, "protocol": era}
        self.hop = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        task = {"taskId": "t1", "status": "working", "pollInterval": 1, "pollIntervalMs": 1}
        offered = {"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}}
        job = {"name": "job", "inputSchema": {}, "execution": {"taskSupport": "required"}}
        self.results = {
            "initialize": {"capabilities": offered},
            "server/discover": {"capabilities": offered, "supportedVersions": ["2026-07-28"]},
            "tools/list": {"tools": [job]},
            "tools/call": {"task": task} if era == "legacy" else task | {"resultType": "task"},
            "tasks/result": said("Dug."),
            "tasks/get": task | {"status": "completed", "result": said("Dug.")},
        }

    def answer(self, request):
        method = json.loads(request.body or "{}").get("method")
        if method not in self.results:
            return mcp_reply(request, {})
        self.begun += method == "tools/call"
        if method.startswith("tasks/"):
            self.names.add(request.headers["Mcp-Name"])
            if self.mishaps:
                return self.mishaps.pop(0)
        _, _, reply = mcp_reply(request, {"job": ""})
        return 200, {}, reply | {"result": reply["result"] | self.hop | self.results[method]}


@pytest.mark.slow
@both_eras
async def test_a_remote_task_outlasts_hiccups_and_is_never_begun_again(home, era):
    cut_off = (200, {"Content-Type": "text/event-stream"}, "")
    with RemoteTasker(era, (502, {}, ""), (429, {"Retry-After": "0"}, ""), cut_off) as site:
        async with hosting(home, {"s": site.entry}) as hub:
            assert text_of(await hub.tools.call("mcp_s_job", {})) == "Dug."
            assert (site.begun, site.mishaps) == (1, [])
            site.mishaps.append((403, {}, ""))
            assert "may have run" in text_of(await hub.tools.call("mcp_s_job", {}))
    assert site.begun == 2
    assert site.names == {"t1" if era == "stateless" else None}
