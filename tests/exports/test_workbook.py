import errno
import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from tests import build
from tests.exports import moving
from therapy.clients.models import Client
from therapy.exports import workbook
from therapy.exports.tables import Column, ExportTable
from therapy.goals.models import Goal
from therapy.notes.models import Note
from therapy.notes.services import save_note

FORMULAS = ("=1+1", "+1", "-2", "@a")


def written(*cells):
    file = io.BytesIO()
    table = ExportTable("t", "", [Column("c", "text", "")], [[cell] for cell in cells])
    workbook.write_workbook(file, about=[], tables=[table])
    return openpyxl.load_workbook(file)


def test_text_stays_text_and_the_rest_is_typed():
    cells = written(*FORMULAS, "#N/A", "007", -1, date(2025, 3, 4))["t"]["A"][1:]
    assert [cell.data_type for cell in cells] == [*"ssssss", "n", "d"]
    assert [cell.value for cell in cells[:-1]] == [*FORMULAS, "#N/A", "007", -1]


def test_what_a_sheet_cannot_hold_goes_on_in_another(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    book = written("a" * 40_000, "b", "c")
    assert book["t"]["A2"].value == "a" * 20_000 + " [continued in the sheet long_text]"
    assert list(book["long_text"].values)[1] == ("t", 2, "c", 2, "a" * 20_000)
    assert list(book["t 2"].values) == [("c",), ("c",)]


@pytest.mark.parametrize("as_workbook", [False, True])
def test_text_like_a_formula_comes_back_unchanged(owner, as_workbook):
    child = build.child([owner], "=Al", "+Ray", external_id="-7", school="@Elm _x0041_")
    goal = build.goal(owner, child, "=SUM(A1)")
    visit = build.past_visit(owner, child, date(2025, 3, 3), goal=goal, successes=1, trials=5)
    save_note(user=owner, participant_id=visit.pk, text="- tired\n- keen")
    data = moving.exported(workbook=as_workbook)
    if not as_workbook:
        tables = (each for name, each in moving.files_in(data).items() if name.endswith(".csv"))
        cells = {cell for each in tables for row in moving.rows_of(each) for cell in row.values()}
        assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []
    with moving.empty_installation():
        moving.bring_roster(data)
        moving.bring_data(data)
        facts = Client.objects.values_list("given_name", "family_name", "external_id", "school")
        assert facts.get() == ("=Al", "+Ray", "-7", "@Elm _x0041_")
        assert (Goal.objects.get().title, Note.objects.get().text) == (
            goal.title,
            "- tired\n- keen",
        )


def test_markup_and_what_a_number_would_spoil_stay_text():
    texts = ("<r>&amp;</r>", " two\nlines ", "😀")
    cells = written(*texts, 10**15, date(1900, 1, 1), Decimal("0.50"), True, "\a")["t"]["A"][1:]
    expected = [*texts, "1000000000000000", "1900-01-01", 0.5, True, "_x0007_"]
    assert [cell.value for cell in cells] == expected


class FullDisk(io.BytesIO):
    def write(self, data):
        if self.tell() + len(data) > 5000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


@pytest.mark.filterwarnings("error")
def test_a_full_disk_is_said_and_leaves_nothing(owner, child, signed_in, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("tempfile.TemporaryFile", FullDisk)
    form = {"content": "records", "format": "xlsx"}
    assert "the disk is full" in signed_in(owner).post("/export/", form, follow=True).text
    assert list(tmp_path.iterdir()) == []
