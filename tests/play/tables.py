"""Deals games and plays them through the services."""

import uuid

from django.urls import reverse
from django.utils import timezone

from tests import build
from therapy.play import services
from therapy.play.queries import engine_of


def deal(visit, slug, *others, seed=1, **settings):
    return services.start_game(
        user=visit.session.therapist,
        activity=build.activity(slug),
        players=[visit, *others],
        settings=settings,
        at=timezone.now(),
        seed=seed,
    )


def engine(saved):
    saved.refresh_from_db()
    return engine_of(saved)


def stamped(saved, action=None, **changes):
    """As a board sends it; by default the faultless action, a second after the last."""
    game = engine(saved)
    fields = action or game.choose().to_json()
    stamp = {"id": str(uuid.uuid4()), "version": game.version, "at": saved.played_ms + 1000}
    return {**fields, **stamp, **changes}


def send(saved, *actions):
    *_game, answers = services.apply_actions(
        user=saved.started_by, game_id=saved.pk, actions=actions, at=timezone.now()
    )
    return [answer["status"] for answer in answers]


def play(saved, action=None, **changes):
    assert send(saved, stamped(saved, action, **changes)) == ["applied"]


def play_out(saved):
    while not engine(saved).over:
        play(saved)


def set_up_url(visit, slug):
    return reverse("play-setup", args=[visit.pk, build.activity(slug).pk])


def post_json(browser, url, body):
    return browser.post(
        url, body, content_type="application/json", headers={"Accept": "application/json"}
    )
