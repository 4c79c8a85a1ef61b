"""Whole copies of the records, and their return."""
