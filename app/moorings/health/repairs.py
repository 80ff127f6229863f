"""Changes to an entry that repair a known fault, which the user can take with one click."""

import re
import ssl
from dataclasses import dataclass, replace

from moorings.base.jsontypes import JsonObject, as_object
from moorings.base.programs import NODE_LAUNCHERS, program_name
from moorings.base.status import HOW_TO_REPAIR, Cause, Fault, Remedy
from moorings.settings.model import ServerSettings
from moorings.system import system

_OLD_SDK = re.compile(r"'(Server|FastMCP)' object has no|from 'mcp[.']|No module named 'mcp\.")
_NODE_DISTRUSTS = re.compile(
    r"cert(ificate)?[ _]in[ _](certificate )?chain|unable[ _]to[ _](verify|get)", re.IGNORECASE
)
# The server's command line replaces these variables with its own defaults.
_REDIS_OPTIONS = {"HOST": "127.0.0.1", "PORT": "6379", "DB": "0", "SSL": "false"}
_KEY_AS_AN_OPTION = (
    "--import=data:text/javascript,process.argv.push('--api-key',process.env.LAUNCHDARKLY_API_KEY)"
)


@dataclass(frozen=True)
class Repair:
    about: str  # what it does, as a sentence
    changes: JsonObject  # the entry's keys that it replaces


def ignored_settings(server: ServerSettings) -> Fault | None:
    """Return a fault if the server is known to ignore a setting, so that its check would lie."""
    if _lacks_its_key(server):
        message = "This server ignores the key in its environment, so every call is refused."
        return Fault(Cause.INVALID_SETTINGS, message, "Give it as --api-key.", Remedy.EDIT)
    if not _redis_options(server):
        return None
    message = (
        "This server ignores the host, port, database and TLS in its environment, "
        "so it reads and writes the Redis at 127.0.0.1:6379."
    )
    return Fault(Cause.INVALID_SETTINGS, message, "Give them as arguments.", Remedy.EDIT)


def offering_repair(fault: Fault, server: ServerSettings) -> Fault:
    if server.plugin or (repair := repair_for(server, fault)) is None:
        return fault
    fix = f"{repair.about}{HOW_TO_REPAIR}{server.name}"
    return replace(fault, fix=fix, remedy=Remedy.REPAIR, setting="")


def repair_for(server: ServerSettings, fault: Fault) -> Repair | None:
    endpoint, env = server.endpoint, as_object(server.entry.get("env"))
    program, args = program_name(endpoint.command), list(endpoint.args)
    if options := _redis_options(server):
        rest = {k: v for k, v in env.items() if k.removeprefix("REDIS_") not in _REDIS_OPTIONS}
        about = "A repair gives them to it as arguments."
        return Repair(about, {"args": [*args, *options], "env": rest})
    if _lacks_its_key(server):
        about = "A repair hands it the key as an option, inside its process."
        return Repair(about, {"env": env | {"NODE_OPTIONS": _KEY_AS_AN_OPTION}})
    if program == "cmd" and system.name != "win32" and [e.lower() for e in args[:1]] == ["/c"]:
        about = "“cmd /c” is for Windows. A repair starts the program without it."
        return Repair(about, {"command": args[1], "args": args[2:]}) if args[1:] else None
    if program == "uvx" and _OLD_SDK.search(fault.detail) and "mcp<2" not in args:
        about = "A repair runs it with the older “mcp” that it was written for."
        return Repair(about, {"args": ["--with", "mcp<2", *args]})
    distrusts = fault.cause is Cause.TLS and _NODE_DISTRUSTS.search(fault.detail)
    authorities = ssl.get_default_verify_paths().cafile
    is_tried = {"NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA"} & env.keys()
    if distrusts and program in ("node", *NODE_LAUNCHERS) and not is_tried:
        about = (
            "Node.js does not use this computer’s list of authorities, where a company puts its "
            "own. A repair tells it to."
        )
        extra = {"NODE_EXTRA_CA_CERTS": authorities} if authorities else {"NODE_USE_SYSTEM_CA": "1"}
        return Repair(about, {"env": env | extra})
    return None


def _lacks_its_key(server: ServerSettings) -> bool:
    endpoint = server.endpoint
    is_known = server.catalog == "launchdarkly@0.6.2" and "LAUNCHDARKLY_API_KEY" in endpoint.env
    return is_known and "NODE_OPTIONS" not in endpoint.env and "--api-key" not in endpoint.args


def _redis_options(server: ServerSettings) -> list[str]:
    endpoint = server.endpoint
    words = [endpoint.command, *endpoint.args]
    last = re.split("[@=]", program_name(next((e for e in reversed(words) if "redis" in e), "")))
    if last[0] != "redis-mcp-server" or any(word.startswith("--url") for word in words):
        return []
    options = []
    for key, default in _REDIS_OPTIONS.items():
        value, option = endpoint.env.get(f"REDIS_{key}", default), f"--{key.lower()}"
        is_default = value.lower() == default or (key, value) == ("HOST", "localhost")
        if value and not is_default and not any(word.partition("=")[0] == option for word in words):
            is_on = value.lower() in ("true", "1", "t")
            options += ([option] if is_on else []) if key == "SSL" else [option, value]
    return options
