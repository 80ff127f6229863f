"""The Help page: the manual that comes with Moorings, which needs no network."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl

from moorings.hub.snapshot import Snapshot
from moorings.ui.context import Context, Page
from moorings.ui.help.manual import CONTENTS, ManualPage, read_page, search
from moorings.ui.help.view import LONGEST_LINE, ManualView
from moorings.ui.theme.fonts import Type, px
from moorings.ui.widgets.buttons import Button, open_link
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import Label
from moorings.ui.widgets.layouts import GUTTER, STRETCH, column, row
from moorings.ui.widgets.painting import Look

_TYPING_MS = 150
_MOST_BACK = 20  # each keeps its pictures


class HelpPage(Page):
    title = "Help"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._before: list[tuple[ManualPage, int]] = []  # each with how far it was scrolled
        self._results: ManualPage | None = None
        self._turn = 0  # a page that was asked for earlier is dropped
        self.view = ManualView()
        self.view.anchorClicked.connect(self._follow)
        self._search = SearchField("Search the manual", "Search")
        self._search.setMaximumWidth(px(240))
        typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        typing.timeout.connect(self._find)
        self._search.textChanged.connect(lambda: typing.start())
        self._back = Button("Back", self._go_back, Look.QUIET, icon="mdi6.arrow-left")
        self._back.hide()
        contents = Button("Contents", lambda: self._open(CONTENTS))

        title = Label(self.title, Type.TITLE)
        heading = row(
            title, self._back, STRETCH, self._search, contents, margins=(12, 0, GUTTER, 0)
        )
        heading.setStretchFactor(self._search, 4)
        self.setLayout(column(heading, self.view, margins=(12, 24, 24 - GUTTER, 0), grow=self.view))
        self._open(CONTENTS)

    def display(self, snapshot: Snapshot) -> None:
        """The manual does not depend on it."""

    def find_shortcut(self) -> None:
        self._search.take_focus()

    def _follow(self, link: QUrl) -> None:
        if not link.isRelative():
            open_link(link.toString())
        elif page := self.view.page:
            file = page.file.parent / link.path() if link.path() else page.file
            self._open(file, link.fragment())

    def _open(self, file: Path, anchor: str = "") -> None:
        room = min(self.context.window.width() - px(260), px(LONGEST_LINE - 40))
        read = partial(read_page, file, round(room * self.devicePixelRatio()))
        self.context.client.start(self._show(read, anchor))

    def _find(self) -> None:
        if words := self._search.text().strip():
            self.context.client.start(self._show(partial(search, words), is_search=True))
        elif self.view.page is self._results:
            self._go_back()

    async def _show(
        self, read: Callable[[], ManualPage], anchor: str = "", *, is_search: bool = False
    ) -> None:
        self._turn = turn = self._turn + 1
        page = await asyncio.to_thread(read)
        if turn != self._turn:
            return
        shown = self.view.page
        if shown and not (is_search and shown is self._results):
            self._before = [
                *self._before[1 - _MOST_BACK :],
                (shown, self.view.verticalScrollBar().value()),
            ]
        if is_search:
            self._results = page
        self.view.show_page(page, anchor)
        self._back.setVisible(bool(self._before))

    def _go_back(self) -> None:
        if self._before:
            page, position = self._before.pop()
            self.view.show_page(page)
            self.view.scroll_to_position(position)
        self._back.setVisible(bool(self._before))
