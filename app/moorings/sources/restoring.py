"""Shows the kept versions of the settings, and restores one, or some connectors from one."""

import asyncio
import contextlib
import copy
import difflib
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from moorings.base.commands import command_without_settings
from moorings.base.errors import ChangedError, MooringsError, NotFoundError, UsageError
from moorings.base.events import Changed
from moorings.base.jsontypes import JsonObject, as_object
from moorings.base.phrases import some_of
from moorings.base.text import TextError
from moorings.connectors.guards import destinations, loosened
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.scope_merging import merge_scopes
from moorings.connectors.version_keeper import VersionKeeper
from moorings.settings.keys import SERVERS
from moorings.settings.masking import Gap, MaskedText, mask
from moorings.settings.parsing import read_config
from moorings.settings.store import edited, read_anyhow
from moorings.settings.summary import changed_keys, servers_in, shown, summarize
from moorings.settings.variables import BUILT_IN
from moorings.settings.versions import Version, still_missing
from moorings.settings.yaml_edit.reading import KeyPath
from moorings.settings.yaml_edit.splice import SpliceError, source_of
from moorings.setup.plan import digest_of

MISSING = "missing"  # in place of an id: whatever has gone from the file by hand


@dataclass(frozen=True)
class VersionReport:
    """A row of `moorings settings history`."""

    id: str
    time: str
    summary: str
    by_hand: bool
    in_use: bool
    restorable: bool


@dataclass(frozen=True)
class VersionDetail:
    version: VersionReport
    changed: str  # the lines that differ from the version before
    from_now: str  # and those that differ from the file as it is now
    connectors: tuple[str, ...]  # those of its connectors that are different now, or gone


@dataclass(frozen=True)
class RestorePlan:
    summary: str  # empty if nothing would change
    loosens: tuple[str, ...]
    sends: tuple[str, ...]  # each secret that would go to another address or program
    asks: tuple[str, ...]  # the variables that would have to be given again
    digest: str
    label: str = field(repr=False)
    shown: str = field(repr=False)  # the file now
    text: str = field(repr=False)  # and afterwards
    names: tuple[str, ...] = field(repr=False)  # of the connectors that it would have


@dataclass(frozen=True)
class _File:
    """config.yaml as it is now. One that does not parse stands for the last good settings."""

    text: str
    document: JsonObject
    masked: MaskedText
    secrets: Mapping[Gap, str]
    parses: bool


@dataclass(frozen=True)
class Versions:
    keeper: VersionKeeper
    connectors: ConnectorManager

    @command_without_settings
    async def history(self) -> list[VersionReport]:
        """Newest first."""
        await self._read_afresh()
        return await self.listed()

    async def listed(self) -> list[VersionReport]:
        return [self._report(each) for each in await asyncio.to_thread(self.keeper.versions.all)]

    @command_without_settings
    async def show(self, id: str) -> VersionDetail:
        await self._read_afresh()
        return await asyncio.to_thread(self._detail, id)

    @command_without_settings
    async def plan(self, id: str, connector: str | None = None) -> RestorePlan:
        await self._read_afresh()
        now = await asyncio.to_thread(self._file)
        if connector and not now.parses:
            error = self.connectors.settings.error
            raise MooringsError(f"Fix config.yaml first, or restore a whole version. {error}")
        sources = await asyncio.to_thread(self._sources, id, connector, now)
        text, sends = now.text, []
        for version, names in sources.items():
            held = await self.keeper.held.values_for(version)
            filled, borrowed = await asyncio.to_thread(_filled, version, held, now)
            sends += [
                f"The secret {gap.name} that config.yaml has for {shown(gap.owner) or 'a setting'} "
                "goes to another address or program."
                for gap in borrowed
                if names is None or gap.owner in names
            ]
            if names is None:
                text = filled
            else:
                whole = connector is None
                text = await asyncio.to_thread(_with_connectors, text, filled, names, whole=whole)
        new = (await asyncio.to_thread(read_config, text)).value or {}
        unset = await self._unset(new)
        sends += await asyncio.to_thread(self._redirected, now.document, new, unset)
        return RestorePlan(
            summary="" if text == now.text else _summary(now, new),
            loosens=tuple(loosened(now.document, new)),
            sends=tuple(sends),
            asks=tuple(unset),
            digest=digest_of((now.masked, (await asyncio.to_thread(mask, text))[0], sends)),
            label=_label(sources),
            shown=now.text,
            text=text,
            names=tuple(servers_in(new)),
        )

    @command_without_settings
    async def restore(
        self, id: str, connector: str | None = None, agreed_digest: str | None = None
    ) -> RestorePlan:
        """With no digest, it refuses to send a secret anywhere new. The result is a new version."""
        plan = await self.plan(id, connector)
        if agreed_digest is None and plan.sends:
            raise UsageError(f"{plan.sends[0]} That needs your confirmation.")
        if agreed_digest not in (None, plan.digest):
            raise ChangedError.of("config.yaml")
        async with self.connectors.bringing_back(plan.names):
            await self.connectors.settings.put_back(plan.shown, plan.text, plan.label)
        return plan

    @command_without_settings
    async def dismiss(self) -> None:
        """Stop saying that connectors are missing. Their versions stay."""
        await asyncio.to_thread(self.keeper.versions.forget_missing)
        self.connectors.services.events.publish(Changed())

    @command_without_settings
    async def clear(self) -> None:
        await self._read_afresh()
        await asyncio.to_thread(self.keeper.versions.clear)
        await self.keeper.save_secrets()

    async def _read_afresh(self) -> None:
        settings = self.connectors.settings
        if settings.stamp != await asyncio.to_thread(self.connectors.services.home.settings_stamp):
            async with settings.changing():
                await settings.load()
        with contextlib.suppress(MooringsError):
            await asyncio.to_thread(self.keeper.versions.review)

    def _report(self, version: Version) -> VersionReport:
        moment = datetime.fromtimestamp(version.time).astimezone().isoformat(timespec="seconds")
        latest = self.keeper.versions.latest
        in_use = latest is not None and latest.id == version.id
        return VersionReport(
            str(version.id), moment, version.summary, version.by_hand, in_use, version.is_good
        )

    def _file(self) -> _File:
        try:
            text = read_anyhow(self.connectors.services.home).content
        except TextError as error:
            raise MooringsError(f"{error} Move config.yaml away, then restore it.") from None
        masked, secrets = mask(text, self.connectors.services.redactor.secrets)
        try:
            return _File(text, read_config(text).value or {}, masked, secrets, parses=True)
        except TextError:
            settings = self.connectors.settings
            return _File(text, settings.current.document, masked, {}, parses=False)

    def _detail(self, id: str) -> VersionDetail:
        store, now = self.keeper.versions, self._file()
        version = store.get(id)
        earlier = next((each for each in store.all() if each.id < version.id), None)
        theirs, ours = servers_in(version.document), {}
        with contextlib.suppress(TextError):
            ours = servers_in(read_config(now.masked.shown).value or {})
        different = [name for name in changed_keys(ours, theirs) if name in theirs]
        return VersionDetail(
            self._report(version),
            _difference(earlier.text.shown if earlier else "", version.text.shown),
            _difference(now.masked.shown, version.text.shown),
            tuple(different) if now.parses else (),
        )

    def _sources(
        self, id: str, connector: str | None, now: _File
    ) -> dict[Version, list[str] | None]:
        """Each version to take from, with the connectors to take, or None for all of its text."""
        store = self.keeper.versions
        if id != MISSING:
            if not (version := store.get(id)).is_good:
                raise UsageError(
                    f"Version {id} does not parse, so it cannot be restored. Copy what you need "
                    f"from `moorings settings show {id}`."
                )
            if connector is not None and connector not in (had := servers_in(version.document)):
                raise NotFoundError.among(f"connector in version {id}", connector, had)
            return {version: None if connector is None else [connector]}
        by_version: dict[int, list[str]] = {}
        for name, loss in still_missing(store.latest).items():
            if connector in (None, name) and name not in servers_in(now.document):
                by_version.setdefault(loss.version, []).append(name)
        if not by_version:
            raise NotFoundError(
                f"{f'“{connector}” is not' if connector else 'Nothing is'} missing."
            )
        if not now.parses:
            raise MooringsError(f"Fix config.yaml first. {self.connectors.settings.error}")
        sources: dict[Version, list[str] | None] = {}
        for number, names in sorted(by_version.items(), reverse=True):
            version = store.get(str(number))
            # With no connector left, and nothing changed since, there is nothing to merge with.
            is_untouched = store.latest and store.latest.id == number + 1
            is_bare = not (servers_in(now.document) or connector or sources)
            sources[version] = (
                None if is_bare and (is_untouched or not any(now.document.values())) else names
            )
        return sources

    async def _unset(self, document: JsonObject) -> list[str]:
        """The variables that its connectors need, and that have no value here."""
        entries = [as_object(each) for each in servers_in(document).values()]
        return sorted({name for e in entries for name in await self.connectors.secrets.unset(e)})

    def _redirected(self, old: JsonObject, new: JsonObject, unset: Collection[str]) -> list[str]:
        """A secret that nothing uses now belongs where the latest version that used it sent it."""
        usual = destinations(old)
        wanted = {k: v for k, v in destinations(new).items() if k not in {*unset, *BUILT_IN}}
        for version in self.keeper.versions.all() if wanted.keys() - usual.keys() else ():
            usual = destinations(version.document) | usual
            if wanted.keys() <= usual.keys():
                break
        return [
            f"{variable} goes to another address or program than it last did, for {shown(name)}."
            for variable, places in wanted.items()
            for place, name in places.items()
            if place not in usual.get(variable, ())
        ]


def _filled(version: Version, held: Mapping[Gap, str], now: _File) -> tuple[str, list[Gap]]:
    """Its text with every secret that can be found, and those that went elsewhere until now."""
    present = now.secrets if now.parses else version.text.values_in(now.text)
    values = {gap: present[gap] for gap in version.text.gaps if gap in present} | dict(held)
    by_name = {gap[:2]: value for gap, value in now.secrets.items()}
    borrowed = {
        g: by_name[g[:2]] for g in version.text.gaps if g not in values and g[:2] in by_name
    }
    with contextlib.suppress(TextError):  # a value may have needed the quotes that it had there
        read_config(text := version.text.filled(values | borrowed))
        return text, list(borrowed)
    return version.text.filled(held), []


def _with_connectors(text: str, source: str, names: list[str], *, whole: bool) -> str:
    """`text` with these entries as `source` has them, comments too, and with their scopes."""
    theirs = read_config(source).value or {}
    order = list(servers_in(theirs))

    def put(document: JsonObject) -> None:
        servers = list(servers_in(document).items())
        others = [name for name, _ in servers if name not in names]
        for name in names:
            entry = copy.deepcopy(servers_in(theirs)[name])
            if name in dict(servers):
                servers = [(key, entry if key == name else each) for key, each in servers]
            else:
                followers = order[order.index(name) + 1 :]
                places = (i for i, (key, _) in enumerate(servers) if key in followers)
                servers.insert(next(places, len(servers)), (name, entry))
        document[SERVERS] = dict(servers)
        merge_scopes(document, theirs, {name: name for name in names}, others, whole=whole)

    paths: list[KeyPath] = [(SERVERS, name) for name in names]
    written = {path: lines for path in paths if (lines := source_of(source, path))}
    with contextlib.suppress(SpliceError):  # its lines may use an anchor that has gone
        return edited(text, put, written)
    return edited(text, put)


def _summary(now: _File, new: JsonObject) -> str:
    if not (now.parses or changed_keys(now.document, new)):
        return "Replaced the file that does not parse with the settings that run"
    return summarize(now.document, new)


def _label(sources: Mapping[Version, list[str] | None]) -> str:
    version = next(iter(sources))
    when = time.strftime("%d %b %H:%M", time.localtime(version.time)).lstrip("0")
    if None in sources.values():
        return f"Restored the version of {when}"
    names = some_of(shown(name) for names in sources.values() for name in names or ())
    return f"Restored {names} as of {when}"


def _difference(old: str, new: str) -> str:
    """Each run of lines comes after the keys that it is under, such as its connector's name."""
    before, after = old.splitlines(), new.splitlines()
    lines: list[str] = []
    for group in difflib.SequenceMatcher(None, before, after, False).get_grouped_opcodes(2):
        lines += ["…"] if lines else []
        lines += [f"  {line}" for line in _parents(before, group[0][1])]
        for kind, start, end, new_start, new_end in group:
            lines += [f"{' ' if kind == 'equal' else '-'} {line}" for line in before[start:end]]
            lines += [f"+ {line}" for line in after[new_start:new_end] if kind != "equal"]
    return "\n".join(lines)


def _parents(lines: list[str], place: int) -> list[str]:
    found: list[str] = []
    for line in reversed([each for each in lines[: place + 1] if each.strip(" -")[:1] not in "#"]):
        if not found or _indent(line) < _indent(found[0]):
            found.insert(0, line)
    return found[:-1] if lines[place : place + 1] == found[-1:] else found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))
