"""Reads devices' clocks, so that neither a wait nor a clock that jumps changes a length.

A device's clock is registered with a session when it is first heard from: its offset is stored.
From then on the session's times are that clock's readings plus that offset, whatever the server's
clock says.
"""

import socket
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from therapy.db import locks
from therapy.sessions.models import Session

# All in milliseconds.
_LONGEST_WAIT = 5 * 60_000
_SLACK = 2000
_MINUTE = 60_000
_MOST_CLOCKS = 50


def server_clock() -> dict[str, int]:
    """`booted` stays the same until the clock jumps, so a device can tell whose clock did."""
    now = round(timezone.now().timestamp() * 1000)
    return {"now": now, "booted": now - round(time.monotonic() * 1000)}


@dataclass(frozen=True)
class DeviceClock:
    name: str = ""
    # What to add to it to get the server's clock, in milliseconds.
    error: int = 0
    # Whether the device undoes changes to its own clock, as static/sync/clock.js does.
    is_steady: bool = False
    # Whether the device is the server's own machine, so that both clocks jump as one.
    is_the_servers: bool = False

    @classmethod
    def of_batch(
        cls, *, name: str, sent_at: int, known_error: int, is_steady: bool, is_the_servers: bool
    ) -> "DeviceClock":
        """A batch up to five minutes late was delayed on its way; the clock has not changed."""
        seen_error = server_clock()["now"] - sent_at
        has_waited = 0 <= seen_error - known_error <= _LONGEST_WAIT
        return cls(name, known_error if has_waited else seen_error, is_steady, is_the_servers)

    def in_session(self, session: Session, at: datetime, *, register: bool = True) -> datetime:
        """Turns `at`, on the server's clock as it is now, into the session's own time."""
        clocks, shift = session.clocks, session.clock_shift
        is_known = self.name in clocks and not self._was_changed(session)
        if is_known:
            shift = self.error - clocks[self.name]["offset"]
        if register and session.is_running and (is_known or len(clocks) < _MOST_CLOCKS):
            booted, host = server_clock()["booted"], socket.gethostname()
            new = {"offset": self.error - shift, "booted": booted, "shift": shift, "host": host}
            stored = clocks[self.name] if is_known else new
            # Only a clock apart from the server's, heard from before, can tell a jump from sleep.
            if (self.is_the_servers or not is_known) and _is_unexplained(new, clocks.values()):
                stored = {**stored, "in_doubt": True}
            clocks = {**clocks, self.name: stored}
        if clocks != session.clocks or abs(shift - session.clock_shift) > _SLACK:
            locks.require_global_lock()
            session.clocks, session.clock_shift = clocks, shift
            session.save(update_fields=["clocks", "clock_shift"])
        return at - timedelta(milliseconds=shift)

    def has_drifted(self, session: Session) -> bool:
        """If not, `in_session` without `register` leaves the session as it is."""
        stored = session.clocks.get(self.name)
        return bool(stored) and abs(self.error - stored["offset"] - session.clock_shift) > _SLACK

    def _was_changed(self, session: Session) -> bool:
        """The two clocks have parted by more than a wait, and the server's has not jumped."""
        stored = session.clocks[self.name]
        return not (
            self.is_steady
            or abs(self.error - stored["offset"] - session.clock_shift) <= _LONGEST_WAIT
            or abs(server_clock()["booted"] - stored["booted"]) > _SLACK
        )


def _is_unexplained(now: dict[str, Any], earlier: Iterable[dict[str, Any]]) -> bool:
    """This machine's clock has moved by more than the session has allowed for."""
    return any(
        abs((now["booted"] - then["booted"]) - (now["shift"] - then["shift"])) > _MINUTE
        for then in earlier
        if then.get("host") == now["host"]
    )
