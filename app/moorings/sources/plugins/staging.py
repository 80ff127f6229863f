"""Fetches a source into a scratch folder, and checks the plugin in it."""

import asyncio
import contextlib
import hashlib
import re
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from moorings.base.commands import Say
from moorings.base.errors import describe
from moorings.base.files import move
from moorings.base.tasks import to_the_end
from moorings.connections.local.launch import find_program
from moorings.installs.downloads import download_client
from moorings.installs.node import download_with_npm
from moorings.sources.plugins.formats.files import inside
from moorings.sources.plugins.formats.servers import own_file
from moorings.sources.plugins.git import Git
from moorings.sources.plugins.locations import Source
from moorings.sources.plugins.manifests import (
    has_manifest,
    is_plugin,
    read_manifest,
    require_plugin,
)
from moorings.sources.plugins.marketplaces.indexes import count_listed
from moorings.sources.plugins.model import IsMarketplaceError, Listing, Manifest, PluginError
from moorings.sources.plugins.unpacking import Limits, Unpacker, survey

T = TypeVar("T")

_SILENCE_SECONDS = 60
_MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Wanted:
    """A plugin to fetch."""

    source: Source
    listing: Listing | None = None
    copy: tuple[Path, str] | None = None  # a marketplace's files on this computer, and its folder
    is_new: bool = True


@dataclass(frozen=True)
class Staged:
    folder: Path
    manifest: Manifest
    digest: str
    commit: str = ""


class Stager:
    def __init__(
        self, work: Path, environment: Mapping[str, str], limits: Limits, progress: Say
    ) -> None:
        self.archive = work / "archive"
        self._work = work
        self._environment = environment
        self._limits = limits
        self._progress = progress
        self._tree = work / "tree"
        self._unpacker = Unpacker(self._tree, limits)
        self.stop = self._unpacker.stop

    async def stage(self, wanted: Wanted) -> Staged:
        source, copy = wanted.source, wanted.copy
        is_here = await asyncio.to_thread(lambda: copy is not None and copy[0].is_dir())
        if copy and is_here:
            staged = await self._copy(*copy, wanted)
            return replace(staged, commit=_pinned(source))
        if source.kind == "folder":
            await self._require_local(source)
            return await self._copy(Path(source.location), source.subfolder, wanted)
        folder, commit = await self.fetch(source, as_is=wanted.listing is not None)
        return replace(await self.on_thread(lambda: self._check(folder, wanted)), commit=commit)

    async def fetch(self, source: Source, *, as_is: bool = True) -> tuple[Path, str]:
        """Return the source's folder, and the commit that it is from. A local one is not copied.

        Unless `as_is`, a repository that holds only one folder stands for that folder.
        """
        if source.kind in ("folder", "archive"):
            await self._require_local(source)
        if source.kind == "folder":
            return await asyncio.to_thread(_subfolder, Path(source.location), source.subfolder), ""
        if source.kind == "archive":
            return await self._unpack(Path(source.location), source.subfolder), ""
        if source.kind == "npm":
            await self._download_package(source)
        elif source.kind == "download":
            await self.download(source.location)
            await to_the_end(partial(self._check_sum, source.sha256))
        elif program := await asyncio.to_thread(find_program, "git", self._environment):
            self._progress("Fetching with git…")
            git = Git(program, source, self._work, self._environment, self._limits)
            commit = await git.export(self.archive)
            return await self._unpack(self.archive, "", as_is=as_is), commit
        else:
            await self._download_without_git(source)
        return await self._unpack(self.archive, source.subfolder), _pinned(source)

    async def on_thread(self, work: Callable[[], T]) -> T:
        """If this is cancelled, `stop` is set and the work is waited for."""
        running = asyncio.ensure_future(to_the_end(work))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self.stop.set()
            await asyncio.gather(running, return_exceptions=True)
            raise

    async def _require_local(self, source: Source) -> None:
        if not await asyncio.to_thread(Path(source.location).exists):
            raise PluginError("Its source has been moved or deleted. Install it from where it is.")

    async def _download_package(self, source: Source) -> None:
        self._progress("Downloading with npm…")
        folder = self._work / "npm"
        await to_the_end(folder.mkdir)
        await download_with_npm(
            source.location, source.ref, source.registry, folder, self._environment
        )
        await to_the_end(lambda: next(folder.glob("*.tgz")).rename(self.archive))

    def _check_sum(self, expected: str) -> None:
        with self.archive.open("rb") as file:
            if expected and hashlib.file_digest(file, "sha256").hexdigest() != expected:
                raise PluginError("The download is not the file that the marketplace pins.")

    async def _download_without_git(self, source: Source) -> None:
        """GitHub, and the forges that copy it, also hand out a commit as an archive."""
        needs_git = "Install git, or download the plugin as a zip file."
        if not source.location.startswith(("https://", "http://")):
            raise PluginError(f"git was not found. {needs_git}")
        repository = source.location.removesuffix(".git")
        try:
            await self.download(f"{repository}/archive/{source.ref or 'HEAD'}.tar.gz")
        except PluginError as error:
            raise PluginError(
                f"{error} If the address is right, it needs git. {needs_git}"
            ) from None

    async def download(self, address: str) -> None:
        import httpx2

        host = urlsplit(address).hostname
        self._progress(f"Downloading from {host}…")

        async def keep_encrypted(request: httpx2.Request) -> None:
            if address.startswith("https:") and request.url.scheme != "https":
                raise PluginError(f"{host} passed the download on to an address without https.")

        try:
            client = await download_client(
                timeout=_SILENCE_SECONDS,
                headers={"Accept-Encoding": "identity"},
                event_hooks={"request": [keep_encrypted]},
            )
            async with client, client.stream("GET", address) as response:
                if not response.is_success:
                    raise PluginError(f"{host} answered with status {response.status_code}.")
                await self._save(response.aiter_raw(_MEGABYTE))
        except (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.ReadTimeout):
            raise PluginError("The download stopped before its end. Try again.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise PluginError(f"{host} cannot be reached ({describe(error)}).") from None

    async def _save(self, chunks: AsyncIterator[bytes]) -> None:
        size = 0
        with contextlib.ExitStack() as stack:  # which closes it even if opening is cancelled
            file = await to_the_end(lambda: stack.enter_context(self.archive.open("wb")))
            async for chunk in chunks:
                size += len(chunk)
                self._limits.check_size(size)
                await to_the_end(partial(file.write, chunk))
                self._progress(f"Downloading… {size / _MEGABYTE:.0f} MB")

    async def _unpack(self, archive: Path, subfolder: str, *, as_is: bool = False) -> Path:
        def unpack() -> Path:
            self._tree.mkdir()
            self._unpacker.extract(archive)
            return self._tree if as_is else _plugin_in(self._tree, subfolder)

        self._progress("Unpacking…")
        return await self.on_thread(unpack)

    async def _copy(self, parent: Path, subfolder: str, wanted: Wanted) -> Staged:
        def copy() -> Staged:
            folder = _subfolder(parent, subfolder)
            _require_one_plugin(folder, wanted)  # before copying what may be a whole home folder
            self._tree.mkdir()
            self._unpacker.copy_folder(folder, parent if wanted.copy else None)
            return self._check(self._tree, wanted)

        self._progress("Copying…")
        return await self.on_thread(copy)

    def _check(self, found: Path, wanted: Wanted) -> Staged:
        # Under a name that nobody can know, a link cannot leave the folder and come back in.
        move(found, folder := self._work / secrets.token_hex(4))
        _require_one_plugin(folder, wanted)
        digest = survey(folder)
        manifest = read_manifest(folder, wanted.source.folder_name, wanted.listing)
        for server in manifest.servers:  # most zip tools lose the mode
            if (program := own_file(folder, server.command)) and program.is_file():
                program.chmod(0o755)
        return Staged(folder, manifest, digest)


def _require_one_plugin(folder: Path, wanted: Wanted) -> None:
    if wanted.listing:
        return
    if wanted.is_new and not has_manifest(folder) and (count := count_listed(folder)) > 1:
        raise IsMarketplaceError(count)
    require_plugin(folder, wanted.source.subfolder)


def _pinned(source: Source) -> str:
    return source.ref if source.kind == "git" and re.fullmatch("[0-9a-f]{40}", source.ref) else ""


def _plugin_in(tree: Path, subfolder: str) -> Path:
    """An archive often wraps everything in one folder."""
    children = list(tree.iterdir())
    is_there = (tree / subfolder).is_dir() if subfolder else is_plugin(tree)
    is_wrapped = len(children) == 1 and children[0].is_dir() and children[0].name[0] != "."
    return _subfolder(
        inside(tree, children[0].name) if is_wrapped and not is_there else tree, subfolder
    )


def _subfolder(parent: Path, subfolder: str) -> Path:
    folder = inside(parent, subfolder)
    if not folder.is_dir():
        raise PluginError(f"It has no folder “{subfolder}”.")
    return folder
