import json
import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from tests import build
from tests.audit.records import DAY, signed
from tests.commands import deftdeck
from therapy.cli import main
from therapy.verify import sqlite_file
from therapy.verify.run import verify
from therapy.verify.sqlite_file import check_file

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def database(transactional_db, owner, child, goal, tmp_path):
    """A data folder's file, copied from the test database to save migrating."""
    signed(build.past_visit(owner, child, DAY, goal=goal, successes=3, trials=5))
    path = tmp_path / "deftdeck.sqlite3"
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
    return path


def test_it_exits_0_and_then_1_and_changes_nothing(database):
    before = database.read_bytes()
    sound = deftdeck("verify", "--json", data_dir=database.parent)
    report = json.loads(sound.stdout)
    assert (sound.returncode, report["ok"], report["checked"]["signed_notes"]) == (0, True, 1)
    assert database.read_bytes() == before
    with closing(sqlite3.connect(database)) as edited, edited:
        edited.execute("UPDATE therapy_signature SET name = 'Someone'")
    before = database.read_bytes()
    damaged = deftdeck("verify", "--head", report["head"], data_dir=database.parent)
    assert (damaged.returncode, damaged.stderr) == (
        1,
        "deftdeck verify: damage found in 1 place.\n",
    )
    assert "of 2025-03-04: The signed note was changed" in damaged.stdout
    assert "Zoë" not in damaged.stdout and database.read_bytes() == before


def test_the_slow_reads_are_of_a_copy_so_that_no_tap_waits(database, monkeypatch):
    def file_of(opened):
        return opened.execute("PRAGMA database_list").fetchone()[2]

    read = set()
    verify(progress=lambda run: read.add(file_of(connection.connection)))
    monkeypatch.setattr(sqlite_file, "check_connection", lambda opened: read.add(file_of(opened)))
    check_file(database)
    assert read == {""} != {file_of(connection.connection)}


def test_a_corrupt_file_is_damage_and_is_left_as_it_is(database, capsys):
    whole = database.read_bytes()
    assert check_file(database) == []
    with closing(sqlite3.connect(database)) as reader:
        pages = dict(reader.execute("SELECT name, rootpage FROM sqlite_master"))
    taps, index = ((pages[name] - 1) * 4096 for name in ("therapy_tap", "audit_by_action"))
    in_index = whole.index(b"note.sign", index)
    for broken in (
        b"",
        b"not a database at all" * 100,
        whole[: len(whole) // 2],
        whole[:100] + b"\xff" * 3000 + whole[3100:],
        whole[:taps] + bytes(4096) + whole[taps + 4096 :],
        whole[:in_index] + b"note.sigh" + whole[in_index + 9 :],
    ):
        database.write_bytes(broken)
        assert main(["verify", "--json", "--data-dir", str(database.parent)]) == 1
        report = json.loads(capsys.readouterr().out)
        assert (report["ok"], report["findings"][0]["part"]) == (False, "database")
        assert database.read_bytes() == broken
    database.unlink()
    (database.parent / "backups").mkdir()
    (database.parent / "backups" / "daily").touch()
    assert main(["verify", "--data-dir", str(database.parent)]) == 1
    assert "missing" in capsys.readouterr().out and not database.exists()


def test_a_mistyped_mark_is_bad_input(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["verify", "--head", "12:abc", "--data-dir", str(tmp_path)])
    assert "a mark is a number" in capsys.readouterr().err
