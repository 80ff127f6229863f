"""A project's side panel, and what the window says of apps that name no project."""

from moorings.apps.known import app_title
from moorings.apps.projects import Project
from moorings.base.phrases import joined
from moorings.hub.snapshot import Snapshot
from moorings.ui.apps.toolsets import ScopeEditor
from moorings.ui.context import Context
from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import GUTTER, column
from moorings.ui.widgets.painting import Mark
from moorings.ui.widgets.split import Panel
from moorings.ui.wording import ago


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
