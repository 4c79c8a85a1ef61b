"""Keeps the names of a group's other children out of text that nobody has checked for them."""

import re
from collections import defaultdict
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.reports.subject import Subject
from therapy.sessions.models import Participant, Session

__all__ = ["Peers"]


class Peers:
    """Who shared each of a child's sessions in the period, in one query."""

    def __init__(self, subject: Subject) -> None:
        client = subject.client
        sessions = Session.objects.filter(
            participants__client=client, date__range=(subject.start, subject.end)
        )
        others = Participant.objects.filter(session__in=sessions).exclude(client=client)
        own = {word.casefold() for name in _names(client) for word in (name, *name.split())}
        self._names: defaultdict[UUID, set[str]] = defaultdict(set)
        for other in others.select_related("client"):
            names = (name for name in _names(other.client) if name.casefold() not in own)
            self._names[other.session_id].update(names)

    def unnamed(self, visit: Participant, text: str) -> str:
        """A name in lower case is left, since "will" and "may" are words too."""
        if not (names := self._names[visit.session_id]):
            return text
        any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        stand_in = _("[another child]")
        return re.sub(
            rf"(?<!\w)(?:{any_name})(?: (?:{any_name}))*(?!\w)",
            lambda found: found[0] if found[0].islower() and found[0] not in names else stand_in,
            text,
            flags=re.IGNORECASE,
        )


def _names(client: Client) -> list[str]:
    return list(filter(None, (client.given_name, client.family_name, client.preferred_name)))
