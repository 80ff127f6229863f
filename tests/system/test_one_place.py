"""Each system's code stays behind `moorings.system`."""

import re
from pathlib import Path

import moorings

SOURCE = Path(moorings.__file__).parent
ASKS = re.compile(r"sys\.platform|os\.name\b|system\.(windows|posix|linux|macos)")
IMPORTS = re.compile(r"^\s*(import|from) (ctypes|fcntl|pwd|resource|_?win\w+|msvcrt)\b", re.M)


def test_only_system_and_the_sandbox_ask_which_system_this_is_or_call_it_directly():
    """Each of the sandbox's mechanisms is one system's, behind an interface of its own."""
    texts = {file: file.read_text("utf-8") for file in SOURCE.rglob("*.py")}
    found = {
        file.relative_to(SOURCE).parts[0]
        for file, text in texts.items()
        if ASKS.search(text) or IMPORTS.search(text)
    }
    assert found == {"system", "sandbox"}
