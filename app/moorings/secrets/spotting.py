"""Judges what looks like a secret, and puts `${VARIABLES}` in place of those in an entry."""

import copy
import json
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from moorings.base.jsontypes import JsonObject

# Words that make a name secret when they end it: API_KEY is one, API_KEY_FILE is not.
_SECRET_WORD = re.compile(
    r"\w*(?:token|secret|password|passwd|passphrase|apikey|accesskey|secretkey|privatekey)"
    r"|keys?|apikeys|pass|pwd|pw|pat|auth|authorization|bearer|credentials?|creds|cookies?|jwt"
    r"|sig|signature|sessionid|secrets"
)
# These alone are weak evidence: `--key name` and `AUTH=basic` are settings.
_WEAK_WORDS = {"key", "keys", "auth", "sig", "signature", "credential", "credentials", "pass"}
_STRONG_QUALIFIERS = {"api", "access", "secret", "private", "license", "db", "smtp", "admin"}
_PLAIN_QUALIFIERS = {
    *("public", "publishable", "project", "sort", "primary", "partition", "cache", "space"),
    *("max", "min", "num", "per", "page", "use", "no", "enable", "disable", "require", "skip"),
}
_SUFFIXES = {"value", "prod", "dev", "test", "staging", "b64", "base64", "json", "header"}

# Formats that their issuers made recognisable on purpose.
KNOWN_TOKEN = re.compile(
    r"(?:(?<=://)|(?<![\w/.@-]))(?:"
    r"gh[pousr]_\w{16,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}"
    r"|(?:sk|pplx|tvly|fc|xai)-(?=[\w-]*[A-Z\d])(?:[a-z\d]+-){0,3}(?=[\w-]{16})\w{8}[\w-]*"
    r"|[sr]k_(?:live|test)_\w{10,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|lin_api_\w{20,}"
    r"|(?:hf|ntn|secret|sbp|npm|gsk|r8|dop_v1|figd|sntry[su])_(?=\w*[A-Z\d])[A-Za-z\d]{20}[\w-]*"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----")
_SETTING = re.compile(
    r"true|false|yes|no|on|off|none|null|auto|oauth2?|basic|bearer|token|required|optional|\d{1,3}"
    r"|enabled|disabled",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"<.*>|\{\{.*\}\}|\$[A-Z_]+|%[A-Z_]+%|your[-_ ][a-z_ -]*|[a-z_ -]*[-_ ]here|[x*.…]{3,}",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r"(?:~|\.{1,2}|[A-Za-z]:)[/\\].*|\\\\.*|/[\w .@-]*(?:/[\w .@-]*)*|[a-z][a-z\d+.-]*://.*"
    r"|.*\.(?:json|pem|key|crt|p12|pfx|txt|ya?ml|env|toml)"
)
_SCHEME = re.compile(r"(\s*(?:bearer|basic|token)\s+)(?:bearer\s+)?(\S+)\s*", re.IGNORECASE)
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
_ASSIGNMENT = re.compile(r"(-{0,2}[A-Za-z][\w.-]*)(=|: ?(?!//))(.+)", re.DOTALL)
_HEX_KEY = re.compile(r"[\da-f]{32}|[\da-f]{48}|[\da-f]{64}")  # 40 digits would be a commit
# Secrets inside longer text. Each pattern gives a `value`, and may give the `name` it goes by.
_JSON_MEMBER = re.compile(r'"(?P<name>[\w.-]+)"\s*:\s*"(?P<value>(?:[^"\\]|\\.)*)"')
_QUOTED_JSON_MEMBER = re.compile(r'\\"(?P<name>[\w.-]+)\\"\s*:\s*\\"(?P<value>[^"\\]*)\\"')
_JSON_OPTION = re.compile(r'"(?P<name>--[\w-]+)(?:"\s*,\s*"|=)(?P<value>[^"\\-][^"\\]*)"')
_WORD = re.compile(r"(?<![^\s\"'])(?P<value>[\w+=-]{20,})(?![^\s\"'])")
_URL_PASSWORD = re.compile(r"://(?:\$\{[^{}]*\}|[^/:@\s{])*+:(?P<value>[^/\s\"']+)@")
_URL_PATH = re.compile(r"https?://[^\s\"'?#]+")
_PARAMETER = re.compile(r"(?<![^?&;\s])(?P<name>[\w.-]+)=(?P<value>[^&;#\s\"']+)")
_OPTION = re.compile(r"(?<!\S)(?P<name>--[\w-]+)(?: +[\"']?|=[\"'])(?P<value>[^\s\"'-][^\s\"']*)")
_BEARER = re.compile(r"\bBearer +(?P<value>[\w.~+/=-]{8,})")
_PAIR = re.compile(r"""(?<![\w.-])([\w.-]+)["']?\s*[:=]\s*(?=["']?((?:Bearer )?[^\s"',]+))""")
_TOKEN = re.compile(r"""[^\s"',\[\]]+""")
# A variable made only of these words says nothing about whose it is.
_GENERIC = {
    *("x", "api", "apikey", "key", "token", "access", "auth", "authorization", "bearer"),
    *("secret", "client", "password", "pass", "private"),
}


def words(name: str) -> list[str]:
    """Split `X-Api-Key`, `API_KEY` and `apiKey` alike."""
    return re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).lower())


def is_placeholder(value: str) -> bool:
    """Whether this stands for a secret, as `<your token>` does in a README."""
    return bool(_PLACEHOLDER.fullmatch(value))


def is_secret(name: str, value: str) -> bool:
    """Whether the whole of `value` is a secret. `name` is empty for a bare argument."""
    value = value.strip()
    if not value or "${" in value or is_placeholder(value) or _SETTING.fullmatch(value):
        return False
    if KNOWN_TOKEN.fullmatch(value) or _PRIVATE_KEY.match(value):
        return True
    parts = words(name)
    while len(parts) > 1 and (parts[-1] in _SUFFIXES or parts[-1].isdigit()):
        parts.pop()
    if not parts or not _SECRET_WORD.fullmatch(parts[-1]):
        return _is_random(value) and not {"id", "sha", "hash", "commit", "public"} & set(parts)
    if _PLAIN_QUALIFIERS & {parts[0], *parts[-2:-1]}:
        return False
    if _PLACE.fullmatch(value) and not parts[-1].endswith(("password", "passphrase")):
        return _is_random(value.replace("/", ""), choppiness=0.5)  # base64 may start with a slash
    if parts[-1] in _WEAK_WORDS and not _STRONG_QUALIFIERS & set(parts):
        return len(value) >= 16 or (len(value) >= 6 and not re.fullmatch(r"[A-Za-z_.-]+", value))
    return True


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name would hold a secret, such as API_KEY."""
    return is_secret(name, "an ordinary, long value")


def _is_random(value: str, choppiness: float = 0.4) -> bool:
    """A long run whose capitals, small letters and digits change places more than words do."""
    if not re.fullmatch(r"[A-Za-z\d_+=-]{20,}", value):
        return False
    kinds = [(char.isupper(), char.isdigit()) for char in value if char.isalnum()]
    changes = sum(left != right for left, right in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= choppiness * len(kinds)


def extract_secrets(server_name: str, entry: JsonObject) -> tuple[JsonObject, dict[str, str]]:
    """Return the entry with variables in place of its secrets, and each variable's value."""
    cleaned = copy.deepcopy(entry)
    finder = _SecretExtractor(server_name, taken=json.dumps(entry, default=str))
    finder.clean_entry(cleaned)
    return cleaned, finder.found


def looks_secret(key: str, value: str) -> bool:
    """Whether a variable, header or option of this name is a secret, or has one inside it."""
    finder = _SecretExtractor("", taken="")
    finder.clean(key, value)
    return bool(finder.found)


def secrets_in_comment(comment: str) -> dict[str, str]:
    """Map each secret in free text, such as settings that are commented out, to a name for it."""
    suspects: list[JsonObject] = [{"env": {key: value}} for key, value in _PAIR.findall(comment)]
    suspects.append({"args": [each for each in _TOKEN.findall(comment) if each.strip("#-")]})
    return {
        value: name
        for entry in reversed(suspects)
        for name, value in extract_secrets("", entry)[1].items()
    }


def _variable(text: str) -> str:
    return re.sub(r"[^A-Z0-9]", "_", text.upper())


class _SecretExtractor:
    def __init__(self, server_name: str, taken: str) -> None:
        self.found: dict[str, str] = {}
        self._prefix = f"MCP_{_variable(server_name)[:64]}_"
        self._taken = set(re.findall(r"\$\{\s*(?:env:)?(\w+)", taken))

    def clean_entry(self, entry: JsonObject) -> None:
        health = entry.get("health")
        self._clean_map(entry.get("env"), own_names=True)
        self._clean_map(entry.get("headers"))
        self._clean_map(entry.get("oauth"))
        self._clean_map(health.get("arguments") if isinstance(health, dict) else None)
        for key in ("command", "url", "args"):
            if isinstance(entry.get(key), str):
                entry[key] = self._inside(entry[key])
        if isinstance(entry.get("args"), str):
            entry["args"] = _replace(_WORD, entry["args"], lambda m: self._argument("", m[0]))
        elif isinstance(entry.get("args"), list):
            entry["args"] = self._arguments(entry["args"])
        if isinstance(header := entry.get("identity_header"), dict) and "value" in header:
            header["value"] = self.clean(str(header.get("name")), header["value"])
        if isinstance(cert := entry.get("client_cert"), list) and len(cert) == 3 and cert[2]:
            cert[2] = self._certain("KEY_PASSPHRASE", str(cert[2]))

    def _clean_map(self, values: Any, own_names: bool = False) -> None:
        if isinstance(values, dict):
            for key, value in values.items():
                values[key] = self.clean(str(key), value, own_names)

    def clean(self, name: str, value: Any, own_name: bool = False) -> Any:
        if type(value) is int and is_secret(name, str(value)):
            value = str(value)
        if not isinstance(value, str):
            return value
        scheme = _SCHEME.fullmatch(value)
        if scheme and (scheme[1].strip().lower() == "bearer" or is_secret(name, value)):
            token = self._certain("API_KEY", scheme[2])
            return value if token == scheme[2] else scheme[1] + token
        if is_secret(name, value):
            return self._hide(name, value.strip(), own_name)
        return self._inside(value)

    def _arguments(self, arguments: list[Any]) -> list[Any]:
        cleaned = []
        flag = ""
        for argument in arguments:
            cleaned.append(self._argument(flag, argument))
            flag = argument if isinstance(argument, str) and _FLAG.fullmatch(argument) else ""
        return cleaned

    def _argument(self, flag: str, argument: Any) -> Any:
        if not isinstance(argument, str):
            return self.clean(flag, argument)
        if _FLAG.fullmatch(argument) and not is_secret("", argument):
            return argument
        if not flag and _HEX_KEY.fullmatch(argument):
            return self._hide("", argument)
        pair = _ASSIGNMENT.fullmatch(argument)
        if pair and pair[2] == ":" and pair[1].islower() and flag not in ("--header", "-H"):
            pair = None  # an image and its tag
        if pair and (argument.startswith("--") or not is_secret(flag, argument)):
            if pair[1].startswith("-"):  # `--header=Name: value` is a flag and its argument
                return pair[1] + pair[2] + str(self._argument(pair[1], pair[3]))
            if not re.search(r"[;&]\w+=|\s" if pair[2] == "=" else r"\s--?\w", pair[3]):
                # Otherwise the pair is only the start of a longer text.
                return pair[1] + pair[2] + str(self.clean(pair[1], pair[3]))
        return self.clean(flag, argument)

    def _inside(self, text: str) -> str:
        for pattern in (_JSON_MEMBER, _QUOTED_JSON_MEMBER, _JSON_OPTION):
            text = _replace(pattern, text, lambda m: self.clean(m["name"], m["value"]))
        text = _replace(_URL_PASSWORD, text, lambda m: self._certain("PASSWORD", m["value"]))
        text = _replace(_BEARER, text, lambda m: self._certain("API_KEY", m["value"]))
        for pattern in (_PARAMETER, _OPTION):
            text = _replace(pattern, text, lambda m: self._likely(m["name"], m["value"]))
        text = _URL_PATH.sub(lambda m: self._path(m[0]), text)
        return KNOWN_TOKEN.sub(lambda m: self._likely("", m[0]), text)

    def _path(self, address: str) -> str:
        """Some services put the key in the address itself."""
        return "/".join(self._likely("", segment) for segment in address.split("/"))

    def _likely(self, name: str, value: str) -> str:
        return self._hide(name, value) if is_secret(name, value) else value

    def _certain(self, name: str, value: str) -> str:
        return value if "${" in value or is_placeholder(value) else self._hide(name, value)

    def _hide(self, name: str, value: str, own_name: bool = False) -> str:
        known = next((each for each, held in self.found.items() if held == value), None)
        variable = known or self._new_name(name, own_name)
        self.found[variable] = value
        return f"${{{variable}}}"

    def _new_name(self, name: str, own_name: bool) -> str:
        parts = [word for word in words(name) if word != "x"]
        if own_name and re.fullmatch(r"[A-Za-z_]\w{,99}", name, re.ASCII) and set(parts) - _GENERIC:
            stem = name
        elif parts in ([], ["authorization"]):
            stem = self._prefix + "API_KEY"
        else:
            stem = self._prefix + _variable("_".join(parts))[:40]
        variable, number = stem, 1
        while variable in self.found or variable in self._taken:
            number += 1
            variable = f"{stem}_{number}"
        return variable


def _replace(pattern: re.Pattern[str], text: str, clean: Callable[[re.Match[str]], str]) -> str:
    """Put `clean(match)` in place of each match's `value`."""

    def around(match: re.Match[str]) -> str:
        start, end = match.span("value")
        return text[match.start() : start] + clean(match) + text[end : match.end()]

    return pattern.sub(around, text)
