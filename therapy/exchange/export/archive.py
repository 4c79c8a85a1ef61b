"""Writes tables as CSV files in a zip."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from therapy.exchange.export.cells import cell_of
from therapy.exchange.export.tables import Table
from therapy.exchange.formulas import guard

__all__ = ["write_archive"]


def write_archive(
    file: IO[bytes],
    *,
    about: Sequence[str],
    tables: Iterable[Table],
    attachments: Iterable[tuple[str, bytes]],
) -> None:
    with ZipFile(file, "w") as archive:
        archive.writestr(_member("README.txt"), "\r\n".join([*about, ""]).encode("utf-8-sig"))
        for table in tables:
            member = archive.open(_member(f"{table.name}.csv"), "w", force_zip64=True)
            # Without the byte-order mark, Excel misreads accented names.
            with io.TextIOWrapper(member, "utf-8-sig", "backslashreplace", newline="") as text:
                writer = csv.writer(text)
                writer.writerow(column.name for column in table.columns)
                writer.writerows(map(_written, row) for row in table.rows)
        for name, content in attachments:
            archive.writestr(_member(name), content)


def _member(name: str) -> ZipInfo:
    """Private once unpacked, and with no date: a research export must hold none."""
    member = ZipInfo(name)
    member.compress_type, member.external_attr = ZIP_DEFLATED, 0o100600 << 16
    return member


def _written(value: object) -> object:
    cell = cell_of(value)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return guard(cell) if isinstance(cell, str) else cell
