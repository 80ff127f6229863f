"""What a local server is started with: its program, its environment and its folder."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from moorings.base.bridge_protocol import PROFILE, VIA_GATEWAY
from moorings.base.environment import (
    DESKTOP_VARIABLES,
    NETWORK_VARIABLES,
    SYSTEM_FOLDERS,
    in_place_of_socks,
)
from moorings.base.home import Home
from moorings.base.launch import Launch
from moorings.base.programs import moorings_command, program_name
from moorings.base.status import Cause, Fault, FaultError, Remedy
from moorings.connections.local.containers import engine_variables
from moorings.settings.hosts import THIS_COMPUTER
from moorings.settings.model import Endpoint
from moorings.system import system

_BASELINE = frozenset(
    {"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TERM", "SHELL", "TMPDIR"}
    | {"ALLUSERSPROFILE", "APPDATA", "COMMONPROGRAMFILES", "COMMONPROGRAMFILES(X86)"}
    | {"COMMONPROGRAMW6432", "COMPUTERNAME", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA"}
    | {"NUMBER_OF_PROCESSORS", "OS", "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA"}
    | {"PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "PUBLIC", "SYSTEMDRIVE", "SYSTEMROOT"}
    | {"TEMP", "TMP", "USERDOMAIN", "USERNAME", "USERPROFILE", "WINDIR"}
)
# The session bus is the way to the keyring, so a server is not handed its address.
_PASSED = (_BASELINE | NETWORK_VARIABLES | DESKTOP_VARIABLES) - {"DBUS_SESSION_BUS_ADDRESS"}
_NODE_PROGRAMS = ("node", "npm", "npx")
_USUAL_FOLDERS = ("~/.local/bin", "/usr/local/bin", "/opt/homebrew/bin")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "env", "cmd", "powershell", "pwsh")
_OUR_NAME = "moorings"
_RUNS_BRIDGE = re.compile(
    r"""(?:^|[\s/\\"']|-m)mooringsw?(?:[-_.@=][^\s/\\"']*)?["']?"""
    r"""(?:\s+--profile[\s=]\S+)?\s+bridge(?:[\s"']|$)""",
    re.IGNORECASE,
)


def child_environment(host_env: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """The safe baseline, the user's proxy, certificate and display variables, and `own`."""
    passed = {
        name: value
        for name, value in host_env.items()
        if name.upper() in _PASSED or name.startswith("XDG_")
    }
    passed |= in_place_of_socks(passed)
    passed |= _proxy_for_node(passed | dict(own))
    return passed | {system.variable_name(name): value for name, value in own.items()}


def _proxy_for_node(env: Mapping[str, str]) -> dict[str, str]:
    """Node uses a proxy only when told to, fails on any but HTTP, and spares no loopback."""
    proxies = [v for k, v in env.items() if v and k.upper() in ("HTTP_PROXY", "HTTPS_PROXY")]
    if not proxies or not all(each.startswith(("http://", "https://")) for each in proxies):
        return {}
    name = "no_proxy" if "no_proxy" in env else "NO_PROXY"  # lower case wins
    if (spared := env.get(name) or env.get("NO_PROXY", "")) != "*":
        spared = ",".join(dict.fromkeys([*filter(None, spared.split(",")), *THIS_COMPUTER]))
    return {"NODE_USE_ENV_PROXY": "1", name: spared}


def find_program(name: str, env: Mapping[str, str]) -> str | None:
    """Look a program up on the child's PATH. `shutil.which` would use our own PATHEXT."""
    name = os.path.expanduser(name)
    folders = [""] if os.path.dirname(name) else [f for f in _path_of(env) if f]
    if name in (*_NODE_PROGRAMS, "uv", "uvx"):
        folders += [os.path.expanduser(folder) for folder in _USUAL_FOLDERS]
    runnable = system.program_endings(env)
    # Beside `npx.cmd` lies `npx`, a shell script that Windows cannot run.
    endings = runnable if runnable and Path(name).suffix.lower() not in runnable else [""]
    for candidate in (os.path.join(f, name + ending) for f in folders for ending in endings):
        found = os.path.isfile(candidate) and (runnable or os.access(candidate, os.X_OK))
        if found and not system.is_placeholder(candidate):
            return os.path.abspath(candidate)
    return None


def plan_launch(endpoint: Endpoint, host_env: Mapping[str, str], workspace: Path | None) -> Launch:
    for_docker = engine_variables([endpoint.command, *endpoint.args], host_env)
    env = child_environment(host_env, for_docker | dict(endpoint.env))
    cwd = (workspace or Path.home()) / os.path.expanduser(endpoint.cwd or "")
    if not cwd.is_dir():
        message = f"The folder {cwd} does not exist."
        fix = "Choose another working folder."
        raise FaultError(Fault(Cause.INVALID_SETTINGS, message, fix, Remedy.EDIT, setting="cwd"))
    command = os.path.expanduser(endpoint.command)
    if os.path.dirname(command):
        command = str(cwd / command)
    program = find_program(command, env) or _own_uv(command)
    if program is None:
        raise FaultError(_not_found(command, env))
    env["PATH"] = _path_for(program, env, was_named=not os.path.dirname(command))
    return Launch([program, *endpoint.args], env, cwd)


def _path_for(program: str, env: Mapping[str, str], *, was_named: bool) -> str:
    """Scripts such as npx look for their interpreter on PATH, and it usually lies beside them.

    The user's order stays for a program that was found by it, and for one that only starts others.
    """
    folder, folders, name = os.path.dirname(program), _path_of(env), program_name(program)
    is_shared = name in _SHELLS or (folder in SYSTEM_FOLDERS and name not in _NODE_PROGRAMS)
    goes_last = is_shared or (was_named and folder in folders)
    return os.pathsep.join(dict.fromkeys([*folders, folder] if goes_last else [folder, *folders]))


def _path_of(env: Mapping[str, str]) -> list[str]:
    return env.get("PATH", os.defpath).split(os.pathsep)


def _own_uv(command: str) -> str | None:
    """Moorings ships uv, so `uvx …` from a README works with nothing installed."""
    if command not in ("uv", "uvx"):
        return None
    import uv

    return find_program(command, {"PATH": os.path.dirname(uv.find_uv_bin())})


def _not_found(command: str, env: Mapping[str, str]) -> Fault:
    detail = "Looked in: " + ", ".join(_path_of(env))
    if command in _NODE_PROGRAMS:
        message = f"This server needs Node.js, and {command} was not found."
        fix = "Install Node.js, then try again."
        return Fault(Cause.COMMAND_NOT_FOUND, message, fix, Remedy.GET_NODE, detail)
    if any(system.is_placeholder(os.path.join(folder, command)) for folder in _path_of(env)):
        message = f"The program “{command}” needs Apple’s developer tools, which are missing."
        fix = "Run `xcode-select --install` in Terminal, then try again."
    elif os.path.dirname(command) and os.path.exists(command):
        message = f"{command} is not a program that can be run."
        fix = "Make it executable, or put its interpreter in front."
    elif " " in command:
        message = f"The program “{command}” was not found."
        fix = "If that is a whole command line, move all but its first word to the arguments."
    else:
        message = f"The program “{command}” was not found."
        fix = "Install it, or give its full path."
    return Fault(Cause.COMMAND_NOT_FOUND, message, fix, Remedy.EDIT, detail)


def as_run_by(home: Home, endpoint: Endpoint) -> Endpoint:
    """Let `command: moorings` mean this installation, and tell a bridge who started it."""
    env = dict(endpoint.env)
    if _RUNS_BRIDGE.search(" ".join([endpoint.command, *endpoint.args])):
        env |= {VIA_GATEWAY: "1", "MOORINGS_HOME": str(home.root), PROFILE: home.profile}
    if endpoint.command != _OUR_NAME:
        return replace(endpoint, env=env)
    if import_path := os.environ.get("PYTHONPATH"):  # this installation may rely on it
        env.setdefault("PYTHONPATH", import_path)
    program, *options = moorings_command()
    return replace(endpoint, command=program, args=(*options, *endpoint.args), env=env)
