"""What became of uploads, in a fixed number of queries."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Q

from crashboard.dashboard.presenters.paste_sources import PASTED
from ingest.models import ArchiveListing, Crash, Issue, Upload
from ingest.models.receipts import ListedFile

#: What the pages call each status.
STATES: dict[str, str] = {
    Upload.Status.PROCESSED: "Processed",
    Upload.Status.REJECTED: "No crash",
    Upload.Status.FAILED: "Failed",
    Upload.Status.PENDING: "Waiting",
}


class IssueRow(NamedTuple):
    issue: Issue
    #: How many of the crashes are in it, and the first of them.
    crashes: int
    crash_id: int


@dataclass
class Outcome:
    """The crashes of an upload, or of one file in it."""

    #: By the id of each crash.
    issue_of: dict[int, Issue]
    #: The crashes that were stored from here. The others were stored already.
    own_ids: set[int]
    #: The request repeated an earlier one, whose outcome this is.
    was_resent: bool = field(default=False, kw_only=True)

    @property
    def crashes(self) -> int:
        return len(self.issue_of)

    @property
    def new_ids(self) -> set[int]:
        return set() if self.was_resent else self.own_ids & self.issue_of.keys()

    @property
    def repeats(self) -> int:
        return self.crashes - len(self.new_ids)

    @property
    def issues(self) -> list[IssueRow]:
        return by_issue([self])


@dataclass
class FileReceipt(Outcome):
    name: str
    #: Why it has no crash.
    detail: str


@dataclass
class Receipt(Outcome):
    upload: Upload
    #: Of an archive, after `add_files`.
    files: list[FileReceipt] = field(default_factory=list)
    unlisted: int = 0

    @property
    def name(self) -> str:
        if self.upload.name:
            return self.upload.name
        return PASTED if self.upload.is_pasted else f"Upload {self.upload.pk.hex[:8]}"

    @property
    def detail(self) -> str:
        return self.upload.detail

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
    issue_ids, upload_ids = {}, {}
    # The trace's issue, since the crash's own lags behind during a change.
    rows = crashes.values_list("pk", "upload", "trace__signature__issue")
    for crash_id, upload_id, issue_id in rows:
        issue_ids[crash_id], upload_ids[crash_id] = issue_id, upload_id
        if upload_id in crash_ids:
            crash_ids[upload_id].add(crash_id)
    issues = Issue.objects.select_related("project").in_bulk(set(issue_ids.values()))

    found = []
    for upload in uploads:
        stored = [pk for pk in sorted(crash_ids[upload.pk]) if issue_ids.get(pk) in issues]
        own = {pk for pk in stored if upload_ids[pk] == upload.pk}
        found.append(Receipt({pk: issues[issue_ids[pk]] for pk in stored}, own, upload))
    return found


def add_files(found: list[Receipt]) -> None:
    """Give the receipts of archives their files."""
    by_upload = {receipt.upload.pk: receipt for receipt in found}
    for listing in ArchiveListing.objects.filter(upload__in=by_upload):
        receipt = by_upload[listing.upload_id]
        receipt.files = [_file_receipt(receipt, entry) for entry in listing.files]
        receipt.unlisted = listing.unlisted


def by_issue(found: Iterable[Outcome]) -> list[IssueRow]:
    """Count crashes by issue, most first. One that several uploads hold counts once."""
    crashes: dict[int, Issue] = {}
    for outcome in found:
        crashes |= outcome.issue_of
    first_ids = {issue: crash_id for crash_id, issue in reversed(crashes.items())}
    counts = Counter(crashes.values()).most_common()
    return [IssueRow(issue, count, first_ids[issue]) for issue, count in counts]


def count_new(found: list[Receipt]) -> int:
    return sum(len(receipt.new_ids) for receipt in found)


def _file_receipt(archive: Receipt, entry: ListedFile) -> FileReceipt:
    ids = [*entry["crashes"], *entry["repeats"]]
    issue_of = {pk: archive.issue_of[pk] for pk in ids if pk in archive.issue_of}
    detail = "What it held has been deleted." if ids and not issue_of else entry["detail"]
    own_ids = set(entry["crashes"])
    return FileReceipt(issue_of, own_ids, entry["name"], detail, was_resent=archive.was_resent)
