"""The one way from another app's entry to a draft of ours, for imports and snippets alike."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moorings.apps.entries.dialects import Dialect, EntryReader, is_server
from moorings.apps.entries.naming import propose_name, variable_name
from moorings.apps.entries.projects import share_as_needed, tie_to_project
from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.secrets.spotting import extract_secrets, is_placeholder
from moorings.settings.draft import Draft, makes_tool_names
from moorings.settings.references import map_strings

_REFERENCE = re.compile(r"(\$\{[^}]*\})")

_WANTED = r"(?:token|key|secret|password|pat|id|url|name|username|email|host|string)"

_BLANK = re.compile(
    r"<<?[A-Za-z][\w .'/-]*>>?"
    r"|\{\{ ?[A-Za-z][\w .-]*\}\}"
    rf"|[\[{{](?:[A-Za-z]+[ _-])*(?:api)?{_WANTED}(?:[ _-]here)?[\]}}]"
    r"|(?<![\w.-])(?:[a-z]{2,8}[_-]){0,2}(?:"
    rf"(?:your|insert|paste|enter)(?:[ _-]?[a-z0-9]+){{0,5}}?[ _-]?{_WANTED}"
    r"(?:[ _-](?:goes[ _-])?here)?"
    r"|(?:[a-z]+[_-])+here|(?:replace|change)[_-]?me|x{4,}|(?<=[_-])(?:xxx|\.\.\.|…)|\*{4,}"
    r")(?![\w.-])"
    r"|(?<![\w.-])(?-i:YOUR[_-][A-Z0-9_-]+)",
    re.IGNORECASE,
)

_EXAMPLE_LOGIN = re.compile(r"(?i)://(my|your_?)?user(_?name)?:(my|your_?)?pass(word)?@")

_FILLER = re.compile(r"\b(your|insert|paste|enter|goes|here|replace|change|me|x{3,})\b")

_CREDENTIAL = re.compile(r"(token|key|secret|password)$", re.IGNORECASE)

_ONLY_AN_EXAMPLE = "the text has only an example there"


class Questions:
    """Collects the values that the user must supply for one server."""

    def __init__(self, server: str, inputs: Mapping[str, JsonObject]) -> None:
        self._server = server
        self._inputs = inputs
        self.asked: dict[str, str] = {}  # variable -> a sentence about it

    def ask(self, label: str, why: str) -> str:
        name = variable_name(self._server, label)
        self.asked.setdefault(name, f"Moorings will ask for {name}: {why}.")
        return f"${{{name}}}"

    def rewrite_variables(self, text: str, *, bare: bool) -> str:
        """`bare` is for shells and Gemini CLI, which also expand `$NAME` and `%NAME%`."""
        text = re.sub(r"\$\{input:([^}]+)\}", lambda found: self._input(found[1]), text)
        text = re.sub(r"\$?\{(file|command|config):([^}]+)\}", self._foreign, text)
        text = re.sub(r"\$?\{env:\s*([^}]+)\}", r"${\1}", text)
        text = text.replace("${workspaceRoot}", "${workspaceFolder}")
        text = re.sub(r"^(Bearer )?\$([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)$", r"\1${\2}", text)
        if bare:
            text = re.sub(r"(?<!\w)\$(?:env:)?([A-Za-z_]\w*)", r"${\1}", text)
            text = re.sub(r"%(?![0-9A-F]{2}%)([A-Z_][A-Z0-9_]+)%", r"${\1}", text)
        return text

    def fill_blanks(self, entry: JsonObject) -> None:
        """Replace what a README left for the reader, such as `<YOUR_TOKEN>`."""
        for key, value in entry.get("env", {}).items():
            entry["env"][key] = self._blanks(value, key)
        for key, value in entry.get("headers", {}).items():
            label = "API_KEY" if key.lower() == "authorization" else re.sub("(?i)^x-", "", key)
            entry["headers"][key] = self._blanks(value, label)
        args = entry.get("args", [])
        for index, value in enumerate(args):
            option = re.fullmatch(r"--([\w-]+)", args[index - 1]) if index else None
            args[index] = self._blanks(value, option[1] if option else "")
        if "url" in entry:
            entry["url"] = self._blanks(entry["url"], "")

    def _blanks(self, text: str, label: str) -> str:
        if _CREDENTIAL.search(label) and is_placeholder(text) and "$" not in text:
            return self.ask(label, _ONLY_AN_EXAMPLE)

        def replace(found: re.Match[str]) -> str:
            before = found.string[: found.start()]
            whole = re.fullmatch(r"(\w+ )?", before) and found.end() == len(found.string)
            key = re.search(r"([\w-]+)=$", before)
            words = _FILLER.sub("", re.sub(r"[\W_]+", " ", found.group().lower())).strip()
            name = label if whole and label else key[1] if key else words or label
            return self.ask(name, _ONLY_AN_EXAMPLE)

        if example := _EXAMPLE_LOGIN.search(text):
            user, password = (self.ask(e, _ONLY_AN_EXAMPLE) for e in ("USER", "PASSWORD"))
            text = f"{text[: example.start()]}://{user}:{password}@{text[example.end() :]}"
        if len(text) > 2000 or "</" in text:  # a document, whose tags are not blanks
            return text
        parts = _REFERENCE.split(text)
        parts[::2] = [_BLANK.sub(replace, part) for part in parts[::2]]
        return "".join(parts)

    def _input(self, key: str) -> str:
        declared = self._inputs.get(key, {})
        default = declared.get("default")
        if isinstance(default, str) and default and not declared.get("password"):
            return default
        return self.ask(
            key, str(declared.get("description") or "the app prompts for it").rstrip(".")
        )

    def _foreign(self, found: re.Match[str]) -> str:
        kind, source = found.groups()
        label = re.split(r"[\\/]", source)[-1]
        origin = "the file" if kind == "file" else f"its {kind}"
        return self.ask(label, f"the app takes it from {origin} {source}")


@dataclass(frozen=True)
class Translation:
    draft: Draft
    asks: tuple[str, ...]  # variables that the user must supply
    stays: tuple[str, ...]  # why it may work only where it is now


def translate(
    name: str,
    raw: Any,
    dialect: Dialect,
    inputs: Mapping[str, JsonObject] | None = None,
    project: Path | None = None,
    *,
    starts_in_project: bool = False,
) -> Translation:
    """Raise `UsageError` for an entry that is no server. With no name, one is proposed.

    The entry is either of one `project`, or of an app that `starts_in_project` whichever is open.
    """
    if not is_server(raw):
        raise UsageError(f"“{name}” has no command or address, so only its own app can run it.")
    reader = EntryReader(name, copy.deepcopy(raw), dialect)
    entry = reader.read()
    name = name.strip()
    if any(map(str.isalnum, name)) and not makes_tool_names(name):
        reader.warnings.append(f"Tools’ names have only Latin letters, so “{name}” is its label.")
        name, entry = "", {"label": name} | entry
    name = name or propose_name(entry)
    questions = Questions(name, inputs or {})
    entry = map_strings(
        entry, lambda t: questions.rewrite_variables(t, bare=dialect.bare_variables)
    )
    questions.fill_blanks(entry)
    entry, changes = _use_own_variables(entry)
    changes += share_as_needed(entry, in_open_project=starts_in_project and project is None)
    stays = (*reader.stays, *tie_to_project(entry, project))
    entry, secrets = extract_secrets(name, entry)
    warnings = (
        *reader.warnings,
        *changes,
        *questions.asked.values(),
        *stays,
        *(f"Replace the example path {path}." for path in example_paths(entry)),
    )
    return Translation(Draft(name, entry, secrets, warnings), tuple(questions.asked), stays)


def _use_own_variables(entry: JsonObject) -> tuple[JsonObject, list[str]]:
    """Fill arguments from the entry's own `env`, where Moorings would not look for them."""
    given = args = entry.get("args", [])
    for name, value in entry.get("env", {}).items():
        args = [word.replace(f"${{{name}}}", value) for word in args]
    if args == given:
        return entry, []
    # mcp-remote is set up this way to keep a token off its command line, and we can do its job.
    bridge = r"(?:-y\n)?mcp-remote(?:@\S+)?\n(https?://.+)((?:\n--header\n[\w-]+:.*)+)"
    if not (remote := re.fullmatch(bridge, "\n".join(args))):
        return entry | {"args": args}, []
    rest = {key: value for key, value in entry.items() if key not in ("command", "args", "env")}
    headers = dict(re.findall(r"--header\n([\w-]+): *(.*)", remote[2]))
    direct = {"url": remote[1], "headers": headers} | rest
    return direct, ["Moorings connects to the address itself, without mcp-remote."]


def example_paths(entry: JsonObject) -> list[str]:
    """Those that a README leaves for the reader to replace."""
    example = re.compile(r"(?i)path[\\/]to\b|[\\/]Users[\\/](user_?name|you|your\w+)\b")
    words = (entry.get("command", ""), *entry.get("args", ()), *entry.get("env", {}).values())
    return [word for word in words if example.search(word)]
