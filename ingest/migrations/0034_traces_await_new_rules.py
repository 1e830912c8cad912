from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0033_refuse_unmerged_issues")]

    operations = [
        # True for the traces that are stored already, and false for later ones.
        migrations.AddField("trace", "awaits_new_rules", models.BooleanField(default=True)),
        migrations.AlterField("trace", "awaits_new_rules", models.BooleanField(default=False)),
    ]
