"""Other apps' settings in the throw-away user folder, and those apps starting our entry."""

import json
import os

from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS

from moorings.apps.known import APPS
from moorings.apps.machine import AppPaths
from tests.support.commands import RawApp
from tests.support.systems import WINDOWS

# Apps strip all but these. The last keeps a test away from the account's own keyring.
_KEPT = ("HOME", *(DEFAULT_INHERITED_ENV_VARS if WINDOWS else ()), "PYTHON_KEYRING_BACKEND")


def app_file(app):
    return AppPaths(os.environ).file_of(APPS[app])


def install_app(app, **servers):
    """For the apps that keep their servers in JSON."""
    file = app_file(app)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({APPS[app].key: servers}, indent=2) + "\n")
    return file


def servers_in(app):
    return json.loads(app_file(app).read_text())[APPS[app].key]


def start_app(app, name="moorings"):
    """Run exactly what the app's entry says."""
    entry = servers_in(app)[name]
    place = entry["args"].index("stdio")
    command = [entry["command"], *entry["args"][:place]]
    kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
    environment = {"PATH": os.defpath, **kept, **entry.get("env", {})}
    return RawApp(*entry["args"][place + 1 :], command=command, env=environment)
