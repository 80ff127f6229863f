"""import, and apps list, connect, take-over and disconnect."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moorings.base.errors import UsageError
from moorings.base.text import TextError, decode
from moorings.cli.prompt import Prompt
from moorings.cli.session import (
    AsJson,
    Yes,
    ask,
    fields_of,
    full_path,
    print_json,
    print_table,
    say,
    warn,
)
from moorings.cli.setups import import_setup

if TYPE_CHECKING:
    from moorings.apps.model import AppChange, TakeoverCandidate
    from moorings.gateway.offers import AppListRow
    from moorings.sources.imports.importer import ImportResult

commands = typer.Typer()
apps = typer.Typer(help="The AI apps on this computer.")
commands.add_typer(apps, name="apps")

_LONGEST_PASTE = 1024 * 1024  # bytes, which is well past what the core takes

App = Annotated[str, Argument(help="An id from `moorings apps list`.")]
Entries = Annotated[
    list[str] | None,
    Argument(metavar="[NAME...]", help="The app's names for them; by default all."),
]


@commands.command("import")
def import_(
    file: Annotated[
        str | None,
        Argument(help="An export, a settings file, a Hermes home, or - for a paste."),
    ] = None,
    app: Annotated[
        list[str] | None, Option("--app", metavar="APP", help="Only from this app.")
    ] = None,
    project: Annotated[
        str | None, Option(metavar="FOLDER", help="Only from this project's own files.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be added.")] = False,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this one, even if it is a project's.")
    ] = None,
    values: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A secret or folder of an export."),
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Let them run. Without it, they are off.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make connectors of your apps' servers. Their secrets are copied to the keyring."""
    if file is not None and (app or project):
        raise UsageError(f"Give either a file or {'--app' if app else '--project'}.")
    folder = None if project is None else Path(full_path(project))
    paste = _read_paste() if file == "-" else None
    path = None if file is None or file == "-" else Path(full_path(file))
    prompt, ids = Prompt(values, yes=yes), tuple(app or ())
    if path and ask(lambda hub: hub.setups.recognises(path)):
        options = {"dry_run": dry_run, "as_json": as_json}
        prompt.until_unchanged(lambda: import_setup(path, only or None, prompt, **options))
    if values:
        raise UsageError("--set goes with a file from `moorings export`.")

    def run(shown: dict[str, str] | None, *, agreed: bool, dry_run: bool) -> "ImportResult":
        return ask(
            lambda hub: hub.imports.run(
                path, ids, shown, only or None, agreed, dry_run, None, paste, folder
            )
        )

    def attempt() -> None:
        agreed, preview, shown = yes, None, None
        if prompt.can_ask and not (dry_run or as_json):
            preview = run(None, agreed=True, dry_run=True)
            _print_import(preview)
            shown = {plan.name: plan.digest for plan in preview.plans}
            question = "Let these run? If not, they are added switched off"
            agreed = bool(shown) and prompt.agrees(question)
        result = run(shown, agreed=agreed, dry_run=dry_run)
        if as_json:
            print_json(fields_of(result, without="plans"))
        else:
            _print_import(result, shown=preview)
            say("Nothing was written." if dry_run else _import_summary(len(result.servers), agreed))
        raise typer.Exit(1 if result.failed else 0)

    prompt.until_unchanged(attempt)


def _read_paste() -> str:
    try:
        return decode(sys.stdin.buffer.read(_LONGEST_PASTE)).content
    except TextError as error:
        raise UsageError(f"The paste cannot be read. {error}") from None


def _print_import(result: "ImportResult", shown: "ImportResult | None" = None) -> None:
    for plan in () if shown else result.plans:
        say(f"{plan.name}: {textwrap.indent(plan.preview, '  ').lstrip()}")
        notes = [f"From {', '.join(ids)}."] if (ids := result.apps[plan.name]) else []
        if plan.name in result.with_secrets:
            notes.append("Its secrets go to the keyring.")
        if notes:
            say(f"  {' '.join(notes)}")
    for warning in result.warnings:
        if not (shown and warning in shown.warnings):
            warn(warning)


def _import_summary(count: int, are_on: bool) -> str:
    if not count:
        return "Nothing was imported."
    if not are_on:
        return f"Imported {count}, switched off (`moorings enable NAME` turns one on)."
    return f"Imported {count}. Next: `moorings health`, then `moorings apps connect APP`."


# In text, “connected” is left to connectors, for which it means something else.
_STATES = {"connected": "set up", "not_connected": "not set up"}


@apps.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the apps, whether each is set up, and what it is offered."""
    known = ask(lambda hub: hub.offers.report())
    if as_json:
        print_json(known)
        return
    here = [e for e in known if e.found or e.in_place or e.taken or e.status != "not_connected"]
    rows = [
        (
            e.id,
            _STATES.get(e.status, e.status),
            "-" if e.tools is None else e.tools,
            len(e.servers),
            e.file,
        )
        for e in here
    ]
    if rows:
        print_table(("APP", "STATUS", "TOOLS", "OWN SERVERS", "FILE"), rows)
    if absent := [each.id for each in known if each not in here]:
        say(f"Not found: {', '.join(absent)}")
    for each in here:
        _print_advice(each)


def _print_advice(app: "AppListRow") -> None:
    if app.detail:
        say(f"{app.id}: {app.detail}")
    if app.advice:
        fix = f" Switch some off, or set moorings.apps.{app.id}.search: true in config.yaml."
        say(f"{app.id}: {app.advice}.{fix if app.over_limit else ''}")


@apps.command()
def connect(app: App) -> None:
    """Add the one entry, `moorings`, to an app's settings."""
    outcome = ask(lambda hub: hub.apps.connect(app))
    _report(outcome, "is set up. Restart it to see the tools", "was already set up")
    report = next(each for each in ask(lambda hub: hub.offers.report()) if each.id == app)
    _print_advice(report)
    if report.servers and not (report.in_place or report.taken):
        say(f"To run none of its own servers twice: moorings apps take-over {app} --in-place")
    elif outside := ask(lambda hub: hub.apps.outside(app)):
        say(f"Outside Moorings, so its rules do not apply: {', '.join(outside)}.")


@apps.command("take-over")
def take_over(
    app: App,
    names: Entries = None,
    in_place: Annotated[
        bool, Option("--in-place", help="Keep each entry, with its name and its rules.")
    ] = False,
    own_set: Annotated[
        bool, Option("--own-set", help="Give the app only the connectors that it had.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Have Moorings serve the entries of an app that it runs too. Disconnect puts them back."""
    from moorings.apps.model import TakeoverWay

    candidates = ask(lambda hub: hub.apps.plan_take_over(app, names or [], in_place))
    if not candidates:
        say("It has no entry that also works in Moorings. `moorings import` brings them in.")
        return
    for candidate in candidates:
        _print_candidate(candidate, in_place=in_place)
    if not in_place:
        _print_advice_on_folding(app, candidates)
    if not names and (left := ask(lambda hub: hub.apps.outside(app, candidates))):
        say(f"Not imported, or not working in Moorings, so left as is: {', '.join(sorted(left))}.")
    question = "Serve these in place?" if in_place else "Take these out of the app?"
    if not Prompt(yes=yes).agrees(question):
        say(f"Nothing was changed. With --yes they are taken {'over' if in_place else 'out'}.")
        return
    way = TakeoverWay(in_place, own_set)
    outcome = ask(lambda hub: hub.apps.take_over(app, candidates, way))
    taken = ", ".join(outcome.entries)
    done = f"now reaches {taken} through Moorings" if in_place else f"no longer has {taken}"
    _report(outcome, f"{done}. Restart it to end its own copies", "is unchanged")


@apps.command()
def fold(app: App, names: Entries = None, yes: Yes = False) -> None:
    """Serve entries that are in place through the one `moorings` entry instead."""
    if not (candidates := ask(lambda hub: hub.apps.plan_fold(app, names or []))):
        say("It has no entry that Moorings has put in place.")
        return
    for candidate in candidates:
        say(f"{candidate.origin.name}:")
        _print_rules(candidate)
    _print_advice_on_folding(app, candidates)
    if Prompt(yes=yes).agrees("Fold these into the one entry?"):
        outcome = ask(lambda hub: hub.apps.move(app, names or [], False))
        _report(outcome, f"no longer has {', '.join(outcome.entries)}. Restart it", "is unchanged")
    else:
        say("Nothing was changed. With --yes they are folded.")


@apps.command()
def unfold(app: App, names: Entries = None) -> None:
    """Give entries that were taken out their own place in the app again."""
    outcome = ask(lambda hub: hub.apps.move(app, names or [], True))
    _report(outcome, f"has {', '.join(outcome.entries)} in place. Restart it", "is unchanged")


def _print_candidate(candidate: "TakeoverCandidate", *, in_place: bool) -> None:
    alias = (
        "" if candidate.server == candidate.origin.name else f" (the connector {candidate.server})"
    )
    say(f"{candidate.origin.name}{alias}: {candidate.proof}. {candidate.note}".rstrip())
    if candidate.has_secret:
        say("  Its plain-text secret leaves the file.")
    if in_place:
        return
    if candidate.blocked:
        say("  It is off or blocked in the app, so it will be left out for that app.")
    if candidate.denied:
        say(f"  Denied in the app, so switched off for every app: {', '.join(candidate.denied)}.")
    _print_rules(candidate)


def _print_advice_on_folding(app: str, candidates: "list[TakeoverCandidate]") -> None:
    from moorings.apps.known import find_app
    from moorings.apps.respelling import advice_on_folding

    if advice := advice_on_folding(find_app(app), candidates):
        say(advice)


def _print_rules(candidate: "TakeoverCandidate") -> None:
    for rule in candidate.rules:
        say(
            f"  Its tools get new names, so this rule stops applying: "
            f"{rule.effect} {rule.text} in {rule.file}. Its new spelling is {rule.new_text}"
        )


@apps.command()
def disconnect(
    app: App,
    put_back: Annotated[bool, Option(help="Restore entries that Moorings took out.")] = True,
) -> None:
    """Take Moorings out of an app's settings."""
    outcome = ask(lambda hub: hub.apps.disconnect(app, put_back=put_back))
    _report(outcome, "no longer uses Moorings", "was not set up")
    if outcome.entries:
        say(f"Put back: {', '.join(outcome.entries)}")


def _report(outcome: "AppChange", changed: str, unchanged: str) -> None:
    say(f"{outcome.title} {changed if outcome.changed else unchanged}.")
    for backup in outcome.backups:
        say(f"Backup, with secrets blanked: {backup}")
    warn(*outcome.warnings)
