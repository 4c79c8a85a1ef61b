"""The shells and static files that the service worker keeps, and the version that names them."""

import hashlib
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.loader import render_to_string

from therapy.measures import MEASURES
from therapy.measures.scales import Assistance, Cue, Hand, rating_text
from therapy.notes.consults import ADULTS
from therapy.notes.models import (
    CONSULT_FORMAT,
    HEADINGS,
    LONGEST_CONSULT_LINE,
    LONGEST_TEXT,
    NoteFormat,
    Section,
)
from therapy.schedule.services import OTHER_REASONS
from therapy.sessions.models import Attendance, Service
from therapy.stats.figures import RATINGS
from therapy.tablets import serving

VOCABULARY: dict[str, Any] = {
    "levels": Assistance.choices,
    "ratings": {rating: rating_text(rating) for rating in RATINGS},
    # In the shell, so that a day that an earlier release kept needs only each goal's key.
    "measures": {
        key: {name: getattr(measure, name) for name in ("buttons", "figures", "has_steps")}
        for key, measure in MEASURES.items()
    },
    "cues": Cue.choices,
    "hands": Hand.choices,
    "attendances": Attendance.choices,
    "other_reasons": OTHER_REASONS,
    "services": Service.choices,
    "formats": NoteFormat.choices,
    "sections": [
        (each.value, *(HEADINGS[name].get(each, "") for name in (*NoteFormat, CONSULT_FORMAT)))
        for each in Section
    ],
    "adults": list(ADULTS.values()),
    "longest_consult_line": LONGEST_CONSULT_LINE,
    "longest_text": LONGEST_TEXT,
}
SHELLS = {"today": "offline/today.html", "session": "sessions/screen.html"}

_WORKER = "offline/worker.js"
_PICTURES = "art/activities"
_IN_A_PAGE = re.compile(rf'"{re.escape(settings.STATIC_URL)}([^"]+)"')
_IN_A_FILE = re.compile(r"""(?:from |import |import\(|url\()["'](\.{1,2}/[^"']+)["']""")


@dataclass(frozen=True)
class Release:
    version: str
    files: list[str]
    worker: str


def shell(name: str, *, is_demo: bool = False) -> str:
    """Rendered with no request, so that it cannot hold anything of a user's."""
    stand_in = {"clinic": {"is_demo": is_demo}}
    port = started.welcome_port if (started := serving.current()) else None
    return render_to_string(SHELLS[name], {**VOCABULARY, "request": stand_in, "welcome_port": port})


@cache
def current() -> Release:
    pages = [shell(name) for name in SHELLS]
    pictures = [f"{_PICTURES}/{each.name}" for each in _find(_PICTURES).iterdir()]
    files = _with_imports([*pictures, *_IN_A_PAGE.findall("".join(pages))])
    worker = _find(_WORKER).read_text("utf-8")
    parts = [worker, *pages, *(files[name] for name in sorted(files))]
    version = hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
    return Release(version, [settings.STATIC_URL + name for name in sorted(files)], worker)


def stamped(response: HttpResponse) -> HttpResponse:
    """Tells the worker whether the files that it keeps are the ones that this page needs."""
    response["Deftdeck-Version"] = current().version
    return response


def _with_imports(names: list[str]) -> dict[str, str]:
    """Each file's content, one character to a byte."""
    files: dict[str, str] = {}
    while names:
        if (name := names.pop()) not in files:
            files[name] = _find(name).read_text("latin-1")
            near = _IN_A_FILE.findall(files[name])
            names += [posixpath.normpath(f"{posixpath.dirname(name)}/{each}") for each in near]
    return files


def _find(name: str) -> Path:
    if not (found := finders.find(name)):
        raise FileNotFoundError(f"A page that works offline needs the static file {name}")
    return Path(found)
