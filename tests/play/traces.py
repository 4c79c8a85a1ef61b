"""Touches as a board sends them, and games of Sort played with them."""

from tests.play.tables import deal, engine, play


def touch(**changes):
    return {
        "seat": 0,
        "how": "tap",
        "at": 1000,
        "shown": 0,
        "paused": False,
        "path": [[500, 300]],
        "target": [500, 300],
        "screen": [1000, 800],
        "angle": 0,
        **changes,
    }


def sort_in(visit, times, *, how="tap", mistakes=0):
    """A card for each time. The first `mistakes` of them go to the wrong pile first."""
    saved = deal(visit, "sort", kinds=2, cards=len(times))
    for number, ms in enumerate(times):
        right = engine(saved).choose().to_json()
        traced = [touch(how=how, shown=saved.played_ms, at=saved.played_ms + ms)]
        if number < mistakes:
            play(saved, to="pile-1" if right["to"] == "pile-0" else "pile-0", touch=traced)
        play(saved, touch=traced)
    return saved
