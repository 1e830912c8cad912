import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ingest", "0034_traces_await_new_rules"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeviceList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("imported_at", models.DateTimeField(null=True)),
                ("size", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="ListedDevice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("brand", models.CharField(blank=True, max_length=100)),
                ("name", models.CharField(max_length=100)),
                ("codename", models.CharField(blank=True, db_index=True, max_length=100)),
                ("model", models.CharField(blank=True, db_index=True, max_length=100)),
                (
                    "device_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="devices",
                        to="devices.devicelist",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DeviceMaker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("device", models.CharField(max_length=100)),
                ("maker", models.CharField(blank=True, max_length=100)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "device"), name="one_maker_for_a_device"
                    )
                ],
            },
        ),
    ]
