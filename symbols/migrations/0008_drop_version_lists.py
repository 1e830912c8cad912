from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("symbols", "0007_date_versions")]

    operations = [migrations.RemoveField(model_name="build", name="app_versions")]
