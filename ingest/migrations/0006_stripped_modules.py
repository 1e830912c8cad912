from typing import Any

from django.db import migrations, models
from django.db.models import Q


def outdate_traces_on_stripped_builds(apps: Any, schema_editor: Any) -> None:
    """The scheduler then resolves them again, which finds those that need a debug file."""
    stripped = apps.get_model("symbols", "Build").objects.exclude(files__has_lines=True)
    names = apps.get_model("symbols", "BuildName").objects.filter(build__in=stripped)
    finds_one = Q(key__in=stripped.values("build_id")) | Q(key__in=names.values("key"))
    modules = apps.get_model("ingest", "TraceModule").objects
    modules.filter(finds_one, is_system=False, is_missing=False).update(revision=0)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0005_beta_numbers"), ("symbols", "0002_queued_at")]

    operations = [
        migrations.AddField(
            model_name="tracemodule", name="is_stripped", field=models.BooleanField(default=False)
        ),
        migrations.RunPython(outdate_traces_on_stripped_builds, migrations.RunPython.noop),
    ]
