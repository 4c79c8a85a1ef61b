"""Checks the audit trail's hash chain."""

from collections.abc import Iterator
from typing import Any

from django.db import DatabaseError
from django.utils.translation import gettext as _

from therapy.audit.digests import Head, digest_of, digest_of_list
from therapy.audit.models import CHAINED, AuditEvent, ListedChild, TrailLength
from therapy.db.snapshot import one_moment
from therapy.verify.database import is_unreadable
from therapy.verify.findings import UNREADABLE, Finding, RecordPart

_ENTRIES_A_STEP = 5000
_LISTS_A_STEP = 200


def check_end() -> tuple[Head | None, list[Finding]]:
    """The last entry as of now, and whether it is the last that there has been."""
    with one_moment():
        last = AuditEvent.objects.values_list("sequence", "digest").last()
        counts = list(TrailLength.objects.values_list("events", flat=True))
    head, length = Head(*last) if last else None, last[0] if last else 0
    if counts == ([length] if length else []):
        return head, []
    if len(counts) == 1 and isinstance(counts[0], int) and counts[0] > length:
        return head, [_removed(length + 1, counts[0])]
    return head, [_finding(length, _("The trail’s count of its entries does not end here."))]


def check_head(noted: Head) -> Iterator[Finding]:
    stored = AuditEvent.objects.filter(pk=noted.entry).values_list("digest", flat=True).first()
    if stored is None:
        what = _("The noted entry is gone: the trail was cut short, or an older copy was restored.")
        yield _finding(noted.entry, what)
    elif not stored.startswith(noted.digest):
        what = _("It is not the entry that was noted: the trail was rewritten at or before it.")
        yield _finding(noted.entry, what)


def next_entries(after: int, last: int) -> list[int]:
    later = AuditEvent.objects.filter(sequence__gt=after, sequence__lte=last)
    return list(later.values_list("sequence", flat=True)[:_ENTRIES_A_STEP])


def check_entries(after: int, numbers: list[int]) -> Iterator[Finding]:
    """`after` is the entry before `numbers`, or 0."""
    rows = _rows([after, *numbers] if after else numbers)
    before: tuple[int, str | None] = (0, "")
    for number, row in rows:
        is_whole = row is not None and digest_of(row[:-1]) == row[-1]
        if number != after:
            if number != before[0] + 1:
                yield _removed(before[0] + 1, number - 1)
            elif is_whole and before[1] not in (None, row[-2]):
                what = _("It does not follow the entry before it: one of the two was replaced.")
                yield _finding(number, what)
            if not is_whole:
                yield _finding(number, _("It was edited, or moved from another place."))
        # An edited entry is one finding, not also a broken link after it.
        before = (number, row[-1] if is_whole else None)


def check_lists(after: str) -> tuple[str, list[Finding]]:
    """Some of the lists of children that entries name. Returns the last checked, or nothing."""
    named = AuditEvent.objects.filter(listing__gt=after).order_by("listing")
    listings = list(named.values_list("listing", flat=True).distinct()[:_LISTS_A_STEP])
    findings = []
    for listing in (each for each in listings if not _is_whole(each)):
        first = AuditEvent.objects.filter(listing=listing).values_list("sequence", flat=True)[0]
        findings.append(_finding(first, _("Its list of children was changed.")))
    return listings[-1] if listings else "", findings


def _is_whole(listing: str) -> bool:
    members = ListedChild.objects.filter(listing=listing).values_list("client_id", flat=True)
    try:
        return digest_of_list(members) == listing
    except UNREADABLE:
        return False


def _rows(numbers: list[int]) -> list[tuple[int, Any]]:
    """Each with None for a row if it cannot be read, which halving finds."""
    events = AuditEvent.objects.filter(sequence__range=(numbers[0], numbers[-1]))
    try:
        return [(row[0], row) for row in events.values_list(*CHAINED, "digest")]
    except (*UNREADABLE, DatabaseError) as error:
        if not is_unreadable(error):
            raise
    if len(numbers) == 1:
        return [(numbers[0], None)]
    return _rows(numbers[: len(numbers) // 2]) + _rows(numbers[len(numbers) // 2 :])


def _removed(first: int, last: int) -> Finding:
    if first == last:
        return _finding(first, _("It was removed."))
    return _finding(first, _("It and all up to entry %(last)s were removed.") % {"last": last})


def _finding(entry: int, what: str) -> Finding:
    return Finding(RecordPart.TRAIL, what, _("Audit entry %(entry)s") % {"entry": entry}, entry)
