"""Signing in with a code that the browser brings back. The front end opens the browser."""

import asyncio
import contextlib
import hmac
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from urllib.parse import parse_qs, urlsplit

from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.base.tasks import Tasks
from moorings.connections.oauth.account import Account
from moorings.connections.oauth.accounts import SignInRecord
from moorings.connections.oauth.faults import invalid
from moorings.connections.oauth.invitation import Invitation
from moorings.settings.hosts import is_loopback

_REQUEST_SECONDS = 10
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Moorings</title>
<meta name="color-scheme" content="light dark">
<body style="font: 16px system-ui, sans-serif; text-align: center; margin-top: 30vh">
<h1 style="font-size: 22px">{}</h1><p>{}</p></html>"""
_SIGNED_IN = ("200 OK", "You are signed in", "You can close this tab and go back to Moorings.")
_FAILED = ("200 OK", "The sign-in did not finish", "Go back to Moorings to see why.")
_UNKNOWN = ("404 Not Found", "This is not the current sign-in", "Start again from Moorings.")


class Callback:
    def __init__(self) -> None:
        self.port = 0
        self.state = ""  # of the request that we wait for
        self.target: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.succeeded = False
        self.settled = asyncio.Event()  # the browser's page waits for the outcome

    def receive(self, target: str) -> bool:
        """Take a path and query. Return False if they are not the answer that we wait for."""
        state = parse_qs(target.partition("?")[2]).get("state", [""])[0]
        if not (self.state and hmac.compare_digest(state.encode(), self.state.encode())):
            return False
        if not self.target.done():
            self.target.set_result(target)
        return True

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        broken = (OSError, EOFError, IndexError, asyncio.LimitOverrunError)
        with contextlib.closing(writer), contextlib.suppress(*broken):
            async with asyncio.timeout(_REQUEST_SECONDS):
                head = await reader.readuntil(b"\r\n\r\n")
            status, *words = _UNKNOWN
            if self.receive(head.decode("latin-1").split(" ")[1]):
                await self.settled.wait()
                status, *words = _SIGNED_IN if self.succeeded else _FAILED
            headers = "Content-Type: text/html\r\nCache-Control: no-store\r\nConnection: close"
            writer.write(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{_PAGE.format(*words)}".encode())


@contextlib.asynccontextmanager
async def listening(host: str, port: int, *, or_any: bool) -> AsyncIterator[Callback]:
    callback, tasks = Callback(), Tasks()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tasks.spawn(callback.answer(reader, writer), "answer the browser")

    listener = _bind(host, [port, 0] if or_any else [port])
    callback.port = listener.getsockname()[1]
    server = await asyncio.start_server(accept, sock=listener)
    try:
        yield callback
    finally:
        server.close()
        callback.settled.set()
        await asyncio.sleep(0)  # the page is written
        await tasks.close()


def _bind(host: str, ports: list[int]) -> socket.socket:
    for port in ports:
        with contextlib.suppress(OSError):
            if host == "::1":
                return socket.create_server((host, port), family=socket.AF_INET6)
            return socket.create_server(("127.0.0.1", port))
    message = f"Port {ports[0]} is in use, and the sign-in has to come back to it."
    fix = "Close the program that has it, or change oauth.redirect_port."
    raise FaultError(Fault(Cause.INVALID_SETTINGS, message, fix, Remedy.EDIT))


async def sign_in_by_browser(
    account: Account, record: SignInRecord, invite: Callable[[Invitation], None]
) -> int:
    """Return the port that was used."""
    options = account.options
    host: str = options.redirect_host
    port = options.redirect_port
    try:
        given = urlsplit(options.redirect_uri or "")
        if given.hostname and is_loopback(given.hostname):
            host, port = given.hostname, given.port or 80
    except ValueError:
        raise invalid("“oauth.redirect_uri” is not an address.") from None
    async with listening(host, port or record.port, or_any=not port) as callback:
        origin = f"http://{'[::1]' if host == '::1' else host}:{callback.port}"
        path = "/callback" if account.has_fixed_redirect else "/{issuer_hash}/callback"
        session = secrets.token_hex(16)
        try:
            request = await account.auth.start_authorization(
                account.challenge(record.challenge),
                session_id=session,
                redirect_uri=options.redirect_uri or origin + path,
            )
        except ValueError as error:
            raise invalid(f"The “oauth” settings cannot be used: {error}.") from None
        callback.state = request.state
        listener = f"{'[::1]' if host == '::1' else '127.0.0.1'}:{callback.port}"
        invite(Invitation(request.url, listener))
        target = await callback.target
        if options.redirect_uri:  # a proxy in between may have changed the path
            target = f"{given.path}?{target.partition('?')[2]}"
        await account.auth.finish_authorization(origin + target, session_id=session)
        callback.succeeded = True
        return callback.port
