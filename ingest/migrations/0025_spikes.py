from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0024_mend_app_versions"),
    ]

    operations = [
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
    ]
