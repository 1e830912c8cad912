import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("symbols", "0002_queued_at"),
    ]

    operations = [
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("checksum", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("file", models.FileField(max_length=255, upload_to="")),
                ("size", models.PositiveIntegerField()),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="SourceBundle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("build_id", models.CharField(db_index=True, max_length=128)),
                ("file", models.FileField(max_length=255, upload_to="")),
                ("members", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Assembly",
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
                ("checksum", models.CharField(max_length=40)),
                ("name", models.CharField(max_length=255)),
                ("chunks", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("refusal_told_at", models.DateTimeField(null=True)),
                (
                    "upload",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="symbols.buildupload",
                    ),
                ),
                (
                    "bundle",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sentry_cli.sourcebundle",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "assemblies",
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["due_at"],
                        name="assembly_due",
                    ),
                    models.Index(
                        condition=models.Q(("queued_at__isnull", False)),
                        fields=["queued_at"],
                        name="assembly_queued",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("checksum", "name"), name="assembly_unique")
                ],
            },
        ),
    ]
