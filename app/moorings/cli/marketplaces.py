"""marketplace add, list, refresh and remove."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from moorings.base.phrases import counted
from moorings.cli.session import AsJson, ask, each_step_once, print_json, print_table, say, warn

commands = typer.Typer()
marketplace = typer.Typer(help="Indexes of plugins, to search and install from.")
commands.add_typer(marketplace, name="marketplace")


@marketplace.command()
def add(
    source: Annotated[str, Argument(help="A git address, a web address or a folder.")],
    ref: Annotated[str, Option("--ref", metavar="REF", help="A branch, tag or commit.")] = "",
    name: Annotated[str, Option("--name", metavar="NAME", help="In place of its own.")] = "",
) -> None:
    """Fetch a marketplace's index and keep it. No plugin is installed."""
    from moorings.sources.plugins.marketplaces.model import NOT_REVIEWED

    cwd, progress = Path.cwd(), each_step_once()
    added = ask(lambda hub: hub.marketplaces.add(source, ref, name, cwd, progress))
    warn(*added.problems)
    say(f"Added {added.name}, which lists {counted(added.plugins, 'plugin')}.")
    say(f"{NOT_REVIEWED}\nTo look for one, run: moorings plugin search WORDS")


@marketplace.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the marketplaces that were added."""
    found = ask(lambda hub: hub.marketplaces.report())
    if as_json:
        print_json(found)
    elif not found:
        from moorings.sources.plugins.marketplaces.model import KNOWN

        say("No marketplaces yet. Add one with `moorings marketplace add SOURCE`, such as:\n")
        print_table(("MARKETPLACE", "SOURCE"), [(each.title, each.address) for each in KNOWN])
    else:
        rows = [(each.name, each.plugins, each.refreshed[:10], each.source) for each in found]
        print_table(("NAME", "PLUGINS", "REFRESHED", "SOURCE"), rows)
        for each in found:
            for problem in each.problems:
                warn(f"{each.name}: {problem}")


@marketplace.command()
def refresh(
    name: Annotated[str | None, Argument(help="One marketplace; by default all.")] = None,
) -> None:
    """Fetch the indexes again, and say which plugins have updates. None is updated."""
    progress = each_step_once()
    failures = ask(lambda hub: hub.marketplaces.refresh(name, progress))
    warn(*failures)
    newer = ask(lambda hub: hub.marketplaces.search(updates=True))
    if newer:
        say(f"These have updates: {', '.join(each.id for each in newer)}.")
    elif not failures:
        say("No installed plugin has an update.")
    raise typer.Exit(1 if failures else 0)


@marketplace.command()
def remove(name: Annotated[str, Argument(help="The marketplace's name.")]) -> None:
    """Forget a marketplace. The plugins that came from it stay installed."""
    staying = ask(lambda hub: hub.marketplaces.delete(name))
    say(f"Removed {name}.{' These stay installed: ' + ', '.join(staying) + '.' if staying else ''}")
