"""Keeps the answers that a connector from the catalog was given, and changes them in its entry.

config.yaml has the last word: a stored answer counts only while the entry still holds it.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from moorings.base.jsontypes import JsonObject, as_object
from moorings.installs.package import command_line
from moorings.secrets.spotting import extract_secrets
from moorings.settings.draft import Draft
from moorings.settings.model import ServerSettings
from moorings.setup.inputs import Answers, Input
from moorings.sources.catalog.drafting import draft_for, first_of, installed_version, regranted
from moorings.sources.catalog.model import INPUT_REFERENCE, ONLY_IF, CatalogEntry, inputs_named_in
from moorings.state.connectors import CONNECTOR, ConnectorId, ConnectorStore
from moorings.state.database import Table, Transaction, from_json

ANSWERS = Table(
    "catalog_answers", (f"CREATE TABLE catalog_answers ({CONNECTOR} PRIMARY KEY, answers TEXT)",)
)


class StoredAnswers:
    def __init__(self, ids: ConnectorStore) -> None:
        self.of = ids.cache(_load, ANSWERS)
        self._ids = ids

    def keep(self, entry: CatalogEntry, server: ServerSettings, answers: Answers) -> None:
        """Store only what the written entry holds, since a secret may have been taken out of it."""
        plain = [each.key for each in entry.inputs if not each.secret]
        held = answers_of(entry, server, {k: "".join(answers[k]) for k in plain if k in answers})
        if held is not None and (id := self._ids.find(server.name)):
            kept = {key: held.get(key, "") for key in plain}
            self.of.by_id[id] = kept
            statement = "REPLACE INTO catalog_answers SELECT id, ? FROM connectors WHERE id = ?"
            self._ids.database.write_later(lambda each: each.run(statement, json.dumps(kept), id))


def _load(transaction: Transaction) -> dict[ConnectorId, dict[str, str]]:
    rows = transaction.run("SELECT connector, answers FROM catalog_answers")
    return {id: from_json(answers, dict) for id, answers in rows}


def answers_of(
    entry: CatalogEntry, server: ServerSettings, stored: Mapping[str, str] | None = None
) -> dict[str, str] | None:
    """By input. None if there are no inputs, or an edit by hand has gone beyond them.

    Where the stored answers do not fit, as after a hand edit, the entry's own text is taken.
    """
    if not entry.inputs or not server.catalog or server.error:
        return None
    if extract_secrets(server.name, server.entry)[1]:  # only the full form masks these
        return None
    for known in (stored, {}) if stored else ({},):
        if (found := _match(entry, server, known)) is not None:
            return found
    return None


def variable_in(answer: str) -> str | None:
    """The name in an answer that is just `${NAME}`, as a secret's is."""
    found = re.fullmatch(r"\$\{([\w.-]+)\}", answer)
    return found[1] if found else None


def revised(
    entry: CatalogEntry, server: ServerSettings, before: Mapping[str, str], answers: Answers
) -> Draft:
    """The server with what the new answers change, and all else as it was."""

    def under_its_name(item: Input) -> Input:
        return replace(item, variable=variable_in(before.get(item.key, "")) or item.variable)

    earlier = {key: [text] for key, text in before.items()}
    inputs = tuple(map(under_its_name, entry.inputs))
    # The installed version, not the catalog's.
    entry = replace(entry, inputs=inputs, version=installed_version(server))
    if not _has_its_check(entry, server):
        entry = replace(entry, health=None)
    old = draft_for(replace(entry, inputs=()), earlier, server.name)  # just as it is written
    new = draft_for(entry, {**earlier, **answers}, server.name)
    merged = _merged(server.entry, old.entry, new.entry)
    if server.sandbox is not None:
        rules = regranted(entry, server.sandbox, before, first_of({**earlier, **answers}))
        merged |= {} if rules == server.sandbox else {"sandbox": rules.as_json()}
    return replace(new, entry=merged)


def _merged(held: JsonObject, old: JsonObject, new: JsonObject) -> JsonObject:
    """Change in `held` what differs between `old` and `new`."""
    merged = dict(held)
    for key in old | new:
        was, now = old.get(key), new.get(key)
        if was == now:
            continue
        if isinstance(was or now, dict) and held.get(key):
            inner = _merged(as_object(held[key]), was or {}, now or {})
            now = inner if inner or key in new else None
        merged[key] = now
        if now is None:
            del merged[key]
    return merged


def _has_its_check(entry: CatalogEntry, server: ServerSettings) -> bool:
    """False once the user has chosen another tool for it."""
    return not server.health or bool(entry.health and entry.health.tool == server.health.tool)


def _match(
    entry: CatalogEntry, server: ServerSettings, known: Mapping[str, str]
) -> dict[str, str] | None:
    """Find the inputs in the entry. Each that is `known` must have that very value."""
    keys: list[str] = []
    switches: dict[str, str] = {}

    def pattern(template: str) -> str:
        pieces = INPUT_REFERENCE.split(template)
        keys.extend(pieces[1::2])
        slots = [f"({re.escape(known[k])})" if k in known else "([^\0]*?)" for k in pieces[1::2]]
        return "".join(re.escape(t) + s for t, s in zip(pieces[::2], [*slots, ""], strict=True))

    launch, patterns, texts = entry.launch, [], []
    if inputs_named_in(launch.args):
        program = [launch.command]
        if entry.package:
            program = command_line(entry.package, server.catalog or "")
        for group in (program, *launch.args):
            if switch := ONLY_IF.fullmatch(group[0]):
                switches[switch[1]] = str(set(group[1:]) <= set(server.endpoint.args)).lower()
            words = pattern("".join(f"{word}\0" for word in group[bool(switch) :]))
            patterns.append(f"(?:{words})?" if inputs_named_in(group) else words)
        texts += [server.endpoint.command, *server.endpoint.args]
    templates = {"url": launch.url, "env": launch.env, "headers": launch.headers, **entry.settings}
    if entry.health and _has_its_check(entry, server):
        templates["health"] = vars(entry.health)
    patterns.append("\0")  # where the command ends
    texts.append("")
    for template, text in _with_inputs(templates, server.entry):
        patterns.append(pattern(f"{template}\0"))
        texts.append(text)
    if not (match := re.fullmatch("".join(patterns), "".join(f"{text}\0" for text in texts))):
        return None
    found = {pair for pair in zip(keys, match.groups(), strict=True) if pair[1]}
    return dict(found) | switches if len(dict(found)) == len(found) else None


def _with_inputs(template: Any, held: Any) -> Iterator[tuple[str, str]]:
    """Each text that takes an input, with what is in its place now."""
    if isinstance(template, Mapping):
        for key in template.keys() & as_object(held).keys():
            yield from _with_inputs(template[key], held[key])
    elif inputs_named_in(template):
        yield str(template), str(held)
