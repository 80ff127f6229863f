"""Real keyrings. gnome-keyring runs on a bus of its own, with no display for a prompt."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from filelock import FileLock
from keyring.core import load_keyring

from moorings.system import system

# With no service folders, the bus cannot start a daemon or a prompt by itself.
BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""


class PrivateKeyring:
    def __enter__(self):
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="keyring")))
            self.files = folder / ".local/share/keyrings"
            self.address = f"unix:path={folder / 'bus'}"
            self._environment = {
                "PATH": os.environ["PATH"],
                "HOME": str(folder),
                "XDG_RUNTIME_DIR": str(folder),
                "DBUS_SESSION_BUS_ADDRESS": self.address,
            }
            config = folder / "bus.conf"
            config.write_text(BUS_CONFIG.format(address=self.address))
            bus = self._run("dbus-daemon", "--nofork", f"--config-file={config}")
            stack.callback(_end, bus)
            _wait_for((folder / "bus").exists)
            self.daemon = None
            stack.callback(self.stop)
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def start(self):
        """Start the daemon, unlocked, with whatever it held before."""
        self.daemon = self._run(
            "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets", typed=b"pw"
        )
        _wait_for(self._is_unlocked)

    def stop(self):
        """Leave the bus with no keyring on it."""
        if self.daemon:
            _end(self.daemon)
            self.daemon = None

    def lock(self):
        with self._collection() as collection:
            collection.lock()

    def unlock(self):
        self.stop()
        self.start()

    def values(self):
        """Every secret in the keyring, read without Moorings."""
        with self._collection() as collection:
            return sorted(item.get_secret().decode() for item in collection.get_all_items())

    def items(self):
        """Every item whole, as `add` takes it."""
        with self._collection() as collection:
            return [
                [item.get_label(), item.get_attributes(), item.get_secret().decode()]
                for item in collection.get_all_items()
            ]

    def add(self, items):
        with self._collection() as collection:
            for label, attributes, value in items:
                collection.create_item(label, attributes, value.encode())

    def _run(self, *command, typed=b""):
        process = subprocess.Popen(
            command,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        with process.stdin:
            process.stdin.write(typed)
        return process

    @contextlib.contextmanager
    def _collection(self):
        from jeepney.io.blocking import open_dbus_connection

        from moorings.secrets.secret_service import default_collection

        with open_dbus_connection(self.address) as connection:
            yield default_collection(connection)

    def _is_unlocked(self):
        from secretstorage import SecretStorageException

        with contextlib.suppress(SecretStorageException, OSError), self._collection() as collection:
            return not collection.is_locked()
        return False


class AccountKeyring:
    """Credential Manager or the Keychain of a throw-away account. Tests take turns with it."""

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            stack.enter_context(FileLock(Path(tempfile.gettempdir(), "moorings-test-keyring.lock")))
            if sys.platform == "darwin":  # the test's own home folder has no keychain yet
                file = Path.home() / "Library/Keychains/login.keychain-db"
                file.parent.mkdir(parents=True, exist_ok=True)
                (Path.home() / "Library/Preferences").mkdir(exist_ok=True)
                _security("create-keychain", "-p", "pw", file)
                stack.callback(_security, "delete-keychain", file)
                _security("list-keychains", "-s", file)
                _security("default-keychain", "-s", file)
            self._backend = load_keyring(system.keyring_backend)
            self._others = self._labels()
            stack.callback(self._empty)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def stop(self):
        pytest.skip("this system's keyring cannot be stopped, or locked without a prompt")

    start = lock = unlock = stop

    def values(self):
        return sorted(value for _, _, value in self.items())

    def items(self):
        labels = sorted(self._labels() - self._others)
        return [[label, {}, self._backend.get_password(label, "moorings")] for label in labels]

    def add(self, items):
        for label, _, value in items:
            self._backend.set_password(label, "moorings", value)

    def _empty(self):
        for label in self._labels() - self._others:
            self._backend.delete_password(label, "moorings")

    def _labels(self):
        if sys.platform == "darwin":
            return set(re.findall(r'"svce"<blob>="(Moorings .*)"', _security("dump-keychain")))
        import pywintypes
        import win32cred

        with contextlib.suppress(pywintypes.error):  # there are none
            return {each["TargetName"] for each in win32cred.CredEnumerate("Moorings *", 0)}
        return set()


def _security(*arguments):
    return subprocess.check_output(["/usr/bin/security", *arguments], text=True)


def _end(process):
    process.kill()
    process.wait()


def _wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the private keyring did not start")
        time.sleep(0.02)
