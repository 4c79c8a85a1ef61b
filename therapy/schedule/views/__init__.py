"""The pages of the schedule and of mandates."""
