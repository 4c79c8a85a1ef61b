"""Keeps other children's names out of one child's papers.

Text that is about to be signed is refused (`refuse_in`). Its writer may say that a lone name is
not the child, and it is then *screened*: it prints as she signed it. All other text has the
names hidden (`hidden_in`). A full name is refused and hidden in either case.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.accounts.models import User
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client, Cover
from therapy.clients.name_search import (
    Bearer,
    Certainty,
    FoundName,
    NameForm,
    find,
    forms_of,
    key_of,
)
from therapy.clients.stored_text import TITLES, changed, typed_fields

# The codes of a refusal that she may overrule, and of one that she may not.
NAMES_ANOTHER = "names_another"
FULL_NAME = "names_another_in_full"


class _Child(NamedTuple):
    given_name: str
    family_name: str
    preferred_name: str
    teacher: str
    school: str
    withheld_names: list[str]

    @property
    def forms(self) -> dict[str, NameForm]:
        return forms_of(self.given_name, self.family_name, self.preferred_name)


class Caseloads:
    """Who is around some children, in five queries however many they are.

    That is everyone with whom they share or once shared a caseload, archived or not, and everyone
    with whom they were planned or seen in a group. `also` adds other children.
    """

    def __init__(self, client_ids: Iterable[UUID], also: Iterable[UUID] = ()) -> None:
        self.ids = set(client_ids)
        self.teams: defaultdict[UUID, set[UUID]] = defaultdict(set)
        self.groupmates: defaultdict[UUID, set[UUID]] = defaultdict(set)
        # Only the audit trail remembers who was on a care team before a handover.
        left = AuditEvent.objects.filter(action="care_team.leave").order_by()
        for client_id, member in left.values_list("client_id", "detail__member"):
            if client_id:
                self.teams[client_id].add(UUID(member))
        for client_id, colleague in Cover.objects.values_list("client", "user"):
            self.teams[client_id].add(colleague)
        former = {member for pk in self.ids for member in self.teams[pk]}
        on_a_team = Client.care_team.through.objects.filter(client__in=self.ids).values("user")
        users = User.objects.filter(Q(pk__in=on_a_team) | Q(pk__in=former))
        self.staff: dict[UUID, str] = dict(users.values_list("pk", "full_name"))
        these = Client.objects.filter(pk__in=self.ids).order_by()
        seen = these.values_list("pk", "visits__session__participants__client")
        for pk, other in seen.union(these.values_list("pk", "slots__clients")):
            if other not in (pk, None):
                self.groupmates[pk].add(other)
        known = self.ids.union(also, *self.groupmates.values())
        known.update(pk for pk, team in self.teams.items() if not team.isdisjoint(self.staff))
        on_a_caseload = Client.care_team.through.objects.filter(user__in=self.staff)
        around = Client.objects.filter(Q(pk__in=on_a_caseload.values("client")) | Q(pk__in=known))
        self.children: dict[UUID, _Child] = {}
        for pk, member, *names in around.order_by().values_list("pk", "care_team", *_Child._fields):
            self.children[pk] = _Child(*names)
            self.teams[pk].update([member] if member else [])

    def around(self, client_id: UUID, *, allowed: Collection[UUID] = ()) -> "OtherChildren":
        """For that child's papers. The `allowed` children may be named in them."""
        return OtherChildren(self, {client_id}, allowed)

    def around_all(self) -> "OtherChildren":
        """For text that goes out with all of these children, and belongs to no one of them."""
        return OtherChildren(self, self.ids, everyone=True)

    def everyone_around(self, client_id: UUID | None) -> "OtherChildren":
        """Looks for all who are known here, on whatever caseload."""
        return OtherChildren(self, {client_id} if client_id else (), everyone=True)

    @cached_property
    def bearers(self) -> dict[str, list[tuple[UUID, NameForm]]]:
        found = defaultdict(list)
        for pk, child in self.children.items():
            for key, form in child.forms.items():
                found[key].append((pk, form))
        return dict(found)

    @cached_property
    def first_words(self) -> set[str]:
        return {key.partition(" ")[0] for key in self.bearers}


class OtherChildren:
    def __init__(
        self,
        caseloads: Caseloads,
        own: Collection[UUID],
        allowed: Collection[UUID] = (),
        *,
        everyone: bool = False,
    ) -> None:
        self._caseloads, self._allowed, self._everyone = caseloads, allowed, everyone
        self._own = {pk: caseloads.children[pk] for pk in own if pk in caseloads.children}
        self._team = {member for pk in own for member in caseloads.teams[pk]}
        self.groupmates = {other for pk in own for other in caseloads.groupmates[pk]}
        self._withheld = {
            pk: set(child.withheld_names) for pk, child in self._own.items() if child.withheld_names
        }
        self._are_all_allowed = not self._withheld and all(
            pk in allowed for pk in caseloads.children
        )
        self._own_names = {
            key
            for child in self._own.values()
            for key, form in child.forms.items()
            if form != NameForm.WITH_S  # Ana's groupmate may be Anas
        }
        staff = self._team if own else caseloads.staff
        adults = {caseloads.staff.get(member, "") for member in staff}
        adults.update(name for each in self._own.values() for name in (each.teacher, each.school))
        self._adults = {key_of(name) for name in adults} - {""}
        # "Ms. Dana Rivera" is also "Dana Rivera".
        self._adults |= {" ".join(key.split()[-2:]) for key in self._adults}
        self._adults_words = {word for key in self._adults for word in key.split()}
        self._first_words = {key.partition(" ")[0] for key in self._own_names | self._adults}

    @classmethod
    def of(cls, client_id: UUID) -> "OtherChildren":
        return Caseloads([client_id]).around(client_id)

    @classmethod
    def seen_by(cls, user: User, client_id: UUID | None = None) -> "OtherChildren":
        """For text that leaves a child's record. It knows of no child whom she may not see."""
        hers = set(Client.objects.visible_to(user).values_list("pk", flat=True))
        caseloads = Caseloads([client_id] if client_id else [], also=hers)
        caseloads.children = {pk: each for pk, each in caseloads.children.items() if pk in hers}
        return caseloads.everyone_around(client_id)

    def is_near(self, child: UUID) -> bool:
        return child in self.groupmates or not self._team.isdisjoint(self._caseloads.teams[child])

    def found_in(self, text: str, least: Certainty = Certainty.DOUBTFUL) -> list[FoundName]:
        if self._are_all_allowed:  # as in the export of a whole caseload
            return []
        found = find(text, self._bearers, self._may_begin)
        return [each for each in found if each.certainty >= least]

    def refuse_in(self, *texts: str, names_checked: bool = False) -> None:
        """With `names_checked`, she has said that each lone name is not the other child.

        The message quotes only what she typed, so it shows her no name that she may not see.
        """
        found = [each for text in texts for each in self.found_in(text)]
        if full := _quoted(each for each in found if each.certainty == Certainty.FULL_NAME):
            words = ngettext(
                "This says %(names)s, the full name of another child. Take it out.",
                "This says %(names)s, the full names of other children. Take them out.",
                len(full),
            )
            raise ValidationError(words % {"names": get_text_list(full, _("and"))}, FULL_NAME)
        if not names_checked and (lone := _quoted(found)):
            words = ngettext(
                "This says %(names)s, the name of another child.",
                "This says %(names)s, the names of other children.",
                len(lone),
            )
            raise ValidationError(words % {"names": get_text_list(lone, _("and"))}, NAMES_ANOTHER)

    def hidden_in(
        self, value: Any, *, screened: bool = False, least: Certainty = Certainty.WORD
    ) -> Any:
        """`value` is text, or JSON with text in it."""
        if self._are_all_allowed:
            return value
        least = Certainty.FULL_NAME if screened else least
        return changed(value, lambda text: without(self.found_in(text, least), text))

    def hidden_in_field(self, field: str, value: Any, *, screened: bool = False) -> Any:
        """The value of the model field with that name."""
        if field == "content":  # a signed note: she was not asked about the place or the goals
            unasked = {key: value[key] for key in ("place", "figures") if key in value}
            return self.hidden_in(value, screened=screened) | self.hidden_in(unasked)
        # "Allergic to Ginger" must stay readable, even with a Ginger on the caseload.
        least = Certainty.NAME if field == "precautions" else Certainty.WORD
        return self.hidden_in(value, screened=screened or field in TITLES, least=least)

    def hide_in(self, *rows: models.Model | None) -> None:
        """Changes rows that were loaded to be printed. They must not be saved afterwards."""
        for row in filter(None, rows):
            for name in typed_fields(type(row)):
                setattr(row, name, self.hidden_in_field(name, getattr(row, name)))

    def _may_begin(self, word: str) -> bool:
        return (
            word in self._caseloads.first_words or word in self._first_words or bool(self._withheld)
        )

    def _bearers(self, key: str) -> Sequence[Bearer] | None:
        if key in self._own_names:
            return []
        named = self._caseloads.bearers.get(key, ())
        bearers = [
            Bearer(pk, form, pk in self.groupmates)
            for pk, form in named
            if pk not in self._allowed and (self._everyone or self.is_near(pk))
        ]
        if any(withheld_digest(pk, key) in kept for pk, kept in self._withheld.items()):
            bearers.append(Bearer(None, NameForm.FULL if " " in key else NameForm.GIVEN, True))
        if key in self._adults and " " in key:
            return []
        if key in self._adults_words:
            # "Dana" is her therapist, unless a Dana is in her group.
            return [each for each in bearers if each.is_groupmate]
        return bearers or ([] if any(pk in self._allowed for pk, _form in named) else None)


def without(found: Iterable[FoundName], text: str) -> str:
    parts, at = [], 0
    for each in found:
        parts += [text[at : each.start], _("[another child]")]
        at = each.end
    return "".join([*parts, text[at:]])


def withheld_digest(client_id: UUID, key: str) -> str:
    """Stands for an erased child's name in `Client.withheld_names`."""
    return hashlib.sha256(f"{client_id} {key}".encode()).hexdigest()


def _quoted(found: Iterable[FoundName]) -> list[Any]:
    return list(dict.fromkeys(f"“{each.text}”" for each in found))
