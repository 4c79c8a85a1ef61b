from dataclasses import dataclass
from datetime import date

from therapy.accounts.models import Role, User
from therapy.clients.models import Client


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What one child's report covers. Both ends of the period count."""

    client: Client
    start: date
    end: date
    with_notes: bool = True
    # Named under the signature line; with nobody, the line is blank.
    signer: User | None = None

    @property
    def signer_name(self) -> str:
        return self.signer.signature if self.signer else ""


def sole_therapist(client: Client) -> User | None:
    """Who would sign when nobody is signed in. With several, we do not guess."""
    therapists = list(client.care_team.filter(is_active=True).exclude(role=Role.ASSISTANT))
    return therapists[0] if len(therapists) == 1 else None
