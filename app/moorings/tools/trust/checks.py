"""Whether a call that the policies allow can run, and whether it needs the user's approval."""

import hashlib
import json
from dataclasses import dataclass

from moorings.base.jsontypes import JsonObject
from moorings.connections.server_listing import fingerprint
from moorings.secrets.redaction import Redactor
from moorings.settings.model import ServerSettings
from moorings.tools.model import Tool
from moorings.tools.names import toolset_name
from moorings.tools.policies import Denial
from moorings.tools.trust.approvals import ApprovalOutcome, ApprovalRequest
from moorings.tools.trust.changes import watched
from moorings.tools.trust.grants import Grant
from moorings.tools.wrappers import WRAPPERS

_LONGEST_WAIT = 300


@dataclass(frozen=True)
class Refusal:
    """Why Moorings did not send a call."""

    for_model: str
    for_user: str  # the history keeps it, so it never quotes the request
    by_user: bool = False  # a choice of theirs, and no failure


_WHY_NOT = {
    ApprovalOutcome.DENIED: "the user denied it. Do not try it again unless they ask you to.",
    ApprovalOutcome.EXPIRED: (
        "it needs the user's approval, and no answer came in time. Tell the user that the request "
        "shows in Moorings, or with `moorings approvals list`, when you call it again."
    ),
    ApprovalOutcome.WITHDRAWN: (
        "the tool or its connector changed while the call waited for approval."
    ),
    ApprovalOutcome.NOBODY_TO_ASK: (
        "“{server}” is untrusted, so it needs the user's approval, and there is nobody to ask. "
        "Run the command in a terminal, or open Moorings (or run `moorings serve`), call again "
        "and answer there or with `moorings approvals allow ID`."
    ),
    ApprovalOutcome.TOO_MANY: (
        "too many of this app's calls are already waiting for the user's approval."
    ),
}
_FOR_THE_USER = {
    ApprovalOutcome.DENIED: "You denied it.",
    ApprovalOutcome.EXPIRED: "It waited for your approval, and got no answer in time.",
    ApprovalOutcome.WITHDRAWN: "The tool or its connector changed while the call waited.",
    ApprovalOutcome.NOBODY_TO_ASK: "It needed your approval, and Moorings had no way to ask you.",
    ApprovalOutcome.TOO_MANY: "Too many of this app’s calls were already waiting for you.",
}


def refusal(
    server: ServerSettings, tool: Tool, arguments: JsonObject, mistake: str | None
) -> Refusal | None:
    """Why no answer of the user's could let this call run."""
    if server.error:
        said = f"The connector “{server.name}” cannot run. {server.error}"
        return Refusal(said, said)
    required = WRAPPERS[tool.tool].required if tool.wraps else []
    if missing := [key for key in required if not arguments.get(key)]:
        mistake = f"{tool.name} needs the argument “{missing[0]}”."
    return Refusal(mistake, "Its arguments were not what the tool takes.") if mistake else None


def not_offered(tool: Tool, denial: Denial | None = None) -> Refusal:
    if denial and denial.refusal:
        names = {"connector": tool.server, "toolset": toolset_name(tool.server)}
        return Refusal(denial.refusal, denial.message.format(app="the app", scope="it", **names))
    said = f"{tool.name} was not run: it is no longer offered."
    return Refusal(said, "The tool was no longer offered to this app.")


def needs_approval(server: ServerSettings, tool: Tool) -> bool:
    return server.confirm_every_call or not (server.trusted or tool.is_surely_harmless)


def grant_for(app: str, server: ServerSettings, tool: Tool, redactor: Redactor) -> Grant:
    # Blanked, since the saved list that a sleeping server is known by is blanked too.
    sealed = [fingerprint(server), redactor.definition(watched(tool.definition))]
    if server.confirm_every_call:  # so that no earlier “always” or yes covers it
        sealed.append("every call")
    seal = hashlib.sha256(json.dumps(sealed, sort_keys=True).encode()).hexdigest()
    return Grant(app, server.name, tool.tool, seal)


def request_for(app: str, server: ServerSettings, tool: Tool, shown: JsonObject) -> ApprovalRequest:
    seconds = min(server.timeout, _LONGEST_WAIT)
    about = (tool.tool, tool.name, tool.description, tool.effect)
    return ApprovalRequest(app, server.name, *about, shown, seconds, server.confirm_every_call)


def why_not_run(tool: Tool, ending: ApprovalOutcome) -> Refusal:
    said = f"{tool.name} was not run: {_WHY_NOT[ending].format(server=tool.server)}"
    return Refusal(said, _FOR_THE_USER[ending], by_user=ending is ApprovalOutcome.DENIED)
