"""Finds the servers that a plugin declares somewhere other than in the format that was read."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from moorings.apps.entries.dialects import is_server
from moorings.base.jsontypes import JsonObject, one_or_many
from moorings.base.phrases import joined
from moorings.base.visible_text import one_line
from moorings.sources.plugins.formats import mcpb
from moorings.sources.plugins.formats.app_plugins import LAYOUTS
from moorings.sources.plugins.formats.app_servers import in_plugin, unwrapped
from moorings.sources.plugins.formats.files import read_object, section
from moorings.sources.plugins.model import Manifest, PluginError, PluginFormat

_MANIFESTS = ("plugin.json", ".plugin/plugin.json", *(layout.manifest for layout in LAYOUTS))
_SERVER_FILES = ("*mcp*.json", ".*-plugin/*mcp*.json")
_KEYS = ("mcpServers", "mcp_servers", "mcp", "servers")
_MOST = 20


def notes_on_unread(root: Path, manifest: Manifest) -> tuple[str, ...]:
    """A server of the same name or address is taken for the same one, made for another app."""
    known = {*manifest.left_out, *(server.key for server in manifest.servers)}
    addresses = [server.url for server in manifest.servers]
    notes = []
    for file, entries in _declarations(root):
        if entries is None:
            notes += [f"{one_line(file)} cannot be read, so no server in it is used."]
            continue
        unread = [
            one_line(key, 64)
            for key, entry in entries.items()
            if is_server(entry)
            and key not in known
            and (entry.get("url") or entry.get("httpUrl"),) not in addresses
        ]
        known.update(unread)
        if unread:
            names = one_line(joined(f"“{key}”" for key in unread))
            notes.append(
                f"{one_line(file)} also declares {names}. That is no part of its format "
                f"({manifest.format}), so it is not used."
            )
    if manifest.format is not PluginFormat.MCPB and not manifest.servers:
        with contextlib.suppress(PluginError):
            if section(read_object(root, mcpb.MANIFEST), "server"):
                notes.append(f"{mcpb.MANIFEST} declares a server for a bundle, which is not used.")
    return tuple(dict.fromkeys(notes))[:_MOST]


def _declarations(root: Path) -> Iterator[tuple[str, JsonObject | None]]:
    found = (path for pattern in _SERVER_FILES for path in sorted(root.glob(pattern)))
    files = [path.relative_to(root).as_posix() for path in found if path.is_file()][:_MOST]
    for manifest in (each for each in _MANIFESTS if (root / each).is_file()):
        document = _read(root, manifest)
        if document is None:
            yield manifest, None
            continue
        for place in [each for key in _KEYS for each in one_or_many(document.get(key))][:_MOST]:
            if isinstance(place, dict):
                yield manifest, unwrapped(place)
            elif isinstance(place, str) and place.endswith(".json"):
                files.append(in_plugin(root, place).removeprefix("./"))
    for file in dict.fromkeys(files):
        document = _read(root, file)
        yield file, None if document is None else unwrapped(document)


def _read(root: Path, file: str) -> JsonObject | None:
    try:
        return read_object(root, file)
    except PluginError:
        return None
