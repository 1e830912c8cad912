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
    crash_ids = {upload.pk: set(upload.repeats) for upload in uploads}
    repeats = set().union(*crash_ids.values())
    crashes = Crash.objects.filter(Q(upload__in=crash_ids) | Q(pk__in=repeats))
    issue_ids = {}
    # The trace's issue, since the crash's own lags behind during a change.
    rows = crashes.values_list("pk", "upload", "trace__signature__issue")
    for crash_id, upload_id, issue_id in rows:
        issue_ids[crash_id] = issue_id
        if upload_id in crash_ids:
            crash_ids[upload_id].add(crash_id)
    issues = Issue.objects.select_related("project").in_bulk(set(issue_ids.values()))

    found = []
    for upload in uploads:
        stored = [pk for pk in sorted(crash_ids[upload.pk]) if issue_ids.get(pk) in issues]
        found.append(Receipt(upload, {pk: issues[issue_ids[pk]] for pk in stored}))
    return found


def by_issue(found: list[Receipt]) -> list[tuple[Issue, int]]:
    """Count crashes by issue, most first. One that several uploads hold counts once."""
    crashes: dict[int, Issue] = {}
    for receipt in found:
        crashes |= receipt.issue_of
    return Counter(crashes.values()).most_common()
