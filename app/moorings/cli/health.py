"""test, health, activity and doctor."""

import json
import textwrap
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.base.phrases import counted
from moorings.base.status import Status
from moorings.cli.session import AsJson, Name, OptionalName, ask, print_json, print_table, say, warn

if TYPE_CHECKING:
    from moorings.connectors.model import HealthReport


commands = typer.Typer()
_HEADINGS = ("TIME", "APP", "CONNECTOR", "WHAT", "MS", "OUTCOME")


def is_problem(report: "HealthReport") -> bool:
    return Status(report.status).is_problem


def print_report(report: "HealthReport") -> None:
    say(f"{report.name}: {report.status}" + (f" ({report.cause})" if report.cause else ""))
    stages = [f"{s.stage} {'ok' if s.ok else 'FAILED'} {s.ms:.0f} ms" for s in report.stages]
    detail = "\n".join(line[:200] for line in report.detail.splitlines()[-5:])
    account = report.account and f"Its account is {report.account}."
    lines = [", ".join(stages), report.message, account, textwrap.indent(detail, "| "), report.fix]
    for line in filter(None, [*lines, *report.warnings]):
        say(textwrap.indent(line, "  "))


def _print_overview(reports: list["HealthReport"]) -> None:
    """The problems come last, where a terminal leaves them in view."""
    if fine := [report for report in reports if not is_problem(report)]:
        print_table(("NAME", "STATUS", ""), ((r.name, r.status, r.message) for r in fine))
        for report in fine:
            for warning in report.warnings:
                warn(f"{report.name}: {warning}")
        say("")
    for report in filter(is_problem, reports):
        print_report(report)
        say("")
    counts = Counter(report.status for report in reports)
    say(", ".join(f"{count} {status}" for status, count in counts.most_common()))


@commands.command()
def test(name: Name) -> None:
    """Start a connector and list its tools. Only a smoke test."""
    report = ask(lambda hub: hub.health.test(name))
    warn(*report.warnings)
    say(f"{name} connected and listed {counted(report.tools, 'tool')}.")
    say("This is only a smoke test: servers list their tools even with a wrong key.")
    say("`moorings health` makes a real call.")


@commands.command()
def health(name: OptionalName = None, as_json: AsJson = False) -> None:
    """Check now, with a real call. Exits 1 if any is failing or needs you."""
    reports = ask(lambda hub: hub.health.report(name, warn))
    if as_json:
        print_json(reports)
    elif len(reports) == 1:
        print_report(reports[0])
    elif reports:
        _print_overview(reports)
    else:
        say("No connectors yet.")
    raise typer.Exit(1 if any(map(is_problem, reports)) else 0)


@commands.command()
def repair(name: Name) -> None:
    """Make the change that `health` offers for a fault, and check again."""
    report = ask(lambda hub: hub.health.repair(name))
    print_report(report)
    raise typer.Exit(1 if is_problem(report) else 0)


@commands.command()
def dismiss(name: Name) -> None:
    """Forget that apps' calls to a connector have been failing."""
    ask(lambda hub: hub.health.dismiss(name))
    say(f"{name} is no longer degraded.")


@commands.command()
def activity(
    server: Annotated[str | None, Option(metavar="NAME", help="One connector.")] = None,
    app: Annotated[str | None, Option(metavar="NAME", help="One app.")] = None,
    failed: Annotated[bool, Option("--failed", help="Only what went wrong.")] = False,
    everything: Annotated[
        bool, Option("--all", help="Health checks and changes of status too.")
    ] = False,
    limit: Annotated[int, Option(min=1, max=10_000, help="How many to print.")] = 200,
    private: Annotated[
        bool, Option("--private", help="With the last day's requests and results.")
    ] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write all that match, as .json or .csv.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Delete the whole history.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the calls that were really made, newest first."""
    from moorings.history.model import EventFilter, EventKind  # other commands start without it

    wanted = EventFilter(None if everything else EventKind.CALL, server, app, failed)
    if clear:
        if server is not None or app is not None or failed or export:
            raise UsageError("--clear deletes the whole history, so it takes no other option.")
        ask(lambda hub: hub.history.clear())
        print_json({"cleared": True}) if as_json else say("The history is cleared.")
    elif export:
        file = export.absolute()
        count = ask(lambda hub: hub.history.export(wanted, file, private=private, warn=warn))
        written = {"file": str(file), "events": count}
        print_json(written) if as_json else say(f"Wrote {count} to {file}.")
    else:
        events = ask(lambda hub: hub.history.as_json(wanted, limit, private=private, warn=warn))
        print_json(events) if as_json else _print_events(events, private)


def _print_events(events: list[JsonObject], private: bool) -> None:
    if not events:
        say("Nothing was recorded.")
    elif not private:
        print_table(_HEADINGS, map(_cells, events))
    else:
        for event in events:
            say("  ".join(_cells(event)))
            for part in filter(event.get, ("request", "result")):
                say(f"  {part}: {json.dumps(event[part], ensure_ascii=False)}")


def _cells(event: JsonObject) -> list[str]:
    what = {
        "call": event["tool"],
        "check": f"check {event['tool'] or ''}",
        "network": event["message"],
        "state": f"now {event['status']}" if event["status"] else event["message"],
    }[event["kind"]]
    is_denied = event["cause"] == "denied"
    why = event["cause"] if event["kind"] == "state" or is_denied else event["outcome"]
    outcome = "ok" if event["ok"] else f"{why}: {event['error'][:120]}"
    outcome = event["outcome"] if event["kind"] == "network" else outcome
    ms = "" if event["ms"] is None else f"{event['ms']:.0f}"
    moment = event["time"][:19].replace("T", " ")
    return [moment, event["app"] or "-", event["server"] or "-", what, ms, outcome]


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Check runtimes, keyring, settings, host and apps. The report is safe to share."""
    findings = ask(lambda hub: hub.doctor.examine())
    problems = sum(finding.level == "problem" for finding in findings)
    if as_json:
        print_json(findings)
    else:
        for area, own in groupby(findings, lambda finding: finding.area):
            say(area.capitalize())
            for finding in own:
                level = finding.level.upper() if finding.level == "problem" else finding.level
                say(f"  {level:<8} {finding.message}")
                if finding.fix:
                    say(textwrap.indent(finding.fix, " " * 11))
        say(f"\nProblems found: {problems or 'none'}.")
    raise typer.Exit(1 if problems else 0)
