"""What became of uploads, in a fixed number of queries."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q

from crashboard.dashboard.presenters.paste_preview import PASTED
from ingest.models import Crash, Issue, Upload

#: What the pages call each status.
STATES: dict[str, str] = {
    Upload.Status.PROCESSED: "Processed",
    Upload.Status.REJECTED: "No crash",
    Upload.Status.FAILED: "Failed",
    Upload.Status.PENDING: "Waiting",
}


@dataclass(frozen=True)
class Receipt:
    upload: Upload
    #: By the id of each crash in the upload.
    issue_of: dict[int, Issue]

    @property
    def crashes(self) -> int:
        return len(self.issue_of)

    @property
    def issues(self) -> list[tuple[Issue, int]]:
        return by_issue([self])

    @property
    def name(self) -> str:
        if self.upload.name:
            return self.upload.name
        return (
            PASTED if self.upload.sender.startswith("user:") else f"Upload {self.upload.pk.hex[:8]}"
        )

    @property
    def state(self) -> str:
        return STATES[self.upload.status]

    @property
    def is_pending(self) -> bool:
        return self.upload.status == Upload.Status.PENDING


def receipts(uploads: Iterable[Upload]) -> list[Receipt]:
    uploads = list(uploads)
    issue_of: dict[int, int] = {}
    crash_ids = {upload.pk: set(upload.repeats) for upload in uploads}
    repeats = set().union(*crash_ids.values())
    crashes = Crash.objects.filter(Q(upload__in=crash_ids) | Q(pk__in=repeats))
    for pk, upload_id, issue_id in crashes.values_list("pk", "upload", "issue"):
        issue_of[pk] = issue_id
        crash_ids.get(upload_id, set()).add(pk)
    issues = Issue.objects.select_related("project").in_bulk(set(issue_of.values()))
    found = {pk: issues[issue_id] for pk, issue_id in issue_of.items() if issue_id in issues}
    return [
        Receipt(upload, {pk: found[pk] for pk in sorted(crash_ids[upload.pk]) if pk in found})
        for upload in uploads
    ]


def by_issue(found: list[Receipt]) -> list[tuple[Issue, int]]:
    """Count crashes by issue, most first. One that several uploads hold counts once."""
    crashes = {pk: issue for receipt in found for pk, issue in receipt.issue_of.items()}
    return Counter(crashes.values()).most_common()
