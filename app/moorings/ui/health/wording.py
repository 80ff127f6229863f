"""Figures and times in words."""

from collections.abc import Sequence
from datetime import date, datetime

from moorings.history.model import Bar, BarStatus, Period
from moorings.ui.wording import counted, latency

NONE = "–"
PERIODS = {Period.HOUR: "1 hour", Period.DAY: "24 hours", Period.WEEK: "7 days"}
SEEN = {
    BarStatus.WORKING: "Working",
    BarStatus.LISTED: "Up, not proven",
    BarStatus.WAITING: "Needs you",
    BarStatus.FAILING: "Failing",
    BarStatus.NOTHING: "Unknown",
}


def clock(moment: float, *, seconds: bool = False) -> str:
    """The time, after the day unless that is today."""
    then = datetime.fromtimestamp(moment)
    day = "" if then.date() == date.today() else f"{then.day} {then:%b} "
    return f"{day}{then:%H:%M:%S}" if seconds else f"{day}{then:%H:%M}"


def share(part: float) -> str:
    """Never rounds to all or nothing what is not."""
    if part in (0, 1):
        return f"{part:.0%}"
    return f"{min(max(part, 0.001), 0.999):.1%}"


def size(count: float) -> str:
    if count >= 1e9:
        return f"{count / 1e9:.1f} GB"
    return f"{count / 1e6:.0f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"


def compact(number: int) -> str:
    if number < 100_000:
        return f"{number:,}"
    return f"{number / 1000:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"


def span_of(bars: Sequence[Bar], period: Period) -> str:
    if 0 < len(bars) < period.bars:
        return f"Since {clock(bars[0].start)}"
    return f"Last {PERIODS[period].removeprefix('1 ')}"


def describe_bar(bar: Bar, period: Period) -> str:
    end = datetime.fromtimestamp(bar.start + period.width)
    lines = [f"{clock(bar.start)} to {end:%H:%M}: {SEEN[bar.seen].lower()}"]
    if bar.seen is BarStatus.NOTHING:
        lines.append("Moorings was not running, or the connector was asleep or off")
    if bar.calls:
        lines.append(f"{counted(bar.calls, 'call')}, {bar.errors:,} failed")
    if bar.median_ms is not None:
        lines.append(f"Median {latency(bar.median_ms)}")
    return "\n".join(lines)
