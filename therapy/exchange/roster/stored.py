from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from therapy.accounts.models import User
from therapy.clients.models import Client

__all__ = ["Stored"]

_FIELDS = [field.attname for field in Client._meta.fields]


@dataclass
class Stored:
    """The records that a plan rests on. Two are equal if nothing changed between their loading.

    Of children outside a user's care only the IDs are read. Matching their names too would tell
    her who else is in therapy.
    """

    rows: list[tuple[Any, ...]]
    ids_out_of_reach: set[str | UUID]

    @classmethod
    def load(cls, user: User | None) -> "Stored":
        """`user` is None for the command line, which sees everyone."""
        everyone = Client.objects.order_by("pk")
        if not user:
            return cls(list(everyone.values_list(*_FIELDS)), set())
        others = everyone.exclude(care_team=user).values_list("pk", "external_id")
        ids = {each for pair in others for each in pair if each}
        return cls(list(everyone.visible_to(user).values_list(*_FIELDS)), ids)

    @cached_property
    def clients(self) -> list[Client]:
        return [Client.from_db("default", _FIELDS, row) for row in self.rows]

    @property
    def ids(self) -> set[str | UUID]:
        hers = {each for c in self.clients for each in (c.pk, c.external_id) if each}
        return hers | self.ids_out_of_reach
