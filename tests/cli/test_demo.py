import sqlite3
from contextlib import closing

import pytest

from tests.cli.test_serve import free_port
from tests.commands import deftdeck
from therapy.cli import main


def records(folder):
    with closing(sqlite3.connect(folder / "deftdeck.sqlite3")) as database:
        return list(database.iterdump())


def test_it_fills_the_demos_own_folder_once(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "share")}
    made = deftdeck("demo", "--clients", 2, "--years", 0.02, data_dir="", **home)
    assert (made.returncode, made.stderr) == (0, "")
    [database] = tmp_path.rglob("deftdeck.sqlite3")
    assert database.parent.name == "deftdeck-demo"
    assert str(database.parent) in made.stdout
    before = records(database.parent)
    assert any("DEMO-002" in row for row in before)
    assert not any("DEMO-003" in row for row in before)

    again = deftdeck("demo", data_dir=database.parent)
    assert again.returncode == 2
    assert "already holds a demo" in again.stderr
    assert records(database.parent) == before


def test_real_records_are_refused_and_unchanged(tmp_path):
    password = {"DEFTDECK_PASSWORD": "a long enough secret"}
    deftdeck("add-user", "real", "--role", "admin", data_dir=tmp_path, **password)
    before = records(tmp_path)
    for command in (["demo"], ["serve", "--demo", "--port", free_port()]):
        refused = deftdeck(*command, data_dir=tmp_path)
        assert refused.returncode == 2
        assert "already holds real records" in refused.stderr
        assert records(tmp_path) == before


def test_a_folder_of_other_files_is_refused(tmp_path, capsys):
    (tmp_path / "letter.txt").touch()
    assert main(["demo", "--data-dir", str(tmp_path)]) == 2
    assert "is not empty" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["letter.txt"]


@pytest.mark.parametrize(
    "flag", ["--clients=0", "--clients=2.5", "--years=-1", "--years=nan", "--years=16", "--seed=x"]
)
def test_a_bad_size_is_named_and_makes_nothing(tmp_path, capsys, flag):
    with pytest.raises(SystemExit) as stopped:
        main(["demo", flag, "--data-dir", str(tmp_path / "new")])
    assert stopped.value.code == 2
    assert f"argument {flag.partition('=')[0]}" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
