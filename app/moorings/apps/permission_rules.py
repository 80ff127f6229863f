"""Each app's permission rules and allow-lists that name a server."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from moorings.apps.entries.filters import tool_names
from moorings.apps.files.documents import AppFile
from moorings.apps.known import App
from moorings.apps.machine import AppPaths
from moorings.apps.model import PermissionRule
from moorings.apps.own_entry import NAME
from moorings.base.errors import MooringsError
from moorings.base.jsontypes import JsonObject, as_list, as_object, dig

Effect = Literal["allow", "ask", "deny"]
_EFFECTS: dict[str, Effect] = {
    **dict.fromkeys(("allow", "always_allow", "approve", "auto", "True"), "allow"),
    **dict.fromkeys(("ask", "ask_user", "ask_before", "confirm", "prompt"), "ask"),
    **dict.fromkeys(("deny", "never_allow", "False"), "deny"),
}
_CLAUDE_SETTINGS = ("{claude}/settings.json", "{claude}/settings.local.json")
_CLAUDE_IN_PROJECT = (".claude/settings.json", ".claude/settings.local.json")
_MOST_PROJECTS = 200
_DEVIN_SETTINGS = "{devin}/config.json"
_HOOK_PREFIXES = {"gemini": "mcp_{}_", "opencode": "(?<![\\w-]){}_"}
_QUOTED = re.compile(r"""(?<=["'`/])\^?[\w-]+_[^"'`/\s]*(?=["'`/])""")  # text, or a pattern


@dataclass(frozen=True)
class _Line:
    """A rule, before we know whether it names the server."""

    effect: Any
    text: str
    file: Path
    everywhere: bool = True
    subject: str | None = None  # where the text does not itself hold the server and tool
    new_form: str = ""


class PermissionRules:
    def __init__(self, app: App, document: AppFile, machine: AppPaths | None) -> None:
        """With no machine, only the rules in the document itself count."""
        self._app, self._machine, self._document = app, machine, document
        self.problems: list[str] = []  # files whose rules are unknown
        self._lines = list(_READERS[app.id](self)) if app.id in _READERS else []
        self._hooks = list(self._hook_matchers())

    def naming(self, name: str, raw: JsonObject) -> tuple[PermissionRule, ...]:
        # Apps put _ for what they cannot have in a name, or drop it.
        server = re.sub(r"[^A-Za-z0-9-]+", lambda _: r"[\W_]*", name)
        pattern = re.compile(_SUBJECTS.get(self._app.id, "{}(?::(.+))?").format(server), re.I)
        rules = list(self._in_entry(raw))
        named = re.compile(
            _HOOK_PREFIXES.get(self._app.id, "mcp__{}(?:__|(?![\\w-]))").format(server), re.I
        )
        for matcher, file in self._hooks:
            if found := named.search(matcher):
                rules.append(PermissionRule("hook", "*", matcher, file, spelt=found[0]))
            elif self._app.id != "opencode":  # it may still fit some of the server's tools
                rules.append(PermissionRule("hook", "*", matcher, file))
        for line in self._lines:
            effect = _EFFECTS.get(str(line.effect))
            if effect and (found := pattern.fullmatch(line.subject or line.text)):
                where = line.text, line.file, line.everywhere
                rules.append(PermissionRule(effect, found[1] or "*", *where, line.new_form))
        allowed = _texts(dig(self._document.data, "mcp", "allowed"))
        if self._app.id == "gemini" and allowed and name not in allowed:
            text = f"mcp.allowed lacks {name}"
            rules.append(PermissionRule("deny", "*", text, self._document.file))
        return tuple(rules)

    def _in_entry(self, raw: JsonObject) -> Iterator[PermissionRule]:
        file = self._document.file
        for key in ("autoApprove", "alwaysAllow"):
            yield from (
                PermissionRule("allow", t, f"{key}: {t}", file) for t in tool_names(raw.get(key))
            )
        if raw.get("trust") is True:
            yield PermissionRule("allow", "*", "trust: true", file)
        modes = [("*", "default_tools_approval_mode", raw.get("default_tools_approval_mode"))]
        modes += [
            (tool, "tools.{}.approval_mode", dig(settings, "approval_mode"))
            for tool, settings in _items(raw, "tools")
        ]
        for tool, key, mode in modes:
            if effect := _EFFECTS.get(str(mode)):
                new_form = f'mcp_servers.{NAME}.{key} = "{mode}"'
                yield PermissionRule(
                    effect, tool, f"{key.format(tool)}: {mode}", file, True, new_form
                )

    def _files(self, *patterns: str) -> list[Path]:
        machine = self._machine
        return [file for each in patterns for file in machine.matches(each)] if machine else []

    def _read(self, *patterns: str) -> Iterator[AppFile]:
        for file in self._files(*patterns):
            try:
                yield AppFile.read(file)
            except MooringsError as error:
                self.problems += [str(error)] * (str(error) not in self.problems)

    def _in_projects(self, *endings: str) -> Iterator[AppFile]:
        """Claude Code's file names the projects that it has been used in."""
        folders = [name for name, _ in _items(self._document.data, "projects")]
        for folder in folders[:_MOST_PROJECTS] if self._machine else ():
            for ending in endings:
                with suppress(MooringsError):
                    yield AppFile.read(Path(folder, ending), "json")

    def _hook_matchers(self) -> Iterator[tuple[str, Path]]:
        documents = [self._document] if self._app.id in ("gemini", "codex", "hermes") else []
        if self._app.id == "claude-code":
            documents = [*self._read(*_CLAUDE_SETTINGS), *self._in_projects(*_CLAUDE_IN_PROJECT)]
        elif self._app.id == "codex":
            documents += self._read("{codex}/hooks.json")
        elif self._app.id == "windsurf":  # as Devin Desktop, it runs Claude Code's hooks too
            documents += self._read(_DEVIN_SETTINGS, *_CLAUDE_SETTINGS)
        elif self._app.id == "opencode":
            yield from self._names_in_plugins()
        for document in documents:
            for _, groups in _items(document.data, "hooks"):
                matchers = (dig(group, "matcher") for group in as_list(groups))
                yield from ((each, document.file) for each in matchers if isinstance(each, str))

    def _names_in_plugins(self) -> Iterator[tuple[str, Path]]:
        """OpenCode's hooks are code, so take whatever in it may be a tool's name."""
        for file in self._files("{xdg}/opencode/plugin*/*.[jt]s"):
            with suppress(OSError):
                if "tool.execute" in (code := file.read_text("utf-8", "replace")):
                    yield from ((each, file) for each in dict.fromkeys(_QUOTED.findall(code)))

    def _permissions(self, *patterns: str) -> Iterator[_Line]:
        for document in self._read(*patterns):
            for effect, texts in _items(document.data, "permissions"):
                yield from (_Line(effect, text, document.file) for text in _texts(texts))
            yield from _listed(document, "allow", "mcpAllowlist")
            for key, effect in (("allowedMcpServers", "allow"), ("deniedMcpServers", "deny")):
                for item in as_list(document.data.get(key)):
                    name = dig(item, "serverName")
                    new_form = f"{key}: {NAME}" if effect == "allow" else ""
                    yield _Line(
                        effect, f"{key}: {name}", document.file, True, f"mcp__{name}", new_form
                    )

    def _claude_code(self) -> Iterator[_Line]:
        yield from self._permissions(*_CLAUDE_SETTINGS)
        for document in self._in_projects(*_CLAUDE_IN_PROJECT):
            for effect, texts in _items(document.data, "permissions"):
                yield from (_Line(effect, text, document.file, False) for text in _texts(texts))
        for folder, project in _items(self._document.data, "projects"):
            for name in _texts(dig(project, "disabledMcpServers")):
                text = f"{name} is off in {folder}"
                yield _Line("deny", text, self._document.file, False, f"mcp__{name}")

    def _cursor(self) -> Iterator[_Line]:
        return self._permissions(
            "{home}/.cursor/permissions.json", "{home}/.cursor/cli-config.json"
        )

    def _windsurf(self) -> Iterator[_Line]:
        return self._permissions(_DEVIN_SETTINGS)

    def _vscode(self) -> Iterator[_Line]:
        for document in self._read("{settings}/Code/User/settings.json"):
            for tool, may in _items(document.data, "chat.tools.eligibleForAutoApproval"):
                yield _Line("allow" if may else "ask", tool, document.file)

    def _gemini(self) -> Iterator[_Line]:
        for line in _listed(self._document, "allow", "mcp", "allowed"):
            yield replace(line, new_form=f"mcp.allowed: {NAME}")
        yield from _listed(self._document, "deny", "mcp", "excluded")
        yield from _listed(self._document, "allow", "tools", "allowed")
        yield from _listed(self._document, "deny", "tools", "exclude")
        for document in self._read("{gemini}/mcp-server-enablement.json"):
            for name, state in _items(document.data):
                if dig(state, "enabled") is False:
                    yield _Line("deny", f"{name} is disabled", document.file, subject=name)
        for document in self._read("{gemini}/policies/*.toml"):
            for rule in as_list(document.data.get("rule")):
                server = dig(rule, "mcpName")
                always = not (dig(rule, "argsPattern") or dig(rule, "modes"))
                for tool in tool_names(dig(rule, "toolName")) or ["*"]:
                    text = f"{server}__{tool}" if server else tool
                    yield _Line(dig(rule, "decision"), text, document.file, always)

    def _zed(self) -> Iterator[_Line]:
        agent, file = dig(self._document.data, "agent"), self._document.file
        for tool, rule in _items(agent, "tool_permissions", "tools"):
            yield _Line(dig(rule, "default"), tool, file)
        for profile, settings in _items(agent, "profiles"):
            usual = profile == (dig(agent, "default_profile") or "write")
            for server, chosen in _items(settings, "context_servers"):
                for tool, on in _items(chosen, "tools"):
                    text = f"profile {profile}: {server} {tool}"
                    yield _Line(on, text, file, usual, f"mcp:{server}:{tool}")

    def _opencode(self) -> Iterator[_Line]:
        data = self._document.data
        for scope in (data, *(agent for _, agent in _items(data, "agent"))):
            for tool, effect in (*_items(scope, "tools"), *_items(scope, "permission")):
                yield _Line(effect, tool, self._document.file, scope is data)

    def _goose(self) -> Iterator[_Line]:
        for document in self._read("{goose}/permission.yaml"):
            for effect, tools in _items(document.data, "user"):
                yield from (_Line(effect, tool, document.file) for tool in _texts(tools))

    def _hermes(self) -> Iterator[_Line]:
        for platform, names in _items(self._document.data, "platform_toolsets"):
            for name in _texts(names):
                key = f"platform_toolsets.{platform}"
                yield _Line(
                    "allow", f"{key}: {name}", self._document.file, False, name, f"{key}: {NAME}"
                )


_READERS: dict[str, Callable[[PermissionRules], Iterator[_Line]]] = {
    "claude-code": PermissionRules._claude_code,
    "cursor": PermissionRules._cursor,
    "vscode": PermissionRules._vscode,
    "windsurf": PermissionRules._windsurf,
    "gemini": PermissionRules._gemini,
    "zed": PermissionRules._zed,
    "opencode": PermissionRules._opencode,
    "goose": PermissionRules._goose,
    "hermes": PermissionRules._hermes,
}
# How each app writes a server, in place of {}, and perhaps one of its tools.
_SUBJECTS = {
    "claude-code": r"mcp__{}(?:__([^(]+))?",
    "windsurf": r"mcp__{}(?:__(.+))?",
    "cursor": r"(?:Mcp\()?{}:([^)]+)\)?",
    "vscode": r"{}/(.+)",
    "gemini": r"(?:mcp_{0}_|{0}__|{0}$)(.*)",
    "zed": r"mcp:{}:(.+)",
    "opencode": r"{}(?:_(.+)|\*)",
    "goose": r"{}__(.+)",
    "hermes": r"(?:mcp-)?{}()",
}


def denied_tools(rules: tuple[PermissionRule, ...]) -> list[str]:
    denied = (rule.tool for rule in rules if rule.effect == "deny" and rule.everywhere)
    return [tool for tool in dict.fromkeys(denied) if tool != "*"]


def denies_all(rules: tuple[PermissionRule, ...]) -> bool:
    return any(rule.effect == "deny" and rule.everywhere and rule.tool == "*" for rule in rules)


def _items(data: Any, *path: str) -> list[tuple[str, Any]]:
    return [(str(key), value) for key, value in as_object(dig(data, *path)).items()]


def _texts(value: Any) -> list[str]:
    return [item for item in as_list(value) if isinstance(item, str)]


def _listed(document: AppFile, effect: Effect, *path: str) -> Iterator[_Line]:
    for name in _texts(dig(document.data, *path)):
        yield _Line(effect, f"{'.'.join(path)}: {name}", document.file, subject=name)
