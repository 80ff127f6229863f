"""Each kind of write: how to set it up, make it, and see whether things are `old` or `new`.

`make` is what a user would do after a failure too: look, and finish what is not done.
"""

import asyncio
import contextlib
import functools
import json
import os
from pathlib import PurePosixPath

import yaml
from jeepney.io.blocking import open_dbus_connection

from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.connections.oauth.accounts import token_folder
from moorings.hub import hub
from moorings.hub.migration import OLD_FORMATS, migrate
from moorings.installs.folder import Install
from moorings.installs.package import Package
from moorings.secrets.index import index_file
from moorings.secrets.secret_service import SecretServiceVault, default_collection
from moorings.settings.parsing import parse_server
from moorings.settings.store import SettingsStore
from moorings.settings.versions import VersionStore
from moorings.sources.catalog import installer
from moorings.sources.catalog.library import Catalog
from moorings.sources.catalog.model import CatalogEntry
from moorings.sources.plugins.installing import PluginInstaller
from moorings.sources.plugins.locations import parse_source
from moorings.sources.plugins.staging import Wanted
from moorings.sources.plugins.store import PluginStore
from moorings.sources.setups.file import as_text
from moorings.state.connectors import ConnectorStore
from moorings.state.database import Database
from moorings.state.files import MARKER
from moorings.tools.trust.grants import Grant, Grants
from tests.catalog.sites import drafted
from tests.releases import kept
from tests.support.apps import AppServices
from tests.support.database import sql
from tests.support.files import contents

TOKEN = "ghp_" + "a1B2" * 9


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


class Computer(AppServices):
    def __init__(self, folder):
        super().__init__(Home(folder / "moorings"), folder / "user")
        self.folder = folder
        self.home.create()
        self.plugins = PluginStore(self.database)

    async def start(self):
        """What a host does first."""
        await self.settings.load()
        if await asyncio.to_thread(index_file(self.home).exists):
            await self.secrets.state()
        await self.plugins.load()
        await self.plugins.sweep()
        await self.apps.refresh_launcher()

    def drafts(self):
        """Those that would give a secret away."""
        found = self.folder.rglob(".moorings-draft-*")
        return [str(path) for path in found if TOKEN.encode() in path.read_bytes()]


def in_the_keyring():
    with open_dbus_connection() as connection:
        items = default_collection(connection).get_all_items()
        return [item.get_secret().decode() for item in items]


class Change:
    def running(self, computer):
        return contextlib.nullcontext()

    async def leftovers(self, computer):
        return [str(path) for path in computer.folder.rglob(".moorings-draft-*")]


class Settings(Change):
    OLD = f"# mine\nmcp_servers:\n  a:\n    command: x\n    args: [{TOKEN}]\n"
    NEW = OLD + "  b:\n    command: z\n"

    async def prepare(self, computer):
        computer.home.config_file.write_text(self.OLD)

    async def make(self, computer):
        if "b" not in computer.settings.current.servers:
            await computer.settings.add_server("b", {"command": "z"})

    async def state(self, computer):
        return {self.OLD: "old", self.NEW: "new"}[computer.home.config_file.read_text()]


class Secret(Change):
    """In two parts, as Windows would need."""

    async def prepare(self, computer):
        SecretServiceVault.part_size = 5
        await computer.secrets.set("KEY", "old-1old-2")

    async def make(self, computer):
        SecretServiceVault.part_size = 5
        await computer.secrets.set("KEY", "new-1new-2")

    async def state(self, computer):
        return {"old-1old-2": "old", "new-1new-2": "new"}[await computer.secrets.get("KEY")]

    async def leftovers(self, computer):
        return await super().leftovers(computer) + list({*in_the_keyring()} - {"new-1", "new-2"})


class RemovedSecret(Secret):
    async def make(self, computer):
        if await computer.secrets.names():
            await computer.secrets.remove("KEY")

    async def state(self, computer):
        return {"old-1old-2": "old", None: "new"}[await computer.secrets.get("KEY")]


class Connect(Change):
    GITHUB = {"command": "npx", "args": ["gh"], "env": {"GITHUB_TOKEN": TOKEN}}  # noqa: RUF012
    OLD = json.dumps({"mcpServers": {"github": GITHUB}}, indent=2)

    def file(self, computer):
        return computer.folder / "user/.cursor/mcp.json"

    def servers(self, computer):
        servers = json.loads(self.file(computer).read_text())["mcpServers"]
        assert servers.get("github", self.GITHUB) == self.GITHUB
        if "moorings" in servers:
            assert os.access(servers["moorings"]["command"], os.X_OK)
        return " ".join(sorted(servers))

    async def prepare(self, computer):
        write(computer.folder, {self.file(computer): self.OLD})

    async def make(self, computer):
        await computer.apps.connect("cursor")

    async def state(self, computer):
        return {"github": "old", "github moorings": "new"}[self.servers(computer)]

    async def leftovers(self, computer):
        """The way back must work too."""
        await computer.apps.disconnect("cursor", put_back=True)
        assert self.file(computer).read_text() == self.OLD
        return await super().leftovers(computer)


class TakeOver(Connect):
    async def prepare(self, computer):
        await super().prepare(computer)
        await computer.imports.apply(await computer.imports.preview(["cursor"]), agreed=True)
        await computer.apps.connect("cursor")

    async def make(self, computer):
        await computer.apps.take_over("cursor", await computer.apps.candidates("cursor"))

    async def state(self, computer):
        return {"github moorings": "old", "moorings": "new"}[self.servers(computer)]

    async def leftovers(self, computer):
        files = await super().leftovers(computer)
        return files + [name for name in await computer.secrets.names() if name != "GITHUB_TOKEN"]


class PutBack(TakeOver):
    async def prepare(self, computer):
        await super().prepare(computer)
        await super().make(computer)

    async def make(self, computer):
        await computer.apps.disconnect("cursor", put_back=True)

    async def state(self, computer):
        """Between its two writes the app has both entries, and so lacks nothing."""
        return {"moorings": "old", "github moorings": "new", "github": "new"}[
            self.servers(computer)
        ]


class PluginUpdate(Change):
    SERVERS = json.dumps({"notes": {"command": "notes"}})

    async def _install(self, computer):
        source = parse_source(str(computer.folder / "kit"))
        await PluginInstaller(computer.plugins, {}).install(
            Wanted(source), [], len, replacing=None, postponed=True
        )
        await computer.plugins.sweep()

    def _publish(self, computer, version):
        manifest = {".claude-plugin/plugin.json": json.dumps({"name": "kit", "version": version})}
        write(
            computer.folder / "kit",
            manifest | {".mcp.json": self.SERVERS, "notes.txt": version},
        )

    async def prepare(self, computer):
        self._publish(computer, "old")
        await self._install(computer)
        write(computer.plugins.installed["kit"].data, {"state": "kept"})
        self._publish(computer, "new")

    async def make(self, computer):
        await self._install(computer)

    async def state(self, computer):
        plugin = computer.plugins.installed["kit"]
        version = plugin.manifest.version
        assert (plugin.root / "notes.txt").read_text() == version
        assert (plugin.data / "state").read_text() == "kept"
        return version

    async def leftovers(self, computer):
        plugin, folder = computer.plugins.installed["kit"], computer.home.path / "plugins"
        extra = {*folder.glob("*/"), *folder.glob("*/*")}
        extra -= {plugin.root.parent, plugin.root, plugin.data, folder / ".lock"}
        return await super().leftovers(computer) + list(map(str, extra))


class CatalogInstall(Change):
    """npm's part is two writes here. The catalog's own tests kill the real npm."""

    PACKAGE = Package("node", "tiny", "1.0.0", "tiny", script="index.js", node="18")
    ENTRY = CatalogEntry("tiny", "Tiny", "", version="1.0.0", package=PACKAGE)
    FILES = {"node_modules/tiny/index.js": "main", "node_modules/tiny/more.js": "more"}  # noqa: RUF012

    async def prepare(self, computer):
        pass

    async def make(self, computer):
        async def npm(package, node, folder, *_):
            write(folder, self.FILES)

        async def node(*_):
            return "node"

        installer.install_with_npm, installer.NodeCheck.require = npm, node
        server = parse_server("tiny", drafted(self.ENTRY, {}).entry)
        real = installer.Installer(computer.home, Catalog((self.ENTRY,)), {})
        await real.prepare(server, len)
        await real.prune([server])

    async def state(self, computer):
        install = Install(computer.home.installs, "tiny@1.0.0")
        if not install.path.exists():
            return "old"
        assert install.is_whole()
        assert {name: (install.path / name).read_text() for name in self.FILES} == self.FILES
        return "new"

    async def leftovers(self, computer):
        unfinished = computer.home.installs.glob(".unfinished/*")
        return await super().leftovers(computer) + list(map(str, unfinished))


class Migration(Change):
    """Of the files that version 0.1.0 wrote."""

    ROWS = {"connectors": 7, "listed_servers": 7} | dict.fromkeys(
        ("grants", "sampling", "accounts", "plugins", "app_records", "imported_entries"), 1
    )
    TOKENS = "state/sign-ins/remote/oauth.sqlite3"

    @functools.cached_property
    def old_files(self):
        places = [form.place for form in OLD_FORMATS] + ["state/app-use.json", self.TOKENS]
        with kept.archive_of("0.1.0") as archive:
            return {
                each.name.removeprefix(f"{kept.HOME}/"): archive.extractfile(each).read()
                for each in archive
                if any(map(PurePosixPath(each.name).match, places))
            }

    async def prepare(self, desk):
        for place, content in self.old_files.items():
            (desk.home.path / place).parent.mkdir(parents=True, exist_ok=True)
            (desk.home.path / place).write_bytes(content)

    async def make(self, desk):
        migrate(database := Database(desk.home), is_host=False)
        if database.refusal:
            raise MooringsError(database.refusal)

    async def state(self, desk):
        now, old = contents(desk.home.state), dict(self.old_files)
        tokens = [content for path, content in now.items() if path.name == "oauth.sqlite3"]
        assert tokens == [old.pop(self.TOKENS)]
        changed = {
            content for place in old if (content := now[desk.home.path / place]) != old[place]
        }
        if not desk.database.path.exists():
            assert (changed, desk.home.path / self.TOKENS in now) == (set(), True)
            assert MARKER not in now.values()
            return "old"
        assert changed <= {MARKER}
        assert {
            name: len(sql(desk.home, f"SELECT * FROM {name}")) for name in self.ROWS
        } == self.ROWS
        return "new"

    async def leftovers(self, desk):
        ((id,),) = sql(desk.home, "SELECT connector FROM accounts")
        assert (token_folder(desk.home, id) / "oauth.sqlite3").exists()
        now = contents(desk.home.state)
        left = [
            place for place in self.old_files if now.get(desk.home.path / place, MARKER) != MARKER
        ]
        return await super().leftovers(desk) + left


class Revocation(Change):
    """Whatever becomes of the database, its copy must not bring the grant back."""

    async def _grants(self, desk):
        grants = Grants(ids := ConnectorStore(Database(desk.home)))
        await ids.ensure(["s"])
        return grants

    async def prepare(self, desk):
        await (await self._grants(desk)).add(Grant("zed", "s", "save", "seal"))

    async def make(self, desk):
        grants = await self._grants(desk)
        for grant in grants.all():
            await grants.revoke(grant.id)

    async def state(self, desk):
        rows = sql(desk.home, "SELECT * FROM grants")
        if desk.database.copy.exists():
            assert sql(desk.home, "SELECT * FROM grants", file=desk.database.copy.name) == rows
        return "old" if rows else "new"


class KeptVersion(Change):
    """A hand edit is found, and kept."""

    async def _read(self, computer):
        versions = VersionStore(computer.home)
        await SettingsStore(computer.home, versions).load()
        if versions.trouble:
            raise MooringsError(versions.trouble)

    async def prepare(self, computer):
        computer.home.config_file.write_text(Settings.NEW)
        await self._read(computer)
        computer.home.config_file.write_text("")

    async def make(self, computer):
        await self._read(computer)

    async def state(self, computer):
        *later, first = VersionStore(computer.home).all()
        assert first.text.shown == Settings.NEW.replace(TOKEN, "REDACTED")
        assert [list(each.missing) for each in later] in ([], [["a", "b"]])
        return "new" if later else "old"

    async def leftovers(self, computer):
        leaks = [
            str(p) for p, content in contents(computer.folder).items() if TOKEN.encode() in content
        ]
        return await super().leftovers(computer) + leaks


class InTheCore(Change):
    @contextlib.asynccontextmanager
    async def running(self, computer):
        hub.load_catalog = lambda: Catalog(())  # which would take most of each run
        async with hub.open_hub(computer.home, hosting=False) as self.hub:
            yield


class Restore(InTheCore):
    """Over a file that does not parse, which must not be lost either."""

    BROKEN = "mcp_servers: [typed since\n"

    async def prepare(self, computer):
        computer.home.config_file.write_text(Settings.NEW)
        async with self.running(computer):
            computer.home.config_file.write_text(self.BROKEN)

    async def make(self, computer):
        await self.hub.versions.restore("1")

    async def state(self, computer):
        state = {self.BROKEN: "old", Settings.NEW: "new"}[computer.home.config_file.read_text()]
        kept = [each.text.shown for each in VersionStore(computer.home).all()]
        assert kept[-1] == Settings.NEW.replace(TOKEN, "REDACTED")
        assert state == "old" or self.BROKEN in kept
        return state


class ImportSetup(InTheCore):
    """No connector is ever there without its secret and its scopes."""

    NEW = {  # noqa: RUF012
        "mcp_servers": {"b": {"command": "z", "env": {"KEY": "${KEY}"}}},
        "moorings": {"apps": {"zed": {"without": ["mcp-b"]}}},
    }

    async def prepare(self, computer):
        write(computer.folder, {"user/setup.yaml": as_text(self.NEW)})
        computer.home.config_file.write_text("# mine\n")
        async with self.running(computer):
            pass

    async def make(self, computer):
        file, setups = computer.folder / "user/setup.yaml", self.hub.setups
        await setups.run(
            file, None, {"KEY": [TOKEN]}, (await setups.preview(file, None, {})).digest
        )

    async def state(self, computer):
        if (text := computer.home.config_file.read_text()) == "# mine\n":
            return "old"
        assert (yaml.safe_load(text), await computer.secrets.get("KEY")) == (self.NEW, TOKEN)
        return "new"

    async def leftovers(self, computer):
        return await super().leftovers(computer) + in_the_keyring()[1:]


CHANGES = {
    kind.__name__: kind()
    for kind in (
        *(Settings, Secret, RemovedSecret),
        *(Connect, TakeOver, PutBack),
        *(PluginUpdate, CatalogInstall, Migration, Revocation),
        *(KeptVersion, Restore, ImportSetup),
    )
}
