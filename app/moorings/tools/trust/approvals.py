"""Calls that wait for the user's approval."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any

from moorings.base.commands import command
from moorings.base.errors import NotFoundError, UsageError
from moorings.base.events import Changed, EventBus
from moorings.base.jsontypes import JsonObject
from moorings.base.tasks import Tasks
from moorings.settings import undo
from moorings.tools.model import Effect
from moorings.tools.trust.grants import Grant, Grants

_MAX_WAITING = 20  # for each app, so that one in a loop cannot bury the others' requests


class Decision(StrEnum):
    ALLOW_ONCE = "allow-once"
    ALLOW_ALWAYS = "allow-always"
    DENY = "deny"


class ApprovalOutcome(StrEnum):
    ALLOWED = "allowed"
    DENIED = "denied"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"  # the call was cancelled, or what it asked about no longer holds
    NOBODY_TO_ASK = "nobody to ask"
    TOO_MANY = "too many"


@dataclass(frozen=True)
class ApprovalRequest:
    """One request, as it may be shown: its secrets are blanked."""

    app: str
    server: str
    tool: str  # the server's own name for it
    name: str  # mcp_<server>_<tool>
    description: str = field(repr=False)
    effect: Effect
    arguments: JsonObject
    seconds: float = field(repr=False)
    every_call: bool = False  # its connector asks each time, so “always” is no answer
    asked_at: float = field(default_factory=time.time)
    # Random, so that an id from an old list can never answer a newer request.
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def expires_at(self) -> float:
        return self.asked_at + self.seconds


@dataclass(frozen=True)
class ApprovalChanged:
    approval: ApprovalRequest
    outcome: ApprovalOutcome | None  # None when it has just been asked for


Alert = Callable[[ApprovalRequest], Coroutine[Any, Any, object]]


@dataclass(frozen=True)
class _Waiting:
    approval: ApprovalRequest
    grant: Grant  # what “always” would store
    still_applies: Callable[[], bool]
    ending: asyncio.Future[ApprovalOutcome]


class Approvals:
    def __init__(self, grants: Grants, events: EventBus) -> None:
        self.grants = grants
        self.alert: Alert | None = None  # None: nobody to ask
        self._events = events
        self._waiting: dict[str, _Waiting] = {}
        self._tasks = Tasks()

    @command
    async def report(self) -> tuple[ApprovalRequest, ...]:
        self.recheck()
        return self.waiting()

    def waiting(self) -> tuple[ApprovalRequest, ...]:
        """Oldest first."""
        return tuple(each.approval for each in self._open())

    async def ask(
        self,
        approval: ApprovalRequest,
        grant: Grant,
        still_applies: Callable[[], bool],
        on_waiting: Callable[[ApprovalRequest], None] | None = None,
    ) -> ApprovalOutcome:
        if self.alert is None:
            return ApprovalOutcome.NOBODY_TO_ASK
        if sum(each.app == approval.app for each in self.waiting()) >= _MAX_WAITING:
            return ApprovalOutcome.TOO_MANY
        loop = asyncio.get_running_loop()
        waiting = _Waiting(approval, grant, still_applies, loop.create_future())
        self._waiting[approval.id] = waiting
        timer = loop.call_later(approval.seconds, _end, waiting, ApprovalOutcome.EXPIRED)
        ending = ApprovalOutcome.WITHDRAWN
        try:
            self._tell(approval, None)
            self._tasks.spawn(self.alert(approval), "ask for an approval")
            if on_waiting:
                on_waiting(approval)
            ending = await waiting.ending
        finally:
            timer.cancel()
            del self._waiting[approval.id]
            self._tell(approval, ending)
        return ending

    @command
    async def answer(self, id: str, decision: Decision) -> ApprovalRequest:
        self.recheck()
        answered = next((each for each in self._open() if each.approval.id == id), None)
        if answered is None:
            raise NotFoundError(
                f"No call is waiting under “{id}”. It may have been answered or cancelled, "
                "or have run out of time."
            )
        if decision is Decision.ALLOW_ALWAYS:
            if answered.approval.every_call:
                raise UsageError(
                    f"“{answered.approval.server}” is set to ask before every call, so a call "
                    "can only be allowed once."
                )
            await self.grants.add(answered.grant)
            for each in self._open():
                if each.grant == answered.grant:
                    _end(each, ApprovalOutcome.ALLOWED)
        _end(
            answered,
            ApprovalOutcome.DENIED if decision is Decision.DENY else ApprovalOutcome.ALLOWED,
        )
        self._events.publish(Changed())
        return answered.approval

    @command
    async def revoke(self, id: str) -> Grant:
        grant = await self.grants.revoke(id)
        undo.remember(partial(self._give_back, grant), f"Took back “always” for {grant.tool}")
        self._events.publish(Changed())
        return grant

    async def _give_back(self, grant: Grant) -> None:
        await self.grants.add(grant)
        self._events.publish(Changed())

    def recheck(self) -> None:
        """Withdraw the requests that a change of settings or tools has overtaken."""
        for each in self._open():
            # The timer stands still while the machine sleeps; the clock does not.
            if time.time() > each.approval.expires_at:
                _end(each, ApprovalOutcome.EXPIRED)
            elif not each.still_applies():
                _end(each, ApprovalOutcome.WITHDRAWN)

    async def close(self) -> None:
        self.alert = None
        for each in self._open():
            _end(each, ApprovalOutcome.NOBODY_TO_ASK)
        await self._tasks.close()

    def _open(self) -> list[_Waiting]:
        return [each for each in self._waiting.values() if not each.ending.done()]

    def _tell(self, approval: ApprovalRequest, ending: ApprovalOutcome | None) -> None:
        self._events.publish(ApprovalChanged(approval, ending))
        self._events.publish(Changed())


def _end(waiting: _Waiting, ending: ApprovalOutcome) -> None:
    if not waiting.ending.done():
        waiting.ending.set_result(ending)
