"""Finds the skills and activities that an export names, and drafts those that are missing."""

from typing import Any, TypeVar

from django.db.models import Model
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity, ActivityKind, Skill
from therapy.exchange.problems import quoted

__all__ = ["Catalog"]

_Entry = TypeVar("_Entry", Skill, Activity)
_FIRST_POSITION = 1000
_LAST_POSITION = 32_767


class Catalog:
    def __init__(self, definitions: dict[str, dict[str, Any]], author: User | None) -> None:
        self._definitions, self._author = definitions, author
        self._stored: list[Skill | Activity] = [*Skill.objects.all(), *Activity.objects.all()]
        self._by_slug: dict[tuple[type, str], Any] = {(type(e), e.slug): e for e in self._stored}
        self._by_name: dict[tuple[type, str], Any] = {
            (type(each), each.name.casefold()): each for each in self._stored
        }
        self._drafts: list[Skill | Activity] = []
        self._links: list[Any] = []

    def find(self, kind: type[_Entry], slug: str, name: str = "") -> _Entry:
        """By its key, or else its name, since no two entries share one. Raises ValueError."""
        if (kind, slug) not in self._by_slug:
            definition = self._definitions.get(slug) or {"slug": slug, "name": name, "position": 0}
            named = (kind, definition["name"].casefold())
            if named not in self._by_name:
                if not (slug.startswith("own-") and definition["name"]):
                    text = _("This Deftdeck has no skill or activity %s. It may need updating.")
                    raise ValueError(text % quoted(name or slug))
                self._by_name[named] = self._draft(kind, definition)
            self._by_slug[kind, slug] = self._by_name[named]
        found: _Entry = self._by_slug[kind, slug]
        return found

    def needed(self, used: set[Any]) -> tuple[list[Skill | Activity], list[Model]]:
        """The drafts that are `used`, in their old order after those here, and their links."""
        links = [link for link in self._links if link.activity in used]
        used = used | {link.skill for link in links}
        drafts = sorted((each for each in self._drafts if each in used), key=lambda e: e.position)
        first = max([_FIRST_POSITION, *(each.position + 1 for each in self._stored)])
        for position, draft in enumerate(drafts, first):
            draft.position = min(position, _LAST_POSITION)
        return drafts, links

    def _draft(self, kind: type[_Entry], definition: dict[str, Any]) -> _Entry:
        shared = {key: definition.get(key) for key in ("slug", "name", "position", "retired_at")}
        draft = kind(author=self._author, **shared)
        about, watch_for = definition.get("about", ""), definition.get("watch_for", [])
        if isinstance(draft, Skill):
            draft.description, draft.watch_for = about, watch_for
        else:
            steps = [{"text": line} for line in definition.get("how_to_play", [])]
            draft.kind, draft.summary = ActivityKind.OWN, about
            draft.guide = {"how_to_play": steps, "watch_for": watch_for}
            draft.counters = [
                {"key": f"{counter['type']}_{counter['slot']}", "hint": "", **counter}
                for counter in definition.get("counters", [])
            ]
            skills = {self.find(Skill, slug) for slug in definition.get("skills", [])}
            self._links += [Activity.skills.through(activity=draft, skill=each) for each in skills]
        self._drafts.append(draft)
        return draft
