"""The one owner of a connector's life: add, edit, rename, remove, restore and purge."""

import asyncio
import contextlib
import copy
import time
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from moorings.base.commands import Say, command, quietly
from moorings.base.errors import LogFailure, MooringsError, NotFoundError, UsageError
from moorings.base.jsontypes import JsonObject, as_object
from moorings.base.visible_text import one_line
from moorings.connections.log import delete_log, log_path, move_log
from moorings.connections.oauth.invitation import KEY_NAME
from moorings.connections.pool import ConnectionChanged, Pool
from moorings.connections.services import Services
from moorings.connectors.in_place import InPlaceNames
from moorings.connectors.model import ConnectorView, StatusReport
from moorings.connectors.renaming import reconcile, rename_in_profiles, with_former_names
from moorings.connectors.secrets import SecretManager, SecretUse, SecretUseKind
from moorings.connectors.views import ConnectorViews
from moorings.health.dashboard import IDLE_SECONDS
from moorings.health.monitor import Monitor
from moorings.history.store import History
from moorings.secrets.spotting import extract_secrets
from moorings.settings import undo
from moorings.settings.draft import MAX_LABEL_LENGTH, Draft, labelled_draft
from moorings.settings.keys import SERVERS
from moorings.settings.model import HealthCall, ServerSettings, Settings
from moorings.settings.parsing import parse_server
from moorings.settings.references import referenced
from moorings.settings.references import rename as rename_variables
from moorings.settings.sharing import Sharing, set_sharing
from moorings.settings.store import Mutation, RemovedServer, SettingsStore, check_entry, check_name
from moorings.settings.summary import SettingsChanged, summarize
from moorings.settings.trust import TrustLevel, set_trust
from moorings.state.connectors import ConnectorId, ConnectorStore, StoredConnector, new_id
from moorings.tools.policies import Policies
from moorings.tools.registry import Registry
from moorings.tools.scopes import forget_links
from moorings.tools.trust.approvals import Approvals

UNDO_SECONDS = 600  # at most: the window purges as soon as it stops offering Undo
MISSING_SECONDS = 30 * 24 * 3600  # what a connector has is kept this long after a hand edit


class PluginEntries(Protocol):
    """The connectors that plugins bring, which are not in config.yaml."""

    @property
    def error(self) -> str | None: ...

    async def join(self, configured: Settings) -> Settings: ...

    async def change_options(
        self, connector: str, mutate: Mutation
    ) -> tuple[JsonObject, JsonObject]: ...


@dataclass(frozen=True)
class SettingsRead:
    """These settings, with the plugins' servers, are about to come into force."""

    settings: Settings


@dataclass
class ConnectorManager:
    settings: SettingsStore
    secrets: SecretManager
    plugins: PluginEntries
    services: Services
    pool: Pool
    registry: Registry
    policies: Policies
    monitor: Monitor
    approvals: Approvals
    ids: ConnectorStore
    in_place: InPlaceNames
    history: History
    views: ConnectorViews
    delete_installs_except: Callable[[Iterable[ServerSettings]], Awaitable[None]]
    in_force: Settings = field(default_factory=Settings)
    applied_stamp: list[int] = field(default_factory=list)  # of the config.yaml that is in force
    after_deleting: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    _applying: asyncio.Lock = field(default_factory=asyncio.Lock)
    # Added by this process and never connected, each with the secrets that were stored for it.
    _new: dict[str, list[str]] = field(default_factory=dict)
    # With their text and any plain secret, which the database must not get.
    _removed: dict[ConnectorId, RemovedServer] = field(default_factory=dict)
    _renamed: dict[str, str] = field(default_factory=dict)  # not yet in force
    # Versions that no entry names: one on trial, or one that Undo can bring back.
    _kept_installs: list[ServerSettings] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.settings.after_change = self.apply
        self.secrets.finders.append(self._secret_uses)
        self.services.events.subscribe(ConnectionChanged, self._connection_changed)

    def get(self, name: str) -> ConnectorView:
        return self.views.get(name)

    @command
    async def statuses(self, warn: Say = quietly) -> list[StatusReport]:
        return [each.status_report() for each in await self.views.settled(warn)]

    async def apply(self) -> None:
        """Bring everything in line with the settings and variables as they are now."""
        async with self._applying:
            settings, stamp = await self.plugins.join(self.settings.current), self.settings.stamp
            servers, accepted = settings.servers, self.registry.accepted
            complete = not (self.settings.error or self.plugins.error)
            self.services.events.publish(SettingsRead(settings))
            text = self.settings.text
            found = await reconcile(self.ids, accepted, servers, text, self._new, complete=complete)
            settings = await self.in_place.join(with_former_names(settings, self.ids), self.ids)
            forget_links()
            renamed = {o: n for o, n in (found | self._renamed).items() if n in servers}
            renamed = {old: new for old, new in renamed.items() if not self.pool.find(new)}
            self._renamed.clear()
            for old, new in renamed.items():
                await asyncio.to_thread(self._move_list_and_log, old, new)

            def set_servers() -> None:  # at the moment when the pool has its new members
                self.policies.preferences = settings.preferences
                self.registry.set_servers(list(servers), complete=complete)
                self.monitor.keep_only(list(servers))

            await self.pool.apply(settings, set_servers)
            self.in_force, self.applied_stamp = settings, stamp
            self.approvals.recheck()
            await self.read_variables()
        for old, new in renamed.items():
            await self.pool.wait_for_stops()
            await self._delete_list_and_log(old)  # what it wrote while it stopped
            with LogFailure(f"move the history of “{old}”", MooringsError):
                await self.history.rename(old, new)

    async def wait_until_applied(self) -> None:
        """After `SettingsRead`, until those settings are in force."""
        async with self._applying:
            pass

    async def read_variables(self) -> None:
        await self.secrets.read(self.in_force.servers.values(), with_uses=self.pool.eager)
        self.views.renew()

    async def add(self, draft: Draft, on_stored: Say = quietly) -> str:
        """`on_stored` hears the name of each secret that is new in the keyring."""
        await self.check_free(draft.name)
        stored = self._new[draft.name] = []
        try:
            with undo.own_step():
                async with self._adopting(draft, stored.append) as entry:
                    await self.settings.add_server(draft.name, entry)
        except BaseException:
            self._new.pop(draft.name, None)
            raise
        undo.remember(partial(self._take_out, draft.name, stored))
        for secret in stored:
            on_stored(secret)
        return draft.name

    async def check_free(self, name: str) -> None:
        """Raise UsageError unless a connector can be given this name."""
        check_name(name)
        servers = (await self.settings.load()).servers
        if self.settings.error:
            raise MooringsError(f"Fix config.yaml first. {self.settings.error}")
        if name in servers or self._plugin_of(name):
            raise UsageError(f"There is already a connector named “{name}”.")

    async def edit(self, name: str, draft: Draft) -> None:
        """Replace an entry. A secret that anything else uses keeps its value for that."""
        old = self.pool.get(name).settings.entry
        self._refuse_if_plugins(name)
        self._new.pop(name, None)
        stored: list[str] = []
        async with self.settings.changing():
            async with self._adopting(draft, stored.append) as entry:
                await self.rename(name, draft.name)
                await self.settings.update_server(draft.name, lambda e: _replace(e, entry))
            await self._reuse_names(draft, referenced(old), stored)

    @command
    async def rename(self, old: str, new: str) -> None:
        """Give a connector a new name. All that belongs to it follows."""
        self.pool.get(old)
        self._refuse_if_plugins(old)
        if new == old:
            return
        async with self.settings.changing():
            await self.check_free(new)
            async with self._applying:
                tools = self.registry.names_if_renamed(old, new)
                if missing := self.ids.find(new):
                    await self._delete_stored(missing, ServerSettings(new))
                # The database comes first: after a kill, `reconcile` can tell that it went ahead.
                await self.ids.rename(id := self.ids.get(old), new)
                try:
                    with undo.own_step():
                        await self.settings.rename_server(
                            old, new, lambda document: rename_in_profiles(document, old, new, tools)
                        )
                except MooringsError:
                    await self.ids.rename(id, old)
                    raise
                self._renamed[old] = new
                self._new.pop(old, None)
                undo.remember(partial(self.rename, new, old))

    async def change_entry(self, name: str, mutate: Mutation) -> None:
        """Edit a connector's settings, in config.yaml or with its plugin."""
        async with self.settings.changing():
            if not self._plugin_of(name):
                await self.settings.update_server(name, mutate)
                return
            before, after = await self.plugins.change_options(name, mutate)
            if before != after:
                summary = summarize({SERVERS: {name: before}}, {SERVERS: {name: after}})
                back = partial(undo.take_back, before, after)
                undo.remember(partial(self.change_entry, name, back), summary)
                self.services.events.publish(SettingsChanged(summary))

    async def change_entries(self, changes: Mapping[str, Mutation]) -> None:
        """Edit several connectors as one change. Those in config.yaml are saved in one write."""
        own = {name: each for name, each in changes.items() if not self._plugin_of(name)}
        async with self.settings.changing():
            await self.settings.update_servers(own)
            for name in changes.keys() - own.keys():
                await self.change_entry(name, changes[name])

    @command
    async def duplicate(self, name: str, new: str, label: str = "") -> str:
        """A copy that shares the secrets until one of the two is edited, and signs in by itself."""
        entry = copy.deepcopy(self.pool.get(name).settings.entry)
        self._refuse_if_plugins(name)
        as_object(entry.get("tools")).pop("prefix", None)  # only one connector can go without
        return await self.add(labelled_draft(Draft(new, entry), label))

    @command
    async def set_label(self, name: str, label: str) -> None:
        await self.set_option(name, "label", one_line(label, MAX_LABEL_LENGTH) or None)

    async def set_enabled(self, name: str, on: bool) -> None:
        await self.set_all_enabled([name], on)

    @command
    async def set_all_enabled(self, names: Sequence[str], on: bool) -> None:
        def switch(entry: JsonObject) -> None:
            if not on or "enabled" in entry:
                entry["enabled"] = on

        await self.change_entries(dict.fromkeys(names, switch))

    async def remove_all(self, names: Sequence[str]) -> list[ConnectorId]:
        """Remove none if one cannot be."""
        for name in names:
            self.pool.get(name)
            self._refuse_if_plugins(name)
        async with self.settings.changing():
            return [await self.remove(name) for name in dict.fromkeys(names)]

    async def set_option(self, name: str, key: str, value: object) -> None:
        """Set one key of an entry. None takes it out, which restores its default."""

        def change(entry: JsonObject) -> None:
            if isinstance(entry.get("lifecycle"), dict):
                entry["lifecycle"].pop(key, None)
            if value is None:
                entry.pop(key, None)
            else:
                entry[key] = value

        await self.change_entry(name, change)

    @command
    async def set_sharing(self, name: str, sharing: Sharing) -> None:
        await self.change_entry(name, lambda entry: set_sharing(entry, sharing))

    @command
    async def set_trust(self, name: str, level: TrustLevel) -> None:
        await self.change_entry(name, lambda entry: set_trust(entry, level))

    async def set_sign_in_option(self, name: str, key: str, value: object) -> None:
        """Set one key of an entry's `oauth` section."""

        def change(entry: JsonObject) -> None:
            entry["oauth"] = {**as_object(entry.get("oauth")), key: value}

        await self.change_entry(name, change)

    async def set_health(self, name: str, check: HealthCall | None) -> None:
        defaults = vars(HealthCall(tool=""))
        given = vars(check) if check else {}
        keys = {key: value for key, value in given.items() if value != defaults[key]}
        await self.set_option(name, "health", keys or None)

    @command
    async def let_sleep(self, names: Sequence[str], allowed: bool) -> None:
        """Either answer is written down, so that the question is not asked again."""
        keys = {"lazy": True, "idle_timeout_seconds": IDLE_SECONDS} if allowed else {"lazy": False}

        def change(entry: JsonObject) -> None:
            entry.update(keys)
            if entry.get("url") or not allowed:  # only a local server can be stopped
                entry.pop("idle_timeout_seconds", None)

        await self.change_entries(dict.fromkeys(names, change))

    async def remove(self, name: str) -> ConnectorId:
        """Take a connector out of the settings. All that it has waits for `restore` or `purge`."""
        self._refuse_if_plugins(name)
        async with self.settings.changing():
            await self.settings.load()
            await self.apply()  # so that even an entry that was typed just now has its id
            async with self._applying:
                id = self.ids.find(name) or new_id()  # it has none if the database cannot be used
                tools = list(self.registry.names_if_renamed(name, name))
                with undo.own_step():
                    self._removed[id] = removed = await self.settings.remove_server(name)
                undo.remember(partial(self.restore, id), release=partial(self.purge, id))
                self._new.pop(name, None)
                entry = self.services.redactor.json(extract_secrets(name, removed.entry)[0])
                payload = {"entry": entry, "followers": removed.followers, "tools": tools}
                payload["variables"] = sorted(referenced(removed.entry))
                with LogFailure(f"store the removal of “{name}”", MooringsError):
                    await self.ids.mark_removed(id, payload)
        return id

    async def restore(self, id: ConnectorId) -> None:
        """Undo a removal."""
        if (removed := self._removals().get(id)) is None:
            raise NotFoundError("That connector has been deleted. Add it again.")
        async with self.settings.changing():
            await self.check_free(removed.name)
            async with self._applying:
                if (holder := self.ids.find(removed.name)) != id:
                    if holder:  # a later connector of that name, which a hand edit took out
                        await self._delete_stored(holder, ServerSettings(removed.name))
                    await self.ids.restore(id)
                await self.settings.restore_server(removed)
                self._removed.pop(id, None)

    @contextlib.asynccontextmanager
    async def bringing_back(self, names: Collection[str]) -> AsyncIterator[None]:
        """For a block that writes these entries. Any that waits for Undo keeps all that it has."""
        async with self.settings.changing(), self._applying:
            yield
            for id, removed in reversed(self._removals().items()):
                if removed.name in names and not self.ids.find(removed.name):
                    with LogFailure(f"bring back what “{removed.name}” had", MooringsError):
                        await self.ids.restore(id)
                        self._removed.pop(id, None)

    async def purge(self, id: ConnectorId, *, secrets: Collection[str] | None = None) -> list[str]:
        """Delete a removed connector for good. Return its unused secrets that are still stored.

        Of the secrets that only it used, those in `secrets` are deleted, or by default all.
        """
        undo.rule_out()
        await self.pool.wait_for_stops()
        if (removed := self._removals().get(id)) is None:
            return []
        server = parse_server(removed.name, removed.entry)
        await self.services.accounts.sign_out(server, id)  # first, since a service can be slow
        async with self.settings.changing(), self._applying:
            servers = (await self.settings.load()).servers
            if self.settings.error or id not in self._removals():
                return []
            self._removed.pop(id, None)
            row = next((each for each in self.ids.rows() if each.id == id), None)
            payload = row.removal.payload if row and row.removal else {}
            with LogFailure(f"delete what was stored for “{removed.name}”", MooringsError):
                await self._delete_stored(id, server)
            await self.prune_installs()
            others = self._removals().values()
            if removed.name not in {*servers, *self.in_force.servers, *(e.name for e in others)}:
                dropped = dict.fromkeys(
                    each for each in payload.get("tools", ()) if not self.registry.find(each)
                )
                await self.settings.update(
                    lambda document: rename_in_profiles(document, removed.name, None, dropped)
                )
            own = set(payload.get("variables", referenced(removed.entry)))
            await self.secrets.release(own if secrets is None else own.intersection(secrets))
            with LogFailure("look for unused secrets", MooringsError):
                return await self.secrets.unused(own)
            return []

    @command
    async def delete(self, name: str, more: Sequence[str] = ()) -> list[str]:
        """Remove with no Undo, so the secrets stay. Return those that nothing uses now."""
        removed = await self.remove_all([name, *more]) if more else [await self.remove(name)]
        return [each for id in removed for each in await self.purge(id, secrets=())]

    async def cancel_install(self, name: str) -> None:
        """Stop an install. A connector that was added just now goes; any other is turned off."""
        self.pool.get(name)
        if (stored := self._new.get(name)) is None:
            await self.set_enabled(name, False)
        else:
            await self._take_out(name, stored)

    async def _take_out(self, name: str, secrets: Collection[str]) -> None:
        """As if it had never been added. A failed install may have seen to that already."""
        if self.pool.find(name):
            await self.purge(await self.remove(name), secrets=secrets)

    async def purge_expired(self) -> None:
        """Purge what an earlier host left waiting for Undo, and what has long been missing."""
        now = time.time()
        for row in self.ids.rows():
            with LogFailure(f"delete what was kept of “{row.name}”", MooringsError):
                if row.removal and now - row.removal.at > UNDO_SECONDS:
                    await self.purge(row.id)
                elif row.missing_since and now - row.missing_since > MISSING_SECONDS:
                    await self.delete_traces(ServerSettings(row.name))

    async def prune_installs(self) -> None:
        """Delete the installs that no connector needs, not even one that Undo can bring back."""
        servers = (await self.settings.load()).servers.values()
        removed = [parse_server(each.name, each.entry) for each in self._removals().values()]
        if not self.settings.error:
            await self.delete_installs_except([*servers, *removed, *self._kept_installs])

    @contextlib.contextmanager
    def keeping_install(self, server: ServerSettings) -> Iterator[None]:
        self._kept_installs.append(server)
        try:
            yield
        finally:
            self._kept_installs.remove(server)

    def keep_install_for_undo(self, server: ServerSettings) -> None:
        """Call this before the edit that moves a connector to another version."""

        async def let_go() -> None:
            self._kept_installs.remove(server)
            await self.prune_installs()

        if undo.is_recording():
            self._kept_installs.append(server)
            undo.remember(let_go, release=let_go)

    async def delete_traces(self, server: ServerSettings) -> None:
        """Delete what is kept for a server that is not in the settings. It must have stopped."""
        async with self._applying:
            if not self.pool.find(server.name) and (id := self.ids.find(server.name)):
                await self._delete_stored(id, server)

    async def _delete_stored(self, id: ConnectorId, server: ServerSettings) -> None:
        await self.services.accounts.sign_out(server, id)
        await self._delete_list_and_log(server.name)
        await self.ids.purge(id)
        for follow in self.after_deleting:
            await follow()

    async def _delete_list_and_log(self, name: str) -> None:
        if not self.pool.find(name):  # these two go by name, so a newcomer may have them by now
            await asyncio.to_thread(self.services.cache.delete, name)
            await asyncio.to_thread(delete_log, log_path(self.services.home, name))

    def _move_list_and_log(self, old: str, new: str) -> None:
        with LogFailure(f"move the files of “{old}”", OSError):
            self.services.cache.move(old, new)
            move_log(*(log_path(self.services.home, name) for name in (old, new)))

    def _removals(self) -> dict[ConnectorId, RemovedServer]:
        return {row.id: _removed(row) for row in self.ids.rows() if row.removal} | self._removed

    def _connection_changed(self, event: ConnectionChanged) -> None:
        if event.connection.listing is not None:
            self._new.pop(event.connection.settings.name, None)

    def _plugin_of(self, name: str) -> str | None:
        connection = self.pool.find(name)
        return connection.settings.plugin if connection else None

    def _refuse_if_plugins(self, name: str) -> None:
        """For what only makes sense in config.yaml: to edit, rename or remove a server."""
        if plugin := self._plugin_of(name):
            raise UsageError(
                f"“{name}” is part of the plugin “{plugin}”. Turn it off, or remove that."
            )

    async def _secret_uses(self) -> list[SecretUse]:
        """Those that config.yaml does not show."""
        brought = (each for each in self.in_force.servers.values() if each.plugin)
        entries = [(SecretUseKind.CONNECTOR, each.name, each.entry) for each in brought]
        entries += [
            (SecretUseKind.REMOVED, each.name, each.entry) for each in self._removals().values()
        ]
        return [
            *(SecretUse(e, kind, name) for kind, name, entry in entries for e in referenced(entry)),
            *(
                SecretUse(KEY_NAME, SecretUseKind.SIGN_IN, name)
                for name in self.services.accounts.signed_in_names()
            ),
        ]

    @contextlib.asynccontextmanager
    async def _adopting(self, draft: Draft, on_stored: Say) -> AsyncIterator[JsonObject]:
        """Give the entry to write, once its secrets are safely in the keyring."""
        entry, spotted = extract_secrets(draft.name, draft.entry)
        check_entry(draft.name, entry)
        if self.settings.error:
            raise MooringsError(f"Fix config.yaml first. {self.settings.error}")
        async with self.secrets.adopting(entry, {**draft.secrets, **spotted}, on_stored) as entry:
            yield entry

    async def _reuse_names(self, draft: Draft, before: set[str], stored: list[str]) -> None:
        """Move a new value to the name of the secret that it replaced, if that is unused now.

        It could not be stored there at first: a kill would have left it with the old address.
        """
        for name in await self.secrets.unused(before & draft.secrets.keys()):
            value = draft.secrets[name]
            copies = [each for each in stored if await self.secrets.store.get(each) == value]
            if copies:
                await self.secrets.replace(name, value)
                names = dict.fromkeys(copies, name)
                await self.settings.update_server(draft.name, partial(_rename_variables, names))
            await self.secrets.release(copies or [name])


def _removed(row: StoredConnector) -> RemovedServer:
    payload = row.removal.payload if row.removal else {}
    return RemovedServer(row.name, payload["entry"], tuple(payload["followers"]))


def _replace(entry: JsonObject, new: JsonObject) -> None:
    """In place, so that the keys that stay keep their order and their comments."""
    for key in entry.keys() - new.keys():
        del entry[key]
    entry.update(new)


def _rename_variables(names: dict[str, str], entry: JsonObject) -> None:
    entry.update(rename_variables(entry, names))
