"""Catalog entries as a grid of cards."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QListView

from moorings.base.visible_text import one_line
from moorings.sources.catalog.model import CatalogEntry
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.icons import paint_icon
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets import painting
from moorings.ui.widgets.labels import paint_excerpt
from moorings.ui.widgets.painting import Badge, Mark, placed
from moorings.ui.widgets.row_view import RowDelegate, RowState, RowView, paint_card

CONNECT = "connect"
OPEN = "open"
UPDATE = "update"
ABOUT = "about"
CARD_GAP = 12
_HEIGHT = 192
_NARROWEST = 250
_ADDED = Badge("Added", Tone.GOOD, "mdi6.check-bold")
_NOT_REVIEWED = Badge("Not reviewed", Tone.WARNING, "mdi6.alert-outline")
_VERIFIED = {"called": "Tested", "listed": "Partly tested", "documented": "Not tested"}
_LABELS = {CONNECT: "Connect", OPEN: "Open", UPDATE: "Update", ABOUT: "Why not?"}


def entry_mark(entry: CatalogEntry) -> Mark:
    return Mark(entry.title, entry.color, entry.icon)


@dataclass(frozen=True)
class EntryCard:
    entry: CatalogEntry
    added_as: str | None  # the name of the connector that came from it
    outdated: bool = False  # the catalog has a newer pin than that connector

    @property
    def key(self) -> str:
        return self.entry.id

    @property
    def control(self) -> str:
        if self.added_as:
            return UPDATE if self.outdated else OPEN
        return ABOUT if self.entry.unsupported or self.entry.restriction else CONNECT

    @property
    def badge(self) -> Badge | None:
        return _ADDED if self.added_as else None if self.entry.reviewed else _NOT_REVIEWED

    @property
    def terms(self) -> str:
        entry = self.entry
        if entry.unsupported:
            return "Cannot be added here"
        if entry.restriction:
            return "May refuse Moorings"
        # The Registry does not say whether an account is needed, but it does say who published.
        return f"From {entry.id.partition('/')[0]}" if "/" in entry.id else entry.access

    @property
    def place(self) -> Badge:
        if self.entry.transport == "stdio":
            return Badge("On this computer", icon="mdi6.laptop")
        return Badge("Online", icon="mdi6.cloud-outline")

    @property
    def verified(self) -> str:
        if not self.entry.reviewed:
            return ""
        if (reading := self.entry.reading) and reading.second_hand and not reading.confirmed:
            return "Address not confirmed"
        return _VERIFIED[self.entry.verified]

    @property
    def spoken(self) -> str:
        title = (
            f"{self.entry.title} ({self.badge.text.lower()})" if self.badge else self.entry.title
        )
        entry = self.entry
        facts = (
            title,
            entry.description,
            entry.maker_note,
            self.place.text,
            self.terms,
            self.verified,
        )
        lines = filter(None, (*facts, one_line(entry.tools_note, 200)))
        return "\n".join((*lines, "", entry.command_preview)).strip()


class EntryCardDelegate(RowDelegate[EntryCard]):
    def row_size(self, row: EntryCard) -> QSize:
        return self.view.gridSize()

    def controls(self, row: EntryCard, rect: QRect) -> dict[str, QRect]:
        control = row.control
        foot = self._foot(rect)
        size = painting.button_size(_LABELS[control], small=True)
        return {control: placed(size, foot, right=foot.right() + 1)}

    def control_name(self, row: EntryCard, control: str) -> str:
        return f"{_LABELS[control]} {row.entry.title}, button"

    def paint_row(self, painter: QPainter, row: EntryCard, rect: QRect, state: RowState) -> None:
        c = colors()
        card = rect.adjusted(0, 0, -px(CARD_GAP), -px(CARD_GAP))
        paint_card(painter, card, state)
        foot = self._foot(rect)
        avatar = QRect(foot.left(), card.top() + px(16), px(36), px(36))
        painting.paint_avatar(painter, avatar, entry_mark(row.entry))
        title = QRect(avatar.left() + px(48), avatar.top(), foot.width() - px(48), avatar.height())
        if badge := row.badge:
            pill = placed(painting.pill_size(badge), title, right=foot.right() + 1)
            painting.paint_pill(painter, pill, badge)
            title.setRight(pill.left() - px(6))
        _paint_pair(painter, title, (row.entry.title, Type.NAME, c.text), row.entry.maker_note)
        line = QRect(foot.left(), avatar.bottom() + px(12), foot.width(), px(18))
        paint_excerpt(painter, line, row.entry.description, Type.BODY, 2)
        line.translate(0, px(38))
        painting.paint_text(painter, line, row.entry.tools_note, Type.SMALL, c.muted)
        line.translate(0, px(19))
        paint_icon(
            painter,
            placed(QSize(px(14), px(14)), line, left=line.left()),
            row.place.icon or "",
            c.muted,
        )
        painting.paint_text(
            painter, line.adjusted(px(20), 0, 0, 0), row.place.text, Type.SMALL, c.muted
        )
        for control, button in self.controls(row, rect).items():
            hovered = state.hovered == control
            painting.paint_button(painter, button, _LABELS[control], small=True, hovered=hovered)
            foot.setRight(button.left() - px(8))
        _paint_pair(painter, foot, (row.terms, Type.SMALL, c.text), row.verified)

    def _foot(self, rect: QRect) -> QRect:
        width = rect.width() - px(CARD_GAP) - 2 * px(16)
        return QRect(rect.left() + px(16), rect.top() + px(_HEIGHT - 46), width, px(34))


def _paint_pair(painter: QPainter, rect: QRect, first: tuple[str, Type, str], second: str) -> None:
    """Two lines, or the first alone in the middle."""
    half = rect.height() // 2 if second else 0
    painting.paint_text(painter, rect.adjusted(0, 0, 0, -half), *first)
    painting.paint_text(painter, rect.adjusted(0, half, 0, 0), second, Type.SMALL, colors().muted)


class CardGrid(RowView[EntryCard]):
    """Each card has its gap on the right, so the grid goes `CARD_GAP` into the page's margin."""

    def __init__(self, name: str) -> None:
        super().__init__(name, EntryCardDelegate())
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(False)  # Qt would keep the first size through every resize
        self.setResizeMode(QListView.ResizeMode.Adjust)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 1
        columns = max(1, room // px(_NARROWEST + CARD_GAP))
        self.setGridSize(QSize(room // columns, px(_HEIGHT) + px(CARD_GAP)))
        super().resizeEvent(event)
