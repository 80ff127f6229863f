"""A plan says what would run and what it asks for. Applying it takes the user's consent."""

import asyncio
import hashlib
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from moorings.base.errors import ChangedError, UsageError
from moorings.base.jsontypes import JsonObject, as_object
from moorings.base.visible_text import visible_json, visible_line
from moorings.settings.keys import keys_of
from moorings.settings.model import Endpoint
from moorings.setup.inputs import VARIABLE, Answers, Input, check_answers

T = TypeVar("T")

PREVIEWED = ("command", "args", "env", "cwd", "url", "headers")  # by `preview_of`
# With `preview_of` and the check, these are all the keys that send or read anything.
_ALSO_SHOWN = (*(key for key in keys_of(Endpoint) if key not in PREVIEWED), "sandbox")


@dataclass(frozen=True)
class Plan(Generic[T]):
    name: str  # of the connector or the plugin
    preview: str  # all that would be installed, run or contacted; never a secret's value
    digest: str  # differs whenever that does
    write: Callable[[Answers], Awaitable[T]] = field(repr=False, compare=False)  # for `apply` only
    inputs: tuple[Input, ...] = ()
    needs_consent: bool = True

    def check_consent(self, agreed_digest: str | None) -> None:
        if agreed_digest is None and self.needs_consent:
            raise UsageError(f"“{self.name}” is not reviewed. Read what it runs, then confirm.")
        if agreed_digest not in (None, self.digest):
            raise ChangedError.of(self.name)


async def apply(
    plan: Plan[T], answers: Answers, agreed_digest: str | None, cwd: str | None = None
) -> T:
    """Check the consent and the answers, then write. `plan` must be fresh from its source."""
    plan.check_consent(agreed_digest)
    checked = await asyncio.to_thread(check_answers, plan.name, plan.inputs, answers, cwd)
    return await plan.write(checked)


def digest_of(value: object) -> str:
    """Plugins' consents are stored in this form, so it must never change."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def quoted(word: object) -> str:
    """A word of a command line, to be read. A variable alone needs no quotes."""
    bare = VARIABLE.sub("x", str(word)).replace("\\", "/")
    return str(word) if shlex.quote(bare) == bare else shlex.quote(str(word))


def preview_of(entry: JsonObject, word: Callable[[Any], str] = quoted) -> str:
    """An entry's address and headers, or its command, variables and working folder."""
    if entry.get("url"):
        headers = as_object(entry.get("headers"))
        lines = [str(entry["url"]), *(f"{name}: {text}" for name, text in headers.items())]
    else:
        args = entry.get("args") or ()
        rest = map(word, args) if isinstance(args, list | tuple) else [str(args)]
        lines = [" ".join((word(entry.get("command") or ""), *rest))]
        lines += [f"with {name}={word(text)}" for name, text in as_object(entry.get("env")).items()]
        lines += [f"in {word(entry['cwd'])}"] if entry.get("cwd") else []
    return "\n".join(map(visible_line, lines))


def whole_preview(entry: JsonObject) -> str:
    """For an entry that someone else may have written."""
    more = (f"{k}: {visible_json(entry[k], None)}" for k in _ALSO_SHOWN if entry.get(k) is not None)
    return "\n".join((preview_of(entry), *check_line(entry), *more))


def check_line(entry: JsonObject) -> list[str]:
    """A check is a call that Moorings makes unasked, so it is part of what would run."""
    if not isinstance(health := entry.get("health"), dict) or not health.get("tool"):
        return []
    arguments = f" {visible_json(health['arguments'], None)}" if health.get("arguments") else ""
    return [f"checked by calling {visible_line(str(health['tool']))}{arguments}"]
