"""A small stdio server frame that speaks either protocol era, and can ask its client things.

A handler takes a `Request` and returns a result. `request.ask(key=question, ...)` is a request
to the client before 2026, and an `input_required` round since.
"""

import hashlib
import itertools
import json
import queue
import sys
import threading

META = "io.modelcontextprotocol/"
CAPABILITIES = {
    "tools": {"listChanged": True},
    "prompts": {"listChanged": True},
    "resources": {"listChanged": True, "subscribe": True},
    "completions": {},
    "logging": {},
}


class Refusal(Exception):
    def __init__(self, code, message, data=None):
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


class InputRequired(Exception):
    pass


def text(words):
    return {"type": "text", "text": words if isinstance(words, str) else json.dumps(words)}


def said(words):
    return {"content": [text(words)]}


def form(message, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    params = {"message": message, "requestedSchema": schema}
    return {"method": "elicitation/create", "params": params}


def sample(prompt, **more):
    params = {"messages": [{"role": "user", "content": text(prompt)}], "maxTokens": 100}
    return {"method": "sampling/createMessage", "params": params | more}


def sealed(answers):
    body = json.dumps(answers)
    return f"{hashlib.sha256(body.encode()).hexdigest()[:8]}{body}"


class Request:
    def __init__(self, server, message):
        self.server = server
        self.id = message["id"]
        self.afterwards = lambda: None  # runs once the result has been sent
        self.params = message.get("params") or {}
        self.arguments = self.params.get("arguments") or {}
        self.meta = self.params.get("_meta") or {}
        self.stateless = f"{META}protocolVersion" in self.meta
        self.capabilities = self.meta.get(f"{META}clientCapabilities", server.client_capabilities)

    def ask(self, **questions):
        if not self.stateless:
            return {key: self.server.ask(question) for key, question in questions.items()}
        state = self.params.get("requestState", sealed({}))
        answers = json.loads(state[8:]) | (self.params.get("inputResponses") or {})
        if missing := {key: asked for key, asked in questions.items() if key not in answers}:
            raise InputRequired({"inputRequests": missing, "requestState": sealed(answers)})
        return {key: answers[key] for key in questions}

    def log(self, level, data):
        if not self.stateless or f"{META}logLevel" in self.meta:
            self.server.notify("message", level=level, data=data)

    def progress(self, progress, total):
        if (token := self.meta.get("progressToken")) is not None:
            self.server.notify("progress", progressToken=token, progress=progress, total=total)


class Server:
    def __init__(self, instructions=None, **capabilities):
        self.client_capabilities = {}
        self.subscribed = set()
        self.listens = {}
        self.tools = {}
        self._replies = {}
        self._ids = itertools.count()
        self._writing = threading.Lock()
        greeting = {"capabilities": CAPABILITIES | capabilities, "instructions": instructions or ""}
        self.handlers = {
            "initialize": lambda request: self._initialize(request) | greeting,
            "server/discover": lambda _: {"supportedVersions": ["2026-07-28"], **greeting},
            "ping": lambda _: {},
            "logging/setLevel": lambda _: {},
            "tools/list": lambda _: {"tools": [each for each, _ in self.tools.values()]},
            "tools/call": lambda request: self.tools[request.params["name"]][1](request),
            "resources/subscribe": lambda r: self.subscribed.add(r.params["uri"]) or {},
            "resources/unsubscribe": lambda r: self.subscribed.discard(r.params["uri"]) or {},
            "subscriptions/listen": self._listen,
        }

    def tool(self, run, name=None, **more):
        name = name or run.__name__
        definition = {"name": name, "description": name, "inputSchema": {"type": "object"}}
        self.tools[name] = (definition | more, run)
        return run

    def on(self, method):
        return lambda handler: self.handlers.update({method: handler})

    def notify(self, kind, **params):
        self._send(method=f"notifications/{kind}", params=params)

    def changed(self, kind):
        self._announce(f"{kind}/list_changed", True, lambda f: f.get(f"{kind}ListChanged"))

    def updated(self, uri):
        def wants(wanted):
            return uri in wanted.get("resourceSubscriptions", ())

        self._announce("resources/updated", uri in self.subscribed, wants, uri=uri)

    def watched(self):
        held = (wanted.get("resourceSubscriptions", ()) for wanted in list(self.listens.values()))
        return sorted(self.subscribed.union(*held))

    def ask(self, question):
        request_id = f"q{next(self._ids)}"
        self._replies[request_id] = queue.Queue()
        self._send(id=request_id, **question)
        reply = self._replies[request_id].get()
        if "error" in reply:
            raise Refusal(reply["error"]["code"], reply["error"]["message"])
        return reply["result"]

    def run(self):
        for message in map(json.loads, sys.stdin.buffer):
            if "method" not in message:
                self._replies[message["id"]].put(message)
            elif "id" in message:
                threading.Thread(target=self._answer, args=[message], daemon=True).start()
            elif message["method"] == "notifications/cancelled":
                self.listens.pop(message["params"]["requestId"], None)

    def _initialize(self, request):
        self.client_capabilities = request.params["capabilities"]
        return {"protocolVersion": "2025-11-25", "serverInfo": {"name": "both", "version": "1"}}

    def _listen(self, request):
        wanted = self.listens[request.id] = request.params["notifications"]
        meta = {f"{META}subscriptionId": request.id}
        self.notify("subscriptions/acknowledged", notifications=wanted, _meta=meta)

    def _announce(self, kind, before_2026, wants, **params):
        if before_2026 and not self.listens:
            self.notify(kind, **params)
        for listen, wanted in list(self.listens.items()):
            if wants(wanted):
                self.notify(kind, **params, _meta={f"{META}subscriptionId": listen})

    def _answer(self, message):
        request = Request(self, message)
        try:
            if message["method"] not in self.handlers:
                raise Refusal(-32601, "Method not found")
            result = self.handlers[message["method"]](request)
        except InputRequired as asked:
            self._send(id=request.id, result={"resultType": "input_required", **asked.args[0]})
        except Refusal as refusal:
            self._send(id=request.id, error=refusal.error)
        else:
            if result is not None:
                hop = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
                self._send(id=request.id, result=hop | result if request.stateless else result)
                request.afterwards()

    def _send(self, **message):
        with self._writing:
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
