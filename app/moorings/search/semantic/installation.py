"""What Search by meaning keeps under the home: its runtime, its model and the choice of model."""

import asyncio
import functools
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from moorings.base.commands import Say
from moorings.base.errors import UsageError, describe
from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.base.status import Cause, Fault, FaultError
from moorings.base.tasks import to_the_end
from moorings.installs.downloads import download_client
from moorings.installs.environment import uv_environment
from moorings.installs.folder import Install
from moorings.installs.package import Package
from moorings.installs.steps import run_step
from moorings.sandbox.runtimes import own_python
from moorings.state.files import Format
from moorings.system import system

_PINS = Path(__file__).with_name("runtime.pins.txt")
_PYTHON = "venv/" + system.venv_program.format("python")
_RUNTIME = Package("python", "ONNX", "Runtime", "python")  # only names it in errors
_WAITING = "Waiting for another install to finish"
MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB = "https://huggingface.co"
_SILENCE_SECONDS = 120
_OR_A_FOLDER = "or choose a folder that holds a model"
_USUAL_WEIGHTS = ("model_quantized.onnx", "model.onnx")


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path


@dataclass(frozen=True)
class Choice:
    folder: Path | None = None  # None is the model that we download

    def __str__(self) -> str:
        return str(self.folder or MODEL_NAME)


def _parse(record: JsonObject) -> Choice:
    return Choice(None if record["folder"] is None else Path(record["folder"]))


CHOICE = Format("search/choice.json", 1, _parse, "Search by meaning", "set it up again")


class Installation:
    def __init__(self, home: Home, environment: Mapping[str, str]) -> None:
        self.folder = home.path / "search"
        self.vectors = self.folder / "vectors.npz"
        self._home = home
        self._environment = environment
        self._choice_file = CHOICE.path(home)
        self._runtime = Install(self.folder, "runtime")
        self._model = Install(self.folder, "model")

    async def read_choice(self) -> Choice | None:
        return await asyncio.to_thread(CHOICE.read, self._choice_file)

    async def save_choice(self, choice: Choice) -> None:
        record = {"folder": choice.folder and str(choice.folder)}
        await to_the_end(lambda: CHOICE.write(self._choice_file, record))

    async def locate(self, choice: Choice) -> tuple[Path, ModelFiles]:
        """The runtime's Python, and the model."""
        if not await asyncio.to_thread(self._runtime_is_current):
            message = "Its runtime is missing, or was made for another version of Moorings."
            raise FaultError(Fault(Cause.COMMAND_NOT_FOUND, message, "Set it up again."))
        files = await asyncio.to_thread(find_model, choice.folder or self._model.path)
        return self._runtime.path / _PYTHON, files

    async def install(self, choice: Choice, progress: Say, *, afresh: bool) -> None:
        """Fetch what is missing. Each part appears whole or not at all."""
        await to_the_end(self._home.create)
        async with self._runtime.locked(lambda: progress(_WAITING)):
            if afresh or not await asyncio.to_thread(self._runtime_is_current):
                await self._install_runtime(progress)
        if choice.folder is None:
            async with self._model.locked(lambda: progress(_WAITING)):
                if afresh or not await asyncio.to_thread(self._model.is_whole):
                    progress("Downloading the model")
                    files = await download_model(self._environment, progress)
                    await to_the_end(functools.partial(self._publish_model, files))

    async def remove(self) -> None:
        """Delete what was installed. A folder of the user's is never touched."""
        await to_the_end(lambda: self._choice_file.unlink(missing_ok=True))
        await to_the_end(lambda: self.vectors.unlink(missing_ok=True))
        for part in (self._runtime, self._model):
            if await asyncio.to_thread(part.path.exists):
                async with part.locked(lambda: None):
                    await to_the_end(part.withdraw)

    def _runtime_is_current(self) -> bool:
        return (
            self._runtime.is_whole()
            and (self._runtime.path / _PINS.name).read_bytes() == _PINS.read_bytes()
        )

    async def _install_runtime(self, progress: Say) -> None:
        import uv

        progress("Downloading the runtime")
        workspace = await to_the_end(self._runtime.new_workspace)
        await to_the_end(lambda: (workspace / _PINS.name).write_bytes(_PINS.read_bytes()))
        env = await asyncio.to_thread(uv_environment, self._environment)
        program = [await asyncio.to_thread(uv.find_uv_bin), "--color=never"]
        create = ["venv", "--relocatable", "--no-project", "--python", str(own_python()), "venv"]
        fill = ["pip", "install", "--python", "venv", "--link-mode=copy", "--no-deps", "--no-build"]

        def report(line: str) -> None:
            if line.startswith("Downloading "):
                progress(line)

        for step in (create, [*fill, "--requirements", _PINS.name]):
            await run_step(_RUNTIME, [*program, *step], env, workspace, report)
        needs = [_PYTHON, _PINS.name, str(own_python())]
        await to_the_end(lambda: self._runtime.publish(workspace, needs))

    def _publish_model(self, files: Mapping[str, bytes]) -> None:
        workspace = self._model.new_workspace()
        for name, content in files.items():
            (workspace / name).write_bytes(content)
        self._model.publish(workspace, list(files))


@dataclass(frozen=True)
class Download:
    path: str
    size: int
    sha256: str


DOWNLOADS = [
    Download(
        "tokenizer.json",
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
    Download(
        "onnx/model_quantized.onnx",
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
]


def find_model(folder: Path) -> ModelFiles:
    """Find the model's files in a folder. Call it on a thread."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    weights = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
    lacks = "tokenizer.json" if weights else ".onnx file"
    if not weights or not (folder / "tokenizer.json").is_file():
        raise UsageError(
            f"{folder} has no {lacks}. Choose a folder with a sentence-embedding model in ONNX "
            f"form and its tokenizer.json, such as a copy of {MODEL_NAME}."
        )
    best = min(weights, key=lambda path: (path.name not in _USUAL_WEIGHTS, path.stat().st_size))
    return ModelFiles(best, folder / "tokenizer.json")


async def download_model(
    environment: Mapping[str, str], progress: Callable[[str], None]
) -> dict[str, bytes]:
    """Return each file's content by its name. `HF_ENDPOINT` names a mirror."""
    import httpx2

    hub = (environment.get("HF_ENDPOINT") or _HUB).rstrip("/")
    total = sum(each.size for each in DOWNLOADS)
    files: dict[str, bytes] = {}
    try:
        async with await download_client(timeout=_SILENCE_SECONDS) as client:
            for each in DOWNLOADS:
                content, before = bytearray(), sum(map(len, files.values()))
                address = f"{hub}/{MODEL_NAME}/resolve/{_REVISION}/{each.path}"
                async with client.stream("GET", address) as response:
                    if response.status_code != 200:
                        raise _unreachable(f"The answer was HTTP {response.status_code}.")
                    async for chunk in response.aiter_bytes():
                        content += chunk
                        if len(content) > each.size:
                            break
                        done = before + len(content)
                        progress(f"Downloading the model: {done / 1e6:.0f} of {total / 1e6:.0f} MB")
                files[Path(each.path).name] = await asyncio.to_thread(_checked, content, each)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise _unreachable(describe(error)) from None
    return files


def _checked(content: bytearray, wanted: Download) -> bytes:
    if hashlib.sha256(content).hexdigest() != wanted.sha256:
        message = f"The download of {wanted.path} does not match its checksum, so it was not kept."
        raise FaultError(Fault(Cause.UNREACHABLE, message, f"Try again, {_OR_A_FOLDER}."))
    return bytes(content)


def _unreachable(detail: str) -> FaultError:
    message = "The model could not be downloaded from Hugging Face."
    fix = f"Check your connection or proxy and try again, {_OR_A_FOLDER}."
    return FaultError(Fault(Cause.UNREACHABLE, message, fix, detail=detail))
