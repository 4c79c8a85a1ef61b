"""Session notes and remarks, by date. Voided notes are left out, with their visits."""

from collections import defaultdict

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _
from reportlab.platypus import CondPageBreak, Flowable, Spacer

from therapy.accounts.models import Clinic
from therapy.notes.models import Note, Section
from therapy.notes.queries import notes_in
from therapy.reports.dates import day_text
from therapy.reports.note_state import NoteState, state_of
from therapy.reports.pdf.blocks import Blocks
from therapy.reports.pdf.text import QUIET, STRONG, Span
from therapy.reports.peers import Peers
from therapy.reports.subject import Subject
from therapy.sessions.models import Participant, Result
from therapy.sessions.queries import visits_in


def notes_section(blocks: Blocks, subject: Subject) -> list[Flowable]:
    period = (subject.client, subject.start, subject.end)
    visits, clinic, peers = visits_in(*period), Clinic.load(), Peers(subject)
    notes = {note.participant_id: note for note in notes_in(*period)}
    prefetch_related_objects(list(notes.values()), "addenda", "cosignature")
    remarked = defaultdict(list)
    results = Result.objects.filter(participant__in=visits).exclude(remark="")
    for result in results.select_related("goal", "skill"):
        remarked[result.participant_id].append(result)

    flowables: list[Flowable] = []
    for visit in visits:
        note = notes.get(visit.pk)
        if not note and not remarked[visit.pk]:
            continue
        text, objective = (note.text, note.texts.get(Section.OBJECTIVE, "")) if note else ("", "")
        flowables += (
            [CondPageBreak(45), Spacer(0, 9)] if flowables else blocks.heading(_("Session notes"))
        )
        flowables.append(blocks.paragraph(*_byline(visit, note), style=QUIET))
        if note:
            flowables += blocks.prose(text if note.is_signed else peers.unnamed(visit, text))
        flowables += [
            blocks.labeled(result.title, peers.unnamed(visit, result.remark))
            for result in remarked[visit.pk]
            if result.remark not in objective  # which may quote it already
        ]
        for addendum in note.addenda.all() if note else ():
            by = {"name": addendum, "day": day_text(clinic.date_of(addendum.at))}
            flowables += [
                CondPageBreak(40),
                Spacer(0, 3),
                blocks.paragraph(_("Addendum by %(name)s, %(day)s") % by, style=QUIET),
                *blocks.prose(peers.unnamed(visit, addendum.text)),
            ]
    return flowables


def _byline(visit: Participant, note: Note | None) -> list[Span]:
    state = state_of(note)
    about = [] if visit.is_present else [visit.get_attendance_display()]
    if note and note.is_signed:
        about.append(_("Signed by %(name)s") % {"name": note.signature})
        if hasattr(note, "cosignature"):
            about.append(_("Co-signed by %(name)s") % {"name": note.cosignature})
    elif writer := note.author if note else visit.session.therapist:
        about.append(writer.signature)
    spans: list[Span] = [(day_text(visit.session.date), STRONG), " · ".join(["", *about])]
    if state in (NoteState.DRAFT, NoteState.IMPORTED, NoteState.WAITING):
        spans += [" · ", (str(state.label), STRONG)]
    return spans
