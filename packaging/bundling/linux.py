"""A Debian package for /opt/moorings, and one file that installs itself on any other Linux."""

import platform
import shutil
import subprocess
import tarfile
from datetime import date
from pathlib import Path

from system import WINDOW

from bundling.contents import ICON, draw_icon, finish, write
from bundling.runtime import RECIPES, Runtime, create, need, run
from moorings import __version__
from moorings.system import system

PREFIX = "/opt/moorings"
APP_ID = "app.moorings.Moorings"
DEPENDS = (
    "libc6 (>= 2.34)",  # as Qt's wheels need
    *("libgcc-s1", "libstdc++6", "libzstd1", "zlib1g", "ca-certificates"),
    *("libwayland-client0", "libwayland-cursor0"),
    *(each.apt for each in WINDOW),
)
_MOVABLE_LAUNCHER = """\
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/bin/python3" -I -m moorings "$@"
"""
# OpenSSL would look under PREFIX. Servers' environments load this file too.
_FIND_AUTHORITIES = f"""\
import os

for _bundle in filter(os.path.isfile, {system.certificate_bundles!r}):
    os.environ.setdefault("SSL_CERT_FILE", _bundle)
"""


def build(work: Path, dist: Path, quick: bool) -> Path:
    asked = [need("dpkg"), "--print-architecture"]
    architecture = subprocess.check_output(asked, text=True).strip()
    root = work / "root"
    runtime = create(root / PREFIX[1:], work, PREFIX)
    finish(runtime, root / "usr/share/doc/moorings/copyright", work)
    _trust_what_the_system_trusts(runtime.folder / "ssl")
    launcher = f'#!/bin/sh\nexec {PREFIX}/bin/{runtime.python.name} -I -m moorings "$@"\n'
    write(root / "usr/bin/moorings", launcher, 0o755)
    describe(root / "usr/share")
    write(root / "DEBIAN/control", _control(root, architecture))
    run("chmod", "-R", "u=rwX,go=rX", root)  # conda's files are writable by their group
    package = dist / f"moorings_{__version__}_{architecture}.deb"
    packing = ["-Zzstd", "-z1"] if quick else ["-Zxz"]
    run(need("dpkg-deb"), "--root-owner-group", *packing, "--build", root, package)
    print(_pack_for_one_user(runtime, root / "usr/share", dist, quick))
    return package


def _pack_for_one_user(runtime: Runtime, share: Path, dist: Path, quick: bool) -> Path:
    """Not an AppImage, whose path changes at each start: apps and servers need one that lasts."""
    write(runtime.folder / "moorings", _MOVABLE_LAUNCHER, 0o755)
    write(runtime.library / "sitecustomize.py", _FIND_AUTHORITIES)
    script = (RECIPES / "install.sh").read_text().replace("@MACHINE@", platform.machine())
    script = script.replace("@FIRST_PACKED_LINE@", str(script.count("\n") + 1))
    package = dist / f"Moorings-{__version__}-{platform.machine()}.run"
    write(package, script, 0o755)
    with (
        package.open("ab") as file,
        tarfile.open(fileobj=file, mode="w:gz", compresslevel=1 if quick else 9) as packed,
    ):
        for part in runtime.folder.iterdir():
            packed.add(part, part.name)
        packed.add(share, "share")
    return package


def describe(share: Path) -> None:
    """What menus and software centres show."""
    write(share / "applications/moorings.desktop", (RECIPES / "moorings.desktop").read_text())
    about = (RECIPES / "metainfo.xml").read_text().format(version=__version__, date=date.today())
    write(share / f"metainfo/{APP_ID}.metainfo.xml", about)
    write(share / "icons/hicolor/scalable/apps/moorings.svg", ICON.read_text())
    for side in (64, 256):
        draw_icon(share / f"icons/hicolor/{side}x{side}/apps/moorings.png", side)
    run(need("desktop-file-validate"), share / "applications/moorings.desktop")


def _trust_what_the_system_trusts(ssl: Path) -> None:
    """A copy of the authorities would grow old, and would lack a company's own."""
    for name in ("cert.pem", "cacert.pem"):
        (ssl / name).unlink(missing_ok=True)
    shutil.rmtree(ssl / "certs", ignore_errors=True)
    (ssl / "cert.pem").symlink_to("/etc/ssl/certs/ca-certificates.crt")


def _control(root: Path, architecture: str) -> str:
    fields = {
        "Package": "moorings",
        "Version": __version__,
        "Architecture": architecture,
        "Maintainer": "The Moorings contributors",
        "Section": "utils",
        "Priority": "optional",
        "Installed-Size": sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        "Depends": ", ".join(DEPENDS),
        "Recommends": "gnome-keyring | kwalletmanager | keepassxc, xdg-utils",
        "Suggests": "git, nodejs, npm",
        "Description": "Connect MCP servers once and share them with every AI app\n"
        " Moorings proves that each server works with a real call, keeps it warm, and\n"
        " serves its tools to the AI apps on this computer.",
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())
