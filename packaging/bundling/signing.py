"""Signing and notarising, done only when the environment holds the credentials.

The certificates are already in the system's store, so no password is on a command line here.
"""

import json
import os
import plistlib
import subprocess
import sys
from pathlib import Path

from bundling.runtime import need, run

_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # one processor's code, or several's
_FOR_MOORINGS = {
    "com.apple.security.cs.allow-unsigned-executable-memory": True,  # for ctypes
    # Servers run in this Python, with libraries that others built, and ask in Moorings' name.
    "com.apple.security.cs.disable-library-validation": True,
    "com.apple.security.automation.apple-events": True,
    "com.apple.security.device.audio-input": True,
    "com.apple.security.device.camera": True,
    "com.apple.security.personal-information.addressbook": True,
    "com.apple.security.personal-information.calendars": True,
    "com.apple.security.personal-information.location": True,
    "com.apple.security.personal-information.photos-library": True,
}


def sign_for_windows(*programs: Path) -> None:
    if thumbprint := os.environ.get("WINDOWS_CERTIFICATE_SHA1"):
        clock = os.environ.get("WINDOWS_TIMESTAMP_URL") or sys.exit("Set WINDOWS_TIMESTAMP_URL.")
        stamp = ["/tr", clock, "/td", "sha256"]
        run(need("signtool"), "sign", "/sha1", thumbprint, "/fd", "sha256", *stamp, *programs)


def sign_app(app: Path, work: Path) -> None:
    """From the inside out, as Apple requires. With no identity it is signed for nobody."""
    identity = os.environ.get("MACOS_SIGNING_IDENTITY")
    sign = [need("codesign"), "--force", "--sign", identity or "-"]
    entitled = []  # only for programs: a library that has entitlements may fail to load
    if identity:
        entitlements = work / "entitlements.plist"
        entitlements.write_bytes(plistlib.dumps(_FOR_MOORINGS))
        sign += ["--timestamp", "--options", "runtime"]
        entitled = ["--entitlements", str(entitlements)]
    code = [*filter(_is_code, sorted(app.glob("Contents/Resources/**/*"), reverse=True))]
    run(*sign, *(path for path in code if path.parent.name != "bin"))
    run(*sign, *entitled, *(path for path in code if path.parent.name == "bin"), app)
    run(need("codesign"), "--verify", "--strict", app)


def sign_and_notarise_image(image: Path) -> None:
    if not (identity := os.environ.get("MACOS_SIGNING_IDENTITY")):
        return
    run(need("codesign"), "--timestamp", "--sign", identity, image)
    if not (key := os.environ.get("APPLE_API_KEY_FILE")):
        return
    account = ["--key", key, "--key-id", os.environ["APPLE_API_KEY_ID"]]
    account += ["--issuer", os.environ["APPLE_API_ISSUER"]]
    submit = ["notarytool", "submit", str(image), "--wait", "--output-format", "json"]
    verdict = json.loads(subprocess.check_output([need("xcrun"), *submit, *account]))
    if verdict["status"] != "Accepted":  # notarytool succeeds all the same
        run(need("xcrun"), "notarytool", "log", verdict["id"], *account)
        sys.exit("Apple did not notarise the image, for the reason above.")
    run(need("xcrun"), "stapler", "staple", image)


def _is_code(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in _MACH_O
