"""An entry's TLS settings as an SSL context, and what a failed TLS connection means."""

import asyncio
import contextlib
import os
import re
import ssl
from collections.abc import Iterator

import httpx2

from moorings.base.errors import describe
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.connections.remote.http_client import new_client
from moorings.settings.model import Endpoint
from moorings.system import system

_CERTIFICATE_REQUEST = 13  # the handshake message's number
_PROBE_SECONDS = 5

# OpenSSL, Windows and macOS each have their own words for the same thing.
_CERTIFICATE_FAULTS = (
    (
        r"not yet valid",
        "The certificate of {host} is not valid yet.",
        "Check this computer's date and time.",
        Remedy.EDIT,
    ),
    (
        r"expired|validity period",
        "The certificate of {host} has expired.",
        "Ask whoever runs it to renew it, and check this computer's date.",
        Remedy.EDIT,
    ),
    (
        r"mismatch|does not match|not valid for",
        "The certificate that {host} showed is for another host.",
        "Check the address: it must use a name that is on the certificate.",
        Remedy.EDIT,
    ),
    (
        r"self.signed|issuer|not trusted|trusted root|chain",
        "The certificate of {host} comes from an issuer that this computer does not trust.",
        "Add your organization's certificate authority to the system, or set ssl_verify to its "
        "file.",
        Remedy.EDIT_FILE,  # the form has no field for certificates
    ),
    (r"", "The certificate of {host} was rejected.", "Ask whoever runs the server.", Remedy.EDIT),
)


def ssl_context(endpoint: Endpoint) -> ssl.SSLContext:
    """Build an entry's context, on a thread. By default it trusts what the system trusts."""
    if isinstance(endpoint.ssl_verify, str):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        _trust(context, endpoint.ssl_verify)
    elif endpoint.ssl_verify:
        context = system_context()
    else:
        context = httpx2.create_ssl_context(verify=False)
    if endpoint.client_cert:
        with _reading("The client certificate or its key could not be read."):
            # Never None: OpenSSL would ask for the passphrase on the terminal.
            password = endpoint.client_key_password or ""
            context.load_cert_chain(endpoint.client_cert, endpoint.client_key, password)
    return context


def sign_in_context(endpoint: Endpoint) -> ssl.SSLContext:
    """For a sign-in service on another host, which may be the company's own or a public one."""
    context = system_context()
    if isinstance(endpoint.ssl_verify, str):
        _trust(context, endpoint.ssl_verify)
    return context


def system_context() -> ssl.SSLContext:
    """Build a context that trusts what the system trusts, on a thread. Raises FaultError."""
    try:
        context = httpx2.create_ssl_context()
        if bundle := _overlooked_bundle():
            context.load_verify_locations(bundle)
    except OSError as error:
        message, fix = "The certificates in SSL_CERT_FILE cannot be read.", "Correct or unset it."
        raise FaultError(Fault(Cause.TLS, message, fix, detail=describe(error))) from None
    # Python 3.13 turns this on, and so refuses many companies' authorities that the system trusts.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def explain_certificate(error: BaseException | None, host: str) -> Fault | None:
    """Name what is wrong with the server's certificate, if that is why `error` happened."""
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    if error is None:
        return None
    said = getattr(error, "verify_message", "") or str(error)
    _, message, fix, remedy = next(
        row for row in _CERTIFICATE_FAULTS if re.search(row[0], said, re.I)
    )
    return Fault(Cause.TLS, message.format(host=host), fix, remedy, describe(error))


def client_certificate_fault(host: str, *, sent: bool, detail: str) -> Fault:
    if sent:
        message = f"{host} did not accept the client certificate."
        fix = "Check that client_cert is the one issued for this server, and has not expired."
    else:
        message = f"{host} wants a client certificate."
        fix = "Set client_cert, and client_key if the key is in a file of its own."
    return Fault(Cause.TLS, message, fix, Remedy.EDIT_FILE, detail)


async def asks_for_certificate(url: httpx2.URL) -> bool:
    """Say whether the handshake asks for a client certificate. Many servers then just hang up."""
    messages: set[int] = set()
    context = httpx2.create_ssl_context(verify=False)  # we send it nothing of ours

    def see(_: object, direction: str, version: int, content: int, kind: int, data: bytes) -> None:
        if direction == "read" and content == 22:  # a handshake record
            messages.add(kind)

    context._msg_callback = see  # type: ignore[attr-defined]  # `ssl` has no public way to watch
    origin = f"https://{url.netloc.decode()}/"
    with contextlib.suppress(httpx2.HTTPError, OSError):
        async with (
            asyncio.timeout(_PROBE_SECONDS),
            new_client(httpx2.AsyncClient, origin, context) as client,
        ):
            await client.head(origin)
    return _CERTIFICATE_REQUEST in messages


@contextlib.contextmanager
def _reading(message: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Check that it is in PEM form, and that its key and any passphrase are right."
        raise FaultError(
            Fault(Cause.TLS, message, fix, Remedy.EDIT_FILE, describe(error))
        ) from None


def _overlooked_bundle() -> str | None:
    """A Python that brings its own authorities, as conda's does, never looks at the system's."""
    if any(map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR"))):
        return None
    bundle = next(filter(os.path.isfile, system.certificate_bundles), None)
    own = ssl.get_default_verify_paths().openssl_cafile
    return bundle if bundle and os.path.realpath(bundle) != os.path.realpath(own) else None


def _trust(context: ssl.SSLContext, bundle: str) -> None:
    with _reading("The file for ssl_verify holds no certificate in PEM form."):
        context.load_verify_locations(
            *((None, bundle) if os.path.isdir(bundle) else (bundle, None))
        )
