"""Whatever a file holds, reading it gives rows or a message."""

import random
import struct
import zipfile
from collections import Counter
from datetime import date

import pytest

from tests import build
from tests.exports import moving
from tests.imports.files import old_workbook, unzipped, workbook, zipped
from therapy.catalog.services import save_skill
from therapy.imports import problems
from therapy.imports.dates import OrderUnknown
from therapy.imports.problems import BadFile
from therapy.imports.questions import Unanswered
from therapy.imports.results import sheet as results_sheet
from therapy.imports.results.plan import plan_import
from therapy.imports.results.services import prepare
from therapy.imports.roster.entries import read_entries
from therapy.imports.roster.sheet import read_sheet
from therapy.imports.storing import Turn

CSV = (
    "external_id,given_name,family_name,birth_date,uuid,archived_at\r\n"
    '004512,Zoë,"O\'Neil, Jr",3/24/2017,'
    "6f1c1f0e-52a4-4c0b-9d2e-0a1b2c3d4e5f,2026-01-02T03:04:05Z\r\n"
    "7,'=Al,Ray,24 Mar 2018,,\r\n"
).encode()
RESULTS = (
    b"id,date,goal,successes,trials,assistance,phase,target,minutes,note\n"
    b'004512,3/24/2025,Deals,8,10,Min A,baseline,80%,30,"Tired, then keen"\n'
    b"004512,25 Mar 2025,Sorts,3/4,,,,0.75,,\n"
)
LIST = [["ID", "Name", "DOB"], [(4512, "000000"), "Lee, Sam", date(2017, 3, 4)]]
XLSX = workbook(LIST)
BUNDLE = zipped(
    {
        "users.csv": "sourcedId,givenName,familyName,orgSourcedIds\nu1,Sam,Lee,o1\n",
        "roles.csv": "userSourcedId,role,orgSourcedId\nu1,student,o1\n",
        "demographics.csv": "sourcedId,birthDate\nu1,2017-03-04\n",
        "orgs.csv": "sourcedId,name,type\no1,Elm,school\n",
    }
)
PIECES = [
    *(b"", b"0", b"-1", b"9" * 12, b"1e999", b"nan", b'"', b",", b"\r", b"\x00", b"\xff"),
    *(b"<", b"</row>", b"&x;", b' t="s"', b' t="d"', b' s="99"', b"'", b"\xed\xa0\x80"),
]
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def read(data):
    sheet = read_sheet(data)
    entries = read_entries(sheet, order=None, today=date(2026, 12, 1))[0]
    return [entry.name for entry in entries]


def mutated(data, chance):
    data = bytearray(data)
    for _change in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice([chance.choice(PIECES), chance.randbytes(chance.randint(1, 4))])
        data[at : at + chance.choice([0, 1, len(piece), len(piece), 40])] = piece
    return bytes(data)


def mutated_inside(data, chance):
    files = unzipped(data)
    name = chance.choice([*files, *(name for name in files if "sheet1" in name for _ in range(6))])
    return zipped(files | {name: mutated(files[name], chance)})


def read_results(data):
    plan = plan_import(results_sheet.read_sheet(data), user=None)
    # Every value must fit its column too.
    prepare(Turn(None), plan, [part.item for part in plan.parts])
    return [visit.client for visit in plan.visits]


def outcomes(make, times, reader=read):
    chance, seen = random.Random(8), Counter()
    for _time in range(times):
        try:
            assert all(reader(make(chance)))
            seen["read"] += 1
        except (BadFile, OrderUnknown, Unanswered):
            seen["refused"] += 1
    return seen


@pytest.mark.parametrize(
    ("sample", "change", "times"),
    [
        (CSV, mutated, 600),
        (CSV.decode().encode("utf-16"), mutated, 200),
        (XLSX, mutated, 150),
        (XLSX, mutated_inside, 150),
        (old_workbook(LIST), mutated, 100),
        (BUNDLE, mutated, 500),
        (BUNDLE, mutated_inside, 200),
    ],
    ids=["csv", "utf-16", "xlsx", "xlsx parts", "xls", "zip", "zip members"],
)
def test_a_damaged_file(sample, change, times):
    assert read(sample)
    assert set(outcomes(lambda chance: change(sample, chance), times)) == {"read", "refused"}


def test_a_damaged_sheet_of_results(child):
    seen = outcomes(lambda chance: mutated(RESULTS, chance), 200, read_results)
    assert set(seen) == {"read", "refused"}


def test_a_damaged_data_file_of_an_export(owner, child):
    with moving.rolled_back():
        goal = build.goal(owner, child, skills=[save_skill(user=owner, name="Fanning")])
        build.past_visit(owner, child, date(2025, 3, 3), goal=goal, successes=1, trials=5)
        header, rows = unzipped(moving.exported())["data.csv"].split(b"\n", 1)
    seen = outcomes(lambda chance: header + b"\n" + mutated(rows, chance), 400, read_results)
    assert set(seen) == {"read", "refused"}


def test_random_bytes():
    starts = [b"", b"PK\x03\x04", b"PK\x05\x06", b"\xff\xfe", b"name\n", OLE]
    seen = outcomes(lambda c: c.choice(starts) + c.randbytes(c.randrange(200)), 500)
    assert seen["refused"] > 400


def with_header_field(data, offset, form, value):
    """Changes a field of the first file in a zip's directory."""
    at = data.index(b"PK\x01\x02") + offset
    return data[:at] + struct.pack(form, value) + data[at + struct.calcsize(form) :]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (OLE + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
        (b"\x89PNG\r\n", "picture"),
        (b"\x00\x00\x00\x18ftypheic", "picture"),
        (b"\x1f\x8b\x08", "not a zip"),
        (zipped({"mimetype": "x", "content.xml": "x"}), "workbook is damaged"),
        (zipped({"Index/Document.iwa": "x"}), "Numbers"),
        (zipped({"[Content_Types].xml": "x", "word/document.xml": "x"}), "Word"),
        (zipped({"xl/workbook.bin": "x"}), "xlsb"),
        (zipped({"xl/workbook.xml": "x"}), "workbook is damaged"),
        (XLSX[:-200], "only part of it arrived"),
        (zipped({}), "archive is empty"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "several files, such as “a.csv”, “b.csv”"),
        (zipped({"a.pdf": "%PDF-1.7"}), "“a.pdf”: This is a PDF"),
        (zipped({"a.zip": BUNDLE}), "inside another"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "unusual way"),
        (with_header_field(BUNDLE, 8, "<H", 1), "archive is protected by a password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_read_is_called_what_it_is(data, words):
    with pytest.raises(BadFile, match=words):
        read(data)


def test_a_zip_that_unpacks_too_large_whatever_size_it_states(monkeypatch):
    monkeypatch.setattr(problems, "MAX_UNPACKED", 1_000_000)
    large = zipped({"users.csv": "name\n" + "Al\n" * 500_000})
    for data in (large, with_header_field(large, 24, "<I", 100)):
        with pytest.raises(BadFile, match="unpacks to too much: the limit is 1 MB"):
            read(data)
