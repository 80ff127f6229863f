"""An app's side panel: what it needs, and its tabs."""

from functools import partial

from moorings.apps.model import AppState, TakeoverCandidate
from moorings.apps.tool_view import AppToolView
from moorings.base.phrases import joined
from moorings.ui.apps.commands import Step, next_step, take_step
from moorings.ui.apps.searching import SearchTab
from moorings.ui.apps.setup import SetupTab
from moorings.ui.apps.toolsets import ToolsetsTab
from moorings.ui.apps.wording import app_mark, last_use, outside
from moorings.ui.context import Context
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import GUTTER, column, holder
from moorings.ui.widgets.split import Panel
from moorings.ui.wording import counted, without_home

_TABS = (ToolsetsTab, SearchTab, SetupTab)
_MOST_NAMED = 3


class AppPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__("App details")
        self._context = context
        self._reach: AppToolView | None = None
        self._need = Banner()
        self._outside = Paragraph("", Type.SMALL, "muted")
        self._limit = Banner()
        self._restart = Banner()
        self._bar = Tabs("Details", *(tab.title for tab in _TABS))
        self._tabs = [tab(context) for tab in _TABS]
        self._bar.currentChanged.connect(self._display_tab)

        top = column(self._need, self._outside, self._bar, gap=8, margins=(0, 0, GUTTER, 0))
        parts = column(top, gap=10)
        for tab in self._tabs:  # not stacked, or each would be as tall as the tallest
            parts.addWidget(tab, 1)
        self.set_body(parts)
        # These come and go as switches are flipped, and must not move the switches.
        self._foot = holder(column(self._limit, self._restart, margins=(0, 0, 24, 16)))
        self.parts.addWidget(self._foot)

    def take_focus(self) -> None:
        self._bar.setFocus()

    def display(
        self, view: AppToolView, offers: tuple[TakeoverCandidate, ...], restart: str
    ) -> None:
        self._reach, app = view, view.status.app
        self.set_head(app_mark(app.id), app.title, last_use(view.use).capitalize())
        self._show_need(view, offers)
        self._outside.say(outside(view.status.outside) if view.status.is_served else "")
        self._show_limit(view)
        if view.needs_entry:
            self._restart.say(
                Tone.WARNING,
                f"{app.title} needs the “moorings” entry.",
                "Without it, only the connectors in place reach it.",
                action=("Connect", partial(take_step, self._context, view.status, Step.CONNECT)),
            )
        elif restart and view.status.is_served:
            why = "It has not listed its tools again since they changed."
            if app.takes_list_changes is False:
                why = "It reads its tools only when it starts."
            self._restart.say(Tone.WARNING, restart, why)
        else:
            self._restart.hide()
        self._foot.setHidden(self._limit.isHidden() and self._restart.isHidden())
        self._display_tab()

    def _display_tab(self) -> None:
        tab = self._tabs[self._bar.currentIndex()]
        if self._reach:
            tab.view = self._reach
            tab.display()
        for each in self._tabs:
            each.setVisible(each is tab)

    def _show_need(self, view: AppToolView, offers: tuple[TakeoverCandidate, ...]) -> None:
        status, title = view.status, view.status.app.title
        step = Step.TAKE_OVER if offers else next_step(view, offers)
        action = (step.value, partial(take_step, self._context, status, step)) if step else None
        say = partial(self._need.say, action=action)
        if status.detail:
            tone = {AppState.UNREADABLE: Tone.BAD, AppState.ELSEWHERE: Tone.NEUTRAL}
            say(tone.get(status.state, Tone.WARNING), without_home(status.detail))
        elif step is Step.PUT_BACK:
            say(Tone.INFO, f"{title} is no longer set up, and still lacks {joined(status.taken)}.")
        elif step is Step.CONNECT and not status.is_served:
            say(Tone.INFO, f"{title} is not set up.", "What you choose here waits until it is.")
        elif offers:
            names = joined(offer.origin.name for offer in offers)
            if len(offers) > _MOST_NAMED:
                names = counted(len(offers), "connector")
            say(
                Tone.INFO,
                f"{title} also has its own copy of {names}.",
                "Nothing needs to run twice.",
            )
        else:
            self._need.hide()

    def _show_limit(self, view: AppToolView) -> None:
        if not view.is_near_limit:
            self._limit.hide()
            return
        app = view.status.app
        count = f"{app.title} takes {app.tool_limit:,} tools and is offered {view.count:,}."
        if view.suggests_search:
            search = partial(take_step, self._context, view.status, Step.USE_SEARCH)
            advice = "With search it sees three, and still reaches them all."
            self._limit.say(Tone.WARNING, count, advice, action=(Step.USE_SEARCH.value, search))
        else:
            way = "Unpin some tools" if view.searches else "Leave a toolset out"
            self._limit.say(Tone.WARNING, count, f"Its other tools count too. {way} to make room.")
