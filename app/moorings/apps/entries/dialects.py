"""Every app's keys for a server, read into ours.

The apps' keys hardly clash, so all of them are understood everywhere. A `Dialect` settles only
what the keys leave open.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from moorings.apps.entries.filters import switch_off, tool_names
from moorings.apps.entries.values import as_text, is_off, split_words
from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject, as_list
from moorings.settings.keys import keys_of
from moorings.settings.model import ServerSettings


@dataclass(frozen=True)
class Dialect:
    timeout_unit: Literal["s", "ms"] | None = None  # None: judge by its size
    bare_variables: bool = False
    untyped_is_sse: bool = False
    native: bool = False  # Hermes' form, which is ours: keys that we do not know are kept


_URL_KEYS = ("httpUrl", "serverUrl", "url", "uri")
_SSE = re.compile(r"/sse/?(\?.*)?$")
# Our settings are kept as they are, but for those that other apps mean something else by.
_OWN_KEYS = {key for key, each in keys_of(ServerSettings).items() if not each.no_effect} - {
    *("command", "args", "env", "cwd", "url", "transport", "headers", "auth", "oauth"),
    *("enabled", "timeout", "tools", "trust", "catalog"),
}
# Labels and the app's own approvals: dropping them changes nothing about the server.
_UNUSED = frozenset(
    {"name", "description", "display_name", "source", "bundled", "autoApprove", "alwaysAllow"}
    | {"trust", "gallery", "version", "icon", "required", "id", "title", "comment", "metadata"}
)


def is_server(raw: Any) -> bool:
    if not isinstance(raw, dict):
        return False
    nested = raw.get("transport")
    return (
        any(isinstance(raw.get(key), str) for key in ("cmd", *_URL_KEYS))
        or isinstance(command := raw.get("command"), str | list)
        or (isinstance(command, dict) and "path" in command)
        or is_server(nested)
    )


@dataclass
class EntryReader:
    """Takes each key that it understands out of `raw`, so that the rest can be reported."""

    name: str
    raw: JsonObject
    dialect: Dialect
    entry: JsonObject = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    stays: list[str] = field(default_factory=list)

    def read(self) -> JsonObject:
        raw = self.raw
        if isinstance(raw.get("transport"), dict):
            raw.update(raw.pop("transport"))
        if isinstance(raw.get("command"), dict):
            raw.update(raw.pop("command"))
            raw["command"] = raw.pop("path")
        kind = as_text(self._take("type", "transportType", "transport")).lower()
        has_url = any(raw.get(key) for key in _URL_KEYS)
        if has_url and not (kind in ("stdio", "local") and raw.get("command")):
            self._remote(kind)
        else:
            self._local()
        disabled, enabled = self._take("disabled"), self._take("enabled")
        if is_off(enabled) or (disabled and not is_off(disabled)):
            self.entry["enabled"] = False
        self._timeouts()
        self._filters()
        self._rest()
        return self.entry

    def _take(self, *keys: str) -> Any:
        values = [self.raw.pop(key, None) for key in keys]
        return next((value for value in values if value not in (None, "")), None)

    def _pairs(self, *keys: str) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for key in keys:
            value = self._take(key) or {}
            if isinstance(value, list) and all(isinstance(v, str) and "=" in v for v in value):
                value = dict(item.split("=", 1) for item in value)
            if not isinstance(value, dict):
                raise UsageError(f"The {key} of {self._who} must be names with their values.")
            pairs |= {as_text(k): as_text(v) for k, v in value.items() if v is not None}
        return pairs

    @property
    def _who(self) -> str:
        return f"“{self.name}”" if self.name else "the server"

    def _local(self) -> None:
        command, args = self._take("command", "cmd"), self._take("args") or []
        if isinstance(args, str):
            args = _words_of(args)
        if isinstance(command, str) and not args and re.match(r"[\w.-]+ +\S", command):
            command = split_words(command)  # a whole command line, which some apps accept
        words = [*(command if isinstance(command, list) else [command])]
        words += args if isinstance(args, list) else [args]
        if not words or not words[0] or any(isinstance(word, dict | list) for word in words):
            raise UsageError(f"The command and arguments of {self._who} must be text.")
        self.entry["command"] = as_text(words[0]).strip()
        listed = as_list(self._take("env_vars"))
        passed = [each.get("name") if isinstance(each, dict) else each for each in listed]
        env = {as_text(name): f"${{{name}:-}}" for name in passed}  # passed on only when set
        env |= {as_text(name): f"${{{name}}}" for name in as_list(self._take("env_keys"))}
        env |= self._pairs("env", "envs", "environment")
        optional = {"args": [as_text(word) for word in words[1:]], "env": env}
        self.entry |= {key: value for key, value in optional.items() if value}
        if cwd := self._take("cwd"):
            self.entry["cwd"] = as_text(cwd)
        if env_file := self._take("envFile"):
            self.stays.append(f"Its variables come from {env_file}, which Moorings does not read.")

    def _remote(self, kind: str) -> None:
        kind = "http" if "httpUrl" in self.raw else kind
        url = self.entry["url"] = as_text(self._take(*_URL_KEYS)).strip()
        if kind in ("ws", "websocket") or url.startswith(("ws:", "wss:")):
            raise UsageError(f"Moorings cannot reach {self._who}, as it uses WebSocket.")
        guessed = kind in ("", "remote") and not self.dialect.native
        if kind == "sse" or (guessed and (self.dialect.untyped_is_sse or _SSE.search(url))):
            self.entry["transport"] = "sse"
        headers = self._pairs("headers", "http_headers")
        headers |= {key: f"${{{name}}}" for key, name in self._pairs("env_http_headers").items()}
        if variable := self._take("bearer_token_env_var"):
            headers["Authorization"] = f"Bearer ${{{variable}}}"
        if token := self._take("bearer_token"):
            headers["Authorization"] = f"Bearer {token}"
        for name, value in self._pairs("envs").items():  # Goose fills its headers from these
            headers = {key: text.replace(f"${{{name}}}", value) for key, text in headers.items()}
        self._take("env_keys")
        if headers:
            self.entry["headers"] = headers
        if self._take("headersHelper", "http_headers_helper"):
            self.stays.append("Its headers come from a helper command, which Moorings never runs.")
        self._sign_in()
        for key in ("command", "args", "env"):
            if self.raw.pop(key, None):
                self.warnings.append(f"It has an address, so its {key} was left out.")

    def _sign_in(self) -> None:
        auth, oauth = self._take("auth"), self._take("oauth")
        oauth = auth if isinstance(auth, dict) else oauth
        wanted = oauth is True or (isinstance(oauth, dict) and not is_off(oauth.get("enabled")))
        if as_text(auth).lower() == "oauth" or (wanted and not self.dialect.native):
            self.entry["auth"] = "oauth"
        if not (wanted and isinstance(oauth, dict)):
            return
        if not self.dialect.native:
            given = {re.sub(r"[^a-z]", "", key.lower()): value for key, value in oauth.items()}
            scopes = given.get("scopes") or given.get("scope")
            oauth = {
                "client_id": given.get("clientid"),
                "client_secret": given.get("clientsecret"),
                "scope": " ".join(map(as_text, scopes)) if isinstance(scopes, list) else scopes,
                "redirect_uri": given.get("redirecturi"),
                "redirect_port": given.get("callbackport"),
            }
            if oauth["redirect_port"] and not oauth["redirect_uri"]:
                oauth["redirect_host"] = "localhost"  # where such a client is registered
        if settings := {key: value for key, value in oauth.items() if value is not None}:
            self.entry["oauth"] = settings

    def _timeouts(self) -> None:
        if isinstance(self.raw.get("timeout"), dict):  # OpenCode 2
            parts = self.raw.pop("timeout")
            self.raw["startup_timeout_ms"] = parts.get("startup")
            self.raw["request_timeout_ms"] = parts.get("execution") or parts.get("request")
        for theirs, ours, unit in (
            ("timeout", "timeout", self.dialect.timeout_unit),
            ("tool_timeout_sec", "timeout", "s"),
            ("request_timeout_ms", "timeout", "ms"),
            ("startup_timeout_ms", "connect_timeout", "ms"),
            ("startup_timeout_sec", "connect_timeout", "s"),
        ):
            if (value := self._take(theirs)) is None:
                continue
            if not re.fullmatch(r"\d{1,12}(\.\d+)?", as_text(value)) or not float(value):
                self.warnings.append(f"Its {theirs} is not a number above 0 and was left out.")
                continue
            seconds = float(value)
            if unit is None:
                unit = "ms" if seconds > 3600 else "s"
                word = "milliseconds" if unit == "ms" else "seconds"
                self.warnings.append(f"Its timeout of {value} was taken to be in {word}.")
            seconds /= 1000 if unit == "ms" else 1
            self.entry[ours] = int(seconds) if seconds.is_integer() else seconds

    def _filters(self) -> None:
        tools = self._take("tools")
        # Codex keeps each tool's approval under the same key.
        if isinstance(tools, dict) and not any(isinstance(v, dict) for v in tools.values()):
            self.entry |= {"tools": tools} if tools else {}
        elif isinstance(tools, list) and "*" not in tools:
            self.entry["tools"] = {"include": tool_names(tools)}
        only = as_list(self._take("available_tools")) or self._take("includeTools", "enabled_tools")
        if only is not None:
            self.entry["tools"] = {"include": tool_names(only)}
        for key in ("excludeTools", "disabled_tools", "disabledTools"):
            switch_off(self.entry, tool_names(self._take(key)))

    def _rest(self) -> None:
        for key, value in self.raw.items():
            if self.dialect.native or key in _OWN_KEYS or (key, value) == ("trust", "untrusted"):
                self.entry[key] = _plain(value)
            elif value and key not in _UNUSED and not key.startswith(("_", "$", "//")):
                self.warnings.append(f"Its “{key}” means nothing to Moorings and was left out.")


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))


def _words_of(args: str) -> list[Any]:
    try:
        return list(json.loads(args)) if args.lstrip().startswith("[") else split_words(args)
    except ValueError:
        return split_words(args)
