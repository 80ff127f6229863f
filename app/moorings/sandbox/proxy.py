"""The proxy through which a sandboxed server reaches the hosts that it was granted."""

import asyncio
import base64
import contextlib
import socket
import ssl
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from http import HTTPStatus
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import h11

from moorings.base.errors import describe
from moorings.base.tasks import Tasks
from moorings.settings.hosts import HostRule, ip_address, is_host_name, is_loopback

Reader = asyncio.StreamReader
Writer = asyncio.StreamWriter
Streams = tuple[Reader, Writer]
OnContact = Callable[[str, int | None, bool], None]  # a host, its port, and whether it was allowed

_MOST_CONNECTIONS = 256
_DIAL_SECONDS = 30
_CHUNK_BYTES = 64 * 1024
_NOT_FORWARDED = (b"host", b"connection", b"proxy-connection", b"proxy-authorization", b"expect")


class _RefusedError(Exception):
    """The text goes to the server."""


class Proxy:
    def __init__(
        self,
        hosts: Sequence[HostRule],
        env: Mapping[str, str],
        on_contact: OnContact,
        gateway_port: Callable[[], int | None],
    ) -> None:
        """`env` may name the user's own proxy, through which this one then goes."""
        self._hosts = hosts
        self._on_contact = on_contact
        self._gateway_port = gateway_port
        self._users = {
            name.lower().removesuffix("_proxy"): value
            for name, value in sorted(env.items())
            if name.lower().endswith("_proxy") and value
        }
        self._servers: list[asyncio.Server] = []
        self._open: set[Writer] = set()
        self._tasks = Tasks()

    async def serve_http(self, listener: socket.socket) -> None:
        await self._serve(listener, self._answer)

    async def serve_tcp(self, listener: socket.socket, name_of: Callable[[str], str]) -> None:
        """Carry each connection to the host whose address it was made to."""

        async def carry(reader: Reader, writer: Writer) -> None:
            address, port = writer.get_extra_info("sockname")
            await self._tunnel((reader, writer), await self._dial(name_of(address), port))

        await self._serve(listener, carry)

    async def close(self) -> None:
        for server in self._servers:
            server.close()
        for writer in self._open:
            writer.transport.abort()
        await self._tasks.close()
        await asyncio.sleep(0)  # a transport closes its socket on the next turn

    async def _serve(
        self, listener: socket.socket, handle: Callable[[Reader, Writer], Awaitable[None]]
    ) -> None:
        async def run(reader: Reader, writer: Writer) -> None:
            with contextlib.suppress(OSError, ValueError, h11.ProtocolError, _RefusedError):
                await handle(reader, writer)

        def accept(reader: Reader, writer: Writer) -> None:
            if len(self._open) >= 2 * _MOST_CONNECTIONS:
                writer.close()
            else:
                self._close_after(self._tasks.spawn(run(reader, writer), "proxy"), writer)

        self._servers.append(await asyncio.start_server(accept, sock=listener))

    def _close_after(self, task: asyncio.Task[None] | None, writer: Writer) -> None:
        def close(_: object) -> None:
            self._open.discard(writer)
            writer.close()

        assert task
        self._open.add(writer)
        task.add_done_callback(close)

    async def _answer(self, reader: Reader, writer: Writer) -> None:
        incoming = h11.Connection(h11.SERVER)
        if not isinstance(request := await _next_event(incoming, reader), h11.Request):
            return None
        target, is_tunnel = request.target.decode(), request.method == b"CONNECT"
        url = urlsplit(f"//{target}" if is_tunnel else target)
        host = (url.hostname or "").removesuffix(".")
        # Some clients leave TLS to the proxy, and send an https:// address in the clear.
        port = url.port or (80 if url.scheme == "http" else 443)
        try:
            far = await self._dial(host, port, tunnel=url.scheme != "http")
            if url.scheme == "https":
                context = await asyncio.to_thread(ssl.create_default_context)
                await far[1].start_tls(context, server_hostname=host)
        except _RefusedError as refusal:
            return _reply(writer, HTTPStatus.FORBIDDEN, str(refusal))
        except (OSError, ValueError, h11.ProtocolError) as error:
            text = f"Moorings could not reach {host}: {describe(error)}"
            return _reply(writer, HTTPStatus.BAD_GATEWAY, text)
        if is_tunnel:
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            far[1].write(incoming.trailing_data[0])
            return await self._tunnel((reader, writer), far)
        parent = self._parent_for(host, port) if url.scheme == "http" else None
        if incoming.they_are_waiting_for_100_continue:
            writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        # One request only: a second on the same connection could be for another host.
        outgoing, event = h11.Connection(h11.CLIENT), _onward(request, url, parent)
        far[1].write(outgoing.send(event))
        while isinstance(part := await _next_event(incoming, reader), h11.Data):
            far[1].write(outgoing.send(part))
            await far[1].drain()
        far[1].write(outgoing.send(h11.EndOfMessage()))
        return await _copy(far[0], writer)

    async def _tunnel(self, near: Streams, far: Streams) -> None:
        await asyncio.gather(_copy(near[0], far[1]), _copy(far[0], near[1]))

    async def _dial(self, host: str, port: int, *, tunnel: bool = True) -> Streams:
        if not is_host_name(host):
            raise _RefusedError("That is not a host’s name.")
        if not any(rule.allows(host, port) for rule in self._hosts):
            raise self._refusal(host, port)
        async with asyncio.timeout(_DIAL_SECONDS):
            parent = self._parent_for(host, port)
            addresses = await self._addresses(host, port, may_be_unknown=parent is not None)
            self._on_contact(host, port, True)
            if parent is None:
                return await self._connect(addresses, port)
            if parent.scheme not in ("http", "https") or not parent.hostname:
                raise OSError("your own proxy is not an http:// or https:// address")
            is_tls = parent.scheme == "https"
            far = await self._connect(
                [parent.hostname], parent.port or (443 if is_tls else 80), is_tls
            )
            if tunnel:
                await _ask_for_tunnel(far, str(HostRule(host, port)), parent)
            return far

    async def _addresses(self, host: str, port: int, *, may_be_unknown: bool) -> list[str]:
        """Look a name up once. What it leads to on this computer or network must be listed too."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                host, port, type=socket.SOCK_STREAM
            )
        except socket.gaierror:
            if may_be_unknown:  # behind a company's proxy, only the proxy may know
                return []
            raise
        addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
        if allowed := [each for each in addresses if self._may_lead_to(host, each, port)]:
            return allowed
        raise self._refusal(addresses[0], port)

    def _may_lead_to(self, host: str, written: str, port: int) -> bool:
        if (address := ip_address(written)) is None:
            return False
        is_here = address.is_loopback or address.is_unspecified
        if is_here and port == self._gateway_port():
            return False
        rules = [each for each in self._hosts if port in each.ports]
        if address.is_global or any(each.names(str(address)) for each in rules):
            return True
        return not (is_here or address.is_link_local) and any(each.names(host) for each in rules)

    def _refusal(self, host: str, port: int) -> _RefusedError:
        self._on_contact(host, port, False)
        return _RefusedError(f"Its sandbox in Moorings does not allow {HostRule.to(host, port)}.")

    def _parent_for(self, host: str, port: int) -> SplitResult | None:
        """A database is reached directly, as it is with no sandbox."""
        written = self._users.get("http" if port == 80 else "https") or self._users.get("all")
        if not written or is_loopback(host) or port not in (80, 443, 8080, 8443):
            return None
        if proxy_bypass_environment(f"{host}:{port}", self._users):
            return None
        return urlsplit(written if "://" in written else f"http://{written}")

    async def _connect(self, addresses: Sequence[str], port: int, tls: bool = False) -> Streams:
        context = await asyncio.to_thread(ssl.create_default_context) if tls else None
        connect = partial(asyncio.open_connection, port=port, ssl=context)
        for address in addresses[:-1]:
            with contextlib.suppress(OSError):
                async with asyncio.timeout(_DIAL_SECONDS / len(addresses) / 2):
                    far = await connect(address)
                break
        else:
            far = await connect(addresses[-1])
        self._close_after(asyncio.current_task(), far[1])
        return far


async def _next_event(connection: h11.Connection, reader: Reader) -> object:
    while (event := connection.next_event()) is h11.NEED_DATA:
        connection.receive_data(await reader.read(_CHUNK_BYTES))
    return event


def _onward(request: h11.Request, url: SplitResult, parent: SplitResult | None) -> h11.Request:
    place = url.netloc.rpartition("@")[2]
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    kept = [each for each in request.headers.raw_items() if each[0].lower() not in _NOT_FORWARDED]
    headers = [(b"Host", place.encode()), *kept, (b"Connection", b"close"), *_credentials(parent)]
    target = f"http://{place}{path}" if parent else path
    return h11.Request(method=request.method, target=target, headers=headers)


def _credentials(parent: SplitResult | None) -> list[tuple[bytes, bytes]]:
    if parent is None or parent.username is None:
        return []
    pair = unquote(f"{parent.username}:{parent.password or ''}").encode()
    return [(b"Proxy-Authorization", b"Basic " + base64.b64encode(pair))]


async def _ask_for_tunnel(far: Streams, place: str, parent: SplitResult) -> None:
    headers = [(b"Host", place.encode()), *_credentials(parent)]
    request = h11.Request(method="CONNECT", target=place, headers=headers)
    far[1].write(h11.Connection(h11.CLIENT).send(request))
    try:
        status = (await far[0].readuntil(b"\r\n\r\n")).partition(b" ")[2][:3]
    except (EOFError, asyncio.LimitOverrunError):
        status = b"nothing"
    if not status.startswith(b"2"):
        raise OSError(f"your own proxy answered {status.decode(errors='replace')}")


def _reply(writer: Writer, status: HTTPStatus, text: str) -> None:
    body = text.encode()
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: {len(body)}\r\n"
    writer.write(f"{head}Content-Type: text/plain\r\nConnection: close\r\n\r\n".encode() + body)


async def _copy(reader: Reader, writer: Writer) -> None:
    try:
        while chunk := await reader.read(_CHUNK_BYTES):
            writer.write(chunk)
            await writer.drain()
        if writer.can_write_eof():
            writer.write_eof()
        else:
            writer.close()
    except OSError:
        writer.close()
