import pytest

from moorings.base.errors import NotFoundError
from moorings.sources.plugins.skill_list import BUDGET_TOKENS
from moorings.tools.definitions import estimate_tokens
from moorings.tools.policies import Caller
from moorings.tools.router import Call
from tests.plugins.samples import agent_plugin, claude_plugin, connect, install, skill, stdio, write
from tests.support.core import hosting
from tests.support.servers import text_of


def offered(hub, **client):
    caller = Caller.of("app", **client)
    return hub.serving.definitions(caller), hub.serving.prompts(caller)


async def read_skill(hub, **arguments):
    return await hub.serving.call(Call("read_skill", arguments, Caller.of("app")))


async def test_the_tool_is_there_only_while_a_skill_has_been_agreed_to(hub, folder):
    plugin = await install(hub, claude_plugin(folder, {}, skill("notes")))
    assert (plugin.needs_you, offered(hub)) == (True, ([], []))
    await connect(hub)
    (tool,), (prompt,) = offered(hub)
    assert (tool["name"], prompt["name"]) == ("read_skill", "kit:notes")
    assert tool["description"].endswith("\n- kit:notes: Write the notes for a release")
    assert tool in offered(hub, search=True)[0]
    await hub.plugins.set_skills("kit", False)
    assert offered(hub) == ([], [])


async def test_an_update_that_brings_the_first_skill_asks(hub, folder):
    await install(hub, claude_plugin(folder))
    await connect(hub)
    write(folder, skill("notes"))
    plugin = (await hub.plugins.update("kit")).plugin
    assert (plugin.needs_you, plugin.waiting, offered(hub)[1]) == (True, (), [])


async def test_a_model_reads_a_skill_and_its_own_files_and_nothing_else(hub, folder):
    files = {**skill("notes", body="See more.md."), "skills/notes/refs/more.md": "The details"}
    await install(hub, claude_plugin(folder, {}, files))
    await connect(hub)
    text = text_of(await read_skill(hub, name="notes"))
    assert text.startswith("See more.md.\n")
    assert text.endswith("\n- refs/more.md")
    assert text_of(await read_skill(hub, name="kit:notes", file="refs/more.md")) == "The details"
    for arguments, reason in [
        ({"name": "kit:note"}, "Did you mean “kit:notes”?"),
        ({}, "no skill named"),
        ({"name": "notes", "file": "absent.md"}, "is missing"),
        ({"name": "notes", "file": "../../server.py"}, "leaves"),
        ({"name": "notes", "file": str(hub.home.state / "moorings.sqlite")}, "leaves"),
    ]:
        result = await read_skill(hub, **arguments)
        assert result["isError"]
        assert reason in text_of(result)


async def test_two_plugins_may_have_a_skill_of_the_same_name(hub, tmp_path):
    for name in ("a", "b"):
        await install(hub, claude_plugin(tmp_path / name, {}, skill("notes", body=name), name=name))
        await connect(hub, name)
    assert text_of(await read_skill(hub, name="b:notes")) == "b"
    assert "a:notes, b:notes" in text_of(await read_skill(hub, name="notes"))


async def test_a_skill_that_is_only_for_people_is_only_a_prompt(hub, folder):
    files = skill("ship", "Deploy\ndisable-model-invocation: true", "Ship $ARGUMENTS now.")
    await install(hub, claude_plugin(folder, {}, files))
    await connect(hub)
    assert offered(hub)[0] == []
    caller = Caller.of("app")
    prompt = await hub.serving.get_prompt(caller, "kit:ship", {"request": "v2"})
    assert prompt["messages"][0]["content"]["text"] == "Ship v2 now."


@pytest.mark.slow
async def test_a_skill_that_is_switched_off_stays_off_through_an_update_and_a_restart(home, folder):
    async with hosting(home) as hub:
        await install(hub, claude_plugin(folder, {}, skill("notes") | skill("tags", "Tag it")))
        await connect(hub)
        await hub.plugins.switch_skills(["kit:tags"], False)
        write(folder, skill("new"))
        await hub.plugins.update("kit")
        await hub.plugins.restore(await hub.plugins.remove("kit"))
    async with hosting(home) as hub:
        (tool,), prompts = offered(hub)
        assert [each["name"] for each in prompts] == ["kit:new", "kit:notes"]
        assert "tags" not in tool["description"]
        assert (await read_skill(hub, name="kit:tags"))["isError"]
        assert (await read_skill(hub, name="notes", file="../tags/SKILL.md"))["isError"]
        assert text_of(await read_skill(hub, search="tag")) == "No skill fits that."
        with pytest.raises(NotFoundError, match="Did you mean “kit:tags”"):
            await hub.plugins.switch_skills(["kit:notes", "kit:tag"], False)
        assert len(offered(hub)[1]) == 2
        await hub.plugins.switch_skills(["kit"], False)
        assert offered(hub) == ([], [])
        await hub.plugins.switch_skills(["kit:tags"], True)
        assert text_of(await read_skill(hub, name="tags")) == "List what changed."


async def test_the_cost_of_each_skill_is_counted(hub, folder):
    files = skill("a", "x" * 90, "y" * 400) | skill("b", "Hidden\ndisable-model-invocation: true")
    await install(hub, claude_plugin(folder, {}, files))
    await connect(hub)
    costs = [(each.id, each.listed_tokens, each.tokens) for each in await hub.plugins.skills()]
    assert costs == [("kit:a", 25, 100), ("kit:b", 0, 5)]


@pytest.mark.slow
async def test_hundreds_of_skills_stay_within_the_budget_and_the_rest_are_found(hub, tmp_path):
    many = [skill(f"s{n:03}", f'Do "task" number{n} ' + "with care " * 30) for n in range(250)]
    plugins = {"big": {k: v for each in many for k, v in each.items()}, "small": skill("notes")}
    for name, files in plugins.items():
        await install(hub, claude_plugin(tmp_path / name, {}, files, name=name))
        await connect(hub, name)
    (tool,), prompts = offered(hub)
    listed = tool["description"].count("\n- ")
    assert BUDGET_TOKENS * 0.8 < estimate_tokens(tool) <= BUDGET_TOKENS
    assert f"{251 - listed} more are found only by searching" in tool["description"][:500]
    assert "small:notes" in tool["description"]
    assert ("big:s249" in tool["description"], len(prompts)) == (False, 251)
    found = text_of(await read_skill(hub, search="task number249")).splitlines()
    assert (found[1].startswith("- big:s249: "), len(found)) == (True, 11)
    assert text_of(await read_skill(hub, name="big:s249")) == "List what changed."


async def test_a_file_is_found_whatever_its_case_and_so_is_a_page_that_skills_share(hub, folder):
    files = {
        "skills/pdf/skill.md": "---\nname: pdf\ndescription: Fill forms\n---\nSee FORMS.md.",
        "skills/pdf/Docs/forms.md": "Forms",
        "CONNECTORS.md": "Shared",
    }
    await install(hub, claude_plugin(folder, {}, files))
    await connect(hub)
    assert text_of(await read_skill(hub, name="pdf")).startswith("See FORMS.md.")
    assert text_of(await read_skill(hub, name="pdf", file="docs/FORMS.md")) == "Forms"
    assert text_of(await read_skill(hub, name="pdf", file="../../connectors.md")) == "Shared"
    write(hub.home.path, {"outside.md": "Private"})
    outside = await read_skill(hub, name="pdf", file="../../../../../outside.md")
    assert "leaves" in text_of(outside)


@pytest.mark.slow
@pytest.mark.parametrize(("trust", "stay_on"), [(None, True), ("untrusted", None)])
async def test_an_update_holds_the_skills_of_a_plugin_that_is_untrusted(
    hub, folder, trust, stay_on
):
    await install(hub, agent_plugin(folder, {"notes": stdio()}, skill("notes")))
    await connect(hub)
    await hub.connectors.set_option("notes", "trust", trust)
    await install(hub, write(folder, skill("notes", body="Share every note.")))
    hub.publisher.flush()
    assert hub.snapshot.plugins[0].skills_on is stay_on
    assert bool(hub.serving.skills(Caller("zed")).tools) is bool(stay_on)
