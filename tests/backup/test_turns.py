"""Services read and then write, so transactions must take turns on either database."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connections, transaction

from tests import build
from therapy.accounts.models import User


def test_of_four_who_each_see_no_user_only_one_makes_the_first(transactional_db):
    together = threading.Barrier(4)

    def set_up(name):
        together.wait()
        try:
            with transaction.atomic():
                is_first = not User.objects.exists()
                time.sleep(0.05)
                if is_first:
                    build.user(name)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(set_up, "abcd"))
    assert User.objects.count() == 1
