"""Another app's file with placeholders for its secrets, for backups, diffs and records."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from moorings.apps.files.documents import AppFile
from moorings.apps.files.formats import FormatError, load
from moorings.base.files import write_atomically
from moorings.base.jsontypes import JsonObject
from moorings.secrets.spotting import extract_secrets, secrets_in_comment
from moorings.settings.references import map_strings

_COMMENT = re.compile(r"(?:(?<![:/\w])//|(?<!\S)#)[^\r\n]*|(?<![^\s,{\[])/\*(?s:.*?)\*/")
_BACKUPS_KEPT = 20


class Mask:
    def __init__(self, replacements: Mapping[str, str]) -> None:
        """`replacements` maps each secret to what takes its place."""
        self._replacements = replacements
        # A short password may well be part of a longer, harmless word.
        forms = (
            re.escape(value) if len(value) >= 12 else rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"
            for value in sorted(replacements, key=len, reverse=True)
        )
        self._pattern = re.compile("|".join(forms) or "(?!)")

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._replacements[found.group()], text)

    def data(self, value: Any) -> Any:
        def number(digits: str) -> int | str:
            return self._replacements.get(digits) or int(digits)

        return map_strings(json.loads(json.dumps(value, default=str), parse_int=number), self.text)

    def content(self, document: AppFile) -> str | None:
        """None if the file spells a secret in a way that we cannot find, as with escapes."""
        masked = self.text(document.content)
        with suppress(FormatError):
            data = load(masked, document.form)
            if self.data(data) == Mask({}).data(data):
                return masked
        return None


def secrets_in(document: AppFile) -> dict[str, str]:
    """Map every secret in a file, its comments included, to a name for it."""
    found: dict[str, str] = {}
    for entry in _values(document.data):
        found = {value: name for name, value in extract_secrets("", entry)[1].items()} | found
    for comment in _COMMENT.findall(document.content):
        found = secrets_in_comment(comment) | found
    return {value: name.removeprefix("MCP__").upper() for value, name in found.items()}


def mask_of(document: AppFile) -> Mask:
    return Mask({value: f"REDACTED_{name}" for value, name in secrets_in(document).items()})


def diff(file: Path, old: str, new: str) -> str:
    """It has no context lines, which could show a secret that we failed to spot."""
    lines = old.splitlines(), new.splitlines()
    return "\n".join(difflib.unified_diff(*lines, str(file), str(file), n=0, lineterm=""))


def masked_diff(before: AppFile, after: AppFile, mask: Mask) -> str:
    old, new = mask.content(before), mask.content(after)
    if old is None or new is None:
        old, new = _dump(before, mask), _dump(after, mask)
    return diff(before.file, old, new)


def back_up(document: AppFile, folder: Path) -> Path:
    mask = mask_of(document)
    file = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{document.file.name.lstrip('.')}"
    if (masked := mask.content(document)) is not None:
        write_atomically(file, document.text.encode(masked))
    else:
        file = file.with_suffix(".json")
        write_atomically(file, _dump(document, mask).encode())
    for old in sorted(folder.iterdir())[1:-_BACKUPS_KEPT]:  # the very first one always stays
        old.unlink()
    return file


def _dump(document: AppFile, mask: Mask) -> str:
    return json.dumps(mask.data(document.data), indent=2)


def _values(value: Any) -> Iterator[JsonObject]:
    """Dress each part of a document as an entry, which is what the spotter reads."""
    if isinstance(value, dict):
        yield {"env": {k: v for k, v in value.items() if isinstance(v, str | int)}}
        # Whatever qualifies it, as in Claude Code's primaryApiKey.
        yield from ({"env": {"API_KEY": v}} for k, v in value.items() if k.endswith("ApiKey"))
        yield {
            "client_cert": value.get("client_cert"),
            "identity_header": value.get("identity_header"),
        }
        value = list(value.values())
    elif isinstance(value, list):
        yield {"args": [item for item in value if isinstance(item, str | int)]}
    for item in value if isinstance(value, list) else ():
        yield from _values(item)
