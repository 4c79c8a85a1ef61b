import pytest

from tests.play.tables import set_up_url
from therapy.play.models import SavedGame


@pytest.fixture
def locked(owner, visit, signed_in):
    """Her browser in child mode, with its short game of Sort as `locked.game`."""
    browser = signed_in(owner)
    choices = {"by": "kind", "kinds": "2", "cards": "4", "pictures": "true"}
    browser.post(set_up_url(visit, "sort"), choices)
    browser.game = SavedGame.objects.get()
    return browser
