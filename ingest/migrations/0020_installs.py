import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0019_sum_sessions"),
    ]

    operations = [
        migrations.AddField(
            model_name="issue",
            name="installs",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="issue",
            name="installs_are_exact",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="issue",
            name="same_day_repeats",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="pruned_installs",
            field=models.BinaryField(null=True),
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
                    ("count_installs", "Counting installations"),
                    ("demo", "Generating the demo"),
                    ("index_texts", "Indexing earlier reports, to recognise their copies"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="InstallCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.BigIntegerField()),
                ("key", models.CharField(max_length=140)),
                ("release", models.CharField(blank=True, max_length=100)),
                ("is_certain", models.BooleanField()),
                ("day", models.DateField(null=True)),
                ("is_exact", models.BooleanField()),
                ("crashes", models.BigIntegerField()),
                ("install_days", models.BigIntegerField()),
                ("packed_installs", models.BinaryField()),
                ("packed_days", models.BinaryField()),
                ("packed_environments", models.BinaryField()),
                (
                    "issue",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="install_counts",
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
                        fields=["project", "release", "issue", "day"],
                        name="ingest_inst_project_548486_idx",
                    ),
                    models.Index(
                        condition=models.Q(("day", None), ("issue", None)),
                        fields=["project", "release"],
                        name="install_count_releases",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "key"), name="install_count_key")
                ],
            },
        ),
    ]
