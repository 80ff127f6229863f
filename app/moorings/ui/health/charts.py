"""The two small charts of a connector's row, and the key to the first."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLayout, QToolTip, QWidget

from moorings.history.model import Bar, BarStatus, Period
from moorings.ui.health.wording import SEEN, clock, compact
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.labels import ElidedLabel, Label
from moorings.ui.widgets.layouts import Flow, holder, row
from moorings.ui.widgets.painting import RIGHT, paint_box, paint_text
from moorings.ui.wording import counted

_FEWEST_BARS = 20
_WIDEST_BAR = 32
# Each has a shape of its own: the parts of the height that are filled, from the top.
_SHAPES = {
    BarStatus.WORKING: ((0.0, 1.0),),
    BarStatus.LISTED: ((0.45, 1.0),),
    BarStatus.WAITING: ((0.0, 0.22), (0.34, 1.0)),
    BarStatus.FAILING: ((0.0, 0.66), (0.78, 1.0)),
    BarStatus.NOTHING: ((0.8, 1.0),),
}


def paint_bar(painter: QPainter, place: QRectF, seen: BarStatus) -> None:
    c = colors()
    inks = {
        BarStatus.WORKING: c.good,
        BarStatus.LISTED: c.info,
        BarStatus.WAITING: c.warning,
        BarStatus.FAILING: c.bad,
    }
    for top, bottom in _SHAPES[seen]:
        part = place.adjusted(0, place.height() * top, 0, -place.height() * (1 - bottom))
        paint_box(painter, part, min(2, place.width() / 2), inks.get(seen, c.outline))


def bar_step(rect: QRect, count: int) -> int:
    """In whole pixels, or the bars would differ in width."""
    return min(max(2, rect.width() // count), px(_WIDEST_BAR))


def paint_bars(painter: QPainter, rect: QRect, bars: Sequence[Bar]) -> None:
    """Nothing is drawn for the time before a connector's first record."""
    first = next((n for n, bar in enumerate(bars) if bar.seen is not BarStatus.NOTHING), None)
    if first is None:
        paint_text(painter, rect, "Nothing recorded", Type.SMALL, colors().muted)
        return
    step = bar_step(rect, len(bars))
    width = step - (2 if step > 4 else 1)
    for place, bar in enumerate(bars[first:], first):
        left = rect.left() + place * step
        paint_bar(painter, QRectF(left, rect.top(), width, rect.height()), bar.seen)


def paint_latency(painter: QPainter, rect: QRect, bars: Sequence[Bar]) -> None:
    """From zero to the slowest median, so that a steady server draws a flat line."""
    known = [(place, bar.median_ms) for place, bar in enumerate(bars) if bar.median_ms]
    if not known:
        return
    slowest = max(ms for _, ms in known)
    points = [
        QPointF(
            rect.left() + rect.width() * (place + 0.5) / len(bars),
            rect.bottom() - rect.height() * ms / slowest,
        )
        for place, ms in known
    ]
    pen = QPen(QColor(colors().accent), 1.4 if len(points) > 1 else 4)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen)
    if len(points) > 1:
        painter.drawPolyline(points)
    else:
        painter.drawPoint(QPointF(points[0].x(), rect.center().y()))


class _Sample(QWidget):
    def __init__(self, seen: BarStatus) -> None:
        super().__init__()
        self._seen = seen
        self.setFixedSize(px(5), px(15))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_bar(painter, QRectF(self.rect()), self._seen)


def legend() -> Flow:
    keys = (row(_Sample(seen), Label(SEEN[seen], Type.SMALL, "muted"), gap=6) for seen in SEEN)
    return Flow(*map(holder, keys), gap=18)


def calls_legend() -> QLayout:
    return row(
        ElidedLabel("■ Answered", Type.SMALL, "accent"),
        ElidedLabel("■ Failed", Type.SMALL, "bad"),
        gap=14,
    )


class CallsChart(QWidget):
    """All calls over time, with the failed ones at the foot of each bar."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: Sequence[Bar] = ()
        self._period = Period.DAY
        self.setFixedHeight(px(124))

    def show_bars(self, bars: Sequence[Bar], period: Period) -> None:
        self._bars, self._period = bars, period
        calls, errors = sum(each.calls for each in bars), sum(each.errors for each in bars)
        self.setAccessibleName(f"Calls over time: {calls:,} in all, {errors:,} failed")
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            for bar, place in self._places():
                if place.left() <= event.x() < place.right():
                    failed = f"{counted(bar.calls, 'call')}, {bar.errors:,} failed"
                    QToolTip.showText(event.globalPos(), f"{clock(bar.start)}: {failed}", self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._bars:
            return
        c, area, top = colors(), self._area(), _round_up(max(each.calls for each in self._bars))
        with QPainter(self) as painter:
            for value, y in ((top, area.top()), (0, area.bottom())):
                painter.fillRect(QRect(area.left(), y, area.width(), 1), QColor(c.border))
                label = QRect(0, y - px(8), area.left() - px(8), px(16))
                paint_text(painter, label, compact(value), Type.SMALL, c.muted, RIGHT)
            for bar, place in self._places():
                for count, ink in ((bar.calls, c.accent), (bar.errors, c.bad)):
                    height = max(2.0, area.height() * count / top) if count else 0
                    part = place.adjusted(1, place.height() - height, -1, 0)
                    paint_box(painter, part, min(2, part.width() / 2), ink)
            times = QRect(area.left(), area.bottom() + px(4), area.width(), px(18))
            paint_text(painter, times, clock(self._first_start()), Type.SMALL, c.muted)
            paint_text(painter, times, "Now", Type.SMALL, c.muted, RIGHT)

    def _area(self) -> QRect:
        return self.rect().adjusted(px(46), px(8), 0, -px(24))

    def _first_start(self) -> int:
        return self._bars[0].start - max(0, _FEWEST_BARS - len(self._bars)) * self._period.width

    def _places(self) -> list[tuple[Bar, QRectF]]:
        area, count = self._area(), max(len(self._bars), _FEWEST_BARS)
        step, empty = area.width() / count, count - len(self._bars)
        return [
            (bar, QRectF(area.left() + place * step, area.top(), step, area.height()))
            for place, bar in enumerate(self._bars, empty)
        ]


def _round_up(count: int) -> int:
    """To the next number that an axis would show."""
    unit = 10 ** (len(str(count)) - 1)
    return int(next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= count))
