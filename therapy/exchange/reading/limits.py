"""How large a file may be."""

from django.utils.translation import gettext as _

from therapy.exchange.problems import BadFile

MAX_BYTES = 50_000_000
MAX_UNPACKED = 300_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 500
MAX_CELLS = 12_000_000


def too_large() -> BadFile:
    text = _("This file is larger than %d MB. Remove the columns you do not need, or split it.")
    return BadFile(text % (MAX_BYTES // 1_000_000))


def too_many_rows() -> BadFile:
    return BadFile(_("This file has more than %s rows. Split it.") % f"{MAX_ROWS:,}")


def too_many_cells() -> BadFile:
    text = _(
        "This file has more than %(columns)d columns or %(cells)s cells. "
        "Remove the columns you do not need."
    )
    return BadFile(text % {"columns": MAX_COLUMNS, "cells": f"{MAX_CELLS:,}"})
