"""Taking entries over in place, folding them, and what an app would lose otherwise."""

import json
import sys

import pytest
import yaml

from moorings.apps.files.documents import AppFile
from moorings.apps.known import APPS
from moorings.apps.model import PermissionRule, TakeoverWay
from moorings.apps.respelling import Respelling, advice_on_folding
from moorings.base.errors import MooringsError, NotFoundError
from moorings.hub.hub import open_hub
from moorings.settings.draft import Draft
from moorings.sources.imports.snippets import parse_snippet
from moorings.tools.policies import Caller
from tests.apps.samples import TOKEN, sample
from tests.support.changing import Changing, tool
from tests.support.commands import moorings, moorings_json
from tests.support.other_apps import install_app, servers_in, start_app
from tests.support.servers import scripted

IN_PLACE = TakeoverWay(in_place=True)
PLAIN = {"command": "npx", "args": ["gh-mcp"]}


async def take(computer, app, way=IN_PLACE):
    await computer.import_all()
    return await computer.apps.take_over(app, await computer.apps.candidates(app), way)


def entries(computer, app_id):
    app = APPS[app_id]
    return AppFile.read(computer.machine.file_of(app), app.format).data[app.key]


@pytest.mark.slow
async def test_every_app_gets_its_bytes_back_after_folding_and_unfolding(computer, keyring):
    for app in APPS:
        original = sample(app).replace("\n", "\r\n").encode()
        file = computer.write(app, original)
        await computer.apps.connect(app)
        await take(computer, app)
        for in_place in (True, False, True):
            status = await computer.status(app)
            wanted = ({"github": "github"}, ()) if in_place else ({}, ("github",))
            assert (status.in_place, status.taken, status.servers) == (*wanted, ()), app
            assert TOKEN not in file.read_text() + computer.stored_text()
            await computer.apps.move(app, [], not in_place)
        await computer.apps.move(app, [], True)
        await computer.apps.disconnect(app, put_back=True)
        assert file.read_bytes() == original, app
    assert await computer.secrets.names() == ("GITHUB_TOKEN",)


async def test_only_how_it_starts_is_replaced_and_later_edits_stay(computer):
    remote = {"url": "https://example.com/mcp", "type": "streamableHttp", "timeout": 1800}
    servers = {"a": PLAIN | {"autoApprove": ["x"], "cwd": "/srv"}, "b": remote}
    file = computer.write("cline", {"mcpServers": servers})
    await take(computer, "cline")
    a, b = entries(computer, "cline").values()
    assert (a["args"][-2:], a["autoApprove"], "cwd" in a) == (["--only", "a"], ["x"], False)
    assert b.keys() - {"env"} == {"command", "args", "timeout"}
    file.write_text(file.read_text().replace("1800", "2400"))
    await computer.apps.connect("cline")
    await computer.apps.move("cline", ["b"], False)
    assert entries(computer, "cline")["moorings"]["timeout"] == 2400
    await computer.apps.disconnect("cline", put_back=True)
    assert entries(computer, "cline") == servers | {"b": remote | {"timeout": 2400}}


async def test_the_one_entry_gets_the_longest_time_limit_and_the_app_its_own_set(computer):
    slow = {"type": "local", "command": ["slow"], "timeout": 900_000}
    original = computer.write("opencode", {"mcp": {"slow": slow}}).read_bytes()
    computer.write("cursor", {"mcpServers": {"other": PLAIN}})
    await computer.apps.connect("opencode")
    assert entries(computer, "opencode")["moorings"]["timeout"] == 600_000
    await take(computer, "opencode", TakeoverWay(own_set=True))
    assert entries(computer, "opencode")["moorings"]["timeout"] == 900_000
    assert computer.settings.current.preferences.apps["opencode"].only == ("mcp-slow",)
    await computer.apps.disconnect("opencode", put_back=True)
    assert computer.machine.file_of(APPS["opencode"]).read_bytes() == original


async def test_each_apps_filter_becomes_its_own_scope(computer):
    computer.write("gemini", {"mcpServers": {"gh": PLAIN | {"excludeTools": ["merge"]}}})
    computer.write("cursor", {"mcpServers": {"gh": PLAIN}})
    await take(computer, "gemini")
    document = yaml.safe_load(computer.home.config_file.read_text())
    assert "tools" not in document["mcp_servers"]["gh"]
    assert document["moorings"]["apps"] == {"gemini": {"tools": {"gh": {"exclude": ["merge"]}}}}


async def test_the_offer_names_each_hook_and_rule_with_its_new_spelling(computer, tmp_path):
    hooks = [{"matcher": each} for each in ("mcp__memory__create.*", "mcp__memory-2__.*", "Bash")]
    computer.write(".claude/settings.json", {"hooks": {"PreToolUse": hooks}})
    computer.write("shop/.claude/settings.json", {"permissions": {"ask": ["mcp__memory__read"]}})
    projects = {str(computer.user / "shop"): {}}
    computer.write("claude-code", {"mcpServers": {"memory": PLAIN}, "projects": projects})
    await computer.import_all()
    [offer] = await computer.apps.candidates("claude-code")
    assert [(each.effect, each.new_text) for each in offer.rules] == [
        ("hook", "mcp__moorings__mcp_memory_create.*"),
        ("ask", "mcp__moorings__mcp_memory_read"),
    ]
    assert not advice_on_folding(APPS["claude-code"], [offer])
    computer.write(".claude/settings.local.json", {"permissions": {"allow": ["mcp__memory"]}})
    advice = advice_on_folding(APPS["claude-code"], await computer.apps.candidates("claude-code"))
    assert advice.startswith("Also allow mcp__moorings__read_instructions")


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("uvx mcp-server-git", {"cwd": "${workspaceFolder}"}),
        ("uvx mcp-server-git --repository /srv/shop", {}),
        ("npx -y @modelcontextprotocol/server-filesystem", {"cwd": "${workspaceFolder}"}),
        ("node tools/server.js", {"cwd": "${workspaceFolder}"}),
        ("server ${workspaceFolder}", {}),
        ("npx @playwright/mcp@latest", {"share": "per_client"}),
    ],
)
async def test_import_sees_a_server_that_needs_a_copy_for_each_app(computer, line, keys):
    command, *args = line.split()
    computer.write("claude-code", {"mcpServers": {"s": {"command": command, "args": args}}})
    result = await computer.import_all()
    assert result.servers["s"] == {"command": command, "args": args, **keys}
    assert any("its own copy" in each for each in result.warnings) == (bool(keys) or "$" in line)


async def test_the_newer_files_of_opencode_windsurf_and_cline(computer):
    server = {"type": "local", "command": ["a"], "timeout": {"execution": 900_000}}
    computer.write("opencode", {"mcp": {"timeout": {"startup": 5}, "servers": {"a": server}}})
    computer.write(
        computer.machine.path("{devin}/mcp_config.json"), {"mcpServers": {"b": {"command": "b"}}}
    )
    result = await computer.import_all()
    assert result.servers == {"b": {"command": "b"}, "a": {"command": "a", "timeout": 900}}
    await computer.apps.connect("opencode")
    assert entries(computer, "opencode")["servers"].keys() == {"a", "moorings"}
    paths = type(computer.machine)({"HOME": "/h", "CLINE_DATA_DIR": "/d"}, "linux")
    assert paths.file_of(APPS["cline"]).as_posix() == "/d/settings/cline_mcp_settings.json"


def test_a_readme_with_an_example_login_and_a_pull():
    text = "docker pull mcp/postgres\ndocker run -i mcp/postgres postgres://username:password@db/x"
    [draft] = parse_snippet(text)
    assert draft.entry["args"][-1] == "postgres://${POSTGRES_USER}:${POSTGRES_PASSWORD}@db/x"
    assert not draft.secrets


@pytest.mark.slow
async def test_an_old_name_stays_its_connectors_and_no_newcomer_inherits_it(home, tmp_path):
    def served(only):
        connection = hub.serving.in_place(Caller("zed", "zed", only=only))
        return connection and connection.settings.name

    server = Changing(tmp_path, tool("get"))
    install_app("cursor", db=server.entry())
    async with open_hub(home, hosting=False) as hub:
        await hub.imports.apply(await hub.imports.preview())
        offers = await hub.apps.plan_take_over("cursor", [], True)
        await hub.apps.take_over("cursor", offers, IN_PLACE)
        assert hub.serving.definitions(Caller.of("cursor")) == []
        await hub.connectors.rename("db", "production")
        await hub.connectors.add(Draft("db", server.entry(env={"NEW": "1"})))
        await hub.tools.discover()
        assert (served("db"), served("production")) == ("production", "production")
        assert [e["name"] for e in hub.serving.definitions(Caller.of("cursor"))] == ["mcp_db_get"]
        await hub.connectors.delete("production")
    async with open_hub(home, hosting=False) as hub:
        with pytest.raises(NotFoundError, match="--only db-2"):
            await hub.serving.meet_in_place(Caller("zed", "zed", only="db"))
        assert (served("db"), served("db-2")) == (None, "db")


def test_from_the_command_line_to_a_call_in_place(home, tmp_path):
    entry = Changing(tmp_path, tool("get-it")).entry(env={"SERVER_NAME": "Mine"})
    install_app("cursor", mine=entry)
    moorings("import", "-", "--yes", stdin=json.dumps({"mcpServers": {"mine": entry}}))
    moorings("apps", "take-over", "cursor", "--in-place", "--yes")
    assert servers_in("cursor").keys() == {"mine"}
    with start_app("cursor", "mine") as app:
        assert (app.greeting["serverInfo"]["name"], app.tools()) == ("Mine", ["get-it"])
        assert app.greeting["capabilities"].keys() == {"tools"}
        assert app.call("get-it", a=1)["content"][0]["text"] == '{"a": 1}'
        assert "error" in app.call("tool_search", query="get")
    [row] = [each for each in moorings_json("apps", "list") if each["id"] == "cursor"]
    assert row["in_place"] == ["mine"]
    moorings("apps", "disconnect", "cursor")
    assert servers_in("cursor") == {"mine": entry}


@pytest.mark.parametrize(
    ("app", "matcher", "new"),
    [
        ("claude-code", "mcp__wiki__post-page", "mcp__moorings__mcp_wiki_post_page"),
        (
            "codex",
            "mcp__wiki__(post-|[a-z]-x).*|Bash",
            "mcp__moorings__mcp_wiki_(post_|[a-z]_x).*|Bash",
        ),
        ("claude-code", "^mcp__wiki__a-very-long-name$", "^mcp__moorings__mcp_wiki_a_1f2e3d$"),
        ("claude-code", "mcp__.*__post.*", "mcp__.*__post.*|mcp__moorings__mcp_wiki_post_page"),
        ("gemini", "^mcp_(wiki|x)_post", "^mcp_(wiki|x)_post|mcp_moorings_mcp_wiki_post_page"),
        ("claude-code", "mcp__.*", None),
        ("claude-code", "Edit|(", None),
    ],
)
def test_a_hook_is_respelt_to_fit_the_tools_that_it_fitted(tmp_path, app, matcher, new):
    names = {"post-page": "mcp_wiki_post_page", "a-very-long-name": "mcp_wiki_a_1f2e3d"}
    spelt = "mcp__wiki__" if "mcp__wiki__" in matcher else ""
    hook = PermissionRule("hook", "*", matcher, tmp_path, spelt=spelt)
    respelt = Respelling(APPS[app], "wiki", "wiki", names).of((hook,))
    assert [each.new_text for each in respelt] == ([new] if new else [])


async def test_the_offer_reads_opencodes_plugins_devins_rules_and_codexs_approvals(computer):
    code = '"tool.execute.before": ({tool}) => /^gh_merge/.test(tool) || tool == "high_gh_x"'
    computer.write(".config/opencode/plugins/guard.ts", code)
    computer.write("opencode", {"mcp": {"gh": {"type": "local", "command": ["npx", "gh-mcp"]}}})
    devin = {"permissions": {"ask": ["mcp__gh__*"]}, "hooks": {"x": [{"matcher": "mcp__gh__a"}]}}
    computer.write(computer.machine.path("{devin}/config.json"), devin)
    computer.write(computer.machine.path("{devin}/mcp_config.json"), {"mcpServers": {"gh": PLAIN}})
    modes = 'default_tools_approval_mode = "approve"\ntools.merge-it.approval_mode = "prompt"'
    computer.write("codex", f'[mcp_servers.gh]\ncommand = "npx"\nargs = ["gh-mcp"]\n{modes}')
    await computer.import_all()
    offers = [(await computer.apps.candidates(e))[0] for e in ("opencode", "windsurf", "codex")]
    assert [rule.new_text for offer in offers for rule in offer.rules] == [
        "^moorings_mcp_gh_merge",
        "mcp__moorings__mcp_gh_a",
        "mcp__moorings__mcp_gh_*",
        'mcp_servers.moorings.default_tools_approval_mode = "approve"',
        'mcp_servers.moorings.tools.mcp_gh_merge_it.approval_mode = "prompt"',
    ]


async def test_geminis_allow_list_neither_loses_a_server_nor_lets_one_in(computer):
    servers = {"gh": PLAIN, "shut": {"command": "shut"}}
    file = computer.write("gemini", {"mcp": {"allowed": ["gh"]}, "mcpServers": servers})
    with pytest.raises(MooringsError, match=r"Add “moorings” to mcp\.allowed"):
        await computer.take_all("gemini")
    assert entries(computer, "gemini").keys() == {"gh", "shut", "moorings"}
    gh, shut = await computer.apps.candidates("gemini")
    assert ([e.new_text for e in gh.rules], gh.blocked) == (["mcp.allowed: moorings"], False)
    assert shut.blocked
    file.write_text(file.read_text().replace('"gh"', '"moorings", "gh"', 1))
    await computer.apps.take_over("gemini", [gh])
    assert entries(computer, "gemini").keys() == {"shut", "moorings"}


@pytest.mark.slow
async def test_a_server_that_fails_outside_a_project_is_still_taken_over(home):
    check = {"tool": "process", "expect": "/shop"}
    install_app(
        "cursor",
        checked=scripted("${workspaceFolder}", health=check),
        exits={"command": sys.executable, "args": ["-c", "exit('Not a repository')", "."]},
        absent={"command": "no-such-program", "args": ["."]},
        broken={"command": sys.executable, "args": ["-c", "exit(1)"]},
    )
    async with open_hub(home, hosting=False) as hub:
        await hub.imports.apply(await hub.imports.preview(), agreed=True)
        offers = await hub.apps.plan_take_over("cursor", [], True)
        assert {each.server: each.proof[:10] for each in offers} == dict.fromkeys(
            ("checked", "exits"), "Not proven"
        )
        await hub.apps.take_over("cursor", offers, IN_PLACE)
        assert [hub.connectors.get(each.server).fault for each in offers] == [None, None]


async def test_a_toml_table_is_replaced_where_it_stands(computer):
    original = (
        '# About a\n[mcp_servers.a]\ncommand = "a"\n\n[mcp_servers.a.env]\nMODE = "x"\n\n'
        '# About b\n[mcp_servers.b]\ncommand = "b"\n\n# Mine\n[profiles.fast]\nmodel = "m"\n'
    )
    file = computer.write("codex", original)
    await take(computer, "codex")
    text = file.read_text()
    assert list((await computer.status("codex")).in_place) == ["a", "b"]
    assert text.startswith("# About a\n[mcp_servers.a]\n")
    assert "\n\n# About b\n[mcp_servers.b]\n" in text
    assert text.endswith('\n\n# Mine\n[profiles.fast]\nmodel = "m"\n')
    await computer.apps.disconnect("codex", put_back=True)
    assert file.read_text() == original
