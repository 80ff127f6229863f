"""Compares two sets of settings: which guards get looser, and which secrets go somewhere new."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from moorings.base.jsontypes import JsonObject, as_object, dig, one_or_many
from moorings.base.phrases import some_of
from moorings.secrets.spotting import extract_secrets, is_secret_name
from moorings.settings.fields import as_flag
from moorings.settings.masking import BLANK
from moorings.settings.model import SandboxRules, ServerSettings, ToolFilter
from moorings.settings.parsing import parse_server
from moorings.settings.references import Reference, fill, map_strings, referenced
from moorings.settings.summary import renames, servers_in, shown
from moorings.tools.names import toolset_name
from moorings.tools.switches import is_on

_LIMITED_BY = {"apps": "{}", "projects": "an app in {}"}  # each kind of scope
MODEL = "the model for sampling"


def loosened(old: JsonObject, new: JsonObject) -> list[str]:
    """A sentence for each guard of `old` that `new` lacks, or has in a weaker form."""
    before, after = servers_in(old), servers_in(new)
    names = {name: name for name in before if name in after} | renames(old, new)
    said = [
        f"{shown(now)} {how}."
        for was, now in names.items()
        for how in _connector(parse_server(was, before[was]), parse_server(now, after[now]))
    ]
    gone = before.keys() - names.keys()
    for section, who in _LIMITED_BY.items():
        for key, scope in as_object(dig(old, "moorings", section)).items():
            later = as_object(dig(new, "moorings", section, key))
            found = _scope(as_object(scope), later, names, gone)
            said += [f"For {who.format(shown(key))}, {how}." for how in found]
    was_on, is_on_now = (as_flag(dig(each, "moorings", "malware_check")) for each in (old, new))
    if was_on and not is_on_now:
        said.append("Connectors are no longer checked for known malware.")
    return said


def destinations(document: JsonObject) -> dict[str, dict[str, str]]:
    """For each variable: each address or program that gets it, and that connector's name."""
    found: dict[str, dict[str, str]] = {}
    entries = {**servers_in(document), MODEL: dig(document, "moorings", "model")}
    for name, entry in entries.items():
        for variable in referenced(as_object(entry)):
            found.setdefault(variable, {})[destination_of(entry)] = name
    return found


def destination_of(entry: Any) -> str:
    """All that decides where its secrets end up. A variable of its own may hold an address."""
    endpoint = parse_server("", extract_secrets("", as_object(entry))[0]).endpoint
    issuer = endpoint.oauth and endpoint.oauth.written.get("issuer")
    where = (endpoint.url, issuer, endpoint.command, endpoint.args, endpoint.cwd)
    unnamed = map_strings([where, sorted(endpoint.env.items())], without_names)
    return ascii(unnamed)


def without_names(text: str) -> str:
    """A secret that is stored under another name still goes to the same place."""

    def unnamed(reference: Reference) -> str:
        if is_secret_name(reference.name):
            return BLANK
        return f"${{{re.sub(r'_[0-9]+$', '', reference.name)}:-{reference.default}}}"

    return fill(text, unnamed)


def _connector(old: ServerSettings, new: ServerSettings) -> Iterator[str]:
    """One that is off counts too, or turning it on later would hide what it has lost."""
    if new.error:
        return
    if new.enabled and not old.enabled:
        yield "is turned on"
    yield from _sandbox(old.sandbox, new.sandbox)
    if old.error:
        return
    if new.trusted and not old.trusted:
        yield "becomes trusted, so you are no longer asked before it changes something"
    elif old.confirm_every_call and not new.confirm_every_call:
        yield "no longer asks before the tools that it marks read-only"
    yield from _filter(old.tools, new.tools)
    yield from _marks(old.tools.marks, new.tools.marks)
    for kind in ("resources", "prompts"):
        if getattr(new.tools, kind) and not getattr(old.tools, kind):
            yield f"gets its {kind} switched on"
    yield from _requests(old, new)
    yield from _reach(old, new)


def _marks(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    """A tool that counts as harmless passes `read_only`, and an untrusted connector's question."""
    harm = {"read_only": 0, "changes": 1}
    milder = [
        shown(tool)
        for tool in {**old, **new}
        if (tool not in new and old[tool] != "read_only")
        or (tool in new and harm.get(new[tool], 2) < harm.get(old.get(tool, ""), 2))
    ]
    if milder:
        yield f"may have {some_of(milder, 8)} counted as more harmless"


def _requests(old: ServerSettings, new: ServerSettings) -> Iterator[str]:
    if new.sampling.enabled and not old.sampling.enabled:
        yield "may ask for a model again"
    elif new.sampling.enabled and _has_higher_limits(old, new):
        yield "gets higher limits on its use of a model"
    if new.elicitation.enabled and not old.elicitation.enabled:
        yield "may ask you questions again"
    if new.record and not old.record:
        yield "has its requests and results recorded"


def _reach(old: ServerSettings, new: ServerSettings) -> Iterator[str]:
    if new.endpoint.ssl_verify not in (True, old.endpoint.ssl_verify):
        yield "has its certificate checked against another authority, or not at all"
    if [each.endpoint.url.partition(":")[0].lower() for each in (old, new)] == ["https", "http"]:
        yield "is reached without https"
    if places := _added(old.entry.get("projects"), new.entry.get("projects")):
        yield f"is also offered in {places}"


def _has_higher_limits(old: ServerSettings, new: ServerSettings) -> bool:
    before, after = old.sampling, new.sampling
    limits = ("max_tokens_cap", "max_rpm", "max_tool_rounds")
    models = _added(list(before.allowed_models) or None, list(after.allowed_models) or None)
    return bool(models) or any(getattr(after, each) > getattr(before, each) for each in limits)


def _sandbox(old: SandboxRules | None, new: SandboxRules | None) -> Iterator[str]:
    if old and new:
        for verb, before, after in (
            ("read", [*old.read, *old.write], new.read),
            ("write to", [*old.write], new.write),
            ("reach", [*old.hosts], new.hosts),
        ):
            if more := _added(before, [*after]):
                yield f"may also {verb} {more}"
    elif old:
        yield "loses its sandbox"


def _added(old: Any, new: Any) -> str:
    """What an allow-list gains. None stands for no list, which allows everything."""
    if old is None:
        return ""
    if new is None:
        return "every other one"
    return some_of(shown(each) for each in one_or_many(new) if each not in one_or_many(old))


def _filter(old: ToolFilter, new: ToolFilter, kind: str = "tools") -> Iterator[str]:
    if old.include is not None and new.include is None:
        yield f"no longer keeps to a list of {kind}, so others are switched on"
    else:
        named = old.exclude if new.include is None else new.include
        if tools := [shown(e) for e in named if is_on(e, new) and not is_on(e, old)]:
            yield f"gets {some_of(tools, 8)} switched on"
    held_back = [not each.destructive and each.include is None for each in (old, new)]
    if held_back == [True, False]:
        yield "no longer has its destructive tools held back"


def _scope(
    old: JsonObject, new: JsonObject, names: Mapping[str, str], gone: set[str]
) -> Iterator[str]:
    def is_offered(scope: JsonObject, name: str) -> bool:
        is_allowed = scope.get("only") is None or name in named_in(scope, "only")
        return is_allowed and name not in named_in(scope, "without")

    if old.get("only") is not None and new.get("only") is None:
        yield "the list of the only connectors that it gets is gone"
    suspects = dict.fromkeys([*named_in(old, "without"), *named_in(new, "only")])
    was = {now: before for before, now in names.items()}
    offered = [
        shown(names.get(name, name))
        for name in (was.get(each, each) for each in suspects if each not in gone)
        if is_offered(new, names.get(name, name)) and not is_offered(old, name)
    ]
    if offered:
        yield f"{some_of(offered, 8)} {'is' if len(offered) == 1 else 'are'} no longer withheld"
    if is_read_only(old) and not is_read_only(new):
        yield "tools that change things are no longer withheld"
    skills = _filter(filter_of(old.get("skills")), filter_of(new.get("skills")), "skills")
    yield from (f"it {how}" for how in skills)
    for name, rules in as_object(old.get("tools")).items():
        now = names.get(name, name)
        if name not in gone and is_offered(new, now):
            was_on, is_on_now = filter_of(rules), filter_of(dig(new, "tools", now))
            yield from (f"{shown(now)} {how}" for how in _filter(was_on, is_on_now))


def named_in(scope: JsonObject, key: str) -> list[str]:
    """The connectors in its `only` or `without`, where `notes` means `mcp-notes`."""
    return [str(e).strip().removeprefix(toolset_name("")) for e in one_or_many(scope.get(key))]


def is_read_only(scope: JsonObject) -> bool:
    return scope.get("read_only") is not None and as_flag(scope["read_only"]) is not False


def filter_of(rules: Any) -> ToolFilter:
    return parse_server("", {"command": "-", "tools": rules}).tools
