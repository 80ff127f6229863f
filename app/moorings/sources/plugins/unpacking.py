"""Copies a folder or an archive into place, within limits. All of this blocks: use a thread."""

import hashlib
import lzma
import os
import re
import shutil
import stat
import tarfile
import threading
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO

from moorings.base.visible_text import one_line
from moorings.sources.plugins.archives import DAMAGED, UNUSUAL, open_zip, tar_members
from moorings.sources.plugins.formats.files import within
from moorings.sources.plugins.model import PluginError
from moorings.system import system

_CHUNK = 256 * 1024
_IGNORED = {".git", "__MACOSX", ".DS_Store"}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, ValueError)
_LONGEST_PATH = 1024


@dataclass(frozen=True)
class Limits:
    megabytes: int = 500
    files: int = 50_000

    @property
    def too_many_files(self) -> str:
        return f"It has more than the limit of {self.files:,} files."

    def check_size(self, size: int) -> None:
        if size > self.megabytes * 1024 * 1024:
            raise PluginError(f"It is larger than the limit of {self.megabytes:,} MB.")


class Unpacker:
    """Fills `target`. Links are made last, so that nothing is ever written through one."""

    def __init__(self, target: Path, limits: Limits) -> None:
        self.stop = threading.Event()
        self._target = target
        self._limits = limits
        self._size = self._count = 0
        self._links: list[tuple[Path, str]] = []
        self._source = target
        self._around: Path | None = None

    def copy_folder(self, folder: Path, around: Path | None = None) -> None:
        """A link that leads elsewhere in `around`, such as a marketplace, is copied as a file."""
        self._source, self._around = folder.resolve(), around and around.resolve()
        self._copy(folder, "")
        self._make_links()

    def extract(self, archive: Path) -> None:
        with archive.open("rb") as file:
            start = file.read(2)
        try:
            if start == b"PK":
                self._extract_zip(archive)
            else:
                self._extract_tar(archive)
        except (RuntimeError, NotImplementedError, MemoryError):  # xz may ask for gigabytes
            raise PluginError(UNUSUAL) from None
        except (*_DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # gzip and bz2 raise them without one
                raise
            raise PluginError(DAMAGED) from None
        self._make_links()

    def _copy(self, folder: Path, prefix: str) -> None:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = prefix + entry.name
                mode = entry.stat(follow_symlinks=False)
                if entry.name in _IGNORED or self._target.is_relative_to(entry.path):
                    continue
                is_junction = getattr(mode, "st_reparse_tag", 0) == 0xA0000003
                if (entry.is_symlink() or is_junction) and not self._is_shared(entry.path):
                    self._link(name, os.readlink(entry.path))
                elif entry.is_dir():
                    self._folder(name)
                    self._copy(Path(entry.path), f"{name}/")
                elif entry.is_file():
                    with open(entry.path, "rb") as content:
                        self._file(name, content, entry.stat().st_mode)
                else:
                    raise _odd(name)

    def _is_shared(self, link: str) -> bool:
        goal, parent = (Path(os.path.realpath(each)) for each in (link, os.path.dirname(link)))
        stays = goal.is_relative_to(self._source) and parent.is_relative_to(self._source)
        if self._around is None or stays or parent.is_relative_to(goal):
            return False
        return goal.is_relative_to(self._around) and goal.exists() and ".git" not in goal.parts

    def _extract_zip(self, archive: Path) -> None:
        with open_zip(archive, self._limits.files, self._limits.too_many_files) as zipped:
            self._limits.check_size(sum(member.file_size for member in zipped.infolist()))
            for member in zipped.infolist():
                mode = member.external_attr >> 16
                with zipped.open(member) as content:
                    if member.filename.endswith(("/", "\\")):
                        self._folder(member.filename)
                    elif stat.S_ISLNK(mode):
                        self._link(member.filename, content.read(4096).decode())
                    else:
                        self._file(member.filename, content, mode)

    def _extract_tar(self, archive: Path) -> None:
        declared = 0
        for member, content in tar_members(archive):
            declared += max(member.size, 0)
            self._limits.check_size(declared)  # skipping a file takes as long as unpacking it
            if member.isdir():
                self._folder(member.name)
            elif member.issym() or member.islnk():
                up = "../" * (len(_parts(member.name)) - 1) if member.islnk() else ""
                self._link(member.name, os.path.join(up, member.linkname))
            elif content:
                self._file(member.name, content, member.mode)
            else:
                raise _odd(member.name)

    def _place(self, name: str) -> Path | None:
        self._count += 1
        self._grow(0)
        if self._count > self._limits.files:
            raise PluginError(self._limits.too_many_files)
        parts = _parts(_not_too_long(name))
        if _IGNORED.intersection(parts):
            return None
        path = self._target.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _folder(self, name: str) -> None:
        if path := self._place(name):
            path.mkdir(exist_ok=True)

    def _file(self, name: str, content: IO[bytes], mode: int) -> None:
        if (path := self._place(name)) is None:
            return
        if path.exists():
            raise PluginError(f"It holds “{one_line(name)}” twice.")
        with path.open("xb") as file:
            while chunk := content.read(_CHUNK):
                self._grow(len(chunk))
                file.write(chunk)
        path.chmod(0o755 if mode & 0o111 else 0o644)

    def _link(self, name: str, target: str) -> None:
        if path := self._place(name):
            self._links.append((path, _not_too_long(target)))

    def _make_links(self) -> None:
        for path, target in self._links:
            name = one_line(path.relative_to(self._target).as_posix())
            if os.path.lexists(path):
                raise PluginError(f"It holds “{name}” twice.")
            try:
                path.symlink_to(target, (path.parent / target).is_dir())
            except OSError:  # Windows lets few users make links
                original = within(self._target, os.path.join(os.path.dirname(name), target))
                if original is None or not original.is_file():
                    raise PluginError(f"The link “{name}” cannot be made here.") from None
                self._grow(original.stat().st_size)
                shutil.copy(original, path)

    def _grow(self, size: int) -> None:
        self._size += size
        self._limits.check_size(self._size)
        if self.stop.is_set():
            raise PluginError("The install was cancelled.")


def survey(root: Path) -> str:
    """Return a digest of all that is in a folder. Refuse it if a link leads out."""
    digest = hashlib.sha256()
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(set(folders) - _IGNORED)
        for path in (Path(folder, name) for name in sorted(folders + files)):
            name = path.relative_to(root).as_posix()
            if path.is_symlink():
                if os.path.isabs(os.readlink(path)) or within(root, name) is None:
                    raise PluginError(f"The link “{one_line(name)}” leaves the plugin’s folder.")
                content = os.readlink(path)
            elif path.is_file():
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").hexdigest()
            else:
                continue
            digest.update(ascii((name, content, path.lstat().st_mode & 0o100)).encode())
    return digest.hexdigest()


def _parts(name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if PureWindowsPath(name).anchor or ".." in parts or not all(map(system.is_plain_name, parts)):
        raise PluginError(f"The path “{one_line(name)}” leaves the plugin’s folder.")
    return parts


def _not_too_long(path: str) -> str:
    if len(path) > _LONGEST_PATH:
        raise PluginError(f"A path in it is longer than the limit of {_LONGEST_PATH:,} characters.")
    return path


def _odd(name: str) -> PluginError:
    return PluginError(f"“{one_line(name)}” is not a file, a folder or a link.")
