from typing import Any

from django.db import migrations, models


def copy_latest_ticks(apps: Any, schema_editor: Any) -> None:
    ticks = apps.get_model("therapy", "VisitTick").objects.all()
    latest = ticks.filter(participant=models.OuterRef("pk")).order_by("-at").values("revision")[:1]
    visits = apps.get_model("therapy", "Participant").objects
    visits.filter(pk__in=ticks.values("participant")).update(entered_as=latest)


def run_pending_checks(apps: Any, schema_editor: Any) -> None:
    """A restore is one transaction, and PostgreSQL alters no table that has checks pending."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("therapy", "0041_second_sessions_and_more_periods"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="entered_as",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="goal",
            index=models.Index(fields=["client", "state", "created_at"], name="goals_by_state"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(
                    ("entered_as", None),
                    models.Q(("locked_at__isnull", False), ("minutes", None), _connector="OR"),
                ),
                fields=["client", "date"],
                name="not_entered",
            ),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(
                    ("entered_as__gt", 0),
                    models.Q(("entered_as__isnull", False), ("voided_at__isnull", False)),
                    _connector="OR",
                ),
                fields=["client"],
                name="entered_unusually",
            ),
        ),
        migrations.RunPython(copy_latest_ticks, migrations.RunPython.noop),
        migrations.RunPython(run_pending_checks, migrations.RunPython.noop),
    ]
