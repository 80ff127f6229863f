import json
from pathlib import Path

import pytest

from tests.support.commands import moorings, moorings_json
from tests.support.core import hosting, reaches
from tests.support.servers import scripted, write_settings


def test_it_covers_every_area_and_starts_no_server(home, journal):
    write_settings(home, {"s": scripted(*journal.flags)})
    findings = moorings_json("doctor")
    areas = {"host", "runtimes", "keyring", "settings", "history", "connectors", "apps"}
    assert {finding["area"] for finding in findings} == areas
    assert any(finding["message"].startswith("uvx 0.") for finding in findings)
    assert not journal.path.exists()


def test_it_names_a_file_that_does_not_parse_and_exits_1(home):
    home.config_file.write_text("mcp_servers:\n  a: [unclosed\n")
    report = moorings("doctor", exits=1).stdout
    assert "PROBLEM  Line " in report
    assert "Problems found: 1." in report


@pytest.mark.slow
async def test_it_names_an_app_that_is_offered_more_tools_than_it_takes(home):
    async with hosting(home, {"s": scripted("--many", 101)}) as hub:
        await hub.apps.connect("windsurf")
        await reaches(hub, "s", "connected")
        said = [each.message for each in await hub.doctor.examine() if each.level == "note"]
    assert "Windsurf: Offered 101 tools, and it takes only 100." in said


@pytest.mark.slow
async def test_it_names_no_folder_of_the_user_address_or_argument(home):
    said = f"Error: ann@example.com cannot open {Path.home()}/a or https://u:pw@example.com/t0k?x=1"
    (Path.home() / ".cursor").mkdir()
    (Path.home() / ".cursor/mcp.json").write_text("{broken")
    async with hosting(home, {"s": scripted("an-argument", "--say", said, "--exit", 1)}) as hub:
        await reaches(hub, "s", "failing")
        report = json.dumps([vars(each) for each in await hub.doctor.examine()], ensure_ascii=False)
    assert "[e-mail] cannot open ~/a or https://example.com/…" in report
    assert "Cursor: " in report
    for private in (str(Path.home()), "an-argument", "t0k", "pw@"):
        assert private not in report
