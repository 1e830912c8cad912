import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0012_kinds"),
    ]

    operations = [
        migrations.AddField(
            model_name="crash",
            name="install",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="install_salt",
            field=models.UUIDField(default=uuid.uuid4, editable=False),
        ),
        migrations.CreateModel(
            name="Walk",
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
                    "upload",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.upload",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["due_at"],
                        name="walk_due",
                    ),
                    models.Index(
                        condition=models.Q(("queued_at__isnull", False)),
                        fields=["queued_at"],
                        name="walk_queued",
                    ),
                    models.Index(
                        condition=models.Q(("status", "failed")),
                        fields=["status"],
                        name="walk_failed",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LackedBuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("revision", models.PositiveBigIntegerField()),
                (
                    "walk",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lacked_builds",
                        to="ingest.walk",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["key", "revision"], name="ingest_lack_key_96c001_idx")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("walk", "key"), name="lacked_build_once")
                ],
            },
        ),
    ]
