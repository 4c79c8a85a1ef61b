"""The threads of a process take turns at SQLite's write lock."""

from contextlib import suppress
from threading import Barrier

import pytest
from django.db import connection, transaction

from tests.threads import at_once
from therapy.config.sqlite import base

pytestmark = pytest.mark.sqlite_only


def test_a_turn_lasts_as_long_as_its_transaction_however_that_ends(transactional_db):
    def is_taken():
        return any(turn.locked() for turn in base._turns.values())

    for ending in (lambda: None, lambda: 1 / 0, connection.close):
        with suppress(ZeroDivisionError), transaction.atomic():
            with transaction.atomic():
                pass
            assert is_taken()
            ending()
        assert not is_taken()


def test_writers_of_one_process_never_find_the_lock_taken(transactional_db):
    connected = Barrier(4)

    def write(_name):
        connection.cursor().execute("PRAGMA busy_timeout = 0")
        connected.wait()
        for _time in range(50):
            with transaction.atomic():
                pass
        return True

    assert all(at_once(write, "abcd"))
