"""Every setting of config.yaml, declared once: its type, default, help and whether it reconnects.

The parser, the warnings and the tables of docs/reference/settings.md all come from these classes.
"""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Literal

from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import some_of
from moorings.base.status import Fault
from moorings.settings import fields as read
from moorings.settings.fields import Fields, as_flag, as_word
from moorings.settings.fields import Problem as Problem
from moorings.settings.hosts import HostRule
from moorings.settings.keys import keys_of, read_section, reconnecting_values, setting

TransportKind = Literal["stdio", "http", "sse"]
Theme = Literal["system", "light", "dark"]
SamplingLogLevel = Literal["debug", "info", "warning"]

UNCONFINED = "With no sandbox, it can read and change all your files, and reach any host."
MARKS = ("read_only", "changes", "destructive")

_SHARE_OF_UNKNOWN_WINDOW = 10_000
_NO_BUDGETS = "Moorings does not track spending"
_SEARCH_IS_PER_APP = "search is switched on for each app"


def _elsewhere(fields: Fields, key: str) -> None:
    """For a key that `parsing` reads together with others."""


def _transport(fields: Fields, key: str) -> str:
    word = re.sub(r"[\W_]", "", str(fields.get(key) or "http")).lower()
    if word not in ("sse", "http", "streamablehttp"):
        fields.ignore(key, "“sse” or “http”")
    return "sse" if word == "sse" else "http"


def _flag_or_path(fields: Fields, key: str) -> bool | str | None:
    return read.text(fields, key) if (found := as_flag(fields.get(key))) is None else found


def _scopes(fields: Fields, key: str) -> tuple[str, ...] | None:
    words = " ".join(read.texts_or_text(fields, key))
    return tuple(words.split()) if words else None


def _trusted(fields: Fields, key: str) -> bool:
    if (word := as_word(fields.get(key))) not in ("full", "untrusted"):
        fields.warn("“trust” should be “full” or “untrusted”. It counts as untrusted.", key)
    return word == "full"


def _identity(fields: Fields, key: str) -> "IdentityHeader":
    section = fields.section(key)
    from_profile = as_word(section.get("value_from")) == "profile"
    return read_section(IdentityHeader, section.without("value") if from_profile else section)


def _health(fields: Fields, key: str) -> "HealthCall | None":
    health = fields.section(key)
    tool = health.get("tool")
    if not (isinstance(tool, str) and tool.strip()):
        if health.values:
            health.warn("“health” needs the name of a “tool”, so it is ignored.")
    elif not isinstance(health.get("arguments"), dict | None):
        health.warn("“health.arguments” should be a map, so “health” is ignored.", "arguments")
    else:
        return read_section(HealthCall, health)
    return None


def _sampling(fields: Fields, key: str) -> "SamplingRules":
    """A mistake here does not stop the server."""
    return read_section(SamplingRules, replace(fields.section(key), errors=fields.warnings))


def _search(fields: Fields, key: str) -> "SearchOptions":
    found = read_section(SearchOptions, fields.section(key))
    return replace(
        found, search_default_limit=min(found.search_default_limit, found.max_search_limit)
    )


def _listing(fields: Fields, key: str) -> bool | None:
    return as_word(fields.get(key)) == "auto" or read.flag(fields, key)


def _toolsets(fields: Fields, key: str) -> tuple[str, ...]:
    """`notes` plainly means `mcp-notes`."""
    names = (each.strip() for each in read.texts(fields, key))
    return tuple(each if each.startswith("mcp-") else f"mcp-{each}" for each in names)


def _flag_or_on(fields: Fields, key: str) -> bool:
    if (found := as_flag(fields.get(key))) is None:
        fields.warn(f"{fields.label(key)} should be true or false. It counts as true.", key)
    return found is not False


def _folders(fields: Fields, key: str) -> tuple[str, ...]:
    folders = read.texts(fields, key)
    if not all(map(is_full_path, folders)):
        fields.warn(f"A folder in {fields.label(key)} is not a full path, so it fits nothing.", key)
    return folders


def is_full_path(folder: str) -> bool:
    return os.path.isabs(os.path.expanduser(folder))


def can_be_granted(folder: str) -> bool:
    return is_full_path(folder) or folder.startswith("${")


def _granted_folders(fields: Fields, key: str) -> tuple[str, ...]:
    folders = read.texts(fields, key)
    if not all(map(can_be_granted, folders)):
        message = f"A folder in {fields.label(key)} is not a full path, so it is not granted."
        fields.warn(message, key, meant="sandbox")
    return folders


def _granted_hosts(fields: Fields, key: str) -> tuple[str, ...]:
    hosts = read.texts(fields, key)
    if not all(HostRule.parse(each) or "${" in each for each in hosts):
        wanted = "like api.example.com, *.example.org or 127.0.0.1:5432"
        message = f"A host in {fields.label(key)} is not {wanted}, so it is not granted."
        fields.warn(message, key, meant="sandbox")
    return hosts


def _marks(fields: Fields, key: str) -> dict[str, str]:
    marks = {tool: as_word(mark) for tool, mark in read.text_map(fields, key).items()}
    if set(marks.values()) - set(MARKS):
        wanted = "“read_only”, “changes” or “destructive”. Another word counts as destructive."
        fields.warn(f"Each of {fields.label(key)} should be {wanted}", key)
    return {tool: mark if mark in MARKS else "destructive" for tool, mark in marks.items()}


def _model(fields: Fields, key: str) -> "SamplingModel | None":
    model = read_section(SamplingModel, fields.section(key))
    return model if model.url else None


_tokens = read.number("a number of tokens", math.isfinite, lambda found: int(found) or None)
_port = read.count(0, "a port number, or 0 for a free one", most=65_535)
_concurrency = read.count(0, "a whole number, or 0 for no limit")


@dataclass(frozen=True)
class IdentityHeader:
    name: str = setting("", read.trimmed, as_typed="text")
    "The name of one more header. The same name in `headers` wins"
    value: str | None = setting(None, as_typed="text")
    "Its value"
    value_from: Literal["static", "profile"] = setting("static")
    "`profile` sends the profile's name as the value"


@dataclass(frozen=True)
class OAuthOptions:
    """The `oauth` section. A key with a variable has its default until that is filled in."""

    client_id: str | None = setting(None, as_typed="text")
    "A client that you [registered with the service](remote-servers.md#oauth-settings)"
    client_secret: str | None = setting(None, as_typed="text")
    "That client's secret"
    issuer: str | None = setting(None, shown="the one at the first sign-in")
    """The only authorization server that is sent that client. Signing out forgets the default.
    It also [accepts an issuer](remote-servers.md#services-that-differ) that the server misnames"""
    auth_method: Literal["none", "client_secret_post", "client_secret_basic"] | None = setting(
        None, key="token_endpoint_auth_method", shown="what the service lists"
    )
    "`none`, `client_secret_post` or `client_secret_basic`"
    client_metadata_url: str | None = setting(None)
    "The address of a client metadata document, used where the service takes those"
    cimd: bool = setting(True)
    "`false` ignores `client_metadata_url`"
    client_name: str = setting("Moorings")
    "The name in a dynamic registration"
    user_agent: str | None = setting(None, shown="`Moorings/VERSION`")
    "For requests to the authorization server"
    scopes: tuple[str, ...] | None = setting(
        None, _scopes, key="scope", shown="what the server names"
    )
    "Scopes, as a list or with spaces between"
    authorization_params: Mapping[str, str] = setting({}, as_typed="items")
    "More parameters for the sign-in page, such as Google's `access_type: offline`"
    resource: bool = setting(True)
    "`false` leaves out the `resource` parameter, which Entra ID may refuse"
    assume_pkce: bool = setting(False)
    "`true` signs in to a service that does PKCE with S256 but does not say so"
    flow: Literal["browser", "device"] = setting("browser")
    "Or `device`"
    redirect_host: Literal["127.0.0.1", "localhost", "::1"] = setting("127.0.0.1")
    "Where the browser comes back to. It may also be `localhost` or `::1`"
    redirect_port: int = setting(0, _port)
    "The port there. 0 takes a free one"
    redirect_uri: str | None = setting(None, shown="`http://HOST:PORT/callback`")
    """An address that is not on loopback must forward to `redirect_port`, or be pasted. A dynamic
    client with no fixed port gets a path of its own for each issuer"""
    timeout: float = setting(300, read.seconds)
    "How long a sign-in waits for you"
    written: JsonObject = field(default_factory=dict, repr=False)
    lines: Mapping[str, int | None] = field(default_factory=dict, compare=False)
    error: Problem | None = field(default=None, compare=False)  # no sign-in can use it


@dataclass(frozen=True)
class Endpoint:
    """How to start or reach a server. Variables are filled in throughout."""

    command: str = setting("", read.trimmed, only="local", as_typed="text")
    "The program to run. `~` is expanded, and `moorings` means this very installation"
    args: tuple[str, ...] = setting(
        (), read.command_words, only="local", as_typed="items", title="arguments"
    )
    "A list. One string is read as a JSON list, or split at spaces outside quotes"
    env: Mapping[str, str] = setting({}, only="local", as_typed="items", title="variables")
    "Variables for the server, on top of a small safe set"
    cwd: str | None = setting(
        None, only="local", as_typed="text", shown="your home folder", title="folder"
    )
    "The folder it starts in"
    url: str = setting("", read.trimmed, only="remote", as_typed="text", title="address")
    "An `https://` or `http://` address"
    transport: TransportKind = setting("stdio", _transport, only="remote", shown="`http`")
    "`http` is Streamable HTTP; `sse` is the older transport"
    headers: Mapping[str, str] = setting({}, only="remote", as_typed="items")
    "Sent with every request"
    # None once it has been merged into `headers`
    identity_header: IdentityHeader | None = setting(None, _identity, only="remote")
    ssl_verify: bool | str = setting(True, _flag_or_path, only="remote", title="certificate check")
    "`false`, or the path of a CA bundle"
    client_cert: str | None = setting(
        None, _elsewhere, only="remote", as_typed="text", title="client certificate"
    )
    "A PEM file, `[certificate, key]` or `[certificate, key, passphrase]`"
    client_key: str | None = setting(None, only="remote", as_typed="text")
    "The key's file, when `client_cert` is one path"
    client_key_password: str | None = None
    may_sign_in: bool = setting(
        True,
        _elsewhere,
        key="auth",
        only="remote",
        shown="found from a 401",
        title="kind of sign-in",
    )
    "`oauth` always [signs in](remote-servers.md#signing-in). Any other word never does"
    # None unless it has `auth: oauth` or an `oauth` section
    oauth: OAuthOptions | None = setting(None, _elsewhere, only="remote", title="sign-in")
    skip_preflight: bool = setting(False, only="remote")
    "Accepted. Moorings sends no probe before it connects, so there is nothing to skip"
    protocol: Literal["auto", "stateless", "legacy"] = setting("auto", title="protocol version")
    "`legacy` or `stateless` fixes the protocol version"

    def as_json(self) -> JsonObject:
        return vars(self) | {"oauth": self.oauth and self.oauth.written}


@dataclass(frozen=True)
class Switches:
    include: tuple[str, ...] | None = setting(None, read.tool_names, as_typed="items", shown="all")
    "Only these are on. `[]` means none. While it is present, `exclude` is ignored"
    exclude: tuple[str, ...] = setting((), read.tool_names, as_typed="items")
    "These are off. Both lists take the server's own names and case-sensitive globs"


@dataclass(frozen=True)
class ToolFilter(Switches):
    resources: bool = setting(True)
    "Add tools that read the server's resources, while it lists some. `true` adds them always"
    prompts: bool = setting(True)
    "The same for its prompts"
    prefix: bool = setting(True)
    "`false` offers its tools and prompts under their own names. One connector can have this"
    destructive: bool = setting(True)
    """`false` switches off every tool that the server marks destructive or whose name says delete,
    remove, drop or the like. `include` wins over it"""
    marks: Mapping[str, str] = setting({}, _marks)
    "[Your own mark](scopes.md#marks) for each tool: `read_only`, `changes` or `destructive`"


@dataclass(frozen=True)
class HealthCall:
    tool: str = setting("", read.trimmed, as_typed="text", shown="the catalog's")
    "A harmless call that proves the server works"
    arguments: JsonObject = setting({}, Fields.get, as_typed="json")
    "Its arguments"
    expect: str | None = setting(None, as_typed="text")
    "Text that its result must contain"
    interval_seconds: float = setting(900, read.seconds_or_zero)
    "Between checks. 0 checks only on demand"


@dataclass(frozen=True)
class SamplingRules:
    enabled: bool = setting(True, reconnects=True)
    "`false` neither offers nor answers its [use of a model](protocol.md#sampling)"
    model: str | None = setting(None, shown="`moorings.model.name`")
    "Another model of the same endpoint"
    allowed_models: tuple[str, ...] = setting((), read.texts_or_text, shown="any")
    "The only models it may use. A server's hints choose among these, and are otherwise ignored"
    max_tokens_cap: int = setting(4096, read.count(1))
    "Lowers a request's `maxTokens`"
    timeout: float = setting(30, read.seconds)
    "For the model's answer. An app gets 300 more, to ask its user"
    max_rpm: int = setting(10, read.count(1))
    "Requests in any 60 seconds"
    max_tool_rounds: int = setting(5, read.count(0))
    "Rounds of tool use in one conversation. 0 allows no tools"
    log_level: SamplingLogLevel = setting("info")
    """The connector's log gets failures at `warning`, a line for each request at `info`, and the
    words too at `debug`"""


@dataclass(frozen=True)
class ElicitationRules:
    enabled: bool = setting(True, reconnects=True)
    "Whether it may [ask you questions](protocol.md#elicitation)"
    timeout: float = setting(300, read.seconds)
    "How long a question waits"


@dataclass(frozen=True)
class SandboxRules:
    """What a confined server gets beyond its own files. Variables are filled in throughout."""

    read: tuple[str, ...] = setting((), _granted_folders, as_typed="items")
    """Folders and files that it may read in its [sandbox](sandbox.md). `sandbox: {}` grants
    nothing, and with `false` or no key it has no sandbox"""
    write: tuple[str, ...] = setting((), _granted_folders, as_typed="items")
    "Those that it may also change"
    hosts: tuple[str, ...] = setting((), _granted_hosts, as_typed="items")
    "`api.example.com`, `*.example.org` or `*` for the web, and `host:port` for any TCP"

    def __add__(self, more: "SandboxRules") -> "SandboxRules":
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return SandboxRules(*(tuple(dict.fromkeys(ours + theirs)) for ours, theirs in pairs))

    @property
    def summary(self) -> str:
        write = [each.replace("${mooringsHome}/", "its own ") for each in self.write]
        parts = [f"may read {some_of(self.read)}"] if self.read else []
        parts += [f"may change only {some_of(write)}"] if write else []
        reach = f"reaches {some_of(self.hosts)}" if self.hosts else "has no network"
        return f"In a sandbox: it {', '.join(parts) or 'sees no file of yours'}, and {reach}."

    def as_json(self) -> JsonObject:
        return {key: list(items) for key, items in vars(self).items() if items}


@dataclass(frozen=True)
class ServerSettings:
    """One entry of `mcp_servers`. Its text still holds `${VARIABLES}`."""

    name: str
    endpoint: Endpoint = setting(Endpoint(), key="", reconnects=True)
    enabled: bool = setting(True, reconnects=True, title="switch")
    "`false` never starts it"
    label: str = setting("", read.trimmed, as_typed="text")
    "Any text, such as Work. It is shown, and put in its tools' descriptions"
    projects: tuple[str, ...] | None = setting(None, _folders, as_typed="items", shown="any")
    "Offered only in or under [these folders](scopes.md), and never where the project is unknown"
    lazy: bool = setting(False, title="start on first use")
    "List its tools from the cache, and start it on the first call"
    timeout: float = setting(300, read.seconds, title="time limit")
    "For each tool call, with any wait for its turn"
    timeout_with_progress: float = setting(0, read.seconds_or_zero, title="longest time limit")
    "Each report of progress starts `timeout` anew, up to this long in all; 0 is never"
    connect_timeout: float = setting(60, read.seconds, title="starting time limit")
    "For starting and the handshake"
    keepalive_interval: float = setting(180, read.seconds_or_zero)
    "Between pings; at least 5"
    idle_timeout_seconds: float = setting(
        0,
        read.seconds_or_zero,
        also="lifecycle.idle_timeout_seconds",
        only="local",
        title="idle time",
    )
    "Stop it after this long unused; 0 is never. The next call starts it again"
    max_lifetime_seconds: float = setting(
        0,
        read.seconds_or_zero,
        also="lifecycle.max_lifetime_seconds",
        only="local",
        title="lifetime",
    )
    "Stop it after this long, between calls; 0 is never"
    parallel_calls: bool = setting(True, key="supports_parallel_tool_calls", title="parallel calls")
    "`false` sends one call at a time"
    trusted: bool = setting(True, _trusted, key="trust", shown="`full`")
    """`untrusted` [asks you](trust.md) before each tool that is not marked read-only. An unknown
    word counts as `untrusted`"""
    confirm_every_call: bool = setting(False, _flag_or_on)
    """`true` makes it untrusted, and [asks you](trust.md#ask-before-every-call) before read-only
    tools too. An unknown word counts as `true`"""
    share: Literal["all", "per_client"] = setting("all", reconnects=True, title="sharing")
    "`per_client` marks a server that needs a copy for each app. `${workspaceFolder}` implies it"
    tools: ToolFilter = setting(ToolFilter())
    health: HealthCall | None = setting(None, _health, title="check")
    sandbox: SandboxRules | None = setting(None, reconnects=True, only="local")
    sampling: SamplingRules = setting(SamplingRules(), _sampling)
    elicitation: ElicitationRules = setting(ElicitationRules())
    record: bool = setting(True, read.flag_or_off, title="recording")
    """`false` keeps its requests and results out of [the history](health.md#history). An unknown
    word counts as `false`"""
    catalog: str | None = setting(None, as_typed="text", reconnects=True, title="version")
    "`id@version` of the catalog entry that installs it. Moorings writes this"
    plugin: str | None = None  # the plugin that brought it; then it is not in config.yaml
    plugin_folders: tuple[Path, Path] | None = None  # that plugin's files, and its data
    held: Fault | None = None  # why it may not start yet
    entry: JsonObject = field(default_factory=dict)  # as written, unknown keys included
    line: int | None = None
    error: Problem | None = None  # the entry cannot run
    warnings: tuple[Problem, ...] = ()

    NO_EFFECT: ClassVar = {
        "strict_redirect_headers": "headers never follow a redirect to another site",
        "env_file": "only the profile’s own .env is read",
        "tool_costs": _NO_BUDGETS,
        "spend_limit": _NO_BUDGETS,
        "cost_unit": _NO_BUDGETS,
        "events": "Moorings does not subscribe to events",
    }

    def reconnects_from(self, old: "ServerSettings") -> bool:
        """Whether a connection that was made with `old` has to be made again."""
        now, before = ((each.error, each.held, *reconnecting_values(each)) for each in (self, old))
        return now != before


# The keys of an entry that say how it is used, and not what it runs or contacts.
OPTIONS = tuple(
    key
    for key, each in keys_of(ServerSettings).items()
    if not (each.no_effect or key in keys_of(Endpoint) or key == "catalog")
)


@dataclass(frozen=True)
class SearchOptions:
    """Tunes tool search, and never switches it on."""

    listing: bool = setting(True, _listing, shown="`auto`")
    "`off` leaves out the listing of [tool search](search.md)"
    listing_max_tokens: int = setting(4000, read.clamped(200, 60_000))
    "The listing's size at most, 200 to 60,000"
    threshold_pct: float = setting(5, read.clamped(0, 100, float))
    "Its share of an app's `context_window` at most, 0 to 100"
    search_default_limit: int = setting(5, read.clamped(1, 50))
    "Matches for a query with no `limit`, 1 to 50"
    max_search_limit: int = setting(25, read.clamped(1, 50))
    "The highest `limit`, 1 to 50"

    NO_EFFECT: ClassVar = {
        "enabled": _SEARCH_IS_PER_APP,
        "defer": "every tool that is not pinned is deferred",
    }

    def listing_budget(self, context_window: int | None) -> int:
        share = _SHARE_OF_UNKNOWN_WINDOW
        if context_window:
            share = math.floor(context_window * self.threshold_pct / 100)
        return min(self.listing_max_tokens, share) if self.listing else 0


@dataclass(frozen=True)
class Scope:
    """What an app, or every app in one project, may use. A scope only narrows."""

    only: tuple[str, ...] | None = setting(None, _toolsets, shown="all")
    "The only toolsets in this [scope](scopes.md). New connectors do not reach it"
    without: tuple[str, ...] = setting((), _toolsets)
    "Toolsets that are left out. It wins over `only`"
    read_only: bool = setting(False, _flag_or_on)
    "Only tools that are known to be read-only. An unknown word counts as `true`"
    tools: Mapping[str, Switches] = setting({})
    skills: Switches = setting(Switches())


@dataclass(frozen=True)
class AppProfile(Scope):
    """What one AI app is offered."""

    notes: Mapping[str, str] = setting({}, title="the notes")
    "When to use each connector, added to the gateway's instructions"
    search: bool = setting(False, title="tool search")
    "Offer it [tool search](search.md) in place of the whole list"
    pinned: tuple[str, ...] = setting((), title="the pinned tools")
    "Tools that stay listed while search is on"
    context_window: int | None = setting(None, _tokens, title="the context window")
    "Its model's window in tokens, which limits the listing"
    in_place: frozenset[str] = frozenset()  # the connectors that its own entries reach


@dataclass(frozen=True)
class SamplingModel:
    url: str = setting("", read.trimmed)
    "The OpenAI-compatible endpoint that answers [sampling](protocol.md#sampling)"
    name: str = setting("", read.trimmed)
    "The model to ask there"
    key: str = setting("", read.trimmed)
    "Its key, normally as a `${VARIABLE}`"


@dataclass(frozen=True)
class HistoryLimits:
    days: float = setting(30, read.one_or_more)
    "The age that [the history](health.md#history) is kept within"
    megabytes: float = setting(250, read.one_or_more)
    "The size that it is kept within"


@dataclass(frozen=True)
class Preferences:
    """The `moorings` section."""

    theme: Theme = setting("system", title="the theme")
    "`light` or `dark`"
    compact_rows: bool | None = setting(None, shown="from 16 connectors", title="the rows’ size")
    "One line for each connector in the window"
    catalog_folders: tuple[str, ...] = setting((), title="the catalog’s folders")
    "More folders of [catalog](catalog.md) entries, such as a team's"
    apps: Mapping[str, AppProfile] = setting({})
    projects: Mapping[str, Scope] = setting({})
    model: SamplingModel | None = setting(None, _model, title="the model for sampling")
    history: HistoryLimits = setting(HistoryLimits(), title="the history’s limits")
    notifications: bool = setting(True)
    "`false` says nothing when a connector breaks or recovers"
    malware_check: bool | None = setting(
        None, shown="off, and asked once", title="the check for known malware"
    )
    "`true` looks up local servers' packages in [OSV](malware.md), which is sent their names"
    version: int = setting(1, _elsewhere, title="the file’s format")
    "The file's format. A higher one is refused"
    served_as: Mapping[str, str] = field(default_factory=dict)  # each `--only` name's connector


@dataclass(frozen=True)
class Settings:
    servers: Mapping[str, ServerSettings] = field(default_factory=dict)
    discovery_concurrency: int = setting(4, _concurrency, key="mcp.discovery_concurrency")
    "Servers that start at once. 0 is no limit"
    auto_reload: bool = setting(True, key="mcp.auto_reload_on_config_change")
    "`false` leaves hand edits until `moorings reload` or Moorings' next edit"
    timeout: float = setting(ServerSettings.timeout, read.seconds, key="timeouts.mcp.tool_call")
    "The `timeout` of entries that have none"
    search: SearchOptions = setting(
        SearchOptions(), _search, key="tools.tool_search", no_effect=_SEARCH_IS_PER_APP
    )
    preferences: Preferences = setting(Preferences(), key="moorings")
    document: JsonObject = field(default_factory=dict, repr=False)  # the whole file, as written
    warnings: tuple[Problem, ...] = ()

    NO_EFFECT: ClassVar = {"mcp_discovery_timeout": "Moorings has no first turn to hold back"}
