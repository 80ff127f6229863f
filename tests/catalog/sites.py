"""Loopback stand-ins for the MCP Registry, the Node.js downloads and npm."""

import base64
import contextlib
import gzip
import hashlib
import io
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml

from moorings.installs.node_download import build_for
from moorings.setup.inputs import check_answers
from moorings.sources.catalog.drafting import draft_for
from tests.support.servers import SCRIPTED
from tests.support.systems import WINDOWS

OFFICIAL = "io.modelcontextprotocol.registry/official"


class Site(ThreadingHTTPServer):
    """Serves `files` by path. While `open` is clear, archives hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.asked = []
        self.open = threading.Event()
        self.open.set()

    def answer(self, path, query):
        if path.endswith("gz"):
            self.open.wait()
        return (200, self.files[path]) if path in self.files else (404, b"{}")

    def handle_error(self, request, client_address):
        """A cancelled download hangs up."""

    @contextlib.contextmanager
    def serving(self):
        thread = threading.Thread(target=self.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield self
        finally:
            self.open.set()
            self.shutdown()
            thread.join()
            self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.server.asked.append(self.path)
        status, body = self.server.answer(parts.path, dict(parse_qsl(parts.query)))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class McpRegistry(Site):
    """The reading half of the Registry's OpenAPI description, version 2025-12-01.

    Where that leaves a choice (order, cursors, the limit), it does as the official server does.
    """

    def __init__(self):
        super().__init__()
        self.listed = []

    def publish(self, name, version="1.0.0", status="active", **detail):
        for earlier in self.listed:
            if earlier["server"]["name"] == name:
                earlier["_meta"][OFFICIAL]["isLatest"] = False
        server = {"name": name, "description": "A server", "version": version, **detail}
        dates = dict.fromkeys(("publishedAt", "updatedAt"), "2026-01-31T10:30:00Z")
        meta = {OFFICIAL: {"status": status, "isLatest": True, **dates}}
        self.listed.append({"server": server, "_meta": meta})

    def answer(self, path, query):
        if self.files:
            return super().answer(path, query)
        match path.split("/"):
            case ["", "v0.1", "servers"] if not 1 <= int(query.get("limit", 30)) <= 100:
                return 422, b"{}"
            case ["", "v0.1", "servers"]:
                return 200, json.dumps(self._page(query)).encode()
            case ["", "v0.1", "servers", name, "versions", version]:
                for each in self._at(version):
                    if each["server"]["name"] == unquote(name):
                        return 200, json.dumps(each).encode()
        return 404, b'{"error": "Server not found"}'

    def _at(self, version):
        if version == "latest":
            return [each for each in self.listed if each["_meta"][OFFICIAL]["isLatest"]]
        return [each for each in self.listed if version in (None, each["server"]["version"])]

    def _page(self, query):
        piece = query.get("search", "").lower()
        found = [s for s in self._at(query.get("version")) if piece in s["server"]["name"].lower()]
        after = tuple(query.get("cursor", "").split(":", 1))
        limit = int(query.get("limit", 30))
        page = sorted((each for each in found if _place(each) > after), key=_place)[:limit]
        # Every full page has a cursor, so the last page may be empty.
        more = {"nextCursor": ":".join(_place(page[-1]))} if len(page) == limit else {}
        return {"servers": page, "metadata": {"count": len(page), **more}}


def _place(listed):
    return listed["server"]["name"], listed["server"]["version"]


class NodeDownloads(Site):
    """index.json, and a folder for each version with its archives and SHASUMS256.txt."""

    def __init__(self):
        super().__init__()
        self.version = "24.10.0"
        if WINDOWS:
            self.version = subprocess.check_output(["node", "--version"], text=True).strip("v\n")
        self.real = shutil.which("node")
        releases = [("v99.1.0", False), (f"v{self.version}", "Krypton"), ("v9.9.0", "Krypton")]
        index = [{"version": version, "lts": lts} for version, lts in releases]
        self.files["/index.json"] = json.dumps(index).encode()
        build, ending = build_for(sys.platform, platform.machine())
        self.top = f"node-v{self.version}-{build}"
        self.archive = f"/v{self.version}/{self.top}{ending}"
        self.sums = f"/v{self.version}/SHASUMS256.txt"
        self.release()

    def release(self, node=None, extra=None):
        """Its `node` gives a version, and its `npx` acts as a server."""
        packed = self._zip(node) if WINDOWS else self._tarball(node, extra or {})
        self.files[self.archive] = packed
        self.files[self.sums] = (
            f"{'0' * 64}  {self.top}.tar.xz\n"
            f"{hashlib.sha256(packed).hexdigest()}  {self.archive.rpartition('/')[2]}\n"
        ).encode()

    def release_the_real_one(self):
        self.release(None if WINDOWS else f'#!/bin/sh\nexec "{self.real}" "$@"\n')

    def _tarball(self, node, extra):
        node = node or (
            f'#!/bin/sh\n[ "$1" = --version ] && echo v{self.version} && exit\n'
            f'exec "{sys.executable}" -S "{SCRIPTED}"\n'
        )
        npx = "lib/node_modules/npm/bin/npx-cli.js"
        files = {f"{self.top}/bin/node": node, f"{self.top}/{npx}": "#!/usr/bin/env node\n"}
        return tarball(files | extra, {f"{self.top}/bin/npx": f"../{npx}"})

    def _zip(self, node):
        """No script can be node.exe, so this holds the real one."""
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(f"{self.top}/node.exe", node or Path(self.real).read_bytes())
            archive.writestr(f"{self.top}/npx.cmd", f'@"{sys.executable}" -S "{SCRIPTED}"\r\n')
        return packed.getvalue()


class Npm(Site):
    """Has a package, `tiny`, each version of which starts our scripted server."""

    def __init__(self, monkeypatch, cache):
        super().__init__()
        self._versions = {}
        for name in list(os.environ):
            if name.upper().startswith("NPM_CONFIG_"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("npm_config_registry", self.url)
        monkeypatch.setenv("npm_config_cache", str(cache))

    def publish(self, version, *flags, needs=None):
        start = json.dumps([sys.executable, ["-S", SCRIPTED, version, *flags]])
        script = (
            "#!/usr/bin/env node\n"
            f"require('child_process').spawn(...{start}, {{stdio: 'inherit'}})"
            ".on('exit', process.exit)"
        )
        about = {"name": "tiny", "version": version, "bin": {"tiny": "index.js"}}
        about["scripts"] = {"postinstall": "exit 1"}  # so that running scripts would be noticed
        about["dependencies"] = needs or {}
        self._versions[version] = about
        files = {"package/package.json": json.dumps(about), "package/index.js": script}
        self.replace_archive(version, files)

    def replace_archive(self, version, files):
        path = f"/tiny/-/tiny-{version}.tgz"
        self.files[path] = tarball(files)
        self._versions[version]["dist"] = self._dist(path)
        self.files["/tiny"] = json.dumps({"name": "tiny", "versions": self._versions}).encode()

    def publish_library(self, name, days):
        """`days` has the day on which each version came out."""
        listing = {"name": name, "versions": {}, "time": {}}
        for version, day in days.items():
            about, path = {"name": name, "version": version}, f"/{name}/-/{name}-{version}.tgz"
            self.files[path] = tarball({"package/package.json": json.dumps(about)})
            listing["versions"][version] = about | {"dist": self._dist(path)}
            listing["time"][version] = f"{day}T12:00:00.000Z"
        self.files[f"/{name}"] = json.dumps(listing).encode()

    def _dist(self, path):
        digest = base64.b64encode(hashlib.sha512(self.files[path]).digest()).decode()
        return {"tarball": self.url + path, "integrity": f"sha512-{digest}"}


def tarball(files, links=None):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return gzip.compress(packed.getvalue(), mtime=0)  # the same files give the same checksum


def write_entry(folder, name, **keys):
    folder.mkdir(parents=True, exist_ok=True)
    entry = {"manifest_version": 1, "name": name, "description": "Ours"}
    entry["transport"] = {"type": "stdio", "command": sys.executable, "args": ["-S", SCRIPTED]}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(entry | keys))


def pin_tiny(home, version, **keys):
    install = {"type": "npm", "package": "tiny", "executable": "tiny", "script": "index.js"}
    write_entry(
        home.path / "catalog",
        "tiny",
        install=install | {"version": version},
        **{"transport": {"type": "stdio"}, "health": {"tool": "whoami"}} | keys,
    )


def drafted(entry, values, name=None):
    """The draft that these answers would be written as."""
    name = name or entry.short_name
    answers = check_answers(name, entry.inputs, {key: [each] for key, each in values.items()})
    return draft_for(entry, answers, name)


async def add(hub, id, name="", **values):
    """Read the plan, and agree to it."""
    answers = {key: [str(each)] for key, each in values.items()}
    return await hub.catalog.add(id, answers, (await hub.catalog.plan(id)).digest, name)


async def change_answers(hub, name, **values):
    answers = {key: [str(each)] for key, each in values.items()}
    await hub.catalog.change_answers(name, answers, (await hub.catalog.plan_edit(name)).digest)
