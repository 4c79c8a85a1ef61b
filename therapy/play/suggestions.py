"""What a child's last sessions suggest about their level. It changes nothing by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.guides import ladder_of
from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.play.access import method_phrase
from therapy.play.models import Method, SavedGame, options_of
from therapy.sessions.models import Result
from therapy.sessions.queries import counted_results
from therapy.sessions.screen_results import FIRST_TRY, is_unfinished
from therapy.stats.challenge import LEAST_TRIALS, Advice, LevelTotals, Why, advise

# More than are played in the few sessions that the advice looks at.
_MOST_GAMES = 200


@dataclass(frozen=True)
class Suggestion:
    reason: str
    heading: str = ""
    level: int | None = None


def suggestion_for(client: Client, activity: Activity) -> Suggestion:
    rungs, chosen = len(ladder_of(activity)), options_of(client).method
    played = counted_results(until=date.max).filter(
        participant__client=client, activity=activity, counter=FIRST_TRY
    )
    latest = played.exclude(game_id=None).select_related(None).reverse()
    rows = latest.values_list("pk", "participant_id", "settings", "successes", "trials", named=True)
    method, results = _by_one_method(list(rows[:_MOST_GAMES])[::-1], chosen)
    how = {"how": method_phrase(method)}
    if not results:
        return Suggestion(_("No games %(how)s yet, so there is nothing to suggest from.") % how)
    if not 1 <= results[-1].settings.get("level", 0) <= rungs:
        return Suggestion(_("The last game had your own settings. Suggestions need a level."))
    advice = advise(_level_totals(results), rungs)
    if advice.why == Why.TOO_EASY and not _finished_games_agree(results, advice, rungs):
        reason = _("Only finished games can raise the level, and too few have gone well enough.")
        level = advice.evidence.level
        return Suggestion(reason, _("Stay at level %(level)s") % {"level": level}, level)
    headings = {
        Why.TOO_HARD: _("Try easier: level %(level)s"),
        Why.TOO_EASY: _("Try harder: level %(level)s"),
    }
    heading = headings.get(advice.why, _("Stay at level %(level)s")) % {"level": advice.level}
    return Suggestion(_reason(advice, how["how"]), heading, advice.level)


def _finished_games_agree(results: list[Any], advice: Advice, rungs: int) -> bool:
    """An unfinished game can show that a level is too hard, but never that it is too easy."""
    # Results of earlier releases do not say how their game ended.
    stopped = SavedGame.objects.filter(pk=OuterRef("game_id"), snapshot__ended_early=True)
    others = Result.objects.filter(~Exists(stopped), pk__in=[each.pk for each in results])
    finished = {each.pk for each in others.only("measures") if not is_unfinished(each)}
    totals = _level_totals([each for each in results if each.pk in finished])
    return (
        bool(totals)
        and (own := advise(totals, rungs)).why == advice.why
        and own.level == advice.level
    )


def _by_one_method(results: Sequence[Any], chosen: str) -> tuple[str, list[Any]]:
    """For a child who may drag or tap, whichever they did last."""
    methods = [each.settings.get("access", Method.TOUCH) for each in results]
    if chosen in (Method.TOUCH, Method.DRAG):
        touched = [each for each in methods if each in (Method.TOUCH, Method.DRAG, Method.TAP)]
        # Some games have nothing to drag.
        if touched and (chosen == Method.TOUCH or Method.DRAG not in touched):
            chosen = touched[-1]
    return chosen, [each for each, method in zip(results, methods, strict=True) if method == chosen]


def _level_totals(results: list[Any]) -> list[LevelTotals]:
    totals = []
    for _visit, games in groupby(results, lambda each: each.participant_id):
        by_level: dict[int, tuple[int, int]] = {}
        for each in games:
            if level := each.settings.get("level"):
                # Popped, so that the level played last comes last.
                successes, trials = by_level.pop(level, (0, 0))
                by_level[level] = (successes + each.successes, trials + each.trials)
        totals += [LevelTotals(level, *counts) for level, counts in by_level.items()]
    return totals


def _reason(advice: Advice, how: str) -> str:
    seen = advice.evidence
    counts = ngettext(
        "%(successes)s of %(trials)s right at level %(level)s in %(sessions)s session %(how)s",
        "%(successes)s of %(trials)s right at level %(level)s in %(sessions)s sessions %(how)s",
        advice.sessions,
    ) % {**vars(seen), "sessions": advice.sessions, "how": how}
    return {
        Why.TOO_FEW: _("%(counts)s is too few to judge: it takes %(least)s trials."),
        Why.IN_RANGE: _("%(counts)s is within the aim of 70 to 90%%."),
        Why.UNSURE: _("%(counts)s is too near the aim of 70 to 90%% to call for a change."),
        Why.TOO_HARD: _("%(counts)s is below the aim of 70 to 90%%."),
        Why.TOO_EASY: _("%(counts)s is above the aim of 70 to 90%%."),
        Why.AT_BOTTOM: _(
            "%(counts)s is below 70%%, but no level is easier: try your own settings."
        ),
        Why.AT_TOP: _("%(counts)s is above 90%%, but no level is harder."),
        Why.NEXT_TOO_HARD: _("%(counts)s is above 90%%, but the next level was too hard lately."),
    }[advice.why] % {"counts": counts, "least": LEAST_TRIALS}
