"""sampling list, allow, deny and test."""

import typer

from moorings.cli.session import AsJson, Name, ask, fields_of, print_json, print_table, say

commands = typer.Typer()
sampling = typer.Typer(help="See and decide which connectors use your model.")
commands.add_typer(sampling, name="sampling")

_DECISIONS = {True: "yes", False: "no", None: "not asked"}


@sampling.command("list")
def list_(as_json: AsJson = False) -> None:
    """Count each connector's sampling requests, errors and tokens."""
    totals = ask(lambda hub: hub.sampling.totals())
    if as_json:
        print_json([{"name": name, **fields_of(each)} for name, each in totals.items()])
        return
    print_table(
        ("NAME", "REQUESTS", "ERRORS", "TOKENS", "ALLOWED"),
        (
            (name, each.requests, each.errors, each.tokens, _DECISIONS[each.allowed])
            for name, each in totals.items()
        ),
    )


@sampling.command()
def allow(name: Name) -> None:
    """Let a connector use your model, and so spend its key."""
    ask(lambda hub: hub.sampling.allow(name, True))
    say(f"{name} may use your model.")


@sampling.command()
def deny(name: Name) -> None:
    """Keep a connector from using your model."""
    ask(lambda hub: hub.sampling.allow(name, False))
    say(f"{name} may not use your model.")


@sampling.command()
def test() -> None:
    """Ask your model for a few tokens, to see that it answers."""
    model = ask(lambda hub: hub.sampling.test_model())
    say(f"{model} answered.")
