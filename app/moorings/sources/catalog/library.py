"""Loads the catalog, and finds the entry that a server came from or runs the same thing as."""

import asyncio
import logging
import os
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlsplit

from moorings.base.errors import NotFoundError
from moorings.base.home import Home, bundled
from moorings.base.programs import NODE_LAUNCHERS, program_name, without_cmd
from moorings.connectors.model import CatalogMatch
from moorings.installs.package import Package
from moorings.settings.model import Endpoint, HealthCall, ServerSettings
from moorings.sources.catalog.drafting import has_update, installed_version
from moorings.sources.catalog.manifest import ManifestError, read_manifest
from moorings.sources.catalog.model import CatalogEntry, inputs_named_in

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 3  # a team's folder may be on a share that has gone away
_PYTHON_LAUNCHERS = {"uvx", "uv", "pipx"}
_SUBCOMMANDS = {"exec", "x", "dlx", "tool", "run"}
_NAMES_PACKAGE = {"--package", "--from", "--spec"}
_TAKES_VALUE = {
    *("--registry", "--cache", "--prefix", "--userconfig", "--loglevel"),
    *("--python", "-p", "--with", "-w", "--with-requirements", "--constraints", "-c"),
    *("--index", "--index-url", "-i", "--default-index", "--extra-index-url"),
    *("--directory", "--project", "--cache-dir", "--env-file", "--exclude-newer", "--prerelease"),
}


class Catalog:
    def __init__(self, entries: Iterable[CatalogEntry], problems: Iterable[str] = ()) -> None:
        self._shipped = tuple(entries)
        self._own_problems = tuple(problems)
        self._matches: dict[tuple[str, ...], CatalogEntry | None] = {}
        self._arrange(self._shipped, self._own_problems)

    def set_added(self, added: "Catalog") -> None:
        """Take the entries of the user's folders. None of them replaces one that we ship."""
        taken = {entry.id.lower() for entry in self._shipped}
        kept = [entry for entry in added.entries if entry.id.lower() not in taken]
        clashes = [
            f"“{entry.id}” in your folders has the name of an entry that Moorings ships."
            for entry in added.entries
            if entry.id.lower() in taken
        ]
        self._arrange([*self._shipped, *kept], [*self._own_problems, *added.problems, *clashes])

    def _arrange(self, entries: Iterable[CatalogEntry], problems: Iterable[str]) -> None:
        self.entries = tuple(sorted(entries, key=lambda entry: entry.title.casefold()))
        self.problems = tuple(problems)  # one sentence for each file that was left out
        self._by_id = {entry.id.lower(): entry for entry in self.entries}

    def get(self, id: str) -> CatalogEntry:
        if entry := self._by_id.get(id.lower()):
            return entry
        close = get_close_matches(id.lower(), self._by_id, n=1)
        hint = f"Did you mean “{close[0]}”?" if close else "`moorings catalog list` shows them all."
        raise NotFoundError(f"The catalog has no entry “{id}”. {hint}")

    def origin(self, server: ServerSettings) -> CatalogEntry | None:
        """Return the entry that the server's `catalog` key names, whatever the version."""
        return self._by_id.get((server.catalog or "").partition("@")[0].lower())

    def match(self, server: ServerSettings) -> CatalogEntry | None:
        """Return the entry that a server came from, else ours with its package or address."""
        if origin := self.origin(server):
            return origin
        endpoint = server.endpoint
        key = (endpoint.url, endpoint.command, *endpoint.args)
        if key not in self._matches:  # asked at every change of every connector
            alike = (entry for entry in self._shipped if _same_server(entry, endpoint))
            self._matches[key] = next(alike, None)
        return self._matches[key]

    def default_rules(self, server: ServerSettings) -> list[str]:
        """The tool names and patterns that its entry starts with."""
        rules = entry.settings.get("tools", {}) if (entry := self.origin(server)) else {}
        return [*rules.get("exclude", ()), *rules.get("include", ())]

    def describe(self, server: ServerSettings) -> CatalogMatch:
        """It has the catalog's title, unless the user has given it a name and no label."""
        entry, version = self.match(server), installed_version(server)
        title = entry.title if entry and (entry.id == server.name or server.label) else server.name
        stem, _, number = server.name.rpartition("-")
        if entry and stem == entry.id and number.isdecimal() and not server.label:
            title = f"{entry.title} {number}"  # a further copy, as we name them
        return CatalogMatch(title, entry.id if entry else None, version, has_update(entry, server))

    def checks_for(self, server: ServerSettings) -> tuple[HealthCall, ...]:
        """The catalog's health calls for a server, best first, but none that needs an input."""
        entry = self.match(server)
        if not (entry and entry.reviewed and entry.health):
            return ()
        calls = (entry.health, *entry.other_checks)
        return tuple(each for each in calls if not inputs_named_in(vars(each)))


def load_catalog(folder: Path | None = None, *, only: Container[str] | None = None) -> Catalog:
    """Read `*.yaml`, and `*/manifest.yaml` as Hermes lays them out. A bad file fails alone."""
    folder = folder or bundled("catalog")
    entries: dict[str, CatalogEntry] = {}
    problems = []
    for path in sorted([*folder.glob("*.yaml"), *folder.glob("*/manifest.yaml")]):
        if only is not None and path.stem not in only:
            continue
        try:
            entry = read_manifest(path)
            if entries.setdefault(entry.id.lower(), entry) is not entry:
                raise ManifestError(f"Another file already has the name “{entry.id}”.")
        except ManifestError as error:
            problems.append(f"{path.relative_to(folder).as_posix()}: {error}")
            log.warning("Left out of the catalog: %s", problems[-1])
    return Catalog(entries.values(), problems)


def load_folders(folders: Iterable[Path]) -> Catalog:
    """Read the user's and the team's folders. Of two entries with one name, the first wins."""
    entries: dict[str, CatalogEntry] = {}
    problems = []
    for folder in folders:
        if not os.path.isdir(folder):
            problems.append(f"{folder}: There is no such folder.")
            continue
        found = load_catalog(folder)
        problems += [f"{folder}{os.sep}{problem}" for problem in found.problems]
        for entry in found.entries:
            if entry.id.lower() in entries:
                problems.append(f"{folder}: An earlier folder already has “{entry.id}”.")
            entries.setdefault(entry.id.lower(), replace(entry, provenance="folder"))
    return Catalog(entries.values(), problems)


def own_folder(home: Home) -> Path:
    return home.path / "catalog"


async def read_folders(catalog: Catalog, home: Home, named: Sequence[str]) -> None:
    """Read the profile's `catalog` folder, if it has one, and those that the settings name."""

    def read() -> Catalog:
        own = [own_folder(home)] if os.path.isdir(own_folder(home)) else []
        others = [home.path / os.path.expanduser(folder) for folder in named]
        return load_folders(dict.fromkeys([*own, *others]))

    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            catalog.set_added(await asyncio.to_thread(read))
    except TimeoutError:
        log.warning("A catalog folder did not answer, so its entries stay as they were.")


def _same_server(entry: CatalogEntry, endpoint: Endpoint) -> bool:
    if endpoint.url:
        address = _address(endpoint.url)
        return address is not None and address in map(_address, _urls(entry))
    if not entry.package or not endpoint.command:
        return False
    command, *args = without_cmd([endpoint.command, *endpoint.args])
    program = program_name(command)
    if program == entry.package.executable.lower():
        return True
    if entry.package.runtime == "node":
        return _runs_node_package(entry.package, program, args)
    return _runs_python_package(entry.package, program, args)


def _urls(entry: CatalogEntry) -> list[str]:
    """Its address, with each region or default that an input can put in it."""
    urls = [entry.launch.url, *entry.launch.other_urls]
    for each in entry.inputs:
        if (slot := f"${{input:{each.key}}}") in entry.launch.url:
            values = each.choices or each.default or (slot,)
            urls = [url.replace(slot, value) for url in urls for value in values]
    return urls


def _runs_node_package(package: Package, program: str, args: Sequence[str]) -> bool:
    if program in NODE_LAUNCHERS:
        spec = launched_package(args, program)
        return re.sub(r"(?<=.)@.*", "", spec) == package.name
    script = next((word for word in args if not word.startswith("-")), "").replace("\\", "/")
    return program in ("node", "nodejs") and (
        f"/node_modules/{package.name}/" in f"/{script}"
        or program_name(script) == package.executable
    )


def _runs_python_package(package: Package, program: str, args: Sequence[str]) -> bool:
    if program in _PYTHON_LAUNCHERS:
        name = re.split(r"[\[@=<>~! ]", launched_package(args, program))[0]
        if _normal(name) == _normal(package.name):
            return True
    elif not re.fullmatch(r"py|python[\d.]*w?", program):
        return False
    return "-m" in args[:-1] and args[args.index("-m") + 1] == package.module


def launched_package(args: Sequence[str], launcher: str) -> str:
    """Return the package that a launcher such as npx or uvx is asked to run."""
    names_package = _NAMES_PACKAGE | ({"-p"} if launcher in NODE_LAUNCHERS else set())
    words = iter(args)
    for word in words:
        option, _, value = word.partition("=")
        if option in names_package:
            return value or next(words, "")
        if word in _TAKES_VALUE:
            next(words, "")
        elif not word.startswith("-") and word not in _SUBCOMMANDS:
            return word
    return ""


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _address(url: str) -> tuple[str, int, str] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    return (parts.hostname, port, parts.path.rstrip("/")) if parts.hostname else None
