"""Reads Claude's, Cursor's, Codex's and Hermes' indexes. One bad entry spoils no other."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from moorings.base.errors import MooringsError, UsageError
from moorings.base.jsontypes import JsonObject, dig, one_or_many
from moorings.base.phrases import joined
from moorings.base.visible_text import one_line
from moorings.setup.plan import digest_of
from moorings.sources.plugins.formats import app_plugins
from moorings.sources.plugins.formats.files import (
    credits_of,
    inside,
    plain_name,
    read_object,
    required_name,
    section,
)
from moorings.sources.plugins.locations import Source, checked_subfolder
from moorings.sources.plugins.manifests import read_any_manifest, read_yaml, usable
from moorings.sources.plugins.marketplaces.model import Index, ListedPlugin
from moorings.sources.plugins.marketplaces.sources import Location, folder_named, source_named
from moorings.sources.plugins.model import Listing, PluginError, PluginFormat, contents_of
from moorings.sources.plugins.unpacking import survey
from moorings.system import system

MAX_INDEX_BYTES = 32 * 1024 * 1024
MAX_ENTRIES = 20_000

_USUAL_PLACES = {
    ".claude-plugin/marketplace.json": PluginFormat.CLAUDE,
    ".cursor-plugin/marketplace.json": PluginFormat.CURSOR,
    ".agents/plugins/marketplace.json": PluginFormat.CODEX,
    "plugin-catalog.json": PluginFormat.HERMES,
}
_HERMES_FOLDER = "plugin-catalog"
_HERMES_SYSTEMS = {"darwin": "macos", "win32": "windows"}
# What an entry may say in place of a manifest, or beside one.
_AS_IN_A_MANIFEST = {
    *app_plugins.PARTS,
    *(key for layout in app_plugins.LAYOUTS for _, key, _ in layout.only_there),
    *("strict", "userConfig", "variables", "displayName", "description", "version", "author"),
    "homepage",
}
_CREDITS = ("description", "author", "category", "keywords", "version", "homepage")
_MOST_PROBLEMS = 20


def count_listed(root: Path) -> int:
    """How many plugins a folder lists as a marketplace. 0 if it is not one."""
    with contextlib.suppress(PluginError):
        return len(_entries(*next(_documents(root, ""))))
    return 0


@dataclass
class IndexReader:
    """All of this blocks: use a thread."""

    root: Path
    location: Location
    commit: str = ""
    stop: threading.Event = field(default_factory=threading.Event)
    _digests: dict[str, str] = field(default_factory=dict)

    def read(self, name: str = "") -> Index:
        """A repository may have an index for each app. The first to list a plugin counts."""
        documents = list(_documents(self.root, self.location.file))
        own_name = (
            "hermes" if documents[0][1] is PluginFormat.HERMES else documents[0][0].get("name")
        )
        name = name or plain_name(own_name) or plain_name(self.location.source.folder_name)
        if not name:
            raise PluginError("Its index has no “name”.")
        plugins: dict[str, ListedPlugin] = {}
        problems: list[str] = []
        for document, form in documents:
            seen: set[str] = set()
            for number, entry in enumerate(_entries(document, form), 1):
                if self.stop.is_set():
                    raise PluginError("It was cancelled.")
                try:
                    key = required_name(section(entry), f"Entry {number:,}")
                except PluginError as error:
                    problems.append(str(error))
                    continue
                if key in seen:
                    problems.append(f"Entry {number:,} is left out: “{key}” is listed twice.")
                elif key not in plugins:
                    plugins[key] = self._plugin(Listing(name, key, form), section(entry), document)
                seen.add(key)
        if more := len(problems[_MOST_PROBLEMS:]):
            problems[_MOST_PROBLEMS:] = [f"{more:,} more entries are left out."]
        renames, withdrawn = _former_names(documents[0][0], plugins)
        for key in withdrawn.keys() & plugins.keys():
            plugins[key] = replace(plugins[key], problem=withdrawn[key])
        return Index(name, tuple(plugins.values()), tuple(problems), renames, withdrawn)

    def _plugin(self, listing: Listing, entry: JsonObject, document: JsonObject) -> ListedPlugin:
        if listing.format == PluginFormat.HERMES:
            entry = _from_hermes(entry)
        plugin = ListedPlugin(listing.name, listing.marketplace, **credits_of(entry))
        fields = {key: value for key, value in entry.items() if key in _AS_IN_A_MANIFEST}
        listing = replace(listing, fields=fields)
        try:
            _check_offered(entry, listing.format)
            plugin_root = one_line(dig(document, "metadata", "pluginRoot"))
            if (folder := folder_named(entry.get("source"), plugin_root)) is not None:
                return self._with_its_files(
                    plugin, replace(listing, shares_folder=not folder), folder
                )
            source = source_named(entry.get("source"), is_local=self.location.is_local)
        except MooringsError as error:
            return replace(plugin, problem=str(error))
        except (OSError, ValueError):
            return replace(
                plugin, problem="Its source is not a path or an address that can be read."
            )
        revision = _revision(repr(source), listing)
        return replace(plugin, source=source, listing=replace(listing, revision=revision))

    def _with_its_files(self, plugin: ListedPlugin, listing: Listing, folder: str) -> ListedPlugin:
        """Its own manifest says what the index does not, and whether it has anything for us."""
        if self.location.is_bare_index:
            raise UsageError(
                "Its files lie beside the index, which a web address does not reach. "
                "Add the marketplace by its git address."
            )
        place, own = inside(self.root, folder), self.location.source
        if not place.is_dir():
            raise UsageError(f"The marketplace has no folder “{one_line(folder)}”.")
        subfolder = checked_subfolder(f"{own.subfolder}/{folder}")
        source = Source(own.kind, own.location, subfolder, self.commit or own.ref)
        if folder not in self._digests:
            self._digests[folder] = ""
            with contextlib.suppress(PluginError):  # a link leads out, so nothing is read here
                self._digests[folder] = survey(place)
        listing = replace(
            listing, revision=_revision(self._digests[folder] or self.commit, listing)
        )
        plugin = replace(plugin, source=source, listing=listing, folder=folder)
        if not self._digests[folder]:
            return plugin
        manifest = read_any_manifest(place, plugin.name, listing)
        known = {key: getattr(plugin, key) or getattr(manifest, key) for key in _CREDITS}
        title = plugin.title if "displayName" in listing.fields else manifest.title
        plugin = replace(plugin, title=title, **known)
        try:
            usable(manifest)
        except PluginError as error:
            return replace(plugin, problem=str(error))
        return replace(plugin, brings=contents_of(len(manifest.servers), manifest.skills))


def _documents(root: Path, file: str) -> Iterator[tuple[JsonObject, PluginFormat]]:
    files = [file] if file else [each for each in _USUAL_PLACES if (root / each).exists()]
    if not files and (root / _HERMES_FOLDER).is_dir():
        yield _hermes_folder(root), PluginFormat.HERMES
        return
    if not files and not (root / "marketplace.json").exists():
        places = joined(each for each in _USUAL_PLACES)
        raise PluginError(f"There is no marketplace in it. Moorings looked for {places}.")
    for each in files or ["marketplace.json"]:
        document = read_object(root, each, MAX_INDEX_BYTES)
        yield document, _format_of(each, document)


def _format_of(file: str, document: JsonObject) -> PluginFormat:
    if "entries" in document and "plugins" not in document:
        return PluginFormat.HERMES
    if file.startswith(".agents/") or "interface" in document:
        return PluginFormat.CODEX
    return PluginFormat.CURSOR if file.startswith(".cursor-plugin/") else PluginFormat.CLAUDE


def _entries(document: JsonObject, form: PluginFormat) -> list[object]:
    entries = document.get("entries" if form is PluginFormat.HERMES else "plugins")
    if not isinstance(entries, list):
        raise PluginError("It is not a marketplace’s index: it has no list of “plugins”.")
    if len(entries) > MAX_ENTRIES:
        raise PluginError(f"It lists {len(entries):,} plugins, and the limit is {MAX_ENTRIES:,}.")
    return entries


def _hermes_folder(root: Path) -> JsonObject:
    """The files that Hermes' published index is made from."""
    read: dict[str, JsonObject] = {}
    for file in sorted((root / _HERMES_FOLDER).glob("*.yaml"))[: MAX_ENTRIES + 1]:
        try:
            read[file.stem] = read_yaml(root, f"{_HERMES_FOLDER}/{file.name}")
        except PluginError as error:
            read[file.stem] = {"name": file.stem, "unreadable": str(error)}
    removed = read.pop("removed", {}).get("removed")
    return {"entries": list(read.values()), "removed": removed}


def _from_hermes(entry: JsonObject) -> JsonObject:
    """In the shape that the other indexes share."""
    where = {"url": entry.get("repo"), "path": entry.get("subdir"), "sha": entry.get("sha")}
    same = ("name", "description", "category", "version", "platforms", "unreadable")
    renamed = {"displayName": "title", "author": "maintainer", "homepage": "docs_url"}
    return {
        **{key: entry[key] for key in same if entry.get(key)},
        **{ours: entry[theirs] for ours, theirs in renamed.items() if entry.get(theirs)},
        "keywords": [entry.get("tier")],
        "source": {"source": "url", **where},
    }


def _check_offered(entry: JsonObject, form: str) -> None:
    if dig(entry, "policy", "installation") == "NOT_AVAILABLE":
        raise UsageError("The marketplace marks it as not available.")
    if form != PluginFormat.HERMES:
        return
    if entry.get("unreadable"):
        raise UsageError(one_line(entry["unreadable"]) or "Its entry cannot be read.")
    systems = [one_line(each, 20) for each in one_or_many(entry.get("platforms"))]
    if systems and not {system.name, _HERMES_SYSTEMS.get(system.name)} & set(systems):
        raise UsageError(f"It runs only on {one_line(joined(systems))}.")


def _former_names(
    document: JsonObject, plugins: dict[str, ListedPlugin]
) -> tuple[dict[str, str], dict[str, str]]:
    renames = {
        plain_name(old): plain_name(new) for old, new in section(document, "renames").items()
    }
    gone = "Its marketplace has withdrawn it."
    withdrawn = {old: gone for old, new in renames.items() if not new and old not in plugins}
    by_address: dict[str, list[str]] = {}
    for name, plugin in plugins.items():
        by_address.setdefault(_address(plugin.source and plugin.source.location), []).append(name)
    for each in map(section, one_or_many(document.get("removed"))):
        same = by_address.get(_address(each["repo"]), []) if each.get("repo") else []
        reason = f"{gone} {one_line(each.get('reason'))}".strip()
        withdrawn |= dict.fromkeys([plain_name(each.get("name")), *same], reason)
    return {old: new for old, new in renames.items() if new}, withdrawn


def _address(text: object) -> str:
    return one_line(text).rstrip("/").removesuffix(".git").lower()


def _revision(files: str, listing: Listing) -> str:
    """A new description is no update."""
    counted = {k: v for k, v in listing.fields.items() if k in (*app_plugins.PARTS, "version")}
    return digest_of((files, json.dumps(counted, sort_keys=True)))[:16]
