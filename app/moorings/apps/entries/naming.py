"""Names for servers and variables that arrive without one."""

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import pairwise
from urllib.parse import urlsplit

from moorings.base.jsontypes import JsonObject
from moorings.base.programs import NODE_LAUNCHERS, program_name
from moorings.settings.hosts import ip_address, is_loopback

_RUNNERS = frozenset(
    {*NODE_LAUNCHERS, "deno", "node", "tsx", "uv", "uvx"}
    | {"pipx", "python", "py", "docker", "podman", "java", "dotnet", "go", "cmd", "wsl", "env"}
)
_VERBS = frozenset({"run", "exec", "dlx", "x", "tool", "container", "/c"})
# Options whose value is the next word. Docker has so many that its plain flags are listed instead.
_VALUED = frozenset(
    {"--from", "--with", "--python", "-p", "--package", "--spec", "--index", "--index-url"}
    | {"--registry", "--env-file", "--extra", "--directory", "--project"}
)
_DOCKER_FLAGS = re.compile(
    r"-[itdPq]+|--(rm|init|interactive|tty|privileged|read-only|quiet)|.*=.*"
)
_NOISE = frozenset(
    {"mcp", "server", "servers", "modelcontextprotocol", "index", "main", "dist", "build", "src"}
    | {"bin", "cli", "app", "api", "www", "lib", "path", "to", "stdio", "sse"}
)


def propose_name(entry: JsonObject) -> str:
    if url := entry.get("url"):
        return _from_address(str(url))
    words = [str(word) for word in (entry.get("command", ""), *entry.get("args", ()))]
    subject = _subject(words)
    address = next((word for word in words if re.match(r"https?://", word)), None)
    if address and re.match(r"mcp-remote|mcp-proxy|supergateway", subject):
        return _from_address(address)
    folder = next((b for a, b in pairwise(words) if a == "--directory"), "")
    return _from_package(subject) or _from_package(folder) or "server"


def free_name(name: str, taken: Container[str], joint: str = "-") -> str:
    chosen, number = name, 1
    while chosen in taken:
        number += 1
        chosen = f"{name}{joint}{number}"
    return chosen


def name_for_label(stem: str, label: str, taken: Container[str]) -> str:
    """Such as `github-work`."""
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    return free_name("-".join([stem, *re.findall(r"[a-z0-9]+", letters.lower())[:3]])[:60], taken)


def variable_name(server: str, label: str) -> str:
    """Name a variable after its server, so that a plain `API_KEY` never picks up another's."""
    own, rest = (re.sub(r"[^A-Z0-9]+", "_", part.upper()).strip("_") for part in (server, label))
    name = rest if f"_{own}_" in f"_{rest}_" else f"{own}_{rest or 'VALUE'}".strip("_")
    return name if name[:1].isalpha() else f"MCP_{name}".rstrip("_")


def _subject(words: Sequence[str]) -> str:
    """Find the package, image or script among a launcher's words."""
    in_docker = skip = False
    for word in words:
        program = re.sub(r"[\d.]+$", "", program_name(word))
        if skip:
            skip = False
        elif word.startswith("-"):
            skip = not _DOCKER_FLAGS.fullmatch(word) if in_docker else word in _VALUED
        elif program in _RUNNERS and not in_docker:
            in_docker = program in ("docker", "podman")
        elif word.lower() not in _VERBS:
            return word
    return ""


def _from_package(subject: str) -> str:
    for part in reversed(re.split(r"[\\/]", re.sub(r"^(npm|jsr):", "", subject).lower())):
        part = re.split(r"[@:=\[<>~]", part.lstrip("@"))[0]
        part = re.sub(r"\.(py|[mc]?js|ts|jar|exe|cmd|bat|sh|dll|git)$", "", part)
        if words := [word for word in re.findall(r"[a-z0-9]+", part) if word not in _NOISE]:
            return "-".join(words)[:40]
    return ""


def _from_address(url: str) -> str:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return "server"
    if is_loopback(host):
        return "local"
    if ip_address(host):
        return "server"
    labels = host.split(".")
    owners = [label for label in labels[:-1] or labels if label not in ("co", "com", "org")]
    return next(filter(None, map(_from_package, reversed(owners))), "server")
