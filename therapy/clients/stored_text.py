"""Which stored values hold words that someone typed. A new field does, until it is listed here."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import models

# Codes, numbers, secrets, and the names of the people whom a row is about or by.
_NOT_TYPED = {
    "Activity": "slug picture game screen",
    "Addendum": "name",
    "AuditEvent": "action listing detail previous_digest digest",
    "BackupStatus": "place daily_failure recovery_key second_place former_places second_failure",
    "Client": "given_name family_name preferred_name external_id search_text withheld_names"
    " other_ids medicaid_id other_language parent",
    "Clinic": "time_zone hidden_assistance",
    "Cosignature": "name",
    "Criterion": "own_terms",
    "Goal": "screen_measure screen_measure_label",
    "Import": "counts answers unfinished",
    "Job": "role title back_url work arguments key worker stage message next_url result"
    " file_name children",
    "ListedChild": "listing",
    "LoggedAction": "action touches",
    "Note": "revisions",
    "PresentLevels": "draft_digest",
    "QueueKey": "key",
    "RecoveryCode": "digest",
    "Report": "typed_by records",
    "ReportVersion": "name digest",
    "Result": "key counter settings timings help cues cued_tries scores measures",
    "SavedGame": "engine settings settings_text pace snapshot measures",
    "Seat": "findings access method_used",
    "Session": "time_zone clocks",
    "SharedKey": "key",
    "Signature": "name",
    "Skill": "slug",
    "Submission": "id path digests",
    "User": "password username full_name credentials pin_hash authenticator_key license_number npi"
    " earlier_numbers",
    "Voiding": "name",
    "WorkSample": "counter digest",
    "WrongTries": "key",
    "YearStep": "grade_before grade_after",
}
# The same, among the keys of JSON values.
_NOT_TYPED_KEYS = frozenset(
    {"child", "therapist", "external_id", "given_name", "family_name", "preferred_name"}
    | {"contributors", "signed_for", "date", "birth_date", "makes_up", "times", "service"}
    | {"attendance", "record", "cue", "done", "measures"}
    | {"id", "key", "slug", "type", "format", "section", "source", "edition", "judgement"}
)
# A child's fields that name an adult or a place, where only a full name can be another child's.
TITLES = ("school", "earlier_schools", "teacher", "case_manager")
_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")


@cache
def typed_fields(model: type[models.Model]) -> tuple[str, ...]:
    return tuple(
        field.name
        for field in model._meta.fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField)
        and not field.choices
        and field.name not in _NOT_TYPED.get(model.__name__, "").split()
    )


def changed(value: Any, change: Callable[[str], str]) -> Any:
    """Text, or JSON with each typed text in it, after `change`."""
    match value:
        case str() if value and not _UUID.fullmatch(value):
            return change(value)
        case list() | tuple():
            return type(value)(changed(each, change) for each in value)
        case dict():
            return {
                key: each if key in _NOT_TYPED_KEYS else changed(each, change)
                for key, each in value.items()
            }
    return value
