"""The hosts that a sandbox grants, and the addresses that an entry's settings name."""

import contextlib
import ipaddress
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

WEB_PORTS = (80, 443)
_PORTS = {"http": 80, "https": 443, "postgres": 5432, "postgresql": 5432, "mysql": 3306}
_URL = re.compile(r"\b[a-z][\w+]*://\S+")
_NAME = re.compile(r"(?=.{1,253}$)([a-z0-9_-]{1,63}\.)*[a-z_][a-z0-9_-]{0,62}")
THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    is_https: bool = False


@dataclass(frozen=True)
class HostRule:
    host: str  # a name, an address, `*.example.org` or `*`
    port: int | None = None  # with none, it is the web's two

    @classmethod
    def parse(cls, text: str) -> "HostRule | None":
        """Take `host`, `host:port` or a URL. None if it is none of these."""
        text = text.strip().lower()
        if ip_address(text):
            return cls(str(ip_address(text)))
        try:
            parts = urlsplit(text if "://" in text else f"//{text}")
            host, port = (parts.hostname or "").removesuffix("."), parts.port
        except ValueError:
            return None
        if parts.scheme:
            return cls.to(host, port or _PORTS.get(parts.scheme))
        is_bare = parts.netloc == text and "@" not in text and port != 0
        is_host = host == "*" or is_host_name(host) or _NAME.fullmatch(host.removeprefix("*."))
        return cls(host, port) if is_bare and is_host else None

    @classmethod
    def to(cls, host: str, port: int | None) -> "HostRule | None":
        """The narrowest usual rule that lets this through."""
        return cls(host, None if port in WEB_PORTS else port) if is_host_name(host) else None

    @property
    def ports(self) -> tuple[int, ...]:
        return WEB_PORTS if self.port is None else (self.port,)

    def names(self, host: str) -> bool:
        """Whether it lists this very host, and not by a wildcard."""
        return host == self.host or (host in THIS_COMPUTER and self.host in THIS_COMPUTER)

    def allows(self, host: str, port: int | None) -> bool:
        """With no port, whether it allows any."""
        fits = self.names(host) or (self.host.startswith("*") and host.endswith(self.host[1:]))
        return fits and (port is None or port in self.ports)

    def __str__(self) -> str:
        if self.port is None:
            return self.host
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def host_rules(hosts: Iterable[str]) -> list[HostRule]:
    return list(dict.fromkeys(filter(None, map(HostRule.parse, hosts))))


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = ip_address(host)
    return address.is_loopback if address else host == "localhost"


def usual_form(host: str) -> str:
    """Of a granted host. It never has a password, and is empty for what is no host."""
    return host if "${" in host else str(HostRule.parse(host) or "")


def is_host_name(host: str) -> bool:
    return bool(_NAME.fullmatch(host) or ("%" not in host and ip_address(host)))


def addresses_in(args: Iterable[str], env: Mapping[str, str]) -> set[Address]:
    """Each URL, and each pair of variables such as DB_HOST and DB_PORT."""
    found = set()
    for url in _URL.findall("\n".join([*args, *env.values()])):
        with contextlib.suppress(ValueError):
            parts = urlsplit(url)
            if parts.hostname and (port := parts.port or _PORTS.get(parts.scheme)):
                found.add(Address(parts.hostname, port, parts.scheme == "https"))
    for name, host in env.items():
        written = env.get(f"{name.removesuffix('HOST')}PORT", "")
        if name.endswith("HOST") and re.fullmatch(r"[\w.-]+", host) and written.isdecimal():
            found.add(Address(host, int(written)))
    return found
