import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0008_cover_merged_issues"),
    ]

    operations = [
        migrations.CreateModel(
            name="ArchiveListing",
            fields=[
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
                ("files", models.JSONField(default=list)),
                ("unlisted", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AlterField(
            model_name="change",
            name="kind",
            field=models.CharField(
                choices=[
                    ("update_crashes", "Updating crashes and counts"),
                    ("delete_issue", "Deleting an issue"),
                    ("delete_project", "Deleting a project"),
                    ("retention", "Removing what is past retention"),
                    ("recount", "Recounting"),
                    ("demo", "Generating the demo"),
                    ("index_texts", "Indexing earlier reports, to recognise their copies"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="ReportText",
            fields=[
                ("digest", models.UUIDField(primary_key=True, serialize=False)),
                ("stated", models.JSONField(default=dict)),
                (
                    "crash",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.crash",
                    ),
                ),
            ],
        ),
    ]
