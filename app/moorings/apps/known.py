"""The apps that Moorings can import from and connect to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from moorings.apps.entries.dialects import Dialect
from moorings.base.errors import UsageError

if TYPE_CHECKING:  # the parsers would delay the window's first paint
    from moorings.apps.files.formats import Format


@dataclass(frozen=True)
class TimeLimit:
    """How long an app waits for a call."""

    default: float  # seconds
    key: str = "timeout"  # of an entry
    most: float = 24 * 3600


@dataclass(frozen=True)
class App:
    """Paths start with a folder that `Machine` knows. One that a system lacks is passed over."""

    id: str
    title: str
    files: tuple[str, ...]  # by preference: we write to the first that exists
    key: str = "mcpServers"
    format: "Format" = "json"
    dialect: Dialect = field(default_factory=Dialect)
    signs: tuple[str, ...] = ()  # what shows that it is installed, besides its file's folder
    more_files: tuple[str, ...] = ()  # patterns, only read
    project_files: tuple[str, ...] = ()
    project_lists: tuple[str, ...] = ()  # patterns of the files that name its projects
    tool_limit: int | None = None
    time_limit: TimeLimit | None = None
    starts_in_project: bool = True  # its servers' working folder is the project's
    new_spelling: str = "mcp__moorings__{}"  # of one of our tools, in its rules
    text_limit: int | None = None  # characters of instructions, or of a description
    own_search: bool = False  # it defers tools behind a search of its own
    takes_list_changes: bool | None = None  # None: not known
    needs_trusted_folder: bool = False  # elsewhere it starts no server


_WORKSPACES = "User/workspaceStorage/*/workspace.json"  # one for each folder that was opened
_CLINE = "User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"

APPS: Mapping[str, App] = {
    app.id: app
    for app in (
        App(
            "claude-desktop",
            "Claude Desktop",
            (
                "{claude_package}/LocalCache/Roaming/Claude/claude_desktop_config.json",
                "{settings}/Claude/claude_desktop_config.json",
                "{settings}/claude/claude_desktop_config.json",
            ),
            signs=("{claude_package}", "{applications}/Claude.app"),
            starts_in_project=False,
            takes_list_changes=False,
        ),
        App(
            "claude-code",
            "Claude Code",
            ("{claude_state}/.claude.json",),
            dialect=Dialect(timeout_unit="ms"),
            signs=("{claude}",),
            project_files=(".mcp.json",),
            project_lists=("{claude_state}/.claude.json",),
            text_limit=2048,
            time_limit=TimeLimit(24 * 3600),
            needs_trusted_folder=True,
            own_search=True,
            takes_list_changes=True,
        ),
        App(
            "cursor",
            "Cursor",
            ("{home}/.cursor/mcp.json",),
            signs=("{settings}/Cursor", "{applications}/Cursor.app"),
            project_files=(".cursor/mcp.json",),
            project_lists=("{settings}/Cursor/" + _WORKSPACES,),
            new_spelling="moorings:{}",
            own_search=True,
        ),
        App(
            "vscode",
            "VS Code",
            ("{settings}/Code/User/mcp.json", "{settings}/Code - Insiders/User/mcp.json"),
            key="servers",
            signs=("{applications}/Visual Studio Code.app",),
            more_files=("{settings}/Code/User/profiles/*/mcp.json",),
            project_files=(".vscode/mcp.json",),
            project_lists=("{settings}/Code*/" + _WORKSPACES,),
            new_spelling="moorings/{}",
            own_search=True,  # past 128 tools it puts them in groups, which a model opens
            takes_list_changes=True,
        ),
        App(
            "windsurf",
            "Windsurf",
            ("{devin}/mcp_config.json", "{home}/.codeium/windsurf/mcp_config.json"),
            project_files=(".devin/mcp_config.json",),
            project_lists=("{settings}/Windsurf/" + _WORKSPACES,),
            tool_limit=100,
        ),
        App(
            "codex",
            "Codex",
            ("{codex}/config.toml",),
            key="mcp_servers",
            format="toml",
            dialect=Dialect(timeout_unit="s"),
            project_files=(".codex/config.toml",),
            project_lists=("{codex}/config.toml",),
            time_limit=TimeLimit(60, "tool_timeout_sec"),
            own_search=True,
            takes_list_changes=False,
        ),
        App(
            "gemini",
            "Gemini CLI",
            ("{gemini}/settings.json",),
            dialect=Dialect(timeout_unit="ms", bare_variables=True),
            project_files=(".gemini/settings.json",),
            project_lists=("{gemini}/projects.json",),
            needs_trusted_folder=True,
            tool_limit=512,
            time_limit=TimeLimit(600),
            new_spelling="mcp_moorings_{}",
            takes_list_changes=True,
        ),
        App(
            "zed",
            "Zed",
            ("{zed}/settings.json", "{home}/.var/app/dev.zed.Zed/config/zed/settings.json"),
            key="context_servers",
            dialect=Dialect(timeout_unit="s"),
            project_files=(".zed/settings.json",),
            time_limit=TimeLimit(60, most=600),
            new_spelling="mcp:moorings:{}",
            takes_list_changes=True,
        ),
        App(
            "cline",
            "Cline",
            (
                "{cline}/settings/cline_mcp_settings.json",
                "{settings}/Code/" + _CLINE,
                "{settings}/Cursor/" + _CLINE,
            ),
            dialect=Dialect(timeout_unit="s", untyped_is_sse=True),
            time_limit=TimeLimit(60, most=3600),
            new_spelling="{}",
        ),
        App(
            "opencode",
            "OpenCode",
            ("{xdg}/opencode/opencode.json", "{xdg}/opencode/opencode.jsonc"),
            key="mcp",
            dialect=Dialect(timeout_unit="ms"),
            more_files=("{xdg}/opencode/config.json",),
            project_files=("opencode.json", "opencode.jsonc"),
            time_limit=TimeLimit(60),
            new_spelling="moorings_{}",
            takes_list_changes=True,
        ),
        App(
            "goose",
            "Goose",
            ("{goose}/config.yaml",),
            key="extensions",
            format="yaml",
            dialect=Dialect(timeout_unit="s"),
            time_limit=TimeLimit(300),
            new_spelling="moorings__{}",
        ),
        App(
            "hermes",
            "Hermes",
            ("{hermes}/config.yaml",),
            key="mcp_servers",
            format="yaml",
            dialect=Dialect(timeout_unit="s", native=True),
            time_limit=TimeLimit(300),
            own_search=True,
            takes_list_changes=True,
        ),
    )
}


def find_app(app_id: str) -> App:
    if app_id not in APPS:
        raise UsageError(f"Moorings knows no app “{app_id}”. It knows {', '.join(APPS)}.")
    return APPS[app_id]


def usual_wait(app_id: str) -> float:
    """The seconds that an app gives a call when its entry says nothing, or 0 if we do not know."""
    limit = APPS[app_id].time_limit if app_id in APPS else None
    return limit.default if limit else 0


def app_title(label: str) -> str:
    """For one of the apps that we know, or a client that named itself, such as `http:curl`."""
    route, _, name = label.partition(":")
    if label in APPS:
        return APPS[label].title
    if route in ("http", "stdio"):
        return f"{name or 'An app'} (over {'HTTP' if route == 'http' else 'stdio'})"
    return label
