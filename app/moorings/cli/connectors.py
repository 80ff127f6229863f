"""add, remove, enable, disable, list and logs."""

import os
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.cli.session import (
    AsJson,
    Label,
    Name,
    OptionalName,
    advise_restarts,
    ask,
    pairs,
    print_json,
    print_table,
    say,
    session,
    warn,
    warn_of_history,
)
from moorings.settings.draft import Draft

commands = typer.Typer()

Names = Annotated[list[str], Argument(metavar="NAME...", help="Connectors.")]


@commands.command()
def add(
    name: Name,
    command: Annotated[str | None, Option(help="The program of a local server.")] = None,
    args: Annotated[bool, Option("--args", help="The rest of the line is its arguments.")] = False,
    env: Annotated[list[str] | None, Option(metavar="K=V", help="A variable for it.")] = None,
    url: Annotated[str | None, Option(help="The address of a remote server.")] = None,
    header: Annotated[list[str] | None, Option(metavar='"K: V"', help="A header for it.")] = None,
    auth: Annotated[str | None, Option(metavar="oauth", help="Sign in with OAuth.")] = None,
    label: Label = "",
) -> None:
    """Add a connector. Values take ${VAR}; one that looks secret goes to the keyring."""
    server_args = session.get().server_args
    if (command is None) == (url is None):
        raise UsageError("Give either --command or --url.")
    if command is not None and (header or auth):
        raise UsageError("--header and --auth go with --url. Options must come before --args.")
    if url is not None and (env or server_args):
        raise UsageError("--env and --args go with --command.")
    if auth is not None and auth.lower() != "oauth":
        raise UsageError("--auth takes oauth. For a token, use --header.")
    entry: JsonObject = {
        "command": command,
        "args": server_args,
        "env": pairs(env, "--env"),
        "url": url,
        "headers": pairs(header, "--header", ":"),
        "auth": auth and "oauth",
        "label": label,
    }
    given = {key: value for key, value in entry.items() if value}
    added = ask(lambda hub: hub.snippets.add(Draft(name, given), os.getcwd(), warn_of_history))
    warn(*added.warnings)
    next_step = f"{added.message} {added.fix}" if added.fix else "Check it with `moorings health`."
    say(f"Added {name}. {next_step}")


@commands.command()
def remove(names: Names) -> None:
    """Remove connectors, with their logs and their installs."""
    unused = ask(lambda hub: hub.connectors.delete(names[0], names[1:]))
    advise_restarts()
    say(f"Removed {', '.join(names)}.")
    for secret in unused:
        say(f"Nothing uses {secret} now. To delete it: moorings secret remove {secret}")


@commands.command()
def rename(
    old: Annotated[str, Argument(metavar="OLD", help="The connector's name.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Rename a connector. Its sign-in, approvals, pins and history follow."""
    ask(lambda hub: hub.connectors.rename(old, new))
    advise_restarts()
    say(f"Renamed {old} to {new}.")


@commands.command()
def duplicate(
    name: Name,
    new: Annotated[str, Argument(metavar="NEW", help="The copy's name.")],
    label: Label = "",
) -> None:
    """Copy a connector, as for a second account. The copy signs in by itself."""
    ask(lambda hub: hub.connectors.duplicate(name, new, label))
    advise_restarts()
    say(f"Added {new}.")


@commands.command()
def label(
    name: Name,
    text: Annotated[str, Argument(help="Without it, the label is taken off.")] = "",
) -> None:
    """Label a connector, so that you and a model can tell Work from Home."""
    ask(lambda hub: hub.connectors.set_label(name, text))
    say(f"{name} has {'that' if text else 'no'} label now.")


@commands.command()
def enable(names: Names) -> None:
    """Turn connectors on."""
    ask(lambda hub: hub.connectors.set_all_enabled(names, True))
    advise_restarts()
    say(*(f"{name} is on." for name in names))


@commands.command()
def disable(names: Names) -> None:
    """Turn connectors off. Their settings stay."""
    ask(lambda hub: hub.connectors.set_all_enabled(names, False))
    advise_restarts()
    say(*(f"{name} is off." for name in names))


@commands.command()
def sleep(
    names: Names,
    never: Annotated[bool, Option("--never", help="Keep them awake instead.")] = False,
) -> None:
    """Let connectors start on first use, and stop when they are idle."""
    ask(lambda hub: hub.connectors.let_sleep(names, not never))
    say(*(f"{name} {'stays awake' if never else 'may sleep'}." for name in names))


@commands.command()
def share(
    name: Name,
    how: Annotated[Literal["shared", "per_app", "in_project"], Argument()],
) -> None:
    """Run one copy for all apps, one for each, or one in each app's project."""
    ask(lambda hub: hub.connectors.set_sharing(name, how))
    say(f"{name} now runs {how.replace('_', ' ')}.")


@commands.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the connectors and their status. Starts nothing."""
    warnings: list[str] = []
    connectors = ask(lambda hub: hub.connectors.statuses(warnings.append))
    warn(*warnings)
    if as_json:
        print_json(connectors)
        return
    if not connectors:
        start = "No connectors yet. Start with `moorings import` or `moorings catalog list`."
        say("No connectors." if warnings else start)
        return
    rows = [(c.name, c.transport, c.status, c.message or "") for c in connectors]
    print_table(("NAME", "TRANSPORT", "STATUS", ""), rows)
    for connector in connectors:
        for warning in connector.warnings:
            warn(f"{connector.name}: {warning}")


@commands.command()
def logs(name: OptionalName = None) -> None:
    """Print the end of a connector's log, or of every log."""
    log = ask(lambda hub: hub.history.log(name))
    say(log.rstrip() or "Nothing has been logged yet.")
