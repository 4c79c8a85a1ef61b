from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("therapy", "0042_pages_that_do_not_grow"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="earlier_numbers",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="password_expires_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
