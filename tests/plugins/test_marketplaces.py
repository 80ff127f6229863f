import asyncio
import codecs
import hashlib
import json
import shutil
import socket
import sys

import pytest

from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.sources.plugins.locations import Source
from moorings.sources.plugins.marketplaces import indexes
from moorings.sources.plugins.marketplaces.sources import Location, locate
from moorings.sources.plugins.model import IsMarketplaceError, NameTakenError, PluginError
from tests.catalog.sites import Npm, tarball
from tests.plugins.samples import (
    claude_plugin,
    claude_server,
    commit,
    connect,
    git_site,
    install,
    marketplace,
    skill,
    stored,
    write,
    zipped,
)
from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting
from tests.support.web import Site

SHA = "a" * 40
ELSEWHERE = {"source": "github", "repo": "owner/name"}


@pytest.fixture
def shop(tmp_path):
    return tmp_path / "shop"


@pytest.fixture
def site(tmp_path):
    with git_site(tmp_path) as site:
        yield site


async def fetch(hub, text, **options):
    fetched = await hub.plugins.fetch(text, "", "", hub.home.path, print, ask=False, **options)
    return fetched.plugin


async def listed(hub, words="", **filters):
    return {each.name: each for each in await hub.marketplaces.search(words, **filters)}


def copies(home):
    return list((home.cache / "marketplaces").iterdir())


@pytest.mark.slow
async def test_a_git_marketplace_is_browsed_and_installed_from_offline_after_a_restart(
    home, tmp_path, shop
):
    claude_plugin(shop / "plugins/kit", files=skill("notes"), description="Keeps notes")
    pinned = commit(marketplace(shop, "kit"))
    with git_site(tmp_path) as site:
        async with hosting(home) as hub:
            assert (await hub.marketplaces.search(), site.requests) == ([], [])
            added = await hub.marketplaces.add(f"{site.origin}/shop.git")
    assert (added.name, added.plugins, added.commit) == ("team", 1, pinned)
    async with hosting(home) as hub:
        (failure,) = await hub.marketplaces.refresh()
        assert failure.startswith("team was not refreshed. Its host cannot be reached")
        kit = (await listed(hub, "notes"))["kit"]
        assert (kit.brings, kit.installed) == ("1 connector and 1 skill", False)
        preview = await hub.marketplaces.preview("kit@team")
        assert (preview.texts, stored(home)) == ({"notes": "List what changed."}, [])
        plugin = await fetch(hub, "kit@team")
        assert (plugin.commit, plugin.marketplace, plugin.needs_you) == (pinned, "team", True)
        assert (await listed(hub))["kit"].installed


@pytest.mark.slow
async def test_the_pinned_commit_is_installed_and_an_update_waits_to_be_asked_for(
    hub, site, shop, tmp_path
):
    def pin(sha):
        source = {
            "source": "git-subdir",
            "url": f"{site.origin}/far.git",
            "path": "sub",
            "ref": "main",
        }
        marketplace(shop, {"name": "kit", "source": source | {"sha": sha}})

    far = tmp_path / "far"
    first = commit(claude_plugin(far / "sub", version="1").parent)
    second = commit(claude_plugin(far / "sub", version="2").parent)
    pin(first)
    await hub.marketplaces.add(str(shop))
    assert site.requests == []
    plugin = await fetch(hub, "kit@team")
    assert (plugin.version, plugin.commit) == ("1", first)
    await connect(hub)
    assert not (await hub.plugins.update("kit")).changed

    pin(second)
    assert not hub.snapshot.plugins[0].has_update
    await hub.marketplaces.refresh("team")
    (plugin,) = hub.snapshot.plugins
    assert (plugin.version, plugin.has_update) == ("1", True)
    assert list(await listed(hub, updates=True)) == ["kit"]
    plugin = (await hub.plugins.update("kit")).plugin
    assert (plugin.version, plugin.commit, plugin.needs_you) == ("2", second, False)
    assert await listed(hub, updates=True) == {}


@pytest.mark.slow
async def test_a_new_commit_is_an_update_only_for_the_plugins_that_it_changes(hub, site, shop):
    for name in ("a", "b"):
        write(shop / "plugins" / name, skill("notes"))
    commit(marketplace(shop, "a", "b"))
    await hub.marketplaces.add(f"{site.origin}/shop.git")
    assert await hub.plugins.fetch_each(["a@team", "c@team", "b@team"]) == {
        "c@team": "There is no plugin named “c@team”. Did you mean “b@team”?"
    }
    commit(write(shop, {"plugins/b/more.md": "New"}))
    await hub.marketplaces.refresh()
    assert [each.has_update for each in hub.snapshot.plugins] == [False, True]
    assert not (await hub.plugins.update("a")).changed
    assert len(copies(hub.home)) == 1


@pytest.mark.slow
async def test_a_plugin_that_moves_to_another_repository_asks_again(hub, shop):
    for name in ("kit", "moved"):
        claude_plugin(shop / "plugins" / name)
    await hub.marketplaces.add(str(marketplace(shop, "kit")))
    await fetch(hub, "kit@team")
    await connect(hub)
    write(shop, {"plugins/moved/other.py": ""})
    marketplace(shop, {"name": "kit", "source": "./plugins/moved"})
    assert (await hub.plugins.update("kit")).plugin.waiting == ("notes",)


@pytest.mark.parametrize(
    ("given", "source"),
    [
        (ELSEWHERE | {"ref": "v1"}, Source("git", "https://github.com/owner/name", "", "v1")),
        (
            ELSEWHERE | {"ref": "v1", "sha": SHA},
            Source("git", "https://github.com/owner/name", "", SHA),
        ),
        (
            {"source": "url", "url": "git@example.com:a/b.git", "path": "./c"},
            Source("git", "git@example.com:a/b.git", "c"),
        ),
        (
            {"source": "git-subdir", "url": "owner/name", "path": "c"},
            Source("git", "https://github.com/owner/name", "c"),
        ),
        ("https://example.com/a/b.git", Source("git", "https://example.com/a/b.git")),
        (
            {"source": "archive", "url": "https://example.com/a"},
            Source("download", "https://example.com/a"),
        ),
        (
            {"source": "npm", "package": "@a/b", "version": "^2.0.0"},
            Source("npm", "@a/b", ref="^2.0.0"),
        ),
    ],
)
def test_each_kind_of_source_is_understood(shop, given, source):
    marketplace(shop, {"name": "kit", "source": given})
    (plugin,) = indexes.IndexReader(shop, Location(Source("folder", str(shop)))).read().plugins
    assert (plugin.source, plugin.problem) == (source, "")


def test_one_bad_entry_spoils_no_other(shop):
    bad = {
        "leaves": "../outside",
        "not a folder of the marketplace": "/etc",
        "has no folder": "./absent",
        "has no “source”": None,
        "does not know its kind": {"source": "pip", "package": "a"},
        "runs nothing to install": {"source": "command", "command": "tool path"},
        "needs a “repo”": {"source": "github", "repo": 1},
        "full name of a commit": ELSEWHERE | {"sha": "abc"},
        "not the name of a branch": ELSEWHERE | {"ref": "--upload-pack=x"},
        "not a git address": {"source": "url", "url": "file:///home"},
        "user name and password": {"source": "url", "url": "https://a:b@example.com/c.git"},
        "no commit is pinned": {"source": "url", "url": "http://example.com/c.git"},
        "not an https address": {"source": "archive", "url": "http://example.com/a.zip"},
        "not an npm package": {"source": "npm", "package": "a", "version": "github:a/b"},
        "is cut off": "./plugins/broken",
        "hooks work only in Claude Code": "./plugins/hooked",
    }
    write(shop, {"plugins/broken/.claude-plugin/plugin.json": "{", "plugins/hooked/hooks/a": ""})
    write(shop / "plugins/good", skill("notes"))
    entries = [{"name": f"bad{n}", "source": each} for n, each in enumerate(bad.values())]
    marketplace(shop, *entries, 7, {"source": "./"}, "good", "good")
    index = indexes.IndexReader(shop, Location(Source("git", "https://example.com/a"))).read()
    *refused, good = index.plugins
    for reason, plugin in zip(bad, refused, strict=True):
        assert reason in plugin.problem
    assert (good.name, good.problem, good.brings) == ("good", "", "1 skill")
    assert [each[:14] for each in index.problems] == [
        "Entry 17 needs",
        "Entry 18 needs",
        "Entry 20 is le",
    ]


@pytest.mark.slow
async def test_each_apps_index_is_read_and_picks_the_manifest_for_that_app(hub, shop):
    far = {"url": "https://example.com/mcp"}
    files = {
        ".claude-plugin/plugin.json": {"name": "own", "mcpServers": {"claude": far}},
        ".cursor-plugin/plugin.json": {"name": "own", "mcpServers": {"cursor": far}},
        ".codex-plugin/plugin.json": {
            "name": "own",
            "mcpServers": {"codex": far},
            "description": "Its own words",
        },
    }
    write(shop / "plugins/kit", files)
    local = {"source": "local", "path": "./plugins/kit"}
    marketplace(shop, {"name": "a", "source": "./plugins/kit"})
    marketplace(
        shop,
        {"name": "b", "source": "kit"},
        at=".cursor-plugin",
        metadata={"pluginRoot": "plugins"},
    )
    held_back = {"name": "d", "source": local, "policy": {"installation": "NOT_AVAILABLE"}}
    marketplace(shop, {"name": "c", "source": local}, held_back, at=".agents/plugins")
    await hub.marketplaces.add(str(shop))
    assert list(await listed(hub, "own words")) == ["c"]
    plugins = [await fetch(hub, f"{name}@team") for name in "abc"]
    assert [(each.name, each.format, *each.connectors) for each in plugins] == [
        ("a", "Claude plugin", "claude"),
        ("b", "Cursor plugin", "cursor"),
        ("c", "Codex plugin", "codex"),
    ]
    with pytest.raises(PluginError, match="not available"):
        await fetch(hub, "d@team")


@pytest.mark.slow
async def test_plugins_that_share_the_marketplaces_folder_each_get_their_own_skills(home, shop):
    write(shop, skill("pdf") | skill("docx") | skill("art"))
    entries = [
        {"name": name, "source": "./", "strict": False, "skills": [f"./skills/{e}" for e in skills]}
        for name, skills in {"documents": ["pdf", "docx"], "examples": ["art"]}.items()
    ]
    marketplace(shop, *entries)
    async with hosting(home) as hub:
        with pytest.raises(IsMarketplaceError, match=r"marketplace of 2 plugins.*marketplace add"):
            await install(hub, shop)
        await hub.marketplaces.add(str(shop))
        await hub.plugins.fetch_each(["documents@team", "examples@team"])
        assert await hub.marketplaces.delete("team") == ["documents", "examples"]
    async with hosting(home) as hub:
        await hub.plugins.update("examples")
        ids = [skill.id for plugin in hub.snapshot.plugins for skill in plugin.skills]
        assert ids == ["documents:pdf", "documents:docx", "examples:art"]


@pytest.mark.slow
async def test_an_entry_adds_servers_and_another_apps_oauth_client_is_not_used(hub, shop):
    far = {"url": "http://127.0.0.1:9/mcp", "oauth": {"clientId": "theirs", "callbackPort": 3118}}
    claude_plugin(shop / "plugins/kit")
    marketplace(shop, {"name": "kit", "source": "./plugins/kit", "mcpServers": {"far": far}})
    await hub.marketplaces.add(str(shop))
    assert (await fetch(hub, "kit@team")).connectors == ("notes", "far")
    assert "registered for Claude Code" in (await hub.plugins.prompt("kit")).plan.inputs[0].help
    assert (await connect(hub, off=["notes"]))["far"].settings.entry["oauth"].get(
        "client_id"
    ) is None
    mine = await connect(hub, off=["notes"], far_client_id="mine")
    assert mine["far"].settings.entry["oauth"]["client_id"] == "mine"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
async def test_a_link_may_lead_elsewhere_in_the_marketplace_and_no_further(hub, shop, tmp_path):
    write(shop, skill("shared"))
    write(tmp_path, skill("private", "Of this computer"))
    goals = {
        "kit": "../../../skills/shared",
        "out": tmp_path / "skills/private",
        "loop": "../../..",
    }
    for name, goal in goals.items():
        (shop / "plugins" / name / "skills").mkdir(parents=True)
        (shop / "plugins" / name / "skills/linked").symlink_to(goal)
    await hub.marketplaces.add(str(marketplace(shop, *goals)))
    assert [each.name for each in (await fetch(hub, "kit@team")).skills] == ["shared"]
    for name in ("out", "loop"):
        with pytest.raises(PluginError, match="leaves the plugin’s folder"):
            await hub.marketplaces.preview(f"{name}@team")


async def test_an_archive_must_be_the_one_that_is_pinned(hub, shop, folder):
    archive = zipped(claude_plugin(folder), ".zip").read_bytes()
    with Site(lambda request: (200, {}, archive)) as site:
        source = {"source": "archive", "url": f"{site.origin}/download"}
        sums = {"kit": hashlib.sha256(archive).hexdigest().upper(), "other": "0" * 64}
        entries = ({"name": k, "source": source | {"sha256": v}} for k, v in sums.items())
        await hub.marketplaces.add(str(marketplace(shop, *entries)))
        assert await hub.plugins.fetch_each(["kit@team", "other@team"]) == {
            "other@team": "The download is not the file that the marketplace pins."
        }
    assert stored(hub.home) == ["kit"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
async def test_an_npm_package_is_fetched_without_its_scripts(home, shop, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    scripts = dict.fromkeys(("prepack", "prepare", "postinstall"), f"touch {ran}")
    about = {"name": "tiny", "version": "1.0.0", "scripts": scripts}
    files = {"package.json": json.dumps(about), **skill("notes")}
    with Npm(monkeypatch, tmp_path / "npm").serving() as npm:
        packed = tarball({f"package/{name}": text for name, text in files.items()})
        monkeypatch.setattr("tests.catalog.sites.tarball", lambda its_own: packed)
        npm.publish("1.0.0")
        source = {"source": "npm", "package": "tiny", "version": "^1.0.0"}
        async with hosting(home) as hub:
            await hub.marketplaces.add(str(marketplace(shop, {"name": "kit", "source": source})))
            assert [each.id for each in (await fetch(hub, "kit@team")).skills] == ["kit:notes"]
    assert not ran.exists()


@pytest.mark.slow
async def test_an_index_of_several_megabytes_at_a_web_address(hub):
    entries = [
        {"name": f"p{n}", "description": "word " * 400, "source": ELSEWHERE} for n in range(1500)
    ]
    index = {"name": "big", "plugins": [*entries, {"name": "beside", "source": "./here"}]}
    assert len(json.dumps(index)) > 3_000_000

    def answer(request):
        return (200, {}, index) if request.path == "/index" else (404, {}, "")

    with Site(answer) as site:
        added = await hub.marketplaces.add(f"{site.origin}/index")
        assert (added.plugins, added.source) == (1501, f"{site.origin}/index")
        index = "<html>Sign in</html>"
        assert "not valid JSON" in (await hub.marketplaces.refresh())[0]
        with pytest.raises(PluginError, match="status 404"):
            await hub.marketplaces.add(f"{site.origin}/absent.json")
    found = await listed(hub)
    assert (len(found), list(found)[-1]) == (1501, "beside")
    assert "by its git address" in found["beside"].problem


@pytest.mark.slow
async def test_hermes_catalog_is_read_with_what_it_has_withdrawn(hub, site, shop, tmp_path):
    sha = commit(
        write(
            tmp_path / "far",
            {"sub/plugin.yaml": "name: own"} | {f"sub/{k}": v for k, v in skill("a").items()},
        )
    )
    entry = {
        "repo": f"{site.origin}/far.git",
        "sha": sha,
        "subdir": "sub",
        "maintainer": "Us",
        "tier": "official",
    }
    entries = [{"name": "kit", **entry}, {"name": "elsewhere", **entry, "platforms": ["plan9"]}]
    write(shop, {"plugin-catalog.json": {"entries": entries}})
    await hub.marketplaces.add(str(shop))
    found = await listed(hub, "official us")
    assert (found["kit"].author, found["elsewhere"].problem) == ("Us", "It runs only on plan9.")
    assert (await fetch(hub, "kit@hermes")).format == "Hermes plugin"

    (shop / "plugin-catalog.json").unlink()
    removed = {"removed": [{"name": "old-name", "repo": f"{site.origin}/far", "reason": "Leaks."}]}
    files = {"kit.yaml": entries[0], "removed.yaml": removed, "bad.yaml": "a: ["}
    write(shop / "plugin-catalog", files)
    await hub.marketplaces.refresh()
    assert hub.snapshot.plugins[0].withdrawn == "Its marketplace has withdrawn it. Leaks."
    assert "not valid YAML" in (await listed(hub))["bad"].problem
    with pytest.raises(PluginError, match="Leaks"):
        await hub.plugins.update("kit")


async def test_a_renamed_plugin_keeps_its_name_and_its_switches(hub, shop):
    write(shop / "plugins/kit", skill("a") | skill("b"))
    await hub.marketplaces.add(str(marketplace(shop, "kit")))
    await fetch(hub, "kit@team")
    await hub.plugins.switch_skills(["kit:a"], False)
    write(shop / "plugins/kit", skill("c"))
    marketplace(shop, {"name": "new", "source": "./plugins/kit"}, renames={"kit": "new"})
    await hub.marketplaces.refresh()
    assert (await listed(hub))["new"].has_update
    plugin = await fetch(hub, "new@team")
    assert (plugin.name, len(plugin.skills), plugin.skills_off) == ("kit", 3, ("a",))
    await hub.marketplaces.add(str(marketplace(shop, {"name": "other", "source": ELSEWHERE})))
    assert hub.snapshot.plugins[0].withdrawn == "Its marketplace no longer lists it."


async def test_two_marketplaces_may_share_neither_a_name_nor_an_installed_plugin(hub, tmp_path):
    one, two = (marketplace(tmp_path / name, "kit") for name in ("one", "two"))
    for each in (one, two):
        write(each / "plugins/kit", skill(each.name))
    await hub.marketplaces.add(str(one))
    with pytest.raises(UsageError, match="named “team” already"):
        await hub.marketplaces.add(str(two))
    await hub.marketplaces.add(str(two), name="second")
    await fetch(hub, "kit@team")
    with pytest.raises(NameTakenError):
        await fetch(hub, "kit@second")
    found = await hub.marketplaces.search("kit")
    assert [(each.id, each.installed) for each in found] == [
        ("kit@second", False),
        ("kit@team", True),
    ]
    assert (await fetch(hub, "kit@second", replacing="kit")).skills[0].name == "two"
    with pytest.raises(NotFoundError, match="Did you mean “second”"):
        await fetch(hub, "kit@secnd")


async def test_search_goes_by_name_description_author_and_category(hub, shop):
    about = {
        "sql": {"description": "Ask a database"},
        "aaa": {"description": "For PostgreSQL", "category": "developer-tools"},
        "sqlite": {"author": {"name": "Café Ltd"}, "category": "Developer Tools"},
        "mail": {"keywords": ["inbox"], "displayName": "Post 邮件助手"},
    }
    entries = ({"name": name, "source": ELSEWHERE, **fields} for name, fields in about.items())
    await hub.marketplaces.add(str(marketplace(shop, *entries)))
    for words, names in {
        "": "aaa mail sql sqlite",
        "SQL": "sql sqlite aaa",
        "databases": "sql",
        "cafe": "sqlite",
        "developer postgres": "aaa",
        "inb": "mail",
        "邮件": "mail",
        "mail@team": "mail",
        "sql inbox": "",
        "(*": "",
    }.items():
        assert list(await listed(hub, words)) == names.split(), words
    assert list(await listed(hub, category="Developer tools")) == ["aaa", "sqlite"]


@pytest.mark.slow
async def test_removing_can_be_undone_and_a_deleted_copy_is_fetched_again(home, site, shop):
    write(shop / "plugins/kit", skill("notes"))
    commit(marketplace(shop, "kit"))
    async with hosting(home) as hub:
        await hub.marketplaces.add(f"{site.origin}/shop.git")
        record = await hub.marketplaces.remove("team")
        assert (hub.snapshot.marketplaces, await listed(hub)) == ((), {})
        await hub.marketplaces.delete((await hub.marketplaces.add(str(shop), name="other")).name)
        await hub.marketplaces.restore(record)
        assert list(await listed(hub)) == ["kit"]
        shutil.rmtree(home.cache / "marketplaces")
        assert (await fetch(hub, "kit@team")).commit == record.commit
    async with hosting(home) as hub:
        (team,) = await hub.marketplaces.report()
        assert (team.problems, hub.snapshot.plugins[0].withdrawn) == (
            ("Its saved copy has been deleted. Refresh it.",),
            "",
        )
        await hub.marketplaces.refresh()
        assert (await listed(hub))["kit"].installed
        await hub.marketplaces.delete("team")
    assert copies(home) == []


@pytest.mark.slow
async def test_a_cancelled_add_leaves_nothing(hub):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/shop.git"
        adding = asyncio.create_task(hub.marketplaces.add(address))
        with (await asyncio.to_thread(silent.accept))[0]:
            adding.cancel()
            await asyncio.gather(adding, return_exceptions=True)
    assert (await hub.marketplaces.report(), stored(hub.home)) == ([], [])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "no marketplace in it"),
        ('{"plugins": [', "is cut off"),
        ('{"plugins": {}}', "no list of “plugins”"),
        ('{"plugins": [1, 2, 3]}', "3 plugins, and the limit is 2"),
        (" " * 5000, "larger than the limit"),
    ],
)
def test_what_is_no_index_is_refused_with_the_cause(shop, monkeypatch, content, reason):
    monkeypatch.setattr(indexes, "MAX_ENTRIES", 2)
    monkeypatch.setattr(indexes, "MAX_INDEX_BYTES", 4096)
    write(shop, {".claude-plugin/marketplace.json": content} if content else {"a": ""})
    with pytest.raises(MooringsError, match=reason):
        indexes.IndexReader(shop, Location(Source("folder", str(shop)))).read()


def test_an_index_is_read_however_it_was_saved(shop):
    file = (
        marketplace(shop, {"name": "kit", "source": ELSEWHERE}) / ".claude-plugin/marketplace.json"
    )
    reader = indexes.IndexReader(shop, locate(str(file), "", None))
    usual, text = reader.read(), json.dumps(json.loads(file.read_text()), indent=2)
    for saved in (codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), text.encode("utf-16")):
        file.write_bytes(saved)
        assert reader.read() == usual


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("/plugin marketplace add owner/name", "https://github.com/owner/name"),
        ("owner/name@v2", "https://github.com/owner/name at v2"),
        (
            "https://github.com/owner/name/blob/main/sub/.claude-plugin/marketplace.json",
            "https://github.com/owner/name#sub at main (.claude-plugin/marketplace.json)",
        ),
    ],
)
def test_an_address_is_taken_as_a_readme_gives_it(text, where):
    assert str(locate(text, "", None)) == where


def test_the_commands(shop):
    claude_plugin(shop / "plugins/kit", {"notes": claude_server()}, skill("a"), description="Notes")
    marketplace(shop, "kit")
    assert "lists 1 plugin." in moorings("marketplace", "add", "shop", cwd=shop.parent).stdout
    (row,) = moorings_json("marketplace", "list")
    assert row == row | {"name": "team", "source": str(shop), "plugins": 1}
    assert "List what changed." in moorings("plugin", "show", "kit@team", "--texts").stdout
    said = moorings("plugin", "install", "kit@team", "--connect").stdout
    assert ("does not review" in said, "notes: connected" in said) == (True, True)
    (row,) = moorings_json("plugin", "search", "notes")
    assert row == row | {
        "name": "kit",
        "marketplace": "team",
        "description": "Notes",
        "installed": True,
    }
    moorings("plugin", "exclude", "kit:a")
    assert [(each["id"], each["on"]) for each in moorings_json("plugin", "skills")] == [
        ("kit:a", False)
    ]
    write(shop / "plugins/kit", skill("b"))
    assert "updates: kit@team" in moorings("marketplace", "refresh").stdout
    assert "stay installed: kit" in moorings("marketplace", "remove", "team").stdout
    moorings("plugin", "install", "kit@team", exits=3)


def with_each_value_replaced(value, odd):
    yield odd
    for key in (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        for changed in with_each_value_replaced(value[key], odd):
            copy = value.copy()
            copy[key] = changed
            yield copy


@pytest.mark.parametrize("odd", [None, True, 1.5, "", "\0/", "x" * 300, [[]], {"a": {}}])
@pytest.mark.slow
def test_no_odd_value_in_an_entry_or_a_manifest_spoils_the_marketplace(shop, odd):
    near = {"command": "node", "args": ["a"], "env": {"A": "b"}, "cwd": ".", "env_vars": ["B"]}
    oauth = {"clientId": "a", "scopes": ["b"]}
    far = {
        "url": "https://a.example",
        "type": "http",
        "oauth": oauth,
        "authProviderType": "dynamic_discovery",
    }
    manifest = {
        "name": "kit",
        "mcpServers": {"near": near | {"timeout": 5, "includeTools": ["a"]}, "far": far},
        "skills": ["./skills"],
        "commands": ["./commands"],
        "variables": {"properties": {"A": {"enum": ["a"]}}, "required": ["A"]},
        "interface": {"displayName": "Kit"},
    }
    pinned = {"name": "far", "source": {"source": "url", "url": "a/b", "path": "c", "sha": SHA}}
    good = {"name": "good", "source": ELSEWHERE}
    reader = indexes.IndexReader(shop, Location(Source("folder", str(shop))))
    for changed in with_each_value_replaced([manifest, pinned, {"source": "./kit"}], odd):
        if isinstance(changed, list) and len(changed) == 3:
            write(shop, {"kit/.cursor-plugin/plugin.json": changed[0]})
            local = {"name": "kit", **changed[2]} if isinstance(changed[2], dict) else changed[2]
            marketplace(shop, changed[1], local, good, at=".cursor-plugin")
            assert reader.read().plugins[-1].source.location == "https://github.com/owner/name"
