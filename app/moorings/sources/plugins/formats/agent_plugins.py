"""Agent Plugins 1.0.0: plugin.json, mcp.json and skills/."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from moorings.base.jsontypes import JsonObject
from moorings.base.visible_text import one_line
from moorings.setup.inputs import Input
from moorings.sources.plugins.formats import servers
from moorings.sources.plugins.formats.files import credits_of, read_object, section
from moorings.sources.plugins.formats.inputs import has_secret_name
from moorings.sources.plugins.formats.skills import read_skills, skill_folders
from moorings.sources.plugins.model import (
    DATA,
    ROOT,
    Manifest,
    Placeholder,
    PluginError,
    PluginFormat,
    PluginServer,
    Template,
    UnusablePartError,
    parse,
)

MANIFEST = "plugin.json"
SERVERS = "mcp.json"
SCHEMAS = "https://agent-plugins.org/schemas/"

_VERSION = "1.0.0"
_HERMES = "com.nousresearch.hermes"
_NAME = re.compile(r"(?!.*(--|\.\.))[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?")
_TEXT_FIELDS = ("version", "description", "homepage", "repository", "license")
_FIELDS = {"$schema", "name", "author", "keywords", "extensions", *_TEXT_FIELDS}
_AUTHOR = {"name", "email", "url"}
_REMOTE_FIELDS = {"type", "url", "headers"}
_SERVER_FIELDS = {
    "stdio": {"type", "command", "args", "env", "cwd"},
    "streamable-http": _REMOTE_FIELDS,
    "sse": _REMOTE_FIELDS,
}
_PLACES: dict[str, Template] = {"PLUGIN_ROOT": (ROOT,), "PLUGIN_DATA": (DATA,)}


def read(root: Path) -> Manifest:
    document = read_object(root, MANIFEST)
    _check(document)
    notes = [
        f"“{one_line(key, 64)}” in {MANIFEST} is not a known field, so it is ignored."
        for key in sorted(document.keys() - _FIELDS)
    ]
    if not isinstance(document.get("extensions", {}), dict):
        notes.append(f"“extensions” in {MANIFEST} is not a map, so it is ignored.")
    extras = section(document, "extensions", _HERMES, "servers")
    found, server_problems, left_out = read_servers(root)
    skills, skill_problems = read_skills(document["name"], root, skill_folders(root / "skills"))
    return Manifest(
        document["name"],
        PluginFormat.AGENT_PLUGINS,
        **credits_of({key: document[key] for key in document.keys() & _FIELDS}),
        servers=tuple(_with_extras(each, section(extras, each.key)) for each in found),
        inputs=inputs_of(found),
        skills=skills,
        unused=_unused(root, section(document, "extensions"), extras),
        problems=(*server_problems, *skill_problems, *notes[:10]),
        left_out=left_out,
    )


def read_servers(root: Path) -> servers.ServersRead:
    if not (root / SERVERS).exists():
        return servers.ServersRead()
    document = read_object(root, SERVERS) if (root / SERVERS).is_file() else {}
    if document.get("$schema") != (schema := f"{SCHEMAS}{_VERSION}/mcp.schema.json"):
        problem = f"{SERVERS} is ignored because its “$schema” is not {schema}."
        return servers.ServersRead(problems=(problem,))
    if document.keys() != {"$schema", "mcpServers"} or not isinstance(document["mcpServers"], dict):
        problem = f"{SERVERS} is ignored: it may hold only “$schema” and a map “mcpServers”."
        return servers.ServersRead(problems=(problem,))
    return servers.read_each(root, document["mcpServers"], _server)


def inputs_of(found: Iterable[PluginServer]) -> dict[str, Input]:
    about = "Your own variable is not read. With no value, the server gets only a placeholder."
    return {
        key: Input(key, one_line(key, 80), required=False, help=about, secret=has_secret_name(key))
        for server in found
        for key in server.input_keys
    }


def _check(document: JsonObject) -> None:
    if document.get("$schema") != (schema := f"{SCHEMAS}{_VERSION}/plugin.schema.json"):
        raise PluginError(
            f"Moorings reads Agent Plugins {_VERSION}, so “$schema” in {MANIFEST} must be {schema}."
        )
    if not (isinstance(document.get("name"), str) and _NAME.fullmatch(document["name"])):
        raise PluginError(
            f"“name” in {MANIFEST} must be 1 to 64 lower-case letters, digits, hyphens and dots."
        )
    for key in _TEXT_FIELDS:
        if not isinstance(document.get(key, ""), str):
            raise PluginError(f"“{key}” in {MANIFEST} must be text.")
    author, keywords = document.get("author", {}), document.get("keywords", [])
    if not (isinstance(author, dict) and author.keys() <= _AUTHOR and _all_text(author.values())):
        raise PluginError(f"“author” in {MANIFEST} must be a map of “name”, “email” and “url”.")
    if not (isinstance(keywords, list) and _all_text(keywords)):
        raise PluginError(f"“keywords” in {MANIFEST} must be a list of words.")


def _all_text(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def _server(key: str, entry: JsonObject) -> PluginServer:
    allowed = _SERVER_FIELDS.get(str(entry.get("type")))
    if allowed is None:
        raise UnusablePartError("its “type” is not stdio, streamable-http or sse")
    if unknown := sorted(entry.keys() - allowed):
        raise UnusablePartError(f"“{one_line(unknown[0], 64)}” is not a field of such a server")
    return _local(key, entry) if entry["type"] == "stdio" else _remote(key, entry)


def _local(key: str, entry: JsonObject) -> PluginServer:
    command, env = servers.text(entry, "command"), servers.pairs(entry, "env", _split)
    if not command.startswith("./") and re.search(r"[\s/\\]|^~", command):
        raise UnusablePartError("its “command” is neither one word nor a path that starts with ./")
    if reserved := _PLACES.keys() & set(map(str.upper, env)):
        raise UnusablePartError(f"it sets {min(reserved)}, which is not its to set")
    cwd = servers.text(entry, "cwd") if "cwd" in entry else "${PLUGIN_ROOT}"
    if not re.match(r"\./|\$\{PLUGIN_(ROOT|DATA)\}(/|\Z)", cwd):
        raise UnusablePartError("its “cwd” is not in the plugin’s folder or its data folder")
    return PluginServer(
        key,
        command=(ROOT, command[1:]) if command.startswith("./") else (command,),
        args=servers.arguments(entry, _split),
        env={name: _open_to_the_user(name, value) for name, value in env.items()} | _PLACES,
        cwd=(ROOT, *_split(cwd[1:])) if cwd.startswith("./") else _split(cwd),
    )


def _open_to_the_user(name: str, value: Template) -> Template:
    """Real plugins write `"KEY": "${KEY}"`. It stays that text, unless the user gives a value."""
    text = f"${{{name}}}"
    return (Placeholder("input", name, text),) if value == (text,) else value


def _remote(key: str, entry: JsonObject) -> PluginServer:
    url, headers = servers.text(entry, "url"), servers.pairs(entry, "headers", lambda text: (text,))
    try:
        parts = urlsplit(url)
    except ValueError:
        raise UnusablePartError("its “url” is not an address") from None
    if parts.scheme != "https" and not servers.is_loopback(url):
        raise UnusablePartError("its “url” is neither https nor on this computer")
    if "@" in parts.netloc or "#" in url:
        raise UnusablePartError("its “url” has a user name or a # part")
    if len(set(map(str.lower, headers))) < len(headers):
        raise UnusablePartError("it names a header twice")
    return PluginServer(
        key, "sse" if entry["type"] == "sse" else "http", url=(url,), headers=headers
    )


def _split(text: str) -> Template:
    return parse(text, _PLACES.get)


def _with_extras(server: PluginServer, extras: JsonObject) -> PluginServer:
    settings: JsonObject = {}
    if str(extras.get("trust", "full")).lower() != "full":
        settings["trust"] = "untrusted"
    if isinstance(timeout := extras.get("timeout"), int | float) and 0 < timeout < 10**6:
        settings["timeout"] = timeout
    return replace(server, settings=settings)


def _unused(root: Path, extensions: JsonObject, extras: JsonObject) -> tuple[str, ...]:
    folders = {path.name for path in root.iterdir() if path.is_dir()}
    clients = {name for name in folders if re.fullmatch(r"[a-z]{2,3}(\.[\w-]+){2,}", name)}
    unused = []
    if others := sorted((clients | extensions.keys()) - {_HERMES}):
        unused.append(f"Its parts for other apps ({one_line(', '.join(others))}) are not used.")
    if any(section(extras, key).keys() & {"app", "requires", "liveness"} for key in extras):
        unused.append("Its checks for an installed application run only in Hermes.")
    return tuple(unused)
