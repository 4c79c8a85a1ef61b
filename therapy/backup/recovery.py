"""The recovery key: a passphrase made to be printed, and typed again years later."""

import hashlib
import secrets
import unicodedata

# No two of these look alike, even in handwriting. 24 of them hold 116 bits.
_ALPHABET = "0123456789ACDEFGHJKMNPQRTVWXY"
_LOOKALIKES = str.maketrans("OILZSBU", "011258V")
LENGTH, _GROUP = 24, 4


def new_key() -> str:
    return _grouped("".join(secrets.choice(_ALPHABET) for _ in range(LENGTH)))


def characters_of(typed: str) -> str:
    plain = unicodedata.normalize("NFKC", typed).upper()
    return "".join(filter(str.isalnum, plain)).translate(_LOOKALIKES)


def as_printed(typed: str) -> str | None:
    """Whatever its capitals, spaces and dashes. None if it cannot be a key."""
    characters = characters_of(typed)
    is_a_key = len(characters) == LENGTH and set(characters) <= set(_ALPHABET)
    return _grouped(characters) if is_a_key else None


def label_of(key: str) -> str:
    """Says which sheet opens which folder, and keeps two clinics apart on one drive."""
    return hashlib.sha256(key.encode()).hexdigest()[:6]


def _grouped(characters: str) -> str:
    return "-".join(characters[at : at + _GROUP] for at in range(0, LENGTH, _GROUP))
