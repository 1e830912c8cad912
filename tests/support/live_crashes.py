"""Crashes that are dated from now, sent through the pipeline as some sender would."""

import itertools
from datetime import timedelta

from django.utils import timezone

from ingest import pipeline
from ingest.uploads.receive import receive_upload
from tests.support.crashes import tombstone

_numbers = itertools.count()


def report(function, ago=timedelta(seconds=1)):
    """With `ago=None` it states no time."""
    at = None if ago is None else f"{timezone.now() - ago:%Y-%m-%d %H:%M:%S.%f}+0000"
    return tombstone(function, "run", at=at)


def send(project, *reports, sender="token:1", **metadata):
    """Send the reports as one file."""
    data = "\n".join(reports).encode()
    key = str(next(_numbers))
    receive_upload(project, [data], metadata=metadata, sender=sender, idempotency_key=key)
    pipeline.process_pending()


def spread(function, count, over, ago=timedelta(seconds=1)):
    """Return reports at even distances, over a time that ended `ago`."""
    return [report(function, ago + over * (number / count)) for number in range(count)]


def events(deliveries):
    return [delivery.event for delivery in deliveries]
