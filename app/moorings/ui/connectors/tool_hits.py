"""The tools that match the Connectors page's search, under the connectors that do."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from moorings.hub.snapshot import Snapshot
from moorings.tools.model import Tool
from moorings.ui.connectors.rows import ConnectorList
from moorings.ui.hub_client import HubClient
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets import painting
from moorings.ui.widgets.cards import Caption
from moorings.ui.widgets.layouts import GUTTER, column
from moorings.ui.widgets.painting import Badge, placed
from moorings.ui.widgets.row_view import RowDelegate, RowState, RowView, paint_card

_MOST_HITS = 20
_PAUSE_MS = 120  # between keys
_HEIGHT = 54
_GAP = 6
_CONNECTORS_IN_VIEW = 3


@dataclass(frozen=True)
class HitRow:
    tool: Tool
    connector: str  # its title
    on: bool

    @property
    def key(self) -> str:
        return self.tool.name

    @property
    def source(self) -> str:
        return self.connector if self.on else f"{self.connector} · off"

    @property
    def spoken(self) -> str:
        return f"{self.tool.tool}: {self.source}\n{self.tool.description}"


class HitDelegate(RowDelegate[HitRow]):
    def row_size(self, row: HitRow) -> QSize:
        return QSize(0, px(_HEIGHT) + px(_GAP))

    def paint_row(self, painter: QPainter, row: HitRow, rect: QRect, state: RowState) -> None:
        c, card = colors(), rect.adjusted(0, 0, 0, -px(_GAP))
        paint_card(painter, card, state)
        source = Badge(row.source)
        pill = placed(painting.pill_size(source), card, right=card.right() - px(14))
        painting.paint_pill(painter, pill, source)
        left = card.left() + px(16)
        line = QRect(left, card.top() + px(8), pill.left() - left - px(12), px(20))
        ink = c.text if row.on else c.muted
        painting.paint_text(painter, line, row.tool.tool, Type.CODE_NAME, ink)
        line.translate(0, px(19))
        painting.paint_text(painter, line, row.tool.description, Type.SMALL, c.muted)


class WithToolHits(QWidget):
    """The list of connectors, and while the user searches, a list of tools below it."""

    found = Signal()  # other tools match now
    opened = Signal(str, str)  # a connector's name, and its own name for a tool

    def __init__(self, connectors: ConnectorList, client: HubClient) -> None:
        super().__init__()
        self._connectors = connectors
        self._client = client
        self._asked: tuple[object, ...] = ()
        self._query = ""
        self._tools: list[Tool] = []
        self._caption = Caption("Tools")
        self._list: RowView[HitRow] = RowView("Matching tools", HitDelegate())
        self._list.used.connect(lambda row, _: self.opened.emit(row.tool.server, row.tool.tool))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(lambda: client.start(self._find(self._query)))
        self.setLayout(
            column(connectors, self._caption, self._list, margins=(0, 0, 24 - GUTTER, 0))
        )
        self._caption.hide()
        self._list.hide()

    @property
    def is_empty(self) -> bool:
        return not self._connectors.rows and not self._list.rows

    def display(self, snapshot: Snapshot, query: str) -> None:
        self._query = query.strip()
        asked = (self._query, snapshot.semantic.state, *(c.tools for c in snapshot.connectors))
        if not self._query:
            self._tools, self._asked = [], ()
        elif asked != self._asked:
            self._asked = asked
            self._pause.start()
        rows = [
            HitRow(tool, connector.title, tool.offered and connector.settings.enabled)
            for tool in self._tools
            if (connector := snapshot.connector(tool.server))
        ]
        self._list.set_rows(rows)
        self._caption.setVisible(bool(rows))
        self._list.setVisible(bool(rows))
        shown = min(len(self._connectors.rows), _CONNECTORS_IN_VIEW)
        height = shown * self._connectors.sizeHintForRow(0) if rows else self.maximumHeight()
        self._connectors.setMaximumHeight(height)
        self._connectors.setVisible(height > 0)

    async def _find(self, query: str) -> None:
        hits = await self._client.ask(lambda hub: hub.search.find(query, _MOST_HITS))
        if query == self._query:
            self._tools = [hit.tool for hit in hits]
            self.found.emit()
