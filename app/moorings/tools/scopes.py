"""Which scopes hold for an app that works in some folders, and what one scope allows."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from moorings.settings.model import Preferences, Scope, is_full_path
from moorings.system import system
from moorings.tools.names import toolset_name

_EVERYTHING = Scope()


@dataclass(frozen=True)
class ScopeName:
    kind: Literal["apps", "projects"]  # its section of `moorings`
    name: str  # an app's id, or a folder as config.yaml has it

    def within(self, preferences: Preferences) -> Scope:
        scopes = preferences.apps if self.kind == "apps" else preferences.projects
        return scopes.get(self.name, _EVERYTHING)


@lru_cache(maxsize=1024)
def real_folder(written: str) -> Path:
    """Cached, since every call asks. `forget_links` makes it look again."""
    return system.real_path(os.path.expanduser(written.replace("\0", "")))


@lru_cache(maxsize=1024)
def is_in(project: str, folders: tuple[Path, ...]) -> bool:
    """Whether an app that works in these real folders is in or under a project's."""
    if not is_full_path(project):
        return False
    return any(each.is_relative_to(real_folder(project)) for each in folders)


def could_be_a_project(folder: Path) -> bool:
    """An app with no project starts its servers in the home folder, or at the top of the disk."""
    return not real_folder("~").is_relative_to(folder)


def forget_links() -> None:
    real_folder.cache_clear()
    is_in.cache_clear()


def project_scopes(
    preferences: Preferences, folders: tuple[Path, ...]
) -> Iterator[tuple[str, Scope]]:
    return ((name, each) for name, each in preferences.projects.items() if is_in(name, folders))


def project_name(preferences: Preferences, folder: str) -> str:
    """The name that config.yaml has for this folder, or else the one to give it."""
    real = real_folder(folder)
    known = filter(is_full_path, preferences.projects)
    return next((each for each in known if real_folder(each) == real), with_tilde(folder))


def with_tilde(folder: str) -> str:
    path, home = Path(os.path.normpath(os.path.expanduser(folder))), Path.home()
    return ("~" / path.relative_to(home)).as_posix() if path.is_relative_to(home) else str(path)


def has_connector(scope: Scope, server: str) -> bool:
    toolset = toolset_name(server)
    return toolset not in scope.without and (scope.only is None or toolset in scope.only)
