"""Lets transactions that each change only one record run side by side on PostgreSQL.

Otherwise every tap would wait for the commit before it to reach the disk. SQLite has one writer
whatever is asked, so there this changes nothing.
"""

from collections.abc import Callable
from uuid import UUID

from django.db import connections, transaction

__all__ = ["require_whole_turn", "side_by_side"]


class _TurnIsShared(Exception):
    pass


def side_by_side(record: UUID, work: Callable[[], None]) -> None:
    """Runs `work` in a transaction. It may change only rows that belong to `record`.

    It waits for other work on that record, and for every ordinary transaction.
    """
    try:
        with transaction.atomic():
            if share_turn := getattr(connections["default"], "share_turn", None):
                share_turn(record)
            work()
    except _TurnIsShared:
        with transaction.atomic():
            work()


def require_whole_turn() -> None:
    """Call before changing anything else: `side_by_side` then starts its work again, alone."""
    if getattr(connections["default"], "turn_is_shared", False):
        raise _TurnIsShared
