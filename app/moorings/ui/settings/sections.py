"""The cards of the Settings page."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from moorings import __version__
from moorings.base.updates import update_source
from moorings.connectors.secrets import SecretUseKind
from moorings.hub.snapshot import Snapshot
from moorings.secrets.state import KeyringState
from moorings.sources.malware.model import WHAT_IS_SENT
from moorings.ui.apps.leaving import StopUsingDialog
from moorings.ui.context import Context
from moorings.ui.dialogs.keyring_notice import KeyringNotice
from moorings.ui.dialogs.profile import NewProfileDialog, open_profile, profile_title
from moorings.ui.dialogs.secret import SecretDialog, ask_to_forget
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.buttons import Button, open_link
from moorings.ui.widgets.cards import Caption, Card, Divider, SettingRow
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.layouts import clear, column, holder
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge, Look
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import short_path

if TYPE_CHECKING:
    from moorings.hub.hub import Hub


_KEYRING = {
    KeyringState.UNKNOWN: Badge("Checking", Tone.NEUTRAL, "mdi6.sync"),
    KeyringState.READY: Badge("Ready", Tone.GOOD, "mdi6.check-bold"),
    KeyringState.LOCKED: Badge("Locked", Tone.WARNING, "mdi6.lock"),
    KeyringState.MISSING: Badge("Not found", Tone.WARNING, "mdi6.exclamation-thick"),
}


class Section(QWidget):
    """Subclass this, add rows to `rows`, and list it in `page.SECTIONS`."""

    title: str

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.rows = column(gap=12, margins=(18, 14, 16, 14))
        self.setLayout(column(Caption(self.title), Card(self.rows)))

    def display(self, snapshot: Snapshot) -> None:
        """Called on every change while the page is open."""


class SwitchSection(Section):
    """One switch, whose position is not in the snapshot and must be asked for."""

    label: str
    about: str

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._flipping = 0
        self._switch = Switch(self.label, lambda on: context.client.start(self._flip(on)))
        self.rows.addWidget(SettingRow(self.label, self.about, self._switch))

    async def read(self, hub: "Hub") -> bool:
        raise NotImplementedError

    async def write(self, hub: "Hub", on: bool) -> None:
        raise NotImplementedError

    def display(self, snapshot: Snapshot) -> None:
        self.context.client.start(self._load())

    async def _load(self) -> None:
        on = await self.context.client.ask(self.read)
        if not self._flipping:  # or an answer from before the flip would turn the switch back
            self._switch.setChecked(on)

    async def _flip(self, on: bool) -> None:
        self._flipping += 1
        try:
            await self.context.client.do(lambda hub: self.write(hub, on))
        finally:
            self._flipping -= 1


class AppearanceSection(Section):
    title = "Appearance"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._theme = Chips("Theme", [("system", "System"), ("light", "Light"), ("dark", "Dark")])
        self._theme.keep_to_one_line()
        self._theme.chosen.connect(self._choose)
        about = "System follows your desktop’s light or dark mode."
        self.rows.addWidget(SettingRow("Theme", about, self._theme))

    def display(self, snapshot: Snapshot) -> None:
        self._theme.select(snapshot.preferences.theme)

    def _choose(self, theme: str) -> None:
        self.context.client.send(lambda hub: hub.settings.set_preference("theme", theme))


class ProfilesSection(Section):
    title = "Profiles"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._names: list[str] = []
        self._list = column(gap=12)
        new = Button("New profile…", lambda: NewProfileDialog(context), small=True)
        about = "Each has its own connectors, secrets and window."
        self.rows.addWidget(SettingRow("Keep work and home apart", about, new))
        self.rows.addLayout(self._list)

    def display(self, snapshot: Snapshot) -> None:
        self.context.client.start(self._load())

    async def _load(self) -> None:
        names = await self.context.client.ask(lambda hub: hub.settings.profiles())
        if names == self._names:
            return
        self._names = names
        clear(self._list)
        for name in names:
            control: QWidget = Pill(Badge("This window", Tone.INFO))
            if name != self.context.client.home.profile:
                control = Button("Open", partial(open_profile, self.context, name), small=True)
                control.setAccessibleName(f"Open {profile_title(name)}")
            self._list.addWidget(_ruled(SettingRow(profile_title(name), "", control)))


class SecretsSection(Section):
    title = "Secrets"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._shown: object = None
        self._state = Pill(_KEYRING[KeyringState.UNKNOWN])
        self._list = column(gap=12)
        about = "Keys and tokens are kept in your system’s keyring. Moorings never shows them."
        self.rows.addWidget(SettingRow("Keyring", about, self._state))
        self.rows.addWidget(KeyringNotice(context.client))
        self.rows.addLayout(self._list)

    def display(self, snapshot: Snapshot) -> None:
        self._state.set_badge(_KEYRING[snapshot.keyring])
        secrets = {name: snapshot.users_of(name) for name in snapshot.secrets}
        held = {
            use.secret: use.name for use in snapshot.secret_uses if use.kind is SecretUseKind.APP
        }
        if (secrets, held) == self._shown:
            return
        self._shown = secrets, held
        clear(self._list)
        for name, users in secrets.items():
            if name in held:
                about = f"Kept so that a server can be put back into {held[name]}"
                self._list.addWidget(_ruled(SettingRow(name, about, role=Type.CODE_NAME)))
                continue
            replace = partial(SecretDialog, self.context, [name], replacing=True)
            forget = partial(ask_to_forget, self.context, name)
            buttons = (
                Button("Replace", replace, small=True),
                Button("Delete", forget, Look.DANGER, small=True),
            )
            for button in buttons:
                button.setAccessibleName(f"{button.label} {name}")
            about = f"Used by {users}" if users else "No connector uses it"
            self._list.addWidget(_ruled(SettingRow(name, about, *buttons, role=Type.CODE_NAME)))


class FileSection(Section):
    title = "Settings file"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._trouble = Banner()
        path = short_path(context.client.home.config_file)
        about = "Yours to edit. Changes take effect when you save, and your comments are kept."
        button = Button("Open file", context.open_settings_file, small=True)
        self.rows.addWidget(SettingRow(path, about, button, role=Type.CODE_NAME))
        self.rows.addWidget(self._trouble)

    def display(self, snapshot: Snapshot) -> None:
        if snapshot.settings_error:
            self._trouble.say(Tone.BAD, str(snapshot.settings_error))
        elif warnings := dict.fromkeys((*snapshot.settings_warnings, *snapshot.weak_guards)):
            self._trouble.say(Tone.WARNING, "", "\n".join(map(str, warnings)))
        else:
            self._trouble.hide()


class AboutSection(Section):
    title = "About"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        source, controls = update_source(), []
        if page := source.page:
            visit = partial(open_link, page)
            controls.append(Button("Open releases", visit, small=True))
        about = f"It never checks for updates by itself. {source.advice}"
        self.rows.addWidget(SettingRow(f"Moorings {__version__}", about, *controls))


def _ruled(line: QWidget) -> QWidget:
    return holder(column(Divider(), line, gap=12))


class StartSection(SwitchSection):
    title = "Starting"
    label = "Start at login"
    about = "Your connectors are warm before the first app asks. No window opens."

    async def read(self, hub: "Hub") -> bool:
        return await hub.apps.starts_at_login()

    async def write(self, hub: "Hub", on: bool) -> None:
        await hub.apps.start_at_login(on)


class MalwareSection(SwitchSection):
    title = "Known malware"
    label = "Check connectors for known malware"
    about = f"{WHAT_IS_SENT} A connector that it lists as malware is not started."

    async def read(self, hub: "Hub") -> bool:
        return bool(hub.snapshot.preferences.malware_check)

    async def write(self, hub: "Hub", on: bool) -> None:
        await hub.malware.switch(on)


class LeavingSection(Section):
    title = "Leaving"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        stop = Button("Stop using…", lambda: StopUsingDialog(context), Look.DANGER, small=True)
        about = "Gives every app its own servers back, and removes start at login and the secrets."
        self.rows.addWidget(SettingRow("Stop using Moorings", about, stop))
