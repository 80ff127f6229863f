"""Where Moorings keeps things. Standard library only, so that `moorings stdio` can use it."""

import os
import re
from pathlib import Path

from moorings.base.errors import UsageError
from moorings.system import system

DEFAULT_PROFILE = "default"
STARTED_BY = "MOORINGS_STARTED_BY"  # holds the id of the process that started a background host
_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_PACKAGE = Path(__file__).resolve().parent.parent


def default_root() -> Path:
    """Return `MOORINGS_HOME`, else the platform's usual folder."""
    if chosen := os.environ.get("MOORINGS_HOME"):
        return Path(chosen).expanduser().absolute()
    return system.data_folder()


class Home:
    """One profile's folder. A named profile is a complete home under `profiles/`."""

    def __init__(self, root: Path | None = None, profile: str = DEFAULT_PROFILE) -> None:
        if not _PROFILE_NAME.fullmatch(profile):
            raise UsageError(
                f"“{profile}” cannot be a profile's name. Use up to 64 lower-case letters, "
                "digits, - and _, starting with a letter or digit."
            )
        self.root = root or default_root()
        self.profile = profile
        self.path = self.root if profile == DEFAULT_PROFILE else self.root / "profiles" / profile
        self.config_file = self.path / "config.yaml"
        self.env_file = self.path / ".env"
        self.logs = self.path / "logs"
        self.cache = self.path / "cache"
        self.state = self.path / "state"
        self.database = self.state / "moorings.sqlite"
        self.installs = self.path / "installs"
        self.run = self.path / "run"
        self.host_lock = self.run / "host.lock"
        self.saved_list = self.cache / "gateway.json"
        self.saved_in_place = self.cache / "in-place" / "index.json"

    def create(self) -> None:
        system.make_private_folder(self.root)
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def settings_stamp(self) -> list[int]:
        """Changes whenever config.yaml does."""
        try:
            status = self.config_file.stat()
        except OSError:
            return []
        return [status.st_size, status.st_mtime_ns]

    def profiles(self) -> list[str]:
        folders = self.root.glob("profiles/*")
        named = {f.name for f in folders if f.is_dir() and _PROFILE_NAME.fullmatch(f.name)}
        return [DEFAULT_PROFILE, *sorted(named - {DEFAULT_PROFILE})]


def bundled(folder: str) -> Path:
    """Return the `catalog`, `docs` or `resources` folder."""
    in_wheel = _PACKAGE / "_data" / folder
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent / folder


def view_key(app: str, project: str, *, search: bool, widgets: bool) -> str:
    """Names one kind of caller in the saved lists, for the host and for `moorings stdio`."""
    return f"{app}\n{project}\n{search:d}{widgets:d}"
