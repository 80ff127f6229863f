"""Show the change to an app's settings, then make it."""

from collections.abc import Callable

from shiboken6 import isValid

from moorings.apps.model import AppState, AppStatus, ConnectPlan
from moorings.base.errors import MooringsError
from moorings.ui.apps.wording import app_mark
from moorings.ui.context import Context
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.code import DiffColors
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import column, holder
from moorings.ui.wording import short_path, without_home

_MOST_LINES = 18


class ConnectAppDialog(Dialog):
    def __init__(self, context: Context, status: AppStatus, on_done: Callable[[], object]) -> None:
        app, repairing = status.app, status.needs_repair
        verb = "Repair" if repairing else "Connect"
        about = (
            f"Moorings adds this entry to the settings of {app.title} for you. It gives that app "
            "all of your connectors, now and as you add more."
        )
        if status.is_only_in_place:
            about = (
                f"Moorings adds this entry to the settings of {app.title} for you. It brings the "
                "other connectors that are on for that app. The entries in place stay as they are."
            )
        if app.needs_trusted_folder:
            about += " It starts servers only in folders that you have told it to trust."
        if repairing:
            about = without_home(status.detail)
        if status.state is AppState.MISSING:
            about += " If it is open, quit it first."
        title = f"Repair the entry in {app.title}" if repairing else f"Connect {app.title}"
        super().__init__(context.window, title, about, verb, mark=app_mark(app.id), width=680)
        self._context = context
        self._app = app
        self._on_done = on_done
        self._warnings = Banner()
        self._file = Paragraph("", Type.CODE_NAME)
        self._diff = TextBox("The change", lines=1)
        self._diff.make_read_only()
        DiffColors(self._diff.document())
        self._note = Paragraph("", Type.SMALL, "muted")
        self._change = holder(column(self._file, self._diff, self._note))
        self._change.hide()
        self.body.addWidget(self._warnings)
        self.body.addWidget(self._change)
        self.confirm.setEnabled(False)
        self.progress.say(f"Reading the settings of {app.title}…")
        self.present(self.cancel)
        context.client.start(self._load())

    def submit(self) -> None:
        self._context.client.start(self.attempt(self._connect(), "Backing up and writing…"))

    async def _load(self) -> None:
        try:
            plan = await self._context.client.ask(lambda hub: hub.apps.plan_connect(self._app.id))
        except MooringsError as error:
            if isValid(self):
                self.progress.say("")
                self.fail(MooringsError(without_home(str(error))))
            return
        if isValid(self):
            self._show(plan)

    def _show(self, plan: ConnectPlan) -> None:
        lines = ["…" if line.startswith("@@") else line for line in plan.diff.splitlines()[3:]]
        self._file.setText(short_path(plan.file))
        self._diff.setPlainText("\n".join(lines))
        self._diff.show_lines(min(len(lines), _MOST_LINES))
        self._diff.setVisible(bool(lines))
        if not lines:
            self._note.setText("The file is already right. Moorings only renews its launcher.")
        elif plan.creates_file:
            self._note.setText("The file is new. Disconnect deletes it again.")
        else:
            self._note.setText("Nothing else changes. A backup is made, and Disconnect undoes it.")
        if plan.warnings:
            self._warnings.say(Tone.WARNING, "", without_home("\n".join(plan.warnings)))
        self.progress.say("")
        self._change.show()
        self.confirm.setEnabled(True)
        self.confirm.setFocus()

    async def _connect(self) -> None:
        await self._context.client.do(lambda hub: hub.apps.connect(self._app.id))
        self._on_done()
