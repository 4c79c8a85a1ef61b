"""An export's tables: their data dictionary, their cells, and their CSV files in a zip."""

import csv
import io
import json
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from therapy.imports.formulas import guard
from therapy.measures import MEASURES

Cell = str | bool | int | float | Decimal | date | None
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Column(NamedTuple):
    name: str
    type: str
    meaning: str
    values: str = ""


@dataclass(frozen=True)
class ExportTable:
    """`rows` is read once, as it is written, so that no table is ever held whole."""

    name: str
    about: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[object]]


@cache
def entries_in(file: str) -> dict[str, Any]:
    path = Path(__file__).parent / "dictionary" / f"{file}.toml"
    *others, last = MEASURES
    measures = f"{', '.join(others)} or {last}"
    return tomllib.loads(path.read_text(encoding="utf-8").replace("{measures}", measures))


def described(file: str, name: str, rows: Iterable[dict[str, Any]]) -> ExportTable:
    """Only the columns that the dictionary lists are taken from each row."""
    entry = entries_in(file)[name]
    names = list(entry["columns"])
    columns = [Column(each, *entry["columns"][each]) for each in names]
    return ExportTable(
        name, entry["about"], columns, ([row.get(each) for each in names] for row in rows)
    )


def dictionary_of(tables: Sequence[ExportTable]) -> ExportTable:
    columns = [
        Column("table", "text", "The file or sheet."),
        Column("column", "text", "The column’s header."),
        Column("type", "text", "What it holds. A moment is in UTC."),
        Column("meaning", "text", "What it means."),
        Column("values", "text", "The values that it can take, where they are fixed."),
    ]
    itself = ExportTable("dictionary", "What each column of each table means.", columns, ())
    rows = [(table.name, *column) for table in (*tables, itself) for column in table.columns]
    return ExportTable(itself.name, itself.about, columns, rows)


def cell_of(value: object) -> Cell:
    match value:
        case UUID():
            return str(value)
        case dict() | list() | tuple():
            return _JSON.encode(value) if value else None
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case Decimal():
            return int(value) if value == int(value) else value.normalize()
        case None | str() | int() | float() | date():
            return value
        case time():
            return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot go in a cell")


def write_archive(
    file: IO[bytes],
    *,
    about: Sequence[str],
    tables: Iterable[ExportTable],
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
    member.compress_type = ZIP_STORED if name.endswith(".jpg") else ZIP_DEFLATED
    member.external_attr = 0o100600 << 16
    return member


def _written(value: object) -> object:
    cell = cell_of(value)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return guard(cell) if isinstance(cell, str) else cell
