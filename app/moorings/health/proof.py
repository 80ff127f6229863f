"""What checks and apps' calls have shown of a connector, and the copy that outlasts a restart."""

import hashlib
import json
import time
from dataclasses import dataclass, field, replace

from moorings.base.commands import from_json, to_json
from moorings.base.status import Fault, StageResult
from moorings.health.recipes import Check
from moorings.settings.model import ServerSettings
from moorings.state.connectors import CONNECTOR, ConnectorStore
from moorings.state.database import Table
from moorings.state.files import WRONG_SHAPE

FAILURES_TO_DEGRADE = 3
DEGRADED_SECONDS = 3600  # after the last failed call
_PASS_LASTS_SECONDS = 24 * 3600  # across a restart, for a check that runs only on demand

PROOFS = Table("proofs", (f"CREATE TABLE proofs ({CONNECTOR} PRIMARY KEY, known TEXT NOT NULL)",))


@dataclass
class Known:
    """The part of a proof that is stored. It holds no words of a server's."""

    setup: str = ""  # a digest of how the server is started; all but the last three are about that
    fault: Fault | None = None  # of the last check, or a key that an app's call found rejected
    refused_tool: str | None = None  # the fault came from an app's call to this tool
    passed_at: float | None = None  # the last check passed
    failures: int = 0  # of apps' calls in a row, for reasons that are not the callers'
    failure: Fault | None = None  # the last of those
    failed_at: float = 0
    has_worked: bool = False
    answered_at: float | None = None
    has_ever_worked: bool = False
    wants_no_check: bool = False  # the user has skipped the offer of one

    @property
    def is_degraded(self) -> bool:
        is_recent = time.time() - self.failed_at < DEGRADED_SECONDS
        return self.failures >= FAILURES_TO_DEGRADE and is_recent

    def forget_failures(self) -> None:
        self.failures, self.failure, self.failed_at = 0, None, 0

    def afresh(self, setup: str) -> "Known":
        """What still holds once the server has been restarted, or set up in another way."""
        return Known(
            setup,
            has_worked=self.has_worked and setup == self.setup,
            answered_at=self.answered_at,
            has_ever_worked=self.has_ever_worked,
            wants_no_check=self.wants_no_check,
        )


@dataclass
class Proof:
    """What calls have shown since the server was last set up."""

    check: Check = field(default_factory=Check)
    known: Known = field(default_factory=Known)
    stages: tuple[StageResult, ...] = ()  # of the last check; they replace the connection's
    paused: bool = False  # its scheduled check waits for the network
    folders: tuple[str, ...] = ()  # that its settings name, and that were there at its last check
    account: str = ""  # as the check's answer names it
    probed: Fault | None = None  # what we found at its service, while its own fault is vague
    note: str = ""  # why a check that we lent cannot be made


def setup_of(server: ServerSettings) -> str:
    """Variables are not filled in, so no secret goes into the digest by way of one."""
    described = ascii((server.endpoint, server.health, *filter(None, [server.sandbox])))
    return hashlib.sha256(described.encode()).hexdigest()[:16]


class ProofStore:
    def __init__(self, connectors: ConnectorStore) -> None:
        self._connectors = connectors
        self._saved = connectors.cache(lambda t: dict(t.run("SELECT * FROM proofs")), PROOFS)

    def load(self, server: ServerSettings, check: Check) -> Known:
        try:
            known: Known = from_json(Known, json.loads(self._saved.get(server.name) or "{}"))
        except WRONG_SHAPE:  # it can be found out again
            known = Known()
        if known.setup != (setup := setup_of(server)):
            return known.afresh(setup)
        is_on_demand = check.call is not None and not check.call.interval_seconds
        if not is_on_demand or time.time() - (known.passed_at or 0) > _PASS_LASTS_SECONDS:
            known.passed_at = None
        return known

    def save(self, name: str, known: Known) -> None:
        fault, failure = (
            e and replace(e, detail="", said="") for e in (known.fault, known.failure)
        )
        text = json.dumps(to_json(replace(known, fault=fault, failure=failure)))
        is_blank = known == Known(known.setup) and self._saved.get(name) is None
        if (id := self._connectors.find(name)) and not is_blank and text != self._saved.get(name):
            self._saved.by_id[id] = text
            self._connectors.database.write_later(
                lambda each: each.run("REPLACE INTO proofs VALUES (?, ?)", id, text),
                essential=False,
            )
