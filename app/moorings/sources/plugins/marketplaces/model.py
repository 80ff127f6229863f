"""Marketplaces and their plugins, as the front ends are told of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from moorings.sources.plugins.locations import Source
from moorings.sources.plugins.model import Listing, OfferedServer, Skill

NOT_REVIEWED = "Moorings does not review a marketplace’s plugins. Install only what you trust."


@dataclass(frozen=True)
class KnownMarketplace:
    title: str
    about: str
    address: str


KNOWN = (
    KnownMarketplace(
        "Claude",
        "Anthropic’s official directory",
        "https://github.com/anthropics/claude-plugins-official.git",
    ),
    KnownMarketplace(
        "Claude for work",
        "Sales, legal, finance and other roles",
        "https://github.com/anthropics/knowledge-work-plugins.git",
    ),
    KnownMarketplace(
        "Anthropic’s skills",
        "Documents, design and examples",
        "https://github.com/anthropics/skills.git",
    ),
    KnownMarketplace(
        "Claude community",
        "Submitted by their authors",
        "https://github.com/anthropics/claude-plugins-community.git",
    ),
    KnownMarketplace(
        "Cursor", "Cursor’s official plugins", "https://github.com/cursor/plugins.git"
    ),
    KnownMarketplace("Codex", "OpenAI’s official plugins", "https://github.com/openai/plugins.git"),
    KnownMarketplace(
        "Hermes",
        "Nous Research’s plugin catalog",
        "https://hermes-agent.nousresearch.com/docs/api/plugin-catalog.json",
    ),
)


@dataclass(frozen=True)
class ListedPlugin:
    """An entry of a marketplace, and a row of `moorings plugin search`."""

    name: str
    marketplace: str
    title: str
    description: str = ""
    author: str = ""
    category: str = ""
    keywords: tuple[str, ...] = ()
    version: str = ""
    homepage: str = ""
    brings: str = ""  # “1 connector and 3 skills”, if its files came with the marketplace
    problem: str = ""  # why it cannot be installed
    installed: bool = False
    has_update: bool = False
    source: Source | None = field(default=None, repr=False)
    listing: Listing | None = field(default=None, repr=False)
    folder: str | None = field(default=None, repr=False)  # among the marketplace's own files

    @property
    def id(self) -> str:
        return f"{self.name}@{self.marketplace}"


@dataclass(frozen=True)
class Index:
    name: str
    plugins: tuple[ListedPlugin, ...] = ()
    problems: tuple[str, ...] = ()  # a sentence on each entry that could not even be listed
    renames: Mapping[str, str] = field(default_factory=dict)
    withdrawn: Mapping[str, str] = field(default_factory=dict)  # why, by name


@dataclass(frozen=True)
class Marketplace:
    """A row of `moorings marketplace list`."""

    name: str
    title: str
    source: str
    plugins: int
    commit: str | None
    refreshed: str  # ISO 8601
    problems: tuple[str, ...]
    categories: tuple[str, ...] = field(default=(), repr=False)  # that of each plugin
    revision: str = field(default="", repr=False)


@dataclass(frozen=True)
class PluginPreview:
    """What a plugin would bring. Nothing of it is installed."""

    format: str
    source: str
    servers: tuple[OfferedServer, ...]
    skills: tuple[Skill, ...]
    texts: Mapping[str, str]  # by the skill's name
    unused: tuple[str, ...]
    problems: tuple[str, ...]
