"""Django's SQLite backend, with a queue for the write lock.

SQLite keeps none: a writer that finds the lock taken sleeps for longer after each try, while
newcomers go ahead of it. Here the threads of a process take turns, and each is woken at once.
"""

import os
import threading
from typing import Any

from django.db.backends.sqlite3 import base

# After this, a writer waits in SQLite's own way, which ends in its own error.
_LONGEST_IN_LINE = 2.0
# By process and file: a forked worker must not inherit a turn that is taken.
_turns: dict[tuple[int, str], threading.Lock] = {}


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: "threading.Lock | None" = None

    def set_autocommit(self, autocommit: bool, *args: Any, **options: Any) -> None:
        """Django turns it off to begin a transaction, and on again once that has ended."""
        if not (autocommit or self._turn):
            key = (os.getpid(), str(self.settings_dict["NAME"]))
            turn = _turns.setdefault(key, threading.Lock())
            self._turn = turn if turn.acquire(timeout=_LONGEST_IN_LINE) else None
        has_begun = False
        try:
            super().set_autocommit(autocommit, *args, **options)
            has_begun = not autocommit
        finally:
            if not has_begun:
                self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        turn, self._turn = self._turn, None
        if turn:
            turn.release()
