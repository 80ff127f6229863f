"""The command line as a whole."""

import io
import os
import sys
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from moorings import __version__
from moorings.base.home import Home
from moorings.cli.session import CommandContext, session
from moorings.system import system

_SECTIONS = {  # the modules of this package that have commands
    "Connectors": ("connectors", "catalog", "plugins", "marketplaces", "secrets"),
    "Apps": ("apps", "scopes"),
    "Tools": ("tools", "search"),
    "Health": ("health",),
    "Trust": ("approvals", "sampling", "sandbox", "malware"),
    "Settings": ("settings", "setups"),
    "The host": ("hosting",),
}
_WHOLE_SENTENCE = 200  # characters. By default a summary is cut off at the edge


class _Sectioned(TyperGroup):
    """Its help lists the commands by topic."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, modules in _SECTIONS.items():
            rows = [
                (name.ljust(width), command.get_short_help_str(_WHOLE_SENTENCE))
                for module in modules
                for name, command in typer.main.get_group(_commands_of(module)).commands.items()
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


def _commands_of(module: str) -> typer.Typer:
    commands: typer.Typer = import_module(f"moorings.cli.{module}").commands
    return commands


def command_line(word: str = "") -> typer.Typer:
    """Every command, or only the one that `word` names: building them all takes long."""
    app = typer.Typer(
        cls=_Sectioned,
        add_completion=False,
        pretty_exceptions_enable=False,  # it would print local variables, secrets among them
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for commands in map(_commands_of, chain(*_SECTIONS.values())):
        for each in commands.registered_commands:
            if each.callback and word == (each.name or each.callback.__name__):
                app.registered_commands, app.registered_groups = [each], []
                return app
        app.add_typer(commands)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"moorings {__version__}")
        raise typer.Exit


def _options(
    profile: Annotated[str | None, Option(metavar="NAME", help="Use this profile.")] = None,
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Connect MCP servers once, prove that they work, and share them with every AI app.

    A connector is an MCP server as Moorings keeps it. With no command, the window opens.
    """


def run_command(home: Home, arguments: list[str], serve: Callable[[int | None], int]) -> int:
    server_args = None
    if arguments[0] == "add" and "--args" in arguments:
        place = arguments.index("--args")
        arguments, server_args = arguments[:place], arguments[place + 1 :]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    session.set(CommandContext(home, serve, server_args))
    try:
        try:
            command_line(arguments[0])(arguments, prog_name="moorings", windows_expand_args=False)
        finally:
            print(end="", flush=True)  # or a closed pipe would be found only as Python exits
    except OSError as error:
        if not system.is_closed_pipe(error):  # as with `| head`
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
