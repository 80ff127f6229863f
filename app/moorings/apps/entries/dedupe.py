"""Whether two entries run the same server, however differently they are written."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from moorings.apps.entries.values import as_text
from moorings.base.jsontypes import JsonObject
from moorings.base.programs import program_name, without_cmd
from moorings.base.status import Cause, FaultError
from moorings.secrets.spotting import extract_secrets
from moorings.settings.draft import Draft
from moorings.settings.model import ServerSettings
from moorings.settings.parsing import parse_server
from moorings.settings.references import map_strings
from moorings.settings.sharing import PROJECT_FOLDER
from moorings.settings.variables import Variables

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}]*)\}")


def outline(entry: JsonObject) -> str:
    """What an entry runs, with every variable and secret blanked."""
    plain, _ = extract_secrets("", _anywhere(entry))
    return _essence(map_strings(plain, lambda text: _VARIABLE.sub("*", text)))


def identity(draft: Draft) -> str:
    """Holds the secrets, since one server with two accounts is two entries. Never store it."""
    return _essence(_filled(_anywhere(draft.entry), draft.secrets))


async def find_twin(
    draft: Draft, servers: Iterable[ServerSettings], variables: Variables
) -> str | None:
    wanted = outline(draft.entry)
    for server in (each for each in servers if not each.error and outline(each.entry) == wanted):
        if _essence(_anywhere(server.entry)) == identity(draft):
            return server.name
        try:
            theirs = parse_server(draft.name, _filled(_anywhere(draft.entry), draft.secrets))
            ours = parse_server(server.name, _anywhere(server.entry))
            pair = [(await variables.resolve(each)).endpoint for each in (ours, theirs)]
            same = _essence(pair[0].as_json()) == _essence(pair[1].as_json())
        except FaultError as error:
            locked = error.fault.cause is Cause.KEYRING_UNAVAILABLE
            same = locked and _essence(server.entry) == _essence(draft.entry)
        if same:
            return server.name
    return None


def _anywhere(entry: JsonObject) -> JsonObject:
    """To an app, a server with no folder and one in the project's are the same."""
    return {key: each for key, each in entry.items() if (key, each) != ("cwd", PROJECT_FOLDER)}


def _filled(entry: JsonObject, secrets: Mapping[str, str]) -> Any:
    return map_strings(entry, lambda text: _VARIABLE.sub(lambda m: secrets.get(m[1], m[0]), text))


def _essence(entry: Mapping[str, Any]) -> str:
    words = without_cmd(
        [as_text(word) for word in (entry.get("command"), *(entry.get("args") or ()))]
    )
    if (program := program_name(words[0])) in ("npx", "uvx", "bunx", "docker"):
        rest = (word for word in words[1:] if word not in ("-y", "--yes"))
        words = [program, *(word.removesuffix("@latest") for word in rest)]
    env = {key: as_text(value) for key, value in (entry.get("env") or {}).items()}
    headers = {key.lower(): as_text(value) for key, value in (entry.get("headers") or {}).items()}
    url = as_text(entry.get("url")).rstrip("/")
    parts = [words, env, entry.get("cwd"), url, headers, entry.get("oauth") or None]
    return json.dumps(parts, sort_keys=True, default=str)
