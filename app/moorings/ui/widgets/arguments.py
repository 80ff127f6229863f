"""A call's arguments, in a form or as raw JSON. Changing between the two loses nothing."""

import contextlib
import json

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from moorings.base.errors import UsageError
from moorings.base.jsontypes import JsonObject
from moorings.base.schema_fields import parse_arguments
from moorings.ui.theme.fonts import Type
from moorings.ui.widgets.cards import Caption
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph, announce
from moorings.ui.widgets.layouts import STRETCH, column, row
from moorings.ui.widgets.schema_form import SchemaForm


class Arguments(QWidget):
    submitted = Signal()

    def __init__(self, schema: JsonObject) -> None:
        super().__init__()
        self._is_raw = False
        self._mode = Chips("How to enter arguments", [("form", "Form"), ("json", "Raw JSON")])
        self._mode.keep_to_one_line()
        self._form = SchemaForm(schema)
        self._none = Paragraph("It takes no arguments.", Type.SMALL, "muted")
        self._raw = TextBox("Arguments as JSON", "{}", lines=8)
        self._error = Paragraph("", Type.SMALL, "bad")
        heading = row(Caption("Arguments"), STRETCH, self._mode)
        self.setLayout(column(heading, self._form, self._none, self._raw, self._error))
        self._mode.chosen.connect(self._change_mode)
        self._form.submitted.connect(self.submitted)
        self._raw.textChanged.connect(self._error.hide)
        self._show(raw=False)

    @property
    def first_field(self) -> QWidget | None:
        return self._raw if self._is_raw else self._form.first_field

    def values(self) -> JsonObject | None:
        """None if something is wrong, which is then marked."""
        try:
            return self._parse_raw() if self._is_raw else self._form.values()
        except UsageError:
            return None

    def fill(self, values: JsonObject) -> None:
        """In the form if it can hold them exactly, and otherwise as JSON."""
        self._raw.setPlainText(json.dumps(values, indent=2, ensure_ascii=False, default=str))
        self._show(raw=not self._form.fill(parse_arguments(self._raw.toPlainText())))

    def carry_over(self, old: "Arguments") -> None:
        with contextlib.suppress(UsageError):
            old._write_raw()
        self._raw.setPlainText(old._raw.toPlainText())
        self._show(raw=True)
        if not old._is_raw:
            self._change_mode("form")

    def _change_mode(self, mode: str) -> None:
        try:
            if mode == "json":
                self._write_raw()
            elif self._is_raw and not self._form.fill(self._parse_raw()):
                self._error.say("The form cannot hold these exact arguments, so they stay as JSON.")
                raise UsageError
        except UsageError:
            self._mode.select("json" if self._is_raw else "form")
        else:
            self._show(raw=mode == "json")

    def _write_raw(self) -> None:
        if not self._is_raw:
            values = self._form.values(checked=False)
            self._raw.setPlainText(
                json.dumps(values, indent=2, ensure_ascii=False) if values else ""
            )

    def _parse_raw(self) -> JsonObject:
        try:
            return parse_arguments(self._raw.toPlainText())
        except UsageError as error:
            self._error.say(str(error))
            announce(self, str(error))
            raise

    def _show(self, *, raw: bool) -> None:
        self._is_raw = raw
        self._mode.select("json" if raw else "form")
        self._raw.setVisible(raw)
        self._form.setVisible(not raw and self._form.first_field is not None)
        self._none.setVisible(not raw and self._form.first_field is None)
        self._error.hide()
