"""Recognises why a server, its runtime or its launcher stopped, from its last error output."""

import re
from dataclasses import replace

from moorings.base.status import Cause, Fault, Remedy
from moorings.connections.diagnosis import errors, kinds
from moorings.connections.diagnosis.errors import Finding, error_line, first_match, lines_of

_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_WANTED = re.compile(
    r"required|requires|missing|not set|must be (set|provided)|please (provide|set)|^KeyError",
    re.IGNORECASE,
)
_NOT_A_SETTING = re.compile(r"^(ERR|MODULE)_|_(ERROR|FOUND|MISSING|REQUIRED)$")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|_PAT$")
_PATH = r"['\"]?(?<![\w/])(?P<name>(?:[A-Za-z]:)?[/\\~][^'\",]*?)['\"]?"


def _pattern(
    pattern: str, cause: Cause, message: str, fix: str, remedy: Remedy | str
) -> errors.Rule:
    """In place of a remedy, name the setting to edit."""
    button, setting = (remedy, "") if isinstance(remedy, Remedy) else (Remedy.EDIT, remedy)
    return pattern, Fault(cause, message, fix, button, setting=setting)


_NO_PACKAGE = ("There is no package named “{name}”.", "Check its spelling in the arguments.")
_NO_PATH = ("{name} does not exist, or cannot be opened.", "Correct the path in its arguments.")

# The first that matches wins, so the narrow ones come first.
_AT_EXIT = (
    _pattern(
        r"env: .?node.?: No such file|'\"?node\"?' is not recognized",
        Cause.COMMAND_NOT_FOUND,
        "This server needs Node.js, which was not found.",
        "Install Node.js, then try again.",
        Remedy.GET_NODE,
    ),
    _pattern(
        r"ERR_UNKNOWN_BUILTIN_MODULE|ERR_UNSUPPORTED_ESM_URL_SCHEME|error.*EBADENGINE"
        r"|requires node(\.js)?\b|unsupported node|does not support node|Cannot find module 'node:"
        r"|SyntaxError: Unexpected token '(\?|\?\?=|\|\|=|&&=|\.|with)'"
        r"|module 'node:\S+' does not provide an export"
        r"|ReferenceError: (fetch|File|Blob|\w+Stream|structuredClone|AbortController) is not",
        Cause.RUNTIME_TOO_OLD,
        "This server needs a newer Node.js.",
        "Update Node.js, then try again.",
        Remedy.GET_NODE,
    ),
    _pattern(
        r"npm (error|ERR!) 404 .*'(?P<name>@?[^'@]+)@[^']*'",
        Cause.COMMAND_NOT_FOUND,
        *_NO_PACKAGE,
        "args",
    ),
    _pattern(
        r"Because (?P<name>\S+) was not found in", Cause.COMMAND_NOT_FOUND, *_NO_PACKAGE, "args"
    ),
    _pattern(
        r"(No matching version found for|there is no version of) (?P<name>\S+?)\.?( |$)",
        Cause.COMMAND_NOT_FOUND,
        "There is no release {name}.",
        "Check the version in its arguments.",
        "args",
    ),
    _pattern(
        r"Cannot find module '(?P<name>(?:[A-Za-z]:)?[/\\][^']+)'$",
        Cause.EXITED,
        *_NO_PATH,
        "args",
    ),
    _pattern(r"can't open file '(?P<name>[^']+)'", Cause.EXITED, *_NO_PATH, "args"),
    _pattern(
        r"python[\d.]*(\.exe)?: No module named (?P<name>\S+)",
        Cause.EXITED,
        "This Python does not have “{name}” installed.",
        "As the command, give the Python of the environment that it is installed in.",
        "command",
    ),
    _pattern(
        r"cannot import name '\w+' from '(?P<name>\w+)",
        Cause.EXITED,
        "This release does not work with the version of “{name}” that is installed.",
        "Name a newer release of the server in its command or arguments.",
        "args",
    ),
    _pattern(
        r"AttributeError: '(?:Server|FastMCP)' object has no|No module named '(?:mcp|fastmcp)\.",
        Cause.EXITED,
        "This release does not work with the version of “mcp” that is installed.",
        "Name a newer release of the server in its command or arguments.",
        "args",
    ),
    _pattern(
        r"npm (error|ERR!) (code (ENOTCACHED|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH)|network)"
        r"|Failed to fetch: `|network (connectivity|was) .*disabled",
        Cause.UNREACHABLE,
        "The server is not installed yet, and could not be downloaded.",
        "Its first start needs the internet. Connect, then try again.",
        Remedy.RETRY,
    ),
    _pattern(
        r"(Cannot find (package|module)|No module named) '(?P<name>[^']+)'",
        Cause.EXITED,
        "Its installation is incomplete: “{name}” is missing.",
        "Install the server again with its dependencies, then try again.",
        Remedy.RETRY,
    ),
    _pattern(
        r"EADDRINUSE|address already in use|port \d+ is already in use",
        Cause.EXITED,
        "It tried to open a port that is in use.",
        "Check its arguments: it may be starting as a web server, and need a flag such as --stdio.",
        "args",
    ),
    _pattern(
        rf"{_PATH} is not a valid Git repository",
        Cause.NOT_FOUND,
        "{name} is not a git repository.",
        "Give a repository’s top folder in its arguments.",
        "args",
    ),
    _pattern(rf"Cannot access directory {_PATH}(,|$)", Cause.NOT_FOUND, *_NO_PATH, "args"),
    _pattern(rf"{_PATH} does not exist", Cause.NOT_FOUND, *_NO_PATH, "args"),
    _pattern(
        r"(unrecognized arguments|(unknown|no such) (option|argument|flag)):? '?(?P<name>-[\w-]+)",
        Cause.EXITED,
        "The server does not know the option {name}.",
        "Correct or remove it in its arguments.",
        "args",
    ),
    _pattern(
        r"(invalid (value for )?|error: (argument|option) )'?(?P<name>--[\w-]+)",
        Cause.EXITED,
        "The server does not accept the value of {name}.",
        "Correct it in its arguments.",
        "args",
    ),
)
_LACKS_A_SETTING = [
    _pattern(
        words,
        Cause.EXITED,
        "The server lacks a setting that it needs.",
        "Add what it asks for to its arguments or environment.",
        "args",
    )
    for words in (
        r"error.*(\b(is|are) required|missing (required|argument|option))",
        r"please (provide|specify|set)|\bno [\w ]{1,30} (provided|given|specified|configured)"
        r"|must (provide|specify)|^usage: ",
    )
]


# What was a fault of a running server is put another way when it ended the server.
_AS_AN_EXIT = {
    kinds.NO_CONNECTION: replace(
        kinds.NO_CONNECTION,
        message="It stopped because it could not reach something that it needs.",
        fix="Check your network and the address that it was given, then try again.",
    ),
    kinds.SERVICE_DOWN: replace(
        kinds.SERVICE_DOWN, message="It stopped because its service is down."
    ),
}


def recognise_exit(output: str) -> Fault | None:
    """Return the fault that a server's last output shows. Blank its secrets first."""
    if (found := _at_exit(output)) is None:
        return None
    fault = replace(found, kind=_AS_AN_EXIT.get(found.kind, found.kind)).fault(output)
    return replace(fault, cause=Cause.EXITED) if fault.cause is Cause.PROBE_FAILED else fault


def telling_line(detail: str) -> str:
    """The one line of a fault's raw text that shows its cause best."""
    lines = lines_of(detail)
    if detail.startswith(("HTTP ", "Looked in: ")):
        return lines[0]
    found = _at_exit(detail) or errors.find_kind(detail)
    return (found.line if found else error_line(detail) or "".join(lines[:1])).strip()


def _at_exit(output: str) -> Finding | None:
    lines = lines_of(output)
    kind = errors.find_in_log(output)
    # “Missing API key” asks for a setting, while “API_KEY is not set … 401” is past that.
    if kind and (kind.kind is kinds.BAD_ADDRESS or _WANTED.search(kind.line)):
        kind = _wanted_variable(lines) or kind
    if kind and kind.kind.cause is Cause.TLS:  # even if it names a missing file or a package
        return kind
    return (
        first_match(_AT_EXIT, lines)
        or kind
        or _wanted_variable(lines)
        or first_match(_LACKS_A_SETTING, lines)
    )


def _wanted_variable(lines: list[str]) -> Finding | None:
    for line in filter(_WANTED.search, reversed(lines)):
        names = [name for name in _VARIABLE.findall(line) if not _NOT_A_SETTING.search(name)]
        if names:
            name = next(filter(_SECRET_NAME.search, names), names[0])
            message, fix = f"The server needs {name}.", "Add it under Environment in its settings."
            fault = Fault(Cause.EXITED, message, fix, Remedy.EDIT, "", (name,), setting="env")
            return Finding(fault, line)
    return None
