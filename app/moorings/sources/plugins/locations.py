"""Where a plugin comes from: a folder, an archive, a git address or an npm package."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from moorings.base.errors import UsageError
from moorings.base.visible_text import one_line
from moorings.sources.plugins.model import ARCHIVE_ENDINGS

Kind = Literal["folder", "archive", "download", "git", "npm"]

_MANIFEST_NAMES = (
    *("plugin.json", "manifest.json", "plugin.yaml", "plugin.yml"),
    *("gemini-extension.json", ".mcp.json", "mcp.json"),
)
_URL = re.compile(r"(git\+)?(https?|ssh|git)://")
_SSH = re.compile(r"\w[\w.-]*@\w[\w.-]*:.+")
_SHORTHAND = re.compile(r"(?:github\.com/)?([A-Za-z\d][\w-]*/\w[\w.-]*)(?:/(.*))?")
_WEB_PAGE = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/tree/(.+)")
_REF = re.compile(r"\w[\w./+@-]*")


@dataclass(frozen=True)
class Source:
    kind: Kind
    location: str  # an absolute path, an address, or a package's name
    subfolder: str = ""
    ref: str = ""
    sha256: str = ""  # that a download must have
    registry: str = ""  # of a package, if it is not the user's usual one

    def __str__(self) -> str:
        subfolder = f"#{self.subfolder}" if self.subfolder else ""
        return f"{self.location}{subfolder}{f' at {self.ref}' if self.ref else ''}"

    @property
    def folder_name(self) -> str:
        name = re.split(r"[/\\:]", (self.subfolder or self.location).rstrip("/\\"))[-1]
        ending = next((each for each in ARCHIVE_ENDINGS if name.lower().endswith(each)), ".git")
        return name.lower().removesuffix(ending)


def parse_source(
    text: str, *, ref: str = "", subfolder: str = "", cwd: Path | None = None
) -> Source:
    """Read what the user typed or dropped. Looks at the disk, and at nothing else."""
    text, ref = text.strip().strip("\"'"), ref.strip()
    if not text or not text.isprintable():
        raise UsageError("Give a folder, an archive or a git address.")
    _check_ref(ref)
    if "#" in text and not os.path.exists(local_path(text, cwd)):
        text, _, fragment = text.partition("#")
        subfolder = subfolder or fragment
    subfolder = checked_subfolder(subfolder)
    if os.path.exists(path := local_path(text, cwd)):
        return _local(path, subfolder, ref, cloned=text.startswith("file:"))
    if _URL.match(text) or _SSH.fullmatch(text):
        return git_source(text, subfolder, ref)
    short = _SHORTHAND.fullmatch(text)
    # A slip in the name of a local folder is no reason to ask GitHub about it.
    local = text.lower().endswith(ARCHIVE_ENDINGS) or os.path.exists(
        local_path(text.split("/")[0], cwd)
    )
    if short is None or local:
        raise UsageError(f"“{one_line(text)}” is not a file, a folder or a git address.")
    if text.startswith("github.com/"):
        return _remote(f"https://{text}", subfolder, ref)
    address = f"https://github.com/{short[1]}"
    return Source("git", address, subfolder or checked_subfolder(short[2] or ""), ref)


def git_source(address: str, subfolder: str, ref: str) -> Source:
    """A repository that someone else names. It is never taken for a folder on this computer."""
    _check_ref(ref)
    subfolder = checked_subfolder(subfolder)
    if address.isprintable() and _URL.match(address):
        return _remote(address.removeprefix("git+"), subfolder, ref)
    if address.isprintable() and _SSH.fullmatch(address):
        return Source("git", address, subfolder, ref)
    if (short := _SHORTHAND.fullmatch(address)) and not short[2]:
        return Source("git", f"https://github.com/{short[1]}", subfolder, ref)
    raise UsageError(f"“{one_line(address)}” is not a git address.")


def _check_ref(ref: str) -> None:
    if ref and not _REF.fullmatch(ref):
        raise UsageError(f"“{one_line(ref)}” is not the name of a branch, a tag or a commit.")


def local_path(text: str, cwd: Path | None) -> Path:
    if text.startswith("file://"):
        from urllib.request import url2pathname  # slow, and the window loads this module early

        text = url2pathname(text.removeprefix("file://").removeprefix("localhost"))
    return Path(os.path.normpath((cwd or Path.home()) / os.path.expanduser(text)))


def _local(path: Path, subfolder: str, ref: str, *, cloned: bool) -> Source:
    if path.is_file() and path.name in _MANIFEST_NAMES:
        path = (
            path.parent.parent if re.fullmatch(r"\.\w+-plugin", path.parent.name) else path.parent
        )
    if not path.is_dir():
        return _archive("archive", str(path), subfolder, ref)
    is_bare = (path / "HEAD").is_file() and (path / "objects").is_dir()
    if ref or is_bare or (cloned and (path / ".git").exists()):
        return Source("git", path.as_uri(), subfolder, ref)
    return Source("folder", str(path), subfolder)


def _remote(address: str, subfolder: str, ref: str) -> Source:
    try:
        parts = urlsplit(address)
    except ValueError:
        raise UsageError("That is not a valid address.") from None
    if not re.match(r"[\w\[]", parts.netloc):
        raise UsageError("That is not a valid address.")
    web = parts.scheme in ("http", "https")
    if parts.password or (web and parts.username):  # not quoted: it holds a secret
        raise UsageError(
            "Leave the user name and password out of the address, as it is saved. "
            "For a private repository, use git’s credential helper or an SSH address."
        )
    if web and parts.path.lower().endswith(ARCHIVE_ENDINGS):
        return _archive("download", address, subfolder, ref)
    if page := _WEB_PAGE.fullmatch(address.partition("?")[0]):
        rest = unquote(page[2])
        # A branch may have a slash in its name. Then only the user can say where it ends.
        named = ref if ref and f"{rest}/".startswith(f"{ref}/") else rest.split("/")[0]
        if not _REF.fullmatch(named):
            raise UsageError(f"“{one_line(named)}” is not the name of a branch, a tag or a commit.")
        return Source(
            "git", page[1], subfolder or checked_subfolder(rest[len(named) :]), ref or named
        )
    return Source("git", address.rstrip("/"), subfolder, ref)


def _archive(kind: Kind, location: str, subfolder: str, ref: str) -> Source:
    if ref:
        raise UsageError("An archive has no branches, tags or commits to choose from.")
    return Source(kind, location, subfolder)


def checked_subfolder(text: str) -> str:
    parts = [part for part in re.split(r"[/\\]", text.strip()) if part not in ("", ".")]
    if ".." in parts or not text.isprintable():
        raise UsageError(f"The sub-folder “{one_line(text)}” leaves the plugin’s source.")
    return "/".join(parts)
