"""The Catalog tab with its search of the MCP Registry, and the first run's few entries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from moorings.base.errors import MooringsError
from moorings.base.status import FaultError
from moorings.hub.snapshot import Snapshot
from moorings.sources.catalog.drafting import has_update
from moorings.sources.catalog.finding import find
from moorings.sources.catalog.model import CatalogEntry
from moorings.ui.connectors.cards import CARD_GAP, CONNECT, OPEN, UPDATE, CardGrid, EntryCard
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.dialogs.catalog import offer_update
from moorings.ui.hub_client import HubClient
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Caption, Card, EmptyState
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Flow, column, row
from moorings.ui.widgets.marks import Logo
from moorings.ui.wording import counted

_ALL = ""
_NO_ACCOUNT = "no account"
_ADDED = "your folders"
_STARTERS = ("time", "filesystem", "fetch", "memory", "git", "playwright")
_EDGE = (0, 0, GUTTER + CARD_GAP, 0)
_CAUTION = "Anyone can publish there. Read what a server will run before you connect it."


def _grid(name: str, commands: ConnectorActions) -> CardGrid:
    def use(card: EntryCard, control: str) -> None:
        if control == OPEN and card.added_as:
            commands.inspect.emit(card.added_as, "")
        elif control == UPDATE:
            if connector := commands.context.client.snapshot.connector(card.added_as or ""):
                offer_update(commands.context, connector)
        elif control == CONNECT:
            commands.install(card.entry)
        else:
            commands.describe(card.entry, added=card.added_as is not None)

    grid = CardGrid(name)
    grid.used.connect(use)
    return grid


class CatalogTab(QWidget):
    opened = Signal()  # the user's folders are worth reading again

    def __init__(self, commands: ConnectorActions) -> None:
        super().__init__()
        self._client = commands.context.client
        self._cards: Sequence[EntryCard] = ()
        self._asked: tuple[Mapping[str, CatalogEntry], str] = ({}, "")
        self._found: list[CatalogEntry] = []
        self._options: list[tuple[str, str]] = []
        self._chips = Chips("Categories")
        self._chips.chosen.connect(self._filter)
        self.registry = RegistrySearch(self._client, self._filter)
        self._ask = Button("Search the MCP Registry", self.registry.search, small=True)
        self._back = Button(
            "Back to the catalog", self.registry.leave, icon="mdi6.arrow-left", small=True
        )
        self._back.hide()
        self.left_out = Banner()
        self.grid = _grid("Catalog", commands)
        self._nothing = EmptyState(
            "mdi6.magnify",
            Button("Search the MCP Registry", self.registry.search),
            Button("Search plugins", lambda: commands.context.find_plugin(self.registry.words)),
        )
        self._nothing.say(
            "Nothing in the catalog matches",
            "The Registry and plugins have many more, and Add takes any server’s README.",
        )
        bar = row(self._chips, self._back, STRETCH, column(self._ask, STRETCH), gap=8)
        bar.setStretchFactor(self._chips, 100)
        parts = column(column(bar, self.registry, self.left_out, gap=14, margins=_EDGE), gap=14)
        parts.addWidget(self.grid, 1)
        parts.addWidget(self._nothing, 1)
        self.setLayout(parts)

    def set_categories(self, entries: Sequence[CatalogEntry]) -> None:
        categories = sorted({category for entry in entries for category in entry.categories})
        # A chip that would filter nothing out is only noise.
        mixed = any(entry.needs_account for entry in entries)
        added = any(not entry.reviewed for entry in entries)
        options = [
            (_ALL, "All"),
            *([(_NO_ACCOUNT, "No account needed")] if mixed else []),
            *([(_ADDED, "Your folders")] if added else []),
            *((each, each[:1].upper() + each[1:]) for each in categories),
        ]
        if options != self._options:
            self._options = options
            self._chips.set_options(options)
        self._client.start(self._show_problems())

    def set_search(self, words: str) -> None:
        self._chips.select(_ALL)
        self.registry.set_words(words)

    def matching(self, entries: Mapping[str, CatalogEntry], words: str) -> list[CatalogEntry]:
        """It is asked at every snapshot, so the answer is kept."""
        if self._asked[0] is not entries or self._asked[1] != words:
            self._asked, self._found = (entries, words), find(entries.values(), words)
        return self._found

    def offer(self, cards: Sequence[EntryCard]) -> None:
        self._cards = cards
        self._filter()

    def showEvent(self, event: QShowEvent) -> None:
        self.opened.emit()

    def _filter(self) -> None:
        snapshot, found = self._client.snapshot, self.registry.found
        if found:
            cards = [EntryCard(entry, _added_as(entry, snapshot)) for entry in found]
        else:
            chosen = self._chips.value
            cards = [_dated(card, snapshot) for card in self._cards if _is_in(chosen, card.entry)]
        self._chips.setHidden(bool(self.registry.words))  # the results need the room
        self._ask.setVisible(bool(cards and self.registry.words) and not found)
        self._back.setVisible(bool(found))
        self.grid.set_rows(cards)
        self.grid.setVisible(bool(cards))
        self._nothing.setHidden(bool(cards))

    async def _show_problems(self) -> None:
        if problems := await self._client.ask(lambda hub: hub.catalog.problems()):
            message = f"{counted(len(problems), 'problem')} in your catalog folders"
            detail = "\n".join(problems) if len(problems) > 1 else ""
            self.left_out.say(Tone.WARNING, message, problems[0], detail=detail)
        else:
            self.left_out.hide()


def _is_in(chip: object, entry: CatalogEntry) -> bool:
    if chip == _NO_ACCOUNT:
        return not entry.needs_account
    return not entry.reviewed if chip == _ADDED else chip in (_ALL, *entry.categories)


def _dated(card: EntryCard, snapshot: Snapshot) -> EntryCard:
    connector = snapshot.connector(card.added_as) if card.added_as else None
    outdated = connector is not None and has_update(card.entry, connector.settings)
    return replace(card, outdated=True) if outdated else card


def _added_as(entry: CatalogEntry, snapshot: Snapshot) -> str | None:
    return next(
        (c.name for c in snapshot.connectors if entry.launch.fits(c.settings.endpoint)), None
    )


class FirstRun(QWidget):
    def __init__(self, commands: ConnectorActions, browse: Callable[[], None]) -> None:
        super().__init__()
        self.grid = _grid("Connectors to start with", commands)
        words = column(
            Paragraph("Welcome to Moorings", Type.HEADING),
            Paragraph(
                "A connector gives an AI app new tools: your files, the web, a database. "
                "Pick one, and Moorings installs it and proves that it works with a real call.",
                ink="muted",
            ),
            6,
            Flow(Button("Browse the catalog", browse), Button("Add your own", commands.add), gap=8),
            gap=6,
        )
        self._logo = Logo(56)
        self._welcome = Card(
            row(column(self._logo, STRETCH), words, gap=18, margins=20, grow=words)
        )
        top = column(
            self._welcome, Caption("Start with one that needs no account"), gap=20, margins=_EDGE
        )
        self.setLayout(column(top, self.grid, gap=10, grow=self.grid))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """With large fonts in a small window, the cards come first."""
        self._logo.setVisible(self.width() >= px(560) and self.height() >= px(420))
        self._welcome.setVisible(self.height() >= px(300))

    def offer(self, cards: Sequence[EntryCard]) -> None:
        by_id = {card.key: card for card in cards}
        self.grid.set_rows([by_id[each] for each in _STARTERS if each in by_id])


class RegistrySearch(Banner):
    def __init__(self, client: HubClient, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.found: tuple[CatalogEntry, ...] = ()  # shown in place of the catalog
        self._client = client
        self._on_change = on_change
        self.words = ""
        self._turn = 0  # an answer to an earlier question is dropped

    def set_words(self, words: str) -> None:
        if words.strip() != self.words:
            self.words = words.strip()
            self.leave()

    def search(self) -> None:
        self.leave()
        if self.words:
            self.say(Tone.INFO, f"Searching the MCP Registry for “{self.words}”…")
            self._client.start(self._search(self.words, self._turn))
        else:
            advice = "The Registry is a public list of servers, searched by name."
            self.say(Tone.INFO, "Type a name under Search first.", advice)

    def leave(self) -> None:
        self._turn += 1
        self.found = ()
        self.hide()
        self._on_change()

    async def _search(self, words: str, turn: int) -> None:
        try:
            findings = await self._client.ask(lambda hub: hub.catalog.search_registry(words))
        except MooringsError as error:
            if turn == self._turn:
                self._apologise(error)
            return
        if turn != self._turn:
            return
        self.found = findings.entries
        if self.found:
            more = " There are more: try a longer name." if findings.more else ""
            message = f"{counted(len(self.found), 'server')} from the MCP Registry, not reviewed"
            self.say(Tone.WARNING, message, _CAUTION + more)
        else:
            self.say(Tone.NEUTRAL, f"The MCP Registry has no server named like “{words}”.")
        self._on_change()

    def _apologise(self, error: MooringsError) -> None:
        fault = error.fault if isinstance(error, FaultError) else None
        self.say(
            Tone.WARNING,
            fault.message if fault else str(error),
            f"{fault.fix if fault else ''} The catalog still works.".strip(),
            action=("Try again", self.search),
            detail=fault.detail if fault else "",
        )
