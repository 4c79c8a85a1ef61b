import tomllib
import uuid
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from therapy.catalog.models import Activity, Skill

# Built-in entries have the same ids in every installation, so records can move between them.
_NAMESPACE = uuid.UUID("6f1d5c1e-52a4-4a0e-9d0b-0de57dec0001")


@transaction.atomic
def load_seeds() -> None:
    """Adds or updates the built-in skills and activities. Nothing is ever removed."""
    skills = {}
    for position, entry in enumerate(_read(settings.SEEDS_DIR / "skills.toml")["skill"], 1):
        skills[entry["slug"]], _created = Skill.objects.update_or_create(
            id=uuid.uuid5(_NAMESPACE, f"skill/{entry['slug']}"),
            defaults={"position": position, **entry},
        )
    for path in sorted((settings.SEEDS_DIR / "activities").glob("*.toml")):
        entry = {"slug": path.stem, "game": "", "counters": [], "options": [], **_read(path)}
        worked_on = [skills[slug] for slug in entry.pop("skills")]
        activity, _created = Activity.objects.update_or_create(
            id=uuid.uuid5(_NAMESPACE, f"activity/{path.stem}"), defaults=entry
        )
        activity.skills.set(worked_on)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
