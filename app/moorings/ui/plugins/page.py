"""The Plugins page: what did I install, what did it bring, and what else is there?"""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from moorings.base.status import Status
from moorings.hub.snapshot import Snapshot
from moorings.sources.plugins.model import Plugin, contents_of
from moorings.ui.context import Context, Page
from moorings.ui.pages import PAGES
from moorings.ui.plugins.browse import BrowseTab
from moorings.ui.plugins.connect import Notes, review
from moorings.ui.plugins.install import PluginInstallDialog, PluginUpdateDialog
from moorings.ui.plugins.marketplaces import MarketplaceList, RefreshDialog
from moorings.ui.plugins.preview import PreviewPanel
from moorings.ui.plugins.skills import InstalledSkills, SkillList
from moorings.ui.plugins.yours import HAS_UPDATE, ORDERS, plugin_actions, plugin_row
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, link_button
from moorings.ui.widgets.card_rows import STEP, CardList, CardRow
from moorings.ui.widgets.cards import Caption, Card, Divider, EmptyState
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import ElidedLabel, Label, NameLabel, Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Scroller, Stack, column, holder, row
from moorings.ui.widgets.marks import Avatar, Pill
from moorings.ui.widgets.painting import Look, Mark
from moorings.ui.widgets.split import Split
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import REMEDIES, STATUSES, counted, sentence, without_home

_YOURS, _BROWSE, _MARKETPLACES = range(3)
_MANY = 5  # plugins, from which they are rows that open their cards


class PluginsPage(Page):
    title = "Plugins"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._cards: dict[str, PluginCard] = {}
        self._search = SearchField("Search plugins", "Search")
        self._search.setMaximumWidth(px(240))
        self._tabs = Tabs("Which plugins", "Yours", "Browse", "Marketplaces")
        self._banner = Banner()
        self._list = column(gap=12)
        self._cost = Paragraph("", Type.SMALL, "muted")
        self._open: str | None = None
        self._rows = CardList(
            "Your plugins", ORDERS, partial(plugin_actions, context), self._redraw
        )
        self._cost_of_many = Paragraph("", Type.SMALL, "muted")
        self._many = holder(column(self._cost_of_many, self._rows, grow=self._rows))
        self._back = Button("All plugins", self._close_card, icon="mdi6.arrow-left", small=True)
        self._scroller = Scroller(
            column(self._back, self._cost, self._list, STRETCH, gap=12, margins=(0, 0, 0, 24))
        )
        self._first = MarketplaceList(
            context,
            "No plugins yet",
            "A plugin brings connectors and skills together. Add a marketplace to browse its "
            "plugins, or drop a plugin’s folder or file on this window.",
        )
        self._nowhere = MarketplaceList(
            context, "No marketplaces yet", "Nothing is fetched until you add one."
        )
        self._marketplaces = MarketplaceList(context)
        self._none = EmptyState(
            PAGES[self.title].icon, Button("Browse the marketplaces", self._look_further)
        )
        self._browse = BrowseTab(context)
        self._panel = PreviewPanel(context, self._browse.install)
        self._views = Stack(
            self._first,
            self._none,
            self._scroller,
            self._many,
            self._nowhere,
            self._browse,
            self._marketplaces,
        )

        install = Button("Install", self._install, Look.PRIMARY, icon="mdi6.plus")
        heading = row(Label(self.title, Type.TITLE), STRETCH, self._search, install, gap=12)
        heading.setStretchFactor(self._search, 4)
        top = column(heading, self._tabs, self._banner, gap=14, margins=(0, 0, GUTTER, 0))
        margins = (24, 24, 24 - GUTTER, 0)
        parts = column(top, self._views, gap=14, margins=margins, grow=self._views)
        self._split = Split(holder(parts), self._panel)
        self.setLayout(row(self._split))
        self._rows.list.used.connect(self._use_row)
        self._search.textChanged.connect(self._searched)
        self._tabs.currentChanged.connect(self._redraw)
        self._browse.changed.connect(self._show_panel)
        self._panel.closed.connect(self._close_panel)
        self._split.escaped.connect(self._close_panel)

    def display(self, snapshot: Snapshot) -> None:
        if snapshot.plugins_error:
            self._banner.say(
                Tone.BAD, "The list of plugins cannot be read.", snapshot.plugins_error
            )
        else:
            self._banner.hide()
        tab, count = self._tabs.currentIndex(), len(snapshot.plugins)
        self._tabs.setTabText(_YOURS, f"Yours · {count}" if count else "Yours")
        self._search.setVisible(tab != _MARKETPLACES and bool(count or snapshot.marketplaces))
        view: QWidget = self._marketplaces
        if tab == _YOURS:
            view = self._show_yours(snapshot)
        elif tab == _BROWSE:
            view = self._browse if snapshot.marketplaces else self._nowhere
        if isinstance(view, MarketplaceList):
            view.display(snapshot.marketplaces)
        elif view is self._browse:
            self._browse.display(snapshot, self._search.text())
        self._views.setCurrentWidget(view)
        self._show_panel()

    def look_for(self, words: str) -> None:
        self.browse()
        self._search.setText(words)

    def browse(self, marketplace: str = "") -> None:
        self._search.clear()
        self._tabs.setCurrentIndex(_BROWSE)
        self._redraw()
        self._browse.show_only(marketplace)
        self._search.setFocus()

    def find_shortcut(self) -> None:
        if self._split.covers_list:
            self._close_panel()
        self._search.take_focus()

    def refresh_shortcut(self) -> None:
        super().refresh_shortcut()
        if self._tabs.currentIndex() != _YOURS and self.context.client.snapshot.marketplaces:
            RefreshDialog(self.context)

    def _redraw(self) -> None:
        self.display(self.context.client.snapshot)

    def _show_yours(self, snapshot: Snapshot) -> QWidget:
        plugins, cost = snapshot.plugins, _cost_of_skills(snapshot)
        is_long = len(plugins) >= _MANY
        opened = tuple(each for each in plugins if is_long and each.name == self._open)
        self._open = self._open if opened else None
        matching = [each for each in reversed(plugins) if self._matches(each)]
        self._keep_cards(carded := opened if is_long else plugins)
        for plugin in carded:
            self._cards[plugin.name].display(snapshot, plugin)
            self._cards[plugin.name].setVisible(plugin in matching)
        self._back.setVisible(is_long)
        self._cost.say("" if is_long else cost)
        self._cost_of_many.say(cost)
        listed = sorted(matching, key=ORDERS[self._rows.order.value]) if is_long else []
        self._rows.display([plugin_row(each) for each in listed], len(plugins))
        if listed and not opened:
            return self._many
        if snapshot.plugins:
            self._none.say("None of your plugins match")
        elif snapshot.plugins_error:
            self._none.say("Nothing to show")
        elif snapshot.marketplaces:
            self._none.say("No plugins yet", "A plugin brings connectors and skills together.")
        else:
            return self._first
        return self._scroller if matching else self._none

    def _searched(self) -> None:
        self._open = None
        self._redraw()

    def _use_row(self, used: CardRow, control: str) -> None:
        if control == STEP:
            review(self.context, used.key)
            return
        self._open = used.key
        self._redraw()
        self._back.setFocus()

    def _close_card(self) -> None:
        self._searched()
        self._rows.list.setFocus()

    def _look_further(self) -> None:
        """With the words that were typed."""
        self._tabs.setCurrentIndex(_BROWSE)

    def _show_panel(self) -> None:
        shown = self._browse.open_row if self._views.currentWidget() is self._browse else None
        if shown:
            self._panel.display(shown)
        else:
            self._panel.forget()
        was_covered = self._split.covers_list
        self._split.set_open(shown is not None)
        if self._split.covers_list and not was_covered:
            self._panel.take_focus()

    def _close_panel(self) -> None:
        self._browse.close_row()
        self._browse.list.setFocus()

    def _install(self) -> None:
        PluginInstallDialog(self.context)

    def _matches(self, plugin: Plugin) -> bool:
        parts = (*plugin.connectors, *(skill.name for skill in plugin.skills))
        return self._search.matches(plugin.name, plugin.title, plugin.description, *parts)

    def _keep_cards(self, plugins: tuple[Plugin, ...]) -> None:
        wanted = {plugin.name: layout_of(plugin) for plugin in plugins}
        for name in [n for n, card in self._cards.items() if card.made_for != wanted.get(n)]:
            card = self._cards.pop(name)
            self._list.removeWidget(card)
            card.hide()
            card.deleteLater()
        for place, plugin in enumerate(reversed(plugins)):  # the newest comes first
            if plugin.name not in self._cards:
                self._cards[plugin.name] = PluginCard(self.context, plugin)
                self._list.insertWidget(place, self._cards[plugin.name])


def _cost_of_skills(snapshot: Snapshot) -> str:
    served = (e for e in snapshot.plugins if e.skills_on)
    count = sum(s.for_models and s.name not in e.skills_off for e in served for s in e.skills)
    if not count:
        return ""
    tokens = f"about {snapshot.skill_tokens:,} tokens"
    cost = f"Offering {counted(count, 'skill')} to a model takes {tokens} of each conversation."
    if rest := count - sum(len(each.listed_tokens) for each in snapshot.plugins):
        cost += f" To keep it that small, a model finds {rest:,} of them by searching."
    return cost


def _remove(context: Context, name: str) -> None:
    context.client.send(lambda hub: hub.plugins.remove(name))


class _ConnectorLine(QWidget):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__()
        self._name = name
        self._about = ElidedLabel("", Type.SMALL, "muted")
        self._pill = Pill(STATUSES[Status.OFF])
        show = Button("Open", lambda: context.go_to_connectors().inspect(name), small=True)
        show.setAccessibleName(f"Open {name}")
        self._remedy = Button("", partial(self._repair, context), small=True)
        words = column(NameLabel(name, Type.STRONG), self._about, gap=1)
        picture = Avatar(Mark(name), 28)
        self.setLayout(row(picture, words, self._remedy, self._pill, show, gap=10, grow=words))

    def display(self, snapshot: Snapshot) -> None:
        if connector := snapshot.connector(self._name):
            waits = connector.settings.held and connector.settings.enabled
            self._about.setText("Needs your confirmation" if waits else sentence(connector))
            self._pill.set_badge(STATUSES[connector.status])
            self._pill.setVisible(not waits)  # the plugin's own pill says so
            remedy = None if waits else connector.remedy
            self._remedy.set_label(REMEDIES[remedy] if remedy else "")
            self._remedy.setAccessibleName(f"{self._remedy.label}: {self._name}")
            self._remedy.setVisible(remedy is not None)

    def _repair(self, context: Context) -> None:
        if connector := context.client.snapshot.connector(self._name):
            context.go_to_connectors().remedy(connector)


class PluginCard(Card):
    """Made anew when `layout_of` its plugin differs. All else changes in place."""

    def __init__(self, context: Context, plugin: Plugin) -> None:
        parts = column(gap=12, margins=(18, 16, 18, 12))
        super().__init__(parts)
        self.setAccessibleName(plugin.title)
        self.made_for = layout_of(plugin)
        self._context = context
        self._plugin = plugin
        self._lines = [_ConnectorLine(context, name) for name in plugin.connectors]
        self._waiting = Pill(STATUSES[Status.NEEDS_YOU])
        self._newer = Pill(HAS_UPDATE)
        self._connect = self._button("Connect now", partial(review, context, plugin.name))
        self._connect.look = Look.PRIMARY
        self._settings = self._button("Settings", partial(review, context, plugin.name))
        self._skills = Switch(f"Use the skills of {plugin.title}", self._switch_skills)
        parts.addLayout(self._head())
        if plugin.description:
            parts.addWidget(Paragraph(plugin.description))
        if plugin.damage:
            banner = Banner()
            parts.addWidget(banner)
            banner.say(Tone.BAD, plugin.damage, "Update it to fetch its files again.")
        if plugin.withdrawn:
            banner = Banner()
            parts.addWidget(banner)
            banner.say(Tone.WARNING, plugin.withdrawn, "It stays installed until you remove it.")
        if self._lines:
            parts.addWidget(_group(row(Caption("Connectors")), *self._lines))
        if plugin.skills:
            heading = row(Caption(contents_of(0, plugin.skills)), STRETCH, self._skills)
            self._skill_list = SkillList(context, InstalledSkills(context, plugin, switches=True))
            parts.addWidget(_group(heading, self._skill_list))
        else:
            self._skills.setParent(self)
            self._skills.hide()
        if plugin.problems or plugin.unused:
            parts.addWidget(
                holder(column(Divider(), Notes(plugin.problems, plugin.unused), gap=12))
            )
        parts.addLayout(column(Divider(), self._foot(), gap=10))

    def display(self, snapshot: Snapshot, plugin: Plugin) -> None:
        self._waiting.setVisible(plugin.needs_you)
        self._connect.setVisible(plugin.needs_you)
        self._settings.setVisible(bool(plugin.connectors) and not plugin.needs_you)
        self._skills.setChecked(bool(plugin.skills_on))
        if plugin.skills:
            self._skills.setVisible(plugin.skills_on is not None)
            self._skill_list.display()
        self._newer.setVisible(plugin.has_update and not plugin.needs_you)
        for line in self._lines:
            line.display(snapshot)

    def _head(self) -> QLayout:
        plugin = self._plugin
        facts = (plugin.version, plugin.author and f"by {plugin.author}", plugin.format)
        about = ElidedLabel(" · ".join(filter(None, facts)), Type.SMALL, "muted")
        words = column(NameLabel(plugin.title, Type.NAME), about, gap=2)
        picture = Avatar(Mark(plugin.title), 40)
        return row(picture, words, self._newer, self._waiting, self._connect, gap=12, grow=words)

    def _foot(self) -> QLayout:
        context, plugin = self._context, self._plugin
        commit = f" ({plugin.commit[:7]})" if plugin.commit else ""
        source = ElidedLabel(
            f"From {plugin.marketplace or without_home(plugin.source)}{commit}", Type.SMALL, "muted"
        )
        links = [link_button("Website", plugin.homepage)] if plugin.homepage else []
        update = self._button("Update", lambda: PluginUpdateDialog(context, plugin))
        delete = self._button("Remove", partial(_remove, context, plugin.name))
        delete.look = Look.DANGER
        return row(source, *links, self._settings, update, delete, grow=source)

    def _button(self, label: str, on_click: Callable[[], object]) -> Button:
        button = Button(label, on_click, small=True)
        button.setAccessibleName(f"{label}: {self._plugin.title}")
        return button

    def _switch_skills(self, on: bool) -> None:
        name = self._plugin.name
        self._context.client.send(lambda hub: hub.plugins.set_skills(name, on))


def layout_of(plugin: Plugin) -> object:
    return (plugin.revision, plugin.connectors, plugin.damage, plugin.withdrawn, plugin.commit)


def _group(heading: QLayout, *content: QWidget) -> QWidget:
    return holder(column(Divider(), 2, heading, *content, gap=10))
