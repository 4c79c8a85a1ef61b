from datetime import date, time, timedelta

import pytest
from django.utils import timezone

from tests import build
from tests.backup.clock import NOON
from tests.play import tables
from therapy.accounts.models import Logo
from therapy.backup import age, automatic, drives, timing
from therapy.notes.services import save_note
from therapy.notes.signing import sign_note
from therapy.schedule.models import Slot

NOTE = 'Said "again"\r\n\tZoë 🃏 \u2028 \\n ' + "long " * 2000


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path / "own"
    settings.DATA_DIR.mkdir()
    for name in ("DIR", "KEEP", "PASSPHRASE"):
        monkeypatch.delenv(f"DEFTDECK_BACKUP_{name}", raising=False)
    monkeypatch.setattr(age, "WORK_FACTOR", 6)
    return settings.DATA_DIR


@pytest.fixture
def clock(monkeypatch):
    """Stops the clock, `later` than the first noon."""
    return lambda **later: monkeypatch.setattr(timezone, "now", lambda: NOON + timedelta(**later))


@pytest.fixture
def look(transactional_db, monkeypatch):
    """What a worker does when it wakes, `later` than the first noon."""

    def at(**later):
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: NOON + timedelta(**later))
            if is_due := timing.claim():
                automatic.back_up_daily()
        return is_due

    return at


@pytest.fixture
def stick(tmp_path, monkeypatch):
    """Each folder in `media` stands for a drive."""
    media = tmp_path / "media"
    (media / "STICK").mkdir(parents=True)
    monkeypatch.setattr(drives, "found", lambda: sorted(media.iterdir()))
    monkeypatch.setattr(drives, "is_apart", lambda it, _own: it.is_dir() and media in it.parents)
    return media / "STICK"


@pytest.fixture
def records(transactional_db, owner, child, goal, visit):
    """Committed, as a snapshot needs; and with every kind of column."""
    past = build.past_visit(owner, child, date(2025, 9, 1), goal=goal, successes=6, trials=11)
    build.sample(past, goal=goal)
    save_note(user=owner, participant_id=past.pk, text=NOTE)
    sign_note(user=owner, participant_id=past.pk, at=past.ended_at, names_checked=True)
    tables.play(tables.deal(visit, "sort"))
    Logo.objects.create(png=bytes(range(256)) * 2000, width=1, height=1)
    Slot.objects.create(
        therapist=owner, time=time(9, 5), minutes=30, starts_on=date(2025, 9, 1)
    ).clients.add(child)
