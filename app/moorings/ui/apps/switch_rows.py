"""What the tabs of an app's side panel share: their base, and rows with a switch."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from moorings.apps.tool_view import AppToolView
from moorings.ui.context import Context
from moorings.ui.pending_toggles import PendingToggles
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets import painting
from moorings.ui.widgets.painting import LEFT, RIGHT, Look, placed
from moorings.ui.widgets.row_view import WHOLE_ROW, RowDelegate, RowState, paint_rule
from moorings.ui.widgets.selection import SelectableDelegate, SelectableRows, paint_tick_box

NOTE = "note"
SWITCH = "switch"
_ONE_LINE_FROM = 400  # a list that is this wide has taken the page's place, and is short of height


class AppTab(QWidget):
    title: str
    view: AppToolView  # set before each `display`

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.toggles = PendingToggles(context.client, self.display)

    def display(self) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class SwitchRow:
    key: str
    title: str
    about: str
    on: bool
    note: str | None = None  # None where a note makes no sense
    is_code: bool = False
    more: str = ""  # only for the tooltip and screen readers
    is_broken: bool = False

    @property
    def spoken(self) -> str:
        state = f"{self.title}: {'on' if self.on else 'off'}"
        return "\n".join(filter(None, (state, self.about, self.more)))


class SwitchDelegate(RowDelegate[SwitchRow]):
    follows_width = True

    def row_size(self, row: SwitchRow) -> QSize:
        return QSize(0, self._height + px(18) * bool(row.note))

    @property
    def _is_one_line(self) -> bool:
        return self.view.viewport().width() >= px(_ONE_LINE_FROM)

    @property
    def _height(self) -> int:
        return px(36 if self._is_one_line else 54)

    def controls(self, row: SwitchRow, rect: QRect) -> dict[str, QRect]:
        line = QRect(rect.left(), rect.top(), rect.width(), self._height)
        switch = placed(painting.switch_size(), line, right=rect.right() + 1)
        if row.note is None:
            return {SWITCH: switch}
        size = painting.button_size("", small=True)
        return {NOTE: placed(size, line, right=switch.left() - px(2)), SWITCH: switch}

    def control_name(self, row: SwitchRow, control: str) -> str:
        if control == NOTE:
            return f"Note on {row.title}, button"
        return f"{row.title}, switch, {'on' if row.on else 'off'}"

    def paint_row(self, painter: QPainter, row: SwitchRow, rect: QRect, state: RowState) -> None:
        c, controls = colors(), self.controls(row, rect)
        paint_rule(painter, rect)
        painting.paint_switch(painter, controls[SWITCH], row.on, focused=state.focused == SWITCH)
        if NOTE in controls:
            painting.paint_button(
                painter,
                controls[NOTE],
                "",
                Look.QUIET,
                icon="mdi6.comment-text" if row.note else "mdi6.comment-plus-outline",
                hovered=state.hovered == NOTE,
                focused=state.focused == NOTE,
            )
        left = rect.left()
        if state.focused == WHOLE_ROW:
            painting.paint_focus(painter, rect, px(8))
            left += px(8)
        edge = min(place.left() for place in controls.values())
        line = QRect(left, rect.top() + px(8), edge - left - px(8), px(20))
        role = Type.CODE_NAME if row.is_code else Type.STRONG
        name, about = QRect(line), line.translated(0, px(19))
        if self._is_one_line:
            wanted = min(text_width(row.about, Type.SMALL), line.width() // 2)
            name.setWidth(min(text_width(row.title, role), line.width() - wanted - px(12)))
            about = line.adjusted(name.width() + px(12), 0, 0, 0)
        painting.paint_name(painter, name, row.title, role, c.text)
        ink, align = c.bad if row.is_broken else c.muted, RIGHT if self._is_one_line else LEFT
        painting.paint_text(painter, about, row.about, Type.SMALL, ink, align)
        if row.note:
            below = QRect(left, about.top() + px(18), rect.right() - left, px(20))
            painting.paint_text(painter, below, f"“{row.note}”", Type.SMALL, c.text)


class SelectableSwitches(SwitchDelegate, SelectableDelegate[SwitchRow]):
    view: SelectableRows[SwitchRow]
    has_boxes = False  # before anything is selected

    def tick_box(self, rect: QRect) -> QRect:
        is_shown = self.has_boxes or self.view.selected
        return QRect(rect.topLeft(), QSize(px(26), self._height)) if is_shown else QRect()

    def paint_row(self, painter: QPainter, row: SwitchRow, rect: QRect, state: RowState) -> None:
        if box := self.tick_box(rect):
            paint_tick_box(painter, box.adjusted(0, 0, -px(6), 0), row.key in self.view.selected)
        super().paint_row(painter, row, rect.adjusted(box.width(), 0, 0, 0), state)
