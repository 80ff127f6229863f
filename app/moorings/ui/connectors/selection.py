"""What can be done to one connector or many from the list. Each is one change, with one Undo."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from moorings.base.phrases import some_of
from moorings.base.status import Remedy
from moorings.connectors.model import ConnectorView
from moorings.tools.scopes import ScopeName
from moorings.ui.connectors.commands import ConnectorActions
from moorings.ui.dialogs.naming import DuplicateDialog, RenameDialog
from moorings.ui.hub_client import Command
from moorings.ui.widgets.progress import ProgressLine
from moorings.ui.widgets.selection import MenuItem
from moorings.ui.wording import counted, scope_title, scopes_in


class SelectionActions:
    def __init__(self, commands: ConnectorActions, parent: QWidget) -> None:
        self.progress = ProgressLine()
        self.progress.setParent(parent)
        self._commands = commands
        self._context = commands.context

    def __call__(self, chosen: Sequence[ConnectorView]) -> list[MenuItem]:
        names, start = [each.name for each in chosen], self._context.client.start
        what = chosen[0].title if len(chosen) == 1 else counted(len(chosen), "connector")

        def item(text: str, said: str, command: Command[object]) -> MenuItem:
            return MenuItem(text, partial(self._context.client.send, command, said.format(what)))

        def giving(scope: ScopeName, on: bool) -> MenuItem:
            title = scope_title(scope)
            said = ("Gave {} to " if on else "Left {} out of ") + title.replace("{", "{{").replace(
                "}", "}}"
            )
            return item(title, said, lambda hub: hub.profiles.set_connectors(scope, names, on))

        def keeping(text: str, folders: list[str] | None) -> MenuItem:
            said = "Kept {} to one project" if folders else "Offered {} in any project"
            return item(text, said, lambda hub: hub.profiles.keep_to_projects(names, folders))

        scopes = scopes_in(self._context.client.snapshot)
        projects = [keeping(e.name, [e.name]) for e in scopes if e.kind == "projects"]
        outdated = [each.name for each in chosen if each.remedy is Remedy.UPDATE]
        items = [
            item("Turn on", "Turned on {}", lambda h: h.connectors.set_all_enabled(names, True)),
            item("Turn off", "Turned off {}", lambda h: h.connectors.set_all_enabled(names, False)),
            MenuItem("Check now", lambda: start(self._check(names))),
            MenuItem("Update", (lambda: start(self._update(outdated))) if outdated else None),
            item("Let sleep", "{} may sleep", lambda hub: hub.connectors.let_sleep(names, True)),
            item("Keep awake", "Kept {} awake", lambda h: h.connectors.let_sleep(names, False)),
            MenuItem("Give to", items=[giving(each, True) for each in scopes]),
            MenuItem("Leave out of", items=[giving(each, False) for each in scopes]),
            MenuItem("Only in", items=projects and [*projects, keeping("Any project", None)]),
        ]
        remove = item("Remove", "Removed {}", lambda hub: hub.connectors.remove_all(names))
        return [*items, *self._for_one(chosen), remove]

    def _for_one(self, chosen: Sequence[ConnectorView]) -> list[MenuItem]:
        if len(chosen) > 1 or chosen[0].settings.plugin:
            return []
        renamed = partial(self._commands.renamed.emit, chosen[0].name)
        return [
            MenuItem("Name and label…", partial(RenameDialog, self._context, chosen[0], renamed)),
            MenuItem(
                "Duplicate…",
                partial(DuplicateDialog, self._context, chosen[0], self._commands.added.emit),
            ),
        ]

    async def _check(self, names: list[str]) -> None:
        self.progress.say(f"Checking {counted(len(names), 'connector')}…")
        try:
            checked = await self._context.client.do(lambda hub: hub.health.check_some(names))
        finally:
            self.progress.say("")
        broken = some_of(each.title for each in checked if each.status.is_problem)
        self._context.toasts.say(f"Problems with {broken}" if broken else "No problem was found")

    async def _update(self, names: list[str]) -> None:
        self.progress.say(f"Updating {counted(len(names), 'connector')}…")
        try:
            left = await self._context.client.do(lambda hub: hub.catalog.update_all(names))
        finally:
            self.progress.say("")
        if left:
            self._context.toasts.report(" ".join(f"{name}: {why}" for name, why in left.items()))
