"""Works out what a set-up adds to the settings, and what it changes in them."""

import copy
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from moorings.apps.entries.naming import free_name
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject, as_object
from moorings.secrets.spotting import extract_secrets
from moorings.settings.keys import SCOPES
from moorings.settings.model import OPTIONS
from moorings.settings.references import Reference, fill, map_strings
from moorings.settings.store import MAX_NAME_LENGTH
from moorings.settings.variables import BUILT_IN
from moorings.settings.yaml_edit.reading import same
from moorings.sources.setups.file import variables_in
from moorings.sources.setups.paths import portable, portable_entry

State = Literal["new", "changed", "same"]


@dataclass(frozen=True)
class PlacedEntry:
    """Where one of the file's connectors goes."""

    name: str  # here
    entry: JsonObject  # as it would be written
    state: State


def place(
    theirs: Mapping[str, JsonObject], ours: JsonObject, taken: Collection[str], home: Home
) -> dict[str, PlacedEntry]:
    """One that is here already takes the file's options. Nothing here gets another command.

    If another connector has its name, it gets a number, and is found under that the next time.
    """
    placed: dict[str, PlacedEntry] = {}
    for name, entry in theirs.items():
        stem, used = name[: MAX_NAME_LENGTH - 3], {each.name for each in placed.values()}
        numbered = (
            e for e in ours if re.fullmatch(rf"{re.escape(stem)}-\d+", e) and e not in theirs
        )
        suspects = [each for each in (name, *numbered) if each in ours and each not in used]
        wanted = _outline(entry, home)
        if twin := next((e for e in suspects if same(_outline(ours[e], home), wanted)), None):
            merged = with_options(ours[twin], entry, home)
            placed[name] = PlacedEntry(
                twin, merged, "same" if same(merged, ours[twin]) else "changed"
            )
        else:
            others = {*ours, *taken, *used}
            new = free_name(stem, {*others, *theirs, stem}) if name in others else name
            placed[name] = PlacedEntry(new, entry, "new")
    return placed


def with_options(ours: JsonObject, theirs: JsonObject, home: Home) -> JsonObject:
    """An option that needs a variable stays as it is, since nobody was asked about that."""
    merged = copy.deepcopy(ours)
    for key in OPTIONS:
        old, new = ({key: each.get(key)} for each in (ours, theirs))
        if same(_unnamed(old, home), _unnamed(new, home)) or variables_in(new):
            continue
        if new[key] is None:
            del merged[key]
        else:
            merged[key] = copy.deepcopy(new[key])
    return merged


def with_local_keys(theirs: JsonObject, ours: JsonObject, home: Home) -> JsonObject:
    """The file's scopes, with each project's folder spelt as it is here already."""
    scopes = {
        section: as_object(as_object(theirs.get("moorings")).get(section)) for section in SCOPES
    }
    here = as_object(as_object(ours.get("moorings")).get("projects"))
    spelt = {portable(key, home).rstrip("/"): key for key in here}
    projects = scopes["projects"].items()
    scopes["projects"] = {spelt.get(portable(k, home).rstrip("/"), k): v for k, v in projects}
    return {"moorings": scopes}


def _outline(entry: object, home: Home) -> JsonObject:
    """What it runs or contacts, whatever its secrets are called and whichever pin it has."""
    fixed = {key: value for key, value in as_object(entry).items() if key not in OPTIONS and value}
    pin = str(fixed.get("catalog") or "\0")
    unpinned: JsonObject = map_strings(
        _unnamed(fixed, home), lambda text: text.replace(pin, pin.partition("@")[0])
    )
    return unpinned


def _unnamed(entry: JsonObject, home: Home) -> JsonObject:
    def blank(reference: Reference) -> str:
        return f"${{{reference.name if reference.name in BUILT_IN else ''}}}"

    plain = extract_secrets("", portable_entry(entry, home))[0]
    unnamed: JsonObject = map_strings(plain, lambda text: fill(text, blank))
    return unnamed
