"""The columns that only a roster exported by Deftdeck has."""

from datetime import UTC, datetime
from uuid import UUID

import pytest

from tests import build
from therapy.clients.models import Client
from therapy.imports.problems import BadFile
from therapy.imports.roster.services import import_roster
from therapy.imports.roster.sheet import read_sheet

HEADER = "external_id,given_name,family_name,birth_date,diagnosis,reports_every_ten_days,uuid,"
HEADER += "archived_at\n"
ONE, TWO = UUID(int=1), UUID(int=2)


def run(rows, user=None):
    return import_roster(user=user, sheet=read_sheet((HEADER + rows).encode()), therapist=user)


def test_twins_with_no_id_stay_two_and_keep_their_uuids(clinic):
    rows = f",Sam,Lee,2017-03-04,,false,{ONE},\n,Sam,Lee,2017-03-04,,false,{TWO},"
    assert len(run(rows).added) == 2
    assert {client.pk for client in Client.objects.all()} == {ONE, TWO}
    assert len(run(rows).unchanged) == 2
    run(f",Samuel,,,,,{TWO},")
    assert Client.objects.get(given_name="Samuel").pk == TWO


def test_nothing_is_taken_for_a_placeholder_a_total_or_a_fault(clinic):
    run(f"#1,2,,,None,true,{ONE},2026-01-02T03:04:05.000006Z\n,Total,,,,,{TWO},")
    first = Client.objects.get(pk=ONE)
    assert (first.external_id, first.given_name, first.diagnosis) == ("#1", "2", "None")
    assert first.reports_every_ten_days
    assert first.archived_at == datetime(2026, 1, 2, 3, 4, 5, 6, UTC)
    assert str(Client.objects.get(pk=TWO)) == "Total"


def test_a_uuid_reaches_no_child_outside_her_care(child, outsider):
    before = list(Client.objects.values())
    plan = run(f",Any,Name,,DCD,,{child.pk},", outsider)
    assert "outside your caseload" in plan.skipped[0][1]
    assert list(Client.objects.values()) == before
    assert not outsider.clients.exists()


def test_a_row_with_one_childs_uuid_and_anothers_id_changes_neither(owner, child):
    other = build.child([owner], "Al")
    plan = run(f"004512,Al,Ray,,,,{other.pk},")
    assert (plan.writes, len(plan.skipped)) == (0, 1)


def test_a_copied_row_with_a_new_name_is_a_problem(clinic):
    with pytest.raises(BadFile, match="row 3, column “uuid”: Row 2 has the ID"):
        run(f",Al,Ray,,,,{ONE},\n,Bo,Day,,,,{ONE},")


def test_another_programs_uuid_is_not_read():
    assert read_sheet(b"uuid,name\nx1,Al").unused_headers == ["uuid"]


def test_a_home_language_that_is_not_spoken_here_is_kept_by_name(clinic):
    ours = f"external_id,given_name,uuid,language\n,Ana,{ONE},es"
    for text in (ours, "first name,language\nBao,Vietnamese"):
        import_roster(user=None, sheet=read_sheet(text.encode()), therapist=None)
    found = Client.objects.values_list("given_name", "language", "other_language")
    assert set(found) == {("Ana", "es", ""), ("Bao", "en", "Vietnamese")}
