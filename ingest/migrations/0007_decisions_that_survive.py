import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0006_stripped_modules"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="trace",
            name="ingest_trac_signatu_e08b7c_idx",
        ),
        migrations.AddField(
            model_name="issue",
            name="assignee_covered_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="issue",
            name="borrows_assignee",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="issue",
            name="decided_while_weak",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="issue",
            name="former_keys",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="issue",
            name="is_joined",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="issue",
            name="own_resolved_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="issue",
            name="own_resolved_in",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="issue",
            name="own_status",
            field=models.CharField(
                blank=True,
                choices=[("open", "Open"), ("resolved", "Resolved"), ("ignored", "Ignored")],
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="issue",
            name="separate_keys",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="issue",
            name="status_covered_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="home",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.issue",
            ),
        ),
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
                    ("filed", "filed upstream"),
                ],
                max_length=9,
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                fields=["signature", "-count", "serial", "home"],
                name="ingest_trac_signatu_ce194b_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                condition=models.Q(("home__isnull", False)),
                fields=["home", "signature"],
                name="trace_home",
            ),
        ),
    ]
