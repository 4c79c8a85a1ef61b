"""The session screen: a shell with no records in it, and the JSON that fills it."""

from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.catalog.scales import Assistance, Cue, Hand
from therapy.notes.models import LONGEST_TEXT, NARRATIVE_HEADINGS, NoteFormat, Section
from therapy.pages.session_state import session_state
from therapy.sessions.models import Attendance, Service
from therapy.sessions.queries import session_visits_or_404

_VOCABULARY = {
    "levels": Assistance.choices,
    "cues": Cue.choices,
    "hands": Hand.choices,
    "attendances": Attendance.choices,
    "services": Service.choices,
    "formats": NoteFormat.choices,
    "sections": [(each.value, each.label, NARRATIVE_HEADINGS[each]) for each in Section],
    "longest_text": LONGEST_TEXT,
}


@require_safe
def shell(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = session_visits_or_404(request.user, session_id)[0].session
    if session.is_imported:
        return redirect(session)
    return render(request, "sessions/screen.html", _VOCABULARY)


@require_safe
def state(request: SignedInRequest, session_id: UUID) -> JsonResponse:
    visits = session_visits_or_404(request.user, session_id)
    if visits[0].session.is_imported:
        raise Http404
    for visit in visits:
        audit.record(request.user, "session.view", visit.client_id, session=session_id)
    return JsonResponse(session_state(request.user, request.clinic, visits))
