"""What each system's way of confining a process has to offer."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moorings.base.jsontypes import JsonObject
from moorings.sandbox.folders import Layout
from moorings.settings.hosts import WEB_PORTS, HostRule


@dataclass(frozen=True)
class Request:
    layout: Layout
    hosts: Sequence[HostRule]
    cwd: Path
    temporary: Path  # for a mechanism that has no private /tmp
    proxy_port: int | None  # on this computer's loopback, where it has no network of its own
    stack: contextlib.ExitStack  # closed when the server has gone


@dataclass(frozen=True)
class Wrapper:
    argv: Sequence[str]  # goes before the launcher's
    home: Path  # the private home and the temporary folder, as the server names them
    temporary: Path
    fds: Sequence[int] = ()
    landlock: JsonObject = field(default_factory=dict)  # for the launcher


class Mechanism(ABC):
    name: str  # `by` in the JSON
    title: str
    has_own_network = False  # so the host can answer its look-ups, and take any connection

    @abstractmethod
    def wrap(self, request: Request) -> Wrapper:
        """It may block. Raises FaultError or OSError."""

    @abstractmethod
    def gaps(self, hosts: Sequence[HostRule]) -> list[str]:
        """A sentence for each thing that it does not stop."""


SEES_NAMES = "It can tell whether any file exists, and its size."
NEEDS_PROXY = "It reaches web hosts only if it uses a proxy. Node.js does so from version 22.21."


def plain_ports(hosts: Sequence[HostRule]) -> list[int]:
    """Those that carry something other than the web, so that no proxy can stand between."""
    return sorted({each.port for each in hosts if each.port and each.port not in WEB_PORTS})
