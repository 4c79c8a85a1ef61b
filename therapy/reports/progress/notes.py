"""Session notes and remarks, by date."""

from collections import defaultdict

from django.utils.translation import gettext as _
from reportlab.platypus import CondPageBreak, Flowable, Spacer

from therapy.notes.queries import notes_in
from therapy.reports.dates import day_text
from therapy.reports.pdf.blocks import Blocks
from therapy.reports.pdf.text import QUIET, STRONG
from therapy.reports.subject import Subject
from therapy.sessions.models import Result
from therapy.sessions.queries import visits_in


def notes_section(blocks: Blocks, subject: Subject) -> list[Flowable]:
    period = (subject.client, subject.start, subject.end)
    visits = visits_in(*period)
    notes = {note.participant_id: note for note in notes_in(*period)}
    remarks = defaultdict(list)
    remarked = Result.objects.filter(participant__in=visits).exclude(remark="")
    for result in remarked.select_related("goal", "skill"):
        remarks[result.participant_id].append(blocks.labeled(result.title, result.remark))

    flowables: list[Flowable] = []
    for visit in visits:
        note = notes.get(visit.pk)
        if not note and not remarks[visit.pk]:
            continue
        about = [] if visit.is_present else [visit.get_attendance_display()]
        about.append((note.author if note else visit.session.therapist).signature)
        flowables += [
            *(
                [CondPageBreak(45), Spacer(0, 9)]
                if flowables
                else blocks.heading(_("Session notes"))
            ),
            blocks.paragraph(
                (day_text(visit.session.date), STRONG), " · ".join(["", *about]), style=QUIET
            ),
            *(blocks.prose(note.text) if note else []),
            *remarks[visit.pk],
        ]
    return flowables
