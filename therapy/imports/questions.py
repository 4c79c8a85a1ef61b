"""What an import asks where a file can be read two ways. The command line refuses instead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from therapy.audit.digests import digest_of


@dataclass(frozen=True)
class Question:
    key: str  # the same whenever this is asked, of any file
    text: str
    choices: Mapping[str, str]  # short codes, each with its label
    cells: Sequence[Sequence[str]] = ()  # her own, under their headers
    hint: str = ""  # how to settle it in the file
    remember: bool = True
    shows: Sequence[UUID] = ()  # the stored children whose details are in it

    @property
    def name(self) -> str:
        """What is sent and stored in place of the key, which may hold her words."""
        return f"ask_{digest_of(self.key)[:16]}"


class Unanswered(Exception):
    def __init__(self, questions: list[Question]) -> None:
        super().__init__(*(each.text for each in questions))
        self.questions = questions


@dataclass
class Answers:
    given: Mapping[str, str] = field(default_factory=dict)  # by each question's name
    asked: dict[str, Question] = field(default_factory=dict)

    def ask(self, question: Question) -> str | None:
        """None if it is still open. Carry on, so that `check` raises every question at once."""
        return self.to(self.asked.setdefault(question.name, question))

    def to(self, question: Question) -> str | None:
        answer = self.given.get(question.name)
        return answer if answer in question.choices else None

    def check(self) -> None:
        if still_open := [each for each in self.asked.values() if self.to(each) is None]:
            raise Unanswered(still_open)

    @property
    def worth_keeping(self) -> dict[str, str | None]:
        return {name: self.to(each) for name, each in self.asked.items() if each.remember}
