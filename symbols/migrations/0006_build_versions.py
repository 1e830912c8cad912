import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("symbols", "0005_index_version"),
    ]

    operations = [
        migrations.CreateModel(
            name="VersionEdit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("short_id", models.CharField(max_length=32)),
                ("release", models.CharField(max_length=100)),
            ],
        ),
        migrations.AddField(
            model_name="buildupload",
            name="project_id",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="BuildVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.CharField(max_length=100)),
                ("release", models.CharField(db_index=True, max_length=100)),
                ("since", models.DateTimeField()),
                ("project_id", models.PositiveBigIntegerField(default=0)),
                (
                    "build",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="symbols.build",
                    ),
                ),
            ],
            options={
                "ordering": ["since", "id"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("build", "version", "project_id"), name="buildversion_unique"
                    )
                ],
            },
        ),
    ]
