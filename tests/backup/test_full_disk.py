"""SQLite really runs out of pages here. PostgreSQL is made to give its full disk's error."""

import errno
import threading
from contextlib import contextmanager

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection, connections, transaction

from tests.sync.test_endpoint import now, post, success
from therapy.clients.models import Client
from therapy.db import locks
from therapy.sessions.models import Result, Tap


@contextmanager
def full_disk(table):
    cursor = connection.cursor()
    if connection.vendor == "sqlite":
        # Each new row needs new pages, where a small one might still have found a corner.
        cursor.execute("CREATE TABLE ballast (filling)")
        grow = "INSERT INTO ballast VALUES (zeroblob(100000))"
        for event in ("INSERT", "UPDATE"):
            cursor.execute(f"CREATE TRIGGER on_{event} AFTER {event} ON {table} BEGIN {grow}; END")
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1").fetchall()
        undo = ["PRAGMA max_page_count = 1073741823", "DROP TRIGGER on_insert"]
        undo += ["DROP TRIGGER on_update", "DROP TABLE ballast"]
    else:
        cursor.execute(
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RAISE disk_full; END';"
            f"CREATE CONSTRAINT TRIGGER no_room AFTER INSERT OR UPDATE ON {table} "
            "INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION no_room()"
        )
        undo = ["DROP FUNCTION no_room CASCADE"]
    try:
        yield
    finally:
        for statement in undo:
            with connection.cursor() as cursor:
                cursor.execute(statement)


@pytest.fixture
def tablet(transactional_db, owner, signed_in):
    return signed_in(owner)


def test_taps_stay_queued_and_are_saved_once_there_is_room(tablet, owner, visit, goal):
    entries = [success(visit, goal) for _ in range(3)]
    batch = {"user": str(owner.pk), "sent_at": now(), "entries": entries}
    with full_disk("therapy_tap"):
        response = post(tablet, batch)
    assert (response.status_code, response.json()["error"]) == (507, "disk_full")
    assert "answers" not in response.json()
    assert (Tap.objects.count(), Result.objects.count()) == (0, 0)

    assert [answer["status"] for answer in post(tablet, batch).json()["answers"]] == ["saved"] * 3
    assert Result.objects.get().successes == 3


def test_a_form_says_that_it_was_not_saved(tablet):
    with full_disk("therapy_client"):
        page = tablet.post("/clients/add/", {"given_name": "Al"})
    assert page.status_code == 507
    assert "disk is full" in page.text
    assert "That step was not saved" in page.text
    assert not Client.objects.exists()


def test_so_does_a_failure_outside_the_view(tablet):
    assert SessionStore().model.objects.exists()
    with full_disk("django_session"):
        page = tablet.post("/clients/add/", {"given_name": "Al"})
    assert page.status_code == 507
    assert "may not have been saved" in page.text


def test_so_does_a_failure_in_middleware(tablet, monkeypatch):
    def no_room(_user):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("therapy.config.middleware.clinic_of", no_room)
    tablet.raise_request_exception = False
    page = tablet.get("/clients/")
    assert (page.status_code, "may not have been saved" in page.text) == (507, True)


def test_a_long_job_is_not_an_error_page_of_no_help(tablet, owner, visit, goal, monkeypatch):
    holding, done = threading.Event(), threading.Event()

    def long_job():
        with transaction.atomic():
            Tap.objects.count()
            holding.set()
            done.wait(60)
        connections.close_all()

    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA busy_timeout = 20")
    else:
        monkeypatch.setattr(locks, "_TIMEOUT", locks._TIMEOUT.replace("20s", "20ms"))
    job = threading.Thread(target=long_job)
    job.start()
    holding.wait(60)
    try:
        batch = {"user": str(owner.pk), "sent_at": now(), "entries": [success(visit, goal)]}
        response = post(tablet, batch)
    finally:
        done.set()
        job.join()
        connection.close()
    assert (response.status_code, response.json()["error"]) == (503, "unavailable")
    assert not Tap.objects.exists()
