"""The system's keyring, behind one small interface. Every call here blocks."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Protocol

from moorings.secrets.keychain import ACCOUNT, Keychain
from moorings.secrets.state import KeyringState, VaultError
from moorings.system import system
from moorings.system.interface import KEYCHAIN, SECRET_SERVICE

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend


class Vault(Protocol):
    part_size: int  # the most characters that one item takes

    def read(self, label: str) -> str | None: ...
    def write(self, label: str, value: str) -> None: ...
    def delete(self, label: str) -> None: ...


@contextlib.contextmanager
def open_vault(environment: Mapping[str, str], keychain: Keychain, prompt: bool) -> Iterator[Vault]:
    """Open the keyring afresh, so that one which appears later is found.

    The backend is named, never detected: detection would settle for a plain-text file.
    """
    backend = environment.get("PYTHON_KEYRING_BACKEND") or system.keyring_backend
    if backend != SECRET_SERVICE:
        from keyring.errors import KeyringLocked

        try:
            if backend == KEYCHAIN:
                keychain.backend = _load(backend)
                if prompt:
                    keychain.ask_again()
                yield keychain
            else:
                yield _LibraryVault(_load(backend))
        except KeyringLocked as error:
            raise VaultError(KeyringState.LOCKED, str(error)) from None
    else:
        from moorings.secrets.secret_service import open_secret_service

        with open_secret_service(environment, prompt) as vault:
            yield vault


def _load(name: str) -> "KeyringBackend":
    from keyring.core import load_keyring, recommended

    refusal = f"PYTHON_KEYRING_BACKEND names {name}, which is not a secure keyring."
    if name.startswith("keyrings.alt.") or any(w in name.lower() for w in ("plain", "chainer")):
        raise VaultError(KeyringState.MISSING, refusal)
    try:
        backend = load_keyring(name)
    except (ImportError, AttributeError, ValueError, RuntimeError) as error:
        raise VaultError(KeyringState.MISSING, f"{name} cannot be loaded: {error}") from None
    if not recommended(backend):
        raise VaultError(KeyringState.MISSING, refusal)
    return backend


class _LibraryVault:
    part_size = 640  # Windows takes 1,280 UTF-16 units, and a character can need two

    def __init__(self, backend: "KeyringBackend") -> None:
        self._backend = backend

    # The label is the service, because Windows keeps one item for each service.
    def read(self, label: str) -> str | None:
        return self._backend.get_password(label, ACCOUNT)

    def write(self, label: str, value: str) -> None:
        self._backend.set_password(label, ACCOUNT, value)

    def delete(self, label: str) -> None:
        if self.read(label) is not None:
            self._backend.delete_password(label, ACCOUNT)
