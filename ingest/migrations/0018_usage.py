import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0017_count_releases"),
    ]

    operations = [
        migrations.CreateModel(
            name="SessionDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("app_version", models.CharField(blank=True, max_length=100)),
                ("os_name", models.CharField(blank=True, max_length=100)),
                ("is_posted", models.BooleanField()),
                ("sessions", models.BigIntegerField()),
                ("unhandled", models.BigIntegerField(default=0)),
                ("abnormal", models.BigIntegerField(default=0)),
                ("crashed", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("app_version", models.CharField(blank=True, max_length=100)),
                ("os_name", models.CharField(blank=True, max_length=100)),
                ("build_number", models.CharField(blank=True, max_length=100)),
                ("os_version", models.CharField(blank=True, max_length=100)),
                ("sessions", models.PositiveBigIntegerField()),
                ("crashed", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.AddIndex(
            model_name="sessioncount",
            index=models.Index(fields=["project", "app_version", "day"], name="session_release"),
        ),
        migrations.AddField(
            model_name="sessionday",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.project",
            ),
        ),
        migrations.AddField(
            model_name="usage",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.project",
            ),
        ),
        migrations.AddIndex(
            model_name="sessionday",
            index=models.Index(fields=["project", "day"], name="session_day"),
        ),
        migrations.AddConstraint(
            model_name="sessionday",
            constraint=models.UniqueConstraint(
                fields=("project", "app_version", "day", "os_name", "is_posted"),
                name="session_day_key",
            ),
        ),
        migrations.AddIndex(
            model_name="usage",
            index=models.Index(fields=["project", "day"], name="usage_day"),
        ),
        migrations.AddConstraint(
            model_name="usage",
            constraint=models.UniqueConstraint(
                fields=("project", "app_version", "day", "os_name", "os_version", "build_number"),
                name="usage_key",
            ),
        ),
    ]
