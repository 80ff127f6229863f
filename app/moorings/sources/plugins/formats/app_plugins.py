"""The plugins of Claude, Cursor and Codex, and Gemini CLI's extensions.

They differ in their manifests, and in where their parts lie unless the manifest says otherwise.
"""

import glob
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from moorings.apps.entries.dialects import Dialect
from moorings.base.jsontypes import JsonObject, one_or_many
from moorings.base.phrases import joined
from moorings.base.visible_text import one_line
from moorings.sources.plugins.formats.app_servers import PLACES, ServerReader, server_entries
from moorings.sources.plugins.formats.commands import read_commands
from moorings.sources.plugins.formats.files import (
    credits_of,
    inside,
    read_object,
    required_name,
    section,
)
from moorings.sources.plugins.formats.inputs import read_defaults, read_options
from moorings.sources.plugins.formats.skills import is_skill, read_skills, skill_folders
from moorings.sources.plugins.model import (
    ROOT,
    Listing,
    Manifest,
    Placeholder,
    PluginError,
    PluginFormat,
    PluginServer,
)

# The keys of a manifest that a marketplace's entry adds to.
PARTS = ("mcpServers", "skills", "commands")


@dataclass(frozen=True)
class PluginLayout:
    format: PluginFormat
    app: str
    manifest: str
    server_files: tuple[str, ...]  # the first that exists is read
    # What to call each part that only its app runs, its key in the manifest, and its usual place.
    only_there: tuple[tuple[str, str, str], ...]
    options: Callable[[JsonObject], JsonObject] = lambda document: {}  # in Claude's shape
    command_endings: tuple[str, ...] = (".md",)
    adds_to_usual: bool = False  # a path in the manifest does not replace the usual one
    skill_depth: int = 1  # how far below a folder of skills its app looks for them


def _claude_options(document: JsonObject) -> JsonObject:
    parts = (document, *one_or_many(document.get("channels")))
    return {key: each for part in parts for key, each in section(part, "userConfig").items()}


def _cursor_options(document: JsonObject) -> JsonObject:
    """Its `variables` is a JSON Schema."""
    schema = section(document, "variables")
    names = {"enum": "options", "minimum": "min", "maximum": "max", "writeOnly": "sensitive"}
    return {
        key: {names.get(name, name): value for name, value in section(each).items()}
        | ({"type": "number"} if section(each).get("type") == "integer" else {})
        | {"required": key in one_or_many(schema.get("required"))}
        for key, each in section(schema, "properties").items()
    }


def _gemini_options(document: JsonObject) -> JsonObject:
    settings = [section(each) for each in one_or_many(document.get("settings"))]
    return {
        each["envVar"]: each | {"title": each.get("name")}
        for each in settings
        if isinstance(each.get("envVar"), str)
    }


_HOOKS = ("hooks", "hooks", "hooks")
_AGENTS = ("agents", "agents", "agents/*.md")

CLAUDE = PluginLayout(
    PluginFormat.CLAUDE,
    "Claude Code",
    ".claude-plugin/plugin.json",
    (".mcp.json",),
    (
        _HOOKS,
        _AGENTS,
        ("language servers", "lspServers", ".lsp.json"),
        ("output styles", "outputStyles", "output-styles"),
        ("workflows", "workflows", "workflows/*.js"),
        ("monitors", "monitors", "monitors"),
        ("themes", "themes", "themes"),
        ("channels", "channels", ""),
        ("dependencies on other plugins", "dependencies", ""),
    ),
    _claude_options,
    adds_to_usual=True,
)
CURSOR = PluginLayout(
    PluginFormat.CURSOR,
    "Cursor",
    ".cursor-plugin/plugin.json",
    ("mcp.json", ".mcp.json"),
    (("rules", "rules", "rules"), _HOOKS, _AGENTS),
    _cursor_options,
    (".md", ".mdc", ".markdown", ".txt"),
)
CODEX = PluginLayout(
    PluginFormat.CODEX,
    "Codex",
    ".codex-plugin/plugin.json",
    (".mcp.json",),
    (("apps, which OpenAI hosts,", "apps", ".app.json"), ("hooks", "hooks", "hooks*"), _AGENTS),
    skill_depth=6,
)
GEMINI = PluginLayout(
    PluginFormat.GEMINI,
    "Gemini CLI",
    "gemini-extension.json",
    (),
    (
        ("context files", "contextFileName", "GEMINI.md"),
        ("limits on the app’s own tools", "excludeTools", ""),
        ("policies", "policies", "policies"),
        ("themes", "themes", ""),
        _HOOKS,
        _AGENTS,
    ),
    _gemini_options,
    (".toml",),
)
LAYOUTS = (CLAUDE, CURSOR, CODEX, GEMINI)


def read(
    root: Path, layout: PluginLayout, folder_name: str, listing: Listing | None = None
) -> Manifest:
    """The manifest is optional. Without one, the plugin is named after its folder."""
    own = read_object(root, layout.manifest) if (root / layout.manifest).exists() else None
    document = {"name": folder_name} if own is None else own
    added = listing.fields if listing else {}
    document = added | document
    document |= {
        key: one_or_many(own.get(key)) + one_or_many(added[key])
        for key in PARTS
        if own and key in added
    }
    name = listing.name if listing else required_name(document, layout.manifest)

    options = layout.options(document)
    reader = ServerReader(root, layout.app, read_options(options))
    reader.keeps_client = layout is CLAUDE and listing is None
    reader.asks_for_blanks = bool(listing)  # or what 0.1 installed would need confirming again
    if layout is GEMINI:
        reader.dialect = Dialect(timeout_unit="ms", bare_variables=True)
        reader.env = {key: (Placeholder("input", key),) for key in options}
    named = one_or_many(document.get("mcpServers"))
    usual = [each for each in layout.server_files if (root / each).exists()][:1]
    entries, skipped = server_entries(
        root, usual + named if layout.adds_to_usual else named or usual
    )
    servers, server_problems, left_out = reader.read_all(entries)

    is_whole = bool(listing and (listing.shares_folder or added.get("strict") is False))
    adds_to_usual = layout.adds_to_usual and not (is_whole and "skills" in added)
    folders = _skill_folders(root, document, adds_to_usual, layout.skill_depth)
    absent = [each.relative_to(root).as_posix() for each in folders if not is_skill(each)]
    skills, skill_problems = read_skills(name, root, [*filter(is_skill, folders)], lenient=True)
    commands, unserved, command_problems = read_commands(
        name,
        root,
        _command_places(root, document),
        layout.command_endings,
        {e.name for e in skills},
    )
    return Manifest(
        name,
        layout.format,
        **credits_of({"name": name} | document),
        servers=servers,
        inputs=reader.inputs,
        defaults=read_defaults(options, PLACES.get),
        skills=skills + commands,
        unused=(*_unused(root, layout, document), *unserved, *reader.notes),
        problems=(
            *skipped,
            *server_problems,
            *_missing_packages(root, servers),
            *(f"No skill is in its folder “{one_line(each)}”." for each in absent),
            *skill_problems,
            *command_problems,
        ),
        left_out=left_out,
    )


def with_claude_servers(root: Path, manifest: Manifest) -> Manifest:
    """Add what a .mcp.json declares. The manifest's own servers win."""
    reader = ServerReader(root, CLAUDE.app, keeps_client=True)
    entries, _ = server_entries(
        root, [each for each in CLAUDE.server_files if (root / each).exists()]
    )
    found, problems, left_out = reader.read_all(entries)
    return replace(
        manifest,
        servers=tuple({server.key: server for server in (*found, *manifest.servers)}.values()),
        inputs={**manifest.inputs, **reader.inputs},
        unused=(*manifest.unused, *reader.notes),
        problems=(*manifest.problems, *problems),
        left_out=(*manifest.left_out, *left_out),
    )


def _places(root: Path, given: object) -> list[Path]:
    """Cursor allows a pattern, such as skills/*/SKILL.md."""
    places = []
    for text in one_or_many(given):
        if not isinstance(text, str):
            raise PluginError("The paths of its skills and commands should be text.")
        place = inside(root, text)
        if "*" in text and not place.exists():
            found = sorted(glob.glob(text, root_dir=root, recursive=True))
            places += [inside(root, each) for each in found]
        else:
            places.append(place)
    return places


def _skill_folders(root: Path, document: JsonObject, adds_to_usual: bool, depth: int) -> list[Path]:
    named = _places(root, document.get("skills"))
    if not named and not (root / "skills").exists() and is_skill(root):
        return [root]
    folders = skill_folders(root / "skills", depth) if adds_to_usual or not named else []
    for place in named:
        place = place.parent if place.is_file() else place
        holds_skills = place.is_dir() and not is_skill(place)
        if place == root and holds_skills:
            folders += skill_folders(root / "skills", depth)
        if place.exists() or place != root / "skills":
            folders += skill_folders(place, depth) if holds_skills else [place]
    return list(dict.fromkeys(folders))


def _command_places(root: Path, document: JsonObject) -> list[Path]:
    given = one_or_many(document.get("commands"))
    # A map gives each command's file as its `source`.
    maps = [each for each in given if isinstance(each, dict)]
    files = [section(command).get("source") for each in maps for command in each.values()]
    paths = [each for each in (*given, *files) if isinstance(each, str)]
    places = _places(root, paths or "commands")
    return [each for each in places if each.exists() or each != root / "commands"]


def _unused(root: Path, layout: PluginLayout, document: JsonObject) -> tuple[str, ...]:
    declared = document | section(document, "experimental")
    parts = [
        label
        for label, key, place in layout.only_there
        if declared.get(key) or (place and any(root.glob(place)))
    ]
    sentence = f"Its {joined(parts)} work only in {layout.app}, so Moorings does not use them."
    return (one_line(sentence.replace(",,", ",")),) if parts else ()


def _missing_packages(root: Path, servers: tuple[PluginServer, ...]) -> tuple[str, ...]:
    """Claude Code installs a plugin's locked packages. Moorings runs no installer unasked."""
    locks = ("package-lock.json", "npm-shrinkwrap.json", "bun.lock")
    if (root / "node_modules").exists() or not any((root / each).exists() for each in locks):
        return ()
    on_node = [e for e in servers if e.command == ("node",) and ROOT in (*e.cwd, *sum(e.args, ()))]
    if not (on_node and (root / "package.json").is_file()):
        return ()
    if not read_object(root, "package.json").get("dependencies"):
        return ()
    return ("Its Node.js packages are not installed, so a server that is not bundled will fail.",)
