"""Installs and updates: fetch, check, move into place, and only then write the record."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from functools import partial

from moorings.base.commands import Say
from moorings.base.files import move
from moorings.settings.parsing import parse_server
from moorings.sources.plugins.locations import Source
from moorings.sources.plugins.model import Manifest, NameTakenError, PluginError
from moorings.sources.plugins.plugin_servers import free_name
from moorings.sources.plugins.staging import Staged, Stager, Wanted
from moorings.sources.plugins.store import (
    InstalledPlugin,
    PluginRecord,
    PluginStore,
    Records,
    ServerRecord,
)
from moorings.sources.plugins.unpacking import Limits


class PluginInstaller:
    def __init__(self, store: PluginStore, environment: Mapping[str, str]) -> None:
        self.limits = Limits()
        self._store = store
        self._environment = environment

    @contextlib.asynccontextmanager
    async def staging(self, progress: Say, limits: Limits | None = None) -> AsyncIterator[Stager]:
        """One at a time, in all processes. Its scratch folder goes when the block ends."""
        try:
            waiting = partial(progress, "Waiting for another install…")
            async with self._store.workspace(waiting) as work:
                yield Stager(work, self._environment, limits or self.limits, progress)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            raise PluginError(f"{error.strerror or error}{where}.") from None

    async def install(
        self,
        wanted: Wanted,
        connectors: list[str],
        progress: Say,
        *,
        replacing: str | None,
        postponed: bool,
    ) -> tuple[str, InstalledPlugin | None]:
        """Return the plugin's name, and what it was before. `connectors` are the names in use."""
        store = self._store
        async with self.staging(progress) as stager:
            staged = await stager.stage(wanted)
            await store.load()
            name = staged.manifest.name
            before = store.installed.get(name)
            if replacing not in (None, name):
                raise PluginError(f"That is the plugin “{name}”, not “{replacing}”.")
            if before and not (replacing or _is_same_plugin(before.record, wanted)):
                raise NameTakenError(name, str(before.record.source))
            if before and _is_current(before, wanted, staged):
                await store.change_one(name, partial(_note_source, wanted, staged))
                return name, before
            if before is None:
                await store.delete_files(name)  # the data of one that had this name
            await store.change(
                lambda records: self._commit(records, wanted, staged, connectors, postponed)
            )
        return name, before

    def _commit(
        self, records: Records, wanted: Wanted, staged: Staged, taken: list[str], postponed: bool
    ) -> None:
        manifest = staged.manifest
        record = PluginRecord(wanted.source, staged.folder.name, staged.digest, staged.commit)
        record.postponed, record.listing = postponed, wanted.listing
        if old := records.get(manifest.name):
            record.secrets = old.secrets  # those that fall out of use are deleted afterwards
            if old.removed:
                del records[manifest.name]
            else:
                _inherit(record, old, manifest)
        for server in manifest.servers:
            if server.key not in record.servers:
                others = [*taken, *(each.name for each in record.servers.values())]
                name = free_name(manifest.name, server.key, others)
                options = {"enabled": False} if server.starts_off else {}
                record.servers[server.key] = ServerRecord(name, options=options)
        place = self._store.place(manifest.name, record.folder)
        place.parent.mkdir(mode=0o700, exist_ok=True)
        move(staged.folder, place)
        records[manifest.name] = record


def _inherit(record: PluginRecord, old: PluginRecord, manifest: Manifest) -> None:
    keys = {server.key for server in manifest.servers}
    record.servers = {key: each for key, each in old.servers.items() if key in keys}
    record.answers = {key: each for key, each in old.answers.items() if key in manifest.inputs}
    record.skills_off = old.skills_off  # even one that is gone for now, in case it comes back
    if _same_origin(old.source, record.source):
        # A skill steers a model as a tool's description does, so it is held with the tools.
        is_wary = not all(parse_server("", each.options).trusted for each in old.servers.values())
        record.skills = old.skills if manifest.skills and not (is_wary and old.skills) else None
        return
    for server in record.servers.values():  # the same command may be somebody else's code now
        server.agreed = ""


def _same_origin(old: Source, new: Source) -> bool:
    def origin(source: Source) -> tuple[str, ...]:
        return source.location.removesuffix(".git"), source.subfolder, source.registry

    return origin(old) == origin(new)


def _is_same_plugin(old: PluginRecord, wanted: Wanted) -> bool:
    """A marketplace may move a plugin. It is then updated, and asks for everything again."""
    listings = (old.listing, wanted.listing)
    marketplaces = {each.marketplace if each else None for each in listings}
    return _same_origin(old.source, wanted.source) or (all(listings) and len(marketplaces) == 1)


def _is_current(before: InstalledPlugin, wanted: Wanted, staged: Staged) -> bool:
    """A marketplace's next commit often leaves a plugin as it was. Its servers then stay up."""
    record = before.record
    old, new = (each and replace(each, revision="") for each in (record.listing, wanted.listing))
    is_there = _same_origin(record.source, wanted.source) if new else record.source == wanted.source
    return not before.damage and is_there and (old, record.digest) == (new, staged.digest)


def _note_source(wanted: Wanted, staged: Staged, record: PluginRecord) -> None:
    record.source, record.listing, record.commit = wanted.source, wanted.listing, staged.commit
