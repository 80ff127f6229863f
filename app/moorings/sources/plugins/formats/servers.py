"""What all formats ask of a server. One that falls short is left out, and the others stay."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from moorings.base.jsontypes import JsonObject
from moorings.base.visible_text import one_line
from moorings.settings import hosts
from moorings.settings.model import Endpoint
from moorings.settings.parsing import flaws
from moorings.sources.plugins.formats.files import within
from moorings.sources.plugins.model import (
    DATA,
    ROOT,
    PluginError,
    PluginServer,
    Template,
    UnusablePartError,
    render,
)

MAX_SERVERS = 50

Split = Callable[[str], Template]


class ServersRead(NamedTuple):
    usable: tuple[PluginServer, ...] = ()
    problems: tuple[str, ...] = ()  # a sentence on each of the others, or on their file
    left_out: tuple[str, ...] = ()  # their keys


def read_each(
    root: Path, entries: JsonObject, read: Callable[[str, JsonObject], PluginServer]
) -> ServersRead:
    if len(entries) > MAX_SERVERS:
        raise PluginError(f"It has {len(entries):,} servers, and the limit is {MAX_SERVERS}.")
    servers, problems = [], {}
    for key, entry in entries.items():
        try:
            if not isinstance(entry, dict):
                raise UnusablePartError("it is not a map of settings")
            servers.append(checked(root, read(key, entry)))
        except UnusablePartError as reason:
            problems[key] = f"The server “{one_line(key, 64)}” is left out because {reason}."
    return ServersRead(tuple(servers), tuple(problems.values()), tuple(problems))


def checked(root: Path, server: PluginServer) -> PluginServer:
    if server.transport == "stdio":
        _check_place(root, server.command, "command")
        _check_place(root, server.cwd, "working folder")
    endpoint = Endpoint(
        transport=server.transport,
        command=_sample(server.command),
        args=tuple(map(_sample, server.args)),
        env={name: _sample(value) for name, value in server.env.items()},
        cwd=_sample(server.cwd),
        url=_sample(server.url),
        headers={name: _sample(value) for name, value in server.headers.items()},
    )
    if flaw := next(flaws(endpoint, filled=False), None):
        raise UnusablePartError(flaw[1][0].lower() + flaw[1][1:].rstrip("."))
    return server


def own_file(root: Path, template: Template) -> Path | None:
    """The file in the plugin that a command names, if it names one."""
    if template[:1] != (ROOT,) or not all(isinstance(part, str) for part in template[1:]):
        return None
    return within(root, "." + _sample(template[1:]))


def text(entry: JsonObject, key: str) -> str:
    value = entry.get(key)
    if not isinstance(value, str) or not value.strip():
        raise UnusablePartError(f"it needs a “{key}”, as text")
    return value.strip()


def arguments(entry: JsonObject, split: Split) -> tuple[Template, ...]:
    values = entry.get("args")
    if not isinstance(values, list | None):
        raise UnusablePartError("its “args” is not a list")
    return tuple(split(_scalar(value, "args")) for value in values or ())


def pairs(entry: JsonObject, key: str, split: Split) -> dict[str, Template]:
    values = entry.get(key)
    if not isinstance(values, dict | None):
        raise UnusablePartError(f"its “{key}” is not a map")
    return {name: split(_scalar(value, key)) for name, value in (values or {}).items()}


def is_loopback(url: str) -> bool:
    try:
        return hosts.is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False


def _scalar(value: object, key: str) -> str:
    if not isinstance(value, str | int | float):
        raise UnusablePartError(f"its “{key}” holds something that is not text")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _check_place(root: Path, template: Template, what: str) -> None:
    if template[:1] not in ((ROOT,), (DATA,)):
        return
    if within(root, "." + _sample(template[1:])) is None:
        raise UnusablePartError(f"its {what} leaves the plugin’s folder")
    # Windows finds `server` as server.exe or server.cmd.
    place = own_file(root, template)
    if place and not place.exists() and not any(place.parent.glob(f"{place.name}.*")):
        missing = one_line(place.relative_to(root).as_posix())
        raise UnusablePartError(f"its {what}, {missing}, is missing")


def _sample(template: Template) -> str:
    return render(template, lambda slot: "${}", str)
