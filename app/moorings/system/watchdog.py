"""Ends our servers if the host dies without doing so. Not used on Windows, where jobs do that.

The host runs this file as a script and writes a line to it for each process group and
container that it starts or has ended. The pipe closes however the host dies.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

GRACE_SECONDS = 0.5
_ENGINE_SECONDS = 5

Groups = dict[int, int]  # the id of each process group, and its leader's identity


def identity_of(pid: int) -> int:
    """Tells a process from a later one with its id. Raises psutil.Error.

    psutil's hash goes by a start time that, unlike `create_time`, stays when the clock is set.
    """
    import psutil

    process = psutil.Process(pid)
    process.create_time()  # raises where the hash would be made of the id alone
    return hash(process)


def find_groups(pid: int) -> Groups:
    """The process groups led by a process and its descendants. Browsers lead their own."""
    import psutil

    groups: Groups = {}
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error, OSError):
                if sys.platform != "win32" and os.getpgid(process.pid) == process.pid:
                    groups[process.pid] = identity_of(process.pid)
    return groups


def still_ours(groups: Groups) -> Groups:
    """Leave out any group whose id has since gone to somebody else's process."""
    import psutil

    def reused(group: int, identity: int) -> bool:
        try:
            return identity_of(group) != identity
        except psutil.Error:
            return False

    return {group: leader for group, leader in groups.items() if not reused(group, leader)}


def with_descendants(groups: Groups) -> Groups:
    ours = still_ours(groups)
    for group in list(ours):
        ours |= find_groups(group)
    return ours


def signal_groups(groups: Groups, *, force: bool) -> bool:
    """Return whether any of the groups still had a member."""
    reached = False
    if sys.platform != "win32":
        for group in still_ours(groups):
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGKILL if force else signal.SIGTERM)
                reached = True
    return reached


def end_container(client: list[str], label: str, env: dict[str, str], cwd: str) -> None:
    """Kill the container with this label, if it runs. Raises OSError or SubprocessError."""

    def ask(*words: str) -> str:
        return subprocess.check_output(
            [*client, *words],
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_ENGINE_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).decode(errors="replace")

    if running := ask("ps", "--quiet", "--filter", f"label={label}").split():
        ask("kill", *running)


def main() -> None:
    groups: Groups = {}
    containers: dict[str, str] = {}
    for line in sys.stdin:
        match line.split(maxsplit=2):
            case ["watch", group, identity]:
                groups[int(group)] = int(identity)
            case ["container", group, arguments]:
                containers[group] = arguments
            case ["forget", group]:
                groups.pop(int(group), None)
                containers.pop(group, None)
    if groups:
        groups = with_descendants(groups)
        signal_groups(groups, force=False)
        time.sleep(GRACE_SECONDS)
        signal_groups(groups, force=True)
    for arguments in containers.values():
        with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError):
            end_container(**json.loads(arguments))


if __name__ == "__main__":
    main()
