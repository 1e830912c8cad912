from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import RPad


def fill_short_ids(apps: Any, schema_editor: Any) -> None:
    """Revisions come to be kept by short id. No number falls, so no outdated trace is missed."""
    apps.get_model("symbols", "Build").objects.update(short_id=RPad("build_id", 32, Value("0")))
    revision = apps.get_model("symbols", "Revision")
    of_ids = revision.objects.exclude(key__startswith="name:")
    numbers: Counter[str] = Counter()
    for key, number in of_ids.values_list("key", "number"):
        numbers[key[:32].ljust(32, "0")] += number
    of_ids.delete()
    revision.objects.bulk_create(revision(key=key, number=numbers[key]) for key in numbers)


def queue_reindexing(apps: Any, schema_editor: Any) -> None:
    """The newest files go first, since their builds are the ones that crash now."""
    reindexing = apps.get_model("symbols", "Reindexing")
    files = apps.get_model("symbols", "BuildFile").objects.order_by("-pk")
    reindexing.objects.bulk_create(
        reindexing(file_id=pk) for pk in files.values_list("pk", flat=True)
    )


class Migration(migrations.Migration):
    dependencies = [("symbols", "0003_kinds_and_unwind_data")]

    operations = [
        migrations.RunPython(fill_short_ids, migrations.RunPython.noop),
        migrations.RunPython(queue_reindexing, migrations.RunPython.noop),
    ]
