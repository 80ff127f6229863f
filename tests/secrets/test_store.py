"""The secret store against a real gnome-keyring."""

import asyncio
import json
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.base.home import Home
from moorings.base.status import Cause, FaultError, Remedy
from moorings.secrets import store as store_module
from moorings.secrets.index import index_file
from moorings.secrets.keyring_writer import KeyringWriter
from moorings.secrets.redaction import Redactor
from moorings.secrets.state import KeyringState
from moorings.secrets.store import SecretStore
from tests.support.files import files_holding
from tests.support.servers import eventually
from tests.support.systems import needs_dbus

WRITER = """
import asyncio, sys
from moorings.base.home import Home
from moorings.secrets.redaction import Redactor
from moorings.secrets.store import SecretStore
for pair in sys.argv[1:]:
    asyncio.run(SecretStore(Home(), Redactor()).set(*pair.split("=")))
"""
OPENER = """
import os
from moorings.secrets.secret_service import open_secret_service
for _ in range(400):
    with open_secret_service(os.environ, prompt=False) as vault:
        vault.read("absent")
"""


def store_of(home):
    return SecretStore(home, Redactor())


async def set_in_another_process(*pairs):
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", WRITER, *pairs)
    assert await process.wait() == 0


async def fault_of(work):
    with pytest.raises(FaultError) as raised:
        await work
    assert raised.value.fault.cause is Cause.KEYRING_UNAVAILABLE
    return raised.value.fault


async def test_a_secret_lives_in_the_keyring_and_in_no_file(home, keyring):
    await store_of(home).set("TOKEN", "first-välue")
    await store_of(home).set("TOKEN", "second-välue\r\n")
    redactor = Redactor()

    assert await SecretStore(home, redactor).get("TOKEN") == "second-välue"
    assert redactor.text("got second-välue") == "got [REDACTED]"
    assert keyring.values() == ["second-välue"]
    assert files_holding("second", home.root) == []


async def test_removing(home, keyring):
    store = store_of(home)
    await store.set("A", "value-a")
    await store.set("B", "value-b")
    await store.remove("A")

    assert await store.names() == ("B",)
    assert await store.get("A") is None
    assert keyring.values() == ["value-b"]
    with pytest.raises(NotFoundError):
        await store.remove("A")


async def test_keep_never_overwrites(home, keyring):
    store = store_of(home)
    names = [await store.keep("KEY", value) for value in ("one", "two", "one", "two", "three")]

    assert names == ["KEY", "KEY_2", "KEY", "KEY_2", "KEY_3"]
    assert await store.get("KEY") == "one"


async def test_with_no_keyring_nothing_is_stored_and_env_is_named(home):
    store = store_of(home)
    fault = await fault_of(store.set("TOKEN", "hunter2-hunter2"))

    assert await store.state() is KeyringState.MISSING
    assert str(home.env_file) in fault.fix
    assert "hunter2" not in repr(fault)
    assert await store.get("TOKEN") is None
    assert list(home.path.iterdir()) == []


@pytest.mark.parametrize(
    "backend", ["keyrings.alt.file.PlaintextKeyring", "keyring.backends.null.Keyring", "nonsense"]
)
async def test_an_unsafe_backend_is_refused(home, backend):
    store = SecretStore(home, Redactor(), {"PYTHON_KEYRING_BACKEND": backend})

    assert backend in (await fault_of(store.set("TOKEN", "hunter2-hunter2"))).detail
    assert await store.names() == ()


async def test_a_locked_keyring_is_named_and_works_once_unlocked(home, keyring):
    store = store_of(home)
    await store.set("TOKEN", "the-value")
    keyring.lock()

    assert await store.state() is KeyringState.LOCKED
    for work in (store.get("TOKEN"), store.set("TOKEN", "other"), store.remove("TOKEN")):
        assert (await fault_of(work)).remedy is Remedy.UNLOCK_KEYRING
    assert await store.names() == ("TOKEN",)
    assert await store.get("OTHER") is None

    keyring.unlock()
    assert await store.get("TOKEN") == "the-value"


@needs_dbus
async def test_only_unlock_asks_for_a_prompt(home, keyring, monkeypatch):
    import secretstorage

    asked = []
    real = secretstorage.Collection.unlock
    monkeypatch.setattr(secretstorage.Collection, "unlock", lambda c: asked.append(real(c)))
    store = store_of(home)
    await store.set("TOKEN", "the-value")
    keyring.lock()
    await store.state()
    await fault_of(store.get("TOKEN"))
    assert not asked

    assert await store.unlock() is KeyringState.LOCKED  # this bus has nothing to prompt with
    assert len(asked) == 1


@needs_dbus
async def test_a_default_keyring_that_does_not_exist_is_made_only_on_request(
    home, keyring, monkeypatch
):
    import secretstorage

    asked = []
    real = secretstorage.create_collection
    monkeypatch.setattr(secretstorage, "create_collection", lambda *a: asked.append(a) or real(*a))
    (keyring.files / "default").write_text("deleted")
    store = store_of(home)

    assert "no default keyring" in (await fault_of(store.set("TOKEN", "the-value"))).detail
    assert not asked
    assert await store.unlock() is KeyringState.LOCKED  # this bus has nothing to prompt with
    assert [alias for _, _, alias in asked] == ["default"]


@needs_dbus
@pytest.mark.slow
def test_many_clients_at_once_neither_crash_gnome_keyring_nor_lose_its_collection(keyring):
    clients = [subprocess.Popen([sys.executable, "-c", OPENER]) for _ in range(6)]

    assert [client.wait() for client in clients] == [0] * 6
    assert keyring.daemon.poll() is None


async def test_a_keyring_that_appears_later_is_found(home, keyring):
    store = store_of(home)
    keyring.stop()
    assert await store.state() is KeyringState.MISSING

    keyring.start()
    assert await store.state() is KeyringState.READY


@needs_dbus
async def test_a_hung_keyring_times_out_and_the_write_does_not_land_later(home, keyring):
    store = store_of(home)
    await store.set("TOKEN", "the-value")
    keyring.daemon.send_signal(signal.SIGSTOP)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store_module, "SECONDS_TO_ANSWER", 0.2)
        assert "timed out" in (await fault_of(store.set("TOKEN", "too-late"))).message
    keyring.daemon.send_signal(signal.SIGCONT)

    await store.set("OTHER", "another")
    assert await store.get("TOKEN") == "the-value"


EXIT_DURING_A_USE = """
import asyncio, sys, threading, time
from moorings.base.home import Home
from moorings.secrets.redaction import Redactor
from moorings.secrets.store import SecretStore

def linger(frame, event, _):
    if event == "call" and not reached.is_set() and is_called_by_rust(frame):
        reached.set()
        for _ in range(50):
            time.sleep(0.001)

def is_called_by_rust(frame):
    below = frame.f_back
    return below.f_code.co_name == "_call_with_frames_removed" and (
        "_rust" in repr(below.f_locals["args"]) and "dynamic" in repr(below.f_locals["f"])
    )

async def leave_midway():
    using = asyncio.create_task(SecretStore(Home(), Redactor()).state())
    assert await asyncio.to_thread(reached.wait, 30)

reached = threading.Event()
threading.setprofile(linger)
asyncio.run(leave_midway())
"""


@needs_dbus
@pytest.mark.slow
@pytest.mark.parametrize("hangs", [False, True])
def test_exiting_during_a_use_of_the_keyring_neither_aborts_nor_hangs(home, keyring, hangs):
    if hangs:
        keyring.daemon.send_signal(signal.SIGSTOP)
    done = subprocess.run([sys.executable, "-c", EXIT_DURING_A_USE], capture_output=True)
    keyring.daemon.send_signal(signal.SIGCONT)
    assert (done.returncode, done.stderr) == (0, b"")


@needs_dbus
async def test_a_write_does_not_use_a_keyring_that_was_opened_before_it_hung(
    home, keyring, monkeypatch
):
    monkeypatch.setattr(store_module, "_CALLS_AT_ONCE", 1)
    store, is_open, go_on = store_of(home), threading.Event(), threading.Event()
    await store.set("TOKEN", "the-value")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(KeyringWriter, "get", lambda *_: is_open.set() or str(go_on.wait(20)))
        reading = asyncio.ensure_future(store.get("TOKEN"))
        await eventually(is_open.is_set)
        keyring.daemon.send_signal(signal.SIGSTOP)
        patch.setattr(store_module, "SECONDS_TO_ANSWER", 0.3)
        asyncio.get_running_loop().call_later(0.05, go_on.set)
        await fault_of(store.set("TOKEN", "too-late"))
        await reading
    keyring.daemon.send_signal(signal.SIGCONT)

    assert await store.get("TOKEN") == "the-value"


@needs_dbus
async def test_reads_that_wait_share_an_open_keyring_and_one_failure_is_its_own(
    home, keyring, monkeypatch
):
    from secretstorage.dhcrypto import Session

    store, names, sessions = store_of(home), [f"KEY_{number}" for number in range(20)], []
    for name in ("BAD", *names):
        await store.set(name, f"value-of-{name}")
    agree = Session.set_server_public_key
    monkeypatch.setattr(Session, "set_server_public_key", lambda *a: sessions.append(agree(*a)))
    get = KeyringWriter.get
    monkeypatch.setattr(KeyringWriter, "get", lambda w, n: 1 / 0 if n == "BAD" else get(w, n))

    keyring.daemon.send_signal(signal.SIGSTOP)
    failing = asyncio.ensure_future(fault_of(store.get("BAD")))
    values = asyncio.gather(*map(store.get, names))
    await eventually(lambda: sum(each.name == "keyring" for each in threading.enumerate()) > 20)
    keyring.daemon.send_signal(signal.SIGCONT)

    assert await values == [f"value-of-{name}" for name in names]
    assert "division by zero" in (await failing).detail
    assert len(sessions) <= 5  # four at once, and one more after the failure


async def test_profiles_do_not_share_secrets(home, keyring):
    work = Home(home.root, "work")
    await store_of(home).set("TOKEN", "private")
    assert await store_of(work).get("TOKEN") is None

    await store_of(work).set("TOKEN", "company")
    assert await store_of(home).get("TOKEN") == "private"


async def test_a_moved_home_keeps_its_secrets(home, keyring):
    await store_of(home).set("TOKEN", "the-value")
    moved = store_of(Home(home.root.rename(home.root.with_name("moved"))))

    assert await moved.get("TOKEN") == "the-value"
    await moved.remove("TOKEN")
    assert keyring.values() == []


async def test_a_copied_home_and_its_original_do_not_change_each_other(home, keyring):
    original = store_of(home)
    for name in "ABC":
        await original.set(name, f"original-{name}")
    copy = store_of(Home(shutil.copytree(home.root, home.root.with_name("copy"))))

    await copy.set("A", "changed")
    await copy.remove("B")
    assert await copy.get("C") == "original-C"
    assert [await original.get(name) for name in "AB"] == ["original-A", "original-B"]

    await original.remove("C")
    assert await copy.get("C") == "original-C"


@pytest.mark.slow
async def test_processes_that_write_at_once_lose_nothing(home, keyring):
    store = store_of(home)
    await store.set("SHARED", "old")
    assert await store.get("SHARED") == "old"

    await asyncio.gather(
        *(
            set_in_another_process(*(f"{p}{n}={p}-{n}" for n in range(5)), "SHARED=new")
            for p in "AB"
        )
    )

    assert await store.get("SHARED") == "new"
    assert len(await store.names()) == len(keyring.values()) == 11


@pytest.mark.parametrize("content", ["{", "[]", json.dumps({"version": 2})])
async def test_an_unreadable_index_is_never_overwritten(home, keyring, content):
    home.state.mkdir()
    index_file(home).write_text(content)

    with pytest.raises(MooringsError, match=r"secrets\.json"):
        await store_of(home).set("TOKEN", "the-value")
    assert index_file(home).read_text() == content


@pytest.mark.parametrize(
    ("name", "value"),
    [("hunter2 }", "x"), ("", "x"), ("A", " \n"), ("A", "a\0b"), ("A", "x" * 70_000)],
    ids=["name", "no name", "empty", "binary", "huge"],
)
async def test_bad_input_is_refused(home, name, value):
    with pytest.raises(UsageError) as raised:
        await store_of(home).set(name, value)
    assert "hunter2" not in str(raised.value)
