"""The whole check, in short steps, so that it holds little memory and can show its progress."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import DatabaseError
from django.utils.translation import gettext as _

from therapy.audit.digests import Head
from therapy.db.snapshot import snapshot
from therapy.verify import children, database, trail
from therapy.verify.findings import UNREADABLE, Finding, RecordPart

_MOST_FINDINGS = 1000
_COUNTED = ("entries", "children", "visits", "taps", "signed_notes", "reports")
_STAGES = ("storage", "tables", "end", "entries", "lists", "children", "done")


@dataclass
class Verification:
    """How far a check has got. A job stores it as JSON, for the page of findings."""

    noted: list[str] = field(default_factory=list)
    stage: str = _STAGES[0]
    # The last entry, list or child of this stage that was checked.
    after: str = ""
    # The trail's last entry when the check began. Later ones are left for the next check.
    head: str = ""
    last_entry: int = 0
    checked: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_COUNTED, 0))
    stopped_early: bool = False
    found: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        return self.stage == "done"

    def dump(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Verification":
        return cls(**{**stored, "findings": [Finding(**each) for each in stored["findings"]]})

    def step(self) -> None:
        """Raises DatabaseError only where the data may be sound, as when it is locked."""
        try:
            self.after = getattr(self, f"_check_{self.stage}")() or ""
        except (*UNREADABLE, DatabaseError) as error:
            if not database.is_unreadable(error):
                raise
            what = _("It holds something that cannot be read, so the check stopped early.")
            self._stop_at([Finding(RecordPart.DATABASE, what, _("The database"))])
        if not (self.after or self.is_done):
            self.stage = _STAGES[_STAGES.index(self.stage) + 1]

    def _check_storage(self) -> None:
        self._stop_at(database.check_storage())

    def _check_tables(self) -> None:
        self._stop_at(list(database.check_tables()))
        if not self.is_done:
            self._add(database.check_links())

    def _check_end(self) -> None:
        head, findings = trail.check_end()
        if head:
            self.head, self.last_entry = str(head), head.entry
        self._add(findings)
        for noted in self.noted:
            self._add(trail.check_head(Head.parse(noted)))

    def _check_entries(self) -> str:
        after = int(self.after or 0)
        if not (numbers := trail.next_entries(after, self.last_entry)):
            return ""
        self._add(trail.check_entries(after, numbers))
        self.checked["entries"] += len(numbers)
        return str(numbers[-1])

    def _check_lists(self) -> str:
        last, findings = trail.check_lists(self.after)
        self._add(findings)
        return last

    def _check_children(self) -> str:
        if not (client_id := children.next_child(self.after)):
            return ""
        counts, findings = children.check_child(client_id)
        for name, count in counts.items():
            self.checked[name] += count
        self._add(findings)
        return str(client_id)

    def _stop_at(self, findings: list[Finding]) -> None:
        """What is read from a broken file or table proves nothing."""
        self._add(findings)
        if findings:
            self.stage, self.stopped_early = "done", True

    def _add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.found += 1
            if len(self.findings) < _MOST_FINDINGS:
                self.findings.append(finding)


def verify(
    *,
    heads: Iterable[Head] = (),
    storage_is_checked: bool = False,
    progress: Callable[[Verification], None] | None = None,
) -> Verification:
    """Checks the open database and changes nothing. `verify().findings` is empty if it is sound."""
    run = Verification(list(map(str, heads)), "tables" if storage_is_checked else "storage")
    with ExitStack() as reading:
        with suppress(DatabaseError):  # a file that cannot be copied is checked where it is
            reading.enter_context(snapshot())
        while not run.is_done:
            run.step()
            if progress:
                progress(run)
    return run
