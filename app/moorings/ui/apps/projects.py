"""A project's row, actions and side panel, and what is said of apps that name no project."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from moorings.apps.known import app_title
from moorings.apps.projects import Project
from moorings.base.phrases import joined
from moorings.hub.snapshot import Snapshot
from moorings.tools.scopes import ScopeName
from moorings.ui.apps.toolsets import ScopeEditor
from moorings.ui.context import Context
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.card_rows import CardRow
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import GUTTER, column
from moorings.ui.widgets.painting import Badge, Mark
from moorings.ui.widgets.selection import MenuItem
from moorings.ui.widgets.split import Panel
from moorings.ui.wording import ago, counted

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

ORDERS: dict[str, Callable[[Project], Any]] = {
    "Last used": lambda each: -(each.used_at or 0),
    "By name": lambda each: each.title().casefold(),
    "Rules first": lambda each: not _has_rules(each),
}


def _has_rules(project: Project) -> bool:
    return bool(project.has_scope or project.connectors)


def project_row(project: Project, is_open: bool) -> CardRow:
    badge = Badge("No rules")
    if _has_rules(project):
        badge = Badge("Has rules", Tone.INFO, "mdi6.filter-outline")
    mark, sentence = project_mark(project), project_sentence(project)
    return CardRow(project.folder, mark, sentence, badge, None, is_open)


def project_actions(context: Context, folders: list[str]) -> list[MenuItem]:
    """Each is one change, with one Undo."""
    what = folders[0] if len(folders) == 1 else counted(len(folders), "project")

    def item(
        text: str, said: str, change: Callable[["Hub", ScopeName], Awaitable[None]]
    ) -> MenuItem:
        async def change_all(hub: "Hub") -> None:
            for folder in folders:
                await change(hub, ScopeName("projects", folder))

        return MenuItem(text, partial(context.client.send, change_all, said.format(what)))

    return [
        item("Read-only", "Made {} read-only", lambda h, e: h.profiles.set_read_only(e, True)),
        item("Clear rules", "Cleared the rules of {}", lambda h, e: h.profiles.clear(e)),
        item(
            "Allow changes",
            "Allowed changes in {}",
            lambda h, e: h.profiles.set_read_only(e, False),
        ),
        item(
            "Give all connectors", "Gave all connectors to {}", lambda h, e: h.profiles.give_all(e)
        ),
    ]


def project_mark(project: Project) -> Mark:
    return Mark(project.title(), icon="mdi6.folder-outline")


def project_sentence(project: Project) -> str:
    apps = joined(map(app_title, project.apps))
    used = f"{apps}, {ago(project.used_at)}" if project.used_at else apps
    return f"{project.folder} · {used or 'no app has worked here yet'}"


def without_a_project(snapshot: Snapshot) -> str:
    """Empty unless some app has listed its tools and never named a project."""
    silent = [app_title(use.app) for use in snapshot.apps if use.listed_at and not use.projects]
    has, it = ("have", "them") if len(silent) > 1 else ("has", "it")
    text = (
        f"{joined(silent)} {has} not told Moorings of any project. A project’s rules do not apply "
        f"to {it}, and connectors that are kept to projects do not reach {it}."
    )
    return text if silent else ""


class ProjectPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__("Project details")
        self._editor = ScopeEditor(context)
        text = "For every app that works in or under this folder, on top of the app’s own choices."
        about = column(Paragraph(text, Type.SMALL, "muted"), margins=(0, 0, GUTTER, 0))
        self.set_body(column(about, self._editor, gap=12, grow=self._editor))

    def display(self, project: Project) -> None:
        self.set_head(project_mark(project), project.title(), project.folder)
        self._editor.display(project.scope())
