"""The database on its own: versions, damage, the kept copy, and several processes at once."""

import contextlib
import sqlite3
import stat
import subprocess
import sys

import pytest

from moorings.base.home import Home
from moorings.state import database as module
from moorings.state.database import Database, Table, from_json
from moorings.state.files import StoredFileError
from tests.support.database import FILES, spoil_database, sql
from tests.support.files import contents, files_holding

NOTES = Table("notes", ("CREATE TABLE notes (text TEXT PRIMARY KEY)",))
WITH_COLOUR = Table("notes", (*NOTES.steps, "ALTER TABLE notes ADD colour TEXT DEFAULT 'red'"))


def opened(home, *tables):
    database = Database(home)
    database.declare(*tables or [NOTES])
    return database


def adding(text):
    return lambda transaction: transaction.run("INSERT INTO notes (text) VALUES (?)", text)


def deleting(text):
    return lambda transaction: transaction.run("DELETE FROM notes WHERE text = ?", text)


def notes(home):
    return [text for (text,) in opened(home).read(lambda each: each.run("SELECT text FROM notes"))]


def test_reading_creates_nothing(tmp_path):
    assert notes(Home(tmp_path / "nowhere")) == []
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX")
def test_the_files_are_private(tmp_path):
    opened(home := Home(tmp_path / "a home?#%20é")).change(adding("a"))
    modes = [stat.S_IMODE((home.state / name).stat().st_mode) for name in (".", *FILES)]
    assert modes == [0o700, 0o600, 0o600]


@pytest.mark.parametrize("text", ["half \ud83d of a pair", "nul \0 inside", "工单"])
def test_any_text_comes_back(home, text):
    opened(home).change(adding(text))
    assert notes(home) == [text]


def test_a_change_that_fails_leaves_nothing(home):
    (database := opened(home)).change(adding("a"))
    with pytest.raises(ZeroDivisionError):
        database.change(lambda transaction: (adding("b")(transaction), 1 / 0))
    assert notes(home) == ["a"]


def test_a_deleted_row_is_in_no_file(home):
    database = opened(home)
    for text in ("stays", "private words " * 999):
        database.change(adding(text))
    assert sorted(files_holding("private words", home.path)) == sorted(FILES)
    database.change(deleting(text))
    assert files_holding("private words", home.path) == []


def test_a_later_release_adds_a_column_and_a_table_and_the_earlier_one_then_refuses(home):
    opened(home).change(adding("a"))
    later = opened(home, WITH_COLOUR, Table("more", ("CREATE TABLE more (x)",)))
    assert later.read(lambda each: each.run("SELECT * FROM notes LEFT JOIN more")) == [
        ("a", "red", None)
    ]
    before = contents(home.state)
    with pytest.raises(StoredFileError, match="newer Moorings"):
        notes(home)
    with pytest.raises(StoredFileError, match="newer Moorings"):
        opened(home).change(adding("b"))
    assert contents(home.state) == before


def test_a_step_that_fails_leaves_the_earlier_version(home):
    opened(home).change(adding("a"))
    with pytest.raises(StoredFileError, match="syntax error"):
        opened(home, Table("notes", (*WITH_COLOUR.steps, "nonsense"))).read(len)
    assert sql(home, "SELECT * FROM notes") == [("a",)]


def test_a_newer_database_is_neither_written_nor_replaced_by_its_copy(home):
    opened(home).change(adding("a"))
    sql(home, f"PRAGMA user_version = {module.VERSION + 1}")
    before = contents(home.state)
    with pytest.raises(StoredFileError, match="newer Moorings"):
        opened(home).change(adding("b"))
    assert contents(home.state) == before


DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[:5000],
    "other text": lambda content: b"not a database" * 999,
    "a page of zeros": lambda content: content[:-4096] + bytes(4096),
    "a row unlike its index": lambda content: content.replace(b"kept", b"kelp", 1),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_the_copy_takes_a_damaged_files_place_and_brings_nothing_back(home, how):
    database = opened(home)
    for change in (adding("kept"), adding("revoked"), deleting("revoked")):
        database.change(change)
    database.path.write_bytes(damaged := DAMAGE[how](database.path.read_bytes()))
    assert notes(home) == ["kept"]
    (aside,) = home.state.glob("*damaged*")
    assert aside.read_bytes() == damaged
    assert [each.partition(" is ")[0] for each in database.troubles()] == [str(aside)]


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("copy", ["damaged", "absent"])
def test_with_no_good_copy_a_damaged_file_is_refused_and_left_alone(home, how, copy):
    (database := opened(home)).change(adding("kept"))
    for path in (database.path, database.copy):
        path.write_bytes(DAMAGE[how](path.read_bytes()))
    if copy == "absent":
        database.copy.unlink()
    before = contents(home.state)
    for use in (lambda: notes(home), lambda: database.change(adding("b"))):
        with pytest.raises(StoredFileError, match=r"moorings\.sqlite is damaged"):
            use()
    assert contents(home.state) == before


def test_damaged_json_counts_as_damage(home):
    def read():
        return database.read(lambda each: from_json(each.run("SELECT * FROM notes")[0][0], dict))

    (database := opened(home)).change(adding('{"a": 1}'))
    sql(home, "UPDATE notes SET text = '{'")
    assert read() == {"a": 1}
    database.change(lambda each: each.run("UPDATE notes SET text = '{'"))
    with pytest.raises(StoredFileError, match="is damaged"):
        read()


def test_a_copy_that_could_not_follow_a_change_is_never_used(home, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    (database := opened(home)).change(adding("revoked"))
    with monkeypatch.context() as patch:
        patch.setattr(module, "write_atomically", full_disk)
        database.change(deleting("revoked"))
    spoil_database(home, FILES[:1])
    with pytest.raises(StoredFileError, match="is damaged"):
        notes(home)


def test_a_missing_file_comes_back_from_its_copy(home):
    (database := opened(home)).change(adding("a"))
    database.path.unlink()
    assert notes(home) == ["a"]


WRITER = """
import sys
from moorings.base.home import Home
from moorings.state.database import Database, Table
database = Database(Home())
database.declare(Table("notes", ("CREATE TABLE notes (text TEXT PRIMARY KEY)",)))
sys.stdin.read()
for n in range(15):
    database.change(lambda each: each.run("INSERT INTO notes VALUES (?)", f"{sys.argv[1]}{n}"))
    database.read(lambda each: each.run("SELECT * FROM notes"))
"""


@pytest.mark.slow
def test_processes_that_write_at_once_lose_nothing(home):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, name], stdin=subprocess.PIPE)
        for name in "abc"
    ]
    for each in writers:
        each.stdin.close()
    assert [each.wait() for each in writers] == [0, 0, 0]
    assert len(notes(home)) == len(sql(home, "SELECT * FROM notes", file=FILES[1])) == 45


async def test_a_queued_write_waits_for_a_busy_file_without_holding_up_the_caller(home):
    (database := opened(home)).change(adding("a"))
    with contextlib.closing(sqlite3.connect(database.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        database.write_later(adding("b"))
    await database.write(deleting("b"))  # which comes after it
    await database.close()
    assert notes(home) == ["a"]


async def test_a_queued_write_that_failed_goes_with_the_next(home):
    database = opened(home)
    database.refusal = "Not now."
    database.write_later(adding("a"))
    await database.close()
    database.refusal = None
    await database.write(adding("b"))
    assert notes(home) == ["a", "b"]
