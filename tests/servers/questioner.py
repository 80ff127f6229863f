"""A server of either era that asks its client whatever its caller tells it to."""

import os
import time

from both_eras import Refusal, Server, said

server = Server(instructions="Ask before you guess.")
NOTE = "note://today"


@server.tool
def ask(request):
    """Each argument is a question. The result is the answers."""
    return said(request.ask(**request.arguments))


@server.tool
def ask_later(request):
    wait(request)
    return said(request.ask(question=request.arguments["question"]))


@server.tool
def wait(request):
    waiting.append(request.id)
    while not os.path.exists(request.arguments["until"]):
        time.sleep(0.02)
    return said("done")


@server.tool
def refuse(request):
    raise Refusal(**request.arguments)


@server.tool
def state(request):
    known = {"capabilities": request.capabilities, "watched": server.watched()}
    return said(known | {"waiting": len(waiting), "pid": os.getpid()})


@server.tool
def chatter(request):
    for level in ("debug", "error"):
        request.log(level, f"a line at {level}")
    return said("done")


@server.tool
def touch(request):
    server.updated(NOTE)
    return said("done")


@server.tool
def grow(request):
    prompts.append({"name": "grown"})
    resources.append({"uri": "note://grown", "name": "grown"})
    server.changed("prompts")
    server.changed("resources")
    return said("done")


def greet(request):
    raise Refusal(-32602, f"There is no {request.arguments['who']} here.")


waiting = []
prompts = [{"name": "greet", "arguments": [{"name": "who"}]}]
resources = [{"uri": NOTE, "name": "today"}]
server.handlers |= {
    "prompts/list": lambda _: {"prompts": prompts},
    "prompts/get": greet,
    "resources/list": lambda _: {"resources": resources},
    "resources/templates/list": lambda _: {
        "resourceTemplates": [{"uriTemplate": "note://day/{day}", "name": "day"}]
    },
    "resources/read": lambda r: {"contents": [{"uri": r.params["uri"], "text": "A note."}]},
    "completion/complete": lambda r: {"completion": {"values": [*r.params["ref"].values()]}},
}
server.run()
