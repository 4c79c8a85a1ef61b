"""The record of each import, and its undoing.

To store an import:

    record = ImportRecord(user=user, kind=ImportKind.RESULTS)
    record.add(client_id, {"visits": [...], "goals": [...]})   # once for each child; JSON
    with transaction.atomic():
        ...                                                    # the import's own writes
        source = record.save(counts)

To undo one, the importer's package has a module `undoing` with
`plan_undo(children: Sequence[ImportedChild]) -> UndoPlan`; see `UndoPlan`.
"""
