"""Taking an entry over once Moorings runs it, in place or by taking it out, and putting it back."""

import asyncio
import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from moorings.apps.connecting import AppSettingsEditor
from moorings.apps.entries.dedupe import find_twin, outline
from moorings.apps.entries.filters import narrow, tool_names
from moorings.apps.entries.naming import variable_name
from moorings.apps.entries.scan import EntryScan, FoundEntry
from moorings.apps.files.documents import AppFile
from moorings.apps.files.masking import Mask, secrets_in
from moorings.apps.known import App
from moorings.apps.model import AppChange, TakeoverCandidate, TakeoverWay
from moorings.apps.own_entry import CALL_SECONDS, only_name, other_keys
from moorings.apps.permission_rules import denied_tools
from moorings.apps.profiles import editing, narrow_scope, set_connectors
from moorings.apps.records import AppRecord, AppRecords, Splice, TakenEntry
from moorings.apps.respelling import Respelling
from moorings.base.errors import MooringsError, NotFoundError
from moorings.base.jsontypes import JsonObject, as_object, dig
from moorings.base.phrases import joined
from moorings.connectors.in_place import InPlaceNames
from moorings.connectors.secrets import SecretManager
from moorings.settings.fields import as_number
from moorings.settings.model import ServerSettings
from moorings.settings.references import map_strings, referenced, strings
from moorings.settings.sharing import PROJECT_FOLDER
from moorings.settings.store import SettingsStore
from moorings.settings.variables import Variables
from moorings.tools.scopes import ScopeName

Held = tuple[TakeoverCandidate, FoundEntry, TakenEntry]  # an entry that we took, as it was

_REFERENCE = re.compile(r"\$\{moorings:([^}]+)\}")
_PRIVATE_USE = 0xF0000
_NOTES = {
    "cwd": "It will run in each app’s project.",
    "share": "Each app will get its own copy.",
    "timeout": "It will get this app’s longer time limit.",
}


@dataclass(frozen=True)
class Takeover:
    settings: SettingsStore
    variables: Variables
    secrets: SecretManager
    records: AppRecords
    editor: AppSettingsEditor
    in_place: InPlaceNames
    tool_names: Callable[[str], Mapping[str, str]]  # of a connector's tools, by their own

    async def candidates(self, app: App) -> list[TakeoverCandidate]:
        """The app's entries for servers that Moorings has too, whether they work or not."""
        return [candidate for candidate, _ in await self._matches(app)]

    async def take(
        self, app: App, candidates: Sequence[TakeoverCandidate], way: TakeoverWay
    ) -> AppChange:
        if not way.in_place:
            await asyncio.to_thread(self.editor.require_one_entry, app)
        fresh = dict(await self._matches(app))
        if changed := [candidate.origin.name for candidate in candidates if candidate not in fresh]:
            raise MooringsError(f"“{changed[0]}” has changed in {app.title}. Look at it again.")
        theirs = {each: fresh[each].draft.entry for each in candidates}
        await self._carry_over(app, theirs, way)
        backups = () if way.in_place else await self._lengthen(app, theirs.values())
        if way.in_place:
            await asyncio.to_thread(self.editor.own.launcher.refresh)
        for candidate in theirs:
            only = await self.in_place.name_for(candidate.server) if way.in_place else None
            file, path = candidate.origin.file, candidate.origin.path
            before = await asyncio.to_thread(AppFile.read, file, app.format)
            backups += await self._take_one(app, before, before, path, only, bool(backups))
        return AppChange(
            app, bool(candidates), tuple(candidate.origin.name for candidate in candidates), backups
        )

    async def to_move(self, app: App, names: Collection[str], *, in_place: bool) -> list[Held]:
        """The named entries, or all, that we hold in the other form."""
        if not in_place:
            await asyncio.to_thread(self.editor.require_one_entry, app)
        held = {e[0].origin.name: e for e in await self._held(app, in_place=not in_place)}
        if missing := [name for name in names if name not in held]:
            form = "folded into the one entry" if in_place else "in place"
            raise NotFoundError(
                f"{app.title} has no entry “{missing[0]}” that Moorings has {form}."
            )
        return [held[name] for name in dict.fromkeys(names or held)]

    async def move(self, app: App, names: Collection[str], *, in_place: bool) -> AppChange:
        """Fold entries that are in place into our one entry, or with `in_place` the other way."""
        chosen = await self.to_move(app, names, in_place=in_place)
        theirs = {candidate: found.draft.entry for candidate, found, _ in chosen}
        await self._carry_over(app, theirs, TakeoverWay(in_place), keep_filters=True)
        backups = () if in_place else await self._lengthen(app, theirs.values())
        for candidate, _, taken in chosen:
            values = {name: await self.secrets.store.get(name) for name in taken.secrets}
            before = await asyncio.to_thread(AppFile.read, Path(taken.file), app.format)
            # The original, with its secrets, is rebuilt in memory only.
            original = await asyncio.to_thread(_restored, before, taken, values)
            assert original
            only = await self.in_place.name_for(candidate.server) if in_place else None
            path = tuple(taken.path)
            backups += await self._take_one(app, before, original, path, only, bool(backups))
            await asyncio.to_thread(self.records.change, app, partial(_release, taken))
        await self._delete_released(app)
        return AppChange(app, bool(chosen), tuple(e[0].origin.name for e in chosen), backups)

    async def put_back(self, app: App) -> AppChange:
        record = await asyncio.to_thread(self.records.read, app)
        # Every secret is fetched first, so that a locked keyring stops us before any change.
        values = {
            name: await self.secrets.store.get(name) for t in record.taken for name in t.secrets
        }
        replaced = await self._replaced_keys(app, record.taken, values)
        outcome = AppChange(app)
        backed_up: set[str] = set()
        for taken in record.taken[::-1]:
            name, notes = taken.path[-1], []
            backups = await asyncio.to_thread(
                self._put_one, app, taken, values, taken.file in backed_up
            )
            if backups is None:
                notes.append(f"{app.title} has another “{name}” now, so the old one was kept back.")
            else:
                if backups:
                    backed_up.add(taken.file)
                await asyncio.to_thread(self.records.change, app, partial(_release, taken))
                entries, backups = (name, *outcome.entries), outcome.backups + backups
                outcome = replace(outcome, changed=True, entries=entries, backups=backups)
                if any(values[secret] is None for secret in taken.secrets):
                    notes.append(f"A secret of “{name}” is no longer in the keyring. Fill it in.")
                elif keys := replaced.get(name):
                    notes.append(
                        f"“{name}” is back with its old key, not the newer {joined(keys)}."
                    )
            outcome = replace(outcome, warnings=(*outcome.warnings, *notes))
        await self._delete_released(app)
        return outcome

    async def _replaced_keys(
        self, app: App, entries: Iterable[TakenEntry], values: Mapping[str, str | None]
    ) -> dict[str, list[str]]:
        """For each entry that had a secret, those of its connector that it does not have."""
        imported = await asyncio.to_thread(self.records.imported, app)
        servers = {(each.file, *each.path): each.server for each in imported}
        replaced: dict[str, list[str]] = {}
        for taken in (each for each in entries if each.secrets):
            server = self.settings.current.servers.get(servers.get((taken.file, *taken.path), ""))
            had = [*(values[name] or "" for name in taken.secrets), *strings(taken.entry)]
            for name in sorted(referenced(server.entry)) if server else ():
                if (value := await self.secrets.store.get(name)) and not is_among(value, had):
                    replaced.setdefault(taken.path[-1], []).append(name)
        return replaced

    async def _delete_released(self, app: App) -> None:
        record = await asyncio.to_thread(self.records.read, app)
        if released := set(record.released):
            await self.secrets.release(released)
            await asyncio.to_thread(self.records.change, app, partial(_settle, released))

    async def _carry_over(
        self,
        app: App,
        theirs: Mapping[TakeoverCandidate, JsonObject],
        way: TakeoverWay,
        *,
        keep_filters: bool = False,
    ) -> None:
        """Put into our settings what the app's entries said. It comes first, so nothing widens."""
        scoped = way.in_place or keep_filters
        had = [each.server for each in theirs if way.in_place or not each.blocked]
        own_set = had
        if way.own_set:  # what it had before, too
            held = [e[0] for form in (True, False) for e in await self._held(app, in_place=form)]
            own_set = [*(each.server for each in held if not each.blocked), *had]

        def change_scope(section: JsonObject) -> None:
            if way.own_set and section.get("only") is None:
                section["only"] = []
                set_connectors(section, own_set, on=True)
            if scoped or way.own_set or section.get("only") is not None:
                set_connectors(section, had, on=True)
            set_connectors(section, [e.server for e in theirs if e.server not in had], on=False)
            for candidate, entry in theirs.items() if scoped else ():
                narrow_scope(section, candidate.server, as_object(entry.get("tools")))

        def change_entry(other: JsonObject, entry: JsonObject) -> None:
            entry.update(_needed_keys(entry, other))
            if not scoped:
                narrow(entry, other)

        await self.settings.update(editing(ScopeName("apps", app.id), change_scope))
        for candidate, entry in theirs.items():
            await self.settings.update_server(candidate.server, partial(change_entry, entry))

    async def _lengthen(self, app: App, replaced: Iterable[JsonObject]) -> tuple[Path, ...]:
        seconds = max([CALL_SECONDS, *(as_number(each.get("timeout")) or 0 for each in replaced)])
        return await asyncio.to_thread(self.editor.lengthen, app, seconds)

    async def _held(self, app: App, *, in_place: bool) -> list[Held]:
        status = await asyncio.to_thread(self.editor.status, app)
        record, held = await asyncio.to_thread(self.records.read, app), []
        for taken in record.taken:
            if (taken.path[-1] in status.in_place) != in_place:
                continue
            values = {name: await self.secrets.store.get(name) for name in taken.secrets}
            now = await asyncio.to_thread(AppFile.read, Path(taken.file), app.format)
            if original := await asyncio.to_thread(_restored, now, taken, values):
                only = status.in_place.get(taken.path[-1])
                server = self.in_place.connector_of(only) if only else None
                matches = await self._matches(app, original, server, tuple(taken.path))
                held += [(candidate, found, taken) for candidate, found in matches]
        return held

    async def _matches(
        self,
        app: App,
        document: AppFile | None = None,
        known: str | None = None,
        path: tuple[str, ...] | None = None,
    ) -> list[tuple[TakeoverCandidate, FoundEntry]]:
        """In the app's file, or else at `path` of a `document`, with the connector if `known`."""
        survey = EntryScan(self.editor.machine)
        await asyncio.to_thread(survey.add_app, app, document)
        entries = await asyncio.to_thread(self.records.imported, app)
        imported = {(i.file, tuple(i.path), i.outline): i.server for i in entries}
        servers, own_file = self.settings.current.servers, self.editor.machine.file_of(app)
        matches = []
        # In any other file, such as a second profile's, our entry is not there to replace it.
        for found in (s for s in survey.found_entries if s.origin.file == own_file):
            origin, draft = found.origin, found.draft
            if path not in (None, origin.path):
                continue
            server = known or await find_twin(draft, servers.values(), self.variables)
            server = server or imported.get((str(origin.file), origin.path, outline(draft.entry)))
            if server and server in servers and origin.path:
                excluded = tool_names(dig(draft.entry, "tools", "exclude"))
                denied = tuple(dict.fromkeys(excluded + denied_tools(found.rules)))
                blocked, names = draft.entry.get("enabled") is False, self.tool_names(server)
                rules = Respelling(app, origin.name, server, names).of(found.rules)
                needed = _needed_keys(servers[server].entry, draft.entry)
                notes = [_NOTES[key] for key in needed]
                if not origin.project and (folders := servers[server].projects):
                    notes.append(f"It is kept to {joined(folders)}, so the app gets it only there.")
                note = " ".join(notes)
                candidate = TakeoverCandidate(
                    origin, server, bool(draft.secrets), rules, denied, blocked, note
                )
                matches.append((candidate, found))
        return matches

    async def _take_one(
        self,
        app: App,
        before: AppFile,
        original: AppFile,
        path: tuple[str, ...],
        only: str | None,
        backed_up: bool,
    ) -> tuple[Path, ...]:
        """Replace `before` with `original` less one entry. With `only`, ours takes its place."""
        if (raw := dig(original.data, *path)) is None:
            raise NotFoundError(f"“{path[-1]}” is no longer in {before.file}.")
        ours = self.editor.own.in_place_of(app, raw, only) if only else None
        after, taken, hidden = await asyncio.to_thread(_cut, original, path, ours)
        await asyncio.to_thread(self.records.read, app)  # fail before any secret is stored
        recorded = False
        # Copies of their own, so that changing or removing the connector cannot spoil the way back.
        held = set(await self.secrets.names())
        names: dict[int, str] = {}
        try:
            for sign, value in hidden.items():
                stem = f"TAKEN_{variable_name(app.id, path[-1])}"[:100]
                names[sign] = await self.secrets.store.keep(stem, value, avoid=held)
            table = {sign: f"${{moorings:{name}}}" for sign, name in names.items()}
            taken = _rewritten(taken, lambda text: text.translate(table))
            # The record comes first: a crash must never leave the entry in neither place.
            taken = replace(taken, secrets=list(names.values()))
            await asyncio.to_thread(self.records.change, app, lambda r: r.taken.append(taken))
            recorded = True
            return await asyncio.to_thread(
                self.editor.write, app, before, after, backed_up=backed_up
            )
        except (MooringsError, OSError):
            now = await asyncio.to_thread(AppFile.read, before.file, app.format)
            if dig(now.data, *path) != dig(after.data, *path):
                if recorded:
                    await asyncio.to_thread(self.records.change, app, partial(_drop, taken))
                await self.secrets.release([name for name in names.values() if name not in held])
            raise

    def _put_one(
        self, app: App, taken: TakenEntry, values: Mapping[str, str | None], backed_up: bool
    ) -> tuple[Path, ...] | None:
        """Return the backups, or None if the name is in use for something else."""
        before = AppFile.read(Path(taken.file), app.format)
        after = _restored(before, taken, values)
        return self.editor.write(app, before, after, backed_up=backed_up) if after else None


def _restored(
    before: AppFile, taken: TakenEntry, values: Mapping[str, str | None]
) -> AppFile | None:
    taken = _rewritten(
        taken, lambda text: _REFERENCE.sub(lambda m: values.get(m[1]) or "FILL_IN", text)
    )
    present, entry = dig(before.data, *taken.path), taken.entry
    if present is not None and not only_name(present):
        return before if present == entry else None
    if present is not None and (edited := other_keys(present)) != other_keys(entry):
        entry = {k: v for k, v in entry.items() if k not in other_keys(entry)} | edited
    tries = taken.splice.undone(before.content) if taken.splice else ()
    return before.put(taken.path, entry, tries)


def is_among(secret: str, texts: Iterable[str]) -> bool:
    """Whole, as after “Bearer ” or in an address, and not as a part of a longer key."""
    whole = re.compile(rf"(?<![\w-]){re.escape(secret)}(?![\w-])")
    return any(secret in text and whole.search(text) for text in texts)


def _needed_keys(ours: JsonObject, theirs: JsonObject) -> JsonObject:
    """What a connector lacks to work as the app's entry did."""
    needed: JsonObject = {k: theirs[k] for k in ("cwd", "share") if k in theirs and k not in ours}
    if needed.get("cwd") != PROJECT_FOLDER:
        needed.pop("cwd", None)
    longest = as_number(theirs.get("timeout")) or 0
    if longest > (as_number(ours.get("timeout")) or ServerSettings.timeout):
        needed["timeout"] = theirs["timeout"]
    return needed


def _rewritten(taken: TakenEntry, change: Callable[[str], str]) -> TakenEntry:
    splice = taken.splice and taken.splice.rewritten(change)
    return replace(taken, entry=map_strings(taken.entry, change), splice=splice)


def _drop(taken: TakenEntry, record: AppRecord) -> None:
    if taken in record.taken:
        record.taken.remove(taken)


def _release(taken: TakenEntry, record: AppRecord) -> None:
    _drop(taken, record)
    record.released += taken.secrets


def _settle(deleted: set[str], record: AppRecord) -> None:
    record.released = [name for name in record.released if name not in deleted]


def _cut(
    before: AppFile, path: tuple[str, ...], ours: JsonObject | None
) -> tuple[AppFile, TakenEntry, dict[int, str]]:
    """Cut an entry out, or put ours there. What is kept has a private sign for each secret."""
    after = before.put(path, ours) if ours else before.remove(path)
    free = (sign for sign in count(_PRIVATE_USE) if chr(sign) not in before.content)
    values = dict(zip(free, secrets_in(before), strict=False))
    mask = Mask({value: chr(sign) for sign, value in values.items()})
    old, new = mask.content(before), mask.content(after)
    splice = None
    if old is not None and new is not None:
        # Being one character long, no secret can be cut in two by the ends of the splice.
        splice = Splice.between(old, new)
        head, tail = new[: splice.head], new[len(new) - splice.tail :]
        splice = replace(splice, head=len(head.translate(values)), tail=len(tail.translate(values)))
    taken = TakenEntry(str(before.file), list(path), mask.data(dig(before.data, *path)), [], splice)
    kept = json.dumps(asdict(taken), ensure_ascii=False)
    return after, taken, {sign: value for sign, value in values.items() if chr(sign) in kept}
