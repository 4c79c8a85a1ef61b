from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from therapy.catalog.scales import Assistance
from therapy.exchange.dates import OrderUnknown
from therapy.exchange.problems import BadFile
from therapy.exchange.results import cells
from therapy.exchange.results.plan import plan_import
from therapy.exchange.results.sheet import read_sheet

HEADER = "client_id,date,goal,successes,trials"


def plan(text, **options):
    return plan_import(read_sheet(text.encode()), user=None, **options)


def test_levels_of_help_by_name_and_short_form():
    short = ["I", "Mod I", "S/U", "Sup", "SBA", "CGA", "Min A", "mod. assist", "MaxA", "Total A"]
    assert list(map(cells.read_assistance, short)) == Assistance.values
    assert [cells.read_assistance(str(label)) for label in Assistance.labels] == Assistance.values


@pytest.mark.parametrize(
    ("reader", "cell", "value"),
    [
        (cells.read_successes, "8.0", (8, None)),
        (cells.read_successes, "8 / 10", (8, 10)),
        (cells.read_successes, "8 out of 10", (8, 10)),
        (cells.read_target, "80 %", (80, False)),
        (cells.read_target, "87,5", (Decimal("87.5"), False)),
        (cells.read_target, "0.8", (80, True)),
        (cells.read_minutes, "30 mins", 30),
    ],
)
def test_cells(reader, cell, value):
    assert reader(cell) == value


@pytest.mark.parametrize(
    ("reader", "cell", "words"),
    [
        (cells.read_successes, "10-Aug", "turned into a date"),
        (cells.read_successes, "80%", "whole number"),
        (cells.read_successes, "1.000", "whole number"),
        (cells.read_successes, "3/0", "from 1"),
        (cells.read_target, "120", "percentage"),
        (cells.read_minutes, "721", "to 720"),
        (cells.read_assistance, "4", "level of help"),
    ],
)
def test_bad_cells(reader, cell, words):
    with pytest.raises(ValueError, match=words):
        reader(cell)


def test_a_file_as_people_save_it(child):
    found = plan(
        "Fall data\r\n\r\nGoal;Session Date;Student ID;Score\r\n"
        "Deals;24.03.2025;004512;8/10\r\n;;;\r\nDeals;01.04.2025;004512;9 of 10\r\nTotal;;;17"
    )
    assert [(each.row, each.day, each.successes, each.trials) for each in found.goals[0].added] == [
        (4, date(2025, 3, 24), 8, 10),
        (6, date(2025, 4, 1), 9, 10),
    ]
    assert [row for row, _reason in found.skipped] == [7]


def test_the_date_order_is_asked_for(child):
    text = f"{HEADER}\n{child.pk},03/04/2025,Deals,1,2"
    with pytest.raises(OrderUnknown):
        plan(text)
    assert plan(text, order="dmy").visits[0].day == date(2025, 4, 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2", "No header row"),
        ("client_id,date,successes\n1,2,3", "(?s)“goal” column.*“trials” column"),
        (f"{HEADER},Trials\n1,2,3,4,5,6", "Several columns"),
        (f"{HEADER}\n4512,2025-03-03,Deals,1,2", "one has “004512”"),
        (f"{HEADER}\n9,2025-03-03,Deals,1,2", "row 2, column “client_id”: No child"),
        ("id,date,goal,score\n004512,2025-03-03,A,1/2\n004512,2025-03-03,A,1", "row 3.*how many"),
    ],
)
def test_refusals(child, text, words):
    with pytest.raises(BadFile, match=words):
        plan(text)


@settings(derandomize=True, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text("0123456789/.,% -ofⅧ²٣", max_size=6), min_size=6, max_size=6))
def test_odd_cells_give_a_sound_result_or_a_problem(child, odd):
    row = ";".join(["004512", "2025-03-03", "Deals", *odd])
    with suppress(BadFile):
        for each in plan(f"id;date;goal;successes;trials;target;minutes;note;x\n{row}").goals:
            assert 0 <= each.added[0].successes <= each.added[0].trials > 0
