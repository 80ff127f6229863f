"""How one connector has been used, and how often each has crashed. These are read from events."""

import sqlite3
from bisect import bisect_left
from dataclasses import dataclass

from moorings.base.status import Status
from moorings.history.capping import storable
from moorings.history.model import NOT_ERRORS

_IS_CRASH = "kind = 'state' AND status = '' AND server != '' AND ending != 'ok'"


@dataclass(frozen=True)
class CallTotals:
    """Of one app, or of one tool."""

    name: str
    calls: int
    errors: int
    mean_ms: float | None  # of the calls that were answered


@dataclass(frozen=True)
class Usage:
    """One connector, over all the history that is kept. Each list has the most calls first."""

    since: float | None = None
    apps: tuple[CallTotals, ...] = ()
    tools: tuple[CallTotals, ...] = ()
    restarts: int = 0
    crashes: int = 0


def usage_of(connection: sqlite3.Connection, server: str) -> Usage:
    name = [storable(server)]
    apps, tools = (
        tuple(
            CallTotals(*row)
            for row in connection.execute(
                f"""SELECT {column}, count(*), sum(ending NOT IN {tuple(map(str, NOT_ERRORS))}),
                avg(CASE WHEN ending IN ('ok', 'error') THEN ms END) FROM events
                WHERE server = ? AND kind = 'call' GROUP BY 1 ORDER BY 2 DESC, 1""",
                name,
            )
        )
        for column in ("app", "tool")
    )
    since, restarts, crashes = connection.execute(
        f"""SELECT min(time), total(status = '{Status.CONNECTING}'), total({_IS_CRASH})
        FROM events WHERE server = ?""",
        name,
    ).fetchone()
    return Usage(since, apps, tools, int(restarts), int(crashes))


def crashes_since(connection: sqlite3.Connection, moment: float) -> dict[str, int]:
    """Ids follow time, so the first event of the period is found without reading the others."""

    def time_at(id: int) -> float:
        query = "SELECT time FROM events WHERE id >= ? ORDER BY id LIMIT 1"
        return float(connection.execute(query, [id]).fetchone()[0])

    (last,) = connection.execute("SELECT coalesce(max(id), 0) FROM events").fetchone()
    first = bisect_left(range(last), moment, key=time_at)
    rows = connection.execute(
        f"""SELECT server, count(*) FROM events INDEXED BY events_besides_calls
        WHERE id >= ? AND kind != 'call' AND time >= ? AND {_IS_CRASH} GROUP BY server""",
        (first, moment),
    )
    return dict(rows.fetchall())


def calls_by_tool(connection: sqlite3.Connection) -> dict[tuple[str, str], int]:
    query = "SELECT server, tool, count(*) FROM events WHERE kind = 'call' GROUP BY 1, 2"
    return {(server, tool): calls for server, tool, calls in connection.execute(query)}
