"""tools, include, exclude, call and why."""

import os
import shlex
import textwrap
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from moorings.base.schema_fields import parse_arguments
from moorings.cli.session import (
    AsJson,
    ForApp,
    InProject,
    Name,
    OptionalName,
    advise_restarts,
    ask,
    full_path,
    one_scope,
    print_json,
    print_table,
    say,
    scopes_of,
    warn,
)

if TYPE_CHECKING:
    from moorings.apps.explain import Explanation
    from moorings.tools.trust.approvals import ApprovalRequest


commands = typer.Typer()

Tools = Annotated[
    list[str], Argument(metavar="TOOL...", help="As in the TOOL column of `moorings tools`.")
]


@commands.command()
def tools(
    name: OptionalName = None,
    app: ForApp = None,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """List tools, switched-off ones too."""
    scopes = scopes_of(app, project)
    listed = ask(lambda hub: hub.tools.report(name, warn, scopes))
    if as_json:
        print_json(listed.tools)
    elif listed.tools:
        rows = [
            (
                t.name,
                t.tool,
                "off" if not t.enabled else "held" if t.held else "on",
                t.tokens,
                textwrap.shorten(t.description, 60, placeholder="…"),
            )
            for t in listed.tools
        ]
        print_table(("NAME", "TOOL", "SWITCH", "TOKENS", "DESCRIPTION"), rows)
        if added := sum(bool(tool.wraps) for tool in listed.tools):
            say(f"Moorings adds {added} of these, to reach resources and prompts.")
    else:
        say("No tools are known.")
    raise typer.Exit(1 if listed.failed else 0)


@commands.command()
def include(name: Name, tools: Tools, app: ForApp = None, project: InProject = None) -> None:
    """Switch tools on: for all, or in one scope."""
    _switch(name, tools, app, project, on=True)


@commands.command()
def exclude(name: Name, tools: Tools, app: ForApp = None, project: InProject = None) -> None:
    """Switch tools off: for all, or in one scope."""
    _switch(name, tools, app, project, on=False)


def _switch(name: str, tools: list[str], app: str | None, project: str | None, *, on: bool) -> None:
    where, scopes = "", []
    if app is None and project is None:
        ask(lambda hub: hub.tools.switch(name, tools, on))
    else:
        scopes = [scope := one_scope(app, project)]
        ask(lambda hub: hub.profiles.switch_tools(scope, {name: tools}, on))
        where = f" for {scope.name}"
    advise_restarts()
    say(f"{'On' if on else 'Off'}{where}: {', '.join(tools)}")
    if on and scopes:
        listed = ask(lambda hub: hub.tools.report(name, warn, scopes)).tools
        if still := [each.tool for each in listed if each.tool in tools and not each.enabled]:
            warn(f"Scopes only narrow, and another rule still withholds {', '.join(still)}.")


@commands.command()
def mark(
    name: Name,
    tools: Tools,
    as_: Annotated[
        Literal["read_only", "changes", "destructive", "none"],
        Option("--as", help="“none” leaves it to the server."),
    ],
) -> None:
    """Say what tools do, for presets and read-only scopes."""
    from moorings.tools.marks import EFFECTS

    marks = {name: {tool: EFFECTS.get(as_) for tool in tools}}
    ask(lambda hub: hub.tools.mark(marks))
    advise_restarts()
    say(f"Marked as {as_}: {', '.join(tools)}")


@commands.command()
def preset(
    name: Name,
    preset: Annotated[Literal["everything", "nothing_destructive", "read_only"], Argument()],
) -> None:
    """Set all of a connector's switches."""
    from moorings.tools.marks import MARK_OF, guess
    from moorings.tools.model import Preset

    unmarked = ask(lambda hub: hub.tools.apply_preset(name, Preset(preset)))
    advise_restarts()
    listed = ask(lambda hub: hub.tools.report(name)).tools
    on = ", ".join(each.tool for each in listed if each.enabled and not each.wraps)
    say(f"On: {on or 'none'}")
    if unmarked:
        warn(f"{name} leaves these unmarked. If our guesses are right, mark them and repeat:")
    for effect, group in groupby(sorted(unmarked, key=guess), guess):
        warn(f"  moorings {shlex.join(['mark', name, *group, '--as', MARK_OF[effect]])}")


@commands.command()
def call(
    tool: Annotated[str, Argument(help="The mcp_… name.")],
    arguments: Annotated[str, Argument(metavar="[JSON]", help="An object.")] = "{}",
    as_json: Annotated[bool, Option("--json", hidden=True)] = True,
) -> None:
    """Call a tool and print its raw result."""
    given = parse_arguments(arguments)

    def waiting(approval: "ApprovalRequest") -> None:
        warn(f"Waiting for approval: moorings approvals allow {approval.id}")

    result = ask(lambda hub: hub.tools.run(tool, given, waiting, os.getcwd()))
    print_json(result)
    raise typer.Exit(1 if result.get("isError") else 0)


@commands.command()
def why(
    tool: Annotated[str, Argument(help="The mcp_… name, or the server's own.")],
    app: Annotated[str, Option("--app", metavar="APP", help="As in `moorings apps list`.")],
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """Say why an app cannot see a tool."""
    folder = project and full_path(project)
    findings = ask(lambda hub: hub.offers.discover_and_explain(tool, app, warn, folder))
    if as_json:
        print_json(findings)
    else:
        for name, group in groupby(findings, lambda finding: finding.name):
            if name:
                say(name)
            for finding in group:
                say(f"{'  ' if name else ''}{finding.message} {_fix(finding)}")
    reasons = {finding.reason for finding in findings}
    raise typer.Exit(3 if "unknown" in reasons else 0 if reasons == {"visible"} else 1)


def _fix(finding: "Explanation") -> str:
    """With the command that does it, where there is one."""
    fix, server = finding.fix, finding.server or ""
    scope = finding.scope
    there = ["--app" if scope.kind == "apps" else "--project", scope.name] if scope else []
    words = {
        "off_in_scope": ["include", server, finding.tool or "", *there],
        "outside_toolsets": ["scope", *there, "--with", server],
        "switched_off": ["include", server, finding.tool or ""],
        "connector_off": ["enable", server],
        "held": ["changes", server],
    }.get(finding.reason)
    return f"{fix.removesuffix('.')}: moorings {shlex.join(words)}" if words else fix
