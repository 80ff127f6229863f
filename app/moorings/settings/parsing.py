"""Reads config.yaml by its declared settings, and applies the rules that concern several keys."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from moorings.base.jsontypes import JsonObject, as_object, dig
from moorings.base.text import TextError
from moorings.settings.fields import Fields, Problem, as_flag, as_number, as_word, text, texts
from moorings.settings.keys import (
    SCOPES,
    SERVERS,
    Place,
    check_keys,
    keys_of,
    quoted,
    read_section,
    suggestion,
    unknown,
)
from moorings.settings.model import Endpoint, OAuthOptions, Preferences, ServerSettings, Settings
from moorings.settings.references import needs_project
from moorings.settings.unreadable_guards import with_scopes_shut, with_switches_shut
from moorings.settings.yaml_edit.reading import Duplicate, KeyPath, YamlDocument, read_yaml

MIN_KEEPALIVE_SECONDS = 5

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_NULLS = ("", "~", "null", "Null", "NULL")
_JSON_LITERAL = re.compile(
    r"true|false|null|True|False|-?(0|[1-9]\d*)(\.\d+([eE][-+]\d+)?)?|~|", re.ASCII
)


def read_config(content: str) -> YamlDocument:
    """Raises TextError if the file as a whole cannot be used."""
    document = read_yaml(content, keeps_text)
    if not isinstance(document.value, dict | None):
        raise TextError(f"The file should hold keys such as “{SERVERS}:”.", 1)
    servers = dig(document.value, SERVERS)
    if servers != [] and not isinstance(servers, dict | None):
        message = f"“{SERVERS}” should hold a “name:” for each server, with its settings beneath."
        raise TextError(message, document.line((SERVERS,)))
    if (as_number(dig(document.value, "moorings", "version")) or 0) > Preferences.version:
        message = "The file is from a newer Moorings. Update to use it."
        raise TextError(message, document.line(("moorings", "version")))
    return document


def keeps_text(path: KeyPath, written: str) -> bool:
    """Where `1.10`, `no` and `0755` mean what was typed, and not 1.1, false and 493."""
    section, path = (ServerSettings, path[2:]) if path[:1] == (SERVERS,) else (Settings, path)
    known = keys_of(section)
    while path and (key := known.get(str(path[0]))):
        known, path = key.inner, path[2 if key.named else 1 :]
        if key.as_typed == "json":
            return not _JSON_LITERAL.fullmatch(written)
        if key.as_typed and len(path) < 2:
            return written not in _NULLS or (bool(path) and key.as_typed == "items")
    return False


def parse_settings(document: YamlDocument) -> Settings:
    """Keys that belong to other programs pass without a word."""
    problems = _twice(
        each
        for each in document.duplicates
        if each.path == (SERVERS,) or each.path[0] in ("mcp", "moorings")
    )
    top = Fields(document.value or {}, document.line, errors=problems, warnings=problems)
    top = with_scopes_shut(top)
    settings = read_section(Settings, top, document=dict(document.value or {}))
    servers = {
        name: _server(document, name, entry, settings.timeout)
        for name, entry in top.section(SERVERS).values.items()
    }
    for name in [name for name, each in servers.items() if not each.tools.prefix][1:]:
        servers[name] = _with_prefix(servers[name])
    _check_top_keys(top)
    return replace(settings, servers=servers, warnings=_by_line(problems))


def parse_server(
    name: str,
    entry: Any,
    default_timeout: float = ServerSettings.timeout,
    line_of: Callable[[KeyPath], int | None] = lambda path: None,
) -> ServerSettings:
    """Never raises: an entry that cannot run has an `error`, and lesser things are `warnings`."""
    line = line_of(())
    if not isinstance(entry, dict | None):
        message = "It needs settings beneath its name, such as “command: …” or “url: …”."
        return ServerSettings(name, line=line, error=Problem(message, line))
    fields = with_switches_shut(Fields(entry or {}, line_of))
    endpoint = _endpoint(fields)
    other: Place = "local" if endpoint.url else "remote"
    server = read_section(ServerSettings, fields, other, name=name, timeout=default_timeout)
    _check_entry_keys(fields, other)
    return replace(
        server,
        endpoint=endpoint,
        keepalive_interval=max(server.keepalive_interval, MIN_KEEPALIVE_SECONDS),
        share="per_client" if needs_project(entry or {}) else server.share,
        trusted=server.trusted and not server.confirm_every_call,
        entry=entry or {},
        line=line,
        error=next(iter(fields.errors), None),
        warnings=_by_line(fields.warnings),
    )


def parse_oauth(written: JsonObject, lines: Mapping[str, int | None], filled: bool) -> OAuthOptions:
    """Any mistake is an `error`: to sign in some other way than was written would be a surprise.

    A key with a variable is read once that is `filled` in.
    """
    later = [] if filled else [key for key, value in written.items() if "${" in str(value)]
    unset = [key for key in ("token_endpoint_auth_method", "redirect_port") if not written.get(key)]
    if "cimd" in later or as_flag(written.get("cimd")) is False:
        unset.append("client_metadata_url")
    fields = Fields(written, lambda path: lines.get(str(path[1])), ("oauth",), strict=True)
    options = read_section(OAuthOptions, fields.without(*later, *unset))
    if options.client_secret and not (options.client_id or "client_id" in later):
        fields.fail("“oauth.client_secret” needs an “oauth.client_id”.", "client_secret")
    return replace(options, written=written, lines=lines, error=next(iter(fields.errors), None))


def flaws(endpoint: Endpoint, filled: bool) -> Iterator[tuple[str, str]]:
    """The keys that cannot be used, and why. Checked again once variables are `filled` in."""
    if endpoint.transport != "stdio":
        if (filled or "${" not in endpoint.url) and not _is_address(endpoint.url):
            yield "url", "“url” must be an address that starts with https:// or http://."
    elif filled and not endpoint.command:
        yield "command", "“command” is empty."
    if not all(map(_HEADER_NAME.fullmatch, endpoint.headers)):
        yield "headers", "A name in “headers” has a space, a colon or another sign that it cannot."
    if any(re.search(r"[\0\r\n]", value.strip()) for value in endpoint.headers.values()):
        yield "headers", "A value in “headers” has a line break in it."
    if any(not name or "=" in name for name in endpoint.env):
        yield "env", "Write each line of “env” as “NAME: value”, with no = in the name."
    parts = (endpoint.command, endpoint.cwd, *endpoint.args, *endpoint.env, *endpoint.env.values())
    if any("\0" in part for part in parts if part):
        yield "command", "The command has a NUL character in it. Put paths in 'single quotes'."


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.port != 0 else None
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(host) and not re.search(r"\s", parts.netloc)


def _endpoint(fields: Fields) -> Endpoint:
    command, url = text(fields, "command"), text(fields, "url")
    if command and url:
        fields.fail("It has both “command” and “url”. Keep one of them.", "url")
    elif not (command or url or fields.errors):
        fields.fail("It needs a “command” to run, or a “url” to connect to.")
    endpoint = _remote(fields) if url else read_section(Endpoint, fields, "remote")
    for key, message in flaws(endpoint, filled=False):
        fields.fail(message, key)
    return endpoint


def _remote(fields: Fields) -> Endpoint:
    endpoint = read_section(Endpoint, fields, "local", transport="http")
    certificate, key, passphrase = _certificate(fields, endpoint.client_key)
    may_sign_in, oauth = as_word(fields.get("auth") or "oauth") == "oauth", None
    if may_sign_in and (fields.get("auth") or fields.get("oauth")):
        written = dict(fields.section("oauth").values)
        lines = {name: fields.line_of(("oauth", name)) for name in written}
        oauth = parse_oauth(written, lines, filled=False)
        fields.warnings += filter(None, [oauth.error])
    return replace(
        endpoint,
        headers=_headers(fields, endpoint),
        identity_header=None,
        client_cert=certificate,
        client_key=key,
        client_key_password=passphrase,
        may_sign_in=may_sign_in,
        oauth=oauth,
    )


def _headers(fields: Fields, endpoint: Endpoint) -> dict[str, str]:
    # Web pages put a no-break space after "Bearer", and HTTP has no use for one.
    headers = {name: value.replace("\xa0", " ") for name, value in endpoint.headers.items()}
    identity, section = endpoint.identity_header, fields.section("identity_header")
    if identity and section.values:
        value = "${mooringsProfile}" if identity.value_from == "profile" else identity.value
        if not (identity.name and value):
            section.warn("“identity_header” needs a “name” and a “value”, so it is ignored.")
        elif identity.name.lower() not in map(str.lower, headers):
            headers[identity.name] = value
    return headers


def _certificate(fields: Fields, key: str | None) -> tuple[str | None, str | None, str | None]:
    if not isinstance(fields.get("client_cert"), list | tuple):
        certificate = text(fields, "client_cert")
        if key and not certificate:
            fields.fail("“client_key” needs a “client_cert”.", "client_key")
        return certificate, key, None
    parts = texts(fields, "client_cert")
    if key:
        message = "“client_cert” is a list that names the key. Remove “client_key”."
        fields.fail(message, "client_key")
    elif len(parts) not in (2, 3) or not all(parts[:2]):
        forms = "[certificate, key] or [certificate, key, passphrase]"
        fields.fail(f"As a list, “client_cert” is {forms}.", "client_cert")
    else:
        return parts[0], parts[1], "".join(parts[2:]) or None
    return None, None, None


def _check_entry_keys(fields: Fields, other: Place) -> None:
    known = keys_of(ServerSettings)
    strangers = fields.values.keys() - known
    check_keys(fields.without(*strangers) if strangers else fields, known)
    here = "local" if other == "remote" else "remote"
    for key, value in fields.values.items():
        if key in strangers:
            _report_unknown(fields, key)
        elif key in ("command", "url") or (key == "transport" and as_word(value) == "stdio"):
            continue  # these say which kind it is
        elif value and known[key].only == other:
            fields.warn(f"“{key}” has no effect on a {here} server.", key)


def _report_unknown(fields: Fields, key: str) -> None:
    known = keys_of(ServerSettings)
    misplaced = [f"{name}.{key}" for name, each in known.items() if key in each.inner]
    meant = misplaced[0] if misplaced and key != "arguments" else suggestion(str(key), known)
    if meant in ("command", "url") and not (fields.get("command") or fields.get("url")):
        message = f"{quoted(key)} is not a setting. Did you mean “{meant}”?"
        fields.errors.insert(0, Problem(message, fields.line_of((key,))))
    else:
        fields.warn(unknown(key, meant), key, meant=meant)


def _check_top_keys(top: Fields) -> None:
    known = keys_of(Settings)
    check_keys(top, known, shared=True)
    for key in top.section("mcp").values:  # Hermes may add to it, so only a near miss is named
        if (meant := suggestion(key, known["mcp"].inner)) not in (None, key):
            top.warn(unknown(key, meant), "mcp", key)
    for key, value in top.values.items():
        is_entry = isinstance(value, dict) and ("command" in value or "url" in value)
        if key != SERVERS and suggestion(key, [SERVERS], cutoff=0.8):
            top.warn(unknown(key, SERVERS), key)
        elif key != "moorings" and suggestion(key, ["moorings"], cutoff=0.8):
            top.warn(unknown(key, "moorings"), key, meant="moorings")
        elif key in SCOPES and _has_scopes(value):
            top.warn(f"“{key}” guards nothing here. Indent it under “moorings”.", key)
        elif is_entry and top.values.get(SERVERS, {}) is None:
            top.warn(f"{quoted(key)} looks like a server. Indent it under “{SERVERS}”.", key)


def _has_scopes(value: Any) -> bool:
    keys = (key for scope in as_object(value).values() for key in as_object(scope))
    return any(key in ("only", "without", "read_only") for key in keys)


def _server(document: YamlDocument, name: str, entry: Any, timeout: float) -> ServerSettings:
    server = parse_server(name, entry, timeout, lambda path: document.line((SERVERS, name, *path)))
    twice = _twice(each for each in document.duplicates if each.path[:2] == (SERVERS, name))
    return replace(server, warnings=(*twice, *server.warnings)) if twice else server


def _with_prefix(server: ServerSettings) -> ServerSettings:
    """Or which of two got a name would depend on which started first."""
    note = Problem("Only one connector can have “tools.prefix: false”.", server.line)
    tools = replace(server.tools, prefix=True)
    return replace(server, tools=tools, warnings=(*server.warnings, note))


def _twice(duplicates: Iterable[Duplicate]) -> list[Problem]:
    message = "{} is written twice, so the one on line {} is ignored."
    return [Problem(message.format(quoted(d.path[-1]), d.earlier_line), d.line) for d in duplicates]


def _by_line(problems: list[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(problems, key=lambda problem: problem.line or 0))
