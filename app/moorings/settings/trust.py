"""How far a server is trusted, which `trust` and `confirm_every_call` say together."""

from typing import Literal

from moorings.base.jsontypes import JsonObject
from moorings.settings.model import ServerSettings

TrustLevel = Literal["full", "untrusted", "every_call"]


def trust_of(server: ServerSettings) -> TrustLevel:
    if server.confirm_every_call:
        return "every_call"
    return "full" if server.trusted else "untrusted"


def set_trust(entry: JsonObject, level: TrustLevel) -> None:
    """Both keys are written, since Hermes knows only `trust`."""
    if level == "full":
        entry.pop("trust", None)
    else:
        entry["trust"] = "untrusted"
    if level == "every_call":
        entry["confirm_every_call"] = True
    else:
        entry.pop("confirm_every_call", None)
