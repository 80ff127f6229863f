"""A Windows made of Wine, with Python, Node.js and this checkout installed in it.

Debian 12's Wine is too old for our libraries, so a newer one lives in a chroot.
"""

import contextlib
import os
import re
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import uv
from bundling.runtime import PYTHON, ROOT, WINDOWS_WHEELS, conda, run
from requirements import CHECKS
from system import say

FOLDER = Path(os.environ.get("MOORINGS_WINE") or ROOT / "build/wine").resolve()
DEBIAN = FOLDER / "debian"
DRIVE = FOLDER / "prefix/drive_c"
VENV_PYTHON = r"C:\venv\Scripts\python.exe"

_WINE = "/usr/lib/wine/wine64"
_PACKAGES = (
    *("wine", "wine64", "fonts-wine", "fonts-dejavu-core", "ca-certificates", "libfreetype6"),
    *("libfontconfig1", "libgnutls30t64", "libxrender1", "libxi6", "libxcursor1", "libxrandr2"),
    *("libxfixes3", "libxcomposite1"),
)
_ICU = 78
_PASSED = re.compile(r"DISPLAY|TERM|\w+_proxy", re.IGNORECASE)
_AUTHORITIES = r"Z:\etc\ssl\certs\ca-certificates.crt"
_ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "HOME": str(FOLDER),
    "LC_ALL": "C.UTF-8",
    "WINEPREFIX": str(DRIVE.parent),
    "WINEPATH": r"C:\node",
    "NODE_EXTRA_CA_CERTS": _AUTHORITIES,
    "SSL_CERT_FILE": _AUTHORITIES,
    "WINEDEBUG": "-all",
    # No downloads of Mono and Gecko, no debugger, no menu entries, and our own mscms.dll.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;mscms=n",
}


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


@contextlib.contextmanager
def running() -> Iterator[None]:
    """Set up what is missing, and keep Wine's server for the block. It needs private mounts."""
    if not (DEBIAN / "ready").exists():
        say("Installing Wine. This happens once, and takes about five minutes and 3 GB.")
        FOLDER.mkdir(parents=True, exist_ok=True)
        run(
            "debootstrap", "--variant=minbase", f"--include={','.join(_PACKAGES)}", "trixie", DEBIAN
        )
        (DEBIAN / "ready").touch()
    DRIVE.parent.mkdir(exist_ok=True)
    for name in ("resolv.conf", "hosts"):
        shutil.copy(Path("/etc", name), DEBIAN / "etc")
    for shared in (*map(Path, ("/dev", "/proc", "/sys", "/tmp", "/etc/ssl/certs")), ROOT, FOLDER):
        (inside := DEBIAN / shared.relative_to("/")).mkdir(parents=True, exist_ok=True)
        run("mount", "--rbind", shared, inside)
    is_ours = _quietly("wineserver", "--persistent")  # else another run has started it
    try:
        if is_ours:
            _quietly(_WINE, "wineboot")
        _install_programs()
        yield
    finally:
        if is_ours:
            _quietly("wineserver", "--kill")


def wine(command: Sequence[str], variables: Mapping[str, str] = {}) -> int:
    """Run a Windows program in the checkout. Python and Node take only pipes from Unix."""
    with subprocess.Popen(
        _inside(_WINE, *command),
        env=_variables(variables),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdin
        assert process.stdout
        process.stdin.close()
        while True:  # not until the pipe closes: a service that Wine started meanwhile holds it
            has_ended = process.poll() is not None
            has_output = select.select([process.stdout], [], [], 0.2)[0]
            if has_output and (output := os.read(process.stdout.fileno(), 65536)):
                sys.stdout.buffer.write(output)
                sys.stdout.flush()
            elif has_ended or has_output:
                return process.wait()


def _quietly(*command: str) -> bool:
    """Wine's services outlive the command, and would hold a pipe open."""
    null = subprocess.DEVNULL
    done = subprocess.run(
        _inside(*command), env=_variables({}), stdin=null, stdout=null, stderr=null
    )
    return done.returncode == 0


def _inside(*command: str) -> list[str]:
    return [shutil.which("chroot") or "chroot", str(DEBIAN), "env", "-C", str(ROOT), *command]


def _variables(own: Mapping[str, str]) -> dict[str, str]:
    passed = {name: value for name, value in os.environ.items() if _PASSED.fullmatch(name)}
    return {**passed, **_ENVIRONMENT, **own}


def _install_programs() -> None:
    stamp, wanted = DRIVE / "installed.txt", f"{ROOT}\n{CHECKS.read_text()}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say("Installing Python, Node.js and Moorings in Wine.")
    programs = {"python": f"python={PYTHON}", "node": "nodejs=22", "icu": f"icu={_ICU}"}
    for name, package in programs.items():
        if not (DRIVE / name / "conda-meta").exists():
            conda(DRIVE / name, package, "--platform", "win-64")
    for script in (DRIVE / "node").glob("np?.cmd"):  # Wine's cmd would echo their first comment
        script.write_bytes(re.sub(rb"^::.*\n", b"", script.read_bytes()))
    for font in DEBIAN.glob("usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf"):
        shutil.copy(font, DRIVE / "windows/Fonts")
    _must(r"C:\python\python.exe", "-m", "venv", "--without-pip", r"C:\venv")
    packages = DRIVE / "venv/Lib/site-packages"
    run(
        uv.find_uv_bin(),
        "pip",
        "install",
        "-q",
        *WINDOWS_WHEELS,
        "--target",
        packages,
        "-r",
        CHECKS,
    )
    shutil.copytree(packages / "bin", DRIVE / "venv/Scripts", dirs_exist_ok=True)
    _supply_what_qt_needs(packages / "PySide6")
    options = ("-q", "--python", VENV_PYTHON, "--no-deps", "--no-build-isolation", "--offline")
    _must(r"C:\venv\Scripts\uv.exe", "pip", "install", *options, "-e", windows_path(ROOT))
    stamp.write_text(wanted)


def _must(*command: str) -> None:
    if wine(command):
        sys.exit(f"{command[0]} failed under Wine, for the reason above.")


def _supply_what_qt_needs(pyside: Path) -> None:
    """Wine has no icuuc.dll, and its mscms.dll aborts when Qt asks for a colour profile."""
    for part in ("uc", "dt"):
        shutil.copy(DRIVE / f"icu/Library/bin/icu{part}{_ICU}.dll", DRIVE / "windows/system32")
    wanted = _imports(pyside / "Qt6Core.dll", "icuuc")
    _link("icuuc", {name: f"icuuc{_ICU}.{name}_{_ICU}" for name in wanted})
    source, code = FOLDER / "nothing.s", FOLDER / "nothing.o"
    source.write_text(".globl nothing\nnothing: movl $0, %eax\nret\n")
    run("as", "-o", code, source)
    run("objcopy", "-O", "pe-x86-64", code)
    wanted = _imports(pyside / "plugins/platforms/qwindows.dll", "mscms")
    _link("mscms", dict.fromkeys(wanted, "nothing"), code)


def _imports(program: Path, library: str) -> list[str]:
    headers = subprocess.check_output(["objdump", "-p", program], text=True)
    table = headers.partition(f"DLL Name: {library}")[2].partition("\n\n")[0]
    return [line.split()[-1] for line in table.splitlines()[2:]]


def _link(library: str, exports: Mapping[str, str], *code: Path) -> None:
    definition, target = FOLDER / f"{library}.def", DRIVE / f"windows/system32/{library}.dll"
    lines = [f"LIBRARY {target.name}", "EXPORTS", *map(" = ".join, exports.items())]
    definition.write_text("\n".join(lines) + "\n")
    target.unlink(missing_ok=True)
    run("ld", "-m", "i386pep", "--shared", "--entry=0", "-o", target, *code, definition)
