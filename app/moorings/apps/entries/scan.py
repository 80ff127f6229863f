"""The servers that an app or a file has, translated. Nothing is run and nothing is written."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os.path import exists, isdir
from pathlib import Path
from urllib.parse import urlsplit

from moorings.apps.entries.filters import switch_off
from moorings.apps.entries.layouts import RawEntry, declared_inputs, find_servers
from moorings.apps.entries.translation import Translation, translate
from moorings.apps.files.documents import AppFile
from moorings.apps.known import APPS, App
from moorings.apps.machine import AppPaths
from moorings.apps.model import Origin, PermissionRule
from moorings.apps.own_entry import is_ours
from moorings.apps.permission_rules import PermissionRules, denied_tools, denies_all
from moorings.base.errors import MooringsError, UsageError
from moorings.base.jsontypes import as_object, dig
from moorings.base.phrases import joined
from moorings.settings.draft import Draft
from moorings.settings.model import is_full_path
from moorings.settings.parsing import parse_server
from moorings.settings.references import referenced
from moorings.settings.variables import read_env_file
from moorings.tools.scopes import could_be_a_project, real_folder

_MOST_IN_A_PROJECT_FILE = 100


@dataclass(frozen=True)
class FoundEntry:
    origin: Origin
    translation: Translation
    rules: tuple[PermissionRule, ...]

    @property
    def draft(self) -> Draft:
        return self.translation.draft


@dataclass
class EntryScan:
    machine: AppPaths
    found_entries: list[FoundEntry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add_app(self, app: App, given: AppFile | None = None) -> None:
        """`given` stands in for its files."""
        for file in [given.file] if given else self.machine.files_of(app):
            try:
                document = given or AppFile.read(file, app.format)
                self._add(document, find_servers(document.data, app), app, None)
            except MooringsError as error:
                self.warnings.append(str(error))

    def add_file(self, file: Path) -> None:
        """Take any app's file, or the home folder of Hermes."""
        file = file.expanduser().absolute()
        if file.is_dir():
            file /= "config.yaml"
        app, project = self.machine.owner_of(file)
        document = AppFile.read(file, app.format if app else None)
        if not document.exists:
            raise UsageError(f"There is no file at {file}.")
        if not app and document.form == "toml":
            app = APPS["codex"]
        entries = _servers_in(document, app)
        if not entries:
            self.warnings.append(f"{file} has no MCP servers in it.")
        self._add(document, entries, app, project)

    def add_known_projects(self, ours: Iterable[str], apps: Collection[App]) -> None:
        """Read these apps' files in the projects that any app lists, and in `ours`."""
        named = filter(is_full_path, (*ours, *_listed_projects(self.machine)))
        folders = {real_folder(each): Path(each).expanduser() for each in dict.fromkeys(named)}
        for real, folder in sorted(folders.items()):
            if could_be_a_project(real):
                self._add_project_files(folder, apps)

    def add_project(self, folder: Path, apps: Collection[App]) -> None:
        folder = folder.expanduser().absolute()
        if not isdir(folder):
            raise UsageError(f"There is no folder at {folder}.")
        if not could_be_a_project(real_folder(str(folder))):
            raise UsageError(f"{folder} holds all of your files. Choose one project’s folder.")
        self._add_project_files(folder, apps)
        if not (self.found_entries or self.warnings):
            names = joined(ending for app in apps for ending in app.project_files)
            self.warnings.append(f"{folder} has no MCP servers in {names or 'a file of that app'}.")

    def _add_project_files(self, folder: Path, apps: Iterable[App]) -> None:
        for app in apps:
            for file in filter(exists, (folder / ending for ending in app.project_files)):
                if self.machine.owner_of(file)[1] is None:  # a link to the user's own file
                    continue
                try:
                    document = AppFile.read(file, app.format)
                    self._add(document, _servers_in(document, app), app, folder)
                except MooringsError as error:
                    self.warnings.append(str(error))

    def _add(
        self, document: AppFile, entries: list[RawEntry], app: App | None, project: Path | None
    ) -> None:
        if project and len(entries) > _MOST_IN_A_PROJECT_FILE:
            limit = f"the limit for a project’s file is {_MOST_IN_A_PROJECT_FILE}"
            raise UsageError(f"{document.file} has {len(entries):,} servers, and {limit}.")
        is_own_file = app and any(map(document.file.samefile, self.machine.files_of(app)))
        owner = app.id if app and is_own_file else None
        machine = self.machine if is_own_file or project else None  # for the user's own rules
        book = PermissionRules(app, document, machine) if app else None
        in_project = bool(app and is_own_file and app.starts_in_project)
        self.warnings += [e for e in book.problems if e not in self.warnings] if book else ()
        for found in entries:
            if is_ours(found.raw) or found.raw.get("type") in ("builtin", "platform"):
                continue
            folder = project or found.project  # a project's file cannot name another folder
            try:
                inputs = declared_inputs(document.data)
                translation = translate(
                    found.name,
                    found.raw,
                    found.dialect,
                    inputs,
                    folder,
                    starts_in_project=in_project,
                )
                if found.dialect.native:
                    translation = replace(
                        translation, draft=_in_hermes(translation.draft, document)
                    )
                if error := parse_server(translation.draft.name, translation.draft.entry).error:
                    raise UsageError(f"“{found.name}” is not valid: {error.message}")
            except MooringsError as error:
                self.warnings.append(f"{document.file}: {error}")
                continue
            rules = book.naming(found.name, found.raw) if book else ()
            origin = Origin(owner, document.file, found.path, found.name, folder)
            self.found_entries.append(FoundEntry(origin, _under_rules(translation, rules), rules))


def _servers_in(document: AppFile, app: App | None) -> list[RawEntry]:
    return (app and find_servers(document.data, app)) or find_servers(document.data)


def _listed_projects(machine: AppPaths) -> Iterator[str]:
    """Each is a key of `projects`, or in VS Code and its forks the address in `folder`."""
    from urllib.request import url2pathname  # slow to load

    patterns = (pattern for app in APPS.values() for pattern in app.project_lists)
    for file in (file for pattern in patterns for file in machine.matches(pattern)):
        with suppress(MooringsError, ValueError):  # an app's own file is reported with its servers
            data = AppFile.read(file).data
            yield from as_object(data.get("projects"))
            address = urlsplit(str(data.get("folder")))
            if address.scheme == "file" and not address.netloc:
                yield url2pathname(address.path)


def _in_hermes(draft: Draft, document: AppFile) -> Draft:
    """Add what Hermes keeps outside the entry: the variables of its `.env`, and a time-out."""
    env_file = read_env_file(document.file.with_name(".env"))
    wanted = referenced(draft.entry) - set(draft.secrets)
    secrets = {name: value for name, value in env_file.values.items() if name in wanted and value}
    if env_file.error and wanted:
        raise MooringsError(f"“{draft.name}” needs variables. {env_file.error}")
    timeout = dig(document.data, "timeouts", "mcp", "tool_call")
    entry = draft.entry | ({"timeout": timeout} if timeout and "timeout" not in draft.entry else {})
    return replace(draft, entry=entry, secrets={**draft.secrets, **secrets})


def note_on_denied(rules: tuple[PermissionRule, ...]) -> str:
    return f"Its app denies {', '.join(denied_tools(rules))}, which will be switched off."


def _under_rules(translation: Translation, rules: tuple[PermissionRule, ...]) -> Translation:
    draft = translation.draft
    notes = []
    if denied := denied_tools(rules):
        switch_off(draft.entry, denied)
        notes.append(note_on_denied(rules))
    if denies_all(rules):
        draft.entry["enabled"] = False
    return replace(translation, draft=replace(draft, warnings=(*draft.warnings, *notes)))
