"""A newer pin is tried beside the old one, with the real npm against loopback."""

import asyncio
from dataclasses import replace

import pytest

from moorings.base.status import FaultError, Remedy, Status
from moorings.settings import undo
from moorings.settings.parsing import parse_server
from moorings.sources.catalog.drafting import has_update, move_to_pin
from moorings.sources.catalog.library import load_catalog
from tests.catalog.sites import Npm, add, drafted, pin_tiny
from tests.support.core import hosting, process_of, reaches
from tests.support.servers import eventually, scripted

TIME = load_catalog().get("time")


def at(version, entry=TIME):
    return replace(entry, version=version, package=replace(entry.package, version=version))


def installs(home):
    return [path.name for path in home.installs.glob("tiny*")]


@pytest.mark.parametrize(
    ("old", "new"),
    [("1.9", "1.10"), ("0.0.1a9", "0.0.1a10"), ("1.0.0-beta.2", "1.0.0"), ("1.0", "1.0.post1")],
)
def test_only_a_newer_pin_is_offered(old, new):
    def offered(installed, pinned):
        return has_update(at(pinned), parse_server("t", drafted(at(installed), {}).entry))

    assert (offered(old, new), offered(new, old), offered(new, new)) == (True, False, False)


def test_an_entry_that_was_pointed_elsewhere_is_left_alone():
    assert not has_update(TIME, parse_server("t", {"command": "mine", "catalog": "time@1.0"}))


def test_choices_stay_and_only_new_destructive_tools_go_off():
    config = drafted(at("1.0"), {}).entry | {"args": ["--mine"], "tools": {"exclude": "a"}}
    newer = replace(at("2.0"), settings={"tools": {"exclude": ["reset", "drop_*"]}})
    move_to_pin(config, newer, ["a", "reset"])
    assert "/time@2.0/" in config["command"]
    assert (config["args"], config["tools"]) == (["--mine"], {"exclude": ["a", "drop_*"]})


@pytest.mark.slow
async def test_the_old_version_serves_until_a_new_one_passes(home, monkeypatch, tmp_path):
    async def update_to(version):
        pin_tiny(home, version)
        plan = await hub.catalog.plan_update("tiny")
        await hub.catalog.update("tiny", plan.digest, steps.append)

    steps = []
    with Npm(monkeypatch, tmp_path / "npm").serving() as npm:
        npm.publish("1.0.0")
        npm.publish("2.0.0", "--needs-key", "text")  # starts and lists, but its calls fail
        npm.publish("3.0.0")
        pin_tiny(home, "1.0.0")
        async with hosting(home, {}) as hub:
            await add(hub, "tiny")
            assert (await reaches(hub, "tiny", Status.HEALTHY)).remedy is None
            first, settings = await process_of(hub, "tiny"), home.config_file.read_text()

            with pytest.raises(FaultError, match=r"2.0.0 did not pass.*1.0.0 stays in use"):
                await update_to("2.0.0")
            assert hub.connectors.get("tiny").remedy is Remedy.UPDATE

            npm.open.clear()
            cancelled = asyncio.create_task(update_to("3.0.0"))
            await eventually(lambda: any("3.0.0.tgz" in path for path in npm.asked))
            assert await process_of(hub, "tiny") == first
            cancelled.cancel()
            await asyncio.wait([cancelled])
            npm.open.set()
            assert (installs(home), home.config_file.read_text()) == (["tiny@1.0.0"], settings)

            await update_to("3.0.0")
            assert (await reaches(hub, "tiny", Status.HEALTHY)).remedy is None
            assert "3.0.0" in str(await process_of(hub, "tiny"))
            assert installs(home) == ["tiny@3.0.0"]
            assert home.config_file.read_text() == settings.replace("1.0.0", "3.0.0")
    assert {"Installing tiny 3.0.0", "Checking the new version"} <= set(steps)


@pytest.mark.slow
async def test_removing_another_connector_spares_the_version_on_trial(home, monkeypatch, tmp_path):
    async def remove_during_trial(*trial):
        fault = await try_out(*trial)
        await hub.connectors.delete("other")
        seen.extend(sorted(installs(home)))
        return fault

    seen = []
    with Npm(monkeypatch, tmp_path / "npm").serving() as npm:
        npm.publish("1.0.0")
        npm.publish("2.0.0")
        pin_tiny(home, "1.0.0")
        async with hosting(home, {"other": scripted(enabled=False)}) as hub:
            await hub.catalog.finish_install(await add(hub, "tiny"))
            try_out = type(hub.catalog).try_out
            monkeypatch.setattr(type(hub.catalog), "try_out", remove_during_trial)
            pin_tiny(home, "2.0.0")
            plan = await hub.catalog.plan_update("tiny")
            await hub.catalog.update("tiny", plan.digest, print)
    assert (seen, installs(home)) == (["tiny@1.0.0", "tiny@2.0.0"], ["tiny@2.0.0"])


@pytest.mark.slow
async def test_updating_several_has_one_undo_that_needs_no_download(home, monkeypatch, tmp_path):
    async def update_both():
        with undo.recording() as offer:
            for name in ("a", "b"):
                plan = await hub.catalog.plan_update(name)
                await hub.catalog.update(name, plan.digest, print)
        assert sorted(installs(home)) == ["tiny@1.0.0", "tiny@2.0.0"]
        return offer

    with Npm(monkeypatch, tmp_path / "npm").serving() as npm:
        npm.publish("1.0.0")
        npm.publish("2.0.0")
        pin_tiny(home, "1.0.0")
        async with hosting(home, {}) as hub:
            for name in ("a", "b"):
                await hub.catalog.finish_install(await add(hub, "tiny", name))
            settings = home.config_file.read_text()
            pin_tiny(home, "2.0.0")

            offer = await update_both()
            assert offer.summary == "Changed the version of a and b"
            npm.asked.clear()
            await hub.settings.undo(offer)
            assert (installs(home), home.config_file.read_text()) == (["tiny@1.0.0"], settings)
            assert "1.0.0" in str(await process_of(hub, "b"))
            assert not npm.asked

            await (await update_both()).release()
            assert installs(home) == ["tiny@2.0.0"]
