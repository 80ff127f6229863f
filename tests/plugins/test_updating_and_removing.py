import shutil
from pathlib import Path

import pytest

from moorings.base.errors import NotFoundError
from moorings.sources.plugins.model import PluginError
from tests.plugins.samples import (
    agent_plugin,
    claude_plugin,
    claude_server,
    connect,
    install,
    skill,
    stored,
    write,
)
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import eventually, is_running, scripted, write_settings

KEYED = {"notes": claude_server(env={"API_KEY": "${API_TOKEN}", "SHARED": "${SHARED_TOKEN}"})}


@pytest.mark.slow
async def test_an_update_with_the_same_command_goes_live_and_keeps_data_and_switches(hub, folder):
    await install(hub, agent_plugin(folder, version="1"))
    await connect(hub)
    await hub.tools.switch("notes", ["crash"], False)
    old = await process_of(hub, "notes")
    data = write(Path(old["env"]["PLUGIN_DATA"]), {"state": "kept"})
    assert not (await hub.plugins.update("kit")).changed
    assert (await process_of(hub, "notes"))["pid"] == old["pid"]

    agent_plugin(folder, version="2")
    outcome = await hub.plugins.update("kit")
    assert (outcome.previous_version, outcome.plugin.version) == ("1", "2")
    new = await process_of(hub, "notes")
    assert sorted(data.parent.iterdir()) == sorted([Path(new["cwd"]), data])
    assert (new["pid"] != old["pid"], (data / "state").read_text()) == (True, "kept")
    assert [t.tool for t in hub.connectors.get("notes").tools if not t.enabled] == ["crash"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "changed",
    [
        claude_server("more"),
        claude_server(env={"PYTHONPATH": "elsewhere"}),
        claude_server(env={"A": "${ANOTHER:-}"}),
        {"url": "http://127.0.0.1:9/mcp"},
    ],
)
async def test_an_update_that_changes_what_was_agreed_asks_again(hub, folder, changed):
    await install(hub, claude_plugin(folder, {"a": claude_server(), "b": claude_server()}))
    await connect(hub, off=["b"])
    old = await process_of(hub, "a")
    claude_plugin(folder, {"a": changed, "b": claude_server(), "new": claude_server()})
    plugin = (await hub.plugins.update("kit")).plugin
    assert (plugin.waiting, plugin.postponed) == (("a", "new"), False)
    assert "changed this connector" in (await reaches(hub, "a", "needs_you")).fault.message
    await eventually(lambda: not is_running(old["pid"]))
    assert (await hub.plugins.prompt("kit")).servers[0].before.endswith("/server.py")


@pytest.mark.slow
async def test_a_broken_update_leaves_the_old_one_running(hub, folder):
    await install(hub, agent_plugin(folder, version="1"))
    await connect(hub)
    old = await process_of(hub, "notes")
    for files, reason in [({"mcp.json": '{"mcpS'}, "cut off"), ({}, "the plugin “other”")]:
        agent_plugin(folder, files=files, name="other")
        with pytest.raises(PluginError, match=reason):
            await hub.plugins.update("kit")
    shutil.rmtree(folder)
    with pytest.raises(PluginError, match="moved or deleted"):
        await hub.plugins.update("kit")
    assert (await process_of(hub, "notes"))["pid"] == old["pid"]


@pytest.mark.slow
async def test_removing_takes_servers_skills_files_and_its_own_secrets(keyring, home, folder):
    async with hosting(home) as hub:
        await hub.secrets.set("SHARED_TOKEN", "the-users-own")
        await install(hub, claude_plugin(folder, KEYED, skill("notes")))
        await connect(hub, API_TOKEN="good-0123456789")

        removed = await hub.plugins.remove("kit")
        assert (hub.snapshot.plugins, hub.snapshot.connectors) == ((), ())
        await hub.plugins.restore(removed)
        process = await process_of(hub, "notes")
        assert process["env"]["API_KEY"] == "good-0123456789"

        assert await hub.plugins.purge(await hub.plugins.remove("kit")) == []
        assert (hub.snapshot.secrets, stored(home)) == (("SHARED_TOKEN",), [])
        assert not is_running(process["pid"])
        assert [*home.logs.rglob("notes*"), *home.cache.rglob("notes*")] == []
        with pytest.raises(NotFoundError):
            await hub.tools.call("read_skill", {"name": "notes"})


@pytest.mark.slow
async def test_a_secret_stays_while_anything_refers_to_it(keyring, home, folder):
    mine = scripted(enabled=False, env={"A": "${SHARED_TOKEN}"})
    async with hosting(home, {"mine": mine}) as hub:
        await hub.secrets.set("SHARED_TOKEN", "the-users-own")
        await install(hub, claude_plugin(folder, KEYED))
        await connect(hub, API_TOKEN="good-0123456789")
        await hub.connectors.purge(await hub.connectors.remove("mine"))
        write_settings(home, {"later": mine | {"env": {"A": "${PLUGIN_KIT_API_TOKEN}"}}})
        await hub.settings.reload()
        await hub.plugins.purge(await hub.plugins.remove("kit"))
        assert hub.snapshot.secrets == ("PLUGIN_KIT_API_TOKEN", "SHARED_TOKEN")


@pytest.mark.slow
async def test_a_removal_that_was_cut_short_is_finished_at_the_next_start(keyring, home, folder):
    async with hosting(home) as hub:
        await install(hub, claude_plugin(folder, KEYED))
        await connect(hub, API_TOKEN="good-0123456789")
        await hub.plugins.remove("kit")
    async with hosting(home) as hub:
        await eventually(lambda: not hub.snapshot.secrets and not stored(home))
        assert (await install(hub, folder)).needs_you
