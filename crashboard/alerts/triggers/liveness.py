"""Telling live crashes, which may alert, from imported ones, which never do."""

from datetime import datetime, timedelta

from ingest.models.crashes import BULK_MARK

#: A phone reports a crash when the app is next opened.
MAX_DELAY = timedelta(hours=48)
#: `crashboard import`, `crashboard upload` and the paste page get files that were lying around.
MAX_DELAY_IN_BULK = timedelta(hours=1)


def is_live(occurred_at: datetime, received_at: datetime, sender: str) -> bool:
    """`sender` is that of the crash's upload."""
    if sender == "demo":
        return False
    delay = received_at - occurred_at
    if sender == "import" or sender.endswith(BULK_MARK) or sender.startswith("user:"):
        # A crash that states no time is given that of its upload, and may be of any age.
        return timedelta() < delay <= MAX_DELAY_IN_BULK
    return delay <= MAX_DELAY
