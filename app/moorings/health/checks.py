"""Runs one check of one server, and suggests calls that could serve as a check."""

import asyncio
import contextlib
import json
import os
import re
import time
from collections.abc import Iterable
from dataclasses import replace

from moorings.base.jsontypes import objects_in
from moorings.base.status import Cause, Fault, FaultError, Remedy, Stage, StageResult
from moorings.base.visible_text import one_line
from moorings.connections.connection import Connection
from moorings.connections.diagnosis.faults import explain_by_log
from moorings.connections.diagnosis.kinds import NO_FILE
from moorings.connections.state import NoAnswerError, Phase, ServerError
from moorings.health.network import Network, is_remote
from moorings.health.probe import first_missing, missing, paths_in
from moorings.health.proof import Proof
from moorings.health.recipes import Check, choose_check
from moorings.health.verdict import judge_check
from moorings.settings.model import HealthCall, ToolFilter
from moorings.settings.references import referenced
from moorings.tools.model import Effect, Tool
from moorings.tools.router import CallOutcome

_CHECK_SECONDS = 60
_SECONDS_FOR_STDERR = 0.05  # it comes down another pipe, so it can trail the answer
_ACCOUNT_KEYS = ("email", "emailAddress", "mailAddress", "login", "username", "displayName", "name")
_NOTHING_TO_WORK_ON = Fault(
    Cause.NOT_FOUND,
    "The server has no folder to work in.",
    "Add one to its arguments.",
    Remedy.EDIT,
    setting="args",
)

# Asking who we are needs the key to work; a ping often answers without using it.
_PROVES_THE_KEY = re.compile(
    r"whoami|self|(^|[_-])me$|user|account|profile|organi[sz]ation", re.IGNORECASE
)

_NAMES_THE_ACCOUNT = re.compile(r"(?i)whoami|self|(^|[_-])me$|current[_-]?user|user[_-]details")
_MOST_TRIED = 3
_PROVES_LITTLE = re.compile(r"ping|version|help|health|echo", re.IGNORECASE)


async def check_on_schedule(
    connection: Connection, proof: Proof, network: Network
) -> CallOutcome | None:
    """Pause while offline, if the server is remote or has shown that it needs the network."""
    if (proof.paused or is_remote(connection)) and await network.look():
        proof.paused, proof.known.passed_at = True, None
        return None
    known = proof.known
    before, worked = known.fault, known.passed_at or proof.paused
    outcome = await _call_stage(connection, proof)
    fault, known.fault = known.fault, before  # so that nobody sees it before we have looked
    cut_off = fault and fault.cause is Cause.UNREACHABLE and outcome and not outcome.fault
    proof.paused = bool(worked and cut_off and await network.look())
    if proof.paused:
        proof.stages = ()
    else:
        known.fault = fault
    return outcome


async def check_fully(connection: Connection, proof: Proof) -> CallOutcome | None:
    """Connect or list again, then make the health call."""
    proof.paused = False
    if connection.state.phase is not Phase.READY:
        with contextlib.suppress(NoAnswerError):  # the connection itself shows that fault
            await connection.connect()
            return await _call_stage(connection, proof)
        return None
    began = time.monotonic()
    try:
        await connection.relist()
    except FaultError as error:
        known = proof.known
        known.fault, known.refused_tool, known.passed_at = error.fault, None, None
        proof.stages = (_timed(Stage.LIST, False, began),)
        return None
    listed = _timed(Stage.LIST, True, began)
    outcome = await _call_stage(connection, proof)
    proof.stages = (listed, *(each for each in proof.stages if each.stage is Stage.CALL))
    return outcome


async def _call_stage(connection: Connection, proof: Proof) -> CallOutcome | None:
    listing, known, check = connection.listing, proof.known, proof.check
    listed = {tool.get("name") for tool in objects_in(listing.tools if listing else [])}
    proof.note = ""
    if check.call and check.is_lent and listed and check.call.tool not in listed:
        proof.note = f"It no longer has the tool “{check.call.tool}” that Moorings checks it with."
    if check.call is None or listing is None or listing.is_empty or proof.note:
        if not known.refused_tool:  # only a call can clear what a call showed
            known.fault, known.passed_at, proof.stages = None, None, ()
        return None
    began, outcome = time.monotonic(), None
    if check.call.tool in listed:
        outcome, fault = await _run(connection, check)
        fault = fault or await _lost_folder(connection, proof)
    else:
        message = f"The server has no tool “{check.call.tool}” for its health call."
        fault = Fault(Cause.PROBE_FAILED, message, "Choose another check.", Remedy.CHOOSE_CHECK)
    if outcome and outcome.fault is None:
        known.answered_at = time.time()
    known.fault, known.refused_tool, known.passed_at = fault, None, None if fault else time.time()
    proof.stages = (_timed(Stage.CALL, fault is None, began),)
    if fault:
        answer = fault.detail if connection.settings.record else ""
        connection.log.note(f"Health check failed: {fault.message} {answer}")
    elif outcome:
        known.has_worked = known.has_ever_worked = True
        proof.account = connection.log.clean(account_in(check.call.tool, outcome.text()))
    return outcome


async def _run(connection: Connection, check: Check) -> tuple[CallOutcome, Fault | None]:
    has_variables = referenced({"": [check.call and vars(check.call), *check.more]})
    if has_variables and (filled := connection.resolved):
        if check.is_lent:
            filled = replace(filled, health=None, trusted=True, tools=ToolFilter())
        again = choose_check(filled, connection.listing)
        check = again if again.call else check
    assert check.call
    for arguments in (check.call.arguments, *check.more):
        outcome, fault = await try_check(connection, replace(check.call, arguments=arguments))
        if not fault and check.empty and re.search(check.empty, outcome.text()):
            fault = _NOTHING_TO_WORK_ON
        if fault:
            break
    return outcome, fault


async def try_check(connection: Connection, call: HealthCall) -> tuple[CallOutcome, Fault | None]:
    """Make one health call, and judge its answer."""
    began = time.monotonic()
    outcome = await _make_call(connection, call)
    if (fault := judge_check(call, outcome)) is None:
        return outcome, None
    if blocked := connection.blocked(outcome.text() or fault.detail, began, fault.cause):
        return outcome, blocked
    if fault.cause in (Cause.PROBE_FAILED, Cause.TIMEOUT):
        await asyncio.sleep(_SECONDS_FOR_STDERR)
        fault = explain_by_log(fault, connection.log.since(began))
    if fault.cause in (Cause.PROBE_FAILED, Cause.UNAUTHORIZED):  # a key's file may be what is gone
        named = [each for each in paths_in(connection.endpoint) if each in fault.said]
        if await first_missing(named):
            fault = replace(NO_FILE, detail=fault.detail, said=fault.said)
    return outcome, connection.present(fault)


async def _lost_folder(connection: Connection, proof: Proof) -> Fault | None:
    """A server may go on answering its check after a folder that it was given has been moved."""
    if gone := await first_missing(proof.folders):
        return connection.present(missing(gone))
    if paths := paths_in(connection.endpoint):
        proof.folders = await asyncio.to_thread(lambda: tuple(filter(os.path.isdir, paths)))
    return None


def account_in(tool: str, answer: str) -> str:
    """The account that the answer to a tool such as `whoami` names, if any."""
    if _NAMES_THE_ACCOUNT.search(tool):
        for key in _ACCOUNT_KEYS:
            if found := re.search(rf'"{key}"\s*:\s*("(?:[^"\\]|\\.){{1,200}}")', answer[:5000]):
                with contextlib.suppress(ValueError):
                    return one_line(json.loads(found[1]), 80)
    return ""


async def _make_call(connection: Connection, check: HealthCall) -> CallOutcome:
    params = {"name": check.tool, "arguments": check.arguments}
    seconds = min(connection.settings.timeout or _CHECK_SECONDS, _CHECK_SECONDS)
    try:
        result = await connection.request(
            "tools/call", params, repeatable=False, check_seconds=seconds
        )
    except ServerError as error:
        return CallOutcome(error=error.error)
    except NoAnswerError as error:
        return CallOutcome(fault=error.fault)
    return CallOutcome(result=result)


def _timed(stage: Stage, ok: bool, began: float) -> StageResult:
    return StageResult(stage, ok, round((time.monotonic() - began) * 1000, 1))


def suggest_checks(tools: Iterable[Tool]) -> list[HealthCall]:
    """Read-only tools that need no arguments, the most telling first."""
    names = [
        tool.tool
        for tool in tools
        if tool.effect is Effect.READS
        and not tool.wraps
        and not tool.definition["inputSchema"].get("required")
    ]
    names.sort(
        key=lambda name: (bool(_PROVES_LITTLE.search(name)), not _PROVES_THE_KEY.search(name))
    )
    return [HealthCall(name) for name in names]


def worth_trying(suggestions: Iterable[HealthCall]) -> list[HealthCall]:
    """The few that may be tried in one go. A ping would pass with a dead key too."""
    return [each for each in suggestions if not _PROVES_LITTLE.search(each.tool)][:_MOST_TRIED]
