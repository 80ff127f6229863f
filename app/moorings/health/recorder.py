"""Records calls, checks and changes of status in the history."""

import contextlib
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, Status
from moorings.connections.services import ServerCrashed
from moorings.health.monitor import CheckRecord
from moorings.health.report import Report
from moorings.health.verdict import judge_call
from moorings.history.database import HistoryError
from moorings.history.model import (
    CallPayload,
    Event,
    EventKind,
    EventOutcome,
    LastStatus,
    NewEvent,
    StatusSpan,
)
from moorings.history.store import History
from moorings.sandbox.contacts import HostContacted
from moorings.tools.policies import Caller
from moorings.tools.router import Call, CallOutcome, CallRecord

_REJECTIONS = (Cause.UNAUTHORIZED, Cause.FORBIDDEN, Cause.RATE_LIMITED, Cause.SIGN_IN_REQUIRED)


def call_entry(record: CallRecord, moment: float) -> NewEvent:
    call, tool, outcome = record.call, record.tool, record.outcome
    fault, said = None, ""
    if outcome.cancelled:
        ending, message = EventOutcome.CANCELLED, "The caller cancelled it, or went away."
    elif refusal := outcome.refused:
        ending = EventOutcome.DENIED if refusal.by_user else EventOutcome.REFUSED
        message = refusal.for_user
    elif fault := outcome.blocked:
        ending, message, said = EventOutcome.ERROR, fault.message, outcome.start_of_text()
    elif fault := outcome.fault:
        ending = EventOutcome.ERROR if fault.cause in _REJECTIONS else EventOutcome.NO_ANSWER
        message = fault.message
    elif (fault := judge_call(call.arguments, outcome, tool)) or outcome.failed:
        ending, said = EventOutcome.ERROR, outcome.start_of_text()
        message = fault.message if fault else "The tool answered with an error."
    else:
        ending, message = EventOutcome.OK, ""
    event = Event(
        moment,
        EventKind.CALL,
        tool.server,
        ending,
        call.caller.app,
        tool.tool,
        round(record.ms, 1),
        cause=fault.cause if fault else "",
        message=message,
        said=said,
    )
    return NewEvent(
        event, CallPayload({"name": call.name, "arguments": call.arguments}, _raw(outcome))
    )


def missed_entry(call: Call, moment: float) -> NewEvent:
    """Its arguments are left out: with no connector, there is no `record` setting to ask."""
    message = "There is no such tool, or this app is not offered it."
    app = call.caller.app
    return NewEvent(
        Event(moment, EventKind.CALL, "", EventOutcome.REFUSED, app, call.name, 0, message=message)
    )


def check_entry(record: CheckRecord, moment: float) -> NewEvent:
    check, outcome, fault = record.check, record.outcome, record.fault
    answered = (outcome and outcome.fault is None) or (fault and fault.cause in _REJECTIONS)
    failure = EventOutcome.ERROR if answered else EventOutcome.NO_ANSWER
    event = Event(
        moment,
        EventKind.CHECK,
        record.server,
        failure if fault else EventOutcome.OK,
        tool=check.tool if check and outcome else "",
        ms=record.ms,
        cause=fault.cause if fault else "",
        message=fault.message if fault else "" if outcome else "It listed its tools.",
        said=outcome.start_of_text() if fault and outcome else "",
    )
    if check and outcome:
        request = {"name": check.tool, "arguments": check.arguments}
        return NewEvent(event, CallPayload(request, _raw(outcome)))
    return NewEvent(event, CallPayload(None, _as_json(fault)) if fault else None)


def state_entry(server: str, status: str, fault: Fault | None, moment: float) -> NewEvent:
    """With no `status`, it is a crash."""
    event = Event(moment, EventKind.STATE, server, status=status)
    if fault is None:
        return NewEvent(event)
    event = replace(event, ending=EventOutcome.ERROR, cause=fault.cause, message=fault.message)
    return NewEvent(event, CallPayload(None, _as_json(fault)))


def _raw(outcome: CallOutcome) -> JsonObject | None:
    if outcome.fault:
        return _as_json(outcome.fault)
    return outcome.result if outcome.error is None else {"error": outcome.error}


def _as_json(fault: Fault) -> JsonObject:
    return {"cause": fault.cause, "message": fault.message, "fix": fault.fix} | (
        {"detail": fault.detail} if fault.detail else {}
    )


class HistoryRecorder:
    """Only a host sees a connector all the time, so only a host counts its uptime."""

    def __init__(self, history: History, *, hosting: bool) -> None:
        self.last_statuses: dict[str, LastStatus] = {}
        self._history = history
        self._hosting = hosting
        self._seen: dict[str, tuple[Report, float]] = {}  # and since when that is uncounted

    async def load(self) -> None:
        with contextlib.suppress(HistoryError):  # the pages and `doctor` show that
            self.last_statuses = await self._history.last_statuses()

    def called(self, record: CallRecord) -> None:
        kept = CallRecord(_bare(record.call), record.tool, record.outcome, record.ms)
        self._history.add(partial(call_entry, kept, time.time()))

    def missed(self, call: Call) -> None:
        self._history.add(partial(missed_entry, _bare(call), time.time()))

    def checked(self, record: CheckRecord) -> None:
        self._history.add(partial(check_entry, record, time.time()))

    def crashed(self, event: ServerCrashed) -> None:
        self._history.add(partial(state_entry, event.server, "", event.fault, time.time()))

    def contacted(self, event: HostContacted) -> None:
        ending = EventOutcome.OK if event.allowed else EventOutcome.REFUSED
        message = f"{'Reached' if event.allowed else 'Its sandbox refused'} {event.host}."
        cause = "" if event.allowed else Cause.BLOCKED
        contact = Event(
            time.time(), EventKind.NETWORK, event.server, ending, cause=cause, message=message
        )
        self._history.add(partial(NewEvent, contact))

    def note(self, message: str) -> None:
        """Something that happened to Moorings or the computer."""
        self._history.add(
            partial(NewEvent, Event(time.time(), EventKind.STATE, "", message=message))
        )

    def changed(self, name: str, report: Report) -> None:
        now = time.time()
        before = self._seen[name][0] if name in self._seen else None
        self._count(name, now)
        self._seen[name] = (report, now)
        if report.status is Status.CONNECTING:
            if not (self._hosting and before and before.works):
                return  # a first start or another try, whose outcome says all
            self.last_statuses.pop(name, None)
        elif self._is_news(report, self.last_statuses.get(name)):
            message = report.fault.message if report.fault else ""
            self.last_statuses[name] = LastStatus(report.status, report.cause or "", now, message)
        else:
            return
        self._history.add(partial(state_entry, name, report.status, report.fault, now))

    def count_time(self, names: Collection[str], memory: Mapping[str, int]) -> None:
        """Book the time since the last count, and forget connectors that are not in `names`."""
        now = time.time()
        for name in self._seen.keys() & set(names):
            self._count(name, now, memory.get(name, 0))
        self._seen = {name: (each, now) for name, (each, _) in self._seen.items() if name in names}

    def skip_time(self) -> None:
        """The computer slept, so what has not been counted yet is unknown."""
        now = time.time()
        self._seen = {name: (report, now) for name, (report, _) in self._seen.items()}

    def _is_news(self, report: Report, last: LastStatus | None) -> bool:
        if last and (last.status, last.cause) == (report.status, report.cause or ""):
            return False
        # A command starts and stops servers as it goes, which is no news in itself.
        recovered = bool(last and last.status.is_problem and report.clears(last.cause))
        return self._hosting or report.status.is_problem or recovered

    def _count(self, name: str, now: float, memory: int = 0) -> None:
        if self._hosting and name in self._seen:
            report, since = self._seen[name]
            is_down = report.status.is_problem and report.has_ever_worked  # else it is being set up
            if (report.works or is_down) and not report.offline:
                self._history.add(partial(StatusSpan, name, report.status, since, now, memory))


def _bare(call: Call) -> Call:
    """While it waits to be written, a call must not keep the app's whole request alive."""
    return Call(call.name, call.arguments, Caller(call.caller.app))
