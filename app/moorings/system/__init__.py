"""What differs between Linux, macOS and Windows. `interface.System` lists it."""

import sys

from moorings.system.interface import System

if sys.platform == "win32":
    from moorings.system.windows.desktop import Windows as _Current
elif sys.platform == "darwin":
    from moorings.system.macos import MacOS as _Current
else:
    from moorings.system.linux import Linux as _Current

system: System = _Current()
