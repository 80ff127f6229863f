"""The ways out: disconnect one app, or stop using Moorings altogether."""

from shiboken6 import isValid

from moorings.apps.model import AppStatus, StopUsingResult
from moorings.base.phrases import joined
from moorings.ui.apps.wording import app_mark
from moorings.ui.context import Context
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.banner import Banner
from moorings.ui.widgets.cards import SettingRow
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.layouts import STRETCH, column, holder, row
from moorings.ui.widgets.marks import Glyph
from moorings.ui.widgets.painting import Look
from moorings.ui.widgets.switch import Switch
from moorings.ui.wording import counted, short_path, without_home

_FOR_GOOD = "They go for good, and only once every server is back. Your list of connectors is kept."


class DisconnectDialog(Dialog):
    """Also for putting entries back later, when the app is disconnected already."""

    def __init__(self, context: Context, status: AppStatus) -> None:
        app, file = status.app, short_path(status.file)
        title, verb = f"Disconnect {app.title}?", "Disconnect"
        about = f"Moorings takes its entry out of {file}. Your connectors stay as they are."
        if not status.has_entry:
            title, verb = f"Put servers back into {app.title}?", "Put back"
            about = f"Moorings writes {joined(status.taken)} back to {file}, secrets included."
        super().__init__(context.window, title, about, verb, mark=app_mark(app.id))
        self._context = context
        self._status = status
        self._put_back = Switch("Put its servers back")
        self._put_back.setChecked(True)
        secrets = ", secrets included" if status.held_secrets else ""
        which = f"Writes {joined([*status.in_place, *status.taken])} to the file again{secrets}."
        self.body.addWidget(choice := SettingRow("Put its servers back", which, self._put_back))
        choice.setVisible(status.has_entry and bool(status.taken or status.in_place))
        self.present()

    def submit(self) -> None:
        self._context.client.start(self.attempt(self._disconnect(), "Backing up and writing…"))

    async def _disconnect(self) -> None:
        app, put_back = self._status.app, self._put_back.isChecked()
        done = await self._context.client.do(
            lambda hub: hub.apps.disconnect(app.id, put_back=put_back)
        )
        said = [f"Disconnected {app.title}."] if self._status.has_entry else []
        said += [f"Put back {joined(done.entries)}."] if done.entries else []
        self._context.toasts.say(without_home(" ".join([*said, *done.warnings])))


class StopUsingDialog(Dialog):
    def __init__(self, context: Context) -> None:
        about = "Your apps go back to how they were before Moorings."
        super().__init__(context.window, "Stop using Moorings?", about, "Stop using Moorings")
        self._context = context
        self._has_left = False
        self._result = Banner()
        snapshot = context.client.snapshot
        apps = [each.app.title for each in snapshot.app_statuses if each.has_entry]
        taken = [
            f"{joined([*each.in_place, *each.taken])} in {each.app.title}"
            for each in snapshot.app_statuses
            if each.taken or each.in_place
        ]
        self._lost = Banner()
        steps = (
            (
                "link-variant-off",
                "Disconnect every app",
                joined(apps) if apps else "None is set up.",
            ),
            taken and ("undo-variant", "Put their servers back", "; ".join(taken)),
            ("power", "Stop starting at login", ""),
            snapshot.secrets
            and (
                "key-outline",
                "Delete its secrets from your keyring",
                _FOR_GOOD,
            ),
        )
        lines = column(gap=12)
        self._steps = holder(lines)
        for icon, title, detail in filter(None, steps):
            self._last_step = words = SettingRow(title, detail)
            sign = column(Glyph(f"mdi6.{icon}"), STRETCH, gap=0)
            lines.addLayout(row(sign, words, gap=10, grow=words))
        self.body.addWidget(self._lost)
        self.body.addWidget(self._steps)
        self.body.addWidget(self._result)
        self.confirm.look = Look.DANGER
        self.present(self.cancel)
        if snapshot.secrets:
            self.confirm.setEnabled(False)
            self.progress.say("Looking for keys that only Moorings has…")
            context.client.start(self._show_keys())

    async def _show_keys(self) -> None:
        plan = await self._context.client.ask(lambda hub: hub.apps.plan_stop_using())
        if not isValid(self):
            return
        if plan.secrets:
            count = counted(len(plan.secrets), "secret")
            self._last_step.about.say(f"You have {count} there. {_FOR_GOOD}")
        if plan.lost:
            message = f"{counted(len(plan.lost), 'key')} will be lost: {joined(plan.lost)}."
            why = "Only Moorings has these values. Each app gets back the key that it had before."
            if not plan.is_sure:
                message = f"These keys may be lost: {joined(plan.lost)}."
                why = (
                    "Your keyring could not be read, so Moorings cannot tell which your apps have."
                )
            advice = f"{why} Make sure that you have a copy, or can get a new key."
            self._lost.say(Tone.WARNING, message, advice)
        self.progress.say("")
        self.confirm.setEnabled(True)

    def submit(self) -> None:
        if self._has_left:
            self._context.shell.quit()
        else:
            self._context.client.start(
                self.attempt(self._leave(), "Putting things back…", stay=True)
            )

    async def _leave(self) -> None:
        self._show(await self._context.client.do(lambda hub: hub.apps.stop_using()))

    def _show(self, departure: StopUsingResult) -> None:
        lines = [
            f"{each.app.title}: {note}" for each in departure.outcomes for note in each.warnings
        ]
        self._has_left = not departure.problems
        if departure.problems:
            lines = list(departure.problems)
            if departure.secrets_kept:
                lines.append("Your secrets are kept, so nothing is lost.")
            tone, message = Tone.WARNING, "Not everything could be undone."
        else:
            if changed := [each.app.title for each in departure.outcomes if each.changed]:
                lines.insert(0, f"Restart {joined(changed)} to finish.")
            folder = short_path(self._context.client.home.path)
            lines.append(f"Your connectors and the backups stay in {folder}.")
            tone, message = Tone.GOOD, "Done. No app depends on Moorings now."
        self._result.say(tone, message, without_home("\n\n".join(lines)))
        self._steps.hide()
        self._lost.setVisible(not (self._has_left or self._lost.isHidden()))
        self.cancel.set_label("Close")
        self.confirm.set_label("Quit Moorings" if self._has_left else "Try again")
        self.confirm.look = Look.PRIMARY
