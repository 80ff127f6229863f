"""Looks at a local server's service from outside, when the server has not said what is wrong.

Node.js says only “fetch failed” of any certificate, and some servers exit without a word. We open a
connection to the one address that the entry names, and send nothing but a TLS greeting.
"""

import asyncio
import contextlib
import os
import re
import ssl
from collections.abc import Iterable, Mapping
from dataclasses import replace

from moorings.base.programs import is_container_client
from moorings.base.status import Cause, Fault, Remedy
from moorings.connections.diagnosis import errors, kinds
from moorings.settings.hosts import THIS_COMPUTER, Address, addresses_in
from moorings.settings.model import Endpoint

_SECONDS = 3
_SAYS_NOTHING = re.compile(r"(?i)fetch failed\W*$|network ?error\W*$|connection error\W*$")
_TRUST = ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")


def is_vague(fault: Fault) -> bool:
    if fault.cause is Cause.EXITED:
        return not fault.detail.strip() and fault.remedy is Remedy.SHOW_LOG
    if fault.cause is Cause.PROBE_FAILED:
        return fault.remedy is Remedy.EDIT and not errors.find_kind(fault.detail)
    return fault.cause is Cause.UNREACHABLE and bool(_SAYS_NOTHING.search(fault.said))


def service_of(endpoint: Endpoint) -> Address | None:
    """None unless the entry names just one address, which the server reaches as we would."""
    found = addresses_in(endpoint.args, endpoint.env)
    return found.pop() if len(found) == 1 and not is_container_client(endpoint.command) else None


async def probe(endpoint: Endpoint, environment: Mapping[str, str]) -> Fault | None:
    """Return what is wrong with the way to the service, if anything."""
    variables = {**environment, **endpoint.env}
    has_proxy = any(variables[e] for e in variables if re.fullmatch(r"(?i)(https?|all)_proxy", e))
    if (address := service_of(endpoint)) is None:
        # Only folders: a missing file may be one that the server has yet to write.
        gone = await first_missing(e for e in paths_in(endpoint) if not os.path.splitext(e)[1])
        return missing(gone) if gone else None
    if has_proxy and address.host not in THIS_COMPUTER:
        return None
    context = await asyncio.to_thread(_trusting, variables) if address.is_https else None
    try:
        async with asyncio.timeout(_SECONDS):
            _, writer = await asyncio.open_connection(address.host, address.port, ssl=context)
    except ssl.SSLCertVerificationError as error:
        found = errors.find_kind(error.verify_message)
        is_unknown = found and found.kind is kinds.UNTRUSTED_CERTIFICATE
        kind = kinds.UNTRUSTED_CERTIFICATE if is_unknown else kinds.NO_TLS
        reason = error.verify_message.rstrip(".")
        return replace(kind, message=f"{kind.message} Moorings found: {reason}.", detail=reason)
    except ssl.SSLError:
        return kinds.NO_TLS
    except (OSError, ValueError, OverflowError):
        message = "Nothing answers at the address in its settings."
        return replace(kinds.NO_CONNECTION, message=message)
    writer.transport.abort()
    return None


def _trusting(variables: Mapping[str, str]) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as lenient as Node.js
    for file in filter(None, map(variables.get, _TRUST)):
        with contextlib.suppress(OSError):
            context.load_verify_locations(file)
    return context


def paths_in(endpoint: Endpoint) -> list[str]:
    """The full paths that its settings name, also after `--option=` or `name=`."""
    words = (
        () if is_container_client(endpoint.command) else (*endpoint.args, *endpoint.env.values())
    )
    paths = (word if os.path.isabs(word) else word.partition("=")[2] for word in words)
    return [each for each in paths if os.path.isabs(each) and os.pathsep not in each[2:]]


def missing(path: str) -> Fault:
    return replace(kinds.NO_FILE, message=f"{path} does not exist, and its settings name it.")


async def first_missing(paths: Iterable[str]) -> str | None:
    for each in paths:
        if not await asyncio.to_thread(os.path.exists, each):
            return each
    return None
