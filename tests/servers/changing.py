"""An MCP server whose tools are in a JSON file, and change when that does.

A call answers with the tool's `answers`, with the variable that it `tells`, or else with its own
arguments. It is noted in FILE.calls, and first the tool's `logs` go to stderr.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

tools = Path(sys.argv[1])
writing = threading.Lock()


def send(**message):
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def read_tools():
    while True:
        try:
            return tools.read_text()
        except PermissionError:  # Windows, while a test replaces the file
            time.sleep(0.01)


def announce_changes(seen):
    while True:
        time.sleep(0.03)
        if (now := read_tools()) != seen:
            seen = now
            send(method="notifications/tools/list_changed")


def answer(method, params):
    listed = json.loads(read_tools())
    if method == "initialize":
        threading.Thread(target=announce_changes, args=[read_tools()], daemon=True).start()
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {"listChanged": True}},
            "serverInfo": {"name": os.environ.get("SERVER_NAME", "changing"), "version": "1"},
        }
    if method == "tools/list":
        return {"tools": listed}
    if method == "tools/call":
        with tools.with_suffix(".calls").open("a") as calls:
            calls.write(params["name"] + "\n")
        tool = next(each for each in listed if each["name"] == params["name"])
        said = os.environ[tool["tells"]] if "tells" in tool else json.dumps(params["arguments"])
        echo = {"content": [{"type": "text", "text": said}]}
        if "logs" in tool:
            print(tool["logs"], file=sys.stderr, flush=True)
            time.sleep(0.05)
        return tool.get("answers", echo)
    return None


for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" not in request:
        continue
    if (result := answer(request["method"], request.get("params"))) is None:
        send(id=request["id"], error={"code": -32601, "message": "Method not found"})
    else:
        send(id=request["id"], result=result)
