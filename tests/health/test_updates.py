import sys
from pathlib import Path

import pytest

from moorings import __version__
from moorings.base.updates import RELEASES_FILE, update_source
from tests.support.core import hosting

PAGE = "https://example.org/someone/moorings/releases"


def test_each_way_to_install_has_its_way_to_a_newer_version(tmp_path, monkeypatch):
    assert f"“git pull” in {Path(__file__).parents[2]}." in update_source().advice
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    (tmp_path / "uv-receipt.toml").touch()
    assert "uv tool upgrade moorings" in update_source().advice
    (tmp_path / RELEASES_FILE).touch()
    assert "where you got this one" in update_source().advice


@pytest.mark.slow
async def test_doctor_gives_the_version_and_the_whole_address(home, tmp_path, monkeypatch):
    monkeypatch.setattr("moorings.base.updates.RELEASES_FILE", tmp_path / "page")
    (tmp_path / "page").write_text(PAGE)
    async with hosting(home, {}) as hub:
        version, newer, *_ = await hub.doctor.examine()
    assert version.message.startswith(f"Moorings {__version__},")
    assert newer.message == f"Newer versions are at {PAGE}"
