"""MCPB bundles: manifest.json beside one local server."""

from pathlib import Path

from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import joined
from moorings.base.visible_text import one_line
from moorings.setup.inputs import Input
from moorings.sources.plugins.formats import servers
from moorings.sources.plugins.formats.files import (
    credits_of,
    inside,
    read_object,
    required_name,
    section,
)
from moorings.sources.plugins.formats.inputs import option_slot, read_defaults, read_options
from moorings.sources.plugins.formats.skills import read_skills, skill_folders
from moorings.sources.plugins.model import (
    HOME,
    ROOT,
    Manifest,
    Placeholder,
    PluginError,
    PluginFormat,
    PluginServer,
    Template,
    parse,
)
from moorings.system import system

MANIFEST = "manifest.json"

_SEPARATOR = Placeholder("built_in", "/")
_PLACES: dict[str, Template] = {
    "__dirname": (ROOT,),
    "HOME": (HOME,),
    "DESKTOP": (HOME, _SEPARATOR, "Desktop"),
    "DOCUMENTS": (HOME, _SEPARATOR, "Documents"),
    "DOWNLOADS": (HOME, _SEPARATOR, "Downloads"),
    "pathSeparator": (_SEPARATOR,),
    "/": (_SEPARATOR,),
}
_PLATFORMS = {"darwin": "macOS", "win32": "Windows", "linux": "Linux"}


def read(root: Path, platform: str = system.name) -> Manifest:
    document = read_object(root, MANIFEST)
    declared = section(document, "server")
    if not declared:
        raise PluginError(f"{MANIFEST} has no “server”, so this is not an MCPB bundle.")
    name = required_name(document, MANIFEST)
    _check_platform(section(document, "compatibility").get("platforms"), platform)
    options = read_options(section(document, "user_config"))
    found, server_problems, left_out = servers.read_each(
        root, {name: declared}, lambda key, entry: _server(root, key, entry, options, platform)
    )
    skills, skill_problems = read_skills(name, root, skill_folders(root / "skills"))
    return Manifest(
        name,
        PluginFormat.MCPB,
        **credits_of(document),
        servers=found,
        inputs=options,
        defaults=read_defaults(section(document, "user_config"), _PLACES.get),
        skills=skills,
        unused=("The prompts in its manifest are not used.",) if document.get("prompts") else (),
        problems=(*server_problems, *skill_problems),
        left_out=left_out,
    )


def _check_platform(wanted: object, platform: str) -> None:
    if isinstance(wanted, list) and wanted and platform not in wanted:
        names = joined(_PLATFORMS.get(str(each), one_line(each, 20)) for each in wanted)
        raise PluginError(f"It runs only on {names}.")


def _server(
    root: Path, key: str, declared: JsonObject, options: dict[str, Input], platform: str
) -> PluginServer:
    def split(text: str) -> Template:
        return parse(text, lambda name: _PLACES.get(name) or option_slot(name, options))

    config = section(declared, "mcp_config")
    config = config | section(config, "platform_overrides", platform)
    if declared.get("type") == "uv" and not config.get("command"):
        script = "${__dirname}/" + servers.text(declared, "entry_point")
        config |= {"command": "uv", "args": ["run", "--directory", "${__dirname}", script]}
    command = servers.text(config, "command")
    if command == "python" and platform != "win32":
        command = "python3"  # macOS and most Linux systems have no `python`
    relative = "/" in command.replace("\\", "/") and not command.startswith("${")
    is_own = (relative and not Path(command).is_absolute()) or command == declared.get(
        "entry_point"
    )
    server = PluginServer(
        key,
        command=(ROOT, *split("/" + command.removeprefix("./"))) if is_own else split(command),
        args=servers.arguments(config, split),
        env=servers.pairs(config, "env", split),
        cwd=(ROOT,),
    )
    _check_entry_point(root, declared.get("entry_point"), server)
    return server


def _check_entry_point(root: Path, entry_point: object, server: PluginServer) -> None:
    """Some bundles only wrap a command such as npx, and name an entry point that they lack."""
    if not isinstance(entry_point, str) or inside(root, entry_point).exists():
        return
    words = [part for argument in server.args for part in argument if isinstance(part, str)]
    if entry_point and any(word.endswith(entry_point.removeprefix("./")) for word in words):
        raise PluginError(f"It is not complete: its program, {one_line(entry_point)}, is missing.")
