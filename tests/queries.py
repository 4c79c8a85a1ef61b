"""Counts the queries that a request makes."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

_TRANSACTION_CONTROL = ("BEGIN", "COMMIT", "SAVEPOINT", "RELEASE")


def count_of(ask, *arguments):
    """Asks twice and counts the second: the first also starts a sign-in and stores a new list."""
    ask(*arguments)
    with CaptureQueriesContext(connection) as made:
        assert ask(*arguments).status_code == 200
    return sum(not each["sql"].startswith(_TRANSACTION_CONTROL) for each in made)
