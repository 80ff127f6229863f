"""Puts a connector in a sandbox once it has passed its check there, and says what is in force."""

import asyncio
import contextlib
import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from moorings.base.commands import Say, command, quietly
from moorings.base.errors import LogFailure, NotFoundError, UsageError
from moorings.base.jsontypes import JsonObject, as_object, one_or_many
from moorings.base.programs import program_name
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.connectors.manager import ConnectorManager
from moorings.installs.environment import registry_hosts
from moorings.sandbox.folders import clear_way, is_data_file, paths_named
from moorings.sandbox.runtimes import script_in
from moorings.sandbox.systems import find_mechanism, why_not
from moorings.settings.hosts import HostRule, addresses_in, host_rules, usual_form
from moorings.settings.model import SandboxRules, ServerSettings, can_be_granted
from moorings.settings.parsing import parse_server
from moorings.settings.references import referenced
from moorings.sources.catalog.answers import answers_of
from moorings.sources.catalog.drafting import grants_for
from moorings.sources.catalog.service import CatalogService

NOT_PASSED = "It did not pass in the sandbox, so nothing has changed."
_KEEPS_WHAT_IT_GETS = "It has the keys in its own settings, and whatever your apps send it."
_MAY_PLANT_CODE = "It can change files that other programs run, such as a project’s .git/hooks."


@dataclass(frozen=True)
class SandboxReport:
    """`moorings sandbox show`."""

    name: str
    enforced: bool
    by: str | None
    read: tuple[str, ...]
    write: tuple[str, ...]
    hosts: tuple[str, ...]
    wanted: bool  # its settings ask for one
    mechanism: str  # that it has, or would get
    unavailable: str  # why it can have none
    not_stopped: tuple[str, ...]
    refused: tuple[str, ...]  # hosts, since Moorings started
    home: str | None  # the private one


@dataclass(frozen=True)
class SandboxOffer:
    rules: SandboxRules  # those that it has, or else those that it seems to need
    is_profile: bool  # they are the catalog's
    report: SandboxReport


@dataclass(frozen=True)
class Sandboxing:
    connectors: ConnectorManager
    catalog: CatalogService

    @command
    async def show(self, name: str) -> SandboxReport:
        server, sandboxes = self._settings(name), self.connectors.services.sandboxes
        unavailable = await asyncio.to_thread(why_not, server)
        mechanism = None if unavailable else find_mechanism()
        wanted, rules = server.sandbox is not None, server.sandbox or SandboxRules()
        in_force = mechanism if wanted and not server.error else None
        return SandboxReport(
            name=name,
            enforced=in_force is not None,
            by=in_force.name if in_force else None,
            read=tuple(filter(can_be_granted, rules.read)),
            write=tuple(filter(can_be_granted, rules.write)),
            hosts=tuple(filter(None, map(usual_form, rules.hosts))),
            wanted=wanted,
            mechanism=mechanism.title if mechanism else "",
            unavailable=unavailable,
            not_stopped=await self.not_stopped(rules) if in_force else (),
            refused=tuple(map(self.connectors.services.redactor.text, sandboxes.refused(server))),
            home=str(sandboxes.private_home(server)) if in_force else None,
        )

    async def not_stopped(self, rules: SandboxRules) -> tuple[str, ...]:
        """What a sandbox with these rules would leave open on this computer."""
        mechanism = await asyncio.to_thread(find_mechanism)
        # What a variable holds is not known here, so the most open kind of host stands in.
        hosts = host_rules("*" if "${" in each else each for each in rules.hosts)
        gaps = mechanism.gaps(hosts) if mechanism else []
        return (*gaps, *([_MAY_PLANT_CODE] if rules.write else []), _KEEPS_WHAT_IT_GETS)

    async def offer(self, name: str) -> SandboxOffer:
        server, report = self._settings(name), await self.show(name)
        if server.sandbox is not None:
            return SandboxOffer(server.sandbox, False, report)
        entry = self.catalog.catalog.match(server)
        profile = SandboxRules()
        if entry and entry.sandbox:
            answers = answers_of(entry, server, self.catalog.answers.of.get(name))
            profile = await asyncio.to_thread(grants_for, entry, answers or {})
            if server.catalog and (answers is not None or not entry.inputs):
                return SandboxOffer(profile, True, report)
            # Not our install, so its data is wherever its own settings say.
            elsewhere = tuple(each for each in profile.write if "${mooringsHome}" not in each)
            profile = replace(profile, write=elsewhere)
        named = await self._named_in_settings(server)
        return SandboxOffer(profile + named, bool(entry and entry.sandbox), report)

    async def offer_if_there(self, name: str) -> SandboxOffer | None:
        """For a panel, whose connector may be renamed or removed at any moment."""
        with contextlib.suppress(NotFoundError):
            return await self.offer(name)
        return None

    @command
    async def turn_on(
        self, name: str, more: SandboxRules, check: bool = True, progress: Say = quietly
    ) -> SandboxReport:
        """With what it is offered, and `more`."""
        return await self.confine(name, (await self.offer(name)).rules + more, check, progress)

    async def confine(
        self, name: str, rules: SandboxRules, check: bool = True, progress: Say = quietly
    ) -> SandboxReport:
        """With `check`, nothing changes unless a copy passes its health call in there."""
        server, rules = self._settings(name), _checked(rules)
        if why := await asyncio.to_thread(why_not, server):
            raise UsageError(why)
        if server.sandbox is None:
            private = self.connectors.services.sandboxes.private_home(server)
            with LogFailure(f"copy what npx had kept for “{name}”", OSError):
                await asyncio.to_thread(_copy_from_npx, server, private)
        if check and not server.held:  # a plugin's server is not tried until it is confirmed
            error = parse_server(name, server.entry | {"sandbox": rules.as_json()}).error
            trial = replace(server, sandbox=rules, enabled=True, error=error)
            log = self.connectors.pool.get(name).log
            if fault := await self.catalog.try_out(trial, log, progress, "Checking it in there"):
                raise FaultError(_not_passed(fault, name))

        def write(entry: JsonObject) -> None:
            if entry.get("sandbox") != rules.as_json():
                entry["sandbox"] = rules.as_json()

        await self.connectors.change_entry(name, write)
        return await self.show(name)

    @command
    async def turn_off(self, name: str) -> SandboxReport:
        """Its private home stays, until the connector is deleted."""
        self._settings(name)
        await self.connectors.set_option(name, "sandbox", None)
        return await self.show(name)

    @command
    async def allow(self, name: str, host: str) -> SandboxReport:
        if self._settings(name).sandbox is None:
            raise UsageError(f"“{name}” has no sandbox, so it can reach any host already.")
        (host,) = _checked(SandboxRules(hosts=(host,))).hosts

        def add(entry: JsonObject) -> None:
            rules = as_object(entry.get("sandbox"))
            hosts = [*one_or_many(rules.get("hosts"))]
            entry["sandbox"] = rules | {"hosts": hosts if host in hosts else [*hosts, host]}

        await self.connectors.change_entry(name, add)
        return await self.show(name)

    def _settings(self, name: str) -> ServerSettings:
        return self.connectors.pool.get(name).settings

    async def _named_in_settings(self, server: ServerSettings) -> SandboxRules:
        """A plugin chose its own settings, so it is offered no folder that they name."""
        services, endpoint = self.connectors.services, server.endpoint
        if not server.held:
            with contextlib.suppress(FaultError):
                endpoint = (await services.variables.resolve(server)).endpoint

        def look() -> SandboxRules:
            script, home = script_in(endpoint.args, Path.home()), services.home
            named = [each for each in paths_named(endpoint) if each != script and not server.plugin]
            named = [each for each in named if not each.is_relative_to(home.root)]
            data = [e for e in map(Path, endpoint.env.values()) if is_data_file(e, home)]
            in_project = "workspaceFolder" in referenced(server.entry)
            folders = [
                str(e) for e in named if e.is_dir() and not (in_project and e == Path.home())
            ]
            folders += [f"${{mooringsHome}}/{each.name}" for each in data]
            urls = addresses_in(endpoint.args, endpoint.env)
            hosts = sorted(str(HostRule.to(each.host, each.port) or "") for each in urls)
            hosts += registry_hosts(endpoint.command, services.environment)
            return SandboxRules(
                tuple(str(each) for each in named if each.is_file()),
                (*folders, *(["${workspaceFolder}"] if in_project else [])),
                tuple(e for e in map(usual_form, hosts) if e and services.redactor.text(e) == e),
            )

        return await asyncio.to_thread(look)


def _checked(rules: SandboxRules) -> SandboxRules:
    for folder in (*rules.read, *rules.write):
        if not can_be_granted(folder):
            raise UsageError(f"“{folder}” is not a folder’s full path.")
    for host in rules.hosts:
        if not usual_form(host):
            example = "api.example.com, *.example.org or 127.0.0.1:5432"
            raise UsageError(f"“{host.rpartition('@')[2]}” is not a host, such as {example}.")
    return SandboxRules() + replace(rules, hosts=tuple(map(usual_form, rules.hosts)))


def _not_passed(fault: Fault, name: str) -> Fault:
    fix = f"Grant what it lacks. To go ahead with no check: moorings sandbox on {name} --no-check"
    if fault.remedy is Remedy.ALLOW_HOST:
        fix = f"If it should, run: moorings sandbox on {name} --host {fault.host}"
    elif fault.remedy is Remedy.SANDBOX or fault.cause is Cause.BLOCKED:
        fix = fault.fix
    return replace(fault, fix=f"{NOT_PASSED} {fix}")


def _copy_from_npx(server: ServerSettings, private: Path) -> None:
    """A server that npx runs may keep its data beside its code, as Memory does."""
    if program_name(server.endpoint.command) != "npx":
        return
    for project in Path.home().glob(".npm/_npx/*/package.json"):
        with contextlib.suppress(ValueError):
            names = as_object(as_object(json.loads(project.read_bytes())).get("dependencies"))
            if any(f"{word}@".startswith(f"{e}@") for e in names for word in server.endpoint.args):
                copy = clear_way(private, project.parent.relative_to(Path.home()))
                if not os.path.exists(copy):
                    shutil.copytree(project.parent, copy, symlinks=True)
