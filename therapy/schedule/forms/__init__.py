"""The forms of the schedule and of mandates."""
