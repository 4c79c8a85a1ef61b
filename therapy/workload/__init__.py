"""Time that is no visit, and the summary of all of a user's time."""
