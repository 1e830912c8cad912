import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0027_old_trace_hashes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="issue",
            name="is_matched",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="joins_similar_stacks",
            field=models.BooleanField(
                default=True,
                help_text="Put a new stack into the issue that it is like. If off, that is only suggested.",
                verbose_name="join similar stacks",
            ),
        ),
        migrations.AlterField(
            model_name="activity",
            name="kind",
            field=models.CharField(
                choices=[
                    ("comment", "commented"),
                    ("resolved", "resolved"),
                    ("ignored", "ignored"),
                    ("reopened", "reopened"),
                    ("regressed", "regressed"),
                    ("assigned", "assigned"),
                    ("merged", "merged"),
                    ("unmerged", "unmerged"),
                    ("joined", "joined by regrouping"),
                    ("matched", "joined by a similar stack"),
                    ("split", "split off by regrouping"),
                    ("separated", "separated by regrouping"),
                    ("adjusted", "changed by a merge or by regrouping"),
                    ("new_os", "reached a new OS version"),
                    ("spike", "spiked"),
                    ("filed", "filed upstream"),
                ],
                max_length=9,
            ),
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("joined", "Joined"),
                            ("suggested", "Suggested"),
                            ("refused", "Refused"),
                        ],
                        max_length=9,
                    ),
                ),
                ("score", models.FloatField(default=0)),
                ("basis", models.CharField(blank=True, max_length=16)),
                ("reason", models.TextField(blank=True)),
                ("is_accepted", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.issue",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.issue",
                    ),
                ),
                (
                    "other_trace",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="ingest.trace",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="matches",
                        to="ingest.project",
                    ),
                ),
                (
                    "trace",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="ingest.trace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "matches",
                "indexes": [
                    models.Index(fields=["project", "state"], name="ingest_matc_project_fcdbe7_idx")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "joined")),
                        fields=("issue",),
                        name="match_joined_once",
                    )
                ],
            },
        ),
    ]
