"""What every command needs: its home, a way to the core, and a way to print."""

import json
import os
import re
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from moorings.base.errors import UsageError
from moorings.base.home import Home
from moorings.ipc.client import connect_to_host
from moorings.ipc.commands import run

if TYPE_CHECKING:
    from moorings.hub.hub import Hub
    from moorings.tools.scopes import ScopeName

T = TypeVar("T")

AsJson = Annotated[bool, Option("--json", help="Print one JSON value.")]
Name = Annotated[str, Argument(help="The connector's name.")]
OptionalName = Annotated[str | None, Argument(help="One connector; by default all.")]

Yes = Annotated[bool, Option("--yes", help="Do it without asking.")]
ForApp = Annotated[str | None, Option("--app", metavar="APP", help="In this app's scope.")]
InProject = Annotated[
    str | None, Option("--project", metavar="FOLDER", help="In this project's scope.")
]
Label = Annotated[
    str, Option("--label", metavar="TEXT", help="Tells accounts apart, such as Work.")
]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class CommandContext:
    home: Home
    serve: Callable[[int | None], int]
    server_args: list[str] | None  # all that follows `--args`


session = ContextVar[CommandContext]("session")  # of the command that is running


def ask(command: Callable[["Hub"], Awaitable[T]]) -> T:
    """Run one method that is marked as a command, such as `lambda hub: hub.secrets.names()`."""
    return run(session.get().home, command)


def advise_restarts() -> None:
    """After a change. With no host, no app is running on the old list."""
    if host := connect_to_host(session.get().home):
        host.close()
        for advice in ask(lambda hub: hub.offers.restart_advice()):
            warn(f"{advice}.")


def warn_of_history(secret: str) -> None:
    """For a secret that was typed on the command line."""
    warn(
        f"Warning: moved a value that looks secret to the keyring, as {secret}. It may still be in "
        f"your shell's history. Next time, use `moorings secret set {secret}` and ${{{secret}}}."
    )


def each_step_once() -> Callable[[str], None]:
    """Print progress. A line that differs only in its count would fill the terminal."""
    said: set[str] = set()

    def tell(line: str) -> None:
        if (step := re.sub(r"\d+", "", line)) not in said:
            said.add(step)
            warn(line)

    return tell


def plain(text: str) -> str:
    """A server's text must not be able to steer the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def say(*lines: str) -> None:
    for line in lines:
        print(plain(line))


def warn(*lines: str) -> None:
    for line in lines:
        print(plain(line), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def fields_of(report: object, without: str = "") -> dict[str, Any]:
    """A command's result as its JSON, for the few keys that are printed differently."""
    assert isinstance(report, dict)
    return {key: value for key, value in report.items() if key != without}


def print_list(
    found: Sequence[object],
    as_json: bool,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    if_none: str,
) -> None:
    """What a listing command has found: as JSON, as a table, or the sentence for nothing."""
    if as_json:
        print_json(found)
    elif found:
        print_table(headings, rows)
    else:
        say(if_none)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that never wrap or cut a name, so that they can be copied and grepped."""
    cells = [
        list(headings),
        *([" ".join(plain(str(cell)).split()) for cell in row] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def pairs(given: Iterable[str] | None, option: str, separator: str = "=") -> dict[str, str]:
    found = {}
    for item in given or ():
        key, has_separator, value = item.partition(separator)
        if not has_separator or not key.strip():  # not quoted back: it may be a secret
            example = '"Name: value"' if separator == ":" else "KEY=VALUE"
            raise UsageError(f"{option} takes {example}.")
        found[key.strip()] = value.strip() if separator == ":" else value
    return found


def scopes_of(app: str | None, project: str | None) -> "list[ScopeName]":
    """What `--app` and `--project` name."""
    scopes = []
    if app is not None:
        scopes.append(ask(lambda hub: hub.profiles.scope_name(app, None)))
    if project is not None:
        scopes.append(ask(lambda hub: hub.profiles.scope_name(None, full_path(project))))
    return scopes


def one_scope(app: str | None, project: str | None) -> "ScopeName":
    return ask(lambda hub: hub.profiles.scope_name(app, project and full_path(project)))


def full_path(typed: str) -> str:
    return os.path.abspath(os.path.expanduser(typed))
