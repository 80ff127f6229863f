"""A server's process groups, which the watchdog ends if the host dies."""

import atexit
import contextlib
import json
import logging
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import Any

import psutil

from moorings.system import watchdog

log = logging.getLogger(__name__)


class ProcessGroups:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._groups: watchdog.Groups = {pid: 0}
        with contextlib.suppress(psutil.Error):
            self._groups[pid] = watchdog.identity_of(pid)
        _watchdog.watch(self._groups)

    def survey(self) -> None:
        """Note descendants that left our group, while their parents still lead to them."""
        self._groups = self._groups | watchdog.with_descendants(self._groups)
        _watchdog.watch(self._groups)

    def add_container(self, container: Mapping[str, Any]) -> None:
        _watchdog.watch_container(self._pid, container)

    def ask_to_end(self) -> bool:
        return watchdog.signal_groups(self._groups, force=False)

    def kill(self) -> bool:
        return watchdog.signal_groups(self._groups, force=True)

    def release(self) -> None:
        _watchdog.forget(self._groups)


class _Watchdog:
    """Our end of the pipe to `watchdog.py`. One serves the whole process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._groups: watchdog.Groups = {}
        self._containers: dict[int, str] = {}  # the line for each client's group
        atexit.register(self._close)

    def watch(self, groups: watchdog.Groups) -> None:
        with self._lock:
            self._groups |= groups
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-I", watchdog.__file__],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
                groups = self._groups
                self._send("".join(self._containers.values()))
            self._send("".join(f"watch {group} {made!r}\n" for group, made in groups.items()))

    def watch_container(self, group: int, container: Mapping[str, Any]) -> None:
        with self._lock:
            self._containers[group] = f"container {group} {json.dumps(container)}\n"
            self._send(self._containers[group])

    def forget(self, groups: watchdog.Groups) -> None:
        with self._lock:
            for group in groups:
                self._groups.pop(group, None)
                self._containers.pop(group, None)
            self._send("".join(f"forget {group}\n" for group in groups))

    def _send(self, lines: str) -> None:
        if self._process and self._process.stdin:
            try:
                self._process.stdin.write(lines.encode())
            except OSError as error:  # the next `watch` replaces it
                log.warning("Could not reach the watchdog: %s", error)

    def _close(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.wait()


_watchdog = _Watchdog()
