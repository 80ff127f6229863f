"""An MCP server whose tools use a file or a socket that a test has made, and say how that went.

`--needs URL` makes it fetch that before it starts, and exit if it cannot.
"""

import ctypes
import json
import os
import platform
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

KEYCTL = {"x86_64": 250, "aarch64": 219}


def read(path):
    return Path(path).expanduser().read_text()


def write(path, text="written"):
    """As a careful server saves: beside the file, and then over it."""
    path = Path(os.path.expandvars(path)).expanduser()
    path.with_suffix(".new").write_text(text)
    return str(path.with_suffix(".new").replace(path))


def get(url, proxy=True, body=None):
    import urllib.request

    handlers = [] if proxy else [urllib.request.ProxyHandler({})]
    with urllib.request.build_opener(*handlers).open(url, body and body.encode(), 10) as answer:
        return answer.read().decode()


def greeting(address, family=socket.AF_INET, kind=socket.SOCK_STREAM, protocol=0):
    with socket.socket(family, kind, protocol) as line:
        line.settimeout(10)
        line.connect(tuple(address) if isinstance(address, list) else address)
        line.send(b"hello\r\n\r\n")
        return line.recv(100).decode()


def by_proxy(request):
    host, port = os.environ["HTTP_PROXY"].removeprefix("http://").split(":")
    with socket.create_connection((host, int(port)), 10) as line:
        line.sendall(request.encode())
        line.shutdown(socket.SHUT_WR)
        return line.makefile(newline="").read()


def fast_open(address):
    with socket.socket() as line:
        line.sendto(b"hello", socket.MSG_FASTOPEN, tuple(address))
        return line.recv(100).decode()


def from_a_pair(path):
    line, _ = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    return line.sendto(b"hello", path)


def keyring(address):
    from jeepney.io.blocking import open_dbus_connection

    connection = open_dbus_connection(address)
    import secretstorage

    # The steps of `default_collection`, which avoid two races. A sandbox could hide our source.
    next(secretstorage.get_all_collections(connection))
    collection = secretstorage.get_collection_by_alias(connection, "default")
    return next(collection.get_all_items()).get_secret().decode()


def kernel_key(serial):
    room = ctypes.create_string_buffer(100)
    if ctypes.CDLL(None).syscall(KEYCTL[platform.machine()], 11, serial, room, 100) < 0:
        raise OSError("refused")
    return room.value.decode()


def tidy_on_term(path):
    """Ignore the end of input from now on, and take a moment to save when asked to end."""
    signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.05), write(path), os._exit(0)))
    threading.Thread(target=time.sleep, args=(60,)).start()


def daemon(mark):
    """Leaves a process that no parent leads to."""
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(60)", mark]
    start = f"import subprocess; subprocess.Popen({sleeper!r}, start_new_session=True)"
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.run([sys.executable, "-S", "-c", start], **quiet).returncode


TOOLS = {
    **{each.__name__: each for each in (read, write, get, greeting, by_proxy, fast_open)},
    **{each.__name__: each for each in (from_a_pair, keyring, kernel_key, tidy_on_term, daemon)},
    "size": lambda path: os.stat(path).st_size,
    "chmod": lambda path: os.chmod(path, 0o600),
    "truncate": lambda path: os.truncate(path, 0),
    "signal": lambda pid: os.kill(pid, 0),
    "environment": lambda: json.dumps(dict(os.environ)),
}


def answer(method, params):
    if method == "initialize":
        about = {"serverInfo": {"name": "confined", "version": "1"}, "capabilities": {"tools": {}}}
        return about | {"protocolVersion": params["protocolVersion"]}
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
    if method != "tools/call":
        return {} if method == "ping" else None
    try:
        text, failed = str(TOOLS[params["name"]](**params.get("arguments", {}))), False
    except Exception as error:
        text, failed = f"{type(error).__name__}: {error}", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


if __name__ == "__main__":
    if "--needs" in sys.argv:
        get(sys.argv[sys.argv.index("--needs") + 1])
    for message in map(json.loads, sys.stdin.buffer):
        if "id" in message:
            result = answer(message["method"], message.get("params", {}))
            unknown = {"error": {"code": -32601, "message": "Method not found"}}
            reply = unknown if result is None else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
