"""Installs, connects, updates and removes plugins."""

import asyncio
import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from moorings.base.commands import Say, command, quietly
from moorings.base.environment import until_complete
from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.base.phrases import some_of
from moorings.base.status import FaultError
from moorings.base.visible_text import visible
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.model import ConnectorView, HealthReport
from moorings.settings import undo
from moorings.settings.model import ServerSettings
from moorings.setup.inputs import Answers
from moorings.sources.plugins.formats.skills import read_body
from moorings.sources.plugins.installed import InstalledPlugins
from moorings.sources.plugins.locations import Source, local_path, parse_source
from moorings.sources.plugins.marketplaces.service import Marketplaces, split_id, titled
from moorings.sources.plugins.model import (
    ConnectPrompt,
    Consent,
    InstallResult,
    Listing,
    NameTakenError,
    Plugin,
    RemovedPlugin,
    Skill,
)
from moorings.sources.plugins.staging import Wanted


@dataclass(frozen=True)
class PluginReport:
    """A row of `moorings plugin list`."""

    name: str
    version: str | None
    servers: tuple[str, ...]
    skills: list[str]
    commands: list[str]
    status: Literal["damaged", "needs_you", "ready"]
    format: str
    source: str
    commit: str | None
    unused: tuple[str, ...]
    problems: list[str]
    marketplace: str | None
    has_update: bool


@dataclass(frozen=True)
class SkillReport:
    """A row of `moorings plugin skills`."""

    id: str
    kind: Literal["skill", "command"]
    description: str
    on: bool
    listed_tokens: int  # in every conversation
    tokens: int  # when it is read


@dataclass(frozen=True)
class Plugins:
    installed: InstalledPlugins
    connectors: ConnectorManager
    environment: Mapping[str, str]
    marketplaces: Marketplaces

    @property
    def views(self) -> tuple[Plugin, ...]:
        return tuple(map(self.marketplaces.with_news, self.installed.servers.views.values()))

    @command
    async def report(self, warn: Say = quietly) -> list[PluginReport]:
        await self.connectors.views.settled(warn)
        if self.installed.error:
            raise MooringsError(self.installed.error)
        await self.marketplaces.load()
        return list(map(_report, self.views))

    @command
    async def fetch(
        self,
        text: str,
        ref: str,
        subfolder: str,
        cwd: Path,
        progress: Say,
        *,
        replacing: str | None = None,
        ask: bool,
    ) -> InstallResult:
        """Install from a source as it was typed, perhaps in place of an installed plugin."""
        if replacing:
            self.installed.get(replacing)
        if split_id(text) and not await asyncio.to_thread(local_path(text, cwd).exists):
            if ref or subfolder:
                raise UsageError("A marketplace chooses the commit and the folder of its plugins.")
            wanted = await self.marketplaces.wanted(text)
        else:
            source = await self.locate(text, ref=ref, subfolder=subfolder, cwd=cwd)
            wanted = Wanted(source, is_new=not replacing)
        return await self._install(wanted, progress, replacing=replacing, ask=ask)

    async def fetch_each(self, ids: Sequence[str], progress: Say = quietly) -> dict[str, str]:
        """Install several, each as NAME@MARKETPLACE. Return why, for each that was refused."""
        refused = {}
        for number, each in enumerate(ids, 1):
            say = titled(f"{each.partition('@')[0]} ({number} of {len(ids)})", progress)
            try:
                wanted = await self.marketplaces.wanted(each)
                await self._install(wanted, say, replacing=None, ask=True)
            except NameTakenError as error:
                refused[each] = error.summary
            except MooringsError as error:
                refused[each] = str(error)
        return refused

    @command
    async def connect(
        self, name: str, consent: Consent, answers: Answers, cwd: str, on_stored: Say
    ) -> list[HealthReport]:
        """`agree`, and then `start`."""
        await self.agree(name, consent, answers, cwd, on_stored)
        return [each.health_report() for each in await self.start(name)]

    @command
    async def delete(self, name: str) -> list[str]:
        """Remove with no Undo. Return the secrets that could not be deleted."""
        return await self.purge(await self.remove(name))

    async def locate(
        self, text: str, *, ref: str = "", subfolder: str = "", cwd: Path | None = None
    ) -> Source:
        return await asyncio.to_thread(parse_source, text, ref=ref, subfolder=subfolder, cwd=cwd)

    async def install(
        self,
        source: Source,
        progress: Say = quietly,
        *,
        replacing: str | None = None,
        listing: Listing | None = None,
        ask: bool = True,
    ) -> InstallResult:
        """Nothing of it runs yet. With `ask`, an open window shows Connect now."""
        return await self._install(Wanted(source, listing), progress, replacing=replacing, ask=ask)

    async def _install(
        self, wanted: Wanted, progress: Say, *, replacing: str | None, ask: bool
    ) -> InstallResult:
        await until_complete(self.environment)
        before = self.installed.servers
        taken = [each.settings.name for each in self.connectors.pool]
        try:
            name, old = await self.installed.installer.install(
                wanted, taken, progress, replacing=replacing, postponed=not ask
            )
        finally:
            await asyncio.shield(self._settle())  # even a cancelled one may have gone through
        await self._tidy(name, before.servers_of(name))
        plugin = self.installed.servers.views[name]
        changed = old is None or old.record.folder != plugin.revision
        return InstallResult(plugin, old.manifest.version if old else None, changed)

    @command
    async def update(
        self, name: str, progress: Say = quietly, *, ref: str = "", ask: bool = True
    ) -> InstallResult:
        record = self.installed.get(name).record
        if not ref:
            wanted = await self.marketplaces.update_for(record, progress)
        elif record.source.kind == "npm":
            raise UsageError("An npm package has no branches, tags or commits to choose from.")
        else:
            subfolder = record.source.subfolder
            moved = await self.locate(record.source.location, ref=ref, subfolder=subfolder)
            listing = record.listing and replace(record.listing, revision="")
            wanted = Wanted(replace(moved, subfolder=subfolder), listing, is_new=False)
        return await self._install(wanted, progress, replacing=name, ask=ask)

    @command
    async def prompt(self, name: str) -> ConnectPrompt:
        return await self.installed.prompt(name)

    async def agree(
        self,
        name: str,
        consent: Consent,
        answers: Answers,
        cwd: str | None = None,
        on_stored: Say = quietly,
    ) -> Plugin:
        """In a host, its servers now start, and its skills are served."""
        before = self.installed.servers
        await self.installed.agree(name, consent, answers, cwd, on_stored)
        await self.connectors.apply()
        await self._tidy(name, before.servers_of(name))
        return self.installed.servers.views[name]

    async def start(self, name: str) -> list[ConnectorView]:
        """Connect each server that is on, and wait to see how it goes."""

        async def start(connector: str) -> ConnectorView:
            connection = self.connectors.pool.get(connector)
            await connection.settle()
            # One that runs in an app's project has nowhere to start yet.
            if connection.settings.enabled and (connection.stays_awake or connection.listing):
                with contextlib.suppress(FaultError):
                    await connection.connect()
            return self.connectors.get(connector)

        self.installed.get(name)
        return await asyncio.gather(*map(start, self.installed.servers.views[name].connectors))

    async def postpone(self, name: str) -> None:
        await self.installed.mark(name, postponed=True)
        await self.connectors.apply()

    async def set_skills(self, name: str, on: bool) -> None:
        await self.installed.mark(name, skills=on)
        phrase = f"Turned {'on' if on else 'off'} the skills of {name}"
        undo.remember(lambda: self.set_skills(name, not on), phrase)
        await self.connectors.apply()

    @command
    async def switch_skills(self, ids: list[str], on: bool) -> None:
        """Each is `plugin:skill`, or a plugin's name for all of its skills."""
        wanted: dict[str, list[str]] = {}
        for plugin, _, name in (each.partition(":") for each in ids):
            every = [each.name for each in self.installed.get(plugin).manifest.skills]
            if name and name not in every:
                known = (f"{plugin}:{each}" for each in every)
                raise NotFoundError.among("skill", f"{plugin}:{name}", known)
            wanted.setdefault(plugin, []).extend([name] if name else every)
        for plugin, names in wanted.items():
            off = self.installed.get(plugin).record.skills_off
            flipped = [f"{plugin}:{name}" for name in names if (name in off) == on]
            await self.installed.switch_skills(plugin, names, on)
            if flipped:
                phrase = f"Switched {'on' if on else 'off'} {some_of(flipped)}"
                undo.remember(partial(self.switch_skills, flipped, not on), phrase)
        await self.connectors.apply()

    @command
    async def skills(self, name: str | None = None) -> list[SkillReport]:
        views = self.installed.servers.views
        plugins = [views[self.installed.get(name).name]] if name else views.values()
        return [_skill_report(plugin, skill) for plugin in plugins for skill in plugin.skills]

    async def skill_text(self, skill: Skill) -> str:
        return visible(await asyncio.to_thread(read_body, skill))

    async def remove(self, name: str) -> RemovedPlugin:
        """Its servers and skills go at once. Its files and secrets wait for `purge`."""
        plugins = self.installed
        title, servers = plugins.get(name).manifest.title, plugins.servers.servers_of(name)
        await plugins.mark(name, removed=True)
        await self.connectors.apply()
        removed = RemovedPlugin(name, servers)
        undo.remember(
            partial(self.restore, removed), f"Removed {title}", partial(self.purge, removed)
        )
        return removed

    async def restore(self, plugin: RemovedPlugin) -> None:
        await self.installed.restore(plugin.name)
        await self.connectors.apply()

    async def purge(self, plugin: RemovedPlugin) -> list[str]:
        """Return the secrets that could not be deleted yet."""
        undo.rule_out()
        return await self._tidy(plugin.name, plugin.servers)

    async def finish_tidying(self) -> None:
        """Delete what a kill or a locked keyring has left behind."""
        with contextlib.suppress(MooringsError):
            await self.marketplaces.load()
            for name, record in self.installed.store.records.items():
                if record.removed:
                    servers = [ServerSettings(each.name) for each in record.servers.values()]
                    await self._tidy(name, servers)
        await self.installed.store.sweep()

    async def _settle(self) -> None:
        await self.connectors.apply()
        await self.connectors.pool.wait_for_stops()
        await self.installed.store.sweep()

    async def _tidy(self, name: str, former: Iterable[ServerSettings]) -> list[str]:
        await self.connectors.pool.wait_for_stops()
        for server in former:
            await self.connectors.delete_traces(server)
        left = await self.installed.tidy(name)
        await self.connectors.apply()
        return left


def _report(plugin: Plugin) -> PluginReport:
    return PluginReport(
        name=plugin.name,
        version=plugin.version or None,
        servers=plugin.connectors,
        skills=[skill.name for skill in plugin.skills if not skill.is_command],
        commands=[skill.name for skill in plugin.skills if skill.is_command],
        status="damaged" if plugin.damage else "needs_you" if plugin.needs_you else "ready",
        format=plugin.format,
        source=plugin.source,
        commit=plugin.commit or None,
        unused=plugin.unused,
        problems=[*filter(None, [plugin.damage, plugin.withdrawn]), *plugin.problems],
        marketplace=plugin.marketplace or None,
        has_update=plugin.has_update,
    )


def _skill_report(plugin: Plugin, skill: Skill) -> SkillReport:
    return SkillReport(
        id=skill.id,
        kind="command" if skill.is_command else "skill",
        description=skill.description,
        on=bool(plugin.skills_on) and skill.name not in plugin.skills_off,
        listed_tokens=plugin.listed_tokens.get(skill.name, 0),
        tokens=skill.tokens,
    )
