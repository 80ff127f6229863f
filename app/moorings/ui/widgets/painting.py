"""How each control is drawn. Widgets and list rows share this, so that they look the same."""

from dataclasses import dataclass
from enum import Enum, auto
from time import monotonic

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, font, metrics, px, text_width
from moorings.ui.theme.icons import has_icon, paint_icon
from moorings.ui.theme.palette import Tone, avatar_color, ink_on

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter


class Look(Enum):
    PRIMARY = auto()
    PLAIN = auto()
    QUIET = auto()
    DANGER = auto()
    LINK = auto()


@dataclass(frozen=True)
class Badge:
    """What a pill says: a word, a shape and a colour."""

    text: str
    tone: Tone = Tone.NEUTRAL
    icon: str | None = None


@dataclass(frozen=True)
class Mark:
    """What an avatar shows: the icon if the library has it, else the title's initial."""

    title: str
    color: str | None = None
    icon: str | None = None


def placed(size: QSize, within: QRect, *, left: int = 0, right: int | None = None) -> QRect:
    """Centre a size vertically, with one edge at the given x."""
    x = left if right is None else right - size.width()
    return QRect(
        x, within.top() + (within.height() - size.height()) // 2, size.width(), size.height()
    )


def paint_box(
    painter: QPainter,
    rect: QRect | QRectF,
    radius: float,
    fill: str | None,
    border: str | None = None,
    width: float = 1,
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(border), width) if border else Qt.PenStyle.NoPen)
    inset = width / 2 if border else 0
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def paint_focus(painter: QPainter, rect: QRect, radius: float) -> None:
    paint_box(painter, rect, radius, None, colors().accent, 2)


def paint_text(
    painter: QPainter,
    rect: QRect,
    text: str,
    role: Type,
    color: str,
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """Draw one line, elided to fit."""
    line = " ".join(text[:1000].split())
    painter.setFont(font(role))
    painter.setPen(QColor(color))
    painter.drawText(
        rect, align, metrics(role).elidedText(line, Qt.TextElideMode.ElideRight, rect.width())
    )


def paint_name(painter: QPainter, rect: QRect, name: str, role: Type, color: str) -> None:
    """Names such as db-production and db-staging differ at the end, so the middle gives way."""
    shown = metrics(role).elidedText(name[:1000], Qt.TextElideMode.ElideMiddle, rect.width())
    paint_text(painter, rect, shown, role, color)


def button_size(text: str, icons: int = 0, *, small: bool = False) -> QSize:
    height = px(30 if small else 34)
    if not text:
        return QSize(height, height)
    width = text_width(text, Type.TAG if small else Type.STRONG)
    return QSize(width + px(26) + icons * px(18), height)


def paint_button(
    painter: QPainter,
    rect: QRect,
    text: str,
    look: Look = Look.PLAIN,
    *,
    icon: str | None = None,
    arrow: bool = False,
    small: bool = False,
    hovered: bool = False,
    focused: bool = False,
) -> None:
    c = colors()
    fill, border, ink = {
        Look.PRIMARY: (c.accent_hover if hovered else c.accent, None, c.on_accent),
        Look.PLAIN: (c.hover if hovered else c.surface, c.outline, c.text),
        Look.DANGER: (c.bad_wash if hovered else c.surface, c.outline, c.bad),
        Look.QUIET: (c.neutral_wash if hovered else None, None, c.text if hovered else c.muted),
        Look.LINK: (None, None, c.accent_hover if hovered else c.accent),
    }[look]
    paint_box(painter, rect, px(8), fill, border)
    if focused:
        paint_focus(painter, rect, px(8))
        if look is Look.PRIMARY:
            paint_box(painter, rect.adjusted(2, 2, -2, -2), px(6), None, c.on_accent, 1.5)
    glyph = QSize(px(16), px(16))
    if icon and not text:
        left = rect.left() + (rect.width() - glyph.width()) // 2
        paint_icon(painter, placed(glyph, rect, left=left), icon, ink)
        return
    inner = rect if look is Look.LINK else rect.adjusted(px(12), 0, -px(12), 0)
    if icon:
        paint_icon(painter, placed(glyph, rect, left=inner.left() - px(2)), icon, ink)
        inner = inner.adjusted(px(18), 0, 0, 0)
    if arrow:
        paint_icon(
            painter, placed(glyph, rect, right=inner.right() + px(4)), "mdi6.chevron-down", ink
        )
        inner = inner.adjusted(0, 0, -px(18), 0)
    role = Type.TAG if small else Type.STRONG
    paint_text(painter, inner, text, role, ink, LEFT if arrow else CENTER)


def switch_size() -> QSize:
    """With room around the track for the focus ring."""
    return QSize(px(34) + 8, px(20) + 8)


def paint_switch(painter: QPainter, rect: QRect, position: float, *, focused: bool) -> None:
    """Draw a switch whose knob is between 0 (off) and 1 (on)."""
    c = colors()
    track = QRectF(rect.adjusted(4, 4, -4, -4))
    fill, knob = (c.accent, c.on_accent) if position > 0.5 else (c.track, c.knob)
    paint_box(painter, track, track.height() / 2, fill)
    side = track.height() - 4
    left = track.left() + 2 + position * (track.width() - side - 4)
    paint_box(painter, QRectF(left, track.top() + 2, side, side), side / 2, knob)
    if focused:
        paint_focus(painter, rect, rect.height() / 2)


def pill_size(badge: Badge) -> QSize:
    return QSize(text_width(badge.text, Type.TAG) + px(32 if badge.icon else 18), px(22))


def paint_pill(painter: QPainter, rect: QRect, badge: Badge) -> None:
    ink = colors().ink(badge.tone)
    paint_box(painter, rect, rect.height() / 2, colors().wash(badge.tone))
    if badge.icon:
        glyph = placed(QSize(px(13), px(13)), rect, left=rect.left() + px(7))
        paint_icon(painter, glyph, badge.icon, ink)
    words = rect.adjusted(px(23 if badge.icon else 9), 0, 0, 0)
    paint_text(painter, words, badge.text, Type.TAG, ink)


def paint_avatar(painter: QPainter, rect: QRect, mark: Mark) -> None:
    fill = mark.color or avatar_color(mark.title)
    paint_box(painter, rect, rect.width() / 4, fill)
    if mark.icon and has_icon(mark.icon):
        inset = round(rect.width() * 0.22)
        paint_icon(painter, rect.adjusted(inset, inset, -inset, -inset), mark.icon, ink_on(fill))
    else:
        initial = next((letter for letter in mark.title if letter.isalnum()), "?")
        paint_text(painter, rect, initial.upper(), Type.NAME, ink_on(fill), CENTER)


def paint_progress(painter: QPainter, rect: QRect) -> None:
    """Draw one frame of a bar for work of unknown length."""
    radius = rect.height() / 2
    paint_box(painter, rect, radius, colors().info_wash)
    length = rect.width() / 3
    left = rect.left() - length + (monotonic() / 1.5 % 1) * (rect.width() + length)
    runner = QRectF(left, rect.top(), length, rect.height()).intersected(QRectF(rect))
    paint_box(painter, runner, radius, colors().accent)
