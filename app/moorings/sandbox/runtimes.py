"""Finds the files that a command needs in order to run: its own install, and its runtime."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

_CODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".jar", ".rb", ".php", ".sh")
# Never a prefix whole: ~/.local is one, and holds much else.
_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "ssl", "pyvenv.cfg")
_CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "npm_config_cafile"),
)
_MOST_LINKS = 20


def own_python() -> Path:
    """The interpreter under our own environment, which stays when that is rebuilt."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def needed_by(argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> list[Path]:
    found = [*of_program(Path(argv[0]), env)]
    if script := script_in(argv[1:], cwd):
        found += {*map(_package_of, (script, script.resolve()))}
    if Path(argv[0]).name == "uvx":
        found.append(Path(argv[0]).resolve().with_name("uv"))
    named = (Path(path) for name in _CERTIFICATES for path in env.get(name, "").split(os.pathsep))
    found += [each for each in named if each.is_absolute()]
    return [each for each in dict.fromkeys(found) if os.path.exists(each)]


def script_in(args: Sequence[str], cwd: Path) -> Path | None:
    paths = (Path(os.path.abspath(cwd / each)) for each in args if each.endswith(_CODE))
    return next((e for e in paths if os.path.isfile(e) and e.resolve().suffix in _CODE), None)


def of_program(program: Path, env: Mapping[str, str], depth: int = 2) -> Iterator[Path]:
    if not (os.path.isfile(program) and os.access(program, os.X_OK)):
        return
    for link in _links_from(program):
        yield link
        prefix = link.parent.parent
        if link.parent.name == "shims" and prefix != Path.home():  # of pyenv, asdf or mise
            yield prefix
        elif link.parent.name == "bin" and _is_a_runtime(prefix):
            yield from (prefix / each for each in _OF_A_PREFIX)
            if depth and (prefix / "pyvenv.cfg").exists():
                yield from of_program(prefix / "bin/python", env, 0)
        elif "node_modules" in link.parts:
            yield _package_of(link)
    if depth and (interpreter := _interpreter_of(program, env)):
        yield from of_program(interpreter, env, depth - 1)


def _links_from(path: Path) -> list[Path]:
    """Each name by which the kernel passes on its way to the file."""
    found = [path]
    while found[-1].is_symlink() and len(found) < _MOST_LINKS:
        found.append(Path(os.path.abspath(found[-1].parent.resolve() / found[-1].readlink())))
    return [*found, path.resolve()]


def _is_a_runtime(prefix: Path) -> bool:
    marks = ("pyvenv.cfg", "lib/python3*", "lib/node_modules", "lib/ruby", "lib/modules")
    return any(any(prefix.glob(each)) for each in marks)


def _interpreter_of(program: Path, env: Mapping[str, str]) -> Path | None:
    with contextlib.suppress(OSError), program.open("rb") as file:
        if file.read(2) == b"#!" and (words := os.fsdecode(file.readline(256)).split()):
            if Path(words[0]).name != "env":
                return Path(words[0])
            name = next((each for each in words[1:] if not each.startswith("-")), "")
            return Path(found) if (found := shutil.which(name, path=env.get("PATH"))) else None
    return None


def _package_of(script: Path) -> Path:
    """The folder of its dependencies or its project, or else the file alone."""
    if "node_modules" in script.parts:
        return Path(*script.parts[: script.parts.index("node_modules") + 1])
    for folder in script.parents[:3]:
        if Path.home().is_relative_to(folder):
            break
        if (folder / "package.json").exists() or (folder / "pyproject.toml").exists():
            return folder
    return script
