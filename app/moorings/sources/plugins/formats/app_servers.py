"""Servers as Claude's, Cursor's, Codex's and Gemini CLI's plugins declare them.

Each is an entry of that app's own settings, so the reader of those knows its keys.
"""

import copy
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from moorings.apps.entries.dialects import Dialect, EntryReader, is_server
from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject, one_or_many
from moorings.base.programs import program_name
from moorings.base.visible_text import one_line
from moorings.connections.oauth.invitation import OTHER_APPS_CLIENTS
from moorings.setup.inputs import Input
from moorings.sources.plugins.formats import servers
from moorings.sources.plugins.formats.files import read_object, section, within
from moorings.sources.plugins.formats.inputs import has_secret_name, option_slot
from moorings.sources.plugins.model import (
    DATA,
    HOME,
    PROJECT,
    ROOT,
    Placeholder,
    PluginError,
    PluginServer,
    Template,
    UnusablePartError,
    parse,
    render,
)

_IN_ITS_ENVIRONMENT: dict[str, Template] = {
    "CLAUDE_PLUGIN_ROOT": (ROOT,),
    "CLAUDE_PLUGIN_DATA": (DATA,),
}
# A plugin for one app often borrows another's file, so every app's names are known to all.
PLACES: dict[str, Template] = {
    **_IN_ITS_ENVIRONMENT,
    **dict.fromkeys(("PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "extensionPath"), (ROOT,)),
    "PLUGIN_DATA": (DATA,),
    **dict.fromkeys(("CLAUDE_PROJECT_DIR", "workspaceFolder", "workspacePath", "PWD"), (PROJECT,)),
    "workspaceFolderBasename": (Placeholder("built_in", "workspaceFolderBasename"),),
    **dict.fromkeys(("HOME", "userHome"), (HOME,)),
    **dict.fromkeys(("/", "pathSeparator"), (Placeholder("built_in", "/"),)),
}
_WRAPPERS = ("mcpServers", "mcp_servers", "servers")
_KINDS = ("stdio", "http", "streamable-http", "streamable_http", "sse")
_VARIABLE = re.compile(r"(?:env:)?([A-Za-z_]\w{0,127})(?::-(.*))?", re.ASCII | re.DOTALL)
_NESTED = re.compile(r"\$\{(\w+):-(\$\{[^{}]*\}[^{}]*)\}")
_EXAMPLE = re.compile(r"(Bearer )?(?:YOUR[_-][A-Z_-]+|<(?i:your)[\w -]+>)")
_LIMITS = ("timeout", "connect_timeout", "tools")
_READ = {"command", "args", "env", "cwd", "url", "headers", "transport", "enabled", *_LIMITS}
_OAUTH = {
    "clientid": "client_id",
    "callbackport": "redirect_port",
    "scopes": "scope",
    "clientsecret": "client_secret",
    "redirecturi": "redirect_uri",
}
_INTERPRETERS = re.compile(r"(ba|z)?sh|php|node|python[\d.]*|ruby|perl|tsx|pwsh")
_PROJECT_RUNNERS = re.compile(r"(npm run|pnpm run|bundle exec|composer|mix|make) ")
_SCRIPT = re.compile(r"\.(py|[mc]?js|ts|sh|rb|php|jar)\Z")


def server_entries(root: Path, places: Sequence[object]) -> tuple[JsonObject, list[str]]:
    """Each place is a map of servers or the path of one. Also return what was left out."""
    entries: JsonObject = {}
    skipped = []
    for place in places:
        if isinstance(place, str) and place.endswith((".mcpb", ".dxt")):
            skipped.append(f"The bundle {one_line(place)} is left out. Install it by itself.")
            continue
        if isinstance(place, str) and place.startswith(("https://", "http://")):
            skipped.append(f"The servers at {one_line(place)} are left out, as they are not in it.")
            continue
        found = read_object(root, in_plugin(root, place)) if isinstance(place, str) else place
        if not isinstance(found, dict) or not isinstance(found.get("mcpServers", {}), dict):
            raise PluginError("“mcpServers” should be a map of servers, or the path of one.")
        entries |= unwrapped(found)
    return entries, skipped


def in_plugin(root: Path, path: str) -> str:
    """Some manifests give a path as seen from their own folder, such as .cursor-plugin."""
    return path[3:] if path.startswith("../") and os.path.isfile(root / path[3:]) else path


def unwrapped(found: JsonObject) -> JsonObject:
    """Real files come with a key around their servers, without one, and with both at once."""
    keys = [k for k in _WRAPPERS if isinstance(found.get(k), dict) and not is_server(found[k])]
    if not keys:
        return {key: entry for key, entry in found.items() if key != "$schema"}
    beside = {key: entry for key, entry in found.items() if is_server(entry)}
    return beside | {key: entry for each in keys for key, entry in found[each].items()}


@dataclass
class ServerReader:
    root: Path
    app: str  # that the plugin was made for
    inputs: dict[str, Input] = field(default_factory=dict)  # those declared, and then those met
    dialect: Dialect = field(default_factory=lambda: Dialect(timeout_unit="ms"))
    env: Mapping[str, Template] = field(default_factory=dict)  # for every local server
    keeps_client: bool = False  # an OAuth client id in the plugin is used, with a caution
    asks_for_blanks: bool = False  # a variable that it leaves empty may be given a value
    notes: list[str] = field(default_factory=list)

    def read_all(self, entries: JsonObject) -> servers.ServersRead:
        found = servers.read_each(self.root, entries, self._server)
        declared = set(self.inputs)
        for slot in (slot for server in found.usable for slot in server.slots()):
            if slot.kind == "input" and slot.key not in declared:
                earlier = self.inputs.get(slot.key)
                required = slot.fallback is None or bool(earlier and earlier.required)
                secret = has_secret_name(slot.key)
                self.inputs[slot.key] = Input(slot.key, slot.key, "variable", required, secret)
        return found

    def _server(self, key: str, given: JsonObject) -> PluginServer:
        raw = copy.deepcopy(given)
        _check(raw)
        passed = [
            section(each).get("name", each) for each in one_or_many(raw.pop("env_vars", None))
        ]
        oauth = section(raw.pop("auth", None)) | section(raw.pop("oauth", None))
        oauth |= {"scopes": raw.pop("scopes")} if "scopes" in raw else {}
        for label in ("note", "icons", "authProviderType"):
            raw.pop(label, None)
        if "oauth_resource" in raw and str(raw.get("url")).startswith(str(raw["oauth_resource"])):
            del raw["oauth_resource"]  # it is what a sign-in sends anyway
        reader = EntryReader(one_line(key, 64), raw, self.dialect)
        try:
            entry = reader.read()
        except UsageError as error:
            raise UnusablePartError(f"{str(error)[0].lower()}{str(error)[1:-1]}") from None
        if "url" in entry:
            server = self._with_sign_in(self._remote(key, entry), oauth)
        else:
            server = self._local(key, entry, [each for each in passed if isinstance(each, str)])
        # These could loosen a guard, such as `ssl_verify`, so they are the user's to set.
        ours = [f"Its “{each}” is not a plugin’s to set." for each in sorted(entry.keys() - _READ)]
        for note in (*reader.warnings, *reader.stays, *ours)[:10]:
            self._note(key, note)
        limits = {name: entry[name] for name in _LIMITS if name in entry}
        return replace(server, limits=limits, starts_off=entry.get("enabled") is False)

    def _note(self, key: str, note: str) -> None:
        self.notes.append(
            f"The server “{one_line(key, 64)}”: {one_line(note[0].lower() + note[1:])}"
        )

    def _remote(self, key: str, entry: JsonObject) -> PluginServer:
        return PluginServer(
            key,
            "sse" if entry.get("transport") == "sse" else "http",
            url=self._split(servers.text(entry, "url")),
            headers=self._pairs(key, entry, "headers"),
        )

    def _local(self, key: str, entry: JsonObject, passed: list[str]) -> PluginServer:
        command, args = entry["command"], servers.arguments(entry, self._split)
        env = dict(self.env)
        for name in passed:  # Codex passes each on only if it is set
            optional = Input(name, one_line(name), "variable", False, has_secret_name(name))
            self.inputs.setdefault(name, optional)
            env[name] = (Placeholder("input", name),)
        env |= self._pairs(key, entry, "env") | _IN_ITS_ENVIRONMENT
        words = [each[0] for each in args if each and isinstance(each[0], str)]
        is_its_own = self._is_own_file(command) or not _is_relative(command)
        if given := entry.get("cwd"):
            cwd = self._place(given if re.match(r"[./\\~$]|[A-Za-z]:", given) else f"./{given}")
        elif any(map(self._is_own_file, words)):
            cwd = (ROOT,)
        else:
            # These apps start a server in the open project. Most do not care, and can be shared.
            cwd = (PROJECT,) if not is_its_own or _needs_a_project(command, args) else ()
        if not is_its_own and cwd == (PROJECT,):
            program: Template = (PROJECT, *self._split("/" + command.removeprefix("./")))
        else:
            program = self._place(f"./{command}" if _is_bare_path(command) else command)
        if not given or cwd == (ROOT,) or cwd == (ROOT, "/."):
            self._check_script(args, in_root=bool(given))
        return PluginServer(key, command=program, args=args, env=env, cwd=cwd)

    def _check_script(self, args: Sequence[Template], *, in_root: bool) -> None:
        """Many repositories lack a program that is built only for their releases."""
        first = args[0] if args else ()
        if in_root and len(first) == 1 and isinstance(first[0], str) and _is_relative(first[0]):
            first = (ROOT, f"/{first[0]}")
        separator = PLACES["/"][0]
        place = servers.own_file(self.root, tuple("/" if e == separator else e for e in first))
        if place and _SCRIPT.search(place.name) and not place.exists():
            missing = one_line(place.relative_to(self.root).as_posix())
            raise UnusablePartError(f"its program, {missing}, is missing")

    def _with_sign_in(self, server: PluginServer, oauth: JsonObject) -> PluginServer:
        given = {re.sub("[^a-z]", "", name.lower()): value for name, value in oauth.items()}
        if given.pop("enabled", True) is False:
            return server
        if isinstance(given.get("scopes"), list):
            given["scopes"] = " ".join(map(one_line, given["scopes"]))
        for name in oauth:
            if re.sub("[^a-z]", "", name.lower()) not in (*_OAUTH, "enabled"):
                self._note(server.key, f"Its OAuth setting “{name}” is not used.")
        fixed = {_OAUTH[k]: given[k] for k in _OAUTH if isinstance(given.get(k), str | int)}
        asked = {k: self._split(v) for k, v in fixed.items() if "${" in str(v)}
        is_usable = self.keeps_client and fixed.get("client_id") not in OTHER_APPS_CLIENTS
        if "client_id" in fixed.keys() - asked.keys() and not is_usable:
            asked |= self._own_client(server.key, str(fixed["client_id"]))
        fixed = {name: value for name, value in fixed.items() if name not in asked}
        if "redirect_port" in fixed:
            fixed["redirect_host"] = "localhost"  # the address that such a client registers
        settings = {"auth": "oauth", "oauth": fixed} if fixed else {}
        return replace(server, settings=settings, oauth=asked)

    def _own_client(self, key: str, theirs: str) -> dict[str, Template]:
        """Moorings never signs in under another app's name."""
        app = OTHER_APPS_CLIENTS[theirs][0] if theirs in OTHER_APPS_CLIENTS else self.app
        about = (
            f"The plugin’s own, {one_line(theirs, 100)}, was registered for {app}, so it is "
            "not used. If the service asks for a client, register one there."
        )
        title = one_line(key, 40)
        wanted = {
            "client_id": Input(f"{key}_client_id", f"OAuth client id for {title}", help=about),
            "client_secret": Input(f"{key}_client_secret", f"Its secret for {title}", secret=True),
        }
        self.inputs |= {each.key: replace(each, required=False) for each in wanted.values()}
        return {name: (Placeholder("input", each.key),) for name, each in wanted.items()}

    def _pairs(self, key: str, entry: JsonObject, which: str) -> dict[str, Template]:
        """A value such as YOUR_API_KEY was left for the user to edit, so it is asked for."""
        pairs = servers.pairs(entry, which, self._split)
        for name, value in entry.get(which, {}).items():
            if example := _EXAMPLE.fullmatch(value):
                wanted = Input(f"{key}_{name}", one_line(name, 80), secret=has_secret_name(name))
                self.inputs[wanted.key] = wanted
                pairs[name] = (*filter(None, [example[1]]), Placeholder("input", wanted.key))
            elif self.asks_for_blanks and (which, value) == ("env", "") and not _is_proxy(name):
                label, secret = one_line(name, 80), has_secret_name(name)
                wanted = Input(f"{key}_{name}", label, required=False, secret=secret)
                self.inputs[wanted.key] = wanted
                pairs[name] = (Placeholder("input", wanted.key),)
        return pairs

    def _split(self, text: str) -> Template:
        if self.dialect.bare_variables:
            text = re.sub(r"\$([A-Za-z_]\w*)", r"${\1}", text)
        # Of `${A:-${B}}`, only one can be asked for: a place that we know, or else A.
        text = _NESTED.sub(partial(_one_of_two, self.inputs), text)
        return parse(text, self._meaning)

    def _meaning(self, name: str) -> Template | None:
        found = _VARIABLE.fullmatch(name)
        if found is None:
            return PLACES.get(name) or option_slot(name, self.inputs)
        return PLACES.get(found[1], (Placeholder("input", found[1], found[2]),))

    def _place(self, text: str) -> Template:
        if text == "." or text.startswith(("./", "../")):
            return (ROOT, *self._split("/" + text.removeprefix("./")))
        return self._split(text)

    def _is_own_file(self, word: str) -> bool:
        path = within(self.root, word) if len(word) < 200 else None
        return bool(path and (path.is_file() or path.with_name(f"{path.name}.cmd").is_file()))


def _check(raw: JsonObject) -> None:
    remote = any(key in raw for key in ("url", "httpUrl", "serverUrl"))
    kind = str(raw.get("type") or ("http" if remote else "stdio")).strip().lower()
    if kind not in _KINDS or "tcp" in raw:
        raise UnusablePartError(f"Moorings does not speak “{one_line(raw.get('type', 'ws'), 20)}”")
    if raw.keys() & {"headersHelper", "http_headers_helper"}:
        raise UnusablePartError("it gets its headers from a script, which Moorings does not run")
    if raw.get("authProviderType", "dynamic_discovery") != "dynamic_discovery":
        raise UnusablePartError("it signs in with Google’s credentials as only Gemini CLI does")
    if kind != "stdio" and raw.get("url") == "":
        raise UnusablePartError("the plugin leaves its “url” empty")
    if not raw.keys() & {"httpUrl", "serverUrl"}:
        servers.text(raw, "command" if kind == "stdio" else "url")
    servers.arguments(raw, lambda text: ())
    for key in ("env", "headers", "http_headers"):
        servers.pairs(raw, key, lambda text: ())


def _one_of_two(inputs: Mapping[str, Input], found: re.Match[str]) -> str:
    inner = re.split(r"[:}]", found[2][2:])[0]
    if found[1] in PLACES:
        return f"${{{found[1]}}}"
    if inner in PLACES or inner.removeprefix("user_config.") in inputs:
        return found[2]
    default = re.fullmatch(r"\$\{\w+(:-[^}]*)\}", found[2])
    return f"${{{found[1]}{default[1] if default else ''}}}"


def _is_proxy(variable: str) -> bool:
    """Left empty, it switches the user's proxy off."""
    return variable.upper().endswith("_PROXY")


def _is_bare_path(word: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*(/[\w.-]+)+", word))


def _is_relative(word: str) -> bool:
    return word.startswith("./") or _is_bare_path(word)


def _needs_a_project(command: str, args: Sequence[Template]) -> bool:
    """Whether it names a path that the plugin does not have, as `php artisan` does."""
    words = [render(each, lambda slot: "$", str) for each in args]
    program = program_name(command)
    if "$" in command or any(ROOT in each for each in args):
        return False
    if any(word == "." or word.startswith("./") for word in words):
        return True
    if _INTERPRETERS.fullmatch(program):
        return bool(words and re.fullmatch(r"\w[\w./-]*", words[0]))
    return bool(_PROJECT_RUNNERS.match(" ".join((program, *words))))
