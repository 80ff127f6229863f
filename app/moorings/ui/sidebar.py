"""The list of pages, how things stand, and the profile switcher."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from moorings.hub.snapshot import Snapshot
from moorings.ui.context import Context
from moorings.ui.dialogs.profile import NewProfileDialog, open_profile, profile_title
from moorings.ui.pages import PAGES
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.icons import paint_icon
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Button, add_menu_item
from moorings.ui.widgets.cards import Divider
from moorings.ui.widgets.choices import OneOf
from moorings.ui.widgets.labels import ElidedLabel, Label, key_name, plain_tooltip
from moorings.ui.widgets.layouts import STRETCH, column, holder, row
from moorings.ui.widgets.marks import Glyph, Logo
from moorings.ui.widgets.painting import (
    Badge,
    paint_box,
    paint_focus,
    paint_pill,
    paint_text,
    pill_size,
    placed,
)
from moorings.ui.widgets.tabbing import shows_focus
from moorings.ui.wording import serving, worst_status

_WORDS_FROM = 680  # in a narrower window the page needs the room, and the sidebar shows only icons
_NAME_FROM = 430  # of height
_ICONS_WIDTH = 56


class SidebarButton(Button):
    def __init__(self, label: str, icon: str, on_click: Callable[[], object]) -> None:
        super().__init__(label, on_click, icon=icon)
        self.attention = 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        return QSize(px(120), px(36))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, px(24))  # with large fonts in a small window

    def paint(self, painter: QPainter) -> None:
        c, rect, chosen = colors(), self.rect(), self.isChecked()
        if chosen:
            paint_box(painter, rect, px(8), c.surface, c.border)
        elif self.underMouse():
            paint_box(painter, rect, px(8), c.border)
        if shows_focus(self):
            paint_focus(painter, rect, px(8))
        glyph = placed(QSize(px(18), px(18)), rect, left=px(11))
        paint_icon(painter, glyph, self.glyph or "", c.accent if chosen else c.muted)
        if self.width() < px(_ICONS_WIDTH):
            if self.attention:
                dot = QRect(glyph.right() - px(2), glyph.top() - px(1), px(8), px(8))
                paint_box(painter, dot, px(4), c.bad)
            return
        words = rect.adjusted(px(38), 0, -px(8 if self.isCheckable() else 28), 0)
        if self.attention:
            badge = Badge(str(self.attention), Tone.BAD)
            pill = placed(pill_size(badge), rect, right=words.right())
            paint_pill(painter, pill, badge)
            words.setRight(pill.left() - px(4))
        role, ink = (Type.STRONG, c.text) if chosen else (Type.MEDIUM, c.muted)
        paint_text(painter, words, self.label, role, ink)


class ProfileButton(SidebarButton):
    def __init__(self, context: Context) -> None:
        title = profile_title(context.client.home.profile)
        super().__init__(title, "mdi6.account-circle-outline", self._ask)
        self._context = context
        self._menu = QMenu(self)
        self.setAccessibleName(f"Profile: {title}")
        self.setToolTip(plain_tooltip(self.accessibleName()))

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.width() < px(_ICONS_WIDTH):
            return
        arrows = placed(QSize(px(16), px(16)), self.rect(), right=self.width() - px(8))
        paint_icon(painter, arrows, "mdi6.unfold-more-horizontal", colors().muted)

    def _ask(self) -> None:
        self._context.client.start(self._offer())

    async def _offer(self) -> None:
        context, menu = self._context, self._menu
        names = await context.client.ask(lambda hub: hub.settings.profiles())
        menu.clear()
        for name in names:
            is_open = name == context.client.home.profile
            pick = partial(open_profile, context, name)
            add_menu_item(menu, profile_title(name), pick, ticked=is_open)
        menu.addSeparator()
        add_menu_item(menu, "New profile…", lambda: NewProfileDialog(context))
        menu.setMinimumWidth(self.width())
        menu.popup(self.mapToGlobal(QPoint(0, -menu.sizeHint().height() - px(4))))


class _StateLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._light = Glyph("mdi6.sync")
        self.words = ElidedLabel("", Type.SMALL, "muted")
        self.setLayout(row(self._light, self.words, STRETCH, gap=9, margins=(11, 3, 0, 3)))

    def say(self, badge: Badge) -> None:
        self._light.set_icon(badge.icon or "", badge.tone)
        self.words.setText(badge.text)
        self.setAccessibleName(badge.text)
        self.setToolTip(plain_tooltip(badge.text))


class Sidebar(QFrame):
    def __init__(
        self,
        context: Context,
        on_quit: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._buttons = {
            title: SidebarButton(title, page.icon, partial(context.open_page, title))
            for title, page in PAGES.items()
        }
        self._group = OneOf(self)
        self._group.set_buttons(list(self._buttons.values()))
        for number, button in enumerate(self._buttons.values(), start=1):
            button.setToolTip(plain_tooltip(f"{button.label} ({key_name(f'Ctrl+{number}')})"))
        self._status, self._serving = _StateLine(), _StateLine()
        self._status.say(Badge("Starting…", icon="mdi6.sync"))
        self._serving.say(serving(Snapshot()))
        self._name = Label("Moorings", Type.HEADING)
        self._head = holder(row(Logo(26), self._name, STRETCH, margins=(7, 10, 0, 16)))
        leave = SidebarButton("Quit Moorings", "mdi6.power", on_quit)
        leave.setToolTip(leave.label)
        foot = column(
            Divider(), 4, self._status, self._serving, 4, ProfileButton(context), leave, gap=0
        )
        parts = (self._head, *self._buttons.values(), STRETCH, foot)
        self._parts = column(*parts, gap=3)
        self.setLayout(self._parts)
        context.window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit(self.window().size())
        return False

    def _fit(self, window: QSize) -> None:
        has_words = window.width() >= px(_WORDS_FROM)
        full = max(min(px(196), 260), px(188))  # it gives a little to large fonts
        self.setFixedWidth(full if has_words else px(_ICONS_WIDTH))
        side = px(12 if has_words else 8)
        self._parts.setContentsMargins(side, px(16), side, px(14))
        self._head.setVisible(window.height() >= px(_NAME_FROM))
        for words in (self._name, self._status.words, self._serving.words):
            words.setVisible(has_words)

    def select(self, title: str) -> None:
        self._group.choose(self._buttons[title])

    def display(self, snapshot: Snapshot) -> None:
        for title, button in self._buttons.items():
            if (count := PAGES[title].attention(snapshot)) == button.attention:
                continue
            button.attention = count
            button.setAccessibleDescription(f"{count} to look at" if count else "")
            button.update()
        self._status.say(worst_status(snapshot))
        self._serving.say(serving(snapshot))
