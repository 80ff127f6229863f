"""Finding the servers in a document, wherever its app keeps them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moorings.apps.entries.dialects import Dialect, is_server
from moorings.apps.entries.values import as_text
from moorings.apps.known import APPS, App
from moorings.base.jsontypes import JsonObject, as_object, dig, objects_in

# Each place where a map of servers is found, and the app to assume when the file is nobody's.
_PLACES = {
    ("mcpServers",): None,
    ("servers",): "vscode",
    ("mcp", "servers"): "vscode",  # and OpenCode 2, whose keys all say their own units
    ("mcp.servers",): "vscode",
    ("context_servers",): "zed",
    ("mcp_servers",): "hermes",
    ("extensions",): "goose",
    ("mcp",): "opencode",
}
_TELLTALES = {
    "gemini": {"httpUrl", "includeTools", "excludeTools"},
    "cline": {"autoApprove", "transportType"},
}


@dataclass(frozen=True)
class RawEntry:
    path: tuple[str, ...]
    name: str  # empty when the entry has none
    raw: Any
    dialect: Dialect
    project: Path | None = None


def find_servers(data: Any, app: App | None = None) -> list[RawEntry]:
    """List the entries in `app`'s own place for them, or with no app, in any place."""
    if app:
        found = [
            each
            for place in dict.fromkeys([place_of_servers(data, app), (app.key,)])
            for each in _members(dig(data, *place), place, app)
            if each.path not in _not_servers(data, app)
        ]
    elif is_server(data):
        found = [RawEntry((), as_text(data.get("name")), data, _dialect(data, None))]
    else:
        found = list(_anywhere(data))
    for folder in as_object(dig(data, "projects")):
        path = ("projects", folder, "mcpServers")
        found += _members(dig(data, *path), path, APPS["claude-code"], Path(folder))
    return found


def place_of_servers(data: Any, app: App) -> tuple[str, ...]:
    """OpenCode 2 has them one level down, where version 1 could have a server of that name."""
    inner = dig(data, app.key, "servers") if app.id == "opencode" else None
    return (app.key, "servers") if isinstance(inner, dict) and not is_server(inner) else (app.key,)


def _not_servers(data: Any, app: App) -> list[tuple[str, ...]]:
    place = place_of_servers(data, app)
    return [place, (app.key, "timeout")] if len(place) > 1 else []


def declared_inputs(data: Any) -> dict[str, JsonObject]:
    """VS Code's `inputs`, by id."""
    inputs = dig(data, "inputs") or dig(data, "mcp", "inputs")
    return {str(item.get("id")): item for item in objects_in(inputs)}


def _anywhere(data: Any) -> Iterator[RawEntry]:
    places = {path: app for path, app in _PLACES.items() if _holds_servers(dig(data, *path))}
    for path, app_id in places.items():
        yield from _members(dig(data, *path), path, APPS.get(app_id or ""))
    if places:
        return
    if _holds_servers(data):
        yield from (found for found in _members(data, (), None) if is_server(found.raw))
    elif isinstance(data, dict):  # an app that we do not know may have its own section
        for key in data:
            path = (key,) if key.endswith(".mcpServers") else (key, "mcpServers")
            yield from _members(dig(data, *path), path, None)


def _holds_servers(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(map(is_server, items))


def _members(
    servers: Any, path: tuple[str, ...], app: App | None, project: Path | None = None
) -> Iterator[RawEntry]:
    if isinstance(servers, dict):
        for key, raw in servers.items():
            if isinstance(raw, dict):  # other values are remarks, such as "_comment"
                name = as_text(key)
                yield RawEntry((*path, name), name, raw, _dialect(raw, app), project)
    elif isinstance(servers, list):
        for raw in filter(is_server, servers):
            yield RawEntry((), as_text(raw.get("name")), raw, _dialect(raw, app), project)


def _dialect(raw: JsonObject, app: App | None) -> Dialect:
    app = app or next((APPS[each] for each, keys in _TELLTALES.items() if keys & set(raw)), None)
    return app.dialect if app else Dialect()
