"""Imports a set-up: shows what would run, asks for secrets and folders, writes, and checks."""

import asyncio
import contextlib
import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from moorings.apps.entries.naming import free_name
from moorings.base.commands import Say, command, quietly
from moorings.base.environment import until_complete
from moorings.base.errors import ChangedError, MooringsError, NotFoundError, UsageError
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import some_of
from moorings.base.status import FaultError
from moorings.base.visible_text import visible_line
from moorings.connections.connection import Connection
from moorings.connectors.guards import destination_of, destinations, loosened
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.model import HealthReport
from moorings.connectors.scope_merging import merge_scopes
from moorings.sandbox.systems import find_mechanism, why_not
from moorings.secrets.spotting import looks_secret
from moorings.settings import undo
from moorings.settings.keys import SERVERS
from moorings.settings.parsing import parse_server
from moorings.settings.references import references, rename
from moorings.settings.summary import servers_in, shown, summarize
from moorings.settings.variables import Variables, read_env_file
from moorings.setup.inputs import Answers, Input, check_answers
from moorings.setup.plan import digest_of, whole_preview
from moorings.sources.catalog.answers import variable_in
from moorings.sources.catalog.library import Catalog
from moorings.sources.plugins.model import PLUGIN
from moorings.sources.plugins.service import Plugins
from moorings.sources.setups.file import Setup, is_setup, read_setup, variables_in
from moorings.sources.setups.merging import PlacedEntry, State, place, with_local_keys
from moorings.sources.setups.paths import earlier_answers, keep_answers, named_by, relocated
from moorings.sources.setups.plugins import PluginImport
from moorings.state.files import reason


@dataclass(frozen=True)
class SetupItem:
    key: str  # by which it is picked: its name in the file, after `plugin:` for a plugin
    name: str  # here
    state: State
    preview: str  # what it would run or contact
    notes: tuple[str, ...] = ()

    @property
    def is_plugin(self) -> bool:
        return self.key.startswith(PLUGIN)


@dataclass(frozen=True)
class SetupPreview:
    entries: tuple[SetupItem, ...]  # picked or not
    scopes: str  # a sentence on what changes for apps and projects, if anything does
    inputs: tuple[Input, ...]  # this and the rest are about the picked ones
    loosens: tuple[str, ...]
    sends: tuple[str, ...]
    warnings: tuple[str, ...]
    to_fetch: tuple[str, ...]  # the plugins that must be fetched before they can be shown
    changes_anything: bool
    digest: str


@dataclass(frozen=True)
class SetupResult:
    """It has the keys of any other import's JSON."""

    servers: Mapping[str, JsonObject]  # that were added or changed
    plugins: tuple[str, ...]
    warnings: tuple[str, ...]
    failed: tuple[str, ...]
    with_secrets: tuple[str, ...]
    to_check: tuple[str, ...]
    apps: Mapping[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Work:
    preview: SetupPreview
    setup: Setup
    before: JsonObject
    after: JsonObject
    placed: Mapping[str, PlacedEntry]
    places: Mapping[str, str]
    plugins: list[PluginImport]


@dataclass(frozen=True)
class SetupImporter:
    """`picked` has the keys of items, or is None for all. `answers` are by the inputs' keys."""

    home: Home
    connectors: ConnectorManager
    plugins: Plugins
    variables: Variables
    catalog: Catalog

    @command
    async def recognises(self, file: Path) -> bool:
        return await asyncio.to_thread(is_setup, file)

    @command
    async def preview(self, file: Path, picked: list[str] | None, answers: Answers) -> SetupPreview:
        """It runs nothing, fetches nothing and writes nothing."""
        return (await self._work(file, picked, answers)).preview

    @command
    async def fetch(
        self, file: Path, picked: list[str] | None, answers: Answers, progress: Say = quietly
    ) -> dict[str, str]:
        """Install the plugins, of which nothing runs yet. Return why each failed, or "" if not."""
        work, outcomes = await self._work(file, picked, answers), {}
        for plugin in (each for each in work.plugins if each.prompt is None):
            try:
                await plugin.fetch(file.parent, progress)
                outcomes[plugin.name] = ""
            except MooringsError as error:
                outcomes[plugin.name] = f"The plugin {plugin.name} was not fetched. {error}"
        return outcomes

    @command
    async def discard(self, fetched: Mapping[str, str]) -> None:
        """Delete what `fetch` installed to be looked at, unless it has been confirmed since."""
        for name in (name for name, failure in fetched.items() if not failure):
            plugin = self.plugins.installed.servers.plugins.get(name)
            if plugin and not plugin.record.was_confirmed:
                with undo.recording():  # of its own, or the import would lose its Undo
                    await self.plugins.delete(name)

    @command
    async def run(
        self,
        file: Path,
        picked: list[str] | None,
        answers: Answers,
        agreed_digest: str | None,
        dry_run: bool = False,
        fetched: Mapping[str, str] | None = None,
    ) -> SetupResult:
        """With no digest, new connectors are written switched off, and all else is left alone.

        Of the plugins that were `fetched`, those that are declined or no longer picked go again.
        """
        work = await self._work(file, picked, answers, agreed=dry_run or agreed_digest is not None)
        if agreed_digest not in (None, work.preview.digest):
            raise ChangedError.of(file.name)
        checked = await asyncio.to_thread(self._checked, file, work, answers)
        changed = {e.name: e.entry for e in work.placed.values() if e.state != "same"}
        warnings = list(work.preview.warnings)
        values, names, withheld = await self._secrets_for(work, checked, agreed_digest is not None)
        new = {e.name: rename(e.entry, names) for e in work.placed.values() if e.state == "new"}
        with_secrets = tuple(name for name in new if values.keys() & set(variables_in(new[name])))
        warnings += [
            f"Your {name} was not handed over, so what was imported asks for {names[name]}."
            for name in withheld
        ]
        connected: list[PluginImport] = []
        failed = []
        if not dry_run:
            changed |= await self._write(work, new, values, file)
        for plugin in () if dry_run else work.plugins:
            try:
                connected += [plugin] if await plugin.apply(checked) else []
            except MooringsError as error:
                warnings.append(f"The plugin {plugin.name} still needs you. {error}")
                failed += [] if isinstance(error, UsageError) else [plugin.name]
        if connected:
            undo.rule_out()
        wanted = {each.name for each in work.plugins}
        await self.discard({k: why for k, why in (fetched or {}).items() if k not in wanted})
        brought = [name for each in connected for name in each.here.values()]
        return SetupResult(
            servers=changed,
            plugins=tuple(each.name for each in connected),
            warnings=tuple(warnings),
            failed=tuple(failed),
            with_secrets=with_secrets,
            to_check=() if dry_run else (*changed, *brought),
            apps={name: [] for name in changed},
        )

    @command
    async def check(self, names: list[str], progress: Say = quietly) -> list[HealthReport]:
        """Install, start and check those that are on."""
        pool, monitor = self.connectors.pool, self.connectors.monitor
        done: list[Connection] = []
        connections = [each for each in map(pool.find, names) if each and each.settings.enabled]

        async def check(connection: Connection) -> None:
            await connection.settle()
            with contextlib.suppress(FaultError):
                await connection.connect()
                await monitor.check_unless_on_demand(connection)
            done.append(connection)
            progress(f"Checked {len(done)} of {len(connections)}")

        await asyncio.gather(*map(check, connections))
        return [self.connectors.get(name).health_report() for name in names if pool.find(name)]

    async def _work(
        self, file: Path, picked: list[str] | None, answers: Answers, *, agreed: bool = True
    ) -> _Work:
        setup, settings = await asyncio.to_thread(read_setup, file), self.connectors.settings
        async with settings.changing():
            before = (await settings.load()).document
        if settings.error:
            raise MooringsError(f"Fix config.yaml first. {settings.error}")
        keys = [*servers_in(setup.document), *(PLUGIN + name for name in setup.plugins)]
        if unknown := set(picked or ()).difference(keys):
            raise NotFoundError.among(f"connector or plugin in {file.name}", min(unknown), keys)
        chosen = keys if picked is None else picked
        asked = await asyncio.to_thread(self._path_inputs, setup, answers)
        places = {each.key: each.given[0] for each in asked if each.given}
        theirs = relocated(setup.document, places)
        brought = self.plugins.installed.servers.owners.items()
        taken = [name for name, (plugin, _) in brought if plugin.name not in setup.plugins]
        every = place(servers_in(theirs), servers_in(before), taken, self.home)
        placed = {name: each for name, each in every.items() if name in chosen}
        if not agreed:
            off = {"enabled": False}
            placed = {
                k: replace(e, entry=e.entry | off) for k, e in placed.items() if e.state == "new"
            }
        after = copy.deepcopy(before)
        if written := {each.name: each.entry for each in placed.values() if each.state != "same"}:
            after[SERVERS] = servers_in(after) | written
        all_plugins = [
            await PluginImport.of(name, entry, places, self.plugins, servers_in(after))
            for name, entry in setup.plugins.items()
        ]
        plugins = [each for each in all_plugins if agreed and PLUGIN + each.name in chosen]
        _add_scopes(
            after, with_local_keys(theirs, before, self.home), placed, plugins, self.plugins
        )
        new = {each.name: each.entry for each in placed.values() if each.state == "new"}
        secrets, sends = await self._secret_inputs(new, setup, before, plugins)
        if any("sandbox" in each.entry for each in every.values()):
            await asyncio.to_thread(find_mechanism)  # so that `_item` need not wait for it
        loosens = (*loosened(before, after), *(line for each in plugins for line in each.loosens))
        scopes = [{"moorings": each.get("moorings")} for each in (before, after)]
        unsettled = [servers_in(setup.document)[k] for k, e in placed.items() if e.state != "same"]
        unsettled += [vars(setup.plugins[each.name]) for each in plugins if each.prompt is None]
        unsettled += [setup.document["moorings"]] if scopes[0] != scopes[1] else []
        needed = named_by(unsettled, setup.paths)
        paths = [e for e in asked if e.key in needed and not (e.kind == "file" and e.given)]
        items = (
            *(_item(key, each, before) for key, each in every.items()),
            *(_plugin_item(each) for each in all_plugins),
        )
        states = [(each.key, each.name, each.state) for each in items if each.key in chosen]
        revisions = [each.prompt and each.prompt.plan.digest for each in plugins]
        preview = SetupPreview(
            entries=items,
            scopes=f"{summarize(*scopes)}." if scopes[0] != scopes[1] else "",
            inputs=(*paths, *secrets),
            loosens=loosens,
            sends=tuple(sends),
            warnings=setup.warnings,
            to_fetch=tuple(each.name for each in plugins if each.prompt is None),
            changes_anything=after != before or any(each.state != "same" for each in plugins),
            digest=digest_of((setup, states, loosens, sends, revisions)),
        )
        return _Work(preview, setup, before, after, placed, places, plugins)

    def _path_inputs(self, setup: Setup, answers: Answers) -> list[Input]:
        """Each starts as what was typed, or chosen at an earlier import, or the same place here."""
        earlier, inputs = earlier_answers(self.home), []
        for path, kind in setup.paths.items():
            wanted = Input(
                path,
                visible_line(path),
                "file" if kind == "file" else "folder",
                required=False,
                help=f"Where this {'file' if kind == 'file' else 'folder'} is on this computer.",
                strict=kind != "file",
            )
            typed = check_answers(path, [wanted], {path: answers.get(path, ())})[path]
            usual = (each for each in (earlier.get(path), os.path.expanduser(path)) if each)
            inputs.append(replace(wanted, given=(*typed, *filter(os.path.exists, usual))[:1]))
        return inputs

    async def _secret_inputs(
        self, new: JsonObject, setup: Setup, before: JsonObject, plugins: list[PluginImport]
    ) -> tuple[list[Input], list[str]]:
        """What to ask for, and a sentence on each secret of this computer that it would get."""
        await until_complete(self.variables.environment)
        sends: list[str] = []
        inputs, usual = [], destinations(before)
        for name in (each for each in variables_in(new) if each not in setup.values):
            users = {user: entry for user, entry in new.items() if name in variables_in(entry)}
            probe = parse_server("", {"command": "-", "args": [f"${{{name}}}"]})
            source = (await self.variables.sources(probe)).get(name)
            has_default = all(e.default is not None for e in references(users) if e.name == name)
            if source is None and has_default:
                continue
            wanted = self._secret_input(name, users, source)
            strangers = [
                u for u, e in users.items() if destination_of(e) not in usual.get(name, ())
            ]
            inputs.append(await self._with_grant(wanted, strangers, sends))
        for plugin in plugins:
            for wanted in plugin.inputs:
                inputs.append(await self._with_grant(wanted, [plugin.title], sends))
        return inputs, sends

    def _secret_input(self, name: str, users: JsonObject, source: str | None) -> Input:
        origins = (self.catalog.origin(parse_server(user, entry)) for user, entry in users.items())
        links = (e.link for entry in origins if entry for e in entry.inputs if e.variable == name)
        return Input(
            name,
            visible_line(name),
            "variable",
            required=False,
            secret=True,
            help=f"For {some_of(map(shown, users))}. You can also enter it later",
            link=next(links, ""),
            variable=name,
            found_in=source,
        )

    async def _with_grant(self, wanted: Input, strangers: list[str], sends: list[str]) -> Input:
        """A secret that serves something else here goes to `strangers` only on the user's word."""
        if wanted.found_in is None:
            return wanted
        name, is_ours = wanted.variable, wanted.found_in != "environment"
        if not strangers or not (is_ours or looks_secret(name, self.variables.environment[name])):
            return replace(wanted, granted=True)
        is_spare = is_ours and not await self.connectors.secrets.users(name)
        ending = "has not had it before" if is_spare else "gets it only if you allow that"
        sends.append(
            f"{some_of(map(shown, strangers))} asks for {name} from your {wanted.found_in}, "
            f"and {ending}."
        )
        return replace(wanted, granted=is_spare)

    def _checked(self, file: Path, work: _Work, answers: Answers) -> Answers:
        """A plugin says for itself what it lacks, so that the rest need not wait for it."""
        inputs = [replace(each, required=False) for each in work.preview.inputs]
        keys = {each.key.lower() for each in inputs}
        # An answer for what is here already is no mistake: the same command may be run twice.
        spare = {*work.setup.paths, *variables_in(servers_in(work.setup.document))}
        prefixes = tuple(f"{name}." for name in work.setup.plugins)
        given = {
            key: values
            for key, values in answers.items()
            if key.lower() in keys or not (key in spare or key.startswith(prefixes))
        }
        starts = {e.key: e.given for e in inputs if e.given}
        starts |= {e.key: (f"${{{e.variable}}}",) for e in inputs if e.granted}
        return check_answers(file.name, inputs, starts | given)

    async def _secrets_for(
        self, work: _Work, checked: Answers, agreed: bool
    ) -> tuple[dict[str, str], dict[str, str], list[str]]:
        """The values to store, the variables to rename, and those that were not handed over."""
        new = [each.entry for each in work.placed.values() if each.state == "new"]
        needed, withheld = variables_in(new), []
        values = {name: value for name, value in work.setup.values.items() if name in needed}
        names: dict[str, str] = {}
        for wanted in (each for each in work.preview.inputs if each.key in needed):
            name, (answer,) = wanted.key, checked.get(wanted.key) or [""]
            other = variable_in(answer)
            if answer and not other:
                values[name] = answer
            elif answer and (agreed or not wanted.found_in):
                names[name] = other or name
            elif wanted.found_in:
                env_file = await asyncio.to_thread(read_env_file, self.home.env_file)
                stored = await self.connectors.secrets.names()
                taken = {*needed, *stored, *env_file.values, *self.variables.environment}
                names[name] = free_name(name, taken | set(names.values()), "_")
                withheld.append(name)
        return values, names, withheld

    async def _write(
        self, work: _Work, new: JsonObject, values: Mapping[str, str], file: Path
    ) -> JsonObject:
        """One write, so that no connector is ever there without its scopes."""
        try:
            await asyncio.to_thread(keep_answers, self.home, work.places)
        except OSError as error:
            raise MooringsError(f"Nothing was imported: {reason(error)}.") from None
        async with self.connectors.secrets.adopting(new, values) as entries:

            def merge(document: JsonObject) -> None:
                if document != work.before:
                    raise ChangedError.of("config.yaml")
                document.update(copy.deepcopy(work.after))
                servers_in(document).update(entries)

            await self.connectors.settings.update(merge, f"Imported {shown(file.name)}")
        return entries


def _add_scopes(
    document: JsonObject,
    theirs: JsonObject,
    placed: Mapping[str, PlacedEntry],
    plugins: list[PluginImport],
    service: Plugins,
) -> None:
    """A plugin's server may have had a connector's name, so the two kinds go in one by one."""
    groups = [{name: each.name for name, each in placed.items()}, *(e.names for e in plugins)]
    arriving = {name for group in groups for name in group.values()}
    present = (*servers_in(document), *service.installed.servers.owners)
    others = [name for name in present if name not in arriving]
    for names in groups:
        merge_scopes(document, theirs, names, others)


def _item(key: str, placement: PlacedEntry, before: JsonObject) -> SetupItem:
    entry, name, notes = placement.entry, placement.name, []
    if placement.state == "changed":
        pair = ({SERVERS: {name: each}} for each in (servers_in(before)[name], entry))
        notes.append(f"{summarize(*pair)}.")
    elif name != key:
        notes.append(f"Another connector is named “{key}”, so this one is “{name}”.")
    server = parse_server(name, entry)
    if not server.enabled:
        notes.append("It is off there, and will be off here.")
    if server.sandbox is not None and (why := why_not(server)):
        notes.append(f"It asks for a sandbox. {why} It waits until you choose to run it with none.")
    return SetupItem(key, name, placement.state, whole_preview(entry), tuple(notes))


def _plugin_item(plugin: PluginImport) -> SetupItem:
    return SetupItem(PLUGIN + plugin.name, plugin.title, plugin.state, plugin.preview, plugin.notes)
