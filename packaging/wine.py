"""Run the Windows checks under Wine, on Debian for x86-64 and as root. It sets itself up.

python3 packaging/wine.py                  the tests, then the installer
python3 packaging/wine.py tests [ARGS]     the tests, or those that pytest's arguments choose
python3 packaging/wine.py installer        build, install, use, upgrade and uninstall it
python3 packaging/wine.py run PROGRAM...   any Windows program
"""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import bootstrap
from requirements import CHECKS, ROOT
from system import WINDOW, WINE

# The tests that touch processes, pipes, files, the keyring, launchers, login and the window.
SELECTION = (
    *("tests/system", "tests/shim", "tests/secrets", "tests/connections/test_batch_files.py"),
    *("tests/connections/test_starting.py", "tests/state/test_database.py"),
    *("tests/settings/test_editing.py", "tests/settings/test_watcher.py"),
    "tests/apps/test_connecting.py",
    *("tests/apps/test_login.py", "tests/apps/test_takeover.py", "tests/apps/test_with_the_hub.py"),
    *("tests/catalog/test_installing.py", "tests/catalog/test_own_node.py"),
    *("tests/ui/test_closing.py", "tests/ui/test_application.py", "tests/ui/test_settings_page.py"),
)
RELEASE = "0d4e296"  # the last release, whose installer is upgraded
_IN_PRIVATE = "MOORINGS_HAS_PRIVATE_MOUNTS"
# Nobody else uses a Wine prefix's Credential Manager, registry or Start menu.
_DISPOSABLE = {"MOORINGS_DISPOSABLE_ACCOUNT": "1"}


def pytest(arguments: list[str], **variables: str) -> int:
    from wine_prefix import VENV_PYTHON, wine

    options = ["-q", "-rfEs", "--timeout=600", "-p", "no:cacheprovider", *arguments]
    return wine(
        [VENV_PYTHON, "-m", "pytest", *options], {**_DISPOSABLE, "PYTHONUTF8": "1", **variables}
    )


def check_installer(arguments: list[str]) -> int:
    from wine_prefix import FOLDER, windows_path

    old = next(FOLDER.glob("release/dist/*.exe"), None) or _build(FOLDER / "release", RELEASE)
    return pytest(
        ["tests/packaging/test_windows_installer.py", *arguments],
        MOORINGS_INSTALLER=windows_path(_build(FOLDER / "current")),
        MOORINGS_OLD_INSTALLER=windows_path(old),
        MOORINGS_SCREENSHOTS=windows_path(FOLDER),
    )


def _build(folder: Path, commit: str | None = None) -> Path:
    from bundling import windows
    from bundling.runtime import run

    shutil.rmtree(folder, ignore_errors=True)
    for part in ("source", "work", "dist"):
        (folder / part).mkdir(parents=True)
    if commit:
        run("git", "-C", ROOT, "archive", "-o", folder / "source.tar", commit)
        run("tar", "-C", folder / "source", "-xf", folder / "source.tar")
    source = folder / "source" if commit else ROOT
    return windows.build(folder / "work", folder / "dist", True, source)


@contextlib.contextmanager
def _screen() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        try:
            yield
        finally:
            server.terminate()


def set_up_and_start_again() -> None:
    bootstrap.require_python()
    if sys.platform != "linux" or os.geteuid() != 0:
        sys.exit("This needs Linux, and root for its chroot.")
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH, to get Python and Node.js for Windows.")
    if not bootstrap.provide_system([*WINDOW, *WINE]):
        sys.exit(1)
    bootstrap.set_up(CHECKS)
    os.environ[_IN_PRIVATE] = "1"
    os.execvp("unshare", ["unshare", "--mount", bootstrap.program("python"), *sys.argv])


def main(step: str = "", *words: str) -> int:
    if step not in ("", "tests", "installer", "run") or (step == "run" and not words):
        sys.exit(__doc__)
    if not os.environ.pop(_IN_PRIVATE, None):
        set_up_and_start_again()
    from wine_prefix import running, wine

    arguments = list(words)
    with _screen(), running():
        if step == "run":
            return wine(arguments, _DISPOSABLE)
        tests = step != "installer" and pytest(arguments or list(SELECTION))
        installer = step != "tests" and check_installer(arguments)
        return tests or installer


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed, for the reason above.")
    except KeyboardInterrupt:
        sys.exit(130)
