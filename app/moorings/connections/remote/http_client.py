"""What every HTTP client of ours has in common: its name, proxy, limits and Retry-After."""

import ssl
import time
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx2

from moorings import __version__
from moorings.base.status import FaultError
from moorings.connections.diagnosis.faults import UNUSABLE_PROXY
from moorings.connections.remote.system_proxy import system_proxy_transport
from moorings.mcp_compat.message_limits import bound_response
from moorings.settings.hosts import is_loopback

ClientT = TypeVar("ClientT", bound=httpx2.AsyncClient)

USER_AGENT = f"Moorings/{__version__}"
_LONGEST_RETRY_AFTER = 3600


def new_client(kind: type[ClientT], url: str, context: ssl.SSLContext) -> ClientT:
    """A client with no time limit of its own. A proxy could not reach this machine's loopback."""
    limits = httpx2.Limits(max_connections=None)
    try:
        is_remote = not is_loopback(httpx2.URL(url).host)
        return kind(
            headers={"User-Agent": USER_AGENT},
            verify=context,
            timeout=None,
            event_hooks={"response": [bound_response]},
            limits=limits,
            trust_env=is_remote,
            transport=system_proxy_transport(verify=context, limits=limits) if is_remote else None,
        )
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise FaultError(UNUSABLE_PROXY) from None


def retry_after(response: httpx2.Response) -> float | None:
    """The seconds that a busy server asks us to wait, given as a number or as a date."""
    value = response.headers.get("retry-after", "").strip()
    if response.status_code not in (429, 503) or not value:
        return None
    try:
        is_number = value.replace(".", "", 1).isdigit()
        wait = float(value) if is_number else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return min(max(wait, 0), _LONGEST_RETRY_AFTER)
