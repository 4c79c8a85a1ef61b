"""How one seat did, in one shape for every game. Scores and luck have no place here."""

from dataclasses import dataclass, field

from games.core.actions import Action, Event, Json

__all__ = ["Accuracy", "Measures", "Tally"]


@dataclass(frozen=True)
class Accuracy:
    """Trials that were right on the first try, out of the trials begun."""

    successes: int
    trials: int


@dataclass(frozen=True)
class Measures:
    successes: int
    trials: int
    parts: dict[str, Accuracy]  # the same trials, split by kind of card or by step of the game
    errors: dict[str, int]  # every mistake, by kind
    confusions: dict[str, dict[str, int]]  # what a card was -> what it was taken for -> times
    counts: dict[str, int]  # what is worth counting but is no mistake

    def to_json(self) -> Json:
        return {
            **vars(self),
            "parts": {name: {**vars(part)} for name, part in self.parts.items()},
            "errors": {**self.errors},
            "confusions": {name: {**taken} for name, taken in self.confusions.items()},
            "counts": {**self.counts},
        }


@dataclass(slots=True)
class Tally:
    """One seat's running totals. They are plain JSON, and do not grow with the log."""

    successes: dict[str, int] = field(default_factory=dict)
    trials: dict[str, int] = field(default_factory=dict)
    errors: dict[str, int] = field(default_factory=dict)
    confusions: dict[str, dict[str, int]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    retrying: list[str] = field(default_factory=list)

    def attempt(self, task: str, *, correct: bool, part: str | None = None) -> None:
        """Note a try at `task`. Tries up to and including the next correct one are one trial.

        The trial counts at its first try, so a game that ends early keeps it.
        """
        if task in self.retrying:
            if correct:
                self.retrying.remove(task)
            return
        self.trial(part or task, success=correct)
        if not correct:
            self.retrying.append(task)

    def trial(self, part: str, *, success: bool) -> None:
        """Note a trial that allows no second try."""
        self.trials[part] = self.trials.get(part, 0) + 1
        if success:
            self.successes[part] = self.successes.get(part, 0) + 1

    def mistake(self, action: Action, error: str, **details: object) -> Event:
        """Count a mistake, and make the event that reports it."""
        _add_one(self.errors, error)
        return action.event("mistake", error=error, **details)

    def confuse(self, actual: str, taken_for: str) -> None:
        _add_one(self.confusions.setdefault(actual, {}), taken_for)

    def count(self, name: str) -> None:
        self.counts[name] = self.counts.get(name, 0) + 1

    def measures(self) -> Measures:
        return Measures(
            successes=sum(self.successes.values()),
            trials=sum(self.trials.values()),
            parts={
                part: Accuracy(self.successes.get(part, 0), trials)
                for part, trials in sorted(self.trials.items())
            },
            errors=dict(self.errors),
            confusions={actual: dict(row) for actual, row in self.confusions.items()},
            counts=dict(self.counts),
        )


def _add_one(counts: dict[str, int], name: str) -> None:
    counts[name] = counts.get(name, 0) + 1
