from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import RPad


def shorten_keys(apps: Any, schema_editor: Any) -> None:
    """A build's revision is now kept under its short id: its own, cut or padded to 16 bytes."""
    modules = apps.get_model("ingest", "TraceModule").objects
    modules.exclude(key__startswith="name:").update(key=RPad("key", 32, Value("0")))


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0013_walks_and_installs"),
        ("symbols", "0004_short_ids_and_reindexing"),
    ]

    operations = [migrations.RunPython(shorten_keys, migrations.RunPython.noop)]
