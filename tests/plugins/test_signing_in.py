import asyncio

import pytest

from moorings.connections.oauth.invitation import OTHER_APPS_CLIENTS
from tests.plugins.samples import agent_plugin, claude_plugin, connect, install
from tests.support.commands import moorings_json
from tests.support.core import hosting
from tests.support.oauth import Protected, browse
from tests.support.servers import text_of


async def test_a_plugins_server_signs_in_like_any_other_and_out_when_removed(keyring, home, folder):
    pages = []

    def invite(invitation):
        pages.append(asyncio.ensure_future(asyncio.to_thread(browse, invitation.url)))

    with Protected() as site:
        async with hosting(home) as hub:
            server = {"type": "streamable-http", "url": site.url}
            await install(hub, agent_plugin(folder, {"far": server}))
            far = (await connect(hub))["far"]
            assert (far.status, far.remedy) == ("needs_you", "sign_in")
            (report,) = await asyncio.to_thread(moorings_json, "health", exits=1)
            assert (report["name"], report["cause"]) == ("far", "sign_in_required")

            await hub.accounts.sign_in("far", invite)
            await asyncio.gather(*pages)
            assert text_of(await hub.tools.call("mcp_far_whoami", {})) == "read"

            await hub.plugins.purge(await hub.plugins.remove("kit"))
    assert (site.refresh, list(home.state.rglob("oauth.sqlite3"))) == ({}, [])


@pytest.mark.parametrize("client", OTHER_APPS_CLIENTS)
async def test_a_client_that_a_sign_in_would_refuse_is_asked_for_instead(hub, folder, client):
    far = {"type": "http", "url": "http://127.0.0.1:9/mcp", "oauth": {"clientId": client}}
    await install(hub, claude_plugin(folder, {"far": far}))
    prompt = await hub.plugins.prompt("kit")
    assert prompt.servers[0].inputs == ("far_client_id", "far_client_secret")
