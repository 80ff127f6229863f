"""The Apps page: which AI apps use my connectors?"""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent

from moorings.apps.known import APPS
from moorings.apps.model import TakeoverCandidate
from moorings.apps.projects import Project
from moorings.apps.tool_view import AppToolView
from moorings.apps.usage import AppUse
from moorings.hub.snapshot import Snapshot
from moorings.ui.apps import wording
from moorings.ui.apps.commands import Step, next_step, take_step
from moorings.ui.apps.importing import ImportDialog
from moorings.ui.apps.other_app import offer_other_app
from moorings.ui.apps.panel import AppPanel
from moorings.ui.apps.projects import (
    ORDERS,
    ProjectPanel,
    project_actions,
    project_row,
    without_a_project,
)
from moorings.ui.apps.wording import app_mark
from moorings.ui.context import Context, Page
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.card_rows import STEP, CardDelegate, CardList, CardRow
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import Label, Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Stack, column, holder, row
from moorings.ui.widgets.painting import Badge, Look
from moorings.ui.widgets.pickers import pick_folder
from moorings.ui.widgets.row_view import RowView
from moorings.ui.widgets.split import Panel, Split
from moorings.ui.wording import counted

_MANY = 8  # projects, from which the list gets its filter
_HERE, _PROJECTS, _NOT_FOUND = range(3)


class AppsPage(Page):
    title = "Apps"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._open: str | None = None
        self._views: dict[str, AppToolView] = {}
        self._offers: dict[str, tuple[TakeoverCandidate, ...]] = {}
        self._offers_for: dict[str, object] = {}
        self._added: list[Project] = []  # folders that the user has picked, with no rule yet
        self._build()
        self.list.used.connect(self._use_row)
        self.projects.list.used.connect(lambda used: self._open_panel(used.key, self.project_panel))
        self.panel.closed.connect(self._close_panel)
        self.project_panel.closed.connect(self._close_panel)
        self._split.escaped.connect(self._close_panel)
        self._tabs.currentChanged.connect(self._redraw)
        context.restarts.changed.connect(self._redraw)
        clock = QTimer(self, interval=20_000)  # keeps "2 min ago" true
        clock.timeout.connect(self._redraw)
        clock.start()

    def display(self, snapshot: Snapshot) -> None:
        self._views = {each.app.id: snapshot.tool_view(each) for each in snapshot.app_statuses}
        self._follow_offers(snapshot)
        here = [self._row(r) for r in self._views.values() if wording.is_here(r.status)]
        others = [self._row(r) for r in self._views.values() if not wording.is_here(r.status)]
        here += [_guest_row(use) for use in snapshot.apps if use.app not in APPS and use.listed_at]
        self._tabs.setTabText(_HERE, f"On this computer{f' · {len(here)}' if here else ''}")
        self._tabs.setTabVisible(_NOT_FOUND, bool(others))
        projects = {each.folder: each for each in (*self._added, *snapshot.projects)}
        self._tabs.setTabText(_PROJECTS, f"Projects{f' · {len(projects)}' if projects else ''}")
        is_projects = self._tabs.currentIndex() == _PROJECTS
        rows = here if self._tabs.currentIndex() == _HERE else others
        if is_projects:
            ordered = sorted(projects.values(), key=ORDERS[self.projects.order.value])
            rows = [project_row(each, each.folder == self._open) for each in ordered]
            rows = [each for each in rows if self._filter.matches(each.mark.title, each.sentence)]
        self._filter.setVisible(
            is_projects and (len(projects) >= _MANY or bool(self._filter.text()))
        )
        self.projects.display(rows if is_projects else [], len(projects))
        self.list.set_rows([] if is_projects else rows)
        nothing = self._no_projects if is_projects else self._none if self._views else self._waiting
        if is_projects and projects:
            nothing = self._no_match
        listed = self.projects if is_projects else self.list
        self._stack.setCurrentWidget(listed if rows else nothing)
        self._add_folder.setVisible(is_projects)
        self._bring.setVisible(not is_projects)
        self._other.setVisible(not is_projects)
        self._silent.say(without_a_project(snapshot) if is_projects else "")
        self._panels.setCurrentWidget(self.project_panel if is_projects else self.panel)
        if is_projects and (project := projects.get(self._open or "")):
            self.project_panel.display(project)
        elif view := self._views.get(self._open or ""):
            offers = self._offers.get(view.status.app.id, ())
            self.panel.display(view, offers, self.context.restarts.advice(view))
        self._split.set_open(any(each.key == self._open for each in rows))

    def find_shortcut(self) -> None:
        if self._filter.isVisible():
            self._filter.take_focus()

    def refresh_shortcut(self) -> None:
        super().refresh_shortcut()
        self._offers_for.clear()
        self.context.client.send(lambda hub: hub.apps.detect())

    def showEvent(self, event: QShowEvent) -> None:
        self.context.client.send(lambda hub: hub.apps.detect())

    def _build(self) -> None:
        self._tabs = Tabs("Apps", "On this computer", "Projects", "Not found")
        self.list = RowView("Your apps", CardDelegate())
        actions = partial(project_actions, self.context)
        self.projects = CardList("Your projects", ORDERS, actions, self._redraw)
        self.panel = AppPanel(self.context)
        self._waiting = EmptyState("mdi6.apps")
        self._waiting.say("Looking for your apps…")
        others = Button("See the apps it knows", lambda: self._tabs.setCurrentIndex(_NOT_FOUND))
        self._none = EmptyState("mdi6.apps", others)
        self._none.say(
            "No AI app was found on this computer",
            "Install one, such as Claude Desktop, Cursor or VS Code, and open it once.",
        )
        self._no_projects = EmptyState("mdi6.folder-outline")
        self._no_projects.say(
            "No projects yet",
            "A folder shows here once an app has worked in it. Each can have its own connectors.",
        )
        self._no_match = EmptyState("mdi6.magnify")
        self._no_match.say("No project matches")
        self._stack = Stack(
            self._waiting, self.list, self.projects, self._none, self._no_projects, self._no_match
        )
        self._filter = SearchField("Filter projects", "Filter")
        self._filter.textChanged.connect(self._redraw)
        self._silent = Paragraph("", Type.SMALL, "muted")
        self.project_panel = ProjectPanel(self.context)
        self._panels = Stack(self.panel, self.project_panel)
        pick = partial(pick_folder, self, "A project’s folder", self._picked)
        self._add_folder = Button("Add a folder", pick, Look.PRIMARY, icon="mdi6.plus")
        self._add_folder.hide()
        start = self.context.client.start
        self._other = Button("Another app", lambda: start(offer_other_app(self.context)))
        self._bring = bring = Button(
            "Import", lambda: ImportDialog(self.context), Look.PRIMARY, icon="mdi6.import"
        )
        bring.setAccessibleName("Import servers")
        heading = row(
            Label(self.title, Type.TITLE), STRETCH, self._other, bring, self._add_folder, gap=12
        )
        top = column(
            heading, self._tabs, self._silent, self._filter, gap=14, margins=(0, 0, GUTTER, 0)
        )
        self._filter.hide()
        parts = column(top, self._stack, gap=14, margins=(24, 24, 24 - GUTTER, 0), grow=self._stack)
        self._split = Split(holder(parts), self._panels)
        self.setLayout(row(self._split))

    def _redraw(self) -> None:
        if self.context.client.is_ready and self.isVisible():
            self.display(self.context.client.snapshot)

    def _row(self, view: AppToolView) -> CardRow:
        app, restart = view.status.app.id, self.context.restarts.advice(view)
        step = next_step(view, self._offers.get(app, ()))
        sentence, badge = wording.sentence(view, restart), wording.badge(view, restart)
        return CardRow(app, app_mark(app), sentence, badge, step, app == self._open)

    def _picked(self, folder: str) -> None:
        async def add() -> None:
            scope = await self.context.client.ask(lambda h: h.profiles.scope_name(None, folder))
            self._added.append(Project(scope.name, has_scope=False))
            self._open = scope.name
            self._filter.clear()
            self._redraw()

        self.context.client.start(add())

    def _follow_offers(self, snapshot: Snapshot) -> None:
        """Finding offers reads files and the keyring, so only when the answer may have changed."""
        servers = {each.name for each in snapshot.connectors if each.works}
        for app, view in self._views.items():
            status = view.status
            if not (status.is_served and status.servers and servers):
                self._offers.pop(app, None)
                self._offers_for.pop(app, None)
            elif (question := (status.servers, servers)) != self._offers_for.get(app):
                self._offers_for[app] = question
                self.context.client.start(self._load_offers(app, question))

    async def _load_offers(self, app: str, question: object) -> None:
        offers = await self.context.client.ask(lambda hub: hub.apps.candidates(app))
        if self._offers_for.get(app) is question:
            self._offers[app] = offers
            self._redraw()

    def _use_row(self, used: CardRow, control: str) -> None:
        if control == STEP and used.step:
            take_step(self.context, self._views[used.key].status, Step(used.step))
        elif used.key in self._views:
            self._open_panel(used.key, self.panel)

    def _open_panel(self, key: str, panel: Panel) -> None:
        self._open = key
        self._redraw()
        if self._split.covers_list:
            panel.take_focus()

    def _close_panel(self) -> None:
        self._open = None
        self._redraw()
        (self.projects.list if self._tabs.currentIndex() == _PROJECTS else self.list).setFocus()


def _guest_row(use: AppUse) -> CardRow:
    """A client that was set up by hand."""
    badge = Badge("Set up by hand", Tone.NEUTRAL, "mdi6.wrench-outline")
    if use.is_live:
        badge = Badge("In use", Tone.GOOD, "mdi6.check-bold")
    sentence = f"{counted(len(use.listed), 'tool')} · {wording.last_use(use)}"
    return CardRow(use.app, app_mark(use.app), sentence, badge)
