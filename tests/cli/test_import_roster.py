import json
import sqlite3
from contextlib import closing

import pytest

from tests import build
from tests.commands import deftdeck


@pytest.fixture
def run(tmp_path):
    def import_roster(text, *flags):
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        return deftdeck("import-roster", tmp_path / "roster.csv", *flags, data_dir=tmp_path)

    return import_roster


def count(folder, table):
    with closing(sqlite3.connect(folder / "deftdeck.sqlite3")) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_import_before_any_user_exists_then_assign(run, tmp_path):
    text = "id,name,dob,role\n004512,Zoë O'Neil,3/4/2017,student\n,Al,,student\n2,Pat,,teacher"
    flags = ("--json", "--date-order", "mdy")
    dry = run(text, *flags, "--dry-run")
    assert count(tmp_path, "therapy_client") == 0
    stored = json.loads(run(text, *flags).stdout)
    assert stored["import_id"]
    assert stored | {"import_id": None} == json.loads(dry.stdout)
    assert json.loads(dry.stdout) == {
        "clients": [
            {
                "external_id": "004512",
                "given_name": "Zoë",
                "family_name": "O'Neil",
                "birth_date": "2017-03-04",
            },
            {"external_id": None, "given_name": "Al", "family_name": None, "birth_date": None},
        ],
        "created": 2,
        "updated": 0,
        "unchanged": 0,
        "mandates": {"created": 0, "updated": 0},
        "goals": {"created": 0, "updated": 0, "unchanged": 0, "unsure": 0},
        "skipped": [{"row": 4, "reason": "role is teacher"}],
        "warnings": [],
        "import_id": None,
    }
    password = {"DEFTDECK_PASSWORD": build.PASSWORD}
    deftdeck("add-user", "kim", "--role", "therapist", data_dir=tmp_path, **password)
    again = run(text, "--date-order", "mdy", "--therapist", "Kim")
    assert "0 added, 0 changed, 2 unchanged, 1 skipped." in again.stdout
    assert count(tmp_path, "therapy_client_care_team") == 2


def test_bad_input_names_its_cause_and_stores_nothing(run, tmp_path):
    for result, words in [
        (run("name,dob\nAl,\nBo,soon", "--json"), "roster.csv: row 3, column “dob”: “soon”"),
        (run("name,dob\nAl,3/4/2017"), "--date-order"),
        (run("name\nAl", "--therapist", "nobody"), "no user named 'nobody'"),
        (deftdeck("import-roster", tmp_path / "gone.csv", data_dir=tmp_path), "gone.csv"),
    ]:
        assert (result.returncode, result.stdout) == (2, "")
        assert words in result.stderr
    assert count(tmp_path, "therapy_client") == 0


def test_a_warning_goes_to_standard_error_and_into_the_json(run):
    result = run("sourcedId,name\n1,Al", "--json")
    [warning] = json.loads(result.stdout)["warnings"]
    assert "may hold staff" in warning
    assert warning in result.stderr
