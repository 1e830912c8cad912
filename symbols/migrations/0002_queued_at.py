from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("symbols", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="buildupload",
            name="queued_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="buildupload",
            index=models.Index(
                condition=models.Q(("queued_at__isnull", False)),
                fields=["queued_at"],
                name="buildupload_queued",
            ),
        ),
    ]
