import json

import pytest

from moorings.apps.files.documents import AppFile
from moorings.apps.known import APPS
from moorings.base.errors import MooringsError
from tests.apps.samples import TOKEN, sample

PLAIN = {"command": "npx", "args": ["gh-mcp"]}


@pytest.mark.slow
async def test_every_app_gets_its_own_bytes_back(computer, keyring):
    for app_id in APPS:
        original = sample(app_id).replace("\n", "\r\n").encode()
        file = computer.write(app_id, original)
        assert (await computer.take_all(app_id)).entries == ("github",)
        assert TOKEN not in file.read_text() + computer.stored_text()
        status = await computer.status(app_id)
        assert (status.servers, status.taken) == ((), ("github",))
        assert (await computer.apps.disconnect(app_id, put_back=True)).entries == ("github",)
        assert file.read_bytes() == original, app_id
    assert await computer.secrets.names() == ("GITHUB_TOKEN",)


@pytest.mark.slow
async def test_entries_return_to_a_rewritten_file_with_their_own_secrets(computer, keyring):
    servers = {
        "pg": {"command": "server-postgres", "args": ["postgres://postgres:postgres@db/x"]},
        "odd": {"command": "x", "env": {"PASSWORD": 'a"b\\c-d\u00e9f', "DB_PASSWORD": 20241111}},
    }
    file = computer.write("cursor", {"mcpServers": servers})
    await computer.take_all("cursor")
    assert "20241111" not in computer.stored_text()
    await computer.secrets.set("MCP_PG_PASSWORD", "changed")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"theme": "dark"}))
    await computer.apps.disconnect("cursor", put_back=False)
    await computer.apps.disconnect("cursor", put_back=True)
    servers["odd"]["env"]["DB_PASSWORD"] = "20241111"
    assert json.loads(file.read_text()) == {"mcpServers": servers, "theme": "dark"}


async def test_a_locked_keyring_stops_everything_before_any_change(computer, keyring):
    file = computer.write("cursor", sample("cursor"))
    await computer.take_all("cursor")
    before = file.read_bytes()
    keyring.lock()
    with pytest.raises(MooringsError, match="locked"):
        await computer.apps.disconnect("cursor", put_back=True)
    assert file.read_bytes() == before
    assert (await computer.status("cursor")).taken == ("github",)


async def test_only_what_works_is_offered_and_only_once_connected(computer):
    file = computer.write("cursor", {"mcpServers": {"a": PLAIN, "b": {"command": "b"}}})
    await computer.import_all()
    await computer.settings.update_server("a", lambda entry: entry.update(command="/mended/npx"))
    computer.failing.add("b")
    [offer] = await computer.apps.candidates("cursor")
    with pytest.raises(MooringsError, match="Connect Cursor first"):
        await computer.apps.take_over("cursor", [offer])
    await computer.apps.connect("cursor")
    file.write_text(file.read_text().replace("gh-mcp", "something-else"))
    with pytest.raises(MooringsError, match="has changed"):
        await computer.apps.take_over("cursor", [offer])


async def test_a_failed_write_leaves_no_record(computer):
    file = computer.write("cursor", {"mcpServers": {"a": PLAIN}})
    await computer.apps.connect("cursor")
    file.chmod(0o444)
    with pytest.raises(MooringsError, match="read-only"):
        await computer.take_all("cursor")
    assert (await computer.status("cursor")).taken == ()


async def test_putting_back_never_overwrites(computer):
    file = computer.write("cursor", {"mcpServers": {"a": PLAIN}})
    await computer.take_all("cursor")
    computer.write("cursor", {"mcpServers": {"a": {"command": "newer"}}})
    outcome = await computer.apps.disconnect("cursor", put_back=True)
    assert "another “a”" in outcome.warnings[0]
    assert AppFile.read(file).data == {"mcpServers": {"a": {"command": "newer"}}}
    assert (await computer.status("cursor")).taken == ("a",)


async def test_a_record_from_a_newer_version_is_left_alone(computer):
    record = computer.home.state / "apps/zed.json"
    record.parent.mkdir(parents=True)
    record.write_text('{"version": 2}')
    with pytest.raises(MooringsError, match="newer Moorings"):
        await computer.apps.connect("zed")
    assert record.read_text() == '{"version": 2}'


@pytest.mark.parametrize(
    ("app_id", "place", "rules"),
    [
        (
            "claude-code",
            ".claude/settings.json",
            {
                "permissions": {
                    "allow": ["mcp__gh__ls", "mcp__ghost"],
                    "deny": ["mcp__gh__rm", "Bash"],
                }
            },
        ),
        (
            "cursor",
            ".cursor/cli-config.json",
            {"permissions": {"allow": ["Mcp(gh:ls)"], "deny": ["Mcp(gh:rm)", "Shell(gh:*)"]}},
        ),
        (
            "gemini",
            ".gemini/policies/mine.toml",
            '[[rule]]\ntoolName = "mcp_gh_ls"\ndecision = "allow"\n'
            '[[rule]]\nmcpName = "gh"\ntoolName = ["rm"]\ndecision = "deny"\n',
        ),
        (
            "goose",
            "{goose}/permission.yaml",
            "user:\n  always_allow: [gh__ls]\n  never_allow: [gh__rm]\n",
        ),
        ("opencode", None, {"tools": {"gh_ls": True}, "permission": {"gh_rm": "deny"}}),
        (
            "zed",
            None,
            {
                "agent": {
                    "tool_permissions": {"tools": {"mcp:gh:ls": {"default": "allow"}}},
                    "profiles": {"write": {"context_servers": {"gh": {"tools": {"rm": False}}}}},
                }
            },
        ),
    ],
)
async def test_rules_are_listed_and_denials_carried_over(computer, app_id, place, rules):
    await computer.settings.add_server("github", PLAIN)
    computer.write(app_id, {APPS[app_id].key: {"gh": PLAIN}, **({} if place else rules)})
    if place:
        computer.write(computer.machine.path(place) if place[0] == "{" else place, rules)
    [offer] = await computer.apps.candidates(app_id)
    assert [(rule.effect, rule.tool) for rule in offer.rules] == [("allow", "ls"), ("deny", "rm")]
    assert (offer.denied, offer.blocked) == (("rm",), False)
    await computer.take_all(app_id)
    assert computer.settings.current.servers["github"].tools.exclude == ("rm",)


async def test_a_server_that_its_app_blocks_is_imported_switched_off(computer):
    computer.write("gemini", {"mcpServers": {"gh": PLAIN}, "mcp": {"excluded": ["gh"]}})
    assert (await computer.import_all()).servers["gh"]["enabled"] is False
    assert (await computer.apps.candidates("gemini"))[0].blocked
