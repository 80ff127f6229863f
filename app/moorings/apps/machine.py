"""Where the apps keep their files on this system."""

import re
from collections.abc import Mapping
from contextlib import suppress
from os.path import exists  # unlike Path.exists, it never raises
from pathlib import Path

from moorings.apps.known import APPS, App
from moorings.system import system


class AppPaths:
    def __init__(self, environment: Mapping[str, str], platform: str = system.name) -> None:
        self.platform = platform
        self._environment = environment
        self.home = self._variable("USERPROFILE" if platform == "win32" else "HOME") or Path.home()

    def path(self, template: str) -> Path | None:
        """Resolve `{folder}/rest`. None where this system has no such folder."""
        base, rest = self._split(template)
        return base / rest if base else None

    def matches(self, pattern: str) -> list[Path]:
        base, rest = self._split(pattern)
        return sorted(base.glob(rest)) if base else []

    def file_of(self, app: App) -> Path:
        """The file that the app reads, or would read if it existed."""
        files = self._candidates(app)
        if app.id == "claude-desktop" and self._folder("claude_package"):
            return files[0]  # the Store's build reads its own copy, even when both exist
        if app.id == "cline" and self._variable("CLINE_MCP_SETTINGS_PATH"):
            return files[0]
        present = [f for f in files if exists(f)] or [f for f in files if exists(f.parent)]
        return (present or files)[0]

    def files_of(self, app: App) -> list[Path]:
        """Every file of the app's that exists and may hold servers."""
        more = [file for pattern in app.more_files for file in self.matches(pattern)]
        files: list[Path] = []
        for file in (self.file_of(app), *self._candidates(app), *more):
            if exists(file) and not any(file.samefile(other) for other in files):
                files.append(file)
        return files

    def has(self, app: App) -> bool:
        file = self.file_of(app)
        folder = file.parent if file.parent != self.home else None
        return any(sign and exists(sign) for sign in (file, folder, *map(self.path, app.signs)))

    def owner_of(self, file: Path) -> tuple[App | None, Path | None]:
        """Tell from its path whose a file is, and the project that it belongs to, if any."""
        for app in APPS.values():
            if exists(file) and any(file.samefile(own) for own in self.files_of(app)):
                return app, None
        for app in APPS.values():
            for ending in app.project_files:
                if file.match(ending):
                    return app, file.parents[ending.count("/")]
        common = ("mcp.json", "settings.json", "config.yaml")
        named = (app for app in APPS.values() if app.files[0].endswith(f"/{file.name}"))
        return None if file.name in common else next(named, None), None

    def _candidates(self, app: App) -> list[Path]:
        named = self._variable("CLINE_MCP_SETTINGS_PATH") if app.id == "cline" else None
        return [path for path in (named, *map(self.path, app.files)) if path]

    def _split(self, template: str) -> tuple[Path | None, str]:
        folder, _, rest = template.partition("/")
        return self._folder(folder.strip("{}")), rest

    def _folder(self, name: str) -> Path | None:
        """The disk is asked only about the one that is wanted, since that is slow on Windows."""
        folder = self._folders()[name]
        if folder and name == "hermes":
            return _active_profile(folder)
        return None if folder and name == "claude_package" and not exists(folder) else folder

    def _variable(self, name: str) -> Path | None:
        value = self._environment.get(name)
        return Path(value).expanduser() if value else None

    def _folders(self) -> dict[str, Path | None]:
        home, variable = self.home, self._variable
        xdg = variable("XDG_CONFIG_HOME") or home / ".config"
        settings, zed, goose, hermes = xdg, xdg / "zed", xdg / "goose", home / ".hermes"
        package = applications = None
        if self.platform == "darwin":
            settings, zed = home / "Library/Application Support", home / ".config/zed"
            applications = Path("/Applications")
        elif self.platform == "win32":
            settings = variable("APPDATA") or home / "AppData/Roaming"
            local = variable("LOCALAPPDATA") or home / "AppData/Local"
            zed, goose, hermes = settings / "Zed", settings / "Block/goose/config", local / "hermes"
            package = local / "Packages/Claude_pzs8sxrjxfjjc"
        goose_root = variable("GOOSE_PATH_ROOT")
        return {
            "home": home,
            "xdg": xdg,
            "settings": settings,
            "applications": applications,
            "claude_package": package,
            "claude": variable("CLAUDE_CONFIG_DIR") or home / ".claude",
            "claude_state": variable("CLAUDE_CONFIG_DIR") or home,
            "codex": variable("CODEX_HOME") or home / ".codex",
            "gemini": (variable("GEMINI_CLI_HOME") or home) / ".gemini",
            "zed": zed,
            "devin": (settings if self.platform == "win32" else home / ".config") / "devin",
            "cline": variable("CLINE_DATA_DIR")
            or (variable("CLINE_DIR") or home / ".cline") / "data",
            "goose": goose_root / "config" if goose_root else goose,
            "hermes": variable("HERMES_HOME") or hermes,
        }


def _active_profile(root: Path) -> Path:
    with suppress(OSError, ValueError):
        name = (root / "active_profile").read_text("utf-8-sig").strip()
        if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name) and (root / "profiles" / name).is_dir():
            return root / "profiles" / name
    return root
