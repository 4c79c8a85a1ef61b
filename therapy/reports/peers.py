"""Keeps the names of a group's other children out of text that nobody has checked for them."""

from collections import defaultdict
from uuid import UUID

from therapy.clients.models import Client
from therapy.notes.other_children import OtherChildren
from therapy.reports.subject import Subject
from therapy.sessions.models import Participant, Session

__all__ = ["Peers"]


class Peers:
    """Who shared each of a child's sessions in the period, in one query."""

    def __init__(self, subject: Subject) -> None:
        self._client = client = subject.client
        sessions = Session.objects.filter(
            participants__client=client, date__range=(subject.start, subject.end)
        )
        others = Participant.objects.filter(session__in=sessions).exclude(client=client)
        self._others: defaultdict[UUID, list[Client]] = defaultdict(list)
        for other in others.select_related("client"):
            self._others[other.session_id].append(other.client)

    def unnamed(self, visit: Participant, text: str) -> str:
        return OtherChildren(self._client, self._others[visit.session_id]).hidden_in(text)
