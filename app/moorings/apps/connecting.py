"""Writing our entry into an app's settings, and taking it out again. All of this blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from moorings.apps.entries.dialects import is_server
from moorings.apps.entries.layouts import RawEntry, find_servers, place_of_servers
from moorings.apps.files.documents import AppFile
from moorings.apps.files.masking import back_up, diff, mask_of, masked_diff
from moorings.apps.known import App
from moorings.apps.machine import AppPaths
from moorings.apps.model import AppChange, AppState, AppStatus, ConnectPlan
from moorings.apps.own_entry import (
    CALL_SECONDS,
    NAME,
    OwnEntry,
    is_ours,
    only_name,
    own_choices,
    with_time_limit,
)
from moorings.apps.records import AppRecords, ConnectEdit, Splice
from moorings.base.errors import MooringsError
from moorings.base.jsontypes import as_object, dig


@dataclass(frozen=True)
class AppSettingsEditor:
    machine: AppPaths
    own: OwnEntry
    records: AppRecords

    def status(self, app: App) -> AppStatus:
        status = AppStatus(app, self.machine.has(app), self.machine.file_of(app), AppState.NONE)
        try:
            record = self.records.read(app)
            status = replace(
                status,
                taken=tuple(taken.path[-1] for taken in record.taken),
                held_secrets=tuple(name for taken in record.taken for name in taken.secrets),
            )
            document = AppFile.read(status.file, app.format)
        except MooringsError as error:
            return replace(status, state=AppState.UNREADABLE, detail=str(error))
        own = [
            f for f in find_servers(document.data, app) if is_server(f.raw) and not is_ours(f.raw)
        ]
        status = replace(
            status,
            servers=tuple(f.name for f in own if not f.project),
            project_servers=tuple((str(f.project), f.name) for f in own if f.project),
        )
        in_place = {
            found.name: only_name(found.raw) or ""
            for found in self._entries(app, document, in_place=True)
            if self.own.judge(app, found.raw)[0] is not AppState.ELSEWHERE
        }
        taken = tuple(name for name in status.taken if name not in in_place)
        status = replace(status, in_place=in_place, taken=taken)
        if ours := self._entries(app, document):
            state, detail = self.own.judge(app, ours[0].raw)
            search, toolsets = own_choices(ours[0].raw)
            return replace(status, state=state, detail=detail, search=search, toolsets=toolsets)
        if record.connection:
            detail = f"The entry is gone from {status.file}. {app.title} may have rewritten it."
            return replace(status, state=AppState.MISSING, detail=detail)
        return status

    def plan(self, app: App) -> ConnectPlan:
        before, after, found = self._edit(app)
        entry = dig(
            after.data, *(found.path if found else (*place_of_servers(before.data, app), NAME))
        )
        changes = diff(before.file, before.content, after.content)
        if found or any(line.startswith("-") for line in changes.splitlines()[2:]):
            mask = mask_of(before)  # slow on a large file, so only when the user's text would show
            entry, changes = mask.data(entry), masked_diff(before, after, mask)
        warnings = tuple(self._warnings(app, before, found))
        return ConnectPlan(app, before.file, entry, changes, not before.exists, warnings)

    def connect(self, app: App) -> AppChange:
        record = self.records.read(app)
        before, after, found = self._edit(app)
        self.own.launcher.refresh()
        backups = self.write(app, before, after)
        if found is None:
            # Only a plain addition is kept as text: anything replaced might hold a secret.
            splice = Splice.between(before.content, after.content)
            is_plain = not splice.old.strip("{}[]~nul \t\r\n")
            made = not before.exists, app.key not in before.data
            record.connection = ConnectEdit(str(before.file), *made, splice if is_plain else None)
        elif record.connection is None or record.connection.file != str(before.file):
            record.connection = ConnectEdit(str(before.file), False, False, None)
        self.records.set_connection(app, record.connection)
        warnings = tuple(self._warnings(app, before, found))
        return AppChange(app, after is not before, backups=backups, warnings=warnings)

    def disconnect(self, app: App) -> AppChange:
        record = self.records.read(app)
        known = [Path(record.connection.file)] if record.connection else []
        outcome = AppChange(app)
        for file in dict.fromkeys([*known, *self.machine.files_of(app)]):
            try:
                before = after = AppFile.read(file, app.format)
            except MooringsError as error:
                if file in known:
                    raise
                outcome = replace(outcome, warnings=(*outcome.warnings, str(error)))
                continue
            connection = record.connection if file in known else None
            for found in (*self._entries(app, before, in_place=True), *self._entries(app, before)):
                state, detail = self.own.judge(app, found.raw)
                if state is AppState.ELSEWHERE:
                    note = f"“{found.name}” stays in {app.title}. {detail}"
                    outcome = replace(outcome, warnings=(*outcome.warnings, note))
                else:
                    after = _without(after, found.path, connection)
            backups = self.write(app, before, after)
            if backups and connection and connection.made_file and _is_blank(after):
                file.resolve().unlink()
            outcome = replace(outcome, backups=outcome.backups + backups)
        if record.connection:
            self.records.set_connection(app, None)
        return replace(outcome, changed=bool(outcome.backups))

    def require_one_entry(self, app: App) -> None:
        """Raise unless the app would reach a server through our one entry."""
        if (status := self.status(app)).state is not AppState.CONNECTED:
            raise MooringsError(f"Connect {app.title} first, or it would lose these servers.")
        if _leaves_us_out(app, AppFile.read(status.file, app.format)):
            raise MooringsError(
                f"Add “{NAME}” to mcp.allowed in {status.file} first, "
                f"or {app.title} would lose these servers."
            )

    def lengthen(self, app: App, seconds: float) -> tuple[Path, ...]:
        """Give our one entry a time limit of at least so long. Return any backup."""
        before = AppFile.read(self.machine.file_of(app), app.format)
        for found in self._entries(app, before)[:1]:
            entry = with_time_limit(app, found.raw, seconds, nested=len(found.path) > 2)
            if entry != found.raw:
                after, edit = before.put(found.path, entry), self.records.read(app).connection
                if (
                    edit
                    and edit.splice
                    and (splice := edit.splice.followed_by(before.content, after.content))
                ):
                    self.records.set_connection(app, replace(edit, splice=splice))
                return self.write(app, before, after)
        return ()

    def write(
        self, app: App, before: AppFile, after: AppFile, *, backed_up: bool = False
    ) -> tuple[Path, ...]:
        """Back up, unless an earlier step of this change has, then save. Return any backup."""
        if after.content == before.content:
            return ()
        folder = self.own.home.path / "backups" / app.id
        backups = (back_up(before, folder),) if before.exists and not backed_up else ()
        after.save(over=before)
        return backups

    def _entries(self, app: App, document: AppFile, *, in_place: bool = False) -> list[RawEntry]:
        """Our entries of one kind, the one under our own name first."""
        entries = find_servers(document.data, app)
        ours = (
            found for found in entries if found.path and not found.project and is_ours(found.raw)
        )
        ours = (found for found in ours if bool(only_name(found.raw)) == in_place)
        return sorted(ours, key=lambda found: found.name != NAME)

    def _edit(self, app: App) -> tuple[AppFile, AppFile, RawEntry | None]:
        before = AppFile.read(self.machine.file_of(app), app.format)
        found = next(iter(self._entries(app, before)), None)
        place = place_of_servers(before.data, app)
        if found is None and dig(before.data, *place, NAME) is not None:
            raise MooringsError(f"Another server in {before.file} is named “{NAME}”. Rename it.")
        if found and self.own.judge(app, found.raw)[0] is AppState.CONNECTED:
            return before, before, found
        path = found.path if found else (*place, NAME)
        entry = self.own.for_app(app, found.raw if found else None)
        entry = with_time_limit(app, entry, CALL_SECONDS, nested=len(path) > 2)
        return before, before if found and found.raw == entry else before.put(path, entry), found

    def _warnings(self, app: App, document: AppFile, found: RawEntry | None) -> Iterator[str]:
        data = document.data
        if not self.machine.has(app):
            yield f"{app.title} was not found on this computer."
        if found and (verdict := self.own.judge(app, found.raw))[0] is AppState.ELSEWHERE:
            yield f"This replaces the entry that is there. {verdict[1]}"
        if document.form == "json" and (document.text.mark or document.text.encoding != "utf-8"):
            yield f"If {app.title} ignores the file, save it as UTF-8 with no byte-order mark."
        if _leaves_us_out(app, document):
            yield f"Add “{NAME}” to mcp.allowed in {document.file}, or Gemini CLI will skip it."
        platforms = data.get("platform_toolsets") if app.id == "hermes" else None
        servers = [each.name for each in find_servers(data, app)]
        for platform, names in as_object(platforms).items():
            if isinstance(names, list) and NAME not in names and any(n in servers for n in names):
                yield f"Add “{NAME}” to platform_toolsets.{platform}, or Hermes will skip it there."


def _leaves_us_out(app: App, document: AppFile) -> bool:
    allowed = dig(document.data, "mcp", "allowed") if app.id == "gemini" else None
    return isinstance(allowed, list) and bool(allowed) and NAME not in allowed


def _without(document: AppFile, path: tuple[str, ...], connection: ConnectEdit | None) -> AppFile:
    splice = connection and connection.splice
    after = document.remove(path, splice.undone(document.content) if splice else ())
    if connection and connection.made_key and not after.data.get(path[0], True):
        return after.remove(path[:1])
    return after


def _is_blank(document: AppFile) -> bool:
    return not document.content.strip("{} \t\r\n")
