"""The pages that all imports share: the file, its columns, the date order, progress and undo."""

import re
import time
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple
from uuid import UUID, uuid4

from django.contrib import messages
from django.db import connection
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.audit.digests import digest_of
from therapy.clients.models import Client
from therapy.imports import history, uploads
from therapy.imports.dates import DateOrder, OrderUnknown
from therapy.imports.forms import ColumnsForm, SourceForm
from therapy.imports.history import imports_of, recent_imports, summary
from therapy.imports.models import Import, ImportProgress
from therapy.imports.problems import BadFile, PlanChanged, Problem
from therapy.imports.questions import Answers, Question, Unanswered
from therapy.imports.reading import NoHeader, Table
from therapy.imports.reading.table import tidy
from therapy.imports.sheet import Columns, Sheet, SheetKind
from therapy.imports.storing import Plan
from therapy.jobs.progress import shown_by

_SECONDS_APART = 0.7

_ORDERS: dict[str, DateOrder] = {"mdy": "mdy", "dmy": "dmy"}
_PROBLEMS_SHOWN = 1_000
_SECRET = re.compile(r"password|\bssn\b|social.?security", re.IGNORECASE)

_KEPT_SHOWN = 200
_ASKED_AT_ONCE = 50
# An answer, or what to do with the cell at a tab, row and column.
_SAID = re.compile(r"ask_\w{16}|(fix|skip)_([0-9]{1,4})_([0-9]{1,7})_([0-9]{1,3})")


@contextmanager
def published_progress(request: SignedInRequest) -> Iterator[None]:
    """Under the id that the form sent as `progress`. A quick request writes nothing."""
    try:
        name = UUID(request.POST.get("progress", ""))
    except ValueError:
        yield
        return
    row = ImportProgress.objects.filter(pk=name, user=request.user)
    last, last_stage = time.monotonic(), ""

    def publish(stage: str, done: int, total: int) -> None:
        nonlocal last, last_stage
        is_due = time.monotonic() - last >= _SECONDS_APART or last_stage not in ("", stage)
        # Progress written inside a transaction would be invisible to the page that polls it.
        if is_due and not connection.in_atomic_block:
            facts = {"stage": stage, "done": done, "total": total}
            if not row.update(**facts):
                new = ImportProgress(pk=name, user=request.user, **facts)
                ImportProgress.objects.bulk_create([new], ignore_conflicts=True)
            last, last_stage = time.monotonic(), stage

    with shown_by(publish):
        yield
    if last_stage:
        row.delete()


@require_safe
def import_progress(request: SignedInRequest, progress_id: UUID) -> HttpResponse:
    found = get_object_or_404(ImportProgress, pk=progress_id, user=request.user)
    return JsonResponse({"stage": found.stage, "done": found.done, "total": found.total})


@dataclass
class ImportStep(ABC):
    """One request of an import. Each kind of import is a subclass, and `view` is its page.

    `choose`, `preview` and `store` let BadFile, Unanswered and OrderUnknown through: they become
    the pages of problems and questions.
    """

    url_name: ClassVar[str]
    first_page: ClassVar[str]  # a template
    title: ClassVar[object]
    file_label: ClassVar[object]
    sheets: ClassVar[SheetKind]
    can_choose: ClassVar[bool] = False

    request: SignedInRequest
    upload: Table
    carried: dict[str, str]  # sent again with each form

    @classmethod
    def view(cls, request: SignedInRequest) -> HttpResponse:
        return _run(request, cls)

    def choose(self) -> HttpResponse | None:
        """The page for choosing children, if she is on it. Her choice is carried as `chosen`."""
        return None

    @abstractmethod
    def preview(self) -> HttpResponse: ...

    @abstractmethod
    def store(self, previewed: str) -> tuple[Plan, str]:
        """Returns the stored plan, and a sentence about it."""

    @property
    def given(self) -> dict[str, Any]:
        """What every plan is made from."""
        return {"sheet": self.sheet, "user": self.request.user, "order": self.order}

    @property
    def order(self) -> DateOrder | None:
        return _ORDERS.get(self.carried.get("date_order", ""))

    @cached_property
    def table(self) -> Table:
        """With her corrections and answers."""
        table = self.upload
        if re.fullmatch("[1-9][0-9]{0,6}", number := self.carried.get("header_row", "")):
            table = table.headed_by(int(number))
        earlier = Import.objects.filter(user=self.request.user, undone_at=None).order_by("at")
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

    def render(self, template: str, context: Mapping[str, Any]) -> HttpResponse:
        shared = _frame(type(self)) | {"step": self, "carried": self.carried}
        return render(self.request, template, shared | dict(context))

    @property
    def columns_read(self) -> list[tuple[str, str]]:
        labels, headers = self.sheets.labels(), defaultdict(list)
        for name, header in self.sheet.headers.items():
            headers[labels.get(_field(name), name)].append(header)
        return [(Truncator(", ".join(each)).chars(80), label) for label, each in headers.items()]

    def proceed(self) -> HttpResponse:
        if page := self.choose():
            return page
        if "previewed" in self.request.POST and "go" not in self.request.POST:
            try:
                return self.finish(*self.store(str(self.request.POST["previewed"])))
            except PlanChanged:
                text = _(
                    "Not imported yet: the records changed after your preview. Check it again."
                )
                messages.warning(self.request, text)
        return self.preview()

    def record_shown(self, action: str, children: Collection[Client | UUID]) -> None:
        if children:
            audit.record_list(self.request.user, action, children, page=self.url_name)

    def show_problems(self, error: BadFile) -> HttpResponse:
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

    def ask(self, questions: list[Question]) -> HttpResponse:
        shown = {each.name: each for each in questions[:_ASKED_AT_ONCE]}
        self.record_shown("client.view", [each.shows for each in shown.values() if each.shows])
        context = {
            "questions": [(each, self.table.answers.to(each)) for each in shown.values()],
            "carried": {name: value for name, value in self.carried.items() if name not in shown},
        }
        return self.render("imports/questions.html", context)

    def finish(self, plan: Plan, text: str) -> HttpResponse:
        """Forgets the upload, and says what was done with a button to undo it."""
        uploads.mark_imported(self.carried["upload"], user=self.request.user)
        if source := plan.source:
            answers = self.table.answers.worth_keeping
            answers |= {_order_key(self.table): self.order} if self.order else {}
            Import.objects.filter(pk=source.pk).update(answers=answers)
        message = render_to_string("imports/imported.html", {"text": text, "source": source})
        messages.success(self.request, message)
        return redirect("caseload")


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
    require_planner(request.user)
    uploads.forget_old_uploads()
    form, problems = SourceForm(label=importer.file_label), {}
    with published_progress(request):
        try:
            if "upload" in request.POST:
                return _next_page(_resume(request, importer))
            if request.method == "POST":
                form = SourceForm(request.POST, request.FILES, label=importer.file_label)
            if form.is_valid():
                return _next_page(_start(request, importer, form.content()))
        except uploads.AlreadyImported:
            messages.info(request, _("That file has been imported."))
            return redirect("caseload")
        except BadFile as error:
            problems = _problems(error)
    context = {"form": form, "recent": recent_imports(request.user)}
    return render(request, importer.first_page, _frame(importer) | problems | context)


def blank_file(request: SignedInRequest, name: str, headers: str) -> HttpResponse:
    """A template to fill in. The byte-order mark tells Excel that it is UTF-8."""
    require_planner(request.user)
    named = {"Content-Disposition": f'attachment; filename="{name}-template.csv"'}
    return HttpResponse(f"\ufeff{headers}\r\n", "text/csv; charset=utf-8", headers=named)


def _start(request: SignedInRequest, importer: type[ImportStep], data: bytes) -> ImportStep:
    try:
        table = importer.sheets.read(data)
    except NoHeader as error:
        table = error.table
    for tab in (table, *table.others):
        for at in (at for at, header in enumerate(tab.headers) if _SECRET.search(header)):
            for row in tab.rows:
                row.cells[at] = ""
    ticket = uploads.keep(table, user=request.user, kind=importer.url_name)
    return importer(request, table, {"upload": ticket})


def _resume(request: SignedInRequest, importer: type[ImportStep]) -> ImportStep:
    names = ("upload", "date_order", "header_row", "columns", "chosen")
    carried = {n: str(request.POST[n]) for n in request.POST if n in names or _SAID.fullmatch(n)}
    table = uploads.fetch(carried["upload"], user=request.user, kind=importer.url_name)
    return importer(request, table, carried)


def _next_page(step: ImportStep) -> HttpResponse:
    go = step.request.POST.get("go")
    if go == "assign":
        form = _columns_form(step, step.request.POST)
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


def _ask_columns(step: ImportStep, form: ColumnsForm, **problems: Any) -> HttpResponse:
    carried = {name: value for name, value in step.carried.items() if name != "header_row"}
    return step.render("imports/columns.html", {"form": form, "carried": carried, **problems})


def _field(name: str) -> str:
    """One that has many columns is keyed with their positions."""
    return name.rstrip("0123456789")


def _order_key(table: Table) -> str:
    return f"order_{digest_of(table.headers)[:16]}"


def _frame(importer: type[ImportStep]) -> dict[str, Any]:
    return {"title": importer.title, "url_name": importer.url_name, "progress_id": uuid4()}


def _problems(error: BadFile) -> dict[str, Any]:
    return {
        "problems": error.problems[:_PROBLEMS_SHOWN],
        "more_problems": len(error.problems[_PROBLEMS_SHOWN:]),
    }


@require_http_methods(["GET", "HEAD", "POST"])
def undo_import(request: SignedInRequest, import_id: UUID) -> HttpResponse:
    source = get_object_or_404(imports_of(request.user), pk=import_id)
    require_planner(request.user)
    if request.method == "POST":
        done = history.undo_import(user=request.user, source=source)
        if done.steps and (done.kept or done.out_of_reach):
            messages.warning(request, _("Part of the import was undone. What stays is below."))
        elif done.steps:
            messages.success(request, _("The import was undone."))
            return redirect("caseload")
        return redirect(source)
    plan = history.plan_undo(source, request.user)
    hers = set(Client.objects.visible_to(request.user).values_list("pk", flat=True))
    shown = plan.kept[:_KEPT_SHOWN]
    # An admin undoes for children who are in nobody's care, but does not see who they are.
    kept = [(client, reason) for client, reason in shown if client.pk in hers]
    if kept:
        audit.record_list(request.user, "client.list", [c for c, _why in kept], page="import-undo")
    context = {
        "source": source,
        "summary": summary(source),
        "plan": plan,
        "kept": kept,
        "more_kept": len(plan.kept) - len(kept),
        "back": f"{source.kind}-import",
    }
    return render(request, "imports/undo.html", context)
