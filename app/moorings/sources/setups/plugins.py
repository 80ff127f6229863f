"""One plugin of a set-up on its way in: fetched at its commit, given its switches, connected."""

import copy
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from moorings.base.commands import Say
from moorings.base.errors import MooringsError
from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import counted
from moorings.base.visible_text import visible_json, visible_line
from moorings.connectors.guards import loosened
from moorings.settings.fields import as_flag
from moorings.settings.keys import SERVERS
from moorings.settings.references import referenced
from moorings.setup.inputs import Answers, Input
from moorings.setup.plan import check_line
from moorings.sources.plugins.marketplaces.sources import read_listing
from moorings.sources.plugins.model import ConnectPrompt, Consent
from moorings.sources.plugins.plugin_servers import assign_names
from moorings.sources.plugins.service import Plugins
from moorings.sources.setups.file import PluginEntry
from moorings.sources.setups.merging import State
from moorings.sources.setups.paths import relocated


@dataclass(frozen=True)
class PluginImport:
    name: str
    entry: PluginEntry
    service: Plugins
    prompt: ConnectPrompt | None  # None until it has been fetched
    here: Mapping[str, str]  # by each server's key, the name that its connector will have

    @staticmethod
    async def of(
        name: str,
        entry: PluginEntry,
        places: Mapping[str, str],
        service: Plugins,
        configured: Collection[str],
    ) -> "PluginImport":
        """`configured` are the names that config.yaml will have, which come before a plugin's."""
        entry = PluginEntry(**relocated(vars(entry), places))
        installed = service.installed.servers.plugins
        if name not in installed:
            return PluginImport(name, entry, service, None, {})
        names = assign_names(installed.values(), configured)
        here = {key: given for (plugin, key), given in names.items() if plugin == name}
        return PluginImport(name, entry, service, await service.prompt(name), here)

    @property
    def title(self) -> str:
        return self.prompt.plugin.title if self.prompt else visible_line(self.name)

    @property
    def names(self) -> dict[str, str]:
        """Its connectors' names in the file, and here. One that has not arrived keeps its own."""
        written = {key: str(each.get("name") or key) for key, each in self.entry.servers.items()}
        return {name: self.here.get(key, name) for key, name in written.items()}

    @property
    def state(self) -> State:
        if self.prompt is None or self.prompt.plugin.needs_you:
            return "new"
        before, after = self._entries()
        return "same" if before == after and not self._skills_to_switch_off() else "changed"

    @property
    def loosens(self) -> list[str]:
        before, after = self._entries()
        return [] if self.state == "new" else loosened({SERVERS: before}, {SERVERS: after})

    @property
    def preview(self) -> str:
        entry = self.entry
        if self.prompt is None:
            if where := entry.listing.get("source"):  # which is then what is fetched
                return visible_json(where, None)
            place = f"{entry.source}{f'#{entry.subfolder}' if entry.subfolder else ''}"
            return visible_line(f"{place}{f' at {entry.commit}' if entry.commit else ''}")
        lines = [visible_line(f"from {self.prompt.plugin.source}")]
        for server in (each for each in self.prompt.servers if each.key not in self._off):
            lines += [server.preview, *check_line(entry.servers.get(server.key, {}))]
        return "\n".join(lines)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.prompt is None:
            return ("It is fetched first, and then you see what it would run.",)
        plugin, notes = self.prompt.plugin, []
        if self.entry.commit and not plugin.commit.startswith(self.entry.commit):
            notes.append("You have it at another commit, which stays.")
        if plugin.skills and self.entry.skills and self.state == "new":
            notes.append(f"Your apps get its {counted(len(plugin.skills), 'skill')}.")
        return (*notes, *filter(None, (each.caution for each in self.prompt.servers)))

    @property
    def inputs(self) -> list[Input]:
        """Each key starts with the plugin's name. The file's answers are filled in."""
        if self.prompt is None or self.state != "new":
            return []
        needed = {key for e in self.prompt.servers if e.key not in self._off for key in e.inputs}
        return [self._input(each) for each in self.prompt.plan.inputs if each.key in needed]

    async def fetch(self, folder: Path, progress: Say) -> None:
        """A source that is a relative path is seen from `folder`, where the file is."""
        entry = self.entry
        listing, source = read_listing(self.name, entry.listing) if entry.listing else (None, None)
        source = source or await self.service.locate(
            entry.source, ref=entry.commit, subfolder=entry.subfolder, cwd=folder
        )
        # By its name, so that the source cannot replace another plugin that is installed.
        await self.service.install(
            source, progress, replacing=self.name, listing=listing, ask=False
        )

    async def apply(self, answers: Answers) -> bool:
        """The switches come first, so that no app is ever offered more. False if it was here."""
        if self.prompt is None:
            raise MooringsError("It has not been fetched.")
        if (state := self.state) == "same":
            return False
        given = {  # an empty answer for a variable that is set withholds it
            each.variable: answers.get(each.key, ())
            for each in self.inputs
            if answers.get(each.key) or each.found_in
        }
        connectors = self.service.connectors
        async with connectors.settings.changing():
            for key, name in self.here.items():
                options = self.entry.servers.get(key, {})
                await connectors.change_entry(name, partial(_give, options))
        if skills := self._skills_to_switch_off():
            await self.service.switch_skills(skills, False)
        if state == "new":
            consent = Consent(self.prompt.plan.digest, self._off, skills=self.entry.skills)
            await self.service.agree(self.name, consent, given)
        return True

    @property
    def _off(self) -> frozenset[str]:
        servers = self.prompt.servers if self.prompt else ()
        written = {e.key: self.entry.servers.get(e.key, {}).get("enabled", e.on) for e in servers}
        return frozenset(key for key, on in written.items() if not (on is None or as_flag(on)))

    def _input(self, wanted: Input) -> Input:
        written = tuple(self.entry.answers.get(wanted.key, ()))
        is_path = wanted.kind in ("folder", "file")
        if wanted.secret or referenced({"": written}):  # a file cannot grant a variable
            written = ()
        if is_path and not all(os.path.exists(os.path.expanduser(each)) for each in written):
            written = ()
        return replace(
            wanted,
            key=f"{self.name}.{wanted.key}",
            label=f"{self.title}: {wanted.label}",
            variable=wanted.key,
            given=written or wanted.given,
        )

    def _entries(self) -> tuple[JsonObject, JsonObject]:
        """Its connectors' entries now, and with the file's options."""
        before, after = {}, {}
        for server in self.prompt.servers if self.prompt else ():
            before[server.name] = self.service.connectors.pool.get(server.name).settings.entry
            after[server.name] = copy.deepcopy(before[server.name])
            _give(self.entry.servers.get(server.key, {}), after[server.name])
        return before, after

    def _skills_to_switch_off(self) -> list[str]:
        plugin = self.service.installed.get(self.name)
        on = {each.name for each in plugin.manifest.skills}.difference(plugin.record.skills_off)
        return [f"{self.name}:{name}" for name in self.entry.skills_off if name in on]


def _give(options: JsonObject, entry: JsonObject) -> None:
    for key, value in options.items():
        if value is None:
            entry.pop(key, None)
        elif key != "name":
            entry[key] = copy.deepcopy(value)
