"""What the records of a group's other children hold of the child who is being erased."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import F

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.notes.models import Addendum, Note, Signature, Voiding
from therapy.notes.other_children import OtherChildren
from therapy.oversight.verify.children import check_child
from therapy.play.models import LoggedAction, Player, Seat
from therapy.reports.models import Report, ReportVersion
from therapy.sessions.models import Participant, Result, Tap, TapKind
from therapy.sessions.taps import seal_taps

__all__ = ["Group", "Mention", "vacate"]


@dataclass(frozen=True)
class Mention:
    """Another child's signed note or report that says the name."""

    client: Client
    day: date
    is_report: bool = False


class Group:
    def __init__(self, client: Client) -> None:
        shared = client.visits.values("session")
        self.visits = Participant.objects.filter(session__in=shared).exclude(client=client)
        self._peers = Client.objects.filter(visits__in=self.visits).distinct().in_bulk()
        self._names = {pk: OtherChildren(peer, [client]) for pk, peer in self._peers.items()}

    def mentions_that_stay(self) -> list[Mention]:
        found: dict[Mention, None] = {}
        signed = {"note__participant__in": self.visits}
        at_a_visit = ("note__participant__client", "note__participant__session__date")
        in_a_report = ("report__client", "report__ends_on", "wording")
        sources: tuple[tuple[Iterable[Any], bool], ...] = (
            (
                Signature.objects.filter(**signed).values_list(*at_a_visit, "content__sections"),
                False,
            ),
            (Addendum.objects.filter(**signed).values_list(*at_a_visit, "text"), False),
            (Voiding.objects.filter(**signed).values_list(*at_a_visit, "reason"), False),
            (
                Report.objects.filter(client__in=self._peers).values_list(
                    "client", "ends_on", "wording"
                ),
                True,
            ),
            (
                ReportVersion.objects.filter(report__client__in=self._peers).values_list(
                    *in_a_report
                ),
                True,
            ),
        )
        for rows, is_report in sources:
            for peer_id, day, words in rows:
                if self._hidden(peer_id, words) != words:
                    found[Mention(self._peers[peer_id], day, is_report)] = None
        return sorted(found, key=lambda each: (each.client.search_text, each.day))

    def hide_name(self, user: User) -> None:
        """Reports hide a groupmate's name as they print. With the child gone, they could not."""
        notes = Note.objects.filter(participant__in=self.visits)
        for note in notes.annotate(peer_id=F("participant__client")):
            words = {name: getattr(note, name) for name in ("sections", "displaced")}
            words["objective_basis"] = note.objective_basis
            if (hidden := self._hidden(note.peer_id, words)) != words:
                Note.objects.filter(pk=note.pk).update(**hidden)
        changes = list(self._remarks_to_change())
        peers = {tap.participant.client_id for tap, _values in changes}
        # A new seal must not vouch for taps that were already damaged.
        damaged = {each.record for peer_id in peers for each in check_child(peer_id)[1]}
        for tap, values in changes:
            models.QuerySet(Tap).filter(pk=tap.pk).update(values=values)
            same = Result.objects.filter(pk=tap.result_id, remark=tap.values["remark"])
            same.update(remark=values["remark"])
        visits = {tap.participant for tap, _values in changes}
        seal_taps(user, *(each for each in visits if str(each.pk) not in damaged), afresh=True)

    def _remarks_to_change(self) -> Iterator[tuple[Tap, dict[str, Any]]]:
        remarks = Tap.objects.filter(participant__in=self.visits, kind=TapKind.REMARK)
        for tap in remarks.select_related("participant"):
            remark = self._hidden(tap.participant.client_id, tap.values["remark"])
            if remark != tap.values["remark"]:
                yield tap, {**tap.values, "remark": remark}

    def _hidden(self, peer_id: UUID, words: Any) -> Any:
        match words:
            case str():
                return self._names[peer_id].hidden_in(words)
            case list():
                return [self._hidden(peer_id, each) for each in words]
            case dict():
                return {key: self._hidden(peer_id, each) for key, each in words.items()}
        return words


def vacate(seat: Seat) -> None:
    """The others' game must still replay, so the moves stay, as those of a nameless guest."""
    seat.player, seat.participant = Player.GUEST, None
    seat.findings, seat.access, seat.method_used = None, {}, ""
    seat.save()
    for action_id, touches in seat.game.log.values_list("pk", "touches"):
        if (kept := [each for each in touches if each["seat"] != seat.number]) != touches:
            models.QuerySet(LoggedAction).filter(pk=action_id).update(touches=kept)
