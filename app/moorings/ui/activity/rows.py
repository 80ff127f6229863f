"""The list of events: one to a row."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter

from moorings.apps.known import app_title
from moorings.base.status import Status
from moorings.history.model import Event, EventKind, EventOutcome
from moorings.hub.snapshot import Snapshot
from moorings.ui.health.wording import clock
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.theme.icons import paint_icon
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets import painting
from moorings.ui.widgets.painting import RIGHT, Badge, paint_name, paint_text, placed
from moorings.ui.widgets.row_view import RowDelegate, RowState
from moorings.ui.wording import DENIED, STATUSES, latency

_ENDINGS = {
    EventOutcome.OK: Badge("Answered", Tone.GOOD, "mdi6.check-bold"),
    EventOutcome.ERROR: Badge("Error", Tone.BAD, "mdi6.close-thick"),
    EventOutcome.NO_ANSWER: Badge("No answer", Tone.BAD, "mdi6.close-thick"),
    EventOutcome.REFUSED: Badge("Refused", Tone.WARNING, "mdi6.hand-back-left"),
    EventOutcome.DENIED: DENIED,
    EventOutcome.CANCELLED: Badge("Cancelled", Tone.NEUTRAL, "mdi6.stop"),
}
_PASSED = Badge("Passed", Tone.GOOD, "mdi6.check-bold")
_ALLOWED = Badge("Allowed", Tone.GOOD, "mdi6.check-bold")
_ICONS = {
    EventKind.CALL: "mdi6.arrow-top-right",
    EventKind.CHECK: "mdi6.heart-pulse",
    EventKind.STATE: "mdi6.swap-horizontal",
    EventKind.NETWORK: "mdi6.web",
}
_CHANGES = {
    Status.HEALTHY: "became healthy",
    Status.CONNECTED: "connected",
    Status.CONNECTING: "is reconnecting",
    Status.ASLEEP: "is asleep",
    Status.OFF: "was turned off or removed",
    Status.DEGRADED: "is degraded",
    Status.NEEDS_YOU: "needs you",
    Status.FAILING: "is failing",
}
_OWN_CALLERS = {"command line": "Command line", "moorings": "Moorings"}
_ROOM_FOR_COLUMNS = 560


def badge_of(event: Event) -> Badge | None:
    if event.is_crash:
        return Badge("Crashed", Tone.BAD, "mdi6.close-thick")
    if event.kind is EventKind.STATE:
        return STATUSES[Status(event.status)] if event.status else None
    if event.kind is EventKind.NETWORK and event.ok:
        return _ALLOWED
    return _PASSED if event.kind is EventKind.CHECK and event.ok else _ENDINGS[event.ending]


def connector_title(name: str, snapshot: Snapshot) -> str:
    """The history also remembers connectors that are gone."""
    connector = snapshot.connector(name)
    return connector.title if connector else name


def caller_title(app: str) -> str:
    return _OWN_CALLERS.get(app) or app_title(app)


def title_of(event: Event, connector: str) -> str:
    if event.is_crash:
        return f"{connector} crashed"
    if event.kind is EventKind.STATE:
        return (
            f"{connector} {_CHANGES[Status(event.status)]}"
            if event.status
            else event.message.rstrip(".")
        )
    if event.kind is EventKind.NETWORK:
        return connector
    return event.tool if event.kind is EventKind.CALL else f"Check of {connector}"


def route_of(event: Event, connector: str) -> str:
    if event.kind is EventKind.CALL:
        return " → ".join(filter(None, (caller_title(event.app), connector)))
    return event.tool


@dataclass(frozen=True)
class EventRow:
    event: Event
    connector: str  # its title
    is_open: bool

    @property
    def key(self) -> str:
        return str(self.event.id)

    @property
    def about(self) -> str:
        event = self.event
        said = event.said or (event.message if event.server or event.tool else "")
        return " · ".join(filter(None, (route_of(event, self.connector), said)))

    @property
    def spoken(self) -> str:
        event, badge = self.event, badge_of(self.event)
        ending = f": {badge.text}" if badge and event.kind is not EventKind.STATE else ""
        title = title_of(event, self.connector)
        return f"{clock(event.time, seconds=True)} {title}{ending}\n{self.about}".strip()


class EventDelegate(RowDelegate[EventRow]):
    def row_size(self, row: EventRow) -> QSize:
        return QSize(0, px(50))

    def controls(self, row: EventRow, rect: QRect) -> dict[str, QRect]:
        return {}

    def paint_row(self, painter: QPainter, row: EventRow, rect: QRect, state: RowState) -> None:
        c, event = colors(), row.event
        inner = rect.adjusted(px(10), 0, -px(10), 0)
        if row is not self.view.rows[0]:
            painter.fillRect(QRect(inner.left(), rect.top(), inner.width(), 1), QColor(c.border))
        if row.is_open or state.hovered:
            wash = c.info_wash if row.is_open else c.hover
            painting.paint_box(painter, rect.adjusted(0, 2, 0, -1), px(8), wash)
        if state.focused:
            painting.paint_focus(painter, rect.adjusted(0, 2, 0, -1), px(8))
        icon = placed(QSize(px(16), px(16)), inner, left=inner.left())
        paint_icon(
            painter,
            icon,
            _ICONS[event.kind] if row.about or event.server else "mdi6.anchor",
            c.muted,
        )
        inner.setLeft(icon.right() + px(12))

        day, _, moment = clock(event.time, seconds=True).rpartition(" ")
        when = _take(inner, text_width("00:00:00", Type.SMALL) + px(14))
        for line, text in zip(_lines(when, bool(day)), (moment, day), strict=True):
            paint_text(painter, line, text, Type.SMALL, c.muted, RIGHT)
        if rect.width() >= px(_ROOM_FOR_COLUMNS):
            took = latency(event.ms) if event.ms else ""
            paint_text(painter, _take(inner, px(64)), took, Type.SMALL, c.muted, RIGHT)
        if badge := badge_of(event):
            pill = placed(painting.pill_size(badge), inner, right=inner.right())
            painting.paint_pill(painter, pill, badge)
            inner.setRight(pill.left() - px(12))
        first, second = _lines(inner, bool(row.about))
        role = Type.CODE_NAME if event.kind is EventKind.CALL else Type.MEDIUM
        title = title_of(event, row.connector)
        if event.status and text_width(title, role) > first.width():
            title = row.connector  # the badge says the rest
        paint_name(painter, first, title, role, c.text)
        route = route_of(event, row.connector)
        if text_width(f"{route}…", Type.SMALL) > second.width():  # so the name's end would be cut
            paint_name(painter, second, route, Type.SMALL, c.muted)
        else:
            paint_text(painter, second, row.about, Type.SMALL, c.muted)


def _take(rect: QRect, width: int) -> QRect:
    """Cut a column off the right of `rect`."""
    rect.setWidth(rect.width() - width)
    return QRect(rect.right() + 1, rect.top(), width, rect.height())


def _lines(rect: QRect, two: bool) -> tuple[QRect, QRect]:
    middle = rect.center().y() + 1
    second = QRect(rect.left(), middle, rect.width(), px(18))
    return (second.translated(0, -px(18)) if two else rect), second
