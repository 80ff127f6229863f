import asyncio

import pytest

from tests.apps.samples import TOKEN
from tests.support.core import hosting, reaches
from tests.support.oauth import Protected, browse


@pytest.mark.slow
async def test_stop_using_revokes_sign_ins_before_it_deletes_their_key(home, keyring):
    with Protected() as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await reaches(hub, "s", "needs_you")
            pages = []
            await hub.accounts.sign_in(
                "s",
                lambda asked: pages.append(
                    asyncio.ensure_future(asyncio.to_thread(browse, asked.url))
                ),
            )
            await asyncio.gather(*pages)
            assert site.refresh
            await hub.apps.stop_using()
            assert (site.refresh, await hub.secrets.names()) == ({}, ())


@pytest.mark.slow
async def test_the_plan_names_the_keys_that_only_moorings_has(computer, keyring):
    def server(name):
        return {"command": name, "env": {f"{name.upper()}_TOKEN": f"{TOKEN}{name}"}}

    computer.write("cursor", {"mcpServers": {name: server(name) for name in ("same", "new")}})
    await computer.take_all("cursor")
    computer.write("gemini", {"mcpServers": {"left": server("left")}})
    await computer.import_all()
    assert (await computer.apps.plan_stop_using()).lost == ()
    await computer.secrets.set("NEW_TOKEN", f"{TOKEN}ne")
    await computer.secrets.set("ADDED", "typed-in-here")
    plan = await computer.apps.plan_stop_using()
    assert plan.secrets == ("ADDED", "LEFT_TOKEN", "NEW_TOKEN", "SAME_TOKEN")
    assert plan.lost == ("ADDED", "NEW_TOKEN")
    done = await computer.apps.disconnect("cursor", put_back=True)
    assert done.warnings == ("“new” is back with its old key, not the newer NEW_TOKEN.",)
