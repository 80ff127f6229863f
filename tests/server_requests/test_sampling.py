import asyncio
import json
import threading
from types import SimpleNamespace

import pytest

from moorings.base.errors import MooringsError, UsageError
from moorings.connections.state import ServerError
from moorings.server_requests import sampling
from moorings.server_requests.model import SamplingTotals
from tests.servers.both_eras import sample, text
from tests.support.asking import ERAS, ChatModel, asked, give_screen, questioner, state_of
from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting
from tests.support.servers import eventually, write_settings
from tests.support.web import Site

KEY = "sk-a-key-for-the-test-model"
CAPITAL = sample("The capital of France?")
WEATHER = {"name": "weather", "inputSchema": {"type": "object"}}
ROUND = [
    {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "w", "input": {}}]},
    {
        "role": "user",
        "content": [{"type": "tool_result", "toolUseId": "1", "content": [text("Sunny.")]}],
    },
]


@pytest.fixture
def model():
    with ChatModel() as running:
        yield running


def with_model(home, settings, **servers):
    return hosting(home, servers, sections={"moorings": {"model": settings}})


@pytest.mark.slow
@pytest.mark.parametrize("era", ERAS)
async def test_the_chosen_model_answers_within_the_cap_and_is_counted(home, model, era):
    image = {"type": "image", "mimeType": "image/png", "data": "aGk="}
    question = sample("", systemPrompt="Be brief.", temperature=0, stopSequences=["."])
    question["params"]["messages"][0]["content"] = [text("Where?"), image]
    async with with_model(
        home, model.settings, s=questioner(era, sampling={"max_tokens_cap": 64})
    ) as hub:
        assert await asked(hub, question) == {
            "role": "assistant",
            "content": text("Paris."),
            "model": "small",
            "stopReason": "endTurn",
        }
    async with hosting(home) as hub:
        assert hub.snapshot.connector("s").spending == SamplingTotals(1, 0, 21)
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,aGk="}}
    assert model.bodies == [
        {
            "model": "small",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": [text("Where?"), picture]},
            ],
            "max_tokens": 64,
            "temperature": 0,
            "stop": ["."],
        }
    ]


async def test_which_model_is_used(home, model):
    wishful = sample("Hello", modelPreferences={"hints": [{"name": "LARGE"}]})
    rules = {
        "plain": {},
        "fixed": {"model": "medium"},
        "listed": {"allowed_models": ["small", "large-2"]},
        "barred": {"model": "medium", "allowed_models": ["small"]},
    }
    servers = {name: questioner(sampling=each) for name, each in rules.items()}
    async with with_model(home, model.settings, **servers) as hub:
        used = [(await asked(hub, wishful, name))["model"] for name in list(rules)[:3]]
        assert used == ["small", "medium", "large-2"]
        with pytest.raises(ServerError, match=r"“medium” is not in sampling\.allowed_models"):
            await asked(hub, wishful, "barred")


@pytest.mark.slow
async def test_max_rpm_is_a_sliding_window(home, model, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(sampling, "time", clock)
    outcomes = []
    async with with_model(home, model.settings, s=questioner(sampling={"max_rpm": 2})) as hub:
        for clock.now in (0, 50, 59, 61, 70, 111):
            try:
                outcomes.append(bool(await asked(hub, CAPITAL)))
            except ServerError as error:
                outcomes.append(str(error).partition("again in ")[2])
        await eventually(lambda: hub.snapshot.connector("s").spending == SamplingTotals(6, 2, 84))
    assert outcomes == [True, True, "1 s.", True, "40 s.", True]


@pytest.mark.slow
async def test_tools_pass_both_ways_for_as_many_rounds_as_are_allowed(home, model):
    def after(rounds):
        messages = [*CAPITAL["params"]["messages"], *ROUND * rounds]
        return sample("", tools=[WEATHER], messages=messages)

    function = {"name": "weather", "arguments": '{"city": "Paris"}'}
    model.message = {"content": None, "tool_calls": [{"id": "c1", "function": function}]}
    limits = {"s": 1, "none": 0}
    servers = {name: questioner(sampling={"max_tool_rounds": n}) for name, n in limits.items()}
    async with with_model(home, model.settings, **servers) as hub:
        answer = await asked(hub, after(0))
        assert answer["stopReason"] == "toolUse"
        assert answer["content"][0]["input"] == {"city": "Paris"}
        for question, server in ((after(1), "s"), (after(2), "s"), (after(0), "none")):
            with pytest.raises(ServerError, match="max_tool_rounds"):
                await asked(hub, question, server)
    assert len(model.bodies) == 2
    assert model.bodies[1]["tool_choice"] == "none"
    assert model.bodies[1]["messages"][-1] == {
        "role": "tool",
        "tool_call_id": "1",
        "content": "Sunny.",
    }


async def test_turned_off_it_is_neither_offered_nor_answered(home, model):
    async with with_model(home, model.settings, s=questioner()) as hub:
        assert "sampling" in (await state_of(hub))["capabilities"]
        await hub.connectors.set_option("s", "sampling", {"enabled": "no", "max_rpm": "lots"})
        assert "sampling" not in (await state_of(hub))["capabilities"]
        with pytest.raises(ServerError, match="turned off"):
            await asked(hub, CAPITAL)
        assert "“sampling.max_rpm” should be" in hub.snapshot.connector("s").warnings[0]
    assert model.requests == []


@pytest.mark.slow
async def test_log_level_decides_what_the_log_holds(home, model):
    levels = ("debug", "info", "warning")
    servers = {level: questioner(sampling={"log_level": level, "max_rpm": 1}) for level in levels}
    async with with_model(home, model.settings, **servers) as hub:
        for level in levels:
            await asked(hub, CAPITAL, level)
            with pytest.raises(ServerError):
                await asked(hub, CAPITAL, level)
    logs = [(home.logs / f"servers/{level}.log").read_text() for level in levels]
    assert [[words in log for words in ("France", "21 tokens", "failed")] for log in logs] == [
        [True, True, True],
        [False, True, True],
        [False, False, True],
    ]


@pytest.mark.slow
async def test_a_models_faults_are_named(home):
    release = threading.Event()
    replies = {
        "did not answer within 0.3 s": lambda: release.wait() and (200, {}, ""),
        "rejected the model's key": lambda: (401, {}, {"error": {"message": "sk-...wxyz"}}),
        "404: No such model": lambda: (404, {}, {"error": {"message": "No such model"}}),
        "usually ends in /v1": lambda: (200, {}, "<html>"),
        "not a chat completion": lambda: (200, {}, {"choices": []}),
    }
    with Site(lambda request: replies[expected]()) as site:
        entry = questioner(sampling={"timeout": 0.3})
        async with with_model(home, {"url": site.origin, "name": "m"}, s=entry) as hub:
            for expected in replies:
                with pytest.raises(ServerError, match=expected):
                    await asked(hub, CAPITAL)
                release.set()
                await hub.connectors.set_option("s", "sampling", None)


@pytest.mark.slow
async def test_a_server_is_asked_about_once_before_it_spends_the_key(home, model, keyring):
    model.key = KEY
    async with hosting(home, {"s": questioner(), "other": questioner()}) as hub:
        await hub.sampling.set_model(model.settings["url"], "small", KEY)
        assert KEY not in home.config_file.read_text()
        with pytest.raises(ServerError, match="moorings sampling allow s"):
            await asked(hub, CAPITAL)
        give_screen(hub)
        both = asyncio.gather(asked(hub, CAPITAL), asked(hub, CAPITAL))
        (prompt,) = await eventually(lambda: hub.snapshot.prompts)
        assert (prompt.message, model.requests) == ("The capital of France?", [])
        await hub.prompts.accept(prompt.id)
        assert len(await both) == 2
        refused = asyncio.create_task(asked(hub, CAPITAL, "other"))
        await hub.prompts.decline((await eventually(lambda: hub.snapshot.prompts))[0].id)
        with pytest.raises(ServerError, match="has not allowed"):
            await refused
    async with hosting(home) as hub:
        give_screen(hub)
        assert (await asked(hub, CAPITAL))["model"] == "small"
        with pytest.raises(ServerError, match="has not allowed"):
            await asked(hub, CAPITAL, "other")
    assert len(model.requests) == 3


@pytest.mark.slow
async def test_a_key_stays_with_its_service_and_goes_with_it(home, model, keyring):
    model.key = KEY
    async with hosting(home, {}) as hub:
        with pytest.raises(UsageError, match="address"):
            await hub.sampling.set_model("localhost", "small")
        await hub.sampling.set_model(model.settings["url"], "small", f"Bearer {KEY}\n")
        await hub.sampling.set_model(model.settings["url"], "large")
        assert await hub.sampling.test_model() == "large"
        with ChatModel() as elsewhere:
            await hub.sampling.set_model(elsewhere.settings["url"], "small")
            assert await hub.sampling.test_model() == "small"
        assert hub.snapshot.secrets == ()
        await hub.sampling.remove_model()
        with pytest.raises(MooringsError, match="No model"):
            await hub.sampling.test_model()


def test_with_no_screen_a_command_gives_the_permission(home):
    write_settings(home, {"s": questioner()})
    moorings("sampling", "allow", "s")
    assert moorings_json("sampling", "list") == [
        {"name": "s", "requests": 0, "errors": 0, "tokens": 0, "allowed": True}
    ]


async def test_what_a_model_refuses_is_left_out_and_it_is_asked_again(home):
    class Choosy(ChatModel):
        def answer(self, request):
            refusals = {
                "max_tokens": "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
                "temperature": "Unsupported value: 'temperature' does not support 0 here.",
                "stop": "Unsupported parameter: 'stop' is not supported with this model.",
            }
            for key in refusals.keys() & json.loads(request.body):
                return 400, {}, {"error": {"message": refusals[key], "param": key}}
            return super().answer(request)

    question = sample("Where?", temperature=0, stopSequences=["END"])
    with Choosy() as model:
        async with with_model(home, model.settings, s=questioner(ERAS[0])) as hub:
            assert (await asked(hub, question))["content"] == text("Paris.")
    assert len(model.bodies) == 4
    assert set(model.bodies[-1]) == {"model", "messages", "max_completion_tokens"}
