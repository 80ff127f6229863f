"""catalog list, show, search, install, update and get-node."""

import os
import shlex
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from moorings.base.jsontypes import JsonObject
from moorings.cli.health import print_report
from moorings.cli.malware import ask_once
from moorings.cli.prompt import Prompt, list_inputs
from moorings.cli.session import (
    AsJson,
    Label,
    ask,
    each_step_once,
    fields_of,
    pairs,
    print_json,
    print_list,
    say,
    warn,
)

if TYPE_CHECKING:
    from moorings.connectors.model import HealthReport
    from moorings.setup.plan import Plan
    from moorings.sources.catalog.service import EntryReport

commands = typer.Typer()
catalog = typer.Typer(help="Servers that are ready to add.")
commands.add_typer(catalog, name="catalog")

Id = Annotated[str, Argument(help="A catalog id, or a name in the MCP Registry.")]
Yes = Annotated[bool, Option("--yes", help="Confirm what is not reviewed, without asking.")]


@catalog.command("list")
def list_(
    words: Annotated[list[str] | None, Argument(help="Only what has these.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the catalog, or search it."""
    wanted = " ".join(words or ())
    entries = ask(lambda hub: hub.catalog.report(warn, wanted))
    further = (
        "Nothing in the catalog matches. To look further:\n"
        f"  moorings catalog search {shlex.quote(wanted)}\n"
        f"  moorings plugin search {shlex.quote(wanted)}"
    )
    _print_entries(entries, as_json, further)


@catalog.command()
def show(id: Id, as_json: AsJson = False) -> None:
    """Say what an entry asks for, and what it would install and run."""
    entry = ask(lambda hub: hub.catalog.show(id))
    if as_json:
        print_json(_entry_json(entry))
        return
    caution = "" if entry.verified_note else f" ({entry.verified})"
    say(f"{entry.title}{caution}: {entry.description}")
    inputs = [
        f"--set {each.key}=… {'' if each.required else '(optional) '}"
        f"{each.help} {each.link}".strip()
        for each in entry.inputs
    ]
    lines = [entry.maker_note, entry.source, entry.preview, *_before_adding(entry), *inputs]
    lines += [entry.note, entry.unsupported, entry.tools_note]
    if entry.health_tool:
        lines.append(f"Health call: {entry.health_tool}")
    lines += [entry.health_note, entry.verified_note]
    lines += [f"Read: {each}" for each in (entry.checked.sources if entry.checked else ())]
    say(textwrap.indent("\n".join(filter(None, lines)), "  "))


@catalog.command()
def search(
    words: Annotated[list[str], Argument(help="Part of a name.")],
    as_json: AsJson = False,
) -> None:
    """Search the official MCP Registry. What it finds is not reviewed."""
    entries = ask(lambda hub: hub.catalog.search(" ".join(words), warn))
    _print_entries(entries, as_json, "The MCP Registry has no server named like that.")


@catalog.command()
def install(
    id: Id,
    values: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="An input.")
    ] = None,
    name: Annotated[str, Option("--name", metavar="NAME", help="Its name, for a second one.")] = "",
    label: Label = "",
    client_file: Annotated[
        str | None, Option(metavar="FILE", help="Google's JSON file of your OAuth client.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Install a server at its pinned version, add it and check it."""
    prompt, tell = Prompt(yes=yes), each_step_once()
    prompt.answers = {key: [value] for key, value in pairs(values, "--set").items()}
    if client_file is not None:
        from moorings.sources.catalog.clients import read_client_file  # most commands need none

        prompt.answers |= {key: [value] for key, value in read_client_file(client_file).items()}

    def attempt() -> "HealthReport":
        plan = ask(lambda hub: hub.catalog.plan(id, name))
        _agree(prompt, id, plan)
        is_bare = not prompt.answers and any(each.is_missing for each in plan.inputs)
        if "/" not in id:
            entry = ask(lambda hub: hub.catalog.show(id))
            if is_bare or entry.listed_apps_only:
                warn(*_before_adding(entry))
        if is_bare:
            list_inputs(plan.inputs, warn)
        prompt.fill_in(plan.inputs)
        if prompt.can_ask and ask(lambda hub: hub.catalog.show(id)).transport == "stdio":
            ask_once(prompt)
        return ask(
            lambda hub: hub.catalog.install(
                id, prompt.answers, plan.digest, name, os.getcwd(), tell, prompt.on_stored, label
            )
        )

    report = prompt.until_unchanged(attempt)
    print_report(report)
    raise typer.Exit(1 if report.status == "failing" else 0)


@catalog.command()
def update(
    name: Annotated[str | None, Argument(help="Without it, list the updates.")] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Move a connector to the catalog's newer pin, if that passes its check."""
    prompt, tell = Prompt(yes=yes), each_step_once()

    def attempt(name: str) -> str | None:
        if plan := ask(lambda hub: hub.catalog.plan_update(name)):
            _agree(prompt, name, plan)
            return ask(lambda hub: hub.catalog.update(name, plan.digest, tell))
        return None

    if name is not None:
        version = prompt.until_unchanged(lambda: attempt(name))
        if as_json:
            print_json({"name": name, "updated_to": version})
        else:
            say(f"{name} is now at {version}." if version else f"{name} has no update.")
        return
    offers = ask(lambda hub: hub.catalog.update_reports())
    rows = [(each.name, each.installed, each.available) for each in offers]
    headings = ("NAME", "INSTALLED", "AVAILABLE")
    print_list(offers, as_json, headings, rows, "Everything from the catalog is up to date.")


@catalog.command("get-node")
def get_node() -> None:
    """Fetch Node.js from nodejs.org into Moorings' own folder."""
    version = ask(lambda hub: hub.catalog.get_node(each_step_once()))
    say(f"Node.js {version} is ready.")


def _before_adding(entry: "EntryReport") -> list[str]:
    """What stands between the user and a sign-in."""
    lines = []
    if limit := entry.listed_apps_only:
        instead = f"Run: moorings catalog install {limit.instead}" if limit.instead else ""
        lines += [f"{entry.restriction_note} {limit.advice} {instead}".strip()]
    if client := entry.client:
        lines += [f"It needs an OAuth client of your own at {client.service}:"]
        lines += [f"{n}. {e.text} {e.link}".strip() for n, e in enumerate(client.steps, 1)]
        lines += [f"Redirect address: {client.redirect}"]
        lines += [f"Scopes: {' '.join(client.scopes)}"] if client.scopes else []
    return lines


def _entry_json(entry: "EntryReport") -> JsonObject:
    return {"from" if key == "provenance" else key: v for key, v in fields_of(entry).items()}


def _print_entries(entries: list["EntryReport"], as_json: bool, if_none: str) -> None:
    rows = [(e.id, e.transport, e.verified, e.description) for e in entries]
    headings = ("ID", "TRANSPORT", "VERIFIED", "DESCRIPTION")
    print_list([*map(_entry_json, entries)], as_json, headings, rows, if_none)


def _agree(prompt: Prompt, name: str, plan: "Plan[Any]") -> None:
    if plan.needs_consent:
        warn(f"{name} is not reviewed by Moorings.\n{textwrap.indent(plan.preview, '  ')}")
        prompt.require("Go ahead?", "To confirm, run it again with --yes.")
