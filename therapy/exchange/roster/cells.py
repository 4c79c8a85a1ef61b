"""One row's cells as the values of a child's fields. Dates are read by the column, elsewhere."""

import re

from django.utils.translation import gettext as _

from therapy.clients.models import Client, DominantHand
from therapy.exchange.problems import quoted

__all__ = ["is_placeholder", "read_text", "split_name"]

_NOTHING = {"n/a", "#n/a", "na", "nan", "null", "none", "unknown", "tbd", "0000-00-00"}
_HANDS = {
    **dict.fromkeys(("right", "r", "rh"), DominantHand.RIGHT),
    **dict.fromkeys(("left", "l", "lh"), DominantHand.LEFT),
    **dict.fromkeys(
        ("unsettled", "not established", "mixed", "both", "emerging"), DominantHand.UNSETTLED
    ),
}
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)
_PARTICLE = re.compile(r"van|von|der?|den|del|della|da|di|dos|du|la|los|bin|al|el|st\.?", re.I)


def is_placeholder(field: str, cell: str) -> bool:
    """Whether the cell only says that there is no value. Na, Nan and Null are real names."""
    if field.endswith("_name"):
        return cell.lower() in ("n/a", "#n/a") or not cell.strip("-–—?")
    return cell.lower() in _NOTHING or not cell.strip("-–—?")


def read_text(field: str, cell: str) -> str:
    """The value to store. Raises ValueError with what to tell the user."""
    text = cell if field == "precautions" else " ".join(cell.split())
    if field == "dominant_hand":
        if hand := _HANDS.get(re.sub(r"[ -]?hand(ed)?$", "", text.lower())):
            return hand.value
        raise ValueError(
            _("%s is not a hand. Write right, left or not established.") % quoted(text)
        )
    if field == "external_id" and re.fullmatch(r"\d([.,]\d+E\+?|E\+)\d+", text):
        raise ValueError(
            _(
                "%s is an ID that a spreadsheet has rounded. Export the list again, "
                "with this column formatted as text."
            )
            % quoted(text)
        )
    if field in ("given_name", "family_name") and not any(map(str.isalpha, text)):
        raise ValueError(_("%s is not a name: it has no letters.") % quoted(text))
    if len(text) > (most := getattr(Client, field).field.max_length):
        raise ValueError(
            _("This has %(length)d characters. Shorten it to %(most)d.")
            % {"length": len(text), "most": most}
        )
    return text


def split_name(name: str, *, family_first: bool) -> tuple[str, str]:
    """The given and family names in "Last, First" or "First Last"."""
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    parts = [part for part in parts if part not in suffixes] or parts[:1]
    if len(parts) > 1:
        return " ".join(parts[1:]), " ".join([parts[0], *suffixes])
    words = " ".join(parts).split()
    if len(words) > 2 and _SUFFIX.fullmatch(words[-1]):
        suffixes.insert(0, words.pop())
    if len(words) < 2:
        return " ".join(words + suffixes), ""
    if family_first:
        return " ".join(words[1:]), " ".join([words[0], *suffixes])
    start = len(words) - 1
    while start > 1 and _PARTICLE.fullmatch(words[start - 1]):
        start -= 1
    return " ".join(words[:start]), " ".join(words[start:] + suffixes)
