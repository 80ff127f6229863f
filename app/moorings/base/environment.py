"""One environment, however Moorings was started.

A Dock or menu gives a bare PATH, and AI apps strip nearly everything, so what is missing is
filled in from the login shell and the desktop session.
"""

import asyncio
import os
import re
import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from moorings.base.home import STARTED_BY
from moorings.system import system

SHELL_SECONDS = 5.0  # servers wait for this
SLOW_SHELL_SECONDS = 60.0  # nothing waits for a second try

DESKTOP_VARIABLES = frozenset(
    {"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"}
    | {"XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE"}
)
NETWORK_VARIABLES = frozenset(
    {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}
    | {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"}
)
_SHELL_BOOKKEEPING = frozenset({"_", "PWD", "OLDPWD", "SHLVL", "PS1", "LC_CTYPE"})
SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_VERSION = re.compile(r"\d+(?:\.\d+)+")


@dataclass(frozen=True)
class Environment:
    values: Mapping[str, str]
    origins: Mapping[str, str]  # "inherited", "login shell" or "desktop"
    shell_was_slow: bool = False  # so its variables are missing

    def apply(self) -> None:
        """Set what libraries in this process read for themselves: the keyring's bus, proxies."""
        for name, value in self.values.items():
            if name.upper() in DESKTOP_VARIABLES or name.upper() in NETWORK_VARIABLES:
                os.environ.setdefault(name, value)
        os.environ.update(in_place_of_socks(os.environ))


def in_place_of_socks(values: Mapping[str, str]) -> dict[str, str]:
    """Proxy tools set a SOCKS `all_proxy` beside `https_proxy`. It stops Python's HTTP clients."""
    usable = values.get("https_proxy") or values.get("HTTPS_PROXY") or ""
    if not usable or usable.lower().startswith("socks"):
        return {}
    names = ("all_proxy", "ALL_PROXY")
    return {name: usable for name in names if values.get(name, "").lower().startswith("socks")}


class HostEnvironment(dict[str, str]):
    """The core's variables: at first the inherited ones, and all of them once `complete` is set."""

    def __init__(self) -> None:
        super().__init__(os.environ)
        self.origins: Mapping[str, str] = {}
        self.complete = asyncio.Event()
        self.shell_was_slow = False
        self.ask_again = asyncio.Event()

    async def load(self) -> None:
        self._take(await load_environment(SHELL_SECONDS))

    async def wait_for_slow_shell(self) -> None:
        """Ask it again now, with more patience, and after that whenever `ask_again` is set."""
        while (found := await load_environment(SLOW_SHELL_SECONDS)).shell_was_slow:
            await self.ask_again.wait()
            self.ask_again.clear()
        self._take(found)

    def _take(self, found: Environment) -> None:
        found.apply()
        self.update(found.values)
        self.origins, self.shell_was_slow = found.origins, found.shell_was_slow


async def until_complete(environment: Mapping[str, str]) -> None:
    """Wait for the login shell, which may say where the keyring, a proxy or an app's files are."""
    if isinstance(environment, HostEnvironment):
        await environment.complete.wait()


async def load_environment(shell_seconds: float = SHELL_SECONDS) -> Environment:
    unwanted = threading.Event()
    try:
        return await asyncio.to_thread(_gather, shell_seconds, unwanted)
    finally:
        unwanted.set()  # or quitting would wait for the shell


def _gather(shell_seconds: float, unwanted: threading.Event) -> Environment:
    values = dict(os.environ)
    origins = dict.fromkeys(values, "inherited")

    def fill(found: Mapping[str, str], origin: str) -> None:
        for name in found.keys() - values.keys() - _SHELL_BOOKKEEPING:
            values[name], origins[name] = found[name], origin

    from_terminal = system.is_terminal(0)  # then a shell has set everything up already
    if from_terminal or not system.has_login_shell:
        return Environment(values, origins)
    fill(system.session_variables(DESKTOP_VARIABLES, values, values.get(STARTED_BY, "")), "desktop")
    inherited, guesses = _split_guesses(values.get("PATH", os.defpath))
    # Without the guesses, since nvm keeps whichever of its versions is on the PATH already.
    known = values | {"PATH": os.pathsep.join(inherited)}
    shell = system.ask_login_shell(known, shell_seconds, unwanted)
    fill(shell or {}, "login shell")
    path = _merge_paths(inherited, (shell or {}).get("PATH", ""), guesses)
    if path != values.get("PATH", ""):
        values["PATH"], origins["PATH"] = path, "login shell"
    return Environment(values, origins, shell_was_slow=shell is None)


def _split_guesses(path: str) -> tuple[list[str], list[str]]:
    """Some apps add the folder of every Node version that they find. Give those newest first."""
    folders = list(dict.fromkeys(filter(None, path.split(os.pathsep))))
    families = Counter(_VERSION.sub("*", folder) for folder in folders)
    guesses = [each for each in folders if families[_VERSION.sub("*", each)] > 1]
    guesses.sort(key=lambda each: [*map(int, re.findall(r"\d+", each))], reverse=True)
    return [each for each in folders if each not in guesses], guesses


def _merge_paths(inherited: list[str], shell: str, guesses: list[str]) -> str:
    """The user's own folders, then those that only our starter gave, then the system's."""
    from_shell = shell.split(os.pathsep)
    own = next((n for n, each in enumerate(from_shell) if each in SYSTEM_FOLDERS), len(from_shell))
    only_inherited = [folder for folder in inherited if folder not in from_shell]
    merged = [*from_shell[:own], *only_inherited, *from_shell[own:], *guesses]
    return os.pathsep.join(dict.fromkeys(filter(None, merged)))
