"""A connection's phase, the project that a copy of it works on, and how its requests fail."""

import time
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from moorings.base.errors import MooringsError
from moorings.base.jsontypes import JsonObject
from moorings.base.status import Fault, FaultError, Stage, StageResult

INTERNAL_ERROR = -32603  # as in the SDK, which this module must not load


class Phase(Enum):
    STOPPED = auto()  # turned off, or asleep
    STARTING = auto()
    READY = auto()
    FAILED = auto()


@dataclass(frozen=True)
class ConnectionState:
    phase: Phase = Phase.STOPPED
    fault: Fault | None = None  # kept while retrying, so that a failing server does not flicker
    installing: str | None = None  # the installer's latest line
    install_failed: bool = False
    stages: tuple[StageResult, ...] = ()
    warnings: tuple[str, ...] = ()
    session: int = 0  # counts the times that it has become ready


class StageClock:
    """Times the stages of one attempt to connect."""

    def __init__(self) -> None:
        self.results: tuple[StageResult, ...] = ()
        self._began = time.monotonic()

    def passed(self, stage: Stage) -> None:
        if all(result.stage is not stage for result in self.results):
            self._record(stage, ok=True)

    def failed(self) -> None:
        self._record(list(Stage)[min(len(self.results), 2)], ok=False)

    def _record(self, stage: Stage, *, ok: bool) -> None:
        began, self._began = self._began, time.monotonic()
        self.results += (StageResult(stage, ok, round((self._began - began) * 1000, 1)),)


@dataclass(frozen=True, eq=False)
class Workspace:
    """The project of one connected app, for servers that run a copy for each."""

    folder: Path
    roots: list[JsonObject] | None  # None when the app has none to give; kept current in place


class ServerError(MooringsError):
    """The server answered with a JSON-RPC error. That is still an answer."""

    def __init__(self, error: JsonObject) -> None:
        super().__init__(error.get("message") or f"The server answered error {error['code']}.")
        self.error = error


def refusal(message: str, code: int = INTERNAL_ERROR) -> ServerError:
    """Our no to a server's question. The server may show these words to a model or to the user."""
    return ServerError({"code": code, "message": message})


class NoAnswerError(FaultError):
    """The request got no answer."""

    def __init__(
        self, fault: Fault, *, may_have_run: bool, session_lost: bool = False, counts: bool = True
    ) -> None:
        super().__init__(fault)
        self.counts = counts  # against the server. Not if it had no fair chance to answer
        self.may_have_run = may_have_run
        self.session_lost = session_lost
