"""Erases a child's record, and the places outside it where her name may linger."""

from uuid import UUID

from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session as SignIn
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection, models, transaction
from django.utils.translation import gettext as _

from therapy.accounts.access import require_admin
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.backup import expiry
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.db import bulk
from therapy.erasure.mentions import Mentions
from therapy.erasure.reach import Rows, in_batches, links_to, rows_about
from therapy.jobs import services as jobs
from therapy.play.models import LoggedAction, Player, SavedGame, Seat

_MESSAGES = "_messages"


def _drop_messages() -> None:
    """Deletes all of Django's waiting messages: one may quote a goal without naming the child."""
    store = SessionStore()
    for key, stored in SignIn.objects.values_list("pk", "session_data").iterator():
        content = store.decode(stored)
        if content.pop(_MESSAGES, None) is not None:
            unchanged = SignIn.objects.filter(pk=key, session_data=stored)
            unchanged.update(session_data=store.encode(content))


def _clear_free_pages() -> bool:
    """Rewrites SQLite's file, whose unused parts hold earlier wordings. False if it could not."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            is_blocked = cursor.fetchone()[0]
    except DatabaseError:
        return False
    return not is_blocked


def erase_child(*, user: User, client_id: UUID, typed_name: str) -> bool:
    """False if the child is erased but SQLite's file could not be rewritten afterwards."""
    require_admin(user)
    bulk.overwrite_deleted()
    with transaction.atomic():
        # A second tap on the button finds nobody.
        if client := Client.objects.filter(pk=client_id).first():
            _check(client, typed_name)
            _erase(user, client)
    expiry.note_erasure()
    return _clear_free_pages()


def erase_again(client_ids: set[UUID]) -> int:
    """For a restore: those of the children whom the backup has brought back. Says how many."""
    bulk.overwrite_deleted()
    with transaction.atomic():
        returned = client_ids.intersection(Client.objects.values_list("pk", flat=True))
        for client_id in sorted(returned):
            _erase(None, Client.objects.get(pk=client_id))
    if returned:
        _clear_free_pages()
    return len(returned)


def _check(client: Client, typed_name: str) -> None:
    if not client.is_archived:
        raise ValidationError(_("Only a discharged child can be erased."))
    if fold(typed_name) != fold(str(client)):
        raise ValidationError(
            {"typed_name": _("That is not this child’s name. Nothing was erased.")}
        )


def _erase(user: User | None, client: Client) -> None:
    rows = rows_about(client)
    Mentions(client, rows).remove(user)
    for seat in Seat.objects.filter(participant__client=client):
        if seat.game_id not in rows[SavedGame]:
            _vacate(seat)
            rows[Seat].remove(seat.pk)
    _delete(rows)
    jobs.forget_all()
    _drop_messages()
    audit.record(user, "client.erase", client.pk, rows=sum(map(len, rows.values())))


def _vacate(seat: Seat) -> None:
    """The others' game must still replay, so the moves stay, as those of a nameless guest."""
    seat.player, seat.participant = Player.GUEST, None
    seat.findings, seat.access, seat.method_used = None, {}, ""
    seat.save()
    for action_id, touches in seat.game.log.values_list("pk", "touches"):
        if (kept := [each for each in touches if each["seat"] != seat.number]) != touches:
            models.QuerySet(LoggedAction).filter(pk=action_id).update(touches=kept)


def _delete(rows: Rows) -> None:
    """In any order: both databases check the links between rows when the transaction ends."""
    for model, keys in rows.items():
        bulk.delete(model, keys)
        # Afterwards, or a replaced absence would stand again beside the visit that replaced it.
        for link in links_to(model, optional=True):
            for batch in in_batches(link.model, keys, link.attname):
                batch.update(**{link.attname: None})
