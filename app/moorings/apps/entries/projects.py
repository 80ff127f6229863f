"""Sees from an entry that its server works on a project, or keeps a state for each session."""

import re
from pathlib import Path

from moorings.base.jsontypes import JsonObject
from moorings.base.programs import program_name
from moorings.settings.references import needs_project
from moorings.settings.sharing import PROJECT_FOLDER

_RELATIVE = re.compile(r"(--?[\w-]+=)?\.\.?([\\/].*)?|(?![\w-]+:)\w[\w.\\/-]*\.(py|[mc]?js|ts|jar)")
_FULL = re.compile(r"(--?[\w-]+=)?([\\/~$]|[A-Za-z]:)")
# Unless they are given a folder, these use the one that they start in, or the app's roots.
_OF_A_PROJECT = re.compile(
    r"mcp[-_]server[-_](git|filesystem)\b|server-filesystem|git-mcp-server|\bserena\b|\bnx-mcp"
    r"|next-devtools-mcp|\bcclsp\b|@pandacss/mcp|task-master-ai|@eslint/mcp|\brepomix\b"
)
# These find the code to run in the folder that they start in.
_OWN_CODE = re.compile(r"(uv|poetry|pipenv|npm|pnpm|yarn|bun|cargo|go|dotnet|bundle) (run|exec) ")
_WITH_A_STATE = re.compile(
    r"playwright|puppeteer|chrome-devtools-mcp|browserbase|browser-use|selenium"
    r"|sequential-?thinking|desktop-commander"
)


def share_as_needed(entry: JsonObject, *, in_open_project: bool) -> list[str]:
    """Give each app its own copy where one copy would not do. Return what to tell the user."""
    if "command" not in entry:
        return []
    words = [entry["command"], *entry.get("args", ())]
    if in_open_project and (_relative_path(entry) or _lacks_a_folder(entry)):
        entry["cwd"] = f"{PROJECT_FOLDER}/{entry.get('cwd', '.')}".removesuffix("/.")
    if needs_project(entry):
        return ["It works on whichever project is open, so each app gets its own copy there."]
    if "share" not in entry and any(map(_WITH_A_STATE.search, words)):
        entry["share"] = "per_client"
        return ["It keeps a state for each session, so each app gets its own copy."]
    return []


def tie_to_project(entry: JsonObject, project: Path | None) -> list[str]:
    """Return why the entry may be better left in its app."""
    if needs_project(entry):
        return []
    if not _relative_path(entry):
        if project and (_lacks_a_folder(entry) or _runs_its_project(entry)):
            entry["cwd"] = str(project)
        return []
    if project is None:
        return ["It has a relative path, which works only from one folder. Set its working folder."]
    entry["cwd"] = str(project / entry.get("cwd", ""))
    return [f"It has a relative path, so it would always run in {entry['cwd']}."]


def _lacks_a_folder(entry: JsonObject) -> bool:
    words = [entry.get("command", ""), *entry.get("args", ())]
    named = next((place for place, e in enumerate(words) if _OF_A_PROJECT.search(e)), None)
    return not (named is None or "cwd" in entry or any(map(_FULL.match, words[named + 1 :])))


def _runs_its_project(entry: JsonObject) -> bool:
    words = [program_name(entry.get("command", "")), *entry.get("args", ())]
    return "cwd" not in entry and bool(_OWN_CODE.match(" ".join(words)))


def _relative_path(entry: JsonObject) -> bool:
    words, cwd = [entry.get("command", ""), *entry.get("args", ())], entry.get("cwd", "")
    if _FULL.match(cwd) or {"--directory", "run"} <= set(words):
        return False
    return bool(cwd or any(map(_RELATIVE.fullmatch, words)) or re.match(r"[\w.-]+[\\/]", words[0]))
