import os
from pathlib import Path

import pytest

from moorings.base.errors import MooringsError, UsageError
from moorings.base.status import FaultError
from moorings.settings.draft import Draft
from moorings.settings.model import HealthCall
from moorings.sources.plugins.model import Consent
from tests.plugins.samples import (
    agent_plugin,
    all_text,
    bundle_folder,
    claude_plugin,
    claude_server,
    connect,
    install,
    stdio,
    zipped,
)
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import SCRIPTED, listening, scripted, text_of, write_settings

TOKEN = "good-4f9a1c77e2b04d15"


@pytest.mark.slow
async def test_nothing_runs_before_the_yes_by_any_route(hub, folder, journal):
    plugin = await install(hub, agent_plugin(folder, {"notes": stdio(*journal.flags)}))
    waiting = await reaches(hub, "notes", "needs_you")
    assert (plugin.needs_you, waiting.remedy) == (True, "connect_plugin")
    await hub.connectors.set_enabled("notes", False)
    await hub.connectors.set_enabled("notes", True)
    assert (await hub.health.check("notes")).status == "needs_you"
    for attempt in (hub.health.test("notes"), hub.tools.call("mcp_notes_echo", {})):
        with pytest.raises(FaultError, match="moorings plugin connect kit"):
            await attempt
    assert not journal.path.exists()
    await connect(hub)
    assert text_of(await hub.tools.call("mcp_notes_echo", {"text": "hi"})) == "hi"


async def test_the_prompt_shows_all_that_will_run_and_hides_nothing(hub, folder):
    local = stdio("two words", "a\nb\u202e\u3164", env={"MODE": "fast"}, cwd="${PLUGIN_DATA}")
    far = {"type": "sse", "url": "https://mcp.example.com/sse", "headers": {"X-Team": "blue"}}
    await install(hub, agent_plugin(folder, {"notes": local, "far": far}))
    (root,) = (path.parent for path in hub.home.path.resolve().glob("plugins/kit/*/plugin.json"))
    here, there = (await hub.plugins.prompt("kit")).servers
    assert here.preview.split("\n") == [
        f"{root}/run 'two words' 'a\\nb\\u202e\\u3164'",
        "with MODE=fast",
        f"in {root.parent / 'data'}",
    ]
    assert there.where == "Sends requests to mcp.example.com"
    assert there.preview == "https://mcp.example.com/sse\nX-Team: blue"


@pytest.mark.slow
async def test_text_that_only_looks_like_a_variable_stays_text(home, folder, monkeypatch):
    monkeypatch.setenv("PRIVATE", "mine")
    texts = ["${PRIVATE}", "${env:PRIVATE}", "${A:-${PRIVATE}}", "$${PRIVATE}", "${$}{PRIVATE}"]
    texts += ["${userHome}", "${workspaceFolder}", "${input:x}", "$"]
    server = stdio(*texts, "$${PLUGIN_DATA}", env={"COPY": "${PRIVATE}"})
    async with hosting(home) as hub:
        await install(hub, agent_plugin(folder, {"notes": server}))
        await connect(hub)
        process = await process_of(hub, "notes")
    env = process["env"]
    assert process["words"] == [*texts, "$" + env["PLUGIN_DATA"]]
    assert (env["COPY"], env["PLUGIN_ROOT"]) == ("${PRIVATE}", process["cwd"])
    assert "PRIVATE" not in env
    assert os.path.isdir(env["PLUGIN_DATA"])


@pytest.mark.slow
async def test_an_agent_plugin_gets_a_variable_only_when_the_user_hands_it_over(hub, folder):
    hub.home.env_file.write_text("API_KEY=mine\n")
    await install(hub, agent_plugin(folder, {"notes": stdio(env={"API_KEY": "${API_KEY}"})}))
    await connect(hub)
    assert (await process_of(hub, "notes"))["env"]["API_KEY"] == "${API_KEY}"
    await connect(hub, API_KEY="${API_KEY}")
    assert (await process_of(hub, "notes"))["env"]["API_KEY"] == "mine"


@pytest.mark.slow
async def test_a_default_or_a_choice_cannot_pull_in_a_variable(home, folder, monkeypatch):
    monkeypatch.setenv("PRIVATE", "mine")
    options = {
        "kept": {"default": "${PRIVATE}"},
        "returned": {"default": "${PRIVATE}"},
        "edited": {"default": "a ${PRIVATE}"},
        "picked": {"options": ["${PRIVATE}"]},
        "half": {"default": "$"},
    }
    args = [f"${{user_config.{key}}}" for key in options]
    args[-1] += "{PRIVATE}"
    async with hosting(home) as hub:
        await install(hub, bundle_folder(folder, args, user_config=options))
        await connect(hub, returned="${PRIVATE}", picked="${PRIVATE}", edited="b ${PRIVATE}")
        words = (await process_of(hub, "kit"))["words"]
    assert words == ["${PRIVATE}", "${PRIVATE}", "b ${PRIVATE}", "${PRIVATE}", "${PRIVATE}"]


@pytest.mark.slow
async def test_a_plugin_reads_only_the_variables_that_were_granted(home, folder):
    home.env_file.write_text("GIVEN=one\nWITHHELD=two\nOTHER=three\n")
    words = ["${GIVEN}", "${WITHHELD:-none}", "${LATER:-none}", "${RENAMED}"]
    async with hosting(home) as hub:
        await install(hub, claude_plugin(folder, {"notes": claude_server(*words)}))
        asked = {q.key: q.found_in for q in (await hub.plugins.prompt("kit")).plan.inputs}
        assert asked == {"GIVEN": ".env", "WITHHELD": ".env", "LATER": None, "RENAMED": None}
        await connect(hub, WITHHELD="", RENAMED="${OTHER}")
        home.env_file.write_text(home.env_file.read_text() + "LATER=four\n")
        await hub.settings.reload()
        assert (await process_of(hub, "notes"))["words"] == ["one", "none", "none", "three"]
        await connect(hub)
        assert (await process_of(hub, "notes"))["words"] == ["one", "none", "none", "three"]


@pytest.mark.slow
async def test_a_server_that_fails_or_lacks_a_variable_does_not_spoil_the_others(hub, folder):
    servers = {
        "lacking": claude_server(env={"API_KEY": "${ABSENT_TOKEN}"}),
        "broken": {"command": "no-such-program-here"},
        "notes": claude_server(),
    }
    await install(hub, claude_plugin(folder, servers))
    results = {name: each.fault and each.fault.cause for name, each in (await connect(hub)).items()}
    assert results == {"lacking": "missing_variable", "broken": "command_not_found", "notes": None}


@pytest.mark.slow
async def test_a_secret_goes_to_the_keyring_and_nowhere_else(keyring, home, folder):
    with listening(SCRIPTED, "--http", 0, "--token") as address:
        headers = {"Authorization": "Bearer ${API_TOKEN}", "X-Extra": "${EXTRA:-}"}
        server = {"type": "http", "url": f"{address}/mcp", "headers": headers}
        async with hosting(home) as hub:
            await hub.secrets.set("PLUGIN_KIT_API_TOKEN", "somebody-elses")
            await install(hub, claude_plugin(folder, {"far": server}))
            far = (await connect(hub, API_TOKEN=f"Bearer {TOKEN}\n"))["far"]
            assert (far.status, list(far.settings.endpoint.headers)) == (
                "connected",
                ["Authorization"],
            )
            assert hub.snapshot.secrets == ("PLUGIN_KIT_API_TOKEN", "PLUGIN_KIT_API_TOKEN_2")
            prompt = await hub.plugins.prompt("kit")
            assert prompt.plan.inputs[0].has_secret
            assert TOKEN not in all_text(home) + repr(prompt)
            assert (await connect(hub, API_TOKEN="bad-0123456789"))["far"].status == "failing"
            assert len(hub.snapshot.secrets) == 2  # the one that it replaced has gone


async def test_with_no_keyring_a_secret_is_refused_and_nothing_is_agreed(hub, folder):
    options = {"key": {"title": "Key", "sensitive": True, "required": True}}
    await install(hub, bundle_folder(folder, env={"K": "${user_config.key}"}, user_config=options))
    with pytest.raises(FaultError, match="No keyring"):
        await connect(hub, key=TOKEN)
    assert hub.snapshot.plugins[0].needs_you
    assert TOKEN not in all_text(hub.home)


@pytest.mark.slow
async def test_a_bundles_options_are_checked_and_arrive_as_its_spec_says(hub, folder, tmp_path):
    options = {
        "dirs": {"type": "directory", "title": "Folders", "multiple": True, "required": True},
        "docs": {"type": "directory", "default": "${HOME}/Documents"},
        "size": {"type": "number", "title": "Size", "min": 1, "max": 9, "default": 5},
        "debug": {"type": "boolean", "default": False},
        "note": {"type": "string"},
    }
    args = [f"${{user_config.{key}}}" for key in options]
    env = {"NOTE": "${user_config.note}"}
    await install(hub, zipped(bundle_folder(folder, args, env, user_config=options)))
    dirs = [str(tmp_path), str(folder)]
    for values, reason in [
        ({}, r"“Folders” \(dirs\) needs a value"),
        ({"dirs": str(tmp_path / "absent")}, "there is no folder"),
        ({"dirs": dirs, "size": "10"}, "at most 9"),
        ({"dirs": dirs, "size": "1,5"}, "is a number"),
        ({"dirs": dirs, "debug": "maybe"}, "true or false"),
        ({"dirs": dirs, "sise": "1"}, "no input named “sise”"),
    ]:
        with pytest.raises(UsageError, match=reason):
            await connect(hub, **values)
    await connect(hub, dirs=dirs, debug="yes")
    process = await process_of(hub, "kit")
    assert process["words"] == [*dirs, f"{Path.home()}/Documents", "5", "true"]
    assert "NOTE" not in process["env"]


@pytest.mark.slow
async def test_a_yes_counts_only_for_the_revision_that_was_shown(hub, folder):
    shown = await install(hub, agent_plugin(folder))
    await install(hub, agent_plugin(folder, {"notes": stdio("other")}))
    with pytest.raises(MooringsError, match="changed since it was shown"):
        await hub.plugins.agree("kit", Consent(shown.revision), {})


@pytest.mark.slow
async def test_a_server_that_was_left_off_asks_when_it_is_turned_on(hub, folder):
    await install(hub, agent_plugin(folder, {"a": stdio(), "b": stdio()}))
    assert [each.status for each in (await connect(hub, off=["b"])).values()] == [
        "connected",
        "off",
    ]
    assert not hub.snapshot.plugins[0].needs_you
    await hub.connectors.set_enabled("b", True)
    await reaches(hub, "b", "needs_you")


@pytest.mark.slow
async def test_switches_and_health_work_and_last_without_touching_the_settings(home, folder):
    async with hosting(home, {}) as hub:
        settings = home.config_file.read_bytes()
        await install(hub, agent_plugin(folder))
        await connect(hub)
        await hub.tools.switch("notes", ["crash"], False)
        await hub.connectors.set_health("notes", HealthCall("whoami", expect="tester"))
        for edit in (
            hub.connectors.set_option("notes", "args", ["x"]),
            hub.connectors.remove("notes"),
        ):
            with pytest.raises(UsageError, match="plugin “kit”"):
                await edit
    async with hosting(home) as hub:
        notes = await reaches(hub, "notes", "healthy")
        assert [tool.tool for tool in notes.tools if not tool.enabled] == ["crash"]
        assert "from the plugin kit" in notes.origin
    assert home.config_file.read_bytes() == settings


@pytest.mark.slow
async def test_a_plugin_takes_no_name_that_exists_unless_the_user_allows_it(home, folder):
    async def owner_of(name):
        return (await process_of(hub, name))["words"]

    async with hosting(home, {"my_notes": scripted("mine"), "web": scripted("mine")}) as hub:
        servers = {"my-notes": stdio("theirs"), "web": stdio("theirs")}
        plugin = await install(hub, agent_plugin(folder, servers))
        assert plugin.connectors == ("kit-my-notes", "kit-web")
        assert [s.clash for s in (await hub.plugins.prompt("kit")).servers] == ["my_notes", "web"]
        await connect(hub)
        assert (await owner_of("web"), await owner_of("kit_web")) == (["mine"], ["theirs"])
        await connect(hub, overrides=["web"])
        assert (await owner_of("web"), hub.snapshot.connector("kit-web")) == (["theirs"], None)
        await hub.plugins.purge(await hub.plugins.remove("kit"))
        assert await owner_of("web") == ["mine"]


@pytest.mark.slow
async def test_a_later_plugin_or_entry_never_shares_a_name(hub, tmp_path):
    await install(hub, agent_plugin(tmp_path / "a"))
    assert (await install(hub, agent_plugin(tmp_path / "b", name="b"))).connectors == ("b-notes",)
    with pytest.raises(UsageError, match="already a connector"):
        await hub.connectors.add(Draft("notes", scripted(), {}, ()))
    write_settings(hub.home, {"notes": scripted(enabled=False)})
    await hub.settings.reload()
    assert [each.name for each in hub.snapshot.connectors] == ["notes", "kit-notes", "b-notes"]
