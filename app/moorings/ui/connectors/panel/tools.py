"""The Tools tab: which of a connector's tools apps are given."""

from collections.abc import Iterator
from dataclasses import replace

from moorings.base.status import Status
from moorings.tools.model import Effect, Preset, Tool
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.connectors.panel.tab import PanelTab
from moorings.ui.connectors.panel.tool_rows import REVIEW, SWITCH, ToolDelegate, ToolRow
from moorings.ui.dialogs.marks import MarksDialog
from moorings.ui.pending_toggles import PendingToggles
from moorings.ui.theme.fonts import Type, px
from moorings.ui.trust.review import ChangesNotice, review
from moorings.ui.widgets.buttons import Dropdown
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.fields import SearchField
from moorings.ui.widgets.labels import ElidedLabel, Label
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Pair, column, holder, row
from moorings.ui.widgets.row_view import RowView
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import CHANGED, EFFECT_FILTERS, EFFECT_GROUPS, NEW, effect_of, roughly

_PRESETS = (
    (Preset.EVERYTHING, "Everything"),
    (Preset.NOTHING_DESTRUCTIVE, "Nothing destructive"),
    (Preset.READ_ONLY, "Read-only"),
)
_WRAPPERS = {
    "resources": "Lets apps list and read its resources",
    "prompts": "Lets apps list and use its prompts",
}


class ToolsTab(PanelTab):
    title = "Tools"

    def __init__(self, commands: ConnectorActions) -> None:
        super().__init__(commands)
        self._toggles = PendingToggles(self.client, self._redraw)
        self._expanded: str | None = None
        self._listed: tuple[Tool, ...] | None = None
        self._changes = ChangesNotice(lambda: review(commands.context, self.connector))
        self._filter = SearchField("Filter tools", "Filter tools")
        self._effect = Dropdown("Effect", EFFECT_FILTERS)
        self._preset = Dropdown("Preset", _PRESETS)
        self._summary = ElidedLabel("", Type.SMALL, "muted")
        self._new_tools = Switch("New tools start on", self._set_new_tools)
        self.list: RowView[ToolRow] = RowView("Tools", ToolDelegate())
        self.list.setUniformItemSizes(False)
        self.list.setMinimumHeight(px(170))
        self._nothing = EmptyState("mdi6.tools")
        self._filter.textChanged.connect(self._redraw)
        self._effect.chosen.connect(self._redraw)
        self._preset.chosen.connect(self._apply_preset)
        self.list.used.connect(self._use)

        new_tools = Label("New tools on", Type.SMALL, "muted")
        totals = row(self._summary, new_tools, self._new_tools, gap=4, grow=self._summary)
        finding = row(self._filter, self._effect, grow=self._filter)
        preset = row(Label("Switch on", Type.SMALL, "muted"), self._preset, STRETCH)
        top = Pair(finding, preset, least=240, gap=8, across=False)
        self._controls = holder(
            column(self._changes, top, totals, gap=6, margins=(0, 0, GUTTER, 0))
        )
        parts = column(self._controls, self.list, gap=0, grow=self.list)
        parts.addWidget(self._nothing, 1)
        self.setLayout(parts)

    def reset(self) -> None:
        self._expanded = self._listed = None
        self._effect.select("")
        self._filter.clear()
        self.list.scrollToTop()

    def display(self) -> None:
        connector = self.connector
        if connector.tools != self._listed:  # thousands of rows are not rebuilt for other news
            self._listed = connector.tools
            self.list.set_rows(self._rows())
        rows = self.list.rows
        own = connector.own_tools
        tokens = sum(tool.tokens for tool in connector.tools if tool.offered)
        on = sum(tool.enabled for tool in own)
        self._summary.setText(f"{on:,} of {len(own):,} on · about {roughly(tokens)} tokens")
        self._preset.select(connector.preset, "Custom")
        self._new_tools.setChecked(self._toggles.position(connector.name, connector.new_tools_on))
        self._changes.show_for([tool for tool in own if tool.change])
        self._controls.setVisible(bool(connector.tools))
        self.list.setVisible(bool(rows))
        self._nothing.setHidden(bool(rows))
        if connector.tools:
            self._nothing.say("No tool matches")
        elif connector.status is Status.OFF:
            self._nothing.say("No tools yet", "Turn the connector on to see what it offers.")
        else:
            self._nothing.say("No tools yet", "They will show here once it has connected.")

    def show_tool(self, name: str) -> None:
        self._effect.select("")
        self._filter.setText(name if any(t.tool == name for t in self.connector.own_tools) else "")
        self._redraw()

    def _redraw(self) -> None:
        self._listed = None
        self.display()

    def _rows(self) -> list[ToolRow]:
        return [
            replace(each, heading=heading) if place == 0 else each
            for heading, group in self._groups()
            if self._effect.value in ("", heading)
            for place, each in enumerate(filter(self._matches, group))
        ]

    def _groups(self) -> Iterator[tuple[str, list[ToolRow]]]:
        tools = self.connector.own_tools
        for heading in EFFECT_GROUPS:
            rows = (_row_of(tool) for tool in tools if effect_of(tool).text == heading)
            yield heading, [self._as_shown(each) for each in rows]
        extras = []
        for kind, about in _WRAPPERS.items():
            if wrappers := [
                tool for tool in self.connector.tools if tool.wraps == kind and not tool.is_idle
            ]:
                tokens = sum(tool.tokens for tool in wrappers)
                extras.append(ToolRow(kind, about, tokens, wrappers[0].enabled, is_wrapper=True))
        yield "Also offers", [self._as_shown(each) for each in extras]

    def _as_shown(self, saved: ToolRow) -> ToolRow:
        on = self._toggles.position((self.connector.name, saved.key), saved.on)
        expanded = saved.key == self._expanded
        return replace(saved, on=on, expanded=expanded) if expanded or on != saved.on else saved

    def _matches(self, tool: ToolRow) -> bool:
        return self._filter.matches(tool.name, tool.description)

    def _use(self, tool: ToolRow, control: str) -> None:
        server, on = self.connector.name, not tool.on
        key = (server, tool.key)
        if control == REVIEW:
            review(self.commands.context, self.connector, tool.name)
        elif control != SWITCH:
            self._expanded = None if tool.expanded else tool.key
            self._redraw()
            self.list.doItemsLayout()
        elif tool.is_wrapper:
            self._toggles.flip(key, on, lambda hub: hub.tools.set_wrappers(server, tool.name, on))
        else:
            self._toggles.flip(key, on, lambda hub: hub.tools.switch(server, [tool.name], on))

    def _apply_preset(self, preset: Preset) -> None:
        server, preset = self.connector.name, Preset(preset)
        unmarked = [tool for tool in self.connector.own_tools if not tool.is_marked]
        if unmarked and preset is not Preset.EVERYTHING:
            MarksDialog(self.commands.context, unmarked, preset).finished.connect(self.display)
        else:
            self.client.send(lambda hub: hub.tools.apply_preset(server, preset))

    def _set_new_tools(self, on: bool) -> None:
        server = self.connector.name
        self._toggles.flip(server, on, lambda hub: hub.tools.set_new_tools(server, on))


def _row_of(tool: Tool) -> ToolRow:
    mark = (NEW if tool.change.is_new else CHANGED) if tool.change else None
    destructive = tool.effect is Effect.DESTRUCTIVE
    return ToolRow(tool.tool, tool.description, tool.tokens, tool.enabled, destructive, mark)
