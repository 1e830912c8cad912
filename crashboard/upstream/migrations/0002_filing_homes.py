import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0001_initial"), ("upstream", "0001_initial")]

    operations = [
        migrations.RemoveConstraint(model_name="filing", name="filing_reference"),
        migrations.AlterField(
            model_name="filing",
            name="issue",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="filings",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="filing",
            name="home",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="filing",
            name="copied_from",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.issue",
            ),
        ),
    ]
