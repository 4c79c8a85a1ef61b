"""The mandates that a roster's columns of services, minutes, frequencies and dates describe."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial

from django.utils.translation import gettext as _

from therapy.accounts.fields import EARLIEST, LATEST
from therapy.imports.checking import DateReader, RowReader
from therapy.imports.problems import quoted
from therapy.imports.questions import Question
from therapy.imports.reading import Table
from therapy.imports.roster.columns import MANDATE_FIELDS
from therapy.imports.sheet import Columns
from therapy.schedule import mandate_words
from therapy.schedule.mandate_words import BIWEEKLY, DAILY, Terms
from therapy.schedule.models import Per
from therapy.sessions.models import Service

_SERVICES = {
    "consult(ation|ative)?|indirect": Service.CONSULTATION,
    "group": Service.GROUP,
    "individual": Service.INDIVIDUAL,
    "direct": None,
}
_PERIODS = {
    "week(ly)?|wk|mpw": Per.WEEK,
    "month(ly)?|mo|mpm": Per.MONTH,
    "quarter(ly)?": Per.QUARTER,
    "year(ly)?": Per.YEAR,
}
_ASIDES = "|".join([*_SERVICES, *_PERIODS, r"ot|occupational|therapy|iep|related|per|of|a|in|\d+"])
# What is left of a header without those words. Each field is keyed with its position.
_HEADERS = {
    "minutes_": r"(service|session|total|mandated?)*"
    r"(min(ute)?s?|hours|duration|length|amount|time)+(session)?",
    "frequency_": r"(service|session)?(freq(uency)?|howoften)(duration|minutes|period)?"
    r"|(number)?(sessions|times)|period",
    "service_": r"(services?|mandates?)(type|delivery|model|name)*|type(service)?|delivery(model)?"
    r"|discipline|indgrp",
    "from_": r"(services?|mandate)?(start|begin|initiation)s?(date)?",
    "until_": r"(services?|mandate)?ends?(date)?",
}
# Such a header may be over a class's period, a time of day, or how long the plan runs.
_DOUBTFUL = {
    **dict.fromkeys(("period", "per"), "week|month|quarter|year"),
    "type": "group|indiv|consult|direct",
    **dict.fromkeys(("duration", "time", "times"), r"^[\d.]+$|min|hour|hr|x|once|twice"),
}
_FIGURE = re.compile(r"\d")
_DATES = ("from_", "until_")
_ANOTHER_THERAPY = re.compile(
    r"\b(speech|language|slp?|st|pt|physical|counsel|psych|social|vision|hearing|nursing|ape"
    r"|adapt|transport|behavior|resource|speciali[sz]ed|sai|sdi)(?:\b|(?<=[a-z]{5}))",
    re.IGNORECASE,
)
_NO_AMOUNT = re.compile(r"as needed|prn|monitor(ing)?|eval(uation)?( only)?", re.I)
_AMOUNT = re.compile(r"\d[ -]?(min|h|[x×] ?\d)", re.I)
_TICK = re.compile(r"(?P<yes>[xy✓✔]|yes|true)|no?|false", re.I)


@dataclass
class MandateRow:
    row: int
    column: str  # its field
    words: str
    terms: Terms  # service, minutes, sessions and per, as a Mandate has them
    starts_on: date | None
    ends_on: date | None


def labels() -> dict[str, str]:
    names = (_("Minutes"), _("Frequency"), _("Service"), _("Service start"), _("Service end"))
    return dict(zip(MANDATE_FIELDS, names, strict=True))


def guess_columns(table: Table) -> Columns:
    found, has_amounts = {}, False
    for at, header in enumerate(table.headers):
        if not (kind := _kind(header)):
            continue
        cells = {row.cells[at] for row in table.rows} - {""}
        telling = _DOUBTFUL.get(header.lower().rpartition(" ")[2]) if len(header) < 20 else None
        if telling and cells and not any(re.search(telling, cell[:200], re.I) for cell in cells):
            continue
        found[f"{kind}{at}"] = at
        has_amounts |= kind not in _DATES and (not cells or any(map(_FIGURE.search, cells)))
    return found if has_amounts else {}


def _kind(header: str) -> str | None:
    words = " ".join(re.findall(r"[a-z]+|\d+", header[:200].lower()))
    rest = re.sub(rf"\b({_ASIDES}|mm|dd|yyyy)\b| ", "", words)
    if words == "group size" or (not rest and len(_named_in(words, _SERVICES)) > 1):
        return "service_"
    if words == "per":
        return "frequency_"
    if not rest and re.search(
        r"\b(ot .|occupational|mp[wm]|(in)?direct|individual|consult)", words
    ):
        return "minutes_"  # but a column headed only OT names the therapist
    return next((kind for kind, pattern in _HEADERS.items() if re.fullmatch(pattern, rest)), None)


def _service_in(header: str) -> list[object]:
    """The one that the whole column is for. "Individual or group" is for neither."""
    named = _named_in(header, _SERVICES)
    return named if len(named) == 1 and _kind(header) != "service_" else []


def _named_in(header: str, meanings: Mapping[str, object]) -> list[object]:
    words = header.lower().replace("_", " ")
    return [value for key, value in meanings.items() if re.search(rf"\b({key})\b", words)]


def _terms_in(text: str) -> Terms:
    """A period that no mandate has costs only that mandate, not the file."""
    try:
        return mandate_words.read(text)
    except mandate_words.OtherPeriod:
        return {"left_out": "amount" if _AMOUNT.search(text) else "period"}


def _is_whole(terms: Terms) -> bool:
    return bool(terms.keys() & {"minutes", "number"}) or terms.get("left_out") == "amount"


def _under_header(terms: Terms, header: str, *, is_count: bool) -> Terms:
    """Adds what the header says, and tells a session's "length" from the minutes "in_all"."""
    for name, values in (("service", _service_in(header)), ("per", _named_in(header, _PERIODS))):
        for value in filter(None, values):
            terms.setdefault(name, value)
    if (number := terms.pop("number", None)) is not None:
        is_count = "minutes" in terms or (is_count and "sessions" not in terms)
        number *= 60 if "hour" in header and not is_count else 1
        if terms.setdefault("sessions" if is_count else "minutes", number) != number:
            raise ValueError(_("This has a number too many. Write it like 2 × 30."))
    if "minutes" in terms and ("session" in header or "sessions" in terms):
        terms["length"] = terms.pop("minutes")
    elif "minutes" in terms and ("total" in header or terms.get("per", DAILY) != DAILY):
        terms["in_all"] = terms.pop("minutes")
    return terms


class MandateReader:
    """Columns go together if their headers name the same service and number, or neither."""

    def __init__(self, reader: RowReader, today: date) -> None:
        self._reader, self._headers = reader, reader.sheet.headers
        self._groups: dict[object, dict[str, list[str]]] = defaultdict(dict)
        self._dates: dict[str, DateReader] = {}
        seen = Counter[str]()
        for name, header in self._headers.items():
            # A bare "Start date" is the goals' and the services' both.
            kind = _kind(header) if name in ("starts_on", "due_on") else name.rstrip("0123456789")
            if kind in MANDATE_FIELDS:
                if (
                    kind == "minutes_"
                    and _service_in(header)
                    and all(_TICK.fullmatch(c) for _r, c in reader.column(name))
                ):
                    self._groups[0,].setdefault("service_", []).append(name)
                    continue
                key = (seen[header], *_service_in(header), *re.findall(r"\d+", header))
                self._groups[key].setdefault(kind, []).append(name)
                seen[header] += 1
            if kind in _DATES:
                self._dates[name] = reader.dates(name, reader.column(name), today.year + 20)
        # "Individual minutes" and "Group minutes" may share one frequency, and dates.
        plain = self._groups.get((0,), {})
        shared = {k: n for k, n in plain.items() if k in _DATES or "minutes_" not in plain}
        for group in self._groups.values():
            group |= shared | group

    def read(self) -> list[MandateRow] | None:
        """Those of the record in hand. None if it is only about another kind of therapy."""
        reader, found, is_anothers = self._reader, [], False
        for group in self._groups.values():
            minutes, often, services, starts, ends = (
                [name for name in group.get(kind, ()) if name in reader.cells]
                for kind in MANDATE_FIELDS
            )
            service = " ".join(reader.cells[name][:200] for name in services)
            if _ANOTHER_THERAPY.search(service) and not re.search(r"(?i)\bot\b|occup", service):
                reader.note(_("A service that is not occupational therapy was left out."))
                is_anothers = True
            elif minutes or often or _FIGURE.search(service):
                found += self._read_group([*minutes, *often, *services], starts, ends)
        return None if is_anothers and not found else found

    def _read_group(self, names: list[str], starts: list[str], ends: list[str]) -> list[MandateRow]:
        reader, faults = self._reader, len(self._reader.problems)
        cells = [reader.read(name, partial(self._read_cell, name)) or [{}] for name in names]
        first, last = (self._day(each[-1]) if each else None for each in (starts, ends))
        if first and last and last < first:
            reader.fault(ends[-1], _("The service would end before it starts."))
        if len(reader.problems) > faults:
            return []
        words, found, most = ", ".join(reader.cells[n] for n in names), [], max(map(len, cells))
        try:
            if any(len(cell) not in (1, most) for cell in cells):
                raise ValueError(_("Its columns list different numbers of services."))
            for at in range(most):
                if terms := self._settled([cell[at % len(cell)] for cell in cells], words):
                    found.append(MandateRow(reader.row, names[0], words, terms, first, last))
        except ValueError as error:
            reader.fault(names[0], f"{quoted(words)}: {error}")
        return found

    def _day(self, name: str) -> date | None:
        day = self._reader.read(name, self._dates[name])
        if day and not EARLIEST <= day <= LATEST:
            self._reader.fault(name, _("Check the year."))
        return day

    def _read_cell(self, name: str, cell: str) -> list[Terms]:
        """One cell may list several mandates. Its header says what the cell leaves out."""
        header, found = self._headers[name].lower(), []
        if (tick := _TICK.fullmatch(cell)) and tick["yes"]:
            return [{"service": each or Service.INDIVIDUAL} for each in _service_in(header)]
        if tick or _NO_AMOUNT.fullmatch(cell):
            return []
        if "size" in header and cell.isdigit():
            return [{"service": Service.INDIVIDUAL if cell == "1" else Service.GROUP}]
        with suppress(ValueError):
            parts = re.split(r"[;\n+&]|,(?!\d{3})|\band\b", cell)[:20]
            found = [_terms_in(part) for part in parts if part.strip()]
        if len(found) < 2 or not all(map(_is_whole, found)):
            try:
                found = [_terms_in(cell)]
            except ValueError as error:
                raise ValueError(f"{quoted(cell)}: {error}") from None
        return [_under_header(terms, header, is_count=name[0] == "f") for terms in found]

    def _settled(self, said: list[Terms], words: str) -> Terms | None:
        if any("left_out" in each for each in said):
            text = _(
                "In %s, a mandate was left out, as the list does not say which days its period "
                "covers. Its minutes are not counted as owed until you add it on the child’s page."
            )
            self._reader.note(text % quoted(words))
            return None
        terms: Terms = {}
        for name, value in (pair for each in said for pair in each.items()):
            if terms.setdefault(name, value) != value:
                raise ValueError(_("Its columns say different things. Make them agree."))
        figures = [terms[name] for name in ("minutes", "length", "in_all") if name in terms]
        if not figures and terms.keys() & {"sessions", "per"}:
            self._reader.note(_("A service with no minutes makes no mandate."))
        if not (figures and all(figures)) or terms.get("sessions") == 0:
            return None
        if min(figures) < 5 or terms.get("sessions", 1) % 1:
            raise ValueError(_("Give whole sessions, and minutes or a unit such as “1 hour”."))
        sessions, minutes = self._divided(terms, words)
        if (per := terms.get("per") or self._period(said, terms, words)) == DAILY:
            per, sessions = Per.WEEK, 5 * (sessions or 1)
        if per == BIWEEKLY and (per := self._biweekly()) == Per.WEEK:
            sessions = max(sessions or 1, 2)
        if per in (None, "none"):
            return None
        service, minutes = (
            terms.get("service", Service.INDIVIDUAL),
            mandate_words.total(sessions, minutes),
        )
        return {"service": service, "minutes": minutes, "sessions": sessions, "per": per}

    def _divided(self, terms: Terms, words: str) -> tuple[int | None, float]:
        """The sessions and the minutes of each, or else None and the minutes in all."""
        sessions, plain = terms.get("sessions"), terms.get("minutes")
        length, in_all = terms.get("length"), terms.get("in_all")
        is_total = not sessions and not in_all
        if plain and plain >= 60 and (sessions or 1) > 1 and not (length or in_all):
            is_total = (
                self._ask(
                    _("Does %s give the minutes of each session, or of them all?") % quoted(words),
                    {"each": _("Each session"), "all": _("All of them together")},
                    _("Head the column “Minutes per session” or “Total minutes”."),
                )
                == "all"
            )
        if plain not in (None, length, in_all):
            length, in_all = (length, plain) if is_total or length else (plain, in_all)
        if not in_all:
            return int(sessions or 1), float(length or 0)
        if length and in_all != length * (sessions or in_all // length):
            raise ValueError(_("Its columns say different things. Make them agree."))
        sessions = sessions or (length and in_all // length)
        return (
            (int(sessions), in_all / sessions)
            if sessions and not in_all % sessions
            else (None, in_all)
        )

    def _period(self, said: list[Terms], terms: Terms, words: str) -> str | None:
        is_shorthand = any("length" in each and each.get("sessions", 6) <= 5 for each in said)
        if is_shorthand and terms.get("service") != Service.CONSULTATION:
            self._reader.note(_("A mandate written like 2 × 30, with no period, is for each week."))
            return Per.WEEK
        periods = {per.value: _("Each %s") % per.label for per in Per if per != Per.TERM}
        return self._ask(
            _("%s does not say how often. What period is it for?") % quoted(words),
            periods | {"none": _("Make no mandate")},
            _("Add a Frequency column, or write it like “30 min weekly”."),
        )

    def _biweekly(self) -> str | None:
        return self._ask(
            _("What does “biweekly” mean in this list?"),
            {Per.TWO_WEEKS.value: _("Every two weeks"), Per.WEEK.value: _("Twice a week")},
            _("Write “every 2 weeks” or “2x/week”."),
        )

    def _ask(self, text: str, choices: dict[str, str], hint: str) -> str | None:
        return self._reader.sheet.answers.ask(
            Question(key=text, text=text, choices=choices, hint=hint, remember=False)
        )
