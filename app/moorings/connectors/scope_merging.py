"""Carries what apps and projects are offered from one set of settings into another."""

import copy
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject, as_object, dig, one_or_many
from moorings.connectors.guards import filter_of, is_read_only, named_in
from moorings.settings.keys import SCOPES, keys_of
from moorings.settings.model import AppProfile, Scope
from moorings.settings.summary import shown
from moorings.tools.names import legal, may_belong_to, toolset_name
from moorings.tools.switches import is_on

_NAMING_CONNECTORS = ("notes", "pinned")
_FOR_THE_WHOLE_APP = [
    key for key in keys_of(AppProfile) if key not in (*keys_of(Scope), *_NAMING_CONNECTORS)
]


def merge_scopes(
    into: JsonObject,
    source: JsonObject,
    names: Mapping[str, str],
    others: Collection[str],
    *,
    whole: bool = True,
) -> None:
    """Give the connectors in `names`, from their name in `source` to that in `into`, their scopes.

    The `others` in `into` stay in each app, and no `without` is dropped. Unless it is `whole`,
    what concerns an app as such, as `read_only` does, is left behind.
    """
    for section, key, theirs in scopes_in(source):
        before = as_object(dig(into, "moorings", section, key))
        ours = copy.deepcopy(before)
        _merge(ours, theirs, names, others, whole)
        if ours != before:
            preferences = into["moorings"] = as_object(into.get("moorings"))
            preferences[section] = as_object(preferences.get(section)) | {key: ours}


def scopes_in(document: JsonObject) -> Iterator[tuple[str, str, JsonObject]]:
    """Raises UsageError for one that cannot be read, since leaving it out would lift it."""
    for section in SCOPES:
        scopes = dig(document, "moorings", section)
        _require_map(scopes, f"moorings.{section}")
        for key, scope in as_object(scopes).items():
            label = f"moorings.{section}.{shown(key)}"
            _require_map(scope, label)
            _require_map(dig(scope, "tools"), f"{label}.tools")
            for part in ("only", "without"):
                if not all(isinstance(each, str) for each in one_or_many(dig(scope, part))):
                    raise UsageError(f"“{label}.{part}” should be a list such as [mcp-git].")
            yield section, key, as_object(scope)


def _require_map(value: Any, label: str) -> None:
    if value and not isinstance(value, dict):
        raise UsageError(f"“{label}” should be a map, so its guards cannot be carried over.")


def _merge(
    ours: JsonObject,
    theirs: JsonObject,
    names: Mapping[str, str],
    others: Collection[str],
    whole: bool,
) -> None:
    def listed(key: str) -> list[str]:
        return [new for old, new in names.items() if old in named_in(theirs, key)]

    def add(key: str, members: Iterable[str]) -> None:
        if new := [each for each in dict.fromkeys(members) if each not in named_in(ours, key)]:
            ours[key] = [*one_or_many(ours.get(key)), *map(toolset_name, new)]

    add("without", listed("without"))
    if theirs.get("only") is not None:
        if ours.get("only") is None and whole:
            ours["only"] = [toolset_name(each) for each in others]
        if ours.get("only") is None:
            add("without", (each for each in names.values() if each not in listed("only")))
        else:
            add("only", listed("only"))
    if whole and is_read_only(theirs) and not is_read_only(ours):
        ours["read_only"] = True
    pinned = one_or_many(ours.get("pinned"))
    if pins := [each for each in dict.fromkeys(_pins(theirs, names, whole)) if each not in pinned]:
        ours["pinned"] = [*pinned, *pins]
    _merge_the_rest(ours, theirs, names, whole)


def _merge_the_rest(
    ours: JsonObject, theirs: JsonObject, names: Mapping[str, str], whole: bool
) -> None:
    for old, new in names.items():
        if (rules := dig(theirs, "tools", old)) is not None:
            ours["tools"] = as_object(ours.get("tools")) | {new: copy.deepcopy(rules)}
        if note := dig(theirs, "notes", old):
            ours["notes"] = {**as_object(ours.get("notes")), new: dig(ours, "notes", new) or note}
    for key in _FOR_THE_WHOLE_APP if whole else ():
        if theirs.get(key) is not None:
            ours.setdefault(key, theirs[key])
    if whole and theirs.get("skills") is not None:
        ours["skills"] = _narrower(ours.get("skills"), theirs["skills"])


def _narrower(ours: Any, theirs: Any) -> Any:
    """Switches under which only that is on which both have on."""
    if ours is None or ours == theirs:
        return copy.deepcopy(theirs)
    both = (filter_of(ours), filter_of(theirs))
    if all(each.include is None for each in both):
        return {"exclude": list(dict.fromkeys((*both[0].exclude, *both[1].exclude)))}
    listed = dict.fromkeys(name for each in both for name in each.include or ())
    return {"include": [name for name in listed if all(is_on(name, each) for each in both)]}


def _pins(scope: JsonObject, names: Mapping[str, str], whole: bool) -> Iterator[str]:
    for tool in map(str, one_or_many(scope.get("pinned"))):
        owners = [name for name in names if tool.startswith(f"mcp_{legal(name)}_")]
        if owner := max(owners, key=len, default=None):
            yield f"mcp_{legal(names[owner])}_{tool.removeprefix(f'mcp_{legal(owner)}_')}"
        elif any(may_belong_to(tool, e) for e in names) or (whole and not tool.startswith("mcp_")):
            yield tool
