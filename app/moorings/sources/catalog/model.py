"""What a catalog entry says, once its file has been read and checked."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import counted
from moorings.base.visible_text import visible_line
from moorings.installs.package import Package, Runtime
from moorings.settings.model import Endpoint, HealthCall, SandboxRules
from moorings.setup.inputs import Input
from moorings.setup.plan import quoted

NoHealth = Literal["metered", "needs_item", "unknown"]

Provenance = Literal["catalog", "folder", "registry"]

Verified = Literal["called", "listed", "documented"]

INPUT_REFERENCE = re.compile(r"\$\{input:([^}]*)\}")
ONLY_IF = re.compile(rf"{INPUT_REFERENCE.pattern}\?")  # begins a group that needs a `true`

_TESTED: Mapping[Verified, str] = {
    "called": "Tested: this version answered a real call.",
    "listed": "Tested: this version started and listed its tools.",
    "documented": "Not tested: this entry follows what is written about the server.",
}

_UNCHECKED: Mapping[NoHealth, str] = {
    "metered": "It has no health call, because any call that proves it uses your credit.",
    "needs_item": "It has no health call, because each of its tools needs something of yours.",
    "unknown": "It has no health call, because no record of a harmless one was found.",
}


@dataclass(frozen=True)
class ClientStep:
    text: str
    link: str = ""


@dataclass(frozen=True)
class OwnClient:
    """How to make an OAuth client, for a service that registers none by itself."""

    service: str  # entries that name the same one can share a client
    steps: tuple[ClientStep, ...]
    redirect: str
    scopes: tuple[str, ...] = ()
    has_file: bool = False  # the service hands the client out as a JSON file


@dataclass(frozen=True)
class DocsReview:
    """What an entry that was never run was last compared with."""

    day: str
    sources: tuple[str, ...]
    second_hand: str = ""  # what is known only from others than its maker
    confirmed: bool = True  # a text of its maker gives its address


@dataclass(frozen=True)
class Restriction:
    """The service lets only the apps on its list sign in."""

    advice: str
    instead: str = ""  # the id of an entry that does work


@dataclass(frozen=True)
class LaunchTemplate:
    """How to start or reach the server. Its text still holds `${input:KEY}`."""

    command: str = ""
    args: tuple[tuple[str, ...], ...] = ()  # groups, each left out whole if its input is empty
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    other_urls: tuple[str, ...] = ()  # at which a connector is this same server

    def fits(self, endpoint: Endpoint) -> bool:
        """Whether an entry of config.yaml has this address, or this command and its fixed words."""
        if self.url or not self.command:
            return bool(self.url) and endpoint.url in (self.url, *self.other_urls)
        fixed = {word for group in self.args if not inputs_named_in(group) for word in group}
        return self.command == endpoint.command and fixed <= set(endpoint.args)


@dataclass(frozen=True)
class CatalogEntry:
    id: str
    title: str
    description: str
    categories: tuple[str, ...] = ()
    color: str | None = None
    icon: str | None = None  # a qtawesome name
    featured: bool = False  # its card is among the first
    source: str = ""
    transport: Literal["stdio", "http"] = "stdio"
    verified: Verified = "documented"
    version: str = ""
    needs_account: bool = False
    inputs: tuple[Input, ...] = ()
    health: HealthCall | None = None
    no_health: NoHealth | None = None  # why it has no health call
    note: str = ""
    package: Package | None = None
    launch: LaunchTemplate = field(default_factory=LaunchTemplate)
    programs: tuple[str, ...] = ()  # what else must be on the PATH
    settings: JsonObject = field(default_factory=dict)  # copied into the server's entry
    unsupported: str = ""  # why it can be shown but not added
    provenance: Provenance = "catalog"
    maker: str = ""
    community: bool = False  # the server is not from the maker of the service
    aliases: tuple[str, ...] = ()  # other names that people search for
    tools: tuple[str, ...] = ()  # all that a local one listed here; some of a remote one's
    other_checks: tuple[HealthCall, ...] = ()  # for when the server lacks the tool of `health`
    client: OwnClient | None = None
    reading: DocsReview | None = None
    restriction: Restriction | None = None
    sandbox: SandboxRules | None = None  # its text still holds `${input:KEY}`
    sandbox_proven: bool = False  # its health call and its everyday tools have passed in there

    @property
    def reviewed(self) -> bool:
        """False for what Moorings does not ship: the user must see its commands and agree."""
        return self.provenance == "catalog"

    @property
    def verified_note(self) -> str:
        """What `verified` means. An entry that we do not ship may claim anything."""
        if not self.reviewed:
            return ""
        seen = self.reading
        read = f"Its docs were read on {seen.day}. {seen.second_hand}" if seen else ""
        return f"{_TESTED[self.verified]} {read}".strip()

    @property
    def maker_note(self) -> str:
        """An entry that we do not ship may claim any maker."""
        if not (self.maker and self.reviewed):
            return ""
        return f"Community, by {self.maker}" if self.community else f"By {self.maker}"

    @property
    def tools_note(self) -> str:
        if self.verified == "documented" or not self.reviewed:
            return f"Tools include {', '.join(self.tools)}" if self.tools else ""
        count = counted(len(self.tools), "tool")
        return f"{count}: {', '.join(self.tools)}" if self.tools else ""

    @property
    def restriction_note(self) -> str:
        who = self.maker or self.title
        return f"{who} lets only the apps on its list sign in." if self.restriction else ""

    @property
    def checking(self) -> Literal["automatic", "on_demand", "none"]:
        if not self.health:
            return "none"
        return "automatic" if self.health.interval_seconds else "on_demand"

    @property
    def health_note(self) -> str:
        """Says so when no scheduled call will prove it."""
        if self.no_health:
            return _UNCHECKED[self.no_health]
        return "Its health call runs only when you ask." if self.checking == "on_demand" else ""

    @property
    def short_name(self) -> str:
        """The connector's name. A Registry id is `<reversed domain>/<name>`."""
        owner, _, name = self.id.rpartition("/")
        if not owner:
            return name
        words = [w for w in re.split(r"[._-]+", name) if w and w.lower() not in ("mcp", "server")]
        return ("-".join(words) or owner.rpartition(".")[2] or "server")[:40]

    @property
    def access(self) -> str:
        if self.client:
            return "Needs setup at its site"
        if self.settings.get("auth") == "oauth":
            return "Needs a sign-in"
        if any(item.secret and item.required for item in self.inputs):
            return "Needs a key"
        return "Needs an account" if self.needs_account else "No account needed"

    @property
    def runtime(self) -> Runtime | None:
        return self.package.runtime if self.package else None

    @property
    def pin(self) -> str:
        """The `catalog` key of a server that came from here, and its install's folder name."""
        return f"{self.id}@{self.version}" if self.version else self.id

    @property
    def install_preview(self) -> str:
        if not (package := self.package):
            return ""
        scripts = ", running its install scripts" if package.run_scripts else ""
        return f"Installs {package.name} {package.version} from {package.registry}{scripts}"

    @property
    def sandbox_preview(self) -> str:
        return _for_people(self.sandbox.summary) if self.sandbox else ""

    @property
    def command_preview(self) -> str:
        """Say what will be installed and run, or contacted."""
        if self.unsupported and not (self.launch.url or self.launch.command):
            return ""
        lines = [self.install_preview] if self.package else []
        if self.transport == "http":
            lines += [f"Connects to {self.launch.url}"]
            lines += [f"Sends {name}: {text}" for name, text in self.launch.headers.items()]
        else:
            lines += [f"Runs {self._command_line()}"]
            lines += [f"Sets {name}={text}" for name, text in self.launch.env.items()]
        if not self.reviewed:
            given = {key: value for key, value in self.settings.items() if key != "tools"}
            lines += [f"Uses {key}: {json.dumps(value)}" for key, value in given.items()]
            if self.health:
                lines += [f"Calls {self.health.tool} {json.dumps(self.health.arguments)}"]
        return "\n".join(map(_for_people, lines))

    def _command_line(self) -> str:
        words = [self.package.executable if self.package else quoted(self.launch.command)]
        optional = {i.key for i in self.inputs if not i.required and not i.default}
        for group in self.launch.args:
            is_switched = bool(ONLY_IF.fullmatch(group[0]))
            text = " ".join(map(quoted, group[is_switched:]))
            words.append(f"[{text}]" if is_switched or optional & inputs_named_in(group) else text)
        return " ".join(words)


def inputs_named_in(value: object) -> set[str]:
    """Return the keys of the inputs that a text, or any nesting of texts, refers to."""
    if isinstance(value, str):
        return set(INPUT_REFERENCE.findall(value))
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return {key for item in value for key in inputs_named_in(item)}
    return set()


def secret_variable(entry_name: str, key: str) -> str:
    return re.sub(r"\W", "_", f"MCP_{entry_name}_{key}").upper()


def _for_people(text: str) -> str:
    return visible_line(INPUT_REFERENCE.sub(lambda found: f"<{found[1]}>", text))
