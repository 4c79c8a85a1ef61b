"""From a spreadsheet to figures and reports, before any user exists."""

import json

import pytest
from pypdf import PdfReader

from tests.commands import deftdeck

PERIOD = ("--client", "004512", "--from", "2025-03-01", "--to", "2025-03-08")
DATA = "\n".join(
    [
        "client_id,date,goal,successes,trials,minutes,note",
        *(f"004512,2025-03-0{n},Deals,{n + 2},10,{30 if n > 1 else ''}," for n in range(1, 9)),
        "004512,2025-03-08,Sorts,1,3,,Asked to play again",
        "004512,2025-03-09,Sorts,3,3,,",
    ]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("import")
    (folder / "roster.csv").write_text("Student ID,Name\n004512,Sam Exämple", encoding="utf-8")
    (folder / "data.csv").write_text(DATA)
    deftdeck("import-roster", folder / "roster.csv", data_dir=folder)
    for flags in (["--dry-run"], []):
        done = deftdeck("import-data", folder / "data.csv", "--json", *flags, data_dir=folder)
        counts = {"sessions": 9, "results": 10, "goals_created": 2, "already_present": 0}
        assert json.loads(done.stdout).items() >= counts.items()
    return folder


def test_progress(folder):
    document = json.loads(deftdeck("progress", *PERIOD, "--json", data_dir=folder).stdout)
    keys = ("title", "sessions", "successes", "trials", "criterion_reached", "verdict")
    assert [[goal[key] for key in keys] for goal in document["goals"]] == [
        ["Deals", 8, 52, 80, True, "improving"],
        ["Sorts", 1, 1, 3, False, "not_enough_data"],
    ]
    assert (document["client"]["given_name"], document["to"]) == ("Sam", "2025-03-08")
    text = deftdeck("progress", *PERIOD, data_dir=folder, PYTHONIOENCODING="ascii").stdout
    assert "52/80 (65%) in 8 sessions" in text


@pytest.mark.parametrize(
    ("change", "words"), [(("--client", "4512"), "no client"), (("--to", "2024-01-01"), "before")]
)
def test_progress_refuses(folder, change, words):
    done = deftdeck("progress", *PERIOD, *change, "--json", data_dir=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.parametrize(
    ("kind", "phrases"),
    [
        ("progress", ["52/80", "1 imported session has no minutes", "Imported, unsigned"]),
        ("notes", ["Imported, unsigned", "Asked to play again"]),
        ("service-log", ["210 minutes", "Imported"]),
    ],
)
def test_reports(folder, kind, phrases):
    out = folder / f"{kind}.pdf"
    done = deftdeck("report", *PERIOD, "--kind", kind, "--out", out, data_dir=folder)
    assert done.returncode == 0, done.stderr
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(out).pages).split())
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "till running" not in text
    assert "Late entry" not in text


def test_a_bad_file_exits_with_2(folder):
    (folder / "bad.csv").write_text(f"{DATA}\n7,2025-03-10,Deals,x,5,,")
    done = deftdeck("import-data", folder / "bad.csv", "--json", data_dir=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.csv: row 12, column “client_id”" in done.stderr
    assert "bad.csv: row 12, column “successes”" in done.stderr
