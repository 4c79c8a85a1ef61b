"""Finds the names of a group's other children in one child's text."""

import re
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.sessions.models import Participant

NAMES_ANOTHER = "names_another"


class OtherChildren:
    """A name that the child shares is left alone. So is one in lower case: "will" is a word."""

    def __init__(self, client: Client, others: Iterable[Client]) -> None:
        own = {word.casefold() for name in _names(client) for word in (name, *name.split())}
        self._names = {
            name for other in others for name in _names(other) if name.casefold() not in own
        }
        any_name = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(
            rf"(?<!\w)(?:{any_name})(?: (?:{any_name}))*(?!\w)", flags=re.IGNORECASE
        )

    @classmethod
    def at(cls, visit: Participant) -> "OtherChildren":
        others = Client.objects.filter(visits__session=visit.session_id).exclude(pk=visit.client_id)
        return cls(visit.client, others)

    def refuse_in(self, text: str) -> None:
        for found in filter(self._is_name, self._pattern.finditer(text)):
            raise ValidationError(
                _("This says “%(name)s”, the name of another child in the group.")
                % {"name": found[0]},
                NAMES_ANOTHER,
            )

    def hidden_in(self, text: str) -> str:
        stand_in = _("[another child]")
        return self._pattern.sub(lambda found: stand_in if self._is_name(found) else found[0], text)

    def _is_name(self, found: re.Match[str]) -> bool:
        return not found[0].islower() or found[0] in self._names


def _names(client: Client) -> list[str]:
    return list(filter(None, (client.given_name, client.family_name, client.preferred_name)))
