import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session as SignIn
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from django.utils import timezone

from tests import build
from tests.audit.records import DAY, end, findings, group_session, remark, rows, signed
from tests.play.tables import deal, engine, play
from tests.play.traces import sort_in, touch
from tests.reports.week import making as week
from tests.schedule import plans
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.clients.services import edit_client, set_archived
from therapy.erasure.reach import links_to, rows_about
from therapy.erasure.services import erase_child
from therapy.goals.services import add_phase
from therapy.notes.models import Note
from therapy.notes.services import save_note
from therapy.notes.signing import add_addendum, cosign_note, void_note
from therapy.play.access import set_access
from therapy.play.models import SavedGame
from therapy.play.services import end_game
from therapy.reviews.models import Continuation
from therapy.saving.models import Submission
from therapy.schedule.models import Slot
from therapy.sessions.models import Result, Session, Tap
from therapy.sessions.times import set_paused
from therapy.sync.models import Alias
from therapy.verify.run import verify

# Erasing does not reach these. One that could hold anything about a child must link to the child.
ABOUT_NO_CHILD = """
    User RecoveryCode WrongTries Clinic Logo BackupStatus SharedKey QueueKey
    Skill Activity Activity_skills SavedGoal Phrase ReportPeriod Closure DistrictFormat
    Import Upload Job FilePiece Receipt AuditEvent ListedChild TrailLength
"""
NAME = "Qxgiven Qxfamily"


def erase(admin, client):
    set_archived(user=admin, client=client, archived=True)
    return erase_child(user=admin, client_id=client.pk, typed_name=str(client))


def everything():
    every = apps.get_app_config("therapy").get_models(include_auto_created=True)
    return {model.__name__: list(model._base_manager.order_by("pk").values()) for model in every}


def fill_record(owner, assistant, peer):
    """Every text of the child's has "Qx" in it."""
    client = build.child([owner, assistant], *NAME.split(), precautions="Qx earlier " * 150)
    texts = ("preferred_name", "external_id", "precautions", "school", "teacher", "diagnosis")
    edit_client(user=owner, client_id=client.pk, **{name: f"Qx{name}" for name in texts})
    goal = build.goal(owner, client, "Qx goal", sentence="Qx sentence")
    build.goal(owner, client, "Qx objective", parent=goal)
    add_phase(user=owner, goal=goal, starts_on=DAY, label="Qx phase")
    set_access(user=owner, client=client, hold_ms=300)
    plans.mandate(owner, client)
    client.held_reviews.create(kind="review", held_on=DAY, user=owner)
    days = {"starts_on": DAY, "ends_on": DAY}
    client.present_levels.create(text="Qx levels", draft_digest="0", user=owner, **days)
    client.assessments.create(test="Qx test", given_on=DAY, scores="Qx scores", user=owner)
    following = build.goal(owner, client, "Qx next")
    Continuation.objects.create(earlier=goal, goal=following, closed_earlier=False)
    left = client.discharges.create(last_day=DAY, reason="other", remark="Qx remark", user=owner)
    client.year_steps.create(year=2026, discharge=left, user=owner)
    ids = {"form_id": goal.pk, "added_id": goal.pk}
    Submission.objects.create(id="a" * 64, user=owner, client=client, digests={}, **ids)
    plans.slot(owner, [client, peer], DAY)
    plans.slot(owner, [client], DAY, place="Qx place")
    (alone,) = group_session(assistant, [client])
    Alias.objects.create(id=goal.pk, stands_for=alone.pk)
    remark(alone, goal, "Qx remark")
    build.sample(alone, goal=goal)
    sort_in(alone, [900, 1100])
    set_paused(
        user=assistant,
        session_id=alone.session_id,
        paused=True,
        at=alone.started_at + timedelta(minutes=29),
    )
    end(alone)
    save_note(user=assistant, participant_id=alone.pk, text="Qx first draft " * 400)
    note = signed(alone, "Qx note")
    cosign_note(user=owner, note=note)
    add_addendum(user=owner, note=note, text="Qx addendum")
    void_note(user=owner, note=signed(build.past_visit(owner, client, week.END)), reason="Qx why")
    plans.make_up(owner, plans.missed(owner, client, DAY - timedelta(1)), DAY + timedelta(1))
    week.finalized(owner, client, comment="Qx comment")
    week.period(owner)
    owner.phrases.create(text=f"{NAME} was cheerful.")
    return client, goal


def reachable_models():
    found, waiting = set(), [Client, Session, SavedGame, Slot]
    while waiting:
        if (model := waiting.pop()) not in found:
            found.add(model)
            waiting += [link.model for link in links_to(model, optional=False)]
    return found


def test_no_model_is_forgotten():
    ours = set(apps.get_app_config("therapy").get_models(include_auto_created=True))
    assert {model.__name__ for model in ours - reachable_models()} == set(ABOUT_NO_CHILD.split())


def test_nothing_of_the_child_is_left_and_the_group_keeps_whole_records(
    transactional_db, signed_in, owner, assistant, admin, child, goal
):
    if connection.vendor == "sqlite":  # as most builds of it have it
        connection.cursor().execute("PRAGMA secure_delete = OFF")
    client, its_goal = fill_record(owner, assistant, child)
    its, hers = group_session(owner, [client, child], DAY + timedelta(2))
    remark(its, its_goal, "Qx in a group")
    remark(hers, goal, "Passed a card to Qxgiven.")
    build.tap(hers, "success", goal=goal)
    game = deal(its, "smores", hers)
    for _ in range(4):
        play(game, touch=[touch(seat=engine(game).choose().seat)])
    end_game(user=owner, game_id=game.pk, at=timezone.now())
    end(hers)
    save_note(user=owner, participant_id=hers.pk, text=f"Took turns with {NAME}.")
    browser = signed_in(owner)
    set_archived(user=owner, client=client, archived=True)
    sign_in = browser.session
    sign_in["_messages"] = json.dumps([["__json_message", 0, 25, f"{NAME} is archived."]])
    sign_in.save()
    assert "qx" not in str(list(AuditEvent.objects.values())).lower()
    doomed = {
        str(key) for keys in rows_about(client).values() for key in keys if len(str(key)) > 30
    }
    her_rows, her_seat = rows_about(child), game.seats.values().get(participant=hers)

    assert erase(admin, client)

    left = everything()
    del left["AuditEvent"], left["ListedChild"]
    for user in left["User"]:
        del user["password"], user["pin_hash"]
    assert "qx" not in str(left).lower()
    assert {key for key in doomed if key in str(left)} == {str(game.seats.get(number=0).pk)}
    assert "Qx" not in str([each.get_decoded() for each in SignIn.objects.all()])
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        stored = b"".join(each.read_bytes() for each in database.parent.glob(f"{database.name}*"))
        assert b"Passed a card" in stored
        for text in (b"Qxgiven", b"qxgiven", b"Qx earlier", b"Qx first", b"Qx note", b"%PDF"):
            assert text not in stored
    assert verify().findings == []
    assert all(keys <= rows_about(child)[model] for model, keys in her_rows.items())
    assert (Session.objects.count(), Slot.objects.get().clients.get()) == (1, child)
    assert SavedGame.objects.get().seats.values().get(participant=hers) == her_seat
    assert game.seats.get(number=0).player == "guest"
    assert {each["seat"] for log in game.log.all() for each in log.touches} == {1}
    assert Result.objects.get(goal=goal).remark == "Passed a card to [another child]."
    assert Note.objects.get().text == "Took turns with [another child]."
    for page in (f"/visits/{hers.pk}/games/{game.pk}/", f"{hers.session.get_absolute_url()}state/"):
        assert browser.get(page).status_code == 200


def test_erasing_does_not_vouch_for_a_groupmates_damaged_taps(owner, admin, child, goal):
    client = build.child([owner], *NAME.split())
    _its, hers = group_session(owner, [client, child])
    remark(hers, goal, "Helped Qxgiven.")
    end(hers)
    rows(Tap).update(at=timezone.now())
    erase(admin, client)
    assert [each.part for each in findings()] == ["taps"]


def test_the_page_says_what_goes_and_which_signed_notes_keep_the_name(
    signed_in, owner, admin, child
):
    client = build.child([owner], *NAME.split())
    _its, hers = group_session(owner, [client, child])
    end(hers)
    note = signed(hers, "Shared with Qxgiven.")
    browser, url = signed_in(admin), f"/clinic/audit/children/{client.pk}/erase/"
    assert browser.post(url, {"typed_name": NAME}).status_code == 302
    set_archived(user=owner, client=client, archived=True)
    page = browser.get(url)
    assert [(str(label), count) for label, count in page.context["counts"]] == [("Visits", 1)]
    assert "Neil, whose care team you are not on" in page.text and "Mar 4" not in page.text
    child.care_team.add(admin)
    assert "Neil, the note of Mar 4, 2025" in browser.get(url).text
    assert "That is not this child’s name" in browser.post(url, {"typed_name": "Qxgiven"}).text
    assert Client.objects.count() == 2
    for _twice in range(2):
        done = browser.post(url, {"typed_name": " qxgiven  QXFAMILY"}, follow=True)
        shown = re.sub(r"\b[A-Za-z0-9]{64}\b", "", done.text)  # a random CSRF token may hold "Qx"
        assert "Erased by admin" in shown and "Qx" not in shown
    assert AuditEvent.objects.get(action="client.erase").user == admin
    assert Note.objects.get(pk=note.pk).texts["assessment"] == "Shared with Qxgiven."
    assert findings() == []


def test_only_an_admin_erases_and_only_an_archived_child(owner, admin, child):
    with pytest.raises(ValidationError, match="discharged"):
        erase_child(user=admin, client_id=child.pk, typed_name=str(child))
    with pytest.raises(PermissionDenied):
        erase(owner, child)
    assert Client.objects.get() == child
