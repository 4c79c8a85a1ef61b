"""Asks whether a session in the file is the visit that was logged that day, or a second one."""

from collections.abc import Iterable

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.db.bulk import batches
from therapy.imports.checking import RowReader
from therapy.imports.questions import Question
from therapy.imports.results.changes import VisitPlan
from therapy.sessions.models import Participant, kind_of

KEY, SAME, SECOND = "logged days", "same", "second"
_SHOWN = 5


def settle(reader: RowReader, visits: Iterable[VisitPlan]) -> None:
    if not (met := _on_logged_days([v for v in visits if not (v.stored or v.missed_as)])):
        return
    text = _(
        "The file has sessions on days when the child also has a visit in Deftdeck (%d in all). "
        "Are they the same visits?"
    )
    choices = {SAME: _("Yes: count the day once"), SECOND: _("No: the child was seen twice")}
    offered = choices | ({"each": _("Some are: ask about each")} if len(met) > 1 else {})
    cells = [(_("Row"), _("Child"), _("Date"))]
    cells += [(str(v.first_row), str(v.client), date_format(v.day)) for v in met[:_SHOWN]]
    shows = list({v.client.pk for v in met[:_SHOWN]})
    ask = reader.sheet.answers.ask
    for_all = ask(Question(KEY, text % len(met), offered, cells, remember=False, shows=shows))
    for visit in met:
        answer = ask(_about(visit, choices)) if for_all == "each" else for_all
        visit.is_additional = answer == SECOND
        if answer == SAME:
            warning = _(
                "This counts as the visit that was logged in Deftdeck that day, with its minutes. "
                "A goal that was logged there keeps that result."
            )
            reader.noted[warning].append(str(visit.first_row))


def _about(visit: VisitPlan, choices: dict[str, str]) -> Question:
    text = _("Row %(row)d: is this the visit that %(child)s has in Deftdeck on %(day)s?")
    text %= {"row": visit.first_row, "child": visit.client, "day": date_format(visit.day)}
    key = f"{KEY} {visit.client.pk} {visit.day} {visit.first_row}"
    return Question(key, text, choices, remember=False, shows=[visit.client.pk])


def _on_logged_days(visits: list[VisitPlan]) -> list[VisitPlan]:
    held = Participant.objects.counted().present().filter(session__is_imported=False).order_by()
    logged = {
        (client_id, day, kind_of(service))
        for some in batches([*{visit.client.pk for visit in visits}], 20)
        for client_id, day, service in held.filter(client__in=some).values_list(
            "client", "date", "session__service"
        )
    }
    return [v for v in visits if (v.client.pk, v.day, kind_of(v.service)) in logged]
