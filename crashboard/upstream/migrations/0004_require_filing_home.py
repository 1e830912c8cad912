import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("upstream", "0003_fill_filing_homes")]

    operations = [
        migrations.AlterField(
            model_name="filing",
            name="home",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddConstraint(
            model_name="filing",
            constraint=models.UniqueConstraint(
                fields=("home", "reference"), name="filing_home_reference"
            ),
        ),
    ]
