"""The variables that the user's login shell sets."""

import contextlib
import json
import os
import pwd
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping

assert sys.platform != "win32"


def ask(
    known: Mapping[str, str], seconds: float, unwanted: threading.Event
) -> dict[str, str] | None:
    mark = "moorings-environment:"
    dump = f"import json,os;print();print({mark!r}+json.dumps(dict(os.environ)))"
    command = shlex.join([sys.executable, "-I", "-S", "-c", dump])
    # A file, not a pipe: an agent started by the user's profile would hold a pipe open.
    with contextlib.suppress(OSError, KeyError, ValueError), tempfile.TemporaryFile() as output:
        shell = subprocess.Popen(
            [known.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell, "-l", "-i", "-c", command],
            env=known,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        is_slow = not _ends_in_time(shell, seconds, unwanted)
        output.seek(0)
        printed = output.read().decode(errors="replace").partition(f"\n{mark}")[2]
        if is_slow and "\n" not in printed:
            return None
        return dict(json.loads(printed.partition("\n")[0]))
    return {}


def _ends_in_time(
    shell: subprocess.Popen[bytes], seconds: float, unwanted: threading.Event
) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not unwanted.is_set():
        with contextlib.suppress(subprocess.TimeoutExpired):
            shell.wait(0.1)
            return True
    os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()
    return False
