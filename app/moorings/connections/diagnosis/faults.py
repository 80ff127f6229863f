"""Turn what went wrong into a cause, a sentence and a fix."""

import re
import signal
from collections.abc import Sequence
from dataclasses import replace

from moorings.base.status import Cause, Fault, Remedy
from moorings.connections.diagnosis.errors import (
    error_line,
    find_in_log,
    find_kind,
    guess_kind,
    quoted,
)
from moorings.connections.diagnosis.stderr_patterns import recognise_exit
from moorings.settings.model import Endpoint

_WORD = re.compile(r"[\w.-]{3,}")
_UNEXPLAINED = (Cause.TIMEOUT, Cause.NOT_MCP, Cause.PROBE_FAILED, Cause.NO_TOOLS)
# Where to edit for a cause, on a local server and on a remote one.
_SETTINGS = {
    Cause.COMMAND_NOT_FOUND: ("command", "url"),
    Cause.NOT_MCP: ("args", "url"),
    Cause.UNREACHABLE: ("args", "url"),
    Cause.UNAUTHORIZED: ("env", "headers"),
    Cause.NO_TOOLS: ("env", "headers"),
    Cause.FORBIDDEN: ("env", "headers"),
    Cause.NOT_FOUND: ("args", "url"),
    Cause.TLS: ("args", "url"),
}
FORGOTTEN_SESSION = Fault(Cause.NOT_MCP, "The server has forgotten our session.", "Try again.")
# The setting is not quoted, since it may hold a password.
UNUSABLE_PROXY = Fault(
    Cause.UNREACHABLE,
    "Your proxy setting cannot be used.",
    "Set HTTPS_PROXY and ALL_PROXY to an http:// or https:// address, or unset them.",
)


def aimed(fault: Fault, endpoint: Endpoint) -> Fault:
    """Make an Edit button lead to the field that needs it."""
    if fault.remedy is not Remedy.EDIT or fault.setting:
        return fault
    local, remote = _SETTINGS.get(fault.cause, ("", ""))
    # Where the server's words repeat a value of ours, that is the place.
    words = set(_WORD.findall(fault.said))
    in_env, in_args = (
        len(words.intersection(_WORD.findall(" ".join(values))))
        for values in (endpoint.env.values(), endpoint.args)
    )
    if local in ("args", "env") and in_env != in_args:
        local = "env" if in_env > in_args else "args"
    return replace(fault, setting=local if endpoint.transport == "stdio" else remote)


def explain_exit(code: int | None, output: Sequence[str]) -> Fault:
    detail = "\n".join(output)
    by_itself = code is None or code >= 0  # or its error output says nothing of the cause
    if by_itself and (fault := recognise_exit(detail)):
        return fault
    line = error_line(detail)
    if by_itself and (found := guess_kind(line)):
        return found.fault(detail)
    said = f": {quoted(line).rstrip('.')}" if line else ""
    fix = "See its log for what it said last."
    return Fault(Cause.EXITED, f"The server {_ending(code)}{said}.", fix, Remedy.SHOW_LOG, detail)


def _ending(code: int | None) -> str:
    if code is None:
        return "closed its output"
    if code < 0:
        return f"was ended by a signal ({signal.strsignal(-code) or -code})"
    return f"stopped with exit code {code}" if code else "stopped by itself"


def explain_timeout(waiting_for: str, seconds: float, setting: str) -> Fault:
    message = f"The server did not {waiting_for} within {seconds:g} s."
    fix = f"See its log. If it is only slow, raise {setting} in its settings."
    return Fault(Cause.TIMEOUT, message, fix, Remedy.SHOW_LOG)


def explain_error_reply(doing: str, text: str) -> Fault:
    """The server answered the handshake or a list with an error, or with nonsense."""
    if (found := find_kind(text)) and found.kind.cause is not Cause.NOT_FOUND:
        return found.fault(text)
    message = f"The server could not {doing}."
    return Fault(Cause.NOT_MCP, message, "See its log and its own docs.", Remedy.SHOW_LOG, text)


def explain_by_log(fault: Fault, output: str) -> Fault:
    """Many servers answer vaguely or not at all, and write the real error to their stderr."""
    if fault.cause in _UNEXPLAINED and fault.remedy is not Remedy.RETRY:
        found = find_in_log(output)
        if found and found.kind.cause is not fault.cause:
            return found.fault(f"{fault.detail}\n{output}".strip())
    return fault
