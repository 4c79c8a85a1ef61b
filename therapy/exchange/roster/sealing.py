"""Carries a sheet from the preview to the import in one signed form field.

The server then keeps nothing of a file that is never imported, and two tabs cannot mix two files.
"""

from django.core import signing
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.exchange.delimited import Row
from therapy.exchange.problems import BadFile
from therapy.exchange.roster.sheet import Sheet

__all__ = ["MAX_BROWSER_ROWS", "seal", "unseal"]

# An import holds SQLite's write lock, and other people's taps wait only 20 seconds for it.
MAX_BROWSER_ROWS = 3_000

_MAX_SEALED = 2_400_000  # Django refuses a form of more than 2.5 MB
_MAX_AGE = 12 * 60 * 60


def seal(
    sheet: Sheet, user: User, *, kind: str = "roster", limit: tuple[int, str] | None = None
) -> str:
    """For a sheet with no problems: they are not carried. `limit` is rows, and the refusal."""
    too_long = _(
        "This list is too long for the browser, which takes up to %s children at a time. "
        "Keep only the children you see, or use the command “deftdeck import-roster”."
    )
    most_rows, refusal = limit or (MAX_BROWSER_ROWS, too_long % f"{MAX_BROWSER_ROWS:,}")
    if len(sheet.rows) <= most_rows:
        parts = [sheet.headers, sheet.unused_headers, sheet.rows, sheet.skipped, sheet.warnings]
        sealed = signing.dumps(parts, salt=_salt(user, kind), compress=True)
        if len(sealed) <= _MAX_SEALED:
            return sealed
    raise BadFile(refusal)


def unseal(sealed: str, user: User, *, kind: str = "roster") -> Sheet:
    try:
        parts = signing.loads(sealed, salt=_salt(user, kind), max_age=_MAX_AGE)
    except signing.BadSignature as error:
        raise BadFile(_("That preview has expired. Choose the file again.")) from error
    headers, unused_headers, rows, skipped, warnings = parts
    skipped = [(row, reason) for row, reason in skipped]
    return Sheet(headers, unused_headers, [Row(*row) for row in rows], skipped, warnings)


def _salt(user: User, kind: str) -> str:
    return f"{kind}-import:{user.pk}"
