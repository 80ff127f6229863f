"""One page of the manual, in the window's type and colours."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QResizeEvent,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser

from moorings.ui.help.manual import ManualPage, anchor_of
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, font, px
from moorings.ui.widgets.tabbing import move_focus

LONGEST_LINE = 820
_HEADINGS = {1: Type.TITLE, 2: Type.HEADING}
_WHOLE_WIDTH = QTextLength(QTextLength.Type.PercentageLength, 100)


class ManualView(QTextBrowser):
    """It opens no link by itself."""

    def __init__(self) -> None:
        super().__init__()
        self.page: ManualPage | None = None
        self.setObjectName("manual")
        self.setAccessibleName("The manual")
        self.setOpenLinks(False)

    def show_page(self, page: ManualPage, anchor: str = "") -> None:
        self.page, document = page, self.document()
        document.setMarkdown(page.markdown)
        document.setDocumentMargin(px(10))
        for link, picture in page.pictures.items():
            picture.setDevicePixelRatio(self.devicePixelRatio())
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(link), picture)
        cursor = QTextCursor(document)
        cursor.beginEditBlock()  # or each change would lay the page out again
        for block in _blocks(document):
            _style_block(block)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _style_table(frame)
        cursor.endEditBlock()
        self._scroll_to(anchor)

    def scroll_to_position(self, position: int) -> None:
        self.document().size()  # Qt lays a long page out bit by bit, unless asked for this
        self.verticalScrollBar().setValue(position)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """A page is one stop for Tab, as a list is. Left and Right go from link to link."""
        return move_focus(self.window(), forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().focusNextPrevChild(event.key() == Qt.Key.Key_Right)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setViewportMargins(0, 0, max(0, self.width() - px(LONGEST_LINE)), 0)
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.page:
            position = self.verticalScrollBar().value()
            self.show_page(self.page)
            self.scroll_to_position(position)

    def _scroll_to(self, anchor: str) -> None:
        document = self.document()
        headings = (each for each in _blocks(document) if each.blockFormat().headingLevel())
        block = next((each for each in headings if anchor_of(each.text()) == anchor), None)
        self.setTextCursor(QTextCursor(block or document.begin()))
        top = document.documentLayout().blockBoundingRect(block).top() if block else 0
        self.scroll_to_position(round(top))


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _style_block(block: QTextBlock) -> None:
    c, cursor, shape = colors(), QTextCursor(block), block.blockFormat()
    level, is_code = shape.headingLevel(), shape.hasProperty(QTextFormat.Property.BlockCodeFence)
    if is_code:
        shape.setBackground(QColor(c.neutral_wash))
        shape.setNonBreakableLines(False)
    elif not cursor.currentTable():
        shape.setTopMargin(px(20 if level else 4 if block.textList() else 10))
        shape.setBottomMargin(px(4 if block.textList() else 10))
    shape.setLineHeight(px(3), QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    cursor.setBlockFormat(shape)
    for run in block.textFormats():
        look = run.format
        if look.isImageFormat():
            look = look.toImageFormat()
            look.setMaximumWidth(_WHOLE_WIDTH)
        elif level:
            look.clearProperty(QTextFormat.Property.FontSizeAdjustment)
            look.setFont(font(_HEADINGS.get(level, Type.NAME)))
        elif is_code or look.fontFixedPitch():
            look.setFont(font(Type.CODE))
        if look.isAnchor():
            look.setForeground(QColor(c.accent))
        cursor.setPosition(block.position() + run.start)
        cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
        cursor.setCharFormat(look)


def _style_table(table: QTextTable) -> None:
    shape = table.format()
    shape.setBorderCollapse(True)
    shape.setBorder(1)
    shape.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    shape.setTopMargin(px(8))
    shape.setBorderBrush(QColor(colors().outline))
    shape.setCellPadding(px(6))
    shape.setWidth(_WHOLE_WIDTH)
    table.setFormat(shape)
