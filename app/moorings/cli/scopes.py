"""scope, projects and keep."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moorings.base.errors import UsageError
from moorings.cli.session import (
    AsJson,
    ForApp,
    InProject,
    Name,
    advise_restarts,
    ask,
    full_path,
    one_scope,
    print_json,
    print_list,
    say,
)

if TYPE_CHECKING:
    from moorings.gateway.offers import ScopeReport
    from moorings.tools.scopes import ScopeName

commands = typer.Typer()

Listed = list[str] | None


@commands.command()
def scope(
    app: ForApp = None,
    project: InProject = None,
    only: Annotated[
        Listed, Option(metavar="NAME", help="These connectors, and no new ones.")
    ] = None,
    with_: Annotated[Listed, Option("--with", metavar="NAME", help="Give it one.")] = None,
    without: Annotated[Listed, Option(metavar="NAME", help="Leave one out.")] = None,
    all_: Annotated[bool, Option("--all", help="Every connector, new ones too.")] = False,
    read_only: Annotated[bool | None, Option(help="Only tools known to be read-only.")] = None,
    skill_on: Annotated[Listed, Option(metavar="ID", help="Switch a skill on.")] = None,
    skill_off: Annotated[Listed, Option(metavar="ID", help="Switch a skill off.")] = None,
    search: Annotated[bool | None, Option(help="Tool search, for an app.")] = None,
    pin: Annotated[Listed, Option(metavar="TOOL", help="Keep it listed with search.")] = None,
    unpin: Annotated[Listed, Option(metavar="TOOL", help="Put it behind search.")] = None,
    clear: Annotated[bool, Option("--clear", help="Take out all that narrows it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or change what an app, or every app in a project, may use."""
    if all_ and only:
        raise UsageError("Give either --all or --only.")
    if app is None and (search is not None or pin or unpin):
        raise UsageError("Search and pins are set for an app. Give --app.")
    name = one_scope(app, project)
    if clear:
        ask(lambda hub: hub.profiles.clear(name))
    if all_:
        ask(lambda hub: hub.profiles.give_all(name))
    if only:
        ask(lambda hub: hub.profiles.set_only(name, only))
    _switch(name, with_, skill_on, pin, on=True)
    _switch(name, without, skill_off, unpin, on=False)
    if read_only is not None:
        ask(lambda hub: hub.profiles.set_read_only(name, read_only))
    if search is not None:
        ask(lambda hub: hub.profiles.set_search(name.name, search))
    advise_restarts()
    report = ask(lambda hub: hub.offers.scope(name))
    print_json(report) if as_json else _print_scope(report)


def _switch(name: "ScopeName", servers: Listed, skills: Listed, pins: Listed, *, on: bool) -> None:
    def pin(tool: str) -> None:
        ask(lambda hub: hub.profiles.pin(name.name, tool, on))

    if servers:
        ask(lambda hub: hub.profiles.set_connectors(name, servers, on))
    if skills:
        ask(lambda hub: hub.profiles.switch_skills(name, skills, on))
    for tool in pins or ():
        pin(tool)


def _print_scope(report: "ScopeReport") -> None:
    later = "New ones reach it too." if report.only is None else "New ones do not reach it."
    say(f"{report.name} has {', '.join(report.connectors) or 'no connector'}. {later}")
    if report.read_only:
        say("It gets only tools that are known to be read-only.")
    if report.unmarked:
        say(f"{len(report.unmarked)} tools are left out as unmarked. See `moorings mark`.")
    for owner, switches in (*report.tools.items(), ("skills", report.skills)):
        if switches.include is not None:
            say(f"Of {owner}, only: {', '.join(switches.include) or 'none'}")
        elif switches.exclude:
            say(f"Of {owner}, off: {', '.join(switches.exclude)}")
    if report.search:
        say(f"It finds tools by search. Pinned: {', '.join(report.pinned) or 'none'}")


@commands.command()
def projects(as_json: AsJson = False) -> None:
    """List the projects that have rules, and those that apps have worked in."""
    found = ask(lambda hub: hub.offers.projects())
    rows = [
        (e.folder, "yes" if e.has_scope else "no", ", ".join(e.apps), ", ".join(e.connectors))
        for e in found
    ]
    headings = ("FOLDER", "SCOPE", "APPS", "CONNECTORS KEPT TO IT")
    print_list(found, as_json, headings, rows, "No app has told Moorings of a project yet.")


@commands.command()
def keep(
    name: Name,
    folders: Annotated[Listed, Argument(metavar="[FOLDER...]")] = None,
    anywhere: Annotated[bool, Option("--anywhere", help="Offer it everywhere again.")] = False,
) -> None:
    """Offer a connector only in some projects."""
    if bool(folders) == anywhere:
        raise UsageError("Give either folders or --anywhere.")
    paths = list(map(full_path, folders)) if folders else None
    ask(lambda hub: hub.profiles.keep_to_projects([name], paths))
    advise_restarts()
    say(f"{name} is offered {'only in ' + ', '.join(paths) if paths else 'everywhere'}.")
