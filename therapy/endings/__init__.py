"""Discharging a child, and moving a caseload into a new school year."""
