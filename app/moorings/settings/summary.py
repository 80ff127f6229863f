"""Says in a sentence what differs between two readings of config.yaml. It quotes no value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from moorings.base.jsontypes import JsonObject, as_object, dig, one_or_many
from moorings.base.phrases import counted, joined, some_of
from moorings.base.visible_text import one_line
from moorings.secrets.spotting import looks_secret
from moorings.settings.keys import SCOPES, SERVERS, keys_of, titles_of
from moorings.settings.model import AppProfile, Preferences, Scope, ServerSettings
from moorings.settings.parsing import parse_server
from moorings.settings.yaml_edit.reading import same

_MOST_CLAUSES = 3
_REACHES = ("command", "args", "url")
_OF_A_CONNECTOR = titles_of(ServerSettings)
_OF_AN_APP = {
    key: title for key, title in titles_of(AppProfile).items() if key not in keys_of(Scope)
}
_PREFERENCES = titles_of(Preferences)

AppTitle = Callable[[str], str]  # from an app's id to what it is called
_Clause = tuple[str, str]  # words with a {} in them, and the name that goes there


@dataclass(frozen=True)
class SettingsChanged:
    """An event, for Activity."""

    summary: str


def summarize(old: JsonObject, new: JsonObject, *, app_title: AppTitle = str) -> str:
    """Such as “Added git; turned off notes and time”."""
    clauses: dict[str, list[str]] = {}
    for words, name in (*_connectors(old, new), *_preferences(old, new, app_title)):
        clauses.setdefault(words, []).append(name)
    said = [words.replace("{}", some_of(names)) for words, names in clauses.items()]
    if len(said) > _MOST_CLAUSES + 1:
        said[_MOST_CLAUSES:] = [f"{len(said) - _MOST_CLAUSES} more changes"]
    sentence = "; ".join(said) or "changed comments or layout"
    return sentence[0].upper() + sentence[1:]


def servers_in(document: JsonObject) -> JsonObject:
    return as_object(document.get(SERVERS))


def renames(old: JsonObject, new: JsonObject) -> dict[str, str]:
    """The connectors that are gone, each with a newcomer that has its command or address."""
    before, after = servers_in(old), servers_in(new)
    newcomers = [name for name in after if name not in before]
    found = {}
    for name in (each for each in before if each not in after):
        reached = [dig(before[name], key) for key in _REACHES]
        alike = [e for e in newcomers if same([dig(after[e], key) for key in _REACHES], reached)]
        if alike and any(reached):
            found[name] = next((e for e in alike if same(after[e], before[name])), alike[0])
            newcomers.remove(found[name])
    return found


def changed_keys(old: Any, new: Any) -> list[str]:
    old, new = as_object(old), as_object(new)
    return [key for key in old | new if not same(old.get(key), new.get(key))]


def shown(name: object) -> str:
    """A slip of the colon can turn a secret into a name."""
    return "an entry" if looks_secret("", str(name)) else one_line(str(name), 64)


def _connectors(old: JsonObject, new: JsonObject) -> Iterator[_Clause]:
    before, after, renamed = servers_in(old), servers_in(new), renames(old, new)
    for name in before:
        if name in renamed:
            yield "renamed {}", f"{shown(name)} to {shown(renamed[name])}"
        elif name not in after:
            yield "removed {}", shown(name)
    yield from (("added {}", shown(e)) for e in after if e not in {*before, *renamed.values()})
    for name in (each for each in after if each in before):
        yield from ((words, shown(name)) for words in _entry(before[name], after[name]))


def _entry(old: Any, new: Any) -> Iterator[str]:
    keys = changed_keys(old, new)
    if "enabled" in keys and (is_on := _read(new).enabled) != _read(old).enabled:
        keys.remove("enabled")
        yield "turned on {}" if is_on else "turned off {}"
    if "confirm_every_call" in keys and {*keys} <= {"confirm_every_call", "trust"}:
        verb = "started" if _read(new).confirm_every_call else "stopped"
        yield f"{verb} asking before every call to {{}}"
    elif keys == ["trust"]:
        yield "trusted {}" if _read(new).trusted else "stopped trusting {}"
    elif keys == ["tools"] and (switched := _switched(dig(old, "tools"), dig(new, "tools"))):
        yield switched
    elif "catalog" in keys and dig(old, "catalog") and dig(new, "catalog"):
        yield "changed the version of {}"  # its paths follow
    elif 0 < len(keys) <= 2 and all(key in _OF_A_CONNECTOR for key in keys):
        yield f"changed the {joined(_OF_A_CONNECTOR[key] for key in keys)} of {{}}"
    elif keys:
        yield "changed the settings of {}"


def _read(entry: Any) -> ServerSettings:
    """As it takes effect: a word that cannot be read counts as off, or as untrusted."""
    return parse_server("", entry)


def _switched(old: Any, new: Any) -> str | None:
    """For the plain case of one list that has only grown, or only shrunk."""
    keys = changed_keys(old, new)
    had_include, has_include = (dig(each, "include") is not None for each in (old, new))
    if had_include != has_include or keys != ["include" if has_include else "exclude"]:
        return None
    before, after = ({*map(str, one_or_many(dig(each, keys[0])))} for each in (old, new))
    if not (before < after or after < before):
        return None
    tools = before ^ after
    what = shown(*tools).replace("{}", "") if len(tools) == 1 else counted(len(tools), "tool")
    return f"switched {'on' if (before < after) == has_include else 'off'} {what} in {{}}"


def _preferences(old: JsonObject, new: JsonObject, app_title: AppTitle) -> Iterator[_Clause]:
    before, after = old.get("moorings"), new.get("moorings")
    is_only_following = bool(renames(old, new))  # scopes and pins follow a new name
    for key in changed_keys(before, after):
        if key not in SCOPES:
            yield "changed {}", _PREFERENCES.get(key, "a preference")
            continue
        for name in () if is_only_following else changed_keys(dig(before, key), dig(after, key)):
            for part in changed_keys(dig(before, key, name), dig(after, key, name)):
                if key == "projects":
                    yield "changed what is offered in {}", shown(name)
                elif part in _OF_AN_APP:
                    yield f"changed {_OF_AN_APP[part]} of {{}}", app_title(shown(name))
                else:
                    yield "changed what is offered to {}", app_title(shown(name))
    for key in changed_keys(old, new):
        if key not in (SERVERS, "moorings"):
            yield "changed the section {}", shown(key)
