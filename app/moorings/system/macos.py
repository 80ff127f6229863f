"""macOS. None of this has run on a Mac: the tests give it stand-ins for Apple's libraries."""

import os
import sys
from pathlib import Path

assert sys.platform != "win32"

from moorings.system.interface import KEYCHAIN  # noqa: E402
from moorings.system.posix.desktop import Posix  # noqa: E402

_IN_THE_APP = "/Contents/Resources/python/bin/"
_OPEN = "/usr/bin/open"
_OPEN_SECONDS = 10
_OBJC = "/usr/lib/libobjc.A.dylib"
# Of the shims that xcode-select(1) lists, those that could start a server.
_PLACEHOLDERS = tuple(f"/usr/bin/{name}" for name in ("git", "python3", "pip3", "make", "swift"))
_PATH_BYTES = 4096  # no less than PATH_MAX
_QUIT_REASON = int.from_bytes(b"why?")  # kAEQuitReason
_ALERT = ("on run words", 'display alert "Moorings" message (item 1 of words)', "end run")


class MacOS(Posix):
    name = "darwin"
    keyring_backend = KEYCHAIN
    has_dock = True
    peer_option = (0, 2)  # SOL_LOCAL, LOCAL_PEERPID

    def data_folder(self) -> Path:
        return Path.home() / "Library/Application Support/Moorings"

    def real_path(self, path: str | Path) -> Path:
        """Most Macs take `code` for `Code`. Apple's realpath mends that, and Python's does not."""
        import ctypes

        found = ctypes.create_string_buffer(_PATH_BYTES)
        realpath = ctypes.CDLL(None).realpath
        realpath.restype = ctypes.c_char_p
        real = realpath(os.fsencode(path), found)
        return Path(os.fsdecode(real)) if real else super().real_path(path)

    def _leave_parent(self, argv: list[str]) -> None:
        """A forked process may not use the Keychain or Cocoa, so this starts a new one.

        A child uses private folders and devices in the name of the app that started it. Only an
        app that macOS itself opens answers for itself, and a bare Python is not an app.
        """
        if not (self.app_executable() and _open_app(argv)):
            os.posix_spawn(argv[0], argv, os.environ)
        os._exit(0)

    def is_stopped(self, pid: int) -> bool:
        try:
            return _output("/bin/ps", "-o", "state=", "-p", str(pid)).startswith("T")
        except OSError:
            return False

    def app_executable(self) -> str | None:
        app, found, _ = sys.executable.rpartition(_IN_THE_APP)
        return f"{app}/Contents/MacOS/moorings" if found else None

    def runs_from_installer(self) -> bool:
        """A disk image is read-only, and so is the copy that Gatekeeper runs from a random path."""
        program = self.app_executable() or ""
        is_mounted = "/Volumes/" in program or "/AppTranslocation/" in program
        return is_mounted and bool(os.statvfs(program).f_flag & os.ST_RDONLY)

    def is_placeholder(self, program: str) -> bool:
        """These hand over to Apple's developer tools, and open a dialog if there are none."""
        if program not in _PLACEHOLDERS:
            return False
        tools = _output("/usr/bin/xcode-select", "--print-path").strip()
        return not (tools and os.path.isdir(tools))

    def show_failure(self, text: str) -> None:
        if os.getppid() == 1:  # launchd, for the Finder or the Dock
            script = [word for line in _ALERT for word in ("-e", line)]
            _output("/usr/bin/osascript", *script, "--", text)

    def is_logging_out(self) -> bool:
        """The Apple event for a log-out, restart or shut-down has a reason. The Dock's has none."""
        from ctypes import CDLL, CFUNCTYPE, c_char_p, c_uint32, c_void_p

        objc = CDLL(_OBJC)
        named = CFUNCTYPE(c_void_p, c_char_p)
        find_class, selector = named(("objc_getClass", objc)), named(("sel_registerName", objc))

        def send(receiver: int | None, message: bytes, *codes: int) -> int | None:
            # On Apple silicon it must be called with the exact types. A nil receiver gives nil.
            call = CFUNCTYPE(c_void_p, c_void_p, c_void_p, *[c_uint32] * len(codes))
            answer: int | None = call(("objc_msgSend", objc))(receiver, selector(message), *codes)
            return answer

        manager = send(find_class(b"NSAppleEventManager"), b"sharedAppleEventManager")
        event = send(manager, b"currentAppleEvent")
        # Apple's headers call the reason a parameter in one place and a property in another.
        places = (b"attributeDescriptorForKeyword:", b"paramDescriptorForKeyword:")
        return any(send(event, place, _QUIT_REASON) for place in places)

    def keep_in_background(self) -> None:
        """Qt reads this to get a Dock icon, which it has by now, and again to take the focus."""
        os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"

    def can_notify(self) -> bool:
        """macOS shows notifications only for a process that is an app's own executable."""
        return self.app_executable() is not None

    def proxies(self) -> dict[str, str]:
        from urllib import request

        return dict(vars(request)["getproxies_macosx_sysconf"]())

    def bypasses_proxy(self, host: str) -> bool:
        from urllib import request

        return bool(vars(request)["proxy_bypass_macosx_sysconf"](host))


def _open_app(argv: list[str]) -> bool:
    """Through Launch Services, which passes our variables on. It may refuse, as it can over SSH."""
    import subprocess

    program, *words = argv
    options = ["-n", "-a", str(Path(program).parents[2])]  # -n, since another profile may be open
    if "--window" not in words:
        options.append("-g")  # in the background
        words.append("--tray")  # the Dock shows it, so it has to answer the Dock
    command = [_OPEN, *options, "--args", *words]
    try:
        return subprocess.run(command, timeout=_OPEN_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):  # if it opens after all, the host's lock picks one
        return False


def _output(*argv: str) -> str:
    import subprocess

    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
