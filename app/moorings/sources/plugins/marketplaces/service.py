"""Adds, refreshes and searches marketplaces. Nothing is fetched unless the user asks."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from moorings.base.commands import Say, command_without_settings, quietly
from moorings.base.environment import until_complete
from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.base.events import Changed, EventBus
from moorings.base.tasks import to_the_end
from moorings.base.visible_text import visible
from moorings.settings import undo
from moorings.settings.model import ServerSettings
from moorings.sources.plugins.consent import offer
from moorings.sources.plugins.formats.files import plain_name
from moorings.sources.plugins.formats.skills import read_body
from moorings.sources.plugins.installed import InstalledPlugins
from moorings.sources.plugins.marketplaces.indexes import MAX_INDEX_BYTES, IndexReader
from moorings.sources.plugins.marketplaces.model import ListedPlugin, Marketplace, PluginPreview
from moorings.sources.plugins.marketplaces.sources import (
    Location,
    bare_index,
    is_on_the_web,
    locate,
)
from moorings.sources.plugins.marketplaces.store import (
    MarketplaceRecord,
    MarketplaceStore,
    SavedMarketplace,
)
from moorings.sources.plugins.model import Listing, Plugin, PluginError
from moorings.sources.plugins.staging import Wanted
from moorings.sources.plugins.store import InstalledPlugin, PluginRecord
from moorings.sources.plugins.unpacking import Limits

_ID = re.compile(r"(?:/plugin install +)?([\w.-]+)@([\w.-]+)")


def split_id(text: str) -> tuple[str, str] | None:
    """The two parts of NAME@MARKETPLACE."""
    found = _ID.fullmatch(text.strip())
    return (found[1].lower(), found[2].lower()) if found else None


def titled(title: str, progress: Say) -> Say:
    return lambda line: progress(f"{title}: {line}")


@dataclass(frozen=True)
class Marketplaces:
    store: MarketplaceStore
    installed: InstalledPlugins
    environment: Mapping[str, str]
    events: EventBus

    @property
    def views(self) -> tuple[Marketplace, ...]:
        return tuple(each.view for each in self.store.saved.by_name.values())

    async def load(self) -> None:
        before = self.store.saved
        await asyncio.to_thread(self.store.load)
        if self.store.saved is not before:
            self.events.publish(Changed())

    @command_without_settings
    async def report(self) -> list[Marketplace]:
        await self.load()
        return list(self.views)

    @command_without_settings
    async def add(
        self,
        text: str,
        ref: str = "",
        name: str = "",
        cwd: Path | None = None,
        progress: Say = quietly,
    ) -> Marketplace:
        """Adding one again refreshes it."""
        if name != plain_name(name):
            raise UsageError("A marketplace’s name takes lower-case letters, digits, - and dots.")
        location = await asyncio.to_thread(locate, text, ref, cwd)
        try:
            return await self._fetch(location, name, progress)
        except PluginError as as_git:
            source = location.source
            is_plain = not (source.ref or source.subfolder or location.file)
            is_address = source.kind == "git" and is_on_the_web(source)
            if not (is_plain and is_address) or source.location.endswith(".git"):
                raise
            try:  # an index need not end in .json
                return await self._fetch(bare_index(source.location), name, progress)
            except PluginError:
                raise as_git from None

    @command_without_settings
    async def refresh(self, name: str | None = None, progress: Say = quietly) -> list[str]:
        """Return a sentence on each that failed. Its saved copy stays in use."""
        await self.load()
        failures = []
        for each in [self._get(name)] if name else self.store.saved.by_name.values():
            title, record = each.view.title, each.record
            try:
                await self._fetch(record.location, record.name, titled(title, progress))
            except MooringsError as error:
                failures.append(f"{title} was not refreshed. {error}")
        return failures

    async def remove(self, name: str) -> MarketplaceRecord:
        """Its plugins stay installed. Its copy waits for `purge`."""
        await self.load()
        saved = self._get(name)
        record, phrase = saved.record, f"Removed {saved.view.title}. Its installed plugins stay"
        self.store.awaiting_undo.add(record.folder)
        await to_the_end(lambda: self.store.delete(record.name))
        self.events.publish(Changed())
        undo.remember(partial(self.restore, record), phrase, partial(self.purge, record))
        return record

    async def restore(self, record: MarketplaceRecord) -> None:
        await self.load()
        if record.name not in self.store.saved.by_name:
            await to_the_end(lambda: self.store.put(record))
            self.events.publish(Changed())
        self.store.awaiting_undo.discard(record.folder)

    async def purge(self, record: MarketplaceRecord) -> None:
        undo.rule_out()
        self.store.awaiting_undo.discard(record.folder)
        async with self.installed.installer.staging(quietly):
            await to_the_end(self.store.sweep)

    @command_without_settings
    async def delete(self, name: str) -> list[str]:
        """Remove with no Undo. Return the plugins that were installed from it."""
        record = await self.remove(name)
        await self.purge(record)
        return [
            e.name for e in self.installed.servers.views.values() if e.marketplace == record.name
        ]

    @command_without_settings
    async def search(
        self, words: str = "", marketplace: str = "", category: str = "", *, updates: bool = False
    ) -> list[ListedPlugin]:
        await self.load()
        saved = self.store.saved
        wanted = self._get(marketplace).record.name if marketplace else ""
        mine = {
            (entry.name, entry.marketplace): replace(
                entry, installed=True, has_update=_is_newer(entry, plugin.record.listing)
            )
            for plugin in self.installed.servers.plugins.values()
            if (entry := self._entry_of(plugin.record.listing))
        }

        def find() -> list[ListedPlugin]:
            found = saved.finder.find(words[:500])
            if wanted:
                found = [each for each in found if each.marketplace == wanted]
            if category:
                found = [each for each in found if each.category == category]
            if mine:
                found = [mine.get((each.name, each.marketplace), each) for each in found]
            return [each for each in found if each.has_update] if updates else found

        return await asyncio.to_thread(find)

    @command_without_settings
    async def preview(self, text: str, progress: Say = quietly) -> PluginPreview:
        """Fetch NAME@MARKETPLACE into a scratch folder, and say what is in it."""
        wanted = await self.wanted(text)
        await until_complete(self.environment)
        async with self.installed.installer.staging(progress) as stager:
            manifest = (await stager.stage(wanted)).manifest
            texts = await stager.on_thread(
                lambda: {each.name: visible(read_body(each)) for each in manifest.skills}
            )
        root = self.installed.store.place(manifest.name, "files")
        plugin = InstalledPlugin(manifest.name, PluginRecord(wanted.source, "", ""), root, manifest)
        offers = (offer(plugin, each, ServerSettings(each.key), []) for each in manifest.servers)
        return PluginPreview(
            manifest.format,
            str(wanted.source),
            tuple(offers),
            manifest.skills,
            texts,
            manifest.unused,
            manifest.problems,
        )

    async def wanted(self, text: str) -> Wanted:
        """What to fetch for NAME@MARKETPLACE."""
        if (parts := split_id(text)) is None:
            raise UsageError("Name the plugin as NAME@MARKETPLACE.")
        await self.load()
        name, saved = parts[0], self._get(parts[1])
        if (entry := saved.find(name)) is None:
            if reason := saved.index.withdrawn.get(name):
                raise PluginError(reason)
            if not saved.plugins and saved.index.problems:
                raise PluginError(f"{saved.view.title} lists nothing. {saved.index.problems[0]}")
            ids = (each.id for each in saved.plugins.values())
            raise NotFoundError.among("plugin", f"{name}@{saved.record.name}", ids)
        if entry.problem or not (entry.source and entry.listing):
            raise PluginError(entry.problem)
        # One that is installed under a former name keeps it, as its secrets and scopes go by it.
        names = [
            plugin.name
            for plugin in self.installed.servers.plugins.values()
            if self._entry_of(plugin.record.listing) is entry
        ]
        listing = replace(entry.listing, name=names[0]) if names else entry.listing
        copy = None if entry.folder is None else (self.store.files_of(saved.record), entry.folder)
        return Wanted(entry.source, listing, copy)

    async def update_for(self, record: PluginRecord, progress: Say) -> Wanted:
        """What the plugin's marketplace pins. It is refreshed first, unless it has news already."""
        await self.load()
        listing = record.listing
        if listing is None or listing.marketplace not in self.store.saved.by_name:
            return Wanted(record.source, listing, is_new=False)
        entry = self._entry_of(listing)
        if not (entry and _is_newer(entry, listing)):
            location = self._get(listing.marketplace).record.location
            await self._fetch(location, listing.marketplace, progress)
        return await self.wanted(f"{listing.name}@{listing.marketplace}")

    def with_news(self, plugin: Plugin) -> Plugin:
        """With what its marketplace said of it at the last refresh."""
        listing = self.installed.get(plugin.name).record.listing
        saved = self.store.saved.by_name.get(plugin.marketplace)
        if listing is None or saved is None or not saved.plugins:
            return plugin
        entry = saved.find(listing.name)
        unlisted = "" if entry else "Its marketplace no longer lists it."
        withdrawn = saved.index.withdrawn.get(listing.name, unlisted)
        return replace(
            plugin, has_update=bool(entry and _is_newer(entry, listing)), withdrawn=withdrawn
        )

    def _entry_of(self, listing: Listing | None) -> ListedPlugin | None:
        saved = self.store.saved.by_name.get(listing.marketplace) if listing else None
        return saved.find(listing.name) if saved and listing else None

    def _get(self, name: str) -> SavedMarketplace:
        if saved := self.store.saved.by_name.get(name.lower()):
            return saved
        missing = NotFoundError.among("marketplace", name, self.store.saved.by_name)
        raise NotFoundError(f"{missing} To add one, run: moorings marketplace add SOURCE")

    async def _fetch(self, location: Location, name: str, progress: Say) -> Marketplace:
        await until_complete(self.environment)
        limits = Limits(MAX_INDEX_BYTES // 2**20) if location.is_bare_index else None
        async with self.installed.installer.staging(progress, limits) as stager:
            await self.load()
            known = self.store.saved.by_name
            same = (key for key, each in known.items() if _is_same(each.record.location, location))
            name = name or next(same, "")
            if location.is_bare_index:
                await stager.download(location.source.location)
                file = stager.archive.with_name(location.file)
                root, commit = (await asyncio.to_thread(stager.archive.rename, file)).parent, ""
            else:
                root, commit = await stager.fetch(location.source)
            progress("Reading its plugins…")
            reader = IndexReader(root, location, commit, stager.stop)
            index = await stager.on_thread(lambda: reader.read(name))
            holder = known.get(index.name)
            if holder and not _is_same(holder.record.location, location):
                raise UsageError(
                    f"You have a marketplace named “{index.name}” already, from "
                    f"{holder.view.source}. Remove it, or give this one another name."
                )
            has_files = location.source.kind != "folder" and any(
                each.folder is not None for each in index.plugins
            )
            now = datetime.now(UTC).isoformat(timespec="seconds")
            files = root if has_files else None
            try:
                await to_the_end(lambda: self.store.save(index, location, files, commit, now))
            finally:
                self.events.publish(Changed())
        return self._get(index.name).view


def _is_same(one: Location, other: Location) -> bool:
    """At whichever branch."""
    places = {
        (each.source.location.removesuffix(".git"), each.source.subfolder, each.file)
        for each in (one, other)
    }
    return len(places) == 1


def _is_newer(entry: ListedPlugin, installed: Listing | None) -> bool:
    if entry.problem or entry.listing is None or installed is None:
        return False
    return entry.listing.revision != installed.revision
