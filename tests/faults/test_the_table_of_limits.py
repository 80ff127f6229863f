"""docs/reference/limits.md says what the code does."""

import re
from importlib import import_module
from operator import attrgetter
from pathlib import Path

CONSTANTS = {
    "A message, from a server or an app": "base.json_limits:MAX_MESSAGE_BYTES",
    "Nesting of JSON or TOML": "base.json_limits:MAX_DEPTH",
    "Values in a message": "base.json_limits:MAX_VALUES",
    "Tools, prompts or resources of a server": "connections.limits:MAX_LISTED_ITEMS",
    "Servers in one of a project's own files": "apps.entries.scan:_MOST_IN_A_PROJECT_FILE",
    "Pages of a list": "connections.limits:MAX_PAGES",
    "A list, over all its pages": "connections.limits:MAX_LISTED_BYTES",
    "Rounds of questions in a call": "connections.limits:MAX_INPUT_ROUNDS",
    "Open questions from a server": "connections.request_router:_MAX_QUESTIONS_AT_ONCE",
    "Fields of a form that a server asks for": "server_requests.elicitation_and_roots:_MAX_FIELDS",
    "Replies that a server or an app has not read": "mcp_compat.streams:MAX_UNREAD_REPLIES",
    "Notifications that wait for an app": "gateway.outbox:MAX_WAITING",
    "Their size": "gateway.outbox:MAX_WAITING_BYTES",
    "A server's instructions": "gateway.instructions:_LONGEST",
    "Lines that a server logs in a tenth of a second": "connections.log:_MAX_WAITING_LINES",
    "A line of a server's log": "connections.log:_MAX_LINE_CHARACTERS",
    "A line of a server's stderr": "connections.local.stdio:_MAX_STDERR_LINE_BYTES",
    "Open connections of a sandboxed server": "sandbox.proxy:_MOST_CONNECTIONS",
    "A server's log": "connections.log:MAX_FILE_BYTES",
    "A request or a result in the history": "history.capping:MAX_CHARACTERS",
    "`config.yaml`": "settings.store:MAX_BYTES",
    "Nesting of YAML": "settings.yaml_edit.reading:MAX_DEPTH",
    "Values in YAML, with its aliases written out": "settings.yaml_edit.reading:MAX_VALUES",
    "`.env`": "settings.variables:_MAX_ENV_BYTES",
    "A connector's name": "settings.store:MAX_NAME_LENGTH",
    "A secret": "secrets.store:MAX_LENGTH",
    "Another app's settings file": "apps.files.documents:_MAX_BYTES",
    "Pasted settings": "sources.imports.snippets:_MAX_LENGTH",
    "A catalog entry's file": "sources.catalog.manifest:MAX_BYTES",
    "A plugin, downloaded or unpacked": "sources.plugins.unpacking:Limits.megabytes",
    "Files in a plugin": "sources.plugins.unpacking:Limits.files",
    "A path in a plugin": "sources.plugins.unpacking:_LONGEST_PATH",
    "One file's header in a plugin's tar archive": "sources.plugins.archives:_HEADER_BYTES",
    "A plugin's manifest or skill file": "sources.plugins.formats.files:MAX_TEXT_BYTES",
    "Servers in a plugin": "sources.plugins.formats.servers:MAX_SERVERS",
    "Skills in a plugin": "sources.plugins.formats.skills:MAX_SKILLS",
    "Commands in a plugin": "sources.plugins.formats.skills:MAX_SKILLS",
    "The list of skills that a model sees": "sources.plugins.skill_list:BUDGET_TOKENS",
    "A marketplace's index": "sources.plugins.marketplaces.indexes:MAX_INDEX_BYTES",
    "Plugins in a marketplace's index": "sources.plugins.marketplaces.indexes:MAX_ENTRIES",
}
UNITS = {"KiB": 2**10, "MiB": 2**20}


def value_of(place):
    module, name = place.split(":")
    value = attrgetter(name)(import_module(f"moorings.{module}"))
    return value * UNITS["MiB"] if name.endswith("megabytes") else value


def test_each_row_has_its_constants_value():
    page = (Path(__file__).parents[2] / "docs/reference/limits.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (.+?) \| ([\d,]+) ?(\w*) \|", page)
    stated = {
        what: int(number.replace(",", "")) * UNITS.get(unit, 1) for what, number, unit in rows
    }
    assert stated == {what: value_of(place) for what, place in CONSTANTS.items()}
