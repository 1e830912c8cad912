import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("symbols", "0002_queued_at"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reindexing",
            fields=[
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
                    "file",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="symbols.buildfile",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="build",
            name="short_id",
            field=models.CharField(db_index=True, default="", max_length=32),
        ),
        migrations.AddField(
            model_name="buildfile",
            name="has_unwind_data",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="buildfile",
            name="kind",
            field=models.CharField(default="binary", max_length=16),
        ),
        migrations.AlterField(
            model_name="buildfile",
            name="sha256",
            field=models.CharField(max_length=64),
        ),
        migrations.AddConstraint(
            model_name="buildfile",
            constraint=models.UniqueConstraint(fields=("sha256", "build"), name="buildfile_unique"),
        ),
        migrations.AddIndex(
            model_name="reindexing",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["due_at"],
                name="reindexing_due",
            ),
        ),
        migrations.AddIndex(
            model_name="reindexing",
            index=models.Index(
                condition=models.Q(("queued_at__isnull", False)),
                fields=["queued_at"],
                name="reindexing_queued",
            ),
        ),
    ]
