"""From the servers that other apps have to a preview, and from there into config.yaml."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from moorings.apps.entries.dedupe import identity, outline
from moorings.apps.entries.scan import EntryScan, FoundEntry
from moorings.apps.entries.translation import Translation
from moorings.apps.known import APPS, find_app
from moorings.apps.model import AppState, Origin
from moorings.apps.profiles import editing, narrow_scope
from moorings.apps.projects import Project
from moorings.apps.records import ImportedEntry
from moorings.apps.service import Apps
from moorings.base.commands import command
from moorings.base.environment import until_complete
from moorings.base.errors import ChangedError, MooringsError, NotFoundError
from moorings.base.jsontypes import JsonObject, one_or_many
from moorings.base.phrases import joined
from moorings.connectors.secrets import SecretManager
from moorings.secrets.spotting import extract_secrets
from moorings.settings.draft import labelled_draft
from moorings.settings.store import SettingsStore
from moorings.settings.variables import Variables
from moorings.setup.inputs import Answers
from moorings.setup.plan import Plan, apply, quoted, whole_preview
from moorings.sources.imports.candidates import CandidateList, ImportCandidate
from moorings.sources.imports.snippets import parse_snippet
from moorings.tools.scopes import ScopeName

Naming = tuple[str, str]  # a name and a label


@dataclass(frozen=True)
class ImportPreview:
    candidates: tuple[ImportCandidate, ...]
    warnings: tuple[str, ...]  # about files, and entries that cannot be imported
    seen_by: tuple[str, ...]  # the connected apps, which will see whatever is imported
    file: Path | None = None  # what was read, or else
    app_ids: tuple[str, ...] = ()
    project: Path | None = None  # if only this folder's files were


@dataclass(frozen=True)
class ImportResult:
    servers: Mapping[str, JsonObject]
    warnings: tuple[str, ...]
    failed: tuple[str, ...] = ()  # picked, but not written; the warnings say why
    apps: Mapping[str, list[str]] = field(default_factory=dict)  # that each server came from
    with_secrets: tuple[str, ...] = ()
    plans: tuple[Plan[JsonObject], ...] = ()  # of the servers
    failures: tuple[str, ...] = field(default=(), repr=False)  # the warnings about `failed`


@dataclass(frozen=True)
class Importer:
    settings: SettingsStore
    variables: Variables
    secrets: SecretManager
    apps: Apps
    connector_names: Callable[[], Iterable[str]] = tuple  # plugins' too
    own_projects: Callable[[], Awaitable[list[Project]]] | None = None

    async def preview(
        self,
        app_ids: Iterable[str] = (),
        file: Path | None = None,
        paste: str | None = None,
        project: Path | None = None,
    ) -> ImportPreview:
        """Read these apps, or all, with their files in the known projects or in one `project`.

        Or else read `file`: any app's settings file, or a Hermes home.
        """
        await until_complete(self.variables.environment)
        scan, app_ids = EntryScan(self.apps.paths), tuple(app_ids)
        apps = list(map(find_app, app_ids or APPS))
        if file:
            await asyncio.to_thread(scan.add_file, file)
        elif paste is not None:
            for draft in await asyncio.to_thread(parse_snippet, paste):
                origin = Origin(None, Path("-"), (), draft.name)
                scan.found_entries.append(FoundEntry(origin, Translation(draft, (), ()), ()))
        elif project:
            await asyncio.to_thread(scan.add_project, project, apps)
        else:
            for app in apps:
                await asyncio.to_thread(scan.add_app, app)
            ours = await self.own_projects() if self.own_projects else []
            await asyncio.to_thread(scan.add_known_projects, [each.folder for each in ours], apps)
        has_projects = any(each.origin.project for each in scan.found_entries)
        everywhere = await asyncio.to_thread(self._global_identities) if has_projects else set()
        servers, names = self.settings.current.servers, set(self.connector_names())
        maker = CandidateList(servers, self.variables, names, everywhere, bool(file or project))
        candidates = tuple(await maker.of(scan.found_entries))
        connected = (e for e in await self.apps.detect() if e.state is AppState.CONNECTED)
        seen_by = tuple(each.app.id for each in connected)
        return ImportPreview(candidates, tuple(scan.warnings), seen_by, file, app_ids, project)

    async def apply(
        self,
        preview: ImportPreview,
        names: Collection[str] | None = None,
        *,
        agreed: bool = True,
        dry_run: bool = False,
        naming: Mapping[str, Naming] | None = None,
    ) -> ImportResult:
        """Import the named servers, else the picked ones. Unless `agreed`, they are off.

        `naming` gives some another name and a label. The result knows them as the preview did.
        """
        shown = {e.name: e.digest for e in preview.candidates if e.is_chosen(names)}
        source = (preview.file, preview.app_ids)
        return await self.run(*source, shown, names, agreed, dry_run, naming, None, preview.project)

    def _global_identities(self) -> set[str]:
        """Of the servers that some app has in every project, be that app imported now or not."""
        scan = EntryScan(self.apps.paths)
        for app in APPS.values():
            scan.add_app(app)
        return {identity(each.draft) for each in scan.found_entries if not each.origin.project}

    @command
    async def run(
        self,
        file: Path | None,
        app_ids: tuple[str, ...],
        shown: Mapping[str, str] | None,
        names: Collection[str] | None,
        agreed: bool,
        dry_run: bool,
        naming: Mapping[str, Naming] | None = None,
        paste: str | None = None,
        project: Path | None = None,
    ) -> ImportResult:
        """Read the source afresh. Write nothing unless it has the digests that were `shown`."""
        async with self.apps.changing():
            preview = await self.preview(app_ids, file, paste, project)
            plans = {
                e.name: self._plan(e, agreed, (naming or {}).get(e.name))
                for e in preview.candidates
                if e.is_chosen(names)
            }
            digests = {name: plan.digest for name, plan in plans.items()}
            if shown is not None and (changed := shown.items() ^ digests.items()):
                raise ChangedError.of(min(changed)[0])
            offered = [each.name for each in preview.candidates]
            if unknown := set(names or ()).difference(offered):
                raise NotFoundError.among("server", min(unknown), offered)
            servers, warnings, failed = {}, list(preview.warnings), {}
            for candidate in preview.candidates:
                name, plan = candidate.name, plans.get(candidate.name)
                is_taken = plan is not None and (agreed or dry_run or not candidate.existing)
                warnings += [f"{name}: {note}" for note in _notes(candidate, is_taken)]
                if plan and is_taken:
                    try:
                        entry = candidate.draft.entry
                        servers[name] = entry if dry_run else await apply(plan, {}, plan.digest)
                    except MooringsError as error:
                        failed[name] = f"{name}: Not imported. {error}"
                        warnings.append(failed[name])
        if servers and not (agreed or dry_run):
            warnings.append("The new connectors are off. Check each, then turn it on.")
        added = [each for each in preview.candidates if each.name in servers]
        return ImportResult(
            servers,
            tuple(warnings),
            tuple(failed),
            apps={e.name: list(dict.fromkeys(o.app for o in e.origins if o.app)) for e in added},
            with_secrets=tuple(each.name for each in added if each.draft.secrets),
            plans=tuple(plans[name] for name in servers),
            failures=tuple(failed.values()),
        )

    def _plan(
        self, candidate: ImportCandidate, on: bool, naming: Naming | None
    ) -> Plan[JsonObject]:
        draft, digest = candidate.draft, candidate.digest
        if candidate.existing:
            widen = partial(self._add_projects, candidate.existing, candidate.projects)
            return Plan(draft.name, whole_preview(draft.entry), digest, widen)
        if naming:
            draft = labelled_draft(replace(draft, name=naming[0]), naming[1])
            candidate = replace(candidate, draft=draft)

        async def write(answers: Answers) -> JsonObject:
            entry = draft.entry if on else draft.entry | {"enabled": False}
            async with self.secrets.adopting(entry, draft.secrets) as entry:
                for app, rules in candidate.filters.items():  # first, so that nothing gets through
                    narrowing = partial(narrow_scope, server=draft.name, rules=rules)
                    await self.settings.update(editing(ScopeName("apps", app), narrowing))
                await self.settings.add_server(draft.name, entry)
            await asyncio.to_thread(self._remember, candidate)
            return entry

        return Plan(draft.name, whole_preview(draft.entry), digest, write)

    async def _add_projects(self, name: str, folders: Iterable[str], _: Answers) -> JsonObject:
        def widen(entry: JsonObject) -> None:
            if entry.get("projects") is not None:
                entry["projects"] = [*one_or_many(entry["projects"]), *folders]

        await self.settings.update_server(name, widen)
        return extract_secrets(name, self.settings.current.servers[name].entry)[0]

    def _remember(self, candidate: ImportCandidate) -> None:
        """Lets a take-over find the entry even after the user has repaired our copy of it."""
        shape = outline(candidate.draft.entry)
        for origin in candidate.origins:
            if app := APPS.get(origin.app or ""):
                with suppress(MooringsError):  # a damaged record is reported with the app's status
                    new = ImportedEntry(str(origin.file), list(origin.path), candidate.name, shape)
                    self.apps.records.add_imported(app, new)


def _notes(candidate: ImportCandidate, is_taken: bool) -> list[str]:
    if not candidate.is_news:
        return [f"Moorings has it already, as “{candidate.existing}”."]
    if is_taken:
        notes = (candidate.note_on_projects, candidate.note_on_accounts)
        return [*candidate.draft.warnings, *filter(None, notes)]
    if candidate.projects:
        folders, run = (
            joined(candidate.projects),
            f"moorings import --only {quoted(candidate.name)}",
        )
        if candidate.existing:
            return [f"It is in {folders} too. To offer it there, confirm: {run}"]
        return [f"Not imported. It belongs to the project {folders}. To import it: {run}"]
    return [f"Not imported. {why}" for why in candidate.stays[:1]]
