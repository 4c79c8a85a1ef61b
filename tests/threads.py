"""Runs database work in threads that start together, each on its own connection."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connections


def at_once(work, items):
    together = Barrier(len(items))

    def in_thread(item):
        together.wait()
        try:
            return work(item)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(in_thread, items))
