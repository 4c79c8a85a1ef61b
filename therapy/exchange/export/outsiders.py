"""Keeps the names of a group's other children out of an export that is not theirs."""

from collections import defaultdict
from functools import lru_cache
from typing import Any
from uuid import UUID

from therapy.clients.models import Client
from therapy.exchange.export.scope import Scope
from therapy.notes.other_children import OtherChildren
from therapy.sessions.models import Participant, Session

__all__ = ["Outsiders"]

# Where a JSON value holds words that someone typed. Its other strings are codes, such as "left".
_TYPED = {"subjective", "objective", "assessment", "plan", "remark", "text"}


class Outsiders:
    def __init__(self, scope: Scope) -> None:
        self._others: defaultdict[UUID, set[UUID]] = defaultdict(set)
        self._finder = lru_cache(maxsize=256)(_finder)
        if not scope.is_whole:
            shared = Session.objects.filter(participants__client__in=scope.clients)
            others = Participant.objects.filter(session__in=shared).exclude(
                client__in=scope.clients
            )
            for session_id, client_id in others.values_list("session", "client").iterator():
                self._others[session_id].add(client_id)

    def hidden_in(self, value: Any, client_id: UUID, session_id: UUID) -> Any:
        """`value` is text or JSON, written about that child in that session."""
        if not value or session_id not in self._others:
            return value
        return _hidden(value, self._finder(client_id, frozenset(self._others[session_id])))


def _finder(client_id: UUID, others: frozenset[UUID]) -> OtherChildren:
    return OtherChildren(Client.objects.get(pk=client_id), Client.objects.filter(pk__in=others))


def _hidden(value: Any, others: OtherChildren, *, is_typed: bool = True) -> Any:
    if isinstance(value, dict):
        return {key: _hidden(each, others, is_typed=key in _TYPED) for key, each in value.items()}
    if isinstance(value, list):
        return [_hidden(each, others, is_typed=is_typed) for each in value]
    return others.hidden_in(value) if is_typed and isinstance(value, str) else value
