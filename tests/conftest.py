"""Every test gets a home folder of its own, no keyring, and a check for what it left behind."""

import contextlib
import functools
import gc
import getpass
import os
import sys
import tempfile
from pathlib import Path

import pytest

import moorings.ui  # noqa: F401 (pytest-qt loads PySide, and this removes its import hook)
from moorings.base.home import Home, bundled
from moorings.sources.catalog import library
from moorings.sources.catalog.manifest import read_manifest
from tests.support.commands import end_host
from tests.support.keyring import AccountKeyring, PrivateKeyring
from tests.support.leaks import nothing_left_behind
from tests.support.servers import Journal
from tests.support.systems import DISPOSABLE_ACCOUNT
from tests.support.tiers import is_quick

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["FONTCONFIG_FILE"] = str(Path(__file__).parent / "support" / "fonts.conf")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start Moorings hundreds of times
sys.dont_write_bytecode = False

DOWNLOADS = Path(tempfile.gettempdir()) / f"moorings-test-downloads-{getpass.getuser()}"
FOLDERS = {
    "HOME": "user",
    "XDG_CONFIG_HOME": "user/.config",
    "XDG_DATA_HOME": "user/.local/share",
    "XDG_STATE_HOME": "user/.local/state",
    "XDG_CACHE_HOME": "user/.cache",
    "XDG_RUNTIME_DIR": "run",
}
if sys.platform == "win32":
    FOLDERS |= {
        "USERPROFILE": "user",
        "APPDATA": "user/AppData/Roaming",
        "LOCALAPPDATA": "user/AppData/Local",
    }
    os.environ.setdefault("QT_QPA_FONTDIR", rf"{os.environ['WINDIR']}\Fonts")  # or none, offscreen
    # So that a test writes the same bytes everywhere. One that is about line ends spells them out.
    Path.write_text = functools.partialmethod(Path.write_text, newline="")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[each for each in items if not is_quick(each)])
        items[:] = filter(is_quick, items)


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # or the collection after each test would walk every library again


@contextlib.contextmanager
def isolation():
    # Not under tmp_path, whose length would push sockets past the limit of about 100 bytes.
    with (
        tempfile.TemporaryDirectory(prefix="moor", ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        root = Path(folder).resolve()
        for variable, place in FOLDERS.items():
            (root / place).mkdir(mode=0o700, parents=True, exist_ok=True)
            patch.setenv(variable, str(root / place))
        patch.setenv("MOORINGS_HOME", str(root / "moorings"))
        patch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={root / 'no-bus'}")
        patch.setenv("MOORINGS_OSV", "unset:")  # so that no test can reach the real one
        patch.delenv("PYTHONUTF8", raising=False)  # it is for the tests' own files, not Moorings'
        patch.setenv("SHELL", "/bin/sh")
        patch.setenv("UV_CACHE_DIR", str(DOWNLOADS / "uv"))
        patch.setenv("npm_config_cache", str(DOWNLOADS / "npm"))
        if sys.platform == "linux":
            patch.delenv("PYTHON_KEYRING_BACKEND", raising=False)
        else:  # these systems have one keyring for each user, whatever HOME says
            patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        yield root


@pytest.fixture(scope="session", autouse=True)
def _isolated_session():
    """Covers fixtures that outlive a test."""
    with isolation():
        yield


@pytest.fixture(scope="session", autouse=True)
def _shipped_catalog_read_once():
    """Or every test that opens a hub would spend a tenth of a second on the same files."""
    shipped, read, kept = bundled("catalog"), read_manifest, functools.cache(read_manifest)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            library, "read_manifest", lambda p: (kept if p.parent == shipped else read)(p)
        )
        yield


@pytest.fixture(autouse=True)
def _isolated(request):
    with isolation(), nothing_left_behind(), pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("published"):
            patch.delenv("SSL_CERT_FILE", raising=False)  # each connection would parse all of it
        yield
        end_host()  # one that `moorings stdio` started is nobody's child


@pytest.fixture
def home():
    created = Home()
    created.create()
    return created


@pytest.fixture
def journal(tmp_path):
    """What a scripted server was sent. Give the server `*journal.flags`."""
    return Journal(tmp_path / "journal")


@pytest.fixture
def keyring(monkeypatch):
    """A real, unlocked keyring that starts empty, and that subprocesses see too."""
    if sys.platform == "linux":
        with PrivateKeyring() as private:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", private.address)
            yield private
    elif DISPOSABLE_ACCOUNT:
        with AccountKeyring() as shared:
            monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
            yield shared
    else:
        pytest.skip("would use this account's keyring: see MOORINGS_DISPOSABLE_ACCOUNT")
