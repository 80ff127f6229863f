"""All that follows from declaring a setting."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pytest

from moorings.base.home import Home
from moorings.connectors.scope_merging import merge_scopes
from moorings.settings.fields import Fields, count
from moorings.settings.keys import check_keys, keys_of, read_section, reconnecting_values, setting
from moorings.settings.model import AppProfile, Endpoint, Preferences, ServerSettings
from moorings.settings.parsing import parse_server, parse_settings, read_config
from moorings.settings.summary import summarize
from moorings.settings.yaml_edit.reading import read_yaml
from moorings.sources.setups.merging import place
from tests.docs.generate import REFERENCE
from tests.docs.settings import rows

MANUAL = (REFERENCE / "settings.md").read_text(encoding="utf-8")


def test_the_example_in_the_manual_loads_cleanly():
    example = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
    settings = parse_settings(read_config(example))

    assert settings.warnings == ()
    assert [(s.error, s.warnings) for s in settings.servers.values()] == [(None, ())] * 2


@dataclass(frozen=True)
class Pond:
    depth: int = setting(2, count(1))
    "In metres"
    fish: tuple[str, ...] = setting((), reconnects=True)
    "Who lives there"


@dataclass(frozen=True)
class Garden:
    pond: Pond | None = setting(None)
    others: Mapping[str, Pond] = setting({}, key="next.door")


def test_a_declaration_is_all_that_a_new_setting_needs():
    document = read_yaml("pond:\n  fish: carp\n  depth: 0\nnext:\n  door:\n    a: {dept: 3}\n")
    fields = Fields(document.value, document.line)
    garden = read_section(Garden, fields)
    check_keys(fields, keys_of(Garden))

    assert garden == Garden(Pond(2, ("carp",)), {"a": Pond()})
    assert [(each.line, each.message) for each in fields.warnings] == [
        (3, "“pond.depth” should be a whole number from 1 up, so it is ignored."),
        (6, "“dept” is not a setting, so it has no effect. Did you mean “depth”?"),
    ]
    assert list(reconnecting_values(garden)) == [("carp",)]
    assert list(rows(Garden))[:3] == [
        (["pond.depth"], "2", False, None, "In metres"),
        (["pond.fish"], "", True, None, "Who lives there"),
        (["next.door.NAME.depth"], "2", False, None, "In metres"),
    ]


@pytest.mark.parametrize(
    ("change", "reconnects"),
    [
        ({"enabled": False}, True),
        ({"headers": {"A": "b"}}, True),
        ({"identity_header": {"name": "A", "value": "b"}}, True),
        ({"auth": "none"}, True),
        ({"oauth": {"flow": "${FLOW}"}}, True),
        ({"share": "per_client"}, True),
        ({"catalog": "a@1"}, True),
        ({"sampling": {"enabled": False}}, True),
        ({"elicitation": {"enabled": False}}, True),
        ({"command": "both"}, True),
        ({"sampling": {"enabled": True, "max_rpm": 1}, "elicitation": {"timeout": 1}}, False),
        ({"timeout": 1, "lazy": True, "trust": "untrusted", "record": False}, False),
        ({"tools": {"exclude": ["a"]}, "health": {"tool": "a"}, "unknown": 1}, False),
    ],
)
def test_which_edits_reconnect(change, reconnects):
    entry = {"url": "https://example.test"}
    assert parse_server("s", entry | change).reconnects_from(parse_server("s", entry)) is reconnects


def test_an_import_merges_each_setting_that_says_how_a_server_is_used(tmp_path):
    used = working_keys(ServerSettings) - {*keys_of(Endpoint), "catalog"}
    ours = {"command": "x"}
    theirs = ours | dict.fromkeys(used, 7)

    (placed,) = place({"a": theirs}, {"a": ours}, (), Home(tmp_path)).values()

    assert {"timeout", "supports_parallel_tool_calls", "lifecycle"} < used
    assert (placed.name, placed.state, placed.entry) == ("a", "changed", theirs)


def test_an_import_carries_each_setting_of_an_app():
    theirs = dict.fromkeys(keys_of(AppProfile), 7) | {"only": ["mcp-a"], "without": ["mcp-a"]}
    theirs |= {"tools": {"a": {}}, "notes": {"a": "Why"}, "pinned": ["mcp_a_t"], "read_only": True}
    ours = {}

    merge_scopes(ours, {"moorings": {"apps": {"zed": theirs}}}, {"a": "a"}, ())

    assert ours == {"moorings": {"apps": {"zed": theirs}}}


def test_a_version_names_each_setting_that_has_changed():
    def said(section, document):
        return [summarize(document({}), document({key: 7})) for key in working_keys(section)]

    sentences = said(ServerSettings, lambda keys: {"mcp_servers": {"a": keys}})
    sentences += said(Preferences, lambda keys: {"moorings": keys})

    assert "Changed the starting time limit of a" in sentences
    assert [each for each in sentences if re.search("settings of|a preference|_", each)] == []


def working_keys(section):
    return {key for key, each in keys_of(section).items() if not each.no_effect}
