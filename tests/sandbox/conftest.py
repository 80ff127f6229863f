import sys
from pathlib import Path

import pytest

# The canaries are Linux's system calls, and Windows has no sandbox.
collect_ignore = {
    "darwin": ["test_canaries.py"],
    "win32": ["test_canaries.py", "test_confining.py", "test_hosts.py"],
}.get(sys.platform, [])


@pytest.fixture(params=["seatbelt"] if sys.platform == "darwin" else ["bubblewrap", "landlock"])
def mechanism(request, monkeypatch):
    monkeypatch.setenv("MOORINGS_SANDBOX", "" if request.param == "seatbelt" else request.param)
    return request.param


@pytest.fixture
def notes():
    (folder := Path.home() / "Notes").mkdir()
    (folder / "note").write_text("milk")
    return folder
