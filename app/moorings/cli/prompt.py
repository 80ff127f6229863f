"""Asks at the terminal for what a plan needs: confirmation, and the missing answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import typer

from moorings.base.errors import ChangedError, UsageError
from moorings.cli.session import pairs, plain, say, warn, warn_of_history
from moorings.system import system

if TYPE_CHECKING:
    from moorings.setup.inputs import Input

T = TypeVar("T")


class Prompt:
    def __init__(self, values: Iterable[str] | None = None, *, yes: bool) -> None:
        """`values` are those of `--set`. With `yes`, nothing is asked."""
        self.yes = yes
        self.can_ask = not yes and system.is_terminal(0)
        self.answers: dict[str, list[str]] = {}
        self._typed_secret = False  # at a prompt, so it is in no shell's history
        for each in values or ():
            ((key, value),) = pairs([each], "--set").items()
            self.answers.setdefault(key, []).append(value)

    def agrees(self, question: str, *, err: bool = False) -> bool:
        return self.yes or (self.can_ask and typer.confirm(question, err=err))

    def require(self, question: str, how_to_agree: str) -> None:
        """End the command unless the user agrees."""
        if not (self.yes or self.can_ask):
            raise UsageError(f"Nothing was changed. {how_to_agree}")
        if not self.agrees(question, err=True):
            raise typer.Exit(1)

    def fill_in(self, inputs: Iterable["Input"]) -> None:
        given = {key.lower() for key in self.answers}
        for each in inputs if self.can_ask else ():
            if each.is_missing and each.key.lower() not in given:
                self.answers[each.key] = [typer.prompt(plain(each.label), hide_input=each.secret)]
                self._typed_secret |= each.secret

    def on_stored(self, secret: str) -> None:
        if not self._typed_secret:
            warn_of_history(secret)

    def until_unchanged(self, show_ask_and_apply: Callable[[], T]) -> T:
        """At a terminal, start again whenever the source has changed since it was shown."""
        while True:
            try:
                return show_ask_and_apply()
            except ChangedError as error:
                if not self.can_ask:
                    raise
                warn(str(error))


def list_inputs(inputs: Sequence["Input"], write: Callable[[str], None] = say) -> None:
    if inputs:
        write("\nIt asks for:")
    for each in inputs:
        what = "a variable that is not set" if each.kind == "variable" else each.label
        facts = ["required" if each.required else "optional"]
        facts += ["secret"] if each.secret else []
        facts += ["already given"] if each.has_secret else []
        facts += [f"now {', '.join(each.given)}"] if each.given else []
        granted = f"your variable of that name, from your {each.found_in}"
        about = granted if each.granted else f"{what} ({'; '.join(facts)})"
        write(f"  {each.key}: {about}")
