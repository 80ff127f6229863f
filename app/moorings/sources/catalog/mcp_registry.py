"""Searches the MCP Registry, where anyone can publish, and makes entries of its listings."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import quote

from moorings.base.errors import NotFoundError, UsageError
from moorings.base.jsontypes import JsonObject, as_list, as_object, dig, objects_in
from moorings.installs.downloads import Site, visit
from moorings.secrets.spotting import looks_secret
from moorings.settings.fields import as_text
from moorings.setup.inputs import Input
from moorings.sources.catalog.model import CatalogEntry, LaunchTemplate, secret_variable

_NAME = "The MCP Registry"
_ADDRESS = "https://registry.modelcontextprotocol.io"
_PAGE = 100
_MOST_PAGES = 3
_MOST_BYTES = 10_000_000
_OFFICIAL = "io.modelcontextprotocol.registry/official"
_SERVER_NAME = re.compile(r"[A-Za-z0-9.-]+/[\w.-]+", re.ASCII)
_SLOT = re.compile(r"\$?\{([\w.-]+)\}")
_VERSION = re.compile(r"\d+(\.\d+)+([A-Za-z+-][A-Za-z0-9.+-]*|\.(post|dev)\d+)?")
_IDENTIFIERS = {
    "npm": r"(@[A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*",
    "pypi": r"[A-Za-z0-9][\w.-]*",
    "oci": r"[A-Za-z0-9][\w./:@-]*",
}
_FIRST_START_SECONDS = 300  # the launcher downloads it then


@dataclass(frozen=True)
class RegistryResults:
    entries: tuple[CatalogEntry, ...]
    more: bool  # the Registry has further matches, which were not read


async def search_registry(words: str, environment: Mapping[str, str]) -> RegistryResults:
    """The Registry matches one piece of a name, so it gets the longest word and we do the rest."""
    wanted = words.casefold().split()
    if not wanted:
        raise UsageError("Say what to search the Registry for.")
    query = {"search": max(wanted, key=len), "version": "latest", "limit": str(_PAGE)}
    found: dict[str, CatalogEntry] = {}
    cursor = None
    async with visit(_NAME, _address(environment)) as site:
        for _ in range(_MOST_PAGES):
            page = _parsed(site, await site.read("/v0.1/servers", _MOST_BYTES, query=query))
            listed, metadata = page.get("servers") or [], page.get("metadata") or {}
            if not ("servers" in page and isinstance(listed, list) and isinstance(metadata, dict)):
                raise site.unusable("The answer holds no list of servers.")
            found |= {entry.id: entry for entry in map(entry_from, listed) if entry}
            if not (cursor := metadata.get("nextCursor") or metadata.get("next_cursor")):
                break
            query["cursor"] = str(cursor)
    matching = [
        entry
        for entry in found.values()
        if all(
            word in f"{entry.id} {entry.title} {entry.description}".casefold() for word in wanted
        )
    ]
    # Every name under io.github matches “git”: those that are really called so come first.
    matching.sort(key=lambda e: (bool(e.unsupported), query["search"] not in e.short_name.lower()))
    return RegistryResults(tuple(matching), more=bool(cursor))


async def registry_entry(name: str, environment: Mapping[str, str]) -> CatalogEntry:
    async with visit(_NAME, _address(environment)) as site:
        path = f"/v0.1/servers/{quote(name, safe='')}/versions/latest"
        content = await site.read(path, _MOST_BYTES)
        if entry := content is not None and entry_from(_parsed(site, content)):
            return entry
    raise NotFoundError(f"{_NAME} has no server named “{name}”.")


def _address(environment: Mapping[str, str]) -> str:
    return environment.get("MOORINGS_REGISTRY") or _ADDRESS


def _parsed(site: Site, content: bytes | None) -> JsonObject:
    if content is None:
        raise site.unusable("The answer was HTTP 404.")
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise site.unusable("The answer is not a JSON object. A sign-in page may be in the way.")
    return value


class _UnusableError(Exception):
    """This way of reaching the server will not do. Its text says why."""


def entry_from(listed: object) -> CatalogEntry | None:
    """None for what has been taken down or has no name. The first way that works is chosen."""
    wrapper = as_object(listed)
    server = as_object(wrapper.get("server")) or wrapper
    status = dig(wrapper, "_meta", _OFFICIAL, "status") or server.get("status")
    name = _text(server, "name")
    if status == "deleted" or not _SERVER_NAME.fullmatch(name):
        return None
    source = _text(as_object(server.get("repository")), "url") or _text(server, "websiteUrl")
    entry = CatalogEntry(
        id=name,
        title=_line(server, "title", 100),
        description=_line(server, "description", 300),
        source=source if source.startswith(("https://", "http://")) else "",
        version=_line(server, "version", 60),
        note="Its publisher has marked it as deprecated." if status == "deprecated" else "",
        settings={"tools": {"destructive": False}},
        provenance="registry",
    )
    entry = replace(entry, title=entry.title or entry.short_name)
    # A remote server comes first: it runs nothing on this computer.
    remotes = sorted(objects_in(server.get("remotes")), key=lambda way: way.get("type") == "sse")
    packages = sorted(
        objects_in(server.get("packages")), key=lambda p: p.get("registryType") == "oci"
    )
    reasons = []
    for build, way in (*((_remote, r) for r in remotes), *((_local, p) for p in packages)):
        try:
            return build(entry, way)
        except _UnusableError as error:
            reasons.append(str(error))
    return replace(entry, unsupported=next(iter(reasons), "It names no package and no address."))


class _Form:
    """Collects the inputs that a server's templates ask for."""

    def __init__(self, entry: CatalogEntry) -> None:
        self._entry = entry
        self._inputs: dict[str, Input] = {}

    def value(self, item: JsonObject, label: str) -> str:
        """The text of an argument, header or variable: fixed, or to be asked for."""
        fixed = _text(item, "value")
        return self.filled(fixed, item) if fixed else self._ask(label, item)

    def filled(self, template: str, item: JsonObject) -> str:
        # A `${NAME}` that reached config.yaml would hand this server one of the user's secrets.
        if "$" in _SLOT.sub("", template):
            raise _UnusableError("It asks for variables in a way that Moorings does not allow.")
        variables = as_object(item.get("variables"))
        inherited = {key: item.get(key) for key in ("isRequired", "isSecret", "description")}
        return _SLOT.sub(
            lambda slot: self._ask(slot[1], inherited | as_object(variables.get(slot[1]))), template
        )

    def pairs(self, parent: JsonObject, key: str) -> dict[str, str]:
        named = {_text(item, "name"): item for item in objects_in(parent.get(key))}
        if not all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in named):
            raise _UnusableError("One of its variables or headers has a name that is not valid.")
        return {name: self.value(item, name) for name, item in named.items()}

    def arguments(self, package: JsonObject, key: str) -> list[tuple[str, ...]]:
        groups: list[tuple[str, ...]] = []
        for item in objects_in(package.get(key)):
            name, hint = _text(item, "name"), _text(item, "valueHint")
            if item.get("type") != "named" or not name:
                groups.append((self.value(item, hint or name or "argument"),))
                continue
            flag = self.filled(name, item)
            has_value = hint or any(item.get(k) for k in ("value", "default", "choices", "format"))
            if key == "runtimeArguments" and not has_value:
                groups.append((flag,))
            else:
                groups.append((flag, self.value(item, name.lstrip("-"))))
        return groups

    def finish(self, launch: LaunchTemplate, settings: JsonObject) -> CatalogEntry:
        inputs = sorted(self._inputs.values(), key=lambda item: not item.required)
        return replace(
            self._entry,
            transport="http" if launch.url else "stdio",
            launch=launch,
            inputs=tuple(inputs),
            needs_account=any(item.secret and item.required for item in inputs),
            settings=self._entry.settings | settings,
        )

    def _ask(self, label: str, item: JsonObject) -> str:
        key = re.sub(r"[^A-Za-z0-9_-]+", "_", label)[:64] or "value"
        choices = tuple(str(each) for each in as_list(item.get("choices")) if "$" not in str(each))
        if item.get("format") == "boolean":
            choices = ("true", "false")
        default = _text(item, "default")
        has_default = default and "$" not in default and (not choices or default in choices)
        secret = not choices and (item.get("isSecret") is True or looks_secret(key, "a1b2c3d4e5f6"))
        wanted = Input(
            key=key,
            label=key,
            kind="choice" if choices else "text",
            secret=secret,
            required=item.get("isRequired") is True,
            default=(default,) if has_default else (),
            help=_line(item, "description", 300),
            choices=choices,
            variable=secret_variable(self._entry.short_name, key) if secret else "",
        )
        return f"${{input:{self._inputs.setdefault(key.lower(), wanted).key}}}"


def _remote(entry: CatalogEntry, remote: JsonObject) -> CatalogEntry:
    form, kind, url = _Form(entry), remote.get("type"), _text(remote, "url")
    if kind not in ("streamable-http", "sse") or not re.fullmatch(r"https?://\S+", url):
        raise _UnusableError("Its address is not one that Moorings can connect to.")
    url = form.filled(url, remote | {"isRequired": True})
    launch = LaunchTemplate(url=url, headers=form.pairs(remote, "headers"))
    return form.finish(launch, {"transport": "sse"} if kind == "sse" else {})


def _local(entry: CatalogEntry, package: JsonObject) -> CatalogEntry:
    kind, name = _text(package, "registryType"), _text(package, "identifier")
    version = _text(package, "version")
    if kind == "mcpb":
        raise _UnusableError("It comes as a bundle. Download that, and install it under Plugins.")
    if kind not in _IDENTIFIERS:
        raise _UnusableError("It comes as a kind of package that Moorings cannot start.")
    if as_object(package.get("transport")).get("type", "stdio") != "stdio":
        raise _UnusableError("It runs as a web server. Start it yourself, and add its address.")
    if not re.fullmatch(_IDENTIFIERS[kind], name, re.ASCII):
        raise _UnusableError("Its package has a name that is not valid.")
    pinned = kind == "oci" and ":" in name.rpartition("/")[2]
    if not pinned and not _VERSION.fullmatch(version):
        raise _UnusableError("It does not name one exact version of its package.")
    form = _Form(entry)
    env = form.pairs(package, "environmentVariables")
    given = form.arguments(package, "runtimeArguments")
    before: list[tuple[str, ...]]
    if kind == "oci":
        command, given = "docker", [group for group in given if group != ("run",)]
        passed = [("--env", variable) for variable in env]
        image = name if pinned else f"{name}:{version}"
        before = [("run", "-i", "--rm"), *given, *passed, (image,)]
    elif kind == "npm":
        command, given = "npx", [group for group in given if group not in (("-y",), ("--yes",))]
        before = [("--yes",), *given, ("--ignore-scripts", f"{name}@{version}")]
    else:
        command, before = "uvx", [*given, (f"{name}@{version}",)]
    args = (*before, *form.arguments(package, "packageArguments"))
    return form.finish(
        LaunchTemplate(command, args, env), {"connect_timeout": _FIRST_START_SECONDS}
    )


def _text(parent: JsonObject, key: str) -> str:
    return as_text(parent.get(key)) or ""


def _line(parent: JsonObject, key: str, longest: int) -> str:
    words = " ".join(_text(parent, key).split())
    return "".join(filter(str.isprintable, words))[:longest]
