"""search and search-by-meaning."""

import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moorings.base.errors import UsageError
from moorings.cli.session import (
    AsJson,
    ForApp,
    InProject,
    ask,
    each_step_once,
    full_path,
    print_json,
    print_list,
    say,
    scopes_of,
    warn,
)

if TYPE_CHECKING:
    from moorings.connectors.search import SemanticReport

commands = typer.Typer()
semantic = typer.Typer(help="A small local model that finds tools by what they do.")
commands.add_typer(semantic, name="search-by-meaning")


@commands.command()
def search(
    words: Annotated[list[str], Argument(metavar="QUERY", help="What you want done.")],
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="At most so many; by default 5.")
    ] = None,
    app: ForApp = None,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """Find switched-on tools, best first, as an app's tool_search does."""
    if not (query := " ".join(words).strip()):
        raise UsageError("Say what to look for, such as: moorings search read a file")
    scopes = scopes_of(app, project)
    hits = ask(lambda hub: hub.search.report(query, limit, warn, scopes, os.getcwd()))
    rows = [
        (h.name, f"{h.score:.2f}", textwrap.shorten(h.description, 60, placeholder="…"))
        for h in hits
    ]
    print_list(hits, as_json, ("NAME", "SCORE", "DESCRIPTION"), rows, "No tool matches.")


@semantic.command()
def on(
    folder: Annotated[
        str | None, Option(metavar="DIR", help="Use this ONNX model; download none.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Download the model and its runtime, about 70 MB, and use them."""
    path = None if folder is None else Path(full_path(folder))
    status = ask(lambda hub: hub.search.turn_semantic_on(path, each_step_once()))
    _print_status(status, as_json)


@semantic.command()
def off() -> None:
    """Search by words alone, and delete what was downloaded."""
    ask(lambda hub: hub.semantic.remove())
    say("Search by meaning is off.")


@semantic.command()
def status(as_json: AsJson = False) -> None:
    """Say whether it is on and works."""
    _print_status(ask(lambda hub: hub.search.semantic_report()), as_json)


def _print_status(status: "SemanticReport", as_json: bool) -> None:
    if as_json:
        print_json(status)
    else:
        model = f", with {status.model}" if status.model else ""
        say(f"Search by meaning is {status.state}{model}.")
        say(*filter(None, (status.activity, status.message, status.detail, status.fix)))
    raise typer.Exit(1 if status.state == "failing" else 0)
