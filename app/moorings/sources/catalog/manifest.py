"""Read one manifest: Hermes' format, with our keys added. See docs/reference/catalog.md."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar, get_args

import yaml
from yaml.constructor import SafeConstructor

from moorings.base.errors import MooringsError, describe
from moorings.base.jsontypes import JsonObject
from moorings.base.text import TextError, read_text
from moorings.installs.package import Package
from moorings.settings.model import HealthCall, SandboxRules
from moorings.settings.yaml_edit.reading import check_limits
from moorings.setup.inputs import Input, InputKind
from moorings.sources.catalog.clients import client_inputs, client_settings
from moorings.sources.catalog.model import (
    CatalogEntry,
    ClientStep,
    DocsReview,
    LaunchTemplate,
    NoHealth,
    OwnClient,
    Restriction,
    Verified,
    inputs_named_in,
    secret_variable,
)

MANIFEST_VERSION = "1"
DEFAULT_NODE = "18"

_NAME = r"[A-Za-z0-9_-]{1,64}"
_VERSION = r"\d+(\.\d+)+[A-Za-z0-9.+-]*"
_PACKAGE = r"(@[A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*"
_TRANSPORTS: tuple[Literal["stdio", "http"], ...] = ("stdio", "http")
MAX_BYTES = 1024 * 1024
_FROM_GIT = "It is built from a git repository by shell commands, which Moorings does not run."
_Kind = InputKind | Literal["secret"]
_KINDS: tuple[_Kind, ...] = ("text", "secret", "folder", "file", "choice")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DATE = "tag:yaml.org,2002:timestamp"
_NULL = "tag:yaml.org,2002:null"

Word = TypeVar("Word", bound=str)


class ManifestError(MooringsError):
    """A manifest cannot be used."""


class _JsonConstructor(SafeConstructor):
    """Leaves a date as text, since JSON has no dates."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        return node.value if node.tag == _DATE else super().construct_object(node, deep)


class ManifestFields:
    """Typed access to one YAML mapping. A key set to null counts as absent."""

    def __init__(self, node: yaml.Node | None, path: str = "", line: int = 1) -> None:
        self._path = path
        self._line = node.start_mark.line + 1 if node else line
        self._nodes: dict[str, yaml.Node] = {}
        if node is None:
            return
        if not isinstance(node, yaml.MappingNode):
            self.fail("", "must hold keys and values")
        SafeConstructor().flatten_mapping(node)
        self._nodes = {str(key.value): value for key, value in node.value if value.tag != _NULL}

    @classmethod
    def parse(cls, content: str) -> "ManifestFields":
        check_limits(content)
        return cls(yaml.compose(content, Loader=_LOADER))

    def __contains__(self, key: str) -> bool:
        return key in self._nodes

    def fail(self, key: str, problem: str) -> NoReturn:
        line = self._nodes[key].start_mark.line + 1 if key in self else self._line
        raise ManifestError(f"Line {line}: {self._name(key) or 'the file'} {problem}.")

    def text(self, key: str, default: str = "") -> str:
        return self._scalar(key, self._nodes[key]) if key in self else default

    def required(self, key: str) -> str:
        return self.text(key).strip() or self.fail(key, "is missing")

    def one_of(self, key: str, words: Sequence[Word], default: Word | None = None) -> Word:
        given = self.text(key, default or "").strip().lower()
        for word in words:
            if word.lower() == given:
                return word
        return self.fail(key, f"must be one of {', '.join(words)}")

    def flag(self, key: str, default: bool) -> bool:
        value = self.value(key, default)
        return value if isinstance(value, bool) else self.fail(key, "must be true or false")

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self._scalar(key, item) for item in self._items(key))

    def groups(self, key: str) -> tuple[tuple[str, ...], ...]:
        """Read a list whose items are texts or lists of texts."""
        groups = (i.value if isinstance(i, yaml.SequenceNode) else [i] for i in self._items(key))
        return tuple(tuple(self._scalar(key, node) for node in group) for group in groups)

    def text_map(self, key: str) -> Mapping[str, str]:
        section = self.section(key)
        return {name: section.text(name) for name in section._nodes}

    def section(self, key: str) -> "ManifestFields":
        return ManifestFields(self._nodes.get(key), self._name(key), self._line)

    def sections(self, key: str) -> list["ManifestFields"]:
        return [ManifestFields(item, self._name(key)) for item in self._items(key)]

    def value(self, key: str, default: object) -> Any:
        return _JsonConstructor().construct_document(self._nodes[key]) if key in self else default

    def json_object(self, key: str) -> JsonObject:
        value = self.value(key, {})
        return value if isinstance(value, dict) else self.fail(key, "must hold keys and values")

    def _name(self, key: str) -> str:
        return ".".join(part for part in (self._path, key) if part)

    def _scalar(self, key: str, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            self.fail(key, "must be text")
        return str(node.value)

    def _items(self, key: str) -> list[yaml.Node]:
        if key not in self:
            return []
        node = self._nodes[key]
        if not isinstance(node, yaml.SequenceNode):
            self.fail(key, "must be a list")
        return list(node.value)


def read_manifest(path: Path) -> CatalogEntry:
    try:
        return _entry(ManifestFields.parse(read_text(path, MAX_BYTES).content), path)
    except TextError as error:
        raise ManifestError(f"Line {error.line}: {error}" if error.line else str(error)) from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ManifestError(f"Line {line}: this is not valid YAML: {error.problem}.") from error
    except (OSError, yaml.YAMLError, ValueError, RecursionError) as error:
        raise ManifestError(" ".join(describe(error).split())) from error


def _entry(top: ManifestFields, path: Path) -> CatalogEntry:
    if top.required("manifest_version") != MANIFEST_VERSION:
        top.fail("manifest_version", "is not one that this version of Moorings reads")
    name = _shaped(top, "name", _NAME, "letters, digits, - and _")
    transport, auth, install = top.section("transport"), top.section("auth"), top.section("install")
    kind = transport.one_of("type", _TRANSPORTS)
    auth_type = auth.one_of("type", ("none", "api_key", "oauth"), "none")
    package = _package(install, path) if "install" in top else None
    if package and kind == "http":
        top.fail("install", "has no use for a remote server")
    if "health" in top and "no_health" in top:
        top.fail("no_health", "has no use beside a health call")
    from_hermes = [_hermes_input(item) for item in auth.sections("env")]
    launch = _launch(transport, kind, installed=package is not None)
    entry = CatalogEntry(
        id=name,
        title=top.text("title") or re.sub(r"[-_]+", " ", name).title(),
        description=top.required("description"),
        categories=top.texts("categories"),
        color=_shaped(top, "color", "#[0-9A-Fa-f]{6}", '"#RRGGBB"') if "color" in top else None,
        icon=top.text("icon") or None,
        featured=top.flag("featured", False),
        source=top.text("source"),
        transport=kind,
        verified=top.one_of("verified", get_args(Verified), "documented"),
        version=package.version if package else transport.text("version"),
        needs_account=auth_type != "none",
        inputs=(*(_input(item, name) for item in top.sections("inputs")), *from_hermes),
        health=_health(top.section("health")) if "health" in top else None,
        no_health=top.one_of("no_health", get_args(NoHealth)) if "no_health" in top else None,
        note=top.text("post_install").strip(),
        package=package,
        launch=_with_hermes_inputs(launch, name, from_hermes),
        programs=top.texts("programs"),
        settings=_settings(top, from_hermes),
        unsupported=_FROM_GIT if install.text("type") == "git" else "",
    )
    entry = _with_facts(entry, top, path)
    if "client" in auth:
        entry = _with_own_client(entry, auth)
    _check_inputs(top, entry)
    return entry


def _with_facts(entry: CatalogEntry, top: ManifestFields, path: Path) -> CatalogEntry:
    """Add what helps to find and to judge it."""
    reading = restriction = None
    if "checked" in top:
        checked = top.section("checked")
        reading = DocsReview(
            _day(checked, "day"),
            checked.texts("read"),
            checked.text("second_hand"),
            checked.flag("confirmed", True),
        )
    if "listed_apps_only" in top.section("auth"):
        limit = top.section("auth").section("listed_apps_only")
        restriction = Restriction(limit.required("advice"), limit.text("instead"))
    profile = top.section("sandbox")
    grants = SandboxRules(*map(profile.texts, ("read", "write", "hosts")))
    return replace(
        entry,
        sandbox=grants if "sandbox" in top else None,
        sandbox_proven=profile.flag("proven", False),
        maker=top.text("maker"),
        community=top.flag("community", False),
        aliases=top.texts("aliases"),
        tools=top.section("tools").texts("examples") or tuple(recorded_tools(path)),
        other_checks=tuple(map(_health, top.section("health").sections("or"))),
        reading=reading,
        restriction=restriction,
    )


def recorded_tools(manifest: Path) -> dict[str, str]:
    """Each tool that the server listed when it was verified, with the rest of its line."""
    try:
        lines = read_text(manifest.with_suffix(".tools.txt"), MAX_BYTES).content.splitlines()
    except FileNotFoundError:
        return {}
    return dict(line.partition(" ")[::2] for line in lines if line)


def _with_own_client(entry: CatalogEntry, auth: ManifestFields) -> CatalogEntry:
    fields, oauth = auth.section("client"), auth.section("oauth")
    if entry.settings.get("auth") != "oauth":
        auth.fail("client", "needs “type: oauth”")
    port = _shaped(oauth, "redirect_port", r"[1-9]\d{0,4}", "a port number")
    client = OwnClient(
        fields.required("service"),
        tuple(
            ClientStep(each.required("text"), each.text("link"))
            for each in fields.sections("steps")
        ),
        f"http://{oauth.text('redirect_host', '127.0.0.1')}:{port}/callback",
        tuple(oauth.text("scope").split()),
        fields.flag("file", False),
    )
    secret = fields.one_of("secret", ("required", "optional", "none"), "required")
    inputs = client_inputs(client, secret, secret_variable(client.service, "client_secret"))
    settings = {**entry.settings, "oauth": client_settings(inputs) | entry.settings["oauth"]}
    return replace(entry, client=client, inputs=(*inputs, *entry.inputs), settings=settings)


def _shaped(fields: ManifestFields, key: str, pattern: str, shape: str) -> str:
    text = fields.required(key)
    return text if re.fullmatch(pattern, text) else fields.fail(key, f"must be {shape}")


def _package(install: ManifestFields, manifest: Path) -> Package | None:
    kind = install.one_of("type", ("npm", "pypi", "git"))
    if kind == "git":
        return None
    name = _shaped(install, "package", _PACKAGE, "a package's name")
    version = _shaped(install, "version", _VERSION, "one exact version")
    executable = _shaped(install, "executable", r"\w[\w.-]*", "a command's name")
    if kind == "pypi":
        pins = manifest.with_suffix(".pins.txt")
        return Package(
            "python", name, version, executable, module=install.text("module"), pins=pins
        )
    node = DEFAULT_NODE
    if "node" in install:
        node = _shaped(install, "node", r"\d+(\.\d+){0,2}", "a version, such as 20.19")
    return Package(
        "node",
        name,
        version,
        executable,
        script=_shaped(install, "script", r"\w[\w.-]*(/\w[\w.-]*)*", "a path in the package"),
        node=node,
        run_scripts=install.flag("run_scripts", False),
        before=_day(install, "before") if "before" in install else "",
        lock=manifest.with_suffix(".lock.json"),
    )


def _day(fields: ManifestFields, key: str) -> str:
    try:
        return date.fromisoformat(fields.text(key)).isoformat()
    except ValueError:
        return fields.fail(key, "must be a day, such as 2026-01-31")


def _launch(transport: ManifestFields, kind: str, installed: bool) -> LaunchTemplate:
    if kind == "http":
        return LaunchTemplate(
            url=transport.required("url"),
            headers=transport.text_map("headers"),
            other_urls=transport.texts("other_urls"),
        )
    return LaunchTemplate(
        command="" if installed else transport.required("command"),
        args=transport.groups("args"),
        env=transport.text_map("env"),
    )


def _input(item: ManifestFields, entry_name: str) -> Input:
    key = _shaped(item, "key", _NAME, "letters, digits, - and _")
    kind = item.one_of("kind", _KINDS, "text")
    choices, default = item.texts("choices"), item.text("default")
    if kind == "choice" and not choices:
        item.fail("choices", "is missing")
    if choices and default and default not in choices:
        item.fail("default", "must be one of the choices")
    return Input(
        key=key,
        label=item.text("label", key),
        kind="text" if kind == "secret" else kind,
        secret=kind == "secret",
        required=item.flag("required", True),
        default=(default,) if default else (),
        help=item.text("help").strip(),
        link=item.text("link"),
        choices=choices,
        variable=item.text("variable", secret_variable(entry_name, key))
        if kind == "secret"
        else "",
    )


def _hermes_input(item: ManifestFields) -> Input:
    name = _shaped(item, "name", r"[A-Za-z_]\w*", "a variable's name")
    secret = item.flag("secret", True)
    return Input(
        key=name,
        label=item.text("prompt", name),
        secret=secret,
        required=item.flag("required", True),
        default=(default,) if (default := item.text("default")) else (),
        variable=name if secret else "",
    )


def _as_inputs(text: str, inputs: list[Input]) -> str:
    for item in inputs:
        text = text.replace(f"${{{item.key}}}", f"${{input:{item.key}}}")
    return text


def _with_hermes_inputs(launch: LaunchTemplate, name: str, inputs: list[Input]) -> LaunchTemplate:
    """Hermes implies where its `auth.env` goes: the environment, or a bearer header."""
    env = {key: _as_inputs(text, inputs) for key, text in launch.env.items()}
    headers = {key: _as_inputs(text, inputs) for key, text in launch.headers.items()}
    for item in inputs:
        if not launch.url:
            env.setdefault(item.key, f"${{input:{item.key}}}")
        elif item.key == secret_variable(name, "API_KEY"):
            headers.setdefault("Authorization", f"Bearer ${{input:{item.key}}}")
    args = tuple(tuple(_as_inputs(word, inputs) for word in group) for group in launch.args)
    return replace(launch, args=args, env=env, url=_as_inputs(launch.url, inputs), headers=headers)


def _health(health: ManifestFields) -> HealthCall:
    interval = health.value("interval_seconds", HealthCall.interval_seconds)
    if isinstance(interval, bool) or not isinstance(interval, int | float) or interval < 0:
        health.fail("interval_seconds", "must be a number of seconds")
    arguments = health.json_object("arguments")
    return HealthCall(health.required("tool"), arguments, health.text("expect") or None, interval)


def _settings(top: ManifestFields, from_hermes: list[Input]) -> JsonObject:
    settings = top.json_object("settings")
    # These are what the user is shown before agreeing, so they come from `transport` alone.
    if hidden := settings.keys() & {"command", "args", "env", "url", "headers", "catalog"}:
        top.section("settings").fail(min(hidden), "cannot be set here")
    auth, tools = top.section("auth"), top.section("tools")
    if auth.text("type") == "oauth" and "provider" not in auth:
        settings["auth"] = "oauth"
        if oauth := auth.json_object("oauth"):
            settings["oauth"] = {
                key: _as_inputs(value, from_hermes) if isinstance(value, str) else value
                for key, value in oauth.items()
            }
    if "default_enabled" in tools and "default_excluded" in tools:
        top.fail("tools", "takes default_enabled or default_excluded, not both")
    if "default_enabled" in tools:
        settings["tools"] = {"include": list(tools.texts("default_enabled"))}
    elif "default_excluded" in tools:
        settings["tools"] = {"exclude": list(tools.texts("default_excluded"))}
    if not tools.flag("destructive", True):
        settings["tools"] = {**settings.get("tools", {}), "destructive": False}
    return settings


def _check_inputs(top: ManifestFields, entry: CatalogEntry) -> None:
    keys = [item.key.lower() for item in entry.inputs]
    if len(set(keys)) < len(keys):
        top.fail("inputs", "has the same key twice")
    health = vars(entry.health) if entry.health else {}
    grants = vars(entry.sandbox) if entry.sandbox else {}
    named = inputs_named_in([vars(entry.launch), entry.settings, health, grants])
    if unknown := named - {item.key for item in entry.inputs}:
        top.fail("inputs", f"does not declare “{min(unknown)}”, which the entry uses")
