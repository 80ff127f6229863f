import asyncio

import pytest

from moorings.base.errors import NotFoundError, UsageError
from moorings.connections.state import ServerError
from tests.servers.both_eras import form
from tests.support.asking import ERAS, asked, give_screen, questioner, state_of
from tests.support.core import hosting
from tests.support.servers import eventually

AGE = form(
    "How old?",
    ["age"],
    age={"type": "integer", "title": "Age", "minimum": 18},
    unit={"type": "string", "default": "years"},
)


def page(url):
    params = {"mode": "url", "message": "Go.", "url": url, "elicitationId": "1"}
    return {"method": "elicitation/create", "params": params}


@pytest.mark.parametrize("era", ERAS)
async def test_a_question_stays_open_until_it_has_a_good_answer_or_its_call_has_gone(home, era):
    async with hosting(home, {"s": questioner(era)}) as hub:
        give_screen(hub)
        calling = asyncio.create_task(asked(hub, AGE))
        (prompt,) = await eventually(lambda: hub.snapshot.prompts)
        for typed, complaint in ((None, "Age: This is required"), (7, "at least 18")):
            with pytest.raises(UsageError, match=complaint):
                await hub.prompts.accept(prompt.id, {"age": typed})
        await hub.prompts.accept(prompt.id, {"age": 40})
        assert await calling == {"action": "accept", "content": {"age": 40, "unit": "years"}}
        calling = asyncio.create_task(asked(hub, AGE))
        (prompt,) = await eventually(lambda: hub.snapshot.prompts)
        calling.cancel()
        await eventually(lambda: not hub.snapshot.prompts)
        with pytest.raises(NotFoundError, match="no longer waiting"):
            await hub.prompts.decline(prompt.id)


@pytest.mark.slow
async def test_the_entry_can_turn_questions_off_or_limit_their_wait(home):
    off, brief = (
        questioner(elicitation={"enabled": False}),
        questioner(elicitation={"timeout": 0.1}),
    )
    async with hosting(home, {"off": off, "brief": brief}) as hub:
        give_screen(hub)
        assert "elicitation" not in (await state_of(hub, "off"))["capabilities"]
        assert await asked(hub, AGE, "off") == {"action": "decline"}
        assert await asked(hub, AGE, "brief") == {"action": "cancel"}


async def test_a_2026_question_that_names_no_method_is_taken_by_its_form(home):
    server = questioner(ERAS[-1], elicitation={"enabled": False})
    async with hosting(home, {"s": server}) as hub:
        assert await asked(hub, {"params": AGE["params"]}) == {"action": "decline"}
        with pytest.raises(ServerError, match="no app's roots"):
            await asked(hub, {})


async def test_a_health_check_never_brings_up_a_dialog(home):
    check = {"tool": "ask", "arguments": {"q": AGE}, "expect": "decline", "interval_seconds": 0}
    async with hosting(home, {"s": questioner(health=check)}) as hub:
        give_screen(hub)
        assert (await hub.health.check("s")).status == "healthy"


async def test_only_a_web_page_can_be_offered_and_its_host_is_shown_in_ascii(home):
    async with hosting(home, {"s": questioner()}) as hub:
        give_screen(hub)
        for url in ("file:///etc/hosts", "https://bank.invalid@other.invalid/", "nothing"):
            with pytest.raises(ServerError, match="http or https page"):
                await asked(hub, page(url))
        calling = asyncio.create_task(asked(hub, page("https://bänk.invalid/")))
        (prompt,) = await eventually(lambda: hub.snapshot.prompts)
        assert prompt.url == "https://xn--bnk-qla.invalid/"
        await hub.prompts.dismiss(prompt.id)
        assert await calling == {"action": "cancel"}
