from typing import Any

from django.conf import settings
from django.db import migrations, models

_VISITS_A_TURN = 250


def describe_earlier_imports(apps: Any, schema_editor: Any) -> None:
    """Gives them what undoing now reads, and divides a child who has very many sessions."""
    Import, ImportedChild, AuditEvent = (
        apps.get_model("therapy", name) for name in ("Import", "ImportedChild", "AuditEvent")
    )
    using = schema_editor.connection.alias
    events = AuditEvent.objects.using(using).order_by("sequence")
    for source in Import.objects.using(using).all():
        own = events.filter(action=f"{source.kind}.import", detail__source=str(source.pk)).last()
        rows = ImportedChild.objects.using(using).filter(source=source)
        rows.update(entry=own.sequence if own else 0, weight=8)
        if own and source.kind == "roster":
            added = events.filter(action="client.add", at__gte=source.at, sequence__lt=own.sequence)
            if (event := added.last()) and event.detail.get("care_team"):
                source.therapist_id = event.detail["care_team"][0]
                source.save(update_fields=["therapist"])
        for row in rows.filter(changes__has_any_keys=["visits", "goals", "worded", "mandates"]):
            visits = row.changes.get("visits", [])
            for start in range(_VISITS_A_TURN, len(visits), _VISITS_A_TURN):
                more = visits[start : start + _VISITS_A_TURN]
                facts = {"source": source, "client_id": row.client_id, "entry": row.entry}
                rows.create(changes={"visits": more}, weight=12 * len(more), **facts)
                row.changes["visits"] = visits[:_VISITS_A_TURN]
            row.weight = 100 + 12 * len(row.changes.get("visits", []))
            row.save(update_fields=["changes", "weight"])
    if schema_editor.connection.vendor == "postgresql":
        # An index is still to be made, which PostgreSQL refuses while checks are pending.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("therapy", "0037_slots_lent_for_cover")]

    operations = [
        migrations.DeleteModel("ImportProgress"),
        migrations.AddField(
            "import",
            "therapist",
            models.ForeignKey(
                null=True, on_delete=models.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField("import", "unfinished", models.CharField(default="", max_length=64)),
        migrations.AddField("importedchild", "entry", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("importedchild", "weight", models.PositiveIntegerField(default=0)),
        migrations.RunPython(describe_earlier_imports, migrations.RunPython.noop),
    ]
