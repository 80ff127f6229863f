"""What a plugin brings, whichever format it came in, and what the front ends are told of it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal

from moorings.base.errors import MooringsError, UsageError
from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import counted, joined
from moorings.settings.model import ServerSettings, TransportKind
from moorings.settings.trust import TrustLevel
from moorings.setup.inputs import Input
from moorings.setup.plan import Plan

PLUGIN = "plugin:"  # in a list of what to export or import, it starts a plugin's name
SKILL_FILE = "SKILL.md"
ARCHIVE_ENDINGS = (".mcpb", ".dxt", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_PLACEHOLDER = re.compile(r"\$\{([^{}]*)\}")
_OPENS_A_REFERENCE = re.compile(r"\$(?=\{|\Z)")  # at the end, it could join the text that follows


class PluginError(MooringsError):
    """The plugin as a whole cannot be used."""


class SeveralPluginsError(PluginError):
    """The source is a collection. `folders` are relative to the root of the source."""

    def __init__(self, folders: list[str]) -> None:
        shown = ", ".join(folders[:4]) + (f" and {len(folders) - 4} more" if folders[4:] else "")
        super().__init__(f"Its plugins are in sub-folders. Name the one that you want: {shown}.")
        self.folders = folders


class IsMarketplaceError(PluginError):
    def __init__(self, count: int) -> None:
        self.summary = f"It is a marketplace of {count:,} plugins."
        super().__init__(f"{self.summary} To browse it, run: moorings marketplace add SOURCE")


class UnusablePartError(Exception):
    """One server or skill is left out. The text follows “because”."""


class PluginFormat(StrEnum):
    AGENT_PLUGINS = "Agent Plugins"
    CLAUDE = "Claude plugin"
    CURSOR = "Cursor plugin"
    CODEX = "Codex plugin"
    GEMINI = "Gemini CLI extension"
    MCPB = "MCPB bundle"
    HERMES = "Hermes plugin"
    UNKNOWN = "Plugin"


@dataclass(frozen=True)
class Placeholder:
    """A place in a plugin's text that is filled in."""

    kind: Literal["root", "data", "built_in", "input"]
    key: str = ""
    fallback: str | None = None  # what `${NAME:-fallback}` gives when NAME is not granted

    def __repr__(self) -> str:
        """Part of the digest of what the user has agreed to, so it must never change."""
        return f"Slot(kind={self.kind!r}, key={self.key!r}, fallback={self.fallback!r})"


Template = tuple[str | Placeholder, ...]  # its strings are literal, whatever they look like

ROOT = Placeholder("root")

DATA = Placeholder("data")

HOME = Placeholder("built_in", "userHome")

PROJECT = Placeholder("built_in", "workspaceFolder")


@dataclass(frozen=True)
class PluginServer:
    key: str
    transport: TransportKind = "stdio"
    command: Template = ()
    args: tuple[Template, ...] = ()
    env: Mapping[str, Template] = field(default_factory=dict)
    cwd: Template = ()
    url: Template = ()
    headers: Mapping[str, Template] = field(default_factory=dict)
    settings: JsonObject = field(default_factory=dict)  # further keys of its entry
    oauth: Mapping[str, Template] = field(default_factory=dict)  # those keys that are filled in
    limits: JsonObject = field(default_factory=dict)  # time limits and filters need no consent
    starts_off: bool = False

    def slots(self) -> Iterator[Placeholder]:
        texts = (self.command, *self.args, *self.env.values(), self.cwd, self.url)
        for template in (*texts, *self.headers.values(), *self.oauth.values()):
            yield from (part for part in template if isinstance(part, Placeholder))

    @property
    def input_keys(self) -> list[str]:
        return list(dict.fromkeys(slot.key for slot in self.slots() if slot.kind == "input"))


@dataclass(frozen=True)
class Skill:
    """A skill, or a command, which is served as a skill that is only for people."""

    plugin: str
    name: str
    description: str
    folder: Path
    for_models: bool = True
    for_people: bool = True
    file: str = SKILL_FILE  # in its folder
    is_command: bool = False
    tokens: int = 0  # of its text, which costs nothing until it is read
    hint: str = ""  # what to type after it
    arguments: tuple[str, ...] = ()  # names for the words that are typed, in order

    @property
    def id(self) -> str:
        """What switches and scopes know it by. An update does not change it."""
        return f"{self.plugin}:{self.name}"


@dataclass(frozen=True)
class Listing:
    """What a marketplace says of a plugin, which counts beside the plugin's own manifest."""

    marketplace: str
    name: str
    format: str = ""  # of the index, and so the manifest to read where there are several
    fields: JsonObject = field(default_factory=dict)  # as a manifest has them
    shares_folder: bool = False  # with the marketplace, and so perhaps with other plugins
    revision: str = ""  # differs when the marketplace has an update


@dataclass(frozen=True)
class Manifest:
    name: str
    format: PluginFormat
    title: str
    version: str = ""
    description: str = ""
    author: str = ""
    homepage: str = ""
    category: str = ""
    keywords: tuple[str, ...] = ()
    servers: tuple[PluginServer, ...] = ()
    inputs: Mapping[str, Input] = field(default_factory=dict)
    # By input. One may be a secret.
    defaults: Mapping[str, tuple[Template, ...]] = field(default_factory=dict, repr=False)
    skills: tuple[Skill, ...] = ()
    unused: tuple[str, ...] = ()  # sentences on the parts that Moorings has no use for
    problems: tuple[str, ...] = ()  # sentences on what is wrong with it, and was left out
    left_out: tuple[str, ...] = ()  # the keys of the servers that `problems` are about


def contents_of(servers: int, skills: Sequence[Skill]) -> str:
    """“1 connector, 3 skills and 2 commands”."""
    commands = sum(each.is_command for each in skills)
    counts = {"connector": servers, "skill": len(skills) - commands, "command": commands}
    return joined(counted(count, noun) for noun, count in counts.items() if count)


# Says what `${name}` stands for, or None if it is only text.
Resolver = Callable[[str], Template | None]


def parse(text: str, resolve: Resolver) -> Template:
    parts: list[str | Placeholder] = []
    position = 0
    for found in _PLACEHOLDER.finditer(text):
        if (meant := resolve(found[1])) is not None:
            parts += [text[position : found.start()], *meant]
            position = found.end()
    return tuple(part for part in (*parts, text[position:]) if part)


def escape(text: str) -> str:
    """Write text for a settings entry so that no variable can be read into it."""
    return _OPENS_A_REFERENCE.sub("${$}", text)


def render(
    template: Template, fill: Callable[[Placeholder], str], literal: Callable[[str], str] = escape
) -> str:
    return "".join(literal(part) if isinstance(part, str) else fill(part) for part in template)


class NameTakenError(UsageError):
    def __init__(self, plugin: str, source: str) -> None:
        self.plugin = plugin
        self.summary = f"A plugin named “{plugin}” is already installed, from {source}."
        advice = f"To replace it, run: moorings plugin update {plugin} --from SOURCE"
        super().__init__(f"{self.summary} {advice}")


@dataclass(frozen=True)
class Plugin:
    name: str
    title: str
    version: str
    description: str
    author: str
    homepage: str
    format: str
    source: str
    commit: str
    revision: str  # differs after each install and update
    connectors: tuple[str, ...]  # their names
    waiting: tuple[str, ...]  # those that are on, and have not been agreed to
    skills: tuple[Skill, ...]
    skills_on: bool | None  # None until the user has been asked
    skills_off: tuple[str, ...]  # the names of those that are switched off one by one
    listed_tokens: Mapping[str, int]  # by name, for each skill that `read_skill` lists
    postponed: bool  # the user said “Later”
    unused: tuple[str, ...]
    problems: tuple[str, ...]
    damage: str
    marketplace: str = ""
    has_update: bool = False  # as far as its marketplace said at the last refresh
    withdrawn: str = ""  # why its marketplace no longer lists it

    @property
    def needs_you(self) -> bool:
        return bool(self.waiting or (self.skills and self.skills_on is None))


@dataclass(frozen=True)
class OfferedServer:
    key: str
    name: str
    where: str  # “Runs on this computer”
    preview: str
    inputs: tuple[str, ...]
    on: bool
    before: str = ""  # what was agreed to, if an update has changed it
    clash: str = ""  # the connector that has the name which it wished for
    overrides: bool = False
    caution: str = ""
    reach: str = ""  # the files and hosts that a local one will have
    trust: TrustLevel = "full"


@dataclass(frozen=True)
class ConnectPrompt:
    """Connect now: all that the user is asked to agree to."""

    plugin: Plugin
    servers: tuple[OfferedServer, ...]
    plan: Plan[None]
    folder: Path  # the copy that would run


@dataclass(frozen=True)
class Consent:
    """What the user confirmed in one prompt. Servers go by their keys."""

    digest: str
    off: frozenset[str] = frozenset()
    overrides: frozenset[str] = frozenset()
    skills: bool = True
    trust: Mapping[str, TrustLevel] = field(default_factory=dict)  # the others keep theirs


@dataclass(frozen=True)
class InstallResult:
    """What an install or an update did."""

    plugin: Plugin
    previous_version: str | None  # None for a first install
    changed: bool


@dataclass(frozen=True)
class RemovedPlugin:
    name: str
    servers: tuple[ServerSettings, ...]
