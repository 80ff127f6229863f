"""Reading a sandbox's settings, comparing them, exporting them, and blaming a refusal."""

import contextlib
import sys
from pathlib import Path

import pytest

from moorings.base.status import Cause
from moorings.connectors.guards import loosened
from moorings.installs.environment import registry_hosts
from moorings.sandbox import systems
from moorings.sandbox.contacts import Contacts
from moorings.sandbox.folders import Layout, Mount
from moorings.sandbox.mechanism import Request
from moorings.sandbox.proxy import Proxy
from moorings.sandbox.seatbelt import Seatbelt
from moorings.settings.hosts import HostRule, host_rules
from moorings.settings.model import SandboxRules
from moorings.settings.parsing import parse_server
from moorings.sources.setups.paths import portable_entry


def parsed(**keys):
    return parse_server("box", {"command": "server", **keys})


@pytest.mark.parametrize(
    ("written", "rules"),
    [
        (False, None),
        ({}, SandboxRules()),
        (True, SandboxRules()),
        ({"read": "~/a"}, SandboxRules(("~/a",))),
    ],
)
def test_what_can_be_written(written, rules):
    server = parsed(sandbox=written)
    assert (server.sandbox, server.error, server.warnings) == (rules, None, ())


@pytest.mark.parametrize(
    "keys",
    [
        *({"sandbox": each} for each in (None, "strict", ["~/Notes"], 2, {"hosts": {"a": 1}})),
        {"sandbx": {}},
        {"Sandbox": {}},
    ],
)
def test_one_that_cannot_be_read_keeps_the_server_from_starting(keys):
    assert "sandbox" in parsed(**keys).error.message


@pytest.mark.parametrize("sandbox", [{"host": ["a.test"]}, {"read": ["Notes"]}, {"hosts": ["a b"]}])
def test_a_grant_that_names_nothing_is_a_warning_about_a_guard(sandbox):
    (warning,) = parsed(sandbox=sandbox).warnings
    assert warning.is_guard


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        ("API.Example.com.", "api.example.com"),
        ("https://me:pw@a.test/x", "a.test"),
        ("postgres://a.test/db", "a.test:5432"),
        ("[::1]:6379", "[::1]:6379"),
        ("*.a.test:8443", "*.a.test:8443"),
        *((each, "None") for each in ("a.test/x", "a*.test", "a.test:0", "a.test:x", "", "127.1")),
    ],
)
def test_a_host_has_one_usual_form(written, usual):
    assert str(HostRule.parse(written)) == usual


@pytest.mark.parametrize(
    ("listed", "address", "is_allowed"),
    [
        ("*", "93.184.216.34", True),
        *(("*", each, False) for each in ("10.0.0.5", "127.0.0.1", "::ffff:127.0.0.1", "fe80::1")),
        ("a.test", "10.0.0.5", True),
        *(("a.test", each, False) for each in ("127.0.0.9", "0.0.0.0", "169.254.1.1", "::1")),
    ],
)
def test_a_name_leads_to_a_local_address_only_if_that_is_listed(listed, address, is_allowed):
    proxy = Proxy(host_rules([listed]), {}, print, lambda: None)
    assert proxy._may_lead_to("a.test", address, 443) is is_allowed


@pytest.mark.parametrize(
    ("text", "cause", "reached_its_service", "is_blamed"),
    [
        ("TypeError: fetch failed", Cause.UNREACHABLE, False, True),
        ("When fetching robots.txt, received status 403", Cause.FORBIDDEN, False, True),
        ("No luck with stats.example.test", None, True, True),
        ("403 Forbidden: the token lacks a scope", Cause.FORBIDDEN, True, False),
        ("401: cannot connect with that key", Cause.UNAUTHORIZED, False, False),
        ("ENOENT: no such file", Cause.NOT_FOUND, False, False),
        ("SyntaxError: unexpected token", Cause.EXITED, False, False),
    ],
)
def test_a_refusal_is_blamed_only_where_it_is_why(text, cause, reached_its_service, is_blamed):
    contacts = Contacts()
    contacts.note(HostRule("stats.example.test"), False)
    if reached_its_service:
        contacts.note(HostRule("api.example.test"), True)
    assert bool(contacts.blame(parsed(sandbox={}), text, cause, 0)) is is_blamed


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ({}, False, ["box loses its sandbox."]),
        ("unreadable", False, ["box loses its sandbox."]),
        ({"read": ["~/a"]}, {"write": ["~/a"]}, ["box may also write to ~/a."]),
        (True, {"hosts": ["*"]}, ["box may also reach *."]),
        ({"write": ["~/a"]}, {"read": ["~/a"]}, []),
        (False, {"hosts": ["*"]}, []),
    ],
)
def test_a_looser_sandbox_is_named(old, new, said):
    pair = ({"mcp_servers": {"box": {"command": "x", "sandbox": each}}} for each in (old, new))
    assert loosened(*pair) == said


def test_an_export_has_none_of_this_homes_paths(home):
    write = [str(Path.home() / "Notes"), str(home.path / "memory.jsonl"), "~/Other"]
    exported = portable_entry({"command": "x", "sandbox": {"write": write}}, home)
    assert exported["sandbox"] == {"write": ["~/Notes", "${mooringsHome}/memory.jsonl", "~/Other"]}


@pytest.mark.parametrize("client", ["docker", "podman", "nerdctl", "/usr/local/bin/finch"])
def test_a_container_gets_none(client):
    assert "container" in systems.why_not(parse_server("notes", {"command": client}))


def test_windows_says_that_it_has_none(monkeypatch):
    server = parsed(sandbox={})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        said = systems.why_not(server)
    assert said == "Moorings has no sandbox on Windows."


def test_the_macos_profile_takes_paths_as_parameters_and_leaves_the_keychain_out(tmp_path):
    odd, hidden = tmp_path / 'a") (allow default) ("', tmp_path / "moorings"
    layout = Layout([], [], [Mount(odd, odd, writable=True)], [hidden], hidden / "home")
    hosts = host_rules(["a.test", "127.0.0.1:5432"])
    request = Request(layout, hosts, tmp_path, hidden / "tmp", 4000, contextlib.ExitStack())
    *words, profile = Seatbelt().wrap(request).argv
    assert f"PATH0={odd}" in words
    assert not any(
        each in profile for each in ("allow default", "SecurityServer", "securityd", '"*:')
    )
    assert profile.index('(deny file-read* file-write* (subpath (param "PATH1")))') < profile.index(
        "PATH2"
    )
    assert all(f'(remote tcp "localhost:{port}")' in profile for port in (4000, 5432))


@pytest.mark.parametrize("launcher", ["npx", "pnpm", "yarn", "bun", "bunx"])
def test_each_node_launcher_is_told_the_users_registry(launcher):
    mirror = "http://127.0.0.1:9/npm"
    assert registry_hosts(launcher, {"npm_config_registry": mirror}) == [mirror]
