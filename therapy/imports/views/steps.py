"""The pages that all imports share: the file, its columns, its questions and its problems."""

import hashlib
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple
from uuid import UUID

from django.http import HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.utils.module_loading import import_string
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.audit.digests import digest_of
from therapy.imports import uploads
from therapy.imports.dates import DateOrder, OrderUnknown
from therapy.imports.forms import ColumnsForm, SourceForm
from therapy.imports.history import recent_imports
from therapy.imports.models import Import
from therapy.imports.problems import BadFile, PlanChanged, Problem
from therapy.imports.questions import Answers, Question, Unanswered
from therapy.imports.reading import NoHeader, Table
from therapy.imports.reading.table import tidy
from therapy.imports.sheet import Columns, Sheet, SheetKind
from therapy.imports.storing import Plan
from therapy.imports.views import pages
from therapy.imports.views.pages import Done, Page
from therapy.jobs.models import Job

# Past either of these a file is large, and each step of its import is a job.
_QUICK_BYTES, _QUICK_CELLS = 100_000, 20_000

_ORDERS: dict[str, DateOrder] = {"mdy": "mdy", "dmy": "dmy"}
_PROBLEMS_SHOWN = 1_000
_SECRET = re.compile(r"password|\bssn\b|social.?security", re.IGNORECASE)

_ASKED_AT_ONCE = 50
# An answer, or what to do with the cell at a tab, row and column.
_SAID = re.compile(r"ask_\w{16}|(fix|skip)_([0-9]{1,4})_([0-9]{1,7})_([0-9]{1,3})")


@dataclass
class ImportStep(ABC):
    """One step of an import. Each kind of import is a subclass, and `view` is its page.

    `choose`, `preview` and `store` let BadFile, Unanswered and OrderUnknown through: they become
    the pages of problems and questions.
    """

    url_name: ClassVar[str]
    first_page: ClassVar[str]  # a template
    title: ClassVar[object]
    file_label: ClassVar[object]
    sheets: ClassVar[SheetKind]
    can_choose: ClassVar[bool] = False

    user: User
    form: QueryDict
    upload: Table
    carried: dict[str, str]  # sent again with each form
    shown: set[UUID] = field(default_factory=set)
    notice: str = ""

    @classmethod
    def view(cls, request: SignedInRequest) -> HttpResponse:
        return _run(request, cls)

    def choose(self) -> Page | None:
        """The page for choosing children, if she is on it. Her choice is carried as `chosen`."""
        return None

    @abstractmethod
    def preview(self) -> Page: ...

    @abstractmethod
    def store(self, previewed: str) -> tuple[Plan, str]:
        """Returns the stored plan, and a sentence about it."""

    @property
    def given(self) -> dict[str, Any]:
        """What every plan is made from."""
        return {"sheet": self.sheet, "user": self.user, "order": self.order}

    @property
    def order(self) -> DateOrder | None:
        return _ORDERS.get(self.carried.get("date_order", ""))

    @cached_property
    def table(self) -> Table:
        """With her corrections and answers."""
        table = self.upload
        if re.fullmatch("[1-9][0-9]{0,6}", number := self.carried.get("header_row", "")):
            table = table.headed_by(int(number))
        earlier = Import.objects.filter(user=self.user, undone_at=None).order_by("at")
        given = {
            k: v for each in earlier.values_list("answers", flat=True) for k, v in each.items()
        }
        answers = Answers(given | self.carried)
        for index, tab in enumerate([table, *table.others]):
            tab.answers, rows = answers, dict(tab.rows)
            for said in filter(None, map(_SAID.fullmatch, self.carried)):
                if said[2] == str(index) and (at := int(said[4])) < len(tab.headers):
                    if said[1] == "skip":
                        tab.left_out.add((int(said[3]), at))
                    elif int(said[3]) in rows:
                        rows[int(said[3])][at] = tidy(self.carried[said[0]])
        return table

    @property
    def answered(self) -> list[tuple[Question, str]]:
        answers = self.table.answers
        found = ((each, answers.to(each)) for each in answers.asked.values())
        return [(each, each.choices[answer]) for each, answer in found if answer]

    @cached_property
    def columns(self) -> Columns:
        if "columns" not in self.carried:
            return self.sheets.guess_columns(self.table)
        pairs = re.findall(r"(\w+):([0-9]{1,4})\b", self.carried["columns"])
        known, width = self.sheets.labels(), len(self.table.headers)
        return {name: int(at) for name, at in pairs if _field(name) in known and int(at) < width}

    @cached_property
    def sheet(self) -> Sheet:
        return self.sheets.make_sheet(self.table, self.columns)

    def render(self, template: str, context: Mapping[str, Any]) -> Page:
        shared = _frame(type(self)) | {"step": self, "carried": self.carried}
        return Page(template, shared | dict(context), self.shown)

    @property
    def columns_read(self) -> list[tuple[str, str]]:
        labels, headers = self.sheets.labels(), defaultdict(list)
        for name, header in self.sheet.headers.items():
            headers[labels.get(_field(name), name)].append(header)
        return [(Truncator(", ".join(each)).chars(80), label) for label, each in headers.items()]

    def proceed(self) -> Page | Done:
        if page := self.choose():
            return page
        if _is_import(self.form):
            try:
                return self.finish(*self.store(str(self.form["previewed"])))
            except PlanChanged as error:
                self.notice = (
                    _("The import stopped part of the way. This is what is left of it.")
                    if error.is_begun
                    else _(
                        "Not imported yet: the records changed after your preview. Check it again."
                    )
                )
        return self.preview()

    def record_shown(self, action: str, children: Collection[UUID]) -> None:
        if children:
            audit.record_list(self.user, action, children, page=self.url_name)
            self.shown.update(children)

    def show_problems(self, error: BadFile) -> Page:
        """Each cell that is at fault can be corrected or skipped there."""
        tabs = [self.table, *self.table.others]
        cells: dict[str, _OddCell] = {}
        rest = []
        for problem in error.problems:
            if len(cells) < _ASKED_AT_ONCE and (cell := _odd_cell(tabs, problem)):
                cells.setdefault(cell.place, cell)
            else:
                rest.append(problem)
        context = _problems(BadFile(rest)) | {"form": SourceForm(label=self.file_label)}
        fields = {f"fix_{place}" for place in cells}
        carried = {name: value for name, value in self.carried.items() if name not in fields}
        return self.render(
            "imports/faulty.html", context | {"cells": cells.values(), "kept": carried}
        )

    def ask(self, questions: list[Question]) -> Page:
        shown = {each.name: each for each in questions[:_ASKED_AT_ONCE]}
        self.record_shown("client.view", [pk for each in shown.values() for pk in each.shows])
        context = {
            "questions": [(each, self.table.answers.to(each)) for each in shown.values()],
            "carried": {name: value for name, value in self.carried.items() if name not in shown},
        }
        return self.render("imports/questions.html", context)

    def finish(self, plan: Plan, text: str) -> Done:
        """Forgets the upload, and says what was done with a button to undo it."""
        uploads.mark_imported(self.carried["upload"], user=self.user)
        if (source := plan.source) and self.order:
            source.answers[_order_key(self.table)] = self.order
            source.save(update_fields=["answers"])
        return Done(render_to_string("imports/imported.html", {"text": text, "source": source}))


class _OddCell(NamedTuple):
    place: str
    problem: Problem
    text: str
    row: str  # the start of it, to know it by


def _odd_cell(tabs: list[Table], problem: Problem) -> _OddCell | None:
    index = next((n for n, tab in enumerate(tabs) if tab.name == problem.tab), 0)
    rows, at = tabs[index].rows, problem.position
    found = bisect_left(rows, problem.row or 0, key=lambda row: row.number)
    if at is None or found == len(rows) or rows[found].number != problem.row:
        return None
    cells = rows[found].cells
    start = " · ".join([cell[:40] for cell in cells if cell][:6])
    return _OddCell(f"{index}_{problem.row}_{at}", problem, cells[at], start)


def _run(request: SignedInRequest, importer: type[ImportStep]) -> HttpResponse:
    user, form = request.user, request.POST
    require_planner(user)
    uploads.forget_old_uploads()
    if request.method != "POST" and "job" in request.GET:
        return pages.send_kept(request)
    if "upload" in form:
        # Paging through a school's list checks nothing, and must not wait behind a long job.
        if "is_large" not in form or ("shown" in form and form.get("go") != "preview"):
            return pages.send(request, _outcome(importer, user, form))
        same_as = f"{form['upload']} {_is_import(form) or form.urlencode()}"
    else:
        given = (form, request.FILES) if request.method == "POST" else ()
        source = SourceForm(*given, label=importer.file_label)
        if not source.is_valid():
            return pages.send(request, _first_page(importer, user, {"form": source}))
        data = source.content()
        try:
            file = data if len(data) > _QUICK_BYTES else _read(importer, data)
        except BadFile as error:
            return pages.send(
                request, _first_page(importer, user, _problems(error) | {"form": source})
            )
        ticket = uploads.keep(file, user=user, kind=importer.url_name)
        if isinstance(file, Table) and _cells_in(file) <= _QUICK_CELLS:
            return pages.send(request, _outcome(importer, user, QueryDict(f"upload={ticket}")))
        form = QueryDict(f"upload={ticket}&is_large=1")
        same_as = importer.url_name + hashlib.sha256(data).hexdigest()
    title = importer.title if _is_import(form) else _("Check a file before importing")
    path = f"{importer.__module__}.{importer.__name__}"
    return pages.start(request, work, title, same_as, importer=path, form=form.urlencode())


def work(job: Job, *, importer: str, form: str) -> None:
    require_planner(job.user)
    pages.keep(job, _outcome(import_string(importer), job.user, QueryDict(form)))


def _outcome(importer: type[ImportStep], user: User, form: QueryDict) -> Page | Done:
    names = ("upload", "is_large", "date_order", "header_row", "columns", "chosen")
    carried = {n: str(form[n]) for n in form if n in names or _SAID.fullmatch(n)}
    try:
        table = uploads.fetch(carried["upload"], user=user, kind=importer.url_name)
        if isinstance(table, bytes):
            uploads.forget(carried["upload"], user=user)
            table = _read(importer, table)
            carried["upload"] = uploads.keep(table, user=user, kind=importer.url_name)
        return _next_page(importer(user, form, table, carried))
    except uploads.AlreadyImported:
        return Done(_("That file has been imported."))
    except BadFile as error:
        return _first_page(importer, user, _problems(error))


def _is_import(form: QueryDict) -> bool:
    return "previewed" in form and "go" not in form


def _cells_in(table: Table) -> int:
    return sum(len(tab.rows) * len(tab.headers) for tab in (table, *table.others))


def _first_page(importer: type[ImportStep], user: User, context: dict[str, Any]) -> Page:
    usual = {"form": SourceForm(label=importer.file_label), "recent": recent_imports(user)}
    return Page(importer.first_page, _frame(importer) | usual | context)


def blank_file(request: SignedInRequest, name: str, headers: str) -> HttpResponse:
    """A template to fill in. The byte-order mark tells Excel that it is UTF-8."""
    require_planner(request.user)
    named = {"Content-Disposition": f'attachment; filename="{name}-template.csv"'}
    return HttpResponse(f"\ufeff{headers}\r\n", "text/csv; charset=utf-8", headers=named)


def _read(importer: type[ImportStep], data: bytes) -> Table:
    try:
        table = importer.sheets.read(data)
    except NoHeader as error:
        table = error.table
    for tab in (table, *table.others):
        for at in (at for at, header in enumerate(tab.headers) if _SECRET.search(header)):
            for row in tab.rows:
                row.cells[at] = ""
    return table


def _next_page(step: ImportStep) -> Page | Done:
    go = step.form.get("go")
    if go == "assign":
        form = _columns_form(step, step.form)
        if not form.is_valid():
            return _ask_columns(step, form)
        # An answer about dates may have been for another column.
        carried = {name: value for name, value in step.carried.items() if name != "date_order"}
        carried["columns"] = ",".join(f"{name}:{at}" for name, at in form.columns.items())
        step = replace(step, carried=carried)
    elif go == "columns" or not (step.upload.has_header or "columns" in step.carried):
        return _ask_columns(step, _columns_form(step))
    try:
        step.sheet  # noqa: B018 (only to find out whether the columns will do)
    except Unanswered as error:
        return step.ask(error.questions)
    except BadFile as error:
        return _ask_columns(step, _columns_form(step), **_problems(error))
    try:
        response = step.proceed()
        return step.ask([*step.table.answers.asked.values()]) if go == "answers" else response
    except Unanswered as error:
        return step.ask(error.questions)
    except OrderUnknown as question:
        # The same headers, written the same way, have their dates in the same order.
        if order := step.table.answers.given.get(_order_key(step.table)):
            return _next_page(replace(step, carried=step.carried | {"date_order": order}))
        return step.render("imports/date_order.html", {"question": question})
    except BadFile as error:
        return step.show_problems(error)


def _columns_form(step: ImportStep, data: Any = None) -> ColumnsForm:
    return ColumnsForm(
        data,
        table=step.upload,
        labels=step.sheets.labels(),
        columns=step.columns,
        header_row=step.carried.get("header_row", ""),
    )


def _ask_columns(step: ImportStep, form: ColumnsForm, **problems: Any) -> Page:
    carried = {name: value for name, value in step.carried.items() if name != "header_row"}
    return step.render("imports/columns.html", {"form": form, "carried": carried, **problems})


def _field(name: str) -> str:
    """One that has many columns is keyed with their positions."""
    return name.rstrip("0123456789")


def _order_key(table: Table) -> str:
    return f"order_{digest_of(table.headers)[:16]}"


def _frame(importer: type[ImportStep]) -> dict[str, Any]:
    return {"title": importer.title, "url_name": importer.url_name}


def _problems(error: BadFile) -> dict[str, Any]:
    return {
        "problems": error.problems[:_PROBLEMS_SHOWN],
        "more_problems": len(error.problems[_PROBLEMS_SHOWN:]),
    }
