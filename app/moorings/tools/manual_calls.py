"""What can be tried by hand: a server's tools, resources and prompts, and what came of it."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from moorings.base.jsontypes import JsonObject, objects_in
from moorings.secrets.redaction import Redactor
from moorings.tools.model import Effect

APP = "Try"


class ManualCallKind(StrEnum):
    TOOL = "tool"
    RESOURCE = "resource"
    TEMPLATE = "template"
    PROMPT = "prompt"


@dataclass(frozen=True)
class ManualCall:
    server: str
    kind: ManualCallKind
    target: str  # the server's own name for it, or its address
    title: str
    description: str
    schema: JsonObject
    through: str  # the mcp_… tool that is called: itself, or one of our wrappers
    effect: Effect = Effect.READS

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.target}"


@dataclass(frozen=True)
class ManualResult:
    """Its secrets are blanked."""

    failed: bool
    text: str
    json: str
    images: tuple[bytes, ...]
    ms: float
    denied: bool = False  # by the user, who was asked


def read_answer(
    kind: ManualCallKind, result: JsonObject, ms: float, redactor: Redactor
) -> ManualResult:
    failed = bool(result.get("isError"))
    parts = objects_in(result.get("content"))
    if kind is ManualCallKind.PROMPT and not failed:
        result = json.loads(parts[0]["text"])  # the wrapper has put the prompt into text
        parts = list(_spoken(result))
    images = [_image(part) for part in parts]
    texts = [_words(part) for part, image in zip(parts, images, strict=True) if not image]
    if not any(texts) and "structuredContent" in result:
        texts = [_pretty(result["structuredContent"])]
    return ManualResult(
        failed=failed,
        text=redactor.text("\n\n".join(texts)),
        json=_pretty(redactor.json(result)),
        images=tuple(filter(None, images)),
        ms=ms,
    )


def _spoken(prompt: JsonObject) -> Iterator[JsonObject]:
    for message in objects_in(prompt.get("messages")):
        for part in objects_in([message.get("content")]):
            yield part if _image(part) else {"text": f"{message.get('role')}:\n{_words(part)}"}


def _words(part: JsonObject) -> str:
    inner = _inner(part)
    if isinstance(text := inner.get("text"), str):
        return text
    if data := _decoded(part, "text/"):
        return data.decode(errors="replace")
    facts = (part.get("type"), inner.get("mimeType"), inner.get("uri"))
    return f"[{', '.join(str(each) for each in facts if each)}]"


def _image(part: JsonObject) -> bytes | None:
    return _decoded(part, "image/")


def _decoded(part: JsonObject, kind: str) -> bytes | None:
    inner = _inner(part)
    data = inner.get("data") or inner.get("blob")
    if not isinstance(data, str) or not str(inner.get("mimeType")).startswith(kind):
        return None
    try:
        return base64.b64decode(data)
    except ValueError:
        return None


def _inner(part: JsonObject) -> JsonObject:
    resource = part.get("resource")
    return resource if isinstance(resource, dict) else part


def _pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
