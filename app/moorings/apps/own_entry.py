"""Our one entry in an app's settings: how it is written, recognised and judged."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moorings.apps.entries.values import as_text, is_off
from moorings.apps.known import App
from moorings.apps.launcher import Launcher
from moorings.apps.model import AppState
from moorings.base.home import DEFAULT_PROFILE, Home
from moorings.base.jsontypes import JsonObject, as_list, as_object, dig
from moorings.base.programs import program_name
from moorings.settings.fields import as_number

NAME = "moorings"
CALL_SECONDS = 600  # a connector's usual time limit, and as long again for an approval
# Every app's keys that say how a server is started or reached.
_LAUNCH_KEYS = re.compile(
    r"type|transport(Type)?|command|cmd|args|cwd|env(s|ironment|_vars|_keys|File)?"
    r"|(http|server)?[uU]rl|uri|(env_)?(http_)?headers(Helper|_helper)?|bearer_token(_env_var)?"
    r"|o?auth|oauth_resource|scopes|authProviderType|target(Audience|ServiceAccount)|ssl_verify"
    r"|client_(cert|key)|identity_header|skip_preflight"
)


def other_keys(raw: JsonObject) -> JsonObject:
    return {key: value for key, value in raw.items() if not _LAUNCH_KEYS.fullmatch(str(key))}


def with_time_limit(app: App, raw: JsonObject, seconds: float, *, nested: bool) -> JsonObject:
    """The entry with a time limit of at least so long. OpenCode 2 has it `nested`."""
    if (limit := app.time_limit) is None:
        return raw
    scale = 1000 if app.dialect.timeout_unit == "ms" else 1
    holder, key = (as_object(raw.get(limit.key)), "execution") if nested else (raw, limit.key)
    wanted = math.ceil(min(seconds, limit.most) * scale)
    if nested and key not in holder:
        return raw  # by default it waits for hours
    if (as_number(holder.get(key)) or limit.default * scale) >= wanted:
        return raw
    return raw | {limit.key: holder | {key: wanted} if nested else wanted}


def is_ours(raw: Any) -> bool:
    """True for any entry that starts Moorings' gateway, whatever its name and whoever wrote it."""
    words = _words(raw)
    before = words[: words.index("stdio")] if "stdio" in words else []
    return any(program_name(word).split("@")[0] in (NAME, "mooringsw") for word in before)


def only_name(raw: Any) -> str | None:
    """The `--only` of an entry of ours, which then stands in place of one server."""
    return _option(_words(raw), "--only") if is_ours(raw) else None


def own_choices(raw: Any) -> tuple[bool, frozenset[str] | None]:
    """The `--search` and `--toolsets` of an entry of ours."""
    words = _words(raw)
    listed = _option(words, "--toolsets")
    return "--search" in words, frozenset(map(str.strip, listed.split(","))) if listed else None


@dataclass(frozen=True)
class OwnEntry:
    home: Home
    launcher: Launcher

    def for_app(self, app: App, present: JsonObject | None = None) -> JsonObject:
        """Build the entry, keeping what the user added to the one that is there."""
        present = present or {}
        env = {key: value for key, value in _env(present).items() if key != "MOORINGS_HOME"}
        entry = self.launch(app, _added_options(_words(present)), env)
        if app.id == "goose":
            entry = {"enabled": True, "name": NAME, "description": "Moorings", **entry}
        replaced = (*entry, "enabled", "disabled", "transport")
        added = {key: value for key, value in present.items() if key not in replaced}
        return {key: value for key, value in entry.items() if value} | added

    def in_place_of(self, app: App, raw: JsonObject, only: str) -> JsonObject:
        """The app's own entry, with nothing changed but how its server is started or reached."""
        launch = self.launch(app, ["--only", only], {})
        if "${workspace" in as_text(raw.get("cwd")):  # this tells Moorings the project
            launch["cwd"] = raw["cwd"]
        return {key: value for key, value in launch.items() if value} | other_keys(raw)

    def launch(self, app: App | None, options: list[str], env: JsonObject) -> JsonObject:
        profile = [] if self.home.profile == DEFAULT_PROFILE else ["--profile", self.home.profile]
        app_id = app.id if app else ""
        named = ["--app", app_id] if app else []
        command, args = str(self.launcher.path), [*profile, "stdio", *named, *options]
        if self.launcher.needs_home:
            env = env | {"MOORINGS_HOME": str(self.home.root)}
        if app_id == "opencode":
            return {"type": "local", "command": [command, *args], "environment": env}
        if app_id == "goose":
            return {"type": "stdio", "cmd": command, "args": args, "envs": env}
        kind = {"type": "stdio"} if app_id in ("claude-code", "vscode") else {}
        return {**kind, "command": command, "args": args} | ({"env": env} if env or app else {})

    def judge(self, app: App, raw: JsonObject) -> tuple[AppState, str]:
        """Say whether an entry of ours leads to this profile, and if not, why."""
        words = _words(raw)
        is_launcher = words[0] == str(self.launcher.path)
        root = _env(raw).get("MOORINGS_HOME")
        profile = _option(words, "--profile") or DEFAULT_PROFILE
        if root and Path(str(root)).expanduser().resolve() != self.home.root.resolve():
            return AppState.ELSEWHERE, f"It uses the Moorings home at {root}."
        if not root and self.launcher.needs_home and not is_launcher:
            return AppState.ELSEWHERE, "It uses the usual Moorings home, not this one."
        if profile != self.home.profile:
            return AppState.ELSEWHERE, f"It uses the profile “{profile}”."
        problems = {
            f"It starts {words[0]}, not Moorings' launcher.": not is_launcher,
            "Moorings' launcher is gone.": not self.launcher.path.exists(),
            "It does not name this Moorings home.": self.launcher.needs_home and not root,
            "It does not say which app it is.": _option(words, "--app") != app.id,
            f"It is switched off in {app.title}.": is_off(raw.get("enabled"))
            or raw.get("disabled"),
        }
        problem = next((text for text, holds in problems.items() if holds), None)
        return (AppState.STALE, problem) if problem else (AppState.CONNECTED, "")


def _launch(raw: Any) -> JsonObject:
    nested = dig(raw, "transport")
    return nested if isinstance(nested, dict) else as_object(raw)


def _words(raw: Any) -> list[str]:
    launch = _launch(raw)
    command = launch.get("command") or launch.get("cmd") or []
    if isinstance(command, dict):
        launch = command
        command = launch.get("path")
    words = command if isinstance(command, list) else [command]
    return [as_text(word) for word in (*words, *as_list(launch.get("args")))]


def _env(raw: JsonObject) -> JsonObject:
    maps = (_launch(raw).get(key) for key in ("env", "envs", "environment"))
    return next((env for env in maps if isinstance(env, dict)), {})


def _option(words: list[str], name: str) -> str | None:
    parts = [part for word in words for part in word.split("=", 1)]
    return parts[parts.index(name) + 1] if name in parts[:-1] else None


def _added_options(words: list[str]) -> list[str]:
    rest = words[words.index("stdio") + 1 :] if "stdio" in words else []
    ours = ("--app", "--profile")
    pairs = zip(["", *rest], rest, strict=False)
    return [word for before, word in pairs if before not in ours and word.split("=")[0] not in ours]
