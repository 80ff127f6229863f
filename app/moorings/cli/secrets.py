"""secret set, remove and list; login and logout."""

import getpass
import os
import sys
import threading
from typing import Annotated

import typer
from typer import Argument, Option

from moorings.base.errors import MooringsError, UsageError
from moorings.base.text import TextError, decode
from moorings.cli.session import AsJson, Name, ask, print_json, say, warn
from moorings.connections.oauth.invitation import Invitation, bring_back
from moorings.system import system

commands = typer.Typer()
secret = typer.Typer(help="Keep secrets in the keyring, for use as ${VAR}.")
commands.add_typer(secret, name="secret")

Variable = Annotated[str, Argument(metavar="VAR")]


@secret.command("set", context_settings={"allow_extra_args": True})
def set_(context: typer.Context, name: Variable) -> None:
    """Store a secret. The value comes from stdin or a hidden prompt."""
    if context.args or "=" in name:  # said here, since the usual error would repeat the value
        raise UsageError(
            "Do not put the value on the command line. Pipe it in, or wait for the prompt."
        )
    if system.is_terminal(0):
        value = getpass.getpass(f"Value of {name} (hidden): ")
    else:
        try:
            value = decode(sys.stdin.buffer.read()).content
        except TextError:
            raise UsageError(f"The value of {name} is not text.") from None
    ask(lambda hub: hub.secrets.set(name, value))
    say(f"{name} is in the keyring. Use it as ${{{name}}}.")


@secret.command()
def remove(name: Variable) -> None:
    """Delete a secret."""
    ask(lambda hub: hub.secrets.remove(name, warn))
    say(f"Deleted {name}.")


@secret.command("list")
def list_(as_json: AsJson = False) -> None:
    """Name the stored secrets. Values are never shown."""
    names = ask(lambda hub: hub.secrets.names())
    if as_json:
        print_json(names)
    else:
        say(*names)


@commands.command()
def login(
    name: Name,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the address, to open elsewhere.")
    ] = False,
) -> None:
    """Sign in to a remote connector with OAuth. Ctrl+C cancels."""

    def invited(invitation: Invitation) -> None:
        warn(f"To sign in to {name}, open:\n\n  {invitation.url}\n")
        if invitation.code:
            warn(f"There, enter the code {invitation.code}")
        else:
            warn("If the browser is on another machine, it ends on a page that does not load.")
            warn("Paste that page's address here.")
            threading.Thread(target=_read_pasted, args=[invitation], daemon=True).start()
        if not no_browser and _has_browser():
            import webbrowser

            # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=[invitation.url], daemon=True).start()

    report = ask(lambda hub: hub.accounts.sign_in_and_check(name, invited))
    say(f"Signed in to {name}.")
    if report.cause:
        raise MooringsError(f"{report.message} {report.fix}")


@commands.command()
def logout(name: Name) -> None:
    """Sign out of a remote connector, and delete its tokens."""
    revoked = ask(lambda hub: hub.accounts.sign_out(name))
    if revoked is None:
        say(f"You were not signed in to {name}.")
    elif revoked:
        say(f"Signed out of {name}.")
    else:
        say(f"Signed out of {name}. Its tokens are deleted, but the service did not revoke them.")


def _has_browser() -> bool:
    """With no screen, Python would start a text browser on top of our prompt."""
    places = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return not system.names_its_screen or any(map(os.environ.get, places))


def _read_pasted(invitation: Invitation) -> None:
    # Unbuffered, since Python aborts at exit while a thread is inside `sys.stdin`.
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        for line in filter(bytes.strip, stdin):
            try:
                bring_back(invitation, line.decode(errors="replace"))
            except MooringsError as error:
                warn(str(error))
