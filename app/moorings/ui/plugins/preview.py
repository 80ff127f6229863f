"""The side panel of Browse: what a plugin would bring, before anything is installed."""

import asyncio
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from moorings.base.errors import MooringsError
from moorings.sources.plugins.marketplaces.model import NOT_REVIEWED, ListedPlugin, PluginPreview
from moorings.sources.plugins.model import OfferedServer, Skill, contents_of
from moorings.ui.context import Context
from moorings.ui.plugins.connect import Notes, note
from moorings.ui.plugins.listed_rows import ListedRow, action_for
from moorings.ui.plugins.skills import SkillList, SkillSet
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, link_button
from moorings.ui.widgets.cards import Caption, Divider
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.labels import ElidedLabel, Paragraph
from moorings.ui.widgets.layouts import STRETCH, clear, column, holder, row
from moorings.ui.widgets.painting import Look, Mark
from moorings.ui.widgets.progress import ProgressLine
from moorings.ui.widgets.split import Panel
from moorings.ui.wording import without_home


class PreviewPanel(Panel):
    def __init__(self, context: Context, install: Callable[[ListedPlugin], object]) -> None:
        action = Button(
            "", lambda: self._plugin and install(self._plugin), Look.PRIMARY, small=True
        )
        super().__init__("Plugin details", action)
        self._action = action
        self._context = context
        self._plugin: ListedPlugin | None = None
        self._fetching: asyncio.Task[object] | None = None
        self._about = Paragraph("")
        self._banner = Banner()
        self._progress = ProgressLine()
        self._parts = column(gap=12)

        parts = (
            self._about,
            note(NOT_REVIEWED, Tone.NEUTRAL),
            self._banner,
            self._progress,
            self._parts,
        )
        self.set_body(column(*parts, STRETCH, gap=12, margins=(0, 0, 12, 24)))

    def display(self, shown: ListedRow) -> None:
        before, plugin = self._plugin, shown.plugin
        self._plugin = plugin
        facts = (plugin.version, plugin.author and f"by {plugin.author}", shown.origin)
        self.set_head(Mark(plugin.title), plugin.title, " · ".join(filter(None, facts)))
        self._about.say(plugin.description)
        self._action.set_label(action_for(plugin))
        self._action.setAccessibleName(f"{self._action.label}: {plugin.title}")
        self._action.setVisible(bool(self._action.label))
        if before is None or (before.id, before.listing) != (plugin.id, plugin.listing):
            self._look_inside(plugin)

    def forget(self) -> None:
        self._plugin = None
        self._stop()

    def _stop(self) -> None:
        if self._fetching:
            self._fetching.cancel()
        self._fetching = None

    def _look_inside(self, plugin: ListedPlugin) -> None:
        self._stop()
        clear(self._parts)
        self._banner.hide()
        self._progress.say("" if plugin.problem else "Looking at what it brings…")
        if plugin.problem:
            self._banner.say(Tone.NEUTRAL, "Moorings cannot install it.", plugin.problem)
        else:
            self._context.client.start(self._fetch(plugin))

    async def _fetch(self, plugin: ListedPlugin) -> None:
        if self._plugin is None or self._plugin.id != plugin.id or self._fetching:
            return
        self._fetching = asyncio.current_task()
        try:
            preview = await self._context.client.ask(
                lambda hub: hub.marketplaces.preview(plugin.id)
            )
        except MooringsError as error:
            again = ("Try again", lambda: self._look_inside(plugin))
            self._banner.say(Tone.WARNING, "Moorings cannot show it.", str(error), action=again)
        else:
            self._show(plugin, preview)
        self._fetching = None
        self._progress.say("")

    def _show(self, plugin: ListedPlugin, preview: PluginPreview) -> None:
        async def text_of(skill: Skill) -> str:
            return preview.texts[skill.name]

        brings = contents_of(len(preview.servers), preview.skills)
        self._parts.addWidget(Paragraph(f"It brings {brings}.", Type.STRONG))
        if preview.servers:
            self._add(contents_of(len(preview.servers), ()), *map(_server, preview.servers))
        if preview.skills:
            skills = SkillList(self._context, SkillSet(plugin.title, preview.skills, text_of))
            self._add(contents_of(0, preview.skills), skills)
        if preview.problems or preview.unused:
            self._add("Not used", Notes(preview.problems, preview.unused))
        source = Paragraph(
            f"{preview.format}, from {without_home(preview.source)}", Type.SMALL, "muted"
        )
        links = (
            [holder(row(link_button("Website", plugin.homepage), STRETCH))]
            if plugin.homepage
            else []
        )
        self._add("Source", source, *links)

    def _add(self, caption: str, *content: QWidget) -> None:
        self._parts.addWidget(holder(column(Divider(), 2, Caption(caption), *content, gap=8)))


def _server(server: OfferedServer) -> QWidget:
    where = ElidedLabel(server.where, Type.SMALL, "muted")
    caution = [note(server.caution, Tone.WARNING)] if server.caution else []
    name = ElidedLabel(server.key, Type.STRONG)
    return holder(column(name, where, CodeBlock(server.preview), *caution, gap=4))
