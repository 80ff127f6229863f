"""Measure every speed and memory target, and say which are met. Linux only, with Xvfb.

Run: .venv/bin/python -m tests.benchmarks [PART...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import data_path, footprint, peers, plugins, release, sandbox, sharing, window

PARTS = {
    "calls": lambda options: data_path.measure(options.keep, options.rounds, options.only),
    "start": lambda options: release.start(options.keep, options.rounds),
    "neighbour": lambda options: release.neighbour(options.keep, options.rounds),
    "sharing": lambda options: sharing.measure(options.keep),
    "launch": lambda options: window.launch(options.rounds),
    "stall": lambda options: window.stall(),
    "growth": lambda options: footprint.growth(),
    "plugins": lambda options: plugins.measure(),
    "sandbox": lambda options: sandbox.measure(options.keep, options.rounds),
    "idle": lambda options: footprint.idle(),
}


def read_options():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=data_path.GATEWAYS, default=data_path.GATEWAYS)
    downloads = Path(tempfile.gettempdir(), "moorings-peers")
    parser.add_argument("--keep", type=Path, default=downloads, help="where to install")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    options.parts, options.keep = options.parts or list(PARTS), options.keep.absolute()
    return options


def start_again_with_only_loopback():
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
    loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1440x900x24"]
    again = [sys.executable, "-m", "tests.benchmarks", "--isolated", *sys.argv[1:]]
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return subprocess.call(
        [*unshare, *loopback, *screen, *again], env=env | {"QT_QPA_PLATFORM": "xcb"}
    )


def main():
    options = read_options()
    if not options.isolated:
        if "calls" in options.parts:
            peers.install(options.keep)
        if {"start", "neighbour"} & set(options.parts):
            release.install(options.keep)
        if "sharing" in options.parts:
            sharing.install(options.keep)
        if "sandbox" in options.parts:
            sandbox.install(options.keep)
        return start_again_with_only_loopback()
    results = []
    for part in options.parts:
        measured = PARTS[part](options)
        print(
            f"\n| {part} | Moorings | Against | Ratio | Target |", *measured, sep="\n", flush=True
        )
        results += measured
    return not all(result.met for result in results)


if __name__ == "__main__":
    sys.exit(main())
