"""Short ways to lay widgets out, with lengths that grow with the font."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLayoutItem,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from moorings.ui.theme.fonts import px

Margins = int | tuple[int, int, int, int]
Item = QWidget | QLayout | int | None  # a number is a space; None is a stretch
STRETCH = None
GUTTER = 12  # the width of a scroll bar, which sits in a page's margin
_SHORT = 520


def is_short(widget: QWidget) -> bool:
    """Whether its window has few lines to give, as with a large font."""
    return widget.window().height() < px(_SHORT)


def column(*items: Item, gap: int = 8, margins: Margins = 0, grow: Item = None) -> QVBoxLayout:
    box = QVBoxLayout()
    _fill(box, items, gap, margins, grow)
    return box


def row(*items: Item, gap: int = 8, margins: Margins = 0, grow: Item = None) -> QHBoxLayout:
    box = QHBoxLayout()
    _fill(box, items, gap, margins, grow)
    return box


def holder(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, to show or hide it as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def swap(layout: QLayout, old: QWidget, new: QWidget) -> None:
    layout.replaceWidget(old, new)
    old.hide()
    old.deleteLater()


class Scroller(QScrollArea):
    """Content that scrolls up and down when it must, and never sideways."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.content = holder(layout)
        self.content.setObjectName("scrolled")
        self.setWidget(self.content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        keep_gutter(self)


def keep_gutter(area: QAbstractScrollArea) -> None:
    """Keep the scroll bar's room while it is hidden, so that content never shifts."""

    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)  # the style sheet hides a disabled bar
    bar.rangeChanged.connect(lambda lowest, highest: bar.setEnabled(highest > lowest))


class Stack(QStackedWidget):
    """One of several views, in the room that its neighbours leave. A view scrolls if it must.

    Qt's own asks for the room of its largest view, even a hidden one, and squeezes the rest.
    """

    def __init__(self, *views: QWidget) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for view in views:
            self.addWidget(view)

    def hasHeightForWidth(self) -> bool:
        return False


class Pair(QWidget):
    """Two parts side by side, or one over the other where the first would get less than `least`."""

    def __init__(
        self, first: QLayout, second: QLayout, *, least: int, gap: int = 12, across: bool = True
    ) -> None:
        """`across` is the likelier way. Turning after it is shown moves what is below it."""
        super().__init__()
        self._second = second
        self._least = px(least)
        self._box = row(first, second, gap=gap, grow=first)
        set_across(self._box, across)
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            set_across(self._box, self.width() - self._second.sizeHint().width() >= self._least)
        return super().event(event)


def set_across(box: QBoxLayout, is_across: bool) -> None:
    ways = QBoxLayout.Direction
    box.setDirection(ways.LeftToRight if is_across else ways.TopToBottom)


class Flow(QLayout):
    """A row that continues on the next line when it runs out of width."""

    def __init__(self, *widgets: QWidget, gap: int = 6) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._gap = px(gap)
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        size = QSize(0, 0)
        for item in self._items:
            size = size.expandedTo(item.sizeHint())
        return size

    def one_line_width(self) -> int:
        widths = [item.sizeHint().width() for item in self._items if not item.isEmpty()]
        return sum(widths) + self._gap * max(0, len(widths) - 1)

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _places(self, width: int) -> Iterator[tuple[QLayoutItem, QRect]]:
        x = y = 0
        for item in self._items:
            if item.isEmpty():
                continue
            size = item.sizeHint()
            if x and x + size.width() > width:
                x, y = 0, y + size.height() + self._gap
            yield item, QRect(QPoint(x, y), size)
            x += size.width() + self._gap


def _fill(box: QBoxLayout, items: tuple[Item, ...], gap: int, margins: Margins, grow: Item) -> None:
    box.setSpacing(px(gap))
    box.setContentsMargins(*map(px, (margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(px(item))
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
