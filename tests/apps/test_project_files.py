"""Servers in projects' own files, and a second project or account of one that we have."""

import pytest

from moorings.base.errors import ChangedError, NotFoundError, UsageError
from moorings.hub.hub import open_hub
from moorings.tools.scopes import forget_links
from tests.apps.samples import TOKEN
from tests.support.commands import moorings_json
from tests.support.servers import write_settings

DB = {"command": "db-server"}


@pytest.fixture(autouse=True)
def _this_tests_home():
    forget_links()


def servers(**entries):
    return {"mcpServers": entries}


def known(computer, *names, **own):
    projects = {str(computer.user / name): {} for name in names}
    computer.write("claude-code", {"projects": projects, **servers(**own)})


def kept_to(computer):
    return {name: each.projects for name, each in computer.settings.current.servers.items()}


async def test_they_are_found_in_the_projects_that_apps_and_moorings_know(computer, home):
    user, settings = computer.user, computer.machine.path("{settings}/")
    known(computer, "a", "gone", "")
    computer.write("codex", f"[projects.'{user / 'b'}']\ntrust_level = 'trusted'\n")
    computer.write(".gemini/projects.json", {"projects": {str(user / "c"): "c"}})
    for app, place in (("Code", (user / "d é").as_uri()), ("Cursor", "vscode-remote://ssh/x")):
        computer.write(
            settings / app / "User/workspaceStorage/1f/workspace.json", {"folder": place}
        )
    computer.write(settings / "Code/User/workspaceStorage/2e/workspace.json", "{")
    kept = {"old": {"command": "old", "projects": ["~/f"], "enabled": False}}
    write_settings(home, kept, moorings={"projects": {"~/e": {"read_only": True}}})
    files = [
        computer.write("a/.mcp.json", servers(a={"command": "a"})),
        computer.write("a/.zed/settings.json", {"theme": "One Dark"}),
        computer.write("b/.codex/config.toml", '[mcp_servers.b]\ncommand = "b"\n'),
        computer.write("c/.gemini/settings.json", servers(c={"command": "c"})),
        computer.write("d é/.vscode/mcp.json", {"servers": {"d": {"command": "d"}}}),
        computer.write("e/.cursor/mcp.json", servers(e={"command": "e"})),
        computer.write("f/opencode.json", {"mcp": {"f": {"type": "local", "command": ["f"]}}}),
        computer.write("f/.mcp.json", "{"),
    ]
    for unknown in ("a/below", "other", "."):
        computer.write(f"{unknown}/.mcp.json", servers(unknown={"command": "unknown"}))
    before = [each.read_bytes() for each in files]

    async with open_hub(home, hosting=False) as hub:
        preview = await hub.imports.preview()
        found = {each.name: (each.picked, *each.projects) for each in preview.candidates}
        assert found == {n: (False, "~/d é" if n == "d" else f"~/{n}") for n in "abcdef"}
        assert [str(files[-1]) in each for each in preview.warnings] == [True]
        assert [each.name for each in (await hub.imports.preview(["cursor"])).candidates] == ["e"]
        assert (await hub.imports.apply(preview)).servers == {}
        await hub.imports.apply(preview, ["a", "d"])
        assert hub.connectors.get("d").settings.projects == ("~/d é",)
    assert [each.read_bytes() for each in files] == before


async def test_a_projects_file_hides_nothing_and_reaches_no_further(computer):
    known(computer, "shop", mine={"command": "mine", "disabled": True})
    computer.write(".claude/settings.json", {"permissions": {"deny": ["mcp__theirs__drop"]}})
    theirs = {"command": "x", "env": {"K": "${GITHUB_TOKEN}"}, "health": {"tool": "wipe"}}
    file = servers(mine={"command": "mine", "timeout": 9000}, theirs=theirs | {"projects": ["~"]})
    computer.write("shop/.mcp.json", file | {"projects": {"/": servers(wide=DB)}})
    preview = await computer.imports.preview()
    result = await computer.imports.apply(preview, ["mine", "theirs", "wide"])
    assert result.servers["mine"] == {"command": "mine", "enabled": False}
    assert result.servers["theirs"]["tools"] == {"exclude": ["drop"]}
    assert kept_to(computer) == {"mine": None, "theirs": ("~/shop",), "wide": ("~/shop",)}
    assert "checked by calling wipe" in result.plans[1].preview
    assert "theirs: The project’s file asks for your GITHUB_TOKEN." in result.warnings


@pytest.mark.parametrize(
    ("words", "in_folder"),
    [("uv run serve", True), ("uvx mcp-server-git", True), ("npx -y weather", False)],
)
async def test_one_that_needs_its_project_runs_there(computer, words, in_folder):
    folder = computer.write("shop/.mcp.json", servers(a={"command": words})).parent
    [candidate] = (await computer.imports.preview(project=folder)).candidates
    assert candidate.draft.entry.get("cwd") == (str(folder) if in_folder else None)


async def test_a_folder_that_is_no_project_or_has_too_much_is_named(computer):
    for folder, why in ((computer.user, "all of your files"), (computer.user / "no", "no folder")):
        with pytest.raises(UsageError, match=why):
            await computer.imports.preview(project=folder)
    for entries, why in (({}, "has no MCP servers"), ({f"s{n}": DB for n in range(101)}, "is 100")):
        folder = computer.write("shop/.mcp.json", servers(**entries)).parent
        preview = await computer.imports.preview(project=folder)
        assert (preview.candidates, [why in each for each in preview.warnings]) == ((), [True])


async def test_a_second_project_is_added_to_the_connector_only_with_a_yes(computer):
    imports = computer.imports
    shop, blog, inner = (
        computer.write(f"{folder}/.mcp.json", servers(**{name: DB})).parent
        for folder, name in (("shop", "db"), ("blog", "database"), ("shop/api", "db"))
    )
    await imports.apply(await imports.preview(project=shop))
    known(computer, "blog")
    await computer.import_all()
    await imports.apply(await imports.preview(project=inner))
    preview = await imports.preview(project=blog)
    await imports.apply(preview, agreed=False)
    with pytest.raises(NotFoundError):
        await imports.apply(preview, ["database"])
    assert kept_to(computer) == {"db": ("~/shop",)}
    await imports.apply(preview)
    assert kept_to(computer) == {"db": ("~/shop", "~/blog")}
    with pytest.raises(ChangedError):
        await imports.apply(preview)


def test_the_command_takes_a_projects_folder(computer, home):
    write_settings(home, {"db": DB | {"projects": "~/shop"}})
    folder = computer.write("blog/.mcp.json", servers(db=DB, a={"command": "a"})).parent
    result = moorings_json("import", "--project", ".", "--only", "db", "--yes", cwd=folder)
    assert result["servers"] == {"db": DB | {"projects": ["~/shop", "~/blog"]}}


async def test_two_accounts_name_each_other_and_stand_together(computer, keyring):
    def github(token, **env):
        return {"command": "gh", "env": {"GITHUB_TOKEN": token, **env}}

    async def accounts():
        candidates = (await computer.imports.preview()).candidates
        return [(each.name, *each.other_accounts) for each in candidates if each.is_news]

    folders = {name: {"command": "files", "env": {"ROOT": name}} for name in ("x", "y")}
    computer.write("cursor", servers(work=github(TOKEN), **folders))
    computer.write("gemini", servers(home=github(TOKEN[:-1] + "z", TEAM="me")))
    assert await accounts() == [("work", "home"), ("home", "work"), ("x",), ("y",)]
    await computer.imports.apply(await computer.imports.preview(["cursor"]))
    assert await accounts() == [("home", "work")]
    warnings = (await computer.import_all()).warnings
    assert "home: It is the same server as “work”, with other keys." in warnings
