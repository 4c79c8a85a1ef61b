"""Keeps a running server's certificate current."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from therapy.tablets.pem import CertificateProblem


class Certificate(Protocol):
    certificate_file: Path
    key_file: Path

    def refresh(self, now: datetime) -> bool: ...


class Renewal:
    def __init__(self, certificate: Certificate, on_change: Callable[[], None]) -> None:
        self.certificate = certificate
        self._on_change = on_change
        self._last_problem = ""

    def check(self) -> bool:
        """True if there is a new certificate. A problem is told once, and stops nothing."""
        try:
            changed = self.certificate.refresh(datetime.now(UTC))
            if changed:
                self._on_change()
        except (CertificateProblem, OSError) as problem:
            if str(problem) != self._last_problem:
                print(f"Warning: {problem}.", file=sys.stderr, flush=True)
            self._last_problem = str(problem)
            return False
        self._last_problem = ""
        return changed
