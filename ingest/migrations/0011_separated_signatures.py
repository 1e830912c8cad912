from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0010_index_earlier_texts"),
    ]

    operations = [
        migrations.AddField(
            model_name="signature",
            name="separated_from",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddIndex(
            model_name="signature",
            index=models.Index(
                fields=["project", "separated_from"], name="ingest_sign_project_b375f3_idx"
            ),
        ),
    ]
