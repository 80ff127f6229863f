"""One sign-in, from the user's click to stored tokens."""

import asyncio
from collections.abc import Callable

from mcp.client import oauth

from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.connections.oauth.accounts import Accounts
from moorings.connections.oauth.browser import sign_in_by_browser
from moorings.connections.oauth.device import sign_in_by_device
from moorings.connections.oauth.faults import explain, repair_for
from moorings.connections.oauth.invitation import (
    OTHER_APPS_CLIENTS,
    Invitation,
    RepairableError,
    sign_in_fault,
)
from moorings.settings.model import ServerSettings


async def sign_in(
    accounts: Accounts, server: ServerSettings, invite: Callable[[Invitation], None]
) -> None:
    """`server` has its variables filled in. Raises FaultError. To cancel, cancel the task."""
    account, record = await accounts.prepare(server), accounts.record(server.name)
    options, port = account.options, 0
    if owner := OTHER_APPS_CLIENTS.get(options.client_id or ""):
        app, service = owner
        message = f"Its OAuth client is {app}’s, and Moorings does not sign in as another app."
        fix = f"Add {service} from the catalog, which shows how to make a client of your own."
        raise FaultError(Fault(Cause.INVALID_SETTINGS, message, fix, Remedy.EDIT))
    try:
        async with asyncio.timeout(options.timeout):
            if options.client_id and not account.issuer:
                account.bind_to((await account.auth.discover()).authorization_server.issuer)
            if options.flow == "device":
                await sign_in_by_device(account, record, invite)
            else:
                port = await sign_in_by_browser(account, record, invite)
    except oauth.OAuthError as error:
        fault, repair = explain(error, server.name), repair_for(error)
        if repair and getattr(options, repair[1].key) != repair[1].value:
            raise RepairableError(fault, repair[1]) from None
        raise FaultError(fault) from None
    except TimeoutError:
        message = f"The sign-in was not finished within {options.timeout:g} s."
        raise FaultError(sign_in_fault(server.name, message)) from None
    await accounts.signed_in(server, account.issuer, port)
