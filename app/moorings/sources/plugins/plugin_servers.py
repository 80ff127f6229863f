"""The plugins' servers and skills beside the servers of config.yaml, and the names they get."""

import copy
import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, Remedy
from moorings.settings.model import ServerSettings, Settings
from moorings.settings.parsing import parse_server
from moorings.sources.plugins.entries import FIXED_KEYS, entry_for, is_agreed, placeholders
from moorings.sources.plugins.model import Plugin, PluginServer
from moorings.sources.plugins.skills import Skills, switched_on
from moorings.sources.plugins.store import InstalledPlugin, PluginRecord, ServerRecord
from moorings.tools.names import legal

Member = tuple[str, str]  # a plugin's name, and its own key for a server

_LONGEST = 56  # leaves room for a number


class PluginServers:
    """One reading of the plugins. It never changes."""

    def __init__(self, installed: Iterable[InstalledPlugin], configured: Settings) -> None:
        plugins = list(installed)
        self.plugins = {plugin.name: plugin for plugin in plugins}
        self.folders = {plugin.name: plugin.root for plugin in plugins}
        self.configured = list(configured.servers)
        self.names = assign_names(plugins, self.configured)
        self.owners = {
            self.names[plugin.name, server.key]: (plugin, server)
            for plugin in plugins
            for server in plugin.manifest.servers
        }
        self._servers = {name: _settings(name, *owner) for name, owner in self.owners.items()}
        self.settings = replace(configured, servers={**configured.servers, **self._servers})
        self.skills = Skills(switched_on(plugins))
        self.views = {plugin.name: self._view(plugin) for plugin in plugins}

    def servers_of(self, plugin: str) -> tuple[ServerSettings, ...]:
        return tuple(each for each in self._servers.values() if each.plugin == plugin)

    def other_names(self, name: str) -> list[str]:
        return [*self.configured, *(other for other in self.owners if other != name)]

    def _view(self, plugin: InstalledPlugin) -> Plugin:
        manifest, record = plugin.manifest, plugin.record
        servers = [self._servers[self.names[plugin.name, each.key]] for each in manifest.servers]
        costs = self.skills.listed_tokens
        return Plugin(
            name=plugin.name,
            title=manifest.title,
            version=manifest.version,
            description=manifest.description,
            author=manifest.author,
            homepage=manifest.homepage,
            format=manifest.format,
            source=str(record.source),
            commit=record.commit,
            revision=record.folder,
            connectors=tuple(each.name for each in servers),
            waiting=tuple(each.name for each in servers if each.held and each.enabled),
            skills=manifest.skills,
            skills_on=record.skills,
            skills_off=tuple(e.name for e in manifest.skills if e.name in record.skills_off),
            listed_tokens={e.name: costs[e.id] for e in manifest.skills if e.id in costs},
            postponed=record.postponed,
            unused=manifest.unused,
            problems=manifest.problems,
            damage=plugin.damage,
            marketplace=record.listing.marketplace if record.listing else "",
        )


def change_options(
    plugin: InstalledPlugin,
    server: PluginServer,
    name: str,
    record: PluginRecord,
    mutate: Callable[[JsonObject], None],
) -> None:
    """Apply an edit that was made for a settings entry, keeping only how it differs."""
    kept = record.servers.setdefault(server.key, ServerRecord(name))
    base = _base_entry(plugin, server)
    entry = copy.deepcopy(_with_options(base, kept.options))
    mutate(entry)
    if any(entry.get(key) != base.get(key) for key in FIXED_KEYS):
        raise UsageError(f"The plugin “{plugin.name}” decides what “{name}” runs or contacts.")
    kept.options = {key: entry.get(key) for key in entry | base if entry.get(key) != base.get(key)}


def _base_entry(plugin: InstalledPlugin, server: PluginServer) -> JsonObject:
    answers = plugin.record.answers if is_agreed(plugin, server) else placeholders(plugin)
    return entry_for(plugin, server, answers)


def _with_options(entry: JsonObject, options: JsonObject) -> JsonObject:
    """An option of None takes out a key that the plugin set."""
    return {key: value for key, value in (entry | options).items() if value is not None}


def _settings(name: str, plugin: InstalledPlugin, server: PluginServer) -> ServerSettings:
    record = plugin.record.servers.get(server.key) or ServerRecord(name)
    entry = _with_options(_base_entry(plugin, server), record.options)
    settings = replace(
        parse_server(name, entry), plugin=plugin.name, plugin_folders=(plugin.root, plugin.data)
    )
    if is_agreed(plugin, server):
        return settings
    title = plugin.manifest.title
    message = (
        f"An update of {title} changed this connector, so it needs your confirmation."
        if record.agreed
        else f"It needs your confirmation. It came with the plugin {title}."
    )
    fix = f"Choose Connect now, or run: moorings plugin connect {plugin.name}"
    held = Fault(Cause.CONSENT_REQUIRED, message, fix, Remedy.CONNECT_PLUGIN)
    return replace(settings, held=held, error=None)


def preferred_name(plugin: str, key: str) -> str:
    return re.sub(r"[^\w.-]+", "-", key, flags=re.ASCII)[:_LONGEST].strip("-.") or plugin


def holder_of(name: str, others: Iterable[str]) -> str | None:
    """`foo-bar` and `foo_bar` would compete for the names of their tools, so they clash too."""
    return next((other for other in others if legal(other).lower() == legal(name).lower()), None)


def free_name(plugin: str, key: str, taken: list[str]) -> str:
    preferred = preferred_name(plugin, key)
    own = (f"{preferred}-plugin" if preferred == plugin else f"{plugin}-{preferred}")[:_LONGEST]
    names = itertools.chain([preferred, own], (f"{own}-{number}" for number in itertools.count(2)))
    return next(name for name in names if holder_of(name, taken) is None)


def assign_names(
    plugins: Iterable[InstalledPlugin], configured: Iterable[str]
) -> dict[Member, str]:
    """config.yaml comes first, then the plugins from the oldest, unless the user overrode that."""
    servers = [(plugin, server) for plugin in plugins for server in plugin.manifest.servers]
    names: dict[Member, str] = {}
    for plugin, server in reversed(servers):
        record = plugin.record.servers.get(server.key)
        preferred = preferred_name(plugin.name, server.key)
        overrides = record and record.overrides and is_agreed(plugin, server)
        if overrides and preferred not in names.values():
            names[plugin.name, server.key] = preferred
    taken = [*configured, *names.values()]
    displaced = []
    for plugin, server in (each for each in servers if (each[0].name, each[1].key) not in names):
        record = plugin.record.servers.get(server.key)
        if record and holder_of(record.name, taken) is None:
            names[plugin.name, server.key] = record.name
            taken.append(record.name)
        else:
            displaced.append((plugin.name, server.key))
    for member in displaced:
        names[member] = free_name(*member, taken)
        taken.append(names[member])
    return {(p.name, s.key): names[p.name, s.key] for p, s in servers}
