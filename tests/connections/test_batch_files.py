"""Windows' rules, as far as they can be checked on any system."""

import pytest

from moorings.connections.local.launch import find_program
from moorings.system import system
from moorings.system.windows.batch import batch_command_line
from tests.support.systems import WINDOWS


def test_a_cmd_in_a_folder_with_a_space_is_found_and_its_shell_twin_is_not(tmp_path, monkeypatch):
    if not WINDOWS:
        monkeypatch.setattr(system, "program_endings", lambda env: [".exe", ".cmd"])
    folder = tmp_path / "Program Files"
    folder.mkdir()
    for name in ("tool", "tool.cmd"):
        (folder / name).touch()
    assert find_program("tool", {"PATH": str(folder)}) == str(folder / "tool.cmd")


@pytest.mark.parametrize(
    ("argument", "written"),
    [
        ("--flag", "--flag"),
        ("My Vault", '"My Vault"'),
        ("a&b", '"a&b"'),
        ("", '""'),
        ('say "a&b"', '"say ""a&b"""'),
        ("C:\\My Vault\\", '"C:\\My Vault\\\\"'),
        ("%PATH%", '"%%cd:~,%PATH%%cd:~,%"'),
    ],
)
def test_each_argument_is_kept_from_cmd(argument, written):
    line = batch_command_line([r"C:\Program Files\tool.cmd", argument])
    assert line == rf'"C:\Program Files\tool.cmd" {written}'


def test_a_line_break_is_refused_since_it_would_end_the_command():
    with pytest.raises(ValueError, match="line break"):
        batch_command_line(["tool.cmd", "a\nb"])
