"""What people wait for, beside the last release: a cold start, a command, and a large result."""

import contextlib
import io
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import uv

from moorings.installs.node_download import tarfile  # it has `filter` on Debian 12 too
from tests.benchmarks.peers import backend, seven_backends
from tests.benchmarks.support import SERVER_SIZES, StdioClient, scratch_home
from tests.benchmarks.targets import Result
from tests.releases.test_the_release_itself import COMMIT
from tests.support.changing import tool
from tests.support.commands import MOORINGS, end_host, host_pid
from tests.support.servers import scripted, wait_until, write_settings

LARGE = {
    "25 MB of text": ({"characters": 23_000_000}, 0.3),
    "5 MB of rows": ({"rows": 85_000}, 0.3),
    "5 MB of rows as an error": ({"rows": 85_000, "fail": True}, 0.05),
}
SECRETS = 20
REST_SECONDS = 30


def install(folder):
    if (place := folder / "release").exists():
        return
    checkout = Path(__file__).parents[2]
    packed = subprocess.run(
        ["git", "archive", COMMIT], cwd=checkout, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(source := folder / "release-source", filter="data")
    subprocess.run([uv.find_uv_bin(), "venv", "-q", "-p", sys.executable, place], check=True)
    pinned = ["-c", source / "packaging/requirements.txt"]
    command = ["pip", "install", "-q", "--compile-bytecode", "-p", place, *pinned, source]
    subprocess.run([uv.find_uv_bin(), *command], check=True)


def in_turn(folder, rounds, measure):
    """The median of each figure that `measure` gives: ours, and the release's."""
    versions = (MOORINGS, [folder / "release/bin/python", "-m", "moorings"])
    taken = defaultdict(lambda: ([], []))
    for _ in range(rounds):
        for place, command in enumerate(versions):
            with scratch_home() as home:
                for key, figures in measure(home, command).items():
                    taken[key][place].extend(figures)
    return {key: [*map(statistics.median, both)] for key, both in taken.items()}


def milliseconds(act):
    began = time.perf_counter()
    act()
    return (time.perf_counter() - began) * 1000


def _start(home, command):
    write_settings(home, seven_backends())

    def first_call():
        client = stack.enter_context(contextlib.closing(StdioClient([*command, "stdio"]))).greet()
        client.exchange("tools/list")
        assert b"ran tool_1" in client.exchange("tools/call", name="mcp_s6_tool_1", arguments={})
        return client

    def run_list():
        subprocess.run([*command, "list"], check=True, stdout=subprocess.DEVNULL)

    with contextlib.ExitStack() as stack:
        client = first_call()
        wait_until(lambda: len(client.ask("tools/list")["tools"]) == sum(SERVER_SIZES))
        time.sleep(1)
        figures = {"list": [milliseconds(run_list) for _ in range(5)], "cold": []}
    for _ in range(2):
        end_host()
        with contextlib.ExitStack() as stack:
            figures["cold"].append(milliseconds(first_call))
    return figures


def start(folder, rounds):
    figures = in_turn(folder, rounds, _start)
    for key, title, target in (
        ("cold", "No host: launch to the first answered call", 0.75),
        ("list", "`moorings list`, with a host", 0.6),
    ):
        yield Result(title, figures[key][0], "ms", "the release", figures[key][1], at_most=target)


def _longest_wait(small, large, arguments):
    """Of the small calls that are made from the large one's start until its history is written."""

    def ask_for_much():
        reply = large.exchange("tools/call", name="mcp_large_bulk", arguments=arguments)
        assert len(reply) > 4_500_000, reply[:300]
        time.sleep(1.5)

    def call():
        assert b"ran tool_1" in small.exchange("tools/call", name="mcp_small_tool_1", arguments={})

    waits = []
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask_for_much)
        while not asking.done():
            waits.append(milliseconds(call))
            time.sleep(0.003)
        asking.result()
    return max(waits)


@contextlib.contextmanager
def _two_apps(home, command):
    keys = {f"K{n}": f"sk-secret/value+{n}-abcdefghij" for n in range(SECRETS)}
    (home.path / ".env").write_text("".join(f"{key}={value}\n" for key, value in keys.items()))
    servers = {
        "small": backend(8) | {"env": {key: f"${{{key}}}" for key in keys}},
        "large": scripted("--tools", json.dumps([tool("bulk", "Give much")])),
    }
    write_settings(home, servers)
    with contextlib.ExitStack() as stack:
        apps = [StdioClient([*command, "stdio"]).greet() for _ in range(2)]
        for app in apps:
            stack.callback(app.close)
            wait_until(lambda app=app: len(app.ask("tools/list")["tools"]) == 9)
        yield apps


def _neighbour(home, command):
    with _two_apps(home, command) as apps:
        return {title: [_longest_wait(*apps, asked)] for title, (asked, _) in LARGE.items()}


def neighbour(folder, rounds):
    for title, (ours, theirs) in in_turn(folder, rounds, _neighbour).items():
        measure = f"Longest wait beside {title}"
        yield Result(measure, ours, "ms", "the release", theirs, at_most=LARGE[title][1])
    with scratch_home() as home, _two_apps(home, MOORINGS) as apps:
        time.sleep(2)
        host = psutil.Process(host_pid())
        before = host.memory_info().rss / 2**20
        for asked, _ in LARGE.values():
            _longest_wait(*apps, asked)
        time.sleep(REST_SECONDS)
        after = host.memory_info().rss / 2**20
    yield Result("Memory half a minute after those", after, "MiB", "before", before, at_most=1.2)
