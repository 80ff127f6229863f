"""Each connector's figures for a period, one row each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from moorings.base.status import Status
from moorings.history.model import Figures, Period
from moorings.ui.health.charts import bar_step, paint_bars, paint_latency
from moorings.ui.health.wording import NONE, compact, describe_bar, share, size
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets import painting
from moorings.ui.widgets.headings import SortHeadings
from moorings.ui.widgets.labels import plain_tooltip
from moorings.ui.widgets.painting import RIGHT, paint_text, placed
from moorings.ui.widgets.row_view import RowState
from moorings.ui.widgets.selection import MenuItem, SelectableDelegate, SelectableRows
from moorings.ui.wording import STATUSES, WORST_FIRST, latency

_FIGURES = {"Median": 70, "Calls": 58, "Errors": 62, "Crashes": 72, "Memory": 74}
_BESIDE_A_NAME = 700  # with less room than this, the names get a line of their own
_NAME_LINE = 26
_PADDING = 10
_SORTABLE = ("Connector", "Status", "Uptime", *_FIGURES)


@dataclass(frozen=True)
class HealthRow:
    key: str
    title: str
    status: Status
    period: Period
    figures: Figures
    memory: int | None
    crashes: int

    def rank(self, column: str) -> float | str:
        """What the column sorts by: names from A, and otherwise the worst or the most first."""
        figures = self.figures
        if column == "Connector":
            return self.title.casefold()
        return {
            "Status": WORST_FIRST.index(self.status),
            "Uptime": 2 if figures.uptime is None else figures.uptime,
            "Median": -(figures.median_ms or 0),
            "Calls": -figures.calls,
            "Errors": -figures.errors,
            "Crashes": -self.crashes,
            "Memory": -(self.memory or 0),
        }[column]

    @property
    def cells(self) -> dict[str, str]:
        figures = self.figures
        return {
            "Uptime": NONE if figures.uptime is None else share(figures.uptime),
            "Median": NONE if figures.median_ms is None else latency(figures.median_ms),
            "Calls": compact(figures.calls),
            "Errors": compact(figures.errors),
            "Crashes": compact(self.crashes),
            "Memory": size(self.memory) if self.memory else NONE,
        }

    @property
    def spoken(self) -> str:
        known = [f"{name} {text}" for name, text in self.cells.items() if text != NONE]
        if peak := self.figures.peak_memory:
            known.append(f"Most memory {size(peak)}")
        return f"{self.title}: {STATUSES[self.status].text}\n{', '.join(known)}"


def _is_one_line(width: int, name_width: int) -> bool:
    return width >= px(name_width + _BESIDE_A_NAME)


def _columns(rect: QRect, name_width: int) -> dict[str, QRect]:
    """Where names have a line of their own, the bars take their column."""
    line = rect.adjusted(px(_PADDING), 0, -px(_PADDING), 0)
    widths = {"Connector": name_width, "Status": 116, "Bars": 0, "Uptime": 68, "Latency": 100}
    if not _is_one_line(rect.width(), name_width):
        widths = {"Bars": 0, "Status": 108, "Uptime": 68}
    widths |= _FIGURES
    for spare in ("Latency", "Crashes", "Memory", "Median", "Uptime"):  # with little room
        if spare in widths and line.width() - px(sum(widths.values())) < px(150):
            del widths[spare]
    rest = line.width() - sum(map(px, widths.values()))
    places, left = {}, line.left()
    for name, width in widths.items():
        places[name] = QRect(left, line.top(), px(width) or rest, line.height())
        left += places[name].width()
    if "Connector" not in places:
        places["Bars"].adjust(0, 0, -px(16), 0)
    if "Latency" in places:
        places["Latency"].adjust(px(24), 0, 0, 0)
    return places


def _places(rect: QRect, name_width: int) -> dict[str, QRect]:
    """The cells of one row."""
    if _is_one_line(rect.width(), name_width):
        return _columns(rect, name_width)
    name = rect.adjusted(px(_PADDING), px(4), -px(_PADDING), px(_NAME_LINE) - rect.height())
    below = _columns(rect.adjusted(0, px(_NAME_LINE), 0, -px(6)), name_width)
    has_a_column = below["Bars"].width() >= px(name_width)
    figures = _columns(rect, name_width) if has_a_column else below
    return figures | {"Connector": name, "Bars": below["Bars"]}


class _Delegate(SelectableDelegate[HealthRow]):
    follows_width = True
    name_width = 124

    def row_size(self, row: HealthRow) -> QSize:
        return QSize(
            0, px(44 if _is_one_line(self.view.viewport().width(), self.name_width) else 58)
        )

    def tick_box(self, rect: QRect) -> QRect:
        return QRect()  # Ctrl and Shift select

    def paint_row(self, painter: QPainter, row: HealthRow, rect: QRect, state: RowState) -> None:
        c, places = colors(), _places(rect, self.name_width)
        if row is not self.view.rows[0]:
            rule = QRect(rect.left() + px(_PADDING), rect.top(), rect.width() - 2 * px(_PADDING), 1)
            painter.fillRect(rule, QColor(c.border))
        if (is_selected := row.key in self.view.selected) or state.hovered:
            wash = c.info_wash if is_selected else c.hover
            painting.paint_box(painter, rect.adjusted(0, 2, 0, -1), px(8), wash)
        if state.focused:
            painting.paint_focus(painter, rect.adjusted(0, 2, 0, -1), px(8))
        name = places["Connector"].adjusted(0, 0, -px(10), 0)
        painting.paint_name(painter, name, row.title, Type.STRONG, c.text)
        badge, status = STATUSES[row.status], places["Status"]
        pill = placed(painting.pill_size(badge), status, left=status.left())
        painting.paint_pill(painter, pill, badge)
        for chart, paint, height in (("Bars", paint_bars, 16), ("Latency", paint_latency, 18)):
            if area := places.get(chart):
                room = placed(QSize(area.width(), px(height)), area, left=area.left())
                paint(painter, room, row.figures.bars)
        for column, text in row.cells.items():
            ink = (
                c.muted
                if text in (NONE, "0")
                else c.bad
                if column in ("Errors", "Crashes")
                else c.text
            )
            if column in places:
                paint_text(painter, places[column], text, Type.BODY, ink, RIGHT)


class HealthTable(SelectableRows[HealthRow]):
    """As tall as its rows: the page around it scrolls, and only what shows is painted."""

    def __init__(self, actions: Callable[[list[HealthRow]], Sequence[MenuItem]]) -> None:
        self._painter = _Delegate()
        super().__init__("Health of each connector", self._painter, actions)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def columns(self, rect: QRect) -> dict[str, QRect]:
        """The places of the headings."""
        places = _columns(rect, self._painter.name_width)
        if "Connector" not in places:
            places["Connector"] = QRect(places["Bars"])
            places["Connector"].setWidth(px(78))
            places["Bars"].adjust(px(78), 0, 0, 0)
        return places

    def show_rows(self, rows: Sequence[HealthRow]) -> None:
        longest = max((text_width(row.title, Type.STRONG) for row in rows), default=0)
        name_width = min(max(124, longest * 100 // px(100) + 16), 480)
        if name_width != self._painter.name_width:
            self._painter.name_width = name_width
            self.doItemsLayout()
        self.set_rows(self.unmoved(rows))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # a list would keep it, and the page would stop scrolling under the pointer
        place = event.globalPosition().toPoint()
        QTimer.singleShot(0, self, lambda: self._follow_pointer(place))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            row = self.rows[index.row()]
            area = _places(self.visualRect(index), self._painter.name_width)["Bars"]
            bars = row.figures.bars
            place = (event.x() - area.left()) // bar_step(area, len(bars))
            if area.contains(event.pos()) and place < len(bars):
                text = plain_tooltip(describe_bar(bars[place], row.period))
                QToolTip.showText(event.globalPos(), text, self)
                return True
        return super().viewportEvent(event)

    def _follow_pointer(self, on_screen: QPoint) -> None:
        """The page has moved the table, so another row is under the pointer, or none."""
        if self.is_under_pointer:
            pointer = self.viewport().mapFromGlobal(on_screen)
            self._point_at(pointer if self.viewport().rect().contains(pointer) else None)

    def _fit(self) -> None:
        height = self._delegate.row_size(self.rows[0]).height() if self.rows else 0
        self.setFixedHeight(height * len(self.rows))


class Headings(SortHeadings):
    """The page moves these down as it scrolls, so that they stay in view."""

    def __init__(self, table: HealthTable, parent: QWidget) -> None:
        super().__init__(table.columns, _SORTABLE, ("Uptime", *_FIGURES), parent)
        self.span = ""  # the time that the bars cover

    def paint(self, painter: QPainter) -> None:
        c = colors()
        painter.fillRect(self.rect(), QColor(c.surface))
        for name, place in self.places(self.rect()).items():
            text = self.span if name == "Bars" else name
            if name not in _SORTABLE and text_width(text, Type.SMALL) <= place.width():
                paint_text(painter, place, text, Type.SMALL, c.muted)
