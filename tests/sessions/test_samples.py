"""Work samples, from the sync endpoint to the signature, the export and the check."""

import hashlib
import time
import uuid
from base64 import b64encode
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import ExifTags, Image

from tests import build
from tests.audit.records import DAY, end, findings, group_session, remove, rows, signed, undone
from therapy.accounts.models import Clinic
from therapy.exports.scope import Reach, Scope
from therapy.exports.services import export
from therapy.notes.content import draft_of
from therapy.notes.signing import void_note
from therapy.sessions import samples
from therapy.sessions.models import SamplePicture, WorkSample
from therapy.sessions.services import join_session
from therapy.sessions.visits import remove_visit, set_attendance


@pytest.fixture
def send(signed_in, owner):
    def send(visit, user=owner, **fields):
        now = int(time.time() * 1000)
        entry = {"id": str(uuid.uuid4()), "at": now, "participant": visit.pk, **fields}
        batch = {"user": user.pk, "sent_at": now, "entries": [entry]}
        return signed_in(user).post("/sync/", batch, "application/json").json()["answers"][0]

    return send


def photo(goal, data=None):
    image = b64encode(build.picture() if data is None else data).decode()
    return {"id": str(uuid.uuid4()), "type": "photo", "target": {"goal": goal.pk}, "image": image}


def removal(sample_id):
    return {"type": "photo_remove", "photo": sample_id}


def test_only_the_pixels_are_kept_upright_and_small(send, signed_in, owner, visit, goal):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "Secret camera"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "Secret place"
    sent = build.picture(size=(2000, 500), exif=exif, comment="Secret") + b"Secret tail"
    assert send(visit, **photo(goal, sent))["status"] == "saved"
    address = visit.samples.get().get_absolute_url()
    for name, size in (("picture", (400, 1600)), ("thumbnail", (80, 320))):
        response = signed_in(owner).get(f"{address}{name}.jpg")
        stored = Image.open(BytesIO(response.content))
        assert (stored.size, dict(stored.getexif())) == (size, {})
        assert b"Secret" not in response.content
        assert "no-store" in response["Cache-Control"]


def bomb():
    file = BytesIO()
    Image.new("1", (6000, 6000)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"%PDF-1.7", "not a PNG, JPEG"),
        (lambda: b"", "not a PNG, JPEG"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a PNG, JPEG"),
        (lambda: build.picture(size=(400, 300))[:-900], "damaged"),
        (lambda: build.picture() + b"\xff\xda" * 200, "damaged"),
        (bomb, "over 16 megapixels"),
    ],
    ids=["pdf", "empty", "svg", "cut", "scans", "bomb"],
)
def test_what_is_no_photo_is_refused(send, visit, goal, make, reason):
    assert reason in send(visit, **photo(goal, make()))["reason"]
    assert not visit.samples.exists()


def test_other_refusals(send, owner, outsider, visit, goal, monkeypatch):
    others_goal = build.goal(owner, build.child([owner], "Bo"))
    assert "base64" in send(visit, **photo(goal) | {"image": "é"})["reason"]
    assert send(visit, outsider, **photo(goal))["code"] == "not_found"
    assert send(visit, **photo(others_goal))["code"] == "not_found"
    monkeypatch.setattr(samples, "MOST_IN_A_VISIT", 1)
    build.sample(visit, goal=goal)
    assert "at most 1" in send(visit, **photo(goal))["reason"]


def test_a_deleted_photo_stays_deleted_in_whatever_order_entries_arrive(send, visit, goal):
    early, overtaken = photo(goal), photo(goal)
    answers = [send(visit, **early), send(visit, **early)]
    assert visit.samples.count() == 1
    for entry in (early, overtaken):
        answers += [send(visit, **removal(entry["id"])), send(visit, **entry)]
    assert {answer["status"] for answer in answers} == {"saved"}
    assert not SamplePicture.objects.exists()
    assert findings() == []


@pytest.mark.sqlite_only
def test_a_deleted_photo_leaves_the_file(transactional_db, send, visit, goal):
    def stored():
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return Path(connection.settings_dict["NAME"]).read_bytes()

    connection.cursor().execute("PRAGMA secure_delete = OFF")
    sample = build.sample(visit, goal=goal)
    telltale = bytes(sample.picture.jpeg)[-80:]
    assert telltale in stored()
    send(visit, **removal(sample.pk))
    assert telltale not in stored()


def test_a_colleague_deletes_only_her_own(send, assistant, visit, goal, clinic):
    owners, hers = build.sample(visit, goal=goal), photo(goal)
    send(visit, assistant, **hers)
    assert draft_of(visit, clinic).content.contributors[0]["parts"] == ["samples"]
    assert send(visit, assistant, **removal(owners.pk))["code"] == "not_yours"
    assert send(visit, assistant, **removal(hers["id"]))["status"] == "saved"
    assert list(visit.samples.all()) == [owners]


def test_signing_covers_them_and_a_late_one_is_kept_apart(send, signed_in, owner, child, goal):
    visit = build.past_visit(owner, child, DAY)
    unseen = draft_of(visit, Clinic.load()).content.digest
    sample = build.sample(visit, goal=goal)
    assert "just changed" in send(visit, type="sign", seen=unseen)["reason"]
    note = signed(visit)
    assert note.signature.content["work_samples"] == [
        {"id": str(sample.pk), "digest": sample.digest}
    ]
    assert "signed note" in send(visit, **removal(sample.pk))["reason"]

    late = photo(goal)
    assert send(visit, **late)["code"] == "locked"
    assert send(visit, **late, after_signing=True)["status"] == "saved"
    assert signed_in(owner).get(note.get_absolute_url()).text.count("Added after signing") == 1
    assert findings() == []

    void_note(user=owner, note=note, reason="The wrong child.")
    assert send(visit, **photo(goal), after_signing=True)["code"] == "locked"
    assert not samples.samples_of(goal).exists()
    signed_in(owner).post(f"{sample.get_absolute_url()}remove/")
    assert [str(each.pk) for each in visit.samples.all()] == [late["id"]]
    assert findings() == []


def test_the_check_finds_tampering(owner, child, goal):
    visit = build.past_visit(owner, child, DAY)
    sample, other = build.sample(visit, goal=goal), build.goal(owner, child, "Cuts")
    signed(visit)
    red = build.picture("red")

    def add():
        rows(WorkSample).bulk_create([WorkSample(**rows(WorkSample).values()[0] | {"id": goal.pk})])

    for tamper, words in (
        (lambda: rows(SamplePicture).update(jpeg=red), "was changed"),
        (lambda: rows(SamplePicture).update(thumbnail=red), "was changed"),
        (lambda: rows(WorkSample).update(goal=other), "was changed"),
        (lambda: remove(SamplePicture), "was changed"),
        (lambda: rows(WorkSample, pk=sample.pk).delete(), "was removed"),
        (add, "was added"),
    ):
        with undone():
            tamper()
            assert [(each.part, words in each.what) for each in findings()] == [("sample", True)]


def test_a_removed_visit_keeps_its_photos_when_that_child_really_joins(owner, child, goal, visit):
    sample, session_id = build.sample(visit, goal=goal), visit.session_id
    build.tap(visit, "success", goal=goal)
    remove_visit(user=owner, participant_id=visit.pk)
    assert samples.first_and_latest(goal) == []
    hers = join_session(user=owner, session_id=session_id, client=child, at=timezone.now())
    assert (hers.session_id, hers.samples.count(), hers.results.count()) == (session_id, 0, 0)
    assert hers.session.is_running and samples.first_and_latest(goal) == []
    assert findings() == []
    set_attendance(user=owner, participant_id=visit.pk, attendance="delivered")
    assert samples.first_and_latest(goal) == [sample]
    assert visit.results.get().successes == 1


def test_an_export_has_the_files_of_its_children_only(owner, child, goal):
    hers, his = group_session(owner, [child, build.child([owner], "Bo")])
    kept = build.sample(hers, goal=goal)
    build.sample(his, skill=build.Skill.objects.first())
    end(hers)
    mistake = build.past_visit(owner, child, DAY + timedelta(1))
    build.sample(mistake, goal=goal)
    remove_visit(user=owner, participant_id=mistake.pk)

    def files(scope, **options):
        export(user=owner, scope=scope, file=(file := BytesIO()), **options)
        archive = ZipFile(file)
        names = (name for name in archive.namelist() if name.endswith(".jpg"))
        return {name: hashlib.sha256(archive.read(name)).hexdigest() for name in names}

    assert files(Scope(Reach.CHILD, owner, child.pk)) == {
        f"work_samples/{kept.pk}.jpg": kept.digest
    }
    assert len(files(Scope())) == 3
    assert files(Scope(), research=True) == {}


def test_first_and_latest_go_by_the_visits_day(owner, child, goal):
    taken = {
        days: build.sample(build.past_visit(owner, child, DAY + timedelta(days)), goal=goal)
        for days in (7, 14, 0)
    }
    for days, expected in ((-1, []), (0, [0]), (13, [0, 7]), (14, [0, 14])):
        found = samples.first_and_latest(goal, until=DAY + timedelta(days))
        assert found == [taken[each] for each in expected]


def test_pages_do_not_grow_with_photos_nor_read_them(signed_in, owner, child, goal):
    visit, browser = build.past_visit(owner, child, DAY), signed_in(owner)
    pages = (goal.get_absolute_url(), f"{visit.session.get_absolute_url()}state/")

    def costs(more):
        for _ in range(more):
            build.sample(visit, goal=goal)
        with CaptureQueriesContext(connection) as asked:
            size, _ = (len(browser.get(page).content) for page in pages)
        assert not any("samplepicture" in query["sql"] for query in asked)
        return len(asked), size

    costs(0)
    assert costs(10) == costs(20)
    listed = browser.get(f"{goal.get_absolute_url()}samples/", {"page": 2})
    assert listed.text.count("/thumbnail.jpg") == 6
