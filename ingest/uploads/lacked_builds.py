"""Recording which builds the walks of minidumps lacked, so that their arrival is noticed."""

from collections.abc import Iterable

from ingest.models import LackedBuild, Walk
from ingest.uploads.read import UploadedCrash


def save_lacked_builds(uploaded: Iterable[UploadedCrash]) -> None:
    """Rows that exist keep their revision: at worst, a dump is walked once too often."""
    lacked = []
    for each in uploaded:
        for key, revision in each.lacked_builds.items():
            lacked.append(LackedBuild(walk_id=each.upload.pk, key=key, revision=revision))
    walks = [
        Walk(upload_id=upload_id, status=Walk.Status.PROCESSED, due_at=None)
        for upload_id in {row.walk_id for row in lacked}
    ]
    Walk.objects.bulk_create(walks, ignore_conflicts=True)
    LackedBuild.objects.bulk_create(lacked, ignore_conflicts=True)
