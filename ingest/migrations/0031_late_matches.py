import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0030_remove_trace_terms"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="MatchRegression",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("resolved_at", models.DateTimeField(null=True)),
                ("resolved_in", models.CharField(blank=True, max_length=100)),
                ("decided_while_weak", models.BooleanField()),
            ],
        ),
        migrations.AddField(
            model_name="counter",
            name="index_version",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="match",
            name="on_arrival",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="trace",
            name="has_late_symbols",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="issue",
            index=models.Index(
                fields=["merged_into", "is_matched"], name="ingest_issu_merged__fb88c3_idx"
            ),
        ),
        migrations.AddField(
            model_name="matchregression",
            name="activity",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.activity"
            ),
        ),
        migrations.AddField(
            model_name="matchregression",
            name="match",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.match"
            ),
        ),
    ]
