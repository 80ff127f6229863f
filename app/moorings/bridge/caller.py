"""Who is calling a tool: the user's own client, or an app behind Moorings' gateway."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import psutil

from moorings.base.bridge_protocol import APP_KEY, VIA_GATEWAY
from moorings.system import system

_HOST_CLIENT_NAME = "moorings"
_HOST_LOCK = ("run", "host.lock")


@dataclass(frozen=True)
class BridgeCaller:
    via_gateway: bool
    app: str | None = None  # known only behind the gateway, and only if the host named it

    def sees(self, app: str) -> bool:
        return not self.via_gateway or app == self.app


def caller_of(meta: Mapping[str, object], client_name: str | None, hosted: bool) -> BridgeCaller:
    """Identify the caller. One sign of the gateway is enough: a proxy may hide the others."""
    app = meta.get(APP_KEY)
    if hosted or APP_KEY in meta or client_name == _HOST_CLIENT_NAME:
        return BridgeCaller(via_gateway=True, app=app if isinstance(app, str) and app else None)
    return BridgeCaller(via_gateway=False)


def is_hosted() -> bool:
    """Whether a host of any profile started this process, through however many others."""
    return VIA_GATEWAY in os.environ or any(map(_is_host, psutil.Process().parents()))


def _is_host(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        # Listing open files is slow on Windows, so there only likely programs are asked.
        if system.name != "win32" or process.name().lower().startswith(("python", "moorings")):
            return any(Path(file.path).parts[-2:] == _HOST_LOCK for file in process.open_files())
    return False
