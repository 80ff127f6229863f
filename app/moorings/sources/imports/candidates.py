"""Makes one candidate of each server that was found, beside the connectors that there are."""

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from moorings.apps.entries.dedupe import find_twin, identity, outline
from moorings.apps.entries.filters import narrow
from moorings.apps.entries.naming import free_name
from moorings.apps.entries.scan import FoundEntry, note_on_denied
from moorings.apps.model import Origin
from moorings.base.jsontypes import JsonObject, as_object
from moorings.base.phrases import joined, some_of
from moorings.secrets.spotting import extract_secrets
from moorings.settings.draft import Draft
from moorings.settings.model import ServerSettings
from moorings.settings.references import referenced, rename
from moorings.settings.sharing import PROJECT_FOLDER
from moorings.settings.variables import BUILT_IN, Variables
from moorings.setup.plan import digest_of
from moorings.tools.scopes import is_in, real_folder, with_tilde


@dataclass(frozen=True)
class ImportCandidate:
    """One server that can be imported, however many apps have it."""

    draft: Draft
    origins: tuple[Origin, ...]
    picked: bool  # whether to import it unless the user says otherwise
    existing: str | None = None  # Moorings has it already, under this name
    asks: tuple[str, ...] = ()  # variables that the user must supply
    stays: tuple[str, ...] = ()  # why it may be better left where it is
    filters: Mapping[str, JsonObject] = field(default_factory=dict)  # for each app's scope
    projects: tuple[str, ...] = ()  # that it will be kept to, or that the existing one gains
    other_accounts: tuple[str, ...] = ()  # the candidates and connectors that are the same server

    @property
    def name(self) -> str:
        return self.draft.name

    @property
    def digest(self) -> str:
        return digest_of((self.name, self.draft.entry, self.projects))

    @property
    def is_news(self) -> bool:
        return not self.existing or bool(self.projects)

    @property
    def note_on_projects(self) -> str:
        if not self.projects:
            return ""
        folders = joined(self.projects)
        if self.existing:
            return f"You have this connector already. Importing it adds {folders} to its projects."
        return f"It is kept to {folders}: an app gets it only while it works there."

    @property
    def note_on_accounts(self) -> str:
        others = [f"“{name}”" for name in self.other_accounts]
        return f"It is the same server as {some_of(others)}, with other keys." if others else ""

    def is_chosen(self, names: Collection[str] | None) -> bool:
        return self.is_news and (self.picked if names is None else self.name in names)


@dataclass
class CandidateList:
    servers: Mapping[str, ServerSettings]  # of config.yaml
    variables: Variables
    connector_names: Collection[str]  # plugins' too
    everywhere: Collection[str]  # the identities of those that some app has in every project
    is_named: bool  # the user named this very file or folder, which picks even a project's own
    _secrets: dict[str, str] = field(default_factory=dict)
    _made: dict[str, ImportCandidate] = field(default_factory=dict)

    async def of(self, found_entries: Iterable[FoundEntry]) -> list[ImportCandidate]:
        groups: dict[str, list[FoundEntry]] = {}
        for found in sorted(found_entries, key=lambda each: each.origin.project is not None):
            groups.setdefault(identity(found.draft), []).append(found)
        for key, group in groups.items():
            candidate = await self._candidate(group, is_global=key in self.everywhere)
            self._made[candidate.name] = candidate
        return self._with_accounts()

    async def _candidate(self, group: list[FoundEntry], *, is_global: bool) -> ImportCandidate:
        origins = tuple(found.origin for found in group)
        # A project's file must not turn on, or change, what the user has set up in an app.
        group = [each for each in group if not each.origin.is_a_projects_file] or group
        first, filters = group[0], _own_filters(group)
        draft, asks, stays = _merge(group, filters), first.translation.asks, first.translation.stays
        existing = await find_twin(draft, self.servers.values(), self.variables)
        projects = tuple(dict.fromkeys(with_tilde(str(e.project)) for e in origins if e.project))
        if existing:
            projects = _outside(projects, self.servers[existing].projects)
        elif is_global or not first.origin.project:
            projects = ()
        elif first.origin.is_a_projects_file:
            draft = _with_a_note_on_variables(draft, asks)
        if first.origin.project and not projects:
            stays = (f"It belongs to the project {first.origin.project}.", *stays)
        is_usual = not (stays or projects)
        picked = first.origin.path[:1] != ("projects",) if self.is_named else is_usual
        name = free_name(draft.name, {*self.servers, *self.connector_names, *self._made})
        if existing:  # only its projects can change, so it is shown as it is here
            name, picked = name if existing in self._made else existing, picked and bool(projects)
            draft, asks = Draft(name, extract_secrets(name, self.servers[existing].entry)[0]), ()
        else:
            draft = _set_apart(draft, self._secrets)
            draft.entry.update({"projects": list(projects)} if projects else {})
            if name != draft.name:
                note = f"Another connector is named “{draft.name}”, so this one is “{name}”."
                draft = replace(draft, name=name, warnings=(*draft.warnings, note))
        return ImportCandidate(draft, origins, picked, existing, asks, stays, filters, projects)

    def _with_accounts(self) -> list[ImportCandidate]:
        """The accounts of one server name each other, and stand together."""
        drafts = {name: each.draft for name, each in self._made.items()}
        for name, each in self.servers.items():
            if not each.error:
                drafts.setdefault(name, Draft(name, each.entry))
        accounts: dict[str, dict[str, set[str]]] = {}  # each one's keys, by server and name
        for name, draft in drafts.items():
            what = {k: v for k, v in draft.entry.items() if k in ("command", "args", "url")}
            keys = {draft.secrets.get(each, each) for each in _variables_of(draft)}
            accounts.setdefault(outline(what) if keys else name, {})[name] = keys
        return [
            replace(self._made[name], other_accounts=tuple(e for e in group if group[e] != keys))
            for group in accounts.values()
            for name, keys in group.items()
            if name in self._made
        ]


def _outside(folders: Iterable[str], kept_to: Collection[str] | None) -> tuple[str, ...]:
    """The folders in which a connector is not offered yet."""
    if kept_to is None:
        return ()
    return tuple(e for e in folders if not any(is_in(had, (real_folder(e),)) for had in kept_to))


def _variables_of(draft: Draft) -> set[str]:
    return referenced(draft.entry).difference(BUILT_IN)


def _with_a_note_on_variables(draft: Draft, asks: Iterable[str]) -> Draft:
    if not (yours := _variables_of(draft).difference(draft.secrets, asks)):
        return draft
    note = f"The project’s file asks for your {joined(sorted(yours))}."
    return replace(draft, warnings=(*draft.warnings, note))


def _set_apart(draft: Draft, held: dict[str, str]) -> Draft:
    """Rename each variable that an earlier draft has with another value. `held` gains the rest."""
    names = {}
    for name, value in draft.secrets.items():
        others = {other for other, theirs in held.items() if theirs != value}
        names[name] = free_name(name, others | (referenced(draft.entry) - {name}), "_")
        held[names[name]] = value
    secrets = {names[name]: value for name, value in draft.secrets.items()}
    return replace(draft, entry=rename(draft.entry, names), secrets=secrets)


def _own_filters(group: list[FoundEntry]) -> dict[str, JsonObject]:
    """Each app's filter, if they differ and each can have a scope."""
    filters = {e.origin.app or "": as_object(e.draft.entry.get("tools")) for e in group}
    if "" in filters or len(filters) < len(group) or len(set(map(str, filters.values()))) == 1:
        return {}
    return {app: each for app, each in filters.items() if each.keys() & {"include", "exclude"}}


def _merge(group: list[FoundEntry], filters: Mapping[str, JsonObject]) -> Draft:
    """One entry that is on if any app has it on. A filter that no scope takes narrows it."""
    first = group[0].draft
    entry = copy.deepcopy(first.entry)
    warnings = list(first.warnings)
    if filters:
        rest = {k: v for k, v in entry.pop("tools", {}).items() if k not in ("include", "exclude")}
        entry |= {"tools": rest} if rest else {}
        warnings = [each for each in warnings if each != note_on_denied(group[0].rules)]
        warnings.append("Its apps differ in which tools are on, and each keeps its own.")
    for other in (found.draft for found in group[1:]):
        if other.entry.get("cwd") == PROJECT_FOLDER:
            entry["cwd"] = PROJECT_FOLDER
        if not filters and other.entry.get("tools") != first.entry.get("tools"):
            narrow(entry, other.entry)
            warnings.append(
                "Its apps differ in which tools are on. One that is off anywhere is off."
            )
        if "enabled" not in other.entry:
            entry.pop("enabled", None)
        for key in ("timeout", "connect_timeout"):
            if isinstance(other.entry.get(key), int | float):
                entry[key] = max(entry.get(key, 0), other.entry[key], key=float)
        if "auth" in other.entry:
            entry["auth"] = other.entry["auth"]
    return replace(first, entry=entry, warnings=tuple(dict.fromkeys(warnings)))
