"""Moorings.app in a disk image."""

import platform
import plistlib
from pathlib import Path

from bundling.contents import draw_icon, finish
from bundling.runtime import PYTHON, RECIPES, create, need, run
from bundling.signing import sign_and_notarise_image, sign_app
from moorings import __version__
from moorings.system.login import BUNDLE_ID

RUNTIME = "Resources/python"
OLDEST_MACOS = "14.4"  # as Qt 6.12 needs

# Servers ask in Moorings' name. Without a reason to show, macOS refuses, or ends the server.
_USES = {
    "AppleEvents": "control another app",
    "BluetoothAlways": "use Bluetooth",
    "Calendars": "use your calendars",  # for a server that was built before macOS 14
    "CalendarsFullAccess": "use your calendars",
    "CalendarsWriteOnlyAccess": "add to your calendars",
    "Camera": "use the camera",
    "Contacts": "use your contacts",
    "DesktopFolder": "use files on your desktop",
    "DocumentsFolder": "use files in Documents",
    "DownloadsFolder": "use files in Downloads",
    "LocalNetwork": "reach a service on your network",
    "Location": "know where you are",
    "Microphone": "use the microphone",
    "NetworkVolumes": "use files on a network volume",
    "PhotoLibrary": "use your photos",
    "Reminders": "use your reminders",
    "RemindersFullAccess": "use your reminders",
    "RemovableVolumes": "use files on a removable volume",
    "SpeechRecognition": "have speech recognised",
}
INFO = {
    "CFBundleName": "Moorings",
    "CFBundleIdentifier": BUNDLE_ID,
    "CFBundleExecutable": "moorings",
    "CFBundleIconFile": "moorings.icns",
    "CFBundlePackageType": "APPL",
    "CFBundleVersion": __version__,
    "CFBundleShortVersionString": __version__,
    "LSApplicationCategoryType": "public.app-category.utilities",
    "LSMinimumSystemVersion": OLDEST_MACOS,
    "NSHighResolutionCapable": True,
    "NSPrincipalClass": "NSApplication",
    **{f"NS{k}UsageDescription": f"One of your connectors wants to {v}." for k, v in _USES.items()},
}


def build(work: Path, dist: Path, quick: bool) -> Path:
    app = work / "image/Moorings.app"
    contents = app / "Contents"
    runtime = create(contents / RUNTIME, work, f"/Applications/{app.name}/Contents/{RUNTIME}")
    linking = [f"-mmacosx-version-min={OLDEST_MACOS}", f"-Wl,-rpath,@loader_path/../{RUNTIME}/lib"]
    compile_launcher(contents, PYTHON, *linking)  # before its headers are pruned
    finish(runtime, contents / "Resources/NOTICES.txt", work)
    (contents / "Info.plist").write_bytes(plistlib.dumps(INFO))
    draw_icon(contents / "Resources/moorings.icns", 1024)
    sign_app(app, work)
    (app.parent / "Applications").symlink_to("/Applications")
    image = dist / f"Moorings-{__version__}-{platform.machine()}.dmg"
    options = ["-ov", "-volname", "Moorings", "-format", "UDZO" if quick else "ULMO"]
    run(need("hdiutil"), "create", *options, "-srcfolder", app.parent, image)
    sign_and_notarise_image(image)
    return image


def compile_launcher(contents: Path, version: str, *linking: str) -> Path:
    program, runtime = contents / "MacOS/moorings", contents / RUNTIME
    program.parent.mkdir(exist_ok=True)
    source = [f'-DRUNTIME="../{RUNTIME}"', f"-I{runtime}/include/python{version}"]
    source += ["-Wall", "-Werror", "-O2", str(RECIPES / "launcher.c")]
    run(need("cc"), "-o", program, *source, f"-L{runtime}/lib", f"-lpython{version}", *linking)
    return program
