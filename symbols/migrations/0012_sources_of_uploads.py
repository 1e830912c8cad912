from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("symbols", "0011_build_commits"),
    ]

    operations = [
        migrations.AddField(
            model_name="buildupload",
            name="sources",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
