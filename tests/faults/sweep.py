"""Run one change again and again, with a mishap at its first step, then its second, and so on.

Usage: python -m tests.faults.sweep CHANGE MISHAP FOLDER. Every run is a real process, forked from
this one so that nothing is imported twice. It prints what each left behind, as JSON.
"""

import asyncio
import contextlib
import gc
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import traceback
from pathlib import Path

import psutil  # noqa: F401 (or each run would load it anew)
from jeepney.io.blocking import open_dbus_connection

from moorings.base.errors import MooringsError
from moorings.secrets.secret_service import SecretServiceVault, default_collection
from moorings.state.database import Database
from tests.faults.changes import CHANGES, Computer

CHANGING = {"os.rename", "os.remove", "os.rmdir", "os.chmod", "os.symlink", "step"}
WRITING = os.O_WRONLY | os.O_RDWR


def kill(folder):
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk(folder):
    with contextlib.suppress(OSError), open(folder / "ballast", "wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(65536))


def refuse_to_grow_files(folder):
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def counts_as_step(owner, name, event="step"):
    """For what raises no audit event of its own."""
    real = getattr(owner, name)

    def announced(*arguments):
        sys.audit(event)
        return real(*arguments)

    setattr(owner, name, announced)


def begins_a_write(event, arguments):
    """Only these can notice a full disk."""
    if event == "transaction":
        return True
    if event != "open" or isinstance(arguments[0], int):
        return False
    is_old_lock = str(arguments[0]).endswith(".lock") and os.path.exists(arguments[0])
    return arguments[2] & WRITING and not is_old_lock


def changes_anything(event, arguments):
    if event == "os.mkdir":
        return not os.path.isdir(arguments[0])
    if event == "open" and isinstance(arguments[0], int):  # a draft has been made, and is empty
        return arguments[2] & WRITING
    return event in CHANGING or begins_a_write(event, arguments)


class Trap:
    def __init__(self, step, mishap, folder):
        self.steps_left, self._mishap, self._folder = step, mishap, folder
        self._is_step = changes_anything if mishap is kill else begins_a_write
        counts_as_step(SecretServiceVault, "write")
        counts_as_step(SecretServiceVault, "delete")
        counts_as_step(Database, "_change", "transaction")
        sys.addaudithook(self._see)

    def _see(self, event, arguments):
        if self._is_step(event, arguments):
            self.steps_left -= 1
            if self.steps_left == 0:
                self._mishap(self._folder)


def forked(work):
    """Return what `work` returns, or None if its process was killed."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            with open(writing, "w") as pipe:
                json.dump(asyncio.run(work()), pipe)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        said = pipe.read()
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return json.loads(said) if code == 0 else None


class Snapshot:
    """The folder and the keyring, to go back to before each run."""

    def __init__(self, folder, place):
        self._folder = folder
        self._copy = shutil.copytree(folder, place / "copy")
        self._keyring = default_collection(open_dbus_connection())
        self._items = {
            item.get_label(): (item.get_attributes(), item.get_secret())
            for item in self._keyring.get_all_items()
        }

    def restore(self):
        for path in self._folder.glob("*/*"):  # the home stays, since its secrets know its inode
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self._copy, self._folder, dirs_exist_ok=True)
        present = {item.get_label(): item for item in self._keyring.get_all_items()}
        for label in present.keys() - self._items.keys():
            present[label].delete()
        for label in self._items.keys() - present.keys():
            self._keyring.create_item(label, *self._items[label])


def attempt(change, mishap, folder, step):
    async def meet_the_mishap():
        computer = Computer(folder)
        await computer.settings.load()
        async with change.running(computer):
            trap = Trap(step, mishap, folder)
            try:
                await change.make(computer)
            except MooringsError as error:
                return {"error": str(error)}
            untouched, trap.steps_left = trap.steps_left > 0, 0
            return {"untouched": untouched}

    async def run_again():
        computer = Computer(folder)
        await computer.start()
        async with change.running(computer):
            seen = {"state": await change.state(computer), "drafts": computer.drafts()}
            await change.make(computer)
        return seen | {
            "then": await change.state(computer),
            "left": await change.leftovers(computer),
        }

    outcome = forked(meet_the_mishap) or {"killed": True}
    (folder / "ballast").unlink(missing_ok=True)
    return {"step": step, **outcome, **forked(run_again)}


def main(name, mishap, place):
    change, folder, runs = CHANGES[name], Path(place, "disk"), []
    folder.mkdir()
    if mishap == "fill_the_disk":  # the caller has given us mounts of our own
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tiny", folder], check=True)
    gc.disable()  # or each run would copy all of our memory
    forked(lambda: change.prepare(Computer(folder)))
    snapshot = Snapshot(folder, Path(place))
    while not (runs and runs[-1].get("untouched")):
        snapshot.restore()
        runs.append(attempt(change, globals()[mishap], folder, len(runs) + 1))
    print(json.dumps(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
