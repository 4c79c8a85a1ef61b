"""Takes a child's name out of text that goes to the bank, and puts another child's in."""

import re

from therapy.clients.models import Client
from therapy.clients.names import fold

__all__ = ["with_name", "without_name"]

_SLOT = "[child]"
# Names that, in small letters, are more likely everyday words: "Will will deal".
_ALSO_WORDS = frozenset({"a", "an", "do", "he", "in", "may", "so", "the", "to", "will"})
# A word with its accents, and any apostrophe in it other than that of a possessive.
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f]|(?<=\w)['’](?![sS]\b)(?=\w))+")


def without_name(text: str, client: Client) -> str:
    whole = f"{client.given_name} {client.family_name} {client.preferred_name}"
    names = {fold(word) for word in _WORD.findall(whole)}

    def replaced(word: re.Match[str]) -> str:
        return _SLOT if fold(word[0]) in names and word[0] not in _ALSO_WORDS else word[0]

    slot = re.escape(_SLOT)
    return re.sub(rf"{slot}(?:[ -]{slot})+", _SLOT, _WORD.sub(replaced, text))


def with_name(text: str, client: Client) -> str:
    return text.replace(_SLOT, client.short_name)
