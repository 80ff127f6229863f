"""Servers' resources and prompts, offered side by side and routed back to their server."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from moorings.base.errors import NotFoundError
from moorings.base.jsontypes import JsonObject, as_list, dig, objects_in
from moorings.base.mcp_apps import SCHEME, widget_of
from moorings.connections.connection import Connection
from moorings.connections.server_listing import ServerListing
from moorings.settings.model import ServerSettings
from moorings.tools.names import legal
from moorings.tools.schemas import prompt_for_apps, resource_for_apps

# An address keeps its own form, since tool results link to it. Only when two servers have the
# same one does the later get this prefix.
_CLASH = "moorings://"
_WIDGET_CLASH = f"{SCHEME}moorings.connector/"  # apps show a page only from this scheme


def fits(template: str, uri: str) -> bool:
    from mcp.shared.uri_template import InvalidUriTemplate, UriTemplate

    try:
        return UriTemplate.parse(template).match(uri) is not None
    except InvalidUriTemplate:
        return False


def blanks(template: str) -> dict[str, bool] | None:
    """Each variable and whether it is required, or None if the template is not valid."""
    from mcp.shared.uri_template import InvalidUriTemplate, UriTemplate

    try:
        parsed = UriTemplate.parse(template)
    except InvalidUriTemplate:
        return None
    return {name: name not in parsed.query_variable_names for name in parsed.variable_names}


def fill(template: str, values: Mapping[str, str]) -> str:
    from mcp.shared.uri_template import UriTemplate

    return UriTemplate.parse(template).expand(values)


@dataclass
class Listed:
    items: list[JsonObject] = field(default_factory=list)
    routes: dict[str, tuple[str, str]] = field(default_factory=dict)  # to a server and its name


def offering(
    allowed: Sequence[Connection], kind: str
) -> Iterator[tuple[ServerSettings, ServerListing]]:
    """Of the servers that a caller is allowed, those whose "resources" or "prompts" are on."""
    for connection in allowed:
        server, listing = connection.settings, connection.listing
        is_on = not server.error and getattr(server.tools, kind)
        if is_on and listing and kind in listing.capabilities:
            yield server, listing


def list_prompts(allowed: Sequence[Connection], *, own_names: bool = False) -> Listed:
    listed = Listed()
    for server, listing in offering(allowed, "prompts"):
        for prompt in _well_formed(listing.prompts, "name"):
            prefix = f"{server.name}_" if server.tools.prefix else ""
            name = prompt["name"] if own_names else legal(prefix + prompt["name"])
            while name in listed.routes:
                name += "_"
            listed.items.append(prompt_for_apps({**prompt, "name": name}))
            listed.routes[name] = (server.name, prompt["name"])
    return listed


def list_resources(allowed: Sequence[Connection], *, templates: bool = False) -> Listed:
    key = "uriTemplate" if templates else "uri"
    listed = Listed()
    for server, listing in offering(allowed, "resources"):
        items = _well_formed(listing.templates if templates else listing.resources, key, "name")
        for item in items:
            uri = item[key]
            if listed.routes.get(uri, (server.name,))[0] != server.name:
                uri = _prefixed(server.name, uri)
            listed.items.append(resource_for_apps({**item, key: uri}))
            listed.routes[uri] = (server.name, item[key])
        for page in () if templates else _pages(listing):  # a server need not list these
            listed.routes.setdefault(page, (server.name, page))
    return listed


def addresses_for(allowed: Sequence[Connection], server: str) -> Callable[[str], str]:
    """Gives each address of one server the form that leads back to that server."""
    known = list_resources(allowed).routes if len(allowed) > 1 else {}

    def address(uri: str) -> str:
        if len(allowed) == 1 or (uri not in known and uri.startswith(("http://", "https://"))):
            return uri  # an app may fetch a web address itself
        with contextlib.suppress(NotFoundError):
            if (known.get(uri) or route_resource(allowed, uri)) == (server, uri):
                return uri
        is_served = any(each.name == server for each, _ in offering(allowed, "resources"))
        return _prefixed(server, uri) if is_served else uri

    return address


def _pages(listing: ServerListing) -> Iterator[str]:
    tools = (each for each in objects_in(listing.tools) if isinstance(each.get("_meta"), dict))
    return filter(None, map(widget_of, tools))


def _prefixed(server: str, uri: str) -> str:
    return f"{_WIDGET_CLASH if uri.startswith(SCHEME) else _CLASH}{quote(server, safe='')}/{uri}"


def route_prompt(
    allowed: Sequence[Connection], name: str, *, own_names: bool = False
) -> tuple[str, str]:
    routes = list_prompts(allowed, own_names=own_names).routes
    if name not in routes:
        raise NotFoundError.among("prompt", name, routes)
    return routes[name]


def route_resource(allowed: Sequence[Connection], uri: str) -> tuple[str, str]:
    """Return the server that an address belongs to, and its own form of it."""
    servers = [server.name for server, _ in offering(allowed, "resources")]
    if uri.startswith((_CLASH, _WIDGET_CLASH)):
        server, _, own = uri.removeprefix(_CLASH).removeprefix(_WIDGET_CLASH).partition("/")
        if unquote(server) not in servers:
            raise NotFoundError(f"No connector offers the resource {uri}.")
        return unquote(server), own
    known = list_resources(allowed).routes
    templates = list_resources(allowed, templates=True).routes
    if route := known.get(uri) or templates.get(uri):
        return route
    for server, template in templates.values():
        if fits(template, uri):
            return server, uri
    # A tool can link to a resource that no list names. It is sent on only to a sole candidate.
    scheme = uri.partition(":")[0] + ":"
    alike = {server for server, own in (known | templates).values() if own.startswith(scheme)}
    if len(candidates := alike or set(servers)) == 1:
        return candidates.pop(), uri
    raise NotFoundError(f"No connector offers the resource {uri}.")


def _well_formed(items: list[Any], *keys: str) -> Iterator[JsonObject]:
    for item in items:
        if isinstance(item, dict) and all(isinstance(item.get(key), str) for key in keys):
            yield {key: value for key, value in item.items() if value is not None}


def relinked(
    result: JsonObject, allowed: Callable[[], Sequence[Connection]], server: str
) -> JsonObject:
    """A result whose links lead to the server that gave it, and not to another account's."""
    if not any(map(_is_link, content := as_list(result.get("content")))):
        return result
    address = addresses_for(allowed(), server)
    parts = [each | {"uri": address(each["uri"])} if _is_link(each) else each for each in content]
    return result | {"content": parts}


def _is_link(part: Any) -> bool:
    return dig(part, "type") == "resource_link" and isinstance(part.get("uri"), str)
