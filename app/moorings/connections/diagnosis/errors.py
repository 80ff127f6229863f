"""Tells the kind of an error from its text, whichever service, database or runtime wrote it.

Codes say more than prose, which often lists several guesses. So a database's or a TLS library's
own words come first, then an HTTP status, and ordinary words last. The rules read English only.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from moorings.base.status import Cause, Fault
from moorings.connections.diagnosis import kinds

_LONGEST_LINE = 600  # of what is searched
_LONGEST_QUOTE = 240
_MOST_LINES = 200
_GUESSED_LINES = 12

_KEY = r"(?:api[ _-]?key|(?:(?:access|auth|bearer|api)[ _-]?)?token|credentials?|password|jwt)"
_BAD = r"(?:invalid|incorrect|expired|revoked|bad|wrong|malformed|missing|not valid)"
_LIMIT = (
    r"too many requests|rate[ _-]?limit(?:ed|[ _]exceeded| reached| hit|error|exception)"
    r"|(?:quota|limit) (?:has been |was )?exceeded|exceeded (?:your |the )?(?:\w+ )?(?:quota|rate)"
    r"|throttl(?:ed|ing)|resource_exhausted|insufficient[ _](?:credits|quota)|payment required"
    r"|exceeded the 'max_\w+' resource|\bratelimit\b|over_query_limit"
)

Rule = tuple[str, Fault]  # a pattern, which is compiled when first used: most starts need none

# In each group the first that matches wins.
_OWN_WORDS: tuple[Rule, ...] = (
    (r"permission denied while trying to connect", kinds.NO_PERMISSION),
    (
        r"(?:connect to|is) the docker daemon|docker daemon is not|pipe/docker\w*engine",
        kinds.NO_DOCKER,
    ),
    (
        r"distribution '\S+' is not found|executable doesn't exist|browser \S+ is not installed"
        r"|could not find (google )?chrom|browser was not found",
        kinds.NO_BROWSER,
    ),
    (
        r"bad git executable|\bspawn\w* \S+ ENOENT|executable (?:file )?not found"
        r"|\bcommand not found|(?:^|: )(?:/bin/)?sh: \d+: \S+: not found|is not recognized as "
        r"(?:an internal|the name of a cmdlet)|\b(?:binary|executable"
        r"|program) (?:\S+ )?(?:was )?not "
        r"found|\b(?:be|are|is|it's|not|found) (?:installed and )?(?:in|on) (?:the |your )?"
        r"(?:system\S* )?(?-i:\$?PATH)\b|No such file or directory: \\?'[a-z][\w-]*\\?'"
        r"|unable to locate a \w+ runtime|env: \S+: No such file|\[WinError 2\].*specified(?:$"
        r"|: '[\w-]+')"
        r"|unable to find utility|\bis \w+ installed and",
        kinds.NO_PROGRAM,
    ),
    (
        r"\b(?:fetch|File|Blob|FormData|Headers|Request|Response|WebSocket|crypto|\w+Stream"
        r"|structuredClone|AbortController|performance) is not defined|ERR_UNKNOWN_BUILTIN_MODULE"
        r"|\.(?:to(?:Sorted|Reversed|Spliced)|findLast\w*|replaceAll|at|hasOwn|groupBy|fromAsync"
        r"|withResolvers|canParse|timeout|any) is not a function|ERR_REQUIRE_ESM"
        r"|Unexpected token '(?:\?|\?\?=|\|\|=|&&=|\.|with)'|Invalid regular expression flags"
        r"|cannot import name '\w+' from '(?:enum|typing|datetime|asyncio|itertools)'"
        r"|No module named '(?:tomllib|zoneinfo)'|Cannot find module 'node:"
        r"|'node:\S+' does not provide an export|engine \S+ is incompatible|does not support node"
        r"|operand type\(s\) for \|: 'type'|'type' object is not subscriptable"
        r"|UnsupportedClassVersion|GLIBC(?:XX)?_[\d.]+' not found|NODE_MODULE_VERSION"
        r"|requires? (?:a different )?(?:node(?:\.js)?|python|go|java|ruby)\b.{0,12}\d",
        kinds.OLD_RUNTIME,
    ),
    (r"TLS handshake time-?out|handshake operation timed out", kinds.SERVICE_SLOW),
    (
        r"self[ _-]signed[ _]cert|unknown[ _]?(?:authority|issuer)|unable[ _]to[ _](?:verify[ _]"
        r"(?:the first|leaf)|get[ _](?:local )?issuer)|PKIX path",
        kinds.UNTRUSTED_CERTIFICATE,
    ),
    (
        r"certificate[ _]verify[ _]failed|\bx509:|\btls: |ERR_(?:TLS|SSL)_|CERT_HAS_EXPIRED"
        r"|certificate (?:has expired|is not (?:yet )?valid|required)|wrong[ _]version[ _]number"
        r"|\bSSL(?:Error|CertVerification|: | routines| handshake| connection (?:is )?required)"
        r"|certificate's altnames|does not support (?:SSL|secure)|HTTP response to HTTPS"
        r"|HTTP request (?:was sent )?to (?:an )?HTTPS|insecure transport|root certificate file"
        r"|before secure TLS connection|\bEPROTO\b|server certificate for|TLS handshake"
        r"|legacy renegotiation|(?:sslv3|tlsv1\d*) alert|dh key too small|ERR_CERT_",
        kinds.NO_TLS,
    ),
    (r"cannot open database \S+ requested", kinds.NO_DATABASE),
    (
        r"must be escaped|(?:unrecognized|too many) arguments|\bunknown (?:option|flag)\b",
        kinds.BAD_ADDRESS,
    ),
    (r"InvalidAccessKeyId", kinds.REJECTED_KEY),
    (
        r"password authentication failed|no password supplied|password must be a string"
        r"|role \S+ does not exist|\(using password: |\bWRONGPASS\b|\bNOAUTH\b|username-password"
        r"|without any password configured|AUTHENTICATION_FAILED\)|REQUIRED_PASSWORD"
        r"|login failed for user|ORA-01017|command \w+ requires authentication"
        r"|client already authenticated|permission denied \(publickey|bad username or password"
        r"|tenant or user not found|authentication methods failed|could not read username"
        r"|wrong login",
        kinds.REJECTED_PASSWORD,
    ),
    (
        r"database (?:\S+ )?does(?: not|n't) exist|unknown[ _]database|DB index is out of range"
        r"|unable to open database file|SQLITE_CANTOPEN|DatabaseNotFound|ORA-12514",
        kinds.NO_DATABASE,
    ),
    (
        r"read-?only (?:database|transaction|replica|file system|mode|-allow-delete)|\bEROFS\b"
        r"|SQLITE_READONLY|\bREADONLY\b(?= you|\))|--(?:super-)?read-only option|read only replica",
        kinds.READ_ONLY,
    ),
    (
        r"permission denied (?:for|to) (?:table|database|schema|relation|view|sequence|function)"
        r"|must be (?:owner|superuser)|pg_hba\.conf|not permitted to log in|denied (?:to|for) user"
        r"|\bNOPERM\b|has no permissions to|not authorized on \S+ to|not enough privileges"
        r"|account is locked|is not allowed to connect",
        kinds.USER_LACKS_A_RIGHT,
    ),
    (
        r"\bEACCES\b|\bEPERM\b|\[Errno (?:13|1)\]|\[WinError 5\]|PermissionError|dubious ownership",
        kinds.NO_PERMISSION,
    ),
    (
        r"\bENOSPC\b|no space left|disk is full|SQLITE_FULL|\bEDQUOT\b|maxmemory'|\bMISCONF\b"
        r"|table \S+ is full|\bEFBIG\b",
        kinds.FULL,
    ),
    (r"database is locked|SQLITE_BUSY|could not set lock|index\.lock'?: file exists", kinds.LOCKED),
    (
        r"is not a (?:valid \w+ )?database|disk image is malformed|SQLITE_(?:NOTADB|CORRUPT)",
        kinds.DAMAGED,
    ),
    (
        r"too many (?:clients|connections)|connection slots are reserved|max number of clients"
        r"|database system is (?:starting|shutting|in recovery)|is loading the dataset"
        r"|\b(?:MASTER|CLUSTER)DOWN\b|terminating connection due"
        r"|not currently accepting connections|no listener|all shards failed|NoBrokersAvailable",
        kinds.SERVICE_DOWN,
    ),
    (
        r"\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ETIMEDOUT)\b"
        r"|connection (?:to .{0,80} was )?refused|name resolution|name or service not known"
        r"|nodename nor servname"
        r"|getaddrinfo|network is unreachable|no route to host|no such host|actively refused"
        r"|(?:failed to|could not) (?:resolve|translate) host|dial tcp",
        kinds.NO_CONNECTION,
    ),
    (_LIMIT, kinds.RATE_LIMITED),  # some services say it with a 403
)
_CODE = r"(40[1-4]|410|429|50[0-47]|52[0-49])"
_STATUS = re.compile(
    rf"(?:status|http|code|error|exception|returned|response|failed)[\w./]*(?: is| of| with)?"
    rf"\W{{1,4}}{_CODE}(?![\w.,]?\d|\w)"
    rf"|[\[(]{_CODE}[\])]|^\W*{_CODE}\b(?![.,]\d)"
    rf"|\b{_CODE}\W{{1,3}}(?:client error|server error|error resp|unauthori|forbidden|not found"
    r"|too many|internal server|bad gateway|service unavailable|gateway time)",
    re.IGNORECASE,
)
_BY_STATUS = {
    "401": kinds.REJECTED_KEY,
    "402": kinds.RATE_LIMITED,
    "403": kinds.KEY_LACKS_A_RIGHT,
    "404": kinds.NOT_THERE,
    "410": kinds.NOT_THERE,
    "429": kinds.RATE_LIMITED,
}
# Some services answer 403 to a key that they do not know.
_INSTEAD_OF_A_RIGHT: tuple[Rule, ...] = (
    (
        rf"\b(?:invalid|missing|expired|revoked)[ _](?:api[ _]?key|(?:\w+[ _])?token|authorization)"
        rf"|\b{_KEY} (?:\w+ ){{0,4}}(?:is|was|has been|has) (?:{_BAD})|InvalidAccessKeyId",
        kinds.REJECTED_KEY,
    ),
)
_PLAIN_WORDS: tuple[Rule, ...] = (
    (r"(?:unexpected|invalid) content.type\W+text/html", kinds.NOT_MCP),
    (r"unexpected token '?<|invalid character '<'|<!doctype html|<html[ >]", kinds.WEB_PAGE),
    (
        r"(?:missing|insufficient|required?)[ _](?:\w+ )?(?:scopes?|permissions?|privileges?)"
        r"|restricted_resource|(?:not |un)authori[sz]ed (?:to|for)\b"
        r"|\bis forbidden\b|not accessible by"
        r"|(?:not|n't) have (?:\w+ ){0,2}(?:permission|access|privilege)"
        r"|no permissions? (?:for|to)|not have authori[sz]ation"
        r"|not (?:allowed|permitted|entitled) (?:to|with|for)\b",
        kinds.KEY_LACKS_A_RIGHT,
    ),
    (
        r"\bunauthori[sz]ed\b|\bunauthenticated\b|\bnot[ _]auth(?:enticat)?ed\b|must be logged in"
        r"|\bauthentication ?(?:failed|failure|required|error|exception)|\binvalid_(?:auth|grant)"
        rf"|\b{_BAD}[ _](?:\w+ ){{0,3}}{_KEY}|\b{_KEY}[ _](?:\w+ ){{0,2}}{_BAD}|\bbad auth\b"
        r"|ExpiredToken|InvalidClientTokenId|SignatureDoesNotMatch|unable to locate credentials"
        r"|account_inactive|invalid_client|to provide credentials"
        rf"|\b{_KEY} (?:\w+ ){{0,3}}(?:rejected|refused|not found|not recognized)|\bAADSTS\d"
        r"|signature .{0,30}(?:does not match|mismatch|invalid)|invalid signature",
        kinds.REJECTED_KEY,
    ),
    (
        r"\bforbidden\b|\baccess[ _]?denied|permission_denied|AuthorizationE",
        kinds.KEY_LACKS_A_RIGHT,
    ),
    (r"permission denied|operation not permitted", kinds.NO_PERMISSION),
    (
        r"service[ _]?unavailable|bad gateway|gateway time-?out|internal[ _]?server[ _]?error"
        r"|an error on the server|temporarily unavailable|\boverloaded\b|(?:under|for) maintenance"
        r"|server (?:is )?(?:too )?busy",
        kinds.SERVICE_DOWN,
    ),
    (
        r"\bfetch failed|\bECONNRESET\b|\bEPIPE\b|socket hang up|unreachable\b|server has gone away"
        r"|connection (?:attempts? failed|failed|error|reset|lost|terminated|aborted|is closed)"
        r"|connection (?:was |has been )?closed|closed the connection|lost connection"
        r"|(?:failed|unable|could ?n.t|can.?n?.t) (?:to )?(?:connect|establish|reach)\b"
        r"|could not (?:connect|reach)|Connect(?:ion)?Error|NoLivingConnections"
        r"|network ?error|server ?selection"
        r"|max retries exceeded|couldn't get a connection|in closed state|server disconnected"
        r"|other side closed|link failure|\bno connection to|routing information"
        r"|(?:\": |unexpected )EOF\b",
        kinds.NO_CONNECTION,
    ),
    (
        r"timed[ _]?out|(?<!n \")\btime-?out\b(?!\W{0,3}\d)|Timeout(?:Error|Exception)|(?:Read"
        r"|Connect|Pool)Timeout|deadline[ _]exceeded",
        kinds.SERVICE_SLOW,
    ),
    (
        r"\bENOENT\b|no such file|NoSuchPath|(?:PATH|FILE|DIR\w*|FOLDER)_NOT_(?:FOUND|EXIST)"
        r"|FileNotFound|cannot find the (?:file|path)"
        r"|not a (?:valid )?git repository|InvalidGitRepository|\bENOTDIR\b"
        r"|(?:directory|folder|path|file)\b.{0,200}\b(?:does not exist|not found)",
        kinds.NO_FILE,
    ),
    (
        r"invalid[ _](?:\w+ )?(?:url|uri|dsn|scheme|port|connection string)|failed to parse url"
        r"|unsupported (?:protocol|database|scheme)|no scheme supplied|missing an 'http"
        r"|no connection adapters|not configured"
        r"|environment variables? .{0,80}(?:not set|required|missing)",
        kinds.BAD_ADDRESS,
    ),
    (r"\bnot[ _]?found\b|does(?: not|n't) exist|no such (?:index|bucket|project)", kinds.NOT_THERE),
)


def _near(subject: str, trouble: str) -> str:
    """Both in one clause, in either order. `_` and capitals part words too: see `_spaced`."""
    subject, trouble, gap = rf"\b(?:{subject})\b", rf"\b(?:{trouble})\b", r"(?:(?!\. ).){0,60}?"
    return f"{subject}{gap}{trouble}|{trouble}{gap}{subject}"


_LACKING = r"no|not|n't|cannot|without|missing|lacks?|lacking|needs?|requires?|required|must"
_FAILING = r"fail\w*|unable|cannot|could ?n.t|could not|can.t|denied|rejected|refused|errors?"
# When no known phrase fits: what an error is about, with a word for what is wrong with that.
_TOPICS: tuple[Rule, ...] = (
    (_near(r"certificates?|cert|ssl|tls", f"{_LACKING}|{_FAILING}|{_BAD}|untrusted"), kinds.NO_TLS),
    (
        _near(
            r"quotas?|credits?|balance|funds|rate|usage|allowance|budget|throughput|limits?|cap"
            r"|requests|calls|searches|tokens per \w+|units|resources?",
            r"exceed\w*|exhausted|reach(?:ed)?|hit|out of|used(?: up| all)?|insufficient|not enough"
            r"|too (?:low|many|much|frequent\w*)|more|per (?:\d+ )?(?:second|minute|hour|day|month)"
            r"|depleted|spent|remaining",
        )
        + r"|slow down|retry after|top up|too (?:many (?:tokens|attempts)|frequent|fast|quick)"
        r"|\bbanned until"
        r"|flood"
        r"|wait of \d|over (?:its|your|the) .{0,30}limit",
        kinds.RATE_LIMITED,
    ),
    (
        _near(
            r"permissions?|privileges?|scopes?|grants?|rights|roles?|policy|(?:allow|white) ?list"
            r"|approval|consent|access level|entitlements?|capabilit\w+|ACL",
            rf"{_LACKING}|insufficient|denied|violat\w+|blocked|failed|different|only",
        ),
        kinds.KEY_LACKS_A_RIGHT,
    ),
    (
        _near(
            r"plan|tier|premium|licen[sc]e|subscription|billing|edition|paid|enterprise|admins?"
            r"|administrators?|owners?",
            r"upgrade|requires?|required|only|limited|not (?:have|allow|include|support|available)"
            r"|enable|expired|inactive",
        )
        + "|"
        + _near(
            r"api|feature|access|service|app|application|integration|ip|address",
            r"(?:not (?:been )?(?:enabled|used|activated|approved|allowed|permitted))|disabled"
            r"|restrict\w*|blocked|denied",
        )
        + r"|only (?:approved|available|allowed) (?:for|to|on)|not (?:a member|in channel|shared)"
        r"|disallowed|missing access\b(?! ?(?:key|token))|must be verified|(?:location|country"
        r"|region) (?:\w+ ){0,2}not supported",
        kinds.KEY_LACKS_A_RIGHT,
    ),
    (
        _near(
            r"authenticat\w+|o?auth|authori[sz](?:ation|ed)|log(?:ged)? ?[io]n|sign(?:ed)? ?in"
            r"|credentials?|password|passphrase|(?:api|access|user|app|secret|security"
            r"|license) ?key"
            r"|(?<!unexpected )token|client (?:secret|id)|bearer|session|signature|cookies?"
            r"|account",
            rf"{_LACKING}|{_FAILING}|{_BAD}|unknown|unrecognized|disabled|deactivated|mismatch"
            r"|expire\w*|please|first|again|suspended|locked|empty|timed out",
        )
        + rf"|\b{_BAD} (?:key|secret|user)|\bkey\W{{1,3}}(?:\w+ )?(?:{_BAD}|required"
        rf"|not registered)",
        kinds.REJECTED_KEY,
    ),
    (
        r"\bis(?: not|n't) installed|\bno \w+ (?:\w+ )?(?:was )?found\b.*\binstall"
        r"|not found\b.*\binstall|(?:find|locate|missing)\b.{0,40}\b(?:binary|executable|CLI)\b"
        r"|please install",
        kinds.NO_PROGRAM,
    ),
    (
        _near(
            r"connect\w*|link|\w*socket|servers?|service|host|cluster|nodes?|upstream|backend"
            r"|daemon|brokers?|instance|database|stream",
            r"refused|down|lost|reset|dropped|closed|offline|busy|asleep|hibernat\w+|paused|stopped"
            r"|suspended|sealed|no (?:living|healthy|available|reachable)|no \w+ is"
            r"|out of available"
            r"|had an error",
        )
        + r"|(?:not|n't) (?:\w+ ){0,3}(?:running|ready|reachable|responding|connected|available)\b"
        r"|max retries|\bno \w+ available",
        kinds.NO_CONNECTION,
    ),
    (
        r"unavailable|maintenance|try (?:\w+ ){0,3}(?:again|later)\b.{0,12}\b(?:later|shortly|in a)"
        r"|check back|please wait|outage|internal error|something went wrong|technical difficult"
        r"|starting up|(?:server|backend|upstream|unexpected) error|at capacity|high (?:load"
        r"|demand)",
        kinds.SERVICE_DOWN,
    ),
    (
        r"took too long|no (?:response|answer)\b|did not (?:respond|answer|finish)",
        kinds.SERVICE_SLOW,
    ),
    (
        r"\bunknown (?:resource|project|workspace|account|organi[sz]ation|tenant|catalog|schema"
        r"|team"
        r"|guild|channel|table|collection|index|bucket|queue|site|space|repository)\b"
        r"|\bno such (?!module)\w+|(?:could ?n.t|could not|cannot|unable to) (?:be )?"
        r"(?:find|found|locate)\b|\bthere is no\b|no longer exists|has been (?:deleted|removed)"
        r"|cannot access (?:directory|folder)",
        kinds.NOT_THERE,
    ),
    (
        _near(
            r"url|uri|scheme|protocol|endpoint|adapters?|dialects?|driver|region|config\w*|version"
            r"|port|host ?name|options?|settings?|transport|\w*mode|time ?zone|address|domain|dsn"
            r"|connection string|environment variable",
            rf"no|must|should be|unsupported|unknown|unrecognized|cannot|can.t load|not parse"
            rf"|{_BAD}",
        )
        + r"|must be one of|(?:could not|failed to|unable to) parse|invalid literal"
        r"|supported format",
        kinds.BAD_ADDRESS,
    ),
)

_GUESS = re.compile(r"\s*([-*•]|\d\.) ")  # an item in a list of what might be wrong
_FRAME = re.compile(
    r"^\W+(at |File \"|throw |raise )|^\s*[│╭╰]|complete log of this run|^#+ Error$"
)
_EXCEPTION = re.compile(
    r"^\W*(?:[\w.]*(?:Error|Exception)\b[^:]{0,40}|(?i:fatal|error|panic)\b[^:]{0,40}): *\S"
)
_ERROR_WORDS = re.compile(
    r"error|exception|fatal|failed|required|missing|not found|cannot|invalid|please|unable",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Finding:
    kind: Fault  # one of the constants above, or another rule's fault
    line: str

    def fault(self, detail: str) -> Fault:
        return replace(self.kind, detail=detail, said=quoted(self.line))


def find_kind(text: str) -> Finding | None:
    """What kind of error a text is, given that it is one."""
    lines = lines_of(text)
    found = first_match(_OWN_WORDS, lines) or _by_status(lines) or first_match(_PLAIN_WORDS, lines)
    if found and found.kind is kinds.NO_CONNECTION:
        clause = [found.line.rpartition(": ")[2]]  # “Failed to connect” often only wraps the reason
        reason = first_match(_PLAIN_WORDS, clause) or first_match(_TOPICS, [_spaced(*clause)])
        is_other = reason and reason.kind.cause not in (Cause.UNREACHABLE, Cause.TIMEOUT)
        return replace(found, kind=reason.kind) if reason and is_other else found
    if found and found.kind is kinds.NO_FILE and "in _execute_child" in text:
        return replace(found, kind=kinds.NO_PROGRAM)  # Python starting a program
    return found


def guess_kind(text: str) -> Finding | None:
    """Less sure than `find_kind`, so only for a text that is surely an error and fits no phrase."""
    lines = lines_of(text)[-_GUESSED_LINES:]
    spaced = list(map(_spaced, lines))
    found = first_match(_TOPICS, spaced)
    return found and replace(found, line=lines[spaced.index(found.line)])


def _spaced(line: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", line)


def find_in_log(text: str) -> Finding | None:
    """Like `find_kind` for a server's own output, which is mostly not about errors."""
    lines = lines_of(text)
    errors = "\n".join(filter(_ERROR_WORDS.search, lines))
    found = first_match(_OWN_WORDS[:-1], lines) or find_kind(errors)
    is_vague = found and found.kind is kinds.NOT_THERE and not _STATUS.search(found.line)
    return None if is_vague else found


def first_match(rules: Iterable[Rule], lines: list[str]) -> Finding | None:
    """`{name}` in a fault's message stands for that group of its pattern."""
    for pattern, kind in rules:
        for line in reversed(lines):
            if found := re.search(pattern, line, re.IGNORECASE):
                if names := found.groupdict():
                    kind = replace(kind, message=kind.message.format_map(names))
                return Finding(kind, line)
    return None


def error_line(text: str) -> str:
    """The line that states an error, among frames, fields and advice. Empty if there is none."""
    lines = lines_of(text)
    stated = (line for line in reversed(lines) if _EXCEPTION.match(line))
    return next(stated, None) or next(filter(_ERROR_WORDS.search, lines), "")


def lines_of(text: str) -> list[str]:
    """The last lines, without a traceback's frames or the source code that it shows."""
    lines = text.splitlines()[-_MOST_LINES:]
    return [
        line[:_LONGEST_LINE].rstrip()
        for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False)
        if line.strip(" ^~|")
        and not _FRAME.search(line)
        and not (before.lstrip(" |").startswith('File "') and line.lstrip(" |") != line)
        and after.strip() != "^"
    ]


def quoted(line: str) -> str:
    line = " ".join(line.split())
    return line if len(line) <= _LONGEST_QUOTE else f"{line[: _LONGEST_QUOTE - 1]}…"


def _by_status(lines: list[str]) -> Finding | None:
    for line in lines:
        if found := _STATUS.search(line):
            status = next(filter(None, found.groups()))
            stated = [each for each in lines if not _GUESS.match(each)]
            said = first_match(_INSTEAD_OF_A_RIGHT, stated) if status == "403" else None
            return said or Finding(_BY_STATUS.get(status, kinds.SERVICE_DOWN), line)
    return None
