"""A table on its way out, and the dictionary files that describe each."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

__all__ = ["Column", "Table", "described", "dictionary_of", "entries_in"]


class Column(NamedTuple):
    name: str
    type: str
    meaning: str
    values: str = ""


@dataclass(frozen=True)
class Table:
    """`rows` is read once, as it is written, so that no table is ever held whole."""

    name: str
    about: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[object]]


@cache
def entries_in(file: str) -> dict[str, Any]:
    path = Path(__file__).parent / "dictionary" / f"{file}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def described(file: str, name: str, rows: Iterable[dict[str, Any]]) -> Table:
    """Only the columns that the dictionary lists are taken from each row."""
    entry = entries_in(file)[name]
    names = list(entry["columns"])
    columns = [Column(each, *entry["columns"][each]) for each in names]
    return Table(name, entry["about"], columns, ([row.get(each) for each in names] for row in rows))


def dictionary_of(tables: Sequence[Table]) -> Table:
    columns = [
        Column("table", "text", "The file or sheet."),
        Column("column", "text", "The column’s header."),
        Column("type", "text", "What it holds. A moment is in UTC."),
        Column("meaning", "text", "What it means."),
        Column("values", "text", "The values that it can take, where they are fixed."),
    ]
    itself = Table("dictionary", "What each column of each table means.", columns, ())
    rows = [(table.name, *column) for table in (*tables, itself) for column in table.columns]
    return Table(itself.name, itself.about, columns, rows)
