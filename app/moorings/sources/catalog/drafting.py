"""Writes a catalog entry as an entry of config.yaml, and moves that to a newer pin."""

import glob
import os
import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import Any

from moorings.base.jsontypes import JsonObject, one_or_many
from moorings.installs.package import command_line, mentions, starts_from
from moorings.settings.draft import Draft
from moorings.settings.hosts import usual_form
from moorings.settings.model import HealthCall, SandboxRules, ServerSettings
from moorings.setup.inputs import VARIABLE, Answers
from moorings.sources.catalog.model import INPUT_REFERENCE, ONLY_IF, CatalogEntry, inputs_named_in


def draft_for(entry: CatalogEntry, answers: Answers, name: str) -> Draft:
    """Fill in answers that have been checked."""
    texts = first_of(answers)
    secrets: dict[str, str] = {}
    for item in entry.inputs:
        if item.secret and item.key in texts and not VARIABLE.fullmatch(texts[item.key]):
            secrets[item.variable] = re.sub(r"(?i)^bearer\s+", "", texts[item.key])
            texts[item.key] = f"${{{item.variable}}}"
    return Draft(name, _config(entry, texts), secrets)


def first_of(answers: Answers) -> dict[str, str]:
    return {key: values[0] for key, values in answers.items() if values}


def _config(entry: CatalogEntry, answers: Mapping[str, str]) -> JsonObject:
    launch = entry.launch
    if entry.transport == "http":
        config = {"url": _filled(launch.url, answers), "headers": _filled(launch.headers, answers)}
    else:
        words = command_line(entry.package, entry.pin) if entry.package else [launch.command]
        for group in launch.args:
            if switch := ONLY_IF.fullmatch(group[0]):
                words += group[1:] if answers.get(switch[1]) == "true" else ()
            elif _answered(group, answers):
                words += _filled(group, answers)
        config = {"command": words[0], "args": words[1:], "env": _filled(launch.env, answers)}
    config = {key: value for key, value in config.items() if value}
    config |= _filled(entry.settings, answers)
    if entry.health and _answered(entry.health.tool, answers):
        config["health"] = _filled(_health_keys(entry.health), answers)
    return config if entry.provenance == "registry" else config | {"catalog": entry.pin}


def grants_for(entry: CatalogEntry, answers: Mapping[str, str]) -> SandboxRules:
    """Its sandbox for these answers. A file such as ~/.gitconfig is granted only if it is there."""
    profile = entry.sandbox or SandboxRules()
    read, write, hosts = (
        tuple(_filled(each, answers) for each in items if _answered(each, answers))
        for items in vars(profile).values()
    )
    fixed = [each for each in (*profile.read, *profile.write) if "${" not in each]
    missing = {each for each in fixed if not os.path.exists(os.path.expanduser(each))}
    read, write = (tuple(e for e in paths if e not in missing) for paths in (read, write))
    return SandboxRules(read, write, tuple(filter(None, map(usual_form, hosts))))


def regranted(
    entry: CatalogEntry, held: SandboxRules, old: Mapping[str, str], new: Mapping[str, str]
) -> SandboxRules:
    """What follows from an answer changes with it. The user's own grants stay."""
    before, after = (vars(grants_for(entry, each)).values() for each in (old, new))
    return SandboxRules() + SandboxRules(
        *(
            (*(e for e in has if e in now or e not in was), *(e for e in now if e not in was))
            for has, was, now in zip(vars(held).values(), before, after, strict=True)
        )
    )


def _health_keys(health: HealthCall) -> JsonObject:
    defaults = vars(HealthCall(tool=""))
    return {key: value for key, value in vars(health).items() if value != defaults[key]}


def _answered(value: object, answers: Mapping[str, str]) -> bool:
    return inputs_named_in(value) <= answers.keys()


def _filled(value: object, answers: Mapping[str, str]) -> Any:
    """Copy a value with the answers in it. A key whose text lacks its answer is left out."""
    if isinstance(value, str):
        return INPUT_REFERENCE.sub(lambda found: answers.get(found[1], ""), value)
    if isinstance(value, Mapping):
        return {
            key: _filled(item, answers)
            for key, item in value.items()
            if not isinstance(item, str) or _answered(item, answers)
        }
    if isinstance(value, list | tuple):
        return [_filled(item, answers) for item in value]
    return value


def installed_version(server: ServerSettings) -> str:
    return (server.catalog or "").partition("@")[2]


def has_update(entry: CatalogEntry | None, server: ServerSettings) -> bool:
    id, _, version = (server.catalog or "").partition("@")
    if not entry or not entry.package or id.lower() != entry.id.lower() or not version:
        return False
    return is_newer(entry.version, version) and starts_from(server, f"{id}@{version}")


def move_to_pin(config: JsonObject, entry: CatalogEntry, old_tools: Collection[str]) -> None:
    """Point an entry of config.yaml at the new install. The user's own choices stay."""
    assert entry.package
    old, program = str(config.get("catalog")), command_line(entry.package, entry.pin)[-1]
    args = list(config.get("args") or ())
    if entry.runtime == "python" and mentions(str(config.get("command")), old):
        config["command"] = program
    elif (at := next((n for n, a in enumerate(args) if mentions(str(a), old)), None)) is not None:
        config["args"] = [*args[:at], program, *args[at + 1 :]]
    config["catalog"] = entry.pin
    _switch_off_newcomers(config, entry, old_tools)


def _switch_off_newcomers(
    config: JsonObject, entry: CatalogEntry, old_tools: Collection[str]
) -> None:
    """A destructive tool that arrives with the update starts off, as it would on a new install."""
    rules = config.get("tools") or {}
    if not isinstance(rules, dict) or rules.get("include") is not None:
        return
    have = one_or_many(rules.get("exclude"))
    new = [
        rule
        for rule in entry.settings.get("tools", {}).get("exclude", ())
        if rule not in have
        and not any(t == rule or (glob.has_magic(rule) and fnmatchcase(t, rule)) for t in old_tools)
    ]
    if new:
        config["tools"] = rules | {"exclude": [*have, *new]}


def is_newer(version: str, than: str) -> bool:
    return _order(version) > _order(than)


def _order(version: str) -> tuple[list[int], int, list[str]]:
    """Orders npm's and PyPI's versions alike: 1.0a2 < 1.0-beta.10 < 1.0 < 1.0.post1 < 1.0.1."""
    found = re.match(r"(\d+(?:\.\d+)*)?([^+]*)", version)
    assert found
    numbers = [int(part) for part in re.findall(r"\d+", found[1] or "")]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    words = [w.zfill(12) if w.isdigit() else w for w in re.findall(r"\d+|[a-z]+", found[2].lower())]
    return numbers, 1 if not words else 2 if words[0] == "post" else 0, words
