"""trust; approvals list, allow, deny, always and revoke; changes and accept."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from moorings.base.visible_text import visible, visible_json, visible_name
from moorings.cli.session import (
    AsJson,
    Name,
    OptionalName,
    ask,
    fields_of,
    print_json,
    print_list,
    say,
)

if TYPE_CHECKING:
    from moorings.tools.trust.approvals import ApprovalRequest
    from moorings.tools.trust.differences import DiffPart
    from moorings.tools.trust.grants import Grant


commands = typer.Typer()
approvals = typer.Typer(help="Answer the calls to untrusted connectors that wait for you.")
_SIGNS = {"same": " ", "removed": "-", "added": "+"}
commands.add_typer(approvals, name="approvals")

Id = Annotated[str, Argument(metavar="ID")]
TrustWord = Literal["full", "untrusted", "every_call"]  # the settings load only when they are used
TRUST_WORDS = {
    "full": "It is trusted, so its calls do not wait for you.",
    "untrusted": "It is untrusted: a call waits for you unless its tool is marked read-only.",
    "every_call": "It is untrusted, and every call waits for you.",
}


@commands.command()
def trust(name: Name, level: Annotated[TrustWord, Argument()]) -> None:
    """Trust a connector, or be asked before its calls that may change things, or before all."""
    ask(lambda hub: hub.connectors.set_trust(name, level))
    say(f"{name}: {TRUST_WORDS[level]}")


@approvals.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_(as_json)


@approvals.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show the waiting calls, oldest first."""
    waiting = ask(lambda hub: hub.approvals.report())
    if as_json:
        print_json(waiting)
        return
    for each in waiting:
        left = max(0, round(each.expires_at - time.time()))
        say(f"{each.id}  {_who_and_what(each, 'wants to call')} ({left} s left)")
        say(f"{visible_json(each.arguments)}\n")
    say(
        "Answer with `moorings approvals allow ID` or `moorings approvals deny ID`."
        if waiting
        else "No call is waiting."
    )


@approvals.command()
def allow(
    id: Id,
    always: Annotated[
        bool, Option("--always", help="Also this app's later calls to this tool.")
    ] = False,
) -> None:
    """Let a waiting call run."""
    answered = _answer(id, "allow-always" if always else "allow-once")
    say(f"{_who_and_what(answered, 'may call')} {'from now on' if always else 'this once'}.")


@approvals.command()
def deny(id: Id) -> None:
    """Refuse a waiting call."""
    answered = _answer(id, "deny")
    say(f"{_who_and_what(answered, 'was not allowed to call')}.")


@approvals.command("always")
def always_(as_json: AsJson = False) -> None:
    """Show what is always allowed."""
    grants = ask(lambda hub: hub.tools.grants())
    rows = [(g.id, visible(g.app), g.server, visible(g.tool), _day(g.given_at)) for g in grants]
    headings = ("ID", "APP", "CONNECTOR", "TOOL", "SINCE")
    print_list(grants, as_json, headings, rows, "Nothing is always allowed.")


@approvals.command()
def revoke(id: Id) -> None:
    """Take back an “always”. Its ID is in `moorings approvals always`."""
    grant = ask(lambda hub: hub.approvals.revoke(id))
    say(f"{_who_and_what(grant, 'must ask again before it calls')}.")


def _answer(id: str, decision: str) -> "ApprovalRequest":
    from moorings.tools.trust.approvals import Decision  # other commands start without it

    return ask(lambda hub: hub.approvals.answer(id, Decision(decision)))


def _who_and_what(item: "ApprovalRequest | Grant", verb: str) -> str:
    return visible_name(f"{item.app} {verb} {item.tool} of {item.server}")


def _day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


@commands.command()
def changes(name: OptionalName = None, as_json: AsJson = False) -> None:
    """Show how tools have changed since you accepted them."""
    changed = ask(lambda hub: hub.tools.changes(name))
    if as_json:
        print_json([fields_of(each, without="parts") for each in changed])
        return
    for each in changed:
        state = ("is new" if each.new else "has changed") + (", held" if each.held else "")
        say(f"{each.id}  {visible_name(each.tool)} of {each.server} {state}")
        if each.warning:
            say(f"  {each.warning}")
        for part in each.parts:
            say(f"  {part.title}:")
            _print_part(part)
        say("")
    ids = " ".join(each.id for each in changed)
    say(f"To accept them: moorings accept {ids}" if changed else "No tool has changed.")


@commands.command()
def accept(
    ids: Annotated[list[str], Argument(metavar="ID...", help="From `moorings changes`.")],
) -> None:
    """Accept changed or new tools, as `moorings changes` showed them."""
    names = ask(lambda hub: hub.tools.accept(ids))
    say(f"Accepted: {', '.join(names)}")


def _print_part(part: "DiffPart") -> None:
    pieces: Sequence[tuple[str, str]] = part.pieces
    if not part.is_json:  # words cannot be marked without colour, so each side comes whole
        pieces = [
            (side, "".join(text for mark, text in pieces if mark in ("same", side)))
            for side in ("removed", "added")
        ]
    for mark, text in pieces:
        for line in text.splitlines():
            say(f"  {_SIGNS[mark]} {line}")
