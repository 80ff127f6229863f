"""The switches for how far a server is trusted, in its Settings tab and in Connect now."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from moorings.settings.trust import TrustLevel
from moorings.ui.widgets.cards import SettingRow
from moorings.ui.widgets.layouts import column
from moorings.ui.widgets.switch import Switch

_TRUST, _EVERY_CALL = "Trust this server", "Ask before every call"
_UNTRUSTED = (
    "When off, you approve each changed tool, and each call that it does not mark read-only."
)
_READ_ONLY_TOO = "Read-only ones too, since the server marks its own tools."


class TrustRows(QWidget):
    def __init__(self, on_chosen: Callable[[TrustLevel], object] | None = None) -> None:
        super().__init__()
        self.level: TrustLevel = "full"
        self._on_chosen = on_chosen
        self._trust = Switch(_TRUST, lambda on: self._choose("full" if on else "untrusted"))
        self._every = Switch(
            _EVERY_CALL, lambda on: self._choose("every_call" if on else "untrusted")
        )
        self._every_row = SettingRow(_EVERY_CALL, _READ_ONLY_TOO, self._every)
        self.setLayout(column(SettingRow(_TRUST, _UNTRUSTED, self._trust), self._every_row, gap=12))

    def display(self, level: TrustLevel) -> None:
        self.level = level
        self._trust.setChecked(level == "full")
        self._every.setChecked(level == "every_call")
        self._every_row.setVisible(level != "full")

    def _choose(self, level: TrustLevel) -> None:
        self.display(level)
        if self._on_chosen:
            self._on_chosen(level)
