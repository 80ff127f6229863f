"""The environment for npm and uv: the user's registry, proxy, CA and cache, and no more."""

import configparser
import contextlib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from moorings.base.programs import NODE_LAUNCHERS, program_name
from moorings.connections.local.launch import child_environment
from moorings.sandbox.runtimes import own_python

_UV_SETTINGS = re.compile(
    r"NETRC|UV_(INDEX(_\w+)?|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|INSECURE_HOST|OFFLINE"
    r"|KEYRING_PROVIDER|CACHE_DIR|NO_CACHE|CONFIG_FILE|NO_CONFIG|HTTP_\w+|NATIVE_TLS|SYSTEM_CERTS)"
)


def npm_environment(host: Mapping[str, str], node: str) -> dict[str, str]:
    own = {name: value for name, value in host.items() if name.lower().startswith("npm_config_")}
    chosen = next((own[name] for name in own if name.lower() == "npm_config_userconfig"), None)
    with contextlib.suppress(OSError):
        npmrc = Path(chosen or _user_folder(host) / ".npmrc").read_text("utf-8", "replace")
        # The usual way to give npm a private registry's token.
        own |= {name: host[name] for name in re.findall(r"\$\{(\w+)\??\}", npmrc) if name in host}
    own["PATH"] = os.pathsep.join([os.path.dirname(node), host.get("PATH", os.defpath)])
    return child_environment(host, own)


def uv_environment(host: Mapping[str, str]) -> dict[str, str]:
    own = {name: value for name, value in host.items() if _UV_SETTINGS.fullmatch(name)}
    if "UV_NATIVE_TLS" not in own:
        own.setdefault("UV_SYSTEM_CERTS", "true")  # where a company's own CA is
    # uv ignores pip's settings, but those are where most people have named their mirror.
    pip = _pip_settings(host)
    if "index-url" in pip and not _uv_has_index(host):
        own["UV_DEFAULT_INDEX"] = pip["index-url"]
    if "cert" in pip and "SSL_CERT_FILE" not in host:
        own["SSL_CERT_FILE"] = os.path.expanduser(pip["cert"])
    return child_environment(host, own)


def _uv_has_index(host: Mapping[str, str]) -> bool:
    folder = Path(host.get("APPDATA") or _config_folder(host))
    for file in (host.get("UV_CONFIG_FILE") or folder / "uv/uv.toml", "/etc/uv/uv.toml"):
        with contextlib.suppress(OSError, ValueError):
            settings = tomllib.loads(Path(file).read_text(encoding="utf-8"))
            if {"index", "index-url"} & {*settings, *settings.get("pip", ())}:
                return True
    return "UV_DEFAULT_INDEX" in host or "UV_INDEX_URL" in host


def _pip_settings(host: Mapping[str, str]) -> dict[str, str]:
    user = _user_folder(host)
    files = [Path("/etc/pip.conf"), user / ".pip/pip.conf"]
    files.append(_config_folder(host) / "pip/pip.conf")
    files.append(user / "Library/Application Support/pip/pip.conf")
    files += [
        Path(host[name]) / "pip/pip.ini" for name in ("PROGRAMDATA", "APPDATA") if name in host
    ]
    if chosen := host.get("PIP_CONFIG_FILE"):
        files = [] if chosen == os.devnull else [*files, Path(chosen)]
    parser = configparser.RawConfigParser(strict=False)
    for file in files:
        with contextlib.suppress(configparser.Error, UnicodeError):
            parser.read(file, encoding="utf-8-sig")
    found = {
        key.replace("_", "-"): value
        for section in ("global", "install")
        if parser.has_section(section)
        for key, value in parser.items(section)
    }
    from_variables = {"index-url": host.get("PIP_INDEX_URL"), "cert": host.get("PIP_CERT")}
    return {key: value for key, value in (*found.items(), *from_variables.items()) if value}


def _config_folder(host: Mapping[str, str]) -> Path:
    return Path(host.get("XDG_CONFIG_HOME") or _user_folder(host) / ".config")


def _user_folder(host: Mapping[str, str]) -> Path:
    return Path(host.get("USERPROFILE") or host.get("HOME") or Path.home())


def launcher_settings(program: str, host: Mapping[str, str]) -> dict[str, str]:
    """For npx or uvx in a sandbox, which hides the user's files: their registry, with no login."""
    found: dict[str, str] = {}
    if program_name(program) in NODE_LAUNCHERS:
        with contextlib.suppress(OSError):
            npmrc = (_user_folder(host) / ".npmrc").read_text("utf-8", "replace")
            pairs = re.findall(r"(?m)^\s*(registry|cafile)\s*=\s*(\S+)", npmrc)
            found = {f"npm_config_{key}": value for key, value in pairs}
        wanted = ("npm_config_registry", "npm_config_cafile")
        found |= {name.lower(): value for name, value in host.items() if name.lower() in wanted}
        found["npm_config_update_notifier"] = found["npm_config_audit"] = "false"
    elif program_name(program) in ("uvx", "uv"):
        names = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_SYSTEM_CERTS", "SSL_CERT_FILE")
        found = {name: value for name, value in uv_environment(host).items() if name in names}
        # The one Python that every sandbox can read, so uv need not download another.
        found["UV_PYTHON_SEARCH_PATH"] = os.pathsep.join([str(own_python().parent), os.defpath])
    return {name: re.sub(r"//[^/]*@", "//", value) for name, value in found.items()}


def registry_hosts(program: str, host: Mapping[str, str]) -> list[str]:
    """The registry that the user has set for npx or uvx. A default one is refused, and offered."""
    return [each for each in launcher_settings(program, host).values() if "://" in each]
