"""Telling live crashes, which may alert, from imported ones, which never do."""

from datetime import datetime, timedelta

from django.db.models import F

from ingest.models import Crash, Upload
from ingest.models.crashes import BULK_MARK

#: A phone reports a crash when the app is next opened.
MAX_DELAY = timedelta(hours=48)
#: `crashboard import`, `crashboard upload` and the paste page get files that were lying around.
MAX_DELAY_IN_BULK = timedelta(hours=1)
#: More old crashes than this, with no longer than this between one and the others, are an import.
MAX_LONE_CRASHES = 2
IMPORT_GAP = timedelta(seconds=15)


def is_live(occurred_at: datetime, received_at: datetime, sender: str) -> bool:
    """`sender` is that of the crash's upload."""
    if sender == "demo":
        return False
    delay = received_at - occurred_at
    if sender == "import" or sender.endswith(BULK_MARK) or sender.startswith("user:"):
        # A crash that states no time is given that of its upload, and may be of any age.
        return timedelta() < delay <= MAX_DELAY_IN_BULK
    return delay <= MAX_DELAY


def may_be_lone_report(upload: Upload) -> bool:
    """An old report, posted to the API by itself and as it is, is as new as a pasted one."""
    is_from_api = upload.sender.startswith("token:") and not upload.sender.endswith(BULK_MARK)
    return is_from_api and "occurred_at" not in upload.metadata


def is_among_old_crashes(project_id: int, received_at: datetime) -> bool:
    around = (received_at - IMPORT_GAP, received_at + IMPORT_GAP)
    crashes = Crash.objects.filter(project=project_id, received_at__range=around)
    old = crashes.filter(occurred_at__lt=F("received_at") - MAX_DELAY)
    return old[MAX_LONE_CRASHES:].exists()
