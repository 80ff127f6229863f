"""Many installed plugins as a list: a row for each, their orders, and what is done to several."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from moorings.base.status import Status
from moorings.sources.plugins.model import Plugin, contents_of
from moorings.ui.context import Context
from moorings.ui.plugins.install import PluginUpdateDialog
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.card_rows import CardRow
from moorings.ui.widgets.painting import Badge, Mark
from moorings.ui.widgets.selection import MenuItem
from moorings.ui.wording import STATUSES, counted

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

HAS_UPDATE = Badge("Update available", Tone.INFO, "mdi6.arrow-up-bold")
# Each sorts a list that has the newest first.
ORDERS: dict[str, Callable[[Plugin], Any]] = {
    "Newest first": lambda each: 0,
    "Problems first": lambda each: (not (each.damage or each.needs_you), not each.has_update),
    "By name": lambda each: each.title.casefold(),
}


def plugin_row(plugin: Plugin) -> CardRow:
    brings = contents_of(len(plugin.connectors), plugin.skills)
    skills = "skills off" if plugin.skills and plugin.skills_on is False else ""
    facts = (brings, skills, plugin.damage or plugin.withdrawn or plugin.description)
    step = "Connect now" if plugin.needs_you else None
    sentence = " · ".join(filter(None, facts))
    return CardRow(plugin.name, Mark(plugin.title), sentence, _badge(plugin), step)


def _badge(plugin: Plugin) -> Badge:
    if plugin.damage:
        return Badge("Damaged", Tone.BAD, "mdi6.close-thick")
    if plugin.needs_you:
        return STATUSES[Status.NEEDS_YOU]
    return HAS_UPDATE if plugin.has_update else Badge("Installed")


def plugin_actions(context: Context, names: Sequence[str]) -> list[MenuItem]:
    """Each is one change, with one Undo."""
    chosen = [each for each in context.client.snapshot.plugins if each.name in names]
    # Skills that nobody has agreed to go live only through Connect now.
    agreed = [each for each in chosen if each.skills and each.skills_on is not None]

    def switch(on: bool) -> None:
        flipped = [each for each in agreed if each.skills_on != on]

        async def switch_all(hub: "Hub") -> None:
            for each in flipped:
                await hub.plugins.set_skills(each.name, on)

        context.client.send(
            switch_all, f"Turned {'on' if on else 'off'} the skills of {_some(flipped)}"
        )

    async def remove(hub: "Hub") -> None:
        for each in chosen:
            await hub.plugins.remove(each.name)

    items = [MenuItem("Remove", partial(context.client.send, remove, f"Removed {_some(chosen)}"))]
    if len(chosen) == 1:
        items.insert(0, MenuItem("Update", partial(PluginUpdateDialog, context, chosen[0])))
    if agreed:
        items[:0] = (
            MenuItem("Skills on", partial(switch, True)),
            MenuItem("Skills off", partial(switch, False)),
        )
    return items


def _some(plugins: Sequence[Plugin]) -> str:
    return plugins[0].title if len(plugins) == 1 else counted(len(plugins), "plugin")
