"""Why a remote server rejected us, where that depends on the entry or takes another request."""

import asyncio
import contextlib
import re
import ssl
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import httpx2

from moorings.base.errors import describe
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.connections.diagnosis.faults import FORGOTTEN_SESSION
from moorings.connections.diagnosis.http import explain_network_error, explain_response
from moorings.connections.oauth.accounts import Accounts, can_sign_in
from moorings.connections.oauth.invitation import sign_in_fault
from moorings.connections.remote import tls
from moorings.connections.remote.http_client import new_client, retry_after
from moorings.settings.model import ServerSettings

if TYPE_CHECKING:
    from moorings.connections.oauth.account import Account

_METADATA_SECONDS = 10
_MISSES_CERTIFICATE = re.compile(r"required SSL certificate|SSL certificate error")  # nginx's


@dataclass
class RejectionDiagnosis:
    server: ServerSettings
    accounts: Accounts
    account: "Account | None"
    context: ssl.SSLContext
    has_answered: bool = False

    async def explain_failure(self, error: Exception, url: httpx2.URL) -> Fault:
        if fault := tls.explain_certificate(error, url.host):
            return fault
        if isinstance(error, httpx2.ProxyError):
            said = describe(error)  # the HTTP library gives the status in no other way
            return _proxy_fault(url.host, said, wants_password="407" in said)
        fault = explain_network_error(error, url)
        # Once a server has answered, a broken connection is not about our certificate.
        in_doubt = url.scheme == "https" and not self.has_answered
        if in_doubt and await tls.asks_for_certificate(url):
            return self._certificate_fault(url.host, fault.detail)
        return fault

    async def explain_response(self, response: httpx2.Response, body: str) -> Fault:
        status, host = response.status_code, response.request.url.host
        fault = explain_response(response, body)
        if moved := response.next_request:
            there = moved.url.copy_with(userinfo=b"", query=None, fragment=None)
            message = f"The server sends us on to {there}, where Moorings does not follow."
            fix = "If that is the right server, make it this connector's address."
            return Fault(Cause.UNREACHABLE, message, fix, Remedy.EDIT, f"HTTP {status}")
        if status in (495, 496) or (status == 400 and _MISSES_CERTIFICATE.search(body)):
            return self._certificate_fault(host, fault.detail)
        if status == 407:
            return _proxy_fault(host, fault.detail, wants_password=True)
        if (seconds := retry_after(response)) is not None:
            fix = f"It asks us to wait {seconds:.0f} s. Try again after that."
            return replace(fault, fix=fix, retry_at=time.monotonic() + seconds)
        if status == 403 and self.account:
            message = f"{host} does not let your account do this (403)."
            fix = "Sign in with another account, or ask for access."
            return replace(fault, message=message, fix=fix, remedy=Remedy.SIGN_IN)
        if status in (401, 403) and await self._wants_sign_in(response):
            name = self.server.name
            await self.accounts.challenged(name, response.headers.get("www-authenticate", ""))
            return sign_in_fault(name, "You are not signed in.", fault.detail)
        return fault

    async def explain_sign_in(self, error: Exception) -> Fault:
        if isinstance(error, FaultError):
            return error.fault
        if not (explained := self.account and self.account.explain(error)):
            return FORGOTTEN_SESSION
        fault, challenge = explained
        if challenge:
            await self.accounts.challenged(self.server.name, challenge)
        return fault

    async def _wants_sign_in(self, response: httpx2.Response) -> bool:
        challenge = response.headers.get("www-authenticate", "")
        if not can_sign_in(self.server):
            return False
        if response.status_code == 403 and "insufficient_scope" not in challenge:
            return False
        if self.server.endpoint.oauth is not None:
            return True
        if "authorization" in response.request.headers:  # from a password in the address
            return False
        return "resource_metadata" in challenge or await self._publishes_metadata()

    async def _publishes_metadata(self) -> bool:
        url = httpx2.URL(self.server.endpoint.url)
        resource = "/.well-known/oauth-protected-resource"
        paths = (resource + url.path, resource, "/.well-known/oauth-authorization-server")
        with contextlib.suppress(httpx2.HTTPError, OSError):
            async with (
                asyncio.timeout(_METADATA_SECONDS),
                new_client(httpx2.AsyncClient, str(url), self.context) as client,
            ):
                for path in paths:
                    async with client.stream("GET", url.copy_with(path=path, query=None)) as page:
                        if page.is_success and await _is_metadata(page):
                            return True
        return False

    def _certificate_fault(self, host: str, detail: str) -> Fault:
        sent = self.server.endpoint.client_cert is not None
        return tls.client_certificate_fault(host, sent=sent, detail=detail)


async def _is_metadata(page: httpx2.Response) -> bool:
    start = await anext(page.aiter_bytes(64 * 1024), b"")
    return b'"authorization_servers"' in start or b'"token_endpoint"' in start


def _proxy_fault(host: str, detail: str, *, wants_password: bool) -> Fault:
    if wants_password:
        message = "Your proxy wants a user name and password."
        fix = "Put them in the proxy's address: http://name:password@proxy:port."
    else:
        message = f"Your proxy would not connect to {host}."
        fix = f"Ask whoever runs it, or add {host} to NO_PROXY."
    return Fault(Cause.UNREACHABLE, message, fix, detail=detail)
