import json
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from therapy.imports.dates import OrderUnknown
from therapy.imports.problems import BadFile
from therapy.imports.questions import Unanswered
from therapy.imports.roster.columns import rank_columns
from therapy.imports.roster.entries import read_entries
from therapy.imports.roster.sheet import read_sheet

TODAY = date(2026, 12, 1)


def read(data):
    sheet = read_sheet(data.encode() if isinstance(data, str) else data)
    entries, repeats = read_entries(sheet, order=None, today=TODAY)
    return [entry.values for entry in entries], sheet.skipped + repeats


def test_every_public_roster_reads_as_expected(shared):
    expected = json.loads((shared / "rosters/expected.json").read_text(encoding="utf-8"))
    assert expected
    for name, wanted in expected.items():
        children, skipped = read((shared / "rosters" / name).read_bytes())
        keys = wanted["clients"][0]
        found = [{key: str(c[key]) if key in c else None for key in keys} for c in children]
        assert (found, len(skipped)) == (wanted["clients"], wanted["skipped"]), name


def test_the_rosters_among_the_shared_sheets(shared):
    def facts(name, *keys):
        children, skipped = read((shared / "sheets" / name).read_bytes())
        return [" ".join(str(c[key]) for key in keys) for c in children], [*dict(skipped)]

    born = ["2018-04-18", "2020-09-27"]
    assert facts("aeries-class-list.txt", "birth_date") == (born, [4])
    assert facts("heading-rows.csv", "birth_date") == ([*born, "2022-01-23"], [2, 5])
    assert facts("skyward.csv", "external_id", "grade") == (["880011 03", "880012 KG"], [])
    assert facts("old-format.xls", "external_id", "birth_date") == (["440101 2018-04-18"], [])
    found, _skipped = facts("seis.csv", "school", "review_on", "reevaluation_on")
    assert found[0] == "Alder School 2027-03-16 2029-02-22"


@pytest.mark.parametrize(
    ("rows", "skipped"),
    [
        ("Oak Grove\n@\nPine Hill\n@", [4, 6]),
        ("Mrs. Ito\n@\nTotal students:,1\nRoom 12\n@\nSubtotal,1", [4, 6, 7, 9]),
        ("@\nElm Academy,5/1/2026\nFall list,,Page 2 of 2\nname,id,dob,status\n@", [5, 6]),
        ("Teacher#,4,Teacher: Ito\n@\n,,,Left\n@\nCy Fox,3,,tobedeleted", [4, 6, 8]),
    ],
)
def test_headings_totals_and_banners_are_listed(rows, skipped):
    rows = rows.replace("@", "Al Ray,1,2017-01-02", 1).replace("@", "Bo Page,2,2018-01-02")
    children, listed = read(f"Elm Academy,5/1/2026\n\nname,id,dob,status\n{rows}")
    assert ([c["given_name"] for c in children], [*dict(listed)]) == (["Al", "Bo"], skipped)


@pytest.mark.parametrize("header", ["Status", "Enrollment Status", "Enroll_Status"])
def test_a_child_who_has_left_is_skipped_and_listed(header):
    children, skipped = read(f"name,{header}\nAl Ray,Active\nBo Page,Withdrawn\nCy Fox,")
    assert [each["given_name"] for each in children] == ["Al", "Cy"]
    assert dict(skipped) == {3: "marked withdrawn"}


def test_a_child_with_only_a_name_is_no_heading():
    assert len(read("name,id,grade\nCy Fox\nAl Ray,1,K\nDi Hall")[0]) == 3
    with pytest.raises(Unanswered, match="“Cy Fox”, in row 3, a child or a heading"):
        read("name,id,grade\nElm School\nCy Fox\nAl Ray,1,K")


@pytest.mark.parametrize(
    ("headers", "field"),
    [
        ("Annual Review Date;Next IEP;IEP Due Date;Date of next plan review", "review_on"),
        ("Re-eval;Triennial due;3-year re-evaluation;Next Evaluation Date", "reevaluation_on"),
        ("IEP Date;Last review;Evaluation date;Date of last re-evaluation;Due", None),
    ],
)
def test_due_dates_are_told_from_past_ones(headers, field):
    assert {next(iter(rank_columns([each])), None) for each in headers.split(";")} == {field}


@pytest.mark.parametrize(
    "text",
    [
        "STUDENT #,Child's First Name,student_last_name,D.O.B.\n7,Sam,Lee,2017-03-04",
        'ID,Student_Number,LastFirst,DOB\n1,7,"Lee, Sam",2017-03-04',
        "Date of birth (yyyy-mm-dd),Patient,MRN\n2017-03-04,Sam Lee,7",
        "Pupil No.,Name,Surname,Born\n7,Sam,Lee,2017-03-04",
        "Student ID,State ID,Legal first name,Legal last name,DOB\n,7,Sam,Lee,2017-03-04",
        "First name,Student first name,Last name,id,dob\nPat,Sam,Lee,7,2017-03-04",
        "School ID,Teacher ID,Parent first name,Name (parent),Mother DOB,Name,ID,Birthday\n"
        "1,2,Pat,Pat Lee,1980-01-01,Sam Lee,7,2017-03-04",
        "Student,Fall\nName:,Ms. Ray\n\nid,name,dob\n7,Sam Lee,2017-03-04\nTotal: 1,,",
    ],
)
def test_headers_are_read_by_general_rules(text):
    sam = {"given_name": "Sam", "family_name": "Lee", "birth_date": date(2017, 3, 4)}
    assert read(text)[0] == [sam | {"external_id": "7"}]


def test_someone_elses_name_is_never_the_childs():
    with pytest.raises(BadFile, match="No column of children’s names"):
        read("Student ID,Parent name,Teacher name,School name\n7,Pat Lee,Ms. Ray,Elm")


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Mary Ann Lee", ("Mary Ann", "Lee")),
        ("Jan van der Berg", ("Jan", "van der Berg")),
        ("Sam Lee, Jr.", ("Sam", "Lee Jr.")),
        ("Lee, Jr., Sam", ("Sam", "Lee Jr.")),
        ("García López, Ana María", ("Ana María", "García López")),
        ("Page", ("Page", None)),
        ("Na Null", ("Na", "Null")),
    ],
)
def test_a_name_in_one_column(cell, names):
    [child], _ = read(f'name,grade\n"{cell}",2')
    assert (child["given_name"], child.get("family_name")) == names


def test_optional_fields_and_placeholders():
    [child], _ = read(
        "Name,ID,DOB,Nickname,Pronouns,School,Grade level,Teacher,Dx,Precautions,Handedness,"
        'Next review\nSam Lee,N/A,-,Sammy,he/him,Elm,K,Ms. Ray,DCD,"Latex\nNuts",L,1/30/27'
    )
    assert child == {
        "given_name": "Sam",
        "family_name": "Lee",
        "preferred_name": "Sammy",
        "pronouns": "he/him",
        "school": "Elm",
        "grade": "K",
        "teacher": "Ms. Ray",
        "diagnosis": "DCD",
        "precautions": "Latex\nNuts",
        "dominant_hand": "left",
        "review_on": date(2027, 1, 30),
    }


def test_roles():
    children, skipped = read("name,role\nAl,Student\nBo,Teacher\nCy,student teacher")
    assert children == [{"given_name": "Al"}]
    assert skipped == [(3, "role is teacher"), (4, "role is student teacher")]
    assert "may hold staff" in read_sheet(b"sourcedId,username,givenName\n1,al,Al").warnings[0]
    assert read_sheet(b"Student ID,username,name\n1,al,Al").warnings == []


def test_doubtful_headers_draw_a_warning():
    assert "read as “First name”" in read_sheet(b"Vorname,Surname\nAl,Ray").warnings[0]
    assert "Column 1 is the one used" in read_sheet(b"Name,Name\nAl,Pat").warnings[0]


def test_repeats_are_reported_and_namesakes_kept():
    children, skipped = read(
        "id,name,dob,grade\n,Al Ray,2017-01-01,\n1,Al Ray,2017-01-01,\n1,AL RAY,,2\n1,Al Ray,,3\n"
        "2,Al Ray,2017-01-01,\n,Bo Day,,1\n,Bo Day,,2\n,Bo Day,,2"
    )
    assert [(child.get("external_id"), child.get("grade")) for child in children] == [
        ("1", "2"),
        ("2", None),
        (None, "1"),
        (None, "2"),
    ]
    assert dict(skipped) == {
        2: "repeats row 3",
        4: "repeats row 3",
        5: "repeats row 3, which is used where they differ: grade",
        9: "repeats row 8",
    }


def test_a_repeat_may_lose_its_zeros_or_gain_an_initial():
    rows = [
        "07,Al Ray",
        "7,Al Ray",
        "07,Al J. Ray",
        ",Al John Ray",
        ",Mary Ann Lee",
        ",Mary Jo Lee",
    ]
    children, _skipped = read("id,name,dob\n" + "".join(f"{row},2017-01-01\n" for row in rows))
    assert [child["given_name"] for child in children] == ["Al", "Mary Ann", "Mary Jo"]


def test_all_problems_come_at_once():
    with pytest.raises(BadFile) as caught:
        read(
            "ID,Name,DOB,Handedness\n1,Al,soon,up\n2,,,\n1,Bo,,\n1.2E+11,Cy,2030-01-01,\n"
            f"5,{'x' * 101},,\n6,Ed,,,extra\n7,123,,"
        )
    assert [(problem.row, problem.column) for problem in caught.value.problems] == [
        *((2, "Handedness"), (2, "DOB"), (3, "Name"), (4, "ID")),
        *((5, "ID"), (5, "DOB"), (6, "Name"), (7, ""), (8, "Name")),
    ]


PIECES = [
    *(piece.encode() for piece in ',,,;\t|""\n\n\r /-.0é²٣\x00\ufeff\u2028'),
    *(b"Al", b"Jr", b"3/4/17", b"2017", b"31", b"Mar", b"\\N", b"=", b"\xff", b"sep=", b"9" * 30),
]
STARTS = [b"", b"\xff\xfe", b"sep=", b"name\n", b"id,name,dob\n", b"first;name;dob;role\n"]


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(
    st.sampled_from(STARTS),
    st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join),
)
def test_any_bytes_give_named_children_or_a_message(start, rest):
    with suppress(BadFile, OrderUnknown, Unanswered):
        children, _ = read(start + rest)
        assert all(child.get("given_name") or child.get("family_name") for child in children)
