"""A core that a command runs for itself has no window, so it asks at that command's terminal."""

import asyncio
import contextlib
import os
import sys
import threading
from concurrent.futures import Future

from moorings.base.errors import MooringsError, NotFoundError
from moorings.base.visible_text import visible, visible_json
from moorings.hub.hub import Hub
from moorings.system import system
from moorings.tools.trust.approvals import ApprovalRequest, Decision

_ANSWERS = dict.fromkeys(("y", "yes"), Decision.ALLOW_ONCE) | {"always": Decision.ALLOW_ALWAYS}


def ask_at_the_terminal(hub: Hub) -> None:
    async def ask(approval: ApprovalRequest) -> None:
        why, answers = f"is untrusted, and {approval.tool} may change things", "yes, always, No"
        if approval.every_call:
            why, answers = f"asks before every call, and this one is to {approval.tool}", "yes, No"
        question = (
            f"“{approval.server}” {why}.\n{visible_json(approval.arguments)}\nRun it? [{answers}] "
        )
        print(visible(question), end="", file=sys.stderr, flush=True)
        decision = _ANSWERS.get((await _read_line()).strip().lower(), Decision.DENY)
        with contextlib.suppress(NotFoundError):  # its time ran out at this very moment
            try:
                await hub.approvals.answer(approval.id, decision)
            except MooringsError as error:
                print(error, file=sys.stderr)
                await hub.approvals.answer(approval.id, Decision.DENY)

    if system.is_terminal(0):
        hub.approvals.alert = ask


async def _read_line() -> str:
    """On a daemon thread and unbuffered, so that an unanswered question cannot hold up the exit."""
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(os.read(sys.stdin.fileno(), 1024))
        except OSError:
            line.set_result(b"")

    threading.Thread(target=read, name="read an answer", daemon=True).start()
    return (await asyncio.wrap_future(line)).decode(errors="replace")
