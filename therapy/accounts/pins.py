"""The PIN, which leaves child mode and lifts the idle lock."""

import re

from therapy.accounts import lockout
from therapy.accounts.models import User

# Waits alone would not protect four digits for long. Her password lets her choose another.
WRONG_TRIES_THAT_END_A_PIN = 15


def looks_like_a_pin(typed: str) -> bool:
    """No password does: one of only digits is refused."""
    return bool(re.fullmatch(r"[0-9]{4,8}", typed))


def try_pin(user: User, pin: str) -> lockout.Outcome:
    if not user.pin_hash:
        return lockout.Outcome(is_right=False, was_checked=False)
    outcome = lockout.attempt(
        lockout.PIN, user.username, lambda: looks_like_a_pin(pin) and user.check_pin(pin)
    )
    if outcome.was_checked and outcome.wrong_tries >= WRONG_TRIES_THAT_END_A_PIN:
        user.pin_hash = ""
        user.save(update_fields=["pin_hash"])
        return lockout.Outcome(is_right=False, wrong_tries=outcome.wrong_tries)
    return outcome
