"""Cursor's and Codex's plugins, Gemini CLI's extensions, and the commands of all."""

import json
import sys
from dataclasses import replace

import pytest

from moorings.connections.state import Workspace
from moorings.sources.plugins.entries import digest
from moorings.sources.plugins.manifests import read_manifest
from moorings.sources.plugins.model import PROJECT, ROOT, PluginError
from moorings.tools.policies import Caller
from moorings.tools.router import Call
from tests.plugins.samples import (
    agent_plugin,
    all_text,
    claude_plugin,
    claude_server,
    connect,
    install,
    marketplace,
    skill,
    with_server,
    write,
)
from tests.support.servers import text_of
from tests.support.web import Site

FAR = {"url": "https://mcp.example.com/mcp"}


def read(folder):
    return read_manifest(folder, folder.name)


def cursor_plugin(folder, servers, files=None, **manifest):
    own = {".cursor-plugin/plugin.json": {"name": "kit", **manifest}}
    return write(folder, own | {"mcp.json": {"mcpServers": servers}} | (files or {}))


def codex_plugin(folder, servers, files=None, **manifest):
    own = {".codex-plugin/plugin.json": {"name": "kit", "mcpServers": "./.mcp.json", **manifest}}
    return write(folder, own | {".mcp.json": {"mcpServers": servers}} | (files or {}))


def gemini_extension(folder, servers, files=None, **manifest):
    own = {"gemini-extension.json": {"name": "kit", "mcpServers": servers, **manifest}}
    return write(folder, own | (files or {}))


def entry_of(hub, name):
    return hub.plugins.installed.servers.settings.servers[name].entry


@pytest.mark.parametrize(
    ("make", "part", "name", "unused"),
    [
        (cursor_plugin, "rules/a.mdc", "Cursor plugin", "Its rules work only in Cursor"),
        (codex_plugin, ".app.json", "Codex plugin", "Its apps, which OpenAI hosts, work only in"),
        (gemini_extension, "GEMINI.md", "Gemini CLI extension", "Its context files work only in"),
    ],
)
def test_each_format_is_named_rightly_and_says_what_is_not_used(folder, make, part, name, unused):
    manifest = read(make(folder, {"far": FAR}, {part: "{}", **skill("notes")}))
    assert (manifest.format, manifest.servers[0].url) == (name, (FAR["url"],))
    assert [each.id for each in manifest.skills] == ["kit:notes"]
    assert (len(manifest.unused), manifest.problems) == (1, ())
    assert manifest.unused[0].startswith(unused)


@pytest.mark.slow
async def test_a_codex_plugins_token_is_asked_for_and_sent(keyring, hub, folder):
    with Site() as site:
        server = {
            "url": site.url,
            "bearer_token_env_var": "KIT_TOKEN",
            "http_headers": {"X-Team": "blue"},
            "env_http_headers": {"X-Region": "REGION"},
            "tool_timeout_sec": 900,
            "disabled_tools": ["drop"],
        }
        shown = {"displayName": "The Kit", "shortDescription": "Notes", "developerName": "Us"}
        plugin = await install(hub, codex_plugin(folder, {"far": server}, interface=shown))
        assert (plugin.title, plugin.description, plugin.author) == ("The Kit", "Notes", "Us")
        prompt = await hub.plugins.prompt("kit")
        assert "Authorization: Bearer ${KIT_TOKEN}" in prompt.servers[0].preview
        far = (await connect(hub, KIT_TOKEN="good-0123456789", REGION="eu"))["far"]
        sent = [site.requests[-1].headers[each] for each in ("Authorization", "X-Team", "X-Region")]
    assert sent == ["Bearer good-0123456789", "blue", "eu"]
    assert (far.settings.timeout, far.settings.entry["tools"]) == (900, {"exclude": ["drop"]})
    assert "good-0123456789" not in all_text(hub.home)


async def test_a_codex_server_runs_in_its_plugin_and_gets_only_variables_that_are_set(hub, folder):
    hub.home.env_file.write_text("KIT_SET=yes\n")
    server = {"command": sys.executable, "args": ["-S", "./server.py"], "cwd": "."}
    servers = {"notes": server | {"env_vars": ["KIT_SET", {"name": "KIT_UNSET"}]}}
    await install(
        hub, codex_plugin(with_server(folder), servers | {"spare": FAR | {"enabled": False}})
    )
    assert [each.on for each in (await hub.plugins.prompt("kit")).servers] == [True, False]
    assert (await connect(hub, off=["spare"]))["notes"].status == "connected"
    env = entry_of(hub, "notes")["env"]
    assert (env["KIT_SET"], "KIT_UNSET" in env) == ("${KIT_SET}", False)


async def test_a_codex_plugins_skills_are_found_in_groups_and_within_each_other(hub, folder):
    names = ("phone", "phone/android", "shared/citations", ".drafts/old")
    files = {f"skills/{name}/SKILL.md": "Say how." for name in names}
    plugin = await install(hub, codex_plugin(folder, {}, files, skills="./skills/"))
    assert [each.name for each in plugin.skills] == ["phone", "android", "citations"]


@pytest.mark.slow
async def test_a_variable_that_a_listed_plugin_leaves_empty_can_be_given(hub, folder):
    server = claude_server(env={"PROJECT": "", "REGION": "", "HTTPS_PROXY": ""})
    claude_plugin(folder / "kit", {"notes": server})
    await hub.marketplaces.add(str(marketplace(folder, {"name": "kit", "source": "./kit"})))
    await hub.plugins.fetch_each(["kit@team"])
    await connect(hub, notes_PROJECT="shop")
    env = entry_of(hub, "notes")["env"]
    assert (env["PROJECT"], env.get("REGION", ""), env["HTTPS_PROXY"]) == ("shop", "", "")


@pytest.mark.slow
async def test_a_cursor_plugins_variables_fill_its_address_and_its_client(keyring, hub, folder):
    auth = {"CLIENT_ID": "${ID}", "CLIENT_SECRET": "${CLIENT_SECRET}", "scopes": ["a", "b"]}
    properties = {
        "HOST": {"type": "string", "title": "Where", "default": "http://127.0.0.1:9"},
        "ID": {"type": "string", "title": "Client"},
        "CLIENT_SECRET": {"type": "string"},
    }
    variables = {"type": "object", "properties": properties, "required": ["ID", "CLIENT_SECRET"]}
    servers = {"far": {"url": "${HOST}/mcp", "auth": auth}}
    await install(hub, cursor_plugin(folder, servers, variables=variables))
    prompt = await hub.plugins.prompt("kit")
    asked = [(each.label, each.required, each.secret) for each in prompt.plan.inputs]
    assert asked == [
        ("Where", False, False),
        ("Client", True, False),
        ("CLIENT_SECRET", True, True),
    ]
    assert "OAuth client_id: <Client>" in prompt.servers[0].preview
    await connect(hub, ID="mine", CLIENT_SECRET="good-0123456789")
    entry = entry_of(hub, "far")
    client = {"scope": "a b", "client_id": "mine", "client_secret": "${PLUGIN_KIT_CLIENT_SECRET}"}
    assert (entry["url"], entry["oauth"]) == ("http://127.0.0.1:9/mcp", client)


def test_a_cursor_manifest_replaces_the_usual_places_and_may_use_patterns(folder):
    files = {
        **skill("usual"),
        "extra/a/SKILL.md": "Do A",
        "prompts/go.txt": "Go",
        "own.json": {"b": FAR},
    }
    fields = {"skills": "extra/*/SKILL.md", "commands": ["prompts"], "mcpServers": "../own.json"}
    manifest = read(cursor_plugin(folder, {"a": {"command": "x"}}, files, **fields))
    assert [each.name for each in manifest.skills] == ["a", "go"]
    assert [each.key for each in manifest.servers] == ["b"]
    assert "mcp.json also declares “a”" in manifest.unused[0]


@pytest.mark.slow
async def test_a_gemini_extensions_settings_reach_its_server(keyring, hub, folder):
    server = {
        "command": sys.executable,
        "args": ["-S", "${extensionPath}${/}server.py"],
        "env": {"WHO": "$KIT_USER"},
        "timeout": 30_000,
    }
    settings = [
        {"name": "User", "envVar": "KIT_USER"},
        {"name": "Pass phrase", "envVar": "KIT_PHRASE", "sensitive": True},
        {"name": "Port", "envVar": "KIT_PORT"},
    ]
    await install(hub, gemini_extension(with_server(folder), {"notes": server}, settings=settings))
    notes = (await connect(hub, KIT_USER="me", KIT_PHRASE="open sesame now"))["notes"]
    env = notes.settings.entry["env"]
    assert (notes.status, notes.settings.timeout) == ("connected", 30)
    assert (env["WHO"], env["KIT_USER"], "KIT_PORT" in env) == ("me", "me", False)
    assert (keyring.values(), "sesame" in all_text(hub.home)) == (["open sesame now"], False)


@pytest.mark.parametrize(
    ("server", "words"),
    [
        ({"command": "node", "args": ["${extensionPath}/dist/a.js"]}, "dist/a.js, is missing"),
        ({"httpUrl": FAR["url"], "authProviderType": "google_credentials"}, "Google’s credentials"),
        ({"tcp": "localhost:9"}, "does not speak"),
        ({"type": "http", "url": ""}, "leaves its “url” empty"),
        (FAR | {"colour": "red"}, "its “colour” means nothing to Moorings"),
        (FAR | {"ssl_verify": False}, "its “ssl_verify” is not a plugin’s to set"),
        (FAR | {"oauth": {"tokenUrl": "https://a.example"}}, "“tokenUrl” is not used"),
        ({"command": "x", "envFile": ".env"}, "come from .env"),
    ],
)
def test_no_key_of_a_server_is_dropped_without_a_word(folder, server, words):
    manifest = read(gemini_extension(folder, {"odd": server}, skill("notes")))
    (note,) = (*manifest.problems, *manifest.unused)
    assert "“odd”" in note
    assert words in note
    assert all(each.settings == each.limits == {} for each in manifest.servers)


@pytest.mark.parametrize(
    "files",
    [
        {"mcp.json": {"mcpServers": {"other": {"command": "x"}}}},
        {"gemini-extension.json": {"name": "kit", "mcpServers": {"other": {"command": "x"}}}},
        {".codex-plugin/plugin.json": {"mcpServers": "./a.json"}, "a.json": {"other": FAR}},
        {".claude-plugin/plugin.json": {"name": "kit", "mcp_servers": {"other": FAR}}},
        {".claude-plugin/.mcp.json": {"other": FAR}},
    ],
)
def test_no_file_that_declares_a_server_is_dropped_without_a_word(folder, files):
    manifest = read(claude_plugin(folder, files=files))
    assert (manifest.format, len(manifest.servers)) == ("Claude plugin", 1)
    assert "also declares “other”" in manifest.unused[0]


def test_the_same_server_for_another_app_needs_no_note_and_a_broken_file_does(folder):
    assert read(cursor_plugin(claude_plugin(folder, {"a": FAR}), {"b": FAR})).unused == ()
    assert "mcp.json cannot be read" in read(write(folder, {"mcp.json": "{"})).unused[0]
    agent = read(agent_plugin(folder.with_name("agent"), files={".mcp.json": {"other": FAR}}))
    assert ".mcp.json also declares “other”" in agent.unused[0]


def test_an_example_value_is_asked_for_and_a_nested_default_is_not_left_as_text(folder):
    headers = {"X-Key": "YOUR_API_KEY", "X-Zone": "${ZONE:-${OLD_ZONE:-eu}}"}
    manifest = read(claude_plugin(folder, {"far": FAR | {"headers": headers}}))
    assert {key: each.secret for key, each in manifest.inputs.items()} == {
        "far_X-Key": True,
        "ZONE": False,
    }
    assert [slot.fallback for slot in manifest.servers[0].headers["X-Zone"]] == ["eu"]


@pytest.mark.parametrize(
    ("line", "folder_of_it"),
    [
        ("php artisan boost:mcp", (PROJECT,)),
        ("vendor/bin/serve", (PROJECT,)),
        ("npm run mcp", (PROJECT,)),
        ("npx files-mcp .", (PROJECT,)),
        ("python server.py", (ROOT,)),
        ("python -m notes", ()),
        ("npx -y owner/notes", ()),
        ("docker run -i owner/notes", ()),
        ("./start", ()),
    ],
)
def test_only_a_server_that_names_a_path_of_the_project_starts_there(folder, line, folder_of_it):
    command, *args = line.split()
    files = {".mcp.json": {"s": {"command": command, "args": args}}, "server.py": "", "start": ""}
    (server,) = read(write(folder, files)).servers
    assert server.cwd == folder_of_it


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="its script is for sh")
async def test_a_script_of_the_open_project_runs_in_each_project(hub, folder, tmp_path):
    await install(hub, claude_plugin(folder, {"s": {"command": "sh", "args": ["artisan"]}}))
    (offered,) = (await hub.plugins.prompt("kit")).servers
    assert offered.preview == "sh artisan\nin <the app’s project>"
    assert "may run that project’s own code" in offered.caution
    await connect(hub)
    for project in (tmp_path / "one", tmp_path / "two"):
        script = f'exec "{sys.executable}" -S server.py'
        caller = replace(
            Caller.of("app"),
            workspace=Workspace(write(with_server(project), {"artisan": script}), None),
        )
        await hub.serving.wait_for_unseen(caller)
        process = json.loads(text_of(await hub.serving.call(Call("mcp_s_process", {}, caller))))
        assert process["cwd"] == str(project)


async def test_what_an_earlier_release_was_told_yes_to_has_the_same_digest(hub, folder):
    oauth = {"clientId": "ours", "callbackPort": 3118}
    servers = {
        "far": {"type": "http", **FAR, "headers": {"A": "${A:-}"}, "oauth": oauth, "timeout": 9000},
        "near": {
            "command": "npx",
            "args": ["-y", "notes", "${CLAUDE_PLUGIN_DATA}"],
            "env": {"B": "${B}"},
        },
    }
    await install(hub, claude_plugin(folder, servers))
    plugin = hub.plugins.installed.get("kit")
    assert [digest(plugin, each)[:12] for each in plugin.manifest.servers] == [
        "997e6f050501",
        "8fb090e6993a",
    ]
    assert "yours to use" in (await hub.plugins.prompt("kit")).servers[0].caution


async def prompt_text(hub, name, request=""):
    prompt = await hub.serving.get_prompt(Caller.of("app"), name, {"request": request})
    return prompt["messages"][0]["content"]["text"]


async def test_commands_become_prompts_with_their_arguments(hub, folder):
    files = {
        "commands/fix.md": "---\ndescription: Fix it\nargument-hint: [issue] [branch]\n---\n"
        "Fix $1 on $2 for $1.50, not \\$1.",
        "commands/move.md": "---\narguments: [what]\n---\n# Move\n"
        "$what from $ARGUMENTS[1] to $2 ($0)",
        "commands/git/sync.md": "Sync $ARGUMENTS.",
        "commands/plain.md": "Just do it.",
        "commands/README.md": "About these",
    }
    plugin = await install(hub, write(folder, files))
    assert (plugin.needs_you, hub.serving.prompts(Caller.of("app"))) == (True, [])
    await connect(hub)
    prompts = {each["name"]: each for each in hub.serving.prompts(Caller.of("app"))}
    assert list(prompts) == ["kit:fix", "kit:git-sync", "kit:move", "kit:plain"]
    assert prompts["kit:fix"]["arguments"][0]["description"] == "[issue] [branch]"
    assert (prompts["kit:move"]["description"], hub.serving.definitions(Caller.of("app"))) == (
        "Move",
        [],
    )
    assert await prompt_text(hub, "kit:fix", '7 "my $2"') == "Fix 7 on my $2 for $1.50, not $1."
    assert await prompt_text(hub, "kit:move", r"a C:\b c") == "# Move\na from C:\\b to c (a)"
    assert await prompt_text(hub, "kit:git-sync", "it's $ARGUMENTS") == "Sync it's $ARGUMENTS."
    assert await prompt_text(hub, "kit:plain", "now") == "Just do it.\n\nnow"


@pytest.mark.slow
async def test_a_gemini_command_becomes_a_prompt_unless_it_needs_a_shell_or_a_file(hub, folder):
    files = {
        "commands/gcs/sync.toml": 'description = "Sync"\nprompt = """\nSync {{args}} now.\n"""',
        "commands/diff.toml": 'prompt = "Review !{git diff}"',
        "commands/read.toml": 'prompt = "Read @{docs/a.md}"',
        "commands/bad.toml": "prompt = ",
    }
    plugin = await install(hub, gemini_extension(folder, {}, files))
    assert plugin.unused == (
        "The command “diff” is not used, as it needs the output of a shell command.",
        "The command “read” is not used, as it needs a file to be read into the text.",
    )
    assert plugin.problems == (
        "The command “bad” is left out. commands/bad.toml is not valid TOML.",
    )
    await connect(hub)
    assert await prompt_text(hub, "kit:gcs-sync", "photos") == "Sync photos now."


@pytest.mark.parametrize(
    ("text", "need"),
    [
        ("Status: !`git status`", "a shell command"),
        ("```!\ngit status\n```", "a shell command"),
        ("Follow @${CLAUDE_PLUGIN_ROOT}/a.md", "a file"),
        ("Launch the code-explorer", "an agent"),
        ("---\ncontext: fork\n---\nGo", "an agent"),
    ],
)
def test_a_plugin_whose_commands_all_need_their_app_is_refused_with_the_reason(folder, text, need):
    write(folder, {"commands/go.md": text, "agents/code-explorer.md": "Explore"})
    with pytest.raises(PluginError, match=f"“go” is not used, as it needs .*{need}"):
        read(folder)
