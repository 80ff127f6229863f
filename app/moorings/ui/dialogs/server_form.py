"""One server's entry as a form. Keys that the form does not show pass through untouched."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from moorings.apps.entries.naming import free_name, propose_name, variable_name
from moorings.apps.entries.translation import example_paths
from moorings.apps.entries.values import as_text
from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.secrets.spotting import extract_secrets, looks_secret
from moorings.settings.draft import Draft
from moorings.settings.references import referenced
from moorings.sources.imports.snippets import parse_snippet
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, Dropdown, IconButton
from moorings.ui.widgets.fields import SecretField, TextBox, TextField, labelled
from moorings.ui.widgets.labels import Label, Paragraph
from moorings.ui.widgets.layouts import STRETCH, Item, column, holder, row
from moorings.ui.widgets.painting import Look, paint_box

_KINDS = (("stdio", "On this computer"), ("http", "At an address"), ("sse", "At an SSE address"))
_LOCAL_KEYS = ("command", "args", "env", "cwd")
_REMOTE_KEYS = ("url", "headers", "transport")
_COMMAND_LINE = re.compile(r"[\w.-]+\s+\S.*")  # a bare name and more; a path may have spaces


class ServerForm(QWidget):
    changed = Signal()

    def __init__(self, draft: Draft, unset: Iterable[str] = ()) -> None:
        """`unset` names the variables to ask for, beside those that the draft has values for."""
        super().__init__()
        self._entry = entry = draft.entry
        asked = {**dict.fromkeys(sorted(unset), ""), **draft.secrets}
        self.name = TextField("Name", "Such as github")
        self.kind = Dropdown("Runs", _KINDS)
        self.command = TextField("Command", "npx", Type.CODE)
        self.arguments = TextBox("Arguments", "One on each line")
        self.folder = TextField("Working folder", "Your home folder")
        self.address = TextField("Address", "https://example.com/mcp", Type.CODE)
        self.variables = Pairs("Environment", "Variable", entry.get("env"), asked)
        self.headers = Pairs("Headers", "Header", entry.get("headers"), asked)
        in_rows = {each.variable for each in (*self.variables.rows, *self.headers.rows)}
        self._secrets = {
            name: SecretField(name, "Paste the value") for name in asked if name not in in_rows
        }
        self._build(draft.warnings)
        self.name.fill(draft.name)
        self.command.fill(as_text(entry.get("command")))
        self.arguments.setPlainText(_lines(entry.get("args")))
        self.folder.fill(as_text(entry.get("cwd")))
        self.address.fill(as_text(entry.get("url")))
        for name, field in self._secrets.items():
            field.fill(asked[name])
            field.textChanged.connect(self.changed)
        remote = "sse" if entry.get("transport") == "sse" else "http"
        self.kind.select(remote if entry.get("url") else "stdio")
        self._show_kind()
        self._fit_arguments()
        self.kind.chosen.connect(self._show_kind)
        self.arguments.textChanged.connect(self._fit_arguments)
        self.command.editingFinished.connect(self._split_command)
        self.variables.changed.connect(self.changed)
        self.headers.changed.connect(self.changed)

    @property
    def holds_secrets(self) -> bool:
        pairs = self.variables if self.kind.value == "stdio" else self.headers
        in_rows = any(each.holds_secret for each in pairs.rows)
        return in_rows or any(field.text() for field in self._secrets.values())

    @property
    def blanks(self) -> list[SecretField]:
        """The values that are asked for and still empty."""
        rows = [each.value for each in (*self.variables.rows, *self.headers.rows) if each.variable]
        return [field for field in (*rows, *self._secrets.values()) if not field.text()]

    @property
    def example_paths(self) -> list[str]:
        """The paths that the paste was warned about, and that are still as they came."""
        if self.kind.value != "stdio":
            return []
        values = (each.value.text() for each in self.variables.rows)
        words = (self.command.text(), *self.arguments.toPlainText().splitlines(), *values)
        examples = example_paths(self._entry)
        return [word for word in words if word in examples]

    def read(self, latest: JsonObject | None = None) -> Draft:
        """Lay the form over the entry, or over a later one. UsageError says what is missing."""
        self._split_command()
        name = self.name.text().strip()
        secrets = {key: field.text() for key, field in self._secrets.items() if field.text()}
        is_local = self.kind.value == "stdio"
        shown = self._read_local(name, secrets) if is_local else self._read_remote(name, secrets)
        entry = dict(latest or self._entry)
        for key in (*_LOCAL_KEYS, *_REMOTE_KEYS):
            if shown.get(key):
                entry[key] = shown[key]
            elif entry.get(key):
                del entry[key]
        name = name or propose_name(entry)
        entry, spotted = extract_secrets(name, entry)
        used = referenced(entry)
        return Draft(name, entry, {k: v for k, v in (secrets | spotted).items() if k in used})

    def _read_local(self, name: str, secrets: dict[str, str]) -> JsonObject:
        if not (command := self.command.text().strip()):
            raise UsageError("Give the command that starts the server.")
        text, before = self.arguments.toPlainText(), self._entry.get("args")
        typed = [line.strip() for line in text.splitlines() if line.strip()]
        return {
            "command": command,
            "args": before if text == _lines(before) else typed,
            "env": self.variables.read(name, secrets),
            "cwd": self.folder.text().strip(),
        }

    def _read_remote(self, name: str, secrets: dict[str, str]) -> JsonObject:
        if not (address := self.address.text().strip()):
            raise UsageError("Give the server’s address.")
        transport = "sse" if self.kind.value == "sse" else None
        return {"url": address, "headers": self.headers.read(name, secrets), "transport": transport}

    def _build(self, warnings: tuple[str, ...]) -> None:
        notes = Banner()
        name = labelled("Name", self.name)
        program = row(labelled("Command", self.command), labelled("Working folder", self.folder))
        program.setSpacing(px(12))
        arguments = labelled("Arguments", self.arguments)
        self._local = holder(column(program, arguments, self.variables, gap=14))
        self._remote = holder(column(labelled("Address", self.address), self.headers, gap=14))
        promise = "Locked values and spotted secrets go to your keyring, never into a file."
        parts: tuple[Item, ...] = (
            notes,
            row(name, labelled("Runs", self.kind), gap=12, grow=name),
            self._local,
            self._remote,
            *(labelled(variable, field) for variable, field in self._secrets.items()),
            Paragraph(promise, Type.SMALL, "muted"),
        )
        self.setLayout(column(*parts, gap=14))
        if warnings:
            notes.say(Tone.INFO, "", "\n".join(warnings))

    def _show_kind(self) -> None:
        self._local.setVisible(self.kind.value == "stdio")
        self._remote.setVisible(self.kind.value != "stdio")
        self.changed.emit()

    def _fit_arguments(self) -> None:
        self.arguments.show_lines(min(max(self.arguments.blockCount(), 2), 7))

    def _split_command(self) -> None:
        """A whole command line typed as the command is sorted into the right fields."""
        line = self.command.text().strip()
        if _COMMAND_LINE.fullmatch(line) and not self.arguments.toPlainText():
            with suppress(UsageError):
                draft = parse_snippet(line)[0]
                if set(draft.entry) == {"command", "args"} and not draft.secrets:
                    self.command.fill(draft.entry["command"])
                    self.arguments.setPlainText(_lines(draft.entry["args"]))


def _lines(arguments: object) -> str:
    if isinstance(arguments, list):
        return "\n".join(map(as_text, arguments))
    return as_text(arguments)


class Lock(IconButton):
    def __init__(self, on_click: Callable[[], object]) -> None:
        super().__init__("mdi6.lock-open-variant-outline", "Keep in the keyring", on_click)
        self.setCheckable(True)

    def paint(self, painter: QPainter) -> None:
        locked = self.isChecked()
        self.glyph = "mdi6.lock" if locked else "mdi6.lock-open-variant-outline"
        self.look = Look.LINK if locked else Look.QUIET
        if locked:
            paint_box(painter, self.rect(), px(8), colors().info_wash)
        super().paint(painter)

    def sizeHint(self) -> QSize:
        return QSize(px(30), px(30))


class PairRow(QWidget):
    """A value that looks secret locks itself. A locked value is masked and goes to the keyring."""

    changed = Signal()

    def __init__(self, noun: str, key: str, value: object, variable: str | None) -> None:
        super().__init__()
        self.variable = variable  # what the entry calls the value, if it is to be asked for here
        self._original = value
        self._locked_by_choice = variable is not None
        self.key = TextField(f"{noun} name", "Name", Type.CODE)
        self.value = SecretField(f"{noun} value", "Paste the value" if variable else "Value")
        self.value.setFont(self.key.font())
        self._lock = Lock(self._choose)
        self.remove = IconButton("mdi6.close", f"Remove this {noun.lower()}")
        self.key.fill(key)
        self.value.fill(as_text(value))
        fields = row(self.key, self.value, gap=6)
        self.setLayout(row(fields, 4, self._lock, self.remove, gap=2, grow=fields))
        self.key.textChanged.connect(self._judge)
        self.value.textChanged.connect(self._judge)
        self._judge()

    @property
    def holds_secret(self) -> bool:
        return self._lock.isChecked() and bool(self.value.text())

    def read(self, server: str, secrets: dict[str, str]) -> object:
        """Return what the entry should say, adding to `secrets` what it must not."""
        key, text = self.key.text().strip(), self.value.text()
        if self.variable and not text:
            return f"${{{self.variable}}}"
        # What looks secret is left to the core, which also knows that `Bearer ` is no part of it.
        if self.holds_secret and (self.variable or not looks_secret(key, text)):
            variable = self.variable or free_name(variable_name(server, key), secrets)
            variable = variable.replace("-", "_")
            secrets[variable] = text
            return f"${{{variable}}}"
        return self._original if text == as_text(self._original) else text

    def _choose(self) -> None:
        self._locked_by_choice = self._lock.isChecked()
        self._judge()

    def _judge(self) -> None:
        text = self.value.text()
        by_choice = self._locked_by_choice and "${" not in text
        locked = by_choice or looks_secret(self.key.text().strip(), text)
        self._lock.setChecked(locked)
        self.value.set_secret(locked)
        self.changed.emit()


class Pairs(QWidget):
    changed = Signal()

    def __init__(self, title: str, noun: str, pairs: object, asked: Mapping[str, str]) -> None:
        """`asked` has the variables whose values this form holds or wants."""
        super().__init__()
        self.rows: list[PairRow] = []
        self._noun = noun
        self._list = column(gap=6)
        add = Button(f"Add a {noun.lower()}", self._add_blank, Look.LINK, small=True)
        self.setLayout(column(row(Label(title, Type.TAG), STRETCH, add), self._list, gap=4))
        references = {f"${{{name}}}": name for name in asked}
        for key, value in pairs.items() if isinstance(pairs, dict) else ():
            variable = references.pop(as_text(value), None)
            self._add(str(key), asked[variable] if variable else value, variable)
        if not self.rows:
            self._add("", "", None)

    def read(self, server: str, secrets: dict[str, str]) -> JsonObject:
        pairs: JsonObject = {}
        for each in self.rows:
            key = each.key.text().strip()
            if key in pairs:
                raise UsageError(f"There are two {self._noun.lower()}s named {key}. Remove one.")
            if key:
                pairs[key] = each.read(server, secrets)
            elif each.value.text():
                raise UsageError(f"One {self._noun.lower()} has a value but no name.")
        return pairs

    def _add(self, key: str, value: object, variable: str | None) -> PairRow:
        added = PairRow(self._noun, key, value, variable)
        added.changed.connect(self.changed)
        added.remove.clicked.connect(lambda: self._remove(added))
        self.rows.append(added)
        self._list.addWidget(added)
        return added

    def _add_blank(self) -> None:
        self._add("", "", None).key.setFocus()

    def _remove(self, removed: PairRow) -> None:
        self.rows.remove(removed)
        removed.hide()
        removed.deleteLater()
        self.changed.emit()
