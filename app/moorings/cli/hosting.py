"""stdio, serve, endpoint, environment, reload, quit and bridge."""

import contextlib
import os
import time
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer
from typer import Option

from moorings.base.bridge_protocol import PROFILE, VIA_GATEWAY
from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.cli.session import AsJson, ask, print_json, print_table, say, session, warn
from moorings.ipc.client import find_host
from moorings.ipc.liveness import HostStuckError

commands = typer.Typer()

_QUIT_SECONDS = 60
_STUCK_QUIT_SECONDS = 15


def _ask_the_host(operation: str) -> Any:
    """Return None if no host runs."""
    line = find_host(session.get().home)
    if line is None:
        return None
    with contextlib.closing(line):
        return line.ask(operation, {})


@commands.command()
def stdio(
    app: Annotated[str | None, Option(help="Whose profile to use.")] = None,
    search: Annotated[bool, Option("--search", help="Offer tools through search.")] = False,
    toolsets: Annotated[str | None, Option(metavar="mcp-a,mcp-b", help="Only these.")] = None,
    only: Annotated[str | None, Option(metavar="NAME", help="One connector, as it is.")] = None,
) -> None:
    """Be one MCP server with every tool that is on. This is what apps are given."""
    raise AssertionError("only its help is here: `moorings.shim` runs before this module loads")


@commands.command()
def serve(
    port: Annotated[int | None, Option(min=0, max=65535, help="0 picks a free one.")] = None,
) -> None:
    """Run the host in the foreground, with no window."""
    raise typer.Exit(session.get().serve(port))


@commands.command()
def endpoint(as_json: AsJson = False) -> None:
    """Print the running host's address and token, for HTTP clients."""
    found = _ask_the_host("endpoint")
    if found is None:
        raise MooringsError("Moorings is not running. Open it, or run `moorings serve`.")
    if as_json:
        print_json(found)
    else:
        say(found["url"], *(f"{k}: {v}" for k, v in found["headers"].items()))


@commands.command()
def environment(as_json: AsJson = False) -> None:
    """Show where each of the host's environment variables came from."""
    origins = ask(lambda hub: hub.settings.environment())
    if as_json:
        print_json(origins)
    else:
        print_table(("VARIABLE", "FROM"), origins.items())


@commands.command()
def reload() -> None:
    """Read the settings again now. Only entries that changed reconnect."""
    running = ask(lambda hub: hub.settings.verify())
    warn(*ask(lambda hub: hub.rules.warnings()))
    say("Reloaded." if running else "The settings can be read. Moorings is not running.")


@commands.command()
def quit() -> None:
    """Stop the host, and return once it and its connectors have stopped."""
    try:
        stopping = _ask_the_host("quit")
    except HostStuckError as stuck:
        if stuck.pid is None:
            raise MooringsError("Moorings does not answer. End its process by hand.") from None
        _end_stuck_host(stuck.pid)
        say("Moorings did not answer, and has been ended.")
        return
    if stopping is None:
        say("Moorings is not running.")
        return
    with contextlib.suppress(psutil.NoSuchProcess):
        if not _ends_within(psutil.Process(stopping["pid"]), _QUIT_SECONDS):
            raise MooringsError(f"Moorings (process {stopping['pid']}) has not stopped yet.")
    cut_off = f" That cut off: {', '.join(stopping['apps'])}." if stopping["apps"] else ""
    say(f"Moorings has quit.{cut_off}")


def _end_stuck_host(pid: int) -> None:
    """Let it end its servers if it can. If it has to be killed, its watchdog ends them."""
    with contextlib.suppress(psutil.NoSuchProcess):
        host = psutil.Process(pid)
        host.terminate()
        host.resume()
        if not _ends_within(host, _STUCK_QUIT_SECONDS):
            host.kill()
            _ends_within(host, _STUCK_QUIT_SECONDS)


def _ends_within(host: psutil.Process, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while host.is_running() and host.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


@commands.command()
def bridge(
    hermes_home: Annotated[
        Path | None, Option(metavar="DIR", help="By default, the one that Hermes uses.")
    ] = None,
    hermes_command: Annotated[
        str | None, Option(metavar="PROGRAM", help="The hermes program, for sending.")
    ] = None,
    allow_approvals: Annotated[
        bool,
        Option(
            "--allow-approvals",
            help="Let this client allow calls that wait for you. Never works through the gateway.",
        ),
    ] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Log to stderr.")] = False,
) -> None:
    """Serve a Hermes home's conversations as a stdio MCP server."""
    from moorings.bridge.main import run_bridge  # other commands start faster without it

    home = session.get().home
    if VIA_GATEWAY in os.environ:
        home = Home(home.root, os.environ.get(PROFILE, home.profile))
    run_bridge(home, hermes_home, hermes_command, may_allow=allow_approvals, verbose=verbose)
