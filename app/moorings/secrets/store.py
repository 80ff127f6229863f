"""A profile's secrets. Each use looks the value up afresh, so none is ever stale."""

import asyncio
import atexit
import concurrent.futures
import contextlib
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Container, Mapping
from typing import Any, TypeVar

from moorings.base.environment import until_complete
from moorings.base.errors import MooringsError, NotFoundError, UsageError, describe
from moorings.base.home import Home
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.secrets.index import SecretIndex
from moorings.secrets.keychain import Keychain, KeychainRefusedError
from moorings.secrets.keyring_writer import KeyringWriter
from moorings.secrets.redaction import Redactor
from moorings.secrets.state import KeyringState, VaultError
from moorings.secrets.vaults import open_vault

T = TypeVar("T")
_Job = tuple[Callable[[KeyringWriter], Any], concurrent.futures.Future[Any]]

SECONDS_TO_ANSWER = 15.0
SECONDS_TO_UNLOCK = 120.0
MAX_LENGTH = 64 * 1024
_CALLS_AT_ONCE = 4
_SECONDS_AT_EXIT = 2.0
_THREAD = "keyring"
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,127}")


@atexit.register
def _let_threads_finish() -> None:
    """Python ends them next, which aborts the process if one is inside `cryptography`.

    One that outlasts this is waiting for the keyring, and can be ended safely there.
    """
    deadline = time.monotonic() + _SECONDS_AT_EXIT
    for thread in threading.enumerate():
        if thread.name == _THREAD and thread.is_alive():
            thread.join(deadline - time.monotonic())


def _tidy(writer: KeyringWriter) -> None:
    with contextlib.suppress(MooringsError, OSError):  # neither says anything about the keyring
        writer.tidy()


def _take(jobs: deque[_Job]) -> _Job | None:
    try:
        return jobs.popleft()
    except IndexError:  # asking first would race with the other threads
        return None


class SecretStore:
    def __init__(
        self, home: Home, redactor: Redactor, environment: Mapping[str, str] = os.environ
    ) -> None:
        """`environment` says where the keyring is, for a host that was started without a bus."""
        self._home = home
        self._redactor = redactor
        self._environment = environment
        self._keychain = Keychain()  # used only on macOS
        self._turns = threading.Semaphore(_CALLS_AT_ONCE)  # a hung keyring holds few threads
        self._reads = deque[_Job]()

    async def state(self) -> KeyringState:
        """Never prompts."""
        return await self._probe(prompt=False)

    async def unlock(self) -> KeyringState:
        """May prompt, so call it only when the user asks."""
        return await self._probe(prompt=True)

    async def names(self) -> tuple[str, ...]:
        """Never touches the keyring."""
        index = await asyncio.to_thread(SecretIndex.read, self._home)
        return tuple(sorted(index.slots))

    async def get(self, name: str) -> str | None:
        if name not in await self.names():
            return None
        value = await self._use(name, lambda writer: writer.get(name), is_read=True)
        if value is not None:
            self._redactor.learn(value)
        return value

    async def set(self, name: str, value: str) -> None:
        value = self._accept(name, value)
        await self._use(name, lambda writer: writer.set(name, value))

    async def keep(self, name: str, value: str, avoid: Container[str] = ()) -> str:
        """Store a value under `name`, or `name_2` and so on if that holds another or is avoided."""
        value = self._accept(name, value)
        return await self._use(name, lambda writer: writer.keep(name, value, avoid))

    async def remove(self, name: str) -> None:
        if name not in await self.names():
            raise NotFoundError(f"There is no secret named “{name}”.")
        await self._use(name, lambda writer: writer.remove(name))

    def _accept(self, name: str, value: str) -> str:
        if not _NAME.fullmatch(name):  # not quoted: it may be the secret, typed in the wrong place
            raise UsageError(
                "A secret’s name starts with a letter or _, and has up to 128 letters, digits, "
                "_, - and dots, such as GITHUB_TOKEN."
            )
        value = value.rstrip("\r\n")
        if not value.strip():
            raise UsageError(f"The value of {name} is empty.")
        if len(value) > MAX_LENGTH:
            raise UsageError(f"The value of {name} is longer than {MAX_LENGTH:,} characters.")
        if re.search("[\0\ud800-\udfff]", value):
            raise UsageError(f"The value of {name} is not text.")
        self._redactor.learn(value)
        return value

    async def _probe(self, prompt: bool) -> KeyringState:
        try:
            await self._on_thread(_tidy, prompt)
        except VaultError as error:
            return error.state
        return KeyringState.LOCKED if self._keychain.refusal else KeyringState.READY

    async def _use(self, name: str, work: Callable[[KeyringWriter], T], is_read: bool = False) -> T:
        try:
            return await self._on_thread(work, prompt=False, is_read=is_read)
        except VaultError as error:
            raise FaultError(self._fault(name, error)) from None

    async def _on_thread(
        self, work: Callable[[KeyringWriter], T], prompt: bool, is_read: bool = False
    ) -> T:
        """A daemon thread, unlike an executor's, cannot keep the process from exiting."""
        await until_complete(self._environment)
        limit = SECONDS_TO_UNLOCK if prompt else SECONDS_TO_ANSWER
        outcome: concurrent.futures.Future[T] = concurrent.futures.Future()

        # A change opens the keyring for itself, which shows that it has not hung meanwhile.
        jobs = self._reads if is_read else deque[_Job]()
        jobs.append((work, outcome))

        def run() -> None:
            if self._turns.acquire(timeout=limit):
                try:
                    self._work_through(jobs, prompt)
                finally:
                    self._turns.release()

        threading.Thread(target=run, name=_THREAD, daemon=True).start()
        try:
            async with asyncio.timeout(limit):
                return await asyncio.wrap_future(outcome)
        except (MooringsError, VaultError):
            raise
        except Exception as error:
            raise VaultError(KeyringState.UNKNOWN, describe(error)) from None

    def _work_through(self, jobs: deque[_Job], prompt: bool) -> None:
        """Opening costs far more than reading, so an open keyring serves each waiting job."""
        job = _take(jobs)
        while job:
            try:
                with open_vault(self._environment, self._keychain, prompt) as vault:
                    while job:
                        work, outcome = job
                        # The caller may have been told that it failed. Then it must not happen.
                        if outcome.set_running_or_notify_cancel():
                            outcome.set_result(work(KeyringWriter(self._home, vault)))
                        job = _take(jobs)
            except Exception as error:  # each backend has errors of its own
                if job:
                    with contextlib.suppress(concurrent.futures.InvalidStateError):
                        job[1].set_exception(error)
                job = _take(jobs)

    def _fault(self, name: str, error: VaultError) -> Fault:
        detail = self._redactor.text(str(error))
        if isinstance(error, KeychainRefusedError):
            message = "macOS did not let Moorings use the Keychain."
            fix = "Choose Unlock keyring to be asked again, and answer Always Allow."
        elif error.state is KeyringState.LOCKED:
            message, fix = "Your keyring is locked.", "Unlock it, then try again."
        elif error.state is KeyringState.MISSING:
            message = "No keyring is available to hold secrets."
            fix = (
                "Install or start one, such as GNOME Keyring. Or, if you choose to keep it as "
                f"plain text, put {name}=… in {self._home.env_file} and refer to it as ${{{name}}}."
            )
        else:
            message = f"Your keyring did not answer as it should ({detail})."
            fix = "Check that it is running and not waiting for you, then try again."
        remedy = Remedy.UNLOCK_KEYRING if error.state is KeyringState.LOCKED else Remedy.RETRY
        return Fault(Cause.KEYRING_UNAVAILABLE, message, fix, remedy, detail, (name,))
