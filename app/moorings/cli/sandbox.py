"""sandbox on, off, show and allow."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moorings.cli.session import (
    AsJson,
    Name,
    ask,
    each_step_once,
    full_path,
    print_json,
    say,
)

if TYPE_CHECKING:
    from moorings.sources.sandboxing import SandboxReport

commands = typer.Typer()
sandbox = typer.Typer(help="Keep a local server to the folders and hosts that it needs.")
commands.add_typer(sandbox, name="sandbox")


@sandbox.command()
def on(
    name: Name,
    read: Annotated[list[str] | None, Option(metavar="PATH", help="Also let it read this.")] = None,
    write: Annotated[
        list[str] | None, Option(metavar="PATH", help="Also let it change this.")
    ] = None,
    host: Annotated[
        list[str] | None, Option("--host", metavar="HOST", help="Also let it reach this.")
    ] = None,
    no_check: Annotated[
        bool, Option("--no-check", help="Do not try its health call in there first.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Try a connector in a sandbox, and switch it over if its health call passes."""
    from moorings.settings.model import SandboxRules  # other commands start without it

    more = SandboxRules(_paths(read), _paths(write), tuple(host or ()))
    progress = each_step_once()
    _print(ask(lambda hub: hub.sandbox.turn_on(name, more, not no_check, progress)), as_json)


@sandbox.command()
def off(name: Name, as_json: AsJson = False) -> None:
    """Run a connector with no sandbox."""
    _print(ask(lambda hub: hub.sandbox.turn_off(name)), as_json)


@sandbox.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Say what a connector can reach, and what its sandbox does not stop."""
    _print(ask(lambda hub: hub.sandbox.show(name)), as_json)


@sandbox.command()
def allow(
    name: Name,
    host: Annotated[str, Argument(help="Such as api.example.com or 127.0.0.1:5432.")],
    as_json: AsJson = False,
) -> None:
    """Let a sandboxed connector reach one more host."""
    _print(ask(lambda hub: hub.sandbox.allow(name, host)), as_json)


def _paths(typed: list[str] | None) -> tuple[str, ...]:
    return tuple(each if "${" in each else full_path(each) for each in typed or ())


def _print(report: "SandboxReport", as_json: bool) -> None:
    if as_json:
        print_json(report)
    elif not report.enforced:
        state = "asks for a sandbox, so it does not start" if report.wanted else "has no sandbox"
        say(f"{report.name} {state}. {report.unavailable}".strip())
    else:
        say(f"{report.name} runs in a sandbox, by {report.mechanism}.")
        rows = {
            "Reads": ", ".join(("its own install and the system’s files", *report.read)),
            "Changes": ", ".join(("its private home", *report.write)),
            "Reaches": ", ".join(report.hosts) or "no host",
            "Refused": ", ".join(report.refused),
            "Home": report.home,
        }
        for label in filter(rows.get, rows):
            say(f"  {label:<8} {rows[label]}")
        say("What it does not stop:")
        for line in report.not_stopped:
            say(f"  {line}")
