"""A Node.js of our own, from the official downloads, for those who have none or an old one."""

import asyncio
import hashlib
import io
import json
import logging
import os
import platform
import re
import sys
import zipfile
from collections.abc import MutableMapping
from pathlib import Path

from moorings.base.commands import Say
from moorings.base.errors import MooringsError, describe
from moorings.base.home import Home
from moorings.base.status import Cause, Fault, FaultError
from moorings.base.tasks import to_the_end
from moorings.connections.local.launch import child_environment
from moorings.installs.downloads import Site, visit
from moorings.installs.folder import Install
from moorings.installs.node import version_of
from moorings.system import system

if sys.version_info >= (3, 12):
    import tarfile
else:  # before 3.11.4, as in Debian 12, Python's own has no `filter`
    from backports import tarfile

log = logging.getLogger(__name__)

_DOWNLOADS = "https://nodejs.org/dist"
_MOST_LIST_BYTES = 10_000_000
_MOST_ARCHIVE_BYTES = 300_000_000
_PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}


class NodeDownload:
    """Installs Node.js, and adds it to the environment that servers and installers start from."""

    def __init__(self, home: Home, environment: MutableMapping[str, str]) -> None:
        self._home = home
        self._environment = environment
        self._root = home.path / "runtimes"
        self._install = Install(self._root, "node")

    async def adopt(self) -> None:
        """Put it first on the PATH, if it is here: it was fetched because no other would do."""
        if await asyncio.to_thread(self._install.is_whole):
            folder = str((self._install.path / system.node_program).parent)
            others = self._environment.get("PATH", os.defpath).split(os.pathsep)
            self._environment["PATH"] = os.pathsep.join(dict.fromkeys([folder, *others]))

    async def install(self, progress: Say) -> str:
        """Fetch the newest long-term release and return its version. Cancelling leaves nothing."""
        install = Install(self._root, "node")  # its own lock, so that two clicks take turns
        try:
            await asyncio.to_thread(self._home.create)
            async with install.locked(lambda: progress("Waiting for another install to finish")):
                version = await self._fetch(install, progress)
        except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
            message = f"Node.js could not be unpacked: {describe(error)}."
            fix = f"Check that {self._root} can be written to and has room."
            raise FaultError(Fault(Cause.EXITED, message, fix)) from error
        await self.adopt()
        return version

    async def _fetch(self, install: Install, progress: Say) -> str:
        build, ending = build_for(system.name, platform.machine())
        progress("Looking for the current Node.js")
        address = self._environment.get("MOORINGS_NODE_MIRROR") or _DOWNLOADS
        async with visit("The Node.js download site", address) as site:
            version = await _newest_long_term(site)
            if await self._version_in(install.path) == version and install.is_whole():
                return version
            top = f"node-v{version}-{build}"
            archive = await _download(site, version, top + ending, progress)
        progress("Unpacking")
        workspace = await to_the_end(install.new_workspace)
        await to_the_end(lambda: _unpack(archive, ending, workspace))
        if await self._version_in(workspace / top) is None:
            message = f"Node.js {version} was downloaded, but does not run on this computer."
            fix = "Install Node.js with your system's package manager instead."
            raise FaultError(Fault(Cause.EXITED, message, fix))
        await to_the_end(lambda: install.publish(workspace / top, [system.node_program]))
        return version

    async def _version_in(self, folder: Path) -> str | None:
        try:
            return await version_of(
                str(folder / system.node_program), child_environment(self._environment, {})
            )
        except FaultError as error:
            log.warning("%s %s", error.fault.message, error.fault.detail)
            return None


def build_for(system_name: str, processor: str) -> tuple[str, str]:
    """Return what the official downloads call this computer, and their archive's ending."""
    name = {"linux": "linux", "darwin": "darwin", "win32": "win"}.get(system_name)
    if name is None or processor.lower() not in _PROCESSORS:
        raise MooringsError(
            f"Moorings cannot fetch Node.js for {system_name} on {processor}. "
            "Install it with your system's package manager."
        )
    return f"{name}-{_PROCESSORS[processor.lower()]}", ".zip" if name == "win" else ".tar.gz"


async def _newest_long_term(site: Site) -> str:
    content = await site.read("/index.json", _MOST_LIST_BYTES)
    try:
        names = [each["version"] for each in json.loads(content or b"") if each["lts"]]
        numbers = [re.fullmatch(r"v(\d+)\.(\d+)\.(\d+)", name) for name in names]
        return ".".join(map(str, max(tuple(map(int, n.groups())) for n in numbers if n)))
    except (ValueError, TypeError, KeyError):
        raise site.unusable("Its index.json names no long-term release.") from None


async def _download(site: Site, version: str, file: str, progress: Say) -> bytes:
    sums = await site.read(f"/v{version}/SHASUMS256.txt", _MOST_LIST_BYTES) or b""
    listed = re.search(rf"(?m)^([0-9a-f]{{64}}) +{re.escape(file)}\s*$", sums.decode("latin-1"))
    if listed is None:
        raise site.unusable(f"It lists no checksum for {file}.")

    def report(done: int, total: int) -> None:
        of = f" of {total / 1e6:.0f}" if total else ""
        progress(f"Downloading Node.js {version}: {done / 1e6:.0f}{of} MB")

    report(0, 0)
    archive = await site.read(f"/v{version}/{file}", _MOST_ARCHIVE_BYTES, on_bytes=report)
    if archive is None:
        raise site.unusable(f"It has no {file}.")
    if (await asyncio.to_thread(hashlib.sha256, archive)).hexdigest() != listed[1]:
        message = "The download of Node.js does not match its checksum, so it was not kept."
        raise FaultError(Fault(Cause.UNREACHABLE, message, "Try again.", detail=file))
    return archive


def _unpack(archive: bytes, ending: str, folder: Path) -> None:
    """Unpack the archive. Neither reader lets a path or a link lead out of the folder."""
    if ending == ".zip":
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            zipped.extractall(folder)
    else:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tarred:
            tarred.extractall(folder, filter="data")
