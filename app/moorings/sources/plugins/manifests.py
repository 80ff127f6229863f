"""Works out which format a folder is in, and reads it."""

from dataclasses import replace
from pathlib import Path

import yaml

from moorings.base.jsontypes import JsonObject
from moorings.base.visible_text import one_line
from moorings.sources.plugins.formats import agent_plugins, app_plugins, mcpb
from moorings.sources.plugins.formats.app_plugins import CLAUDE, CURSOR, LAYOUTS
from moorings.sources.plugins.formats.files import credits_of, read_file, required_name
from moorings.sources.plugins.formats.skills import read_skills, skill_folders
from moorings.sources.plugins.formats.unread_servers import notes_on_unread
from moorings.sources.plugins.model import (
    SKILL_FILE,
    Listing,
    Manifest,
    PluginError,
    PluginFormat,
    SeveralPluginsError,
)

_HERMES_MANIFESTS = ("plugin.yaml", "plugin.yml")
_OF_APPS = tuple(layout.manifest for layout in LAYOUTS)
MANIFESTS = (agent_plugins.MANIFEST, *_OF_APPS, *_HERMES_MANIFESTS, mcpb.MANIFEST)
_MARKETPLACE = ".claude-plugin/marketplace.json"
_WITHOUT_A_MANIFEST = (".mcp.json", SKILL_FILE, f"skills/*/{SKILL_FILE}", "commands/*.md")
_PYTHON_PART = "Its Python part runs only in Hermes."


def is_plugin(folder: Path) -> bool:
    return any(any(folder.glob(sign)) for sign in (*MANIFESTS, *_WITHOUT_A_MANIFEST))


def has_manifest(folder: Path) -> bool:
    return any((folder / each).exists() for each in MANIFESTS)


def require_plugin(folder: Path, subfolder: str = "") -> None:
    """`subfolder` is where the folder lies in its source."""
    # A marketplace may have a .mcp.json or skills for its own developers.
    is_shop = (folder / _MARKETPLACE).exists() and not has_manifest(folder)
    if is_plugin(folder) and not is_shop:
        return
    below = {
        Path(*file.relative_to(folder).parts[:depth]).as_posix()
        for depth in (1, 2, 3)
        for sign in (agent_plugins.MANIFEST, *_OF_APPS)
        for file in folder.glob("[!.]*/" * depth + sign)
    }
    if below:
        raise SeveralPluginsError([one_line(f"{subfolder}/{b}".lstrip("/")) for b in sorted(below)])
    if not is_plugin(folder):
        raise PluginError(
            "There is no plugin in it: no plugin.json, whether by itself or in .claude-plugin, "
            ".cursor-plugin or .codex-plugin, and no gemini-extension.json, manifest.json or "
            "plugin.yaml."
        )


def read_manifest(root: Path, folder_name: str, listing: Listing | None = None) -> Manifest:
    """`folder_name` names a plugin that has no manifest. Raises PluginError."""
    return usable(read_any_manifest(root, folder_name, listing))


def read_any_manifest(root: Path, folder_name: str, listing: Listing | None = None) -> Manifest:
    """Even that of a plugin which has nothing for us."""
    try:
        if listing is None:
            require_plugin(root)
        manifest = _read(root, folder_name, listing)
        unused = (*manifest.unused, *notes_on_unread(root, manifest))
    except OSError as error:
        raise PluginError(f"Its files cannot be read: {error.strerror}.") from None
    used = {key for server in manifest.servers for key in server.input_keys}
    inputs = {key: each for key, each in manifest.inputs.items() if key in used}
    if (root / ".gitmodules").exists() and (manifest.problems or not manifest.skills):
        unused += ("It has git submodules, whose files are not fetched.",)
    manifest = replace(manifest, inputs=inputs, unused=unused)
    return named(manifest, listing.name) if listing else manifest


def usable(manifest: Manifest) -> Manifest:
    if not (manifest.servers or manifest.skills):
        reasons = (*manifest.problems[:3], *manifest.unused)
        raise PluginError(" ".join(("It has no server or skill that Moorings can use.", *reasons)))
    return manifest


def named(manifest: Manifest, name: str) -> Manifest:
    """A plugin keeps the name that it was listed or installed under, and so do its skills."""
    skills = tuple(replace(skill, plugin=name) for skill in manifest.skills)
    return replace(manifest, name=name, skills=skills)


def read_yaml(root: Path, file: str) -> JsonObject:
    try:
        document = yaml.load(read_file(root, file), yaml.BaseLoader)  # all scalars stay text
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise PluginError(f"{file} is not valid YAML{where}.") from None
    if not isinstance(document, dict):
        raise PluginError(f"{file} should be a map, with at least a “name”.")
    return document


def _read(root: Path, folder_name: str, listing: Listing | None) -> Manifest:
    python = next((name for name in _HERMES_MANIFESTS if (root / name).exists()), None)
    listed_as = next((e for e in LAYOUTS if listing and e.format == listing.format), None)
    # Many repositories have a manifest for each app. A marketplace lists the one for its own.
    if listed_as and listing:
        has_parts = listing.fields.keys() & {"strict", *app_plugins.PARTS}
        if has_parts or (root / listed_as.manifest).exists():
            return app_plugins.read(root, listed_as, folder_name, listing)
    manifest = _declared(root, folder_name, listing, alone=python is None and not listed_as)
    if python:  # which is code, so take only what lies beside it
        manifest = manifest or _hermes_alone(root, python)
        return replace(
            manifest, format=PluginFormat.HERMES, unused=(_PYTHON_PART, *manifest.unused)
        )
    usual = CURSOR if listed_as is CURSOR else CLAUDE
    return manifest or app_plugins.read(root, usual, folder_name, listing)


def _declared(
    root: Path, folder_name: str, listing: Listing | None, *, alone: bool
) -> Manifest | None:
    """Other tools have a plugin.json or a manifest.json too, so each must look the part."""

    def mentions(file: str, text: str) -> bool:
        return (root / file).is_file() and text in read_file(root, file)

    layout = next((each for each in LAYOUTS if (root / each.manifest).exists()), None)
    signs_of_a_bundle = () if layout is CLAUDE else ('"entry_point"', '"mcp_config"')
    if mentions(agent_plugins.MANIFEST, "agent-plugins.org"):
        return agent_plugins.read(root)
    if any(mentions(mcpb.MANIFEST, sign) for sign in signs_of_a_bundle):
        return mcpb.read(root)
    if layout:
        return app_plugins.read(root, layout, folder_name, listing)
    if alone and (root / agent_plugins.MANIFEST).exists():
        return agent_plugins.read(root)  # which says what is wrong with it
    return mcpb.read(root) if alone and (root / mcpb.MANIFEST).exists() else None


def _hermes_alone(root: Path, file: str) -> Manifest:
    document = read_yaml(root, file)
    name = required_name(document, file)
    portable, problems, left_out = agent_plugins.read_servers(root)
    skills, skill_problems = read_skills(name, root, skill_folders(root / "skills"))
    manifest = Manifest(
        name,
        PluginFormat.HERMES,
        **credits_of(document),
        servers=portable,
        inputs=agent_plugins.inputs_of(portable),
        skills=skills,
        problems=(*problems, *skill_problems),
        left_out=left_out,
    )
    return app_plugins.with_claude_servers(root, manifest)
