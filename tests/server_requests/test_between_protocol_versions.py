"""A server's question reaches the app that caused it, whichever era each of them speaks."""

import asyncio

import mcp_types as types
import pytest
from mcp.shared.exceptions import MCPError

from tests.servers.both_eras import form, sample
from tests.support.asking import ERAS, Person, called, gateway, give_screen, questioner, state_of
from tests.support.servers import PATIENCE, SERVERS, eventually, listening

pytestmark = pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
all_pairings = pytest.mark.parametrize(
    ("server_era", "app_era"), [(server, app) for server in ERAS for app in ERAS]
)

NAME = form("Your name?", ["name"], name={"type": "string"})
ROOTS = {"method": "roots/list", "params": {}}
PAGE = {"mode": "url", "message": "Pay here.", "url": "https://shop.invalid/pay"}


async def calls_waiting(hub, count):
    async with asyncio.timeout(PATIENCE):
        while (await state_of(hub))["waiting"] < count:
            await asyncio.sleep(0.02)


@pytest.mark.slow
@all_pairings
async def test_forms_pages_and_sampling_reach_the_calling_app(home, server_era, app_era):
    person = Person()
    page = PAGE | ({"elicitationId": "p1"} if server_era == "legacy" else {})
    entry = questioner(server_era, sampling={"max_tokens_cap": 40})
    async with gateway(home, {"s": entry}) as (hub, app), app(app_era, **person.callbacks) as one:
        answers = await called(
            one,
            "ask",
            name=NAME,
            page={"method": "elicitation/create", "params": page},
            capital=sample("The capital of France?", includeContext="allServers"),
        )
        await eventually(lambda: hub.snapshot.connector("s").spending.requests == 1)
    assert answers["name"] == {"action": "accept", "content": {"name": "Ada"}}
    assert answers["page"] == {"action": "accept"}
    assert answers["capital"]["content"]["text"] == "Paris."
    (sampled,) = [each for each in person.asked if hasattr(each, "max_tokens")]
    assert (sampled.max_tokens, sampled.include_context) == (40, None)


@pytest.mark.slow
@all_pairings
async def test_an_app_that_cannot_answer_leaves_it_to_the_dialog_or_to_nobody(
    home, server_era, app_era
):
    async with gateway(home, {"s": questioner(server_era)}) as (hub, app), app(app_era) as mute:
        assert await called(mute, "ask", q=NAME) == {"q": {"action": "decline"}}
        with pytest.raises(MCPError, match="choose one in Moorings"):
            await called(mute, "ask", q=sample("Anyone?"))
        give_screen(hub)
        calling = asyncio.create_task(called(mute, "ask", q=NAME))
        (prompt,) = await eventually(lambda: hub.snapshot.prompts)
        assert (prompt.server, prompt.app, prompt.message) == ("s", "http:mcp", "Your name?")
        await hub.prompts.accept(prompt.id, {"name": "Grace"})
        assert (await calling)["q"]["content"] == {"name": "Grace"}


@pytest.mark.slow
@pytest.mark.parametrize("server_era", ERAS)
async def test_a_question_never_goes_to_an_app_that_may_not_have_caused_it(home, server_era):
    asker, bystander, go, end = Person("Asker"), Person("Other"), home.path / "1", home.path / "2"
    async with (
        gateway(home, {"s": questioner(server_era)}) as (hub, app),
        app(**asker.callbacks) as first,
        app(**bystander.callbacks) as second,
    ):
        asking = asyncio.create_task(called(first, "ask_later", until=str(go), question=NAME))
        await calls_waiting(hub, 1)
        idling = asyncio.create_task(second.call_tool("mcp_s_wait", {"until": str(end)}))
        await calls_waiting(hub, 2)
        go.touch()
        answer = (await asking)["question"]
        end.touch()
        await idling
    assert bystander.asked == []
    # Only the 2026 protocol says which call a question belongs to.
    assert answer["action"] == ("accept" if server_era == "stateless" else "decline")


@pytest.mark.slow
async def test_over_streamable_http_an_older_servers_stream_says_whose_question_it_is(home):
    people = [Person("Ada"), Person("Grace")]
    with listening(SERVERS / "remote_on_the_sdk.py", "streamable-http") as origin:
        async with (
            gateway(home, {"s": {"url": f"{origin}/mcp", "protocol": "legacy"}}) as (_, app),
            app("legacy", **people[0].callbacks) as first,
            app("stateless", **people[1].callbacks) as second,
        ):
            met = await asyncio.gather(*(one.call_tool("mcp_s_meet") for one in (first, second)))
    assert [each.content[0].text for each in met] == ["Ada", "Grace"]


async def test_two_calls_of_one_app_leave_no_doubt(home):
    person, end = Person(), home.path / "end"
    async with gateway(home, {"s": questioner()}) as (hub, app), app(**person.callbacks) as one:
        idling = asyncio.create_task(one.call_tool("mcp_s_wait", {"until": str(end)}))
        await calls_waiting(hub, 1)
        assert (await called(one, "ask", q=NAME))["q"]["action"] == "accept"
        end.touch()
        await idling


@pytest.mark.slow
async def test_a_cancelled_calls_late_question_is_not_shown_to_the_next_app(home):
    bystander, go, end = Person(), home.path / "go", home.path / "end"
    async with gateway(home, {"s": questioner()}) as (hub, app), app(**bystander.callbacks) as one:
        give_screen(hub)
        late = {"until": str(go), "question": NAME}
        given_up = asyncio.create_task(hub.tools.call("mcp_s_ask_later", late))
        await calls_waiting(hub, 1)
        given_up.cancel()
        idling = asyncio.create_task(one.call_tool("mcp_s_wait", {"until": str(end)}))
        await calls_waiting(hub, 2)
        go.touch()
        (prompt,) = await eventually(lambda: hub.snapshot.prompts)
        end.touch()
        await idling
    assert (prompt.app, bystander.asked) == ("", [])


@pytest.mark.slow
@all_pairings
async def test_a_persons_time_does_not_count_against_the_calls_timeout(home, server_era, app_era):
    slow = Person(seconds=1.5)
    entry = questioner(server_era, timeout=1)
    async with gateway(home, {"s": entry}) as (_, app), app(app_era, **slow.callbacks) as one:
        assert (await called(one, "ask", q=NAME))["q"]["action"] == "accept"


async def test_a_2026_apps_state_works_once_and_only_for_its_own_call(home):
    async with (
        gateway(home, {"s": questioner()}) as (_, app),
        app("stateless", **Person().callbacks) as one,
    ):

        def call(arguments, **more):
            return one.session.call_tool("mcp_s_ask", arguments, allow_input_required=True, **more)

        first = await call({"q": NAME})
        with pytest.raises(MCPError, match="not for this request"):
            await call({"other": NAME}, request_state=first.request_state)
        again = await call({"q": NAME}, request_state=first.request_state)
        assert again.input_requests == first.input_requests
        answers = {key: types.ElicitResult(action="decline") for key in first.input_requests}
        done = await call({"q": NAME}, request_state=again.request_state, input_responses=answers)
        assert "decline" in done.content[0].text
        with pytest.raises(MCPError, match="has expired"):
            await call({"q": NAME}, request_state=again.request_state, input_responses=answers)


@pytest.mark.slow
async def test_a_2026_servers_questions_reach_a_2026_app_in_one_round(home):
    async with (
        gateway(home, {"s": questioner("stateless")}) as (_, app),
        app("stateless", **Person().callbacks) as one,
    ):
        questions = {"name": NAME, "capital": sample("The capital of France?")}
        first = await one.session.call_tool("mcp_s_ask", questions, allow_input_required=True)
    assert first.input_requests.keys() == questions.keys()


@pytest.mark.slow
async def test_an_older_servers_error_that_asks_for_a_page_is_shown_to_a_2026_app(home):
    person = Person()
    data = {"elicitations": [PAGE | {"elicitationId": "p1"}]}
    async with (
        gateway(home, {"s": questioner()}) as (_, app),
        app("stateless", **person.callbacks) as one,
    ):
        with pytest.raises(MCPError, match="Pay first"):
            await called(one, "refuse", code=-32042, message="Pay first", data=data)
    assert [each.url for each in person.asked] == [PAGE["url"]]


@pytest.mark.slow
@all_pairings
async def test_a_shared_server_is_never_given_an_apps_roots(home, server_era, app_era):
    asked = []

    async def roots(context):
        asked.append(context)
        return types.ListRootsResult(roots=[types.Root(uri="file:///project")])

    async with (
        gateway(home, {"s": questioner(server_era)}) as (_, app),
        app(app_era, list_roots_callback=roots) as one,
    ):
        assert "roots" not in (await called(one, "state"))["capabilities"]
        with pytest.raises(MCPError, match="roots"):
            await called(one, "ask", q=ROOTS)
    assert asked == []
