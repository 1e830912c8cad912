from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0011_separated_signatures"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="issue",
            name="ingest_issu_project_0ea250_idx",
        ),
        migrations.AddField(
            model_name="issue",
            name="kind",
            field=models.CharField(default="native", max_length=16),
        ),
        migrations.AddField(
            model_name="trace",
            name="kind",
            field=models.CharField(default="native", max_length=16),
        ),
        migrations.AddIndex(
            model_name="issue",
            index=models.Index(
                fields=[
                    "project",
                    "merged_into",
                    "signal",
                    "status",
                    "count",
                    "is_deleted",
                    "kind",
                ],
                name="ingest_issu_project_f12096_idx",
            ),
        ),
    ]
