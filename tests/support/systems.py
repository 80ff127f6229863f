"""What a system lacks, as marks that skip a test, and stand-in programs that run on all three."""

import os
import shlex
import shutil
import subprocess
import sys

import psutil
import pytest

WINDOWS = sys.platform == "win32"
# The keyring, registry and Start menu cannot be made private, except by using a throw-away account.
DISPOSABLE_ACCOUNT = bool(os.environ.get("MOORINGS_DISPOSABLE_ACCOUNT"))


def _is_wine():
    import ctypes

    return WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


WINE = _is_wine()

windows_only = pytest.mark.skipif(not WINDOWS, reason="is about Windows")
needs_modes = pytest.mark.skipif(WINDOWS, reason="Windows has no file modes")
needs_links = pytest.mark.skipif(WINDOWS, reason="few Windows users can make links")
needs_signals = pytest.mark.skipif(WINDOWS, reason="Windows has no signals or process groups")
needs_sh = pytest.mark.skipif(WINDOWS, reason="Windows has no POSIX shell")
needs_terminal = pytest.mark.skipif(WINDOWS, reason="Windows has no pseudo-terminals of this kind")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about Linux’s own sandboxes")
needs_dbus = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a session bus")
needs_disposable_account = pytest.mark.skipif(
    not DISPOSABLE_ACCOUNT, reason="would change this account: see MOORINGS_DISPOSABLE_ACCOUNT"
)


def not_under_wine(what):
    return pytest.mark.skipif(WINE, reason=f"Wine lacks {what}")


def write_program(path, *argv, **variables):
    """A program that runs `argv` and its own arguments. On Windows it gains the ending .cmd."""
    path.parent.mkdir(parents=True, exist_ok=True)
    words, settings = list(map(str, argv)), [f"{name}={v}" for name, v in variables.items()]
    if WINDOWS:
        path = path.with_name(f"{path.name}.cmd")
        lines = [*(f'set "{each}"' for each in settings), f"{subprocess.list2cmdline(words)} %*"]
        path.write_text("".join(f"@{line}\r\n" for line in lines))
    else:
        command = ["/usr/bin/env", *settings, *words] if settings else words
        path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        path.chmod(0o755)
    return path


def write_script(path, source):
    """A program made of Python, with `os` and `sys` imported."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (script := path.with_name(f"{path.name}-script.py")).write_text(f"import os, sys\n{source}\n")
    return write_program(path, sys.executable, "-S", script)


def starter_of(pid):
    """On Windows, an environment's python.exe stays between a script and whoever started it."""
    parent = psutil.Process(pid).parent()
    is_stub = WINDOWS and parent.cmdline()[1:] == psutil.Process(pid).cmdline()[1:]
    return parent.ppid() if is_stub else parent.pid
