"""The gateway's HTTP address and token. Both last, so that a client's settings stay right."""

import contextlib
import logging
import secrets
import socket
from dataclasses import dataclass, field

from moorings.base.errors import MooringsError, describe
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.state.files import Format, StoredFileError, expect
from moorings.system import system

log = logging.getLogger(__name__)


def _port_and_token(record: JsonObject) -> tuple[int, str]:
    return expect(int, record["port"]), expect(str, record["token"])


ENDPOINT = Format(
    "state/endpoint.json",
    1,
    _port_and_token,
    "the gateway’s HTTP address and token",
    "give your HTTP clients the new address and token",
)


@dataclass(frozen=True)
class HttpEndpoint:
    listener: socket.socket
    port: int
    token: str = field(repr=False)

    @property
    def url(self) -> str:
        return address_at(self.port)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


def address_at(port: int) -> str:
    return f"http://127.0.0.1:{port}/mcp"


def saved_port(home: Home) -> int | None:
    with contextlib.suppress(StoredFileError):
        return (ENDPOINT.read(ENDPOINT.path(home)) or (None,))[0]
    return None


def open_endpoint(home: Home, port: int | None) -> HttpEndpoint:
    """Listen on `port`; with None, on last time's port if it is free."""
    path, saved = ENDPOINT.path(home), (0, "")
    with contextlib.suppress(StoredFileError):  # saving it fails too, below, and says why
        saved = ENDPOINT.read(path) or saved
    last_port, token = saved
    try:
        listener = _listen(last_port if port is None else port)
    except (OSError, OverflowError) as error:
        if port is not None:
            raise MooringsError(f"Port {port} cannot be used: {describe(error)}.") from None
        # Whoever has taken our port may have been sent the token by a client.
        listener, token = _listen(0), ""
    endpoint = HttpEndpoint(listener, listener.getsockname()[1], token or secrets.token_urlsafe(32))
    if saved != (endpoint.port, endpoint.token):
        try:
            ENDPOINT.write(path, {"port": endpoint.port, "token": endpoint.token})
        except StoredFileError as error:  # apps on stdio need neither, so the host goes on
            log.warning("The HTTP address and token last for this run only: %s", error)
    return endpoint


def _listen(port: int) -> socket.socket:
    # Naming the protocol makes asyncio turn Nagle's delay off, which is 40 ms a call.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, getattr(socket, system.port_option), 1)
        listener.bind(("127.0.0.1", port))
        listener.listen(256)
    except BaseException:
        listener.close()
        raise
    return listener
