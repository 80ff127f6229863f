"""Node.js servers: finding a Node that is new enough, and installing with npm."""

import asyncio
import json
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from moorings.base.commands import Say
from moorings.base.errors import describe
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.connections.local.launch import find_program
from moorings.connections.local.process import ChildProcess
from moorings.installs.environment import npm_environment
from moorings.installs.package import Package
from moorings.installs.steps import run_step

_ANSWER_SECONDS = 20
_NPM_OPTIONS = (
    *("--global=false", "--install-strategy=hoisted", "--save-exact", "--omit=dev"),
    *("--no-audit", "--no-fund", "--no-update-notifier", "--no-color", "--loglevel=http"),
    # By default npm takes over a minute to admit that it is offline.
    *("--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=2000"),
)
# npm reads a lock only with the options that it was made with, whatever the user's .npmrc says.
LOCK_OPTIONS = ("--install-strategy=hoisted", "--legacy-peer-deps=false", "--package-lock=true")


class NodeCheck:
    """Checks Node's version, and remembers each that passed so that a restart spawns nothing."""

    def __init__(self) -> None:
        self._passed: dict[tuple[str, int], str] = {}

    async def require(self, title: str, needed: str, command: str, env: Mapping[str, str]) -> str:
        """Return Node's path, or raise FaultError."""
        identity = await asyncio.to_thread(_locate, command, env)
        if identity is None:
            message = f"{title} needs Node.js {needed} or later, and Node.js was not found."
            raise _get_node(Cause.COMMAND_NOT_FOUND, message, f"Looked in: {env.get('PATH', '')}")
        node = identity[0]
        found = self._passed.get(identity) or await version_of(node, env)
        if _numbers(found) < _numbers(needed):
            message = f"{title} needs Node.js {needed} or later, and this computer has {found}."
            raise _get_node(Cause.RUNTIME_TOO_OLD, message, f"Found at {node}")
        self._passed[identity] = found
        return node


async def install_with_npm(
    package: Package, node: str, folder: Path, host_env: Mapping[str, str], progress: Say
) -> None:
    npm, env = await _find_npm(package, node, host_env)
    folder = await asyncio.to_thread(folder.resolve)  # npm would lock a symlink as a package
    is_locked = await asyncio.to_thread(_write_project, package, folder)
    downloaded: set[str] = set()

    def report(line: str) -> None:
        if found := re.match(r"npm http (?:fetch GET 200|cache) .*/([^/\s]+\.tgz)", line):
            downloaded.add(found[1])
            progress(f"Downloading packages ({len(downloaded)} so far)")

    scripts = f"--ignore-scripts={'false' if package.run_scripts else 'true'}"
    options = [f"--prefix={folder}", scripts, *_NPM_OPTIONS]
    if is_locked:
        argv = [npm, "ci", *options, *LOCK_OPTIONS]
    else:
        # On Windows an `install` that names a prefix and no package links the folder into itself.
        argv = [npm, "install", *options, f"{package.name}@{package.version}"]
        if package.before and not await _has_own_cutoff(package, npm, env, folder):
            argv.append(f"--before={package.before}T00:00:00Z")
    await run_step(package, argv, env, folder, report)


def project_for(package: Package) -> str:
    """The package.json that a lock is made from, and installed beside."""
    return json.dumps({"private": True, "dependencies": {package.name: package.version}})


def _write_project(package: Package, folder: Path) -> bool:
    """Return whether it has a lock. npm refuses one that is for another version."""
    (folder / "package.json").write_text(project_for(package), encoding="utf-8")
    if not (package.lock and package.lock.exists()):
        return False
    shutil.copyfile(package.lock, folder / "package-lock.json")
    return True


async def download_with_npm(
    name: str, version: str, registry: str, folder: Path, host_env: Mapping[str, str]
) -> None:
    """Put the package's archive into the folder. Nothing of it runs."""
    package = Package("node", name, version or "latest", "")
    node = await NodeCheck().require(name, "18", "node", host_env)
    npm, env = await _find_npm(package, node, host_env)
    argv = [npm, "pack", "--ignore-scripts=true", *_NPM_OPTIONS]
    argv += [f"--registry={registry}"] if registry else []
    await run_step(package, [*argv, f"{name}@{package.version}"], env, folder)


async def _find_npm(
    package: Package, node: str, host_env: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    env = await asyncio.to_thread(npm_environment, host_env, node)
    npm = await asyncio.to_thread(find_program, "npm", env)
    if npm is None:
        message = f"Node.js is here, but not npm, which is needed to install {package.name}."
        fix = "Install npm, or a Node.js that includes it, then try again."
        raise FaultError(Fault(Cause.COMMAND_NOT_FOUND, message, fix, Remedy.GET_NODE))
    return npm, env


async def _has_own_cutoff(package: Package, npm: str, env: Mapping[str, str], folder: Path) -> bool:
    """Say whether the user has a rule on the age of packages, which ours would override."""
    lines: list[str] = []
    argv = [npm, "config", "get", "before", "min-release-age", "--no-update-notifier"]
    await run_step(package, argv, env, folder, lines.append)
    return any(re.match(r"(before|min-release-age)=(?!null|undefined|0$).", each) for each in lines)


def _locate(command: str, env: Mapping[str, str]) -> tuple[str, int] | None:
    node = find_program(command, env)
    return (node, os.stat(node).st_mtime_ns) if node else None


async def version_of(node: str, env: Mapping[str, str]) -> str:
    try:
        child = await ChildProcess.start([node, "--version"], env=env)
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                output = b"".join(await asyncio.gather(child.stdout.read(), child.stderr.read()))
        finally:
            await child.stop()
        answer = output.decode(errors="replace").strip()
    except OSError as error:
        answer = describe(error)
    if found := re.search(r"(?m)^v(\d+\.\d+\.\d+)", answer):
        return found[1]
    raise _get_node(Cause.COMMAND_NOT_FOUND, f"The Node.js at {node} does not run.", answer)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _get_node(cause: Cause, message: str, detail: str) -> FaultError:
    fix = "Click Get Node.js, or run `moorings catalog get-node`. It needs no admin rights."
    return FaultError(Fault(cause, message, fix, Remedy.GET_NODE, detail))
