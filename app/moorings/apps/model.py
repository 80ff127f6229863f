"""What the Apps page and the commands are told. No secret is in any text here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Literal

from moorings.apps.known import App
from moorings.base.jsontypes import JsonObject
from moorings.tools.names import toolset_name
from moorings.tools.policies import Caller


class AppState(StrEnum):
    """How an app stands with this profile."""

    NONE = "not_connected"
    CONNECTED = "connected"
    MISSING = "missing"  # we connected it, and our entry is gone
    STALE = "stale"  # our entry is there but out of date; connecting again repairs it
    ELSEWHERE = "elsewhere"  # our entry leads to another profile or home
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class AppStatus:
    app: App
    found: bool
    file: Path
    state: AppState
    detail: str = ""  # a sentence, for every state but NONE and CONNECTED
    servers: tuple[str, ...] = ()  # the app's own entries
    taken: tuple[str, ...] = ()  # entries that we took out and can put back
    held_secrets: tuple[str, ...] = ()  # what those entries need from the keyring
    search: bool = False  # the user added `--search` to our entry
    toolsets: frozenset[str] | None = None  # or `--toolsets`
    in_place: Mapping[str, str] = field(default_factory=dict)  # each such entry's `--only` name
    project_servers: tuple[tuple[str, str], ...] = ()  # a folder, and an entry of its own for that

    @property
    def outside(self) -> tuple[str, ...]:
        """The entries in its file that do not go through Moorings, and so obey no rule."""
        in_projects = (f"{name} (in {Path(folder).name})" for folder, name in self.project_servers)
        return (*self.servers, *in_projects)

    def outside_after(self, candidates: Iterable["TakeoverCandidate"]) -> tuple[str, ...]:
        """What would still be outside once these were taken over."""
        going = {(str(each.origin.project or ""), each.origin.name) for each in candidates}
        servers = tuple(name for name in self.servers if ("", name) not in going)
        in_projects = tuple(each for each in self.project_servers if each not in going)
        return replace(self, servers=servers, project_servers=in_projects).outside

    @property
    def is_only_in_place(self) -> bool:
        """Whether it has entries in place, and not the one through which all else comes."""
        return self.state is AppState.NONE and bool(self.in_place)

    @property
    def has_entry(self) -> bool:
        """Whether the app leads here, or is meant to."""
        is_linked = self.state in (AppState.CONNECTED, AppState.STALE, AppState.MISSING)
        return is_linked or bool(self.in_place)

    @property
    def is_served(self) -> bool:
        """Through our one entry, or only through entries of its own."""
        return self.state is AppState.CONNECTED or self.is_only_in_place

    @property
    def needs_repair(self) -> bool:
        return self.state in (AppState.STALE, AppState.MISSING)

    def allows(self, server: str) -> bool:
        """Whether our entry's own `--toolsets` leave the connector in."""
        return self.toolsets is None or toolset_name(server) in self.toolsets

    @property
    def caller(self) -> Caller:
        """The app as the gateway will meet it."""
        return Caller.of(self.app.id, self.toolsets, self.search)


@dataclass(frozen=True)
class Origin:
    app: str | None  # None for a file that is no app's own
    file: Path
    path: tuple[str, ...]  # the keys that lead to the entry
    name: str
    project: Path | None = None

    @property
    def is_a_projects_file(self) -> bool:
        """Anyone may have written such a file."""
        return self.project is not None and self.app is None


@dataclass(frozen=True)
class ConnectPlan:
    app: App
    file: Path
    entry: JsonObject
    diff: str  # unified; empty when the entry is already right
    creates_file: bool
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class PermissionRule:
    """One of an app's permission rules or allow-list items that names a server."""

    effect: Literal["allow", "ask", "deny", "hook"]
    tool: str  # the server's own name for it, or a glob; `*` is the whole server
    text: str  # as the app has it
    file: Path
    everywhere: bool = True  # False when it holds for one project, profile or agent
    new_form: str = ""  # around our name for the tool, where that is not the app's usual spelling
    spelt: str = ""  # the part of a hook's matcher that names the server, if any does
    new_text: str = ""  # what would hold for the `moorings` entry


@dataclass(frozen=True)
class TakeoverCandidate:
    """An entry that Moorings can take out of an app, since it runs the same server."""

    origin: Origin
    server: str  # its name in Moorings
    has_secret: bool
    rules: tuple[PermissionRule, ...]  # these stop applying, unless it stays in place
    denied: tuple[str, ...]  # tools that will be switched off in Moorings
    blocked: bool  # the app has the whole server off or denied, yet will see it through Moorings
    note: str = ""  # what will change about the connector, if anything
    proof: str = field(default="", compare=False)  # how we know that it works in Moorings


@dataclass(frozen=True)
class TakeoverWay:
    in_place: bool = False  # each entry keeps its name. Else it goes, and our one entry serves it
    own_set: bool = False  # the app keeps to the connectors that it had, and gets no others


@dataclass(frozen=True)
class AppChange:
    """What was done to one app."""

    app: App = field(repr=False)
    changed: bool = False
    entries: tuple[str, ...] = ()  # taken out or put back
    backups: tuple[Path, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None  # only from `disconnect_all`, which carries on with the other apps

    @property
    def title(self) -> str:
        return self.app.title


@dataclass(frozen=True)
class StopUsingPlan:
    """The names of the secrets that “Stop using Moorings” would delete."""

    secrets: tuple[str, ...]  # the user's, without Moorings' own copies and keys
    lost: tuple[str, ...]  # those whose value no app has, or gets back
    is_sure: bool = True  # False if the keyring could not be read, so that any may be lost


@dataclass(frozen=True)
class StopUsingResult:
    """What came of “Stop using Moorings”."""

    outcomes: tuple[AppChange, ...]
    problems: tuple[str, ...]  # what is left undone
    secrets_removed: int
    secrets_kept: int
