"""Reads a school year's dates from a pasted list or an iCalendar file."""
