"""The copy of the lists that `moorings stdio` answers from while the host is starting.

A record has a view for each kind of caller: see `view_key`. A view's lists are places in `items`.
The `moorings` entry has one record. Each connector has another for `--only`, so that its many shims
read little. Those are named by their content, and an index says which are current.
"""

import asyncio
import contextlib
import hashlib
import itertools
import json
import time
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from moorings.apps.known import APPS
from moorings.base.events import Changed
from moorings.base.files import read_record, write_record
from moorings.base.home import Home, view_key
from moorings.base.jsontypes import JsonObject, dig
from moorings.base.mcp_apps import widget_of
from moorings.base.tasks import Tasks, is_set_within
from moorings.gateway.serving import FIRST_LIST_SECONDS, GatewayService
from moorings.secrets.redaction import is_intact
from moorings.settings.model import is_full_path
from moorings.tools.names import toolset_name
from moorings.tools.policies import Caller
from moorings.tools.scopes import real_folder

VERSION = 2
# The SDK's own lists, which a command that contacts no server should not have to load.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)
_PAUSE_SECONDS = 0.3


class _SavedList:
    def __init__(self, home: Home, serving: GatewayService) -> None:
        self._home = home
        self._connectors = serving.connectors
        self._serving = serving
        self._saved_for: object = None

    async def save(self, *, only_if_complete: bool = False) -> None:
        settings = self._connectors.settings
        if only_if_complete and self._serving.unseen():
            return  # it would be written again for each server that starts
        if settings.error and not settings.current.servers:
            return  # an unreadable file is not an empty one
        state = (self._serving.revision, self._connectors.applied_stamp, self._is_complete())
        if state == self._saved_for:
            return
        stamp = self._connectors.applied_stamp if self._is_complete() else None
        served_as = self._serving.policies.preferences.served_as
        whole = await self._record(None)
        names = {server: only for only, server in served_as.items()}
        known = (each.settings.name for each in self._serving.pool if each.listing is not None)
        parts = {name: await self._record(names[name]) for name in list(known) if name in names}
        if state[0] == self._serving.revision:  # else another save follows
            self._saved_for = state
            await asyncio.to_thread(self._write, stamp, whole, parts, served_as)

    def _is_complete(self) -> bool:
        """Whether the host itself would answer with this list, and not wait for more."""
        if self._serving.unseen():
            return False
        return not any(
            each.listing is None
            and each.settings.enabled
            and each.state.fault is None
            and not (self._serving.pool.eager and each.stays_awake)
            for each in self._serving.pool
        )

    async def _record(self, only: str | None) -> JsonObject:
        serving, registry = self._serving, self._serving.registry
        items: list[JsonObject] = []
        places: dict[object, list[int]] = {}

        def place(item: JsonObject) -> int:
            alike = places.setdefault(item.get("name") or "", [])
            found = next((each for each in alike if items[each] == item), None)
            if found is None:
                alike.append(found := len(items))
                items.append(item)
            return found

        views, projects, has_widgets = {}, self._projects(), self._has_widgets()
        apps = ("", *serving.policies.preferences.apps)
        if only is None:  # the others get their instructions whole
            apps += tuple(app.id for app in APPS.values() if app.text_limit)
        for app, project in itertools.product(dict.fromkeys(apps), ("", *projects)):
            searches = (False,) if only or project else (False, True)
            for search, widgets in itertools.product(searches, {False, has_widgets}):
                folders = (Path(project),) if project else ()
                caller = Caller(app, app, None, search, folders, only, widgets)
                lists = {
                    "tools": serving.definitions(caller),
                    "prompts": serving.prompts(caller),
                    "resources": serving.resources(caller),
                    "resourceTemplates": serving.resources(caller, templates=True),
                    "greeting": [serving.greeting(caller)],
                }
                view = {key: list(map(place, each)) for key, each in lists.items()}
                key = view_key(app, project, search=search, widgets=widgets)
                views[key] = {**view, "search": serving.searches(caller) and not only}
                await asyncio.sleep(0)  # there may be hundreds, and calls come first
        tools = [registry.find(str(each.get("name"))) if not only else None for each in items]
        return {
            "handshake_versions": list(HANDSHAKE_VERSIONS),
            "stateless_versions": list(STATELESS_VERSIONS),
            "items": items,
            "toolsets": [toolset_name(tool.server) if tool else None for tool in tools],
            "apps": list(apps),
            "projects": projects,
            "has_widgets": has_widgets,
            "views": views,
        }

    def _projects(self) -> list[str]:
        """Every folder that has a rule, the deepest first."""
        kept = (folder for each in self._serving.pool for folder in each.settings.projects or ())
        written = filter(is_full_path, {*self._serving.policies.preferences.projects, *kept})
        real = {str(real_folder(each)) for each in written}
        return sorted(real, key=lambda each: (-len(each), each))

    def _has_widgets(self) -> bool:
        registry = self._serving.registry
        tools = (tool for e in self._serving.pool for tool in registry.of(e.settings.name).tools)
        return any(
            dig(tool.definition, "_meta", "ui") or widget_of(tool.definition) for tool in tools
        )

    def _write(
        self,
        stamp: list[int] | None,
        whole: JsonObject,
        parts: dict[str, JsonObject],
        served_as: Mapping[str, str],
    ) -> None:
        if not (self._serving.pool.eager or self._home.path.is_dir()):
            return  # most commands change nothing, and need not create a home
        with contextlib.suppress(OSError):  # then apps wait for the host, which is only slower
            blanked = self._blanked(whole) or {"stamp": None}
            _write_if_new(self._home.saved_list, {"stamp": stamp, **blanked})
            folder, files = self._home.saved_in_place.parent, {}
            for server, part in parts.items():
                if record := self._blanked(part):
                    digest = hashlib.sha256(json.dumps(record).encode()).hexdigest()[:24]
                    files[server] = f"{digest}.json"
                    if not (folder / files[server]).exists():
                        write_record(folder / files[server], VERSION, record)
            index = {only: files[server] for only, server in served_as.items() if server in files}
            if index or folder.exists():
                _write_if_new(self._home.saved_in_place, {"stamp": stamp, "files": index})
                for path in folder.glob("*.json"):
                    if path != self._home.saved_in_place and path.name not in index.values():
                        path.unlink()

    def _blanked(self, record: JsonObject) -> JsonObject | None:
        """None if a secret stands in a name. Apps must then wait for the host's own list."""
        items = self._serving.redactor.definition(record["items"])
        return record | {"items": items} if is_intact(items) else None


def _write_if_new(path: Path, record: JsonObject) -> None:
    if read_record(path, VERSION) != {"version": VERSION, **record}:
        write_record(path, VERSION, record)


@contextlib.asynccontextmanager
async def keeping_saved_list(home: Home, serving: GatewayService) -> AsyncIterator[None]:
    saved, changed, tasks = _SavedList(home, serving), asyncio.Event(), Tasks()
    closing = asyncio.Event()

    async def follow() -> None:
        while not closing.is_set():
            changed.clear()
            began = time.monotonic()
            await saved.save(only_if_complete=True)
            # A long list is saved less often, so that saving never takes much of the host's time.
            await is_set_within(closing, max(_PAUSE_SECONDS, 20 * (time.monotonic() - began)))
            await is_set_within(changed, FIRST_LIST_SECONDS if serving.unseen() else None)

    unsubscribe = serving.events.subscribe(Changed, lambda _: changed.set())
    if serving.pool.eager:
        tasks.spawn(follow(), "save the lists")
    try:
        yield
    finally:
        unsubscribe()
        closing.set()
        changed.set()
        await tasks.wait()
        await saved.save()
