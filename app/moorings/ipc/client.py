"""The caller's end of the connection to the host, and starting a host. Standard library only."""

from __future__ import annotations

import json
import os
import time

from moorings import __version__
from moorings.base.errors import ChangedError, MooringsError
from moorings.base.home import STARTED_BY, Home
from moorings.base.programs import moorings_command
from moorings.ipc.liveness import HostStuckError, has_host
from moorings.system import system

_READ_BYTES = 256 * 1024
_LOOK_SECONDS = 1.0
_LOOKS_BETWEEN_PROBES = 5
_LOOKS_WHEN_STOPPED = 3
_LOOKS_WHEN_RUNNING = 45  # it may still be starting, on a busy machine
_UNREACHABLE_SECONDS = 30

TYPE_CHECKING = False  # importing `typing` would cost `moorings stdio` a tenth of its start

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The host's last line to `moorings stdio`, when it goes on purpose.
GOODBYE_QUIT = b'{"moorings":"quit"}\n'

GOODBYE_REPLACED = b'{"moorings":"replaced"}\n'


def address_of(home: Home) -> str:
    """A socket in a folder that only the user can enter, or on Windows a named pipe."""
    try:
        return system.host_address(os.path.join(os.path.realpath(home.path), "run"))
    except ValueError as error:
        raise MooringsError(str(error)) from None


class HostGoneError(MooringsError):
    def __init__(self) -> None:
        super().__init__("Moorings stopped before it had answered. Try again.")


class OlderHostError(MooringsError):
    """The host is of an older version, and has not run the command."""


def own_command(home: Home) -> list[str]:
    """The start of a command line that runs this very installation on a home."""
    return [*moorings_command(), "--profile", home.profile]


class HostConnection:
    """One connection to the host."""

    def __init__(self, home: Home) -> None:
        """Raises OSError if no host is listening."""
        self._home = home
        self._connection = system.connect(address_of(home), home.run)
        self._received = bytearray()
        # Hears, every second or so, that the host is stuck. If it returns, the wait goes on.
        self.on_stuck: Callable[[HostStuckError], None] = _raise

    def send(self, data: bytes) -> None:
        self._connection.sendall(data)

    def receive(self) -> bytes:
        """Return the next whole line, or nothing once the host has gone."""
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            data = self._read_while_it_lives()
            if not data:
                return b""
            self._received += data
        line = bytes(self._received[: end + 1])
        del self._received[: end + 1]
        return line

    def close(self) -> None:
        self._connection.close()

    def interrupt(self) -> None:
        """End the conversation, and with it a `send` or `receive` on another thread."""
        self._connection.interrupt()

    def read_within(self, seconds: float) -> bytes | None:
        """Return whatever comes, or None if nothing does."""
        try:
            return self._connection.recv(_READ_BYTES, seconds)
        except OSError:
            return b""

    def _read_while_it_lives(self) -> bytes:
        data = self.read_within(_LOOK_SECONDS)
        while data is None:
            if (data := self._read_during_probe()) is None:
                data = self.read_within(_LOOK_SECONDS * _LOOKS_BETWEEN_PROBES)
        return data

    def _read_during_probe(self) -> bytes | None:
        """An answer may take any time, so ask apart. A live host hangs up on an empty line."""
        pid, probe, looks, stopped_for = self._connection.server_pid(), None, 0, 0
        try:
            while True:
                probe = probe or _send_probe(self._home)
                data = self.read_within(_LOOK_SECONDS)
                if data is not None or (probe and probe.read_within(0) is not None):
                    return data
                looks += 1
                stopped_for = stopped_for + 1 if pid and system.is_stopped(pid) else 0
                if stopped_for >= _LOOKS_WHEN_STOPPED or looks >= _LOOKS_WHEN_RUNNING:
                    self.on_stuck(HostStuckError(pid, is_stopped=stopped_for > 0))
        finally:
            if probe:
                probe.close()

    def ask(
        self,
        operation: str,
        params: dict[str, Any],
        on_event: Callable[[int, Any], None] | None = None,
    ) -> Any:
        request = {
            "operation": operation,
            "params": params,
            "version": __version__,
            "command": own_command(self._home),
        }
        try:
            self.send(json.dumps(request).encode() + b"\n")
        except OSError:
            raise HostGoneError from None
        while line := self.receive():
            reply = json.loads(line)
            if "result" in reply:
                return reply["result"]
            if "error" in reply:
                # Version 0.1 knows no `command`, and does not say how old it is.
                is_older = operation == "command" and reply.get("older", True)
                kind = ChangedError if reply.get("changed") else MooringsError
                error = (OlderHostError if is_older else kind)(reply["error"])
                error.exit_code = reply["exit_code"]
                raise error
            if on_event:
                on_event(reply.get("event", 0), reply["note"])
        raise HostGoneError


def connect_to_host(home: Home) -> HostConnection | None:
    try:
        return HostConnection(home)
    except OSError:
        return None


def find_host(home: Home) -> HostConnection | None:
    """Like `connect_to_host`, but wait for one that is starting, ending or renewing its socket."""
    deadline = time.monotonic() + _UNREACHABLE_SECONDS
    while not (host := connect_to_host(home)) and has_host(home):
        if time.monotonic() > deadline:
            raise HostStuckError
        time.sleep(0.05)
    return host


def _send_probe(home: Home) -> HostConnection | None:
    if probe := connect_to_host(home):
        try:
            probe.send(b"\n")
        except OSError:  # it has hung up already, which is its answer
            return probe
    return probe


def _raise(error: HostStuckError) -> None:
    raise error


def spawn_host(home: Home, *flags: str, command: list[str] | None = None) -> None:
    """The host leaves our process group and our tree by itself, as its first act."""
    if not flags and not system.take_turn_to_start(home.run):
        return
    argv = [*(command or own_command(home)), "host", "--detach", *flags]
    env = {**os.environ, "MOORINGS_HOME": str(home.root), STARTED_BY: str(os.getpid())}
    system.start_detaching(argv, env)
