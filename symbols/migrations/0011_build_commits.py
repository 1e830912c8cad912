import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("symbols", "0010_sources"),
    ]

    operations = [
        migrations.AddField(
            model_name="buildupload",
            name="commit",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.CreateModel(
            name="BuildCommit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("commit", models.CharField(db_index=True, max_length=64)),
                ("since", models.DateTimeField()),
                ("project_id", models.PositiveBigIntegerField(default=0)),
                (
                    "build",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="commits",
                        to="symbols.build",
                    ),
                ),
            ],
            options={
                "ordering": ["since", "id"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("build", "commit", "project_id"), name="buildcommit_unique"
                    )
                ],
            },
        ),
    ]
