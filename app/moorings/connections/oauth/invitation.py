"""What a front end shows when a sign-in is needed, and while it waits for the user."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from moorings.base.errors import MooringsError, UsageError
from moorings.base.status import Cause, Fault, FaultError, Remedy

KEY_NAME = "MOORINGS_SIGN_IN_KEY"  # the secret that encrypts all tokens
# These come along in plugins and in other apps' settings. The service would show the other's name.
OTHER_APPS_CLIENTS = {
    "1601185624273.8899143856786": ("Claude", "Slack"),
    "3660753192626.8903469228982": ("Cursor", "Slack"),
}

_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Invitation:
    url: str  # to open in a browser
    listener: str = ""  # the host and port on this machine that await the browser's last address
    code: str = ""  # to type in the browser, in the device flow


@dataclass(frozen=True)
class Offer:
    """An `oauth` setting that would repair a sign-in. Only the user may turn it on."""

    key: str
    value: str | bool
    title: str
    about: str


class RepairableError(FaultError):
    def __init__(self, fault: Fault, offer: Offer) -> None:
        super().__init__(fault)
        self.offer = offer


def sign_in_fault(name: str, message: str, detail: str = "") -> Fault:
    fix = f"Sign in, or run: moorings login {name}"
    return Fault(Cause.SIGN_IN_REQUIRED, message, fix, Remedy.SIGN_IN, detail)


def bring_back(invitation: Invitation, address: str) -> None:
    """Make the last request of a browser that is on another machine. This blocks."""
    import http.client  # every command loads this module

    try:
        parts = urlsplit(address.strip())
    except ValueError:
        parts = urlsplit("")
    listener = http.client.HTTPConnection(invitation.listener, timeout=_PATIENCE_SECONDS)
    try:
        listener.request("GET", quote(f"/{parts.path.lstrip('/')}?{parts.query}", "/?&=%+"))
        status = listener.getresponse().status
    except (OSError, http.client.HTTPException):
        raise MooringsError("This sign-in is no longer waiting. Start again.") from None
    finally:
        listener.close()
    if status != 200:
        raise UsageError(
            "That is not the address that this sign-in ended on. Copy all of it from the "
            "browser's address bar."
        )
