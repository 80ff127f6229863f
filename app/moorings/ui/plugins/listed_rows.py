"""A marketplace's plugins, one card a row: a box to tick, what it is, and Install."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter

from moorings.sources.plugins.marketplaces.model import ListedPlugin
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets import painting
from moorings.ui.widgets.painting import Badge, Look, Mark, placed
from moorings.ui.widgets.row_view import RowDelegate, RowState, paint_card
from moorings.ui.widgets.selection import paint_tick_box

TICK = "tick"
ACTION = "action"
_HEIGHT = 60
_GAP = 6
_INSTALLED = Badge("Installed", Tone.GOOD, "mdi6.check-bold")
_UNUSABLE = Badge("Not usable", Tone.NEUTRAL, "mdi6.minus")


def action_for(plugin: ListedPlugin) -> str:
    """The label of its button, if it has one."""
    if plugin.installed or plugin.problem:
        return "Update" if plugin.has_update else ""
    return "Install"


@dataclass(frozen=True, slots=True)
class ListedRow:
    plugin: ListedPlugin
    origin: str  # its marketplace's title
    is_ticked: bool
    is_open: bool

    @property
    def key(self) -> str:
        return self.plugin.id

    @property
    def facts(self) -> str:
        plugin = self.plugin
        author = plugin.author and f"by {plugin.author}"
        return " · ".join(filter(None, (author, self.origin, plugin.category, plugin.brings)))

    @property
    def badge(self) -> Badge:
        return _INSTALLED if self.plugin.installed else _UNUSABLE

    @property
    def spoken(self) -> str:
        plugin = self.plugin
        state = {"Install": "", "Update": ": has an update"}.get(
            action_for(plugin), f": {self.badge.text}"
        )
        lines = (f"{plugin.title}{state}", self.facts, plugin.description, plugin.problem)
        return "\n".join(filter(None, lines))


class ListedDelegate(RowDelegate[ListedRow]):
    def row_size(self, row: ListedRow) -> QSize:
        return QSize(0, px(_HEIGHT) + px(_GAP))

    def controls(self, row: ListedRow, rect: QRect) -> dict[str, QRect]:
        if not (label := action_for(row.plugin)):
            return {}
        card = _card(rect)
        return {
            TICK: placed(QSize(px(32), px(32)), card, left=card.left() + px(6)),
            ACTION: placed(
                painting.button_size(label, small=True), card, right=card.right() - px(13)
            ),
        }

    def control_name(self, row: ListedRow, control: str) -> str:
        if control == TICK:
            return f"{row.plugin.title}, check box, {'ticked' if row.is_ticked else 'not ticked'}"
        return f"{action_for(row.plugin)} {row.plugin.title}, button"

    def paint_row(self, painter: QPainter, row: ListedRow, rect: QRect, state: RowState) -> None:
        c, card, plugin = colors(), _card(rect), row.plugin
        paint_card(painter, card, state, is_open=row.is_open)
        if controls := self.controls(row, rect):
            paint_tick_box(painter, controls[TICK], row.is_ticked, focused=state.focused == TICK)
            end = controls[ACTION]
            painting.paint_button(
                painter,
                end,
                action_for(plugin),
                Look.PRIMARY if plugin.has_update else Look.PLAIN,
                small=True,
                hovered=state.hovered == ACTION,
                focused=state.focused == ACTION,
            )
        else:
            end = placed(painting.pill_size(row.badge), card, right=card.right() - px(13))
            painting.paint_pill(painter, end, row.badge)
        avatar = placed(QSize(px(34), px(34)), card, left=card.left() + px(42))
        painter.setOpacity(0.5 if plugin.problem else 1)
        painting.paint_avatar(painter, avatar, Mark(plugin.title))
        painter.setOpacity(1)
        left = avatar.right() + px(12)
        line = QRect(left, avatar.top() - px(2), end.left() - left - px(12), px(20))
        painting.paint_name(painter, line, plugin.title, Type.NAME, c.text)
        facts = line.adjusted(text_width(plugin.title, Type.NAME) + px(10), px(1), 0, px(1))
        if facts.width() > px(60):
            painting.paint_text(painter, facts, row.facts, Type.SMALL, c.muted)
        line.translate(0, px(19))
        painting.paint_text(
            painter, line, plugin.description or plugin.problem, Type.SMALL, c.muted
        )


def _card(rect: QRect) -> QRect:
    return rect.adjusted(0, 0, 0, -px(_GAP))
