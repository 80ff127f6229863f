"""The commands for plugins and their skills."""

import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moorings.base.errors import ChangedError, MooringsError, UsageError
from moorings.cli.approvals import TRUST_WORDS, TrustWord
from moorings.cli.health import is_problem, print_report
from moorings.cli.prompt import Prompt, list_inputs
from moorings.cli.session import (
    AsJson,
    ask,
    each_step_once,
    print_json,
    print_list,
    print_table,
    say,
    warn,
)
from moorings.system import system

if TYPE_CHECKING:
    from moorings.sources.plugins.marketplaces.model import ListedPlugin
    from moorings.sources.plugins.model import ConnectPrompt, InstallResult

commands = typer.Typer()
plugin = typer.Typer(help="Packages of connectors and skills.")
commands.add_typer(plugin, name="plugin")

Name = Annotated[str, Argument(help="The plugin's name.")]
Ref = Annotated[str, Option("--ref", metavar="REF", help="A branch, tag or commit.")]
SkillIds = Annotated[
    list[str],
    Argument(metavar="PLUGIN:SKILL...", help="Or a plugin's name, for all of its skills."),
]
Connect = Annotated[bool, Option("--connect", help="Confirm all that it will run.")]
Values = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="An input. Repeat it for several values."),
]
Skipped = Annotated[
    list[str] | None, Option("--skip", metavar="NAME", help="Leave this connector off.")
]
Overrides = Annotated[
    list[str] | None,
    Option("--override", metavar="NAME", help="Let it take a name that is in use."),
]
Trust = Annotated[
    TrustWord | None, Option(help="How far to trust its connectors, as in `moorings trust`.")
]


class _Choices:
    def __init__(
        self, values: Values, off: Skipped, overrides: Overrides, trust: Trust, *, yes: bool
    ) -> None:
        self.prompt = Prompt(values, yes=yes)
        self.off, self.overrides, self.trust = off or [], overrides or [], trust
        self.are_given = bool(values or off or overrides or trust)
        if self.are_given and not (yes or self.prompt.can_ask):
            raise UsageError("--set, --skip, --override and --trust need --connect.")


@plugin.command()
def install(
    source: Annotated[
        str, Argument(help="NAME@MARKETPLACE, a folder, an archive or a git address.")
    ],
    connect: Connect = False,
    values: Values = None,
    ref: Ref = "",
    subfolder: Annotated[str, Option(metavar="PATH", help="Where in the source it is.")] = "",
    off: Skipped = None,
    overrides: Overrides = None,
    trust: Trust = None,
) -> None:
    """Install a plugin, and show what it will run. Nothing runs until you connect it."""
    choices = _Choices(values, off, overrides, trust, yes=connect)
    result = ask(
        lambda hub: hub.plugins.fetch(source, ref, subfolder, Path.cwd(), warn, ask=not connect)
    )
    _follow_up(result, choices)


@plugin.command()
def search(
    words: Annotated[list[str] | None, Argument(help="By default all are listed.")] = None,
    marketplace: Annotated[str, Option(metavar="NAME", help="Only in this one.")] = "",
    as_json: AsJson = False,
) -> None:
    """Search the marketplaces by name, description, author and category. It works offline."""
    found = ask(lambda hub: hub.marketplaces.search(" ".join(words or ()), marketplace))
    if as_json:
        print_json(found)
    elif found:
        rows = [
            (each.id, _state(each), textwrap.shorten(each.description, 80, placeholder="…"))
            for each in found
        ]
        print_table(("PLUGIN", "STATE", "DESCRIPTION"), rows)
    elif ask(lambda hub: hub.marketplaces.report()):
        say("No plugin matches.")
    else:
        say("No marketplaces yet. To see the well-known ones, run: moorings marketplace list")


@plugin.command()
def show(
    name: Annotated[str, Argument(metavar="NAME@MARKETPLACE")],
    texts: Annotated[bool, Option("--texts", help="Print its skills' text too.")] = False,
) -> None:
    """Show what a marketplace's plugin would bring, without installing it."""
    from moorings.sources.plugins.marketplaces.model import NOT_REVIEWED

    progress = each_step_once()
    preview = ask(lambda hub: hub.marketplaces.preview(name, progress))
    say(f"{preview.format}, from {preview.source}")
    for server in preview.servers:
        say(f"\nConnector {server.key}. {server.where}:")
        say(textwrap.indent(f"{server.preview}\n{server.caution}".strip(), "    "))
    for skill in preview.skills:
        kind = "Command" if skill.is_command else "Skill"
        say(f"\n{kind} {skill.name}, about {skill.tokens:,} tokens: {skill.description}")
        if texts:
            say(textwrap.indent(preview.texts[skill.name], "    "))
    say("\n".join(["", *preview.unused, *preview.problems, NOT_REVIEWED]))


def _state(listed: "ListedPlugin") -> str:
    if listed.installed:
        return "update" if listed.has_update else "installed"
    return "unusable" if listed.problem else "-"


@plugin.command()
def update(
    name: Name,
    source: Annotated[str, Option("--from", metavar="SOURCE", help="A new source.")] = "",
    ref: Ref = "",
    connect: Connect = False,
    values: Values = None,
) -> None:
    """Fetch a plugin again. A connector whose command, address or variables changed asks anew."""
    choices = _Choices(values, None, None, None, yes=connect)
    cwd, asks = Path.cwd(), not connect
    if source:
        result = ask(
            lambda hub: hub.plugins.fetch(source, ref, "", cwd, warn, replacing=name, ask=asks)
        )
    else:
        result = ask(lambda hub: hub.plugins.update(name, warn, ref=ref, ask=asks))
    _follow_up(result, choices)


@plugin.command("connect")
def connect_(
    name: Name,
    values: Values = None,
    off: Skipped = None,
    overrides: Overrides = None,
    trust: Trust = None,
) -> None:
    """Confirm a plugin: start its connectors and serve its skills. A terminal asks first."""
    choices = _Choices(values, off, overrides, trust, yes=not system.is_terminal(0))
    choices.prompt.until_unchanged(lambda: _connect(name, choices, turns_on=True))


@plugin.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the plugins, with their connectors and skills."""
    plugins = ask(lambda hub: hub.plugins.report(warn))
    if as_json:
        print_json(plugins)
    elif not plugins:
        say("No plugins yet.")
    else:
        rows = [
            (p.name, p.version or "-", p.status, ",".join(p.servers), len(p.skills))
            for p in plugins
        ]
        print_table(("NAME", "VERSION", "STATUS", "CONNECTORS", "SKILLS"), rows)
        if newer := [each.name for each in plugins if each.has_update]:
            warn(f"These have updates: {', '.join(newer)}. Run: moorings plugin update NAME")


@plugin.command()
def skills(
    name: Annotated[str | None, Argument(help="One plugin; by default all.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the skills and commands, with their switches and what they cost in tokens."""
    found = ask(lambda hub: hub.plugins.skills(name))
    rows = [(s.id, s.kind, "on" if s.on else "off", s.listed_tokens, s.tokens) for s in found]
    headings = ("SKILL", "KIND", "SWITCH", "TOKENS LISTED", "TOKENS WHEN READ")
    print_list(found, as_json, headings, rows, "No skills yet.")


@plugin.command()
def include(ids: SkillIds) -> None:
    """Switch skills on."""
    ask(lambda hub: hub.plugins.switch_skills(ids, True))
    owners = {each.partition(":")[0] for each in ids}
    found = ask(lambda hub: hub.plugins.skills())
    for name in sorted(owners - {each.id.partition(":")[0] for each in found if each.on}):
        warn(f"No skill of {name} is served yet. Run: moorings plugin connect {name}")


@plugin.command()
def exclude(ids: SkillIds) -> None:
    """Switch skills off."""
    ask(lambda hub: hub.plugins.switch_skills(ids, False))


@plugin.command()
def remove(name: Name) -> None:
    """Remove a plugin, with its connectors, skills, data and secrets."""
    left = ask(lambda hub: hub.plugins.delete(name))
    say(f"Removed {name}.")
    if left:
        warn(f"Still in the keyring, until Moorings next starts: {', '.join(left)}.")


def _follow_up(result: "InstallResult", choices: _Choices) -> None:
    installed, previous = result.plugin, result.previous_version
    name, version = installed.name, installed.version
    if not result.changed:
        say(f"{name} is up to date.")
    elif previous is None:
        say(f"Installed {f'{name} {version}'.strip()} ({installed.format}).")
    else:
        say(f"Updated {name}{f' from {previous} to {version}' if previous != version else ''}.")
    if installed.marketplace and previous is None:
        from moorings.sources.plugins.marketplaces.model import NOT_REVIEWED

        say(NOT_REVIEWED)
    if not (installed.needs_you or choices.are_given):
        warn(*filter(None, [installed.damage, *installed.problems]))
        return
    choices.prompt.until_unchanged(lambda: _connect(name, choices, turns_on=False))
    say(f"This needs your confirmation. To confirm it, run: moorings plugin connect {name}")


def _show(prompt: "ConnectPrompt", trust: Trust) -> None:
    say(f"Its files are in {prompt.folder}")
    for server in prompt.servers:
        say(f"\nConnector {server.name}. {server.where}:")
        say(textwrap.indent(server.preview, "    "))
        if server.reach:
            say(f"  {server.reach}")
        say(f"  {TRUST_WORDS[trust or server.trust]}")
        if server.before:
            say("  You last confirmed:\n" + textwrap.indent(server.before, "    "))
        if server.caution:
            say(f"  {server.caution}")
        if server.clash and not server.overrides:
            say(f"  You have “{server.clash}”. To replace it, add --override {server.key}")
    list_inputs(prompt.plan.inputs)
    if skills := prompt.plugin.skills:
        say("\nSkills and commands:" if any(each.is_command for each in skills) else "\nSkills:")
    for skill in skills:
        say(f"  {skill.name}: {textwrap.shorten(skill.description, 100, placeholder='…')}")
    notes = [*filter(None, [*prompt.plugin.unused, prompt.plugin.damage, *prompt.plugin.problems])]
    say("\n".join(["", *notes, ""] if notes else [""]))


def _connect(name: str, choices: _Choices, *, turns_on: bool) -> None:
    """Return only if the user does not agree. An install or an update turns nothing back on."""
    from moorings.sources.plugins.model import Consent

    offer, prompt = ask(lambda hub: hub.plugins.prompt(name)), choices.prompt
    _show(offer, choices.trust)
    if not prompt.agrees("Connect now?"):
        return
    keys = {each.name: each.key for each in offer.servers}
    off = {keys.get(each, each) for each in choices.off}
    off |= {each.key for each in offer.servers if not (each.on or turns_on)}
    needed = {key for each in offer.servers if each.key not in off for key in each.inputs}
    prompt.fill_in(each for each in offer.plan.inputs if each.key in needed)
    overrides = [*(each.key for each in offer.servers if each.overrides), *choices.overrides]
    skills = turns_on or offer.plugin.skills_on is not False
    trust = dict.fromkeys(keys.values(), choices.trust) if choices.trust else {}
    consent = Consent(offer.plan.digest, frozenset(off), frozenset(overrides), skills, trust)
    try:
        reports = ask(
            lambda hub: hub.plugins.connect(
                name, consent, prompt.answers, os.getcwd(), prompt.on_stored
            )
        )
    except MooringsError as error:
        if not isinstance(error, ChangedError):
            warn(f"{name} still needs you. Try: moorings plugin connect {name} --set KEY=VALUE")
        raise
    for report in reports:
        print_report(report)
    if skills and (count := len(offer.plugin.skills)):
        say(f"{count} skill{' is' if count == 1 else 's are'} ready for your apps.")
    raise typer.Exit(1 if any(map(is_problem, reports)) else 0)
