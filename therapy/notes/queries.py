from datetime import date

from therapy.clients.models import Client
from therapy.notes.models import Note
from therapy.sessions.queries import visits_in


def notes_in(client: Client, start: date, end: date) -> list[Note]:
    """The period's notes that have any text, oldest first."""
    visits = visits_in(client, start, end).select_related("note__author")
    return [visit.note for visit in visits if hasattr(visit, "note") and visit.note.text.strip()]
