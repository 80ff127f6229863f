"""The program that runs the embedding model, on the Python of the runtime's own environment.

    python worker.py MODEL.onnx tokenizer.json VECTORS.npz

It reads one JSON request a line and imports nothing of Moorings. Each answer is a line with a
length, then that many bytes of JSON.

    {"texts": [...]}   ->  {"done": n} now and then, and last {"indexed": n}
    {"query": "..."}   ->  {"scores": [...]}, the cosine to each of those texts
    any failure        ->  {"error": "..."}, and it exits
"""

import contextlib
import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; without it, the runtime reports home

import numpy as np
import onnxruntime
import tokenizers

_VECTORS_VERSION = 1
_MOST_TOKENS = 128
_REPORT_EVERY = 25
_SAVE_EVERY = 500
_SPARE_VECTORS = 5000  # of tools that are gone, and may come back


class EmbeddingModel:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        self._truncation = tokenizers.Truncation(_MOST_TOKENS)
        self.identity = f"{_VECTORS_VERSION} {_digest(weights)} {_digest(tokenizer)}"

    def embed(self, text: str) -> Any:
        """Embed one text. In a batch, a quantized model's answer would depend on the others."""
        text = text.encode(errors="replace").decode()
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        columns = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {
            each.name: np.array([columns[each.name]], dtype=np.int64)
            for each in self._session.get_inputs()
        }
        output = self._session.run(None, inputs)[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


class VectorIndex:
    def __init__(self, model: EmbeddingModel, path: Path) -> None:
        self._model = model
        self._path = path
        self._known: dict[str, Any] = {}
        self._matrix: Any = None
        try:
            with contextlib.suppress(FileNotFoundError), np.load(path) as saved:
                if saved["identity"] == model.identity:
                    self._known = dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
        except Exception as error:  # it can be made again
            _answer(warning=f"Could not read the search vectors: {error!r}")

    def learn(self, texts: list[str]) -> None:
        keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24] for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
        for done, (key, text) in enumerate(new.items()):
            if done % _REPORT_EVERY == 0:
                _answer(done=len(texts) - len(new) + done)
            self._known[key] = self._model.embed(text)
            if (done + 1) % _SAVE_EVERY == 0 or done + 1 == len(new):
                try:
                    self._save(keys)
                except OSError as error:
                    _answer(warning=f"Could not save the search vectors: {error}")
        self._matrix = np.array([self._known[key] for key in keys])

    def scores(self, query: str) -> list[float]:
        vector = self._model.embed(query)
        if not len(self._matrix):
            return []
        return list((self._matrix @ vector).astype(float).round(4).tolist())

    def _save(self, in_use: list[str]) -> None:
        by_need = dict.fromkeys([*in_use, *reversed(self._known)])
        keys = [key for key in by_need if key in self._known][: len(in_use) + _SPARE_VECTORS]
        draft = self._path.with_name(f"{os.getpid()}.npz")
        vectors = [self._known[key] for key in keys]
        try:
            np.savez(draft, identity=self._model.identity, keys=keys, vectors=vectors)
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _answer(**message: Any) -> None:
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(b"%d\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # indexing gives way to calls
    weights, tokenizer, vectors = map(Path, sys.argv[1:])
    index = VectorIndex(EmbeddingModel(weights, tokenizer), vectors)
    for request in map(json.loads, sys.stdin.buffer):
        if "texts" in request:
            index.learn(request["texts"])
            _answer(indexed=len(request["texts"]))
        else:
            _answer(scores=index.scores(request["query"]))


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        _answer(error=f"{type(error).__name__}: {error}")
        sys.exit(1)
