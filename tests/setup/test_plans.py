"""The rules for adding a server, in the core that both front ends call."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from moorings.base.errors import ChangedError, MooringsError, UsageError
from moorings.settings.draft import Draft
from moorings.setup.inputs import Input, check_answers
from moorings.sources.plugins.entries import digest
from tests.catalog.sites import add, change_answers, write_entry
from tests.plugins.samples import bundle_folder, claude_plugin, connect, install
from tests.support.commands import MOORINGS, moorings, moorings_json, serving
from tests.support.core import hosting
from tests.support.database import sql
from tests.support.files import text_in
from tests.support.other_apps import install_app
from tests.support.servers import scripted, write_settings
from tests.support.systems import needs_terminal

TOKEN = "good-4f9a1c77e2b04d15"


def pair_entry(home):
    """Its command line cannot be read back for certain: either answer may have a colon."""
    transport = {
        "type": "stdio",
        **scripted("${input:user}:${input:host}", env={"API_KEY": "${input:key}"}),
    }
    inputs = [{"key": "user"}, {"key": "host"}, {"key": "key", "kind": "secret"}]
    write_entry(home.path / "catalog", "pair", transport=transport, inputs=inputs)
    home.env_file.write_text("MINE=good-of-my-own\n")


async def shown(hub, name):
    return {each.key: each.given for each in (await hub.catalog.plan_edit(name)).inputs}


def refuse(*_):
    raise MooringsError("The disk is full.")


def test_a_relative_path_is_seen_from_the_commands_folder_or_else_from_home(tmp_path):
    for folder in (Path.home(), tmp_path):
        (folder / "notes").mkdir()
    inputs, answers = [Input("dir", "Folder", "folder")], {"dir": ["notes"]}
    assert check_answers("x", inputs, answers) == {"dir": [str(Path.home() / "notes")]}
    assert check_answers("x", inputs, answers, str(tmp_path)) == {"dir": [str(tmp_path / "notes")]}


@pytest.mark.slow
async def test_answers_are_stored_without_the_secret_and_follow_a_rename(home, keyring):
    pair_entry(home)
    async with hosting(home, {}) as hub:
        await add(hub, "pair", user="a:b", host="c", key=TOKEN)
        await hub.connectors.rename("pair", "mine")
    async with hosting(home) as hub:
        assert await shown(hub, "mine") == {"user": ("a:b",), "host": ("c",), "key": ()}
        await change_answers(hub, "mine", host="d")
        assert hub.connectors.get("mine").settings.entry["args"][-1] == "a:b:d"
        assert (await shown(hub, "mine"))["user"] == ("a:b",)
        assert TOKEN not in text_in(home.root)
        await hub.connectors.delete("mine")
    assert sql(home, "SELECT * FROM catalog_answers") == []


async def test_a_password_inside_a_plain_answer_is_not_stored(home, keyring):
    transport = {"type": "stdio", **scripted("${input:dsn}")}
    write_entry(home.path / "catalog", "db", transport=transport, inputs=[{"key": "dsn"}])
    async with hosting(home, {}) as hub:
        await add(hub, "db", dsn=f"postgres://me:{TOKEN}@db/shop")
    assert sql(home, "SELECT answers FROM catalog_answers") == [
        ('{"dsn": "postgres://me:${MCP_DB_PASSWORD}@db/shop"}',)
    ]
    assert TOKEN not in text_in(home.root)


async def test_a_hand_edit_beats_the_stored_answers_and_an_open_form(home):
    pair_entry(home)
    async with hosting(home, {}) as hub:
        await add(hub, "pair", user="a", host="b", key="${MINE}")
        stale = await hub.catalog.plan_edit("pair")
        home.config_file.write_text(home.config_file.read_text().replace("a:b", "x:y"))
        with pytest.raises(ChangedError):
            await hub.catalog.change_answers("pair", {"user": ["a"], "host": ["c"]}, stale.digest)
        assert await shown(hub, "pair") == {"user": ("x",), "host": ("y",), "key": ()}
        await change_answers(hub, "pair", host="z")
        assert hub.connectors.get("pair").settings.entry["args"][-1] == "x:z"


async def test_a_connector_with_no_stored_answers_can_be_changed(home):
    pair_entry(home)
    entry = scripted("a:b", env={"API_KEY": "${MINE}"}, catalog="pair", enabled=False)
    async with hosting(home, {"pair": entry}) as hub:
        await change_answers(hub, "pair", user="c")
        assert hub.connectors.get("pair").settings.entry == entry | {
            "args": scripted("c:b")["args"]
        }


@pytest.mark.slow
async def test_what_is_refused_leaves_no_secret(home, keyring, tmp_path, monkeypatch):
    pair_entry(home)
    install_app("cursor", notes=scripted(env={"API_KEY": TOKEN}))
    options = {"key": {"sensitive": True, "required": True}}
    async with hosting(home, {"pair": scripted(enabled=False)}) as hub:
        kit = bundle_folder(tmp_path / "kit", env={"K": "${user_config.key}"}, user_config=options)
        await install(hub, kit)
        with pytest.raises(UsageError, match="already a connector"):
            await add(hub, "pair", user="a", host="b", key=TOKEN)
        with pytest.raises(UsageError, match="cannot be saved"):
            await hub.snippets.add(Draft("odd", {"url": "nowhere", "env": {"API_KEY": TOKEN}}))
        monkeypatch.setattr(hub.connectors.settings, "add_server", refuse)
        monkeypatch.setattr(hub.plugins.installed.store, "change_one", refuse)
        with pytest.raises(MooringsError, match="disk is full"):
            await add(hub, "pair", "other", user="a", host="b", key=TOKEN)
        assert (await hub.imports.apply(await hub.imports.preview())).failed == ("notes",)
        with pytest.raises(MooringsError, match="disk is full"):
            await connect(hub, key=TOKEN)
        assert await hub.secrets.names() == ()
    assert keyring.values() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "later",
    [
        {"a": scripted(), "b": scripted("b", env={"NODE_OPTIONS": "--require=x"})},
        {"a": scripted()},
        {"a": scripted(), "b": scripted("b"), "c": scripted("c")},
    ],
    ids=["changed", "gone", "new"],
)
async def test_an_import_writes_nothing_once_its_source_has_changed(home, later):
    install_app("cursor", a=scripted(), b=scripted("b"))
    async with hosting(home, {}) as hub:
        preview = await hub.imports.preview()
        install_app("cursor", **later)
        with pytest.raises(ChangedError):
            await hub.imports.apply(preview)
        assert hub.connectors.in_force.servers == {}


@needs_terminal
def test_the_command_asks_again_when_the_source_has_changed(home):
    def read_question():
        said = b""
        while not said.endswith(b"[y/N]: "):
            said += (more := process.stdout.read1())
            assert more, said
        return said.decode()

    install_app("cursor", notes=scripted(env={"MODE": "first"}))
    keyboard, terminal = os.openpty()
    command, pipe = [*MOORINGS, "import"], subprocess.PIPE
    with serving(), subprocess.Popen(command, stdin=terminal, stdout=pipe, stderr=pipe) as process:
        try:
            assert "with MODE=first" in read_question()
            install_app("cursor", notes=scripted(env={"MODE": "second"}))
            os.write(keyboard, b"y\n")
            assert "with MODE=second" in read_question()
            assert not home.config_file.exists()
            os.write(keyboard, b"y\n")
            said, warned = process.communicate()
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
    assert (b"Imported 1." in said, b"has changed since it was shown" in warned) == (True, True)
    assert "second" in home.config_file.read_text()


def test_the_commands_preview_has_the_variables_and_no_secret():
    install_app("cursor", notes=scripted(env={"MODE": "fast", "NOTES_TOKEN": TOKEN}))
    said = moorings("import", "--dry-run").stdout
    assert "  with MODE=fast\n  with NOTES_TOKEN=${NOTES_TOKEN}\n" in said
    assert TOKEN not in said


def test_the_command_refuses_a_taken_name_and_takes_another(home):
    write_entry(home.path / "catalog", "mine")
    write_settings(home, {"mine": scripted(enabled=False)})
    with serving():
        refused = moorings("catalog", "install", "mine", "--yes", exits=2)
        assert "already a connector named “mine”" in refused.stderr
        said = moorings("catalog", "install", "mine", "--name", "two", "--yes").stdout
    assert "two: connected" in said


def test_the_command_takes_a_failed_install_out(home):
    install = {"type": "npm", "package": "a", "version": "1.0", "executable": "a", "script": "a"}
    keys = {"install": install, "transport": {"type": "stdio"}, "programs": ["no-such-program"]}
    write_entry(home.path / "catalog", "mine", **keys)
    assert "no-such-program" in moorings("catalog", "install", "mine", "--yes", exits=1).stderr
    assert moorings_json("list") == []


async def test_a_typed_entry_starts_where_its_relative_paths_are(home, tmp_path):
    (tmp_path / "bin").mkdir()
    for file in ("bin/run", "server.py"):
        (tmp_path / file).touch()
    entry = {"command": "bin/run", "args": ["server.py"], "enabled": False}
    async with hosting(home, {}) as hub:
        report = await hub.snippets.add(Draft("here", entry), str(tmp_path))
        await hub.snippets.add(Draft("home", entry))
        here, at_home = (hub.connectors.get(name).settings.entry for name in ("here", "home"))
    assert here == entry | {"command": str(tmp_path / "bin/run"), "cwd": str(tmp_path)}
    assert str(tmp_path) in report.warnings[-1]
    assert at_home == entry


def test_the_command_sees_relative_paths_from_its_folder(home, tmp_path):
    (tmp_path / "server.py").touch()
    said = moorings("add", "mine", "--command", "python", "--args", "server.py", cwd=tmp_path)
    assert f"it will start in {tmp_path.resolve()}." in said.stderr
    assert f"cwd: {tmp_path.resolve()}" in home.config_file.read_text()


async def test_a_plugins_digest_is_as_version_0_1_stored_it(home, tmp_path):
    options = {
        "dir": {"type": "directory", "default": ["${HOME}/a", "b"], "multiple": True},
        "key": {"sensitive": True, "required": True},
        "on": {"type": "boolean", "default": True},
    }
    words = [*(f"${{user_config.{key}}}" for key in options), "${A:-x}", "${A}", "${B_TOKEN:-}"]
    folder = claude_plugin(tmp_path / "kit", {"notes": {"command": "x", "args": words}})
    manifest = folder / ".claude-plugin/plugin.json"
    manifest.write_text(json.dumps({"name": "kit", "userConfig": options}))
    async with hosting(home, {}) as hub:
        await install(hub, folder)
        plugin = hub.plugins.installed.get("kit")
    assert (
        digest(plugin, plugin.manifest.servers[0])
        == "99213ce389f0aae2c66be11ae57f725ab74534296b8069e5890855680c9449a1"
    )
