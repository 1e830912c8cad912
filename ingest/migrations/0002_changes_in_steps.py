import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("processed", "Processed"),
                            ("rejected", "Rejected"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=9,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claim", models.UUIDField(blank=True, null=True)),
                (
                    "due_at",
                    models.DateTimeField(blank=True, default=django.utils.timezone.now, null=True),
                ),
                ("queued_at", models.DateTimeField(blank=True, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("update_crashes", "Updating crashes and counts"),
                            ("delete_issue", "Deleting an issue"),
                            ("delete_project", "Deleting a project"),
                            ("retention", "Removing what is past retention"),
                            ("recount", "Recounting"),
                            ("demo", "Generating the demo"),
                        ],
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("cursor", models.JSONField(default=dict)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="CrashTag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tag", models.CharField(max_length=255)),
            ],
        ),
        migrations.CreateModel(
            name="Repeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="tally",
            name="tally_key",
        ),
        migrations.RemoveIndex(
            model_name="issue",
            name="ingest_issu_project_0ed100_idx",
        ),
        migrations.AddField(
            model_name="issue",
            name="is_deleted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="is_deleted",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="project",
            name="unsummed_tag_keys",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="tally",
            name="issue",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="queued_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="queued_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="crash",
            name="trace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="crashes",
                to="ingest.trace",
            ),
        ),
        migrations.AlterField(
            model_name="tally",
            name="environment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="ingest.environment",
            ),
        ),
        migrations.AlterField(
            model_name="trace",
            name="signature",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="traces",
                to="ingest.signature",
            ),
        ),
        migrations.AddIndex(
            model_name="crash",
            index=models.Index(fields=["trace", "id"], name="ingest_cras_trace_i_7d7e92_idx"),
        ),
        migrations.AddIndex(
            model_name="crash",
            index=models.Index(
                fields=["environment", "trace", "issue", "occurred_at"],
                name="ingest_cras_environ_7cd3d8_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="issue",
            index=models.Index(
                fields=["project", "merged_into", "signal", "status", "count", "is_deleted"],
                name="ingest_issu_project_0ea250_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("pruned__gt", 0)), fields=["trace", "id"], name="tally_pruned"
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("pruned__gt", 0)),
                fields=["issue", "first_seen"],
                name="tally_first",
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("pruned__gt", 0)),
                fields=["issue", "last_seen"],
                name="tally_last",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                condition=models.Q(("queued_at__isnull", False)),
                fields=["queued_at"],
                name="trace_queued",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["project", "id"], name="ingest_trac_project_54bb26_idx"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["signature", "id"], name="ingest_trac_signatu_9b6cd7_idx"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                fields=["signature", "-count", "serial"], name="ingest_trac_signatu_e08b7c_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                fields=["signature", "serial"], name="ingest_trac_signatu_a94b45_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(
                condition=models.Q(("queued_at__isnull", False)),
                fields=["queued_at"],
                name="upload_queued",
            ),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(
                fields=("trace", "issue", "day", "environment"), name="tally_key"
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="issue",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="changes",
                to="ingest.project",
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="signature",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.signature",
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="trace",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.trace",
            ),
        ),
        migrations.AddField(
            model_name="crashtag",
            name="crash",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="unsummed_tags",
                to="ingest.crash",
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="crash",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.crash"
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.upload"
            ),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="change_due"
            ),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(("queued_at__isnull", False)),
                fields=["queued_at"],
                name="change_queued",
            ),
        ),
        migrations.AddIndex(
            model_name="crashtag",
            index=models.Index(
                django.db.models.functions.text.Lower("tag"), name="crash_tag_search"
            ),
        ),
    ]
