"""Where a marketplace is, and where its entries say that their plugins are."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.base.visible_text import one_line, visible_line
from moorings.sources.plugins.formats.files import plain_name, section
from moorings.sources.plugins.formats.servers import is_loopback
from moorings.sources.plugins.locations import (
    Source,
    checked_subfolder,
    git_source,
    local_path,
    parse_source,
)
from moorings.sources.plugins.model import Listing

_APPS_OWN_COMMAND = re.compile(r"\s*(/|(claude|codex|moorings) +)?(plugins? +)?marketplace +add +")
_FILE_ON_GITHUB = re.compile(
    r"https://(?:github\.com/([^/]+/[^/]+)/(?:blob|raw)|raw\.githubusercontent\.com/([^/]+/[^/]+))"
    r"/(?:refs/(?:heads|tags)/)?([^/]+)/([^?#]+\.json)"
)
_INDEX_IN_A_FOLDER = re.compile(r"(.*?)((?:\.\w+-plugin/|\.agents/plugins/)?[^/]+)")
_PACKAGE = re.compile(r"(@\w[\w.~-]*/)?\w[\w.~-]*", re.ASCII)
_VERSION = re.compile(r"([\w^~<>=*][\w^~<>=*.+| -]*)?", re.ASCII)
_ARCHIVE = re.compile(r"\.(tgz|tar|tar\.gz)\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Location:
    source: Source
    file: str = ""  # the index, if it is not in a usual place

    def __str__(self) -> str:
        return f"{self.source} ({self.file})" if self.file else str(self.source)

    @property
    def is_bare_index(self) -> bool:
        """Only the index is at the address, without any plugin's files."""
        return self.source.kind == "download" and bool(self.file)

    @property
    def is_local(self) -> bool:
        return self.source.kind in ("folder", "archive") or self.source.location[:5] == "file:"


def bare_index(address: str) -> Location:
    return Location(Source("download", address), "marketplace.json")


def locate(text: str, ref: str, cwd: Path | None) -> Location:
    """Read what the user typed, or pasted from a README. Looks at the disk."""
    text = _APPS_OWN_COMMAND.sub("", text, count=1).strip().strip("\"'")
    if not text or not text.isprintable():
        raise UsageError("Give a marketplace’s git address, web address or folder.")
    if text.lower().endswith(".json") and os.path.isfile(path := local_path(text, cwd)):
        folder, file = _split(path.as_posix())
        return Location(parse_source(folder, ref=ref), file)
    if page := _FILE_ON_GITHUB.fullmatch(text):  # its plugins may lie beside it
        folder, file = _split(page[4])
        return Location(git_source(page[1] or page[2], folder, ref or page[3]), file)
    at_a_ref = re.fullmatch(r"([\w-]+/[\w.-]+)@([\w./-]+)", text)
    if at_a_ref and not os.path.exists(local_path(text, cwd)):
        text, ref = at_a_ref[1], ref or at_a_ref[2]
    source = parse_source(text, ref=ref, cwd=cwd)
    if is_on_the_web(source) and urlsplit(source.location).path.lower().endswith(".json"):
        return bare_index(source.location)
    return Location(source)


def is_on_the_web(source: Source) -> bool:
    return source.location.startswith(("https://", "http://"))


def folder_named(given: object, plugin_root: str) -> str | None:
    """The folder among the marketplace's own files that a `source` names, if it names one."""
    if isinstance(given, dict) and given.get("source") == "local":
        given = _text(given, "path")
    if not isinstance(given, str) or re.match(r"[\w+]+://|\w[\w.-]*@[\w.-]+:", given):
        return None
    if not given.strip() or re.match(r"[/\\~]|[A-Za-z]:", given):
        raise UsageError(f"Its source “{one_line(given)}” is not a folder of the marketplace.")
    return checked_subfolder(given if given.startswith(".") else f"{plugin_root}/{given}")


def source_named(given: object, *, is_local: bool) -> Source:
    """Any other `source`. Only a marketplace on this computer may name a repository here."""
    fields = {"source": "url", "url": given} if isinstance(given, str) else given
    if not isinstance(fields, dict):
        raise UsageError("Its entry has no “source”.")
    kind = one_line(fields.get("source"), 40)
    if kind in ("github", "url", "git", "git-subdir"):
        return _repository(fields, "repo" if kind == "github" else "url", is_local=is_local)
    if kind == "archive":
        return _archive(fields)
    if kind == "npm":
        return _package(fields)
    if kind == "command":
        raise UsageError(
            "Its files come from a command, and Moorings runs nothing to install a plugin. If you "
            "trust it, run it yourself and install the folder that it prints: "
            + visible_line(_text(fields, "command")[:500])
        )
    raise UsageError(f"Moorings does not know its kind of source, “{kind}”.")


def written_listing(listing: Listing, source: Source) -> JsonObject:
    """For an exported set-up. A package or a pinned archive is named as a marketplace names it."""
    where: JsonObject = {}
    if source.kind == "npm":
        where = {"source": "npm", "package": source.location, "version": source.ref}
        where |= {"registry": source.registry} if source.registry else {}
    elif source.kind == "download" and not source.subfolder:
        where = {"source": "archive", "url": source.location, "sha256": source.sha256}
    written = {**vars(replace(listing, name="", format=str(listing.format))), "source": where}
    return {key: value for key, value in written.items() if value}


def read_listing(name: str, written: JsonObject) -> tuple[Listing, Source | None]:
    listing = Listing(
        plain_name(written.get("marketplace")),
        plain_name(name),
        one_line(written.get("format")),
        section(written, "fields"),
        written.get("shares_folder") is True,
        one_line(written.get("revision")),
    )
    return listing, source_named(written["source"], is_local=False) if "source" in written else None


def _repository(fields: JsonObject, key: str, *, is_local: bool) -> Source:
    address, path, ref, sha = (
        _text(fields, each, needed=each == key) for each in (key, "path", "ref", "sha")
    )
    if sha and not re.fullmatch(r"[0-9a-fA-F]{40}|[0-9a-fA-F]{64}", sha):
        raise UsageError("Its “sha” is not the full name of a commit.")
    if is_local and address.startswith("file://"):
        return replace(git_source("owner/repo", path, sha.lower() or ref), location=address)
    source = git_source(address, path, sha.lower() or ref)
    if source.location.startswith(("http:", "git:")) and not (sha or is_loopback(source.location)):
        raise UsageError("Its address does not use https, and no commit is pinned.")
    return source


def _archive(fields: JsonObject) -> Source:
    address, sha256 = _web_address(fields, "url"), _text(fields, "sha256", needed=False).lower()
    if sha256 and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise UsageError("Its “sha256” is not 64 hexadecimal digits.")
    return Source("download", address, sha256=sha256)


def _package(fields: JsonObject) -> Source:
    name, version = _text(fields, "package"), _text(fields, "version", needed=False)
    # npm would also take a path or a git address in either place, and build what is there.
    is_plain = _PACKAGE.fullmatch(name) and _VERSION.fullmatch(version)
    if not is_plain or _ARCHIVE.search(name) or _ARCHIVE.search(version):
        raise UsageError(f"“{one_line(f'{name} {version}')}” is not an npm package and a version.")
    registry = _web_address(fields, "registry") if fields.get("registry") else ""
    return Source("npm", name, ref=version, registry=registry)


def _web_address(fields: JsonObject, key: str) -> str:
    address = _text(fields, key)
    if not (address.startswith("https://") or (address[:7] == "http://" and is_loopback(address))):
        raise UsageError(f"Its “{key}” is not an https address.")
    git_source(address, "", "")  # which refuses a password in it
    return address


def _text(fields: JsonObject, key: str, *, needed: bool = True) -> str:
    value = fields.get(key) or ""
    if not isinstance(value, str) or (needed and not value.strip()):
        raise UsageError(f"Its source needs a “{key}”, as text.")
    return value.strip()


def _split(path: str) -> tuple[str, str]:
    """A marketplace's folder, and its index within that."""
    found = _INDEX_IN_A_FOLDER.fullmatch(path)
    assert found
    return found[1], found[2]
