import subprocess
import sys

import pytest

from tests.commands import deftdeck, environment
from tests.reports.reading import pages_of

PERIOD = ("--from", "2025-09-01", "--to", "2025-11-30")
FILL = """
import sys
from datetime import date
from therapy.cli.startup import open_database
open_database(sys.argv[1])
from tests import build
from therapy.clients.services import set_archived
from therapy.notes.services import save_note
owner = build.user("owner", full_name="Test Therapist", credentials="OTR/L")
child = build.child([owner], "Łukasz", "Adams", external_id="007")
goal = build.goal(owner, child)
visit = build.past_visit(owner, child, date(2025, 9, 1), goal=goal, successes=6, trials=11)
save_note(user=owner, participant_id=visit.pk, text="Cheerful")
build.child([], "ܫܠܡܐ", "Brown", external_id="008")
set_archived(user=owner, client=build.child([owner], "Archived", "Clark"), archived=True)
"""


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("data")
    fill = [sys.executable, "-c", FILL, folder]
    subprocess.run(fill, env=environment(), cwd=pytestconfig.rootpath, check=True)
    return folder


def test_one_client(data_dir, tmp_path):
    out = tmp_path / "report.pdf"
    done = deftdeck("report", "--client", "007", *PERIOD, "--out", out, data_dir=data_dir)
    assert (done.returncode, done.stderr) == (0, "")
    (page,) = pages_of(out.read_bytes())
    for expected in ("Łukasz Adams", "6/11 (55%)", "Cheerful Test Therapist, OTR/L Signature"):
        assert expected in page


@pytest.mark.parametrize(
    ("flags", "expected", "has_notes"),
    [
        (("--edition", "family", "--language", "es"), "6 de 11 intentos (55%)", False),
        (("--edition", "discharge", "--notes"), "From start to end", True),
    ],
)
def test_editions(data_dir, tmp_path, flags, expected, has_notes):
    out = tmp_path / "report.pdf"
    deftdeck("report", "--client", "007", *flags, *PERIOD, "--out", out, data_dir=data_dir)
    text = " ".join(pages_of(out.read_bytes()))
    assert expected in text
    assert ("Cheerful" in text) == has_notes


def test_all_leaves_out_the_archived_and_passes_warnings_on(data_dir, tmp_path):
    out = tmp_path / "all.pdf"
    done = deftdeck("report", "--all", "--no-notes", *PERIOD, "--out", out, data_dir=data_dir)
    assert done.returncode == 0
    assert "warning: client 008: Text in Syriac script" in done.stderr
    adams, brown = pages_of(out.read_bytes())
    assert "Cheerful" not in adams
    assert "Warning" not in adams
    assert "Warning" in brown
    assert "No data for this period" in brown
    assert "Test Therapist" not in brown


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("notes", "Assessment Cheerful"), ("service-log", "Total for the period: 30 minutes")],
)
def test_the_other_kinds_for_one_and_for_all(data_dir, tmp_path, kind, expected):
    def pages(*who):
        out = tmp_path / "report.pdf"
        done = deftdeck("report", *who, "--kind", kind, *PERIOD, "--out", out, data_dir=data_dir)
        assert done.returncode == 0
        return pages_of(out.read_bytes())

    (alone,) = pages("--client", "007")
    assert expected in alone
    adams, brown = pages("--all")
    assert adams == alone
    assert "No data for this period" in brown


@pytest.mark.parametrize(
    ("arguments", "name", "cause"),
    [
        (("--client", "7", *PERIOD), "old.pdf", "no client has the id '7'"),
        (("--all", "--from", "2025-09-02", "--to", "2025-09-01"), "old.pdf", "ends before"),
        (("--all", "--kind", "notes", "--no-notes", *PERIOD), "old.pdf", "drop one"),
        (("--all", "--language", "es", *PERIOD), "old.pdf", "only the family edition"),
        (("--all", "--kind", "notes", "--edition", "family", *PERIOD), "old.pdf", "no editions"),
        (("--all", *PERIOD), "missing/new.pdf", "cannot write"),
        (("--all", *PERIOD), ".", "must name a file"),
    ],
)
def test_bad_input_leaves_the_folder_as_it_was(data_dir, tmp_path, arguments, name, cause):
    (tmp_path / "old.pdf").write_text("kept")
    done = deftdeck("report", *arguments, "--out", tmp_path / name, data_dir=data_dir)
    assert done.returncode == 2
    assert cause in done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.pdf": "kept"}


def test_a_report_never_takes_the_place_of_the_database(data_dir):
    database = data_dir / "deftdeck.sqlite3"
    done = deftdeck("report", "--all", *PERIOD, "--out", database, data_dir=data_dir)
    assert (done.returncode, "its own data" in done.stderr) == (2, True)
    assert database.read_bytes().startswith(b"SQLite")


def test_all_with_no_clients(tmp_path):
    out = tmp_path / "all.pdf"
    done = deftdeck("report", "--all", *PERIOD, "--out", out, data_dir=tmp_path / "data")
    assert done.returncode == 2
    assert "no clients" in done.stderr
    assert not out.exists()
