import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0015_sessions"),
    ]

    operations = [
        migrations.AddField(
            model_name="environment",
            name="candidates",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="IssueRelease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.BigIntegerField()),
                ("release", models.CharField(max_length=100)),
                ("is_certain", models.BooleanField()),
                (
                    "issue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="releases",
                        to="ingest.issue",
                    ),
                ),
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
            options={
                "indexes": [
                    models.Index(
                        fields=["project", "release", "is_certain", "issue", "count"],
                        name="ingest_issu_project_81f96e_idx",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("issue", "release", "is_certain", "project"),
                        name="issue_release_key",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="IssueReleaseDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.BigIntegerField()),
                ("release", models.CharField(max_length=100)),
                ("is_certain", models.BooleanField()),
                ("day", models.DateField()),
                (
                    "issue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="release_days",
                        to="ingest.issue",
                    ),
                ),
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
            options={
                "indexes": [
                    models.Index(
                        fields=["project", "release", "day", "is_certain", "issue", "count"],
                        name="ingest_issu_project_105d50_idx",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("issue", "day", "release", "is_certain", "project"),
                        name="issue_release_day_key",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ProjectRelease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.BigIntegerField()),
                ("release", models.CharField(max_length=100)),
                ("is_certain", models.BooleanField()),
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
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "release", "is_certain"), name="project_release_key"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ReleaseDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.BigIntegerField()),
                ("release", models.CharField(max_length=100)),
                ("is_certain", models.BooleanField()),
                ("day", models.DateField()),
                ("os_name", models.CharField(blank=True, max_length=100)),
                ("os_version", models.CharField(blank=True, max_length=100)),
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
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "release", "day", "is_certain", "os_name", "os_version"),
                        name="release_day_key",
                    )
                ],
            },
        ),
    ]
