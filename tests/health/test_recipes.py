"""A server is known by its own name, its tools and the check tool's schema together."""

from dataclasses import replace

import pytest

from moorings.connections.server_listing import ServerListing
from moorings.health.recipes import choose_check, recipes
from moorings.health.repairs import ignored_settings, repair_for
from moorings.settings.model import HealthCall
from moorings.settings.parsing import parse_server
from moorings.sources.catalog.answers import answers_of
from moorings.sources.catalog.drafting import draft_for
from moorings.sources.catalog.library import load_catalog
from tests.support.changing import Changing, tool
from tests.support.core import hosting, reaches
from tests.support.systems import write_script


def taking(name, *required):
    schema = {"type": "object", "properties": {key: {} for key in required}}
    return tool(name, inputSchema=schema | {"required": list(required)})


NOTION = ServerListing([tool("API-get-self"), tool("API-post-search")], server_name="Notion API")
GIT = ServerListing(
    [taking(name, "repo_path") for name in ("git_status", "git_log", "git_diff")],
    server_name="mcp-git",
)
FILES = ServerListing(
    [taking("list_directory", "path"), tool("list_allowed_directories"), tool("directory_tree")],
    server_name="secure-filesystem-server",
)


def check_of(listing, line, from_catalog=None, **keys):
    command, *args = line.split()
    server = parse_server("s", {"command": command, "args": args, **keys})
    return choose_check(server, listing, *filter(None, [from_catalog]))


@pytest.mark.parametrize("line", ["docker run -i --rm mcp/notion", "./start.sh", "npx -y any"])
@pytest.mark.parametrize("name", ["Notion API", "Notion API (via mcp-remote 0.15.1)"])
def test_however_it_is_started(line, name):
    assert check_of(replace(NOTION, server_name=name), line).call == HealthCall("API-get-self")


@pytest.mark.parametrize(
    "listing",
    [
        replace(NOTION, server_name="Another"),
        replace(NOTION, tools=NOTION.tools[:1]),
        replace(NOTION, tools=[taking("API-get-self", "confirm"), NOTION.tools[1]]),
        GIT,
    ],
    ids=["another name", "other tools", "another schema", "no folder to ask about"],
)
def test_nothing_is_guessed(listing):
    assert check_of(listing, "./start.sh").call is None


@pytest.mark.parametrize("keys", [{"trust": "untrusted"}, {"tools": {"exclude": ["API-get-*"]}}])
async def test_it_asks_first_where_the_user_has_not_allowed_that_call(home, tmp_path, keys):
    server = Changing(tmp_path, *NOTION.tools)
    async with hosting(home, {"s": server.entry(env={"SERVER_NAME": "Notion API"}, **keys)}) as hub:
        connector = await hub.health.check("s")
        assert (connector.status, connector.remedy, server.calls()) == (
            "connected",
            "choose_check",
            [],
        )
        (proposed, *_) = await hub.health.suggestions("s")
        await hub.health.choose({"s": proposed})
        assert (await reaches(hub, "s", "healthy")).health.tool == "API-get-self"


async def test_a_recipe_lends_a_check_and_nothing_else(home, tmp_path):
    entry = Changing(tmp_path, *NOTION.tools).entry(env={"SERVER_NAME": "Notion API"})
    async with hosting(home, {"s": entry}) as hub:
        connector = await reaches(hub, "s", "healthy")
    assert (connector.title, connector.catalog_id, connector.settings.entry) == ("s", None, entry)


def test_a_metered_server_gets_none_and_on_demand_marks_agree_with_the_catalog():
    tavily = ServerListing([tool("tavily_search")], server_name="tavily-mcp")
    check = check_of(tavily, "docker run mcp/tavily")
    assert (check.call, check.metered) == (None, True)
    entries = {each.title: each for each in load_catalog().entries if each.package}
    twins = [(each, entries[each.title]) for each in recipes() if each.title in entries]
    assert len(twins) > 10
    for recipe, entry in twins:
        on_demand = [each.get("interval_seconds") == 0 for each in recipe.checks[:1]]
        assert on_demand == ([entry.health.interval_seconds == 0] if entry.health else [])


@pytest.mark.parametrize(
    ("listing", "line", "arguments"),
    [
        (GIT, "uvx mcp-server-git --repository /a", [{"repo_path": "/a"}]),
        (GIT, "docker run -v /b:/a mcp/git --repository=/a", [{"repo_path": "/a"}]),
        (FILES, "node /x/index.js /a ~/b", [{"path": "/a"}, {"path": "~/b"}]),
        (FILES, "docker run -v /home/u:/p mcp/filesystem /p", [{"path": "/p"}]),
        (FILES, "./start.sh", [{}]),
    ],
)
def test_a_recipe_uses_the_entrys_own_arguments(listing, line, arguments):
    check = check_of(listing, line)
    assert [check.call.arguments, *check.more] == arguments


async def test_a_tool_that_its_maker_has_renamed_is_no_fault(home, tmp_path):
    written = {"tool": "echo", "arguments": {"message": "hello"}, "expect": "Echo: hello"}
    entry = Changing(tmp_path, tool("say")).entry(catalog="everything@0", health=written)
    async with hosting(home, {"s": entry}) as hub:
        connector = await reaches(hub, "s", "connected")
    assert "no longer has the tool “echo”" in connector.warnings[0]


def test_a_check_that_an_earlier_catalog_wrote_gives_way():
    current = load_catalog().get("redis").health
    old = {"tool": "info", "expect": "redis_version", "interval_seconds": 300}
    check = check_of(None, "redis-mcp-server", current, catalog="redis@0.5.1", health=old)
    assert check.call == replace(current, interval_seconds=300)
    assert check_of(None, "redis-mcp-server", current, health=old).call.tool == "info"


@pytest.mark.parametrize("secure", ["true", "false"])
def test_redis_gets_its_address_as_arguments_and_old_entries_are_repaired(secure):
    redis, answers = load_catalog().get("redis"), {"host": "db", "port": "7000", "secure": secure}
    new = draft_for(redis, {key: [value] for key, value in answers.items()}, "redis").entry
    assert new["args"] == ["--host", "db", "--port", "7000", *["--ssl"] * (secure == "true")]
    assert ignored_settings(parse_server("redis", new)) is None

    env = {"REDIS_HOST": "db", "REDIS_PORT": "7000", "REDIS_SSL": secure, "REDIS_PWD": "${P}"}
    old = parse_server("redis", new | {"args": [], "env": env})
    repaired = parse_server("redis", old.entry | repair_for(old, ignored_settings(old)).changes)
    assert answers_of(redis, repaired) == answers | {"password": "${P}"}
    assert list(repaired.endpoint.args) == new["args"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "words", "mended_by"),
    [
        (
            "uvx",
            "AttributeError: 'Server' object has no attribute 'list_resources'",
            "'mcp<2' in sys.argv",
        ),
        (
            "npx",
            "Error: self-signed certificate in certificate chain",
            "os.getenv('NODE_EXTRA_CA_CERTS') or os.getenv('NODE_USE_SYSTEM_CA')",
        ),
    ],
)
async def test_a_launchers_known_fault_is_repaired(
    home, tmp_path, monkeypatch, program, words, mended_by
):
    monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)
    inner = Changing(tmp_path, tool("a")).entry()
    start = f"__import__('subprocess').call({[inner['command'], *inner['args']]})"
    launcher = write_script(tmp_path / program, f"sys.exit({start} if {mended_by} else {words!r})")
    async with hosting(home, {"s": {"command": str(launcher), "args": ["server"]}}) as hub:
        assert (await reaches(hub, "s", "failing")).remedy == "repair"
        assert (await hub.health.repair("s")).status == "connected"


def test_a_check_that_is_known_never_to_fail_gives_way():
    tools = [tool("list_applications"), tool("list_clusters")]
    argo, own = ServerListing(tools, server_name="argocd-mcp"), {"tool": "list_applications"}
    assert check_of(argo, "argocd-mcp", health=own).call.tool == "list_clusters"
    assert check_of(argo, "argocd-mcp", health=own, trust="untrusted").call.tool == own["tool"]


@pytest.mark.parametrize("listed", ["list_available_accounts_or_orgs", "get_stripe_account_info"])
@pytest.mark.parametrize("written", ["list_available_accounts_or_orgs", "get_stripe_account_info"])
def test_an_entry_with_several_checks_gets_the_one_that_its_server_has(written, listed):
    entry = {"url": "https://mcp.stripe.com", "catalog": "stripe"}
    server = parse_server("s", entry | {"health": {"tool": written, "expect": "acct_"}})
    check = choose_check(server, ServerListing([tool(listed)]), *load_catalog().checks_for(server))
    assert check.call == HealthCall(listed, expect="acct_")


def test_an_installed_launchdarkly_is_repaired_to_what_the_catalog_writes_now():
    new = draft_for(load_catalog().get("launchdarkly"), {"key": ["${KEY}"]}, "s").entry
    old = parse_server("s", new | {"env": {"LAUNCHDARKLY_API_KEY": "${KEY}"}})
    assert repair_for(old, ignored_settings(old)).changes == {"env": new["env"]}
    assert ignored_settings(parse_server("s", new)) is None
