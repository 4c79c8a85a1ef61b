"""Undoes any import from what it noted about each child. Later work is never undone.

The keys of a note, and the modules that read them:

- `visits`: "visits", and "catalog" for the skills and activities that came with an export.
- `goals`: "goals" and "criteria" that were added, "worded" for goals given their words, and
  "targets" for goals whose criteria a corrected sheet replaced.
- `children`: "added", a digest of a new child's details; or else "fields", with each one's value
  before and after, and "joined", the id of a user or null. Also "mandates", as they were and are.
"""
