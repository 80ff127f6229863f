import hashlib
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from moorings.base.errors import ChangedError, UsageError
from moorings.base.home import Home
from moorings.hub.hub import open_hub
from moorings.settings.keys import keys_of
from moorings.settings.model import Endpoint
from moorings.sources.imports.snippets import parse_snippet
from moorings.sources.setups.file import as_text, is_setup, read_setup
from moorings.tools.scopes import ScopeName
from tests.plugins.samples import (
    claude_plugin,
    claude_server,
    commit,
    connect,
    install,
    marketplace,
    skill,
    stored,
    write,
    zipped,
)
from tests.support.commands import MOORINGS, moorings, moorings_json
from tests.support.core import process_of
from tests.support.servers import scripted, write_settings
from tests.support.systems import needs_terminal
from tests.support.web import Site

TOKEN = "ghp_" + "a1B2" * 9
X = {"command": "x"}


def core(home):
    home.create()
    return open_hub(home, hosting=False)


def document(home):
    return yaml.safe_load(home.config_file.read_text())


def setup_file(folder, servers, **sections):
    (file := folder / "setup.yaml").write_text(as_text({"mcp_servers": servers, **sections}))
    return file


async def take(hub, file, picked=None, **typed):
    answers = {key: [value] for key, value in typed.items()}
    await hub.setups.fetch(file, picked, answers)
    preview = await hub.setups.preview(file, picked, answers)
    return await hub.setups.run(file, picked, answers, preview.digest)


@pytest.mark.slow
async def test_the_file_has_names_of_secrets_and_no_value_and_no_path_of_this_home(home, keyring):
    (notes := Path.home() / "My Notes").mkdir()
    home.env_file.write_text("DB_PASSWORD=from-dot-env-1\n")
    servers = {
        "a": X | {"args": [f"--root={notes}", "a-stored-value"], "env": {"GITHUB_TOKEN": TOKEN}},
        "b": X | {"args": [f"sqlite:///{notes}/x.db", "from-dot-env-1"], "cwd": str(home.path)},
        "c": {"url": "https://c.test", "headers": {"K": "${KEY}"}, "mine": {"api_key": TOKEN}},
        "broken": {"comand": "x"},
    }
    projects = {str(notes): {"without": ["mcp-a"]}}
    write_settings(home, servers, moorings={"projects": projects}, hermes={"key": "theirs"})
    async with core(home) as hub:
        await hub.secrets.store.set("STORED", "a-stored-value")
    async with core(home) as hub:
        draft = await hub.exports.draft()
    assert yaml.safe_load(draft.text) == {
        "moorings_export": 1,
        "secrets": ["DB_PASSWORD", "KEY", "MCP_A_GITHUB_TOKEN", "STORED"],
        "paths": {"~/My Notes": "folder"},
        "mcp_servers": {
            "a": {
                "command": "x",
                "args": ["--root=${userHome}/My Notes", "${STORED}"],
                "env": {"GITHUB_TOKEN": "${MCP_A_GITHUB_TOKEN}"},
            },
            "b": {
                "command": "x",
                "args": ["sqlite:///${userHome}/My Notes/x.db", "${DB_PASSWORD}"],
                "cwd": "${mooringsHome}",
            },
            "c": servers["c"] | {"mine": {"api_key": "${MCP_A_GITHUB_TOKEN}"}},
        },
        "moorings": {"projects": {"~/My Notes": {"without": ["mcp-a"]}}},
        "end_of_export": True,
    }
    assert draft.warnings[0].startswith("broken is left out.")


async def test_only_what_is_picked_and_was_shown_is_saved(home, tmp_path):
    apps = {"zed": {"without": ["mcp-old", "mcp-b"], "notes": {"b": "private"}}}
    write_settings(home, {"old": X, "b": {"command": "y"}}, moorings={"apps": apps})
    file = tmp_path / "out.yaml"
    async with core(home) as hub:
        home.config_file.write_text(home.config_file.read_text().replace("  old:", "  a:"))
        await hub.connectors.ids.rename(hub.connectors.ids.get("old"), "a")
        await hub.settings.reload()
        shown = await hub.exports.draft(["a"])
        with pytest.raises(UsageError, match="in use"):
            await hub.exports.save(home.config_file, ["a"], True, shown.digest)
        await hub.exports.save(file, ["a"], True, shown.digest)
        await hub.connectors.set_option("a", "args", ["typed since"])
        with pytest.raises(ChangedError):
            await hub.exports.save(file, ["a"], True, shown.digest)
    assert read_setup(file).document == {
        "mcp_servers": {"a": X},
        "moorings": {"apps": {"zed": {"without": ["mcp-a"]}}},
    }


@pytest.mark.slow
async def test_it_merges_and_a_second_import_changes_nothing(home, tmp_path, keyring):
    write_settings(
        home,
        {"files": {"command": "mine"}, "git": X | {"tools": {"exclude": ["push"]}}},
        moorings={"apps": {"zed": {"without": ["mcp-git"]}}},
    )
    file = setup_file(
        tmp_path,
        {"files": X | {"args": ["${userHome}/gone/sub"], "env": {"K": "${KEY}"}}, "git": X},
        paths={"~/gone": "folder"},
        moorings={
            "apps": {"cursor": {"only": ["mcp-git"]}, "zed": {"pinned": ["mcp_files_read"]}},
            "projects": {"~/gone": {"without": ["mcp-files"]}},
        },
    )
    async with core(home) as hub:
        preview = await hub.setups.preview(file, None, {})
        assert [(e.name, e.state) for e in preview.entries] == [
            ("files-2", "new"),
            ("git", "changed"),
        ]
        assert [each.key for each in preview.inputs] == ["~/gone", "KEY"]
        assert preview.loosens == ("git gets push switched on.",)
        with pytest.raises(UsageError, match="there is no folder"):
            await take(hub, file, **{"~/gone": str(tmp_path / "absent")})
        await take(hub, file, **{"~/gone": str(tmp_path), "KEY": "typed-value-1"})
        text = home.config_file.read_text()
        again = await hub.setups.preview(file, None, {})
        assert (again.changes_anything, again.inputs) == (False, ())
        assert (await take(hub, file, KEY="another-value")).servers == {}
        assert (home.config_file.read_text(), keyring.values()) == (text, ["typed-value-1"])
        assert (await hub.versions.history())[0].summary.startswith("Imported setup.yaml: added")
    assert document(home) == {
        "mcp_servers": {
            "files": {"command": "mine"},
            "git": X,
            "files-2": X | {"args": [f"{tmp_path}/sub"], "env": {"K": "${KEY}"}},
        },
        "moorings": {
            "apps": {
                "zed": {"without": ["mcp-git"], "pinned": ["mcp_files_2_read"]},
                "cursor": {"only": ["mcp-files", "mcp-git"]},
            },
            "projects": {str(tmp_path): {"without": ["mcp-files-2"]}},
        },
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answers", "written"),
    [({}, "${KEY_2}"), ({"KEY": "${KEY}"}, "${KEY}"), ({"KEY": "another-value"}, "${KEY_2}")],
)
async def test_a_secret_that_is_in_use_goes_elsewhere_only_on_the_users_word(
    home, tmp_path, keyring, answers, written
):
    write_settings(home, {"mine": {"url": "https://mine.test", "headers": {"K": "${KEY}"}}})
    file = setup_file(tmp_path, {"new": {"url": "https://new.test", "headers": {"K": "${KEY}"}}})
    async with core(home) as hub:
        await hub.secrets.set("KEY", "my-own-value")
        (said,) = (await hub.setups.preview(file, None, {})).sends
        assert said == "new asks for KEY from your keyring, and gets it only if you allow that."
        await take(hub, file, **answers)
        assert await hub.secrets.store.get("KEY") == "my-own-value"
        assert not (await hub.setups.preview(file, None, {})).changes_anything
    assert document(home)["mcp_servers"]["new"]["headers"] == {"K": written}


async def test_the_preview_shows_each_setting_that_says_what_runs_or_is_contacted(home, tmp_path):
    keys = {key: f"the_{key}_value" for key in keys_of(Endpoint)}
    keys |= {"env": {"A": keys["env"]}, "headers": {"A": keys["headers"]}}
    local = {key: value for key, value in keys.items() if key != "url"}
    remote = {key: value for key, value in keys.items() if key != "command"}
    remote["url"] = "https://a.test/the_url_value"
    file = setup_file(tmp_path, {"local": local, "remote": remote})
    async with core(home) as hub:
        shown = " ".join(e.preview for e in (await hub.setups.preview(file, None, {})).entries)
    assert [key for key in keys if f"the_{key}_value" not in shown] == []


async def test_a_secret_of_the_environment_is_not_handed_over_unasked(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CLOUD_TOKEN", "from-the-shell-1")
    file = setup_file(tmp_path, {"new": X | {"args": ["${CLOUD_TOKEN:-none}", "${HOME}"]}})
    async with core(home) as hub:
        assert "was not handed over" in (await take(hub, file)).warnings[0]
    assert document(home)["mcp_servers"]["new"]["args"] == ["${CLOUD_TOKEN_2:-none}", "${HOME}"]


async def test_with_no_yes_nothing_runs_or_loosens_and_a_changed_file_asks_again(home, tmp_path):
    write_settings(home, {"had": X | {"trust": "untrusted"}})
    file = setup_file(tmp_path, {"had": X, "new": {"command": "y"}})
    async with core(home) as hub:
        shown = await hub.setups.preview(file, None, {})
        setup_file(tmp_path, {"had": X, "new": {"command": "z"}})
        with pytest.raises(ChangedError):
            await hub.setups.run(file, None, {}, shown.digest)
        await hub.setups.run(file, None, {}, None)
    assert document(home)["mcp_servers"] == {
        "had": X | {"trust": "untrusted"},
        "new": {"command": "z", "enabled": False},
    }


async def test_another_moorings_own_settings_bring_their_scopes_along(home, tmp_path, keyring):
    (other := Home(tmp_path / "other")).create()
    apps = {"cursor": {"without": ["mcp-work"]}}
    write_settings(other, {"work": X | {"env": {"GITHUB_TOKEN": TOKEN}}}, moorings={"apps": apps})
    async with core(home) as hub:
        assert await hub.setups.recognises(other.config_file)
        assert (await take(hub, other.path)).with_secrets == ("work",)
    assert (document(home)["moorings"], keyring.values()) == ({"apps": apps}, [TOKEN])
    assert TOKEN not in home.config_file.read_text()


@pytest.mark.slow
async def test_a_plugin_travels_by_its_commit_with_its_switches_and_no_consent(home, keyring):
    options = {"key": {"type": "string", "sensitive": True, "required": True}, "team": {}}
    server = claude_server("${user_config.team}", env={"K": "${user_config.key}"})
    folder = claude_plugin(
        Path.home() / "kit",
        {"notes": server, "spare": claude_server()},
        skill("one") | skill("two"),
        userConfig=options,
    )
    first, file, other = commit(folder), Path.home() / "setup.yaml", Home(profile="work")
    async with core(home) as hub:
        await install(hub, folder, ref="main")
        await connect(hub, off=["spare"], key="first-value-1", team="blue")
        await hub.tools.switch("notes", ["whoami"], False)
        await hub.plugins.switch_skills(["kit:two"], False)
        await hub.profiles.set_connectors(ScopeName("apps", "zed"), ["notes"], False)
        await hub.exports.save(file, None, True, (await hub.exports.draft()).digest)
    assert not re.search(f"first-value-1|agreed|{re.escape(str(Path.home()))}", file.read_text())
    commit(write(folder, {"later.txt": "a newer commit"}))
    async with core(other) as hub:
        assert (await hub.setups.preview(file, None, {})).to_fetch == ("kit",)
        assert "needs a value" in (await take(hub, file)).warnings[0]
        assert hub.snapshot.plugins[0].needs_you  # it still lacks its key
        result = await take(hub, file, **{"kit.key": "second-value-2"})
        assert (result.plugins, result.to_check) == (("kit",), ("notes", "spare"))
        process = await process_of(hub, "notes")
        assert (process["words"], process["env"]["K"]) == (["blue"], "second-value-2")
        assert hub.snapshot.plugins[0].commit == first
        assert hub.connectors.get("notes").settings.tools.exclude == ("whoami",)
        assert not hub.connectors.get("spare").settings.enabled
        assert [each.on for each in await hub.plugins.skills()] == [True, False]
        assert hub.snapshot.preferences.apps["zed"].without == ("mcp-notes",)
        assert not (await hub.setups.preview(file, None, {})).changes_anything


@pytest.mark.slow
async def test_a_marketplaces_plugins_travel_as_it_listed_them(home):
    shop = write(Path.home() / "shop", skill("pdf") | skill("art"))
    archive = zipped(write(Path.home() / "packed", skill("notes")), ".zip").read_bytes()
    server = {"command": "x", "args": ["${CLAUDE_PLUGIN_ROOT}", "${TEAM:-blue}"], "enabled": False}
    parts = {"skills": ["./skills/pdf"], "mcpServers": {"s": server}}
    file = Path.home() / "setup.yaml"
    with Site(lambda request: (200, {}, archive)) as site:
        sha256 = hashlib.sha256(archive).hexdigest()
        pinned = {"source": "archive", "url": f"{site.origin}/get", "sha256": sha256}
        marketplace(shop, {"name": "a", "source": "./", **parts}, {"name": "b", "source": pinned})
        async with core(home) as hub:
            await hub.marketplaces.add(str(shop))
            await hub.plugins.fetch_each(["a@team", "b@team"])
            first = [hub.plugins.installed.get(name).record for name in "ab"]
            await hub.exports.save(file, None, True, (await hub.exports.draft()).digest)
        async with core(Home(profile="work")) as hub:
            assert (await take(hub, file)).plugins == ("a", "b")
            assert [each.id for each in await hub.plugins.skills()] == ["a:pdf", "b:notes"]
            second = [hub.plugins.installed.get(name).record for name in "ab"]
    assert [(e.source, e.listing) for e in second] == [(e.source, e.listing) for e in first]


GOOD = as_text(
    {
        "mcp_servers": {"café": X | {"args": ["1.10", "no"], "tools": {"exclude": ["drop"]}}},
        "plugins": {"kit": {"source": "https://git.test/kit", "commit": "1234567"}},
        "moorings": {"apps": {"zed": {"without": ["mcp-café"]}}},
    }
)


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n").encode("utf-8-sig"),
        GOOD.replace("\n", "\r\n").encode("utf-16"),
        GOOD.replace("\n", "\r").encode(),
        GOOD.replace("\n", "  \n\n").rstrip().encode(),
        f"---\n{GOOD}...\n".encode(),
        GOOD.replace("export: 1", 'export: "1"').replace("export: true", 'export: "true"').encode(),
        yaml.safe_dump(yaml.safe_load(GOOD)).encode(),  # by a formatter, which sorts the keys
    ],
)
def test_the_file_as_people_save_it_reads_alike(tmp_path, saved):
    (clean := tmp_path / "clean.yaml").write_bytes(GOOD.encode())
    (file := tmp_path / "setup.yaml.txt").write_bytes(saved)
    assert is_setup(file)
    assert read_setup(file) == read_setup(clean)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (GOOD.encode("cp1252"), "Save it as UTF-8"),
        (GOOD.replace("export: 1", "export: 2\nnew: key").encode(), "from a newer Moorings"),
        (GOOD.partition("\nmoorings:")[0].encode(), "cut short"),
        (GOOD.partition("export: 1")[2].encode(), "missing from its start"),
        (
            GOOD.replace("export: 1", "export:\xa0 1").encode(),
            "Line 3 of setup.yaml: This line has a no-",
        ),
        (GOOD.replace("  ", "\t").encode(), "does not allow a tab"),
        (f"```yaml\n{GOOD}```\n".encode(), "Remove the ``` lines"),
        (re.sub(r"(?m)^ +", "", GOOD).encode(), "Line "),
        (GOOD.replace("moorings:", "mooring:").encode(), "“mooring” does not belong here"),
        (GOOD.replace("    zed:", "    - zed:").encode(), "“moorings.apps” should be a map"),
        (GOOD.replace("command:", "comand:").encode(), "“café” is damaged"),
        (GOOD.replace("commit:", "comit:").encode(), "“comit” does not belong in it"),
        ((GOOD + GOOD).encode(), "written twice"),
        (GOOD.encode() + b"#" * 2**20, "larger than the limit"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(tmp_path, saved, cause):
    (file := tmp_path / "setup.yaml").write_bytes(saved)
    assert is_setup(file)
    with pytest.raises(UsageError, match=re.escape(cause)):
        read_setup(file)


@pytest.mark.parametrize("text", [GOOD, GOOD.partition("export: 1")[2]])
def test_a_paste_does_not_take_the_connectors_without_their_scopes(text):
    with pytest.raises(UsageError, match="Save it as a file"):
        parse_snippet(text)


@pytest.mark.slow
def test_a_file_that_is_cut_anywhere_is_never_taken(tmp_path):
    file = tmp_path / "setup.yaml"
    for length in range(20, len(GOOD.rstrip())):
        file.write_text(GOOD[:length], "utf-8")
        assert is_setup(file)
        with pytest.raises(UsageError):
            read_setup(file)


@pytest.mark.slow
def test_the_commands_move_a_connector_to_another_profile(home, tmp_path, keyring):
    entry = scripted("--needs-key", "rpc", env={"API_KEY": "${KEY}"}, health={"tool": "whoami"})
    write_settings(home, {"s": entry, "stays": X})
    file, work = tmp_path / "setup.yaml", ("--profile", "work", "import")
    assert moorings("export", file, "--only", "s").stdout.strip() == file.read_text().strip()
    result = moorings_json(*work, file, "--yes", "--set", "KEY=good-value-1")
    assert [(each["name"], each["status"]) for each in result["checks"]] == [("s", "healthy")]
    assert moorings(*work, file, "--yes").stdout == "All of it is here already.\n"
    assert document(Home(profile="work")) == {"mcp_servers": {"s": entry}}


def with_plugins(folder, *names):
    sources = {each: {"source": str(claude_plugin(folder / each, name=each))} for each in names}
    return setup_file(folder, {"x": X}, plugins=sources)


@pytest.mark.slow
async def test_a_fetched_plugin_stays_only_if_it_is_imported_or_confirmed(home, tmp_path):
    file, picked = with_plugins(tmp_path, "had", "taken", "left", "meanwhile"), ["plugin:taken"]
    async with core(home) as hub:
        await install(hub, tmp_path / "had")
        fetched = await hub.setups.fetch(file, None, {})
        await connect(hub, "meanwhile")
        digest = (await hub.setups.preview(file, picked, {})).digest
        await hub.setups.run(file, picked, {}, digest, fetched=fetched)
    assert stored(home) == ["had", "meanwhile", "taken"]


@needs_terminal
@pytest.mark.parametrize(("typed", "added"), [(b"y\nn\n", True), (b"y\n\x04", False)])
def test_a_plugin_that_is_declined_at_a_terminal_goes_again(home, tmp_path, typed, added):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    command = [*MOORINGS, "import", with_plugins(tmp_path, "kit")]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert "server.py" in done.stdout
    assert (stored(home), home.config_file.exists()) == ([], added)
