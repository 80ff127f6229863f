"""The kept versions of the settings: their card, the dialog that shows them, and restoring."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QPlainTextEdit
from shiboken6 import isValid

from moorings.base.errors import ChangedError
from moorings.base.phrases import counted, joined
from moorings.base.visible_text import visible
from moorings.hub.snapshot import Snapshot
from moorings.settings.versions import DAYS, MOST
from moorings.ui.context import Context
from moorings.ui.dialogs.work import DeleteDialog
from moorings.ui.health.wording import clock
from moorings.ui.settings.cautions import Cautions
from moorings.ui.settings.sections import Section
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets import painting
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, Dropdown
from moorings.ui.widgets.cards import Divider, SettingRow
from moorings.ui.widgets.choices import Tabs
from moorings.ui.widgets.code import DiffColors
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import clear, column, row
from moorings.ui.widgets.painting import Look, paint_text
from moorings.ui.widgets.row_view import RowDelegate, RowState, RowView

if TYPE_CHECKING:  # the core behind these must not hold up the first paint
    from moorings.sources.restoring import RestorePlan, VersionDetail, VersionReport

_ON_THE_CARD = 3


class VersionsSection(Section):
    title = "Versions"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._shown: object = None
        self._all = Button("Show all…", lambda: VersionsDialog(context), small=True)
        self._all.setAccessibleName("Show all versions")
        self._clear = Button("Clear", self._ask_to_clear, Look.DANGER, small=True)
        self._clear.setAccessibleName("Clear the versions")
        self._clear.setEnabled(False)  # until there are known to be some
        about = (
            f"The last {MOST} are kept for {DAYS} days, whoever changed them. "
            "Only you can read them, and their secrets are cut out."
        )
        self._trouble = Banner()
        self._list = column(gap=12)
        self.rows.addWidget(
            SettingRow("Go back to earlier settings", about, self._all, self._clear)
        )
        self.rows.addWidget(self._trouble)
        self.rows.addLayout(self._list)

    def display(self, snapshot: Snapshot) -> None:
        if snapshot.versions_trouble:
            self._trouble.say(Tone.WARNING, snapshot.versions_trouble)
        else:
            self._trouble.hide()
        if snapshot.version != self._shown:
            self._shown = snapshot.version
            self._reload()

    def _reload(self) -> None:
        self.context.client.start(self._load())

    async def _load(self) -> None:
        versions = await self.context.client.ask(lambda hub: hub.versions.listed())
        self._all.setEnabled(bool(versions))
        self._clear.setEnabled(len(versions) > 1)
        clear(self._list)
        for each in versions[:_ON_THE_CARD]:
            view = Button("View", partial(VersionsDialog, self.context, each.id), small=True)
            view.setAccessibleName(f"View version {each.id}")
            self._list.addWidget(Divider())
            self._list.addWidget(SettingRow(each.summary, _facts(each), view, role=Type.BODY))

    def _ask_to_clear(self) -> None:
        about = "Every version but the one in use will be deleted for good."
        dialog = DeleteDialog(
            self.context, "Clear the versions?", about, "Clear", lambda hub: hub.versions.clear()
        )
        dialog.accepted.connect(self._reload)


def _facts(version: VersionReport) -> str:
    by = "outside Moorings" if version.by_hand else "in Moorings"
    moment = datetime.fromisoformat(version.time).timestamp()
    return f"{clock(moment)} · {'in use' if version.in_use else by}"


@dataclass(frozen=True)
class _Row:
    version: VersionReport
    is_open: bool

    @property
    def key(self) -> str:
        return self.version.id

    @property
    def spoken(self) -> str:
        return f"{self.version.summary}\n{_facts(self.version)}"


class _Delegate(RowDelegate[_Row]):
    def row_size(self, row: _Row) -> QSize:
        return QSize(0, px(50))

    def paint_row(self, painter: QPainter, row: _Row, rect: QRect, state: RowState) -> None:
        c, box = colors(), rect.adjusted(0, 1, 0, -1)
        if row.is_open or state.hovered:
            painting.paint_box(painter, box, px(8), c.info_wash if row.is_open else c.hover)
        if state.focused:
            painting.paint_focus(painter, box, px(8))
        second = QRect(rect.left() + px(10), rect.center().y() + 1, rect.width() - px(20), px(18))
        paint_text(painter, second.translated(0, -px(18)), row.version.summary, Type.MEDIUM, c.text)
        paint_text(painter, second, _facts(row.version), Type.SMALL, c.muted)


class VersionsDialog(Dialog):
    enter_confirms = False

    def __init__(self, context: Context, id: str | None = None) -> None:
        about = "Restoring makes a new version, so it can be undone."
        super().__init__(context.window, "Versions of your settings", about, "Restore", width=960)
        self._context = context
        self._versions: list[VersionReport] = []
        self._open = id
        self._detail: VersionDetail | None = None
        self._list = RowView("Versions", _Delegate())
        self._list.used.connect(lambda used, _: self._choose(used.key))
        self._summary = Paragraph("", Type.MEDIUM)
        self._tabs = Tabs("Difference", "What changed", "If restored")
        self._tabs.currentChanged.connect(self._show_difference)
        self._difference = TextBox("The lines that differ", "No line differs.")
        self._difference.make_read_only()
        self._difference.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._difference.setMinimumHeight(max(120, context.window.height() - px(400)))
        DiffColors(self._difference.document())
        self._one = Dropdown("Restore one connector", [])
        self._one.hide()
        right = column(self._summary, self._tabs, self._difference, gap=8, grow=self._difference)
        both = row(self._list, right, gap=14)
        both.setStretch(0, 2)
        both.setStretch(1, 3)
        self.body.addLayout(both)
        self.footer.insertWidget(0, self._one)
        self._one.chosen.connect(self._restore)
        self.cancel.set_label("Close")
        self.confirm.setEnabled(False)
        context.client.start(self._load())
        self.present(self._list)

    def submit(self) -> None:
        self._restore(None)

    def _restore(self, connector: str | None) -> None:
        if self._detail:
            restoring = restore(self._context, self._detail.version.id, connector)
            self._context.client.start(self.attempt(restoring))

    async def _load(self) -> None:
        versions = await self._context.client.ask(lambda hub: hub.versions.history())
        if isValid(self) and versions:
            self._versions = versions
            self._choose(self._open or versions[0].id)

    def _choose(self, id: str) -> None:
        self._open, self._detail = id, None
        self.confirm.setEnabled(False)
        self._list.set_rows([_Row(each, each.id == id) for each in self._versions])
        self._context.client.start(self._describe(id))

    async def _describe(self, id: str) -> None:
        detail = await self._context.client.ask(lambda hub: hub.versions.show(id))
        if isValid(self) and id == self._open:
            self._detail = detail
            self._summary.say(detail.version.summary)
            self.confirm.setEnabled(detail.version.restorable and bool(detail.from_now))
            self._one.set_options([(name, name) for name in detail.connectors])
            self._one.select(None, "Restore one connector")
            self._one.setVisible(bool(detail.connectors))
            self._show_difference()

    def _show_difference(self) -> None:
        if detail := self._detail:
            lines = detail.from_now if self._tabs.currentIndex() else detail.changed
            self._difference.setPlainText(visible(lines))


async def restore(context: Context, id: str, connector: str | None = None) -> None:
    """At once, unless it loosens a guard or sends a secret somewhere new."""
    plan = await context.client.ask(lambda hub: hub.versions.plan(id, connector))
    if plan.loosens or plan.sends:
        RestoreDialog(context, id, connector, plan)
    else:
        await _apply(context, id, connector, plan)


async def _apply(context: Context, id: str, connector: str | None, plan: RestorePlan) -> None:
    again = f". {counted(len(plan.asks), 'secret')} must be entered again" if plan.asks else ""
    await context.client.do(
        lambda hub: hub.versions.restore(id, connector, plan.digest), f"{plan.label}{again}"
    )


class RestoreDialog(Dialog):
    enter_confirms = False

    def __init__(self, context: Context, id: str, connector: str | None, plan: RestorePlan) -> None:
        title = f"Restore {connector}?" if connector else "Restore these settings?"
        super().__init__(context.window, title, "", "Restore anyway", width=560)
        self._context = context
        self._wanted = id, connector
        self._cautions = Cautions()
        self._asks = Paragraph("", Type.SMALL, "muted")
        self.body.addWidget(self._cautions)
        self.body.addWidget(self._asks)
        self._show(plan)
        self.present(self.cancel)

    def submit(self) -> None:
        self._context.client.start(self.attempt(self._restore()))

    def _show(self, plan: RestorePlan) -> None:
        self._plan = plan
        self.about.say(f"{plan.summary or 'Nothing changes'}.")
        self._cautions.say(plan.loosens, plan.sends)
        self._asks.say(f"You will be asked again for {joined(plan.asks)}." if plan.asks else "")

    async def _restore(self) -> None:
        try:
            await _apply(self._context, *self._wanted, self._plan)
        except ChangedError:
            self._show(await self._context.client.ask(lambda h: h.versions.plan(*self._wanted)))
            raise
