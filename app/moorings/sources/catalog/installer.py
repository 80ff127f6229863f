"""Make a catalog server ready to start: check what it runs on, and install it once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from moorings.base.commands import Say
from moorings.base.errors import describe
from moorings.base.home import Home
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.base.tasks import to_the_end
from moorings.connections.local.launch import child_environment, find_program
from moorings.installs.folder import Install, remove_unused
from moorings.installs.node import NodeCheck, install_with_npm
from moorings.installs.package import INSTALL_NAME, Package, entry_point, mentions, starts_from
from moorings.installs.python import PINS_FILE, install_with_uv
from moorings.sandbox.runtimes import own_python
from moorings.settings.model import ServerSettings
from moorings.sources.catalog.library import Catalog
from moorings.sources.catalog.model import CatalogEntry

# Given an install's name and its unfinished folder, it raises FaultError to turn that away.
Vet = Callable[[str, Path, Say], Awaitable[None]]


class Installer:
    def __init__(
        self, home: Home, catalog: Catalog, environment: Mapping[str, str], vet: Vet | None = None
    ) -> None:
        self._vet = vet
        self._home = home
        self._catalog = catalog
        self._environment = environment
        self._node = NodeCheck()

    async def prepare(self, server: ServerSettings, progress: Say) -> None:
        """Raises FaultError. Cancelling it leaves no process and no files."""
        name = server.catalog or ""
        if not INSTALL_NAME.fullmatch(name) or not starts_from(server, name):
            return
        install = Install(self._home.installs, name)
        entry = self._catalog.origin(server)
        try:
            node = await self._check_needs(entry, server) if entry else ""
            if await asyncio.to_thread(install.is_whole):
                return
            package = await asyncio.to_thread(_package_for, entry, install)
            _check_same_program(package, server)
            await asyncio.to_thread(self._home.create)
            async with install.locked(lambda: progress("Waiting for another install to finish")):
                if not await asyncio.to_thread(install.is_whole):
                    await self._build(package, node, install, progress)
        except OSError as error:
            message = f"{name} could not be installed: {describe(error)}."
            fix = f"Check that {self._home.installs} can be written to and has room."
            raise FaultError(Fault(Cause.EXITED, message, fix)) from error

    async def prune(self, servers: Iterable[ServerSettings]) -> None:
        """Delete the installs that no entry mentions, even one that is off or invalid."""
        written = "\n".join(repr((s.catalog, s.endpoint, s.entry)) for s in servers)
        await to_the_end(
            lambda: remove_unused(self._home.installs, lambda name: mentions(written, name))
        )

    async def _check_needs(self, entry: CatalogEntry, server: ServerSettings) -> str:
        """Check the programs that it runs on. Returns Node's path, if it is one of them."""
        env = child_environment(self._environment, {})
        own_path = server.endpoint.env.get("PATH", "")
        if own_path and "${" not in own_path:
            env["PATH"] = own_path
        for program in entry.programs:
            if not await asyncio.to_thread(find_program, program, env):
                message = f"{entry.title} needs the program “{program}”, which was not found."
                fix = f"Install {program}, then try again."
                raise FaultError(Fault(Cause.COMMAND_NOT_FOUND, message, fix))
        if not entry.package or entry.package.runtime != "node":
            return ""
        command = server.endpoint.command
        if "${" in command or Path(command).stem not in ("node", "nodejs"):
            command = "node"
        return await self._node.require(entry.title, entry.package.node, command, env)

    async def _build(self, package: Package, node: str, install: Install, progress: Say) -> None:
        progress(f"Installing {package.name} {package.version}")
        workspace = await to_the_end(install.new_workspace)
        needs = [entry_point(package)]
        if pins := package.pins:
            await to_the_end(lambda: _copy_pins(pins, workspace / PINS_FILE))
            await install_with_uv(package, workspace, self._environment, progress)
            needs.append(str(own_python()))
        else:
            await install_with_npm(package, node, workspace, self._environment, progress)
        if not await asyncio.to_thread((workspace / needs[0]).is_file):
            message = f"{package.name} {package.version} was downloaded, but has no {needs[0]}."
            raise FaultError(Fault(Cause.EXITED, message, "Its catalog entry needs correcting."))
        if self._vet:
            await self._vet(install.name, workspace, progress)
        await to_the_end(lambda: install.publish(workspace, needs))


def _package_for(entry: CatalogEntry | None, install: Install) -> Package:
    """The package at the version that the user has. Nothing updates unasked."""
    if not entry or not entry.package:
        message = f"{install.name} is not installed, and the catalog has no such package."
        fix = "Correct its command, or remove it."
        raise FaultError(Fault(Cause.INVALID_SETTINGS, message, fix, Remedy.EDIT))
    version = install.name.partition("@")[2]
    if version == entry.version:
        return entry.package
    if entry.runtime == "node":  # the catalog's day and lock are another version's
        lock = install.path / "package-lock.json"
        return replace(entry.package, version=version, before="", lock=lock)
    if (install.path / PINS_FILE).is_file():
        return replace(entry.package, version=version, pins=install.path / PINS_FILE)
    message = f"{entry.title} {version} is not installed, and the catalog now has {entry.version}."
    fix = "Remove it and add it again from the catalog."
    raise FaultError(Fault(Cause.INVALID_SETTINGS, message, fix, Remedy.EDIT))


def _check_same_program(package: Package, server: ServerSettings) -> None:
    """A shared folder can change under us. Install only what the user agreed to start."""
    words = [word.replace("\\", "/") for word in (server.endpoint.command, *server.endpoint.args)]
    expected = f"/node_modules/{package.name}/" if package.runtime == "node" else package.executable
    if not any(expected in word for word in words):
        message = f"Its catalog entry now names another package, {package.name}."
        fix = "Remove it and add it again from the catalog."
        raise FaultError(Fault(Cause.INVALID_SETTINGS, message, fix, Remedy.EDIT))


def _copy_pins(source: Path, target: Path) -> None:
    """An entry in the user's own folder need not have any."""
    target.write_bytes(source.read_bytes() if source.exists() else b"")
