"""What importing a sheet of results would do. Nothing is stored here."""

from collections import Counter

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.imports.children import Children, Choice
from therapy.imports.dates import DateOrder
from therapy.imports.results import logged_days
from therapy.imports.results.changes import ResultChanges
from therapy.imports.results.copies.plan import plan_copies
from therapy.imports.results.copies.rows import CopyReader
from therapy.imports.results.entries import EntryReader
from therapy.imports.results.sheet import is_export
from therapy.imports.results.trials import plan_trials
from therapy.imports.results.wording import note_too_long
from therapy.imports.sheet import Sheet
from therapy.notes.models import LONGEST_TEXT


def plan_import(
    sheet: Sheet, *, user: User | None, order: DateOrder | None = None, choice: Choice | None = None
) -> ResultChanges:
    """Raises Unanswered, OrderUnknown, or else BadFile. No user is the command line."""
    reader = _reader(sheet, order, Children.of(user, choice))
    if isinstance(reader, EntryReader):
        plan = plan_trials(reader)
    else:
        plan = plan_copies(reader, author=user)
        for visit in plan.visits:
            if visit.note_row and len(visit.note) > LONGEST_TEXT:
                reader.fault("note", note_too_long(), visit.note_row)
    logged_days.settle(reader, plan.visits)
    reader.check()
    if isinstance(reader, EntryReader):  # an export must open whole, even if taps wait for it
        plan.check_weights()
    plan.skipped, plan.warnings = sorted(set(reader.skipped)), reader.warnings
    return plan


def children_in(sheet: Sheet, *, user: User, order: DateOrder | None) -> Counter[Client | None]:
    """How many rows each child has. None has those that name nobody in the caseload for sure."""
    reader = _reader(sheet, order, Children.of(user))
    found = Counter(client for client, _is_wanted in reader.children())
    reader.check_questions()
    return found


def _reader(sheet: Sheet, order: DateOrder | None, children: Children) -> CopyReader | EntryReader:
    return (CopyReader if is_export(sheet.headers) else EntryReader)(sheet, order, children)
