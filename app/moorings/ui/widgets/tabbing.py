"""The keyboard's focus: the order of Tab, its ring, and bringing what has it into view."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QFrame,
    QLayout,
    QScrollArea,
    QWidget,
)
from shiboken6 import isValid

from moorings.ui.theme.fonts import px

_SETTLE_MS = 30  # what replaces a control has no place yet
_pointer_came_last = False
_LAYOUT_MS = 50  # what has just been shown has no place yet
_LOADING_MS = 1000  # a page that has just opened still grows as its parts arrive


def move_focus(root: QWidget, forward: bool) -> bool:
    """Stand in for `focusNextPrevChild`, which Qt calls for Tab and for a control that has gone.

    Qt's own follows the order in which widgets were made. This follows the layout.
    """
    focused = root.window().focusWidget()
    if focused and not _is_usable(focused):
        Bookmark(focused).restore()
        return False
    stop = next(stops_after(focused or root, root, forward=forward), None)
    if stop:
        _land_on(stop, forward=forward)
    return True


def focus_first(root: QWidget) -> None:
    if stop := next(stops_after(root, root), None):
        _land_on(stop)


def stops_after(start: QWidget, root: QWidget, *, forward: bool = True) -> Iterator[QWidget]:
    """Each place in `root` where Tab stops, once round."""
    order = list(_in_layout_order(root))
    place = order.index(start) if start in order else 0
    others = order[place + 1 :] + order[:place]
    return filter(_is_stop, [*(others if forward else reversed(others)), order[place]])


class Bookmark:
    """A place for the focus to return to, even if the control there has since been removed."""

    def __init__(self, control: QWidget) -> None:
        self._lineage = [control, *ancestors(control)]
        self._name = _name(control)
        self._spot = _area(control).center()

    def restore(self) -> None:
        survivor = next(filter(_is_usable, self._lineage), None)
        if survivor is None:
            return
        survivor.setFocus()
        if survivor is not self._lineage[0]:
            QTimer.singleShot(_SETTLE_MS, survivor, lambda: self._find_heir(survivor))

    def _find_heir(self, survivor: QWidget) -> None:
        if survivor.window().focusWidget() is not survivor:
            return  # someone had a better place for it
        for group in (survivor, *ancestors(survivor)):
            if stops := list(stops_after(group, group)):
                min(stops, key=self._remoteness).setFocus()
                return

    def _remoteness(self, stop: QWidget) -> tuple[bool, int]:
        """A list that is built again has a new control of the same name. Otherwise, the nearest."""
        area, x, y = _area(stop), self._spot.x(), self._spot.y()
        across = max(area.left() - x, x - area.right(), 0)
        down = max(area.top() - y, y - area.bottom(), 0)
        return _name(stop) != self._name, across + down


def ancestors(widget: QWidget) -> Iterator[QWidget]:
    while not widget.isWindow() and (parent := widget.parentWidget()):
        yield (widget := parent)


def scroll_to(widget: QWidget) -> None:
    for each in ancestors(widget):
        if isinstance(each, QScrollArea):
            each.ensureWidgetVisible(widget)


def _land_on(stop: QWidget, *, forward: bool = True) -> None:
    stop.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    scroll_to(stop)


def _in_layout_order(widget: QWidget) -> Iterator[QWidget]:
    """Not through `children`: PySide loses track of Qt's inner widgets, such as scroll bars."""
    yield widget
    direct = Qt.FindChildOption.FindDirectChildrenOnly
    floating: list[QWidget] = [*widget.findChildren(QFrame, options=direct)]
    if widget.property("placesButtons"):  # by itself, with no layout
        floating += widget.findChildren(QAbstractButton, options=direct)
    scrolled = [widget.widget()] if isinstance(widget, QScrollArea) else []
    for child in dict.fromkeys((*_laid_out(widget.layout()), *scrolled, *floating)):
        if child and not (child.isHidden() or child.isWindow()):
            yield from _in_layout_order(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for index in range(layout.count() if layout else 0):
        if layout and (item := layout.itemAt(index)):
            widget = item.widget()
            yield from [widget] if widget else _laid_out(item.layout())


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return takes_tab and widget.isEnabled() and not widget.focusProxy()


def _is_usable(widget: QWidget) -> bool:
    if not isValid(widget):
        return False
    return widget.isWindow() or (widget.isEnabled() and widget.isVisibleTo(widget.window()))


def _name(widget: QWidget) -> str:
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def _area(widget: QWidget) -> QRect:
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def shows_focus(widget: QWidget) -> bool:
    return widget.hasFocus() and not _pointer_came_last


class InputWatcher(QObject):
    """Install it on a window's `QWindow`, which sees input before any widget, and little else."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        global _pointer_came_last
        if event.type() in (QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress):
            _pointer_came_last = event.type() == QEvent.Type.MouseButtonPress
            if focused := self._window.focusWidget():
                (
                    focused.viewport() if isinstance(focused, QAbstractScrollArea) else focused
                ).update()
        return False


def reveal(widget: QWidget) -> None:
    """Scroll as little as it takes to show the widget, or its top if it is too tall."""
    if area := next((each for each in ancestors(widget) if isinstance(each, QScrollArea)), None):
        for earlier in area.findChildren(_Follower):
            earlier.deleteLater()
        _Follower(widget, area)


class _Follower(QObject):
    def __init__(self, widget: QWidget, area: QScrollArea) -> None:
        super().__init__(widget)
        self._widget = widget
        self._area = area
        area.verticalScrollBar().rangeChanged.connect(self._scroll_soon)
        self._scroll_soon()
        QTimer.singleShot(_LOADING_MS, self, self.deleteLater)

    def _scroll_soon(self) -> None:
        QTimer.singleShot(_LAYOUT_MS, self, self._scroll)

    def _scroll(self) -> None:
        widget, area = self._widget, self._area
        if (content := area.widget()) and widget.isVisible():
            top, bar = widget.mapTo(content, QPoint()).y(), area.verticalScrollBar()
            enough = top + widget.height() + px(16) - area.viewport().height()
            bar.setValue(min(max(bar.value(), enough), top - px(8)))
