"""The Secret Service of Linux desktops: GNOME Keyring, KWallet or KeePassXC.

`keyring`'s own backend prompts whenever it meets a lock, so this uses the library beneath it.
"""

import contextlib
from collections.abc import Iterator, Mapping

import secretstorage
from jeepney.io.blocking import DBusConnection, open_dbus_connection  # type: ignore[import-untyped]
from secretstorage.defines import SS_PATH
from secretstorage.util import SERVICE_IFACE, DBusAddressWrapper, add_match_rules

from moorings.secrets.state import KeyringState, VaultError

_NO_DEFAULT = "There is no default keyring yet."


class SecretServiceVault:
    part_size = 64 * 1024

    def __init__(self, collection: secretstorage.Collection) -> None:
        self._collection = collection

    def read(self, label: str) -> str | None:
        item = next(self._collection.search_items(_attributes(label)), None)
        if item is None:
            return None
        value = item.get_secret().decode()
        self._collection.session = item.session  # or each read would negotiate a new session key
        return value

    def write(self, label: str, value: str) -> None:
        self._collection.create_item(label, _attributes(label), value.encode(), replace=True)

    def delete(self, label: str) -> None:
        for item in self._collection.search_items(_attributes(label)):
            item.delete()


@contextlib.contextmanager
def open_secret_service(
    environment: Mapping[str, str], prompt: bool
) -> Iterator[SecretServiceVault]:
    try:
        connection = open_dbus_connection(_bus_address(environment))
    except (OSError, ValueError, RuntimeError) as error:
        raise VaultError(KeyringState.MISSING, f"No D-Bus session: {error}") from None
    with contextlib.closing(connection):
        try:
            add_match_rules(connection)
            try:
                collection = default_collection(connection)
            except secretstorage.ItemNotFoundException:
                if not prompt:  # making one takes a prompt, as unlocking does
                    raise VaultError(KeyringState.LOCKED, _NO_DEFAULT) from None
                collection = secretstorage.create_collection(connection, "Default", "default")
            if prompt:
                collection.unlock()
            collection.ensure_not_locked()
            yield SecretServiceVault(collection)
        except (secretstorage.LockedException, secretstorage.PromptDismissedException):
            raise VaultError(KeyringState.LOCKED) from None
        except secretstorage.SecretServiceNotAvailableException as error:
            raise VaultError(KeyringState.MISSING, str(error)) from None


def default_collection(connection: DBusConnection) -> secretstorage.Collection:
    """Avoids two races in GNOME Keyring, whose source has them in both 42 and 50.

    It may serve a new client's first message before it has recorded that client, and then aborts.
    The list of collections needs no such record. And a path under `aliases/` is resolved on one
    thread while any new client replaces the aliases on another, so the real path is used.
    """
    DBusAddressWrapper(SS_PATH, SERVICE_IFACE, connection).get_property("Collections")
    return secretstorage.get_collection_by_alias(connection, "default")


def _bus_address(environment: Mapping[str, str]) -> str:
    if address := environment.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    if folder := environment.get("XDG_RUNTIME_DIR"):
        return f"unix:path={folder}/bus"
    raise VaultError(KeyringState.MISSING, "DBUS_SESSION_BUS_ADDRESS is not set.")


def _attributes(label: str) -> dict[str, str]:
    return {"application": "moorings", "service": label}
