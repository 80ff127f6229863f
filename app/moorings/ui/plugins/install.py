"""Installs and updates a plugin, whether it is named in a dialog or dropped on the window."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QDropEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QWidget

from moorings.base.errors import MooringsError
from moorings.sources.plugins.marketplaces.model import ListedPlugin
from moorings.sources.plugins.model import (
    ARCHIVE_ENDINGS,
    InstallResult,
    IsMarketplaceError,
    NameTakenError,
    Plugin,
    SeveralPluginsError,
)
from moorings.ui.context import Context
from moorings.ui.dialogs.work import Report, WorkDialog
from moorings.ui.hub_client import Command
from moorings.ui.plugins.connect import review
from moorings.ui.plugins.marketplaces import AddMarketplaceDialog
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Button, add_menu_item
from moorings.ui.widgets.cards import EmptyState
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextField, labelled
from moorings.ui.widgets.layouts import STRETCH, column, holder, row
from moorings.ui.widgets.pickers import pick_file, pick_folder
from moorings.ui.wording import counted

if TYPE_CHECKING:
    from moorings.hub.hub import Hub

_LOOK_AGAIN_MS = 250
_NOTHING_RUNS = "Nothing runs until you have seen what it is, and connect it."


class PluginInstallDialog(WorkDialog[InstallResult]):
    def __init__(self, context: Context, source: str = "", *, at_once: bool = False) -> None:
        about = (
            "One for Claude, Cursor, Codex or Gemini CLI, an Agent Plugin or an MCPB bundle. "
            "Nothing runs yet."
        )
        super().__init__(context, "Install a plugin", about, "Install", width=560)
        self._replacing: str | None = None
        self._source = TextField("Folder, file or git address", "https://github.com/owner/plugin")
        self._source.fill(source)
        self._subfolder = TextField("Sub-folder", "plugins/name")
        self._ref = TextField("Branch, tag or commit", "The latest")
        title, take = "Choose a plugin", self._source.setText
        kind = f"Plugins ({' '.join(f'*{ending}' for ending in ARCHIVE_ENDINGS)})"
        pickers = row(
            Button("Choose a file…", lambda: pick_file(self, title, take, kind=kind), small=True),
            Button("Choose a folder…", lambda: pick_folder(self, title, take), small=True),
            STRETCH,
        )
        optional = row(
            labelled("Sub-folder (optional)", self._subfolder),
            labelled("Branch, tag or commit (optional)", self._ref),
            gap=12,
        )
        place = labelled("Folder, file or git address", self._source, pickers)
        self._form = holder(column(place, optional, gap=14))
        self.body.addWidget(self._form)
        self.present(self._source)
        if at_once:
            self.submit()

    def work(self, report: Report) -> Command[InstallResult]:
        text, subfolder, ref = (each.text() for each in (self._source, self._subfolder, self._ref))
        replacing, self._replacing = self._replacing, None
        return lambda hub: hub.plugins.fetch(
            text, ref, subfolder, Path.home(), report, replacing=replacing, ask=False
        )

    def succeeded(self, result: InstallResult) -> None:
        _follow_up(self.context, result)

    def set_working(self, working: bool) -> None:
        super().set_working(working)
        self._form.setEnabled(not working)

    def fail(self, error: MooringsError) -> None:
        super().fail(error)
        self._source.setFocus()
        if isinstance(error, SeveralPluginsError):
            self._offer(error.folders)
        elif isinstance(error, NameTakenError):
            _offer_to_replace(self, error, self._replace)
        elif isinstance(error, IsMarketplaceError):
            advice = "Add it, and you can search its plugins and install those that you want."
            self.error.say(
                Tone.INFO, error.summary, advice, action=("Add the marketplace", self._add)
            )

    def _add(self) -> None:
        source, subfolder, ref = (
            e.text().strip() for e in (self._source, self._subfolder, self._ref)
        )
        self.accept()
        AddMarketplaceDialog(
            self.context, f"{source}#{subfolder}" if subfolder else source, ref=ref
        )

    def _offer(self, folders: list[str]) -> None:
        menu = QMenu(self)

        def pick(folder: str) -> None:
            self._subfolder.fill(folder)
            self.submit()

        for folder in folders:
            add_menu_item(menu, folder, partial(pick, folder))
        action = (
            "Choose one",
            lambda: menu.popup(self.error.mapToGlobal(self.error.rect().bottomLeft())),
        )
        self.error.say(Tone.INFO, f"It holds {counted(len(folders), 'plugin')}.", action=action)

    def _replace(self, name: str) -> None:
        self._replacing = name
        self.submit()


class InstallListedDialog(WorkDialog[InstallResult]):
    def __init__(self, context: Context, plugin: ListedPlugin) -> None:
        verb = "Update" if plugin.installed else "Install"
        about = "The installed version stays if this fails." if plugin.installed else _NOTHING_RUNS
        super().__init__(context, f"{verb} {plugin.title}", about, "Try again", width=560)
        self._id = plugin.id
        self._replacing: str | None = None
        self.present(self.cancel)
        self.submit()

    def work(self, report: Report) -> Command[InstallResult]:
        return lambda hub: hub.plugins.fetch(
            self._id, "", "", Path.home(), report, replacing=self._replacing, ask=False
        )

    def succeeded(self, result: InstallResult) -> None:
        _follow_up(self.context, result)

    def fail(self, error: MooringsError) -> None:
        super().fail(error)
        if isinstance(error, NameTakenError):
            _offer_to_replace(self, error, self._replace)

    def _replace(self, name: str) -> None:
        self._replacing = name
        self.submit()


class InstallSeveralDialog(WorkDialog[None]):
    """When it has closed, each plugin brings up Connect now in turn."""

    def __init__(self, context: Context, plugins: Sequence[ListedPlugin]) -> None:
        verb = "Update" if all(each.installed for each in plugins) else "Install"
        title = f"{verb} {counted(len(plugins), 'plugin')}"
        super().__init__(context, title, _NOTHING_RUNS, "Try again", width=560)
        self._titles = {each.id: each.title for each in plugins}
        self._left = dict.fromkeys(self._titles, "")  # with why each was refused
        self.present(self.cancel)
        self.submit()

    def work(self, report: Report) -> Command[None]:
        async def install(hub: "Hub") -> None:
            self._left = await hub.plugins.fetch_each(list(self._left), report)
            if self._left:
                raise MooringsError(f"{len(self._left)} of {len(self._titles)} did not install.")

        return install

    def succeeded(self, result: None) -> None:
        if not any(each.needs_you for each in self.context.client.snapshot.plugins):
            self.context.toasts.say(f"Updated {counted(len(self._titles), 'plugin')}")

    def fail(self, error: MooringsError) -> None:
        super().fail(error)
        reasons = "\n".join(f"{self._titles[key]}: {why}" for key, why in self._left.items())
        self.error.say(Tone.WARNING, str(error), reasons)
        self.cancel.set_label("Continue" if len(self._left) < len(self._titles) else "Close")


def _offer_to_replace(
    dialog: Dialog, error: NameTakenError, replace: Callable[[str], None]
) -> None:
    advice = "If you replace it, its settings stay, and you are asked again before it runs."
    action = ("Replace it", lambda: replace(error.plugin))
    dialog.error.say(Tone.WARNING, error.summary, advice, action=action)


class PluginUpdateDialog(WorkDialog[InstallResult]):
    def __init__(self, context: Context, plugin: Plugin) -> None:
        origin = plugin.marketplace or plugin.source
        about = f"From {origin}. The installed version stays if this fails."
        super().__init__(context, f"Update {plugin.title}", about, "Try again", width=560)
        self._name = plugin.name
        self.present(self.cancel)
        self.submit()

    def work(self, report: Report) -> Command[InstallResult]:
        return lambda hub: hub.plugins.update(self._name, report, ask=False)

    def succeeded(self, result: InstallResult) -> None:
        _follow_up(self.context, result)


def _follow_up(context: Context, outcome: InstallResult) -> None:
    plugin = outcome.plugin
    if plugin.needs_you:
        review(context, plugin.name)
    elif not outcome.changed:
        context.toasts.say(f"{plugin.title} is up to date")
    else:
        is_newer = plugin.version and plugin.version != outcome.previous_version
        context.toasts.say(f"Updated {plugin.title}{f' to {plugin.version}' if is_newer else ''}")


class IncomingPlugins(QObject):
    def __init__(self, context: Context, show_plugins: Callable[[], object]) -> None:
        super().__init__(context.window)
        self._context = context
        self._show_plugins = show_plugins
        self._asked: set[tuple[str, str]] = set()
        self._target: _DropTarget | None = None
        self._again = QTimer(self, singleShot=True, interval=_LOOK_AGAIN_MS)
        self._again.timeout.connect(self._ask)
        context.client.changed.connect(self._ask)
        context.window.setAcceptDrops(True)
        context.window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._target and event.type() in (QEvent.Type.DragLeave, QEvent.Type.Drop):
            self._target.hide()
        if not isinstance(event, QDropEvent):  # entering and moving are kinds of it too
            return False
        source, is_local = _dropped(event.mimeData())
        if not source or self._is_occupied():
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the user's file
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self._show_plugins()
            PluginInstallDialog(self._context, source, at_once=is_local)
        elif event.type() == QEvent.Type.DragEnter:
            self._target = self._target or _DropTarget(self._context.window)
            self._target.setGeometry(self._context.window.rect())
            self._target.show()
            self._target.raise_()
        return True

    def _is_occupied(self) -> bool:
        return not all(each.isHidden() for each in self._context.window.findChildren(Dialog))

    def _ask(self) -> None:
        """One at a time, and never over a form that is being filled in."""
        for plugin in self._context.client.snapshot.plugins:
            key = (plugin.name, plugin.revision)
            if plugin.needs_you and not plugin.postponed and key not in self._asked:
                if not (self._again.isActive() or self._is_occupied()):
                    self._asked.add(key)
                    review(self._context, plugin.name, unasked=True)
                if not self._again.isActive():
                    self._again.start()
                return


class _DropTarget(EmptyState):
    def __init__(self, window: QWidget) -> None:
        super().__init__("mdi6.tray-arrow-down")
        self.setParent(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.say("Drop to install the plugin", "Nothing of it runs until you connect it.")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(colors().page))
            painter.setBrush(QColor(colors().info_wash))
            painter.setPen(QPen(QColor(colors().accent), px(2), Qt.PenStyle.DashLine))
            inset = px(16)
            painter.drawRoundedRect(
                self.rect().adjusted(inset, inset, -inset, -inset), inset, inset
            )


def _dropped(data: QMimeData) -> tuple[str, bool]:
    """One file, folder or web address, and whether it is on this computer."""
    urls = data.urls()
    if len(urls) != 1 or urls[0].scheme() not in ("file", "http", "https"):
        return "", False
    return urls[0].toLocalFile() or urls[0].toString(), urls[0].isLocalFile()
