from django.http import HttpRequest


def visits_in_play(request: HttpRequest) -> list[str] | None:
    """The ids of the visits seated at the game that locks this sign-in; None when unlocked."""
    return None
