"""Every catalog has each string that a family can be shown."""

import inspect
import re
import textwrap
from io import BytesIO
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation.template import templatize

import therapy
from therapy.catalog.models import Activity
from therapy.clients.models import Language
from therapy.goals import wording as goal_wording
from therapy.goals.screen_measures import offers_of
from therapy.measures import MEASURES, amounts, levels, samples, scales, scored
from therapy.progress import breakdown
from therapy.reports import editions, numbering, subject, wording
from therapy.reports.charts.series import date_ticks
from therapy.reports.family import chart, compose, figures, layout, photos, remarks
from therapy.reports.paper import home_sheet
from therapy.reports.pdf import blocks, pages
from therapy.reports.pdf.text import Typesetter
from therapy.reports.progress.layout import notes_section
from therapy.reports.week import stamp
from therapy.sessions.models import PRESENT, Attendance

# Modules, classes and functions, every string of which a family can be shown.
MARKED = [
    *(home_sheet, stamp, numbering, Typesetter, blocks.Blocks.missing_text_notice),
    *(chart, compose, figures, layout, photos, remarks, breakdown._of_rows, pages, date_ticks),
    *(subject.Judgement, subject.details_of, subject.correction_lines, subject.signature_line),
    *(
        wording.day_text,
        wording.short_day,
        wording.period_text,
        blocks.Blocks.signature,
        notes_section,
    ),
    *(scales.help_words, scales.help_label, scales.cue_words, scales.duration_text),
    *(scales.seconds_text, samples.step_name, goal_wording.ratio_phrase),
    goal_wording.no_target_text,
    *(scored.Rubric._counted, scored.Steps._counted, amounts.Rate.axis, levels.Attainment.axis),
    *(type(each).everyday_alone for each in MEASURES.values()),
    *(type(each).text for each in MEASURES.values()),
    *(type(each).everyday for each in MEASURES.values() if not each.is_rated),
]
TEMPLATES = ["reports/web/body.html", "reports/web/family.html"]
_KEYWORDS = DEFAULT_KEYWORDS | {"gettext_lazy": None}


def _strings_in(source):
    for _line, message, _comments, context in extract(
        "python", BytesIO(source.encode()), _KEYWORDS
    ):
        yield (message if isinstance(message, str) else message[0]), context


def family_strings():
    sources = [textwrap.dedent(inspect.getsource(each)) for each in MARKED]
    for name in TEMPLATES:
        text = Path(settings.TEMPLATES[0]["DIRS"][0], name).read_text()
        sources += re.findall(r"\bn?gettext\(u?'.*?'\)", templatize(text))
    found = [each for source in sources for each in _strings_in(source)]
    named = [editions.TITLE, scored.Rubric.axis_title, scored.Steps.axis_title, "[another child]"]
    named += [each.label for each in Attendance if each not in PRESENT]
    for activity in Activity.objects.all():
        named += [activity.name, activity.guide["at_home"]]
        for words in activity.guide["home"].values():
            named += words if isinstance(words, list) else [words]
        named += [
            offer.label for offer in offers_of(activity).values() if activity.game and offer.key
        ]
    return list(dict.fromkeys([*found, *((str(each), None) for each in named)]))


def catalog_of(language):
    path = Path(therapy.__file__).parent / "locale" / language / "LC_MESSAGES" / "django.po"
    with path.open("rb") as file:
        return read_po(file)


def _blanks(text):
    return set(re.findall(r"%(?:\(\w+\))?[sd]", text))


@pytest.mark.parametrize("language", [each for each in Language.values if each != "en"])
def test_each_string_is_translated_with_the_same_blanks(clinic, language):
    catalog, strings, missing = catalog_of(language), family_strings(), []
    assert len(strings) > 200
    for text, context in strings:
        if not (message := catalog.get(text, context)) or not message.string or message.fuzzy:
            missing.append(text)
            continue
        english, translated = message.id, message.string
        forms = (
            zip(english, translated, strict=False)
            if message.pluralizable
            else [(english, translated)]
        )
        assert all(new and _blanks(old) == _blanks(new) for old, new in forms), text
    assert missing == []
