"""The trail as a CSV file, written a batch at a time."""

import csv
import io
import json
from collections.abc import Iterator
from datetime import UTC, tzinfo

from therapy.exchange.formulas import guard
from therapy.oversight.lines import Line, Names
from therapy.oversight.trail import Search, in_batches

__all__ = ["COLUMNS", "trail_file"]

COLUMNS = (
    "sequence",
    "local_time",
    "user",
    "kind",
    "what",
    "child",
    "at",
    "user_id",
    "action",
    "client_id",
    "listed_client_ids",
    "listing",
    "detail",
    "previous_digest",
    "digest",
)


def trail_file(search: Search, zone: tzinfo) -> Iterator[str]:
    # The mark tells a spreadsheet that the text is UTF-8.
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"
    names = Names()
    for events in in_batches(search):
        text = io.StringIO()
        csv.writer(text).writerows(_row(line, zone) for line in names.lines(events))
        yield text.getvalue()


def _row(line: Line, zone: tzinfo) -> list[object]:
    event = line.event
    return [
        event.sequence,
        event.at.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S"),
        guard(line.who),
        line.kind.value,
        guard(f"{line.what} ({line.more})" if line.more else line.what),
        guard(line.child),
        event.at.astimezone(UTC).isoformat(timespec="microseconds"),
        event.user_id,
        guard(event.action),
        event.client_id,
        " ".join(sorted(map(str, line.listed))),
        event.listing,
        json.dumps(event.detail, sort_keys=True),
        event.previous_digest,
        event.digest,
    ]
