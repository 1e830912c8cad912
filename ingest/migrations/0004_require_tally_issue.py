import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0003_fill_tally_issues_and_repeats")]

    operations = [
        migrations.AlterField(
            model_name="tally",
            name="issue",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="ingest.issue"
            ),
        ),
    ]
