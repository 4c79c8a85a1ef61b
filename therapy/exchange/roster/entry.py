from dataclasses import dataclass, field
from datetime import date
from typing import Any
from uuid import UUID

from therapy.clients.names import fold

__all__ = ["Entry"]


@dataclass(slots=True)
class Entry:
    """What one row says about a child."""

    row: int
    values: dict[str, Any] = field(default_factory=dict)  # by Client field; never an empty value
    uuid: UUID | None = None  # in a roster that Deftdeck exported
    split_is_a_guess: bool = False  # "Ana María López" does not say where the last name starts

    @property
    def name(self) -> str:
        return f"{self.values.get('given_name', '')} {self.values.get('family_name', '')}".strip()

    @property
    def external_id(self) -> str:
        return str(self.values.get("external_id", ""))

    @property
    def name_and_birth(self) -> tuple[str, date | None]:
        return fold(self.name), self.values.get("birth_date")
