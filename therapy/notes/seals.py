"""What the audit chain takes from a signed note. Stored seals must match for ever."""

from therapy.audit.digests import digest_of_fields
from therapy.notes.models import Addendum, Attestation, Cosignature, Signature, Voiding

__all__ = ["SEALED_BY", "seal_of"]

# The action that seals each kind of row.
SEALED_BY: dict[type[Attestation], str] = {
    Signature: "note.sign",
    Cosignature: "note.cosign",
    Addendum: "note.addendum",
    Voiding: "note.void",
}
_OWN_FIELDS: dict[type[Attestation], tuple[str, ...]] = {
    Signature: ("content", "needs_cosign"),
    Cosignature: (),
    Addendum: ("text",),
    Voiding: ("reason",),
}


def seal_of(row: Attestation) -> str:
    """The row's random id is nowhere in the trail, so erased words cannot be guessed from this."""
    return digest_of_fields(
        row, ("id", "note_id", "user_id", "name", "at", *_OWN_FIELDS[type(row)])
    )
