"""settings history, show, restore, dismiss and clear."""

from typing import Annotated

import typer
from typer import Argument, Option

from moorings.cli.prompt import Prompt
from moorings.cli.session import (
    AsJson,
    Yes,
    advise_restarts,
    ask,
    print_list,
    say,
    warn,
)

commands = typer.Typer()
settings = typer.Typer(help="The kept versions of config.yaml.")
commands.add_typer(settings, name="settings")

Id = Annotated[str, Argument(metavar="ID", help="From `moorings settings history`.")]


@settings.command()
def history(as_json: AsJson = False) -> None:
    """List the versions, newest first, with what changed in each."""
    versions = ask(lambda hub: hub.versions.history())
    rows = [
        (v.id, v.time[:19].replace("T", " "), "hand" if v.by_hand else "Moorings", v.summary)
        for v in versions
    ]
    headings = ("ID", "TIME", "BY", "WHAT CHANGED")
    print_list(versions, as_json, headings, rows, "No version has been kept yet.")


@settings.command()
def show(
    id: Id,
    from_now: Annotated[
        bool, Option("--from-now", help="Compare with the file as it is now.")
    ] = False,
) -> None:
    """Print the lines that a version changed."""
    detail = ask(lambda hub: hub.versions.show(id))
    say((detail.from_now if from_now else detail.changed) or "No line differs.")


@settings.command()
def restore(
    id: Annotated[
        str, Argument(metavar="ID", help="A version, or `missing` for what has gone by hand.")
    ],
    connector: Annotated[str | None, Option(metavar="NAME", help="Only this connector.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what it does.")] = False,
    yes: Yes = False,
) -> None:
    """Go back to a version. That makes a new one, so it can be undone."""
    prompt = Prompt(yes=yes)

    def attempt() -> None:
        plan = ask(lambda hub: hub.versions.plan(id, connector))
        if not plan.summary:
            say("The settings are like that already.")
            return
        for line in plan.loosens:
            say(f"Loosens a guard: {line}")
        for line in plan.sends:
            say(f"Sends a secret: {line}")
        if dry_run:
            say(f"Nothing was written. It would have: {plan.summary}.")
            return
        must_ask = plan.sends or (plan.loosens and prompt.can_ask)
        if must_ask and not prompt.agrees("Restore it?"):
            warn("Nothing was changed. With --yes it is restored.")
            raise typer.Exit(1)
        ask(lambda hub: hub.versions.restore(id, connector, plan.digest))
        advise_restarts()
        say(f"Restored. {plan.summary}.")
        for name in plan.asks:
            warn(f"{name} is not set. To enter it: moorings secret set {name}")

    prompt.until_unchanged(attempt)


@settings.command()
def dismiss() -> None:
    """Stop saying that connectors are gone from config.yaml."""
    ask(lambda hub: hub.versions.dismiss())
    say("Dismissed. The versions still have them.")


@settings.command()
def clear(yes: Yes = False) -> None:
    """Delete every version but the one in use."""
    if not Prompt(yes=yes).agrees("Delete the earlier versions for good?"):
        warn("Nothing was deleted. To delete them, run it again with --yes.")
        raise typer.Exit(1)
    ask(lambda hub: hub.versions.clear())
    say("Only the version in use is left.")
