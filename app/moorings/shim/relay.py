"""Keep an app connected to the host, through the host's starts and restarts."""

from __future__ import annotations

import json
import os
import threading
import time

from moorings.base.errors import MooringsError
from moorings.base.home import Home
from moorings.ipc.client import (
    GOODBYE_QUIT,
    GOODBYE_REPLACED,
    HostConnection,
    connect_to_host,
    spawn_host,
)
from moorings.ipc.liveness import HostStuckError
from moorings.shim.cached_responder import CachedResponder, StdioOptions
from moorings.shim.session import AppSession, encode
from moorings.system import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from moorings.base.jsontypes import JsonObject

_GREETING_SECONDS = 0.03  # a running host answers well within this, and then speaks for itself
_SPAWN_EVERY_SECONDS = 5.0
_GIVE_UP_SECONDS = 60.0
_LOOK_SECONDS = 0.2

_CUT_OFF = "Moorings stopped during this call. It may have run: check before you repeat it."
_MAY_HAVE_RUN = "This call may have run, or may run yet: check before you repeat it."
_QUIT = "Moorings has been quit. The user can open Moorings to bring its tools back."
_NO_HOST = "Moorings could not start. The user can run `moorings serve` to see why."


class Relay:
    """Relays lines. The main thread reads the app, another the host. `_state` guards the rest."""

    def __init__(self, home: Home, options: StdioOptions, output: BinaryIO) -> None:
        self._home = home
        self._options = options
        self._output = output
        self._cached = CachedResponder(home, options)
        self._session = AppSession()
        self._state = threading.Condition()
        self._host: HostConnection | None = None
        self._unavailable: str | None = None  # why requests are refused, and not held
        self._sending = threading.Lock()

    def run(self, lines: BinaryIO) -> None:
        first = connect_to_host(self._home)
        threading.Thread(target=self._read_hosts, args=(first,), daemon=True).start()
        if first:
            with self._state:
                self._state.wait_for(lambda: self._host, _GREETING_SECONDS)
        for line in lines:
            if line.strip():
                self._from_app(line if line.endswith(b"\n") else line + b"\n")
        self._wait_for_last_answers()

    def _wait_for_last_answers(self) -> None:
        """A script may pipe in its requests and then wait. An app that has gone reads no more."""
        while not system.has_no_reader(self._output):
            with self._state:
                if self._state.wait_for(self._all_answered, _LOOK_SECONDS):
                    return
                host, refusals = self._host, self._session.decline_questions()
            if host:
                self._send(host, refusals)

    def _all_answered(self) -> bool:
        requests = self._session.unanswered.values()
        return all(request["method"] == "subscriptions/listen" for request in requests)

    def _from_app(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if _is_message(message):
            self._pass_on(message, line)
        elif message and isinstance(message, list) and self._session.takes_batches:
            self._pass_on_batch(message)
        else:
            with self._state:
                self._write(_invalid(-32700 if message is None else -32600))

    def _pass_on_batch(self, batch: list[JsonObject]) -> None:
        messages = list(filter(_is_message, batch))
        requests = {each["id"] for each in messages if "id" in each and "method" in each}
        refusals = [_invalid(-32600)] * (len(batch) - len(messages))
        with self._state:
            self._write(self._session.batches.begin(requests, refusals))
        for message in messages:
            self._pass_on(message, encode(message))

    def _pass_on(self, message: JsonObject, line: bytes) -> None:
        with self._state:
            host = self._host if self._session.from_app(message, self._write) else None
            if self._host is None and "id" in message and "method" in message:
                self._answer_without_host(message)
        if host:
            self._send(host, [line])

    def _answer_without_host(self, request: JsonObject) -> None:
        """Answer from the saved copy, or refuse. Otherwise the request waits for the host."""
        if request["method"] == "subscriptions/listen":  # some apps list nothing before this
            self._write(self._session.acknowledge(request))
            return
        handshake = self._session.handshake
        result = self._cached.answer(request, handshake, even_if_old=bool(self._unavailable))
        if result is not None:
            self._reply(request, {"result": result})
        elif self._unavailable:
            self._refuse(request, self._unavailable)

    def _refuse(self, request: JsonObject, why: str) -> None:
        if request["method"] != "tools/call":
            self._reply(request, {"error": {"code": -32603, "message": why}})
            return
        content = [{"type": "text", "text": why}]
        self._reply(
            request, {"result": {"content": content, "isError": True, "resultType": "complete"}}
        )

    def _reply(self, request: JsonObject, outcome: JsonObject) -> None:
        line = encode({"id": request["id"], **outcome})
        self._write(self._session.answered(request["id"], line, ok="result" in outcome))

    def _write(self, data: bytes) -> None:
        try:
            self._output.write(data)
            self._output.flush()
        except OSError:  # the app has gone
            os._exit(0)
        self._state.notify_all()

    def _send(self, host: HostConnection, lines: list[bytes]) -> None:
        with self._sending:
            _send_all(host, lines)

    def _read_hosts(self, host: HostConnection | None) -> None:
        goodbye = b""
        while True:
            host = self._greet(host) or self._wait_for_host(goodbye)
            self._attach(host)
            try:
                goodbye = self._relay_from(host)
                self._detach(_QUIT if goodbye == GOODBYE_QUIT else None)
            except HostStuckError as stuck:  # hang up, so that nothing is answered twice
                goodbye = b""
                self._detach(str(stuck), f"{stuck} {_MAY_HAVE_RUN}")
            host.interrupt()
            with self._sending:
                host.close()
            host = None

    def _relay_from(self, host: HostConnection) -> bytes:
        """Return the host's goodbye, if any. Raise if it is stuck while the app waits for it."""

        def give_up_if_awaited(stuck: HostStuckError) -> None:
            with self._state:
                if not self._all_answered():
                    raise stuck

        host.on_stuck = give_up_if_awaited
        while (line := host.receive()) not in (b"", GOODBYE_QUIT, GOODBYE_REPLACED):
            with self._state:
                self._write(self._session.from_host(line))
        return line

    def _greet(self, host: HostConnection | None) -> HostConnection | None:
        if host:
            host.on_stuck = lambda stuck: self._detach(str(stuck))
            try:
                host.ask("gateway", vars(self._options))
            except MooringsError:
                host.close()
                return None
        return host

    def _wait_for_host(self, goodbye: bytes) -> HostConnection:
        """After Quit we only wait. A host that was replaced has started its successor itself."""
        if goodbye:
            return self._keep_trying(goodbye, _SPAWN_EVERY_SECONDS * 2)
        # An app starts all its entries at once, and may give them only a second to list their
        # tools. So one of them starts the host, and the others leave the processor free.
        try:
            turn, wait = system.lock_folder(self._home.run), 0.0
        except OSError as error:
            turn, wait = None, _SPAWN_EVERY_SECONDS if isinstance(error, BlockingIOError) else 0
        host = self._keep_trying(goodbye, wait)
        if turn is not None:
            os.close(turn)
        return host

    def _keep_trying(self, goodbye: bytes, spawn_after: float) -> HostConnection:
        began = time.monotonic()
        spawn_at = began + spawn_after
        while not (host := self._greet(connect_to_host(self._home))):
            now = time.monotonic()
            if goodbye != GOODBYE_QUIT and now >= spawn_at:
                spawn_at = now + max(_SPAWN_EVERY_SECONDS, min(now - began, _GIVE_UP_SECONDS))
                spawn_host(self._home)
            if not self._unavailable and now - began > _GIVE_UP_SECONDS:
                self._detach(_NO_HOST)
            time.sleep(0.5 if self._unavailable else 0.05)
        return host

    def _attach(self, host: HostConnection) -> None:
        self._sending.acquire()  # the replay must go first, but must not stop us from reading
        with self._state:
            lines = self._session.replay()
            self._host, self._unavailable = host, None
            self._state.notify_all()

        def replay() -> None:
            _send_all(host, lines)
            self._sending.release()

        threading.Thread(target=replay, daemon=True).start()

    def _detach(self, unavailable: str | None, cut_off: str = _CUT_OFF) -> None:
        with self._state:
            was_sent, self._host, self._unavailable = self._host is not None, None, unavailable
            for request in list(self._session.unanswered.values()):
                if was_sent and request["method"] == "tools/call":  # so it is never sent twice
                    self._refuse(request, cut_off)
                else:
                    self._answer_without_host(request)


def _invalid(code: int) -> bytes:
    error = {"code": code, "message": "That line is not one JSON-RPC message."}
    return encode({"id": None, "error": error})


def _is_message(message: object) -> bool:
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return False
    named = isinstance(message.get("method", ""), str)
    return (
        named
        and type(message.get("id", 0)) in (str, int)
        and ("method" in message or "id" in message)
    )


def _send_all(host: HostConnection, lines: list[bytes]) -> None:
    try:
        for line in lines:
            host.send(line)
    except OSError:  # the reading thread finds out too, and answers for what was sent
        return
