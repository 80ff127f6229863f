"""Reads an answer for what it says about a server's health.

Servers report an error in three ways: `isError`, a JSON-RPC error, or an ordinary result whose
text holds the service's reply.
"""

import contextlib
import json
import re

from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, Remedy
from moorings.connections.diagnosis import kinds
from moorings.connections.diagnosis.errors import Finding, error_line, find_kind, guess_kind, quoted
from moorings.settings.model import Endpoint, HealthCall
from moorings.settings.references import strings
from moorings.tools.model import Effect, Tool
from moorings.tools.router import SEARCHED_CHARACTERS, CallOutcome

_ERROR_OPENING = re.compile(
    r"\W*((\w+ ){0,3}(error|exception)( \([^)]*\))?:|error (\w+ing|in|while|during)\b.*:"
    r"|(request|\w+ing|query|connection) failed\b|([a-z]+ ){1,4}failed(:|$)|(failed|unable) to "
    r"|an error occurred"
    r"|(http|status)\W{1,3}[45]\d\d\b|[45]\d\d\W{1,3}(unauthori|forbidden|too many|service un))"
    r"|\s*(❌|unauthori[sz]ed\b|forbidden\b|<error\b)|\W*error\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_WRAPPER = re.compile(r"\A\s*(?:(?:<(?!error\b)[\w-]+[^<>\n]*>|```\w*)\s*)+")  # a tag or a fence
_FIELD = re.compile(r"^(\w+): *(.*)$", re.MULTILINE)  # of an envelope written as YAML
_EMPTY = ("", "''", '""', "null", "None", "[]", "{}", "0", "false", "~")
_STATUS_KEYS = {"status", "statusCode", "status_code", "code", "object"}
_FAILURE = re.compile(r"40[1-4]|429|50[0-4]|error|failed|unauthorized", re.IGNORECASE)
_LONGEST_ERROR = 2000
_INVALID_PARAMS = -32602
_BAD_ARGUMENT = re.compile(
    r"-32602|(?<!output )(?<!response )validation[ _](error|failed)(?!s? for \w+Output)|"
    r"invalid[ _](arguments?|param|input|value)"
    r"|(missing|unexpected) (required |keyword )*(argument|param|propert|field)"
    r"|\b(page|pagination|continuation|cursor|sync)[ _]?token|\bmust be (greater|less|at |between)"
    r"|syntax error|outside (of )?(the )?allowed|unknown tool",
    re.IGNORECASE,
)
_ARGUMENT_WORDS = re.compile(r"(?i)(page|pagination|continuation|cursor|sync)[ _]?token|must be")
_MISSING_OR_HIDDEN = re.compile(r"(?i)(not exist|not found),? or ")
_WRITING = re.compile(
    r"(?<![a-z])(write|create|update|delete|insert|set|put|post|add|remove|edit|move|drop|push"
    r"|commit|upload|send|alter|truncate|merge|rename|save|append|patch|[hlrszx](?:set|add|push))"
    r"(?![a-z])"
)
_SQL_WRITE = re.compile(r"(?i)\s*(insert|update|delete|create|drop|alter|truncate|grant|merge)\s")
_SLOW_QUERY = re.compile(r"(?i)statement|query|execution|maxTime|waiting for|selector|command")
_PLACE = re.compile(r"://|^(~|\.{0,2}|[A-Za-z]:)[/\\]|\.\w{2,4}$")
_NAME = re.compile(r"""["'`“]([^"'`“”]+)["'`”]|((?:[A-Za-z]:)?[/\\][^\s"',:)]+)""")


def judge_check(check: HealthCall, outcome: CallOutcome) -> Fault | None:
    if outcome.fault:
        return outcome.fault
    text = outcome.text()
    as_expected = (check.expect or "") in text
    failed = outcome.failed or is_an_error(_first_text(outcome.result) or text)
    if as_expected and not failed:
        return None
    # An answer that lacks the expected text is an error only where it is short enough to be one.
    found = find_kind(text[:SEARCHED_CHARACTERS]) if failed or len(text) <= _LONGEST_ERROR else None
    if found:
        return found.fault(text)
    if not outcome.failed and check.expect and as_expected:
        return None
    said = quoted(error_line(text[:SEARCHED_CHARACTERS]) or text[:_LONGEST_ERROR])
    if not failed:
        message = f"The answer to {check.tool} did not contain “{check.expect}”."
        fix = "See what it answered. If that is right, change what the check expects."
        return Fault(Cause.PROBE_FAILED, message, fix, Remedy.CHOOSE_CHECK, text, said=said)
    if _is_a_bad_argument(outcome, text):
        message = f"The server does not take the health call’s arguments for {check.tool}."
        fix = "Correct the check."
        return Fault(Cause.PROBE_FAILED, message, fix, Remedy.CHOOSE_CHECK, text, said=said)
    return unexplained(f"The health call {check.tool} failed.", text)


def unexplained(message: str, text: str) -> Fault:
    """For an error that is surely not the caller's, and that fits no known phrase."""
    if found := guess_kind(text[:SEARCHED_CHARACTERS]):
        return found.fault(text)
    said = quoted(error_line(text[:SEARCHED_CHARACTERS]) or text[:_LONGEST_ERROR])
    fix = "See what it said, and check its settings and its service."
    return Fault(Cause.PROBE_FAILED, message, fix, Remedy.EDIT, text, said=said)


def error_in(arguments: JsonObject, outcome: CallOutcome) -> str | None:
    """The text of a call's error, or None if it worked."""
    if outcome.failed:
        return outcome.start_of_text()
    text = _first_text(outcome.result)
    if not is_an_error(text):
        return None
    # A file or page that was asked for may well hold an error, and a tool may echo its caller.
    is_content = any(_PLACE.search(each) or each == text for each in strings(arguments))
    return None if is_content and (find_kind(text) is None or not text.startswith("{")) else text


def judge_call(
    arguments: JsonObject,
    outcome: CallOutcome,
    tool: Tool | None = None,
    endpoint: Endpoint | None = None,
) -> Fault | None:
    """Return the fault that an app's call shows, unless that is the caller's own doing."""
    if outcome.fault:
        return outcome.fault
    text = error_in(arguments, outcome)
    if text is None or not (
        found := find_kind(text) or _guess_for_a_call(arguments, outcome, text)
    ):
        return None
    own = found.kind.cause in (Cause.NOT_FOUND, Cause.INVALID_SETTINGS, Cause.FORBIDDEN)
    if (own or _ARGUMENT_WORDS.search(found.line)) and _is_a_bad_argument(outcome, text):
        return None
    return None if is_callers(found, arguments, tool, endpoint) else found.fault(text)


def find_slowness(text: str) -> Finding | None:
    found = find_kind(text)
    return found if found and found.kind.cause is Cause.TIMEOUT else None


def misses_something(text: str) -> bool:
    return bool((found := find_kind(text)) and found.kind.cause is Cause.NOT_FOUND)


def _guess_for_a_call(arguments: JsonObject, outcome: CallOutcome, text: str) -> Finding | None:
    """Only the kinds that an argument can hardly cause."""
    found = None if _is_a_bad_argument(outcome, text) else guess_kind(text)
    doubtful = (Cause.NOT_FOUND, Cause.INVALID_SETTINGS)
    if found is None or found.kind.cause in doubtful:
        return None
    names = {word for key in arguments for word in key.lower().split("_")[:1] if len(word) > 2}
    subject = re.findall(r"[a-z]+", found.line.rpartition(": ")[2].lower())[:2]
    return None if names.intersection(subject) else found  # as in “Video unavailable”


def is_callers(
    found: Finding, arguments: JsonObject, tool: Tool | None, endpoint: Endpoint | None
) -> bool:
    """Whether an error of a known kind is about what the caller asked for."""
    asked, kind = [each for each in strings(arguments) if each.strip()], found.kind
    if any(each in found.line and (find_kind(each) or guess_kind(each)) for each in asked):
        return True  # its own words came back
    if any(re.match(r"\w+://", each) for each in asked):
        # The page that it named may be down or private, unless the error names our own service.
        ours = set(re.findall(r"://(?:[^/@\s]*@)?([^/\s]+)", _settings_of(endpoint)))
        return not any(host in found.line and host not in " ".join(asked) for host in ours)
    if asked and _MISSING_OR_HIDDEN.search(found.line):
        return True
    if kind is kinds.NO_PROGRAM:
        return any(f" {each.split()[0]}:" in found.line for each in asked)
    if kind.cause is Cause.FORBIDDEN:
        return _writes(tool, asked) or (kind is kinds.READ_ONLY and bool(asked))
    if kind.cause is Cause.NOT_FOUND:
        names = {word or path for word, path in _NAME.findall(found.line)}
        settings = _settings_of(endpoint)
        if any(re.search(rf"(?<![\w.-]){re.escape(e)}/?(?![\w./-])", settings) for e in names):
            return False
        is_named = any(name in each or each in name for name in names for each in asked)
        is_vague = kind is kinds.NOT_THERE and "404" not in found.line
        return is_named or is_vague or (bool(arguments) and kind is not kinds.NO_DATABASE)
    if kind is kinds.BAD_ADDRESS:
        return any(each in found.line for each in asked) or bool(arguments.keys() & {"url", "uri"})
    # A slow query is the caller's, where a service that does not answer is not.
    return kind is kinds.SERVICE_SLOW and bool(_SLOW_QUERY.search(found.line))


def is_callers_mistake(outcome: CallOutcome, text: str) -> bool:
    """For an error that `judge_call` let pass: whether we can tell that it needs no check."""
    return _is_a_bad_argument(outcome, text) or find_kind(text) is not None


def is_an_error(text: str) -> bool:
    """Whether an ordinary result is a service's error passed on, and not content about one."""
    if len(text) > SEARCHED_CHARACTERS:
        return False
    text = _WRAPPER.sub("", text)
    if (
        len(text) <= _LONGEST_ERROR
        and _ERROR_OPENING.match(text)
        and not text.startswith(("{", "[{"))
    ):
        return True
    envelope = _envelope(text)
    if len(text) > _LONGEST_ERROR:  # only its status can tell, as beside a proxy's whole page
        envelope = {key: envelope[key] for key in envelope.keys() & {*_STATUS_KEYS, "id"}}
    if envelope.get("ok") is False or envelope.get("success") is False:
        return True
    marked = any(_FAILURE.fullmatch(str(envelope[key])) for key in _STATUS_KEYS & envelope.keys())
    has_error = any(envelope.get(key) for key in ("error", "errors", "errorMessages"))
    return (marked or has_error) and "id" not in envelope  # with one, it is a failed job's record


def _envelope(text: str) -> JsonObject:
    """The outer fields of a text that is a JSON object, or that begins as YAML does."""
    if text.lstrip().startswith("{"):
        with contextlib.suppress(ValueError, RecursionError):
            return dict(json.JSONDecoder().raw_decode(text.lstrip())[0])
    fields = _FIELD.findall(text) if _FIELD.match(text) else []
    if len(fields) != len(dict(fields)):  # a key that comes again belongs to a list of records
        return {}
    return {key: value.strip("'\"") for key, value in fields if value.strip() not in _EMPTY}


def _first_text(result: JsonObject | None) -> str:
    match result:
        case {"content": [{"text": str(text)}, *_]}:
            return text
    return ""


def _is_a_bad_argument(outcome: CallOutcome, text: str) -> bool:
    is_invalid = outcome.error is not None and outcome.error.get("code") == _INVALID_PARAMS
    return is_invalid or bool(_BAD_ARGUMENT.search(text[:_LONGEST_ERROR]))


def _writes(tool: Tool | None, asked: list[str]) -> bool:
    if any(map(_SQL_WRITE.match, asked)):
        return True
    if tool is None or tool.effect is Effect.READS:
        return False
    return bool(_WRITING.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool.tool).lower()))


def _settings_of(endpoint: Endpoint | None) -> str:
    return "\n".join([*endpoint.args, *endpoint.env.values(), endpoint.url]) if endpoint else ""
