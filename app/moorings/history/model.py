"""What the history holds, and the figures that it gives."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, StrEnum
from typing import Any

from moorings.base.jsontypes import JsonObject
from moorings.base.status import Status
from moorings.settings.model import HistoryLimits, Settings

PRIVATE_SECONDS = 86_400  # how long a request and its result are kept


class EventKind(StrEnum):
    CALL = "call"
    CHECK = "check"
    STATE = "state"
    NETWORK = "network"  # a sandboxed server reached a host, or was refused it


class EventOutcome(StrEnum):
    OK = "ok"
    ERROR = "error"  # the server answered, with an error
    NO_ANSWER = "no_answer"
    REFUSED = "refused"  # by Moorings: the server never saw it
    DENIED = "denied"  # by the user, who was asked
    CANCELLED = "cancelled"


NOT_ERRORS = (EventOutcome.OK, EventOutcome.DENIED, EventOutcome.CANCELLED)


@dataclass(frozen=True)
class Event:
    time: float  # when it ended, in epoch seconds
    kind: EventKind
    server: str  # empty for what happened to Moorings itself
    ending: EventOutcome = EventOutcome.OK
    app: str = ""
    tool: str = ""
    ms: float | None = None
    status: str = ""  # the new one, for a change of state
    cause: str = ""
    message: str = ""  # our own sentence, which never quotes a request or a result
    said: str = ""  # how the server's error began: part of the result, and as private
    id: int = 0

    @property
    def ok(self) -> bool:
        return self.ending is EventOutcome.OK

    @property
    def is_crash(self) -> bool:
        """A connected server ended or went silent, whether or not its status changed."""
        return self.kind is EventKind.STATE and bool(self.server) and not self.status

    def as_json(self) -> JsonObject:
        moment = datetime.fromtimestamp(self.time).astimezone()
        is_denied = self.ending is EventOutcome.DENIED  # scripts know that as `refused`
        return {
            "time": moment.isoformat(timespec="milliseconds"),
            "kind": self.kind.value,
            "app": self.app or None,
            "server": self.server or None,
            "tool": self.tool or None,
            "ok": self.ok,
            "ms": self.ms,
            "error": None if self.ok else self.said or self.message,
            "outcome": (EventOutcome.REFUSED if is_denied else self.ending).value,
            "status": self.status or None,
            "cause": self.ending.value if is_denied else self.cause or None,
            "message": self.message or None,
        }


@dataclass(frozen=True)
class CallPayload:
    """The private part of an event."""

    request: Any
    result: Any


@dataclass(frozen=True)
class NewEvent:
    """An event on its way in, neither blanked nor capped yet."""

    event: Event
    exchange: CallPayload | None = None


@dataclass(frozen=True)
class StatusSpan:
    """A time during which a connector was seen to have one status."""

    server: str
    status: Status
    start: float
    end: float
    memory: int = 0  # bytes; 0 when it was not measured


@dataclass(frozen=True)
class LastStatus:
    """A connector's last status other than `connecting`, which outlasts the host."""

    status: Status
    cause: str
    since: float
    message: str = ""


@dataclass(frozen=True)
class EventFilter:
    kind: EventKind | None = None
    server: str | None = None
    app: str | None = None
    failed: bool = False
    words: str = ""
    after: int = 0  # an event's id


class Period(Enum):
    """How many bars there are, and the seconds in each."""

    HOUR = (60, 60)
    DAY = (48, 1800)
    WEEK = (56, 10_800)

    def __init__(self, bars: int, width: int) -> None:
        self.bars = bars
        self.width = width

    def starts(self, now: float) -> range:
        last = int(now // self.width) * self.width
        return range(last - (self.bars - 1) * self.width, last + 1, self.width)


class BarStatus(StrEnum):
    """The worst that was seen during one bar."""

    NOTHING = "unknown"  # Moorings was not running, or the connector was asleep or off
    LISTED = "listed"
    WORKING = "working"
    WAITING = "waiting"
    FAILING = "failing"


@dataclass(frozen=True)
class Bar:
    start: int
    seen: BarStatus = BarStatus.NOTHING
    calls: int = 0
    errors: int = 0
    median_ms: float | None = None


@dataclass(frozen=True)
class Figures:
    """One connector over one period."""

    bars: tuple[Bar, ...]
    calls: int = 0
    errors: int = 0
    median_ms: float | None = None
    up_seconds: float = 0
    down_seconds: float = 0
    peak_memory: int = 0

    @property
    def uptime(self) -> float | None:
        """The share of the time that is known."""
        known = self.up_seconds + self.down_seconds
        return self.up_seconds / known if known else None


@dataclass(frozen=True)
class HistoryOptions(HistoryLimits):
    notifications: bool = True
    recorded: frozenset[str] = frozenset()
    unrecorded: frozenset[str] = frozenset()  # connectors whose requests and results are not kept


def read_history_options(settings: Settings) -> HistoryOptions:
    recorded = frozenset(name for name, server in settings.servers.items() if server.record)
    return HistoryOptions(
        **vars(settings.preferences.history),
        notifications=settings.preferences.notifications,
        recorded=recorded,
        unrecorded=frozenset(settings.servers) - recorded,
    )
