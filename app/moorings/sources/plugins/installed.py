"""The installed plugins: their servers, the user's consent, and their secrets."""

import copy
from collections.abc import Callable, Collection
from functools import partial

from moorings.base.commands import Say, quietly
from moorings.base.environment import until_complete
from moorings.base.errors import ChangedError, MooringsError, NotFoundError, UsageError
from moorings.base.jsontypes import JsonObject
from moorings.connectors.secrets import SecretManager, SecretUse, SecretUseKind
from moorings.settings.model import Settings
from moorings.settings.parsing import parse_server
from moorings.settings.references import referenced
from moorings.settings.trust import set_trust
from moorings.settings.variables import Variables
from moorings.setup.inputs import Answers, Input
from moorings.setup.plan import Plan, apply
from moorings.sources.plugins.consent import as_asked, as_entry_text, offer
from moorings.sources.plugins.entries import digest, preview
from moorings.sources.plugins.installing import PluginInstaller
from moorings.sources.plugins.model import ConnectPrompt, Consent
from moorings.sources.plugins.plugin_servers import PluginServers, change_options
from moorings.sources.plugins.store import (
    InstalledPlugin,
    PluginRecord,
    PluginStore,
    Records,
    ServerRecord,
)
from moorings.state.database import Database


class InstalledPlugins:
    def __init__(self, database: Database, variables: Variables, secrets: SecretManager) -> None:
        self.store = PluginStore(database)
        self.installer = PluginInstaller(self.store, variables.environment)
        self.servers = PluginServers((), Settings())
        self._variables = variables
        self._secrets = secrets
        secrets.finders.append(self._secret_uses)

    @property
    def error(self) -> str | None:
        return self.store.error

    async def join(self, configured: Settings) -> Settings:
        """Return the settings with the servers of the plugins added."""
        await self.store.load()
        self.servers = PluginServers(self.store.installed.values(), configured)
        return self.servers.settings

    def get(self, name: str) -> InstalledPlugin:
        if name in self.servers.plugins:
            return self.servers.plugins[name]
        if self.store.error:
            raise MooringsError(self.store.error)
        raise NotFoundError.among("plugin", name, self.servers.plugins)

    async def _secret_uses(self) -> list[SecretUse]:
        if self.store.error:
            raise MooringsError(self.store.error)
        return [
            SecretUse(
                secret, SecretUseKind.REMOVED if record.removed else SecretUseKind.PLUGIN, name
            )
            for name, record in self.store.records.items()
            for secret in _referenced_by(record)
        ]

    async def change_options(
        self, connector: str, mutate: Callable[[JsonObject], None]
    ) -> tuple[JsonObject, JsonObject]:
        """Return the connector's entry before and after."""
        plugin, server = self.servers.owners[connector]
        before: JsonObject = {}
        after: JsonObject = {}

        def watched(entry: JsonObject) -> None:
            before.update(copy.deepcopy(entry))
            mutate(entry)
            after.update(copy.deepcopy(entry))

        await self.store.change_one(
            plugin.name, lambda record: change_options(plugin, server, connector, record, watched)
        )
        return before, after

    async def prompt(
        self, name: str, consent: Consent | None = None, on_stored: Say = quietly
    ) -> ConnectPrompt:
        """Its plan asks only for the inputs of the servers that `consent` leaves on."""
        servers = self.servers
        plugin, view = self.get(name), servers.views[name]
        offered = [
            offer(plugin, servers.owners[each.name][1], each, servers.other_names(each.name))
            for each in servers.servers_of(name)
        ]
        await until_complete(self._variables.environment)
        inputs = plugin.manifest.inputs.values()
        asked = [f"${{{each.key}}}" for each in inputs if each.kind == "variable"]
        sources = await self._variables.sources(parse_server(name, {"command": "-", "args": asked}))
        consent = consent or Consent(view.revision)
        needed = {key for each in offered if each.key not in consent.off for key in each.inputs}
        wanted = tuple(as_asked(plugin, each, sources) for each in inputs if each.key in needed)
        shown = "\n".join(each.preview for each in offered)
        write = partial(self._agree, plugin, consent, wanted, on_stored)
        plan = Plan(name, shown, view.revision, write, wanted)
        return ConnectPrompt(view, tuple(offered), plan, plugin.root)

    async def _agree(
        self,
        plugin: InstalledPlugin,
        consent: Consent,
        inputs: tuple[Input, ...],
        on_stored: Say,
        given: Answers,
    ) -> None:
        secrets: dict[str, str] = {}
        texts = {each.key: as_entry_text(plugin, each, given, secrets) for each in inputs}
        # A variable that is granted before it is set will be set for this plugin.
        unset = {e.key for e in inputs if e.kind == "variable" and e.is_missing} - given.keys()
        had, names = await self._secrets.names(), self.servers.names

        def write(record: PluginRecord) -> None:
            if record.folder != consent.digest:  # another process has updated it
                raise ChangedError.of(plugin.name)
            record.answers |= answers
            record.secrets = sorted({*record.secrets, *own.difference(had)})
            record.skills = consent.skills if plugin.manifest.skills else None
            record.postponed = True  # what is turned on later asks by its row, not by a dialog
            for server in plugin.manifest.servers:
                name = names[plugin.name, server.key]
                kept = record.servers.setdefault(server.key, ServerRecord(name))
                if level := consent.trust.get(server.key):  # in one write, so no call slips by
                    change_options(plugin, server, name, record, partial(set_trust, level=level))
                kept.overrides = server.key in consent.overrides - consent.off
                if server.key in consent.off:
                    kept.options["enabled"] = False
                else:
                    kept.options.pop("enabled", None)
                    kept.agreed = digest(plugin, server)
                    kept.shown = preview(plugin, server)

        async with self._secrets.adopting(texts, secrets, on_stored) as answers:
            own = referenced(answers) & {*unset, *await self._secrets.names()}
            await self.store.change_one(plugin.name, write)

    async def agree(
        self, name: str, consent: Consent, answers: Answers, cwd: str | None, on_stored: Say
    ) -> None:
        """Raises before anything is stored, unless all the answers can be used."""
        plugin, plan = self.get(name), (await self.prompt(name, consent, on_stored)).plan
        plan.check_consent(consent.digest)
        if plugin.damage:
            raise MooringsError(f"“{name}” is damaged. {plugin.damage} Update it to repair it.")
        keys = [server.key for server in plugin.manifest.servers]
        if unknown := consent.off.union(consent.overrides, consent.trust).difference(keys):
            has = f"It has: {', '.join(keys)}." if keys else "It has none."
            raise UsageError(f"“{name}” has no server named “{min(unknown)}”. {has}")
        unneeded = plugin.manifest.inputs.keys() - {each.key for each in plan.inputs}
        await apply(
            plan, {k: v for k, v in answers.items() if k not in unneeded}, consent.digest, cwd
        )

    async def mark(self, name: str, **fields: bool) -> None:
        await self.store.change_one(name, lambda record: vars(record).update(fields))

    async def switch_skills(self, name: str, skills: Collection[str], on: bool) -> None:
        def switch(record: PluginRecord) -> None:
            off = set(record.skills_off)
            record.skills_off = sorted(off.difference(skills) if on else off.union(skills))

        await self.store.change_one(name, switch)

    async def restore(self, name: str) -> None:
        def put_back(records: Records) -> None:
            if name not in records:
                raise NotFoundError(f"“{name}” has been deleted. Install it again.")
            records[name].removed = False

        await self.store.change(put_back)

    async def tidy(self, name: str) -> list[str]:
        """Delete the files and secrets that a plugin has stopped using. Return those that stay."""
        record = self.store.records.get(name)
        if record is None:
            return []

        def drop_answers(records: Records) -> None:
            if name in records and records[name].removed:
                records[name].answers, records[name].servers = {}, {}

        if record.removed:
            await self.store.change(drop_answers)
            await self.store.delete_files(name)
        unused = set(record.secrets) - _referenced_by(self.store.records.get(name, record))
        left = set(await self._secrets.release(unused))

        def settle(records: Records) -> None:
            if name in records and records[name].removed and not left:
                del records[name]
            elif name in records:
                records[name].secrets = sorted(set(records[name].secrets) - (unused - left))

        if record.removed or unused:
            await self.store.change(settle)
        return sorted(left)


def _referenced_by(record: PluginRecord) -> set[str]:
    options = [server.options for server in record.servers.values()]
    return referenced({"answers": record.answers, "options": options})
