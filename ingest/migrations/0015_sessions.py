import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0014_short_lookup_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="SessionCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("app_version", models.CharField(blank=True, max_length=100)),
                ("environment", models.CharField(blank=True, max_length=100)),
                ("os_name", models.CharField(blank=True, max_length=100)),
                ("os_version", models.CharField(blank=True, max_length=100)),
                ("sessions", models.PositiveBigIntegerField(default=0)),
                ("unhandled", models.PositiveBigIntegerField(default=0)),
                ("abnormal", models.PositiveBigIntegerField(default=0)),
                ("crashed", models.PositiveBigIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SeenSession",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "outcome",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Healthy"), (1, "Unhandled"), (2, "Abnormal"), (3, "Crashed")]
                    ),
                ),
                (
                    "counter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.sessioncount",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="sessioncount",
            constraint=models.UniqueConstraint(
                fields=("project", "day", "app_version", "environment", "os_name", "os_version"),
                name="session_group",
            ),
        ),
    ]
