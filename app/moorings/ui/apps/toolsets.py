"""Which connectors an app or a project has, what they cost, and notes on when to use them."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from moorings.apps.known import App
from moorings.apps.scope_view import scoped_tools
from moorings.apps.tool_view import AppToolView
from moorings.connectors.model import ConnectorView
from moorings.tools.model import Tool
from moorings.tools.scopes import ScopeName, has_connector
from moorings.ui.apps.switch_rows import NOTE, SWITCH, AppTab, SelectableSwitches, SwitchRow
from moorings.ui.apps.wording import cost, wrappers
from moorings.ui.context import Context
from moorings.ui.dialogs.marks import MarksDialog
from moorings.ui.health.page import ask_why
from moorings.ui.pending_toggles import PendingToggles
from moorings.ui.theme.fonts import Type, px
from moorings.ui.tools.page import ToolsPage
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import SearchField, TextField, labelled
from moorings.ui.widgets.labels import ElidedLabel, Label
from moorings.ui.widgets.layouts import GUTTER, STRETCH, column, holder, row
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.row_view import WHOLE_ROW
from moorings.ui.widgets.selection import MenuItem, SelectableRows, SelectionBar
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import STATUSES, counted

_MANY = 8  # connectors, from which the list gets its filter
_ORDERS = _ON_FIRST, _BY_NAME, _BY_TOKENS = "On first", "By name", "Most tokens"


class ScopeEditor(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._scope = ScopeName("apps", "")
        self._view: AppToolView | None = None
        self._unmarked: list[Tool] = []
        self._was_on: dict[str, bool] = {}  # when first shown, so that no row moves as it is used
        self._toggles = PendingToggles(context.client, self._redraw)
        self._sees = ElidedLabel("", Type.MEDIUM)
        self._wrappers = ElidedLabel("", Type.SMALL, "muted")
        self._taken = ElidedLabel("", Type.SMALL, "muted")
        self._why = Button(
            "Missing a tool?", lambda: ask_why(context, self._scope.name), Look.LINK, small=True
        )
        self._read_only = Switch("Read-only", self._set_read_only)
        self._review = Button(
            "Review", lambda: MarksDialog(context, self._unmarked), Look.LINK, small=True
        )
        self._read_only.setToolTip("Only tools that are known not to change things")
        self._new = Switch("Gets new connectors", self._set_new)
        self._filter = SearchField("Filter connectors", "Filter")
        self._filter.textChanged.connect(self._redraw)
        self._order = Dropdown("Sort", [(name, name) for name in _ORDERS])
        self._order.chosen.connect(self._redraw)
        self._painter = SelectableSwitches()
        self._list = SelectableRows("Toolsets", self._painter, self._actions)
        self._bar = SelectionBar(self._list, none="Clear")
        self._list.selection_changed.connect(self._redraw)
        self._list.setMinimumHeight(px(108))
        self._list.setUniformItemSizes(False)
        self._list.used.connect(self._use)
        everything = Button("All", self._give_all, small=True)
        nothing = Button("None", self._give_none, small=True)
        everything.setAccessibleName("Give it all connectors")
        nothing.setAccessibleName("Give it no connectors")
        self._many = holder(
            row(self._filter, self._order, everything, nothing, gap=6, grow=self._filter)
        )
        self._many.setFixedHeight(self._bar.height())
        left_out = row(self._taken, self._review, self._why, grow=self._taken)
        switches = row(*_with_label(self._read_only), 12, *_with_label(self._new), STRETCH, gap=4)
        top = column(
            self._sees,
            self._wrappers,
            left_out,
            switches,
            4,
            self._many,
            self._bar,
            gap=2,
            margins=(0, 0, GUTTER, 0),
        )
        self._content = holder(column(top, self._list, gap=4, grow=self._list))
        self._empty = EmptyState("mdi6.power-plug-outline")
        self._empty.say("No connector is on", "Each one that you add shows here as a toolset.")
        self.setLayout(column(self._content, self._empty))

    def display(self, scope: ScopeName, view: AppToolView | None = None) -> None:
        """`view` is the app's, if it is an app's scope."""
        is_another = scope != self._scope
        if is_another:
            self._was_on.clear()
            self._filter.blockSignals(True)
            self._filter.clear()
            self._filter.blockSignals(False)
        self._scope, self._view = scope, view
        if is_another:
            self._list.select(())
        self._redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._was_on.clear()

    def _redraw(self) -> None:
        snapshot, view = self._context.client.snapshot, self._view
        scope = self._scope.within(snapshot.preferences)
        connectors = [each for each in snapshot.connectors if each.settings.enabled]
        offered: dict[str, list[Tool]] = {each.name: [] for each in connectors}
        taken = []
        for each in scoped_tools(self._scope, connectors, snapshot.preferences):
            if each.is_offered and (view is None or view.status.allows(each.tool.server)):
                offered[each.tool.server].append(each.tool)
            elif each.tool.offered:
                taken.append(each.tool)
        rows = [self._row(each, offered[each.name]) for each in connectors]
        for shown in rows:
            self._was_on.setdefault(shown.key, shown.on)
        if self._order.value == _BY_NAME:
            rows.sort(key=lambda each: each.title.casefold())
        elif self._order.value == _BY_TOKENS:  # when on, so that a switch moves no row
            tokens = {e.name: sum(t.tokens for t in e.tools if t.offered) for e in connectors}
            rows.sort(key=lambda each: -tokens[each.key])
        else:
            rows.sort(key=lambda each: not self._was_on[each.key])
        self._list.set_rows([e for e in rows if self._filter.matches(e.key, e.title)])
        self._list.scheduleDelayedItemsLayout()  # a note makes a row taller
        self._content.setVisible(bool(rows))
        self._empty.setVisible(not rows)
        self._painter.has_boxes = is_long = len(rows) >= _MANY or bool(self._filter.text())
        self._many.setVisible(is_long and not self._list.selected)
        self._bar.setVisible(bool(self._list.selected))
        self._why.setVisible(view is not None)
        tools = [tool for each in offered.values() for tool in each]
        if view and view.needs_entry:
            tools = [tool for tool in tools if tool.server in view.in_place]
        by_search = f"Reaches {counted(sum(not e.wraps for e in tools), 'tool')} by search"
        self._sees.setText(
            by_search if view and view.searches else f"Offered {cost(tools).lower()}"
        )
        # Its line stays while switches are flipped, or the rows would move.
        has_wrappers = any(e.wraps and e.offered for each in connectors for e in each.tools)
        self._wrappers.say(wrappers(tools) if has_wrappers else "")
        later = ", new ones too" if scope.only is None else " that you have now"
        self._taken.setText(
            f"Left out: {cost(taken)}" if taken else f"It gets every connector{later}"
        )
        self._read_only.setChecked(self._toggles.position((self._scope, 0), scope.read_only))
        self._new.setChecked(self._toggles.position((self._scope, 1), scope.only is None))
        given = (tool for tool in taken if scope.read_only and has_connector(scope, tool.server))
        self._unmarked = [tool for tool in given if not tool.is_marked]
        self._review.setVisible(bool(self._unmarked))
        if self._unmarked:
            self._taken.setText(f"{counted(len(self._unmarked), 'unmarked tool')} left out")

    def _row(self, connector: ConnectorView, tools: list[Tool]) -> SwitchRow:
        view, name = self._view, connector.name
        scope = self._scope.within(self._context.client.snapshot.preferences)
        is_allowed = view is None or view.status.allows(name)
        on = self._toggles.position((self._scope, name), is_allowed and has_connector(scope, name))
        all_tools = [tool for tool in connector.tools if tool.offered]
        about, more = cost(tools if has_connector(scope, name) else all_tools), ""
        is_broken = on and connector.status.is_problem
        if is_broken:
            about = (
                f"{STATUSES[connector.status].text} · {about if all_tools else 'tools not known'}"
            )
        if not is_allowed:
            about = "Left out by --toolsets in the app’s own entry"
        elif not on and all_tools:
            names = dict.fromkeys(each.wraps or each.tool for each in all_tools)
            about, more = f"Takes away {', '.join(names)}", cost(all_tools)
        elif connector.settings.projects is not None and (view or not tools):
            about = f"Only in {', '.join(connector.settings.projects) or 'no project'}"
        if view and name in view.in_place:
            about = f"In place · {about}"
        elif view and on and view.needs_entry:
            about = f"Needs the “moorings” entry · {about}"
        shown = SwitchRow(name, connector.title, about, on, more=more, is_broken=is_broken)
        note = view.profile.notes.get(name, "") if view else None
        return replace(shown, note=note, more=f"{more}\n{note or ''}".strip())

    def _use(self, used: SwitchRow, control: str) -> None:
        scope, view, on = self._scope, self._view, not used.on
        if control == NOTE and view:
            NoteDialog(self._context, view.status.app, used)
        elif control != SWITCH:
            self._context.go_to(ToolsPage).show_for(scope, used.key)
        elif view is None or view.status.allows(used.key):
            self._toggles.flip(
                (scope, used.key), on, lambda h: h.profiles.set_connectors(scope, [used.key], on)
            )

    def _actions(self, chosen: list[SwitchRow]) -> list[MenuItem]:
        scope, view, send = self._scope, self._view, self._context.client.send
        names = [each.key for each in chosen if view is None or view.status.allows(each.key)]

        def switch(on: bool) -> None:
            if names:
                send(lambda hub: hub.profiles.set_connectors(scope, names, on))

        items = [
            MenuItem("Give", partial(switch, True)),
            MenuItem("Leave out", partial(switch, False)),
        ]
        if names:
            only = partial(send, lambda hub: hub.profiles.set_only(scope, names))
            items.append(MenuItem("Give only these" if names[1:] else "Give only this", only))
        if len(chosen) == 1:
            items.append(MenuItem("Show its tools", partial(self._use, chosen[0], WHOLE_ROW)))
        return [*items, MenuItem("Select all", self._list.select_all)]

    def _set_read_only(self, on: bool) -> None:
        scope = self._scope
        self._toggles.flip((scope, 0), on, lambda hub: hub.profiles.set_read_only(scope, on))

    def _set_new(self, on: bool) -> None:
        scope = self._scope
        self._toggles.flip((scope, 1), on, lambda hub: hub.profiles.set_new_connectors(scope, on))

    def _give_all(self) -> None:
        scope = self._scope
        self._context.client.send(lambda hub: hub.profiles.give_all(scope))

    def _give_none(self) -> None:
        scope = self._scope
        self._context.client.send(lambda hub: hub.profiles.set_only(scope, []))


def _with_label(switch: Switch) -> tuple[QWidget, QWidget]:
    return switch, Label(switch.accessibleName(), Type.MEDIUM)


class ToolsetsTab(AppTab):
    title = "Toolsets"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._editor = ScopeEditor(context)
        self.setLayout(column(self._editor))

    def display(self) -> None:
        self._editor.display(ScopeName("apps", self.view.status.app.id), self.view)


class NoteDialog(Dialog):
    def __init__(self, context: Context, app: App, toolset: SwitchRow) -> None:
        about = f"{app.title} is told this each time it starts. It guides, and forbids nothing."
        super().__init__(context.window, f"When to use {toolset.title}", about, "Save")
        self._client = context.client
        self._app = app.id
        self._server = toolset.key
        self._note = TextField("Note", "Only for work projects")
        self._note.setText(toolset.note or "")
        self.body.addWidget(labelled("Note", self._note, "Leave it empty for no note."))
        self.present(self._note)

    def submit(self) -> None:
        app, server, note = self._app, self._server, self._note.text()
        self._client.start(
            self.attempt(self._client.do(lambda h: h.profiles.set_note(app, server, note)))
        )
