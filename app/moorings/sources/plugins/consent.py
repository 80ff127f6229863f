"""Builds the Connect now prompt, and turns the answers to it into the text of a settings entry."""

import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from moorings.base.visible_text import visible_line
from moorings.secrets.spotting import looks_secret
from moorings.settings.model import UNCONFINED, ServerSettings
from moorings.settings.parsing import parse_server
from moorings.settings.references import referenced
from moorings.settings.trust import trust_of
from moorings.setup.inputs import Answers, Input
from moorings.sources.plugins.entries import default_of, for_people, is_agreed, preview
from moorings.sources.plugins.formats.servers import is_loopback
from moorings.sources.plugins.model import (
    PROJECT,
    OfferedServer,
    Placeholder,
    PluginServer,
    escape,
    parse,
    render,
)
from moorings.sources.plugins.plugin_servers import holder_of, preferred_name
from moorings.sources.plugins.store import InstalledPlugin

_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


def offer(
    plugin: InstalledPlugin, server: PluginServer, settings: ServerSettings, others: list[str]
) -> OfferedServer:
    """`others` are the names of all other connectors."""
    record = plugin.record.servers.get(server.key)
    changed = record and record.agreed and not is_agreed(plugin, server)
    shown, is_local = preview(plugin, server), server.transport == "stdio"
    return OfferedServer(
        key=server.key,
        name=settings.name,
        where="Runs on this computer" if is_local else _destination(server),
        preview=shown,
        inputs=tuple(key for key in plugin.manifest.inputs if key in server.input_keys),
        on=not record or record.options.get("enabled") is not False,
        before=record.shown if record and changed else "",
        clash=holder_of(preferred_name(plugin.name, server.key), others) or "",
        overrides=bool(record and record.overrides),
        caution=caution(server, shown),
        reach=reach_of(record.options.get("sandbox") if record else None) if is_local else "",
        trust=trust_of(settings),
    )


def reach_of(written: object) -> str:
    rules = parse_server("", {"command": "-", "sandbox": written or written == {}}).sandbox
    return visible_line(rules.summary) if rules else UNCONFINED


def caution(server: PluginServer, shown: str) -> str:
    address = shown.partition("\n")[0]
    if server.cwd == (PROJECT,):
        return (
            "It starts in whichever project your app has open, and may run that project’s own "
            "code. Each app gets its own copy."
        )
    if server.transport != "stdio" and address.startswith("http:") and not is_loopback(address):
        return "It does not use https, so others on your network can read along."
    if "client_id" in server.settings.get("oauth", {}):
        return (
            "It signs in as an OAuth client that the plugin names. Connect only if that client is "
            "yours to use, and not one that was registered for another app."
        )
    return ""


def as_asked(plugin: InstalledPlugin, wanted: Input, sources: Mapping[str, str | None]) -> Input:
    """An input with its default and its earlier answer. `sources` says where variables are set."""
    earlier = plugin.record.answers.get(wanted.key)
    found_in = sources.get(wanted.key) if wanted.kind == "variable" else None
    default = tuple(for_people(each).strip() for each in default_of(plugin, wanted.key))
    wanted = replace(wanted, default=default, strict=False, found_in=found_in)
    if wanted.kind == "variable" and earlier in (None, [f"${{{wanted.key}}}"]):
        return replace(wanted, granted=found_in is not None)
    if earlier and (wanted.secret or referenced({"": earlier}) & set(plugin.record.secrets)):
        return replace(wanted, has_secret=True)
    return replace(wanted, given=default if earlier is None else tuple(map(for_people, earlier)))


def _destination(server: PluginServer) -> str:
    start = server.url[0] if isinstance(server.url[0], str) else ""
    # A host is only known if nothing that is filled in later can add to it.
    if len(server.url) == 1 or start.count("/") >= 3:
        try:
            return f"Sends requests to {visible_line(urlsplit(start).hostname or start)}"
        except ValueError:
            pass
    return "Sends requests to the address below"


def as_entry_text(
    plugin: InstalledPlugin, wanted: Input, answers: Answers, secrets: dict[str, str]
) -> list[str]:
    """An input's answer, or else what it had. `secrets` gains what must go to the keyring."""
    if wanted.key in answers:
        return [_accept(plugin, wanted, each, secrets) for each in answers[wanted.key]]
    earlier, grant = plugin.record.answers.get(wanted.key), [f"${{{wanted.key}}}"]
    if wanted.kind != "variable":
        return default_of(plugin, wanted.key) if earlier is None else earlier
    if earlier not in (None, grant):
        return earlier or []
    # If it is not set yet, its connector will name it, and the others can start.
    return grant if wanted.required or wanted.granted else []


def _accept(plugin: InstalledPlugin, wanted: Input, value: str, secrets: dict[str, str]) -> str:
    # What the plugin itself suggested is its text, even when it comes back through a form.
    for default in default_of(plugin, wanted.key):
        if value == for_people(default).strip():
            return default
    if value in wanted.choices:
        return escape(value)
    suggested = " ".join(map(for_people, default_of(plugin, wanted.key)))
    template = parse(
        value,
        lambda name: (
            (Placeholder("input", name),)
            if _NAME.fullmatch(name) and name not in suggested
            else None
        ),
    )
    has_variable = any(isinstance(part, Placeholder) for part in template)
    if has_variable and (len(template) == 1 or not wanted.secret):
        return render(template, lambda slot: f"${{{slot.key}}}")
    if wanted.secret or (wanted.kind in ("text", "variable") and looks_secret(wanted.key, value)):
        name = re.sub(r"[^A-Z0-9]+", "_", f"PLUGIN_{plugin.name}_{wanted.key}".upper())[:100]
        while name in secrets:
            name += "_"
        secrets[name] = value
        return f"${{{name}}}"
    return escape(value)
