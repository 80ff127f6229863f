"""Totals for each bar of each period, kept up as events arrive, so that pages never scan."""

import math
import sqlite3
import struct
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from moorings.base.status import Cause, Status
from moorings.history.capping import storable
from moorings.history.model import (
    NOT_ERRORS,
    Bar,
    BarStatus,
    Event,
    EventKind,
    EventOutcome,
    Figures,
    Period,
    StatusSpan,
)

BINS = 136

_SHORTEST_MS = 0.1

_GROWTH = 1.12

_PACKED = struct.Struct(f"<{BINS}I")

_COUNTS = "calls, errors, passes, faults, healthy, connected, needs_you, failing, memory"

_TIMED = (Status.HEALTHY, Status.CONNECTED, Status.NEEDS_YOU, Status.FAILING)


def bin_of(ms: float) -> int:
    return min(BINS - 1, round(math.log(max(ms, _SHORTEST_MS) / _SHORTEST_MS, _GROWTH)))


def pack(counts: Sequence[int]) -> bytes:
    return _PACKED.pack(*counts) if any(counts) else b""


def total(packed: Iterable[bytes]) -> list[int]:
    counted = (_PACKED.unpack(each) for each in packed if len(each) == _PACKED.size)
    return list(map(sum, zip([0] * BINS, *counted, strict=True)))


def median(counts: Sequence[int]) -> float | None:
    running = list(accumulate(counts))
    return _SHORTEST_MS * _GROWTH ** bisect_left(running, running[-1] / 2) if running[-1] else None


@dataclass
class _Totals:
    calls: int = 0
    errors: int = 0
    passes: int = 0  # calls and checks that went well
    faults: int = 0  # those that show the connector itself to be at fault
    healthy: float = 0  # seconds, like the next three
    connected: float = 0
    needs_you: float = 0
    failing: float = 0
    memory: int = 0
    counts: list[int] = field(default_factory=lambda: [0] * BINS)


class Rollups:
    """Gathers one batch, so that each bar is read and written once."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._totals: dict[tuple[int, int, str], _Totals] = {}

    def count(self, event: Event) -> None:
        if event.kind in (EventKind.STATE, EventKind.NETWORK) or not event.server:
            return
        answered = event.tool and event.ending in (EventOutcome.OK, EventOutcome.ERROR)
        place = bin_of(event.ms) if answered and event.ms is not None else None
        for period in Period:
            totals = self._at(period, event.time, event.server)
            if event.kind is EventKind.CALL:
                totals.calls += 1
                totals.errors += event.ending not in NOT_ERRORS
            totals.passes += event.ok and bool(event.tool)
            totals.faults += bool(event.cause) and not Cause(event.cause).needs_user
            if place is not None:
                totals.counts[place] += 1

    def spend(self, stretch: StatusSpan) -> None:
        status = Status.FAILING if stretch.status is Status.DEGRADED else stretch.status
        if status not in _TIMED:
            return
        for period in Period:
            moment = stretch.start
            while moment < stretch.end:
                until = min(stretch.end, (moment // period.width + 1) * period.width)
                totals = self._at(period, moment, stretch.server)
                setattr(totals, status, getattr(totals, status) + until - moment)
                totals.memory = max(totals.memory, stretch.memory)
                moment = until

    def move(self, old: str, new: str) -> None:
        """Add one server's bars to another's, and delete them."""
        rows = self._connection.execute("SELECT width, start FROM rollups WHERE server = ?", [old])
        periods = {period.width: period for period in Period}
        for width, start in rows.fetchall():
            source, target = (self._at(periods[width], start, name) for name in (old, new))
            memory = max(source.memory, target.memory)
            counts = list(map(sum, zip(source.counts, target.counts, strict=True)))
            for key in vars(source).keys() - {"counts"}:
                setattr(target, key, getattr(target, key) + getattr(source, key))
            target.memory, target.counts = memory, counts
            del self._totals[width, start, old]
        self._connection.execute("DELETE FROM rollups WHERE server = ?", [old])

    def save(self) -> None:
        for key, totals in self._totals.items():
            *numbers, counts = vars(totals).values()
            self._connection.execute(
                f"INSERT OR REPLACE INTO rollups VALUES ({', '.join('?' * 14)})",
                (*key, *numbers, median(counts), pack(counts)),
            )

    def _at(self, period: Period, moment: float, server: str) -> _Totals:
        key = (period.width, int(moment // period.width) * period.width, storable(server))
        if key not in self._totals:
            row = self._connection.execute(
                f"SELECT {_COUNTS}, latencies FROM rollups"
                " WHERE width = ? AND start = ? AND server = ?",
                key,
            ).fetchone()
            self._totals[key] = totals = _Totals(*row[:-1]) if row else _Totals()
            totals.counts = total(row[-1:] if row else [])
        return self._totals[key]


def no_figures(period: Period, now: float) -> Figures:
    return Figures(tuple(map(Bar, period.starts(now))))


def figures(connection: sqlite3.Connection, period: Period, now: float) -> dict[str, Figures]:
    starts = period.starts(now)
    connection.row_factory = sqlite3.Row
    rows = defaultdict(list)
    for row in connection.execute(
        "SELECT * FROM rollups WHERE width = ? AND start BETWEEN ? AND ?",
        (period.width, starts[0], starts[-1]),
    ):
        rows[row["server"]].append(row)
    return {server: _figures(own, starts) for server, own in rows.items()}


def _figures(rows: list[sqlite3.Row], starts: Iterable[int]) -> Figures:
    bars = {
        row["start"]: Bar(row["start"], _seen(row), row["calls"], row["errors"], row["median_ms"])
        for row in rows
    }
    return Figures(
        bars=tuple(bars.get(start) or Bar(start) for start in starts),
        calls=sum(row["calls"] for row in rows),
        errors=sum(row["errors"] for row in rows),
        median_ms=median(total(row["latencies"] for row in rows)),
        up_seconds=sum(row["healthy"] + row["connected"] for row in rows),
        down_seconds=sum(row["failing"] + row["needs_you"] for row in rows),
        peak_memory=max(row["memory"] for row in rows),
    )


def _seen(row: sqlite3.Row) -> BarStatus:
    if row["failing"] or row["faults"]:
        return BarStatus.FAILING
    if row["needs_you"]:
        return BarStatus.WAITING
    if row["healthy"] or row["passes"]:
        return BarStatus.WORKING
    return BarStatus.LISTED if row["connected"] else BarStatus.NOTHING
