"""Starts a server's sandbox, and keeps what each has tried to reach."""

import asyncio
import contextlib
import marshal
import os
import shutil
import socket
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import psutil

from moorings.base.environment import DESKTOP_VARIABLES
from moorings.base.errors import describe
from moorings.base.events import Changed, EventBus
from moorings.base.files import file_stem
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.base.launch import Launch
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.base.tasks import Tasks, to_the_end
from moorings.sandbox import launcher
from moorings.sandbox.contacts import Contacts, HostContacted, is_granted, with_named_port
from moorings.sandbox.folders import (
    Layout,
    Mount,
    data_file,
    identities,
    is_data_file,
    lay_out,
    mounts_of,
    paths_of,
)
from moorings.sandbox.mechanism import Mechanism, Request, Wrapper
from moorings.sandbox.network import PrivateNetwork
from moorings.sandbox.proxy import Proxy
from moorings.sandbox.runtimes import needed_by, of_program, own_python
from moorings.sandbox.systems import find_mechanism, why_not
from moorings.settings.hosts import HostRule, host_rules
from moorings.settings.model import ServerSettings
from moorings.state.connectors import ConnectorId, ConnectorStore, folder_of

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
_OURS_TO_RUN = ("installs", "runtimes")


@dataclass(frozen=True)
class Sandbox:
    """One that is ready for its server."""

    command: Launch  # starts the server inside
    mechanism: Mechanism
    layout: Layout
    granted: list[tuple[int, int] | None]

    async def has_moved(self) -> bool:
        """A mount follows a folder that was renamed, so only a look from outside can tell."""
        return await asyncio.to_thread(identities, self.layout.granted) != self.granted


@dataclass
class Sandboxes:
    home: Home
    ids: ConnectorStore
    environment: Mapping[str, str]
    events: EventBus
    gateway_port: Callable[[], int | None]
    # What npx or uvx would have read in the user's own home: the registry, above all.
    launcher_settings: Callable[[str, Mapping[str, str]], Mapping[str, str]]
    _contacts: dict[ConnectorId | None, Contacts] = field(
        default_factory=lambda: defaultdict(Contacts)
    )

    def private_home(self, server: ServerSettings) -> Path:
        """A plugin's server that takes over a connector's name does not get that one's files."""
        name = f"home-{file_stem(server.plugin)}" if server.plugin else "home"
        return folder_of(self.home, self.ids.get(server.name)) / name

    def refused(self, server: ServerSettings) -> list[str]:
        """The hosts that it was refused and still lacks, the latest first."""
        rules = self._contacts[self.ids.find(server.name)].since(0, allowed=False)
        return [str(each) for each in rules if not is_granted(each, server)]

    def blame(
        self, server: ServerSettings, text: str, began: float, cause: Cause | None = None
    ) -> Fault | None:
        """The fault `blocked`, if that is why something that began then has failed."""
        if server.sandbox is None:
            return None
        return self._contacts[self.ids.find(server.name)].blame(server, text, cause, began)

    def explain(self, server: ServerSettings, fault: Fault, began: float) -> Fault:
        if fault.remedy is Remedy.SANDBOX or fault.cause.needs_user:
            return fault
        return self.blame(server, fault.detail, began, fault.cause) or fault

    @contextlib.asynccontextmanager
    async def open(
        self, server: ServerSettings, command: Launch, warn: Callable[[str], None]
    ) -> AsyncIterator[Sandbox]:
        """Raises FaultError, so that a server that asks for a sandbox never starts without."""
        assert server.sandbox is not None
        mechanism = await asyncio.to_thread(_usable_mechanism, server)
        hosts, on_contact = host_rules(server.sandbox.hosts), partial(self._contacted, server)
        proxy = Proxy(hosts, self._users_own(server, command), on_contact, self.gateway_port)
        network = PrivateNetwork(hosts, on_contact) if mechanism.has_own_network else None
        self._contacts[self.ids.find(server.name)].needs_proxy = network is None
        files, tasks = contextlib.ExitStack(), Tasks()
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(to_the_end, files.close)
            stack.push_async_callback(proxy.close)
            try:
                port = network.proxy_port if network else None
                if network:
                    stack.callback(network.close)
                elif hosts:
                    listener = files.enter_context(socket.create_server(("127.0.0.1", 0)))
                    port = listener.getsockname()[1]
                    await proxy.serve_http(listener)
                layout, wrapper, plan = await to_the_end(
                    partial(self._prepare, server, command, mechanism, port, files)
                )
                ours, theirs = map(files.enter_context, socket.socketpair())
            except OSError as error:
                message = f"{launcher.CANNOT_CONFINE}: {describe(error)}."
                raise FaultError(Fault(Cause.EXITED, message, "Try again.")) from None

            async def hand_over() -> None:
                with contextlib.suppress(OSError):  # it has gone, and its own words say why
                    await _send(ours, plan | {"sockets": network.kinds if network else []})
                    if network:
                        made = [files.enter_context(await _receive(ours)) for _ in network.kinds]
                        await network.serve(made, proxy, warn)
                        ours.send(b"!")

            stack.push_async_callback(tasks.close)
            tasks.spawn(hand_over(), f"start the sandbox of {server.name}")
            argv = [*wrapper.argv, str(own_python()), "-I", "-S", launcher.__file__]
            fds = [theirs.fileno(), *wrapper.fds]
            outer = Launch([*argv, str(theirs.fileno())], {}, Path("/"), fds)
            granted = await asyncio.to_thread(identities, layout.granted)
            yield Sandbox(outer, mechanism, layout, granted)

    def _prepare(
        self,
        server: ServerSettings,
        command: Launch,
        mechanism: Mechanism,
        port: int | None,
        files: contextlib.ExitStack,
    ) -> tuple[Layout, Wrapper, JsonObject]:
        assert server.sandbox is not None
        env = {**self.launcher_settings(command.argv[0], self.environment), **command.env}
        command, private = replace(command, env=env), self.private_home(server)
        own = self._own_files(server, command)
        layout = lay_out(server.sandbox, own, private, self.home, self.environment)
        temporary = _temporary_folder(layout.home.with_name("tmp"), files)
        hosts = host_rules(server.sandbox.hosts)
        wrapper = mechanism.wrap(Request(layout, hosts, command.cwd, temporary, port, files))
        env = _environment(server, env, wrapper, port, tells_node=not mechanism.has_own_network)
        for path in paths_of(server.sandbox.write):
            if is_data_file(path, self.home):
                moved = str(data_file(path, self.home))
                env |= {name: moved for name, value in env.items() if Path(value) == path}
        is_at_home = command.cwd == Path.home() and not layout.shows(command.cwd)
        cwd = wrapper.home if is_at_home else command.cwd
        plan = {"argv": [*command.argv], "env": env, "cwd": str(cwd), "landlock": wrapper.landlock}
        return layout, wrapper, plan

    def _users_own(self, server: ServerSettings, command: Launch) -> Mapping[str, str]:
        """A plugin chose its own variables, so they name no proxy to use and no file to show."""
        return self.environment if server.plugin else command.env

    def _own_files(self, server: ServerSettings, command: Launch) -> list[Mount]:
        root = self.home.root.resolve()
        may_run = [(self.home.path / each).resolve() for each in _OURS_TO_RUN]
        argv = command.argv[:1] if server.plugin else command.argv
        needed = needed_by(argv, self._users_own(server, command), command.cwd)
        found = [
            each
            for each in mounts_of(needed)
            if not each.real.is_relative_to(root) or not {*each.real.parents}.isdisjoint(may_run)
        ]
        found += mounts_of([*of_program(own_python(), {}), Path(launcher.__file__)])
        if server.plugin_folders:
            code, data = server.plugin_folders
            data.mkdir(parents=True, exist_ok=True)
            found += [*mounts_of([code]), *mounts_of([data], writable=True)]
        return found

    def _contacted(
        self, server: ServerSettings, host: str, port: int | None, allowed: bool
    ) -> None:
        if (rule := HostRule.to(host, port)) is None:
            return
        rule = rule if port else with_named_port(rule, server)
        if self._contacts[self.ids.find(server.name)].note(rule, allowed):
            if server.record or not allowed:  # a host may be part of what was asked
                self.events.publish(HostContacted(server.name, str(rule), allowed))
            if not allowed:
                self.events.publish(Changed(server.name))


def _usable_mechanism(server: ServerSettings) -> Mechanism:
    """Raises FaultError where this server cannot be confined. It blocks the first time."""
    if not (why := why_not(server)) and (mechanism := find_mechanism()):
        return mechanism
    message = f"It asks for a sandbox, and waits for you. {why}"
    fix = f"To run it with no sandbox: moorings sandbox off {server.name}"
    raise FaultError(Fault(Cause.CONSENT_REQUIRED, message, fix, Remedy.SANDBOX))


def _environment(
    server: ServerSettings,
    env: Mapping[str, str],
    wrapper: Wrapper,
    port: int | None,
    *,
    tells_node: bool,
) -> dict[str, str]:
    """Leave out what names the user's own folders, desktop and proxy."""
    kept = {
        name: value
        for name, value in env.items()
        if not name.lower().endswith("_proxy")
        and (name in server.endpoint.env or not (name[:4] == "XDG_" or name in DESKTOP_VARIABLES))
    }
    places = {"HOME": wrapper.home, "TMPDIR": wrapper.temporary}
    if server.plugin_folders:  # its own folder cannot be written to
        places["UV_PROJECT_ENVIRONMENT"] = wrapper.home / ".venv"
    kept |= {name: str(path) for name, path in places.items() if name not in server.endpoint.env}
    if port:
        kept |= dict.fromkeys(_PROXY_VARIABLES, f"http://127.0.0.1:{port}")
    if port and tells_node:
        kept |= {"NODE_USE_ENV_PROXY": "1", "RES_OPTIONS": "use-vc"}
    return kept


def _temporary_folder(parent: Path, files: contextlib.ExitStack) -> Path:
    """It also deletes those that a host left behind when it was killed."""
    parent.mkdir(exist_ok=True)
    for old in parent.glob("[0-9]*-*"):
        if not psutil.pid_exists(int(old.name.partition("-")[0])):
            shutil.rmtree(old, ignore_errors=True)
    made = tempfile.TemporaryDirectory(None, f"{os.getpid()}-", parent, ignore_cleanup_errors=True)
    return Path(files.enter_context(made))


async def _send(channel: socket.socket, plan: JsonObject) -> None:
    data = marshal.dumps(plan)
    channel.setblocking(False)
    await asyncio.get_running_loop().sock_sendall(channel, b"%d\n" % len(data) + data)


async def _receive(channel: socket.socket) -> socket.socket:
    if sys.platform == "win32":
        raise OSError("Windows cannot pass sockets this way")
    loop, is_readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(channel, is_readable.set)
    try:
        await is_readable.wait()
    finally:
        loop.remove_reader(channel)
    if not (fds := socket.recv_fds(channel, 1, 1)[1]):
        raise ConnectionError("the launcher sent no socket")
    os.set_inheritable(fds[0], False)
    return socket.socket(fileno=fds[0])
