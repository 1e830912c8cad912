import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0031_late_matches"),
    ]

    operations = [
        migrations.CreateModel(
            name="FormerHome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Split",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("held_joins", models.JSONField(default=list)),
                ("is_undone", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("has_line", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="VariantKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="trace",
            name="ingest_trac_signatu_ce194b_idx",
        ),
        migrations.AddField(
            model_name="issue",
            name="announced_as",
            field=models.PositiveBigIntegerField(blank=True, null=True),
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
                    ("matched", "joined by a similar stack"),
                    ("split", "split off by regrouping"),
                    ("separated", "separated by regrouping"),
                    ("split_to", "had variants split off"),
                    ("split_off", "split off"),
                    ("unsplit", "took a split back"),
                    ("adjusted", "changed by a merge or by regrouping"),
                    ("new_os", "reached a new OS version"),
                    ("spike", "spiked"),
                    ("filed", "filed upstream"),
                ],
                max_length=9,
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="kind",
            field=models.CharField(
                choices=[
                    ("update_crashes", "Updating crashes and counts"),
                    ("split", "Splitting an issue"),
                    ("delete_issue", "Deleting an issue"),
                    ("delete_project", "Deleting a project"),
                    ("retention", "Removing what is past retention"),
                    ("recount", "Recounting"),
                    ("count_installs", "Counting installations"),
                    ("demo", "Generating the demo"),
                    ("index_texts", "Indexing earlier reports, to recognise their copies"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="formerhome",
            name="home",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.issue"
            ),
        ),
        migrations.AddField(
            model_name="formerhome",
            name="trace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.trace"
            ),
        ),
        migrations.AddField(
            model_name="split",
            name="issue",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="split", to="ingest.issue"
            ),
        ),
        migrations.AddField(
            model_name="split",
            name="parent",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.split",
            ),
        ),
        migrations.AddField(
            model_name="split",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="splits",
                to="ingest.project",
            ),
        ),
        migrations.AddField(
            model_name="split",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.issue",
            ),
        ),
        migrations.AddField(
            model_name="formerhome",
            name="split",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="former_homes",
                to="ingest.split",
            ),
        ),
        migrations.AddField(
            model_name="formerhome",
            name="within",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.split",
            ),
        ),
        migrations.AddField(
            model_name="signature",
            name="split",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="signatures",
                to="ingest.split",
            ),
        ),
        migrations.AddField(
            model_name="variant",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="variants",
                to="ingest.project",
            ),
        ),
        migrations.AddField(
            model_name="split",
            name="variants",
            field=models.ManyToManyField(related_name="splits", to="ingest.variant"),
        ),
        migrations.AddField(
            model_name="trace",
            name="variant",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="traces",
                to="ingest.variant",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["signature", "variant"], name="trace_variants"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                fields=["signature", "-count", "serial", "home", "variant"],
                name="ingest_trac_signatu_746850_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                fields=["variant", "signature"], name="ingest_trac_variant_5e58b1_idx"
            ),
        ),
        migrations.AddField(
            model_name="variantkey",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.project",
            ),
        ),
        migrations.AddField(
            model_name="variantkey",
            name="variant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="keys",
                to="ingest.variant",
            ),
        ),
        migrations.AddConstraint(
            model_name="formerhome",
            constraint=models.UniqueConstraint(fields=("split", "trace"), name="former_home"),
        ),
        migrations.AddConstraint(
            model_name="variantkey",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="variant_key"),
        ),
    ]
