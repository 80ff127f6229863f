"""The real `moorings` command, and a raw client for `moorings stdio`."""

import contextlib
import json
import queue
import subprocess
import sys
import threading

from moorings.base.home import Home
from moorings.ipc.client import connect_to_host
from moorings.ipc.commands import Invocation
from tests.support.servers import PATIENCE, is_running, wait_until
from tests.support.systems import WINDOWS

MOORINGS = [sys.executable, "-m", "moorings"]
STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "raw", "version": "1"},
}


def moorings(*arguments, exits=0, stdin="", **options):
    command = [*MOORINGS, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == exits, done.stdout + done.stderr
    return done


def moorings_json(*arguments, **options):
    return json.loads(moorings(*arguments, "--json", **options).stdout)


def ask_host(operation, home=None, **params):
    """One of the host's own operations. None if there is no host."""
    if line := connect_to_host(home or Home()):
        with contextlib.closing(line):
            return line.ask(operation, params)
    return None


def on_host(command, home=None):
    """As a command would, without the cost of starting one."""
    return ask_host("command", home, **Invocation(command).request)


def host_pid(home=None):
    return wait_until(lambda: ask_host("endpoint", home))["pid"]


def end_host(home=None):
    if stopping := ask_host("quit", home):
        wait_until(lambda: not is_running(stopping["pid"]))


@contextlib.contextmanager
def serving(*arguments):
    """A host in the foreground. Gives its endpoint."""
    command = [*MOORINGS, "serve", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as host:
        try:
            assert host.stdout.readline().startswith(b"Serving at ")
            yield ask_host("endpoint")
        finally:
            host.terminate()


def statuses(home=None):
    return on_host(lambda hub: hub.connectors.statuses(), home)


def wait_for_status(name, status):
    def having_it():
        return any((c["name"], c["status"]) == (name, status) for c in statuses())

    wait_until(having_it)


class RawApp:
    """An AI app that shows exactly what it was sent."""

    def __init__(
        self, *arguments, stateless=False, roots=None, declares=None, command=MOORINGS, **options
    ):
        self.process = subprocess.Popen(
            [*command, "stdio", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **options,
        )
        self.stateless = stateless
        self.roots = roots
        self.declared = ({"roots": {"listChanged": True}} if roots else {}) | (declares or {})
        self.received = []
        self._replies = {}
        self._reading = threading.Thread(target=self._read, daemon=True)
        self._reading.start()

    def __enter__(self):
        if self.stateless:
            self.greeting = self.ask("server/discover")
            return self
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": self.declared,
            "clientInfo": {"name": "raw", "version": "1"},
        }
        self.greeting = self.ask("initialize", **hello)
        self.send(method="notifications/initialized")
        return self

    def __exit__(self, *_):
        if WINDOWS and str(self.process.args[0]).endswith(
            ".cmd"
        ):  # cmd.exe leaves its child running
            subprocess.run(
                ["taskkill", "/T", "/F", "/PID", str(self.process.pid)], capture_output=True
            )
        self.process.kill()
        self._reading.join()
        self.process.communicate()

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def begin(self, method, **params):
        request_id = len(self._replies) + 1
        self._replies[request_id] = queue.Queue()
        if self.stateless:
            params["_meta"] = params.get("_meta", {}) | STATELESS
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = self.declared
        self.send(id=request_id, method=method, params=params)
        return request_id

    def finish(self, request_id):
        reply = self._replies[request_id].get(timeout=PATIENCE)
        return reply.get("result", reply)

    def ask(self, method, **params):
        return self.finish(self.begin(method, **params))

    def call(self, name, /, **arguments):
        result = self.ask("tools/call", name=name, arguments=arguments)
        asked = result.get("inputRequests", {})
        if [each["method"] for each in asked.values()] != ["roots/list"]:
            return result
        answers = {"inputResponses": {key: {"roots": self.roots} for key in asked}}
        state = result["requestState"]
        return self.ask("tools/call", name=name, arguments=arguments, requestState=state, **answers)

    def tools(self):
        return [tool["name"] for tool in self.ask("tools/list")["tools"]]

    def listen(self):
        """Before 2026, changes come unasked."""
        if self.stateless:
            self.begin("subscriptions/listen", notifications={"toolsListChanged": True})
            wait_until(lambda: self.notified("subscriptions/acknowledged"))

    def notified(self, kind):
        return [m for m in self.received if m.get("method") == f"notifications/{kind}"]

    def _read(self):
        for line in self.process.stdout:
            if not line.endswith(b"\n"):  # it was killed in the middle of a message
                return
            message = json.loads(line)
            self.received.append(message)
            if message.get("method") == "roots/list":
                self.send(id=message["id"], result={"roots": self.roots})
            elif "method" not in message and message["id"] in self._replies:
                self._replies[message["id"]].put(message)
