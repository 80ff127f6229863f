"""Where Hermes keeps things. Nothing in this package writes there."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from moorings.base.errors import MooringsError, describe
from moorings.base.jsontypes import JsonObject
from moorings.base.text import TextError, read_text
from moorings.system import system

Stamp = tuple[int, int, int] | None  # a file's identity, size and time; None if it is absent

_LANDMARKS = ("state.db", "sessions", "config.yaml", ".env", "channel_directory.json")
_ADVICE = "Set up Hermes first, or name its folder with --hermes-home."
_LARGEST_INDEX = 256 * 1024 * 1024


@dataclass(frozen=True)
class HermesHome:
    path: Path

    @classmethod
    def locate(cls, chosen: Path | None = None) -> Self:
        """Return the chosen folder, else the one that `hermes` itself would use."""
        home = cls(chosen.expanduser().absolute() if chosen else _active_profile(_root()))
        home.require_folder()
        return home

    @property
    def database(self) -> Path:
        return self.path / "state.db"

    @property
    def sessions_index(self) -> Path:
        return self.path / "sessions" / "sessions.json"

    @property
    def channel_directory(self) -> Path:
        return self.path / "channel_directory.json"

    def require_folder(self) -> None:
        if not os.path.isdir(self.path):
            raise MooringsError(f"There is no Hermes home at {self.path}. {_ADVICE}")

    def require_contents(self) -> None:
        """A wrong folder must not pass for a home in which nobody has talked yet."""
        self.require_folder()
        if not any(stamp_of(self.path / name) for name in _LANDMARKS):
            raise MooringsError(
                f"{self.path} is not a Hermes home: it has no state.db or config.yaml. {_ADVICE}"
            )


def stamp_of(path: Path | str) -> Stamp:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise MooringsError(f"{path} cannot be read: {error.strerror}.") from error
    return status.st_ino, status.st_size, status.st_mtime_ns


def read_object(path: Path) -> JsonObject:
    """Read one of Hermes' JSON files. An absent one is empty; a damaged one is an error."""
    try:
        content = json.loads(read_text(path, _LARGEST_INDEX).content)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, TextError, ValueError, RecursionError) as error:
        raise MooringsError(f"{path} cannot be read: {describe(error).rstrip('.')}.") from error
    if not isinstance(content, dict):
        raise MooringsError(f"{path} is not in a form that Moorings knows: it is not an object.")
    return content


def _root() -> Path:
    if chosen := os.environ.get("HERMES_HOME", "").strip():
        return Path(chosen).expanduser().absolute()
    if system.name == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / "hermes"
    return Path.home() / ".hermes"


def _active_profile(root: Path) -> Path:
    try:
        name = read_text(root / "active_profile").content.strip().lower()
    except (OSError, TextError):
        return root
    return root if name in ("", "default") else root / "profiles" / name
