"""Run one step of an install, and say in plain words why it failed."""

import asyncio
import re
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from moorings.base.commands import Say, quietly
from moorings.base.status import Cause, Fault, FaultError
from moorings.connections.local.process import ChildProcess
from moorings.installs.package import Package

_KEPT_LINES = 40
_SILENCE_SECONDS = 600
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")

# In order: a certificate error also says that a connection failed.
_KNOWN_FAILURES = (
    (
        r"ENOSPC|No space left|not enough space",
        Cause.EXITED,
        "The disk is full, so {package} could not be installed.",
        "Free some space, then try again.",
    ),
    (
        r"code EINTEGRITY",
        Cause.EXITED,
        "A download does not match its checksum, so {package} was not installed.",
        "If you use a mirror or a proxy, tell whoever runs it.",
    ),
    (
        r"code EUSAGE",
        Cause.EXITED,
        "The lock file in the catalog does not fit {package}.",
        "Its catalog entry needs correcting.",
    ),
    (
        r"CERT_|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)|invalid peer certificate",
        Cause.TLS,
        "{registry}'s certificate is not trusted, so {package} could not be installed.",
        "If your network has its own certificate authority, name its file in {ca_variable}.",
    ),
    (
        r"code E40[137]\b|\b40[137] (Unauthorized|Forbidden|Proxy)",
        Cause.UNREACHABLE,
        "{registry} or your proxy refused to hand over {package}.",
        "Check the credentials in your registry and proxy settings, then try again.",
    ),
    (
        r"ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|E(NET|HOST)UNREACH|ENOTCACHED"
        r"|npm (error|ERR!) network|dns error|error sending request|Failed to fetch"
        r"|network (was|connectivity is) disabled",
        Cause.UNREACHABLE,
        "{package} could not be downloaded: you seem to be offline, or {registry} is out of reach.",
        "Check your connection or proxy, then try again. Once installed, it starts offline.",
    ),
    (
        r"code (E404|ETARGET)|No solution found",
        Cause.EXITED,
        "{registry} does not offer {package}, or something it needs, for this computer.",
        "If you use a mirror, check that it is up to date.",
    ),
)


async def run_step(
    package: Package,
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    on_line: Say = quietly,
) -> None:
    """Run a program to its end. Raises FaultError if it fails or stays silent for too long."""
    kept: deque[str] = deque(maxlen=_KEPT_LINES)
    silence = asyncio.timeout(_SILENCE_SECONDS)

    async def read(stream: asyncio.StreamReader) -> None:
        while raw := await _next_line(stream):
            if not silence.expired():
                silence.reschedule(asyncio.get_running_loop().time() + _SILENCE_SECONDS)
            if line := _CREDENTIALS.sub("[REDACTED]@", raw.decode(errors="replace").strip()):
                kept.append(line)
                on_line(line)

    child = await ChildProcess.start(argv, env=env, cwd=cwd)
    try:
        child.stdin.close()
        async with silence:
            await asyncio.gather(read(child.stdout), read(child.stderr))
            status = await child.wait()
    except TimeoutError:
        message = f"Installing {package.name} made no progress for ten minutes."
        fix = "Check your connection, then try again."
        raise FaultError(Fault(Cause.TIMEOUT, message, fix, detail="\n".join(kept))) from None
    finally:
        await child.stop()
    if status != 0:
        raise FaultError(_explain(package, "\n".join(kept) or f"It exited with status {status}."))


async def _next_line(stream: asyncio.StreamReader) -> bytes:
    try:
        return await stream.readline()
    except ValueError:  # the stream has dropped a line that outgrew its buffer
        return b"\n"


def _explain(package: Package, output: str) -> Fault:
    words = {
        "package": f"{package.name} {package.version}",
        "registry": package.registry,
        "ca_variable": "NODE_EXTRA_CA_CERTS" if package.runtime == "node" else "SSL_CERT_FILE",
    }
    # npm also logs the attempts that it recovered from.
    output = re.sub(r"(?m)^npm http .*\n?", "", output) or output
    for pattern, cause, message, fix in _KNOWN_FAILURES:
        if re.search(pattern, output):
            return Fault(cause, message.format(**words), fix.format(**words), detail=output)
    message = f"{words['package']} could not be installed."
    return Fault(Cause.EXITED, message, "Read the details, then try again.", detail=output)
