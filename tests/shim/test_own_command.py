import json
import os
import subprocess
import sys

import pytest

from moorings.base.programs import moorings_command

PRINT_IT = "import json, moorings.base.programs as m; print(json.dumps(m.moorings_command()))"


@pytest.mark.slow
def test_a_project_that_the_launcher_kept_off_the_import_path_stays_off_it(tmp_path):
    (tmp_path / "typer.py").write_text("raise SystemExit('the project was imported')")
    in_project = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path)}, "text": True}
    as_launched = [sys.executable, "-E", "-P", "-c", PRINT_IT]
    command = json.loads(subprocess.check_output(as_launched, **in_project))
    assert subprocess.check_output([*command, "--version"], **in_project).startswith("moorings ")


def test_an_installation_that_is_found_by_pythonpath_keeps_it(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "/somewhere")
    assert "-E" not in moorings_command()
