"""Every route of the URL configuration, with the ids of one therapist's real records."""

import re
import uuid
from dataclasses import dataclass
from datetime import timedelta

from django.urls import URLResolver, get_resolver, reverse

from tests import build
from tests.play.tables import deal
from tests.reports.week import making as week
from tests.schedule import plans
from therapy.catalog.services import save_activity, save_skill
from therapy.goals.bank import save_goal
from therapy.goals.services import add_phase
from therapy.imports.models import Import
from therapy.jobs.models import Job
from therapy.notes.signing import sign_note
from therapy.schedule.days_off import add_closure
from therapy.sessions.models import Participant, Session
from therapy.verify.run import Verification
from therapy.workload.services import log_time

_PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str

    def url(self, records, *, invented=False):
        """`invented` gives the same address with ids that belong to nothing."""

        def value(found):
            if invented and found[1] == "uuid":
                return str(uuid.uuid4())
            known = records.get(f"{self.name}.{found[2]}") or records.get(found[2])
            assert known, f"give {self.name} a {found[2]} in tests/config/routes.py"
            return str(getattr(known, "pk", known))

        return "/" + _PARAMETER.sub(value, self.pattern)

    @property
    def has_an_id(self):
        return "<uuid:" in self.pattern


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield Route(each.name, prefix + str(each.pattern))


def records_of(owner, child, goal, visit):
    """By parameter, or by "route.parameter" where one route needs something else."""
    today = visit.session.date
    signed = build.past_visit(owner, child, week.START, goal=goal, successes=4, trials=5)
    sign_note(user=owner, participant_id=signed.pk)
    missed = plans.missed(owner, child, week.END)
    imported = Session.objects.create(is_imported=True, date=week.START - timedelta(1))
    Participant.objects.create(session=imported, client=child)
    skill = save_skill(user=owner, name="Lacing")
    activity = save_activity(user=owner, name="Lacing board", skills=[skill])
    job = Job.objects.create(user=owner, role=owner.role, state="done", file_name="made.csv")
    job.result, job.next_url = Verification().dump(), reverse("audit-checked", args=[job.pk])
    job.save()
    return {
        "client_id": child,
        "child_id": child,
        "user_id": build.user("colleague"),
        "goal_id": goal,
        "assessment_id": child.assessments.create(
            test="Grip", given_on=today, scores="4", user=owner
        ),
        "criterion_id": goal.criteria.first(),
        "phase_id": add_phase(user=owner, goal=goal, starts_on=week.START, label="Splint"),
        "goal-bank-remove.entry_id": save_goal(user=owner, goal=goal),
        "session_id": visit.session_id,
        "session-imported.session_id": imported,
        "participant_id": visit,
        "sample_id": build.sample(visit, goal=goal),
        "note.participant_id": signed,
        "visit-entered.participant_id": signed,
        "absence-remove.participant_id": missed,
        "absence-undo.participant_id": missed,
        "game_id": deal(visit, "sort"),
        "activity_id": build.activity("sort"),
        "skill_id": skill,
        **{f"skill-{verb}.entry_id": skill for verb in ("edit", "retire", "restore")},
        **{f"activity-{verb}.entry_id": activity for verb in ("edit", "retire", "restore")},
        "phrase_id": owner.phrases.create(section="plan", text="Carry on."),
        "slot_id": plans.slot(owner, [child], today),
        "day": today,
        "planned_on": today,
        "closure_id": add_closure(
            user=owner, starts_on=today + timedelta(3), ends_on=today + timedelta(3)
        ),
        "time_id": log_time(user=owner, client=child, kind="meeting", date=today, minutes=45),
        "mandate_id": plans.mandate(owner, child),
        "period_id": week.period(owner),
        "version_id": week.finalized(owner, child),
        "import_id": Import.objects.create(kind="roster", user=owner),
        "job_id": job,
        "job-file.name": job.file_name,
        "name": "smores",
        "mat-pdf.name": "build",
        "size": "normal",
    }
