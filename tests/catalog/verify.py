"""Prove what each local entry's `verified` says, with the real core.

    .venv/bin/python -m tests.catalog.verify [--keep FOLDER] [--tools] [--record] [ID...]

Everything is installed first. The servers then run one at a time, with dummy keys, in a network
namespace that has only loopback, so this needs Linux. An entry with a sandbox is run in that too:
see `confined.py`. Each that has inputs and a check is then run broken: see `broken.py`.
"""

import argparse
import asyncio
import fnmatch
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema

from moorings.base.errors import MooringsError
from moorings.base.home import Home, bundled
from moorings.base.status import Status
from moorings.hub.hub import open_hub
from moorings.sandbox.systems import CHOICE
from moorings.settings.parsing import parse_server
from moorings.sources.catalog.installer import Installer
from moorings.sources.catalog.library import load_catalog
from moorings.tools.model import Effect
from tests.catalog.broken import StandIn, run_broken, service_account
from tests.catalog.confined import run_confined
from tests.catalog.services import KEY, PORT, SERVICES, missing_program, service
from tests.catalog.sites import drafted

BROKEN_RUNS = Path(__file__).with_name("broken_runs.txt")
NOWHERE = "127.0.0.1:9"
QUIET_BROWSER = (
    "--no-sandbox --no-first-run --disable-sync --disable-quic --disable-background-networking "
    "--disable-component-update"
)
KUBECONFIG = f"""apiVersion: v1
kind: Config
current-context: none
contexts: [{{name: none, context: {{cluster: none, user: none}}}}]
clusters: [{{name: none, cluster: {{server: "https://{NOWHERE}"}}}}]
users: [{{name: none, user: {{token: dummy}}}}]
"""
DUMMY_KEYS = {
    "dbhub": "sqlite:///{folder}/empty.db",
    "mapbox": "pk.eyJ1IjoiZHVtbXkifQ.dummy",
    "mongodb": f"mongodb://127.0.0.1:{PORT}/?serverSelectionTimeoutMS=2000",
}
# Marked destructive by their servers, which would be of no use without them.
LEFT_ON = {
    "duckdb": "execute_query",
    "excel": "create_* import_* export_csv *_range *_cells goal_seek set_*",
    "firecrawl": "firecrawl_interact_stop",
    "line": "push_*",
    "playwright": "browser_*",
    "word": "*_document search_and_replace convert_to_pdf",
}


def answers(entry, folder):
    """Secrets are given as a variable, so that no keyring is needed."""
    given = {item.key: _answer(item, folder) for item in entry.inputs if _is_asked(item)}
    return given | (SERVICES[entry.id][0] if entry.id in SERVICES else {})


def _is_asked(item):
    return item.key == "browser" or (item.required and not item.default) or item.key == "url"


def _answer(item, folder):
    if item.secret:
        return "${DUMMY_KEY}"
    if item.kind == "choice":
        return item.choices[0]
    if item.kind == "folder":
        if shutil.which("git"):  # the servers that want a repository cannot run without it anyway
            subprocess.run(["git", "init", "-q", folder], check=True)
        return str(folder)
    if item.key == "credentials":
        (folder / item.key).write_text(service_account())
        return str(folder / item.key)
    if item.kind == "file":
        chromium = shutil.which("chromium") or shutil.which("google-chrome") or "chromium"
        script = f'#!/bin/sh\nexec "{chromium}" {QUIET_BROWSER} "$@"\n'
        (folder / item.key).write_text(script if item.key == "browser" else KUBECONFIG)
        (folder / item.key).chmod(0o700)
        return str(folder / item.key)
    if item.key == "url":
        return next(iter(item.default), f"http://{NOWHERE}")
    return "127.0.0.1" if item.key == "host" else "dummy"


def complaints(entry, connector):
    """What is not as the entry says."""
    tools = {tool.tool: tool for tool in connector.own_tools}
    fault = connector.fault
    trouble = f"{fault.message} {fault.detail[-600:]}" if fault else connector.status
    if not tools:
        return [f"it listed no tools: {trouble}"]
    rules, check = connector.settings.tools, connector.health
    found = [
        f"no tool is called {pattern}"
        for pattern in (*(rules.include or ()), *rules.exclude)
        if not fnmatch.filter(tools, pattern)
    ]
    found += [
        f"{name} is destructive and starts on"
        for name, tool in tools.items()
        if tool.enabled
        and tool.effect is Effect.DESTRUCTIVE
        and not any(fnmatch.fnmatch(name, each) for each in LEFT_ON.get(entry.id, "").split())
    ]
    if check and check.tool not in tools:
        return [*found, f"its health tool {check.tool} does not exist"]
    if check:
        schema = tools[check.tool].definition["inputSchema"]
        errors = jsonschema.validators.validator_for(schema)(schema).iter_errors(check.arguments)
        found += [f"its health call does not fit: {error.message}" for error in errors]
        if unknown := check.arguments.keys() - schema.get("properties", {}).keys():
            found.append(f"its health tool has no argument {min(unknown)}")
    passed = connector.status is Status.HEALTHY
    if entry.verified == "called" and not passed:
        found.append(f"its health call failed: {trouble}")
    if entry.verified == "listed" and passed:
        found.append("its health call passed with no service behind it")
    return found


async def install(home, entries):
    """Return the ids of those that are ready to run."""
    installer, ready = Installer(home, load_catalog(), os.environ), []
    for entry in entries:
        with tempfile.TemporaryDirectory() as folder:
            draft = drafted(entry, answers(entry, Path(folder)))
        try:
            await installer.prepare(parse_server(entry.id, draft.entry), lambda line: None)
            ready.append(entry.id)
        except MooringsError as error:
            print(f"FAILED  {entry.id}: {error}", flush=True)
    return ready


def record_of(tools, folder, user):
    """A line for each tool: its name, its effect, and a digest of what a model is told of it."""
    lines = []
    for tool in tools:
        told = [tool.definition.get(key) for key in ("description", "inputSchema")]
        text = json.dumps(told, sort_keys=True).replace(user, "").replace(folder, "")
        lines.append(f"{tool.tool} {tool.effect} {hashlib.sha256(text.encode()).hexdigest()[:8]}\n")
    return "".join(lines)


async def run(home, entry, options):
    if program := missing_program(entry.id):
        print(f"FAILED  {entry.pin}: it needs {program} on the PATH", flush=True)
        return False
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryDirectory() as user,
        service(entry.id, Path(folder)),
    ):
        sqlite3.connect(Path(folder) / "empty.db").close()
        key = DUMMY_KEYS.get(entry.id, KEY).format(folder=folder)
        os.environ |= {"HOME": user, "DUMMY_KEY": key}
        home.config_file.unlink(missing_ok=True)
        async with open_hub(home, hosting=False) as hub:
            await hub.connectors.add(drafted(entry, answers(entry, Path(folder))))
            await hub.connectors.set_option(entry.id, "timeout", 20)
            await hub.connectors.set_option(entry.id, "connect_timeout", 240)  # on a busy machine
            connector = await hub.health.check(entry.id)
            wrong, inside = [], "no sandbox"
            if entry.sandbox and connector.own_tools:
                wrong, inside = await run_confined(hub, entry, Path(folder), connector)
    found = complaints(entry, connector) + wrong
    if options.record and connector.own_tools:
        record = record_of(connector.own_tools, folder, user)
        (bundled("catalog") / f"{entry.id}.tools.txt").write_text(record, newline="\n")
    elif set(entry.tools) != {tool.tool for tool in connector.own_tools}:
        found.append("its tools are not those on record: run this with --record")
    on = [tool for tool in connector.own_tools if tool.enabled]
    counts = f"{len(on)} of {len(connector.own_tools)} tools on, {inside}"
    print(f"{'FAILED' if found else entry.verified:7} {entry.pin}: {'; '.join(found) or counts}")
    if options.tools:
        marks = {Effect.READS: "", Effect.CHANGES: "~", Effect.DESTRUCTIVE: "!"}
        names = (
            f"{'' if t.enabled else '-'}{t.tool}{marks[t.effect]}" for t in connector.own_tools
        )
        print("       ", *names)
    sys.stdout.flush()
    return not found


def record_broken(entry, tried):
    lines = BROKEN_RUNS.read_text().splitlines()
    kept = [line for line in lines if not line.startswith(f"{entry.id}@")]
    BROKEN_RUNS.write_text("\n".join(sorted([*kept, f"{entry.pin}: {'; '.join(tried)}"])) + "\n")


async def run_and_report_broken(home, entry, stand_in, options):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        os.environ.pop("DUMMY_KEY", None)
        tried, wrong = await run_broken(home, entry, drafted, stand_in, Path(folder))
    print(
        f"{'FAILED' if wrong else 'broken':7} {entry.pin}: {'; '.join([*wrong, *tried])}",
        flush=True,
    )
    if options.record and not wrong:
        record_broken(entry, tried)
    return not wrong


def run_all(home, entries, options):
    whole = [] if options.broken else entries
    passed = sum(asyncio.run(run(home, entry, options)) for entry in whole)
    print(f"{passed} of the {len(whole)} that were run whole are as their entries say")
    breakable = [e for e in entries if e.inputs and e.health and not options.whole]
    with tempfile.TemporaryDirectory() as folder:
        stand_in = StandIn(Path(folder))
        failed = sum(
            asyncio.run(run_and_report_broken(home, e, stand_in, options)) for e in breakable
        )
    print(f"{failed} of the {len(breakable)} that were run broken fail their checks as they should")
    return (passed, failed) != (len(whole), len(breakable))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ids", nargs="*", metavar="ID", help="by default, every local entry")
    parser.add_argument("--keep", type=Path, help="install here, and reuse that next time")
    parser.add_argument("--tools", action="store_true", help="name them: -off, ~writes, !destroys")
    parser.add_argument("--broken", action="store_true", help="make only the broken runs")
    parser.add_argument("--whole", action="store_true", help="leave out the broken runs")
    parser.add_argument(
        "--record", action="store_true", help="write ID.tools.txt and broken_runs.txt"
    )
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    catalog = load_catalog()
    entries = [catalog.get(id) for id in options.ids] or [e for e in catalog.entries if e.package]
    if options.isolated:
        return run_all(Home(options.keep), entries, options)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        ready = asyncio.run(install(Home(folder), entries))
        inner = [sys.executable, "-m", "tests.catalog.verify", "--isolated", "--keep", folder]
        inner += [
            f"--{flag}" for flag in ("tools", "broken", "whole", "record") if vars(options)[flag]
        ]
        inner += ready
        isolate = ["unshare", "-rnm", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        bare = {"PATH": os.environ["PATH"], "HOME": scratch, "LANG": "C.UTF-8"}
        bare[CHOICE] = os.environ.get(CHOICE, "")
        return (
            not ready or subprocess.call([*isolate, *inner], env=bare) or len(ready) < len(entries)
        )


if __name__ == "__main__":
    sys.exit(main())
