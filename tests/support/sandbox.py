"""A server to confine, things for it to try, and a way to be a user without root."""

import contextlib
import os
import socket
import socketserver
import stat
import sys
import threading
from pathlib import Path

from tests.support.servers import SERVERS, text_of

CANARY = "canary-0451"
NOBODY = 65534
REPOSITORY = SERVERS.parent.parent


def confined(sandbox, *args, **keys):
    entry = {"command": sys.executable, "args": [str(SERVERS / "confined.py"), *map(str, args)]}
    return entry | ({} if sandbox is None else {"sandbox": sandbox}) | keys


async def use(hub, tool, server="box", **arguments):
    """What the tool said. An error begins with a `!`."""
    arguments = {k: str(v) if isinstance(v, Path) else v for k, v in arguments.items()}
    await hub.connectors.pool.get(server).connect()
    result = await hub.tools.call(f"mcp_{server}_{tool}", arguments)
    return "!" * result["isError"] + text_of(result)


@contextlib.contextmanager
def greeter(address=("127.0.0.1", 0), family=socket.AF_INET, kind=socket.SOCK_STREAM):
    """Answers anything with a web page that says CANARY. `heard` has what it was sent."""

    class Greeting(socketserver.BaseRequestHandler):
        def handle(self):
            page = f"HTTP/1.0 200 OK\r\n\r\n{CANARY}".encode()
            if kind == socket.SOCK_DGRAM:
                server.heard.append(self.request[0])
                return self.client_address and self.request[1].sendto(page, self.client_address)
            server.heard.append(self.request.recv(65536))
            return self.request.sendall(page)

    base = socketserver.UDPServer if kind == socket.SOCK_DGRAM else socketserver.TCPServer
    options = {"address_family": family, "allow_reuse_address": True}
    with type("Greeter", (base,), options)(address, Greeting) as server:
        server.heard = []
        server.port = server.server_address[1] if family == socket.AF_INET else None
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def without_root():
    """The words to put before a command. It can still read this Python, wherever that is."""
    if os.geteuid():
        return []
    needed = {Path(each).resolve() for each in (sys.base_prefix, sys.prefix, REPOSITORY)}
    words = {}
    for path in sorted(needed):
        above = [*reversed(path.parents)]
        if closed := next((e for e in above if not e.stat().st_mode & stat.S_IXOTH), None):
            words[closed] = ["--tmpfs", closed]
            for each in (each for each in above if closed in each.parents):
                words.setdefault(each, ["--dir", each])  # unless it is needed itself
            words[path] = ["--ro-bind", path, path]
    view = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL", *sum(words.values(), [])]  # noqa: RUF017
    return [
        *view,
        "setpriv",
        f"--reuid={NOBODY}",
        f"--regid={NOBODY}",
        "--clear-groups",
        "--inh-caps=-all",
    ]
