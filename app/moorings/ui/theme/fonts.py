"""Type and lengths. Both are written for a 13-pixel font, and grow with the system's."""

from enum import Enum
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QFontMetrics
from PySide6.QtWidgets import QApplication

from moorings.system import system

_DESIGN_SIZE = 13
_scale = 1.0


class Type(Enum):
    """A role for text: its size, its weight, and whether it is code."""

    TITLE = (22, QFont.Weight.Bold, False)
    HEADING = (17, QFont.Weight.Bold, False)
    NAME = (14, QFont.Weight.DemiBold, False)
    STRONG = (13, QFont.Weight.DemiBold, False)
    MEDIUM = (13, QFont.Weight.Medium, False)
    BODY = (13, QFont.Weight.Normal, False)
    SMALL = (12, QFont.Weight.Normal, False)
    TAG = (12, QFont.Weight.DemiBold, False)
    CODE = (12, QFont.Weight.Normal, True)
    CODE_NAME = (12, QFont.Weight.Bold, True)


def adopt_system_font() -> None:
    """Size everything from the application's font. Call before making any widget."""
    global _scale
    _scale = max(1.0, QFontInfo(QApplication.font()).pixelSize() / _DESIGN_SIZE)
    if system.preferred_font and QFontDatabase.hasFamily(system.preferred_font):
        QApplication.setFont(QFont(system.preferred_font))
    font.cache_clear()
    metrics.cache_clear()
    QApplication.setFont(font(Type.BODY))


def px(length: float) -> int:
    return round(length * _scale)


@cache
def font(role: Type) -> QFont:
    size, weight, is_code = role.value
    fixed = QFontDatabase.SystemFont.FixedFont
    chosen = QFontDatabase.systemFont(fixed) if is_code else QApplication.font()
    chosen.setPixelSize(px(size))
    chosen.setWeight(weight)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return chosen


@cache
def metrics(role: Type) -> QFontMetrics:
    return QFontMetrics(font(role))


def text_width(text: str, role: Type) -> int:
    # The advance is rounded, and a width that is a fraction short would elide the text.
    return metrics(role).horizontalAdvance(text) + 1
