"""Gathers one edition's content. `therapy.progress` calculates every figure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.accounts.models import Clinic
from therapy.notes.document import signed_in_place
from therapy.notes.models import Note, Section
from therapy.notes.queries import notes_in
from therapy.progress.queries import GoalProgress, client_progress
from therapy.progress.summaries import attendance_summary, period_results
from therapy.reports.attendance import (
    NoteState,
    attendance_figures,
    other_service_figures,
    state_of,
)
from therapy.reports.drafting import quotable
from therapy.reports.home_play import draft_home_play
from therapy.reports.progress.content import (
    Fact,
    ReportContent,
    ReportNote,
    ReportRow,
    ReportSection,
)
from therapy.reports.progress.goals import clinical_result, footnotes, goal_entries, outcome_text
from therapy.reports.progress.work import activities_sections, overview_sections, skills_section
from therapy.reports.subject import Edition, Subject
from therapy.reports.wording import dated, day_text, period_text
from therapy.sessions.models import Participant, Result
from therapy.sessions.queries import records_in, visits_in


def _discharge_sections(subject: Subject) -> list[ReportSection]:
    goals, total = client_progress(subject.client, date.min, subject.end), _total_service(subject)
    section = ReportSection(
        _("From start to end"),
        columns=[
            (_("Goal"), 22),
            (_("At the start"), 18),
            (_("At the end"), 24),
            (_("Outcome"), 38),
        ],
        rows=[
            ReportRow(_cells(each), {"goal": str(each.goal.pk), "whole": "on"}) for each in goals
        ],
        lead=_("Total service"),
        mentions=[ReportRow([total], {"whole": "on"})] if total else [],
    )
    return [section] if goals or total else []


def _total_service(subject: Subject) -> str:
    visits = list(visits_in(subject.client, date.min, subject.end))
    if not visits:
        return ""
    summary = attendance_summary(visits)
    counted = [
        (
            ngettext("%s session attended", "%s sessions attended", summary.attended),
            summary.attended,
        ),
        (
            ngettext("%s minute of therapy", "%s minutes of therapy", summary.minutes),
            summary.minutes,
        ),
        (ngettext("%s missed", "%s missed", summary.missed_total), summary.missed_total),
    ]
    if running := summary.still_running:
        words = ngettext(
            "%s still running, with no minutes", "%s still running, with no minutes", running
        )
        counted.append((words, running))
    if unknown := summary.without_minutes:
        words = ngettext("%s imported with no minutes", "%s imported with no minutes", unknown)
        counted.append((words, unknown))
    span = period_text(visits[0].session.date, visits[-1].session.date)
    apart = [
        f"{each.number} {each.words}" + (f" ({each.detail.rstrip('.')})" if each.detail else "")
        for each in other_service_figures(visits)
    ]
    therapy = ", ".join(words % number for words, number in counted)
    return f"{span}: {'; '.join([therapy, *apart])}"


def _cells(progress: GoalProgress) -> list[str]:
    history = quotable(progress.history)
    first, last = (
        dated(clinical_result(history[n]), history[n].date) if history else _("Not observed")
        for n in (0, -1)
    )
    if progress.baseline is not None:
        first = _("%(value)s (baseline)") % {"value": progress.baseline_text}
    outcome = [outcome_text(progress) or _("Still open")]
    if day := progress.criterion_reached_on:
        outcome.append(_("Criterion reached on %(day)s") % {"day": day_text(day)})
    elif earlier := progress.earlier_criteria_reached:
        day = earlier[-1][1]
        outcome.append(_("Earlier criterion reached on %(day)s") % {"day": day_text(day)})
    elif not progress.criterion.confirmed:
        outcome.append(progress.criterion_text)
    elif history:
        outcome.append(_("Criterion not reached"))
    # Say so, or a gain from more help or an easier task would read as a gain in skill.
    if progress.trend.changes or progress.trend.restarted_on:
        outcome.append(_("The help or the task changed too"))
    return [progress.goal.title, first, last, ". ".join(outcome)]


def compose(subject: Subject) -> ReportContent:
    period = (subject.client, subject.start, subject.end)
    visits, results = list(visits_in(*period)), period_results(*period)
    goals = client_progress(*period)
    is_discharge = subject.edition == Edition.DISCHARGE
    absence = []
    if not visits:
        nothing = _("No sessions or results were recorded between these dates.")
        absence = [_("No data for this period"), nothing]
    elif not results:
        absence = [_("No results were recorded in this period.")]
    return ReportContent(
        absence=absence,
        # A discharge summary gives the total service instead.
        attendance=attendance_figures(visits) if visits and not is_discharge else [],
        opening=_unnamed(subject, _discharge_sections(subject)) if is_discharge else [],
        goals=goal_entries(subject, goals),
        footnotes=footnotes(goals, subject.edition),
        closing=[*_unnamed(subject, _work(subject, results)), *_her_words(subject)],
        notes=note_entries(subject, list(records_in(*period))) if subject.with_notes else [],
    )


def _work(subject: Subject, results: Sequence[Result]) -> list[ReportSection]:
    if subject.edition == Edition.CLINICAL:
        return [*skills_section(results), *activities_sections(results)]
    return overview_sections(results)


def _her_words(subject: Subject) -> list[ReportSection]:
    said = subject.commentary
    home_play = said.home_play
    if home_play is None:
        home_play = subject.others.hidden_in(
            draft_home_play(subject.client, subject.start, subject.end)
        )
    texts = [
        (_("Therapist’s comment"), said.comment),
        (_("Recommendation"), said.recommendation),
        (_("Play at home"), home_play),
    ]
    return [
        ReportSection(title, subject.without_names(text.strip()))
        for title, text in texts
        if text.strip()
    ]


def _unnamed(subject: Subject, sections: Sequence[ReportSection]) -> list[ReportSection]:
    """Hides other children's names, which the title of a goal, skill or activity may hold."""

    def hidden(rows: Sequence[ReportRow]) -> list[ReportRow]:
        return [replace(row, cells=subject.others.hidden_in(row.cells)) for row in rows]

    return [replace(s, rows=hidden(s.rows), mentions=hidden(s.mentions)) for s in sections]


def note_entries(subject: Subject, visits: Sequence[Participant]) -> list[ReportNote]:
    """Session notes and remarks, by date. Voided notes are left out, with their visits."""
    clinic, hidden = Clinic.load(), subject.others.hidden_in
    notes = {
        each.participant_id: each for each in notes_in(subject.client, subject.start, subject.end)
    }
    prefetch_related_objects(list(notes.values()), "addenda", "cosignature")
    remarked = defaultdict(list)
    results = Result.objects.filter(participant__in=visits).exclude(remark="")
    for result in results.select_related("goal", "skill"):
        remarked[result.participant_id].append(result)

    entries = []
    for visit in visits:
        note = notes.get(visit.pk)
        if not note and not remarked[visit.pk]:
            continue
        text, objective = (note.text, note.texts.get(Section.OBJECTIVE, "")) if note else ("", "")
        state = state_of(note)
        remarks = [
            Fact(hidden(result.title), hidden(result.remark))
            for result in remarked[visit.pk]
            if result.remark not in objective  # which may quote it already
        ]
        addenda = [
            Fact(
                _("Addendum by %(name)s, %(day)s")
                % {"name": addendum, "day": day_text(clinic.date_of(addendum.at))},
                hidden(addendum.text, screened=addendum.is_screened),
            )
            for addendum in (note.addenda.all() if note else ())
        ]
        entries.append(
            ReportNote(
                day=day_text(visit.session.date),
                byline=_byline(visit, note),
                state=str(state.label) if state not in (NoteState.NONE, NoteState.SIGNED) else "",
                text=hidden(text, screened=bool(note and note.is_screened)),
                remarks=remarks,
                addenda=addenda,
            )
        )
    return entries


def _byline(visit: Participant, note: Note | None) -> str:
    about = [] if visit.is_present else [visit.get_attendance_display()]
    if note and note.is_signed:
        about.append(signed_in_place(note) or _("Signed by %(name)s") % {"name": note.signature})
        if hasattr(note, "cosignature"):
            about.append(_("Co-signed by %(name)s") % {"name": note.cosignature})
    elif writer := note.author if note else visit.session.therapist:
        about.append(writer.signature)
    return " · ".join(about)
