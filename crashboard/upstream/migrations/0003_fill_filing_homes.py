"""Release 0.1.0 copied filings on a merge, and hid the originals on the issue that was merged."""

from typing import Any

from django.db import migrations
from django.db.models import F


def fill_homes(apps: Any, schema_editor: Any) -> None:
    filings = apps.get_model("upstream", "Filing").objects
    filings.update(home=F("issue"))
    # Newest first, so that a copy of a copy ends up with the home of the first original.
    for original in filings.filter(issue__merged_into__isnull=False).order_by("-pk"):
        survivor = original.issue
        while survivor.merged_into:
            survivor = survivor.merged_into
        shown = filings.filter(issue=survivor, reference=original.reference)
        copy = shown.filter(created_at=original.created_at).first()
        if copy:
            # The copy is the one that people saw and edited.
            original.delete()
            filings.filter(pk=copy.pk).update(home=original.home_id)
        elif shown.exists():
            # It was hidden by the survivor's own filing of the same report.
            filings.filter(pk=original.pk).update(issue=survivor)
        else:
            # Somebody removed the copy. The original comes back if the merge is undone.
            filings.filter(pk=original.pk).update(copied_from=survivor)


class Migration(migrations.Migration):
    dependencies = [("upstream", "0002_filing_homes")]

    operations = [migrations.RunPython(fill_homes)]
