"""Writes the set-up to one file, with no secret, no consent and no path of this home."""

import asyncio
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.request import url2pathname

from moorings.apps.entries.naming import free_name
from moorings.base.commands import command
from moorings.base.errors import ChangedError, MooringsError, NotFoundError, UsageError
from moorings.base.files import write_atomically
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject, as_object, dig
from moorings.connectors.manager import ConnectorManager
from moorings.connectors.renaming import former_names
from moorings.connectors.scope_merging import merge_scopes
from moorings.secrets.spotting import looks_secret
from moorings.settings.held_secrets import ITEM
from moorings.settings.keys import SERVERS
from moorings.settings.masking import Gap, mask
from moorings.settings.model import OPTIONS
from moorings.settings.parsing import read_config
from moorings.settings.references import referenced
from moorings.settings.variables import read_env_file
from moorings.setup.plan import digest_of
from moorings.sources.plugins.marketplaces.sources import written_listing
from moorings.sources.plugins.model import PLUGIN
from moorings.sources.plugins.service import Plugins
from moorings.sources.setups.file import as_text, own_entry, variables_in
from moorings.sources.setups.paths import paths_in, portable, portable_entry
from moorings.state.files import reason


@dataclass(frozen=True)
class ExportDraft:
    text: str  # the whole file
    connectors: tuple[str, ...]
    plugins: tuple[str, ...]
    secrets: tuple[str, ...]  # names
    warnings: tuple[str, ...]

    @property
    def digest(self) -> str:
        return digest_of(self.text)


@dataclass(frozen=True)
class Exporter:
    home: Home
    connectors: ConnectorManager
    plugins: Plugins

    @command
    async def draft(self, picked: list[str] | None = None, scopes: bool = True) -> ExportDraft:
        """`picked` has connectors' names, and `plugin:NAME` for a plugin. None is everything."""
        settings, installed = self.connectors.settings, self.plugins.installed
        if error := settings.error or installed.error:
            raise MooringsError(f"Nothing was exported. {error}")
        servers, document = settings.current.servers, settings.current.document
        every = [*servers, *(PLUGIN + name for name in installed.servers.views)]
        chosen = every if picked is None else [self._pick(name, every) for name in picked]
        warnings: list[str] = []
        entries, plugins = {}, {}
        for name in (each for each in every if each in chosen):
            if name not in servers:
                plugins[name.removeprefix(PLUGIN)] = await self._plugin(name.removeprefix(PLUGIN))
            elif problem := servers[name].error:
                warnings.append(f"{name} is left out. {problem}")
            else:
                entries[name] = own_entry(document, name)
        content: JsonObject = {SERVERS: entries, "plugins": plugins}
        if scopes:
            brought = (e["name"] for plugin in plugins.values() for e in plugin["servers"].values())
            merge_scopes(content, document, self._with_former_names([*entries, *brought]), ())
        known = await self._known_secrets(warnings)
        text = await asyncio.to_thread(self._text, content, known)
        secrets = read_config(text).value.get("secrets") or ()
        return ExportDraft(text, tuple(entries), tuple(plugins), tuple(secrets), tuple(warnings))

    @command
    async def save(
        self, file: Path, picked: list[str] | None, scopes: bool, shown_digest: str
    ) -> ExportDraft:
        """Write nothing but the very text that was shown."""
        draft = await self.draft(picked, scopes)
        if draft.digest != shown_digest:
            raise ChangedError.of(file.name)
        await asyncio.to_thread(self._write, file, draft.text)
        return draft

    def _pick(self, name: str, every: list[str]) -> str:
        """A plugin also goes by its own name, or by that of one of its connectors."""
        owner = self.plugins.installed.servers.owners.get(name)
        for meant in (name, PLUGIN + name, owner and PLUGIN + owner[0].name):
            if meant and meant in every:
                return meant
        raise NotFoundError.among("connector or plugin", name, every)

    def _with_former_names(self, names: list[str]) -> dict[str, str]:
        """A scope may still guard a connector under a name that it had."""
        ids = self.connectors.ids
        return {known: name for name in names for known in (*former_names(ids, name), name)}

    async def _plugin(self, name: str) -> JsonObject:
        record = self.plugins.installed.get(name).record
        prompt, source = await self.plugins.prompt(name), record.source
        answers = {
            each.key: list(each.given)
            for each in prompt.plan.inputs
            if each.given not in ((), each.default) and not referenced({"": each.given})
        }
        servers = {}
        for server in prompt.servers:
            options = record.servers[server.key].options if server.key in record.servers else {}
            kept = {k: v for k, v in options.items() if k in OPTIONS and not variables_in(v)}
            servers[server.key] = {"name": server.name, **kept}
        location = source.location
        if location.startswith("file://"):
            location = url2pathname(location.removeprefix("file://"))
        written = {
            "source": location,
            "subfolder": source.subfolder,
            "commit": record.commit or source.ref,
            "answers": answers,
            "skills_off": list(record.skills_off),
            "listing": record.listing and written_listing(record.listing, source),
        }
        off = {"skills": False} if record.skills is False else {}
        return {key: value for key, value in written.items() if value} | off | {"servers": servers}

    async def _known_secrets(self, warnings: list[str]) -> dict[str, str]:
        """Each value that must not be in the file, with the name that it has here, if any."""
        store = self.connectors.secrets.store
        env_file = await asyncio.to_thread(read_env_file, self.home.env_file)
        known = {
            value: name for name, value in env_file.values.items() if looks_secret(name, value)
        }
        try:
            for name in await store.names():
                if name != ITEM and (value := await store.get(name)):
                    known[value] = name
        except MooringsError as error:
            warnings.append(f"The file could not be compared with your stored secrets. {error}")
        return dict.fromkeys(self.connectors.services.redactor.secrets, "") | known

    def _text(self, content: JsonObject, known: Mapping[str, str]) -> str:
        entries = {name: portable_entry(each, self.home) for name, each in content[SERVERS].items()}
        content = portable(content | {SERVERS: {}}, self.home) | {SERVERS: entries}
        # What is part of a connector's name, such as a company's, cannot be kept from the reader.
        masked, values = mask(as_text(content), [e for e in known if e not in "\n".join(entries)])
        names = dict(_variable_names(values, known, referenced(content)))
        content = read_config(masked.filled({}, names.__getitem__)).value
        projects = list(as_object(dig(content, "moorings", "projects")))
        paths = paths_in([content.get(SERVERS), content.get("plugins"), projects])
        return as_text(content | {"secrets": variables_in(content.get(SERVERS)), "paths": paths})

    def _write(self, file: Path, text: str) -> None:
        if self.home.path.resolve() == file.resolve().parent and file.name in (
            "config.yaml",
            ".env",
        ):
            raise UsageError(f"{file.name} is in use by Moorings. Choose another name.")
        if file.is_dir() or not file.parent.is_dir():
            raise UsageError(f"{file} is not a place for a file. Name one in a folder that exists.")
        try:
            write_atomically(file, text.encode())
        except OSError as error:
            raise MooringsError(f"{file} could not be saved: {reason(error)}.") from None


def _variable_names(
    values: Mapping[Gap, str], known: Mapping[str, str], taken: Collection[str]
) -> Iterator[tuple[Gap, str]]:
    """One name for each value, so that it is asked for once."""
    names: dict[str, str] = {}
    for gap, value in values.items():
        if value not in names:
            names[value] = known.get(value) or free_name(
                gap.variable, {*taken, *names.values()}, "_"
            )
        yield gap, names[value]
