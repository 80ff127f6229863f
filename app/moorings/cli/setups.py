"""export, and what `import` does with an exported file."""

import contextlib
import os
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moorings.base.phrases import counted, joined
from moorings.cli.prompt import Prompt
from moorings.cli.session import (
    advise_restarts,
    ask,
    each_step_once,
    fields_of,
    full_path,
    plain,
    print_json,
    print_table,
    say,
    warn,
)
from moorings.settings.references import seen_from

if TYPE_CHECKING:
    from moorings.setup.inputs import Input
    from moorings.sources.setups.importer import SetupPreview

commands = typer.Typer()


@commands.command()
def export(
    file: Annotated[str, Argument(metavar="FILE", help="Where to save it.")],
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this connector or plugin.")
    ] = None,
    scopes: Annotated[bool, Option(help="Include what apps and projects get.")] = True,
    dry_run: Annotated[bool, Option("--dry-run", help="Only print it.")] = False,
    yes: Annotated[bool, Option("--yes", help="Save it without asking.")] = False,
) -> None:
    """Save your set-up in one file, with no secret in it. `moorings import` takes it."""
    path, prompt = Path(full_path(file)), Prompt(yes=yes)

    def attempt() -> None:
        draft = ask(lambda hub: hub.exports.draft(only or None, scopes))
        say(draft.text)
        warn(*draft.warnings)
        warn("Read it before you pass it on: Moorings cannot spot every secret.")
        question = f"{'Write over' if path.exists() else 'Save it as'} {path}?"
        if dry_run or (prompt.can_ask and not prompt.agrees(question, err=True)):
            warn("Nothing was written.")
            return
        ask(lambda hub: hub.exports.save(path, only or None, scopes, draft.digest))
        parts = counted(len(draft.connectors), "connector"), counted(len(draft.plugins), "plugin")
        warn(f"Saved {joined(parts)} to {path}.")

    prompt.until_unchanged(attempt)


def import_setup(
    file: Path, picked: list[str] | None, prompt: Prompt, *, dry_run: bool, as_json: bool
) -> None:
    write, answers, typed = warn if as_json else say, prompt.answers, set(prompt.answers)
    for key in (each for each in typed if "/" in each or "\\" in each):  # a path of the file's
        prompt.answers[key] = [seen_from(os.getcwd(), each) for each in prompt.answers[key]]

    def look() -> "SetupPreview":
        return ask(lambda hub: hub.setups.preview(file, picked, answers))

    preview = look()
    _show(preview, picked, write)
    agreed = not dry_run and preview.changes_anything
    agreed = agreed and prompt.agrees(
        "Let these run? If not, they are added switched off", err=True
    )
    with _discarded_on_failure() as fetched:
        if agreed:
            _ask_for([each for each in preview.inputs if each.kind != "variable"], prompt)
            if preview.to_fetch:
                step = each_step_once()
                fetched |= ask(lambda h: h.setups.fetch(file, picked, answers, step))
            before, preview = preview, look()
            if fetched or (before.loosens, before.sends) != (preview.loosens, preview.sends):
                _show(preview, picked, write, after=before)
                agreed = prompt.agrees(
                    "Go on? If not, the new connectors are added switched off", err=True
                )
            _ask_for(list(preview.inputs) if agreed else [], prompt)
        digest = preview.digest if agreed else None
        result = ask(lambda h: h.setups.run(file, picked, answers, digest, dry_run, fetched))
    for each in preview.inputs if result.servers or result.plugins else ():
        if each.secret and each.key in typed and "${" not in "".join(prompt.answers[each.key]):
            warn(f"Warning: the value of {each.key} may still be in your shell's history.")
    names = list(result.to_check)
    checks = ask(lambda hub: hub.setups.check(names, each_step_once())) if names else []
    warnings = [*filter(None, fetched.values()), *result.warnings]
    if as_json:
        print_json(fields_of(result, without="to_check") | {"warnings": warnings, "checks": checks})
    else:
        warn(*(each for each in warnings if each not in preview.warnings))
        if checks:
            print_table(("NAME", "STATUS", ""), [(e.name, e.status, e.message) for e in checks])
        count = len(result.servers) + len(result.plugins)
        say(_ending(preview, count, agreed=agreed, dry_run=dry_run))
    if names:
        advise_restarts()
    raise typer.Exit(1 if result.failed else 0)


@contextlib.contextmanager
def _discarded_on_failure() -> Iterator[dict[str, str]]:
    """For the plugins that get fetched. Ctrl+C counts as a failure."""
    fetched: dict[str, str] = {}
    try:
        yield fetched
    except BaseException:
        if fetched:
            ask(lambda hub: hub.setups.discard(fetched))
        raise


def _show(
    preview: "SetupPreview",
    picked: list[str] | None,
    write: Callable[[str], None],
    after: "SetupPreview | None" = None,
) -> None:
    """With `after`, only what that did not have."""
    seen = {each.key: each.preview for each in after.entries} if after else {}
    for item in preview.entries:
        is_news = not after or (item.is_plugin and seen[item.key] != item.preview)
        if item.state != "same" and is_news and (picked is None or item.key in picked):
            text = "\n".join((item.preview, *item.notes))
            write(f"{item.name}: {textwrap.indent(text, '  ').lstrip()}")
    for start, lines, said in (
        ("Scopes: ", filter(None, [preview.scopes]), [preview.scopes] if after else ()),
        ("Loosens a guard: ", preview.loosens, after.loosens if after else ()),
        ("Sends a secret: ", preview.sends, after.sends if after else ()),
        ("", preview.warnings, after.warnings if after else ()),
    ):
        for line in (each for each in lines if each not in said):
            write(f"{start}{line}")
    if missing := [e.key for e in preview.inputs if not (e.given or e.granted or e.default)]:
        write(f"It asks for {joined(missing)}. `--set KEY=VALUE` answers in a script.")


def _ask_for(inputs: list["Input"], prompt: Prompt) -> None:
    """An empty answer leaves it for later."""
    for each in inputs if prompt.can_ask else ():
        if each.key in prompt.answers or each.has_secret:
            continue
        question = f"Let it read your {each.variable}, from your {each.found_in}?"
        if each.found_in and typer.confirm(plain(question), default=each.granted, err=True):
            prompt.answers[each.key] = [f"${{{each.variable}}}"]
        elif each.multiple and each.given:
            prompt.answers[each.key] = list(each.given)
        else:
            start = "".join(each.given[:1])
            typed = typer.prompt(
                plain(each.label), start, each.secret, show_default=bool(start), err=True
            )
            prompt.answers[each.key] = [typed]


def _ending(preview: "SetupPreview", count: int, *, agreed: bool, dry_run: bool) -> str:
    if not preview.changes_anything:
        return "All of it is here already."
    if dry_run:
        return "Nothing was written."
    if agreed:
        return f"Imported {count}."
    return f"Imported {count}, switched off. With --yes they are turned on, and the rest follows."
