"""One row's cells as the values of a child's fields. Dates are read by the column, elsewhere."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.clients.models import Client, DominantHand, Language
from therapy.clients.names import fold
from therapy.imports.problems import quoted

_HANDS = {
    **dict.fromkeys(("right", "r", "rh"), DominantHand.RIGHT),
    **dict.fromkeys(("left", "l", "lh"), DominantHand.LEFT),
    **dict.fromkeys(
        ("unsettled", "not established", "mixed", "both", "emerging"), DominantHand.UNSETTLED
    ),
}
_LANGUAGES = {
    Language.ENGLISH: r"en([-_]\w\w)?|eng|english( only)?|ingles",
    Language.SPANISH: r"es([-_]\w{2,3})?|spa?n?|spanish([;,] castilian)?|espanol",
}
_YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "y", "1", "x"), True),
    **dict.fromkeys(("false", "no", "n", "0"), False),
}
_SPREADSHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|#{3,})")


def read_value(field: str, cell: str, *, exact: bool = False) -> object:
    """The value to store. Raises ValueError with what to tell the user.

    `exact` is for a row that Deftdeck exported: whatever it stored must come back as it was.
    """
    if reader := _READERS.get(field):
        return reader(cell)
    text = cell if exact or field == "precautions" else " ".join(cell.split())
    if not exact:
        _refuse_spoilt_text(field, text)
    if len(text) > (most := _longest(field)):
        raise ValueError(
            _("This has %(length)d characters. Shorten it to %(most)d.")
            % {"length": len(text), "most": most}
        )
    return text


def _refuse_spoilt_text(field: str, text: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(
            _("%s is a spreadsheet’s error. Correct the cell, or empty it.") % quoted(text)
        )
    if field.endswith("_id") and re.fullmatch(r"\d([.,]\d+E\+?|E\+)\d+", text):
        raise ValueError(
            _(
                "%s is an ID that a spreadsheet has rounded. Export the list again, "
                "with this column formatted as text."
            )
            % quoted(text)
        )
    if field in ("given_name", "family_name") and not any(map(str.isalpha, text)):
        raise ValueError(_("%s is not a name: it has no letters.") % quoted(text))


@cache
def _longest(field: str) -> int:
    return int(getattr(Client, field).field.max_length)


def _read_hand(cell: str) -> str:
    if hand := _HANDS.get(re.sub(r"[ -]?hand(ed)?$", "", " ".join(cell.lower().split()))):
        return hand.value
    raise ValueError(_("%s is not a hand. Write right, left or not established.") % quoted(cell))


def language_in(cell: str) -> str | None:
    """The code, if it is one that Deftdeck speaks."""
    return next(
        (k.value for k, names in _LANGUAGES.items() if re.fullmatch(names, fold(cell).strip(". "))),
        None,
    )


def _read_yes_or_no(cell: str) -> bool:
    if cell.lower() not in _YES_OR_NO:
        raise ValueError(_("%s is neither yes nor no.") % quoted(cell))
    return _YES_OR_NO[cell.lower()]


def _read_uuid(cell: str) -> UUID:
    try:
        return UUID(cell)
    except ValueError:
        text = _("%s is not an ID that Deftdeck made. For a new child, leave this cell empty.")
        raise ValueError(text % quoted(cell)) from None


def _read_moment(cell: str) -> datetime:
    try:
        # Noon, so that a bare date is that date in nearly every time zone.
        moment = datetime.fromisoformat(f"{cell}T12:00" if len(cell) == 10 else cell)
        if not 1900 <= moment.year < 3000:
            raise ValueError
    except ValueError:
        raise ValueError(_("%s is not a date. Write it like 2017-03-24.") % quoted(cell)) from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read_other_ids(cell: str) -> dict[str, str]:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if all(each.isprintable() and by.isalpha() for each, by in json.loads(cell).items()):
            return dict(json.loads(cell))
    raise ValueError(_("%s is not as Deftdeck wrote it. Empty this cell.") % quoted(cell))


_READERS = {
    "other_ids": _read_other_ids,
    "dominant_hand": _read_hand,
    "language": language_in,
    "reports_every_ten_days": _read_yes_or_no,
    "uuid": _read_uuid,
    "archived_at": _read_moment,
}
