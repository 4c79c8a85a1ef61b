"""Stores a small database and backup of this release, for every later one to open.

Run `python -m tests.backup.releases.make` last before a release. It replaces this version's
folder, which must never change once the version is out.
"""

import io
import json
import lzma
import os
import sys
import tempfile
import uuid
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

from PIL import Image

from tests.backup.releases.reading import PASSPHRASE, facts
from therapy import cli

ROSTER = "id,first name,last name,dob\n004512,Zoë,O'Neil,2017-03-04\n"
RESULTS = (
    "client_id,date,goal,successes,trials,note\n"
    '004512,2025-09-01,Deals ten cards,6,11,"R>L grasp, said ""again"" 🃏"\n'
)


def main(scratch, out):
    folder = scratch / "data"

    def run(*arguments):
        assert cli.main([*map(str, arguments), "--data-dir", str(folder)]) == 0

    run("demo", "--clients", 2, "--years", 0.1)
    (scratch / "roster.csv").write_text(ROSTER, "utf-8")
    (scratch / "results.csv").write_text(RESULTS, "utf-8")
    run("import-roster", scratch / "roster.csv", "--therapist", "demo")
    run("import-data", scratch / "results.csv")
    add_what_the_demo_lacks()
    add_the_school_year()

    from django.db import connection

    from therapy.accounts.models import Clinic
    from therapy.backup import age, services

    out.mkdir(exist_ok=True)
    age.WORK_FACTOR = 10  # the file states its own, and the usual one takes a second
    services.write_backup(path=out / "records.backup.age", passphrase=PASSPHRASE)
    (out / "records.backup.age").chmod(0o644)
    connection.cursor().execute("VACUUM")
    connection.close()
    database = (folder / "deftdeck.sqlite3").read_bytes()
    (out / "deftdeck.sqlite3.xz").write_bytes(lzma.compress(database))

    until = str(Clinic.load().today())
    found = {"until": until, **facts(folder, until)}
    empty = [name for name, rows in found.pop("tables").items() if not rows]
    (out / "facts.json").write_text(json.dumps(found, indent=1) + "\n")
    print(f"Stored in {out}.")
    if empty:
        sys.exit(f"No row would test {', '.join(empty)}: see add_what_the_demo_lacks.")


def add_what_the_demo_lacks():
    from django.utils import timezone

    from tests import build
    from tests.play import tables
    from therapy.accounts import logos, two_factor
    from therapy.accounts.models import Clinic, User
    from therapy.audit import services as audit
    from therapy.clients.models import Client
    from therapy.goals.services import add_phase
    from therapy.notes import signing
    from therapy.notes.services import save_note
    from therapy.play.models import AccessOptions
    from therapy.sessions import samples
    from therapy.sessions.models import Pause
    from therapy.sessions.targets import Target
    from therapy.sync.models import Alias, Receipt
    from therapy.sync.services import queue_key

    users = {user.username: user for user in User.objects.all()}
    therapist, assistant, admin = (users[f"demo{end}"] for end in ("", "-assistant", "-admin"))
    child = Client.objects.get(external_id="004512")
    child.care_team.add(assistant)
    goal = child.goals.get()

    visit = build.past_visit(assistant, child, goal.starts_on.replace(day=8))
    save_note(user=assistant, participant_id=visit.pk, text="Dealt with her left hand.")
    note = signing.sign_note(user=assistant, participant_id=visit.pk, names_checked=True)
    signing.cosign_note(user=therapist, note=note)
    signing.add_addendum(user=assistant, note=note, text="Her right hand, not her left.")
    signing.void_note(user=therapist, note=note, reason="Written for the wrong day.")
    add_phase(user=therapist, goal=goal, starts_on=Clinic.load().today(), label="A card holder")

    running = build.running_visit(assistant, child)
    tables.play(tables.deal(running, "sort"))
    Pause.objects.create(session=running.session, started_at=timezone.now())
    AccessOptions.objects.create(client=child, left_handed=True)
    Alias.objects.create(id=uuid.uuid4(), stands_for=running.pk)
    Receipt.objects.create(id=uuid.uuid4())
    queue_key(user=therapist)

    two_factor.turn_on(user=admin, key=two_factor.new_key(), step=1)
    two_factor.renew_recovery_codes(user=admin)
    audit.record_list(therapist, "client.list", therapist.clients.all())
    picture = io.BytesIO()
    Image.new("RGB", (120, 120), "teal").save(picture, "PNG")
    logos.logo_from(io.BytesIO(picture.getvalue())).save()
    photo = {"photo": samples.photo_from(picture.getvalue()), "sample_id": uuid.uuid4()}
    when = {"participant_id": running.pk, "at": timezone.now()}
    samples.add_sample(user=assistant, target=Target(goal=goal), **photo, **when)


def add_the_school_year():
    from tests import build
    from therapy.accounts.models import Clinic, User
    from therapy.clients.models import Client, ReviewKind
    from therapy.clients.services import record_held
    from therapy.elsewhere import services as elsewhere
    from therapy.endings.services import discharge
    from therapy.reviews.models import Continuation
    from therapy.reviews.services import add_assessment
    from therapy.schedule.handover import hand_over
    from therapy.workload.services import log_time

    user, today = User.objects.get(username="demo"), Clinic.load().today()
    child = build.child([user], "Fictional", "Leaver")
    held = {"kind": ReviewKind.REVIEW, "held_on": today, "next_due_on": None}
    record_held(user=user, client_id=child.pk, due_on=None, **held)
    add_assessment(user=user, client=child, test="A test", given_on=today, scores="Raw 12")
    days = {"starts_on": today, "ends_on": today}
    child.present_levels.create(text="Deals ten cards.", draft_digest="0", user=user, **days)
    earlier, goal = (build.goal(user, child, title) for title in ("Deals", "Shuffles"))
    Continuation.objects.create(earlier=earlier, goal=goal, closed_earlier=False)
    log_time(user=user, client=child, kind="meeting", date=today, minutes=45)
    left = discharge(user=user, client_id=child.pk, last_day=today, reason="moved")
    child.year_steps.create(year=today.year, discharge=left, user=user)

    elsewhere.save_format(user=user, columns=[{"key": "date", "heading": "DOS"}])
    for reports in (False, True):
        elsewhere.tick_until(user=user, day=today, reports=reports)
    covered = [Client.objects.get(external_id="004512")]
    cover = {"successor": build.user("colleague"), "until": today + timedelta(days=7)}
    hand_over(user=user, member=user, clients=covered, **cover)


if __name__ == "__main__":
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), Path(__file__).parent / version("deftdeck"))
