"""The kinds of report. Importable before Django starts, so that the command can list them.

A kind is a module with `TITLE` and `story(subject, blocks)`, which returns its flowables.
"""

KINDS = {
    "progress": "therapy.reports.progress",
}
