from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("therapy", "0040_every_table_at_once"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="is_additional",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="mandate",
            name="per",
            field=models.CharField(
                choices=[
                    ("week", "week"),
                    ("two_weeks", "two weeks"),
                    ("month", "month"),
                    ("quarter", "quarter"),
                    ("term", "term"),
                    ("year", "year"),
                ],
                default="week",
                max_length=10,
            ),
        ),
    ]
