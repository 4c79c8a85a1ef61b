"""A file of past results as records, from all of its tabs."""

import re
from collections.abc import Collection
from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from therapy.imports.children import NAMING
from therapy.imports.problems import BadFile, Problem, quoted
from therapy.imports.questions import Question
from therapy.imports.reading import Table, read_table
from therapy.imports.results import logged_days
from therapy.imports.results.columns import (
    FIGURES,
    LEAVE_OUT,
    column_question,
    export_columns,
    guess_columns,
    header_score,
    labels,
    parts_of,
)
from therapy.imports.results.layouts import Page, facts_in, lay_out
from therapy.imports.results.notation import DATA_COLUMNS
from therapy.imports.results.stacked import join_header_rows
from therapy.imports.sheet import Columns, Record, Sheet, SheetKind, cut, is_footer, on_tab

_YEAR = re.compile(r"(?<![\d/.-])(20\d\d)(?: ?([-–/]) ?(?:20)?\d\d)?(?![\d/.-])")


def is_export(names: Collection[str]) -> bool:
    return "data_format" in names


def read(data: bytes) -> Table:
    table = read_table(data, header_score, in_zip=["data.csv"], every_tab=True)
    for tab in (table, *table.others):
        join_header_rows(tab)
    # The other tabs of an export hold the same results again.
    exported = (tab for tab in (table, *table.others) if export_columns(tab.headers))
    return next((replace(tab, others=[]) for tab in exported), table)


def make_sheet(table: Table, columns: Columns) -> Sheet:
    """`columns` are for every part of the file that has the first one's headers."""
    if exported := export_columns(table.headers):
        _require([name for name in DATA_COLUMNS if name not in exported], table)
        footer = _("a total or a note, not a result")
        return cut(table, exported, lambda cells: footer if is_footer(cells) else None)
    sheet, unused = Sheet({}, [], answers=table.answers), dict[str, int]()
    for tab in (table, *table.others):
        facts, fresh = _facts(tab), dict[str, str]()
        tab = tab if table.others else replace(tab, name="")
        sheet.warnings += tab.warnings
        sheet.problems += [replace(each, tab=tab.name) for each in tab.problems]
        skipped = [*tab.skipped]
        for part in parts_of(tab):
            own = columns if part.headers == table.headers else guess_columns(part)
            page = Page(part, own, facts, skipped, fresh)
            sheet.records += (records := lay_out(page))
            facts, fresh = page.facts, page.fresh
            if missing := _missing(page, records):
                table.answers.check()
                _require(missing, part)
            for name, at in sorted(own.items(), key=lambda pair: pair[1]):
                sheet.headers.setdefault(name, part.name_of(at))
            unused |= {name: 1 for at, name in enumerate(part.headers) if at not in own.values()}
        sheet.skipped += [(row, on_tab(reason, tab)) for row, reason in skipped]
    sheet.unused_headers = [*filter(None, unused)]
    if sheet.headers.keys().isdisjoint(NAMING):
        sheet.headers["full_name"] = _("the title")
    table.answers.check()
    return sheet


def _facts(tab: Table) -> dict[str, str]:
    """What the tab's name and the rows above its header say."""
    titles = [tab.name, *(cell for row in tab.above for cell in row.cells)]
    facts = {"about": "\n".join(filter(None, titles))}
    for row in tab.above:
        facts |= facts_in(row.cells)
    years = {year + "-" * bool(dash) for each in titles for year, dash in _YEAR.findall(each)}
    return facts | ({"year": years.pop()} if len(years) == 1 else {})


def _missing(page: Page, records: list[Record]) -> list[str]:
    known = {*page.columns, *page.facts, *(name for each in records[:50] for name in each.cells)}
    known = {name.rstrip("0123456789") for name in known}
    scored = {*FIGURES, "assistance", "dated_", "titled_", "tried_"}
    needs = {"date": {"date", "dated_"}, "goal": {"goal", "titled_"}, "successes": scored}
    if known & {"attendance", "absent"} and not known & scored:
        needs = {"date": needs["date"]}
    return [name for name, any_of in needs.items() if known.isdisjoint(any_of)]


def _require(missing: list[str], table: Table) -> None:
    text = _("There is no %s column. Add it, or rename its header.")
    if missing:
        faults = [Problem(text % quoted(name), tab=table.name) for name in missing]
        raise BadFile([*faults, *table.problems])


RESULTS = SheetKind(
    read=read,
    labels=labels,
    guess_columns=guess_columns,
    make_sheet=make_sheet,
    no_header=gettext_lazy(
        "No header row was found. Above the results, put a row with "
        "client_id, date, goal, successes and trials."
    ),
)


def read_sheet(
    data: bytes,
    ignored: Collection[str] = (),
    *,
    are_second: bool = False,
    **better: Collection[str],
) -> Sheet:
    """`ignored` are the headers of columns in doubt; `higher` and `lower`, titles of new goals."""
    given = {column_question(header).name: LEAVE_OUT for header in ignored}
    answer = logged_days.SECOND if are_second else logged_days.SAME
    given[Question(logged_days.KEY, "", {}).name] = answer
    for way, titles in better.items():
        given |= {Question(f"direction {title}", "", {}).name: way for title in titles}
    return RESULTS.read_sheet(data, given)
