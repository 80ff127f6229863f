"""A plugin's skills and commands: their switches, what they cost, and their text."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from moorings.sources.plugins.model import Plugin, Skill
from moorings.ui.context import Context
from moorings.ui.pending_toggles import PendingToggles
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets import painting
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import SearchField, TextBox
from moorings.ui.widgets.layouts import STRETCH, column, row
from moorings.ui.widgets.painting import Look, placed
from moorings.ui.widgets.row_view import WHOLE_ROW, RowDelegate, RowState, RowView, paint_rule

SWITCH = "switch"
_HEIGHT = 50
_AT_FIRST = 3
_AROUND_THE_LIST = 270  # what the dialog's heading, search and button take of the window


@dataclass(frozen=True)
class SkillRow:
    skill: Skill
    cost: str
    on: bool | None = None  # None where it has no switch
    is_open: bool = False

    @property
    def key(self) -> str:
        return self.skill.name

    @property
    def spoken(self) -> str:
        state = "" if self.on is None else "on, " if self.on else "off, "
        return f"{self.skill.name}: {state}{self.cost}\n{self.skill.description}"


class _SkillDelegate(RowDelegate[SkillRow]):
    def row_size(self, row: SkillRow) -> QSize:
        return QSize(0, px(_HEIGHT))

    def controls(self, row: SkillRow, rect: QRect) -> dict[str, QRect]:
        if row.on is None:
            return {}
        return {SWITCH: placed(painting.switch_size(), rect, right=rect.right() + 1)}

    def control_name(self, row: SkillRow, control: str) -> str:
        return f"{row.key}, switch, {'on' if row.on else 'off'}"

    def paint_row(self, painter: QPainter, row: SkillRow, rect: QRect, state: RowState) -> None:
        c, edge = colors(), rect.right() - px(6)
        if row.is_open or state.hovered == WHOLE_ROW:
            painting.paint_box(painter, rect, px(8), c.info_wash if row.is_open else c.hover)
        elif row is not self.view.rows[-1]:
            paint_rule(painter, rect)
        if state.focused == WHOLE_ROW:
            painting.paint_focus(painter, rect, px(8))
        if switch := self.controls(row, rect).get(SWITCH):
            painting.paint_switch(painter, switch, bool(row.on), focused=state.focused == SWITCH)
            edge = switch.left() - px(10)
        line = QRect(rect.left() + px(6), rect.top() + px(6), edge - rect.left() - px(6), px(19))
        least = min(text_width(row.key, Type.STRONG), line.width() // 2)
        room = max(line.width() - text_width(row.cost, Type.SMALL) - px(12), least)
        name, cost = QRect(line), line.adjusted(room + px(8), 0, 0, 0)
        name.setWidth(room)
        ink = c.muted if row.on is False else c.text
        painting.paint_text(painter, name, row.key, Type.STRONG, ink)
        painting.paint_text(painter, cost, row.cost, Type.SMALL, c.muted, painting.RIGHT)
        line.translate(0, px(19))
        painting.paint_text(painter, line, row.skill.description, Type.SMALL, c.muted)


class SkillSet:
    """Skills to read, which are not served yet."""

    def __init__(
        self, title: str, skills: Sequence[Skill], read: Callable[[Skill], Awaitable[str]]
    ) -> None:
        self.title, self.skills, self.read = title, skills, read

    def row_of(self, skill: Skill) -> SkillRow:
        return SkillRow(skill, f"{'Command · ' if skill.is_command else ''}{skill.tokens:,} tokens")

    def flip(self, names: Sequence[str], on: bool) -> None:
        """They have no switches."""


class InstalledSkills(SkillSet):
    def __init__(self, context: Context, plugin: Plugin, *, switches: bool) -> None:
        client = self._client = context.client
        super().__init__(
            plugin.title,
            plugin.skills,
            lambda skill: client.ask(lambda hub: hub.plugins.skill_text(skill)),
        )
        self._first_seen = plugin
        self._has_switches = switches
        self._toggles = PendingToggles(client, client.changed.emit)

    def row_of(self, skill: Skill) -> SkillRow:
        first = self._first_seen
        plugin = next((e for e in self._client.snapshot.plugins if e.name == first.name), first)
        if not (self._has_switches and plugin.skills_on):
            return super().row_of(skill)
        is_saved_on = skill.name not in plugin.skills_off
        if listed := plugin.listed_tokens.get(skill.name):
            reach = f"{listed:,} tokens listed · "
        elif not skill.for_models:
            reach = "Command · " if skill.is_command else "Only a prompt · "
        else:
            reach = "Found by search · " if is_saved_on else ""
        cost = f"{reach}{skill.tokens:,} {'' if listed else 'tokens '}when read"
        return SkillRow(skill, cost, self._toggles.position(skill.name, is_saved_on))

    def flip(self, names: Sequence[str], on: bool) -> None:
        ids = [f"{self._first_seen.name}:{name}" for name in names]
        key = None if names[1:] else names[0]
        self._toggles.flip(key, on, lambda hub: hub.plugins.switch_skills(ids, on))


class _SkillView(RowView[SkillRow]):
    def __init__(
        self, name: str, skills: SkillSet, rows: int, read: Callable[[Skill], object]
    ) -> None:
        super().__init__(name, _SkillDelegate())
        self._skills, self._read = skills, read
        self.setFixedHeight(px(_HEIGHT) * rows)
        self.used.connect(self._use)

    def _use(self, used: SkillRow, control: str) -> None:
        if control == SWITCH:
            self._skills.flip([used.key], not used.on)
        else:
            self._read(used.skill)


class SkillList(QWidget):
    """The first few skills. A click on one opens them all, with its text."""

    def __init__(self, context: Context, skills: SkillSet) -> None:
        super().__init__()
        count = len(skills.skills)
        self._skills = skills
        self._shown = skills.skills[: count if count == _AT_FIRST + 1 else _AT_FIRST]
        open_all = partial(SkillsDialog, context, skills)
        self._view = _SkillView(f"Skills of {skills.title}", skills, len(self._shown), open_all)
        self._view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        parts = column(self._view, gap=2)
        self.setLayout(parts)
        if count > len(self._shown):
            more = Button(f"Show all {count:,}", open_all, Look.LINK, small=True)
            more.setAccessibleName(f"Show all skills of {skills.title}")
            parts.addLayout(row(more, STRETCH))
        self.display()

    def display(self) -> None:
        self._view.set_rows([self._skills.row_of(each) for each in self._shown])


class SkillsDialog(Dialog):
    def __init__(self, context: Context, skills: SkillSet, first: Skill | None = None) -> None:
        about = "An AI app follows a skill’s text as instructions. Tokens are estimates."
        super().__init__(context.window, f"Skills of {skills.title}", about, "Done", width=940)
        self._client, self._skills = context.client, skills
        self._open = first or skills.skills[0]
        self._search = SearchField("Search skills", "Search")
        rows = min(max((context.window.height() - px(_AROUND_THE_LIST)) // px(_HEIGHT), 3), 8)
        self._view = _SkillView("Skills", skills, rows, self._read)
        self._text = TextBox("The skill’s text")
        self._text.setFixedHeight(self._view.height())
        self._text.make_read_only()
        self._all = [
            Button(label, partial(self._flip_shown, on), small=True)
            for label, on in (("Turn these on", True), ("Turn these off", False))
        ]
        self.body.addLayout(row(self._search, *self._all, grow=self._search))
        panes = row(self._view, self._text)
        for pane in (self._view, self._text):
            panes.setStretchFactor(pane, 1)
        self.body.addLayout(panes)
        self.cancel.hide()
        self._search.textChanged.connect(self._display)
        self._client.changed.connect(self._display)
        self._read(self._open)
        self.present(self._search)
        self._view.reveal(self._open.name)

    def submit(self) -> None:
        self.accept()

    def _display(self) -> None:
        shown = (e for e in self._skills.skills if self._search.matches(e.name, e.description))
        rows = [replace(self._skills.row_of(each), is_open=each == self._open) for each in shown]
        self._view.set_rows(rows)
        for button in self._all:
            button.setVisible(self._skills.row_of(self._open).on is not None)
            button.setEnabled(bool(rows))

    def _flip_shown(self, on: bool) -> None:
        self._skills.flip([each.key for each in self._view.rows], on)

    def _read(self, skill: Skill) -> None:
        async def show_text() -> None:
            text = await self._skills.read(skill)
            if isValid(self) and self._open == skill:
                self._text.setPlainText(f"{skill.id}: {skill.description}\n\n{text}")

        self._open = skill
        self._text.clear()
        self._display()
        self._client.start(show_text())
