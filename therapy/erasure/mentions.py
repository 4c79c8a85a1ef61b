"""Where text outside a child's own record says the child's name. Every typed field is searched."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from html import unescape
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import models
from django.db.models import F, Q
from django.utils.formats import date_format
from django.utils.html import strip_tags
from django.utils.translation import gettext_lazy

from therapy.accounts.models import Clinic, User
from therapy.audit.models import AppendOnly
from therapy.catalog.models import CatalogEntry
from therapy.clients.models import Client
from therapy.clients.name_search import Certainty, FoundName, forms_of, key_of, words_in
from therapy.clients.other_children import Caseloads, OtherChildren, withheld_digest, without
from therapy.clients.stored_text import TITLES, changed, typed_fields
from therapy.erasure.reach import Model, Rows
from therapy.goals.models import Criterion, Goal, Phase
from therapy.notes.models import Addendum, Note, Phrase, Signature, Voiding
from therapy.reports.models import Report, ReportVersion
from therapy.sessions.models import Participant, Result, Tap
from therapy.sessions.taps import seal_taps
from therapy.verify.children import check_child

_OF_A_NOTE = (gettext_lazy("the note of %(day)s"), "note__participant__date")
_OF_A_REMARK = (gettext_lazy("a remark of %(day)s"), "participant__date")
# What a row is called, and the lookup of its date. Any other goes by its model's name.
_PLACES: dict[Model, tuple[Any, str]] = {
    Client: (gettext_lazy("the child’s details"), ""),
    Goal: (gettext_lazy("a goal"), ""),
    Criterion: (gettext_lazy("a goal"), ""),
    Phase: (gettext_lazy("a goal"), ""),
    Note: (_OF_A_NOTE[0], "participant__date"),
    Signature: _OF_A_NOTE,
    Addendum: _OF_A_NOTE,
    Voiding: _OF_A_NOTE,
    Result: _OF_A_REMARK,
    Tap: _OF_A_REMARK,
    Report: (gettext_lazy("the report up to %(day)s"), "ends_on"),
    ReportVersion: (gettext_lazy("the report up to %(day)s"), "ends_on"),
    Phrase: (gettext_lazy("a saved phrase"), ""),
}


@dataclass(frozen=True)
class Remnant:
    """Text that will still say the name."""

    # Whose record it is in, if anyone's.
    client: Client | None
    # Empty where the viewer may see only that child's name.
    place: str
    day: date | None
    # If not, it stays because it may mean someone else.
    is_signed: bool


@dataclass(frozen=True)
class _TypedText:
    model: Model
    pk: Any
    field: str
    value: Any
    owner: UUID | None
    day: date | None

    @property
    def is_signed(self) -> bool:
        # Taps can be sealed again. Nobody's signature can.
        return issubclass(self.model, AppendOnly) and self.model is not Tap


class Mentions:
    def __init__(self, client: Client, own_rows: Rows) -> None:
        self._client = client
        self._forms = forms_of(client.given_name, client.family_name, client.preferred_name)
        self._first_words = {key.partition(" ")[0] for key in self._forms}
        texts = [text for text in self._candidates() if text.pk not in own_rows.get(text.model, ())]
        alike = Q(pk=client.pk)
        for word in self._first_words:
            alike |= Q(search_text__contains=word)
        namesakes = Client.objects.filter(alike).values_list("pk", flat=True)
        owners = {text.owner for text in texts if text.owner}
        self._caseloads = Caseloads({client.pk, *owners}, also=namesakes)
        self._around = cache(self._caseloads.everyone_around)
        # Each text with the name taken out, and each with what is left of the name.
        self._changes: list[tuple[_TypedText, Any]] = []
        self._left: list[tuple[_TypedText, list[FoundName]]] = []
        for text in texts:
            left: list[FoundName] = []
            if (value := changed(text.value, partial(self._cleared, text, left))) != text.value:
                self._changes.append((text, value))
            if left:
                self._left.append((text, left))

    def remnants(self, viewer: User) -> list[Remnant]:
        owners = Client.objects.in_bulk({text.owner for text, _found in self._left if text.owner})
        visible = set(Client.objects.visible_to(viewer).values_list("pk", flat=True))
        found: dict[Remnant, None] = {}
        for text, _found in self._left:
            owner = owners.get(text.owner)
            if owner and owner.pk not in visible:
                found[Remnant(owner, "", None, text.is_signed)] = None
                continue
            place, _day = _PLACES.get(text.model, (text.model._meta.verbose_name, ""))
            words = str(place) % {"day": date_format(text.day)} if text.day else str(place)
            found[Remnant(owner, words, text.day, text.is_signed)] = None
        return sorted(
            found, key=lambda each: (getattr(each.client, "search_text", ""), each.day or date.min)
        )

    def remove(self, user: User | None) -> None:
        taps = [text.pk for text, _value in self._changes if text.model is Tap]
        visits = list(Participant.objects.filter(taps__in=taps).distinct())
        # A new seal must not vouch for taps that were already damaged.
        owners = {visit.client_id for visit in visits}
        damaged = {each.record for owner in owners for each in check_child(owner)[1]}
        for text, value in self._changes:
            _store(text, value)
        seal_taps(user, *(each for each in visits if str(each.pk) not in damaged), afresh=True)
        self._withhold()

    def _withhold(self) -> None:
        """Stores digests of the names that remain, so that printing still hides them."""
        keys: defaultdict[UUID, set[str]] = defaultdict(set)
        for text, left in self._left:
            for each in left:
                is_full = each.certainty == Certainty.FULL_NAME
                if text.owner and (is_full or self._around(text.owner).is_near(self._client.pk)):
                    keys[text.owner].add(key_of(each.text))
                    typed = words_in(each.text)
                    keys[text.owner].update(k for k in self._forms if set(k.split()) <= typed)
        for owner, names in keys.items():
            digests = {withheld_digest(owner, name) for name in names}
            digests.update(self._caseloads.children[owner].withheld_names)
            Client.objects.filter(pk=owner).update(withheld_names=sorted(digests))

    def _candidates(self) -> Iterator[_TypedText]:
        for model in apps.get_app_config("therapy").get_models():
            owner, day = _owner_of(model), _PLACES.get(model, ("", ""))[1]
            for field in typed_fields(model):
                is_json = isinstance(model._meta.get_field(field), models.JSONField)
                rows = model._base_manager.exclude(**{field: {} if is_json else ""}).order_by()
                if issubclass(model, CatalogEntry):  # nobody here typed the built-in ones
                    rows = rows.filter(slug__startswith="own-")
                lookups = dict.fromkeys(filter(None, ("pk", field, owner, day)))
                for row in rows.values(*lookups).iterator(chunk_size=200):
                    value = _words_of_page(row[field]) if field == "html" else row[field]
                    if changed(value, self._blank_if_alike) != value:
                        yield _TypedText(
                            model, row["pk"], field, value, row.get(owner), row.get(day)
                        )

    def _blank_if_alike(self, words: str) -> str:
        return words if self._first_words.isdisjoint(words_in(words)) else ""

    def _cleared(self, text: _TypedText, left: list[FoundName], words: str) -> str:
        """Takes out what can only be this child, and adds to `left` what else may be."""
        others = self._around(text.owner)
        sure: list[FoundName] = []
        is_a_title = text.model is Clinic or text.field in TITLES
        for each in others.found_in(words, Certainty.FULL_NAME if is_a_title else Certainty.WORD):
            if self._client.pk not in (likeliest := self._likeliest(each, others)):
                continue
            is_sure = len(likeliest) == 1 and self._is_sure(each, others, text)
            (sure if is_sure and not text.is_signed else left).append(each)
        return without(sure, words)

    def _likeliest(self, found: FoundName, others: OtherChildren) -> set[UUID]:
        """Of several children with one name, those nearest to whoever the text is about."""
        children = {each for each in found.children if each}
        if self._client.pk in others.groupmates:
            return children & others.groupmates
        return set(filter(others.is_near, children)) or children

    def _is_sure(self, found: FoundName, others: OtherChildren, text: _TypedText) -> bool:
        """The change cannot be undone, and far from this child a lone name may be anyone's."""
        if found.certainty == Certainty.FULL_NAME or self._client.pk in others.groupmates:
            return True
        if found.certainty < Certainty.NAME or text.model is Client:  # such as whom to call
            return False
        return not text.owner or others.is_near(self._client.pk)


def _store(text: _TypedText, value: Any) -> None:
    row: models.QuerySet[Any] = models.QuerySet(text.model).filter(pk=text.pk)
    if text.model is Phrase:
        row.delete()
        return
    field = text.model._meta.get_field(text.field)
    if isinstance(field, models.CharField):
        value = value[: field.max_length]
    # A page that is still open must not save the name back.
    more = {"revision": F("revision") + 1, "typed_by": {}} if text.model is Report else {}
    row.update(**{text.field: value}, **more)


def _words_of_page(html: str) -> str:
    return unescape(strip_tags(html.replace("<", "\n<")))


def _owner_of(model: Model) -> str:
    """The shortest lookup from a row to the one child whom it is about, or nothing."""
    paths: list[tuple[Any, list[str]]] = [(model, [])]
    for reached, path in paths:
        if reached is Client:
            return "__".join(path) or "pk"
        paths += [
            (field.related_model, [*path, field.name])
            for field in reached._meta.fields
            if isinstance(field, models.ForeignKey) and not field.null
        ]
    return ""
